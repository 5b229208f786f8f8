"""A student's own cells and files, made ready to be shown. Nothing in them can run."""

import base64
import html
import json
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from markupsafe import Markup

from purrceptron.course import Course, Problem
from purrceptron.course.cells import Cell, grade_id, role
from purrceptron.course.results import Result
from purrceptron.pages.desk.questions import Question
from purrceptron.pages.handed_in import cells_in, with_pictures
from purrceptron.pages.prose import PICTURE_BYTES, rendered
from purrceptron.recover.reader import Unreadable

LONGEST_FILE = 200_000  # characters shown; the whole file can be downloaded
_AS_TEXT = re.compile(r'(?s)<div style="white-space: pre-wrap">(.*)</div>')
_PICTURES = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpeg", b"GIF8": "gif"}


@dataclass(frozen=True)
class Shown:
    """One cell, or one file."""

    source: str
    is_code: bool = False
    outputs: list[tuple[str, str]] = field(default_factory=list)  # text, or a picture's address
    prose: Markup = field(default_factory=Markup)  # of a text cell, once it is rendered


@dataclass(frozen=True)
class Answered:
    """What one student has for one question."""

    own: list[Shown]
    elsewhere: list[Shown]  # other writing of theirs, which may be part of the answer


def answered(
    course: Course,
    result: Result,
    notebook: str,
    name: str,
    question: Question,
    released: list[Cell],
) -> Answered:
    cells = _marking_cells(course, result, notebook)
    originals = {cell["id"]: cell["source"] for cell in released}
    at = next((n for n, cell in enumerate(cells) if grade_id(cell) == name), len(cells))
    added = [n for n, cell in enumerate(cells) if cell["id"] not in originals]
    changed = [n for n, cell in enumerate(cells) if n in added or _is_edited(cell, originals)]
    answer = next((a for a in result.answers if (a.notebook, a.cell) == (notebook, name)), None)

    def shown(positions: list[int], without: Collection[int] = ()) -> list[Shown]:
        return [_shown(cells[n]) for n in sorted(positions) if n not in without]

    if question.is_task:
        # Its work is what the student wrote from there to the next question, or else anywhere.
        asked = [n for n, cell in enumerate(cells) if role(cell) in ("task", "answer") and n > at]
        near = [n for n in changed if at < n < min(asked, default=len(cells))]
        return Answered(shown(near), shown(changed, near))
    if not (answer and answer.text):
        # Unless it is certainly blank, the answer may be a remark in any cell.
        return Answered([], [] if answer and answer.blank else shown(changed))
    if question.is_code and cells[at:]:
        near = [at, *(n for n in added if cells[n]["source"].strip() in answer.text)]
        return Answered(shown(near), shown(added, near))
    return Answered([Shown(answer.text, question.is_code)], shown(added))


def _marking_cells(course: Course, result: Result, notebook: str) -> list[Cell]:
    """Those that `grade` wrote for Formgrader, without its notes at the top."""
    path = course.autograded(result.student, result.assignment) / f"{notebook}.ipynb"
    try:
        stored = json.loads(path.read_bytes())["cells"]
        cells = [{**cell, "id": cell["id"], "source": _joined(cell["source"])} for cell in stored]
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        raise Problem(f"{path} is missing or damaged. Run `purrceptron grade --force`.") from None
    has_notes = result.review or result.notes or result.others_digest
    return cells[1:] if has_notes and cells[0]["id"] == "added-0" else cells


def _joined(source: str | list[str]) -> str:
    """A notebook holds text whole or in lines. Joining a whole one goes letter by letter."""
    return source if isinstance(source, str) else "".join(source)


def _is_edited(cell: Cell, originals: Mapping[str, str]) -> bool:
    return role(cell) in ("solution", "answer", "code") and cell["source"] != originals[cell["id"]]


def _shown(cell: Cell) -> Shown:
    if cell["cell_type"] == "code":
        return Shown(cell["source"], True, list(map(_output, cell["outputs"])))
    escaped = _AS_TEXT.fullmatch(cell["source"])
    return Shown(html.unescape(escaped[1].replace("<br>", "\n")) if escaped else cell["source"])


def _output(output: dict[str, Any]) -> tuple[str, str]:
    if png := output.get("data", {}).get("image/png"):
        return "", f"data:image/png;base64,{png}"
    return _joined(output.get("text") or output.get("evalue", "")), ""


def with_prose(course: Course, result: Result, cells: list[Shown]) -> list[Shown]:
    def as_prose(text: str) -> Shown:
        text, pictures = with_pictures(course, result.student, result.assignment, text)
        return Shown(text, prose=rendered(text, pictures))

    return [each if each.is_code else as_prose(each.source) for each in cells]


def file_shown(name: str, content: bytes) -> list[Shown]:
    """A notebook's cells, a picture, or text. Nothing for a file of any other kind."""
    with suppress(Unreadable):
        return [
            Shown(cell.source, True)
            if cell.kind == "code"
            else Shown(cell.source, prose=rendered(cell.source, stored.get("attachments")))
            for cell, stored in cells_in(name, content)
            if cell.source.strip()
        ]
    for start, kind in _PICTURES.items():
        if content.startswith(start) and len(content) < 2 * PICTURE_BYTES:
            address = f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
            return [Shown("", outputs=[("", address)])]
    if b"\0" in content[:2000] or content.startswith(b"%PDF"):
        return []
    text = content[:LONGEST_FILE].decode("utf-8-sig", "replace")
    if len(content) > LONGEST_FILE:
        text += "\n\n[The file goes on. Download it to read the rest.]"
    return [Shown(text, True) if name.endswith(".py") else Shown("", outputs=[(text, "")])]
