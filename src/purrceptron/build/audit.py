"""Audit a master's cells, and prove its checks: right answers pass, mistakes are named."""

from collections.abc import Iterator
from typing import Any

from purrceptron.build.markers import Fences, blanked, marker_faults
from purrceptron.course.cells import Cell, grade_id, role, tags
from purrceptron.course.master import Master
from purrceptron.run.reference import Reference, results_of
from purrceptron.selfcheck.clock import TimeUp, after_cpu, limited
from purrceptron.selfcheck.judge import LocalAnswers, is_right, judge
from purrceptron.selfcheck.lesson import Check, Lesson
from purrceptron.selfcheck.testcell import checks_in
from purrceptron.selfcheck.verdict import Verdict, timed_out

# Fixed stand-ins for the secret seed, on which no verdict may depend.
SEEDS = (1, 2, 3)
WAIVER = "no-audit"  # a cell's tag


def is_waived(cell: Cell) -> bool:
    return WAIVER in tags(cell)


def is_strict(master: Master, fences: Fences) -> bool:
    """A lesson that is written our way is held to more than nbgrader asks."""
    return bool(master.checks) or any(blanked(each, fences) for each in master.solutions.values())


def layout_faults(master: Master, fences: Fences) -> Iterator[str]:
    for name, notebook in master.notebooks.items():
        where = f"{name}.ipynb: " if len(master.notebooks) > 1 else ""
        kernel, about = (notebook["metadata"].get(k, {}) for k in ("kernelspec", "language_info"))
        language = kernel.get("language") or about.get("name") or "python"
        if not language.lower().startswith("python"):
            yield (
                f"{name}.ipynb is for the kernel {kernel.get('name', language)} ({language}), and "
                "only Python can be graded here. Keep it in a course that nbgrader itself grades."
            )
            continue
        ids = [grade_id(cell) for cell in notebook["cells"] if role(cell) not in ("text", "code")]
        for each in sorted({each for each in ids if ids.count(each) > 1}):
            yield f"{where}Two cells have the ID {each}. Give each its own."
        for cell in (cell for cell in notebook["cells"] if not is_waived(cell)):
            for fault in marker_faults(cell, fences, is_strict=bool(master.checks)):
                yield f"{where}{fault} If it is meant so, give the cell the tag {WAIVER}."


def check_faults(lesson: Lesson, reference: Reference | None) -> Iterator[str]:
    cells = [cell for notebook in lesson.notebooks.values() for cell in notebook["cells"]]
    if not (reference or any("purrceptron.selfcheck" in cell["source"] for cell in cells)):
        return  # any `check` there is the course's own
    tests = [test for exercise in lesson.exercises for test in exercise.tests]
    called = {name for test in tests for name in checks_in(test.source)}
    declared = lesson.checked
    for name in sorted(called.difference(declared)):
        yield f'A cell calls check("{name}"), but checks.py declares no such Exercise. Add it.'
    for name in sorted(set(declared) - called):
        yield f'checks.py declares {name}, but no test cell shows check("{name}"). Add one.'
    for name in sorted({name for name in declared if declared.count(name) > 1}):
        yield f"Two notebooks have the exercise {name}. If one is a copy, move it out."
        return
    for exercise in lesson.exercises:
        if reference and exercise.check:
            yield from _exercise_faults(lesson, reference, exercise.name, exercise.check)


def _exercise_faults(
    lesson: Lesson, reference: Reference, name: str, check: Check
) -> Iterator[str]:
    exercise, solution = reference.exercises[name], reference.master.solutions[name]
    hidden = [reference.cases(name, seed) for seed in SEEDS]
    expected = [reference.expected(name, cases, check.probe) for cases in hidden]

    def passes_all(namespace: dict[str, Any], cases: list[Any], wants: list[Any]) -> bool:
        results = results_of(namespace, name, cases, check.probe)
        return all(is_right(got, want, check) for got, want in zip(results, wants, strict=True))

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
            passes_all(namespace, cases, wants)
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
