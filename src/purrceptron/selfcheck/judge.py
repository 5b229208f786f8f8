"""Try an answer on cases and reach a verdict. The notebook and the grader both come here."""

import functools
from contextlib import redirect_stdout
from dataclasses import replace
from typing import Any, Protocol

from purrceptron.selfcheck.cards import PRINTED
from purrceptron.selfcheck.compare import Stage, compared
from purrceptron.selfcheck.crash import Crash, Printed
from purrceptron.selfcheck.diagnose.cause import Attempt, diagnose
from purrceptron.selfcheck.diagnose.traits import Traits, has_loop, traits_of, unused_arguments
from purrceptron.selfcheck.lesson import Check, Lesson
from purrceptron.selfcheck.plain import decode, encode
from purrceptron.selfcheck.render import shown
from purrceptron.selfcheck.trying import try_case
from purrceptron.selfcheck.verdict import Failed, Verdict, listed, undefined


class Answers(Protocol):
    """A student's functions, in this process or in another."""

    @property
    def namespace(self) -> dict[str, Any] | None: ...

    def get(self, name: str) -> Any: ...

    def traits(self, name: str) -> Traits: ...

    def has_loop(self, name: str) -> bool: ...

    def unused(self, name: str) -> list[int]: ...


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

    def unused(self, name: str) -> list[int]:
        return unused_arguments(self.namespace[name])


def is_right(got: Any, want: Any, check: Check) -> bool:
    return compared(got, want, check)[0] is Stage.RIGHT


def judge(lesson: Lesson, name: str, answers: Answers) -> Verdict:
    """The verdict on the visible cases of a declared exercise."""
    check = lesson.exercise(name).check
    assert check
    answer = answers.get(name)
    if not callable(answer):
        message = f"`{name}` is no longer a function: a later line assigns to it. Rename that one."
        return Verdict("error", message, "name-reused")
    expected = [decode(each) for each in check.expected]
    results, printed = [], []
    for case in check.cases:
        printed.append(Printed())
        with redirect_stdout(printed[-1]):
            results.append(try_case(answer, case, check.probe, answers.namespace))
    stages = [compared(*pair, check)[0] for pair in zip(results, expected, strict=True)]
    wrong = [case for case, stage in enumerate(stages) if stage is not Stage.RIGHT]
    if not wrong:
        return passed(name, check, answers)

    first = min(wrong, key=stages.__getitem__)

    def is_repeatable() -> bool:
        again = try_case(answer, check.cases[first], check.probe, answers.namespace)
        return str(encode(again)) == str(encode(results[first]))

    traits = functools.partial(answers.traits, name)
    attempt = Attempt(check, results, expected, first, lesson.variables, traits, is_repeatable)
    verdict = diagnose(attempt)
    if verdict.status == "not_attempted":
        return verdict
    verdict = replace(verdict, failing=(first, *(each for each in wrong if each != first)))
    # The failing case is shown only in the student's own notebook.
    if answers.namespace is None:
        return verdict
    arguments = zip(check.parameters, decode(check.cases[first]), strict=False)
    evidence = [("Given", "\n".join(shown(value, label) for label, value in arguments))]
    if not isinstance(results[first], Crash):
        evidence += [("Yours", shown(results[first], check.returns))]
    evidence += [("Expected", shown(expected[first], check.returns))]
    evidence += [(PRINTED, printed[first].text.rstrip())]
    return replace(verdict, evidence=tuple(each for each in evidence if each[1]))


def passed(name: str, check: Check, answers: Answers) -> Verdict:
    advice = [_LOOP_ADVICE] if not check.loops and answers.has_loop(name) else []
    unused = answers.unused(name) if check.advised else []
    if dropped := [each for position, each in check.advised if position in unused]:
        advice += [
            f"It never reads {listed(dropped)}, so callers cannot choose. That costs no points."
        ]
    return Verdict("passed", "Passed.", advice=" ".join(advice))


_LOOP_ADVICE = (
    "It uses a Python loop where numpy could work on the whole array at once. That costs no "
    "points, but it can be a hundred times slower on real data."
)
