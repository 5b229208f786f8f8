"""Put the evidence together: where the first doubtful value is made, and which edit mends it."""

import ast
import re
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from purrceptron.selfcheck.lesson import Check
from purrceptron.selfcheck.locate.candidates import Evidence
from purrceptron.selfcheck.locate.cell import Cell, targets_of
from purrceptron.selfcheck.locate.edits.kinds import REMOVING
from purrceptron.selfcheck.locate.follow import Follower
from purrceptron.selfcheck.locate.location import Location
from purrceptron.selfcheck.locate.repair import Repair, Search
from purrceptron.selfcheck.locate.trace import Trace
from purrceptron.selfcheck.locate.trial import BUDGET, Trial
from purrceptron.selfcheck.locate.values import Known
from purrceptron.selfcheck.stamp import cell_of

_MOST_LEADS = 4
_ALL_PASS = "With that one change, every visible case passes."
_MOST_CASES = 3
_PER_NODE, _PER_EVENT, _QUICK_CASE = 8, 40, 2048  # steps
# Edited code must not get the chance to write or delete the wrong file.
_REACHES_OUT = re.compile(
    r"\b(open|os|sys|shutil|pathlib|Path|subprocess|get_ipython|save\w*|to_csv|tofile|plt)\b"
)


def find(
    name: str,
    check: Check,
    namespace: dict[str, Any],
    failing: list[int],
    given: list[str],
    is_brief: bool = False,
) -> Location:
    """`failing` are the visible cases that fail, the one that is shown first. `given` are the
    lines that the lesson gave. `is_brief` where the cause is known, and only its line is wanted."""
    with np.errstate(all="ignore"), suppress(SyntaxError, RecursionError):
        cell = Cell(cell_of(namespace.get(name)))
        if check.efforts and name in (each.name for each in cell.definitions):
            trial = Trial(name, check, namespace, is_brief)
            return _Finder(trial, given).find(cell, failing, is_brief)
    return Location()


