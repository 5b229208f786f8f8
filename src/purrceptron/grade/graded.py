"""The notebook that the instructor marks: the lesson's own cells around the student's work.

It is built, not copied, so that no markup, output or metadata of the student's reaches a browser.
"""

import html
import json
import re
from typing import Any

from purrceptron.course.cells import Cell, grade_id, role
from purrceptron.course.results import Result
from purrceptron.recover.work import Work
from purrceptron.selfcheck.lesson import Lesson


def graded_cells(lesson: Lesson, result: Result, work: Work | None) -> list[Cell]:
    released = lesson.notebook["cells"]
    answers = {each.name: each for each in result.answers}
    verdicts = {test: each for each in result.exercises for test in each.tests}
    code = work.code if work else {}
    edited, added = _changes(released, work) if work else ({}, {})
    cells = [_cell("markdown", "\n".join(result.notes))] * bool(result.notes) + added.get(-1, [])
    for index, original in enumerate(released):
        cell, name = dict(original), grade_id(original)
        if role(cell) == "solution":
            cell["source"] = code.get(name, cell["source"])
        elif name in answers and answers[name].text:
            cell["source"] = _cell(cell["cell_type"], answers[name].text)["source"]
        elif name in verdicts:
            exercise = verdicts[name]
            lost = exercise.status != "passed" and not exercise.tests[name]
            cell["outputs"] = [_error(exercise.message) if lost else printed("Passed.")]
        elif role(cell) == "code":
            cell["source"] = edited.get(index, cell["source"])
        elif role(cell) == "text":
            # The pictures stay in the release, so their descriptions stand in.
            cell["source"] = re.sub(r"!\[([^\]]*)\]\([^)]*\)", r"*Figure: \1*", cell["source"])
        cells += [cell, *added.get(index, [])]
    return [{**cell, "id": cell["id"] or f"added-{number}"} for number, cell in enumerate(cells)]


def _changes(released: list[Cell], work: Work) -> tuple[dict[int, str], dict[int, list[Cell]]]:
    """Demonstration cells as the student left them, and their other cells by the one above."""
    edited: dict[int, str] = {}
    added: dict[int, list[Cell]] = {}
    shown = "\n".join([*work.code.values(), *(answer.text for answer in work.answers)])
    for each in work.placed:
        text, original = (
            each.cell.source,
            released[each.origin] if each.origin is not None else None,
        )
        if original and role(original) == "code" == each.cell.kind and each.origin not in edited:
            edited[each.after] = text
        elif (
            not (original and text.strip() == original["source"].strip())
            and text.strip() not in shown
        ):
            added.setdefault(each.after, []).append(_cell(each.cell.kind, text))
    return edited, added


def _cell(kind: str, text: str) -> Cell:
    if kind == "code":
        return {
            "cell_type": "code",
            "id": "",
            "metadata": {},
            "source": text,
            "outputs": [],
            "execution_count": None,
        }
    # One line of HTML, in which a Markdown reader finds no links or pictures to make.
    escaped = html.escape(text, quote=False).replace("[", "&#91;").replace("\n", "<br>")
    source = f'<div style="white-space: pre-wrap">{escaped}</div>'
    return {"cell_type": "markdown", "id": "", "metadata": {}, "source": source}


def printed(text: str) -> dict[str, Any]:
    return {"output_type": "stream", "name": "stdout", "text": text}


def _error(message: str) -> dict[str, Any]:
    return {"output_type": "error", "ename": "Failed", "evalue": message, "traceback": [message]}


def as_notebook(lesson: Lesson, cells: list[Cell]) -> str:
    return json.dumps({**lesson.notebook, "cells": cells})
