"""Try an answer on cases and reach a verdict. The notebook and the grader both come here."""

import functools
import traceback
from dataclasses import replace
from typing import Any, Protocol

import numpy as np

from purrceptron.selfcheck.compare import faults
from purrceptron.selfcheck.crash import Crash, crash_of
from purrceptron.selfcheck.diagnose.cause import NOT_ATTEMPTED, Attempt, crashed, diagnose
from purrceptron.selfcheck.diagnose.traits import Traits, has_loop, traits_of
from purrceptron.selfcheck.lesson import Key, Lesson
from purrceptron.selfcheck.plain import decode, encode
from purrceptron.selfcheck.render import shown
from purrceptron.selfcheck.verdict import Failed, Verdict, undefined


class Answers(Protocol):
    """A student's functions, in this process or in another."""

    @property
    def namespace(self) -> dict[str, Any] | None: ...

    def get(self, name: str) -> Any: ...

    def traits(self, name: str) -> Traits: ...

    def has_loop(self, name: str) -> bool: ...


class LocalAnswers:
    def __init__(self, namespace: dict[str, Any], exercises: list[str]) -> None:
        self.namespace = namespace
        self.exercises = exercises

    def get(self, name: str) -> Any:
        if name not in self.namespace:
            raise Failed(name, undefined(name))
        return self.namespace[name]

    def traits(self, name: str) -> Traits:
        return traits_of(name, self.namespace, self.exercises)

    def has_loop(self, name: str) -> bool:
        return has_loop(self.namespace[name])


@functools.cache
def _probe(source: str) -> Any:
    scope: dict[str, Any] = {}
    exec(source, {"np": np}, scope)
    return scope.popitem()[1]


def try_case(answer: Any, case: Any, probe: str | None, namespace: dict[str, Any] | None) -> Any:
    """Call an answer with fresh copies. Gives plain data, or a Crash."""
    try:
        arguments = decode(case)
        return decode(encode(_probe(probe)(answer, *arguments) if probe else answer(*arguments)))
    except (Exception, SystemExit) as error:
        return crash_of(error, namespace)


def is_right(got: Any, want: Any, key: Key) -> bool:
    return not isinstance(got, Crash) and not faults(got, want, key)


def judge(lesson: Lesson, name: str, answers: Answers) -> Verdict:
    """The verdict on the visible cases of a declared exercise."""
    key = lesson.task(name).key
    if key is None:
        raise LookupError(f"checks.py declares no cases for {name!r}")
    answer = answers.get(name)
    if not callable(answer):
        message = f"`{name}` is no longer a function: a later line assigns to it. Rename that one."
        return Verdict("error", message, "name-reused")
    expected = [decode(each) for each in key.expected]
    results = [try_case(answer, case, key.probe, answers.namespace) for case in key.cases]
    wrong = [i for i, got in enumerate(results) if not is_right(got, expected[i], key)]
    if not wrong:
        advice = _LOOP_ADVICE if not key.loops and answers.has_loop(name) else ""
        return Verdict("passed", "Passed.", advice=advice)

    first = next((i for i in wrong if isinstance(results[i], Crash)), wrong[0])

    def is_repeatable() -> bool:
        again = try_case(answer, key.cases[first], key.probe, answers.namespace)
        return str(encode(again)) == str(encode(results[first]))

    traits = functools.partial(answers.traits, name)
    verdict = diagnose(Attempt(key, results, expected, lesson.variables, traits, is_repeatable))
    # The failing case is shown only in the student's own notebook.
    if verdict.status == "not_attempted" or answers.namespace is None:
        return verdict
    arguments = zip(key.parameters, decode(key.cases[first]), strict=False)
    evidence = [("Given", "\n".join(shown(value, label) for label, value in arguments))]
    if not isinstance(results[first], Crash):
        evidence += [("Yours", shown(results[first], key.returns))]
    evidence += [("Expected", shown(expected[first], key.returns))]
    return replace(verdict, evidence=tuple(each for each in evidence if each[1]))


_LOOP_ADVICE = (
    "It uses a Python loop where numpy could work on the whole array at once. That costs no "
    "points, but it can be a hundred times slower on real data."
)


def failed_test(error: BaseException, source: str, name: str, answers: Answers) -> Verdict:
    """The verdict on a test cell, compiled as "<test>", that raised."""
    if isinstance(error, Failed):
        return error.verdict
    crash = crash_of(error, answers.namespace)
    if crash.kind == "NotImplementedError" and answers.traits(name).stub:
        return NOT_ATTEMPTED
    if crash.where:
        return crashed(crash)
    frames = traceback.walk_tb(error.__traceback__)
    numbers = [number for frame, number in frames if frame.f_code.co_filename == "<test>"]
    line = f" `{source.splitlines()[numbers[-1] - 1].strip()}`" if numbers else ""
    if crash.kind == "AssertionError":
        return Verdict("failed", f"The test{line} does not hold. {crash.text}".strip(), "assertion")
    return Verdict("error", f"The test{line} raised {crash}", "unusable-result")
