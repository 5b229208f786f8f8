"""Enter results in bulk, so that marks and comments survive."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sql
from sqlalchemy.orm import Session

from purrceptron.course.results import Result
from purrceptron.gradebook.basis import Bases, Basis, bases_in, digest, migrated
from purrceptron.gradebook.book import Book
from purrceptron.gradebook.deadlines import take_up_extensions
from purrceptron.gradebook.rows import (
    NotebookRow,
    Values,
    insert_rows,
    new_id,
    notebooks_of,
    submitted_query,
    update_rows,
)
from purrceptron.gradebook.tables import COMMENT, GRADE, RECORDED, STUDENT, SUBMISSION, SUBMITTED
from purrceptron.gradebook.times import read_timestamp


class _Submission(NamedTuple):
    id: str
    time: datetime | None = None


class _Submitted(NamedTuple):
    """One notebook of a submission."""

    id: str
    stamp: str | None = None
    bases: str | None = None  # as stored


@dataclass(frozen=True)
class _Due:
    """A result that one submitted notebook does not hold yet."""

    result: Result
    bases: str | None  # as stored
    is_same_time: bool


def stamp(result: Result) -> str:
    scores = [each.tests for each in result.exercises]
    return digest([result.digests, result.tests_digest, result.status, scores, result.held])


def record(book: Book, lesson: str, results: Sequence[tuple[Result, str]]) -> list[str]:
    """Enter results with their timestamps, unless they are in already. Gives what it could not."""
    problems: list[str] = []
    times: dict[str, datetime | None] = {}
    for result, timestamp in results:
        try:
            times[result.student] = read_timestamp(timestamp or None)
        except (ValueError, OverflowError):
            problems.append(f"{result.student}: timestamp.txt holds no date. Mend or delete it.")
    db = book.db
    notebooks = notebooks_of(db, lesson)
    submissions = _submissions(db, notebooks[0].assignment_id, list(times))
    take_up_extensions(db, notebooks[0].assignment_id)
    by_student = {result.student: result for result, _ in results}
    changed = set()
    for notebook in notebooks:
        due = {}
        for student, submitted in _submitted(db, notebook, submissions).items():
            if submitted.stamp != stamp(by_student[student]):
                is_same_time = submissions[student].time == times[student]
                due[submitted.id] = _Due(by_student[student], submitted.bases, is_same_time)
                changed.add(student)
        if due:
            _enter(db, notebook, due)
    arrivals = [{"id": submissions[each].id, "timestamp": times[each]} for each in changed]
    update_rows(db, SUBMISSION, arrivals)
    db.commit()
    return problems


def _submissions(db: Session, assignment_id: str, students: list[str]) -> dict[str, _Submission]:
    """By student. Students and rows that are missing are added."""
    listed = set(db.scalars(sql.select(STUDENT.c.id).where(STUDENT.c.id.in_(students))))
    insert_rows(db, STUDENT, [{"id": each} for each in students if each not in listed])
    query = sql.select(*SUBMISSION.c["student_id", "id", "timestamp"])
    query = query.filter_by(assignment_id=assignment_id)
    rows = db.execute(query.where(SUBMISSION.c.student_id.in_(students)))
    found = {student: _Submission(*row) for student, *row in rows}
    new = {student: _Submission(new_id()) for student in students if student not in found}
    added = [
        {"id": each.id, "student_id": student, "assignment_id": assignment_id}
        for student, each in new.items()
    ]
    insert_rows(db, SUBMISSION, added)
    return found | new


def _submitted(
    db: Session, notebook: NotebookRow, submissions: dict[str, _Submission]
) -> dict[str, _Submitted]:
    """By student. Rows that are missing are added."""
    query = submitted_query(notebook, RECORDED.c.stamp, RECORDED.c.answers)
    query = query.outerjoin(RECORDED, RECORDED.c.id == SUBMITTED.c.id)
    rows = db.execute(query.where(SUBMISSION.c.student_id.in_(submissions)))
    found = {student: _Submitted(*row) for student, *row in rows}
    new = {student: _Submitted(new_id()) for student in submissions if student not in found}
    added = [
        {"id": each.id, "assignment_id": submissions[student].id, "notebook_id": notebook.id}
        for student, each in new.items()
    ]
    insert_rows(db, SUBMITTED, added)
    return found | new


def _enter(db: Session, notebook: NotebookRow, due: dict[str, _Due]) -> None:
    cells, points = {cell.name: cell.id for cell in notebook.graded_cells}, notebook.points
    # Writing first takes the lock, so that no mark is saved between our reading and our update.
    db.execute(sql.delete(RECORDED).where(RECORDED.c.id.in_(due)))
    rows = _rows(db, GRADE, list(cells.values()), list(due))
    added, updated, stamps = [], [], []
    for submitted, each in due.items():
        now = bases_in(each.result, notebook.name, points)
        old = {
            name: rows[cell, submitted] for name, cell in cells.items() if (cell, submitted) in rows
        }
        scores = {name: row.auto_score for name, row in old.items()}
        before = Bases.read(each.bases) or migrated(
            each.bases, each.result, notebook.name, each.is_same_time, now, scores
        )
        after = Bases(shown=now, released=before.released)
        for name, basis in now.items():
            values = _grade(name, basis, old.get(name), before, after)
            if name in old:
                updated.append({"id": old[name].id, **values})
            else:
                added.append(_new_row(cells[name], submitted) | values)
        stamps.append({"id": submitted, "stamp": stamp(each.result), "answers": after.as_text()})
    insert_rows(db, GRADE, added)
    update_rows(db, GRADE, updated)
    insert_rows(db, RECORDED, stamps)
    _add_comments(db, notebook, list(due))


def _grade(name: str, now: Basis, old: Any, before: Bases, after: Bases) -> Values:
    """One cell's columns. What a waiting decision rests on goes into `after`."""
    mark, has_extra, decided = None, False, None
    if old is not None:
        is_pin = old.needs_manual_grade and before.is_pin(name, old.manual_score, old.auto_score)
        mark = None if is_pin else old.manual_score
        has_extra = bool(old.extra_credit)
        # Formgrader clears the flag whenever staff save a cell, which they do on what it shows.
        decided = (before.decided if old.needs_manual_grade else before.shown).get(name)
    is_decision = mark is not None or has_extra or now.is_held
    needs_review = is_decision and not (decided and decided.covers(now))
    if needs_review and decided:
        after.decided[name] = decided
    if needs_review and mark is None and now.score is not None:
        after.pinned.append(name)
        mark = now.score
    is_unmarked = mark is None and now.score is None
    return {
        "auto_score": now.score,
        "manual_score": mark,
        "needs_manual_grade": needs_review or is_unmarked,
    }


def _add_comments(db: Session, notebook: NotebookRow, submitted: list[str]) -> None:
    """Formgrader needs an empty row for each, to save a comment in."""
    cells = [cell.id for cell in notebook.commented_cells]
    present = _rows(db, COMMENT, cells, submitted)
    missing = [(cell, each) for each in submitted for cell in cells if (cell, each) not in present]
    insert_rows(db, COMMENT, [_new_row(*each) for each in missing])


def _new_row(cell_id: str, submitted: str) -> Values:
    return {"id": new_id(), "cell_id": cell_id, "notebook_id": submitted}


def _rows(
    db: Session, table: sql.Table, cells: list[str], submitted: list[str]
) -> dict[tuple[str, str], Any]:
    query = sql.select(table).where(table.c.cell_id.in_(cells), table.c.notebook_id.in_(submitted))
    return {(row.cell_id, row.notebook_id): row for row in db.execute(query)}
