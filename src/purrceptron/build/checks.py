"""Work out what the student's checker needs: cases, and the outputs of right and wrong answers."""

import inspect
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from purrceptron.build.loops import loop_mistakes
from purrceptron.build.signs import Variants
from purrceptron.build.trails import efforts_of, trails_of
from purrceptron.course import Problem
from purrceptron.course.cells import sources
from purrceptron.course.master import Master
from purrceptron.course.statements import needed, statements_of
from purrceptron.run.reference import Reference, results_of
from purrceptron.selfcheck.crash import Crash
from purrceptron.selfcheck.diagnose.traits import has_loop, traits_of
from purrceptron.selfcheck.lesson import Check, Outcome
from purrceptron.selfcheck.plain import decode, encode

PUBLIC_SEED = 0


def demonstration_variables(master: Master) -> list[str]:
    demonstrations = statements_of(sources(master.cells, "code"))
    given = needed(master.statements, master.solutions)
    data = [s.binds for s in demonstrations if not (s.is_import or s.is_definition or s in given)]
    return sorted(set().union(*data))


def check_of(reference: Reference, name: str) -> Check:
    exercise, answer = reference.exercises[name], reference.namespace[name]
    probe = _source_of(exercise.probe)
    cases = reference.cases(name, PUBLIC_SEED, example=True)
    parameters = list(inspect.signature(exercise.probe or answer).parameters)[bool(probe) :]
    own = list(inspect.signature(answer).parameters)
    # Reading an argument is asked for only where the cases pass it straight to the answer.
    passed = 0 if probe else min(len(decode(case)) for case in cases)
    flags = [i for i, value in enumerate(decode(cases[0])) if isinstance(value, bool)]
    never_read = traits_of(name, reference.namespace, ()).unused
    unused = [*never_read, *flags, *range(passed, len(own))]
    check = Check(
        parameters=parameters,
        returns=exercise.returns if isinstance(exercise.returns, str) else list(exercise.returns),
        probe=probe,
        rtol=exercise.rtol,
        atol=exercise.atol,
        cases=cases,
        expected=[encode(each) for each in reference.expected(name, cases, probe)],
        mistakes=list(_mistakes(reference, name, cases, probe)),
        unused=sorted(set(unused)),
        loops=exercise.loops or has_loop(answer),
        locate=_source_of(exercise.locate),
        arrays=exercise.arrays,
        numbers=list(exercise.numbers),
        floats=list(exercise.floats),
        advised=[] if probe else [(n, own[n]) for n in sorted(set(unused).difference(never_read))],
    )
    check = replace(
        check, efforts=efforts_of(reference, name, check), trails=trails_of(reference, name, check)
    )
    variants = Variants(reference, name, check)
    return replace(
        check,
        loop_mistakes=list(loop_mistakes(reference, name, check)),
        mistake_values=variants.values(),
        mistake_signs=list(variants.signs()),
        mistake_pairs=variants.pairs(),
    )


def _source_of(function: Callable[..., Any] | None) -> str | None:
    return textwrap.dedent(inspect.getsource(function)) if function else None


def _mistakes(
    reference: Reference, name: str, cases: list[Any], probe: str | None
) -> Iterator[tuple[str, str, list[Outcome]]]:
    for mistake in reference.exercises[name].mistakes:
        try:
            namespace = reference.variant(mistake.applied_to(reference.master.solutions[name]))
        except Exception as error:
            raise Problem(f"The mistake {mistake.id} of {name} does not apply: {error}.") from None
        # Seeded, so that a mistake with unseeded random numbers does not change each build.
        np.random.seed(PUBLIC_SEED)
        if mistake.hint:
            results = results_of(namespace, name, cases, probe)
            yield mistake.id, mistake.hint, list(map(_outcome, results))


def _outcome(got: Any) -> Outcome:
    return ["raised", got.kind, got.text] if isinstance(got, Crash) else ["returned", encode(got)]
