"""Keep the gradebook's list of a lesson's notebooks and cells up to date."""

import json
from typing import Any

import nbformat
from nbgrader import api
from nbgrader.utils import compute_checksum

from purrceptron.course import Problem
from purrceptron.course.cells import Cell, grade_id, points, role
from purrceptron.course.master import Master
from purrceptron.gradebook.book import has_mark, notebooks_of
from purrceptron.selfcheck.lesson import Lesson

_Rows = dict[tuple[type, str], dict[str, Any]]  # the columns of each, by table and name


def register(book: Any, lesson: Lesson, master: Master) -> None:
    """Unlike nbgrader's own stage, this also works after grading, and never drops a mark."""
    assignment = book.update_or_create_assignment(lesson.name)
    known = {each.name: each for each in notebooks_of(book.db, lesson.name)}
    gone = [known[name] for name in known.keys() - lesson.notebooks.keys()]
    for notebook in gone:
        _update(book, notebook, {})
    for name, released in lesson.notebooks.items():
        notebook = known.get(name) or api.Notebook(name=name, assignment=assignment)
        book.db.add(notebook)
        notebook.kernelspec = json.dumps(released["metadata"]["kernelspec"])
        _update(book, notebook, _rows(released["cells"], master.notebooks[name]["cells"]))
    book.db.commit()
    for notebook in gone:
        book.remove_notebook(notebook.name, lesson.name)


def _rows(released: list[Cell], masters: list[Cell]) -> _Rows:
    # nbgrader keeps its tests here whole, and grades with them if the course goes back to it.
    tests = {grade_id(cell): cell["source"] for cell in masters if role(cell) == "test"}
    rows: _Rows = {}
    for cell in (cell for cell in released if grade_id(cell)):
        kind, name = role(cell), grade_id(cell)
        if kind in ("test", "answer", "task"):
            table = api.TaskCell if kind == "task" else api.GradeCell
            rows[table, name] = {"max_score": points(cell), "cell_type": cell["cell_type"]}
        if kind in ("solution", "answer"):
            rows[api.SolutionCell, name] = {}
        whole = nbformat.from_dict({**cell, "source": tests.get(name, cell["source"])})
        rows[api.SourceCell, name] = {
            "cell_type": cell["cell_type"],
            "locked": kind not in ("solution", "answer"),
            "source": whole.source,
            "checksum": compute_checksum(whole),
        }
    return rows


def _update(book: Any, notebook: Any, wanted: _Rows) -> None:
    rows = [
        *notebook.grade_cells,
        *notebook.solution_cells,
        *notebook.task_cells,
        *notebook.source_cells,
    ]
    existing = {(type(row), row.name): row for row in rows}
    for key in existing.keys() - wanted.keys():
        _remove(book, existing[key])
    for (table, name), values in wanted.items():
        row = existing.get((table, name))
        if row is None:
            book.db.add(table(name=name, notebook=notebook, **values))
            continue
        if "max_score" in values and row.max_score != values["max_score"]:
            marked = book.db.query(api.Grade).filter_by(cell_id=row.id).filter(has_mark())
            marked.update({"needs_manual_grade": True}, synchronize_session=False)
        for column, value in values.items():
            setattr(row, column, value)


def _remove(book: Any, cell: Any) -> None:
    grades = book.db.query(api.Grade).filter_by(cell_id=cell.id)
    comments = book.db.query(api.Comment).filter_by(cell_id=cell.id)
    if (
        grades.filter(has_mark()).first()
        or comments.filter(api.Comment.manual_comment != "").first()
    ):
        raise Problem(
            f"The cell {cell.name} of {cell.notebook.name} has marks or comments, which removing "
            "or renaming it would lose. Keep its ID (it can be worth 0 points), or first clear "
            "them with `purrceptron mark` or in Formgrader."
        )
    grades.delete()
    comments.delete()
    book.db.delete(cell)
