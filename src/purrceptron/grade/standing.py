"""Where each student stands on a lesson: the grader's result joined with the gradebook."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime
from math import fsum, isclose

from purrceptron.course import Course, Problem
from purrceptron.course.collected import read_record
from purrceptron.course.results import ExerciseResult, Result, read_result
from purrceptron.grade.digests import Digests
from purrceptron.grade.exam import exam_digest
from purrceptron.grade.status import Status
from purrceptron.gradebook import stamp
from purrceptron.gradebook.book import read_gradebook
from purrceptron.gradebook.lateness import Penalties
from purrceptron.gradebook.marks import Entry, NotebookEntry, read_marks
from purrceptron.gradebook.roster import Person, read_roster
from purrceptron.gradebook.rubric import Item, applied_items
from purrceptron.selfcheck.lesson import label

Points = dict[str, dict[str, float]]  # by notebook and cell
Items = dict[tuple[str, str], tuple[Item, ...]]  # of the rubrics, by notebook and cell


@dataclass(frozen=True, slots=True)
class Mark:
    """The points for one exercise or written answer."""

    name: str
    score: float | None  # None while it awaits a mark or a review
    max_score: float
    written: bool  # not an exercise, so the instructor marks it
    by_hand: bool = False  # has a mark or extra credit from the instructor
    comment: str = ""  # the instructor's
    is_held: bool = False  # it has a score or an answer, which awaits a review
    verdict: str = ""  # the grader's status for the exercise, if it reached one
    mistake: str | None = None
    cause: str = ""
    auto: float | None = None  # the grader's score
    extra: float = 0.0  # the extra credit within the score
    items: tuple[Item, ...] = ()  # of the rubric

    @property
    def is_overruled(self) -> bool:
        """Whether staff gave an exercise another score than the grader did."""
        if not self.verdict or self.score is None or self.auto is None:
            return False
        return not isclose(self.score - self.extra, self.auto, abs_tol=1e-6)

    @property
    def outcome(self) -> str:
        """The verdict that counts: an overruled exercise has passed only if it has full marks."""
        if not self.is_overruled:
            return self.verdict
        is_full = (self.score or 0) - self.extra >= self.max_score - 1e-6
        return "passed" if is_full else "overruled"


@dataclass(frozen=True, slots=True)
class Standing:
    """Holds no code and no messages, so that a large class fits in memory."""

    student: str
    lesson: str
    status: Status
    max_score: float
    total: float | None = None  # after the late penalty, and never negative; None unless graded
    marks: tuple[Mark, ...] = ()  # exercises, then written answers; empty without a current result
    notes: tuple[str, ...] = ()  # for the instructor
    review: tuple[str, ...] = ()  # for the instructor: why it is held, and what to do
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


def standings(course: Course, lesson: str, only: Collection[str] = ()) -> list[Standing]:
    """Every student of the roster or of submitted/, in order of id. Nothing is written."""
    with read_gradebook(course) as db:
        roster, marks = read_roster(db, only), read_marks(db, lesson, only)
        items = applied_items(db, lesson, only)
    submitters = set(course.students(lesson))
    students = submitters | roster.keys()
    tests = _tests_digest(course, lesson) if submitters else None
    digests, penalties = Digests(course, lesson), Penalties(course)
    max_score = fsum(points for cells in marks.points.values() for points in cells.values())
    found = []
    for student in sorted(students.intersection(only) if only else students):
        standing = _enrolled(student, lesson, max_score, roster.get(student, Person()))
        if student in submitters:
            entry = marks.entries.pop(student, Entry())
            standing = _with_arrival(standing, course, entry)
            result = read_result(course.autograded(student, lesson))
            if (
                result
                and _is_entered(result, entry, marks.points)
                and _is_current(result, student, digests, tests)
            ):
                penalty, given = penalties.total(student, entry), items.get(student, {})
                standing = _with_marks(standing, result, entry, marks.points, given, penalty)
            elif result and result.status == "grader_error":
                standing = replace(standing, status="grader_error", notes=tuple(result.notes))
        found.append(standing)
    return found


def _tests_digest(course: Course, lesson: str) -> str | None:
    try:
        return exam_digest(course, lesson)
    except Problem:
        return None  # so nothing is current, and `grade` says what is amiss


def _enrolled(student: str, lesson: str, max_score: float, person: Person) -> Standing:
    return Standing(
        student,
        lesson,
        "not_submitted",
        max_score,
        first_name=person.first_name,
        last_name=person.last_name,
        email=person.email,
        lms_user_id=person.lms_user_id or None,
    )


def _with_arrival(standing: Standing, course: Course, entry: Entry) -> Standing:
    record = read_record(course.submitted(standing.student, standing.lesson))
    return replace(
        standing,
        status="not_graded",
        lms=record.lms if record else None,
        lms_id=record.lms_id if record else None,
        submitted_at=entry.timestamp,
        # The LMS knows nothing of an extension granted here.
        late=bool(entry.seconds_late or (record and record.late and not entry.extension)),
    )


def _is_entered(result: Result, entry: Entry, points: Points) -> bool:
    stamps = {name: each.stamp for name, each in entry.notebooks.items()}
    return bool(points) and stamps == dict.fromkeys(points, stamp(result))


def _is_current(result: Result, student: str, digests: Digests, tests: str | None) -> bool:
    try:
        return result.tests_digest == tests and result.digests == digests.of(student)
    except OSError:
        return False


def _with_marks(
    standing: Standing,
    result: Result,
    entry: Entry,
    points: Points,
    items: Items,
    penalty: float,
) -> Standing:
    exercises, written = [], []
    for notebook in points:
        marks = _marks(result, notebook, entry.notebooks[notebook], points, items)
        exercises += [each for each in marks if not each.written]
        written += [each for each in marks if each.written]
    marks = exercises + written
    pending = [each for each in marks if each.score is None]
    held = [each for each in pending if each.is_held]
    status: Status = "graded"
    review: list[str] = []
    if pending and result.status != "graded":
        status = result.status
    elif held:
        status = "needs_review"
        review = _reasons(result, entry, held)
    elif pending:
        status = "unmarked"
    total = round(fsum(each.score or 0 for each in marks) - penalty, 6)
    return replace(
        standing,
        status=status,
        total=None if pending else max(total, 0.0),
        marks=tuple(marks),
        notes=tuple(result.notes),
        review=tuple(review),
        penalty=penalty,
    )


def _marks(
    result: Result, notebook: str, entry: NotebookEntry, every: Points, items: Items
) -> list[Mark]:
    points, in_doubt = every[notebook], _in_doubt(result, notebook, entry)

    def mark(
        name: str, cells: Collection[str], exercise: ExerciseResult | None, commented: list[str]
    ) -> Mark:
        scores = [entry.scores[cell] for cell in cells if cell in entry.scores]
        pending = [each for each in scores if each.pending]
        is_settled = len(scores) == len(cells) and not pending
        awaits_review = any(each.by_hand or each.auto is not None for each in pending)
        autos = [each.auto for each in scores if each.auto is not None]
        comments = [entry.comments[cell] for cell in commented if cell in entry.comments]
        return Mark(
            name,
            score=fsum([each.value for each in scores]) if is_settled else None,
            max_score=fsum([points[cell] for cell in cells]),
            written=exercise is None,
            by_hand=any(each.by_hand for each in scores),
            comment="\n\n".join(comments),
            is_held=awaits_review or not in_doubt.isdisjoint(cells),
            verdict=exercise.status if exercise else "",
            mistake=exercise.mistake if exercise else None,
            cause=exercise.cause if exercise else "",
            auto=fsum(autos) if len(autos) == len(cells) else None,
            extra=fsum([each.extra for each in scores]),
            items=tuple(item for cell in cells for item in items.get((notebook, cell), ())),
        )

    exercises = [each for each in result.exercises if each.notebook == notebook]
    marks = [mark(each.name, each.tests, each, each.cells) for each in exercises]
    claimed = {cell for each in exercises for cell in (*each.tests, *each.cells)}
    # A solution cell that no test follows has no points, but may have a comment.
    for cell in (each for each in {**points, **entry.comments} if each not in claimed):
        cells = [cell] if cell in points else []
        marks.append(mark(label(notebook, cell, every), cells, None, [cell]))
    return marks


def _in_doubt(result: Result, notebook: str, entry: NotebookEntry) -> set[str]:
    """The cells that the grader held, and that staff have not settled."""
    cells = {each for each in result.held.get(notebook, []) if each in entry.scores}
    pending = {each for each in cells if entry.scores[each].pending}
    if pending and entry.bases.released == result.work_digest:
        return {each for each in pending if entry.scores[each].auto is not None}
    return pending


def _reasons(result: Result, entry: Entry, held: list[Mark]) -> list[str]:
    is_in_doubt = any(_in_doubt(result, name, each) for name, each in entry.notebooks.items())
    changed = [
        f"{each.name}: The work or the points changed after marking. Confirm or change the mark."
        for each in held
        if each.by_hand or not is_in_doubt
    ]
    return [*(result.review if is_in_doubt else []), *changed]
