"""Compile a master into the notebooks that students get, with nbgrader's stages."""

import copy
import json
import logging
import tempfile
from collections.abc import Mapping
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from typing import Any

import nbformat
from nbgrader import preprocessors as stages
from nbgrader.converters import GenerateAssignment
from nbgrader.nbgraderformat import SchemaTooOldError
from traitlets.utils.importstring import import_item

from purrceptron.build.markers import Fences, blanked, fences_of, without_solutions
from purrceptron.course import Course, Problem
from purrceptron.course.cells import Cell, Notebook, grade_id, role, sources
from purrceptron.course.files import digest_of, write_files
from purrceptron.course.master import Master
from purrceptron.course.settings import setting
from purrceptron.recover.align import PLACEHOLDER
from purrceptron.selfcheck.lesson import FILE, Lesson

# The master comes with its header and its tests written out, and `register` saves its cells.
_DONE_ELSEWHERE = (stages.IncludeHeaderFooter, stages.InstantiateTests, stages.SaveCells)
_KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
# A stage logs whole cells and tracebacks before it raises, and we say what it raised.
_SILENT = logging.Logger(__name__, logging.CRITICAL)


class _ClearSolutions(stages.ClearSolutions):  # type: ignore[misc]
    fences: Fences

    def preprocess_cell(self, cell: Any, resources: Any, cell_index: int) -> Any:
        is_answer = role(cell) in ("solution", "answer") and cell.cell_type == "code"
        if is_answer and (source := blanked(cell.source, self.fences)):
            cell.source = source
            return cell, resources
        return super().preprocess_cell(cell, resources, cell_index)


def with_autotests(course: Course, master: Master) -> Master:
    """nbgrader writes them out by running the master in a kernel."""
    if not master.has_autotests:
        return master
    stage = stages.InstantiateTests(config=course.config, log=_SILENT)
    with tempfile.TemporaryDirectory() as folder, chdir(course.base):
        write_files(master.files, Path(folder))
        notebooks = {
            name: _as_json(
                _through(stage, nbformat.from_dict(each), {"metadata": {"path": folder}})
            )
            for name, each in master.notebooks.items()
        }
    return replace(master, notebooks=notebooks)


def compile_notebook(
    course: Course, master: Master, name: str, guides: Mapping[str, Cell]
) -> Notebook:
    """`guides` go above the solution cells with those IDs."""
    source = master.notebooks[name]
    cells = []
    for cell in copy.deepcopy(source["cells"]):
        cell["metadata"].pop("execution", None)
        cells += [guides[grade_id(cell)], cell] if grade_id(cell) in guides else [cell]
    _give_ids(cells)
    # The state of widgets holds the master's outputs.
    metadata = {key: value for key, value in source["metadata"].items() if key != "widgets"}
    metadata |= {"language_info": {"name": "python"}, "purrceptron": {"lesson": master.name}}
    metadata["kernelspec"] = {**_KERNEL, **metadata.get("kernelspec", {}), "language": "python"}
    whole = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    notebook = nbformat.from_dict(whole)
    resources = {"nbgrader": {"assignment": master.name, "notebook": name, "student": "."}}
    for stage in _stages(course, master):
        notebook = _through(stage, notebook, resources)
    for cell in notebook.cells:
        if "attachments" in cell and role(cell) == "answer" and "attachment:" not in cell.source:
            del cell["attachments"]  # the model answer's pictures
    notebook.metadata.purrceptron["given"] = _given_digest(notebook.cells)
    return _as_json(notebook)


def _give_ids(cells: list[Cell]) -> None:
    """By content, so that a cell keeps its id when another is added above it."""
    taken: set[str] = set()
    for cell in cells:
        name = cell.get("id") or digest_of((grade_id(cell) or cell["source"]).encode())[:12]
        while name in taken:
            name = digest_of(name.encode())[:12]
        cell["id"] = name
        taken.add(name)


def _stages(course: Course, master: Master) -> list[Any]:
    usual = list(GenerateAssignment.preprocessors.default())
    listed = setting(course.config, "GenerateAssignment", "preprocessors", usual)
    made: list[Any] = []
    for each in listed:
        try:
            with chdir(course.base):
                stage = import_item(each) if isinstance(each, str) else each
        except ImportError as error:
            raise Problem(f"c.GenerateAssignment.preprocessors names {each}: {error}.") from None
        if stage is stages.ClearSolutions:
            made.append(_ClearSolutions(config=course.config, log=_SILENT))
            made[-1].fences = fences_of(course)
            if master.checks:
                made[-1].text_stub = setting(
                    course.config, "ClearSolutions", "text_stub", PLACEHOLDER
                )
        elif stage not in _DONE_ELSEWHERE:
            made.append(
                stage(config=course.config, log=_SILENT) if isinstance(stage, type) else stage
            )
    # First too, since the other stages take the metadata on trust.
    return [stages.CheckCellMetadata(log=_SILENT), *made]


def _through(stage: Any, notebook: Any, resources: dict[str, Any]) -> Any:
    try:
        return stage(notebook, resources)[0]
    except Exception as error:
        cause = error.__context__ or error
        if isinstance(cause, SchemaTooOldError):
            raise Problem(f"{cause}. Run `nbgrader update` on the source folder.") from None
        said = getattr(cause, "evalue", "") or getattr(cause, "message", "") or repr(cause)
        raise Problem(f"nbgrader's {type(stage).__name__.lstrip('_')} refuses it: {said}") from None


def _as_json(notebook: Any) -> Notebook:
    plain: Notebook = json.loads(json.dumps(notebook, sort_keys=True))
    return plain


def _given_digest(cells: list[Cell]) -> str:
    """Tells a student's edits to the locked cells from an earlier release's."""
    return digest_of("".join(sources(cells, "setup", "test")).encode())[:12]


def released_files(master: Master, lesson: Lesson, fences: Fences) -> dict[str, bytes]:
    notebooks = {
        f"{name}.ipynb": (nbformat.writes(nbformat.from_dict(notebook)) + "\n").encode()
        for name, notebook in lesson.notebooks.items()
    }
    return {**without_solutions(master.files, fences), **notebooks, FILE: lesson.as_bytes()}
