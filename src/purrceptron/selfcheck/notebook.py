"""The two calls that a student sees: check("name") and score_card()."""

import ast
import functools
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from purrceptron.selfcheck.cards import score_bundle, verdict_bundle
from purrceptron.selfcheck.clock import TimeUp, after_cpu, limited
from purrceptron.selfcheck.crash import crash_of, unattended
from purrceptron.selfcheck.diagnose.cause import NOT_ATTEMPTED
from purrceptron.selfcheck.judge import LocalAnswers, judge
from purrceptron.selfcheck.kernel_state import cell_not_run, failed_run, foreign_packages
from purrceptron.selfcheck.lesson import CHECK_SECONDS, FILE, Exercise, Lesson, Test
from purrceptron.selfcheck.locate.location import with_location
from purrceptron.selfcheck.saved import Saved
from purrceptron.selfcheck.stamp import STAMP, cell_of, stamp
from purrceptron.selfcheck.testcell import (
    checks_in,
    earned,
    failed_test,
    ordinary_part,
    partly_right,
    score_in,
)
from purrceptron.selfcheck.verdict import Failed, Interrupted, Verdict, blame_helpers, timed_out

_TEST = "<test>"


def check(name: str) -> None:
    """Try the exercise of that name on its visible cases, and say what is wrong with it."""
    lesson = _lesson()
    checker = _Checker(lesson, sys._getframe(1).f_globals)
    declared = lesson.exercise(name).check
    assert declared
    with _interruptible():
        verdict = checker.located(name)
    code = checker.cell(name)
    if not verdict.passed:
        _show(verdict_bundle(name, verdict, code))
        raise Failed(name, verdict) from None
    _show(verdict_bundle(name, verdict, code), {STAMP: stamp(code, declared)})


def score_card() -> None:
    """Run every check of the notebook, and add up the points."""
    lesson, namespace = _lesson(), sys._getframe(1).f_globals
    checker, saved = _Checker(lesson, namespace), Saved.find(namespace)

    def defined(exercises: list[Exercise]) -> int:
        return sum(each.name in namespace for each in exercises)

    rows = []
    with _interruptible():
        for exercise in max(map(lesson.exercises_of, lesson.notebooks), key=defined):
            verdict, score = checker.tested(exercise)
            if saved and verdict.passed and exercise.check and not verdict.doubt:
                verdict = replace(verdict, doubt=saved.difference(lesson, exercise.name, namespace))
            rows.append((exercise, verdict, score))
    _show(score_bundle(rows))


class _Checker:
    """Judges each exercise once, as callers ask about their helpers."""

    def __init__(self, lesson: Lesson, namespace: dict[str, Any]) -> None:
        self.lesson, self.namespace = lesson, namespace
        self.answers = LocalAnswers(namespace, lesson.names)
        self.seconds = lesson.limits.get("cpu_seconds", CHECK_SECONDS)
        self.verdicts: dict[str, Verdict] = {}

    def cell(self, name: str) -> str:
        failed = failed_run(name, self.namespace)
        return failed[1] if failed else cell_of(self.namespace.get(name))

    def located(self, name: str) -> Verdict:
        verdict, check = self.checked(name), self.lesson.exercise(name).check
        if not (check and verdict.failing):
            return verdict

        def search() -> Verdict:
            from purrceptron.selfcheck.locate.find import find  # half of the checker's import time

            given = self.lesson.given_lines(name)
            # The search rewrites code of any kind, and the verdict stands without it.
            with suppress(Exception):
                found = find(
                    name, check, self.namespace, list(verdict.failing), given, verdict.mistake
                )
                return with_location(verdict, found)
            return verdict

        searched = _guarded(search, self.seconds)
        return verdict if searched.status == "timeout" else searched

    def checked(self, name: str) -> Verdict:
        if name not in self.verdicts:
            self.verdicts[name] = self._judged(name)
        return self.verdicts[name]

    def _judged(self, name: str) -> Verdict:
        lesson, namespace = self.lesson, self.namespace
        if failed := failed_run(name, namespace):
            return failed[0]
        verdict = _guarded(lambda: judge(lesson, name, self.answers), self.seconds)
        if verdict.passed:
            return replace(
                verdict, doubt=verdict.doubt or foreign_packages(lesson, name, namespace)
            )
        missing = verdict.crash.undefined if verdict.crash else ""
        if missing and (not_run := cell_not_run(lesson, name, missing)):
            return not_run
        earlier = {each.name: each for each in lesson.exercises[: lesson.names.index(name)]}
        helpers = [each for each in self.answers.traits(name).calls if each in earlier]
        return blame_helpers(verdict, helpers, lambda each: self.tested(earlier[each])[0])

    def tested(self, exercise: Exercise) -> tuple[Verdict, float]:
        """The first verdict that is not a plain pass, and the points of all its test cells."""
        verdicts, score = [], 0.0
        for test in exercise.tests:
            checks = [self.checked(each) for each in checks_in(test.source, self.lesson.checked)]
            verdicts += checks
            if all(each.passed for each in checks):
                verdict, points = _ordinary(self.lesson, test, self.answers)
                verdicts.append(verdict)
                score += points
        return min(verdicts, key=lambda each: (each.passed, not each.doubt)), score


@contextmanager
def _interruptible() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        raise Interrupted from None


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
    outdated = [each for each in caught if issubclass(each.category, DeprecationWarning)]
    if verdict.passed and outdated:
        said = f"It does something deprecated, which the grader may refuse: {outdated[0].message}"
        verdict = replace(verdict, doubt=said)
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
