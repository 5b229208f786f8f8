"""Find held work in the gradebook, and release it."""

from typing import Any

import sqlalchemy as sql
from sqlalchemy.orm import Session

from purrceptron.course import Problem
from purrceptron.gradebook.basis import Bases
from purrceptron.gradebook.book import Book
from purrceptron.gradebook.rows import (
    CELLS,
    HAS_MARK,
    POINTS,
    notebooks_of,
    submitted_query,
    update_rows,
)
from purrceptron.gradebook.tables import ASSIGNMENT, CELL, GRADE, RECORDED, SUBMISSION, SUBMITTED


def with_marks_to_review(book: Book, lesson: str) -> set[str]:
    students = set()
    for notebook in notebooks_of(book.db, lesson):
        cells = [cell.id for cell in notebook.graded_cells]
        query = sql.select(GRADE.c.notebook_id).where(GRADE.c.cell_id.in_(cells))
        waiting = set(book.db.scalars(query.where(GRADE.c.needs_manual_grade, HAS_MARK)))
        if waiting:
            rows = book.db.execute(submitted_query(notebook))
            students |= {student for student, submitted in rows if submitted in waiting}
    return students


def release(book: Book, lesson: str, student: str, work_digest: str) -> None:
    query = sql.select(SUBMISSION).join(ASSIGNMENT).where(ASSIGNMENT.c.name == lesson)
    submission = book.db.execute(query.where(SUBMISSION.c.student_id == student)).one()
    let_stand(book.db, submission, work_digest)
    book.db.commit()


def let_stand(db: Session, submission: Any, work_digest: str) -> None:
    """Let every score and mark stand as it is. An answer with no mark still needs one."""
    query = sql.select(SUBMITTED.c.id, SUBMITTED.c.notebook_id, RECORDED.c.answers)
    query = query.outerjoin(RECORDED, RECORDED.c.id == SUBMITTED.c.id)
    notebooks = db.execute(query.where(SUBMITTED.c.assignment_id == submission.id)).all()
    for submitted, notebook_id, stored_bases in notebooks:
        bases, grades = Bases.read(stored_bases) or Bases(), []
        for grade in _pending_grades(db, notebook_id, submitted):
            mark, auto = grade.manual_score, grade.auto_score
            if (mark or 0) > grade.points:
                raise Problem(
                    f"{submission.student_id} has {mark:g} for {grade.name}, which is now worth "
                    f"{grade.points:g}. Change that mark; nothing was released."
                )
            if bases.is_pin(grade.name, mark, auto):
                mark = None
            is_unmarked = mark is None and auto is None
            grades.append({"id": grade.id, "manual_score": mark, "needs_manual_grade": is_unmarked})
        update_rows(db, GRADE, grades)
        bases.pinned, bases.released = [], work_digest
        update_rows(db, RECORDED, [{"id": submitted, "answers": bases.as_text()}])


def _pending_grades(db: Session, notebook_id: str, submitted: str) -> Any:
    query = sql.select(GRADE, CELL.c.name, POINTS.label("points")).select_from(CELLS.join(GRADE))
    # Naming the cells lets the database use its only index of the grades.
    cells = sql.select(CELL.c.id).where(CELL.c.notebook_id == notebook_id).correlate(None)
    query = query.where(GRADE.c.cell_id.in_(cells), GRADE.c.notebook_id == submitted)
    return db.execute(query.where(GRADE.c.needs_manual_grade)).all()
