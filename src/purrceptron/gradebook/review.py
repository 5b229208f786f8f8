"""Find held work in the gradebook, and release it."""

from typing import Any

import sqlalchemy as sql
from nbgrader import api
from sqlalchemy.orm import Session

from purrceptron.course import Problem
from purrceptron.gradebook.basis import Bases
from purrceptron.gradebook.book import RECORDED, graded_cells, has_mark, notebooks_of, submissions


def with_marks_to_review(book: Any, lesson: str) -> set[str]:
    students = set()
    for notebook in notebooks_of(book.db, lesson):
        cells = [cell.id for cell in graded_cells(notebook)]
        query = book.db.query(api.Grade.notebook_id).filter(api.Grade.cell_id.in_(cells))
        waiting = {row for (row,) in query.filter(api.Grade.needs_manual_grade, has_mark())}
        rows = submissions(book.db, notebook, api.SubmittedNotebook.id) if waiting else []
        students |= {student for student, row in rows if row in waiting}
    return students


def release(book: Any, lesson: str, student: str, work_digest: str) -> None:
    let_stand(book.db, book.find_submission(lesson, student), work_digest)
    book.db.commit()


def let_stand(db: Session, submission: Any, work_digest: str) -> None:
    """Let every score and mark stand as it is. An answer with no mark still needs one."""
    for submitted in submission.notebooks:
        is_this = RECORDED.c.id == submitted.id
        bases = Bases.read(db.scalar(sql.select(RECORDED.c.answers).where(is_this))) or Bases()
        for grade in (each for each in submitted.grades if each.needs_manual_grade):
            if (grade.manual_score or 0) > grade.max_score:
                raise Problem(
                    f"{submission.student_id} has {grade.manual_score:g} for {grade.name}, which "
                    f"is now worth {grade.max_score:g}. Change that mark; nothing was released."
                )
            if grade.name in bases.pinned and grade.manual_score == grade.auto_score:
                grade.manual_score = None
            grade.needs_manual_grade = grade.manual_score is None and grade.auto_score is None
        bases.pinned, bases.released = [], work_digest
        db.execute(sql.update(RECORDED).where(is_this).values(answers=bases.as_text()))
    db.flush()
