"""Late penalties. They are worked out afresh, since marks and extensions come after grading."""

from math import fsum
from typing import Any, NamedTuple

import sqlalchemy as sql
from nbgrader import api
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy.orm import Session

from purrceptron.course import Course
from purrceptron.gradebook.book import PENALTIES, notebooks_of, submissions
from purrceptron.gradebook.marks import Entry, NotebookEntry, read_marks


class Penalties:
    def __init__(self, course: Course) -> None:
        stage = AssignLatePenalties(config=course.config)
        stage.init_plugin()
        self.plugin = stage.plugin_inst

    def total(self, student: str, entry: Entry) -> float:
        """What comes off a submission, which is never more than it earned."""
        notebooks = entry.notebooks.values()
        earned = fsum(score.value for each in notebooks for score in each.scores.values())
        return min(fsum(self.of(student, entry, each) or 0 for each in notebooks), max(earned, 0))

    def of(self, student: str, entry: Entry, notebook: NotebookEntry) -> float | None:
        if self.is_by_hand(student, entry, notebook):
            return notebook.penalty
        score = sum(each.value for each in notebook.scores.values())
        return self._by_plugin(student, score, entry.seconds_late)

    def is_by_hand(self, student: str, entry: Entry, notebook: NotebookEntry) -> bool:
        if notebook.worked_out:
            return bool(notebook.penalty != notebook.worked_out.penalty)
        if notebook.penalty is None:
            return False
        # Nothing says who set it. The plugin did if it would have, before or after the marking.
        late = entry.seconds_late + (entry.extension.total_seconds() if entry.extension else 0)
        scores = notebook.scores.values()
        totals = sum(each.value for each in scores), sum(each.auto or 0 for each in scores)
        return all(notebook.penalty != self._by_plugin(student, each, late) for each in totals)

    def _by_plugin(self, student: str, score: float, seconds_late: float) -> float | None:
        if seconds_late <= 0:
            return None
        penalty: float | None = self.plugin.late_submission_penalty(student, score, seconds_late)
        return None if penalty is None else min(max(penalty, 0), score)


class Taken(NamedTuple):
    total: float
    by_id: dict[str, float]  # of the submission's row, and of each of its notebooks' rows


def penalties_by_row(course: Course, db: Session, lesson: str) -> dict[str, Taken]:
    """By student. Nothing is written."""
    notebooks = notebooks_of(db, lesson)
    is_set = api.SubmittedNotebook.late_submission_penalty != 0
    if not any(
        n.assignment.duedate or submissions(db, n).filter(is_set).first() for n in notebooks
    ):
        return {}
    rows = dict(submissions(db, notebooks[0], api.SubmittedAssignment.id).all())
    penalties, taken = Penalties(course), {}
    for student, entry in read_marks(db, lesson).entries.items():
        if total := penalties.total(student, entry):
            own = {n.id: penalties.of(student, entry, n) or 0 for n in entry.notebooks.values()}
            taken[student] = Taken(total, {rows.get(student, ""): total, **own})
    return taken


def save_penalties(course: Course, book: Any, lesson: str) -> None:
    """For programs that read nbgrader's gradebook. One that was set by hand stays."""
    was_due = any(each.assignment.duedate for each in notebooks_of(book.db, lesson))
    if not was_due and not book.db.query(PENALTIES).first():
        return
    penalties, changes = Penalties(course), []
    for student, entry in read_marks(book.db, lesson).entries.items():
        for notebook in entry.notebooks.values():
            penalty = penalties.of(student, entry, notebook)
            is_noted = notebook.worked_out or penalty is None
            if (penalty != notebook.penalty or not is_noted) and not penalties.is_by_hand(
                student, entry, notebook
            ):
                changes.append((notebook.id, penalty))
    for submitted, penalty in changes:
        table = api.SubmittedNotebook
        book.db.execute(sql.update(table), [{"id": submitted, "late_submission_penalty": penalty}])
        book.db.execute(sql.delete(PENALTIES).where(PENALTIES.c.id == submitted))
        book.db.execute(sql.insert(PENALTIES), [{"id": submitted, "penalty": penalty}])
    book.db.commit()
