"""Group a notebook's solution cells and test cells into exercises."""

import re
from collections.abc import Collection

from purrceptron.course import Problem
from purrceptron.course.cells import Cell, defined_in, grade_id, points, role
from purrceptron.selfcheck.lesson import Exercise, Test
from purrceptron.selfcheck.testcell import checks_in

_MADE_UP_ID = re.compile(r"cell-[0-9a-f]+")


def outline(notebook: str, cells: list[Cell], checked: Collection[str]) -> list[Exercise]:
    """From the released cells. A test belongs to what it checks, or else to the solutions above."""
    found: list[Exercise] = []
    waiting: list[Cell] = []  # solution cells that no test has followed yet
    heading, latest = "", None

    def begin(name: str, solutions: list[Cell]) -> Exercise:
        ids = list(map(grade_id, solutions))
        found.append(Exercise(name, notebook, ids, heading, [], None))
        return found[-1]

    for cell in cells:
        kind = role(cell)
        if kind == "text":
            prose = re.sub(r"(?s)```.*?```", "", cell["source"])
            heading = [heading, *re.findall(r"(?m)^#+ +(?!Exercise)(.+)", prose)][-1].strip()
        elif kind == "solution" and grade_id(cell) in checked:
            latest, waiting = begin(grade_id(cell), [cell]), []
        elif kind == "solution" and cell["cell_type"] == "code":
            waiting.append(cell)
        elif kind == "answer" and cell["cell_type"] == "code":
            latest = None
        elif kind == "test":
            if names := checks_in(cell["source"], checked):
                owner = _checked_exercise(found, names[0], cell)
            elif waiting or latest is None:
                taken = {*checked, *(each.name for each in found)}
                owner = latest = begin(_name(waiting, cell, cells, taken), waiting)
                waiting = []
            else:
                owner = latest
            owner.tests.append(Test(grade_id(cell), cell["source"], points(cell)))
    return found


def _checked_exercise(found: list[Exercise], name: str, test: Cell) -> Exercise:
    for each in found:
        if each.name == name:
            return each
    raise Problem(f"The test cell {grade_id(test)} must come after its exercise.")


def _name(solutions: list[Cell], test: Cell, cells: list[Cell], taken: Collection[str]) -> str:
    """A cell's ID, unless Jupyter made that up and there is something better."""
    ids = [*map(grade_id, reversed(solutions)), grade_id(test)]
    others = {grade_id(cell) for cell in cells} - set(ids)
    defined = [name for cell in solutions for name in defined_in(cell["source"])]
    names = [*ids[:-1], *defined, ids[-1]]
    fitting = [each for each in names if each not in taken and each not in others]
    return next((each for each in fitting if not _MADE_UP_ID.fullmatch(each)), ids[0])
