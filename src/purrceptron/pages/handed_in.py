"""What pages need from a student's own notebooks, and results.json does not keep."""

import json
import re
from contextlib import suppress
from typing import Any

from purrceptron.course import Course
from purrceptron.course.results import Result
from purrceptron.recover.reader import StudentCell, Unreadable, read_notebook
from purrceptron.recover.submission import read_submission

# Colab pastes a picture into the text itself.
_INLINE = re.compile(r"data:(image/\w+);base64,([\w+/=]+)")


def with_pictures(
    course: Course, student: str, lesson: str, text: str
) -> tuple[str, dict[str, Any]]:
    """An answer's text and the pictures pasted into it, as `prose.rendered` takes them."""
    pictures: dict[str, Any] = {}
    if "attachment:" not in text and "data:image/" not in text:
        return text, pictures

    def attach(found: re.Match[str]) -> str:
        name = f"inline-{len(pictures)}"
        pictures[name] = {found[1]: found[2]}
        return f"attachment:{name}"

    # Longest first, since one cell's text may be a part of another's.
    cells = sorted(_cells(course, student, lesson), key=lambda each: -len(each[0].source))
    for number, (cell, stored) in enumerate(cells):
        source = cell.source.strip()
        if cell.kind != "markdown" or not source or source not in text:
            continue
        # Each cell may have an image.png of its own.
        whole = "".join(map(str, stored["source"])).strip()
        whole = _INLINE.sub(attach, whole.replace("attachment:", f"attachment:{number}/"))
        if isinstance(attached := stored.get("attachments"), dict):
            pictures |= {f"{number}/{name}": bundle for name, bundle in attached.items()}
        text = text.replace(source, whole, 1)
    return text, pictures


def not_in_their_copy(course: Course, result: Result) -> list[str]:
    """The exercises and questions of which no cell was handed in, as when they were added later."""
    undone = {
        each.name: {*each.cells, *each.tests}
        for each in result.exercises
        if each.status == "not_attempted" and each.notebook not in result.missing
    }
    undone |= {
        each.name: {each.cell}
        for each in result.answers
        if not each.text and each.notebook not in result.missing
    }
    cells = _cells(course, result.student, result.assignment) if undone else []
    present = {cell.grade_id for cell, _ in cells} - {""}
    # A notebook that has lost its metadata shows nothing.
    return [name for name, ids in undone.items() if present and not ids & present]


def cells_in(name: str, content: bytes) -> list[tuple[StudentCell, Any]]:
    """Each as the grader reads it, and as it is stored. Raises Unreadable."""
    return list(zip(read_notebook(name, content).cells, json.loads(content)["cells"], strict=True))


def _cells(course: Course, student: str, lesson: str) -> list[tuple[StudentCell, Any]]:
    """Those of all the student's notebooks."""
    cells = []
    for name, content in read_submission(course.submitted(student, lesson), student).files.items():
        with suppress(Unreadable):
            cells += cells_in(name, content)
    return cells
