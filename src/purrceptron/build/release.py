"""Compile a master into the notebook that students get, with nbgrader's stages."""

import copy
import json
from dataclasses import asdict
from typing import Any

import nbformat
from nbgrader import preprocessors as stages

from purrceptron.authoring.declare import Exercise
from purrceptron.build.markers import fenced
from purrceptron.course import Problem
from purrceptron.course.cells import Cell, grade_id, role, sources
from purrceptron.course.master import Master, digest_of
from purrceptron.selfcheck.lesson import FILE, Key, Lesson
from purrceptron.selfcheck.plain import decode
from purrceptron.selfcheck.render import shown

STUB = 'raise NotImplementedError("Replace this line with your code, then run the cell.")'
GUIDE = "-guide"  # ends the id of the cell with an exercise's example and hints


def compile_notebook(lesson: Lesson, exercises: dict[str, Exercise]) -> dict[str, Any]:
    """From a lesson that holds the master's notebook."""
    cells = []
    for index, cell in enumerate(copy.deepcopy(lesson.notebook["cells"])):
        name = grade_id(cell)
        cell["id"] = cell.get("id") or f"cell-{index}"
        cell["metadata"].pop("execution", None)
        if role(cell) == "solution":
            cell["source"] = fenced(cell["source"])
            if (key := lesson.task(name).key) and (guide := _guide(exercises[name], key)):
                cells.append(_markdown(name[:58] + GUIDE, guide))
        cells.append(cell)
    kernel = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
    metadata = {
        "kernelspec": lesson.notebook["metadata"].get("kernelspec", kernel),
        "language_info": {"name": "python"},
        "purrceptron": {"lesson": lesson.name},
    }
    whole = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    notebook = nbformat.from_dict(whole)
    for stage in (
        stages.CheckCellMetadata(),
        stages.LockCells(),
        stages.ClearSolutions(code_stub={"python": STUB}),
        stages.ClearOutput(),
        stages.ClearHiddenTests(),
        stages.ClearMarkScheme(),
        stages.ComputeChecksums(),
    ):
        try:
            notebook, _ = stage.preprocess(notebook, {})
        except Exception as error:
            raise Problem(f"nbgrader refuses the master: {error.__context__ or error}") from None
    notebook.metadata.purrceptron["given"] = _given_digest(notebook.cells)
    compiled: dict[str, Any] = json.loads(json.dumps(notebook, sort_keys=True))
    return compiled


def _given_digest(cells: list[Cell]) -> str:
    """Tells a student's edits to the locked cells from an earlier release's."""
    return digest_of("".join(sources(cells, "setup", "test")).encode())[:12]


def _markdown(cell_id: str, source: str) -> Cell:
    return {"cell_type": "markdown", "id": cell_id, "metadata": {}, "source": source}


def _guide(exercise: Exercise, key: Key) -> str:
    text = ""
    if exercise.example is not None:
        given = list(zip(key.parameters, decode(key.cases[0]), strict=False))
        call = f"`{exercise.name}({', '.join(name for name, _ in given)})`"
        if key.probe:
            call = "it"
            text += f"**Example.** The check uses your `{exercise.name}` like this:\n\n"
            text += f"```python\n{key.probe}```\n\n"
        else:
            text += "**Example.** "
        if given:
            arguments = "\n".join(shown(value, name) for name, value in given)
            text += f"With\n\n```text\n{arguments}\n```\n\n"
        result = shown(decode(key.expected[0]), key.returns)
        text += f"{call if given else call.replace('it', 'It', call == 'it')} should give\n\n"
        text += f"```text\n{result}\n```\n\n"
    for number, hint in enumerate(exercise.hints, 1):
        text += f"<details><summary>Hint {number} of {len(exercise.hints)}</summary>\n\n{hint}\n\n"
    return (text + "</details>" * len(exercise.hints)).strip()


def released_files(master: Master, lesson: Lesson) -> dict[str, bytes]:
    notebook = nbformat.writes(nbformat.from_dict(lesson.notebook)) + "\n"
    return {
        **master.files,
        f"{master.name}.ipynb": notebook.encode(),
        FILE: json.dumps(asdict(lesson), separators=(",", ":")).encode() + b"\n",
    }
