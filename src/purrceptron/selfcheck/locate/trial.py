"""Run versions of one answer on the visible cases, within a budget."""

import inspect
import re
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from purrceptron.selfcheck.compare import Part, Stage, compared
from purrceptron.selfcheck.crash import Crash
from purrceptron.selfcheck.diagnose.traits import globals_reached
from purrceptron.selfcheck.lesson import Check
from purrceptron.selfcheck.locate.cell import made_by
from purrceptron.selfcheck.locate.digests import digest_of_text
from purrceptron.selfcheck.locate.effort import Effort, TooCostly
from purrceptron.selfcheck.locate.follow import kept
from purrceptron.selfcheck.locate.sizes import MODEST, modest
from purrceptron.selfcheck.plain import decode
from purrceptron.selfcheck.trying import try_case

# In steps, each of which takes about a microsecond and a half.
BUDGET = 95_000
_PER_RUN, _PER_ARRAY, _PER_CHARACTER = 30, 8, 0.2
# numpy uses up all memory, in one call, on a list that holds itself.
_HOLDS_ITSELF = re.compile(r"\b(\w+)(\.append\(|\[[^=\n]*\] = )[\[(]*\1\b(?![\[. ])")
_LONG_CASE = 4096
_SECONDS = 1.5  # of the processor's, for work that steps do not show


@dataclass(frozen=True)
class Outcome:
    """Of one version of the answer, on one case."""

    got: Any
    stage: Stage
    wrong: dict[str, Any] | None  # its wrong parts, by label. None where it has no parts
    misshapen: frozenset[str]
    right_entries: int
    lines: int = 0  # that it ran

    def is_further_than(self, other: "Outcome") -> bool:
        if self.stage is other.stage is Stage.ERROR:
            return self.lines > other.lines and self.got.kind != "TimeoutError"
        return (
            self.stage > other.stage
            or self.stage is other.stage
            and self.misshapen < other.misshapen
        )

    @property
    def is_right(self) -> bool:
        return self.stage is Stage.RIGHT


class Trial:
    def __init__(self, name: str, check: Check, namespace: dict[str, Any], is_brief: bool) -> None:
        """A brief one leaves out the long cases."""
        self.name, self.check = name, check
        # Edited code gets copies of the data that the answer reads, and none of the rest.
        read = self.read = globals_reached(name, namespace, ())
        self.namespace = {
            each: modest(kept(value))
            for each, value in namespace.items()
            if each in read or callable(value) or inspect.ismodule(value) or each[:2] == "__"
        } | {"np": MODEST}
        # Edits call only what it or a right answer calls. Any other function might do harm.
        called = {digest for trail in check.trails for digest in trail.calls}
        self.functions = [
            each
            for each, value in namespace.items()
            if inspect.isfunction(value) and each != name
            if each in read or str(digest_of_text(each)) in called
        ]
        self.expected = [decode(each) for each in check.expected]
        self.effort, self.deadline = Effort(namespace), time.process_time() + _SECONDS
        self._limit = 0
        # The student has waited for the cases already.
        self.spend(min(sum(check.efforts), BUDGET // 4))
        pairs = zip(check.cases, check.expected, strict=True)
        self._per_run = [_PER_RUN + _PER_ARRAY * str(each).count("'array'") for each in pairs]
        by_effort = sorted(range(len(check.cases)), key=check.efforts.__getitem__)
        self.short = [case for case in by_effort if check.efforts[case] <= _LONG_CASE]
        self.long = [case for case in by_effort if case not in self.short and not is_brief]

    @property
    def left(self) -> int:
        return BUDGET - self.effort.steps

    def allow(self, steps: int) -> None:
        self._limit = self.effort.steps + steps

    def hurry(self) -> None:
        self._limit = min(self._limit, self.effort.steps + BUDGET // 8)

    def spend(self, steps: float) -> None:
        self.effort.steps += int(steps)

    @property
    def is_spent(self) -> bool:
        return self.effort.steps > self._limit or time.process_time() > self.deadline

    def most_for(self, case: int) -> int:
        """A right answer may loop where the master does not."""
        return 4 * self.check.efforts[case] + 3000

    def outcome(self, answer: Any, case: int, is_watched: bool = False) -> Outcome:
        self.spend(self._per_run[case])
        most, lines = self.most_for(case), self.effort.lines
        try:
            got = self.effort.run(lambda: self._uncounted(answer, case), most, is_watched)
        except TooCostly:
            got = Crash("TimeoutError", "")
        return replace(self._judged(got, case), lines=self.effort.lines - lines)

    def passes_long_cases(self, answer: Any) -> bool:
        """Counting would make them several times as slow, so they cost the master's steps."""
        self.spend(sum(self.check.efforts[case] for case in self.long))
        return all(self._judged(self._uncounted(answer, n), n).is_right for n in self.long)

    def _uncounted(self, answer: Any, case: int) -> Any:
        return try_case(answer, self.check.cases[case], self.check.probe, None)

    def _judged(self, got: Any, case: int) -> Outcome:
        stage, parts = compared(got, self.expected[case], self.check)
        wrong = {part.label: part.got for part in parts if not part.right}
        misshapen = frozenset(p.label for p in parts if p.got.shape != p.want.shape)
        entries = sum(_right_entries(part) for part in parts if part.label not in misshapen)
        return Outcome(got, stage, wrong if stage > Stage.FORM else None, misshapen, entries)

    def answer_in(self, source: str) -> Any:
        """None if the source does not make one."""
        if _HOLDS_ITSELF.search(source):
            return None
        self.spend(len(source) * _PER_CHARACTER)
        with suppress(Exception):
            return made_by(source, self.namespace)[self.name]


def _right_entries(part: Part) -> int:
    """Whole numbers and halves agree by chance, so they do not count."""
    is_near = np.abs(part.got - part.want) < 1e-6 * np.abs(part.want)
    return int(np.count_nonzero(is_near & (part.want.real * 2 % 1 != 0)))
