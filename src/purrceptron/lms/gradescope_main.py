"""What runs on Gradescope, once it has unpacked the autograder."""

import json
import pickle
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from purrceptron.course import Problem, write_atomically
from purrceptron.course.results import ExerciseResult, Result
from purrceptron.grade.exam import Exam
from purrceptron.grade.worker import Worker
from purrceptron.recover.submission import read_submission
from purrceptron.sandbox.confine import Refusal, require_a_way

_OPEN_TO_STUDENTS = ("python", "venv")  # what setup.sh installs
_NOT_YOUR_FAULT = (
    "NOT GRADED. The autograder has a fault, which is not yours and costs you no points. "
    "Please tell your instructor."
)
_HELD = (
    "NEEDS REVIEW. This score may not be the one that your work deserves, so it is not final. "
    "Please ask your instructor to look at it."
)


def run(root: Path) -> int:
    """Grade root/submission. Only instructors see what is printed."""
    outcome: dict[str, Any]
    try:
        outcome = _outcome(_grade(root))
    except (Problem, OSError) as error:
        print(error)
        outcome = {"output": _NOT_YOUR_FAULT}  # and no score, which would count as a grade
    # Messages quote the student's code, so they must not be read as HTML.
    outcome |= {"output_format": "text", "test_output_format": "text"}
    write_atomically(root / "results" / "results.json", json.dumps(outcome, indent=1))
    return 0 if "score" in outcome else 1


def _grade(root: Path) -> Result:
    exam: Exam = pickle.loads((root / "source" / "exam.pickle").read_bytes())
    secrets = _closed(root) if exam.sandbox else None
    around = replace(exam.surroundings, course=str(root / "source"), secrets=secrets)
    try:
        if exam.sandbox:
            require_a_way()
        with closing(Worker(replace(exam, surroundings=around))) as worker:
            result = worker.grade(read_submission(root / "submission", "student")).result
    except Refusal as refusal:
        raise Problem(
            f"This container cannot confine students' code. {refusal.args[0]} To run it "
            "unconfined, where it could read the solutions and change its own score, upload the "
            f"zip of `purrceptron gradescope {exam.lesson.name} --no-sandbox`."
        ) from None
    for reason in result.review:
        print(f"Held for review. {reason}")
    if result.status == "grader_error":
        raise Problem(" ".join(result.notes))
    return result


def _closed(root: Path) -> list[str]:
    """Close the solutions, the results and all else of Gradescope's to other users."""
    paths = [path for path in root.iterdir() if path.name not in _OPEN_TO_STUDENTS]
    for path in paths:
        if not path.is_symlink():
            path.chmod(path.stat().st_mode & 0o700)
    return list(map(str, paths))


def _outcome(result: Result) -> dict[str, Any]:
    if result.score is None:
        # Gradescope's format has no way to tell a student something without giving a score.
        said = ["NOT GRADED. Your notebook could not be read.", *result.notes]
        output = "\n".join([*said, "The score stays at 0 until you submit one that can be."])
        test = {"name": "Not graded: submit again", "status": "failed", "visibility": "visible"}
        tests = [{**test, "score": 0, "max_score": result.max_score, "output": output}]
    else:
        passed = sum(each.status == "passed" for each in result.exercises)
        said = [f"You passed {passed} of {len(result.exercises)} exercises.", *result.notes]
        if result.answers:
            said.append("Your instructor marks the written answers.")
        if result.review:
            said.insert(0, _HELD)
        output, tests = "\n".join(said), [_test(each) for each in result.exercises]
    return {
        "score": result.score or 0,
        "output": output,
        "tests": tests,
        "extra_data": {"status": "needs_review" if result.review else result.status},
    }


def _test(exercise: ExerciseResult) -> dict[str, Any]:
    passed = exercise.status == "passed"
    reread = f'Reread "{exercise.reread}" in the lesson.' if exercise.reread else ""
    lines = ["Passed." if passed else exercise.message, exercise.advice, "" if passed else reread]
    return {
        "name": exercise.name,
        "status": "passed" if passed else "failed",
        "score": exercise.score,
        "max_score": exercise.max_score,
        "output": "\n".join(filter(None, lines)),
        "visibility": "visible",
    }


if __name__ == "__main__":
    sys.exit(run(Path(sys.argv[1]).resolve()))
