"""Late penalties. They are worked out afresh, since marks and extensions come after grading."""

from functools import cached_property
from math import fsum
from typing import Any, NamedTuple

import sqlalchemy as sql
from sqlalchemy.orm import Session

from purrceptron.course import Course
from purrceptron.gradebook.book import Book
from purrceptron.gradebook.marks import Entry, NotebookEntry, read_marks
from purrceptron.gradebook.rows import notebooks_of, replace_rows, submitted_query, update_rows
from purrceptron.gradebook.tables import PENALTIES, SUBMISSION, SUBMITTED


def sets_a_penalty(course: Course) -> bool:
    """Without these settings, nbgrader's plugin takes nothing off."""
    return bool(course.config.LateSubmissionPlugin or course.config.AssignLatePenalties)


class Penalties:
    def __init__(self, course: Course) -> None:
        self.course = course
        # nbgrader's only built-in penalty is not worth the seconds that importing it takes.
        config = course.config
        method = config.LateSubmissionPlugin.get("penalty_method")
        self.takes_all = method == "zero" and not config.AssignLatePenalties

    @cached_property
    def plugin(self) -> Any:
        from nbgrader.preprocessors import AssignLatePenalties

        stage = AssignLatePenalties(config=self.course.config)
        stage.init_plugin()
        return stage.plugin_inst

    def total(self, student: str, entry: Entry) -> float:
        """What comes off a submission, which is never more than it earned."""
        notebooks = entry.notebooks.values()
        if not entry.seconds_late and not any(each.penalty for each in notebooks):
            return 0.0
        earned = fsum(score.value for each in notebooks for score in each.scores.values())
        return min(fsum(self.of(student, entry, each) or 0 for each in notebooks), max(earned, 0))

    def of(self, student: str, entry: Entry, notebook: NotebookEntry) -> float | None:
        if self.is_by_hand(student, entry, notebook):
            return notebook.penalty
        score = sum(each.value for each in notebook.scores.values())
        return self._by_plugin(student, score, entry.seconds_late)

    def is_by_hand(self, student: str, entry: Entry, notebook: NotebookEntry) -> bool:
        if notebook.was_worked_out:
            return notebook.penalty != notebook.worked_out
        if notebook.penalty is None:
            return False
        # Nothing says who set it. The plugin did if it would have, before or after the marking.
        late = entry.seconds_late + (entry.extension.total_seconds() if entry.extension else 0)
        scores = notebook.scores.values()
        totals = sum(each.value for each in scores), sum(each.auto or 0 for each in scores)
        return all(notebook.penalty != self._by_plugin(student, each, late) for each in totals)

    def _by_plugin(self, student: str, score: float, seconds_late: float) -> float | None:
        if seconds_late <= 0 or not sets_a_penalty(self.course):
            return None
        penalty: float | None = score
        if not self.takes_all:
            penalty = self.plugin.late_submission_penalty(student, score, seconds_late)
        return None if penalty is None else min(max(penalty, 0), score)


class Taken(NamedTuple):
    total: float
    by_id: dict[str, float]  # of the submission's row, and of each of its notebooks' rows


def penalties_by_row(course: Course, db: Session, lesson: str) -> dict[str, Taken]:
    """By student. Nothing is written."""
    penalties, taken = Penalties(course), {}
    for student, entry in _with_penalties(db, lesson).items():
        if total := penalties.total(student, entry):
            own = {n.id: penalties.of(student, entry, n) or 0 for n in entry.notebooks.values()}
            taken[student] = Taken(total, {entry.id: total, **own})
    return taken


def save_penalties(course: Course, book: Book, lesson: str) -> None:
    """For programs that read nbgrader's gradebook. One that was set by hand stays."""
    penalties, changed = Penalties(course), {}
    for student, entry in _with_penalties(book.db, lesson).items():
        for notebook in entry.notebooks.values():
            if penalties.is_by_hand(student, entry, notebook):
                continue
            penalty = penalties.of(student, entry, notebook)
            is_noted = notebook.was_worked_out or penalty is None
            if penalty != notebook.penalty or not is_noted:
                changed[notebook.id] = penalty
    rows = [{"id": each, "late_submission_penalty": changed[each]} for each in changed]
    update_rows(book.db, SUBMITTED, rows)
    replace_rows(book.db, PENALTIES, [{"id": each, "penalty": changed[each]} for each in changed])
    book.db.commit()


def _with_penalties(db: Session, lesson: str) -> dict[str, Entry]:
    """By student, the submissions that have a penalty or may be late."""
    students: set[str] = set()
    for notebook in notebooks_of(db, lesson):
        is_after = SUBMISSION.c.timestamp > notebook.due if notebook.due else sql.false()
        has_penalty = SUBMITTED.c.late_submission_penalty.is_not(None)
        # nbgrader also takes an extension that brings the date forward.
        may_have_one = is_after | has_penalty | SUBMISSION.c.extension.is_not(None)
        students.update(db.scalars(submitted_query(notebook).where(may_have_one)))
    return read_marks(db, lesson, students).entries if students else {}
