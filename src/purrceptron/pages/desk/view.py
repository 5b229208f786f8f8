"""What the desk's pages share: templates, students' aliases, and marks as the scripts get them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cache
from importlib.resources import files
from typing import Any
from urllib.parse import urlencode

from jinja2 import ChoiceLoader, Environment, PackageLoader
from markupsafe import Markup
from nbgrader.api import Student
from sqlalchemy.orm import Session

from purrceptron.gradebook.marked import Marked
from purrceptron.pages.page import template
from purrceptron.pages.prose import LONGEST_TEXT, rendered

Json = dict[str, Any]
_NAMED = 6  # of those who gave an identical answer


@cache
def environment() -> Environment:
    """The feedback's, so that both have the same filters and styles."""
    shared = template("base.html").environment
    assert shared.loader
    ours = shared.overlay(loader=ChoiceLoader([PackageLoader(__package__), shared.loader]))
    ours.globals = {
        **shared.globals,
        "rendered": rendered,
        "script": _script,
        "longest_text": LONGEST_TEXT,
    }
    return ours


@cache
def _script(name: str) -> Markup:
    return Markup((files(__package__) / "scripts" / name).read_text("utf-8"))


def printable(text: str) -> str:
    """A file's name may hold half of a character, which no page can be written with."""
    return text.encode(errors="replace").decode()


def macros() -> Any:
    return environment().get_template("parts.html").module


@dataclass(frozen=True)
class Person:
    submission: str  # its id in the gradebook, which gives away no name
    student: str
    name: str

    @property
    def alias(self) -> str:
        return f"Student {self.submission[:6].upper()}"

    def address(self, lesson: str) -> str:
        return f"student?{urlencode({'lesson': lesson, 'id': self.submission})}"


def people(db: Session, pile: Sequence[Marked]) -> list[Person]:
    """The first few."""
    found = []
    for each in pile[:_NAMED]:
        row = db.get(Student, each.student)
        name = f"{row.first_name or ''} {row.last_name or ''}".strip() if row else ""
        found.append(Person(each.submission, each.student, name or each.student))
    return found


def mark_as_json(pile: Sequence[Marked]) -> Json:
    first = pile[0]
    return {
        "id": first.submitted,
        "seen": {each.submitted: each.seen for each in pile},
        "decision": asdict(first.decision),
        "mark": first.mark,
        "auto": first.auto,
        "marker": first.marker,
        "time": first.time and f"{first.time.isoformat(timespec='seconds')}Z",
        "comment_html": rendered(first.decision.comment),
    }
