"""What the page of one question asks for: an answer to show, a mark to save, a rubric to change."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass

from sqlalchemy.orm import Session

from purrceptron.course import Course
from purrceptron.gradebook import claims
from purrceptron.gradebook.book import Sessions, Unavailable, lock
from purrceptron.gradebook.marked import GradedCell, find_cell, having, pending, uses
from purrceptron.gradebook.rubric import read_rubric
from purrceptron.pages.desk.answers import Answers, Outdated, Pile
from purrceptron.pages.desk.likeness import copy_note
from purrceptron.pages.desk.submitters import Submitter, with_names
from purrceptron.pages.desk.view import Json, macros, mark_as_json
from purrceptron.pages.desk.work import with_prose
from purrceptron.pages.page import rendered_comment

_TRIES = 3
_NAMED = 6  # of those who gave an identical answer


@dataclass(frozen=True)
class Move:
    """Where a marker wants to go."""

    to: str  # "unmarked", "following", "preceding" or "here"
    start: str  # the submitted notebook that is open, if any
    having: str  # look only at answers with this item
    tab: str
    marker: str


class Marking:
    def __init__(self, course: Course, sessions: Sessions) -> None:
        self.course, self.sessions = course, sessions
        self.by_cell: dict[str, tuple[Answers, threading.Lock]] = {}

    @contextmanager
    def _answers(self, cell_id: str, refresh: bool) -> Iterator[Answers]:
        with self.sessions.open() as db:
            cell = find_cell(db, cell_id)
        new = Answers(self.course, cell), threading.Lock()
        answers, in_use = self.by_cell.setdefault(cell_id, new)
        with in_use:
            answers.cell = cell
            # It may take seconds, so the gradebook is not locked yet.
            if refresh or not answers.groups:
                with self.sessions.open() as db:
                    answers.refresh(db)
            yield answers

    def prepare(self, cell_id: str) -> None:
        """Read the answers ahead, while the marker is still choosing a question."""
        with self._answers(cell_id, refresh=False):
            pass

    def move(self, cell_id: str, move: Move, refresh: bool) -> Json:
        for attempt in range(_TRIES):
            is_fresh = refresh or attempt > 0
            with suppress(Outdated), self._answers(cell_id, is_fresh) as answers:
                with self.sessions.open() as db:
                    lock(db, cell_id)
                    pile, reply = _take(db, answers, move, is_fresh)
                    if pile is None:
                        return reply | {"answer": None}
                    who = with_names(db, {each.submission: each.student for each in pile[:_NAMED]})
                return reply | {"answer": _shown(answers, pile, who)}
        raise Unavailable("This answer is being graded again. Try once more in a moment.")

    def pulse(self, cell_id: str, submitted: str, tab: str, marker: str) -> Json:
        """Keep a claim, and learn what the other markers have done."""
        with self._answers(cell_id, False) as answers, self.sessions.open() as db:
            lock(db, cell_id)
            taken, key = claims.claimed_by_others(db, cell_id, tab), answers.keys.get(submitted)
            if key and key not in taken:
                claims.claim(db, cell_id, key, tab, marker)
            rubric = rubric_as_json(db, answers.cell, with_uses=True)
            return {"rubric": rubric, **_state(answers, pending(db, cell_id), taken)}


def _take(db: Session, answers: Answers, move: Move, is_fresh: bool) -> tuple[Pile | None, Json]:
    cell = answers.cell
    waiting, taken = pending(db, cell.id), claims.claimed_by_others(db, cell.id, move.tab)
    if not is_fresh and waiting.difference(answers.keys, answers.left_out):
        raise Outdated
    if move.to == "unmarked":
        pile = _next_unmarked(db, answers, move.start, waiting, taken)
    else:
        pile = _browse(db, answers, move)
    reply = {"rubric": rubric_as_json(db, cell, is_fresh), **_state(answers, waiting, taken)}
    if pile is None:
        if move.to == "unmarked" and not is_fresh and waiting & answers.left_out:
            raise Outdated
        if move.to == "unmarked":
            claims.let_go(db, move.tab)
        return None, reply
    key = answers.keys[pile[0].submitted]
    if key in taken:
        claims.let_go(db, move.tab)
    else:
        claims.claim(db, cell.id, key, move.tab, move.marker)
    return pile, reply | {"open_at": taken.get(key)}


def _next_unmarked(
    db: Session, answers: Answers, start: str, waiting: set[str], taken: dict[str, str]
) -> Pile | None:
    if not (key := answers.next_free(waiting, taken, answers.keys.get(start, ""))):
        return None
    piles = [pile for pile in answers.piles(db, key) if pile[0].is_pending]
    return min(piles, key=lambda pile: _holds(pile, start))


def _holds(pile: Pile, submitted: str) -> bool:
    return any(each.submitted == submitted for each in pile)


def _browse(db: Session, answers: Answers, move: Move) -> Pile | None:
    """Marked or not. None at either end."""
    here, step = answers.keys.get(move.start), -1 if move.to == "preceding" else 1
    if move.to == "here":
        piles = answers.piles(db, here) if here else []
        return next((pile for pile in piles if _holds(pile, move.start)), None)
    wanted = having(db, answers.cell.id, move.having) if move.having else answers.keys.keys()
    keys = list(answers.groups)[::step]
    for key in keys[keys.index(here) if here else 0 :]:
        if key != here and not any(each in wanted for each in answers.groups[key]):
            continue
        piles = answers.piles(db, key)[::step]
        passed = [n + 1 for n, pile in enumerate(piles) if _holds(pile, move.start)]
        for pile in piles[max(passed, default=0) :]:
            if pile[0].submitted in wanted:
                return pile
    return None


def _state(answers: Answers, waiting: set[str], taken: dict[str, str]) -> Json:
    due = waiting & answers.keys.keys()
    return {
        "total": len(answers.keys),
        "waiting": len(due),
        "to_read": len({answers.keys[each] for each in due}),
        "left_out": len(waiting) - len(due),
        "others": sorted(set(taken.values())),
    }


def rubric_as_json(db: Session, cell: GradedCell, with_uses: bool) -> Json:
    """Counting the items' uses reads the whole class, so it is not done for each key."""
    rubric = read_rubric(db, cell.id)
    items = [{**asdict(item), "html": rendered_comment(item.comment)} for item in rubric.items]
    if with_uses:
        counts = uses(db, cell.id)
        items = [{**item, "uses": counts[item["id"]]} for item in items]
    return {"items": items, "counts_down": rubric.counts_down, "points": cell.points}


def _shown(answers: Answers, pile: Pile, who: list[Submitter]) -> Json:
    course, cell, question, first = answers.course, answers.cell, answers.question, pile[0]
    result = answers.result_of(first)
    work, key = answers.work_of(result), answers.keys[first.submitted]
    is_held = first.is_pending and cell.name in result.held.get(cell.notebook, [])
    text = "\n".join(each.source for each in work.own)
    html = macros().answer(
        people=who,
        count=len(pile),
        twins=len(answers.groups[key]) - len(pile),
        own=with_prose(course, result, work.own),
        elsewhere=with_prose(course, result, work.elsewhere),
        is_blank=first.auto is not None,
        has_files=bool(result.others_digest),
        copy=copy_note(text, question.model, f"{question.asked} {question.given}"),
        reasons=result.review if is_held else [],
        is_changed=first.decision.waits and first.mark is not None,
        is_replaced=answers.digests.of(first.student) != result.digests,
        lesson=cell.lesson,
    )
    return {"html": html, "student": who[0].address(cell.lesson), **mark_as_json(pile)}
