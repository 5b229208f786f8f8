"""Work out what the student's checker needs: cases, and the outputs of right and wrong answers."""

import inspect
import re
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from purrceptron.build.slips import slips_of
from purrceptron.course import Problem
from purrceptron.course.cells import Cell, grade_id, points, role, sources
from purrceptron.course.statements import needed, statements_of
from purrceptron.run.reference import Reference, results_of
from purrceptron.selfcheck.crash import Crash
from purrceptron.selfcheck.diagnose.traits import has_loop, traits_of
from purrceptron.selfcheck.lesson import Key, Lesson, Outcome, Task, Test
from purrceptron.selfcheck.plain import decode, encode

PUBLIC_SEED = 0


def lesson_of(reference: Reference, notebook: dict[str, Any]) -> Lesson:
    master = reference.master
    tasks = [
        Task(name, reread, tests, _key(reference, name) if name in reference.exercises else None)
        for name, (reread, tests) in outline(notebook["cells"]).items()
    ]
    demos = statements_of(sources(master.cells, "code"))
    given = needed(master.statements, master.solutions)
    data = [s.binds for s in demos if not (s.is_import or s.is_definition or s in given)]
    variables = sorted(set().union(*data))
    return Lesson(master.name, tasks, variables, notebook, sorted(master.files), master.digest())


def outline(cells: list[Cell]) -> dict[str, tuple[str, list[Test]]]:
    """For each exercise, the heading that teaches it and its test cells."""
    found: dict[str, tuple[str, list[Test]]] = {}
    heading = ""
    for cell in cells:
        if role(cell) == "text":
            prose = re.sub(r"(?s)```.*?```", "", cell["source"])
            heading = [heading, *re.findall(r"(?m)^#+ +(?!Exercise)(.+)", prose)][-1]
        elif role(cell) == "solution":
            found[grade_id(cell)] = (heading, [])
        elif role(cell) == "test":
            names = checked_in(cell["source"])[:1] or list(found)[-1:]
            if not names or names[0] not in found:
                raise Problem(f"The test cell {grade_id(cell)} must come after its exercise.")
            found[names[0]][1].append(Test(grade_id(cell), cell["source"], points(cell)))
    return found


def checked_in(source: str) -> list[str]:
    return re.findall(r"""(?m)^[ \t]*check\(["'](\w+)["']\)""", source)


def _key(reference: Reference, name: str) -> Key:
    exercise, answer = reference.exercises[name], reference.namespace[name]
    probe = exercise.probe and textwrap.dedent(inspect.getsource(exercise.probe))
    cases = reference.cases(name, PUBLIC_SEED, example=True)
    parameters = list(inspect.signature(exercise.probe or answer).parameters)[bool(probe) :]
    own = list(inspect.signature(answer).parameters)
    # Reading an argument is asked for only where the cases pass it straight to the answer.
    passed = 0 if probe else min(len(decode(case)) for case in cases)
    flags = [i for i, value in enumerate(decode(cases[0])) if isinstance(value, bool)]
    unused = [*traits_of(name, reference.namespace, ()).unused, *flags, *range(passed, len(own))]
    return Key(
        parameters=parameters,
        returns=exercise.returns if isinstance(exercise.returns, str) else list(exercise.returns),
        probe=probe,
        rtol=exercise.rtol,
        atol=exercise.atol,
        cases=cases,
        expected=[encode(each) for each in reference.expected(name, cases, probe)],
        mistakes=[],
        slips=[],
        unused=sorted(set(unused)),
        loops=has_loop(answer),
    )


def with_mistakes(lesson: Lesson, reference: Reference, slips: bool) -> Lesson:
    """Add the outputs by which wrong answers are recognised."""

    def fill(name: str, key: Key) -> Key:
        found = slips_of(reference, name, key) if slips else []
        return replace(key, mistakes=list(_mistakes(reference, name, key)), slips=found)

    tasks = [replace(task, key=task.key and fill(task.name, task.key)) for task in lesson.tasks]
    return replace(lesson, tasks=tasks)


def _mistakes(
    reference: Reference, name: str, key: Key
) -> Iterator[tuple[str, str, list[Outcome]]]:
    for mistake in reference.exercises[name].mistakes:
        try:
            namespace = reference.variant(mistake.applied_to(reference.master.solutions[name]))
        except Exception as error:
            raise Problem(f"The mistake {mistake.id} of {name} does not apply: {error}.") from None
        # Seeded, so that a mistake with unseeded random numbers does not change each build.
        np.random.seed(PUBLIC_SEED)
        if mistake.hint:
            yield (
                mistake.id,
                mistake.hint,
                [
                    ["raised", got.kind, got.text]
                    if isinstance(got, Crash)
                    else ["returned", encode(got)]
                    for got in results_of(namespace, name, key.cases, key.probe)
                ],
            )
