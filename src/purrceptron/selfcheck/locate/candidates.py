"""The edits that are worth a run, the likeliest first."""

import ast
import functools
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from purrceptron.selfcheck.compare import Stage
from purrceptron.selfcheck.locate.cell import targets_of
from purrceptron.selfcheck.locate.digests import digests_in, is_telling
from purrceptron.selfcheck.locate.edits import kinds
from purrceptron.selfcheck.locate.edits.editor import Edit
from purrceptron.selfcheck.locate.edits.scope import scope_at
from purrceptron.selfcheck.locate.edits.statements import edits_of
from purrceptron.selfcheck.locate.effort import TooCostly
from purrceptron.selfcheck.locate.follow import Event
from purrceptron.selfcheck.locate.replay import Replay
from purrceptron.selfcheck.locate.trace import Trace
from purrceptron.selfcheck.locate.trial import Trial
from purrceptron.selfcheck.locate.values import is_copy

_PER_DIGEST, _PER_EDIT, _PER_SCOPE = 6, 3, 150  # steps
_MOST_AT_A_GLANCE = 12
_FAILURES = (Exception, TooCostly, SystemExit)
# The heavier kinds go later: they have many edits, or often make up for a fault of another kind.
_WEIGHTS = {
    **dict.fromkeys((kinds.NO_ARGUMENT, kinds.BRACKETS, kinds.NO_TRANSPOSE), 1.2),
    **dict.fromkeys((kinds.UNPACKING, kinds.UNNEEDED, kinds.PLACE, kinds.CONDITION), 1.5),
    kinds.TARGET: 3,
}
_KEEP_THE_VALUE = (kinds.SHARED, kinds.CONVERSION)
_NEUTRAL = {tuple(digests_in(number)) for number in (0, 1)}


class Evidence(IntEnum):
    """What an edit achieves, from the least to the most."""

    NONE = 0
    KNOWN_VALUE = 1  # its statement makes a value that right answers have
    NEW_VALUE = 2  # a known value that is computed, and that the answer did not have
    STORED_VALUE = 3  # a new one that is all that a statement of a right answer makes
    RIGHT_ENTRIES = 4  # more numbers of the result, in several cases
    RIGHT_CASE = 5
    NAMED_VALUE = 6  # a known value that the master has under the same name
    RIGHT_PART = 7  # of the result, in every case
    ALL_RIGHT = 8


@dataclass(frozen=True)
class Candidate:
    statement: ast.stmt
    edit: Edit
    rank: float = 0  # the lowest is tried first
    evidence: Evidence = Evidence.NONE
    is_neutral: bool = False  # it makes a 0 or a 1, which hides a fault in whatever uses that


