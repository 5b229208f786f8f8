"""`update`."""

from collections.abc import Iterable
from pathlib import Path

import click

from purrceptron.cli.echo import echo_lines
from purrceptron.course import PACKAGED, Course, Problem
from purrceptron.course.settings import CONFIG


@click.command()
@click.argument("lessons", nargs=-1)
@click.option("--dry-run", is_flag=True, help="Say what it would do, and change nothing.")
def update(lessons: tuple[str, ...], dry_run: bool) -> None:
    """Bring new and mended lessons into this course or workspace.

    They come from the installed package. Your edits and your work are never overwritten, and a
    lesson that has submissions is left alone unless you name it.
    """
    from purrceptron.build.copies import course_above, fill_workspace
    from purrceptron.build.update import update_course
    from purrceptron.build.workspace import RECORD, workspace_for

    here = Path.cwd()
    workspace = workspace_for(here)
    has_workspace, is_course = (workspace / RECORD).is_file(), (here / CONFIG).is_file()
    if not (has_workspace or is_course):
        raise Problem(
            f"{here} is neither a course folder nor a workspace. Change to one, or make one with "
            "`purrceptron init DIR` or `purrceptron lab`."
        )
    if dry_run:
        click.echo("This is a dry run: nothing is changed.")
    if is_course and here.samefile(PACKAGED):
        click.echo("The package is installed from this folder, so `git pull` updates its lessons.")
    elif is_course:
        _report(
            f"The course {here}", update_course(Course.here(), Course(PACKAGED), lessons, dry_run)
        )
    if has_workspace:
        _report(f"The workspace {workspace}", fill_workspace(workspace, here, lessons, dry_run))
        course = course_above(here)
        if course and not is_course and not course.samefile(PACKAGED):
            echo_lines([f"It follows the course in {course}. Run this there to update both."])


def _report(title: str, lines: Iterable[str]) -> None:
    is_first = True
    for line in lines:
        echo_lines([f"{title}:", f"  {line}"] if is_first else [f"  {line}"])
        is_first = False
    if is_first:
        echo_lines([f"{title} is up to date."])
