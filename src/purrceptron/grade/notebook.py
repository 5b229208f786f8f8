"""The notebook that staff mark: the lesson's own cells around the student's work.

It is built, not copied, so that no markup, output or metadata of the student's reaches a browser.
"""

import base64
import html
import json
import re
from collections.abc import Mapping
from typing import Any

from purrceptron.course.cells import Cell, grade_id, role
from purrceptron.course.results import Result
from purrceptron.grade.judge import Judgement
from purrceptron.run.kernel import CellRun
from purrceptron.selfcheck.lesson import Lesson

MAX_OUTPUT = 5_000_000  # characters in a notebook
_MAX_QUOTED = 20_000  # bytes of a text file


def marking_cells(
    lesson: Lesson,
    name: str,
    result: Result,
    judged: Judgement | None = None,
    other_files: Mapping[str, bytes] | None = None,
) -> list[Cell]:
    released = lesson.notebooks[name]["cells"]
    cells = [_from_release(cell) for cell in released]
    added: dict[int, list[Cell]] = {}
    if judged:
        added = _fill_in(cells, judged, result)
    top = [f"Held for review. {reason}" for reason in result.review] + result.notes
    top += [_quoted(file, content) for file, content in list((other_files or {}).items())[:20]]
    whole = ([_text("\n".join(top))] if top else []) + added.get(-1, [])
    for index, cell in enumerate(cells):
        whole += [cell, *added.get(index, [])]
    return [{**cell, "id": cell["id"] or f"added-{number}"} for number, cell in enumerate(whole)]


def _from_release(cell: Cell) -> Cell:
    if role(cell) not in ("text", "task") or cell["cell_type"] == "code":
        return dict(cell)
    # The pictures stay in the release, so their descriptions stand in.
    pictures = r"!\[([^\]]*)\]\((?!attachment:|data:)[^)]*\)"
    return {**cell, "source": re.sub(pictures, r"*Figure: \1*", cell["source"])}


def _fill_in(cells: list[Cell], judged: Judgement, result: Result) -> dict[int, list[Cell]]:
    """Put the work into the lesson's cells. Gives the student's others, by the cell above them."""
    work = judged.work
    placed, positions = work.alignment.placed, work.alignment.positions
    texts = {a.cell: a.text for a in result.answers if a.notebook == work.notebook and a.text}
    runs = {step.position: ran for step, ran in judged.findings.cells.items() if step.is_shown}
    used = set()
    for index, cell in enumerate(cells):
        name, position = grade_id(cell), positions.get(index)
        if name in judged.tests:
            verdict = judged.tests[name].verdict
            cell["outputs"] = [printed("Passed.") if verdict.passed else _error(verdict.message)]
        elif name in judged.counted:
            cell["source"] = work.attempts.code[judged.counted[name]]
            used.add(judged.counted[name])
        elif cell["cell_type"] != "code" and name in texts:
            cell["source"] = _text(texts[name])["source"]
            used.update(
                n for n, each in enumerate(placed) if each.cell.source.strip() in texts[name]
            )
        elif position is not None and cell["cell_type"] == "code" and _is_students(cell):
            cell.update(source=placed[position].cell.source, outputs=outputs_of(runs.get(position)))
            used.add(position)
    added: dict[int, list[Cell]] = {}
    for position, each in enumerate(placed):
        if each.is_changed and each.cell.source.strip() and position not in used:
            source = each.cell.source
            cell = _code(source, runs.get(position)) if each.cell.kind == "code" else _text(source)
            added.setdefault(each.after, []).append(cell)
    return added


def _is_students(cell: Cell) -> bool:
    return role(cell) in ("solution", "answer", "code")


def _quoted(name: str, content: bytes) -> str:
    said = f"Also handed in: {name}"
    if name.lower().endswith((".txt", ".md")) and len(content) < _MAX_QUOTED:
        return f"{said}, which says:\n{content.decode('utf-8-sig', 'replace')}\n"
    return said


def _code(source: str, ran: CellRun | None) -> Cell:
    cell: Cell = {"cell_type": "code", "id": "", "metadata": {}, "source": source}
    return {**cell, "outputs": outputs_of(ran), "execution_count": None}


def _text(text: str) -> Cell:
    # One line of HTML, in which a Markdown reader finds no links or pictures to make.
    escaped = html.escape(text, quote=False).replace("[", "&#91;")
    source = f'<div style="white-space: pre-wrap">{"<br>".join(escaped.splitlines())}</div>'
    return {"cell_type": "markdown", "id": "", "metadata": {}, "source": source}


def outputs_of(ran: CellRun | None) -> list[dict[str, Any]]:
    if ran is None:
        return []
    problem = ran.stopped.message if ran.stopped else str(ran.crash or "")
    shown = [*ran.shown, problem]
    return [printed(each) if isinstance(each, str) else _figure(each) for each in shown if each]


def printed(text: str) -> dict[str, Any]:
    return {
        "output_type": "stream",
        "name": "stdout",
        "text": text.encode(errors="replace").decode(),
    }


def _figure(png: bytes) -> dict[str, Any]:
    data = {"image/png": base64.b64encode(png).decode()}
    return {"output_type": "display_data", "data": data, "metadata": {}}


def _error(message: str) -> dict[str, Any]:
    message = message.encode(errors="replace").decode()
    return {"output_type": "error", "ename": "Failed", "evalue": message, "traceback": [message]}


def as_text(lesson: Lesson, name: str, cells: list[Cell]) -> str:
    room = MAX_OUTPUT
    for cell in (cell for cell in cells if cell.get("outputs") and role(cell) != "test"):
        room -= len(str(cell["outputs"]))
        if room < 0:
            cell["outputs"] = [printed("The notebook's outputs are too large to keep this one.")]
    return json.dumps({**lesson.notebooks[name], "cells": cells})
