"""One page per student and lesson, and the files that nbgrader needs to deliver it."""

import hmac
import os
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from purrceptron.course import Course, write_atomically
from purrceptron.course.results import read_result
from purrceptron.grade.standing import Standing, standings
from purrceptron.grade.status import WITHOUT_GRADE, Status
from purrceptron.pages.page import lesson_title, template
from purrceptron.recover.identify import lessons_in
from purrceptron.recover.submission import SECRET, TIMESTAMP

PAGE_BYTES = 60_000


@dataclass(frozen=True)
class Written:
    where: Path  # of each student's page
    pages: Counter[Status]
    changed: int

    def lines(self) -> list[str]:
        said = f"{self.where}: {self.pages.total()} in all, {self.changed} new or changed"
        waiting = [status for status in WITHOUT_GRADE if self.pages[status]]
        return [said, *(f"  {self.pages[each]} {WITHOUT_GRADE[each]}" for each in waiting)]


def write_feedback(course: Course, lessons: Sequence[str], wanted: str = "*") -> list[Written]:
    """Bring the page of everyone who submitted up to date, or of the `wanted` students."""
    written = []
    for lesson in lessons:
        if not (students := set(course.students(lesson, wanted))):
            continue
        title, found = lesson_title(course, lesson), standings(course, lesson, students)
        released = lessons_in([course.release(lesson)])
        names = list(released[0].notebooks) if released else [lesson]
        changed = sum(deliver(course, each, names, render(course, each, title)) for each in found)
        where = course.feedback("<student>", lesson) / f"{names[0]}.html"
        statuses = Counter(each.status for each in found)
        written.append(Written(Path(os.path.relpath(where, course.root)), statuses, changed))
    return written


def render(course: Course, standing: Standing, title: str) -> str:
    current = standing.status != "not_graded"
    result = read_result(course.autograded(standing.student, standing.lesson)) if current else None
    values = {
        "standing": standing,
        "title": title,
        "exercises": {each.name: each for each in result.exercises} if result else {},
        "answers": {each.name: each for each in result.answers} if result else {},
        # The notes of a grader error may quote a hidden test.
        "notes": result.notes if result and result.status != "grader_error" else [],
    }
    for longest in (10_000, 3_000, 1_000, 300, 80):
        page = template("feedback.html").render(values, longest=longest)
        if len(page.encode(errors="replace")) < PAGE_BYTES:
            break
    return page


def deliver(course: Course, standing: Standing, notebooks: list[str], page: str) -> bool:
    """Write the page under each notebook's name, as `nbgrader release_feedback` wants it.

    True if the page changed.
    """
    student, lesson = standing.student, standing.lesson
    submitted, folder = course.submitted(student, lesson), course.feedback(student, lesson)
    secret = _exchange_note(submitted / SECRET, rb"[0-9a-f]{32,}")
    timestamp = _exchange_note(submitted / TIMESTAMP, rb"\d{4}-[ -~]+\s*")
    _renew(folder / TIMESTAMP, timestamp)
    # Without a secret, release_feedback stops at this student and leaves out the rest. Work from
    # elsewhere gets one that nobody holds, so that its page cannot be fetched.
    unheld = hmac.digest(str(course.seed()).encode(), bytes(folder), "sha256").hex().encode()
    _renew(folder / SECRET, secret or unheld)

    names = list(notebooks)
    if secret and not all((submitted / f"{name}.ipynb").exists() for name in names):
        # fetch_feedback asks by the name that the student gave the notebook.
        stems = sorted(notebook.stem for notebook in submitted.glob("[!.]*.ipynb"))
        usable = [each for each in stems if each.isprintable() and len(each.encode()) < 200]
        names += [each for each in usable if each not in notebooks][: len(notebooks)]
    for old in folder.glob("*.html"):
        if old.stem not in names:
            old.unlink()
    content = page.encode(errors="replace")
    changed = [_renew(folder / f"{name}.html", content) for name in names]
    return any(changed)


def _exchange_note(path: Path, form: bytes) -> bytes:
    """A small file as the exchange writes it, or nothing: students can put anything there."""
    linked = any(each.is_symlink() for each in (path, *path.parents[:2]))
    if linked or not path.is_file() or path.stat().st_size > 1000:
        return b""
    content = path.read_bytes()
    return content if re.fullmatch(form, content) else b""


def _renew(path: Path, content: bytes) -> bool:
    with suppress(FileNotFoundError):
        if path.read_bytes() == content:
            return False
    write_atomically(path, content)
    return True
