"""Recognise a known mistake by its outputs."""

import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from purrceptron.selfcheck.compare import Malformed, Part, faults, parts
from purrceptron.selfcheck.crash import Crash
from purrceptron.selfcheck.diagnose.series import arrays_in
from purrceptron.selfcheck.lesson import Check, Outcome
from purrceptron.selfcheck.locate.digests import digest_of_all, is_telling
from purrceptron.selfcheck.plain import decode


class Known(NamedTuple):
    mistake: str
    hint: str
    is_certain: bool
    evidence: str  # a sentence that says how far it agrees with the answer


Case = tuple[Any, Any, list[str]]  # the answer's result, the right one, and its faults


def recognised(check: Check, results: list[Any], expected: list[Any]) -> Known | None:
    pairs = zip(results, expected, strict=True)
    cases = [(got, want, faults(got, want, check)) for got, want in pairs]
    if found := _alone(check, cases):
        return found
    if any(isinstance(got, Crash) for got in results):
        return _by_its_errors(check, results)
    try:
        compared = [parts(got, want, check) for got, want, _ in cases]
    except Malformed:
        return None
    return (_are_telling(cases) and _in_a_pair(check, compared)) or _in_part(check, cases, compared)


def _as_likely(same: str) -> str:
    """What leads a hint that is not proved."""
    return f"A common mistake gives the same {same}, and may be yours:"


def as_one_of_several(same: str) -> str:
    """A hint may tell of results, which a second fault changes."""
    return f"A common mistake gives the same {same}, and may be one of yours. By itself it means:"


def digest_of_results(compared: list[list[Part]]) -> str:
    return str(digest_of_all([[part.got for part in case] for case in compared]))


def _alone(check: Check, cases: list[Case]) -> Known | None:
    best, found = _MOSTLY, None
    same = "error" if any(isinstance(got, Crash) for got, _, _ in cases) else "results"
    for mistake, hint, outcomes in check.mistakes:
        matches: list[bool] = []
        for case, outcome in zip(cases, outcomes, strict=True):
            if (more := _matches(*case, outcome, check)) is None:
                break
            matches += more
        else:
            if (
                matches
                and _is_borne_out(cases, outcomes)
                and (share := sum(matches) / len(matches)) > best
            ):
                is_certain = share == 1 and _are_telling(cases)
                best, found = share, Known(mistake, hint, is_certain, _as_likely(same))
    return found


def _is_borne_out(cases: list[Case], outcomes: list[Outcome]) -> bool:
    """Its errors have the answer's texts, or else the answer also returns its wrong results."""
    pairs = zip(cases, outcomes, strict=True)
    has_the_texts = all(_error_in(got) in (None, outcome) for (got, _, _), outcome in pairs)
    return has_the_texts or any(said and not isinstance(got, Crash) for got, _, said in cases)


def _by_its_errors(check: Check, results: list[Any]) -> Known | None:
    """The one that raises the same errors in the same cases, whatever it returns in the others."""
    errors = [_error_in(got) for got in results]
    # One that names no size or number comes out of many faults alike.
    if not any(each and re.search(r"\d", each[2]) for each in errors):
        return None
    found = {
        mistake: Known(mistake, hint, False, _as_likely("error"))
        for mistake, hint, outcomes in check.mistakes
        if errors == [each if each[0] == "raised" else None for each in outcomes]
    }
    return next(iter(found.values())) if len(found) == 1 else None


def _error_in(got: Any) -> Outcome | None:
    return ["raised", got.kind, got.text] if isinstance(got, Crash) else None


def _in_a_pair(check: Check, compared: list[list[Part]]) -> Known | None:
    if not (pair := check.mistake_pairs.get(digest_of_results(compared))):
        return None
    mistake, hint, _ = check.mistakes[pair[0]]
    if not pair[1:]:
        return Known(mistake, hint, False, as_one_of_several("numbers"))
    other = check.mistakes[pair[1]][1]
    evidence = "Two common mistakes together give your results, and may be yours. One by itself:"
    return Known(mistake, f"{hint} The other by itself: {other}", False, evidence)


def _in_part(check: Check, cases: list[Case], compared: list[list[Part]]) -> Known | None:
    """The mistake that accounts for the most parts, where a second fault spoils others."""
    found: list[tuple[int, Known]] = []
    given = [array.ravel() for case in check.cases for _, array in arrays_in("", decode(case))]
    # A part that is picked from the arguments has few values to take, and so agrees by chance.
    numbers, every = np.concatenate([[], *given]), [part for case in compared for part in case]
    computed = {part.label for part in every if not np.isin(part.want, numbers).all()}
    for mistake, hint, outcomes in check.mistakes:
        spoilt = _spoilt_parts(check, cases, compared, outcomes)
        if not all(_alike(ours.got, theirs.got, check) for ours, theirs in spoilt):
            continue
        # Zeros, labels and NaN come out of many faults alike.
        if telling := [e for _, e in spoilt if e.label in computed and _is_a_sign(e)]:
            known = Known(mistake, hint, False, as_one_of_several(f"`{telling[0].label}`"))
            found.append((len(spoilt), known))
    return max(found, key=lambda each: each[0])[1] if found else None


def _spoilt_parts(
    check: Check, cases: list[Case], compared: list[list[Part]], outcomes: list[Outcome]
) -> list[tuple[Part, Part]]:
    """Those that a mistake gets wrong, each after the answer's. Empty if it has no parts."""
    if any(outcome[0] == "raised" for outcome in outcomes):
        return []
    spoilt = []
    for (_, want, _), ours, outcome in zip(cases, compared, outcomes, strict=True):
        try:
            theirs = parts(decode(outcome[1]), want, check)
        except Malformed:
            return []
        spoilt += [pair for pair in zip(ours, theirs, strict=True) if not pair[1].right]
    return spoilt


def _is_a_sign(part: Part) -> bool:
    return bool(np.isfinite(part.got).all()) and is_telling(part.got)


def _are_telling(cases: list[Case]) -> bool:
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
        error = _error_in(got)
        if not error or error[:2] != outcome[:2]:
            return None
        # Its text holds the answer's own names and shapes, so another says nothing either way.
        return [True] if error == outcome else []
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
