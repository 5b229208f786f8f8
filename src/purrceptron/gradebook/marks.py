"""Read a lesson's marks in bulk. nbgrader's own properties cost several queries per student."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from nbgrader.api import Comment, Grade, SubmittedAssignment, SubmittedNotebook
from sqlalchemy.orm import Session

from purrceptron.gradebook.basis import Bases
from purrceptron.gradebook.book import (
    FEW,
    PENALTIES,
    RECORDED,
    graded_cells,
    notebooks_of,
    our_rows,
    submissions,
)


class Score(NamedTuple):
    value: float  # what counts
    auto: float | None
    by_hand: bool  # it has a mark or extra credit from staff
    pending: bool


@dataclass
class NotebookEntry:
    """One submitted notebook as the gradebook has it."""

    id: str
    penalty: float | None
    recorded: Any  # our row for it, if any
    worked_out: Any  # our row for its penalty, if any
    scores: dict[str, Score] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)

    @property
    def bases(self) -> Bases:
        return Bases.read(self.recorded.answers if self.recorded else None) or Bases()


@dataclass
class Entry:
    """One submission."""

    timestamp: datetime | None = None  # UTC
    extension: timedelta | None = None
    seconds_late: float = 0
    notebooks: dict[str, NotebookEntry] = field(default_factory=dict)


@dataclass
class Marks:
    points: dict[str, dict[str, float]] = field(default_factory=dict)  # by notebook and cell
    entries: dict[str, Entry] = field(default_factory=dict)  # by student


def read_marks(db: Session | None, lesson: str, only: Collection[str] = ()) -> Marks:
    """Everyone's. With `only`, others may be left out, which is quicker for a few students."""
    marks = Marks()
    for notebook in notebooks_of(db, lesson) if db else []:
        assert db
        marks.points[notebook.name] = {cell.name: cell.max_score for cell in graded_cells(notebook)}
        recorded, worked_out = our_rows(db, RECORDED, notebook), our_rows(db, PENALTIES, notebook)
        columns = SubmittedNotebook.id, SubmittedNotebook.late_submission_penalty
        times = SubmittedAssignment.timestamp, SubmittedAssignment.extension
        due, by_id = notebook.assignment.duedate, {}
        query = submissions(db, notebook, *columns, *times, only=only)
        for student, row, penalty, time, extension in query:
            late = (time - due - (extension or timedelta())).total_seconds() if due and time else 0
            entry = marks.entries.setdefault(student, Entry(time, extension, max(late, 0)))
            by_id[row] = NotebookEntry(row, penalty, recorded.get(row), worked_out.get(row))
            entry.notebooks[notebook.name] = by_id[row]
        _read_cells(db, notebook, by_id)
    return marks


def _read_cells(db: Session, notebook: Any, by_id: dict[str, NotebookEntry]) -> None:
    names = {cell.id: cell.name for cell in [*graded_cells(notebook), *notebook.solution_cells]}

    def rows(table: Any, *columns: Any) -> Iterator[Any]:
        # These tables are indexed by cell alone: a join would scan them once for each student.
        query = db.query(table.notebook_id, table.cell_id, *columns)
        if len(by_id) <= FEW:
            query = query.filter(table.notebook_id.in_(by_id))
        for submitted, cell, *values in query.filter(table.cell_id.in_(names)).yield_per(2000):
            if submitted in by_id:
                yield by_id[submitted], names[cell], *values

    columns = Grade.auto_score, Grade.manual_score, Grade.extra_credit, Grade.needs_manual_grade
    for entry, cell, value, auto, mark, extra, pending in rows(Grade, Grade.score, *columns):
        if pending and mark is not None and mark == auto and cell in entry.bases.pinned:
            mark = None
        by_hand = mark is not None or (bool(extra) and auto is not None)
        entry.scores[cell] = Score(value, auto, by_hand, pending)
    for entry, cell, comment in rows(Comment, Comment.manual_comment):
        if comment:
            entry.comments[cell] = comment
