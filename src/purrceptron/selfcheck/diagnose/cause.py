"""Name the cause of a failure: first from the catalogue, then from general signs."""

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
from purrceptron.selfcheck.verdict import Verdict, cause_in, listed


@dataclass(frozen=True)
class Attempt:
    """What an answer that is not right made of the visible cases."""

    check: Check
    results: list[Any]  # a Crash where it raised
    expected: list[Any]
    shown: int  # the case that the student is shown, which every message must be true of
    lesson_variables: list[str]
    # Asked only when the catalogue has no answer, since each costs a call.
    inspect: Callable[[], Traits]
    is_repeatable: Callable[[], bool]

    @cached_property
    def traits(self) -> Traits:
        return self.inspect()

    @cached_property
    def compared(self) -> list[list[Part]]:
        """Raises Malformed."""
        pairs = zip(self.results, self.expected, strict=True)
        return [parts(got, want, self.check) for got, want in pairs]


def diagnose(attempt: Attempt) -> Verdict:
    got = attempt.results[attempt.shown]
    if isinstance(got, Crash) and got.kind == "NotImplementedError" and attempt.traits.stub:
        return NOT_ATTEMPTED
    known = recognised(attempt.check, attempt.results, attempt.expected)
    if known and known.is_certain:
        message = f"{known.hint}\n{_what_is_right(attempt, known.hint)}".strip()
        return Verdict("failed", message, known.mistake, is_certain=True)
    verdict = _without_catalogue(attempt)
    if not known:
        return verdict
    message = f"{known.evidence} {known.hint}\n{verdict.symptom}".strip()
    return replace(verdict, message=message, mistake=known.mistake, cause=cause_in(known.hint))


def _without_catalogue(attempt: Attempt) -> Verdict:
    got = attempt.results[attempt.shown]
    if isinstance(got, Crash):
        return crashed(got, _global_read(attempt, got) or _suspect(attempt, never_used=False))
    try:
        parts(got, attempt.expected[attempt.shown], attempt.check)
    except Malformed as malformed:
        return Verdict("failed", str(malformed), malformed.mistake, symptom=str(malformed))
    with np.errstate(all="ignore"):
        mistake, said = _general(attempt, attempt.compared)
    message = f"{said}\n{_what_is_right(attempt, said)}".strip()
    verdict = Verdict(
        "failed", message, mistake, symptom=said, is_certain=mistake == "notebook-global"
    )
    # A fault that is there to read outranks any that is only inferred from values.
    for suspect in attempt.traits.suspects:
        if suspect.mistake == mistake != "never-used":
            return replace(verdict, cause=cause_in(said), line=suspect.line)
    return verdict


NOT_ATTEMPTED = Verdict(
    "not_attempted",
    "Not attempted yet. Replace each `raise NotImplementedError` between START CODE HERE and "
    "END CODE HERE with your code.",
)


def crashed(crash: Crash, finding: Finding | None = None) -> Verdict:
    if crash.kind == "AssertionError" and not crash.where and crash.text:
        return Verdict("failed", crash.text, "unmet-requirement", symptom=crash.text)
    mistake, explanation = finding or meaning(crash)
    if not crash.where and mistake == "wrong-arguments":
        explanation = "Keep the parameters of the `def` line as they were given."
    elif not crash.where and mistake != "result-too-large":
        mistake, explanation = "unusable-result", "The check could not use what it got from you."
    if crash.inside and not finding:
        lead, details = (
            "A function that it calls fails: check the arguments of that call.",
            str(crash),
        )
    else:
        lead, details = explanation or f"It raises {crash.kind}.", str(crash)
    if crash.number and not finding:
        lead = f"On line {crash.number}, {lead[0].lower()}{lead[1:]}"
    return Verdict(
        "error",
        f"{lead}\n{details}".strip(),
        mistake,
        symptom=str(crash),
        crash=crash,
        line=crash.number,
        is_certain=mistake == "notebook-global",
    )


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
    odd = [each for each in wrong if each.first.part.got.shape != each.first.part.want.shape]
    misshapen = shape(odd[0]) if odd else None
    ignored = _ignored(attempt)
    if len(results) == 1 < len(expected):
        said = "It returns the same result in every case, though the arguments differ."
        if ignored:
            said = f"It never reads {listed(ignored)}, and returns the same result in every case."
        return "constant-result", f"{said} {misshapen[1]}" if misshapen else said
    if ignored:
        return "argument-ignored", f"It never reads {listed(ignored)}, which the result depends on."
    if found := _suspect(attempt, never_used=False):
        return found[0], f"{found[1]} `{wrong[0].label}` is wrong."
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
    return "wrong-values", f"{listed(labels)} {_is(labels)} wrong in value. It fails {some}."


def _suspect(attempt: Attempt, never_used: bool) -> Finding | None:
    """A variable that is never used is the weakest sign, so it is asked for last."""
    suspects = [e for e in attempt.traits.suspects if never_used or e.mistake != "never-used"]
    return (suspects[0].mistake, suspects[0].said) if suspects else None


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
    for number in sorted(range(len(compared)), key=lambda each: each != attempt.shown):
        case, result = attempt.check.cases[number], compared[number]
        named = dict(zip(attempt.check.parameters, decode(case), strict=False))
        arguments = dict(arrays_in("", named))
        for part in result:
            siblings = {other.label: other.want for other in result if other is not part}
            samples.setdefault(part.label, []).append(PartInCase(part, siblings, arguments))
    # Under an exercise's wide tolerance, too many patterns would seem to fit.
    check = replace(
        attempt.check, rtol=min(attempt.check.rtol, 1e-4), atol=min(attempt.check.atol, 1e-7)
    )
    wrong = [part for part in compared[attempt.shown] if not part.right]
    return [Series(part.label, samples[part.label], check) for part in wrong]


def _what_is_right(attempt: Attempt, said: str) -> str:
    try:
        check, compared = attempt.check, attempt.compared
    except Malformed:
        return ""
    wrong = {part.label for case in compared for part in case if not part.right}
    case = compared[attempt.shown]
    right_by_label = {part.label: part.right for part in case}
    if check.locate and (place := function_from(check.locate)(right_by_label)):
        return str(place)
    # Labels and counts can agree by chance, and a part that only deep cases have says little.
    shared = set.intersection(*({part.label for part in each} for each in compared)) - wrong
    telling = {p.label for each in compared for p in each if (p.want != p.want.round()).any()}
    right = [p.label for p in case if p.label in shared & telling and "[" not in p.label]
    right = [label for label in right if f"`{label}`" not in said]
    return f"{listed(right)} {_is(right)} right in these cases." if 0 < len(right) <= 4 else ""
