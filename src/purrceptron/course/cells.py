"""What a notebook cell is for, from nbgrader's metadata. Works on plain JSON, which is quick."""

from typing import Any, Literal

Cell = dict[str, Any]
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
    value = float(cell["metadata"]["nbgrader"].get("points", 0))
    return int(value) if value.is_integer() else value


def sources(cells: list[Cell], *roles: Role) -> list[str]:
    return [cell["source"] for cell in cells if role(cell) in roles]
