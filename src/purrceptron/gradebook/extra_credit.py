"""Extra credit, which nbgrader adds into a cell's score."""

from nbgrader.api import Grade
from sqlalchemy.orm import Session

from purrceptron.gradebook.book import graded_cells, notebooks_of

ExtraCredit = dict[tuple[str, str], float]  # by the submitted notebook's id and the cell's name


def read_extra_credit(db: Session | None, lesson: str) -> ExtraCredit:
    if db is None:
        return {}
    names = {cell.id: cell.name for each in notebooks_of(db, lesson) for cell in graded_cells(each)}
    rows = db.query(Grade.notebook_id, Grade.cell_id, Grade.extra_credit)
    rows = rows.filter(Grade.cell_id.in_(names), Grade.extra_credit != 0)
    return {(submitted, names[cell]): extra for submitted, cell, extra in rows}
