"""One page per student and lesson, and the files that nbgrader needs to deliver it."""

import hmac
import os
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC
from pathlib import Path

from markupsafe import Markup

from purrceptron.course import Course, write_atomically
from purrceptron.course.cells import Notebook, grade_id
from purrceptron.course.results import read_result
from purrceptron.grade.standing import Standing, standings
from purrceptron.grade.status import WITHOUT_GRADE, Status
from purrceptron.gradebook.book import read_gradebook
from purrceptron.gradebook.deadlines import Deadline, read_deadline
from purrceptron.pages.handed_in import not_in_their_copy, with_pictures
from purrceptron.pages.page import lesson_title, templates
from purrceptron.pages.prose import rendered
from purrceptron.pages.released import release_of
from purrceptron.recover.submission import SECRET, TIMESTAMP

PAGE_BYTES = 60_000  # apart from pasted pictures
_PICTURE = re.compile(r"<img [^>]*>")


@dataclass(frozen=True)
class Common:
    """What all of a lesson's pages have in common."""

    title: str
    deadline: Deadline | None
    code_cells: set[tuple[str, str]]  # by notebook and ID


@dataclass(frozen=True)
class Written:
    where: Path  # of each student's page
    pages: Counter[Status]
    changed: int
    paths: dict[str, Path]  # by student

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
        found, release = standings(course, lesson, students), release_of(course, lesson)
        notebooks = release.notebooks if release else {lesson: {"cells": []}}
        names, common = list(notebooks), _common(course, lesson, notebooks)
        changed = sum(deliver(course, each, names, render(course, each, common)) for each in found)
        file = f"{names[0]}.html"
        where = Path(os.path.relpath(course.feedback("<student>", lesson) / file, course.root))
        paths = {each.student: course.feedback(each.student, lesson) / file for each in found}
        written.append(Written(where, Counter(each.status for each in found), changed, paths))
    return written


def _common(course: Course, lesson: str, notebooks: dict[str, Notebook]) -> Common:
    with read_gradebook(course) as db:
        deadline = read_deadline(db, lesson)
    code_cells = {
        (name, grade_id(cell))
        for name, notebook in notebooks.items()
        for cell in notebook["cells"]
        if cell["cell_type"] == "code"
    }
    return Common(lesson_title(course, lesson), deadline, code_cells)


def render(course: Course, standing: Standing, common: Common) -> str:
    student, lesson, deadline = standing.student, standing.lesson, common.deadline
    current = standing.status != "not_graded"
    result = read_result(course.autograded(student, lesson)) if current else None
    answers = {each.name: each for each in result.answers} if result else {}
    texts = {
        name: with_pictures(course, student, lesson, each.text)
        for name, each in answers.items()
        if (each.notebook, each.cell) not in common.code_cells
    }

    def shown(name: str, longest: int) -> tuple[Markup, bool]:
        text, pictures = texts[name]
        return rendered(text[:longest], pictures), len(text) > longest

    at, zone = standing.submitted_at, deadline.due.tzinfo if deadline else UTC
    values = {
        "standing": standing,
        "title": common.title,
        "handed_in": at and at.replace(tzinfo=UTC).astimezone(zone),
        "due": deadline and deadline.of(student),
        "exercises": {each.name: each for each in result.exercises} if result else {},
        "answers": answers,
        "in_words": texts.keys(),
        "shown": shown,
        "lacking": not_in_their_copy(course, result) if result else [],
        # The notes of a grader error may quote a hidden test.
        "notes": result.notes if result and result.status != "grader_error" else [],
    }
    for longest in (10_000, 3_000, 1_000, 300, 80):
        page = templates().get_template("feedback.html").render(values, longest=longest)
        if len(_PICTURE.sub("", page).encode(errors="replace")) < PAGE_BYTES:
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
    made_up = hmac.digest(str(course.seed()).encode(), bytes(folder), "sha256").hex().encode()
    _renew(folder / SECRET, secret or made_up)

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
