"""The build's last audit: the real grader must give the master everything and the blank nothing."""

import json
from collections.abc import Iterator
from contextlib import closing

from purrceptron.build.audit import SEEDS
from purrceptron.course import Course
from purrceptron.course.limits import Limits
from purrceptron.course.master import Master
from purrceptron.grade.exam import Exam, datasets_of
from purrceptron.grade.grader import Grader
from purrceptron.recover.submission import Submission
from purrceptron.selfcheck.lesson import Lesson


def trial(course: Course, master: Master, lesson: Lesson) -> Iterator[str]:
    datasets, limits = datasets_of(course.root), Limits.of(course)
    exam = Exam(master, lesson, {}, datasets, SEEDS[0], limits, [], sandbox=False, run_all=False)
    # With a comment added, the stubs are really run, and not just recognised.
    cells = [{**cell, "source": cell["source"] + "\n#"} for cell in lesson.notebook["cells"]]
    blank = json.dumps({**lesson.notebook, "cells": cells}).encode()
    # A worker grades the master before any submission, and refuses if that loses points.
    with closing(Grader(exam)) as grader:
        result = grader.grade(Submission("blank", {f"{lesson.name}.ipynb": blank}, {}, "")).result
    if result.status != "graded":
        yield " ".join(result.notes).removeprefix("Not graded: ")
    for exercise in result.exercises:
        if exercise.score:
            yield f"The blank {exercise.name} earns points. Make its tests call it."
