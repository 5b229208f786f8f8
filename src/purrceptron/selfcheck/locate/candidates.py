"""The edits that are worth a run, the likeliest first."""

import ast
import functools
import inspect
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from types import CodeType
from typing import Any

import numpy as np

from purrceptron.selfcheck.locate.cell import FILENAME, names_in, targets_of, value_of
from purrceptron.selfcheck.locate.digests import digests_in, is_telling
from purrceptron.selfcheck.locate.edits import kinds
from purrceptron.selfcheck.locate.edits.confusions import SIGNS
from purrceptron.selfcheck.locate.edits.editor import Edit
from purrceptron.selfcheck.locate.edits.scope import scope_at
from purrceptron.selfcheck.locate.edits.statements import edits_of
from purrceptron.selfcheck.locate.effort import TooCostly
from purrceptron.selfcheck.locate.follow import Event, kept
from purrceptron.selfcheck.locate.trace import Trace
from purrceptron.selfcheck.locate.trial import Trial

_PER_EXPRESSION, _PER_DIGEST, _PER_EDIT = 22, 5, 3  # steps
_PLAIN = (int, float, str, list, tuple, dict, np.ndarray, np.generic, type(None))
# These have many edits, or often make up for a fault of another kind.
_LATER = (kinds.NO_ARGUMENT, kinds.BRACKETS, kinds.NO_TRANSPOSE, kinds.UNPACKING, kinds.UNNEEDED)
_KEEP_THE_VALUE = (kinds.SHARED, kinds.CONVERSION)
_NEUTRAL = {tuple(digests_in(number)) for number in (0, 1)}


class Evidence(IntEnum):
    """What an edit achieves, from the least to the most."""

    NONE = 0
    KNOWN_VALUE = 1  # its statement makes a value that right answers have
    NEW_VALUE = 2  # a known value that is computed, and that the answer did not have
    RIGHT_CASE = 3
    NAMED_VALUE = 4  # a known value that the master has under the same name
    RIGHT_PART = 5  # of the result, in every case
    ALL_RIGHT = 6


@dataclass(frozen=True)
class Candidate:
    statement: ast.stmt
    edit: Edit
    rank: float = 0  # the lowest is tried first
    evidence: Evidence = Evidence.NONE
    is_neutral: bool = False  # it makes a 0 or a 1, which hides a fault in whatever uses that


def candidates(traces: list[Trace], trial: Trial) -> Iterator[Candidate | None]:
    """One with evidence comes as soon as it is found. None lets the caller stop in between."""
    screens = [_Screen(traces, trial, each) for each in traces[0].suspects()]
    later: list[Candidate] = []

    def screened(start: int, stop: int | None, additions: bool) -> Iterator[Candidate | None]:
        for place, screen in enumerate(screens[start:stop], 1 + start):
            for candidate in screen.candidates(place, additions):
                if candidate and not candidate.evidence:
                    later.append(candidate)
                yield candidate if candidate and candidate.evidence else None

    def likeliest(count: int) -> Iterator[Candidate]:
        later.sort(key=lambda each: each.rank)
        yield from later[:count]
        del later[:count]

    # There are many additions, and a run costs more than a look at one statement.
    yield from screened(0, 1, additions=False)
    yield from screened(0, 1, additions=True)
    yield from screened(1, 3, additions=False)
    yield from likeliest(25)
    yield from screened(1, 2, additions=True)
    yield from screened(3, None, additions=False)
    yield from likeliest(80)
    yield from screened(2, 4, additions=True)
    yield from likeliest(len(later))


