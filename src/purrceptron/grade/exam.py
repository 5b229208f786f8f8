"""All that it takes to grade one lesson, as data that can be sent to any machine."""

import json
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from purrceptron.cats.chosen import chosen_files
from purrceptron.course import Course, Problem
from purrceptron.course.cells import grade_id, role, sources
from purrceptron.course.limits import Limits
from purrceptron.course.master import Master, digest_of, read_master, released
from purrceptron.course.statements import Statement, needed, statements_of
from purrceptron.selfcheck.lesson import Lesson

_PICTURES = (".svg", ".png", ".jpg", ".jpeg", ".gif")


@dataclass(frozen=True)
class Exam:
    master: Master
    lesson: Lesson
    other_lessons: dict[str, list[str]]  # their exercises, to recognise one sent by mistake
    datasets: dict[str, bytes]
    seed: int
    limits: Limits
    secrets: list[str]  # folders that students' code must not read, wherever they lie
    sandbox: bool
    run_all: bool

    def digest(self) -> str:
        return _digest(self.master, self.seed, self.limits)


def exam_for(course: Course, name: str, sandbox: bool = True, run_all: bool = False) -> Exam:
    master = read_master(course, name)
    return Exam(
        master=master,
        lesson=released(course, master),
        other_lessons={
            n: names for n, names in exercises_in(course.root / "release").items() if n != name
        },
        datasets=datasets_of(course.root),
        seed=course.seed(),
        limits=Limits.of(course),
        secrets=[str(course.root.resolve())],
        sandbox=sandbox,
        run_all=run_all,
    )


def exercises_in(release: Path) -> dict[str, list[str]]:
    found = {}
    for folder in sorted(release.glob("[!.]*")):
        try:
            found[folder.name] = Lesson.read(folder).names
        except (OSError, ValueError, KeyError, TypeError):
            continue
    return found


def datasets_of(folder: Path) -> dict[str, bytes]:
    """For functions that happen to read the notebook's data. No score depends on it being there."""
    try:
        return {name: path.read_bytes() for name, path in chosen_files(folder).items()}
    except (OSError, Problem):
        return {}


def graded_statements(master: Master) -> list[Statement]:
    """The part of the master that grading runs."""
    tests = statements_of(sources(master.cells, "test"))
    names = set(master.solutions).union(*(each.mentions for each in tests)) - {"check"}
    return needed(master.statements, names)


def tests_digest(course: Course, lesson: str) -> str:
    return _digest(read_master(course, lesson), course.seed(), Limits.of(course))


def _digest(master: Master, seed: int, limits: Limits) -> str:
    """Changes with anything that could change a result; not with prose, pictures or plots."""
    statements = graded_statements(master)
    imported = " ".join(line for each in statements for line in each.imports).split()
    files = {
        name: digest_of(content)
        for name, content in master.files.items()
        if name[:-3] in imported or not name.endswith((".py", *_PICTURES))
    }
    cells = [
        (
            grade_id(cell),
            cell["metadata"]["nbgrader"].get("points"),
            cell["source"] * (role(cell) in ("solution", "test")),
        )
        for cell in master.cells
        if role(cell) in ("solution", "test", "answer", "task")
    ]
    code = [
        each.cell.split("\n")[each.lines.start - 1 : each.lines.stop - 1] for each in statements
    ]
    everything = [cells, code, master.checks, files, seed, vars(limits), version("purrceptron")]
    return digest_of(json.dumps(everything).encode())
