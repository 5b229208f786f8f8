"""`due` and `extend`."""

import difflib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

import click

from purrceptron.cli.echo import echo_lines
from purrceptron.course import Course, Problem


# An offset such as -0500 looks like an option.
@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("lesson")
@click.argument("when", nargs=-1)
def due(lesson: str, when: tuple[str, ...]) -> None:
    """Set a lesson's due date, or show it.

    WHEN is a date and a time, and then a zone's name or an offset unless it is this machine's:
    "2026-10-01 23:59 Europe/London", "1 Oct 5pm -05:00". A date alone means the end of that day.
    "none" removes the due date and its extensions.
    """
    course = Course.here()
    (lesson,) = course.lessons([lesson])

    from purrceptron.gradebook.book import read_gradebook
    from purrceptron.gradebook.deadlines import read_deadline, set_due
    from purrceptron.gradebook.lateness import sets_a_penalty
    from purrceptron.gradebook.times import in_words, read_time

    if typed := " ".join(when):
        time, zone = (None, "") if typed.lower() == "none" else read_time(typed, datetime.now())
        with _changing(course, lesson) as book:
            set_due(book, lesson, time, zone)
        if time and not zone:
            click.echo("No zone was given, so it is this machine's.")
    with read_gradebook(course) as db:
        deadline = read_deadline(db, lesson)
    if deadline is None:
        click.echo(f"{lesson} has no due date.")
        return
    click.echo(f"{lesson} is due on {in_words(deadline.due)}.")
    echo_lines(f"  {each}: {in_words(deadline.of(each))}" for each in sorted(deadline.extensions))
    if not sets_a_penalty(course):
        click.echo("Late work loses no points, since nbgrader_config.py sets no penalty.")


@click.command()
@click.argument("lesson")
@click.argument("student")
@click.option(
    "--days", type=float, required=True, metavar="N", help="After the due date; 0 takes it back."
)
def extend(lesson: str, student: str, days: float) -> None:
    """Give one student more time, before or after the work is in.

    It replaces any extension that the student had for this lesson.
    """
    if not 0 <= days <= 366:
        raise Problem("--days takes a number from 0 to 366. For an earlier date, use `due`.")
    course = Course.here()
    (lesson,) = course.lessons([lesson])

    from purrceptron.gradebook.deadlines import read_deadline, set_extension
    from purrceptron.gradebook.roster import read_roster
    from purrceptron.gradebook.times import in_words

    with _changing(course, lesson) as book:
        if not (deadline := read_deadline(book.db, lesson)):
            raise Problem(f"{lesson} has no due date. Set it with `purrceptron due {lesson} WHEN`.")
        if student not in (roster := read_roster(book.db)):
            _require_known(student, {*course.everyone(), *roster})
        set_extension(book, lesson, student, deadline.extension_of(days))
        deadline = read_deadline(book.db, lesson)
        assert deadline
    echo_lines([f"For {student}, {lesson} is due on {in_words(deadline.of(student))}."])


@contextmanager
def _changing(course: Course, lesson: str) -> Iterator[Any]:
    from purrceptron import gradebook

    with course.lock(), gradebook.open_gradebook(course) as book:
        # Only under the old dates can nbgrader's penalties be told from those set by hand.
        gradebook.save_penalties(course, book, lesson)
        yield book
        gradebook.save_penalties(course, book, lesson)


def _require_known(student: str, students: set[str]) -> None:
    if student in students:
        return
    alike = difflib.get_close_matches(student, students)
    alike = alike or sorted(each for each in students if student.casefold() in each.casefold())[:3]
    guess = f" Did you mean {' or '.join(alike)}?" if alike else ""
    raise Problem(
        f"There is no student {student!r} in this course.{guess} Add one who has handed in "
        "nothing yet with `nbgrader db student add ID`."
    )
