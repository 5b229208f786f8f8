"""`demo`, `init`, `adopt`, `build`, `handout`, `grade` and `release`."""

import itertools
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, TypeVar

import click

from purrceptron.cli.echo import echo_lines
from purrceptron.course import Course, Problem, write_atomically
from purrceptron.course.settings import CONFIG

T = TypeVar("T")
DEMO_LESSON, DEMO_STUDENTS = "02_logistic_regression", 72
_COLLECT_NEXT = "Next: `purrceptron collect LESSON PATH`."


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def init(folder: Path) -> None:
    """Make a course folder with our lessons, to teach them."""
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
        return
    faulty = [name for name in course.lessons(lessons) if not _audit(course, name)]
    if faulty:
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

    The libraries that the assignments import must be installed beside Purrceptron.
    """
    from purrceptron.build.adopt import plug_in

    if not (Path.cwd() / CONFIG).exists() and Path("source").is_dir():
        write_atomically(Path.cwd() / CONFIG, "c = get_config()  # noqa: F821\n")
    course = Course.here()
    with course.lock():
        outcomes = [_adopt(course, name) for name in course.lessons(lessons)]
        if all(each == "refused" for each in outcomes):
            raise Problem("No assignment could be built, so the course stays as it was.")
        plug_in(course)
    click.echo(f"Purrceptron is plugged into {CONFIG}.")
    if any(each != "agreed" for each in outcomes):
        click.echo(
            "Next: mend what is listed above, and `adopt` again. Some scores differ by design, "
            "as docs/adopt.md lists: if you accept ours, go on to `purrceptron grade`."
        )
        raise SystemExit(1)
    has_work = any(course.students(name) for name in course.lessons())
    click.echo("Next: `purrceptron grade`." if has_work else _COLLECT_NEXT)


def _adopt(course: Course, name: str) -> Literal["refused", "built", "agreed"]:
    from purrceptron.build import lesson as building
    from purrceptron.build.adopt import compare, missing_libraries

    try:
        built = building.build(course, name)
        building.install(course, [built])
    except Problem as problem:
        click.echo(str(problem))
        return "refused"
    echo_lines(built.lines())
    if missing := ", ".join(missing_libraries(built.master)):
        echo_lines([f"  It imports what {sys.executable} lacks: {missing}. Install that there."])
        if built.lesson.unproved:
            click.echo("  The master fails tests, so the graders were not compared.")
            return "built"
    try:
        comparison = compare(course, built)
    except Problem as problem:
        click.echo(f"  {problem}")
        return "built"
    agreed = f"Both graders agree on all {comparison.cells} cells, for the master and the blank."
    echo_lines(f"  {line}" for line in comparison.differences or [agreed])
    return "built" if comparison.differences else "agreed"


@click.command()
@click.argument("lesson")
def handout(lesson: str) -> None:
    """Zip a lesson for an LMS or Colab.

    Students need not install Purrceptron. LESSON is its number or its folder's name.
    """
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
    handed_in = [name for name in names if course.students(name)]
    if not (lessons or handed_in):
        click.echo(f"There is nothing in submitted/. {_COLLECT_NEXT}")
        return
    with course.lock():
        whole = _grade(course, names if lessons else handed_in, sandbox=not no_sandbox, **options)
    mark_next = "Next: `purrceptron mark`, then `purrceptron feedback`."
    click.echo(mark_next if handed_in else _COLLECT_NEXT)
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

    It stays released until the work changes. To give other scores, use `mark`. To give a lesson
    to students, use `handout`.
    """
    from purrceptron import gradebook
    from purrceptron.course.results import read_result
    from purrceptron.grade.standing import standings
    from purrceptron.grade.status import WITHOUT_GRADE

    course = Course.here()
    (lesson,) = course.lessons([lesson])
    with course.lock():
        statuses = {each.student: each.status for each in standings(course, lesson, students)}
        for student in students:
            if student not in statuses:
                raise Problem(
                    f"There is no student {student}, so nothing was released. "
                    "See the ids in submitted/."
                )
            if statuses[student] != "needs_review":
                instead = WITHOUT_GRADE.get(statuses[student], "It already has a grade.")
                raise Problem(
                    f"The work of {student} for {lesson} is not held, so nothing was released. "
                    f"{instead}"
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
    """See the whole loop on a generated class.

    It makes a new course in DIR, by default purrceptron-demo/.
    """
    from purrceptron.build.copies import new_course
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
    _hand_in_samples(course)
    click.echo(f"Generated {DEMO_STUDENTS} submissions: right, wrong in known ways, and blank.")
    # The code is our own, so it may run where nothing can be confined.
    whole = _grade(course, [DEMO_LESSON], sandbox=not obstacle())
    click.echo("\nSome of what it found:")
    echo_lines(_mistakes_found(course)[:4])
    write_feedback(course, [DEMO_LESSON])
    report = write_report(course, [DEMO_LESSON])
    click.echo(f"\nThe class report:  {folder / report.name}")
    click.echo(f"Feedback pages:    {folder / 'feedback' / '<student>' / DEMO_LESSON}")
    click.echo("\nTo learn, `purrceptron lab`; to teach, `purrceptron init DIR`.")
    click.echo(f"Next: open the report. Then change to {folder}, and run `purrceptron mark`.")
    if not whole:
        raise SystemExit(1)


def _hand_in_samples(course: Course) -> None:
    from purrceptron.build.sample_answers import sample_answers
    from purrceptron.build.samples import generate
    from purrceptron.course.cells import sources
    from purrceptron.course.master import read_master

    (model_answer,) = sources(read_master(course, DEMO_LESSON).cells, "answer")
    written = sample_answers(model_answer, DEMO_STUDENTS)
    for sample in generate(course, DEMO_LESSON, DEMO_STUDENTS, written=written):
        place = course.submitted(sample.student, DEMO_LESSON)
        write_atomically(place / f"{DEMO_LESSON}.ipynb", sample.notebook)


def _mistakes_found(course: Course) -> list[str]:
    """One for each exercise that someone got wrong."""
    from purrceptron.course.results import read_result

    found = {}
    for student in course.students(DEMO_LESSON):
        result = read_result(course.autograded(student, DEMO_LESSON))
        for exercise in result.exercises if result else []:
            if exercise.status == "failed":
                found[exercise.name] = f"  {student}, {exercise.name}: {exercise.cause}"
    return list(found.values())
