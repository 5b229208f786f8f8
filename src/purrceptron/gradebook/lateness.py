"""Late penalties."""

from typing import Any

import sqlalchemy as sql
from nbgrader import api
from nbgrader.preprocessors import AssignLatePenalties

from purrceptron.course import Course
from purrceptron.gradebook.book import find_notebook, submissions


def apply_late_penalties(course: Course, book: Any, lesson: str) -> None:
    """Through nbgrader's plugin, and afresh, since marks and extensions come after grading."""
    if not (notebook := find_notebook(book, lesson)):
        return
    stage = AssignLatePenalties(config=course.config())
    stage.init_plugin()
    due, table = notebook.assignment.duedate, api.SubmittedNotebook
    totals = book.db.query(api.Grade.notebook_id, sql.func.sum(api.Grade.score))
    cells = [cell.id for cell in [*notebook.grade_cells, *notebook.task_cells]]
    scores = dict(
        totals.filter(api.Grade.cell_id.in_(cells)).group_by(api.Grade.notebook_id).all()
        if due
        else []
    )
    changes = []
    times = api.SubmittedAssignment.timestamp, api.SubmittedAssignment.extension
    for student, submitted, old, time, extension in submissions(
        book, notebook, table.id, table.late_submission_penalty, *times
    ):
        late = (
            (time - due).total_seconds() - (extension.total_seconds() if extension else 0)
            if due and time
            else 0
        )
        score = scores.get(submitted, 0.0)
        penalty = (
            stage.plugin_inst.late_submission_penalty(student, score, late) if late > 0 else None
        )
        penalty = penalty if penalty is None else min(max(penalty, 0), score)
        if penalty != old:
            changes.append({"id": submitted, "late_submission_penalty": penalty})
    if changes:
        book.db.execute(sql.update(table), changes)
    book.db.commit()
