"""Open nbgrader's gradebook, to write or only to read, and find a lesson's rows in it."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from nbgrader import api
from sqlalchemy.orm import Session

from purrceptron.course import Course, Problem

FEW = 100  # students, whom a query can name one by one
_OURS = sql.MetaData()
# Which result each notebook's rows came from. It is written in the same transaction as they are.
RECORDED = sql.Table(
    "purrceptron_recorded",
    _OURS,
    sql.Column("id", sql.String(32), primary_key=True),  # of the submitted notebook
    sql.Column("stamp", sql.String(32)),
    sql.Column("answers", sql.Text),  # what its marks rest on; see basis.py
)
# The late penalties that were worked out. Any other was set by hand.
PENALTIES = sql.Table(
    "purrceptron_penalty",
    _OURS,
    sql.Column("id", sql.String(32), primary_key=True),  # of the submitted notebook
    sql.Column("penalty", sql.Float),
)
RUBRICS = sql.Table(
    "purrceptron_rubric",
    _OURS,
    sql.Column("id", sql.String(32), primary_key=True),  # of the cell
    sql.Column("rubric", sql.Text),  # see rubric.py
)
# How the desk came to a grade's score. It says nothing once the grade has another score.
GIVEN = sql.Table(
    "purrceptron_given",
    _OURS,
    sql.Column("id", sql.String(32), primary_key=True),  # of the grade
    sql.Column("score", sql.Float),
    sql.Column("points", sql.Float),  # what the cell was worth
    sql.Column("ticked", sql.Text),  # the ids of rubric items, with spaces between
    sql.Column("adjustment", sql.Float),
    sql.Column("marker", sql.Text),
    sql.Column("time", sql.DateTime),  # UTC
)
# The answer that each open desk is on.
CLAIMS = sql.Table(
    "purrceptron_claim",
    _OURS,
    sql.Column("id", sql.String(32), primary_key=True),  # of the browser's tab
    sql.Column("cell_id", sql.String(32)),
    sql.Column("answer", sql.String(32)),  # a digest, the same for identical answers
    sql.Column("marker", sql.Text),
    sql.Column("until", sql.DateTime),  # UTC
)


@contextmanager
def open_gradebook(course: Course) -> Iterator[Any]:
    with _as_problem():
        _create(course.db_url)
        with api.Gradebook(course.db_url, course.settings["course_id"] or "default_course") as book:
            yield book


@contextmanager
def read_gradebook(course: Course) -> Iterator[Session | None]:
    """Makes no file, table or row, as nbgrader's own class would. None if there is no gradebook."""
    if course.gradebook_file and not course.gradebook_file.exists():
        yield None
        return
    engine = sql.create_engine(course.db_url)
    try:
        with _as_problem(), Session(engine, autoflush=False) as session:
            yield session if sql.inspect(engine).has_table("assignment") else None
    finally:
        engine.dispose()


class Unavailable(Problem):
    """The gradebook cannot be used now. The same request may work later."""


class Sessions:
    """For a server, which uses the gradebook often and briefly. It makes no file or table."""

    def __init__(self, course: Course) -> None:
        self.file, self.inode = course.gradebook_file, 0
        self.engine = sql.create_engine(course.db_url, pool_use_lifo=True, pool_pre_ping=True)
        if self.file:
            sql.event.listen(self.engine, "connect", _keep_more_in_memory)

    @contextmanager
    def open(self) -> Iterator[Session]:
        """What was written is committed at the end, or not at all."""
        nothing = Unavailable("There is nothing to mark yet. Run `purrceptron grade` first.")
        if self.file and not self.file.exists():
            raise nothing
        # A file that was restored from a backup is not the one that is open.
        if self.file and self.inode != (inode := self.file.stat().st_ino):
            self.engine.dispose()
            self.inode = inode
        with _as_problem(), Session(self.engine, autoflush=False) as db, db.begin():
            if not has_table(db, CLAIMS):
                raise nothing
            yield db


def _keep_more_in_memory(connection: Any, _: Any) -> None:
    """One cell's grades are spread over the whole table. The size is in KiB."""
    connection.execute("PRAGMA cache_size = -32768")


def lock(db: Session, cell_id: str) -> None:
    """Until the transaction ends, nobody else can mark this cell, or enter a result for it."""
    cell, grade = api.BaseCell.__table__, api.Grade.__table__
    # In SQLite any write locks the whole file. A database server locks rows.
    db.execute(sql.update(cell).where(cell.c.id == cell_id).values(name=cell.c.name))
    if db.get_bind().dialect.name != "sqlite":
        graded = sql.select(grade.c.notebook_id).where(grade.c.cell_id == cell_id)
        db.execute(sql.select(RECORDED.c.id).where(RECORDED.c.id.in_(graded)).with_for_update())


def update_rows(db: Session, table: Any, rows: list[dict[str, Any]]) -> None:
    """Each row has its `id`, and the same columns to set."""
    if rows:
        values = [{("row" if k == "id" else k): v for k, v in row.items()} for row in rows]
        db.execute(sql.update(table).where(table.c.id == sql.bindparam("row")), values)


@contextmanager
def _as_problem() -> Iterator[None]:
    try:
        yield
    except sql.exc.DBAPIError as error:
        cure = "Free the disk, close other programs that hold it, or restore it"
        if "no such" in str(error.orig):
            cure = "If it is from an older nbgrader, run `nbgrader db upgrade`"
        raise Unavailable(
            f"The gradebook cannot be used: {error.orig}. {cure}; then run this again."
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
        _OURS.create_all(connection)
    engine.dispose()


def notebooks_of(db: Session, lesson: str) -> list[Any]:
    query = db.query(api.Notebook).join(api.Assignment).filter(api.Assignment.name == lesson)
    return list(query.order_by(api.Notebook.name))


def graded_cells(notebook: Any) -> list[Any]:
    return [*notebook.grade_cells, *notebook.task_cells]


def submissions(db: Session, notebook: Any, *columns: Any, only: Collection[str] = ()) -> Any:
    """Everyone's, unless `only` has a few students."""
    query = db.query(api.SubmittedAssignment.student_id, *columns)
    query = query.select_from(api.SubmittedAssignment).join(api.SubmittedNotebook)
    if 0 < len(only) <= FEW:
        query = query.filter(api.SubmittedAssignment.student_id.in_(only))
    return query.filter(
        api.SubmittedAssignment.assignment_id == notebook.assignment_id,
        api.SubmittedNotebook.notebook_id == notebook.id,
    )


def has_table(db: Session, table: sql.Table) -> bool:
    """A gradebook lacks one of ours until we have written to it."""
    return sql.inspect(db.connection()).has_table(table.name)


def our_rows(db: Session, table: sql.Table, notebook: Any) -> dict[str, Any]:
    """By the id of the submitted notebook."""
    if not has_table(db, table):
        return {}
    ours = sql.select(table).join(api.SubmittedNotebook, api.SubmittedNotebook.id == table.c.id)
    rows = db.execute(ours.where(api.SubmittedNotebook.notebook_id == notebook.id))
    return {row.id: row for row in rows}


def has_mark() -> Any:
    """The condition that staff gave a grade its score or extra credit."""
    return api.Grade.manual_score.is_not(None) | (api.Grade.extra_credit != 0)
