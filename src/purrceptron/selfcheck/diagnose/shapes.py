"""General diagnoses of a wrong shape."""

import operator

import numpy as np

from purrceptron.selfcheck.compare import Part, close
from purrceptron.selfcheck.diagnose.series import Finding, Series
from purrceptron.selfcheck.lesson import Check


def shape(series: Series) -> Finding:
    """For a series whose first sample has the wrong shape."""
    label = series.label
    odd = [s.part for s in series.samples if s.part.got.shape != s.part.want.shape]
    got, want = odd[0].got, odd[0].want
    should = "be a single number" if want.ndim == 0 else f"have shape {want.shape}"
    said = f"`{label}` has shape {got.shape}, and should {should}."
    if got.size == 0:
        return "empty-result", f"`{label}` is empty, and should {should}."
    if got.ndim == 2 and all(part.got.shape == part.want.shape[::-1] for part in odd):
        return "transposed", f"{said} Its rows and columns are swapped."
    if all(part.got.squeeze().shape == part.want.squeeze().shape for part in odd):
        if got.ndim < want.ndim:
            return "lost-axis", f"{said} It lacks an axis of length 1, which broadcasting needs."
        return "extra-axis", f"{said} It has an extra axis of length 1."
    for total in (np.sum, np.mean):
        if want.ndim == 0 and all(
            p.want and close(total(p.got), p.want, series.check) for p in odd
        ):
            return "not-summed", f"{said} `np.{total.__name__}` of it would be right."
        if series.equals(lambda s, total=total: total(s.part.want)):  # type: ignore[misc]
            return "no-axis", f"{said} It runs over everything, where it needs one `axis`."
    for end, word in ((slice(-1, None), "last"), (slice(1), "first")):
        if want.ndim and series.is_right_with(operator.itemgetter(end)):
            return "only-one-kept", (f"{said} It holds only the {word} one.")
    if got.ndim == want.ndim > 0 and all(_is_among(part, series.check) for part in odd):
        return "some-left-out", (f"{said} What it holds is right, but some are left out.")
    if want.ndim and all(
        p.got.ndim == 0 and close(p.got, p.want.flat[-1], series.check) for p in odd
    ):
        return "only-one-kept", f"{said} It is the last entry alone."
    return "wrong-shape", said


def _is_among(part: Part, check: Check) -> bool:
    got, want = part.got, part.want
    fewer = got.shape[1:] == want.shape[1:] and len(got) < len(want)
    return fewer and all(any(close(row, other, check).all() for other in want) for row in got)
