"""From source/ to release/: compile, audit, and only then replace."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace

from purrceptron import gradebook
from purrceptron.build.audit import check_faults, is_strict, layout_faults
from purrceptron.build.checks import check_of, demonstration_variables
from purrceptron.build.guide import guide_cell
from purrceptron.build.leaks import released_texts, repeats
from purrceptron.build.markers import fences_of
from purrceptron.build.outline import outline
from purrceptron.build.release import compile_notebook, released_files, with_autotests
from purrceptron.build.trial import trial
from purrceptron.course import Course, Problem
from purrceptron.course.files import write_files
from purrceptron.course.master import Master, read_master, save_autotests
from purrceptron.run.reference import Reference, loaded
from purrceptron.run.runner import libraries_in
from purrceptron.selfcheck.lesson import Lesson


@dataclass(frozen=True)
class Built:
    master: Master
    lesson: Lesson
    files: dict[str, bytes]  # of the release
    notes: list[str]

    def lines(self) -> list[str]:
        said = f"Built release/{self.lesson.name}: {len(self.lesson.exercises)} exercises."
        return [said, *(f"  Note: {' '.join(note.splitlines())}" for note in self.notes)]


def build(course: Course, name: str) -> Built:
    """Writes nothing. Raises Problem with every fault found."""
    with _naming(name):
        master, fences = read_master(course, name), fences_of(course)
        _refuse(layout_faults(master, fences))
        master = with_autotests(course, master)
        with loaded(master) if master.checks else nullcontext() as reference:
            lesson = lesson_of(course, master, reference)
            repeated = list(repeats(master, released_texts(master, lesson, fences), fences))
            leaked = [each.said for each in repeated if each.is_leak]
            _refuse([*leaked, *check_faults(lesson, reference)])
        tried = trial(course, master, lesson, is_strict(master, fences))
        _refuse(tried.faults)
    files = released_files(master, tried.lesson, fences)
    return Built(master, tried.lesson, files, [*(each.said for each in repeated), *tried.notes])


def lesson_of(course: Course, master: Master, reference: Reference | None) -> Lesson:
    checks, guides = {}, {}
    if reference:
        checks = {name: check_of(reference, name) for name in reference.exercises}
        cells = {name: guide_cell(reference.exercises[name], checks[name]) for name in checks}
        guides = {name: cell for name, cell in cells.items() if cell}
    notebooks = {name: compile_notebook(course, master, name, guides) for name in master.notebooks}
    exercises = [
        replace(each, check=checks.get(each.name))
        for name, notebook in notebooks.items()
        for each in outline(name, notebook["cells"], checks)
    ]
    variables = demonstration_variables(master) if checks else []
    files, packages = sorted(master.files), _packages(master) if checks else []
    return Lesson(
        master.name, notebooks, exercises, variables, files, master.digest, packages=packages
    )


def _packages(master: Master) -> list[str]:
    code = "\n".join(each for statement in master.statements for each in statement.imports)
    return sorted({"numpy", *(each.partition(".")[0] for each in libraries_in(code, master.files))})


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except Problem as problem:
        faults = "".join(f"\n  - {line}" for line in str(problem).split("\n"))
        raise Problem(f"{name} cannot be released:{faults}") from None


def _refuse(faults: Iterable[str]) -> None:
    if found := [fault.replace("\n", " ") for fault in faults]:
        raise Problem("\n".join(found))


def install(course: Course, every: Sequence[Built], register: bool = True) -> None:
    """The caller holds the course's lock."""
    with gradebook.open_gradebook(course) if register else nullcontext() as book:
        for built in every:
            if book:
                gradebook.register(book, built.lesson, built.master)
            save_autotests(course, built.master)
            _replace_release(course, built)


def _replace_release(course: Course, built: Built) -> None:
    """Only once the new one is written whole."""
    folder = course.release(built.lesson.name)
    new, old = (folder.with_name(f".{folder.name}.{suffix}") for suffix in ("new", "old"))
    for leftover in (new, old):
        shutil.rmtree(leftover, ignore_errors=True)
    write_files(built.files, new)
    if folder.exists():
        folder.rename(old)
    new.rename(folder)
    shutil.rmtree(old, ignore_errors=True)
