"""The commands that talk to a learning management system, through its files."""

from collections import Counter
from pathlib import Path

import click

from purrceptron.cli.echo import echo_lines
from purrceptron.course import Course, Problem
from purrceptron.course.collected import Lms

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_SOURCES = {"canvas": "Canvas", "moodle": "Moodle", "folder": "plain files"}
_FROM: dict[str, Lms] = {"canvas": "canvas", "moodle": "moodle", "folders": "folder"}

_MOST_LINES = 20


@click.command()
@click.argument("lesson")
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--worksheet", type=_FILE, help="Moodle's grading worksheet, to tell namesakes apart."
)
@click.option("--newest", is_flag=True, help="Take this download even where it looks older.")
@click.option(
    "--from",
    "source",
    type=click.Choice(list(_FROM)),
    help="The download's format. By default it is told from the file names.",
)
def collect(
    lesson: str, path: Path, worksheet: Path | None, newest: bool, source: str | None
) -> None:
    """Bring an LMS zip or a folder into submitted/.

    PATH is a download from Canvas or Moodle, or a folder or zip with a file or a folder for each
    student. Earlier attempts are kept. Exits 1 if something could not be collected.
    """
    course = Course.here()
    (lesson,) = course.lessons([lesson])

    from purrceptron.lms import collect as collecting
    from purrceptron.lms.sheet import read_sheet
    from purrceptron.lms.worksheet import Worksheet

    people = Worksheet(read_sheet(worksheet)) if worksheet else None
    lms = _FROM[source] if source else None
    with course.lock():
        collected, unplaced = collecting.collect(course, lesson, path, people, newest, lms)

    changes = Counter(each.change for each in collected)
    sources = " and ".join(sorted({_SOURCES[each.upload.lms] for each in collected}))
    counts = ", ".join(f"{count} {change}" for change, count in changes.items())
    new = [each.student for each in collected if each.change == "new"]
    click.echo(f"{lesson}, from {sources}: {counts}." if collected else "Nothing was collected.")
    current = [each for each in collected if each.change != "older"]
    refused = [f"{each.student}: {line}" for each in current for line in each.record.refused]
    echo_lists(
        {
            "New": new if len(new) <= 5 else [],
            "Late": [each.student for each in current if each.record.late],
            "Resubmitted. The earlier attempt is in .attempts/": [
                each.student for each in collected if each.change == "resubmitted"
            ],
            "Older than the work already there, so kept in .attempts/ (--newest overrides)": [
                each.student for each in collected if each.change == "older"
            ],
            "Refused. The student's other files were collected": refused,
            "Not placed": unplaced,
        }
    )
    if by_name := sum(each.by_name_alone for each in collected):
        click.echo(
            f"{by_name} matched to earlier lessons by name alone. If two students may share a "
            "name, always give --worksheet."
        )
    if changes["new"] or changes["resubmitted"]:
        click.echo(f"Next: purrceptron grade {lesson}")
    if refused or unplaced:
        raise SystemExit(1)


@click.command()
@click.argument("lessons", nargs=-1, metavar="[LESSON]...")
@click.option(
    "--format",
    "kind",
    type=click.Choice(["csv", "canvas", "moodle"]),
    help="By default that of the template, or csv without one.",
)
@click.option("--template", type=_FILE, help="The Canvas gradebook or Moodle worksheet to fill in.")
@click.option("--column", metavar="TITLE", help="The template's column, where that is not clear.")
@click.option("--output", required=True, type=click.Path(dir_okay=False, path_type=Path))
def export(
    lessons: tuple[str, ...],
    kind: str | None,
    template: Path | None,
    column: str | None,
    output: Path,
) -> None:
    """Write the grades as CSV, or for Canvas or Moodle.

    Work that is unmarked, not graded or not submitted gets no grade, never 0, and is listed.
    """
    course = Course.here()
    if kind == "csv" and template:
        raise Problem("--format csv takes no --template. Choose canvas or moodle, or leave it out.")
    if not template and (column or kind in ("canvas", "moodle")):
        raise Problem(
            "Give --template FILE: the gradebook that Canvas exports, "
            "or the grading worksheet of the Moodle assignment."
        )

    from purrceptron.lms.export import export_into, export_table

    with course.lock():
        if template:
            receipts = export_into(course, lessons, template, output, kind, column)
        else:
            receipts = export_table(course, lessons, output)
    for receipt in receipts:
        echo_lines([receipt.headline])
        echo_lists(receipt.lists)
    echo_lines([f"Wrote {output}."])


def echo_lists(lists: dict[str, list[str]]) -> None:
    for heading, lines in lists.items():
        if lines:
            click.echo(f"{heading} ({len(lines)}):")
        if len(lines) > _MOST_LINES and not any(": " in line for line in lines):
            lines = [", ".join(lines)]  # a whole class of names would push the rest off the screen
        echo_lines(f"  {line}" for line in lines)
