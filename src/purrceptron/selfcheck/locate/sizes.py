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
    "arange": lambda first, second: max(np.max(first), np.max(second)),
    "identity": lambda rows, _: _product(rows) ** 2,
    "outer": lambda first, second: np.size(first) * np.size(second),
    "eye": lambda rows, _: _product(rows) ** 2,
    "tile": lambda array, times: np.size(array) * _product(times),
    "repeat": lambda array, times: np.size(array) * np.max(times),
    "resize": lambda _, shape: _product(shape),
    "split": lambda _, pieces: np.max(pieces, initial=0),
    "array_split": lambda _, pieces: np.max(pieces, initial=0),
    "pad": lambda array, width: _product(np.add(np.shape(array), 2 * np.max(width))),
}
# Where each way of drawing random numbers takes its size. None where all its arguments are sizes.
_SIZE_AT = {
    **dict.fromkeys(["rand", "randn"], None),
    **dict.fromkeys(["random", "random_sample", "standard_normal"], 0),
    **dict.fromkeys(["choice", "exponential", "poisson"], 1),
    **dict.fromkeys(["normal", "uniform", "integers", "randint", "binomial"], 2),
}
_GENERATORS = (np.random.Generator, np.random.RandomState)


def _product(numbers: Any) -> Any:
    return math.prod(np.ravel(numbers).tolist())


def _refuse_if_vast(size: Any) -> None:
    if size > _MOST:
        raise MemoryError


def _modest(name: str) -> Callable[..., Any]:
    def make(*arguments: Any, **options: Any) -> Any:
        first, second, *_ = *arguments, *options.values(), 1, 1
        _refuse_if_vast(_SIZES[name](first, second))
        return getattr(np, name)(*arguments, **options)

    return make


def _modest_draw(draw: Callable[..., Any], name: str) -> Callable[..., Any]:
    """For a function of `np.random`, or a generator's method of the same name."""

    def make(*arguments: Any, **options: Any) -> Any:
        given = [each for each in arguments if not isinstance(each, _GENERATORS)]
        place = _SIZE_AT[name]
        size = options.get("size", given if place is None else given[place : place + 1])
        _refuse_if_vast(_product(1 if size is None else size))
        return draw(*arguments, **options)

    return make


def _draws_of(owner: Any) -> dict[str, Callable[..., Any]]:
    return {n: _modest_draw(getattr(owner, n), n) for n in _SIZE_AT if hasattr(owner, n)}


_Generator, _RandomState = (type(each.__name__, (each,), _draws_of(each)) for each in _GENERATORS)
_RANDOM = ModuleType("numpy.random")
vars(_RANDOM).update(
    vars(np.random) | _draws_of(np.random),
    RandomState=_RandomState,
    default_rng=lambda seed=None: _Generator(np.random.default_rng(seed).bit_generator),
)
MODEST = ModuleType("numpy")
vars(MODEST).update(vars(np), random=_RANDOM, **{name: _modest(name) for name in _SIZES})


def modest(value: Any) -> Any:
    """Our stand-in for numpy or for one of those functions, and any other value as it is."""
    for module, ours in ((np, MODEST), (np.random, _RANDOM)):
        if value is module:
            return ours
        name = getattr(value, "__name__", "") if callable(value) else ""
        if name and value is vars(module).get(name):
            return vars(ours)[name]
    return value
