"""Follow an answer through the cases, and find the values of known mistakes in it."""

from functools import partial

from purrceptron.selfcheck.diagnose.catalogue import as_one_of_several
from purrceptron.selfcheck.locate.cell import Cell
from purrceptron.selfcheck.locate.digests import digest_of_all, is_telling
from purrceptron.selfcheck.locate.follow import Follower
from purrceptron.selfcheck.locate.location import Location
from purrceptron.selfcheck.locate.trace import Trace
from purrceptron.selfcheck.locate.trial import Trial
from purrceptron.selfcheck.locate.values import Doubted, Known, is_placeholder
from purrceptron.selfcheck.verdict import cause_in

_MOST_CASES = 3
_PER_NODE, _PER_EVENT, _QUICK_CASE = 8, 40, 2048  # steps


class Tracer:
    def __init__(self, trial: Trial, given: list[str]) -> None:
        self.trial, self.given = trial, given
        self.known = {trail.case: Known(trail) for trail in trial.check.trails}

    def follow(self, cell: Cell, failing: list[int], count: int = _MOST_CASES) -> list[Trace]:
        """Cases whose values are known, from the failing ones on. Else the quickest that fails."""
        efforts = self.trial.check.efforts
        cases = [each for each in dict.fromkeys([*failing, *self.known]) if each in self.known]
        if not cases or cases[0] not in failing:
            cases = [min(failing, key=efforts.__getitem__)]
        quick = [each for each in cases[1:] if efforts[each] <= _QUICK_CASE]
        return self._traces(cell, [cases[0], *quick][:count])

    def lines_of(self, mistake: str | None, cell: Cell) -> list[int]:
        """Where that known mistake starts, and the one statement that makes its value, if any."""
        case, digests = self.trial.check.mistake_values.get(mistake or "", (0, []))
        if not digests:
            return []
        [trace] = self._traces(cell, [case])
        makers = [each for each in trace.own_events if digest_of_all(each.values) in digests]
        makers = [e for e in makers if not is_placeholder(trace.run, trace.run.events.index(e))]
        lines = sorted({each.statement.lineno for each in makers})
        # Later lines may hand the same value on. A count or a zero comes up anywhere.
        if not lines or (lines[1:] and not is_telling(makers[0].values)):
            return []
        return [trace.line_where_it_starts(makers[0]), lines[0]]

    def recognised(self, traces: list[Trace]) -> Location | None:
        """The first known mistake whose values the answer makes, whatever goes wrong later."""
        found = [
            (doubts[0].event.statement.lineno, hint, doubts)
            for hint, signs in self.trial.check.mistake_signs
            if (doubts := _with_signs(traces, signs))
        ]
        if not found:
            return None
        line = min(each[0] for each in found)
        # One mistake may be a part of another. Otherwise the value does not tell them apart.
        fullest = max(len(doubts) for start, _, doubts in found if start == line)
        likeliest = [each for each in found if each[0] == line and len(each[2]) == fullest]
        if len({hint for _, hint, _ in likeliest}) > 1:
            return None
        _, hint, [doubt, *_] = likeliest[0]
        cause, what = cause_in(hint), f"`{doubt.label}`" if doubt.label else "value on the way"
        trace = next(each for each in traces if doubt.event in each.run.events)
        line = trace.line_where_it_starts(doubt.event)
        details = hint[len(cause) :].strip()
        return Location(
            line, f"{as_one_of_several(what)} {cause}", False, cause, details, is_marked=True
        )

    def _traces(self, cell: Cell, cases: list[int]) -> list[Trace]:
        trial, traces = self.trial, []
        trial.spend(_PER_NODE * len(cell.nodes))
        follower = Follower(cell, trial.name, trial.namespace)
        for case in cases:
            run, outcome = follower.follow(partial(trial.outcome, case=case, is_watched=True))
            assert outcome
            trial.spend(_PER_EVENT * len(run.events))
            traces.append(Trace(cell, case, run, outcome, self.known.get(case), self.given))
        return traces


def _with_signs(traces: list[Trace], signs: dict[str, list[list[int]]]) -> list[Doubted]:
    """The values that are a mistake's signs. Empty unless it makes them wherever it gets so far."""
    found: list[Doubted] = []
    for trace in (each for each in traces if str(each.case) in signs):
        made = trace.doubted_values
        shown = [each for each in signs[str(trace.case)] if all(d in made for d in each)]
        if not shown and not trace.has_raised:
            return []
        if shown and not found:
            own = [made[digest] for digest in shown[0]]
            found = [each for each in trace.doubts if any(each is other for other in own)]
    return found
