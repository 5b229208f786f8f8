"""`check`: the grader's own recovery and judging, on the visible cases, for the user's own work."""

import tempfile
from pathlib import Path

from purrceptron.course import PACKAGED, Problem
from purrceptron.course.limits import Limits
from purrceptron.course.results import Result
from purrceptron.grade.exam import datasets_of
from purrceptron.grade.examiner import Examiner
from purrceptron.recover.reader import Notebook, Unreadable, lesson_in, read_notebook
from purrceptron.recover.work import work_in
from purrceptron.run.reference import among, unpack
from purrceptron.run.testcell import TestCells
from purrceptron.sandbox.launch import Spawner
from purrceptron.selfcheck.crash import unattended
from purrceptron.selfcheck.lesson import FILE, Lesson


def check_notebook(path: Path) -> Result:
    try:
        notebook = read_notebook(path.name, path.read_bytes())
        folder, lesson = _lesson_of(notebook, path.resolve().parent)
    except Unreadable as error:
        return Result("", path.stem, "unreadable", None, 0, [f"{path.name} {error}."])
    work = work_in(notebook, lesson)
    if missing := [name for name in lesson.files if not (folder / name).is_file()]:
        raise Problem(f"{folder} lacks {', '.join(missing)}. Run `purrceptron lab` to restore it.")
    with tempfile.TemporaryDirectory(prefix="purrceptron-", ignore_cleanup_errors=True) as name:
        stage = Path(name)
        unpack({name: (folder / name).read_bytes() for name in lesson.files}, stage / "lesson")
        unpack(datasets_of(path.resolve().parent), stage / "datasets")
        examiner = Examiner(
            lesson, TestCells(lesson.notebook["cells"]), None, Spawner(stage), Limits()
        )
        with unattended(), among(stage / "lesson"):
            exercises = examiner.examine(work)
    score = sum(each.score for each in exercises)
    return Result(
        "", lesson.name, "graded", score, lesson.points, work.notes, exercises, work.answers
    )


def _lesson_of(notebook: Notebook, beside: Path) -> tuple[Path, Lesson]:
    """A course's release comes first, as the grader ignores the files beside a notebook."""
    courses = dict.fromkeys([*beside.parents, Path.cwd()])
    folders = [each for course in courses for each in sorted(course.glob("release/[!.]*"))]
    known: dict[str, tuple[Path, Lesson]] = {}
    for folder in [*folders, beside, *sorted(PACKAGED.glob("release/*"))]:
        if folder.name not in known and (folder / FILE).is_file():
            try:
                lesson = Lesson.read(folder)
            except (ValueError, KeyError, TypeError):
                raise Problem(
                    f"{folder / FILE} is damaged. Copy it from the release again."
                ) from None
            known.setdefault(lesson.name, (folder, lesson))
    found = lesson_in(notebook, {name: lesson.names for name, (_, lesson) in known.items()})
    if found not in known:
        raise Unreadable("is none of this course's lessons")
    return known[found]


def notebooks_in(folder: Path) -> list[Path]:
    """The lessons' notebooks in a workspace, or in one lesson's folder."""
    keys = [*folder.glob(FILE), *sorted(folder.glob(f"[!.]*/{FILE}"))]
    found = []
    for beside in (key.parent for key in keys):
        usual = beside / f"{beside.name}.ipynb"
        found += [usual] if usual.is_file() else sorted(beside.glob("*.ipynb"))
    return found
