"""Open nbgrader's gradebook: to write, only to read, or for a server."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from sqlalchemy.orm import Session

from purrceptron.course import Course, Problem
from purrceptron.gradebook.rows import has_table
from purrceptron.gradebook.tables import ASSIGNMENT, CELL, CLAIMS, GRADE, NBGRADERS, OURS, RECORDED


class Book:
    """A session, with the methods of nbgrader's Gradebook. Only those import nbgrader."""

    def __init__(self, course: Course, db: Session) -> None:
        self.course, self.db = course, db

    def __getattr__(self, name: str) -> Any:
        return getattr(self._nbgraders, name)

    @cached_property
    def _nbgraders(self) -> Any:
        book = _set_up(self.course)
        book.db = self.db
        return book


@contextmanager
def open_gradebook(course: Course) -> Iterator[Book]:
    """Makes the file and the tables that are missing."""
    with _session(course) as db:
        present = set(sql.inspect(db.get_bind()).get_table_names())
        if not present.issuperset(NBGRADERS.tables):
            _set_up(course)
        if not present.issuperset(OURS.tables):
            OURS.create_all(db.get_bind())
        yield Book(course, db)


def _set_up(course: Course) -> Any:
    """Let nbgrader make its tables, and the course's row. Gives its Gradebook, closed."""
    from alembic.runtime.migration import MigrationContext
    from alembic.script import ScriptDirectory
    from nbgrader import api

    # Left to itself, nbgrader would run `alembic`, which need not be on the PATH.
    with _session(course) as db, db.begin():
        migrations = MigrationContext.configure(db.connection())
        if not has_table(db, ASSIGNMENT) and not migrations.get_current_revision():
            migrations.stamp(ScriptDirectory(str(Path(api.__file__).with_name("alembic"))), "head")
    with api.Gradebook(course.db_url, course.settings["course_id"] or "default_course") as book:
        return book


@contextmanager
def read_gradebook(course: Course) -> Iterator[Session | None]:
    """Makes no file, table or row, as nbgrader's own class would. None if there is no gradebook."""
    if course.gradebook_file and not course.gradebook_file.exists():
        yield None
        return
    with _session(course) as db:
        yield db if has_table(db, ASSIGNMENT) else None


@contextmanager
def _session(course: Course) -> Iterator[Session]:
    engine = _engine(course)
    try:
        with _as_problem(), Session(engine) as db:
            yield db
    finally:
        engine.dispose()


class Unavailable(Problem):
    """The gradebook cannot be used now. The same request may work later."""


class Sessions:
    """For a server, which uses the gradebook often and briefly. It makes no file or table."""

    def __init__(self, course: Course) -> None:
        self.file, self.inode = course.gradebook_file, 0
        self.engine = _engine(course, pool_use_lifo=True, pool_pre_ping=True)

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


def _engine(course: Course, **options: Any) -> sql.Engine:
    engine = sql.create_engine(course.db_url, **options)
    if course.gradebook_file:
        sql.event.listen(engine, "connect", _keep_more_in_memory)
    return engine


def _keep_more_in_memory(connection: Any, _: Any) -> None:
    """Ids are random, so any few rows are spread over the whole file. The size is in KiB."""
    connection.execute("PRAGMA cache_size = -32768")


def lock(db: Session, cell_id: str) -> None:
    """Until the transaction ends, nobody else can mark this cell, or enter a result for it."""
    # In SQLite any write locks the whole file. A database server locks rows.
    db.execute(sql.update(CELL).where(CELL.c.id == cell_id).values(name=CELL.c.name))
    if db.get_bind().dialect.name != "sqlite":
        graded = sql.select(GRADE.c.notebook_id).where(GRADE.c.cell_id == cell_id)
        db.execute(sql.select(RECORDED.c.id).where(RECORDED.c.id.in_(graded)).with_for_update())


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
