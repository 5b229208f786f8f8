"""Where no edits pass all the cases: one that provably mends something."""

import ast
from dataclasses import replace

from purrceptron.selfcheck.compare import Stage
from purrceptron.selfcheck.locate.candidates import Evidence
from purrceptron.selfcheck.locate.cell import targets_of
from purrceptron.selfcheck.locate.digests import is_telling
from purrceptron.selfcheck.locate.edits import kinds
from purrceptron.selfcheck.locate.location import Location
from purrceptron.selfcheck.locate.repair import Repair, Search
from purrceptron.selfcheck.locate.trial import Trial
from purrceptron.selfcheck.locate.wording import located

_MOST_LEADS = 5
# With enough taken out or skipped, any code stops raising or gets some part right.
_AVOIDING = (*kinds.REMOVING, kinds.CONDITION, kinds.PLACE, kinds.TARGET, kinds.UNPACKING)


def partly_mended(search: Search) -> Location | None:
    trial = search.trial
    leads = [each for each in search.leads() if each.is_strong][:_MOST_LEADS]
    for lead in leads:
        if gain := _right_value(search, lead):
            return _located(lead, gain)
    # Any edit of a condition may send a case down the branch that suits it.
    leads = [e for e in leads if e.edit.kind not in _AVOIDING and not _reverses_a_test(e)]
    before = _stages(trial, search.trace.cell.edited(0, 0, "")) if leads else {}
    after = [(lead, _stages(trial, lead.source)) for lead in leads]
    for lead, stages in after:
        if _passes_more(trial, before, stages) and not _is_an_update(lead):
            return _located(lead, "more cases pass")
    formed = [lead for lead, stages in after if min(stages.values()) >= Stage.VALUE]
    # A shape can be mended in several places, and then nothing says which is at fault.
    is_one_place = len({each.statement for each in formed}) == 1
    if is_one_place and min(before.values()) < Stage.VALUE and _is_a_slip(formed[0]):
        return _located(formed[0], "every case gives a result of the right form")
    return None


def _right_value(search: Search, lead: Repair) -> str:
    is_named = lead.evidence is Evidence.NAMED_VALUE and search.is_in_several_cases
    if is_named and not _is_an_update(lead):
        name = lead.cell.text(targets_of(lead.statement)[0])
        return f"`{name}` is right in the cases tried"
    is_sound = lead.edit.kind not in kinds.REMOVING or lead.makes_a_new_value
    return f"`{lead.mends}` is right" if lead.mends and is_sound else ""


def _is_an_update(lead: Repair) -> bool:
    """Of a variable in a loop. On the first pass, which is all that some cases take, zeros make
    many edits agree."""
    loops = [each for each in lead.cell.statements if isinstance(each, ast.For | ast.While)]
    is_in_a_loop = any(lead.statement in ast.walk(each) for each in loops)
    return is_in_a_loop and bool(targets_of(lead.statement))


def _stages(trial: Trial, source: str) -> dict[int, Stage]:
    answer = trial.answer_in(source)
    return {case: trial.outcome(answer, case).stage for case in trial.short}


def _passes_more(trial: Trial, before: dict[int, Stage], after: dict[int, Stage]) -> bool:
    """One case may pass by chance, and so may two whose results are whole numbers."""
    gained = [case for case in before if before[case] < after[case] == Stage.RIGHT]
    is_no_worse = all(after[case] >= before[case] for case in before)
    return (
        is_no_worse and sum(1.5 if is_telling(trial.expected[case]) else 1 for case in gained) >= 3
    )


def _reverses_a_test(lead: Repair) -> bool:
    return isinstance(lead.statement, ast.If) and lead.edit.old in ("==", "!=")


def _is_a_slip(lead: Repair) -> bool:
    """Most edits can give the right form and mean something else, as any scalar fits any shape."""
    is_a_bound = isinstance(lead.statement, ast.For) and lead.edit.kind is kinds.INDEX
    return is_a_bound or lead.edit.kind in (kinds.DISCARDED, *kinds.PLAIN_TO_SEE)


def _located(lead: Repair, gain: str) -> Location:
    """Without the edited line, which may be right only in the cases that it mends."""
    found = located([lead], f"With that mended, {gain}; something else may be wrong too.")
    return replace(found, edit="")
