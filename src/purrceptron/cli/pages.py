"""The commands that make pages, and the Gradescope zip."""

from pathlib import Path

import click

from purrceptron.cli.echo import echo_lines
from purrceptron.cli.lms import echo_lists
from purrceptron.course import Course, Problem


@click.command()
@click.argument("lessons", nargs=-1)
@click.option(
    "--zip",
    "output",
    metavar="FILE",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also pack one lesson's pages for Canvas's or Moodle's bulk upload.",
)
def feedback(lessons: tuple[str, ...], output: Path | None) -> None:
    """Write each student's feedback page."""
    from purrceptron.lms.feedback_zip import require_replaceable, write_zip
    from purrceptron.pages.feedback import write_feedback

    course = Course.here()
    names = [each for each in course.lessons(lessons) if course.students(each)]
    if output:
        require_replaceable(course, output)
        if not names:
            raise Problem("There are no pages to pack. Start with `purrceptron collect`.")
        if len(names) > 1:
            raise Problem(f"A zip takes one lesson. Name the one: {', '.join(names)}.")
    with course.lock():
        written = write_feedback(course, names)
        for each in written:
            click.echo("\n".join(each.lines()))
        if output:
            receipt = write_zip(course, names[0], written[0].paths, output)
            echo_lines([receipt.headline])
            echo_lists(receipt.lists)
    if not written:
        click.echo("Nothing has been handed in. Start with `purrceptron collect LESSON PATH`.")


@click.command()
@click.argument("lessons", nargs=-1)
def report(lessons: tuple[str, ...]) -> None:
    """Write the class report: what to teach next."""
    from purrceptron.pages.report import write_report

    course = Course.here()
    with course.lock():
        path = write_report(course, course.lessons(lessons))
    click.echo(f"Open {path} in a browser.")


@click.command()
@click.argument("lesson")
@click.option("--no-sandbox", is_flag=True, help="Run students' code unconfined on Gradescope.")
def gradescope(lesson: str, no_sandbox: bool) -> None:
    """Make a Gradescope autograder zip for one lesson."""
    from purrceptron.lms.gradescope import write_autograder

    course = Course.here()
    with course.lock():
        path = write_autograder(course, course.lessons([lesson])[0], sandbox=not no_sandbox)
    click.echo(f"Upload {path} under Configure Autograder in Gradescope.")
    click.echo("It holds the solutions and the secret seed: keep it from students.")
