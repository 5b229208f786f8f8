"""`generate_assignment`, `autograde` and `generate_feedback`, as `build`, `grade` and `feedback`.

nbgrader's converters delete the last output before any plugin runs, and skip uploads that are not
named as they expect. No setting changes that, so their `start` is wrapped. It goes its own way in
a course that does not name one of these classes as the converter's `exporter_class`.
"""

import fnmatch
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from nbconvert.exporters import Exporter
from nbgrader.converters import BaseConverter, NbGraderException

from purrceptron.build.lesson import build, install
from purrceptron.course import Course, Problem
from purrceptron.course.settings import load_config
from purrceptron.grade import batch
from purrceptron.pages.feedback import write_feedback


def course_of(plugged: Any) -> Course:
    """With the settings as they are saved now, under those of nbgrader's command line."""
    root = Path(plugged.config.PurrceptronCourse.root)
    config = load_config(root)
    config.merge(getattr(plugged.parent, "cli_config", {}))
    return Course(root, config)


class _Command(Exporter):
    @staticmethod
    def run(converter: Any, course: Course, lessons: list[str]) -> Iterator[str]:
        """Do the work, and yield what to log. Raises Problem."""
        raise NotImplementedError


class Build(_Command):
    @staticmethod
    def run(converter: Any, course: Course, lessons: list[str]) -> Iterator[str]:
        every = [build(course, name) for name in lessons]
        install(course, every, register=not converter.no_database)
        for built in every:
            yield from built.lines()


class Grade(_Command):
    @staticmethod
    def run(converter: Any, course: Course, lessons: list[str]) -> Iterator[str]:
        options = batch.Options(force=converter.force, students=converter.coursedir.student_id)
        summaries = batch.grade(course, lessons, options)
        if problems := [line for summary in summaries for line in summary.problems]:
            raise Problem("\n".join(problems))
        if not any(summary.new or summary.unchanged for summary in summaries):
            raise Problem(f"There is no such work in {course.step('submitted')}. Collect it first.")
        for summary in summaries:
            yield from summary.lines()


class Feedback(_Command):
    @staticmethod
    def run(converter: Any, course: Course, lessons: list[str]) -> Iterator[str]:
        if not (written := write_feedback(course, lessons, converter.coursedir.student_id)):
            raise Problem(f"There is no such work in {course.step('submitted')}. Collect it first.")
        for each in written:
            yield from each.lines()


def _or_ours(start: Callable[[Any], None]) -> Callable[[Any], None]:
    def wrapped(converter: Any) -> None:
        if not issubclass(converter.exporter_class, _Command):
            return start(converter)
        try:
            course, wanted = course_of(converter), converter.coursedir.assignment_id
            lessons = fnmatch.filter(course.lessons(), wanted) or course.lessons([wanted])
            with course.lock():
                for line in converter.exporter_class.run(converter, course, lessons):
                    converter.log.info("%s", line)
        except (Problem, OSError) as problem:
            converter.log.error("%s", problem)
            raise NbGraderException(str(problem)) from None
        return None

    return wrapped


BaseConverter.start = _or_ours(BaseConverter.start)
