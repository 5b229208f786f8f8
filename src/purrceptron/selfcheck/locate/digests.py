"""Short numbers that stand for values. They tell whether two are the same, and nothing more."""

import functools
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

_MAX_SIZE, _MAX_ITEMS, _MAX_DEPTH = 10_000, 150, 4


def digest_of_text(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def digests_in(value: Any, depth: int = 0) -> list[int]:
    """One for each number, array or text in it. Rounding errors do not change them."""
    if isinstance(value, str):
        return [digest_of_text(value)]
    if isinstance(value, dict | list | tuple):
        items = value.values() if isinstance(value, dict) else value
        if depth == _MAX_DEPTH or len(value) > _MAX_ITEMS:
            return [0]
        return [digest for item in items for digest in digests_in(item, depth + 1)]
    if isinstance(value, int | float | np.generic | np.ndarray):
        array = np.asarray(value)
        if array.dtype.kind not in "biuf" or array.size > _MAX_SIZE:
            return [0]
        total = float(np.arcsinh(array.ravel(), dtype=float) @ _weights(array.size))
        shape = () if array.size == 1 else array.shape
        return [
            digest_of_text(f"{shape}{total if abs(total) > 1e-12 or total != total else 0:.5e}")
        ]
    return [0] if value is None else []


def digests_of_entries(value: Any, most: int) -> list[int]:
    """Those of the single numbers in its arrays of up to `most`, which a loop makes one by one."""
    if isinstance(value, dict | list | tuple):
        items = value.values() if isinstance(value, dict) else value
        return [digest for item in items for digest in digests_of_entries(item, most)]
    if isinstance(value, np.ndarray) and 1 < value.size <= most:
        return digests_in([each for each in value.flat if is_telling(each)])
    return []


def digest_of_all(value: Any) -> int:
    return digest_of_text(str(digests_in(value)))


def is_telling(value: Any) -> bool:
    """Whether it has a fraction somewhere. Counts, zeros and labels often agree by chance."""
    if isinstance(value, dict | list | tuple):
        return any(map(is_telling, value.values() if isinstance(value, dict) else value))
    if not isinstance(value, float | np.floating | np.ndarray):
        return False
    array = np.asarray(value)
    return array.dtype.kind == "f" and bool((array * 2 != np.round(array * 2)).any())


@functools.lru_cache(maxsize=256)
def _weights(size: int) -> NDArray[Any]:
    weights: NDArray[Any] = 1.5 + np.cos(np.arange(size) ** 1.5)
    return weights
