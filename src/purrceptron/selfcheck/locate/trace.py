"""What one followed case says by itself: which statements to suspect, and which to point at."""

import ast
from dataclasses import dataclass
from functools import cached_property, partial

from purrceptron.selfcheck.crash import Crash
from purrceptron.selfcheck.locate.cell import Cell, value_of
from purrceptron.selfcheck.locate.digests import digest_of_all, digests_in, is_telling
from purrceptron.selfcheck.locate.edits.kinds import DISCARDED
from purrceptron.selfcheck.locate.follow import Event, Follower, Run
from purrceptron.selfcheck.locate.location import Location
from purrceptron.selfcheck.locate.trial import Outcome, Trial
from purrceptron.selfcheck.locate.values import Doubted, Known, doubted_in, labelled, wrong_argument

_MOST_CASES = 3
_PER_NODE, _PER_EVENT, _QUICK_CASE = 8, 40, 2048  # steps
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

    @property
    def doubted_lines(self) -> set[int]:
        return {each.event.statement.lineno for each in self._doubts}

    def first_run_of(self, statement: ast.stmt) -> Event | None:
        """In a loop, the first that is in doubt."""
        events = [*(each.event for each in self._doubts), *self.run.events]
        return next((each for each in events if each.statement is statement), None)

    @property
    def has_raised(self) -> bool:
        return isinstance(self.outcome.got, Crash) and self.run.is_whole

    @cached_property
    def _doubts(self) -> list[Doubted]:
        found = doubted_in(self.run, self.known, self.wrong_parts) if self.known else []
        return [each for each in found if self._is_own(each.event)]

    @cached_property
    def _wasted(self) -> list[Event]:
        """Those that compute something which nothing reads."""
        names = [node for node in self.cell.nodes if isinstance(node, ast.Name)]
        read = {each.id for each in names if isinstance(each.ctx, ast.Load)}
        return _one_each([each for each in self.own_events if _is_wasted(each, read)])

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
        doubted = _one_each([each.event for each in self._doubts])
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
        for statement in (each.statement for each in self._wasted):
            if isinstance(statement, ast.Expr):
                words = DISCARDED.words.format(old=self.cell.text(statement)[:60])
                line = statement.lineno
                return Location(line, f"On line {line}, {words}.", cause=DISCARDED.cause)
        if doubts:
            return self._first_doubt(doubts[0])
        own = [each for each in reversed(self.own_events) if each.values]
        makers = sorted(self._makers(), key=lambda each: isinstance(each.statement, ast.Return))
        return Location(next((each.statement.lineno for each in (*self._wasted, *makers, *own)), 0))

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
            said = f"On line {line}, {what} is the first value that is known to be wrong."
        else:
            said = f"Look first at line {line}: {what} is the first that cannot be confirmed."
        return Location(line, said, details=details)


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

    def line_of(self, mistake: str | None, cell: Cell) -> int:
        """Of the one statement that makes the value which that known mistake makes, or else 0."""
        case, digests = self.trial.check.mistake_values.get(mistake or "", (0, []))
        if not digests:
            return 0
        [trace] = self._traces(cell, [case])
        makers = [each for each in trace.own_events if digest_of_all(each.values) in digests]
        lines = sorted({each.statement.lineno for each in makers})
        # Later lines may hand the same value on. A count or a zero comes up anywhere.
        if not lines or (lines[1:] and not is_telling(makers[0].values)):
            return 0
        # The master's one statement may be several of the student's.
        return min([lines[0], *trace.doubted_lines])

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


def _one_each(events: list[Event]) -> list[Event]:
    found: dict[ast.stmt, Event] = {}
    for event in events:
        found.setdefault(event.statement, event)
    return list(found.values())


def _makes_a_lone_tuple(event: Event) -> bool:
    value = value_of(event.statement)
    return isinstance(value, ast.Tuple) and len(value.elts) == 1


def _is_wasted(event: Event, read: set[str]) -> bool:
    match event.statement:
        case ast.Assign([ast.Name(name)], ast.BinOp() | ast.Call()):
            return name not in read and name != "m"  # a mean does without the count
        case ast.Expr(ast.BinOp() | ast.Compare()):
            return True
        case ast.Expr(ast.Call(ast.Attribute(owner, name), _, [])):
            return name in _CHANGE_NOTHING or (ast.unparse(owner) == "np" and name in _COMPUTE)
    return False
