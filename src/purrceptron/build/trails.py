"""Digests of what right answers compute on the way, by which a wrong one's line is found.

They are in no order, and hold no name or text of the solution's.
"""

from collections import defaultdict
from contextlib import suppress
from functools import partial
from typing import Any

from purrceptron.run.reference import Reference
from purrceptron.selfcheck.lesson import Check, Trail
from purrceptron.selfcheck.locate.cell import Cell
from purrceptron.selfcheck.locate.digests import (
    digest_of_all,
    digest_of_text,
    digests_in,
    digests_of_entries,
)
from purrceptron.selfcheck.locate.effort import Effort
from purrceptron.selfcheck.locate.follow import MAX_EVENTS, Follower, Run
from purrceptron.selfcheck.locate.values import is_unfilled, labelled
from purrceptron.selfcheck.plain import decode
from purrceptron.selfcheck.trying import try_case

_SMALL, _SMALL_RESULT = 4, 40  # entries of an array whose single numbers are kept too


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
            trails.append(_trail(number, decode(case), decode(check.expected[number]), runs))
    return trails


def _trail(number: int, case: Any, result: Any, runs: list[Run]) -> Trail:
    # What `np.empty` holds differs from one build to the next.
    events = [e for run in runs for e in run.events if not is_unfilled(e)]
    made = [event.values for event in events]
    stored = {digest for values in made for digest in digests_in(values)}
    stored.update(digests_of_entries([each.values for each in runs[0].events], _SMALL))
    stored.update(digests_of_entries(result, _SMALL_RESULT))
    pieces = [event.pieces for event in events]
    values = set(digests_in(case)).union(*pieces) - stored
    named: dict[str, set[int]] = defaultdict(set)
    for label, value in (pair for event in runs[0].events for pair in labelled(event)):
        if label.removeprefix("self.").isidentifier():
            named[str(digest_of_text(label))].add(digest_of_all(value))
    calls: dict[str, list[list[int]]] = defaultdict(list)
    for call in runs[0].calls:
        calls[str(digest_of_text(call.function))].append(list(call.arguments.values()))
    by_name = {name: sorted(named[name]) for name in sorted(named)}
    return Trail(number, sorted(values), by_name, dict(sorted(calls.items())), sorted(stored))
