"""A numpy that makes no vast array. An edit may give `np.zeros` the data in place of its size."""

import math
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np

_MOST = 1_000_000  # entries

# The size that each function would make, or a bound on it, from its first two arguments.
_SIZES: dict[str, Callable[..., Any]] = {
    "zeros": lambda shape, _: _product(shape),
    "ones": lambda shape, _: _product(shape),
    "empty": lambda shape, _: _product(shape),
    "full": lambda shape, _: _product(shape),
    "eye": lambda rows, _: _product(rows) ** 2,
    "tile": lambda array, times: np.size(array) * _product(times),
    "repeat": lambda array, times: np.size(array) * np.max(times),
    "pad": lambda array, width: _product(np.add(np.shape(array), 2 * np.max(width))),
}


def _product(numbers: Any) -> Any:
    return math.prod(np.ravel(numbers).tolist())


def _modest(name: str) -> Callable[..., Any]:
    def make(*arguments: Any, **options: Any) -> Any:
        first, second, *_ = *arguments, *options.values(), 1, 1
        if _SIZES[name](first, second) > _MOST:
            raise MemoryError
        return getattr(np, name)(*arguments, **options)

    return make


MODEST = ModuleType("numpy")
vars(MODEST).update(vars(np), **{name: _modest(name) for name in _SIZES})


def modest(value: Any) -> Any:
    """Our stand-in for numpy or for one of those functions, and any other value as it is."""
    if value is np:
        return MODEST
    return next((getattr(MODEST, name) for name in _SIZES if value is getattr(np, name)), value)
