"""Digests of what right answers compute on the way, by which a wrong one's line is found.

They are in no order, and hold no name or text of the solution's.
"""

import ast
from collections import defaultdict
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from purrceptron.run.reference import Reference
from purrceptron.selfcheck.lesson import Check, Trail
from purrceptron.selfcheck.locate.cell import Cell
from purrceptron.selfcheck.locate.digests import digest_of_all, digest_of_text, digests_in
from purrceptron.selfcheck.locate.effort import Effort
from purrceptron.selfcheck.locate.follow import MAX_EVENTS, Follower, Run
from purrceptron.selfcheck.locate.values import labelled
from purrceptron.selfcheck.plain import decode
from purrceptron.selfcheck.trying import try_case


def efforts_of(reference: Reference, name: str, check: Check) -> list[int]:
    """The steps that the master takes on each case, rounded up to a power of two."""
    found = []
    for case in check.cases:
        effort = Effort(reference.namespace, is_guarded=False)
        effort.run(partial(try_case, reference.namespace[name], case, check.probe, None), 10**9)
        found.append(2 ** effort.steps.bit_length())
    return found


def trails_of(reference: Reference, name: str, check: Check) -> list[Trail]:
    followers = []
    for source in (reference.master.solutions[name], *reference.exercises[name].styles):
        # A style need not be a `def`, and the audit reports one that does not run.
        with suppress(Exception):
            followers.append(
                Follower(Cell(source), name, reference.variant(source), with_parts=True)
            )
    trails = []
    for number, case in enumerate(check.cases):
        attempt = partial(try_case, case=case, probe=check.probe, namespace=None)
        runs = [each.follow(attempt)[0] for each in followers]
        # A student's answer may take more statements than the master does.
        if runs and len(runs[0].events) < MAX_EVENTS // 2:
            trails.append(_trail(number, decode(case), runs))
    return trails


def mistake_values(
    reference: Reference, name: str, check: Check, case: int
) -> dict[str, tuple[int, list[int]]]:
    """What the first statement that each known mistake changes or moves makes of the case."""
    solution, found = reference.master.solutions[name], defaultdict(set)
    right = {_written(each) for each in Cell(solution).statements}
    attempt = partial(try_case, case=check.cases[case], probe=check.probe, namespace=None)
    masters, _ = Follower(Cell(solution), name, reference.namespace).follow(attempt)
    usual = {digest_of_all(each.values) for each in masters.events}
    for mistake in reference.exercises[name].mistakes:
        source = mistake.applied_to(solution)
        with suppress(Exception):
            np.random.seed(0)
            run, _ = Follower(Cell(source), name, reference.variant(source)).follow(attempt)
            changed = [each for each in run.events if _written(each.statement) not in right]
            made = [each for each in changed if digests_in(each.values or [])]
            if mistake.hint and made:
                # One that only renames a variable, or is only moved, makes a usual value.
                first = next((e for e in made if digest_of_all(e.values) not in usual), made[0])
                own = [each for each in made if each.statement is first.statement]
                found[mistake.id].add(digest_of_all(own[-1].values))
    return {mistake: (case, sorted(digests)) for mistake, digests in found.items()}


def _written(statement: ast.stmt) -> tuple[int, str]:
    return statement.col_offset, ast.unparse(statement).partition("\n")[0]


def _trail(number: int, case: Any, runs: list[Run]) -> Trail:
    values = set(digests_in(case))
    for run in runs:
        values.update(run.digests, *(digests_in(event.values) for event in run.events))
    named: dict[str, set[int]] = defaultdict(set)
    for label, value in (pair for event in runs[0].events for pair in labelled(event)):
        if label.removeprefix("self.").isidentifier():
            named[str(digest_of_text(label))].add(digest_of_all(value))
    calls: dict[str, list[list[int]]] = defaultdict(list)
    for call in runs[0].calls:
        calls[str(digest_of_text(call.function))].append(list(call.arguments.values()))
    by_name = {name: sorted(named[name]) for name in sorted(named)}
    return Trail(number, sorted(values), by_name, dict(sorted(calls.items())))
