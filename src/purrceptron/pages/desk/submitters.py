"""Who handed in a submission, and the alias that hides their name."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

import sqlalchemy as sql
from sqlalchemy.orm import Session

from purrceptron.course import Problem
from purrceptron.gradebook.roster import Person, read_roster
from purrceptron.gradebook.tables import ASSIGNMENT, SUBMISSION


@dataclass(frozen=True)
class Submitter:
    submission: str  # its id in the gradebook, which gives away no name
    student: str
    name: str
    email: str

    @property
    def alias(self) -> str:
        return f"Student {self.submission[:6].upper()}"

    def address(self, lesson: str) -> str:
        return f"student?{urlencode({'lesson': lesson, 'id': self.submission})}"


def find_submission(db: Session, lesson: str, submission: str) -> Any:
    if found := db.execute(_submissions(lesson).where(SUBMISSION.c.id == submission)).first():
        return found
    raise Problem(f"{lesson} has no such submission. Choose one from the review queue.")


def submitters_of(db: Session, lesson: str) -> list[Submitter]:
    """By alias, since the order of the roster would give the names away."""
    return with_names(db, dict(db.execute(_submissions(lesson).order_by(SUBMISSION.c.id)).all()))


def with_names(db: Session, students: dict[str, str]) -> list[Submitter]:
    """`students` are by the id of their submission."""
    roster, found = read_roster(db, list(students.values())), []
    for submission, student in students.items():
        person = roster.get(student, Person())
        found.append(Submitter(submission, student, person.name or student, person.email))
    return found


def _submissions(lesson: str) -> Any:
    query = sql.select(*SUBMISSION.c["id", "student_id"]).join(ASSIGNMENT)
    return query.where(ASSIGNMENT.c.name == lesson)
