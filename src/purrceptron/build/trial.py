"""The build's last audit: the real grader runs the master, and learns what it needs."""

import json
import math
from contextlib import closing
from dataclasses import dataclass, replace

from purrceptron.build.audit import SEEDS
from purrceptron.build.master_faults import MasterFaults
from purrceptron.course import Course, Problem
from purrceptron.course.cells import role
from purrceptron.course.limits import Limits
from purrceptron.course.master import Master
from purrceptron.grade.exam import exam_of
from purrceptron.grade.judge import Judge, Judgement
from purrceptron.grade.master_run import judge_filled, judge_for, judge_master, runner_for
from purrceptron.sandbox.confine import obstacle
from purrceptron.sandbox.launch import MachineFault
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


def trial(course: Course, master: Master, lesson: Lesson, is_strict: bool) -> Trial:
    # The master's last values are read as nbgrader reads them.
    exercises = [
        replace(e, tests=[replace(t, ends_in_score=False) for t in e.tests])
        for e in lesson.exercises
    ]
    ample = replace(lesson, exercises=exercises, needs=dict(_AMPLE))
    seed = course.seed() if course.has_seed() else SEEDS[0]
    exam = exam_of(course, master, ample, seed, sandbox=not obstacle())
    try:
        with closing(runner_for(exam)) as runner:
            judge = judge_for(exam, runner)
            every = judge_master(judge, master)
            used = dict(runner.longest)
            blanks = [_judge_blank(judge, name) for name in lesson.notebooks if lesson.checked]
    except MachineFault as fault:
        raise Problem(f"The master could not be run: {fault}.") from None
    found = MasterFaults(master, lesson, is_strict)
    for judged in every:
        found.add(judged)
        used |= {name: max(size, used.get(name, 0)) for name, size in judged.sizes.items()}
    for judged in blanks:
        for exercise, result in zip(
            lesson.exercises_of(judged.work.notebook), judged.exercises, strict=True
        ):
            if result.score:
                said = f"The blank {result.name} earns points. Make its tests call it."
                (found.faults if exercise.check else found.notes).append(said)
    exercises = [_with_last_values(each, judge) for each in lesson.exercises]
    lesson = replace(
        lesson,
        exercises=exercises,
        unproved=found.unproved,
        doubted=found.doubted,
        needs=_needs(used),
    )
    return Trial(
        replace(lesson, limits=Limits.of(course, lesson).as_released()), found.faults, found.notes
    )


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
