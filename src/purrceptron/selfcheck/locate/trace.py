"""What one followed case says by itself: which statements to suspect, and which to point at."""

import ast
from dataclasses import dataclass
from functools import cached_property

from purrceptron.selfcheck.crash import Crash
from purrceptron.selfcheck.locate.cell import Cell, value_of
from purrceptron.selfcheck.locate.digests import digests_in, is_telling
from purrceptron.selfcheck.locate.follow import Event, Run
from purrceptron.selfcheck.locate.location import Location
from purrceptron.selfcheck.locate.trial import Outcome
from purrceptron.selfcheck.locate.values import Doubted, Known, doubted_in, labelled, wrong_argument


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

    @property
    def doubted_lines(self) -> set[int]:
        return {each.event.statement.lineno for each in self._doubts}

    def first_run_of(self, statement: ast.stmt) -> Event | None:
        return next((each for each in self.run.events if each.statement is statement), None)

    @property
    def has_raised(self) -> bool:
        return isinstance(self.outcome.got, Crash) and self.run.is_whole

    @cached_property
    def _doubts(self) -> list[Doubted]:
        found = doubted_in(self.run, self.known, self.wrong_parts) if self.known else []
        return [each for each in found if self._is_own(each.event)]

    def _is_own(self, event: Event) -> bool:
        return self.cell.source.split("\n")[event.statement.lineno - 1].rstrip() not in self.given

    def _makers(self) -> list[Event]:
        """Those that hold a wrong part of the result, the last first."""
        own = filter(self._is_own, reversed(self.run.events))
        return [each for each in own if self.wrong_parts.intersection(digests_in(each.values))]

    def suspects(self) -> list[Event]:
        """One run of each of the student's statements, the likeliest to be at fault first."""
        events = self.run.events
        doubted = _one_each([each.event for each in self._doubts])
        latest = events[-1].before if events else {}
        ordered = [
            *filter(_makes_a_lone_tuple, events),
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

    def location(self, is_shown: bool) -> Location:
        """A call is described only in the case that the student is shown."""
        # A value that merely differs from the master's is weaker evidence than an error.
        doubts = [each for each in self._doubts if each.is_misnamed or not self.has_raised]
        events = [each.event for each in doubts] or (
            self.run.events[-1:] if self.has_raised else []
        )
        if events and self.known and is_shown:
            line = events[0].statement.lineno
            if argument := wrong_argument(self.run, events[0], self.known):
                return Location(line, f"On line {line}, {argument}.", cause="A wrong argument")
        if doubts:
            return self._first_doubt(doubts[0])
        own = [each for each in reversed(self.run.events) if self._is_own(each) and each.values]
        makers = sorted(self._makers(), key=lambda each: isinstance(each.statement, ast.Return))
        return Location(next((each.statement.lineno for each in (*makers, *own)), 0))

    def _first_doubt(self, doubt: Doubted) -> Location:
        line, what = (
            doubt.event.statement.lineno,
            f"`{doubt.label}`" if doubt.label else "its value",
        )
        right = [
            label
            for event in self.run.events[: self.run.events.index(doubt.event)]
            for label, value in labelled(event)
            if self.known and self.known.as_named(label, value) and label != doubt.label
            if is_telling(value)
        ]
        details = f"Above it, `{right[-1]}` is right." if right else ""
        if doubt.is_result:
            said = f"On line {line}, {what} is the first wrong value."
        else:
            said = f"Look first at line {line}: {what} is the first that cannot be confirmed."
        return Location(line, said, details=details)


def _one_each(events: list[Event]) -> list[Event]:
    found: dict[ast.stmt, Event] = {}
    for event in events:
        found.setdefault(event.statement, event)
    return list(found.values())


def _makes_a_lone_tuple(event: Event) -> bool:
    value = value_of(event.statement)
    return isinstance(value, ast.Tuple) and len(value.elts) == 1
