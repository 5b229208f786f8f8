"""Open nbgrader's gradebook, and find a lesson's rows in it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from nbgrader import api

from purrceptron.course import Course, Problem

# Which result each submission's rows came from. It is written in the same transaction as they are.
RECORDED = sql.Table(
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
        RECORDED.create(connection, checkfirst=True)
    engine.dispose()


def find_notebook(book: Any, lesson: str) -> Any:
    query = book.db.query(api.Notebook).join(api.Assignment)
    return query.filter(api.Assignment.name == lesson, api.Notebook.name == lesson).one_or_none()


def submissions(book: Any, notebook: Any, *columns: Any) -> Any:
    query = book.db.query(api.SubmittedAssignment.student_id, *columns)
    query = query.select_from(api.SubmittedAssignment).join(api.SubmittedNotebook)
    query = query.outerjoin(RECORDED, RECORDED.c.id == api.SubmittedNotebook.id)
    return query.filter(
        api.SubmittedAssignment.assignment_id == notebook.assignment_id,
        api.SubmittedNotebook.notebook_id == notebook.id,
    )
