"""Where each student stands on a lesson: the grader's result joined with the gradebook."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from math import fsum
from typing import Any, Literal, NamedTuple

from nbgrader.api import Assignment, Comment, Grade, Student, SubmittedAssignment, SubmittedNotebook

from purrceptron.course import Course
from purrceptron.course.collected import read_record
from purrceptron.course.results import Result, read_result
from purrceptron.grade.digests import Digests
from purrceptron.grade.exam import tests_digest
from purrceptron.gradebook import apply_late_penalties, open_gradebook, recorded, stamp

Status = Literal[
    "graded",
    "unmarked",
    "needs_review",
    "unreadable",
    "grader_error",
    "not_graded",  # no result, or one that is out of date
    "not_submitted",
]


@dataclass(frozen=True, slots=True)
class Mark:
    """The points for one exercise or written answer."""

    name: str
    score: float | None  # None while it awaits a mark or a review
    max_score: float
    written: bool  # not an exercise, so the instructor marks it
    by_hand: bool = False  # has a mark or extra credit from the instructor
    comment: str = ""  # the instructor's
    verdict: str = ""  # the grader's status for the exercise, if it reached one
    mistake: str | None = None
    cause: str = ""


@dataclass(frozen=True, slots=True)
class Standing:
    """Holds no code and no messages, so that a large class fits in memory."""

    student: str
    lesson: str
    status: Status
    max_score: float
    total: float | None = None  # after the late penalty; None unless graded
    marks: tuple[Mark, ...] = ()  # exercises, then written answers; empty without a current result
    notes: tuple[str, ...] = ()  # for the instructor
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    lms_user_id: str | None = None  # the roster's
    lms: str | None = None  # where this submission was collected from, and its id there
    lms_id: str | None = None
    submitted_at: datetime | None = None  # UTC
    late: bool = False
    penalty: float = 0.0

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip() or self.student


class _Grade(NamedTuple):
    score: float
    by_hand: bool
    pending: bool


@dataclass
class _Entry:
    """One submission as the gradebook has it."""

    timestamp: datetime | None = None
    extension: timedelta | None = None
    penalty: float | None = None
    grades: dict[str, _Grade] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)


def standings(course: Course, lesson: str) -> list[Standing]:
    """Every student of the roster or of submitted/, in order of id."""
    with open_gradebook(course) as book:
        apply_late_penalties(course, book, lesson)
        roster = _roster(book)
        due, points, entries = _read(book, lesson)
        stamps = recorded(book, lesson)
    submitters = set(course.students(lesson))
    tests = tests_digest(course, lesson) if submitters else ""
    digests = Digests(course, lesson)
    found = []
    for student in sorted(submitters | roster.keys()):
        standing = Standing(
            student, lesson, "not_submitted", fsum(points.values()), **roster.get(student, {})
        )
        if student in submitters:
            entry = entries.pop(student, _Entry())
            standing = _with_arrival(standing, course, entry, due)
            result = read_result(course.autograded(student, lesson))
            entered = result and stamps.get(student) == stamp(result)
            if result and entered and _is_current(result, student, digests, tests):
                standing = _with_marks(standing, result, entry, points)
            elif result and result.status == "grader_error":
                standing = replace(standing, status="grader_error", notes=tuple(result.notes))
        found.append(standing)
    return found


def _roster(book: Any) -> dict[str, dict[str, Any]]:
    columns = Student.id, Student.first_name, Student.last_name, Student.email, Student.lms_user_id
    return {
        student: {
            "first_name": first or "",
            "last_name": last or "",
            "email": email or "",
            "lms_user_id": lms_user_id,
        }
        for student, first, last, email, lms_user_id in book.db.query(*columns)
    }


def _read(book: Any, lesson: str) -> tuple[datetime | None, dict[str, float], dict[str, _Entry]]:
    """The due date, the points of each cell, and the submissions. nbgrader's own properties
    would cost several queries per student."""
    assignment = book.db.query(Assignment).filter_by(name=lesson).one_or_none()
    notebooks = [each for each in assignment.notebooks if each.name == lesson] if assignment else []
    if not notebooks:
        return None, {}, {}
    notebook = notebooks[0]
    graded = [*notebook.grade_cells, *notebook.task_cells]
    names = {cell.id: cell.name for cell in [*graded, *notebook.solution_cells]}

    submissions = book.db.query(
        SubmittedNotebook.id,
        SubmittedAssignment.student_id,
        SubmittedAssignment.timestamp,
        SubmittedAssignment.extension,
        SubmittedNotebook.late_submission_penalty,
    ).join(SubmittedNotebook.assignment)
    entries, by_id = {}, {}
    for submitted, student, *arrival in submissions.filter(SubmittedNotebook.notebook == notebook):
        entries[student] = by_id[submitted] = _Entry(*arrival)

    def rows(table: Any, *columns: Any) -> Iterator[Any]:
        # These tables are indexed by cell alone: a join would scan them once for each student.
        query = book.db.query(table.notebook_id, table.cell_id, *columns)
        for submitted, cell, *values in query.filter(table.cell_id.in_(names)).yield_per(2000):
            if submitted in by_id:
                yield by_id[submitted], names[cell], *values

    columns = Grade.score, Grade.manual_score, Grade.extra_credit, Grade.needs_manual_grade
    for entry, cell, score, manual, extra, pending in rows(Grade, *columns):
        by_hand = manual is not None or (bool(extra) and not pending)
        entry.grades[cell] = _Grade(score, by_hand, pending)
    for entry, cell, comment in rows(Comment, Comment.manual_comment):
        if comment:
            entry.comments[cell] = comment
    return assignment.duedate, {cell.name: cell.max_score for cell in graded}, entries


def _with_arrival(
    standing: Standing, course: Course, entry: _Entry, due: datetime | None
) -> Standing:
    record = read_record(course.submitted(standing.student, standing.lesson))
    overdue = due and entry.timestamp and entry.timestamp > due + (entry.extension or timedelta())
    return replace(
        standing,
        status="not_graded",
        lms=record.lms if record else None,
        lms_id=record.lms_id if record else None,
        submitted_at=entry.timestamp,
        # The LMS knows nothing of an extension granted here.
        late=bool(overdue or (record and record.late and not entry.extension)),
    )


def _is_current(result: Result, student: str, digests: Digests, tests: str) -> bool:
    try:
        return result.tests_digest == tests and result.submission_digest == digests.of(student)
    except OSError:
        return False


def _with_marks(
    standing: Standing, result: Result, entry: _Entry, points: dict[str, float]
) -> Standing:
    def mark(name: str, cells: list[str], written: bool, **verdict: Any) -> Mark:
        grades = [entry.grades[cell] for cell in cells if cell in entry.grades]
        settled = len(grades) == len(cells) and not any(each.pending for each in grades)
        return Mark(
            name,
            fsum(each.score for each in grades) if settled else None,
            fsum(points[cell] for cell in cells),
            written,
            any(each.by_hand for each in grades),
            entry.comments.get(name, ""),
            **verdict,
        )

    marks = [
        mark(e.name, list(e.tests), False, verdict=e.status, mistake=e.mistake, cause=e.cause)
        for e in result.exercises
    ]
    tested = {cell for each in result.exercises for cell in each.tests}
    marks += [mark(cell, [cell], True) for cell in points if cell not in tested]

    pending = [each for each in marks if each.score is None]
    status: Status = "graded"
    if pending and result.status != "graded":
        status = result.status
    elif pending:
        status = "needs_review" if all(each.by_hand for each in pending) else "unmarked"
    penalty = entry.penalty or 0.0
    total = None if pending else round(fsum(each.score or 0 for each in marks) - penalty, 6)
    return replace(
        standing,
        status=status,
        total=total,
        marks=tuple(marks),
        notes=tuple(result.notes),
        penalty=penalty,
    )
