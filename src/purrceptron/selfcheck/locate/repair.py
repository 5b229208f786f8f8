"""Try single edits of the student's code. One that passes the cases proves its line and kind."""

import ast
import inspect
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np

from purrceptron.selfcheck.locate import kinds
from purrceptron.selfcheck.locate.cell import FILENAME, Cell, names_in, targets_of, value_of
from purrceptron.selfcheck.locate.digests import digest_of_all, is_telling
from purrceptron.selfcheck.locate.edits import SIGNS, Edit
from purrceptron.selfcheck.locate.effort import TooCostly
from purrceptron.selfcheck.locate.follow import Event, kept
from purrceptron.selfcheck.locate.line_edits import edits_of, scope_at
from purrceptron.selfcheck.locate.trial import Spent, Trial
from purrceptron.selfcheck.locate.values import Known

_PER_EXPRESSION, _PER_EDIT = 30, 3  # steps
_PLAIN = (int, float, str, list, tuple, dict, np.ndarray, np.generic)
# These have many edits, or often make up for a fault of another kind.
_LATER = (kinds.NO_ARGUMENT, kinds.BRACKETS, kinds.NO_TRANSPOSE, kinds.UNPACKING, kinds.UNNEEDED)


class Evidence(IntEnum):
    """What an edit achieves, from the least to the most."""

    KNOWN_VALUE = 1  # its statement makes a value that right answers have
    NAMED_VALUE = 2  # and the master has it under the same name
    RIGHT_CASE = 3
    RIGHT_PART = 4  # of the result, in every case
    ALL_RIGHT = 5


@dataclass(frozen=True)
class Repair:
    statement: ast.stmt
    edit: Edit
    source: str  # the definitions, once edited
    evidence: Evidence
    mends: str = ""  # the part of the result that becomes right


@dataclass(frozen=True)
class _Candidate:
    statement: ast.stmt
    edit: Edit
    rank: float  # the lowest is tried first
    evidence: Evidence = Evidence.KNOWN_VALUE  # of one whose rank is 0


