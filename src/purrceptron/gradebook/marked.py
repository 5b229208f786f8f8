"""Read one cell's marks across the class, as the desk needs them. Nothing here writes."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any

import sqlalchemy as sql
from sqlalchemy.orm import Session

from purrceptron.course import Problem
from purrceptron.gradebook.basis import Bases, digest
from purrceptron.gradebook.rows import CELLS, POINTS
from purrceptron.gradebook.rubric import grades_query, items_behind, read_rubric
from purrceptron.gradebook.tables import (
    ASSIGNMENT,
    CELL,
    COMMENT,
    GIVEN,
    GRADE,
    NOTEBOOK,
    RECORDED,
    SUBMISSION,
    SUBMITTED,
)


@dataclass(frozen=True)
class GradedCell:
    """A test, an answer or a task, as the gradebook has it."""

    id: str
    lesson: str
    notebook: str
    name: str
    points: float
    comment_id: str | None  # of the cell that holds its comments; a test has none of its own


@dataclass(frozen=True)
class Decision:
    """All that staff can say of one cell of one student's."""

    items: tuple[str, ...] = ()  # of the rubric, in its order
    adjustment: float = 0  # added to the items
    score: float | None = None  # given outright, where there are no items
    extra: float = 0
    comment: str = ""
    waits: bool = False  # for a review, so its score does not count yet


@dataclass(frozen=True)
class Marked:
    """One cell of one student's."""

    id: str  # of the grade
    student: str
    submission: str  # the ids of the submitted assignment, and of its notebook
    submitted: str
    stamp: str | None  # of the result that the gradebook holds
    bases: Bases
    seen: str  # a digest of the work and points, to tell that a mark is for what was shown
    decision: Decision
    mark: float | None  # what the decision comes to, without extra credit
    auto: float | None
    is_pending: bool
    marker: str  # empty if the mark was not given at the desk
    time: datetime | None


def cells_of_lesson(db: Session, lesson: str) -> list[GradedCell]:
    query = _cells_query().where(ASSIGNMENT.c.name == lesson)
    return [GradedCell(*row) for row in db.execute(query)]


def find_cell(db: Session, cell_id: str) -> GradedCell:
    if row := db.execute(_cells_query().where(CELL.c.id == cell_id)).first():
        return GradedCell(*row)
    raise Problem("The lesson no longer has this cell. Start again from the desk's first page.")


@cache
def _cells_query() -> Any:
    """One query, where nbgrader's objects would make five for each of a marker's keys."""
    twin = CELL.alias()
    commented = sql.select(twin.c.id).where(
        twin.c.notebook_id == CELL.c.notebook_id,
        twin.c.name == CELL.c.name,
        twin.c.type.in_(["SolutionCell", "TaskCell"]),
    )
    names = ASSIGNMENT.c.name, NOTEBOOK.c.name, CELL.c.name
    query = sql.select(CELL.c.id, *names, POINTS, commented.limit(1).scalar_subquery())
    query = query.select_from(CELLS.join(NOTEBOOK).join(ASSIGNMENT))
    return query.where(CELL.c.type.in_(["GradeCell", "TaskCell"])).order_by(CELL.c.id)


def _with_students(query: Any) -> Any:
    query = query.add_columns(SUBMISSION.c.student_id, RECORDED.c.stamp)
    query = query.join(SUBMITTED, SUBMITTED.c.id == GRADE.c.notebook_id)
    query = query.join(SUBMISSION, SUBMISSION.c.id == SUBMITTED.c.assignment_id)
    return query.outerjoin(RECORDED, RECORDED.c.id == GRADE.c.notebook_id)


def read_marked(db: Session, cell: GradedCell, submitted: Collection[str]) -> list[Marked]:
    """Those of these submitted notebooks, in order of student."""
    rubric = read_rubric(db, cell.id)
    is_its_comment = (COMMENT.c.cell_id == cell.comment_id) & (
        COMMENT.c.notebook_id == GRADE.c.notebook_id
    )
    query = _with_students(grades_query(cell.id)).outerjoin(COMMENT, is_its_comment)
    query = query.add_columns(
        SUBMITTED.c.assignment_id, RECORDED.c.answers, COMMENT.c.manual_comment
    )
    query = query.where(GRADE.c.notebook_id.in_(submitted)).order_by(SUBMISSION.c.student_id)
    return [
        _marked(row, cell, tuple(item.id for item in items_behind(row, rubric, cell.points)))
        for row in db.execute(query)
    ]


def _marked(row: Any, cell: GradedCell, items: tuple[str, ...]) -> Marked:
    bases, is_pending = Bases.read(row.answers) or Bases(), row.needs_manual_grade
    is_pin = is_pending and bases.is_pin(cell.name, row.manual_score, row.auto_score)
    mark = None if is_pin else row.manual_score
    decision = Decision(
        items=items,
        adjustment=row.adjustment if items else 0,
        score=None if items else mark,
        extra=row.extra_credit or 0,
        comment=row.manual_comment or "",
        waits=is_pending and (mark is not None or row.auto_score is not None),
    )
    seen = row.stamp
    if basis := bases.shown.get(cell.name):
        work = basis.work if basis.is_held or basis.part is None else basis.part
        seen = work, basis.score, basis.points
    is_ours = row.marker is not None and row.score == row.manual_score
    return Marked(
        id=row.id,
        student=row.student_id,
        submission=row.assignment_id,
        submitted=row.notebook_id,
        stamp=row.stamp,
        bases=bases,
        seen=digest([seen, cell.points]),
        decision=decision,
        mark=mark,
        auto=row.auto_score,
        is_pending=is_pending,
        marker=row.marker if is_ours else "",
        time=row.time if is_ours else None,
    )


def stamps(db: Session, cell_id: str) -> dict[str, tuple[str, str | None]]:
    """By submitted notebook: its student, and the stamp of the result that it holds."""
    query = _with_students(sql.select(GRADE.c.notebook_id)).where(GRADE.c.cell_id == cell_id)
    return {submitted: (student, stamp) for submitted, student, stamp in db.execute(query)}


def pending(db: Session, cell_id: str) -> set[str]:
    """The submitted notebooks in which this cell needs a mark or a review."""
    query = sql.select(GRADE.c.notebook_id).where(GRADE.c.cell_id == cell_id)
    return set(db.connection().scalars(query.where(GRADE.c.needs_manual_grade)).all())


def _with_items(cell_id: str, *columns: Any) -> Any:
    query = sql.select(*columns).join_from(GRADE, GIVEN, GIVEN.c.id == GRADE.c.id)
    return query.where(GRADE.c.cell_id == cell_id, GIVEN.c.score == GRADE.c.manual_score)


def uses(db: Session, cell_id: str) -> Counter[str]:
    """How many answers have each item."""
    counts: Counter[str] = Counter()
    query = _with_items(cell_id, GIVEN.c.ticked, sql.func.count()).group_by(GIVEN.c.ticked)
    for ticked, count in db.execute(query):
        counts.update(dict.fromkeys(ticked.split(), count))
    return counts


def having(db: Session, cell_id: str, item: str) -> set[str]:
    """The submitted notebooks that have this item."""
    rows = db.execute(_with_items(cell_id, GRADE.c.notebook_id, GIVEN.c.ticked))
    return {submitted for submitted, ticked in rows if item in ticked.split()}
