"""Digests by which a known mistake is found in an answer, even beside a second fault."""

import ast
import itertools
import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from purrceptron.authoring import Mistake
from purrceptron.run.reference import Reference, results_of
from purrceptron.selfcheck.compare import Malformed, Part, parts
from purrceptron.selfcheck.diagnose.catalogue import digest_of_results
from purrceptron.selfcheck.lesson import Check, Trail
from purrceptron.selfcheck.locate.cell import Cell
from purrceptron.selfcheck.locate.digests import digest_of_all, digests_in, is_telling
from purrceptron.selfcheck.locate.follow import Event, Follower
from purrceptron.selfcheck.locate.values import Known, zeros_read
from purrceptron.selfcheck.plain import decode
from purrceptron.selfcheck.trying import try_case

_MOST_SIGNS = 3
# Of an exercise's mistakes, only the first are paired, so that the build stays quick.
_MOST_PAIRED, _STEPS_FOR_PAIRS = 30, 2_000_000


@dataclass(frozen=True)
class _Followed:
    events: list[Event]
    changed: list[Event]  # those of the statements that are not the master's
    result: Any

    @cached_property
    def changes(self) -> set[tuple[int, str]]:
        return {_written(each.statement) for each in self.changed}

    @cached_property
    def made(self) -> set[int]:
        return {digest for each in self.events for digest in digests_in(each.values)}


class Variants:
    """The master's answer to one exercise, with its known mistakes made in it."""

    def __init__(self, reference: Reference, name: str, check: Check) -> None:
        self.reference, self.name, self.check = reference, name, check
        self.solution = reference.master.solutions[name]
        self.mistakes = [each for each in reference.exercises[name].mistakes if each.hint]

    def values(self) -> dict[str, tuple[int, list[int]]]:
        """What the first statement that each mistake changes or moves makes of one case."""
        if not self.check.trails:
            return {}
        trail, found = self.check.trails[-1], defaultdict(set)
        [master] = self._followed(self.solution, [trail])
        usual, known = {digest_of_all(each.values) for each in master.events}, Known(trail)
        for mistake in self.mistakes:
            for run in self._followed(mistake.applied_to(self.solution), [trail]):
                if made := [each for each in run.changed if digests_in(each.values or [])]:
                    # One that only renames a variable, or is only moved, makes a usual value.
                    new = [each for each in made if digest_of_all(each.values) not in usual]
                    # Another style may take that step too, and be right.
                    first = [*(e for e in new if not known.has(e.values)), *new, *made][0]
                    own = [each for each in made if each.statement is first.statement]
                    found[mistake.id].add(digest_of_all(own[-1].values))
        return {mistake: (trail.case, sorted(digests)) for mistake, digests in found.items()}

    def signs(self) -> Iterator[tuple[str, dict[str, list[list[int]]]]]:
        trails = self.check.trails
        runs = {
            mistake: dict(enumerate(self._followed(mistake.applied_to(self.solution), trails)))
            for mistake in self.mistakes
        }
        for mistake, own in runs.items():
            by_case = {}
            others = [runs[each] for each in runs if each.id != mistake.id]
            for number, run in own.items():
                rivals = [each[number] for each in others if number in each]
                if signs := _signs(run, rivals, trails[number]):
                    by_case[str(trails[number].case)] = signs
            if by_case:
                yield mistake.hint, by_case

    def pairs(self) -> dict[str, list[int]]:
        """Without those whose results another pair, or a mistake alone, gives too."""
        affordable = math.isqrt(2 * _STEPS_FOR_PAIRS // sum(self.check.efforts))
        paired = range(min(len(self.mistakes), affordable, _MOST_PAIRED))
        makers, numbers = defaultdict(list), {}
        for made in [*itertools.combinations(paired, 1), *itertools.combinations(paired, 2)]:
            # One mistake may replace the text that the other needs.
            with suppress(ValueError, SyntaxError, Malformed):
                compared = self._compared_with([self.mistakes[each] for each in made])
                makers[digest_of_results(compared)].append(made)
                numbers[made] = [digest_of_all([p.got.ravel() for p in case]) for case in compared]

        def to_name(pair: tuple[int, ...]) -> list[int]:
            # A shape that the other mistake changes may have come about in any way.
            return [each for each in pair if numbers.get((each,)) == numbers[pair]][:1] or [*pair]

        return {
            digest: to_name(made[0])
            for digest, made in makers.items()
            if len(made[0]) == 2 and len({self._ids(each) for each in made}) == 1
        }

    def _ids(self, positions: tuple[int, ...]) -> frozenset[str]:
        return frozenset(self.mistakes[each].id for each in positions)

    def _compared_with(self, mistakes: list[Mistake]) -> list[list[Part]]:
        source, check = self.solution, self.check
        for mistake in mistakes:
            source = mistake.applied_to(source)
        np.random.seed(0)
        results = results_of(self.reference.variant(source), self.name, check.cases, check.probe)
        pairs = zip(results, check.expected, strict=True)
        return [parts(got, decode(want), check) for got, want in pairs]

    def _followed(self, source: str, trails: list[Trail]) -> list[_Followed]:
        """Nothing where it is no `def`."""
        right, runs = {_written(each) for each in Cell(self.solution).statements}, []
        with suppress(Exception):
            follower = Follower(
                Cell(source), self.name, self.reference.variant(source), with_parts=True
            )
            for trail in trails:
                np.random.seed(0)
                case, probe = self.check.cases[trail.case], self.check.probe
                run, got = follower.follow(
                    partial(try_case, case=case, probe=probe, namespace=None)
                )
                changed = [each for each in run.events if _written(each.statement) not in right]
                runs.append(_Followed(run.events, changed, got))
        return runs


def _written(statement: ast.stmt) -> tuple[int, str]:
    return statement.col_offset, ast.unparse(statement).partition("\n")[0]


def _signs(run: _Followed, rivals: list[_Followed], trail: Trail) -> list[list[int]]:
    """Values that no right answer has: first those of the changed statements, all together.

    None is a part of the result, since another answer may go on to make that right."""
    known, result = Known(trail).values, set(digests_in(run.result))
    changed = {each.statement for each in run.changed}
    firsts: dict[ast.stmt, set[int]] = {}
    later: dict[int, None] = {}
    for event in run.events:
        new = set(digests_in(event.values)) - known
        if not (new and is_telling(event.values)) or zeros_read(event):
            continue
        if event.statement in changed:
            firsts.setdefault(event.statement, new)
        else:
            # A right step on a wrong value, which an answer may take on a line of its own.
            later |= dict.fromkeys(each for each in event.pieces if each not in known)
    signs = [set[int]().union(*firsts.values())]
    if len(changed) <= 1:
        signs += [{each} for each in later]
    # A rival that is this mistake and more has its values, and that is no confusion.
    confusable = [each.made for each in rivals if not run.changes < each.changes]
    own = [each for each in signs if not any(each <= made for made in confusable)]
    return [sorted(each) for each in own if each and each.isdisjoint(result)][:_MOST_SIGNS]
