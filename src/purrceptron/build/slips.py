"""Mistakes that nobody listed: what the master gives after each mechanical slip, as a signature."""

import contextlib
import inspect
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from purrceptron.build.markers import outside
from purrceptron.build.mutants import mutants
from purrceptron.run.reference import Reference, results_of
from purrceptron.selfcheck.compare import Malformed, Part, parts, signature
from purrceptron.selfcheck.lesson import Key
from purrceptron.selfcheck.plain import decode, encode

Slip = tuple[str, str, list[list[Part]]]  # id, words, and its results beside the right ones


def slips_of(reference: Reference, name: str, key: Key) -> list[tuple[str, str, list[float]]]:
    found: dict[tuple[float, ...], tuple[str, str]] = {}
    for mistake, words, compared in [
        *_in_loops(reference, name, key),
        *_in_code(reference, name, key),
    ]:
        wrong = [part.got.ravel() for case in compared for part in case if not part.right]
        # Many different slips give all zeros, or the same few labels.
        if wrong and np.unique(np.concatenate(wrong)).size > 2 and (mark := signature(compared)):
            said = f"Your numbers are exactly what this slip gives: {words}."
            found.setdefault(tuple(round(each, 7) for each in mark), (mistake, said))
    return [(mistake, said, list(mark)) for mark, (mistake, said) in found.items()]


def _compared(results: Iterable[Any], expected: Iterable[Any], key: Key) -> list[list[Part]]:
    return [parts(got, decode(want), key) for got, want in zip(results, expected, strict=False)]


def _in_code(reference: Reference, name: str, key: Key) -> Iterator[Slip]:
    solution = reference.master.solutions[name]
    known = set(re.findall(r"\w+", re.sub(r'(?s)""".*?"""|#[^\n]*', "", outside(solution))))
    parameters = inspect.signature(reference.namespace[name]).parameters.values()
    flags = [f"`{each.name}`" for each in parameters if isinstance(each.default, bool)]
    for mutant in mutants(solution, known):
        # A flag such as `print_cost` is only 0 in disguise, and a slip without names says nothing.
        if mutant.id == "wrong-variable" and mutant.slip.startswith(("one value", *flags)):
            continue
        results = results_of(reference.variant(mutant.source), name, key.cases, key.probe, 1)
        with contextlib.suppress(Malformed):
            yield mutant.id, mutant.slip, _compared(results, key.expected, key)


_LOOPS = {
    "first-example-skipped": ("the first example is left out of the sum", slice(1, None)),
    "last-example-skipped": ("the last example is left out of the sum", slice(-1)),
    "only-last-example": (
        "only the last example counts, as when `=` replaces `+=`",
        slice(-1, None),
    ),
    "only-first-example": ("only the first example counts, as when a loop returns", slice(1)),
}


def _in_loops(reference: Reference, name: str, key: Key) -> Iterator[Slip]:
    """For an average over the examples: what a loop over them gives when it goes wrong."""
    singles = []
    for case, want in zip(map(decode, key.cases), key.expected, strict=True):
        arrays = [each for each in case if isinstance(each, np.ndarray) and each.ndim]
        m = arrays[-1].shape[-1] if arrays else 0
        wide = [any(each is array for array in arrays) and each.shape[-1] == m for each in case]
        ones = [
            encode(
                tuple(a[..., i : i + 1] if cut else a for a, cut in zip(case, wide, strict=True))
            )
            for i in range(m)
        ]
        try:
            each = _compared(
                results_of(reference.namespace, name, ones, key.probe), [want] * m, key
            )
        except Malformed:
            return
        columns = [(column[0], [part.got for part in column]) for column in zip(*each, strict=True)]
        if not columns or not all(
            part.got.shape == part.want.shape and np.allclose(np.mean(values, axis=0), part.want)
            for part, values in columns
        ):
            return
        singles.append(columns)
    for mistake, (words, kept) in _LOOPS.items():
        yield (
            mistake,
            words,
            [
                [
                    replace(
                        part,
                        got=np.sum(values[kept], axis=0) / len(values) + 0 * part.want,
                        right=False,
                    )
                    for part, values in columns
                ]
                for columns in singles
            ],
        )
