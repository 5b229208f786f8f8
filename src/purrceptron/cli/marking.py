"""`mark` and `explain`."""

import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from purrceptron.cli.echo import echo_lines
from purrceptron.course import Course, Problem

if TYPE_CHECKING:
    from purrceptron.grade.explain import Explained
    from purrceptron.grade.standing import Standing

_no_sandbox = click.option(
    "--no-sandbox", is_flag=True, help="Explain tests by running code with all of your own rights."
)


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, metavar="[LESSON] [JUPYTER SERVER OPTIONS]")
@_no_sandbox
def mark(arguments: tuple[str, ...], no_sandbox: bool) -> None:
    """Open the marking desk: written answers, held work and appeals.

    It listens on this machine only. Options such as --port and --no-browser go to Jupyter.
    """
    course, options = Course.here(), list(arguments)
    is_named = options and not options[0].startswith("-")
    lesson = course.lessons([options.pop(0)])[0] if is_named else ""

    from purrceptron.gradebook.book import Sessions
    from purrceptron.pages.desk.server import serve

    with Sessions(course).open():
        click.echo("Opening the marking desk. Marks are saved as you go. Press Ctrl-C to close it.")
    serve(course, lesson, not no_sandbox, options)


@click.command()
@click.argument("lesson")
@click.argument("student")
@_no_sandbox
def explain(lesson: str, student: str, no_sandbox: bool) -> None:
    """For staff: each test's verdict, its failing hidden case, and why the work is held.

    It runs the work again, and changes nothing. Keep what it prints from students.
    """
    from purrceptron.course.results import read_result
    from purrceptron.grade import explain as explaining
    from purrceptron.grade.standing import standings

    course = Course.here()
    (lesson,) = course.lessons([lesson])
    if student not in course.students(lesson):
        raise Problem(f"{student} has handed in nothing for {lesson}. See the ids in submitted/.")
    (standing,) = standings(course, lesson, [student])
    echo_lines(_heading(standing))
    result = read_result(course.autograded(student, lesson)) if standing.marks else None
    for each in explaining.explain(course, lesson, student, not no_sandbox):
        echo_lines(_test(each, explaining.rerun_note(each, result)))
    by_hand = [each for each in standing.marks if each.by_hand and each.score is not None]
    echo_lines(["", "Given by staff:"] if by_hand else [])
    echo_lines(f"  {each.name}: {each.score:g} of {each.max_score:g}" for each in by_hand)


def _heading(standing: "Standing") -> Iterator[str]:
    from purrceptron.grade.status import WITHOUT_GRADE

    said = f"{standing.student}, {standing.lesson}:"
    if standing.total is None:
        yield f"{said} {WITHOUT_GRADE[standing.status]}"
    else:
        late = f", after a late penalty of {standing.penalty:g}" if standing.penalty else ""
        yield f"{said} {standing.total:g} of {standing.max_score:g} points{late}."
    yield from (f"  Held: {reason}" for reason in standing.review)
    yield from (f"  Note: {note}" for note in standing.notes)
    yield ""


def _test(explained: "Explained", note: str) -> Iterator[str]:
    status = explained.status.replace("_", " ")
    yield f"{status:<14}{explained.label} ({explained.score:g}/{explained.points:g})"
    for text in filter(None, [*explained.message.split("\n"), note]):
        yield from textwrap.wrap(text, 100, initial_indent=" " * 4, subsequent_indent=" " * 4)
    for caption, text in explained.evidence:
        yield f"    {caption}:"
        yield from (f"      {line}" for line in text.split("\n"))
