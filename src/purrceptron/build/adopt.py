"""Take over an nbgrader course, and show that our scores are the same as nbgrader's own."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from nbgrader.api import Gradebook

from purrceptron.build.lesson import Built
from purrceptron.course import Course, Problem, write_atomically
from purrceptron.course.files import is_litter
from purrceptron.course.folder import PRIVATE, STEPS
from purrceptron.course.master import Master
from purrceptron.course.outputs import keep_out_of_git
from purrceptron.course.settings import CONFIG
from purrceptron.grade.exam import exam_of
from purrceptron.grade.worker import Worker
from purrceptron.gradebook.basis import bases_in
from purrceptron.recover.submission import read_submission
from purrceptron.run.runner import libraries_in
from purrceptron.sandbox.confine import obstacle
from purrceptron.sandbox.stage import link

_PLUG = """
# Gives nbgrader's commands and Formgrader's buttons Purrceptron's build, grader and feedback.
try:
    from purrceptron.plugins import configure
except ModuleNotFoundError as error:  # after an error, nbgrader would drop the settings above
    import sys

    print(f"{error}, so this nbgrader uses its own grader, unconfined.", file=sys.stderr)
else:
    configure(get_config(), __file__)  # noqa: F821
"""
# The course's own settings, without our plug, in a folder of their own.
_STOCK = """
c = get_config()
load_subconfig({config!r}, path={root!r})
for section in (c.GenerateAssignment, c.Autograde):
    if "purrceptron" in str(section.get("exporter_class")):
        del section["exporter_class"]
for name in list(c.CourseDirectory):
    if name not in ("ignore", "course_id"):
        del c.CourseDirectory[name]
c.CourseDirectory.root = {folder!r}
c.Autograde.create_student = c.GenerateAssignment.create_assignment = True
c.GenerateAssignment.no_database = False
"""
_WHO = ("master", "blank")
Scores = dict[tuple[str, str], float | None]  # by notebook and cell; None where a person marks


@dataclass(frozen=True)
class Comparison:
    cells: int
    differences: list[str]


def plug_in(course: Course) -> None:
    path = course.root / CONFIG
    text = path.read_bytes() if path.exists() else b""
    if b"purrceptron.plugins" not in text:
        write_atomically(path.resolve(), text + b"\n" + _PLUG.encode())
    keep_out_of_git(course, course.root / PRIVATE)


def missing_libraries(master: Master) -> list[str]:
    """Without these both graders fail the same tests, so that their agreement would say nothing."""
    code = "\n".join(cell["source"] for cell in master.cells if cell["cell_type"] == "code")
    imported = {name.partition(".")[0] for name in libraries_in(code, master.files)}
    own = {part.removesuffix(".py") for name in master.files for part in name.split("/")}
    return sorted(name for name in imported - own if not (name in sys.modules or find_spec(name)))


def compare(course: Course, built: Built) -> Comparison:
    """Both graders get the source notebooks, and the blank that nbgrader itself releases."""
    lesson = built.lesson
    exam = exam_of(course, built.master, lesson, course.seed(), sandbox=not obstacle())
    differences: list[str] = []
    with tempfile.TemporaryDirectory() as folder, closing(Worker(exam)) as worker:
        stock = _stock_course(course, lesson.name, Path(folder))
        for who, theirs in _stock_scores(stock, lesson.name):
            result = worker.grade(read_submission(stock.submitted(who, lesson.name), who)).result
            if result.status != "graded":
                raise Problem(f"We could not grade the {who}. {' '.join(result.notes)}")
            for (notebook, cell), score in theirs.items():
                ours = bases_in(result, notebook, {cell: 0})[cell].score
                if _shown(ours) != _shown(score):
                    differences.append(
                        f"{notebook}.ipynb, {cell}: for the {who}, nbgrader gives "
                        f"{_shown(score)} and we give {_shown(ours)}."
                    )
    return Comparison(len(theirs), differences)


def _shown(score: float | None) -> str:
    return "no score" if score is None else f"{score:g}"


def _stock_course(course: Course, lesson: str, folder: Path) -> Course:
    shutil.copytree(course.source(lesson), folder / "source" / lesson)
    # Headers, templates and data, which the settings and the notebooks find from there.
    _link_into(folder / "source", course.step("source"), [lesson])
    _link_into(folder, course.base, [*STEPS, CONFIG, "gradebook.db"])
    text = _STOCK.format(config=CONFIG, root=str(course.root), folder=str(folder))
    write_atomically(folder / CONFIG, text)
    return Course(folder)


def _link_into(folder: Path, real: Path, apart_from: list[str]) -> None:
    for path in real.iterdir():
        if path.name not in apart_from and not is_litter(path.name):
            link(path.resolve(), folder / path.name)


def _stock_scores(stock: Course, lesson: str) -> Iterator[tuple[str, Scores]]:
    _nbgrader(stock, "generate_assignment", lesson)
    for who, folder in zip(_WHO, (stock.source(lesson), stock.release(lesson)), strict=True):
        stock.submitted(who, lesson).mkdir(parents=True)
        for notebook in folder.glob("*.ipynb"):
            shutil.copy(notebook, stock.submitted(who, lesson))
    _nbgrader(stock, "autograde", lesson)
    with Gradebook(stock.db_url, stock.settings["course_id"] or "default_course") as book:
        for who in _WHO:
            notebooks = book.find_submission(lesson, who).notebooks
            yield (
                who,
                {(each.name, g.name): g.auto_score for each in notebooks for g in each.grades},
            )


def _nbgrader(stock: Course, *arguments: str) -> None:
    # nbgrader runs `alembic`, which is installed beside this Python.
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ.get("PATH", "")])
    done = subprocess.run(
        [sys.executable, "-m", "nbgrader", *arguments],
        cwd=stock.root,
        env={**os.environ, "PATH": path},
        capture_output=True,
        text=True,
        errors="replace",
    )
    if done.returncode:
        lines = [line.strip() for line in done.stderr.splitlines() if line.strip()]
        causes = [line for line in lines if not line.startswith("[")] or lines
        raise Problem(f"nbgrader's own {arguments[0]} fails, so nothing was compared: {causes[-1]}")
