"""General diagnoses of wrong values: how they relate to the right ones, in every case."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from purrceptron.selfcheck.compare import close
from purrceptron.selfcheck.diagnose.series import Array, Finding, PartInCase, Series


def not_finite(series: Series) -> Finding | None:
    if all(np.isfinite(sample.part.got).all() for sample in series.samples):
        return None
    return "not-finite", (
        f"`{series.label}` holds NaN or infinity. Look for the logarithm or root of a number that "
        "is not positive, a division by zero, or values that grow without bound."
    )


Change = tuple[str, Callable[[Array], Any], str]
_ON_ANY_VALUES: list[Change] = [
    ("all-zeros", np.zeros_like, "is 0 in every case"),
    ("all-ones", np.ones_like, "is 1 in every case, whatever the arguments are"),
    ("opposite-sign", np.negative, "has the opposite sign"),
    ("complement", lambda want: 1 - want, "is 1 minus the right value"),
    (
        "thresholded",
        lambda want: 1.0 * (want > 0.5),
        "is 1 where the right value is above 0.5, and else 0",
    ),
]
_CHANGES: list[Change] = [
    ("reciprocal", lambda want: 1 / want, "is 1 divided by the right value"),
    ("squared", np.square, "is the square of the right value"),
    ("square-root", np.sqrt, "is the square root of the right value"),
    ("absolute", np.abs, "has lost its minus signs"),
    ("negatives-cut", lambda want: np.maximum(want, 0), "has 0 wherever it should be negative"),
    ("truncated", np.trunc, "has lost its fractions, as in an array of integers"),
    ("floored", np.floor, "is rounded down, as `//` does"),
    ("extra-exp", np.exp, "is e to the power of the right value"),
    ("extra-log", np.log, "is the logarithm of the right value"),
    ("extra-sigmoid", lambda want: 1 - 1 / (np.exp(want) + 1), "has passed one sigmoid too many"),
    ("missing-sigmoid", lambda want: np.log(want / (1 - want)), "has not been through the sigmoid"),
    ("reversed", np.flip, "is in reverse order"),
]


def changed(series: Series) -> Finding | None:
    for mistake, change, said in _ON_ANY_VALUES:
        if series.is_right_with(change):
            return mistake, f"`{series.label}` {said}."
    # Labels and constants come out of many faults alike.
    if not series.is_varied:
        return None
    for mistake, change, said in _CHANGES:
        if series.is_right_with(change):
            return mistake, f"`{series.label}` {said}."
    for digits in range(5):
        if series.is_right_with(lambda want, digits=digits: want.round(digits)):  # type: ignore[misc]
            return "rounded", f"`{series.label}` is rounded to {digits} decimals. Keep them all."
    return None


def misplaced(series: Series) -> Finding | None:
    label = series.label
    for name in series.first.arguments:
        if series.equals(lambda sample, name=name: sample.arguments[name]):  # type: ignore[misc]
            return (
                "unchanged",
                f"`{label}` is just `{name}` as it came in.",
            )
    for name in series.first.siblings:
        if series.equals(lambda sample, name=name: sample.siblings[name]):  # type: ignore[misc]
            return "swapped", f"`{label}` holds the value that belongs in `{name}`."
    return None


def _quantities(sample: PartInCase) -> dict[str, float]:
    """The numbers of a case that a forgotten factor or term is likely to be."""
    found: dict[str, float] = {}
    for name, value in sample.arguments.items():
        if value.size == 1:
            found[f"`{name}`"] = value.item()
        if value.ndim == 1:
            found[f"the length of `{name}`"] = value.size
        if value.ndim == 2:
            examples = "m, " if re.match("d?[XYAZ]", name) else ""
            found[f"{examples}the number of columns of `{name}`"] = value.shape[1]
            found[f"the number of rows of `{name}`"] = value.shape[0]
            found[f"the number of entries of `{name}`"] = value.size
    return dict(sorted(found.items(), key=lambda item: not item[0].startswith("m, ")))


def _named(series: Series, values: list[float], invert: Callable[[Any], Any]) -> tuple[str, bool]:
    """Which quantity, or which one inverted, the values are. Empty if none."""
    quantities = [_quantities(sample) for sample in series.samples]
    for name in quantities[0]:
        candidate = np.array([each.get(name, np.nan) for each in quantities])
        for inverted in (False, True):
            if np.allclose(values, invert(candidate) if inverted else candidate, rtol=1e-3):
                return name, inverted
    return "", False


def _ratio(got: Array, want: Array) -> float:
    return float(np.sum(got * want).real / np.sum(want * want).real)


def factor(series: Series) -> Finding | None:
    telling = Series(series.label, [s for s in series.samples if s.part.want.any()], series.check)
    if not series.first.part.want.any() or not series.first.part.got.any():
        return None
    if not telling.equals(lambda s: _ratio(s.part.got, s.part.want) * s.part.want):
        return None
    ratios = [_ratio(sample.part.got, sample.part.want) for sample in telling.samples]
    here = _ratio(telling.first.part.got, telling.first.part.want)
    size = (
        f"{abs(here):.4g} times too large"
        if abs(here) > 1
        else f"{here:.4g} times what it should be"
    )
    said = f"`{series.label}` is {size}" + (" and has the opposite sign" if here < -1 else "")
    name, inverted = _named(telling, list(np.abs(ratios)), np.reciprocal)
    if name:
        verb = "divided" if inverted else "multiplied"
        return (
            "constant-factor",
            f"{said} here. In every case it is the right value {verb} by {name}.",
        )
    if len(ratios) > 1 and np.allclose(ratios, here, rtol=1e-3):
        bases = {
            np.log(2): " A logarithm to base 2 can do that.",
            np.log(10): " `np.log10` can do that.",
        }
        base = "".join(why for log, why in bases.items() if np.isclose(here * log, 1, rtol=1e-3))
        return "constant-factor", f"{said}, in every case.{base}"
    if np.unique(telling.first.part.want).size > 2 and here:
        return "constant-factor", f"{said} here, in every entry: only its scale is wrong."
    return None


def offset(series: Series) -> Finding | None:
    if not series.is_varied or not series.equals(
        lambda s: s.part.want + np.mean(s.part.got - s.part.want)
    ):
        return None
    gaps = [float(np.mean(s.part.got - s.part.want).real) for s in series.samples]
    here = float(np.mean(series.first.part.got - series.first.part.want).real)
    said = f"`{series.label}` is {abs(here):.4g} too {'high' if here > 0 else 'low'}"
    name, inverted = _named(series, gaps, np.negative)
    if name:
        verb = "minus" if inverted else "plus"
        return "constant-offset", f"{said} here. In every case it is the right value {verb} {name}."
    if len(gaps) > 1 and np.allclose(gaps, here, rtol=1e-3):
        return "constant-offset", f"{said}, in every case."
    if np.unique(series.first.part.want).size > 2:
        return "constant-offset", f"{said} here, in every entry."
    return None


def step(series: Series) -> Finding | None:
    """For an update: it starts from the argument of the same name, and goes too far or astray."""
    label = series.label
    if any(s.arguments.get(label, np.empty(0)).shape != s.part.want.shape for s in series.samples):
        return None

    def stride(s: PartInCase) -> float:
        return _ratio(s.part.got - s.arguments[label], s.part.want - s.arguments[label])

    if series.first.part.want.size < 2 or not series.equals(
        lambda s: s.arguments[label] + stride(s) * (s.part.want - s.arguments[label])
    ):
        return None
    if (here := stride(series.first)) < 0:
        return "wrong-direction", f"`{label}` moves in the opposite direction to the right one."
    return "wrong-step", f"`{label}` moves the right way, but {here:.4g} times as far as it should."


def rearranged(series: Series) -> Finding | None:
    pairs = [(sample.part.got, sample.part.want) for sample in series.samples]
    if (
        np.unique(series.first.part.want).size > 2
        and series.is_varied
        and all(
            close(np.sort(got, axis=None), np.sort(want, axis=None), series.check).all()
            for got, want in pairs
        )
    ):
        return "scrambled", f"`{series.label}` holds the right numbers in the wrong places."
    if all(np.isin(want, (0, 1)).all() for _, want in pairs) and not all(
        np.isin(got, (0, 1)).all() for got, _ in pairs
    ):
        return "not-labels", f"`{series.label}` should hold only 0 and 1, but holds other values."
    if np.unique(series.first.part.want).size > 2 and all(
        np.isin(g, (0, 1)).all() for g, _ in pairs
    ):
        return "only-labels", (
            f"`{series.label}` holds only 0 and 1, and should hold other numbers."
        )
    return None


def nearly(series: Series) -> Finding | None:
    pairs = [(sample.part.got, sample.part.want) for sample in series.samples]
    if all(np.allclose(got, want, rtol=2e-3, atol=1e-5) for got, want in pairs):
        return "nearly-right", (
            f"`{series.label}` is close, but off by more than rounding explains. A constant typed "
            "with few digits, or too large a safety term, can do that."
        )
    return None


_PLACES: dict[str, Callable[[Array], Array]] = {
    "first entry": lambda index: index[-1] + index[0] == 0,
    "first row": lambda index: index[0] == 0,
    "last row": lambda index: index[0] == index[0].max(),
    "first column": lambda index: index[-1] == 0,
    "last column": lambda index: index[-1] == index[-1].max(),
}


def partly(series: Series) -> Finding | None:
    wide = [s.part for s in series.samples if s.part.want.size > 1 and not s.part.right]
    if len(wide) < 2 or not series.is_varied:
        return None
    wrong = [~close(part.got, part.want, series.check) for part in wide]
    copies = [np.broadcast_to(part.want[..., :1], part.want.shape) for part in wide]
    if all(close(p.got, first, series.check).all() for p, first in zip(wide, copies, strict=True)):
        return "first-repeated", f"`{series.label}` repeats its first column."
    for place, select in _PLACES.items():
        masks = [select(np.indices(each.shape)) for each in wrong]
        if wrong[0].ndim == 1:
            place = place.replace("row", "entry")
        if all(mask.all() for mask in masks):
            continue
        if all((each == mask).all() for each, mask in zip(wrong, masks, strict=True)):
            return "one-part-wrong", f"Only the {place} of `{series.label}` is wrong."
        if all((each != mask).all() for each, mask in zip(wrong, masks, strict=True)):
            return "one-part-right", f"Only the {place} of `{series.label}` is right."
    return None


# The surer and more telling ones come first.
PATTERNS = [not_finite, changed, misplaced, factor, offset, step, rearranged, partly]
