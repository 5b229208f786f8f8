"""Enter results in bulk, so that marks and comments survive."""

import hashlib
import json
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sql
from nbgrader import api
from nbgrader.utils import parse_utc

from purrceptron.course.results import Result
from purrceptron.gradebook.book import RECORDED, find_notebook, submissions


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:32]


def stamp(result: Result) -> str:
    scores = [each.tests for each in result.exercises]
    return _digest([result.submission_digest, result.tests_digest, result.status, scores])


def recorded(book: Any, lesson: str) -> dict[str, str]:
    """For each student, the stamp of the result that the gradebook holds."""
    notebook = find_notebook(book, lesson)
    return dict(submissions(book, notebook, RECORDED.c.stamp).all()) if notebook else {}


def record(book: Any, lesson: str, results: Sequence[tuple[Result, str]]) -> list[str]:
    """Enter results with their timestamps, unless they are in already. Gives what it could not."""
    notebook, problems, times = find_notebook(book, lesson), [], {}
    for result, timestamp in results:
        try:
            times[result.student] = parse_utc(timestamp or None)
        except (ValueError, OverflowError):
            problems.append(f"{result.student}: timestamp.txt holds no date. Mend or delete it.")
    columns = (
        api.SubmittedAssignment.id,
        api.SubmittedNotebook.id,
        RECORDED.c.stamp,
        RECORDED.c.answers,
    )
    query = submissions(book, notebook, *columns)
    known = {row[0]: row[1:] for row in query.filter(api.SubmittedAssignment.student_id.in_(times))}
    new = [student for student in times if student not in known]
    known |= _add_submissions(book, notebook, new)
    due = [r for r, _ in results if r.student in times and known[r.student][2] != stamp(r)]
    if due:
        arrivals = [{"id": known[r.student][0], "timestamp": times[r.student]} for r in due]
        book.db.execute(sql.update(api.SubmittedAssignment), arrivals)
        _enter(
            book,
            notebook,
            {known[r.student][1]: (r, json.loads(known[r.student][3] or "{}")) for r in due},
        )
    book.db.commit()
    return problems


def _add_submissions(book: Any, notebook: Any, students: list[str]) -> dict[str, tuple[Any, ...]]:
    listed = set(book.db.scalars(sql.select(api.Student.id).where(api.Student.id.in_(students))))
    _insert(book, api.Student, [{"id": each} for each in students if each not in listed])
    table = api.SubmittedAssignment
    query = book.db.query(table.student_id, table.id).filter_by(
        assignment_id=notebook.assignment_id
    )
    parents = dict(query.filter(table.student_id.in_(students)).all())
    fresh = {each: api.new_uuid() for each in students if each not in parents}
    _insert(
        book,
        table,
        [
            {"id": i, "student_id": s, "assignment_id": notebook.assignment_id}
            for s, i in fresh.items()
        ],
    )
    ids = {each: ((parents | fresh)[each], api.new_uuid(), None, None) for each in students}
    rows = [
        {"id": row[1], "assignment_id": row[0], "notebook_id": notebook.id} for row in ids.values()
    ]
    _insert(book, api.SubmittedNotebook, rows)
    return ids


def _insert(book: Any, table: Any, rows: list[dict[str, Any]]) -> None:
    if rows:
        book.db.execute(sql.insert(getattr(table, "__table__", table)), rows)


def _enter(book: Any, notebook: Any, results: dict[str, tuple[Result, dict[str, str]]]) -> None:
    graded = {cell.name: cell.id for cell in [*notebook.grade_cells, *notebook.task_cells]}
    commented = [cell.id for cell in [*notebook.solution_cells, *notebook.task_cells]]

    def rows(table: Any, cells: Any, *columns: Any) -> dict[tuple[str, str], Any]:
        query = book.db.query(table.cell_id, table.notebook_id, table.id, *columns)
        query = query.filter(table.cell_id.in_(cells), table.notebook_id.in_(results))
        return {(row[0], row[1]): row for row in query}

    grade = api.Grade
    grades = rows(
        grade, graded.values(), grade.manual_score, grade.extra_credit, grade.needs_manual_grade
    )
    comments = rows(api.Comment, commented)
    added, updated, stamps = [], [], []
    for submitted, (result, before) in results.items():
        scores, now = _scores(result), _answers(result)
        same = before.get("") == now[""]
        now = before | now if same else now
        for name, cell in graded.items():
            values = {"auto_score": scores.get(name), "needs_manual_grade": name not in scores}
            if not (old := grades.get((cell, submitted))):
                added.append(
                    {"id": api.new_uuid(), "cell_id": cell, "notebook_id": submitted, **values}
                )
                continue
            if old.manual_score is not None or (old.extra_credit and name in scores):
                changed = (
                    bool(before) and not same and (name not in now or before.get(name) != now[name])
                )
                values["needs_manual_grade"] = old.needs_manual_grade or changed
            updated.append({"id": old.id, **values})
        stamps.append({"id": submitted, "stamp": stamp(result), "answers": json.dumps(now)})
    _insert(book, grade, added)
    if updated:
        book.db.execute(sql.update(grade), updated)
    missing = [
        (cell, each) for each in results for cell in commented if (cell, each) not in comments
    ]
    _insert(
        book,
        api.Comment,
        [{"id": api.new_uuid(), "cell_id": c, "notebook_id": n} for c, n in missing],
    )
    book.db.execute(sql.delete(RECORDED).where(RECORDED.c.id.in_(results)))
    _insert(book, RECORDED, stamps)


def _scores(result: Result) -> dict[str, float]:
    tests = {name: score for each in result.exercises for name, score in each.tests.items()}
    return tests | {each.name: 0 for each in result.answers if each.blank}


def _answers(result: Result) -> dict[str, str]:
    code = {name: _digest(each.code) for each in result.exercises for name in each.tests}
    # An answer that is not in its cell could be anywhere, so any change may be a change to it.
    written = {each.name: _digest(each.text) for each in result.answers if each.text or each.blank}
    return {"": result.submission_digest, **code, **written}
