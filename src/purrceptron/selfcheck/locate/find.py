"""Put the evidence together: where the first doubtful value is made, and which edit mends it."""

import ast
import re
from contextlib import suppress
from typing import Any

import numpy as np

from purrceptron.selfcheck.crash import Crash
from purrceptron.selfcheck.lesson import Check
from purrceptron.selfcheck.locate.cell import Cell, targets_of
from purrceptron.selfcheck.locate.digests import digests_in, is_telling
from purrceptron.selfcheck.locate.follow import Follower
from purrceptron.selfcheck.locate.kinds import REMOVING
from purrceptron.selfcheck.locate.location import Location
from purrceptron.selfcheck.locate.repair import Repair, Search
from purrceptron.selfcheck.locate.trace import Trace
from purrceptron.selfcheck.locate.trial import BUDGET, Trial
from purrceptron.selfcheck.locate.values import Known
from purrceptron.selfcheck.stamp import cell_of

_MOST_LEADS = 4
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
            return _Finder(Trial(name, check, namespace), given).find(cell, failing, is_brief)
    return Location()


class _Finder:
    def __init__(self, trial: Trial, given: list[str]) -> None:
        self.trial, self.given = trial, given
        self.known = {trail.case: Known(trail) for trail in trial.check.trails}

    def find(self, cell: Cell, failing: list[int], is_brief: bool) -> Location:
        case = self._case_to_follow(failing)
        trace = self._follow(cell, case)
        by_values = trace.location(is_shown=case == failing[0])
        if _REACHES_OUT.search(" ".join([*map(_code_words, cell.definitions), *self.trial.read])):
            return by_values
        if is_brief:
            return self._line_alone(trace, case, by_values)
        self.trial.allow(BUDGET * 2 // 3)
        search = Search(cell, self.trial, case)
        if repair := search.run(trace.suspects(), trace.known):
            return _located(cell, repair, "With that one change, every visible case passes.")
        self.trial.allow(BUDGET // 3)
        return self._with_two_edits(cell, search) or by_values

    def _line_alone(self, trace: Trace, case: int, by_values: Location) -> Location:
        self.trial.allow(BUDGET // 8)
        self.trial.long = []
        repair = Search(trace.cell, self.trial, case).run(trace.suspects(), trace.known)
        if repair:
            return _located(trace.cell, repair, "")
        return by_values if by_values.said else Location()

    def _case_to_follow(self, failing: list[int]) -> int:
        """The first whose values are known, or else the quickest."""
        quickest = min(failing, key=self.trial.check.efforts.__getitem__)
        return next((each for each in failing if each in self.known), quickest)

    def _follow(self, cell: Cell, case: int) -> Trace:
        trial, results = self.trial, []
        follower = Follower(cell, trial.name, trial.namespace)
        run = follower.follow(lambda answer: results.append(trial.result(answer, case, True)))
        got = results[0] if results else None
        wrong = set(digests_in(trial.wrong_in(got, case)))
        has_raised = isinstance(got, Crash) and run.is_whole
        return Trace(cell, run, self.known.get(case), wrong, has_raised, self.given)

    def _with_two_edits(self, cell: Cell, search: Search) -> Location | None:
        if not search.leads:
            return None
        leads = sorted(search.leads, key=lambda each: (-each.evidence, each.edit.kind in REMOVING))
        first = leads[0]
        edited, answer = Cell(first.source), self.trial.answer_in(first.source)
        failing = [n for n in search.cases if self.trial.wrong_parts(answer, n) != {}]
        if failing:
            case = self._case_to_follow(failing)
            trace = self._follow(edited, case)
            if second := Search(edited, self.trial, case).run(trace.suspects(), trace.known):
                if second.statement.lineno == first.statement.lineno:
                    return Location(first.statement.lineno)  # the two may partly undo each other
                also = f"There is a second fault, near line {second.statement.lineno}."
                return _located(cell, first, f"{also} With both mended, every visible case passes.")
        for lead in leads[:_MOST_LEADS]:
            # With enough taken out, any code gets some part right.
            part = "" if lead.edit.kind in REMOVING else lead.mends
            if mended := part or self._variable_mended_by(cell, lead):
                also = f"With that mended, `{mended}` is right; something else is wrong too."
                return _located(cell, lead, also)
        return None

    def _variable_mended_by(self, cell: Cell, lead: Repair) -> str:
        """One case may agree by chance, so it must hold the master's value in others too."""
        targets, cases = targets_of(lead.statement), list(self.known)[:3]
        if not targets or len(cases) < 2:
            return ""
        edited, label, values = Cell(lead.source), ast.unparse(targets[0]), []
        for case in cases:
            values.append(self._first_value(edited, case, lead.statement.lineno))
            if not self.known[case].as_named(label, values[-1]):
                return ""
        was = self._first_value(cell, cases[-1], lead.statement.lineno)
        was_right = self.known[cases[-1]].as_named(label, was)
        return label if is_telling(values) and not was_right else ""

    def _first_value(self, cell: Cell, case: int, line: int) -> Any:
        events = self._follow(cell, case).run.events
        made = next((each.values for each in events if each.statement.lineno == line), None)
        return made[0] if made else None


def _code_words(definition: ast.AST) -> str:
    """Its names and attributes, without the words of its comments and texts."""
    return " ".join(getattr(n, "id", getattr(n, "attr", "")) for n in ast.walk(definition))


def _located(cell: Cell, repair: Repair, details: str) -> Location:
    edit, statement = repair.edit, repair.statement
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
