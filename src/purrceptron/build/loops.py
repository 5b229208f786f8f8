"""For an average over the examples: what a loop over them gives when it goes wrong."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from purrceptron.run.reference import Reference, results_of
from purrceptron.selfcheck.compare import Malformed, Part, parts, signature
from purrceptron.selfcheck.lesson import Check
from purrceptron.selfcheck.plain import decode, encode

_LOOPS = {
    "first-example-skipped": ("the first example is left out of the sum", slice(1, None)),
    "last-example-skipped": ("the last example is left out of the sum", slice(-1)),
    "only-last-example": (
        "only the last example counts, as when `=` replaces `+=`",
        slice(-1, None),
    ),
    "only-first-example": ("only the first example counts, as when a loop returns", slice(1)),
}


def loop_mistakes(
    reference: Reference, name: str, check: Check
) -> Iterator[tuple[str, str, list[float]]]:
    """Nothing, unless each part of the result is the mean of what the examples give alone."""
    try:
        cases = [_by_example(reference, name, check, n) for n in range(len(check.cases))]
    except Malformed:
        return
    if not all(case and all(map(_is_mean, case)) for case in cases):
        return
    for mistake, (words, kept) in _LOOPS.items():
        results = [[_summed(examples, kept) for examples in case] for case in cases]
        if mark := signature(results):
            yield mistake, f"Your numbers are exactly what this slip gives: {words}.", mark


def _by_example(reference: Reference, name: str, check: Check, number: int) -> list[list[Part]]:
    """For each part of a case's result, what each of its examples gives alone."""
    case, want = decode(check.cases[number]), decode(check.expected[number])
    arrays = [each for each in case if isinstance(each, np.ndarray) and each.ndim]
    m = arrays[-1].shape[-1] if arrays else 0

    def example(argument: object, index: int) -> object:
        wide = isinstance(argument, np.ndarray) and argument.shape[-1:] == (m,)
        return np.asarray(argument)[..., index : index + 1] if wide else argument

    singles = [encode(tuple(example(each, index) for each in case)) for index in range(m)]
    results = results_of(reference.namespace, name, singles, check.probe)
    return list(map(list, zip(*(parts(got, want, check) for got in results), strict=True)))


def _is_mean(examples: list[Part]) -> bool:
    want = examples[0].want
    return all(each.got.shape == want.shape for each in examples) and np.allclose(
        np.mean([each.got for each in examples], axis=0), want
    )


def _summed(examples: list[Part], kept: slice) -> Part:
    total = sum((each.got for each in examples[kept]), np.zeros_like(examples[0].want))
    return replace(examples[0], got=total / len(examples), right=False)
