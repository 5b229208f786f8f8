"""Turn a notebook's bytes into cells."""

import json
import re
from dataclasses import dataclass
from typing import Any

from purrceptron.selfcheck.stamp import STAMP

MAX_CELLS, MAX_SOURCE = 5000, 2_000_000


class Unreadable(Exception):
    """Continues a sentence that starts with the file's name."""


@dataclass(frozen=True)
class Saved:
    """What a cell's saved outputs say of its last run. It can hold work, but never earns points."""

    count: int | None = None
    failed: bool = False
    passed_check: bool = False
    stamp: str = ""


@dataclass(frozen=True)
class StudentCell:
    kind: str
    source: str
    id: str
    grade_id: str
    saved: Saved = Saved()


@dataclass(frozen=True)
class StudentNotebook:
    cells: list[StudentCell]
    lesson: str  # as its metadata says, if it does
    given: str  # which version of the locked cells it was released with
    python: tuple[int, ...]  # the version that it was run on, if it says


def may_be_notebook(name: str, content: bytes) -> bool:
    if name.lower().endswith(".ipynb"):
        return True
    # Without the zeros, UTF-16 reads as UTF-8 does.
    start = content[:4000].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    return start.startswith(b"{") and (b'"cells"' in start or b'"nbformat"' in start)


def read_notebook(name: str, content: bytes) -> StudentNotebook:
    """Takes only what grading needs, so damage to outputs or metadata does no harm."""
    for start, kind in ((b"%PDF", "a PDF"), (b"PK\x03\x04", "a zip"), (b"<", "a web page")):
        if content.startswith(start):
            raise Unreadable(f"is {kind}, not a notebook")
    if not content or content.isspace():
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
    read = list(map(_cell, cells))
    if sum(len(cell.source) for cell in read) > MAX_SOURCE:
        raise Unreadable(f"has more than the limit of {MAX_SOURCE:,} characters of code and text")
    ours = _at(stored, "metadata", "purrceptron")
    version = _text(_at(stored, "metadata", "language_info", "version"))
    python = tuple(map(int, re.findall(r"\d{1,3}", version)[:2]))
    return StudentNotebook(
        read, _text(_at(ours, "lesson"))[:100], _text(_at(ours, "given")), python
    )


def _cell(cell: Any) -> StudentCell:
    source = _text(_at(cell, "source"))
    if _at(cell, "cell_type") != "code":
        # A picture pasted into a text cell is not worth refusing the notebook for.
        source = re.sub(r"base64,[\w+/=]{1000,}", "base64,", source)
    return StudentCell(
        kind=_text(_at(cell, "cell_type")),
        source=source,
        id=_text(_at(cell, "id") or _at(cell, "metadata", "id")),
        grade_id=_text(_at(cell, "metadata", "nbgrader", "grade_id")),
        saved=_saved(cell) if "outputs" in (cell if isinstance(cell, dict) else ()) else Saved(),
    )


def _saved(cell: dict[str, Any]) -> Saved:
    count, failed, passed_check, stamp = cell.get("execution_count"), False, False, ""
    for output in cell["outputs"] if isinstance(cell["outputs"], list) else []:
        failed |= _at(output, "output_type") == "error" or _at(output, "name") == "stderr"
        shown = _text(_at(output, "data", "text/plain"))
        passed_check |= bool(re.match(r"\w+: passed\b", shown))
        stamp = stamp or _text(_at(output, "metadata", STAMP))
    return Saved(count if isinstance(count, int) else None, failed, passed_check, stamp)


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _text(value: Any) -> str:
    if not value:
        return ""
    lines = value if isinstance(value, list) else [value]
    text = "".join([line for line in lines if isinstance(line, str)])
    return text.replace("\r\n", "\n").replace("\r", "\n").encode(errors="replace").decode()
