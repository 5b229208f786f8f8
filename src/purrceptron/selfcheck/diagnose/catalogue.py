"""Recognise a known mistake by its outputs."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from purrceptron.selfcheck.compare import Malformed, faults, parts
from purrceptron.selfcheck.crash import Crash
from purrceptron.selfcheck.diagnose.series import arrays_in
from purrceptron.selfcheck.lesson import Check, Outcome
from purrceptron.selfcheck.plain import decode


class Known(NamedTuple):
    mistake: str
    hint: str
    is_certain: bool


def recognised(check: Check, results: list[Any], expected: list[Any]) -> Known | None:
    best, found = _MOSTLY, None
    pairs = zip(results, expected, strict=True)
    cases = [(got, want, faults(got, want, check)) for got, want in pairs]
    for mistake, hint, outcomes in check.mistakes:
        matches: list[bool] = []
        for case, outcome in zip(cases, outcomes, strict=True):
            if (more := _matches(*case, outcome, check)) is None:
                break
            matches += more
        else:
            if matches and (share := sum(matches) / len(matches)) > best:
                best, found = share, Known(mistake, hint, share == 1 and _are_telling(cases))
    return found


def _are_telling(cases: list[tuple[Any, Any, list[str]]]) -> bool:
    """Quite different faults raise the same error, or give the same labels or the same NaN."""
    if any(isinstance(got, Crash) for got, _, _ in cases):
        return False
    wrong = [
        ours
        for got, want, _ in cases
        for (_, ours), (_, theirs) in zip(arrays_in("", got), arrays_in("", want), strict=False)
        if ours.shape == theirs.shape and not np.allclose(ours, theirs)
    ]
    return not wrong or any(not np.isin(ours[np.isfinite(ours)], (0, 1)).all() for ours in wrong)


# Not all: where a mistake makes values run away, two right ways to write the cost part company.
_MOSTLY = 0.7


def _matches(
    got: Any, want: Any, said: list[str], outcome: Outcome, check: Check
) -> list[bool] | None:
    """For each part that a known mistake gets wrong: is it wrong in the same way? None if it is
    plainly another mistake."""
    if isinstance(got, Crash) or outcome[0] == "raised":
        same = isinstance(got, Crash) and outcome == ["raised", got.kind, got.text]
        return [True] if same else None
    stored = decode(outcome[1])
    if said != faults(stored, want, check):
        return None
    try:
        pairs = zip(parts(got, want, check), parts(stored, want, check), strict=True)
        wrong = [(ours.got, theirs.got) for ours, theirs in pairs if not theirs.right]
    except Malformed:
        mine, known = (list(arrays_in("", each)) for each in (got, stored))
        same = len(mine) == len(known) and all(
            _alike(ours.squeeze(), theirs.squeeze(), check)
            for (_, ours), (_, theirs) in zip(mine, known, strict=True)
        )
        return [True] if same else None
    matches = [_alike(ours, theirs, check) for ours, theirs in wrong]
    return matches if any(matches) or not matches else None


def _alike(ours: NDArray[Any], theirs: NDArray[Any], check: Check) -> bool:
    return ours.shape == theirs.shape and np.allclose(ours, theirs, check.rtol, check.atol, True)
