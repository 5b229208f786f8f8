"""What one followed case says by itself: which statements to suspect, and which to point at."""

import ast
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from purrceptron.selfcheck.crash import Crash
from purrceptron.selfcheck.diagnose.suspects import never_used
from purrceptron.selfcheck.locate.cell import (
    Cell,
    is_a_bare_call,
    names_in,
    own_expressions,
    value_of,
)
from purrceptron.selfcheck.locate.digests import digest_of_all, digests_in, is_telling
from purrceptron.selfcheck.locate.edits.kinds import COMPARED, DISCARDED, on_line
from purrceptron.selfcheck.locate.follow import Event, Run
from purrceptron.selfcheck.locate.location import Location
from purrceptron.selfcheck.locate.trial import Outcome
from purrceptron.selfcheck.locate.values import Doubted, Known, doubted_in, wrong_argument

_CHANGE_NOTHING = ("reshape", "astype", "flatten", "ravel", "transpose", "permutation", "squeeze")
_COMPUTE = ("append", "concatenate", "vstack", "hstack", "sum", "mean", "where", "array", "pad")


@dataclass(frozen=True)
class Trace:
    cell: Cell
    case: int
    run: Run
    outcome: Outcome
    known: Known | None  # None for a case that is too long to have a trail
    given: list[str]  # the lines that the lesson gave

    @cached_property
    def wrong_parts(self) -> set[int]:
        return set(digests_in(self.outcome.wrong))

    @cached_property
    def held(self) -> set[int]:
        """The digests of its arguments, and of all that its statements made."""
        arguments = [each.before for each in self.run.events[:1]]
        return set(digests_in(arguments + [each.values for each in self.run.events]))

    @cached_property
    def doubted_values(self) -> dict[int, Doubted]:
        """By digest, where it is first made."""
        last_first = reversed(self.doubts)
        return {digest: each for each in last_first for digest in digests_in(each.event.values)}

    @property
    def doubted_lines(self) -> set[int]:
        return {each.event.statement.lineno for each in self.doubts}

    def doubts_above(self, statement: ast.stmt) -> list[Doubted]:
        """Of the variables that it reads."""
        read = names_in(*own_expressions(statement))
        above = [each for each in self.doubts if each.event.statement.lineno < statement.lineno]
        return [each for each in above if each.label in read]

    def line_where_it_starts(self, event: Event) -> int:
        """A wrong value may only be the first to show a fault that came before it."""
        # Neither a right value under another's name nor a shape is such a fault.
        doubts = [e for e in self.doubts if e.is_misnamed or not _is_a_shape(e.event.values)]
        known = self.known
        strange = [e.event for e in doubts if known and not known.confirms(e.event.values)]
        events = [event, *strange[:1], *self.discards[:1]]
        return min(events, key=self.run.events.index).statement.lineno

    def first_run_of(self, statement: ast.stmt) -> Event | None:
        """In a loop, the first that is in doubt."""
        events = [*(each.event for each in self.doubts), *self.run.events]
        return next((each for each in events if each.statement is statement), None)

    @property
    def has_raised(self) -> bool:
        return isinstance(self.outcome.got, Crash) and self.run.is_whole

    @property
    def is_too_long(self) -> bool:
        return self.has_raised and self.outcome.got.kind == "TimeoutError"

    @cached_property
    def doubts(self) -> list[Doubted]:
        found = doubted_in(self.run, self.known, self.wrong_parts) if self.known else []
        return [each for each in found if self._is_own(each.event)]

    @cached_property
    def _wasted(self) -> list[Event]:
        """Those that compute something which nothing reads."""
        unused = [each for top in self.cell.definitions for each in never_used(top)]
        computed = [each for each in unused if isinstance(each.value, ast.BinOp | ast.Call)]
        own = self.own_events
        return _one_each([e for e in own if e.statement in computed or self._is_discarded(e)])

    @cached_property
    def discards(self) -> list[Event]:
        """Those that compute something, and neither store nor change anything."""
        return [each for each in self._wasted if isinstance(each.statement, ast.Expr)]

    def _is_discarded(self, event: Event) -> bool:
        match event.statement:
            case ast.Expr(ast.BinOp() | ast.Compare()):
                return True
            case ast.Expr(ast.Call(ast.Attribute(owner, name), _, [])):
                return name in _CHANGE_NOTHING or (ast.unparse(owner) == "np" and name in _COMPUTE)
            case _ if is_a_bare_call(event.statement) and is_telling(event.values):
                # A function that works in place may hand back what it has changed.
                after = self.run.events[self.run.events.index(event) + 1 :]
                kept = {name: each.before.get(name) for each in after[:1] for name in event.before}
                return digest_of_all(kept) == digest_of_all(event.before)
        return False

    @property
    def own_events(self) -> list[Event]:
        return list(filter(self._is_own, self.run.events))

    def _is_own(self, event: Event) -> bool:
        return self.cell.source.split("\n")[event.statement.lineno - 1].rstrip() not in self.given

    def _makers(self) -> list[Event]:
        """Those that hold a wrong part of the result, the last first."""
        own = reversed(self.own_events)
        return [each for each in own if self.wrong_parts.intersection(digests_in(each.values))]

    def suspects(self) -> list[Event]:
        """One run of each of the student's statements, the likeliest to be at fault first."""
        events = self.run.events
        doubted = _one_each([each.event for each in self.doubts])
        latest = events[-1].before if events else {}
        ordered = [
            *filter(_makes_a_lone_tuple, events),
            *self._wasted[:2],
            *doubted[:1],
            *(events[-1:] if self.has_raised else []),
            *doubted[1:3],
            *self._makers()[:1],
            *(e for e in events if isinstance(e.statement, ast.For | ast.If | ast.While)),
            *doubted[3:],
            *reversed(events),
            *(Event(statement, latest, has_run=False) for statement in self.cell.statements),
        ]
        return _one_each(list(filter(self._is_own, ordered)))

    def discarded(self) -> Location | None:
        match [each.statement for each in self.discards]:
            case [ast.Expr(value) as statement, *_]:
                kind = COMPARED if isinstance(value, ast.Compare) else DISCARDED
                said = on_line(statement.lineno, kind, self.cell.text(statement))
                return Location(statement.lineno, said, cause=kind.cause, is_marked=True)
        return None

    def location(self, is_shown: bool) -> Location:
        """A call is described only in the case that the student is shown."""
        # A value that merely differs from the master's is weaker evidence than an error.
        doubts = [each for each in self.doubts if each.is_misnamed or not self.has_raised]
        has_failed_inside = self.has_raised and (self.outcome.got.inside or self.is_too_long)
        events = [each.event for each in doubts] or (
            self.run.events[-1:] if has_failed_inside else []
        )
        if events and self.known and is_shown:
            line = events[0].statement.lineno
            if argument := wrong_argument(self.run, events[0], self.known):
                return Location(line, f"On line {line}, {argument}.", cause="A wrong argument")
        if doubts:
            return _first_doubt(doubts[0])
        own = [each for each in reversed(self.own_events) if each.values]
        makers = sorted(self._makers(), key=lambda each: isinstance(each.statement, ast.Return))
        return Location(next((each.statement.lineno for each in (*self._wasted, *makers, *own)), 0))


def _first_doubt(doubt: Doubted) -> Location:
    line = doubt.event.statement.lineno
    what = f"`{doubt.label}`" if doubt.label else "its value"
    if doubt.is_result:
        return Location(line, f"Look at line {line} and at what it reads: {what} is wrong there.")
    said = f"Look at line {line} and above: {what} is the first that cannot be confirmed."
    return Location(line, said)


def _is_a_shape(values: list[Any] | None) -> bool:
    return all(type(each) is tuple and {*map(type, each)} == {int} for each in values or [])


def _one_each(events: list[Event]) -> list[Event]:
    found: dict[ast.stmt, Event] = {}
    for event in events:
        found.setdefault(event.statement, event)
    return list(found.values())


def _makes_a_lone_tuple(event: Event) -> bool:
    value = value_of(event.statement)
    return isinstance(value, ast.Tuple) and len(value.elts) == 1
