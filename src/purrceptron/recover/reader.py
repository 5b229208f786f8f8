"""Turn bytes into cells, and find the lesson's notebook among a submission's files."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from purrceptron.recover.submission import may_be_notebook
from purrceptron.selfcheck.lesson import Lesson

MAX_CELLS, MAX_SOURCE = 5000, 2_000_000


class Unreadable(Exception):
    """Continues a sentence that starts with the file's name."""


@dataclass(frozen=True)
class StudentCell:
    kind: str
    source: str
    id: str
    grade_id: str


@dataclass(frozen=True)
class Notebook:
    cells: list[StudentCell]
    lesson: str  # as its metadata says, if it does
    given: str  # which version of the locked cells it was released with


def read_notebook(name: str, content: bytes) -> Notebook:
    """Takes only what grading needs, so damage to outputs or metadata does no harm."""
    for start, kind in ((b"%PDF", "a PDF"), (b"PK\x03\x04", "a zip"), (b"<", "a web page")):
        if content.startswith(start):
            raise Unreadable(f"is {kind}, not a notebook")
    if not content.strip():
        raise Unreadable("is empty")
    if not may_be_notebook(name, content):
        raise Unreadable("is not a notebook")
    try:
        stored = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"is cut short or is not a notebook ({str(error)[:100]})") from None
    cells = _at(stored, "cells")
    if not isinstance(cells, list):
        raise Unreadable("is not a notebook in format 4: it has no list of cells")
    if len(cells) > MAX_CELLS:
        raise Unreadable(f"has more than the limit of {MAX_CELLS} cells")
    read = [
        StudentCell(
            kind=_text(_at(cell, "cell_type")),
            # A picture pasted into a text cell is not worth refusing the notebook for.
            source=re.sub(r"base64,[\w+/=]{1000,}", "base64,", _text(_at(cell, "source"))),
            id=_text(_at(cell, "id") or _at(cell, "metadata", "id")),
            grade_id=_text(_at(cell, "metadata", "nbgrader", "grade_id")),
        )
        for cell in cells
    ]
    if sum(len(cell.source) for cell in read) > MAX_SOURCE:
        raise Unreadable(f"has more than the limit of {MAX_SOURCE:,} characters of code and text")
    ours = _at(stored, "metadata", "purrceptron")
    return Notebook(read, _text(_at(ours, "lesson"))[:100], _text(_at(ours, "given")))


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _text(value: Any) -> str:
    lines = value if isinstance(value, list) else [value]
    text = "".join(line for line in lines if isinstance(line, str))
    return re.sub("\r\n?", "\n", text).encode(errors="replace").decode()


def lesson_in(notebook: Notebook, lessons: Mapping[str, list[str]]) -> str | None:
    """Which lesson a notebook is, by the exercises that it defines and checks."""
    text = "\n".join(cell.source for cell in notebook.cells)
    found = set(re.findall(r"""(?m)^[ \t]*(?:def +|class +|check\(["']|(?=\w+ *=))(\w+)""", text))
    found |= {cell.grade_id for cell in notebook.cells}

    def likeness(name: str) -> tuple[int, bool]:
        return len(found.intersection(lessons[name])), name == notebook.lesson

    best = max(lessons, key=likeness)
    count = likeness(best)[0]
    # One lesson may give a function that is an exercise of another.
    if notebook.lesson and notebook.lesson != best and 2 * count <= len(lessons[best]):
        return notebook.lesson
    return best if count or notebook.lesson == best else None


def require_lesson(notebook: Notebook, lesson: Lesson, others: Mapping[str, list[str]]) -> None:
    found = lesson_in(notebook, {lesson.name: lesson.names, **others})
    if found is None:
        raise Unreadable(f"has none of the exercises of {lesson.name}")
    if found != lesson.name:
        raise Unreadable(f"is another lesson, {found}, and not {lesson.name}")