class _Finder:
    def __init__(self, trial: Trial, given: list[str]) -> None:
        self.trial, self.given = trial, given
        self.known = {trail.case: Known(trail) for trail in trial.check.trails}

    def find(self, cell: Cell, failing: list[int], is_brief: bool) -> Location:
        traces = self._follow(cell, failing, 1 if is_brief else _MOST_CASES)
        by_values = traces[0].location(is_shown=traces[0].case == failing[0])
        words = [getattr(node, "id", getattr(node, "attr", "")) for node in cell.nodes]
        if _REACHES_OUT.search(" ".join([*words, *self.trial.read])):
            return by_values
        search = self._search(traces)
        if is_brief:
            if repair := search.run(BUDGET // 8):
                return _located(repair, "")
            return by_values if by_values.said else Location()
        return self._repaired(search) or self._partly_mended(search) or by_values

    def _repaired(self, search: Search) -> Location | None:
        """In two rounds, so that neither one fault nor two wait for all edits of the other sort."""
        followed: list[Repair] = []
        for least in (Evidence.NEW_VALUE, Evidence.NONE):
            if repair := search.run(self.trial.left // 2):
                return _located(repair, _ALL_PASS)
            leads = [
                e
                for e in search.leads()
                if (e.evidence >= least or e.is_further) and e not in followed
            ]
            followed += leads[:_MOST_LEADS]
            if found := self._with_more_edits(leads[:_MOST_LEADS]):
                return found
        return None

    def _follow(self, cell: Cell, failing: list[int], count: int = _MOST_CASES) -> list[Trace]:
        """Cases whose values are known, from the failing ones on. Else the quickest that fails."""
        trial = self.trial
        cases = [each for each in dict.fromkeys([*failing, *self.known]) if each in self.known]
        if not cases or cases[0] not in failing:
            cases = [min(failing, key=trial.check.efforts.__getitem__)]
        trial.spend(_PER_NODE * len(cell.nodes))
        follower, traces = Follower(cell, trial.name, trial.namespace), []
        quick = [each for each in cases[1:] if trial.check.efforts[each] <= _QUICK_CASE]
        for case in [cases[0], *quick][:count]:
            run, outcome = follower.follow(partial(trial.outcome, case=case, is_watched=True))
            assert outcome
            trial.spend(_PER_EVENT * len(run.events))
            traces.append(Trace(cell, case, run, outcome, self.known.get(case), self.given))
        return traces

    def _with_more_edits(self, leads: list[Repair]) -> Location | None:
        for lead in leads:
            if self.trial.left < BUDGET // 20:
                break
            if more := self._repairs_after(lead, further=1):
                repairs = [lead, *more]
                needed = [each for each in repairs[:-1] if self._is_needed(each, repairs[-1])]
                return _located_together([*needed, repairs[-1]])
        return None

    def _is_needed(self, lead: Repair, last: Repair) -> bool:
        """A later edit may have made it pointless, by no longer reading what it changed."""
        before, lines = lead.cell.edited(0, 0, "").split("\n"), last.source.split("\n")
        own = slice(lead.statement.lineno - 1, lead.statement.end_lineno)
        if len(before) != len(lines):
            return True
        lines[own] = before[own]
        answer = self.trial.answer_in("\n".join(lines))
        return not all(self.trial.outcome(answer, case).is_right for case in self.trial.short)

    def _repairs_after(self, lead: Repair, further: int) -> list[Repair]:
        """One that passes the cases, after `further` leads at most. Empty if there is none."""
        trial, answer = self.trial, self.trial.answer_in(lead.source)
        failing = [case for case in trial.short if not trial.outcome(answer, case).is_right]
        if not (failing := failing or trial.long):
            return []
        search = self._search(self._follow(Cell(lead.source), failing))
        if repair := search.run(min(trial.left // 2, BUDGET // 4)):
            return [repair]
        for second in search.leads()[:1] if further else []:
            if second.evidence >= Evidence.NEW_VALUE and (more := self._repairs_after(second, 0)):
                return [second, *more]
        return []

    def _partly_mended(self, search: Search) -> Location | None:
        for lead in search.leads():
            # With enough taken out, any code gets some part right.
            mended = "" if lead.edit.kind in REMOVING else lead.mends
            if lead.evidence is Evidence.NAMED_VALUE and search.is_in_several_cases:
                mended = lead.cell.text(targets_of(lead.statement)[0])
            if mended:
                also = f"With that mended, `{mended}` is right; something else is wrong too."
                return _located(lead, also)
        return None

    def _search(self, traces: list[Trace]) -> Search:
        """Some cases hide a fault, as when two sizes are equal or a factor is 0."""

        def order(trace: Trace) -> tuple[bool, int, int]:
            effort = self.trial.check.efforts[trace.case]
            return trace.outcome.is_right, -len(trace.doubted_lines), effort

        return Search(sorted(traces, key=order), self.trial)


def _located_together(repairs: list[Repair]) -> Location:
    lines = [each.statement.lineno for each in repairs]
    # Two edits of one line may partly undo each other.
    alone = [each for each in repairs if lines.count(each.statement.lineno) == 1]
    if not alone:
        return Location(lines[0])
    first = min(alone, key=lambda each: each.statement.lineno)
    if not repairs[1:]:
        return _located(first, _ALL_PASS)
    others = " and ".join(f"line {n}" for n in sorted(set(lines) - {first.statement.lineno}))
    return _located(first, f"Look at {others} too. With these mended, every visible case passes.")


def _located(repair: Repair, details: str) -> Location:
    cell, edit, statement = repair.cell, repair.edit, repair.statement
    line = max(statement.lineno, cell.bytes.count(b"\n", 0, edit.start) + 1)
    old = " ".join(edit.old.split())
    words = edit.kind.words.format(old=old if len(old) < 60 else f"{old[:57]}...")
    return Location(
        line, f"On line {line}, {words}.", True, edit.kind.cause, details, _as_edited(cell, repair)
    )


def _as_edited(cell: Cell, repair: Repair) -> str:
    """The lines that differ, without the brackets that the edit added to be safe."""
    before = {ast.unparse(each) for each in cell.statements}
    after = Cell(repair.source).statements
    changed = [each for each in after if ast.unparse(each) not in before]
    if repair.edit.start < cell.span(repair.statement)[0] or not changed:
        return repair.edit.text
    innermost = max(changed, key=lambda each: each.lineno)
    return ast.unparse(innermost).partition("\n")[0]
