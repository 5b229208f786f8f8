"""A Gradescope autograder: the zip, and what runs when Gradescope has unpacked it."""

import io
import json
import pickle
import sys
import zipfile
from contextlib import closing
from dataclasses import replace
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from purrceptron.course import PACKAGED, Course, Problem, write_atomically
from purrceptron.course.master import is_litter
from purrceptron.course.results import ExerciseResult, Result
from purrceptron.grade.exam import Exam, exam_for
from purrceptron.grade.grader import Grader
from purrceptron.recover.submission import read_submission
from purrceptron.sandbox import confine

_PACKAGE = Path(__file__).parents[1]
_SCRIPTS = ("setup.sh", "run_autograder")
_NOT_YOUR_FAULT = (
    "NOT GRADED. The autograder has a fault, which is not yours and costs you no points. "
    "Please tell your instructor."
)


def write_autograder(course: Course, lesson: str, sandbox: bool) -> Path:
    installed = distribution("purrceptron")
    requirements = [each for each in installed.requires or [] if "extra ==" not in each]
    files: dict[str, str | bytes] = {
        **{name: (_PACKAGE / "lms/scripts" / name).read_text("utf-8") for name in _SCRIPTS},
        "requirements.txt": "\n".join([*requirements, ""]),
        # Only the code beside it ever unpickles this, as the grader's workers do.
        "exam.pickle": pickle.dumps(replace(exam_for(course, lesson, sandbox), secrets=[])),
        f"lib/purrceptron-{installed.version}.dist-info/METADATA": (
            f"Metadata-Version: 2.1\nName: purrceptron\nVersion: {installed.version}\n"
        ),
        "lib/purrceptron/_course/lr_utils.py": (PACKAGED / "lr_utils.py").read_bytes(),
        **_package_files(),
    }
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, so that the permissions count
            entry.external_attr = (0o100755 if name in _SCRIPTS else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    path = course.root / f"autograder-{lesson}.zip"
    write_atomically(path, packed.getvalue())
    path.chmod(0o600)
    return path


def _package_files() -> dict[str, bytes]:
    """Our code, without the course that a wheel carries."""
    names = sorted(path.relative_to(_PACKAGE) for path in _PACKAGE.rglob("*") if path.is_file())
    return {
        f"lib/purrceptron/{name.as_posix()}": (_PACKAGE / name).read_bytes()
        for name in names
        if name.parts[0] != "_course" and not is_litter(name)
    }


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
    if exam.sandbox and (why := confine.obstacle()):
        raise Problem(
            f"This container cannot confine students' code: {why}. To run it unconfined, where "
            "it could read the solutions and change its own score, upload the zip of "
            f"`purrceptron gradescope {exam.lesson.name} --no-sandbox`."
        )
    with closing(Grader(replace(exam, secrets=[str(root / "source")]))) as grader:
        result = grader.grade(read_submission(root / "submission")).result
    if result.status == "grader_error":
        raise Problem(" ".join(result.notes))
    return result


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
        said += ["Your instructor marks the written answers."] * bool(result.answers)
        output, tests = "\n".join(said), [_test(each) for each in result.exercises]
    return {
        "score": result.score or 0,
        "output": output,
        "tests": tests,
        "extra_data": {"status": result.status},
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
