"""Find the one, two or three edits that together pass the cases."""

from purrceptron.selfcheck.locate.cell import Cell
from purrceptron.selfcheck.locate.repair import Repair, Search
from purrceptron.selfcheck.locate.tracer import Tracer
from purrceptron.selfcheck.locate.trial import BUDGET, Trial

_MOST_LEADS = 3
# Neither one fault nor two should wait for all edits of the other sort. In each round, single
# edits get this share of the steps that are left, and the rest go to leads: the strong ones first.
_ROUNDS = [(0.45, True), (0.7, True), (1, False)]


def repairs_from(search: Search, tracer: Tracer) -> list[Repair]:
    """Empty if there are none."""
    trial, followed = tracer.trial, list[Repair]()
    for share, only_strong in _ROUNDS:
        if repair := search.run(int(trial.left * share)):
            return [repair]
        leads = [each for each in search.leads() if each.is_strong or not only_strong]
        for lead in [each for each in leads if each not in followed][:_MOST_LEADS]:
            if trial.left < BUDGET // 16:
                break
            followed.append(lead)
            if repairs := _needed(trial, _after(lead, tracer, further=1)):
                return repairs
    return []


def _after(lead: Repair, tracer: Tracer, further: int) -> list[Repair]:
    """From the lead to an edit that passes the cases, with `further` leads at most between."""
    trial = tracer.trial
    answer = trial.answer_in(lead.source)
    failing = [case for case in trial.short if not trial.outcome(answer, case).is_right]
    if not (failing := failing or trial.long):
        return []
    search = Search(tracer.follow(Cell(lead.source), failing), trial, lead.edit.kind)
    if repair := search.run(min(trial.left * 3 // 5, BUDGET // 4)):
        return [lead, repair]
    for second in search.leads()[:1] if further else []:
        if second.is_strong and (more := _after(second, tracer, further - 1)):
            return [lead, *more]
    return []


def _needed(trial: Trial, repairs: list[Repair]) -> list[Repair]:
    """Without those that the last has made pointless. Empty if two of the rest share a statement,
    since such edits may partly undo each other."""
    needed = [each for each in repairs[:-1] if _is_needed(trial, each, repairs[-1])] + repairs[-1:]
    if len(needed) > 2 and any(each.may_undo for each in needed):
        return []  # one fault above may have been undone in two places
    return needed if len({each.statement.lineno for each in needed}) == len(needed) else []


def _is_needed(trial: Trial, lead: Repair, last: Repair) -> bool:
    before, lines = lead.cell.edited(0, 0, "").split("\n"), last.source.split("\n")
    after = lead.source.split("\n")
    if not len(before) == len(after) == len(lines):
        return True
    # An edit of the indentation changes several statements.
    undone = [
        old if old != new else line for old, new, line in zip(before, after, lines, strict=True)
    ]
    answer = trial.answer_in("\n".join(undone))
    return not all(trial.outcome(answer, case).is_right for case in trial.short)
