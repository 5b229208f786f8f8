"""The grader's secrets: further cases, whole test cells, and right answers to stand in."""

from dataclasses import dataclass, field
from inspect import isfunction
from typing import Any

from purrceptron.course.cells import grade_id, role
from purrceptron.course.master import Master
from purrceptron.course.statements import needed
from purrceptron.run.reference import loaded
from purrceptron.run.runner import StandIns
from purrceptron.selfcheck.lesson import Lesson

Cases = list[tuple[Any, Any]]  # each encoded case, with its right result


@dataclass(frozen=True)
class Hidden:
    tests: dict[tuple[str, str], str]  # by notebook and ID
    cases: dict[str, Cases] = field(default_factory=dict)
    stand_ins: StandIns = field(default_factory=StandIns)


def hidden_of(master: Master, lesson: Lesson, seed: int) -> Hidden:
    tests = {
        (name, grade_id(cell)): cell["source"]
        for name, notebook in master.notebooks.items()
        for cell in notebook["cells"]
        if role(cell) == "test"
    }
    if not lesson.checked:
        return Hidden(tests)
    cases = {}
    with loaded(master) as reference:
        for exercise in lesson.exercises:
            if exercise.check:
                drawn = reference.cases(exercise.name, seed)
                expected = reference.expected(exercise.name, drawn, exercise.check.probe)
                cases[exercise.name] = list(zip(drawn, expected, strict=True))
    answers = {name: reference.namespace.get(name) for name in lesson.names}
    arities = {
        name: each.__code__.co_argcount for name, each in answers.items() if isfunction(each)
    }
    return Hidden(tests, cases, StandIns(needed(master.statements, arities), arities))
