"""Late penalties. They are worked out afresh, since marks and extensions come after grading."""

from typing import Any

import sqlalchemy as sql
from nbgrader import api
from nbgrader.preprocessors import AssignLatePenalties

from purrceptron.course import Course
from purrceptron.gradebook.book import PENALTIES, notebooks_of
from purrceptron.gradebook.marks import Entry, NotebookEntry, read_marks


class Penalties:
    def __init__(self, course: Course) -> None:
        stage = AssignLatePenalties(config=course.config)
        stage.init_plugin()
        self.plugin = stage.plugin_inst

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


def save_penalties(course: Course, book: Any, lesson: str) -> None:
    """For Formgrader to show. One that was set by hand stays."""
    was_due = notebooks_of(book.db, lesson)[0].assignment.duedate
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
