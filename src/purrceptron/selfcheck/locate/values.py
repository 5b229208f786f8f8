"""Which of the student's values a right answer does not have, judged by the release's digests."""

import ast
from dataclasses import dataclass
from typing import Any

import numpy as np

from purrceptron.selfcheck.lesson import Trail
from purrceptron.selfcheck.locate.cell import names_in, own_expressions, targets_of, value_of
from purrceptron.selfcheck.locate.digests import (
    digest_of_all,
    digest_of_text,
    digests_in,
    is_telling,
)
from purrceptron.selfcheck.locate.follow import Event, Run

_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth"]
_ZERO = digest_of_all(0)


class Known:
    """What right answers make of one case."""

    def __init__(self, trail: Trail) -> None:
        self.trail, self.values = trail, {*trail.values, *trail.stored}

    def has(self, value: Any) -> bool:
        return self.values.issuperset(digests_in(value))

    def confirms(self, value: Any) -> bool:
        """Right answers compute it too, and that is not by chance."""
        return is_telling(value) and self.has(value)

    def as_stored(self, value: Any) -> bool:
        """Whether a whole statement of a right answer makes it, and not just a piece of one."""
        return set(self.trail.stored).issuperset(digests_in(value))

    def as_named(self, name: str, value: Any) -> bool | None:
        """Whether the master's variable of that name ever holds it. None if it has no such one."""
        held = self.trail.named.get(str(digest_of_text(name))) if name != "_" else None
        return None if held is None else digest_of_all(value) in held


@dataclass(frozen=True)
class Doubted:
    """A value that is not known to be right, and that no right value was made from."""

    event: Event
    label: str  # of its variable, if it has one
    is_result: bool  # it is a wrong part of the result, as it stands
    is_misnamed: bool  # the master's variable of that name never holds it


def labelled(event: Event) -> list[tuple[str, Any]]:
    labels = [ast.unparse(target) for target in targets_of(event.statement)] or [""]
    return list(zip(labels, event.values or [], strict=False))


def zeros_read(event: Event) -> list[str]:
    """The variables of zeros that it computes with, as on a loop's first pass. They hide faults."""
    value = value_of(event.statement)
    read = [each.id for each in ast.walk(value) if isinstance(each, ast.Name)] if value else []
    numbers = {name: v for name, v in event.before.items() if isinstance(v, float | np.ndarray)}
    return [name for name in read if name in numbers and not np.any(numbers[name])]


def doubted_in(run: Run, known: Known, wrong_parts: set[int]) -> list[Doubted]:
    """In the order in which they were made."""
    sources = _sources(run)
    confirmed: set[int] = set()
    # A run that raised ends in the statement that did.
    feeding = {len(run.events) - 1} | {
        n for n, e in enumerate(run.events) if _is_outgoing(e.statement)
    }
    found = []
    for number in reversed(range(len(run.events))):
        event = run.events[number]
        doubts = [
            each for pair in labelled(event) if (each := _doubt(event, *pair, known, wrong_parts))
        ]
        is_right = not doubts and known.confirms(event.values)
        if is_right and not is_copy(event.statement) or number in confirmed:
            confirmed.update(n for n in sources[number] if _makes_a_variable(run.events[n]))
        if number in feeding:
            feeding.update(sources[number])
            if doubts and number not in confirmed and not is_placeholder(run, number):
                found.append(doubts[0])
    return found[::-1]


def _doubt(
    event: Event, label: str, value: Any, known: Known, wrong_parts: set[int]
) -> Doubted | None:
    as_named = known.as_named(label, value)
    digests = digests_in(value)
    is_result = len(digests) == 1 and digests[0] in wrong_parts
    if as_named or label == "_" or not digests:
        return None
    # A count is right or wrong only by what it is used for.
    items = value if isinstance(value, list) else [value]
    is_plausible = all(isinstance(each, int | np.integer) for each in items) or known.has(value)
    if as_named is None and is_plausible:
        return None
    return Doubted(event, label, is_result, is_misnamed=as_named is False)


def _sources(run: Run) -> list[set[int]]:
    """For each event, the earlier ones that made what it reads."""
    writers: dict[str, set[int]] = {}
    found = []
    for number, event in enumerate(run.events):
        statement = event.statement
        replaced = {t.id for t in targets_of(statement) if isinstance(t, ast.Name)}
        expressions = own_expressions(statement)
        if isinstance(statement, ast.Assign):
            expressions = [
                statement.value,
                *(t for t in targets_of(statement) if not isinstance(t, ast.Name)),
            ]
        found.append(set().union(*(writers.get(name, ()) for name in names_in(*expressions))))
        writers |= {name: {number} for name in replaced}
        for name in _containers(statement):
            writers[name] = writers.get(name, set()) | {number}
    return found


def _containers(statement: ast.stmt) -> set[str]:
    """The variables that it changes a part of."""
    changed = [each for each in targets_of(statement) if not isinstance(each, ast.Name)]
    if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
        changed.append(statement.value.func)
    roots = []
    for each in changed:
        while isinstance(each, ast.Attribute | ast.Subscript):
            each = each.value
        roots.append(each)
    return names_in(*roots)


def _is_outgoing(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Return | ast.If | ast.For) or "self" in _containers(statement)


def _makes_a_variable(event: Event) -> bool:
    return not _containers(event.statement)


def is_copy(statement: ast.stmt) -> bool:
    """Taking a right part out of something says nothing of its other parts."""
    value = getattr(statement, "value", None)
    while isinstance(value, ast.Subscript):
        value = value.value
    return not any(isinstance(each, ast.Call | ast.BinOp) for each in ast.walk(value or ast.Pass()))


def is_unfilled(event: Event) -> bool:
    value = value_of(event.statement)
    return value is not None and "np.empty" in ast.unparse(value)


def is_placeholder(run: Run, number: int) -> bool:
    """Zeros that a later statement fills in or adds to."""
    event = run.events[number]
    names = names_in(*targets_of(event.statement))
    is_empty = is_unfilled(event) or all(
        isinstance(v, int | float | np.ndarray) and not np.any(v) for v in event.values or []
    )
    later = (
        each.statement for each in run.events[number + 1 :] if each.statement is not event.statement
    )
    return is_empty and any(names & names_in(*targets_of(each)) for each in later)


def wrong_argument(run: Run, event: Event, known: Known) -> str:
    """How a call in this event differs from the master's call of the same turn, if it does."""
    for call in event.calls:
        ours = [each for each in run.calls if each.function == call.function]
        masters = known.trail.calls.get(str(digest_of_text(call.function)), [])
        turn = next(n for n, each in enumerate(ours) if each is call)
        if turn >= min(len(masters), len(_ORDINALS)) or len(call.arguments) != len(masters[turn]):
            continue
        given = list(call.arguments.items())
        if list(call.arguments.values()) in masters:
            continue  # the same calls in another order may be right
        wrong = [
            name
            for (name, digest), right in zip(given, masters[turn], strict=True)
            if digest != right and digest != _ZERO  # 0 does for an array of zeros
        ]
        # After a pass too few or too many, a later call differs in everything.
        if not wrong or (turn and wrong[1:]):
            continue
        which = f"the {_ORDINALS[turn]} call" if len(ours) > 1 else "the call"
        start = f"{which} of `{call.function}` gets"
        if turn and ours[turn - 1].arguments.get(wrong[0]) == call.arguments[wrong[0]]:
            same = f"the same `{wrong[0]}` as the {_ORDINALS[turn - 1]}"
            return f"{start} {same}, and seems to need another"
        return f"{start} what seems to be the wrong value for its `{wrong[0]}`"
    return ""
