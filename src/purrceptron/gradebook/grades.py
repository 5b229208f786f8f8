"""Enter results in bulk, so that marks and comments survive."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sql
from nbgrader import api

from purrceptron.course.results import Result
from purrceptron.gradebook.basis import Bases, Basis, bases_in, digest, migrated
from purrceptron.gradebook.book import RECORDED, graded_cells, notebooks_of, submissions
from purrceptron.gradebook.deadlines import take_up_extensions
from purrceptron.gradebook.times import read_timestamp


@dataclass(frozen=True)
class _Due:
    """A result that one submitted notebook does not hold yet."""

    result: Result
    bases: str | None  # as stored
    is_same_time: bool


def stamp(result: Result) -> str:
    scores = [each.tests for each in result.exercises]
    return digest([result.digests, result.tests_digest, result.status, scores, result.held])


def record(book: Any, lesson: str, results: Sequence[tuple[Result, str]]) -> list[str]:
    """Enter results with their timestamps, unless they are in already. Gives what it could not."""
    problems: list[str] = []
    times: dict[str, datetime | None] = {}
    for result, timestamp in results:
        try:
            times[result.student] = read_timestamp(timestamp or None)
        except (ValueError, OverflowError):
            problems.append(f"{result.student}: timestamp.txt holds no date. Mend or delete it.")
    notebooks = notebooks_of(book.db, lesson)
    parents = _submitted_assignments(book, notebooks[0].assignment_id, list(times))
    take_up_extensions(book, notebooks[0].assignment_id)
    by_student = {result.student: result for result, _ in results if result.student in times}
    changed = set()
    for notebook in notebooks:
        due = {}
        for student, row in _submitted_notebooks(book, notebook, parents).items():
            submitted, recorded, bases = row
            if recorded != stamp(by_student[student]):
                is_same_time = parents[student][1] == times[student]
                due[submitted] = _Due(by_student[student], bases, is_same_time)
                changed.add(student)
        if due:
            _enter(book, notebook, due)
    arrivals = [{"id": parents[each][0], "timestamp": times[each]} for each in changed]
    _update(book, api.SubmittedAssignment, arrivals)
    book.db.commit()
    return problems


def _submitted_assignments(
    book: Any, assignment: str, students: list[str]
) -> dict[str, tuple[str, datetime | None]]:
    """Each student's id and time. Students and rows that are missing are added."""
    listed = set(book.db.scalars(sql.select(api.Student.id).where(api.Student.id.in_(students))))
    _insert(book, api.Student, [{"id": each} for each in students if each not in listed])
    table = api.SubmittedAssignment
    query = book.db.query(table.student_id, table.id, table.timestamp)
    query = query.filter(table.assignment_id == assignment, table.student_id.in_(students))
    found = {student: (row, time) for student, row, time in query}
    new = {each: (api.new_uuid(), None) for each in students if each not in found}
    rows = [{"id": new[each][0], "student_id": each, "assignment_id": assignment} for each in new]
    _insert(book, table, rows)
    return found | new


def _submitted_notebooks(
    book: Any, notebook: Any, parents: dict[str, tuple[str, datetime | None]]
) -> dict[str, tuple[str, str | None, str | None]]:
    """Each student's id, stamp and bases. Rows that are missing are added."""
    table = api.SubmittedNotebook
    query = submissions(book.db, notebook, table.id, RECORDED.c.stamp, RECORDED.c.answers)
    query = query.outerjoin(RECORDED, RECORDED.c.id == table.id)
    found = {
        row[0]: row[1:] for row in query.filter(api.SubmittedAssignment.student_id.in_(parents))
    }
    new = {each: (api.new_uuid(), None, None) for each in parents if each not in found}
    rows = [
        {"id": new[s][0], "assignment_id": parents[s][0], "notebook_id": notebook.id} for s in new
    ]
    _insert(book, table, rows)
    return found | new


def _insert(book: Any, table: Any, rows: list[dict[str, Any]]) -> None:
    if rows:
        book.db.execute(sql.insert(getattr(table, "__table__", table)), rows)


def _update(book: Any, table: Any, rows: list[dict[str, Any]]) -> None:
    if rows:
        book.db.execute(sql.update(table), rows)


def _enter(book: Any, notebook: Any, due: dict[str, _Due]) -> None:
    cells = {cell.name: cell.id for cell in graded_cells(notebook)}
    points = {cell.name: cell.max_score for cell in graded_cells(notebook)}
    # Writing first takes the lock, so that no mark is saved between our reading and our update.
    book.db.execute(sql.delete(RECORDED).where(RECORDED.c.id.in_(due)))
    columns = "auto_score", "manual_score", "extra_credit", "needs_manual_grade"
    rows = _rows(book, api.Grade, list(cells.values()), list(due), *columns)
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
                added.append(
                    {
                        "id": api.new_uuid(),
                        "cell_id": cells[name],
                        "notebook_id": submitted,
                        **values,
                    }
                )
        stamps.append({"id": submitted, "stamp": stamp(each.result), "answers": after.as_text()})
    _insert(book, api.Grade, added)
    _update(book, api.Grade, updated)
    _insert(book, RECORDED, stamps)
    _add_comments(book, notebook, list(due))


def _grade(name: str, now: Basis, old: Any, before: Bases, after: Bases) -> dict[str, Any]:
    """One cell's columns. What a waiting decision rests on goes into `after`."""
    mark, has_extra, decided = None, False, None
    if old is not None:
        is_pinned = old.needs_manual_grade and name in before.pinned
        mark = None if is_pinned and old.manual_score == old.auto_score else old.manual_score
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


def _add_comments(book: Any, notebook: Any, submitted: list[str]) -> None:
    """Formgrader needs an empty row for each, to save a comment in."""
    cells = [cell.id for cell in [*notebook.solution_cells, *notebook.task_cells]]
    present = _rows(book, api.Comment, cells, submitted)
    missing = [(cell, each) for each in submitted for cell in cells if (cell, each) not in present]
    rows = [{"id": api.new_uuid(), "cell_id": cell, "notebook_id": each} for cell, each in missing]
    _insert(book, api.Comment, rows)


def _rows(
    book: Any, table: Any, cells: list[str], submitted: list[str], *columns: str
) -> dict[tuple[str, str], Any]:
    names = "cell_id", "notebook_id", "id", *columns
    query = book.db.query(*(getattr(table, name) for name in names))
    query = query.filter(table.cell_id.in_(cells), table.notebook_id.in_(submitted))
    return {(row.cell_id, row.notebook_id): row for row in query}
