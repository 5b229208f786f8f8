"""What a notebook cell is for, from nbgrader's metadata. Works on plain JSON, which is quick."""

import re
from collections.abc import Collection
from typing import Any, Literal

from purrceptron.selfcheck.testcell import ordinary_part

Cell = dict[str, Any]
Notebook = dict[str, Any]
Role = Literal["solution", "test", "answer", "task", "setup", "code", "text"]


def role(cell: Cell) -> Role:
    marks = cell["metadata"].get("nbgrader", {})
    if marks.get("task"):
        return "task"
    if marks.get("solution"):
        return "answer" if marks.get("grade") else "solution"
    if cell["cell_type"] != "code":
        return "text"
    if marks.get("grade"):
        return "test"
    return "setup" if marks.get("locked") else "code"


def grade_id(cell: Cell) -> str:
    return str(cell["metadata"].get("nbgrader", {}).get("grade_id", ""))


def points(cell: Cell) -> float:
    value = float(cell["metadata"]["nbgrader"].get("points") or 0)
    return int(value) if value.is_integer() else value


def tags(cell: Cell) -> list[str]:
    return list(cell["metadata"].get("tags", []))


def sources(cells: list[Cell], *roles: Role) -> list[str]:
    return [cell["source"] for cell in cells if role(cell) in roles]


def defined_in(source: str) -> list[str]:
    """The functions and classes at the top level, also in a cell that is not valid Python."""
    return re.findall(r"(?m)^(?:async +)?(?:def|class) +(\w+)", source)


def has_only_checks(cells: list[Cell], checked: Collection[str]) -> bool:
    """Whether there are tests, and each is nothing but calls of `check`."""
    tests = sources(cells, "test")
    return bool(checked and tests) and not any(ordinary_part(test, checked) for test in tests)


def title_of(notebook: Notebook) -> str:
    """Its first heading of the top level, if it has one."""
    prose = "\n".join(c["source"] for c in notebook["cells"] if c["cell_type"] == "markdown")
    heading = re.search(r"(?m)^# +(.+)", re.sub(r"(?s)```.*?```", "", prose))
    return heading[1].strip() if heading else ""
