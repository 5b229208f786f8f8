"""nbgrader's gradebook, written in bulk and so that marks and comments survive everything."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from nbgrader import api
from nbgrader.preprocessors import AssignLatePenalties
from nbgrader.utils import parse_utc

from purrceptron.cells import grade_id, points, role
from purrceptron.course import Course, Problem
from purrceptron.results import Result

# Which result each submission's rows came from. It is written in the same transaction as they are.
_RECORDED = sql.Table(
    "purrceptron_recorded",
    sql.MetaData(),
    sql.Column("id", sql.String(32), primary_key=True),  # of the submitted notebook
    sql.Column("stamp", sql.String(32)),
    sql.Column("answers", sql.Text),  # digests: of the submission, and of what each cell grades
)


@contextmanager
def open_gradebook(course: Course) -> Iterator[Any]:
    settings = course.config().CourseDirectory
    url = settings.get("db_url") or f"sqlite:///{course.root / 'gradebook.db'}"
    try:
        _create(url)
        with api.Gradebook(url, settings.get("course_id") or "default_course") as book:
            yield book
    except sql.exc.DBAPIError as error:
        raise Problem(
            f"The gradebook cannot be used: {error.orig}. Free the disk, close other programs "
            "that hold it, or restore it; then run this again."
        ) from None


def _create(url: str) -> None:
    # Left to itself, nbgrader would run `alembic`, which need not be on the PATH.
    engine = sql.create_engine(url)
    with engine.begin() as connection:
        migrations = MigrationContext.configure(connection)
        if (
            not sql.inspect(connection).has_table("assignment")
            and not migrations.get_current_revision()
        ):
            migrations.stamp(ScriptDirectory(str(Path(api.__file__).with_name("alembic"))), "head")
        _RECORDED.create(connection, checkfirst=True)
    engine.dispose()


def _notebook(book: Any, lesson: str) -> Any:
    query = book.db.query(api.Notebook).join(api.Assignment)
    return query.filter(api.Assignment.name == lesson, api.Notebook.name == lesson).one_or_none()


def register(book: Any, lesson: str, released: dict[str, Any]) -> None:
    """Bring the lesson's cells up to date. Unlike nbgrader's own stage, also after grading."""
    notebook = _notebook(book, lesson)
    if notebook is None:
        assignment = book.update_or_create_assignment(lesson)
        notebook = api.Notebook(name=lesson, assignment=assignment)
        book.db.add(notebook)
    notebook.kernelspec = json.dumps(released["metadata"]["kernelspec"])
    wanted: dict[tuple[type, str], dict[str, Any]] = {}
    for cell in released["cells"]:
        kind, name = role(cell), grade_id(cell)
        if kind in ("test", "answer", "task"):
            table = api.TaskCell if kind == "task" else api.GradeCell
            wanted[table, name] = {"max_score": points(cell), "cell_type": cell["cell_type"]}
        if kind in ("solution", "answer"):
            wanted[api.SolutionCell, name] = {}
        if marks := name and cell["metadata"]["nbgrader"]:
            wanted[api.SourceCell, name] = {
                "cell_type": cell["cell_type"],
                "locked": kind not in ("solution", "answer"),
                "source": cell["source"],
                "checksum": marks.get("checksum"),
            }
    rows = [
        *notebook.grade_cells,
        *notebook.solution_cells,
        *notebook.task_cells,
        *notebook.source_cells,
    ]
    existing = {(type(row), row.name): row for row in rows}
    for key in existing.keys() - wanted.keys():
        _remove(book, existing[key])
    for (table, name), values in wanted.items():
        if (table, name) not in existing:
            book.db.add(table(name=name, notebook=notebook, **values))
        for column, value in values.items() if (table, name) in existing else ():
            setattr(existing[table, name], column, value)
    book.db.commit()


def _remove(book: Any, cell: Any) -> None:
    grades = book.db.query(api.Grade).filter_by(cell_id=cell.id)
    comments = book.db.query(api.Comment).filter_by(cell_id=cell.id)
    marked = grades.filter(api.Grade.manual_score.is_not(None) | (api.Grade.extra_credit != 0))
    if marked.first() or comments.filter(api.Comment.manual_comment != "").first():
        raise Problem(
            f"The cell {cell.name} has marks or comments, which removing or renaming it would "
            "lose. Keep its ID (it can be worth 0 points), or first clear them in Formgrader."
        )
    grades.delete()
    comments.delete()
    book.db.delete(cell)


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:32]


def stamp(result: Result) -> str:
    scores = [each.tests for each in result.exercises]
    return _digest([result.submission_digest, result.tests_digest, result.status, scores])


def _submissions(book: Any, notebook: Any, *columns: Any) -> Any:
    query = book.db.query(api.SubmittedAssignment.student_id, *columns)
    query = query.select_from(api.SubmittedAssignment).join(api.SubmittedNotebook)
    query = query.outerjoin(_RECORDED, _RECORDED.c.id == api.SubmittedNotebook.id)
    return query.filter(
        api.SubmittedAssignment.assignment_id == notebook.assignment_id,
        api.SubmittedNotebook.notebook_id == notebook.id,
    )


def recorded(book: Any, lesson: str) -> dict[str, str]:
    """For each student, the stamp of the result that the gradebook holds."""
    notebook = _notebook(book, lesson)
    return dict(_submissions(book, notebook, _RECORDED.c.stamp).all()) if notebook else {}


def record(book: Any, lesson: str, results: Sequence[tuple[Result, str]]) -> list[str]:
    """Enter results with their timestamps, unless they are in already. Gives what it could not."""
    notebook, problems, times = _notebook(book, lesson), [], {}
    for result, timestamp in results:
        try:
            times[result.student] = parse_utc(timestamp or None)
        except (ValueError, OverflowError):
            problems.append(f"{result.student}: timestamp.txt holds no date. Mend or delete it.")
    columns = (
        api.SubmittedAssignment.id,
        api.SubmittedNotebook.id,
        _RECORDED.c.stamp,
        _RECORDED.c.answers,
    )
    query = _submissions(book, notebook, *columns)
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
    book.db.execute(sql.delete(_RECORDED).where(_RECORDED.c.id.in_(results)))
    _insert(book, _RECORDED, stamps)


def _scores(result: Result) -> dict[str, float]:
    tests = {name: score for each in result.exercises for name, score in each.tests.items()}
    return tests | {each.name: 0 for each in result.answers if each.blank}


def _answers(result: Result) -> dict[str, str]:
    code = {name: _digest(each.code) for each in result.exercises for name in each.tests}
    # An answer that is not in its cell could be anywhere, so any change may be a change to it.
    written = {each.name: _digest(each.text) for each in result.answers if each.text or each.blank}
    return {"": result.submission_digest, **code, **written}


def apply_late_penalties(course: Course, book: Any, lesson: str) -> None:
    """Through nbgrader's plugin, and afresh, since marks and extensions come after grading."""
    if not (notebook := _notebook(book, lesson)):
        return
    stage = AssignLatePenalties(config=course.config())
    stage.init_plugin()
    due, table = notebook.assignment.duedate, api.SubmittedNotebook
    totals = book.db.query(api.Grade.notebook_id, sql.func.sum(api.Grade.score))
    cells = [cell.id for cell in [*notebook.grade_cells, *notebook.task_cells]]
    scores = dict(
        totals.filter(api.Grade.cell_id.in_(cells)).group_by(api.Grade.notebook_id).all()
        if due
        else []
    )
    changes = []
    times = api.SubmittedAssignment.timestamp, api.SubmittedAssignment.extension
    for student, submitted, old, time, extension in _submissions(
        book, notebook, table.id, table.late_submission_penalty, *times
    ):
        late = (
            (time - due).total_seconds() - (extension.total_seconds() if extension else 0)
            if due and time
            else 0
        )
        score = scores.get(submitted, 0.0)
        penalty = (
            stage.plugin_inst.late_submission_penalty(student, score, late) if late > 0 else None
        )
        penalty = penalty if penalty is None else min(max(penalty, 0), score)
        if penalty != old:
            changes.append({"id": submitted, "late_submission_penalty": penalty})
    if changes:
        book.db.execute(sql.update(table), changes)
    book.db.commit()
