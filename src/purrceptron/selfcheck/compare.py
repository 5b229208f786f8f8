"""Is a result right? Presence, then type, then shape, then value."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from purrceptron.selfcheck.crash import Crash
from purrceptron.selfcheck.lesson import Check
from purrceptron.selfcheck.plain import Opaque, kind_of
from purrceptron.selfcheck.verdict import listed

_NUMBERS = (int, float, complex, np.number, np.bool_)


class Malformed(Exception):
    """The result lacks a part or has one of the wrong type, so values cannot be compared."""

    def __init__(self, mistake: str, message: str) -> None:
        super().__init__(message)
        self.mistake = mistake


@dataclass(frozen=True)
class Part:
    """One array or number of a result, beside the right one."""

    label: str
    got: NDArray[Any]
    want: NDArray[Any]
    right: bool


class Stage(IntEnum):
    """Where a result goes wrong, from the soonest on."""

    ERROR = 0
    FORM = 1
    SHAPE = 2
    VALUE = 3
    RIGHT = 4


def compared(got: Any, want: Any, check: Check) -> tuple[Stage, list[Part]]:
    """`got` may be a Crash."""
    if isinstance(got, Crash):
        return Stage.ERROR, []
    try:
        found = parts(got, want, check)
    except Malformed:
        return Stage.FORM, []
    if any(part.got.shape != part.want.shape for part in found):
        return Stage.SHAPE, found
    return Stage.RIGHT if all(part.right for part in found) else Stage.VALUE, found


def close(got: Any, want: Any, check: Check) -> Any:
    """Entry by entry. The shapes must be compared first, as this broadcasts."""
    with np.errstate(all="ignore"):
        is_near = np.abs(got - want) <= check.atol + check.rtol * np.abs(want)
        return (got == want) | (is_near & np.isfinite(want))


def parts(got: Any, want: Any, check: Check) -> list[Part]:
    if got is None and want is not None:
        raise Malformed("no-return", "Your function returns `None`. End it with `return`.")
    if isinstance(check.returns, str):
        return list(_parts(check.returns, got, want, check))
    if not _sequence(got, want) or len(got) != len(check.returns):
        raise Malformed(
            "wrong-count",
            f"It should return {len(check.returns)} values, {listed(check.returns)}, "
            f"but returns {_described(got)}.",
        )
    return [
        part for each in zip(check.returns, got, want, strict=True) for part in _parts(*each, check)
    ]


def faults(got: Any, want: Any, check: Check) -> list[str]:
    """The labels of the wrong parts, or why there are no parts. Empty for a right result."""
    try:
        return [part.label for part in parts(got, want, check) if not part.right]
    except Malformed as malformed:
        return [str(malformed)]


def _parts(label: str, got: Any, want: Any, check: Check) -> Iterator[Part]:
    if isinstance(want, dict):
        if not isinstance(got, dict):
            raise _wrong_type(label, got, "a dictionary")
        if missing := [name for name in want if name not in got]:
            has = f" It has {listed(list(got)[:12])}." if got else " It is empty."
            if any("{" in str(name) for name in got):
                has += " Without an `f` before its quotes, a string keeps its braces."
            elif got and set(got) < set(want) and list(want)[-1] in got:
                has += " If a loop should fill them in, check its start and what is indented in it."
            raise Malformed("missing-key", f"`{label}` lacks {listed(missing)}.{has}")
        for name in want:
            inner = name if isinstance(name, str) else f"{label}[{name!r}]"
            yield from _parts(inner, got[name], want[name], check)
    elif isinstance(want, list) and all(map(_scalar, want)):
        if not _sequence(got, want):
            raise _wrong_type(label, got, "a list of numbers")
        items = [_numbers(label, item) for item in got]
        if any(item.size != 1 for item in items):
            raise Malformed("wrong-type", f"Each entry of `{label}` should be a single number.")
        yield _part(label, np.array([item.item() for item in items]), _numbers(label, want), check)
    elif isinstance(want, list | tuple):
        if not _sequence(got, want) or len(got) != len(want):
            message = f"`{label}` should hold {len(want)} items, but is {_described(got)}."
            raise Malformed("wrong-count", message)
        for index, pair in enumerate(zip(got, want, strict=True)):
            yield from _parts(f"{label}[{index}]", pair[0], pair[1], check)
    elif _scalar(want) or (isinstance(want, np.ndarray) and want.dtype.kind in "biufc"):
        _require_form(label, got, want, check)
        numbers = _numbers(label, got)
        if _scalar(want) and numbers.size == 1:
            numbers = numbers.reshape(())
        yield _part(label, numbers, _numbers(label, want), check)
    elif not np.array_equal(np.array(got, dtype=object), np.array(want, dtype=object)):
        raise Malformed("wrong-values", f"`{label}` should be {want!r}, but is {got!r:.200}.")


def _require_form(label: str, got: Any, want: Any, check: Check) -> None:
    """Refuse what holds the right numbers, and would still break the code that uses it."""
    if isinstance(got, tuple) and len(got) == 1:
        message = f"`{label}` is a tuple of one item, which a comma at the end of a line makes."
        raise Malformed("trailing-comma", message)
    is_boxed = isinstance(got, np.ndarray) and got.size == 1 and got.ndim > 0
    if _scalar(want) and (isinstance(got, list | tuple) or (is_boxed and label in check.numbers)):
        raise _wrong_type(label, got, "a single number")
    if isinstance(got, list | tuple) and check.arrays:
        raise _wrong_type(label, got, "a numpy array")
    if label in check.floats and isinstance(got, np.ndarray) and got.dtype.kind in "biu":
        message = f"`{label}` is an array of whole numbers, which cannot take fractions later."
        raise Malformed("integer-array", message)


def _part(label: str, got: NDArray[Any], want: NDArray[Any], check: Check) -> Part:
    right = got.shape == want.shape and (
        got.tobytes() == want.tobytes() or bool(close(got, want, check).all())
    )
    return Part(label, got, want, right)


def _scalar(value: Any) -> bool:
    return value.ndim == 0 if isinstance(value, np.ndarray) else isinstance(value, _NUMBERS)


def _sequence(got: Any, want: Any) -> bool:
    if isinstance(got, np.ndarray):
        return got.ndim > 0 and all(map(_scalar, want))
    return isinstance(got, list | tuple)


def _numbers(label: str, value: Any) -> NDArray[Any]:
    try:
        array = np.asarray(value)
    except (ValueError, OverflowError):
        raise _wrong_type(label, value, "a number or an array") from None
    if array.dtype.kind not in "biufc" or (isinstance(value, tuple) and array.ndim > 2):
        raise _wrong_type(label, value, "a number or an array")
    return array.astype(complex if array.dtype.kind == "c" else float, copy=False)


def _wrong_type(label: str, got: Any, wanted: str) -> Malformed:
    if got is None:
        return Malformed("none-returned", f"`{label}` is `None`: it was never given its value.")
    return Malformed("wrong-type", f"`{label}` should be {wanted}, but is {_described(got)}.")


def _described(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"an array of shape {value.shape}"
    if odd := _opaque_in(value):  # an array of such things arrives as a list
        return f"made of things of type `{odd.kind}`"
    if isinstance(value, list | tuple):
        return f"a {kind_of(value)} of {len(value)}"
    if isinstance(value, dict):
        return "a dictionary"
    return "a single number" if _scalar(value) else f"of type `{kind_of(value)}`"


def _opaque_in(value: Any) -> Opaque | None:
    while isinstance(value, list) and value:
        if isinstance(value := value[0], Opaque):
            return value
    return None


def signature(results: list[list[Part]]) -> list[float] | None:
    """One number per case that stands for all its values. None unless the shapes are right."""
    if any(part.got.shape != part.want.shape for result in results for part in result):
        return None
    rows = [np.concatenate([[0], *(part.got.real.ravel() for part in each)]) for each in results]
    if not all(np.isfinite(row).all() for row in rows):
        return None
    return [float(np.arcsinh(row) @ np.cos(np.arange(row.size) ** 1.5)) for row in rows]
