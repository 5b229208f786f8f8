"""Narrow a class down to those whose work may need a review, without reading their results."""

import sqlalchemy as sql
from sqlalchemy.orm import Session

from purrceptron.gradebook.basis import Bases
from purrceptron.gradebook.rows import notebooks_of, submitted_query
from purrceptron.gradebook.tables import GRADE, RECORDED, SUBMITTED


def may_be_held(db: Session, lesson: str) -> set[str]:
    """Everyone who is held, unreadable or hit by a grader error, and maybe a few more.

    It leaves out those whose pending cells are plain answers that wait for their first mark.
    """
    found = set()
    for notebook in notebooks_of(db, lesson):
        cells = [cell.id for cell in notebook.graded_cells]
        grades = sql.select(*GRADE.c["notebook_id", "auto_score", "manual_score"])
        grades = grades.where(GRADE.c.cell_id.in_(cells), GRADE.c.needs_manual_grade)
        waiting = db.execute(grades).all()
        pending = {submitted for submitted, _, _ in waiting}
        scored = {submitted for submitted, *scores in waiting if scores != [None, None]}
        entered = submitted_query(notebook, RECORDED.c.answers)
        entered = entered.outerjoin(RECORDED, RECORDED.c.id == SUBMITTED.c.id)
        for student, submitted, bases in db.execute(entered):
            if submitted in scored or (submitted in pending and _is_in_doubt(Bases.read(bases))):
                found.add(student)
    return found


def _is_in_doubt(bases: Bases | None) -> bool:
    """The grader held a cell, or made nothing of any."""
    shown = bases.shown.values() if bases else []
    is_read = any(each.score is not None or each.part is not None for each in shown)
    return not is_read or any(each.is_held for each in shown)
