"""One page per student and lesson, and the files that nbgrader needs to deliver it."""

import hmac
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from purrceptron.course import Course, write_atomically
from purrceptron.course.results import read_result
from purrceptron.grade.standing import Standing, Status, standings
from purrceptron.pages.page import lesson_title, template

PAGE_BYTES = 60_000


@dataclass(frozen=True)
class Written:
    lesson: str
    pages: Counter[Status]
    changed: int


def write_feedback(course: Course, lessons: Sequence[str]) -> list[Written]:
    """Bring the page of everyone who submitted up to date."""
    written = []
    for lesson in lessons:
        if not course.students(lesson):
            continue
        title = lesson_title(course, lesson)
        submitted = [each for each in standings(course, lesson) if each.status != "not_submitted"]
        changed = sum(deliver(course, each, render(course, each, title)) for each in submitted)
        written.append(Written(lesson, Counter(each.status for each in submitted), changed))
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


def deliver(course: Course, standing: Standing, page: str) -> bool:
    """Write the page as `nbgrader release_feedback` wants it. True if the page changed."""
    student, lesson = standing.student, standing.lesson
    submitted, folder = course.submitted(student, lesson), course.feedback(student, lesson)
    secret = _exchange_note(submitted / "submission_secret.txt", rb"[0-9a-f]{32,}")
    timestamp = _exchange_note(submitted / "timestamp.txt", rb"\d{4}-[ -~]+\s*")
    _renew(folder / "timestamp.txt", timestamp)
    # Without a secret, release_feedback stops at this student and leaves out the rest. Work from
    # elsewhere gets one that nobody holds, so that its page cannot be fetched.
    unheld = hmac.digest(str(course.seed()).encode(), bytes(folder), "sha256").hex().encode()
    _renew(folder / "submission_secret.txt", secret or unheld)

    names = [lesson]
    if secret and not (submitted / f"{lesson}.ipynb").exists():
        # fetch_feedback asks by the name that the student gave the notebook.
        stems = sorted(notebook.stem for notebook in submitted.glob("[!.]*.ipynb"))
        names += [each for each in stems if each.isprintable() and len(each.encode()) < 200][:1]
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
