"""Who has which answer open. It is in the gradebook, as each marker may have their own server."""

from datetime import timedelta

import sqlalchemy as sql
from sqlalchemy.orm import Session

from purrceptron.gradebook.marking import now
from purrceptron.gradebook.tables import CLAIMS

# An open desk renews its claim. A browser lets a tab in the background do that once a minute.
LASTS = timedelta(minutes=2)


def claimed_by_others(db: Session, cell_id: str, tab: str) -> dict[str, str]:
    """The marker, by answer."""
    query = sql.select(CLAIMS.c.answer, CLAIMS.c.marker)
    query = query.where(CLAIMS.c.cell_id == cell_id, CLAIMS.c.id != tab, CLAIMS.c.until > now())
    return {row.answer: row.marker for row in db.execute(query)}


def claim(db: Session, cell_id: str, answer: str, tab: str, marker: str) -> None:
    """In place of the tab's last."""
    let_go(db, tab)
    values = {"cell_id": cell_id, "answer": answer, "marker": marker, "until": now() + LASTS}
    db.execute(sql.insert(CLAIMS).values(id=tab, **values))


def let_go(db: Session, tab: str) -> None:
    db.execute(sql.delete(CLAIMS).where((CLAIMS.c.id == tab) | (CLAIMS.c.until < now())))
