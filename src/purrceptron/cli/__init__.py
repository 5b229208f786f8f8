"""The commands. Each imports what it needs when it runs, so that all of them start quickly."""

import atexit
import gc
import io
import sys
from typing import Any

import click

from purrceptron.cli import data, deadlines, instructor, lms, marking, pages, student, update
from purrceptron.course import Problem


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # in the order of use

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (Problem, OSError) as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="purrceptron")
@click.pass_context
def main(ctx: click.Context) -> None:
    """From a straight line to a deep cat classifier: a numpy course and its autograder.

    To learn, start with `lab`. To teach, start with `demo`.
    """
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.platform == "win32":
        # On Windows, output that goes to a file has a code page that lacks many names' letters.
        sys.stdout.reconfigure(errors="backslashreplace")
    # nbgrader's import makes a great many lasting objects. Searching them for garbage, again and
    # again as they are made and once more at the end, would be a quarter of a short command's time.
    gc.set_threshold(50_000, 3, 3)
    atexit.register(gc.freeze)
    if ctx.invoked_subcommand != "lab":
        # jsonschema does without this optional package, whose import is half of nbgrader's.
        sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]


for command in (
    *(instructor.demo, student.lab, student.check, update.update, data.data),
    *(instructor.init, instructor.adopt, instructor.build, instructor.handout),
    *(deadlines.due, deadlines.extend),
    *(lms.collect, instructor.grade, marking.mark, marking.explain, instructor.release),
    *(pages.feedback, pages.report, lms.export, pages.gradescope),
):
    main.add_command(command)
