"""Due dates and extensions. They are nbgrader's own, once a submission has a row to hold one."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

import sqlalchemy as sql
from nbgrader import api
from sqlalchemy.orm import Session

from purrceptron.gradebook.book import has_table
from purrceptron.gradebook.times import zone_called

_TABLES = sql.MetaData()
# The zone that a due date was given in. nbgrader keeps the date in UTC.
_ZONES = sql.Table(
    "purrceptron_zone",
    _TABLES,
    sql.Column("id", sql.String(32), primary_key=True),  # of the assignment
    sql.Column("zone", sql.String(128)),
)
# Extensions that wait for the work. An empty submission would count as handed in.
_WAITING = sql.Table(
    "purrceptron_extension",
    _TABLES,
    sql.Column("assignment_id", sql.String(32), primary_key=True),
    sql.Column("student_id", sql.String(128), primary_key=True),
    sql.Column("extension", sql.Interval),
)


@dataclass(frozen=True)
class Deadline:
    due: datetime  # in the zone that it was given in
    extensions: dict[str, timedelta]  # by student

    def of(self, student: str) -> datetime:
        later = self.due.astimezone(UTC) + self.extensions.get(student, timedelta())
        return later.astimezone(self.due.tzinfo)

    def extension_of(self, days: float) -> timedelta:
        """To the same time of day, also where the clocks change in between."""
        return (self.due + timedelta(days)).astimezone(UTC) - self.due.astimezone(UTC)


def read_deadline(db: Session | None, lesson: str) -> Deadline | None:
    assignment = db.query(api.Assignment).filter_by(name=lesson).first() if db else None
    if db is None or assignment is None or assignment.duedate is None:
        return None
    zone = None
    if has_table(db, _ZONES):
        zone = db.scalar(sql.select(_ZONES.c.zone).where(_ZONES.c.id == assignment.id))
    table = api.SubmittedAssignment
    granted = db.query(table.student_id, table.extension).filter_by(assignment_id=assignment.id)
    extensions = _waiting(db, assignment.id) | {student: by for student, by in granted if by}
    due = assignment.duedate.replace(tzinfo=UTC)
    return Deadline(due.astimezone(zone_called("UTC" if zone is None else zone)), extensions)


def set_due(book: Any, lesson: str, due: datetime | None, zone: str = "") -> None:
    """Without a due date the extensions go too, since nbgrader fails on one that has none."""
    _TABLES.create_all(book.db.connection())
    assignment = book.update_or_create_assignment(lesson)
    assignment.duedate = due and due.astimezone(UTC).replace(tzinfo=None)
    book.db.execute(sql.delete(_ZONES).where(_ZONES.c.id == assignment.id))
    if due:
        book.db.execute(sql.insert(_ZONES).values(id=assignment.id, zone=zone))
    else:
        book.db.execute(sql.delete(_WAITING).where(_WAITING.c.assignment_id == assignment.id))
        _submissions(book, assignment.id).update({"extension": None})
    book.db.commit()


def set_extension(book: Any, lesson: str, student: str, extension: timedelta) -> None:
    _TABLES.create_all(book.db.connection())
    key = {"assignment_id": book.find_assignment(lesson).id, "student_id": student}
    book.db.execute(sql.delete(_WAITING).filter_by(**key))
    book.db.execute(sql.insert(_WAITING).values(**key, extension=extension))
    take_up_extensions(book, key["assignment_id"])
    book.db.commit()


def take_up_extensions(book: Any, assignment_id: str) -> None:
    """Move each that waits to its submission, if there is one now. The caller commits."""
    for student, extension in _waiting(book.db, assignment_id).items():
        submission = _submissions(book, assignment_id).filter_by(student_id=student)
        if submission.update({"extension": extension or None}) or not extension:
            book.db.execute(
                sql.delete(_WAITING).filter_by(assignment_id=assignment_id, student_id=student)
            )


def _submissions(book: Any, assignment_id: str) -> Any:
    return book.db.query(api.SubmittedAssignment).filter_by(assignment_id=assignment_id)


def _waiting(db: Session, assignment_id: str) -> dict[str, timedelta]:
    if not has_table(db, _WAITING):
        return {}
    rows = db.execute(sql.select(_WAITING).filter_by(assignment_id=assignment_id))
    return {row.student_id: row.extension for row in rows}