class Search:
    def __init__(self, cell: Cell, trial: Trial, case: int) -> None:
        """`case` is the one to try first."""
        self.cell, self.trial, self.functions = cell, trial, trial.functions
        self.cases = [case, *(each for each in trial.short if each != case)]
        self.wrong: dict[str, Any] | None = None
        self.leads: list[Repair] = []  # edits that mend something, if not everything

    def run(self, suspects: list[Event], known: Known | None) -> Repair | None:
        """The likeliest statement comes first."""
        with suppress(Spent):
            return self._first_repair(suspects, known)
        return None

    def _first_repair(self, suspects: list[Event], known: Known | None) -> Repair | None:
        self.wrong = self.trial.wrong_parts(
            self.trial.answer_in(self.cell.edited(0, 0, "")), self.cases[0]
        )
        later: list[_Candidate] = []
        for place, event in enumerate(suspects):
            for candidate in self._candidates(event, known, place):
                if candidate.rank > 0:
                    later.append(candidate)
                elif repair := self._tried(candidate):
                    return repair
            # What is likely in the likeliest statements goes before a look at any others.
            if place in (1, len(suspects) - 1):
                later.sort(key=lambda each: each.rank)
                count = 40 if place < len(suspects) - 1 else len(later)
                if repair := next(filter(None, map(self._tried, later[:count])), None):
                    return repair
                del later[:count]
        return None

    def _candidates(self, event: Event, known: Known | None, place: int) -> Iterator[_Candidate]:
        """Each edit is first tried on the statement alone, which costs far less than a run."""
        statement = event.statement
        scope = scope_at(self.cell, event.before, self.functions)
        value, variables = value_of(statement), {**self.trial.namespace, "np": np, **event.before}
        # An object such as a random generator has moved on since.
        read = [
            event.before[name]
            for name in names_in(statement)
            if name in event.before and name != "self"
        ]
        is_repeatable = value is not None and all(
            isinstance(v, _PLAIN) or inspect.isroutine(v) or v is None for v in read
        )
        start, end = self.cell.span(value) if value else (0, 0)
        seen = (
            {digest_of_all(event.values[0] if len(event.values) == 1 else event.values)}
            if event.values
            else set()
        )
        is_right = bool(
            known and event.values and _is_named_rightly(statement, event.values[0], known)
        )
        edits = list(edits_of(self.cell, statement, scope))
        self.trial.spend(len(edits) * _PER_EDIT)
        for edit in sorted(edits, key=lambda each: (each.is_addition, each.kind in _LATER)):
            # To spoil a right value may make up for a later fault, and would not be the cause.
            if is_right and start <= edit.start and edit.end <= end:
                continue
            # Zeros stay zeros under most steps, so that one which fits says nothing.
            if edit.kind is kinds.MISSING_STEP and "zeros" in edit.old:
                continue
            rank = (1 + place) * (4 if edit.is_addition else 1)
            if edit.is_addition and place > 3:
                break
            if not (is_repeatable and start <= edit.start and edit.end <= end):
                yield _Candidate(statement, edit, rank)
                continue
            text = (
                self.cell.bytes[start : edit.start]
                + edit.text.encode()
                + self.cell.bytes[edit.end : end]
            )
            try:
                made = self._evaluated(statement, text.decode(), variables)
            except (Spent, KeyboardInterrupt):
                raise
            except (Exception, TooCostly, SystemExit):
                continue
            digest = digest_of_all(made)
            if (
                known
                and known.has(made)
                and (digest not in seen or not edit.is_addition and not is_telling(made))
            ):
                is_named = event.has_run and _is_named_rightly(statement, made, known)
                evidence = Evidence.NAMED_VALUE if is_named else Evidence.KNOWN_VALUE
                yield _Candidate(statement, edit, 0, evidence)
            elif digest not in seen or not edit.is_addition:
                yield _Candidate(statement, edit, rank * (3 if digest in seen else 1.5))
            seen.add(digest)

    def _evaluated(self, statement: ast.stmt, text: str, variables: dict[str, Any]) -> Any:
        self.trial.spend(_PER_EXPRESSION)
        if isinstance(statement, ast.AugAssign):
            text = f"{self.cell.text(statement.target)} {SIGNS[type(statement.op)]} ({text})"
        code = compile(f"({text})", FILENAME, "eval", dont_inherit=True)
        # A helper may change its arguments in place.
        if any(name in self.functions for name in code.co_names):
            variables = variables | {n: kept(variables[n]) for n in code.co_names if n in variables}
        return self.trial.effort.run(
            lambda: eval(code, variables), self.trial.most_for(self.cases[0])
        )

    def _tried(self, candidate: _Candidate) -> Repair | None:
        edit = candidate.edit
        source = self.cell.edited(edit.start, edit.end, edit.text)
        self.trial.spend(0)
        if (answer := self.trial.answer_in(source)) is None:
            return None
        wrong = self.trial.wrong_parts(answer, self.cases[0])
        if wrong == {}:
            if all(self.trial.wrong_parts(answer, n) == {} for n in self.cases[1:]):
                if self.trial.passes_long_cases(answer):
                    return Repair(candidate.statement, edit, source, Evidence.ALL_RIGHT)
                self.trial.spend(sum(self.trial.check.efforts[n] for n in self.trial.long) // 2)
            elif is_telling(self.trial.expected[self.cases[0]]):
                self.leads.append(Repair(candidate.statement, edit, source, Evidence.RIGHT_CASE))
                return None
        if mended := self._mended(answer, wrong):
            self.leads.append(
                Repair(candidate.statement, edit, source, Evidence.RIGHT_PART, mended)
            )
            self.trial.hurry()
        elif candidate.rank == 0:
            self.leads.append(Repair(candidate.statement, edit, source, candidate.evidence))
        return None

    def _mended(self, answer: Any, wrong: dict[str, Any] | None) -> str:
        """A part of the result that the edit makes right in every case, while it spoils none."""
        if wrong is None or self.wrong is None or not wrong.keys() < self.wrong.keys():
            return ""
        mended = [
            label for label in self.wrong if label not in wrong and is_telling(self.wrong[label])
        ]
        for case in self.cases[1:]:
            still = self.trial.wrong_parts(answer, case) if mended else None
            mended = [label for label in mended if still is not None and label not in still]
        return mended[0] if mended else ""


def _is_named_rightly(statement: ast.stmt, value: Any, known: Known) -> bool:
    labels = [ast.unparse(target) for target in targets_of(statement)]
    return len(labels) == 1 and is_telling(value) and bool(known.as_named(labels[0], value))
