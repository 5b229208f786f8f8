"""Keep the gradebook's list of a lesson's cells up to date."""

import json
from typing import Any

from nbgrader import api

from purrceptron.course import Problem
from purrceptron.course.cells import grade_id, points, role
from purrceptron.gradebook.book import find_notebook


def register(book: Any, lesson: str, released: dict[str, Any]) -> None:
    """Bring the lesson's cells up to date. Unlike nbgrader's own stage, also after grading."""
    notebook = find_notebook(book, lesson)
    if notebook is None:
        assignment = book.update_or_create_assignment(lesson)
        notebook = api.Notebook(name=lesson, assignment=assignment)
        book.db.add(notebook)
    notebook.kernelspec = json.dumps(released["metadata"]["kernelspec"])
    wanted: dict[tuple[type, str], dict[str, Any]] = {}
    for cell in released["cells"]:
        kind, name = role(cell), grade_id(cell)
        if kind in ("test", "answer", "task"):
            table = api.TaskCell if kind == "task" else api.GradeCell
            wanted[table, name] = {"max_score": points(cell), "cell_type": cell["cell_type"]}
        if kind in ("solution", "answer"):
            wanted[api.SolutionCell, name] = {}
        if marks := name and cell["metadata"]["nbgrader"]:
            wanted[api.SourceCell, name] = {
                "cell_type": cell["cell_type"],
                "locked": kind not in ("solution", "answer"),
                "source": cell["source"],
                "checksum": marks.get("checksum"),
            }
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
        if (table, name) not in existing:
            book.db.add(table(name=name, notebook=notebook, **values))
        for column, value in values.items() if (table, name) in existing else ():
            setattr(existing[table, name], column, value)
    book.db.commit()


def _remove(book: Any, cell: Any) -> None:
    grades = book.db.query(api.Grade).filter_by(cell_id=cell.id)
    comments = book.db.query(api.Comment).filter_by(cell_id=cell.id)
    marked = grades.filter(api.Grade.manual_score.is_not(None) | (api.Grade.extra_credit != 0))
    if marked.first() or comments.filter(api.Comment.manual_comment != "").first():
        raise Problem(
            f"The cell {cell.name} has marks or comments, which removing or renaming it would "
            "lose. Keep its ID (it can be worth 0 points), or first clear them in Formgrader."
        )
    grades.delete()
    comments.delete()
    book.db.delete(cell)
