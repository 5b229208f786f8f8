"""Rubrics, and the items of them that each answer was given. Nothing here writes."""

import json
from collections.abc import Collection
from dataclasses import asdict, dataclass
from math import fsum
from typing import Any

import sqlalchemy as sql
from sqlalchemy.orm import Session

from purrceptron.gradebook.rows import has_table, if_few, notebooks_of, submitted_query
from purrceptron.gradebook.tables import GIVEN, GRADE, RUBRICS, SUBMISSION

ADJUSTMENT = "Adjusted for this answer."


@dataclass(frozen=True, slots=True)
class Item:
    id: str  # empty for an adjustment, which belongs to one answer and to no rubric
    points: float  # negative if it takes points off
    comment: str  # Markdown, for the student


@dataclass(frozen=True)
class Rubric:
    items: tuple[Item, ...] = ()
    counts_down: bool = False  # from full marks, and not up from 0

    def chosen(self, ids: Collection[str]) -> tuple[Item, ...]:
        return tuple(item for item in self.items if item.id in ids)

    def score(self, ids: Collection[str], adjustment: float, points: float) -> float | None:
        """Between 0 and the cell's points. None without any item."""
        if not (items := self.chosen(ids)):
            return None
        start = points if self.counts_down else 0
        total = fsum([start, adjustment, *(item.points for item in items)])
        return round(min(max(total, 0), points), 6)

    def as_text(self) -> str:
        return json.dumps({"format": 1, **asdict(self)})


def read_rubric(db: Session, cell_id: str) -> Rubric:
    text = db.scalar(sql.select(RUBRICS.c.rubric).where(RUBRICS.c.id == cell_id))
    if text is None:
        return Rubric()
    stored = json.loads(text)
    return Rubric(tuple(Item(**each) for each in stored["items"]), stored["counts_down"])


def grades_query(cell_id: str) -> sql.Select[Any]:
    """A cell's grades, each with how the desk came to its score, if it did."""
    given = [column for column in GIVEN.c if column.name != "id"]
    both = GRADE.outerjoin(GIVEN, GIVEN.c.id == GRADE.c.id)
    return sql.select(GRADE, *given).select_from(both).where(GRADE.c.cell_id == cell_id)


def points_behind(row: Any, points: float) -> float:
    """A mark that awaits a review stays out of the points that it was given for."""
    return float(row.points if row.needs_manual_grade else points)


def items_behind(row: Any, rubric: Rubric, points: float) -> tuple[Item, ...]:
    """For a row of `grades_query`. None, unless they add up to its score."""
    if not row.ticked or row.score != row.manual_score:
        return ()
    ids = row.ticked.split()
    adds_up = rubric.score(ids, row.adjustment, points_behind(row, points)) == row.manual_score
    return rubric.chosen(ids) if adds_up else ()


def applied_items(
    db: Session | None, lesson: str, only: Collection[str] = ()
) -> dict[str, dict[tuple[str, str], tuple[Item, ...]]]:
    """The items behind each mark: by student, then by notebook and cell, in the rubric's order.

    nbgrader's `manual_comment` holds the free comment alone, never an item's, so show both. (The
    items are copied to `auto_comment`, for Formgrader. Do not show that as well.) A mark has no
    items while it awaits a review, or once Formgrader has given it another score. An adjustment
    comes last, as an item with an empty id. With `only`, other students may be left out.
    """
    applied: dict[str, dict[tuple[str, str], tuple[Item, ...]]] = {}
    if db is None or not has_table(db, GIVEN):
        return applied
    for notebook in notebooks_of(db, lesson):
        rubrics = [(cell, read_rubric(db, cell.id)) for cell in notebook.graded_cells]
        if not (rubrics := [(cell, rubric) for cell, rubric in rubrics if rubric.items]):
            continue
        query = submitted_query(notebook).where(if_few(SUBMISSION.c.student_id, only))
        students = {submitted: student for student, submitted in db.execute(query)}
        for cell, rubric in rubrics:
            grades = grades_query(cell.id).where(if_few(GRADE.c.notebook_id, students))
            for row in db.execute(grades.where(GIVEN.c.ticked != "")):
                items = items_behind(row, rubric, cell.points)
                if items and not row.needs_manual_grade and row.notebook_id in students:
                    items += (Item("", row.adjustment, ADJUSTMENT),) if row.adjustment else ()
                    of_student = applied.setdefault(students[row.notebook_id], {})
                    of_student[notebook.name, cell.name] = items
    return applied
