"""Name the cause of a failure: first from the catalogue, then from general signs."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from purrceptron.selfcheck.compare import Malformed, Part, parts, signature
from purrceptron.selfcheck.crash import Crash
from purrceptron.selfcheck.diagnose import patterns
from purrceptron.selfcheck.diagnose.catalogue import recognised
from purrceptron.selfcheck.diagnose.meanings import meaning
from purrceptron.selfcheck.diagnose.series import Finding, PartInCase, Series, arrays_in
from purrceptron.selfcheck.diagnose.shapes import shape
from purrceptron.selfcheck.diagnose.traits import Traits
from purrceptron.selfcheck.lesson import Check
from purrceptron.selfcheck.plain import decode, encode, function_from
from purrceptron.selfcheck.verdict import Verdict, listed


@dataclass(frozen=True)
class Attempt:
    """What an answer that is not right made of the visible cases."""

    check: Check
    results: list[Any]  # a Crash where it raised
    expected: list[Any]
    lesson_variables: list[str]
    # Asked only when the catalogue has no answer, since each costs a call.
    inspect: Callable[[], Traits]
    is_repeatable: Callable[[], bool]

    @cached_property
    def traits(self) -> Traits:
        return self.inspect()


def diagnose(attempt: Attempt) -> Verdict:
    crash = next((each for each in attempt.results if isinstance(each, Crash)), None)
    if crash and crash.kind == "NotImplementedError" and attempt.traits.stub:
        return NOT_ATTEMPTED
    known = recognised(attempt.check, attempt.results, attempt.expected)
    cause = re.split(r"(?<=[.?])\s", known[1])[0] if known else ""
    if crash:
        if known:
            # An exception says less than outputs do, so the hint is offered as likely only.
            message = f"{crash} The usual cause: {known[1]}"
            return Verdict("error", message, known[0], cause, crash=crash)
        return crashed(crash, _global_read(attempt, crash) or _suspect(attempt, never_used=False))
    try:
        pairs = zip(attempt.results, attempt.expected, strict=True)
        compared = [parts(got, want, attempt.check) for got, want in pairs]
    except Malformed as malformed:
        mistake, message = known or (malformed.mistake, str(malformed))
        return Verdict("failed", message, mistake, cause)
    with np.errstate(all="ignore"):
        mistake, message = known or _general(attempt, compared)
    right = _what_is_right(attempt.check, compared, message)
    return Verdict("failed", f"{message} {right}".strip(), mistake, cause)


NOT_ATTEMPTED = Verdict(
    "not_attempted",
    "Not attempted yet. Replace each `raise NotImplementedError` between START CODE HERE and "
    "END CODE HERE with your code.",
)


def crashed(crash: Crash, finding: Finding | None = None) -> Verdict:
    if crash.kind == "AssertionError" and not crash.where and crash.text:
        return Verdict("failed", crash.text, "unmet-requirement")
    mistake, explanation = finding or meaning(crash)
    if not crash.where and mistake == "wrong-arguments":
        explanation = "Keep the parameters of the `def` line as they were given."
    elif not crash.where and mistake != "result-too-large":
        mistake, explanation = "unusable-result", "The check could not use what it got from you."
    return Verdict("error", f"{crash} {explanation}".strip(), mistake, crash=crash)


def _ignored(attempt: Attempt) -> list[str]:
    check = attempt.check
    unused = [each for each in attempt.traits.unused if each not in check.unused]
    return [check.parameters[each] for each in unused if each < len(check.parameters)]


def _global_read(attempt: Attempt, crash: Crash | None = None) -> Finding | None:
    ignored = _ignored(attempt)
    # The student's own constants are fine, unless they stand in for an argument.
    read = [
        name
        for name in attempt.traits.variables
        if name in attempt.lesson_variables
        or name in attempt.check.parameters
        or (ignored and not name.isupper())
    ]
    if crash and crash.kind == "NameError":
        read = [name for name in attempt.lesson_variables if name == crash.undefined]
        read = [] if crash.near and not ignored else read
    if not read:
        return None
    instead = f", and never reads its argument {listed(ignored)}" if ignored else ""
    return "notebook-global", (
        f"It reads {listed(read)} from elsewhere in the notebook{instead}. "
        "A function must work from its arguments alone."
    )


def _general(attempt: Attempt, compared: list[list[Part]]) -> Finding:
    wrong = _wrong_series(attempt, compared)
    if found := _global_read(attempt):
        return found
    results, expected = (
        {str(encode(v)) for v in each} for each in (attempt.results, attempt.expected)
    )
    misshapen = next(filter(None, map(shape, wrong)), None)
    if len(results) == 1 < len(expected):
        said = "It returns the same result in every case, though the arguments differ."
        return "constant-result", f"{said} {misshapen[1]}" if misshapen else said
    if ignored := _ignored(attempt):
        return "argument-ignored", f"It never reads {listed(ignored)}, which the result depends on."
    if found := _suspect(attempt, never_used=False):
        return found[0], f"`{wrong[0].label}` is wrong. {found[1]}"
    if misshapen:
        return misshapen
    if not attempt.is_repeatable():
        return "not-repeatable", (
            "Two calls with the same arguments give different results. Look for random numbers "
            "without the seed, or for something that is kept from one call to the next."
        )
    if found := _loop_mistake(attempt.check, compared):
        return found
    labels = [series.label for series in wrong][:6]
    for pattern in patterns.PATTERNS:
        for series in wrong:
            if found := pattern(series):
                others = [label for label in labels if label != series.label]
                also = f" {listed(others)} {_is(others)} wrong too." if others else ""
                return found[0], found[1] + also
    if len(wrong) == 1 and (found := patterns.nearly(wrong[0])):
        return found
    if found := _suspect(attempt, never_used=True):
        return found[0], f"{listed(labels)} {_is(labels)} wrong. {found[1]}"
    failing = sum(not all(part.right for part in case) for case in compared)
    some = f"{failing} of the {len(compared)} cases" if failing < len(compared) else "every case"
    return "wrong-values", f"{listed(labels)} {_is(labels)} wrong in value, in {some}."


def _suspect(attempt: Attempt, never_used: bool) -> Finding | None:
    """A variable that is never used is the weakest sign, so it is asked for last."""
    return next((s for s in attempt.traits.suspects if never_used or s[0] != "never-used"), None)


def _is(labels: list[str]) -> str:
    return "are" if labels[1:] else "is"


def _loop_mistake(check: Check, compared: list[list[Part]]) -> Finding | None:
    if mark := signature(compared):
        for mistake, message, stored in check.loop_mistakes:
            if max(abs(ours - theirs) for ours, theirs in zip(mark, stored, strict=True)) < 1e-5:
                return mistake, message
    return None


def _wrong_series(attempt: Attempt, compared: list[list[Part]]) -> list[Series]:
    samples: dict[str, list[PartInCase]] = {}
    for case, result in zip(attempt.check.cases, compared, strict=True):
        named = dict(zip(attempt.check.parameters, decode(case), strict=False))
        arguments = dict(arrays_in("", named))
        for part in result:
            siblings = {other.label: other.want for other in result if other is not part}
            samples.setdefault(part.label, []).append(PartInCase(part, siblings, arguments))
    # Under an exercise's wide tolerance, too many patterns would seem to fit.
    check = replace(
        attempt.check, rtol=min(attempt.check.rtol, 1e-4), atol=min(attempt.check.atol, 1e-7)
    )
    every = [Series(label, each, check) for label, each in samples.items()]
    return [series for series in every if not all(s.part.right for s in series.samples)]


def _what_is_right(check: Check, compared: list[list[Part]], said: str) -> str:
    wrong = {part.label for case in compared for part in case if not part.right}
    case = max((case for case in compared if not all(part.right for part in case)), key=len)
    right_by_label = {part.label: part.right for part in case}
    if check.locate and (place := function_from(check.locate)(right_by_label)):
        return str(place)
    # Labels and counts can agree by chance, and a part that only deep cases have says little.
    shared = set.intersection(*({part.label for part in each} for each in compared)) - wrong
    telling = {p.label for each in compared for p in each if (p.want != p.want.round()).any()}
    right = [p.label for p in case if p.label in shared & telling and "[" not in p.label]
    right = [label for label in right if f"`{label}`" not in said]
    return f"{listed(right)} {_is(right)} right in these cases." if 0 < len(right) <= 4 else ""
