"""Pack a Gradescope autograder for one lesson."""

import io
import pickle
import sys
import tempfile
import zipfile
from collections.abc import Iterable
from dataclasses import replace
from importlib.metadata import distribution, packages_distributions, version
from itertools import chain
from pathlib import Path

from wheel.wheelfile import WheelFile

from purrceptron.course import PACKAGE, PACKAGED, Course, Problem, write_atomically
from purrceptron.course.files import files_in
from purrceptron.course.outputs import keep_out_of_git
from purrceptron.grade.exam import Exam, exam_for
from purrceptron.run.runner import libraries_in

_SCRIPTS = ("setup.sh", "run_autograder")
# Of a container's default 768 MB, this leaves half for the grader and the libraries.
_MEMORY_MB = 384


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
