"""Prove a lesson's checks: right answers pass, and each known mistake is caught and named."""

from collections.abc import Iterator

from purrceptron.build.key import checked_in, outline
from purrceptron.build.markers import marker_faults
from purrceptron.course.cells import grade_id, role
from purrceptron.course.master import Master
from purrceptron.course.statements import parse
from purrceptron.run.reference import Reference, results_of
from purrceptron.selfcheck.clock import TimeUp, after_cpu, limited
from purrceptron.selfcheck.judge import LocalAnswers, is_right, judge
from purrceptron.selfcheck.lesson import Key, Lesson
from purrceptron.selfcheck.verdict import Verdict, timed_out

# Fixed stand-ins for the secret seed, on which no verdict may depend.
SEEDS = (1, 2, 3)


def layout_faults(master: Master) -> Iterator[str]:
    names = [grade_id(cell) for cell in master.cells if grade_id(cell)]
    for name in sorted({name for name in names if names.count(name) > 1}):
        yield f"Two cells have the ID {name}. Give each its own."
    for cell in master.cells:
        yield from marker_faults(cell)
        if role(cell) in ("setup", "solution", "test"):
            parsed, name = parse(cell["source"]), grade_id(cell)
            if parsed.error:
                yield f"Cell {name}: {parsed.error}"
            elif role(cell) == "solution" and not any(name in s.binds for s in parsed.statements):
                yield f"Cell {name} does not define {name}. Set its ID to the name that it defines."
    for name, (_, tests) in outline(master.cells).items():
        if not tests:
            yield f"The exercise {name} has no test cell. Add one below it."


def check_faults(
    lesson: Lesson, reference: Reference, seeds: tuple[int, ...] = SEEDS
) -> Iterator[str]:
    called = {
        name for task in lesson.tasks for test in task.tests for name in checked_in(test.source)
    }
    for name in sorted(called - set(reference.exercises)):
        yield f'A cell calls check("{name}"), but checks.py declares no such Exercise. Add it.'
    for name in sorted(set(reference.exercises) - called):
        yield f'checks.py declares {name}, but no test cell shows check("{name}"). Add one.'
    for task in lesson.tasks:
        if task.key:
            yield from _exercise_faults(lesson, reference, task.name, task.key, seeds)


def _exercise_faults(
    lesson: Lesson, reference: Reference, name: str, key: Key, seeds: tuple[int, ...]
) -> Iterator[str]:
    exercise, solution = reference.exercises[name], reference.master.solutions[name]
    hidden = [reference.cases(name, seed) for seed in seeds]
    expected = [reference.expected(name, cases, key.probe) for cases in hidden]

    def tried(source: str) -> tuple[Verdict, list[bool]]:
        """The verdict on the visible cases, and whether each seed's hidden ones pass."""
        try:
            namespace = reference.variant(source)
        except Exception as error:
            return Verdict("error", f"It does not run: {error!r}."), [False]
        answers = LocalAnswers(namespace, lesson.names)
        try:
            verdict = limited(lambda: judge(lesson, name, answers), after_cpu(10))
        except TimeUp:
            return timed_out(10), [False]
        return verdict, [
            all(
                map(
                    is_right,
                    results_of(namespace, name, cases, key.probe),
                    wants,
                    [key] * len(cases),
                )
            )
            for cases, wants in zip(hidden, expected, strict=True)
        ]

    for number, source in enumerate([solution, *exercise.styles]):
        verdict, passes = tried(source)
        if not verdict.passed or not all(passes):
            why = "It fails hidden cases." if verdict.passed else verdict.message
            if not number:
                yield f"The master's {name} does not pass its own check. {why}"
                return
            yield f"The master's {name} and its style {number} disagree, so one is wrong. {why}"
    for mistake in exercise.mistakes:
        verdict, passes = tried(mistake.applied_to(solution))
        said = f"the mistake {mistake.id} of {name}"
        if any(passes):
            yield f"The hidden cases miss {said}. Add a case that tells it from the master."
        elif verdict.passed:
            yield f"The visible cases miss {said}. Add a case that tells it from the master."
        elif verdict.mistake != mistake.id:
            yield f"The checker names {said} as {verdict.mistake}. {verdict.message}"
