"""Find a lesson's rows in the gradebook, and write rows in bulk."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple
from uuid import uuid4

import sqlalchemy as sql
from sqlalchemy.orm import Session

from purrceptron.gradebook.tables import (
    ASSIGNMENT,
    CELL,
    GRADE,
    GRADE_CELL,
    NOTEBOOK,
    SUBMISSION,
    SUBMITTED,
    TASK_CELL,
)

FEW = 100  # students, whom a query can name one by one
# The condition that staff gave a grade its score or extra credit.
HAS_MARK = GRADE.c.manual_score.is_not(None) | (GRADE.c.extra_credit != 0)
# A cell's points and cell_type are in one of two tables, and a solution cell has neither.
CELLS = CELL.outerjoin(GRADE_CELL, GRADE_CELL.c.id == CELL.c.id).outerjoin(
    TASK_CELL, TASK_CELL.c.id == CELL.c.id
)
POINTS = sql.func.coalesce(GRADE_CELL.c.max_score, TASK_CELL.c.max_score)
_CELL_TYPE = sql.func.coalesce(GRADE_CELL.c.cell_type, TASK_CELL.c.cell_type)

Values = dict[str, Any]  # of one row, by column


class CellRow(NamedTuple):
    id: str
    name: str
    type: str
    points: float
    cell_type: str


@dataclass(frozen=True)
class NotebookRow:
    id: str
    name: str
    kernelspec: str | None
    assignment_id: str
    due: datetime | None  # UTC
    cells: list[CellRow]

    @property
    def graded_cells(self) -> list[CellRow]:
        return self._of_type("GradeCell") + self._of_type("TaskCell")

    @property
    def commented_cells(self) -> list[CellRow]:
        """Those that nbgrader keeps a comment for."""
        return self._of_type("SolutionCell") + self._of_type("TaskCell")

    @property
    def points(self) -> dict[str, float]:
        return {cell.name: cell.points for cell in self.graded_cells}

    def _of_type(self, wanted: str) -> list[CellRow]:
        return [cell for cell in self.cells if cell.type == wanted]


def notebooks_of(db: Session, lesson: str) -> list[NotebookRow]:
    columns = NOTEBOOK.c["id", "name", "kernelspec", "assignment_id"]
    query = sql.select(*columns, ASSIGNMENT.c.duedate.label("due")).join_from(NOTEBOOK, ASSIGNMENT)
    rows = db.execute(query.where(ASSIGNMENT.c.name == lesson).order_by(NOTEBOOK.c.name)).all()
    return [NotebookRow(**row._mapping, cells=_cells_of(db, row.id)) for row in rows]


def _cells_of(db: Session, notebook_id: str) -> list[CellRow]:
    query = sql.select(*CELL.c["id", "name", "type"], POINTS, _CELL_TYPE).select_from(CELLS)
    return list(map(CellRow._make, db.execute(query.where(CELL.c.notebook_id == notebook_id))))


def submitted_query(notebook: NotebookRow, *columns: Any) -> Any:
    """A row for each who submitted the notebook: the student, its own id, and these columns."""
    query = sql.select(SUBMISSION.c.student_id, SUBMITTED.c.id, *columns)
    return query.join_from(SUBMISSION, SUBMITTED).where(
        SUBMISSION.c.assignment_id == notebook.assignment_id,
        SUBMITTED.c.notebook_id == notebook.id,
    )


def if_few(column: Any, values: Collection[str]) -> Any:
    """A condition that only saves time: it lets every row through, unless the values are few."""
    return column.in_(values) if 0 < len(values) <= FEW else sql.true()


def has_table(db: Session, table: sql.Table) -> bool:
    """A gradebook lacks ours until we have written to it."""
    return sql.inspect(db.connection()).has_table(table.name)


def new_id() -> str:
    return uuid4().hex


def insert_rows(db: Session, table: sql.Table, rows: Sequence[Values]) -> None:
    if rows:
        db.execute(sql.insert(table), rows)


def update_rows(db: Session, table: sql.Table, rows: Sequence[Values]) -> None:
    """Each row has its `id`, and the same columns to set."""
    if rows:
        values = [{("row" if k == "id" else k): v for k, v in row.items()} for row in rows]
        db.execute(sql.update(table).where(table.c.id == sql.bindparam("row")), values)


def replace_rows(db: Session, table: sql.Table, rows: Sequence[Values]) -> None:
    """Each takes the place of the row with its `id`, if there is one."""
    if rows:
        ids = [{"row": row["id"]} for row in rows]
        db.execute(sql.delete(table).where(table.c.id == sql.bindparam("row")), ids)
        db.execute(sql.insert(table), rows)