class _Screen:
    """Tries edits on their statement alone, which costs far less than a run."""

    def __init__(self, traces: list[Trace], trial: Trial, event: Event) -> None:
        self.trial, self.event = trial, event
        self.cell, self.statement = traces[0].cell, event.statement
        value = value_of(self.statement)
        self.start, self.end = self.cell.span(value) if value else (0, -1)
        self.seen: set[tuple[int, ...]] = set()
        # One case may agree by chance, so a known value is looked for in the others too.
        others = [(each, each.first_run_of(self.statement)) for each in traces[1:]]
        self.runs = [(traces[0], event), *((trace, run) for trace, run in others if run)]

    def candidates(self, place: int, are_additions: bool) -> Iterator[Candidate | None]:
        """`place` is the statement's among the suspects, from 1."""
        is_repeatable = self._is_repeatable()
        self.seen.add(tuple(digests_in(self.event.values)))
        for edit in (each for each in self._edits if each.is_addition == are_additions):
            rank = place * (4 if edit.is_addition else 1)
            if not (is_repeatable and self._is_of_the_value(edit)):
                yield Candidate(self.statement, edit, rank)
            else:
                yield self._screened(edit, rank)

    @functools.cached_property
    def _edits(self) -> list[Edit]:
        scope = scope_at(self.cell, self.event.before, self.trial.functions)
        edits = list(edits_of(self.cell, self.statement, scope))
        self.trial.spend(len(edits) * _PER_EDIT)
        # To spoil a right value may make up for a later fault, and would not be the cause.
        if _are_telling(self._values) and self._are_named_rightly(self._values):
            edits = [each for each in edits if not self._is_of_the_value(each)]
        # Zeros stay zeros under most steps, so that one which fits says nothing.
        edits = [e for e in edits if e.kind is not kinds.MISSING_STEP or "zeros" not in e.old]
        # Storing a result where nothing reads it only takes the line away, so that goes last.
        return sorted(edits, key=lambda each: (each.kind is kinds.TARGET, each.kind in _LATER))

    def _is_of_the_value(self, edit: Edit) -> bool:
        return self.start <= edit.start and edit.end <= self.end

    def _is_repeatable(self) -> bool:
        """An object such as a random generator has moved on since."""
        names = names_in(self.statement) - {"self"}
        read = [value for name, value in self.event.before.items() if name in names]
        return all(isinstance(each, _PLAIN) or inspect.isroutine(each) for each in read)

    def _screened(self, edit: Edit, rank: float) -> Candidate | None:
        source = self.cell.bytes
        text = source[self.start : edit.start] + edit.text.encode() + source[edit.end : self.end]
        try:
            made = self._evaluated(text.decode(), *self.runs[0])
            digests = tuple(digests_in(made))
            self.trial.spend(_PER_DIGEST * len(digests))
            is_seen = digests in self.seen
            self.seen.add(digests)
            # Counts and zeros agree by chance, so another edit that gives the same may be right.
            is_repeat = is_seen and (edit.is_addition or is_telling(made))
            known = self.runs[0][0].known
            is_known = not is_repeat and known and known.values.issuperset(digests)
            evidence = self._evidence(text.decode(), made) if is_known else Evidence.NONE
        except (Exception, TooCostly, SystemExit):
            return None
        if is_seen and edit.is_addition and edit.kind not in _KEEP_THE_VALUE:
            return None
        rank *= 3 if is_seen else 1.5
        return Candidate(self.statement, edit, rank, evidence, is_neutral=digests in _NEUTRAL)

    def _evaluated(self, text: str, trace: Trace, run: Event) -> Any:
        self.trial.spend(_PER_EXPRESSION)
        if isinstance(self.statement, ast.AugAssign):
            sign = SIGNS[type(self.statement.op)]
            text = f"{self.cell.text(self.statement.target)} {sign} ({text})"
        code, variables = _compiled(text), self.trial.namespace | run.before
        # A helper may change its arguments in place.
        if any(name in self.trial.functions for name in code.co_names):
            variables |= {n: kept(variables[n]) for n in code.co_names if n in variables}
        return self.trial.effort.run(lambda: eval(code, variables), self.trial.most_for(trace.case))

    def _evidence(self, text: str, first: Any) -> Evidence:
        """For an expression whose value in the first case is known."""
        made = [first]
        for trace, run in self.runs[1:]:
            made.append(self._evaluated(text, trace, run))
            if not (trace.known and trace.known.has(made[-1])):
                return Evidence.NONE
        both = list(zip(self.runs, map(digests_in, made), strict=True))
        if all(digests == digests_in(run.values) for (_, run), digests in both):
            return Evidence.NONE
        is_mended = self._are_named_rightly(made) and not self._are_named_rightly(self._values)
        if self.event.has_run and is_mended and _are_telling(made):
            return Evidence.NAMED_VALUE
        is_held = all(trace.held.issuperset(digests) for (trace, _), digests in both)
        is_new = self.event.has_run and not (is_held or self._is_known) and _are_telling(made)
        return Evidence.NEW_VALUE if is_new else Evidence.KNOWN_VALUE

    @functools.cached_property
    def _is_known(self) -> bool:
        return all(trace.known and trace.known.has(run.values) for trace, run in self.runs)

    @property
    def _values(self) -> list[Any]:
        return [run.values[0] if run.values else None for _, run in self.runs]

    def _are_named_rightly(self, made: list[Any]) -> bool:
        """Whether the master's variable of the same name holds these, case by case."""
        targets = targets_of(self.statement)
        return len(targets) == 1 and all(
            trace.known and trace.known.as_named(self.cell.text(targets[0]), value)
            for (trace, _), value in zip(self.runs, made, strict=True)
        )


def _are_telling(made: list[Any]) -> bool:
    """A count tells something too, where it differs from case to case. Labels do not."""
    return is_telling(made) or len({each for each in made if type(each) is int}) > 2


@functools.lru_cache(maxsize=2048)
def _compiled(expression: str) -> CodeType:
    return compile(f"({expression})", FILENAME, "eval", dont_inherit=True)
