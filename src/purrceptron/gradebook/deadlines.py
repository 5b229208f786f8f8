"""Due dates and extensions. They are nbgrader's own, once a submission has a row to hold one."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

import sqlalchemy as sql
from sqlalchemy.orm import Session

from purrceptron.gradebook.book import Book
from purrceptron.gradebook.rows import has_table, replace_rows, update_rows
from purrceptron.gradebook.tables import ASSIGNMENT, SUBMISSION, WAITING, ZONES
from purrceptron.gradebook.times import zone_called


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
    assignment = _assignment(db, lesson) if db else None
    if db is None or assignment is None or assignment.duedate is None:
        return None
    zone = None
    if has_table(db, ZONES):
        zone = db.scalar(sql.select(ZONES.c.zone).where(ZONES.c.id == assignment.id))
    query = sql.select(*SUBMISSION.c["student_id", "extension"])
    granted = db.execute(query.where(SUBMISSION.c.assignment_id == assignment.id))
    extensions = _waiting(db, assignment.id) | {student: by for student, by in granted if by}
    due = assignment.duedate.replace(tzinfo=UTC)
    return Deadline(due.astimezone(zone_called("UTC" if zone is None else zone)), extensions)


def set_due(book: Book, lesson: str, due: datetime | None, zone: str = "") -> None:
    """Without a due date the extensions go too, since nbgrader fails on one that has none."""
    db = book.db
    assignment = _assignment(db, lesson) or book.add_assignment(lesson)
    in_utc = due and due.astimezone(UTC).replace(tzinfo=None)
    update_rows(db, ASSIGNMENT, [{"id": assignment.id, "duedate": in_utc}])
    if due:
        replace_rows(db, ZONES, [{"id": assignment.id, "zone": zone}])
    else:
        db.execute(sql.delete(ZONES).filter_by(id=assignment.id))
        db.execute(sql.delete(WAITING).filter_by(assignment_id=assignment.id))
        theirs = sql.update(SUBMISSION).filter_by(assignment_id=assignment.id)
        db.execute(theirs.values(extension=None))
    db.commit()


def set_extension(book: Book, lesson: str, student: str, extension: timedelta) -> None:
    key = {"assignment_id": _assignment(book.db, lesson).id, "student_id": student}
    book.db.execute(sql.delete(WAITING).filter_by(**key))
    book.db.execute(sql.insert(WAITING).values(**key, extension=extension))
    take_up_extensions(book.db, key["assignment_id"])
    book.db.commit()


def take_up_extensions(db: Session, assignment_id: str) -> None:
    """Move each that waits to its submission, if there is one now. The caller commits."""
    for student, extension in _waiting(db, assignment_id).items():
        key = {"assignment_id": assignment_id, "student_id": student}
        grant = sql.update(SUBMISSION).filter_by(**key).values(extension=extension or None)
        if db.connection().execute(grant).rowcount or not extension:
            db.execute(sql.delete(WAITING).filter_by(**key))


def _assignment(db: Session, lesson: str) -> Any:
    return db.execute(sql.select(ASSIGNMENT).filter_by(name=lesson)).first()


def _waiting(db: Session, assignment_id: str) -> dict[str, timedelta]:
    if not has_table(db, WAITING):
        return {}
    rows = db.execute(sql.select(WAITING).filter_by(assignment_id=assignment_id))
    return {row.student_id: row.extension for row in rows}