def candidates(
    traces: list[Trace], trial: Trial, again: kinds.Kind | None
) -> Iterator[Candidate | None]:
    """One with evidence comes as soon as it is found. None lets the caller stop in between."""
    screens = [_Screen(traces, trial, each) for each in traces[0].suspects()]
    screens.sort(key=lambda each: not each.is_a_fixed_count)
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

    for screen in screens[:_MOST_AT_A_GLANCE]:
        yield from screen.at_a_glance(again)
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
        self.trial, self.event, self.statement = trial, event, event.statement
        self.first, self.seen = Replay(traces[0], event, trial), set[tuple[int, ...]]()
        self.tried: set[Edit] = set()
        self._made: dict[bool, list[Edit]] = {}
        # One case may agree by chance, so a known value is looked for in the others too.
        others = [(each, each.first_run_of(self.statement)) for each in traces[1:]]
        self.replays = [self.first, *(Replay(trace, run, trial) for trace, run in others if run)]
        self.values = [each.event.values[0] if each.event.values else None for each in self.replays]

    def candidates(self, place: int, are_additions: bool) -> Iterator[Candidate | None]:
        """`place` is the statement's among the suspects, from 1."""
        self.seen.add(tuple(digests_in(self.event.values)))
        for edit in (each for each in self._edits(are_additions) if each not in self.tried):
            rank = place * _WEIGHTS.get(edit.kind, 1) * (4 if edit.is_addition else 1)
            if self.first.is_repeatable and self.first.covers(edit):
                yield self._screened(edit, rank)
            else:
                yield Candidate(self.statement, edit, rank)

    def at_a_glance(self, again: kinds.Kind | None) -> Iterator[Candidate]:
        """The few edits that are likely wherever they apply. People make one slip twice."""
        likely = [*kinds.PLAIN_TO_SEE, kinds.EXTRA_LOOP, *([again] if again in kinds.FEW else [])]
        if isinstance(self.statement, ast.If):
            likely += [kinds.TEXT, kinds.QUOTES, kinds.OPERATOR]
        if self.statement.lineno in [e.statement.lineno for e in self.first.trace.discards[:1]]:
            likely += [kinds.DISCARDED]
        if re.fullmatch(r"(\w+) (= \1 /|/=) [\w.()\[\]]+", ast.unparse(self.statement)):
            likely += [kinds.INDENTATION]  # a total is divided once
        if any(":" in ast.unparse(each) for each in targets_of(self.statement)):
            likely += [kinds.OVERWRITTEN]  # slices may overlap
        if self.first.trace.outcome.stage < Stage.VALUE:
            likely += [kinds.INDENTATION]
            if isinstance(self.statement, ast.For):
                likely += [kinds.INDEX, kinds.EXTRA_PART]
            elif len(targets_of(self.statement)) > 1:
                likely += [kinds.ORDER]
        for edit in self._edits(are_additions=False):
            if edit.kind in likely and not (edit.kind is kinds.ORDER and self.first.covers(edit)):
                self.tried.add(edit)
                yield Candidate(self.statement, edit)

    @property
    def is_a_fixed_count(self) -> bool:
        """A size that is 1 in every case has likely been read from the wrong place."""
        is_size = re.search(r"len\(|\.shape|\.size", self.first.cell.text(self.statement))
        counts = {each if type(each) is int else None for each in self.values}
        return bool(is_size) and len(self.values) > 2 and counts == {1}

    def _edits(self, are_additions: bool) -> list[Edit]:
        if are_additions not in self._made:
            self._made[are_additions] = self._worthwhile(are_additions)
        return self._made[are_additions]

    def _worthwhile(self, are_additions: bool) -> list[Edit]:
        cell, is_well_formed = self.first.cell, self.first.trace.outcome.stage > Stage.FORM
        scope = scope_at(cell, self.event.before, self.trial.functions, is_well_formed)
        edits = list(edits_of(cell, self.statement, scope, are_additions))
        self.trial.spend(_PER_SCOPE + len(edits) * _PER_EDIT)
        edits = [each for each in edits if each.is_addition == are_additions]
        # To spoil a right value may make up for a later fault, and would not be the cause.
        if _are_telling(self.values) and self._are_named_rightly(self.values):
            edits = [each for each in edits if not self.first.covers(each)]
        if is_copy(self.statement) and not self._holds_a_wrong_part:
            edits = [each for each in edits if each.kind is not kinds.SIGN or not each.template]
        right = self._right_spans() if are_additions else []
        edits = [each for each in edits if not _is_inside(each, right)]
        # Zeros stay zeros under most steps, so that one which fits says nothing.
        edits = [e for e in edits if e.kind is not kinds.MISSING_STEP or "zeros" not in e.old]
        return sorted(edits, key=lambda each: _WEIGHTS.get(each.kind, 1))

    @property
    def _holds_a_wrong_part(self) -> bool:
        return not self.first.trace.wrong_parts.isdisjoint(digests_in(self.event.values))

    def _right_spans(self) -> list[tuple[int, int]]:
        """Of the parts of its value that right answers compute too. Those lack nothing."""
        first, known, spans = self.first, self.first.trace.known, []
        parts = ast.walk(first.value) if first.value and first.is_repeatable else ()
        for part in (each for each in parts if isinstance(each, ast.BinOp | ast.Call)):
            with suppress(*_FAILURES):
                made = first.part(first.cell.text(part))
                if known and known.confirms(made):
                    spans.append(first.cell.span(part))
        return spans

    def _screened(self, edit: Edit, rank: float) -> Candidate | None:
        try:
            made = self.first.stored(edit)
            digests = tuple(digests_in(made))
            self.trial.spend(_PER_DIGEST * len(digests))
            is_seen = digests in self.seen
            self.seen.add(digests)
            # Counts and zeros agree by chance, so another edit that gives the same may be right.
            is_repeat = is_seen and (edit.is_addition or is_telling(made))
            known = self.first.trace.known
            is_known = not is_repeat and known and known.values.issuperset(digests)
            evidence = self._evidence(edit, made) if is_known else Evidence.NONE
        except _FAILURES:
            return None
        if is_seen and edit.is_addition and edit.kind not in _KEEP_THE_VALUE:
            return None
        # Most edits leave a statement that raises raising.
        rank *= 3 if is_seen else 1.5 if self.event.values else 0.7
        return Candidate(self.statement, edit, rank, evidence, is_neutral=digests in _NEUTRAL)

    def _evidence(self, edit: Edit, first: Any) -> Evidence:
        """For an edit whose value in the first case is known."""
        made = [first]
        for replay in self.replays[1:]:
            made.append(replay.stored(edit))
            if not (replay.trace.known and replay.trace.known.has(made[-1])):
                return Evidence.NONE
        both = list(zip(self.replays, map(digests_in, made), strict=True))
        if all(digests == digests_in(replay.event.values) for replay, digests in both):
            return Evidence.NONE
        if not (self.event.has_run and _are_telling(made)):
            return Evidence.KNOWN_VALUE
        is_held = all(replay.trace.held.issuperset(digests) for replay, digests in both)
        if self._are_named_rightly(made) and not self._are_named_rightly(self.values):
            is_copied = is_held and is_telling(made)
            return Evidence.NEW_VALUE if is_copied else Evidence.NAMED_VALUE
        if is_held or self._is_known:
            return Evidence.KNOWN_VALUE
        is_stored = all(
            each.trace.known and each.trace.known.as_stored(value)
            for each, value in zip(self.replays, made, strict=True)
        )
        return Evidence.STORED_VALUE if is_stored else Evidence.NEW_VALUE

    @functools.cached_property
    def _is_known(self) -> bool:
        return all(e.trace.known and e.trace.known.has(e.event.values) for e in self.replays)

    def _are_named_rightly(self, made: list[Any]) -> bool:
        """Whether the master's variable of the same name holds these, case by case."""
        targets = targets_of(self.statement)
        return len(targets) == 1 and all(
            each.trace.known and each.trace.known.as_named(each.cell.text(targets[0]), value)
            for each, value in zip(self.replays, made, strict=True)
        )


def _is_inside(edit: Edit, spans: list[tuple[int, int]]) -> bool:
    inner = [each for each in spans if each != (edit.start, edit.end)]
    return any(start <= edit.start and edit.end <= end for start, end in inner)


def _are_telling(made: list[Any]) -> bool:
    """A count tells something too, where it differs from case to case. Labels do not."""
    return is_telling(made) or len({each for each in made if type(each) is int}) > 2
