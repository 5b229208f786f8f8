"""Run versions of one answer on the visible cases, within a budget."""

import inspect
import re
import time
from contextlib import suppress
from typing import Any

import numpy as np

from purrceptron.selfcheck.compare import Malformed, parts
from purrceptron.selfcheck.crash import Crash
from purrceptron.selfcheck.diagnose.traits import globals_reached
from purrceptron.selfcheck.lesson import Check
from purrceptron.selfcheck.locate.cell import made_by
from purrceptron.selfcheck.locate.digests import digest_of_text
from purrceptron.selfcheck.locate.effort import Effort, TooCostly
from purrceptron.selfcheck.locate.follow import kept
from purrceptron.selfcheck.plain import decode
from purrceptron.selfcheck.trying import try_case

# In steps, each of which takes about a microsecond and a half.
BUDGET, _PER_RUN, _PER_CHARACTER = 120_000, 60, 0.25
# numpy uses up all memory, in one call, on a list that holds itself.
_HOLDS_ITSELF = re.compile(r"\b(\w+)(\.append\(|\[[^=\n]*\] = )[\[(]*\1\b(?![\[. ])")
_LONG_CASE = 4096
_SECONDS = 1.5  # of the processor's, for work that steps do not show


class Spent(Exception):
    """The search has used its budget."""


class Trial:
    def __init__(self, name: str, check: Check, namespace: dict[str, Any]) -> None:
        self.name, self.check = name, check
        # Edited code gets copies of the data that the answer reads, and none of the rest.
        read = self.read = globals_reached(name, namespace, ())
        self.namespace = {
            each: kept(value)
            for each, value in namespace.items()
            if each in read or callable(value) or inspect.ismodule(value) or each[:2] == "__"
        }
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
        by_effort = sorted(range(len(check.cases)), key=check.efforts.__getitem__)
        self.short = [case for case in by_effort if check.efforts[case] <= _LONG_CASE]
        self.long = [case for case in by_effort if case not in self.short]

    def allow(self, steps: int) -> None:
        self._limit = self.effort.steps + steps

    def hurry(self) -> None:
        self._limit = min(self._limit, self.effort.steps + BUDGET // 8)

    def spend(self, steps: int) -> None:
        self.effort.steps += steps
        if self.effort.steps > self._limit or time.process_time() > self.deadline:
            raise Spent

    def most_for(self, case: int) -> int:
        """A right answer may loop where the master does not."""
        return 4 * self.check.efforts[case] + 3000

    def result(self, answer: Any, case: int, is_watched: bool = False) -> Any:
        self.effort.steps += _PER_RUN
        most = self.most_for(case) * (10 if is_watched else 1)
        try:
            return self.effort.run(lambda: self._uncounted(answer, case), most)
        except TooCostly:
            return Crash("TimeoutError", "")

    def _uncounted(self, answer: Any, case: int) -> Any:
        return try_case(answer, self.check.cases[case], self.check.probe, None)

    def wrong_parts(self, answer: Any, case: int) -> dict[str, Any] | None:
        return self.wrong_in(self.result(answer, case), case)

    def passes_long_cases(self, answer: Any) -> bool:
        """Counting would make them several times as slow."""
        return all(self.wrong_in(self._uncounted(answer, case), case) == {} for case in self.long)

    def wrong_in(self, got: Any, case: int) -> dict[str, Any] | None:
        """By label. None for an error, or for a result that has not the right parts."""
        with suppress(Malformed):
            if not isinstance(got, Crash):
                found = parts(got, self.expected[case], self.check)
                return {part.label: part.got for part in found if not part.right}
        return None

    def answer_in(self, source: str) -> Any:
        """None if the source does not make one."""
        if _HOLDS_ITSELF.search(source):
            return None
        self.effort.steps += int(len(source) * _PER_CHARACTER)
        with suppress(Exception):
            return made_by(source, self.namespace, np=np)[self.name]
