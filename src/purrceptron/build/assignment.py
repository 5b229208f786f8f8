"""From source/ to release/: compile, audit, and only then replace."""

import shutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from purrceptron.build.audit import check_faults, layout_faults
from purrceptron.build.key import lesson_of, outline, with_mistakes
from purrceptron.build.leaks import leaks, released_texts
from purrceptron.build.release import compile_notebook, released_files
from purrceptron.course import Course, Problem
from purrceptron.course.master import Master, read_master
from purrceptron.run.reference import loaded, unpack
from purrceptron.selfcheck.lesson import Lesson

# Puts a master and its blank release through the real grader, and yields what is amiss.
Trial = Callable[[Course, Master, Lesson], Iterable[str]]


@dataclass(frozen=True)
class Built:
    lesson: Lesson
    files: dict[str, bytes]


def build(course: Course, name: str, trial: Trial, slips: bool = True) -> Built:
    """Writes nothing. Raises Problem with every fault found."""
    try:
        master = read_master(course, name)
        _refuse(layout_faults(master))
        with loaded(master) as reference:
            lesson = lesson_of(reference, master.notebook)
            notebook = compile_notebook(lesson, reference.exercises)
            visible = outline(notebook["cells"])
            tasks = [replace(task, tests=visible[task.name][1]) for task in lesson.tasks]
            lesson = with_mistakes(
                replace(lesson, notebook=notebook, tasks=tasks), reference, slips
            )
            _refuse(
                [*leaks(master, released_texts(master, lesson)), *check_faults(lesson, reference)]
            )
        _refuse(trial(course, master, lesson))
    except Problem as problem:
        faults = "".join(f"\n  - {line}" for line in str(problem).split("\n"))
        raise Problem(f"{name} cannot be released:{faults}") from None
    return Built(lesson, released_files(master, lesson))


def _refuse(faults: Iterable[str]) -> None:
    if found := [fault.replace("\n", " ") for fault in faults]:
        raise Problem("\n".join(found))


def install(course: Course, built: Built) -> None:
    """Replace a lesson's release, once the new one is written whole."""
    folder = course.release(built.lesson.name)
    new, old = (folder.with_name(f".{folder.name}.{suffix}") for suffix in ("new", "old"))
    for leftover in (new, old):
        shutil.rmtree(leftover, ignore_errors=True)
    unpack(built.files, new)
    if folder.exists():
        folder.rename(old)
    new.rename(folder)
    shutil.rmtree(old, ignore_errors=True)
