"""A Gradescope autograder: the zip, and what runs when Gradescope has unpacked it."""

import io
import json
import pickle
import sys
import tempfile
import zipfile
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from importlib.metadata import distribution, packages_distributions, version
from itertools import chain
from pathlib import Path
from typing import Any

from wheel.wheelfile import WheelFile

from purrceptron.course import PACKAGE, PACKAGED, Course, Problem, write_atomically
from purrceptron.course.files import files_in
from purrceptron.course.outputs import keep_out_of_git
from purrceptron.course.results import ExerciseResult, Result
from purrceptron.grade.exam import Exam, exam_for
from purrceptron.grade.worker import Worker
from purrceptron.recover.submission import read_submission
from purrceptron.run.runner import libraries_in
from purrceptron.sandbox.confine import Refusal, require_a_way

_SCRIPTS = ("setup.sh", "run_autograder")
# Of a container's default 768 MB, this leaves half for the grader and the libraries.
_MEMORY_MB = 384
_OPEN_TO_STUDENTS = ("python", "venv")  # what setup.sh installs
_NOT_YOUR_FAULT = (
    "NOT GRADED. The autograder has a fault, which is not yours and costs you no points. "
    "Please tell your instructor."
)
_HELD = (
    "NEEDS REVIEW. This score may not be the one that your work deserves, so it is not final. "
    "Please ask your instructor to look at it."
)


def write_autograder(course: Course, lesson: str, sandbox: bool) -> Path:
    exam = exam_for(course, lesson, sandbox)
    if exam.surroundings.limits.readable:
        raise Problem(
            "Gradescope would lack what c.Purrceptron.readable lists. Move it into the lesson."
        )
    limits = exam.surroundings.limits
    if "memory_mb" not in {**exam.lesson.needs, **course.config.Purrceptron}:
        limits = replace(limits, memory_mb=_MEMORY_MB)
    around = replace(exam.surroundings, limits=limits, course="", secrets=[] if sandbox else None)
    wheel_name, wheel = _wheel()
    files: dict[str, str | bytes] = {
        **{name: (PACKAGE / "lms/scripts" / name).read_text("utf-8") for name in _SCRIPTS},
        "python-version.txt": _this_python(),
        "requirements.txt": _pinned(_imported_by_master(exam)),
        # These install nothing. They set the version of whatever else is needed.
        "constraints.txt": _pinned(chain(*packages_distributions().values())),
        # Only the code beside it ever unpickles this, as the grader's workers do.
        "exam.pickle": pickle.dumps(replace(exam, surroundings=around)),
        wheel_name: wheel,
    }
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, so that the permissions count
            entry.external_attr = (0o100755 if name in _SCRIPTS else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    path = course.root / f"autograder-{lesson}.zip"
    keep_out_of_git(course, path)
    write_atomically(path, packed.getvalue())
    path.chmod(0o600)
    return path


def _this_python() -> str:
    """Or a later patch of it, since not every patch can be fetched. Libraries may need this one."""
    major, minor, patch = sys.version_info[:3]
    return f">={major}.{minor}.{patch},<{major}.{minor + 1}\n"


def _imported_by_master(exam: Exam) -> set[str]:
    code = "\n".join(cell["source"] for cell in exam.master.cells if cell["cell_type"] == "code")
    unindented = "\n".join(map(str.strip, code.split("\n")))
    modules = {name.partition(".")[0] for name in libraries_in(unindented, exam.master.files)}
    providers = packages_distributions()
    return {package for module in modules for package in providers.get(module, [])}


def _pinned(packages: Iterable[str]) -> str:
    """At the versions that grade here. A suffix such as +cpu names a build for this machine."""
    names = sorted(set(filter(None, packages)) - {"purrceptron"})
    return "".join(f"{name}=={version(name).partition('+')[0]}\n" for name in names)


def _wheel() -> tuple[str, bytes]:
    """This very code, without the course that a published wheel carries."""
    installed = distribution("purrceptron")
    stem = f"purrceptron-{installed.version}"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"{stem}-py3-none-any.whl")
        with WheelFile(path, "w") as wheel:
            for name, file in files_in(PACKAGE).items():
                if not name.startswith("_course/"):
                    wheel.write(str(file), f"purrceptron/{name}")
            wheel.write(str(PACKAGED / "lr_utils.py"), "purrceptron/_course/lr_utils.py")
            for name in ("METADATA", "WHEEL"):
                wheel.writestr(f"{stem}.dist-info/{name}", installed.read_text(name) or "")
        return path.name, path.read_bytes()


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
