"""What a lesson's checks.py declares."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

Case = tuple[Any, ...]


@dataclass(frozen=True)
class Mistake:
    """The master's solution cell with `old` replaced by `new`, and what to tell its author.

    Give tuples to make several replacements. Without a hint, `id` names the general diagnosis
    that must recognise it.
    """

    id: str
    old: str | tuple[str, ...]
    new: str | tuple[str, ...]
    hint: str = ""

    def applied_to(self, solution: str) -> str:
        olds = (self.old,) if isinstance(self.old, str) else self.old
        news = (self.new,) if isinstance(self.new, str) else self.new
        for old, new in zip(olds, news, strict=True):
            if solution.count(old) != 1:
                raise ValueError(f"{old!r} stands {solution.count(old)} times in the solution")
            solution = solution.replace(old, new)
        return solution


@dataclass(frozen=True)
class Exercise:
    name: str
    # Yields tuples of arguments, given a generator and the master's functions as attributes.
    # A public seed makes the visible cases, and the course's secret seed the hidden ones.
    cases: Callable[[np.random.Generator, Any], Iterable[Case]]
    # A small case, shown above the exercise with its expected output, and checked first.
    example: Case | Callable[[Any], Case] | None = None
    # What messages call the result, or each part of a tuple.
    returns: str | tuple[str, ...] = "result"
    hints: Sequence[str] = ()
    mistakes: Sequence[Mistake] = ()
    # Other right answers, as whole cells. They must agree with the master, which so is checked too.
    styles: Sequence[str] = ()
    # probe(answer, *case) is judged in place of answer(*case). Its source is released.
    probe: Callable[..., Any] | None = None
    rtol: float = 1e-4
    atol: float = 1e-7
    # What later cells need of the result, beyond its values.
    arrays: bool = False  # no list in the place of an array
    floats: Sequence[str] = ()  # parts that may not be arrays of whole numbers
    numbers: Sequence[str] = ()  # parts that may not be arrays of one entry
    loops: bool = False  # a loop earns no advice, though the solution has none
    # locate({label: is it right}) says where a result of many parts first goes wrong, or nothing.
    # Its source is released.
    locate: Callable[[dict[str, bool]], str] | None = None
