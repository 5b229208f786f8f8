"""The commands that make pages, and the Gradescope zip."""

import click

from purrceptron.course import Course


@click.command()
@click.argument("lessons", nargs=-1)
def feedback(lessons: tuple[str, ...]) -> None:
    """Write each student's feedback page."""
    from purrceptron.pages.feedback import write_feedback

    course = Course.here()
    with course.lock():
        written = write_feedback(course, course.lessons(lessons))
    for each in written:
        click.echo("\n".join(each.lines()))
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
