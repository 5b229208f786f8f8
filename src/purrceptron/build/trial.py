"""The build's last audit: the real grader runs the master, and learns what it needs."""

import json
import math
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace

from purrceptron.build.audit import SEEDS, WAIVER, is_waived
from purrceptron.course import Course, Problem
from purrceptron.course.cells import grade_id, role
from purrceptron.course.limits import Limits
from purrceptron.course.master import Master
from purrceptron.grade.exam import exam_of
from purrceptron.grade.judge import Judge, Judgement
from purrceptron.grade.master_run import judge_filled, judge_for, judge_master, runner_for
from purrceptron.run.kernel import GRANTS, CellRun
from purrceptron.sandbox.confine import obstacle
from purrceptron.sandbox.launch import MachineFault
from purrceptron.selfcheck.crash import Crash
from purrceptron.selfcheck.lesson import Exercise, Lesson, Test
from purrceptron.selfcheck.testcell import earned, score_in

# The most that a master gets, unless the course's settings say otherwise.
_AMPLE = {
    "cpu_seconds": 20,
    "cell_seconds": 120,
    "idle_seconds": 120,
    "memory_mb": 16384,
    "file_mb": 1024,
}
_HEADROOM = 4  # students get at least this many times what the master uses


@dataclass(frozen=True)
class Trial:
    lesson: Lesson  # with its limits, and what the master's run showed of its tests
    faults: list[str]
    notes: list[str]


def trial(course: Course, master: Master, lesson: Lesson) -> Trial:
    # The master's last values are read as nbgrader reads them.
    exercises = [
        replace(e, tests=[replace(t, ends_in_score=False) for t in e.tests])
        for e in lesson.exercises
    ]
    ample = replace(lesson, exercises=exercises, needs=dict(_AMPLE))
    exam = exam_of(course, master, ample, SEEDS[0], sandbox=not obstacle())
    try:
        with closing(runner_for(exam)) as runner:
            judge = judge_for(exam, runner)
            every = judge_master(judge, master)
            used = dict(runner.longest)
            blanks = [_judge_blank(judge, name) for name in lesson.notebooks if lesson.checked]
    except MachineFault as fault:
        raise Problem(f"The master could not be run: {fault}.") from None
    faults: list[str] = []
    notes: list[str] = []
    unproved = []
    for judged in every:
        used |= {name: max(size, used.get(name, 0)) for name, size in judged.sizes.items()}
        failed = [test for test, each in judged.tests.items() if not each.verdict.passed]
        unproved += [lesson.label(judged.work.notebook, test) for test in failed]
        for is_fault, said in _findings(master, lesson, judged):
            (faults if is_fault else notes).append(said)
    for judged in blanks:
        for exercise, result in zip(
            lesson.exercises_of(judged.work.notebook), judged.exercises, strict=True
        ):
            if result.score:
                said = f"The blank {result.name} earns points. Make its tests call it."
                (faults if exercise.check else notes).append(said)
    exercises = [_with_last_values(each, judge) for each in lesson.exercises]
    lesson = replace(lesson, exercises=exercises, unproved=unproved, needs=_needs(used))
    return Trial(replace(lesson, limits=Limits.of(course, lesson).as_released()), faults, notes)


def _judge_blank(judge: Judge, name: str) -> Judgement:
    # With a comment added, the stubs are really run, and not just recognised.
    released = judge.lesson.notebooks[name]
    cells = [
        {**c, "source": c["source"] + "\n#"} if role(c) == "solution" else c
        for c in released["cells"]
    ]
    return judge_filled(judge, name, json.dumps({**released, "cells": cells}).encode())


def _needs(used: dict[str, float]) -> dict[str, float]:
    """In powers of two, so that one build gives the same as the next."""
    least = {**vars(Limits()), "cell_seconds": 9, "idle_seconds": 10}
    wanted = {name: _HEADROOM * amount for name, amount in used.items()}
    return {
        name: 2 ** math.ceil(math.log2(each)) for name, each in wanted.items() if each > least[name]
    }


def _with_last_values(exercise: Exercise, judge: Judge) -> Exercise:
    def ends_in_score(test: Test) -> bool:
        baseline = judge.baselines.get((exercise.notebook, test.id))
        last_value = baseline.last_value if baseline else None
        return earned(score_in(last_value, plainly=True), test.points) == test.points

    return replace(
        exercise, tests=[replace(t, ends_in_score=ends_in_score(t)) for t in exercise.tests]
    )


def _findings(master: Master, lesson: Lesson, judged: Judgement) -> Iterator[tuple[bool, str]]:
    """What is amiss in one notebook, each with whether it stops the release."""
    notebook = judged.work.notebook
    cells = master.notebooks[notebook]["cells"]
    waived = {grade_id(cell) for cell in cells if is_waived(cell)}
    failed = [
        t
        for e in lesson.exercises_of(notebook)
        for t in e.tests
        if not judged.tests[t.id].verdict.passed
    ]
    counting = [test for test in failed if test.points and test.id not in waived]
    crashes = [each.verdict.crash for each in judged.tests.values()]
    runs = [*judged.findings.cells.values(), *map(CellRun, crashes)]
    denials = list(dict.fromkeys(filter(None, map(_denial, runs))))
    # A denied command gives an empty result, on which a test may pass for everyone.
    is_needed = bool(counting) or any("command" in each.attempts for each in runs)
    for denial in denials:
        yield is_needed, f"In {notebook}.ipynb, the master {denial}"
    if denials and is_needed:
        return
    for test in failed:
        said = f"The master fails the test {lesson.label(notebook, test.id)}."
        said += f" {judged.tests[test.id].verdict.message}"
        if test not in counting:
            yield False, said
        elif _lacks_a_solution(master, lesson, notebook, test):
            yield (
                False,
                f"{said} It has no solution for it, so nothing shows that the test is right.",
            )
        else:
            yield True, f"{said} Mend one of them, or give the test the tag {WAIVER}."


def _denial(ran: CellRun) -> str:
    if ran.attempts:
        what, setting = GRANTS[ran.attempts[0]]
        return f"tries to {what}, which is denied. To let it, set c.Purrceptron.{setting} = True."
    crash = ran.crash or Crash("", "")
    is_elsewhere = crash.builtin == "FileNotFoundError" and "../" in crash.text
    if is_elsewhere or (crash.builtin == "PermissionError" and "'/" in crash.text):
        return (
            f"needs a file outside its lesson ({crash.text}). Move it into the lesson or, if it is "
            "only read, list it in c.Purrceptron.readable."
        )
    if crash.builtin == "PermissionError":
        return (
            f"is denied something ({crash.text}). A lesson's modules can only be read, and so can "
            "its other files when they take more than c.Purrceptron.copy_mb. Processes and the "
            "network need c.Purrceptron.allow_processes and allow_network."
        )
    return ""


def _lacks_a_solution(master: Master, lesson: Lesson, notebook: str, test: Test) -> bool:
    """As when students hand in a module, or the answers above it were never written."""
    exercise = next(each for each in lesson.exercises_of(notebook) if test in each.tests)
    cells = master.notebooks[notebook]["cells"]
    above = cells[: list(map(grade_id, cells)).index(test.id)]
    stubs = {grade_id(cell): cell["source"].strip() for cell in lesson.notebooks[notebook]["cells"]}
    answers = [
        cell
        for cell in above
        if role(cell) in ("solution", "answer") and cell["cell_type"] == "code"
    ]
    is_unwritten = any(cell["source"].strip() in ("", stubs[grade_id(cell)]) for cell in answers)
    return not exercise.check and (is_unwritten or not answers)
