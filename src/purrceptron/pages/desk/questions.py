"""A lesson's hand-marked cells, with what the master says of them."""

from dataclasses import dataclass
from typing import Any

from purrceptron.build.markers import BadMarker, Fences, fences_of, regions
from purrceptron.course import Course
from purrceptron.course.cells import Cell, grade_id, role
from purrceptron.course.master import read_master
from purrceptron.selfcheck.lesson import label


@dataclass(frozen=True)
class Question:
    title: str
    asked: str  # the text cell above it; a task asks for itself
    model: str  # the model answer, or a task's mark scheme
    given: str  # what its own cell holds besides
    is_task: bool
    is_code: bool
    attachments: dict[str, Any]


def questions_of(course: Course, lesson: str) -> dict[tuple[str, str], Question]:
    """By notebook and cell, in the lesson's order."""
    master, fences, found = read_master(course, lesson), fences_of(course), {}
    for notebook, content in master.notebooks.items():
        above: Cell = {"source": ""}
        for cell in content["cells"]:
            if role(cell) in ("answer", "task"):
                title = label(notebook, grade_id(cell), master.notebooks)
                found[notebook, grade_id(cell)] = _question(title, cell, above, fences)
            elif cell["cell_type"] == "markdown":
                above = cell
    return found


def _question(title: str, cell: Cell, above: Cell, fences: Fences) -> Question:
    is_task, is_code = role(cell) == "task", cell["cell_type"] == "code"
    model, given = _split(cell["source"], fences)
    if not (is_task or model):
        model, given = cell["source"], ""
    asked = "" if is_task else above["source"]
    attachments = above.get("attachments", {}) | cell.get("attachments", {})
    return Question(title, asked, model, given, is_task, is_code, attachments)


def _split(source: str, fences: Fences) -> tuple[str, str]:
    """What is between markers, and what is outside them."""
    lines = source.split("\n")
    try:
        found = [each.lines for each in regions(source, fences)]
    except BadMarker:  # the build says so
        found = []
    inside = sorted(n for each in found for n in each)
    fenced = {n for each in found for n in range(each.start - 1, each.stop + 1)}
    outside = [line for n, line in enumerate(lines) if n not in fenced]
    return "\n".join(lines[n] for n in inside).strip("\n"), "\n".join(outside).strip("\n")
