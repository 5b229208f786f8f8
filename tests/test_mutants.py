"""Change each master mechanically: a mutant that changes any result must fail the real cases."""

from dataclasses import replace

import pytest
from making import LESSONS, REPOSITORY, released
from mutants import mutants

from purrceptron.course.master import read_master
from purrceptron.run.reference import loaded, results_of
from purrceptron.selfcheck.judge import is_right


def passes(namespace, name, check, cases, expected):
    results = results_of(namespace, name, cases, check.probe, 1)
    return all(is_right(got, want, check) for got, want in zip(results, expected, strict=True))


@pytest.mark.slow
@pytest.mark.parametrize("lesson", LESSONS)
def test_every_mutant_that_changes_a_result_loses_points(lesson):
    master, survivors, caught = read_master(REPOSITORY, lesson), [], 0
    with loaded(master) as reference:
        for exercise in released(lesson).exercises:
            name, check = exercise.name, exercise.check
            graded = check.cases + reference.cases(name, 11)
            further = [case for seed in range(100, 108) for case in reference.cases(name, seed)]
            right, also = (reference.expected(name, c, check.probe) for c in (graded, further))
            # Ten times as strict, except where an optimiser's own tolerance sets the limit.
            strict = replace(check, rtol=check.rtol / 10) if check.rtol <= 1e-4 else check
            for mutant in mutants(master.solutions[name]):
                namespace = reference.variant(mutant.source)
                if not passes(namespace, name, check, graded, right):
                    caught += 1
                elif not passes(namespace, name, strict, further, also):
                    survivors.append(f"{name}: {mutant.slip}")
    assert survivors == []
    assert caught > 100
