"""`demo`, `init`, `build`, `handout` and `grade`."""

import itertools
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click

from purrceptron.course import Course, Problem, write_atomically

T = TypeVar("T")
DEMO_LESSON, DEMO_STUDENTS = "02_logistic_regression", 24


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def init(folder: Path) -> None:
    """Make a new course folder."""
    from purrceptron.build.copies import new_course

    course = new_course(folder)
    click.echo(f"Made a course of {len(course.lessons())} lessons in {folder}.")
    click.echo("Next: change to it, and give out a lesson with `purrceptron handout 1`.")


@click.command()
@click.argument("lessons", nargs=-1)
@click.option("--check", is_flag=True, help="Audit, compare with release/, and write nothing.")
def build(lessons: tuple[str, ...], check: bool) -> None:
    """Compile source/ into release/, after auditing it."""
    course = Course.here()
    if not check:
        with course.lock():
            _build(course, course.lessons(lessons))
    elif not all([_audit(course, name) for name in course.lessons(lessons)]):  # noqa: C419
        raise SystemExit(1)


def _build(course: Course, lessons: Sequence[str]) -> None:
    from purrceptron import gradebook
    from purrceptron.build import assignment as building
    from purrceptron.build.trial import trial

    every = [building.build(course, name, trial) for name in lessons]
    with gradebook.open_gradebook(course) as book:
        for built in every:
            gradebook.register(book, built.lesson.name, built.lesson.notebook)
            building.install(course, built)
            click.echo(f"Built release/{built.lesson.name}: {len(built.lesson.tasks)} exercises.")


def _audit(course: Course, name: str) -> bool:
    from purrceptron.build import assignment as building
    from purrceptron.build.drift import drift
    from purrceptron.build.trial import trial

    try:
        built = building.build(course, name, trial, slips=False)
        faults = list(drift(course.release(name), built.lesson, built.files))
    except Problem as problem:
        faults = [str(problem)]
    click.echo("\n".join(faults) or f"{name}: the checks hold, and the release is up to date.")
    return not faults


@click.command()
@click.argument("lesson")
def handout(lesson: str) -> None:
    """Zip a lesson for an LMS or Colab. It needs no purrceptron."""
    from purrceptron.build import copies
    from purrceptron.course.master import read_master, released

    course = Course.here()
    master = read_master(course, course.lessons([lesson])[0])
    write_atomically(Path(f"{master.name}.zip"), copies.handout(course, released(course, master)))
    click.echo(f"Wrote {master.name}.zip.")
    if borrow := master.borrow:
        click.echo(f"It holds the solutions of {borrow['lesson']}: give it out after that is due.")


@click.command()
@click.argument("lessons", nargs=-1)
@click.option(
    "--jobs", type=click.IntRange(1), help="How many at once. Default: one per processor."
)
@click.option("--force", is_flag=True, help="Also grade what has not changed.")
@click.option("--run-all", is_flag=True, help="Then run every cell, for fresh plots. Never scores.")
@click.option("--scheduler", metavar="ADDRESS", help="Grade on this Dask cluster.")
@click.option("--no-sandbox", is_flag=True, help="Run students' code with all of your own rights.")
def grade(lessons: tuple[str, ...], no_sandbox: bool, **options: Any) -> None:
    """Grade the submissions that are new or changed."""
    course = Course.here()
    names = course.lessons(lessons)
    names = names if lessons else [name for name in names if course.students(name)]
    if not names:
        click.echo("There is nothing in submitted/. Next: `purrceptron collect LESSON PATH`.")
        return
    with course.lock():
        whole = _grade(course, names, sandbox=not no_sandbox, **options)
    click.echo("Next: mark the written answers in Formgrader, then `purrceptron feedback`.")
    if not whole:
        raise SystemExit(1)


def _grade(course: Course, lessons: Sequence[str], **options: Any) -> bool:
    from purrceptron.grade import batch

    tallies = batch.grade(course, lessons, track=_progress, **options)
    for tally in tallies:
        said = f"{tally.lesson}: {tally.new} graded now, {tally.unchanged} unchanged."
        if scores := tally.scores:
            said += f" Mean {sum(scores) / len(scores):.1f} of {tally.max_score:g};"
            said += f" {scores.count(tally.max_score)} with full marks."
        click.echo("\n  ".join([said, *tally.problems]))
    return not any(tally.problems for tally in tallies)


def _progress(items: Iterator[T], label: str, total: int) -> Iterable[T]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import track

    console = Console(stderr=True)
    hidden = not console.is_terminal
    return track(items, escape(label), total, console=console, transient=True, disable=hidden)


@click.command()
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(path_type=Path))
def demo(folder: Path | None) -> None:
    """See the whole loop on a generated class, in a new course folder."""
    from purrceptron.build.copies import new_course
    from purrceptron.build.samples import generate
    from purrceptron.course.results import read_result
    from purrceptron.pages.feedback import write_feedback
    from purrceptron.pages.report import write_report
    from purrceptron.sandbox.confine import obstacle

    names = itertools.chain(
        ["purrceptron-demo"], (f"purrceptron-demo-{n}" for n in itertools.count(2))
    )
    folder = folder or Path(next(name for name in names if not os.path.lexists(name)))
    course = new_course(folder)
    click.echo(f"Made a course in {folder}.")
    _build(course, [DEMO_LESSON])
    for sample in generate(course, DEMO_LESSON, DEMO_STUDENTS):
        place = course.submitted(sample.student, DEMO_LESSON)
        write_atomically(place / f"{DEMO_LESSON}.ipynb", sample.notebook)
    click.echo(f"Generated {DEMO_STUDENTS} submissions: right, wrong in known ways, and blank.")
    # The code is our own, so it may run where nothing can be confined.
    whole = _grade(course, [DEMO_LESSON], sandbox=not obstacle())
    results = [read_result(course.autograded(s, DEMO_LESSON)) for s in course.students(DEMO_LESSON)]
    found = {
        e.name: (r.student, e) for r in results if r for e in r.exercises if e.status == "failed"
    }
    click.echo("\nSome of what it found:")
    for student, exercise in list(found.values())[:4]:
        click.echo(f"  {student}, {exercise.name}: {exercise.cause}")
    write_feedback(course, [DEMO_LESSON])
    report = write_report(course, [DEMO_LESSON])
    click.echo(f"\nThe class report:  {folder / report.name}")
    click.echo(f"Feedback pages:    {folder / 'feedback' / '<student>' / DEMO_LESSON}")
    click.echo(
        "\nNext: open the report. To learn, `purrceptron lab`; to teach, `purrceptron init DIR`."
    )
    if not whole:
        raise SystemExit(1)
