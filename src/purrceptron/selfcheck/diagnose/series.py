"""One part of a result across all visible cases, which is what a general diagnosis looks at."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from purrceptron.selfcheck.compare import Part, close
from purrceptron.selfcheck.lesson import Check

Array = NDArray[Any]
Finding = tuple[str, str]  # the id of the mistake, and the message


@dataclass(frozen=True)
class PartInCase:
    """One part in one case, with what else that case holds."""

    part: Part
    siblings: dict[str, Array]  # the right values of the other parts
    arguments: dict[str, Array]


@dataclass(frozen=True)
class Series:
    """One part across the cases. A pattern counts only if it holds in all of them."""

    label: str
    samples: list[PartInCase]
    check: Check

    @property
    def first(self) -> PartInCase:
        return next(sample for sample in self.samples if not sample.part.right)

    @property
    def is_varied(self) -> bool:
        """Whether the answer gives more than two values, as labels and constants do not."""
        return np.unique(np.concatenate([s.part.got.ravel() for s in self.samples])).size > 2

    def equals(self, guess: Callable[[PartInCase], Any]) -> bool:
        """Nothing follows from an empty or an infinite result, which many faults give."""
        got = self.first.part.got
        if not got.size or not np.isfinite(got).all():
            return False
        for sample in self.samples:
            try:
                value = np.asarray(guess(sample))
            except (KeyError, ValueError, IndexError):
                return False
            got = sample.part.got
            if got.size == value.size == 1:
                value = value.reshape(got.shape)
            if value.shape != got.shape or not close(got, value, self.check).all():
                return False
        return True

    def is_right_with(self, change: Callable[[Array], Any]) -> bool:
        return self.equals(lambda sample: change(sample.part.want))


def arrays_in(label: str, value: Any) -> Iterator[tuple[str, Array]]:
    if isinstance(value, dict):
        for name, item in value.items():
            yield from arrays_in(str(name), item)
    elif isinstance(value, list | tuple) and not all(np.isscalar(item) for item in value):
        for index, item in enumerate(value):
            yield from arrays_in(f"{label}[{index}]", item)
    elif (array := np.asarray(value)).dtype.kind in "iuf":
        yield label, array.astype(float)
