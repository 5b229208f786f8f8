"""The two calls that a student sees: check("name") and score_card()."""

import functools
import sys
import warnings
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from purrceptron.selfcheck.clock import TimeUp, after_cpu, limited
from purrceptron.selfcheck.crash import unattended
from purrceptron.selfcheck.judge import LocalAnswers, failed_test, judge
from purrceptron.selfcheck.lesson import FILE, Lesson, Task
from purrceptron.selfcheck.render import score_bundle, verdict_bundle
from purrceptron.selfcheck.verdict import PASSED, Failed, Verdict, fix_first, timed_out

SECONDS = 5


def check(name: str) -> None:
    """Try the exercise of that name on its visible cases, and say what is wrong with it."""
    lesson = _lesson()
    answers = LocalAnswers(sys._getframe(1).f_globals, lesson.names)
    lesson.task(name)
    verdict = _guarded(lambda: judge(lesson, name, answers))
    if verdict.status in ("failed", "error", "timeout"):
        calls = answers.traits(name).calls
        earlier = lesson.tasks[: lesson.names.index(name)]
        needed = [task for task in earlier if task.name in calls]
        if broken := [task.name for task in needed if not _tested(lesson, task, answers).passed]:
            verdict = fix_first(broken)
    _show(verdict_bundle(name, verdict))
    if not verdict.passed:
        raise Failed(name, verdict) from None


def score_card() -> None:
    """Run every check of the lesson, and add up the points."""
    lesson = _lesson()
    answers = LocalAnswers(sys._getframe(1).f_globals, lesson.names)
    _show(score_bundle([(task, _tested(lesson, task, answers)) for task in lesson.tasks]))


def _tested(lesson: Lesson, task: Task, answers: LocalAnswers) -> Verdict:
    def quiet_check(name: str) -> None:
        if not (verdict := judge(lesson, name, answers)).passed:
            raise Failed(name, verdict)

    def run() -> Verdict:
        answers.get(task.name)
        for test in task.tests:
            scope = {**answers.namespace, "check": quiet_check}
            try:
                exec(compile(test.source, "<test>", "exec"), scope)
            except Exception as error:
                return failed_test(error, test.source, task.name, answers)
        return PASSED

    return _guarded(run)


def _guarded(action: Callable[[], Verdict]) -> Verdict:
    # Warnings are caught because nbgrader fails any test cell that writes to stderr.
    with unattended(), warnings.catch_warnings(record=True) as caught, np.errstate(over="warn"):
        warnings.simplefilter("default")
        try:
            verdict = limited(action, after_cpu(SECONDS))
        except TimeUp:
            return timed_out(SECONDS)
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


def _show(bundle: dict[str, str]) -> None:
    if "ipykernel" in sys.modules:
        display: Any = sys.modules["IPython.display"].display
        display(bundle, raw=True)
    else:
        print(bundle["text/plain"])
