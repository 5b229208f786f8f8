"""Read a lesson's marks in bulk. nbgrader's own properties cost several queries per student."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, NamedTuple

import sqlalchemy as sql
from sqlalchemy.orm import Session

from purrceptron.gradebook.basis import Bases
from purrceptron.gradebook.rows import NotebookRow, has_table, if_few, notebooks_of, submitted_query
from purrceptron.gradebook.tables import COMMENT, GRADE, PENALTIES, RECORDED, SUBMISSION, SUBMITTED


class Score(NamedTuple):
    value: float  # what counts
    auto: float | None
    extra: float  # the extra credit within the value
    by_hand: bool  # it has a mark or extra credit from staff
    pending: bool


@dataclass
class NotebookEntry:
    """One submitted notebook as the gradebook has it."""

    id: str
    penalty: float | None
    stamp: str | None = None  # of the result that it holds
    stored_bases: str | None = None
    was_worked_out: bool = False  # we have saved a penalty for it
    worked_out: float | None = None  # the last that we saved
    scores: dict[str, Score] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)

    @cached_property
    def bases(self) -> Bases:
        return Bases.read(self.stored_bases) or Bases()


@dataclass
class Entry:
    """One submission."""

    id: str = ""
    timestamp: datetime | None = None  # UTC
    extension: timedelta | None = None
    seconds_late: float = 0
    notebooks: dict[str, NotebookEntry] = field(default_factory=dict)


@dataclass
class Marks:
    points: dict[str, dict[str, float]] = field(default_factory=dict)  # by notebook and cell
    entries: dict[str, Entry] = field(default_factory=dict)  # by student


def read_marks(db: Session | None, lesson: str, only: Collection[str] = ()) -> Marks:
    """Those of the students in `only`, or else everyone's."""
    marks, wanted = Marks(), set(only)
    if db is None:
        return marks
    for notebook in notebooks_of(db, lesson):
        marks.points[notebook.name] = notebook.points
        columns = SUBMITTED.c.late_submission_penalty, *SUBMISSION.c["id", "timestamp", "extension"]
        query = submitted_query(notebook, *columns).where(if_few(SUBMISSION.c.student_id, wanted))
        by_id = {}
        for student, submitted, penalty, submission, time, extension in db.execute(query):
            if student in wanted or not wanted:
                late = _seconds_late(time, notebook.due, extension)
                entry = marks.entries.setdefault(student, Entry(submission, time, extension, late))
                by_id[submitted] = NotebookEntry(submitted, penalty)
                entry.notebooks[notebook.name] = by_id[submitted]
        if by_id:
            _read_our_rows(db, notebook, by_id)
            _read_cells(db, notebook, by_id)
    return marks


def _seconds_late(
    time: datetime | None, due: datetime | None, extension: timedelta | None
) -> float:
    if not (time and due):
        return 0
    return max((time - due - (extension or timedelta())).total_seconds(), 0)


def _read_our_rows(db: Session, notebook: NotebookRow, by_id: dict[str, NotebookEntry]) -> None:
    def rows(table: sql.Table) -> Iterator[Any]:
        query = sql.select(table).join(SUBMITTED, SUBMITTED.c.id == table.c.id)
        query = query.where(SUBMITTED.c.notebook_id == notebook.id, if_few(table.c.id, by_id))
        if has_table(db, table):
            yield from (row for row in db.execute(query) if row[0] in by_id)

    for submitted, stamp, bases in rows(RECORDED):
        by_id[submitted].stamp, by_id[submitted].stored_bases = stamp, bases
    for submitted, penalty in rows(PENALTIES):
        by_id[submitted].was_worked_out, by_id[submitted].worked_out = True, penalty


def _read_cells(db: Session, notebook: NotebookRow, by_id: dict[str, NotebookEntry]) -> None:
    names = {cell.id: cell.name for cell in notebook.cells}

    def of_notebook(table: sql.Table, *columns: str) -> Any:
        # These tables are indexed by cell first: a join would scan them once for each student.
        query = sql.select(*table.c["notebook_id", "cell_id", *columns])
        query = query.where(table.c.cell_id.in_(names), if_few(table.c.notebook_id, by_id))
        return query.execution_options(yield_per=2000)

    grades = of_notebook(GRADE, "auto_score", "manual_score", "extra_credit", "needs_manual_grade")
    for submitted, cell, auto, mark, extra, pending in db.execute(grades):
        if entry := by_id.get(submitted):
            if pending and mark is not None and entry.bases.is_pin(names[cell], mark, auto):
                mark = None
            entry.scores[names[cell]] = _score(auto, mark, extra or 0.0, pending)
    comments = of_notebook(COMMENT, "manual_comment").where(COMMENT.c.manual_comment != "")
    for submitted, cell, comment in db.execute(comments):
        if entry := by_id.get(submitted):
            entry.comments[names[cell]] = comment


def _score(auto: float | None, mark: float | None, extra: float, pending: bool) -> Score:
    """As in nbgrader, extra credit counts only beside a score."""
    given = auto if mark is None else mark
    if given is None:
        return Score(0.0, auto, extra, by_hand=False, pending=pending)
    return Score(given + extra, auto, extra, mark is not None or bool(extra), pending)
