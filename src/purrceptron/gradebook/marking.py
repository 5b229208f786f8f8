"""Give marks and change rubrics. Scores and comments go into nbgrader's own fields.

Each change says what it replaces, and is refused if that is no longer there. Sending one twice
does no harm, so a desk that lost the reply can ask again.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime

import sqlalchemy as sql
from sqlalchemy.orm import Session

from purrceptron.course import Problem
from purrceptron.gradebook.book import lock
from purrceptron.gradebook.marked import Decision, GradedCell, Marked, read_marked
from purrceptron.gradebook.rows import Values, replace_rows, update_rows
from purrceptron.gradebook.rubric import (
    ADJUSTMENT,
    Item,
    Rubric,
    grades_query,
    items_behind,
    points_behind,
    read_rubric,
)
from purrceptron.gradebook.tables import COMMENT, GIVEN, GRADE, RECORDED, RUBRICS

MAX_ITEMS, MAX_COMMENT = 50, 10_000


class Conflict(Problem):
    """What a change was made on has changed since."""


def now() -> datetime:
    """As nbgrader stores times."""
    return datetime.now(UTC).replace(tzinfo=None)


def give(
    db: Session,
    cell: GradedCell,
    seen: Mapping[str, str],
    was: Decision,
    wanted: Decision,
    marker: str,
) -> list[Marked]:
    """To all of these submitted notebooks or to none. `seen` has what was shown of each."""
    lock(db, cell.id)
    rubric, found = read_rubric(db, cell.id), read_marked(db, cell, seen)
    if not found or {each.submitted: each.seen for each in found} != seen:
        raise Conflict("The work or its points changed while you had it open.")
    if len(rubric.chosen(wanted.items)) < len(set(wanted.items)):
        raise Conflict("An item that you chose has been removed from the rubric.")
    was, wanted = _tidied(was, rubric), _tidied(wanted, rubric)
    due = [each for each in found if each.decision != wanted]
    for each in (each for each in due if each.decision != was):
        who = each.marker or "Someone else"
        raise Conflict(f"{who} changed this mark while you had it open.")
    if due and replace(wanted, comment="") != replace(was, comment=""):
        _write_scores(db, cell, rubric, due, wanted, marker)
    if due and wanted.comment != was.comment:
        _write_comment(db, cell, due, wanted.comment)
    return read_marked(db, cell, seen)


def _tidied(decision: Decision, rubric: Rubric) -> Decision:
    """As it reads once it is stored."""
    if items := tuple(item.id for item in rubric.chosen(decision.items)):
        return replace(decision, items=items, score=None)
    return replace(decision, items=(), adjustment=0)


def _write_scores(
    db: Session, cell: GradedCell, rubric: Rubric, due: list[Marked], wanted: Decision, marker: str
) -> None:
    if wanted.score is not None and not wanted.waits and not 0 <= wanted.score <= cell.points:
        raise Problem(f"A score here is from 0 to {cell.points:g}, and not {wanted.score:g}.")
    grades, given = [], []
    for each in due:
        # An undone review goes back to the points that the old mark was for.
        decided = each.bases.decided.get(cell.name) if wanted.waits else None
        points = decided.points if decided else cell.points
        score = wanted.score
        if wanted.items:
            score = rubric.score(wanted.items, wanted.adjustment, points)
        waits = wanted.waits or (score is None and _is_held_again(each, cell))
        if waits and score is None and each.auto is not None:
            score = _pin(db, each, cell)
        grades.append(
            {
                "id": each.id,
                "manual_score": score,
                "extra_credit": wanted.extra or None,
                "needs_manual_grade": waits or (score is None and each.auto is None),
            }
        )
        given.append(_given(each.id, score, points, wanted, marker))
    update_rows(db, GRADE, grades)
    replace_rows(db, GIVEN, given)
    listed = _as_markdown(rubric.chosen(wanted.items), wanted.adjustment)
    _copy_for_formgrader(db, cell, {each.submitted: listed for each in due})


def _is_held_again(marked: Marked, cell: GradedCell) -> bool:
    """Taking away the mark that settled a hold must not let the doubted score stand."""
    basis = marked.bases.shown.get(cell.name)
    is_held = basis is not None and basis.is_held and marked.bases.released != basis.work
    return is_held and marked.mark is not None


def _pin(db: Session, marked: Marked, cell: GradedCell) -> float | None:
    bases = replace(marked.bases, pinned=list({*marked.bases.pinned, cell.name}))
    update_rows(db, RECORDED, [{"id": marked.submitted, "answers": bases.as_text()}])
    return marked.auto


def _given(
    grade: str, score: float | None, points: float, decision: Decision, marker: str
) -> Values:
    return {
        "id": grade,
        "score": score,
        "points": points,
        "ticked": " ".join(decision.items),
        "adjustment": decision.adjustment,
        "marker": marker,
        "time": now(),
    }


def sign(db: Session, cell: GradedCell, marked: Marked, marker: str) -> None:
    """Record who let a score stand as it was."""
    replace_rows(db, GIVEN, [_given(marked.id, marked.mark, cell.points, marked.decision, marker)])


def _write_comment(db: Session, cell: GradedCell, due: list[Marked], comment: str) -> None:
    _require_short(comment)
    theirs = COMMENT.c.notebook_id.in_([each.submitted for each in due])
    update = sql.update(COMMENT).where(COMMENT.c.cell_id == cell.comment_id, theirs)
    if db.connection().execute(update.values(manual_comment=comment or None)).rowcount < len(due):
        raise Problem(f"The gradebook has no place for a comment on {cell.name}.")


def _require_short(comment: str) -> None:
    if len(comment) > MAX_COMMENT:
        raise Problem(f"A comment can have {MAX_COMMENT:,} characters. Shorten it.")


def _as_markdown(items: Sequence[Item], adjustment: float) -> str | None:
    every = [*items, Item("", adjustment, ADJUSTMENT)] if items and adjustment else items
    return "\n".join(f"- ({item.points:+g}) {item.comment}" for item in every) or None


def _copy_for_formgrader(db: Session, cell: GradedCell, texts: Mapping[str, str | None]) -> None:
    """It shows `auto_comment` in an empty comment box."""
    is_it = (COMMENT.c.cell_id == cell.comment_id) & (COMMENT.c.notebook_id == sql.bindparam("of"))
    if rows := [{"of": submitted, "auto_comment": text} for submitted, text in texts.items()]:
        db.execute(sql.update(COMMENT).where(is_it), rows)


def change_item(db: Session, cell: GradedCell, was: Item | None, wanted: Item | None) -> int:
    """Add, edit or remove one. Gives the number of answers whose score that changes."""
    if not (item := was or wanted) or (wanted and wanted.id != item.id) or not item.id.isalnum():
        raise Problem("That is not an item of a rubric.")
    lock(db, cell.id)
    old = read_rubric(db, cell.id)
    stored = next(iter(old.chosen([item.id])), None)
    if stored == wanted:
        return 0
    if stored != was:
        now_is = f"It is now: ({stored.points:+g}) {stored.comment}" if stored else "It is gone."
        raise Conflict(f"Someone else changed this item while you had it open. {now_is}")
    changed = [wanted if each == was else each for each in old.items] + ([] if was else [wanted])
    new = replace(old, items=tuple(each for each in changed if each))
    if wanted:
        _require_sound(wanted, new, cell)
    if wanted and not old.items:
        new = replace(new, counts_down=old.counts_down if not wanted.points else wanted.points < 0)
    return _change_rubric(db, cell, old, new)


def _require_sound(item: Item, rubric: Rubric, cell: GradedCell) -> None:
    _require_short(item.comment)
    if not item.comment.strip():
        raise Problem("An item needs a comment, which tells the student what it is for.")
    if abs(item.points) > cell.points:
        raise Problem(f"The question has {cell.points:g} points, so no item can have more.")
    if len(rubric.items) > MAX_ITEMS:
        raise Problem(f"A rubric can have {MAX_ITEMS} items. Use a free comment instead.")


def change_direction(db: Session, cell: GradedCell, counts_down: bool) -> int:
    lock(db, cell.id)
    old = read_rubric(db, cell.id)
    return _change_rubric(db, cell, old, replace(old, counts_down=counts_down))


def _change_rubric(db: Session, cell: GradedCell, old: Rubric, new: Rubric) -> int:
    """Work out again every mark that rests on it. One that awaits a review still does."""
    replace_rows(db, RUBRICS, [{"id": cell.id, "rubric": new.as_text()}])
    grades, given, texts = [], [], {}
    for row in db.execute(grades_query(cell.id).where(GIVEN.c.ticked != "")).all():
        if not (before := items_behind(row, old, cell.points)):
            # It has another score by now, which no later change may take for the items' sum.
            given.append({"id": row.id, "score": row.score, "ticked": ""})
            continue
        ids = [item.id for item in before]
        after = new.chosen(ids)
        score = new.score(ids, row.adjustment, points_behind(row, cell.points))
        if score != row.manual_score:
            # An answer that has lost its only item is to be looked at again.
            is_pending = row.needs_manual_grade or score is None
            grades.append({"id": row.id, "manual_score": score, "needs_manual_grade": is_pending})
        if score != row.manual_score or after != before:
            given.append({"id": row.id, "score": score, "ticked": " ".join(i.id for i in after)})
            texts[row.notebook_id] = _as_markdown(after, row.adjustment)
    update_rows(db, GRADE, grades)
    update_rows(db, GIVEN, given)
    _copy_for_formgrader(db, cell, texts)
    return len(grades)
