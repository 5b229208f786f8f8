"""Keep the gradebook's list of a lesson's notebooks and cells up to date."""

import json
from typing import Any

import sqlalchemy as sql
from sqlalchemy.orm import Session

from purrceptron.course import Problem
from purrceptron.course.cells import Cell, grade_id, points, role
from purrceptron.course.master import Master
from purrceptron.gradebook.book import Book
from purrceptron.gradebook.rows import HAS_MARK, NotebookRow, Values, notebooks_of
from purrceptron.gradebook.tables import COMMENT, GRADE, SOURCE_CELL
from purrceptron.selfcheck.lesson import Lesson

_Rows = dict[tuple[str, str], Values]  # by the name of nbgrader's class, and of the cell


def register(book: Book, lesson: Lesson, master: Master) -> None:
    """Unlike nbgrader's own stage, this also works after grading, and never drops a mark."""
    kernels, cells = {}, {}
    for name, released in lesson.notebooks.items():
        kernels[name] = json.dumps(released["metadata"]["kernelspec"])
        cells[name] = _with_whole_tests(released["cells"], master.notebooks[name]["cells"])
    wanted = {name: (kernels[name], _rows(cells[name])) for name in cells}
    stored = {
        each.name: (each.kernelspec, _stored_rows(book.db, each))
        for each in notebooks_of(book.db, lesson.name)
    }
    if stored != wanted:
        _write(book, lesson.name, kernels, cells)


def _with_whole_tests(released: list[Cell], masters: list[Cell]) -> list[Cell]:
    """nbgrader keeps its tests whole, and grades with them if the course goes back to it."""
    tests = {grade_id(cell): cell["source"] for cell in masters if role(cell) == "test"}
    named = filter(grade_id, released)
    return [{**cell, "source": tests.get(grade_id(cell), cell["source"])} for cell in named]


def _rows(cells: list[Cell]) -> _Rows:
    rows: _Rows = {}
    for cell in cells:
        kind, name = role(cell), grade_id(cell)
        if kind in ("test", "answer", "task"):
            table = "TaskCell" if kind == "task" else "GradeCell"
            rows[table, name] = {"max_score": points(cell), "cell_type": cell["cell_type"]}
        is_locked = kind == "test" or bool(cell["metadata"]["nbgrader"].get("locked"))
        if kind in ("solution", "answer"):
            rows["SolutionCell", name], is_locked = {}, False
        rows["SourceCell", name] = {
            "cell_type": cell["cell_type"],
            "locked": is_locked,
            "source": cell["source"],
        }
    return rows


def _stored_rows(db: Session, notebook: NotebookRow) -> _Rows:
    rows: _Rows = {(cell.type, cell.name): {} for cell in notebook.cells}
    for cell in notebook.graded_cells:
        rows[cell.type, cell.name] = {"max_score": cell.points, "cell_type": cell.cell_type}
    for row in db.execute(sql.select(SOURCE_CELL).filter_by(notebook_id=notebook.id)):
        columns = "cell_type", "locked", "source"
        rows["SourceCell", row.name] = {column: getattr(row, column) for column in columns}
    return rows


def _write(book: Book, lesson: str, kernels: dict[str, str], cells: dict[str, list[Cell]]) -> None:
    import nbformat
    from nbgrader import api
    from nbgrader.utils import compute_checksum

    assignment = book.update_or_create_assignment(lesson)
    known = {each.name: each for each in assignment.notebooks}
    gone = known.keys() - cells.keys()
    for name in gone:
        _update(book.db, known[name], {})
    for name, its_cells in cells.items():
        notebook = known.get(name) or api.Notebook(name=name, assignment=assignment)
        book.db.add(notebook)
        notebook.kernelspec = kernels[name]
        rows = _rows(its_cells)
        for cell in map(nbformat.from_dict, its_cells):
            rows["SourceCell", grade_id(cell)]["checksum"] = compute_checksum(cell)
        for (table, cell_name), values in _update(book.db, notebook, rows).items():
            book.db.add(getattr(api, table)(name=cell_name, notebook=notebook, **values))
    book.db.commit()
    for name in gone:
        book.remove_notebook(name, lesson)


def _update(db: Session, notebook: Any, wanted: _Rows) -> _Rows:
    """Change or remove the cells that nbgrader's notebook has. Gives those that it lacks."""
    rows = [
        *notebook.grade_cells,
        *notebook.solution_cells,
        *notebook.task_cells,
        *notebook.source_cells,
    ]
    missing = dict(wanted)
    for row in rows:
        values = missing.pop((type(row).__name__, row.name), None)
        if values is None:
            _remove(db, row)
            continue
        if "max_score" in values and row.max_score != values["max_score"]:
            marked = sql.update(GRADE).where(GRADE.c.cell_id == row.id, HAS_MARK)
            db.execute(marked.values(needs_manual_grade=True))
        for column, value in values.items():
            setattr(row, column, value)
    return missing


def _remove(db: Session, cell: Any) -> None:
    for table, is_from_staff in ((GRADE, HAS_MARK), (COMMENT, COMMENT.c.manual_comment != "")):
        if db.scalar(sql.select(table.c.id).where(table.c.cell_id == cell.id, is_from_staff)):
            raise Problem(
                f"The cell {cell.name} of {cell.notebook.name} has marks or comments, which "
                "removing or renaming it would lose. Keep its ID (it can be worth 0 points), or "
                "first clear them with `purrceptron mark` or in Formgrader."
            )
        db.execute(sql.delete(table).where(table.c.cell_id == cell.id))
    db.delete(cell)
