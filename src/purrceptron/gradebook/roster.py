"""The students that the gradebook knows."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass

import sqlalchemy as sql
from sqlalchemy.orm import Session

from purrceptron.gradebook.rows import Values, if_few, insert_rows, update_rows
from purrceptron.gradebook.tables import STUDENT


@dataclass(frozen=True, slots=True)
class Person:
    """A line of the roster."""

    first_name: str = ""
    last_name: str = ""
    email: str = ""
    lms_user_id: str = ""

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()


def read_roster(db: Session | None, only: Collection[str] = ()) -> dict[str, Person]:
    """By student. With `only`, others may be left out."""
    if db is None:
        return {}
    rows = db.execute(sql.select(STUDENT).where(if_few(STUDENT.c.id, only)))
    return {student: Person(*(each or "" for each in details)) for student, *details in rows}


def enrol(db: Session, people: Mapping[str, Person]) -> None:
    """Fill in what the roster lacks. What it has is the instructor's. The caller commits."""
    roster = read_roster(db, people)
    user_ids = set(db.scalars(sql.select(STUDENT.c.lms_user_id)))
    added, updated = [], []
    for student, offered in people.items():
        known = roster.get(student, Person())
        named = known if known.name else offered
        free_id = "" if offered.lms_user_id in user_ids else offered.lms_user_id
        email, user_id = known.email or offered.email, known.lms_user_id or free_id
        person = Person(named.first_name, named.last_name, email, user_id)
        if student not in roster:
            added.append(_as_row(student, person))
        elif person != known:
            updated.append(_as_row(student, person))
    insert_rows(db, STUDENT, added)
    update_rows(db, STUDENT, updated)


def _as_row(student: str, person: Person) -> Values:
    row: Values = {column: value or None for column, value in asdict(person).items()}
    if person.name:
        # Beside a name, nbgrader's pages would show a missing half as "None".
        row |= {"first_name": person.first_name, "last_name": person.last_name}
    return {"id": student, **row}
