"""`demo`, `init`, `adopt`, `build`, `handout`, `grade` and `release`."""

import itertools
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click

from purrceptron.cli.echo import echo_lines
from purrceptron.course import Course, Problem, write_atomically
from purrceptron.course.settings import CONFIG

T = TypeVar("T")
DEMO_LESSON, DEMO_STUDENTS = "02_logistic_regression", 72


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
    from purrceptron.build import lesson as building

    every = [building.build(course, name) for name in lessons]
    building.install(course, every)
    for built in every:
        echo_lines(built.lines())


def _audit(course: Course, name: str) -> bool:
    from purrceptron.build import lesson as building
    from purrceptron.build.drift import drift

    try:
        built = building.build(course, name)
        faults = list(drift(course.release(name), built.lesson, built.files))
    except Problem as problem:
        faults = [str(problem)]
    click.echo("\n".join(faults) or f"{name}: the checks hold, and the release is up to date.")
    return not faults


@click.command()
@click.argument("lessons", nargs=-1)
def adopt(lessons: tuple[str, ...]) -> None:
    """Take over the nbgrader course in this folder.

    It builds each assignment, grades its master and its blank with both graders, and lists the
    cells where they differ. The gradebook and its marks stay. Exits 1 unless all agree.
    """
    from purrceptron.build.adopt import plug_in

    if not (Path.cwd() / CONFIG).exists() and Path("source").is_dir():
        write_atomically(Path.cwd() / CONFIG, "c = get_config()  # noqa: F821\n")
    course = Course.here()
    with course.lock():
        outcomes = [_adopt(course, name) for name in course.lessons(lessons)]
        if not any(is_built for is_built, _ in outcomes):
            raise Problem("No assignment could be built, so the course stays as it was.")
        plug_in(course)
    click.echo(f"Purrceptron is plugged into {CONFIG}. Next: `purrceptron grade`.")
    if not all(agrees for _, agrees in outcomes):
        raise SystemExit(1)


def _adopt(course: Course, name: str) -> tuple[bool, bool]:
    """Whether it was built, and whether the graders agree on it."""
    from purrceptron.build import lesson as building
    from purrceptron.build.adopt import compare

    built = None
    try:
        ready = building.build(course, name)
        building.install(course, [ready])
        built = ready
        echo_lines(built.lines())
        comparison = compare(course, built)
    except Problem as problem:
        click.echo(f"  {problem}" if built else str(problem))
        return built is not None, False
    agreed = f"Both graders agree on all {comparison.cells} cells, for the master and the blank."
    echo_lines(f"  {line}" for line in comparison.differences or [agreed])
    return True, not comparison.differences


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
    for borrow in master.borrowed:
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
    click.echo("Next: `purrceptron mark`, then `purrceptron feedback`.")
    if not whole:
        raise SystemExit(1)


def _grade(course: Course, lessons: Sequence[str], **options: Any) -> bool:
    from purrceptron.grade import batch

    summaries = batch.grade(course, lessons, batch.Options(**options), _progress)
    for summary in summaries:
        echo_lines(summary.lines())
    return not any(summary.problems for summary in summaries)


@click.command()
@click.argument("lesson")
@click.argument("students", nargs=-1, required=True)
def release(lesson: str, students: tuple[str, ...]) -> None:
    """Let held work count as it is scored and marked now.

    It stays released until the work changes. To give other scores, use `mark`.
    """
    from purrceptron import gradebook
    from purrceptron.course.results import read_result
    from purrceptron.grade.standing import standings

    course = Course.here()
    (lesson,) = course.lessons([lesson])
    with course.lock():
        statuses = {each.student: each.status for each in standings(course, lesson, students)}
        for student in (each for each in students if statuses.get(each) != "needs_review"):
            status = statuses.get(student, "not in the course")
            raise Problem(
                f"{student} is not held for {lesson}, but {status}. Nothing was released."
            )
        with gradebook.open_gradebook(course) as book:
            for student in students:
                result = read_result(course.autograded(student, lesson))
                assert result
                gradebook.release(book, lesson, student, result.work_digest)
        for each in standings(course, lesson, students):
            now = "an answer is still unmarked" if each.total is None else f"{each.total:g} points"
            echo_lines([f"Released {each.student}: {now}."])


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
    from purrceptron.build.sample_answers import sample_answers
    from purrceptron.build.samples import generate
    from purrceptron.course.cells import sources
    from purrceptron.course.master import read_master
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
    (model_answer,) = sources(read_master(course, DEMO_LESSON).cells, "answer")
    written = sample_answers(model_answer, DEMO_STUDENTS)
    for sample in generate(course, DEMO_LESSON, DEMO_STUDENTS, written=written):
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
    click.echo("\nTo learn, `purrceptron lab`; to teach, `purrceptron init DIR`.")
    click.echo(f"Next: open the report. Then change to {folder}, and run `purrceptron mark`.")
    if not whole:
        raise SystemExit(1)
