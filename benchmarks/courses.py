"""The same generated class, set up for us and for stock nbgrader."""

import ast
import json
import operator
import random
import shutil
from collections.abc import Iterator
from pathlib import Path

from measuring import timed

from purrceptron.build.copies import new_course
from purrceptron.build.samples import filled, generate
from purrceptron.course import Course, write_atomically
from purrceptron.course.cells import role, sources
from purrceptron.course.master import read_master
from purrceptron.selfcheck.lesson import Lesson

BLANK = "s00002"  # one in the whole class, so it has no place in a small sample
TIMEOUT = 45
STOCK_CONFIG = f"""
c = get_config()
c.ClearSolutions.begin_solution_delimeter = "START CODE HERE"
c.ClearSolutions.end_solution_delimeter = "END CODE HERE"
c.Execute.timeout = {TIMEOUT}
"""


def submissions(
    course: Course, lesson: str, count: int, outputs: dict[str, list] | None = None
) -> Iterator[tuple[str, str]]:
    """Right, wrong and unfinished work, with saved outputs if given. One in 200 never returns."""
    rng = random.Random(0)
    for number, sample in enumerate(generate(course, lesson, count, seed=1)):
        notebook = json.loads(sample.notebook)
        for cell in notebook["cells"]:
            if cell["cell_type"] == "code":
                cell["outputs"] = (outputs or {}).get(cell["id"], [])
        if number % 200 == 199:
            cell = rng.choice([cell for cell in notebook["cells"] if role(cell) == "solution"])
            name = cell["metadata"]["nbgrader"]["grade_id"]
            cell["source"] = f"def {name}(*args):\n    while True:\n        pass"
        yield f"s{number + 1:05}", json.dumps(notebook, indent=1)


def stock_sample(course: Course, lesson: str, size: int) -> list[tuple[str, str]]:
    """The first that have no more loops than the master.

    A right answer that loops over pixels takes hours in the demonstration cells, and stock's
    waiting for its timeout would flatter the ratio.
    """

    def loops(cells: list[str]) -> list[int]:
        kinds = ast.For, ast.While, ast.comprehension
        return [sum(isinstance(n, kinds) for n in ast.walk(ast.parse(cell))) for cell in cells]

    most = loops(list(read_master(course, lesson).solutions.values()))
    sample = [
        (student, notebook)
        for student, notebook in submissions(course, lesson, 199)
        if student != BLANK
        and all(map(operator.le, loops(sources(json.loads(notebook)["cells"], "solution")), most))
    ]
    return sample[:size]


def submit(folder: Path, lesson: str, work: Iterator[tuple[str, str]] | list) -> None:
    for student, notebook in work:
        write_atomically(Course(folder).submitted(student, lesson) / f"{lesson}.ipynb", notebook)


def stock_course(folder: Path, lesson: str) -> Path:
    """The lesson with its visible checks, under nbgrader's own preprocessors and a plain kernel."""
    course = new_course(folder)
    master = filled(Lesson.read(course.release(lesson)), read_master(course, lesson).solutions)
    shutil.rmtree(folder / "source")
    (folder / "release").rename(folder / "source")
    write_atomically(course.source(lesson) / f"{lesson}.ipynb", json.dumps(master))
    write_atomically(folder / "nbgrader_config.py", STOCK_CONFIG)
    timed(f"nbgrader generate_assignment {lesson}", folder)
    return folder
