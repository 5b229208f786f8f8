"""The two calls that a student sees: check("name") and score_card()."""

import ast
import functools
import sys
import traceback
import warnings
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from purrceptron.selfcheck.clock import TimeUp, after_cpu, limited
from purrceptron.selfcheck.crash import crash_of, unattended
from purrceptron.selfcheck.diagnose.cause import NOT_ATTEMPTED
from purrceptron.selfcheck.judge import LocalAnswers, blame_helpers, judge
from purrceptron.selfcheck.lesson import CHECK_SECONDS, FILE, Exercise, Lesson, Test
from purrceptron.selfcheck.render import score_bundle, verdict_bundle
from purrceptron.selfcheck.stamp import STAMP, cell_of, stamp
from purrceptron.selfcheck.testcell import (
    checks_in,
    earned,
    failed_test,
    ordinary_part,
    partly_right,
    score_in,
)
from purrceptron.selfcheck.verdict import PASSED, Failed, Verdict, timed_out

_TEST = "<test>"


def check(name: str) -> None:
    """Try the exercise of that name on its visible cases, and say what is wrong with it."""
    lesson = _lesson()
    answers = LocalAnswers(sys._getframe(1).f_globals, lesson.names)
    exercise = lesson.exercise(name)
    assert exercise.check
    earlier = {each.name: each for each in lesson.exercises[: lesson.exercises.index(exercise)]}

    def is_broken(helper: str) -> bool:
        return helper in earlier and not _tested(lesson, earlier[helper], answers)[0].passed

    verdict = _checked(lesson, name, answers)
    if not verdict.passed:
        verdict = blame_helpers(verdict, answers.traits(name).calls, is_broken)
        _show(verdict_bundle(name, verdict))
        raise Failed(name, verdict) from None
    passed_on = stamp(cell_of(answers.get(name)), exercise.check)
    _show(verdict_bundle(name, verdict), {STAMP: passed_on})


def score_card() -> None:
    """Run every check of the notebook, and add up the points."""
    lesson = _lesson()
    answers = LocalAnswers(sys._getframe(1).f_globals, lesson.names)

    def defined(exercises: list[Exercise]) -> int:
        return sum(each.name in answers.namespace for each in exercises)

    exercises = max(map(lesson.exercises_of, lesson.notebooks), key=defined)
    _show(score_bundle([(each, *_tested(lesson, each, answers)) for each in exercises]))


def _checked(lesson: Lesson, name: str, answers: LocalAnswers) -> Verdict:
    seconds = lesson.limits.get("cpu_seconds", CHECK_SECONDS)
    return _guarded(lambda: judge(lesson, name, answers), seconds)


def _tested(lesson: Lesson, exercise: Exercise, answers: LocalAnswers) -> tuple[Verdict, float]:
    """The first verdict that is not a pass, and the points of all its test cells."""
    failures, score = [], 0.0
    for test in exercise.tests:
        checks = [_checked(lesson, n, answers) for n in checks_in(test.source, lesson.checked)]
        failed = [each for each in checks if not each.passed]
        verdict, points = (failed[0], 0.0) if failed else _ordinary(lesson, test, answers)
        score += points
        if not verdict.passed:
            failures.append(verdict)
    return (failures or [PASSED])[0], score


def _ordinary(lesson: Lesson, test: Test, answers: LocalAnswers) -> tuple[Verdict, float]:
    source, score = ordinary_part(test.source, lesson.checked), 0.0

    def run() -> Verdict:
        nonlocal score
        try:
            value = _last_value(source, dict(answers.namespace))
        except NotImplementedError:
            return NOT_ATTEMPTED
        except Exception as error:
            places = traceback.extract_tb(error.__traceback__)
            numbers = [each.lineno or 1 for each in places if each.filename == _TEST]
            line = source.split("\n")[numbers[-1] - 1] if numbers else ""
            return failed_test(crash_of(error, answers.namespace), line)
        score = earned(score_in(repr(value), test.ends_in_score), test.points)
        return partly_right(score, test.points)

    return _guarded(run, lesson.limits.get("cell_seconds", CHECK_SECONDS)), score


def _last_value(source: str, scope: dict[str, Any]) -> Any:
    tree = ast.parse(source)
    last: ast.expr = ast.Constant(None, lineno=1, col_offset=0)
    if tree.body and isinstance(end := tree.body[-1], ast.Expr):
        last, tree.body = end.value, tree.body[:-1]
    exec(compile(tree, _TEST, "exec"), scope)
    return eval(compile(ast.Expression(last), _TEST, "eval"), scope)


def _guarded(action: Callable[[], Verdict], seconds: float) -> Verdict:
    # Warnings are caught because nbgrader fails any test cell that writes to stderr.
    with unattended(), warnings.catch_warnings(record=True) as caught, np.errstate(over="warn"):
        warnings.simplefilter("default")
        try:
            verdict = limited(action, after_cpu(seconds))
        except TimeUp:
            return timed_out(seconds)
        except Failed as failed:
            return failed.verdict
    if verdict.passed and any("overflow" in str(each.message) for each in caught):
        return replace(verdict, advice=f"{verdict.advice} {_OVERFLOW_ADVICE}".strip())
    return verdict


_OVERFLOW_ADVICE = (
    "numpy warned of an overflow: on the way to the right answer, a number grew too large for a "
    "float. That costs no points. To avoid it, keep the argument of `np.exp` below about 700."
)


def _lesson() -> Lesson:
    for folder in (Path.cwd(), *map(Path, sys.path)):
        if (folder / FILE).is_file():
            return _read(folder, (folder / FILE).stat().st_mtime)
    raise FileNotFoundError(
        f"{FILE} is not in {Path.cwd()}. It came with the notebook: keep the two in one folder."
    )


@functools.lru_cache(maxsize=1)
def _read(folder: Path, _modified: float) -> Lesson:
    return Lesson.read(folder)


def _show(bundle: dict[str, str], metadata: dict[str, str] | None = None) -> None:
    if "ipykernel" in sys.modules:
        display: Any = sys.modules["IPython.display"].display
        display(bundle, raw=True, metadata=metadata)
    else:
        print(bundle["text/plain"])
