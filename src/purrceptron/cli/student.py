"""`lab` and `check`."""

import json
import os
import sysconfig
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

import click

from purrceptron.cli.echo import echo_lines
from purrceptron.course import Problem

if TYPE_CHECKING:
    from purrceptron.course.results import Result


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, metavar="[DIR] [JUPYTERLAB OPTIONS]")
def lab(arguments: tuple[str, ...]) -> None:
    """Open the lessons in JupyterLab.

    They are copied to DIR, by default workspace/. Your work there is never overwritten.
    """
    from purrceptron.build.copies import fill_workspace, workspace_called
    from purrceptron.build.workspace import WELCOME

    options = list(arguments)
    is_named = options and not options[0].startswith("-")
    folder = workspace_called(options.pop(0) if is_named else "", Path.cwd())
    echo_lines(fill_workspace(folder, Path.cwd()))
    click.echo(f"Your workspace is {folder}. Press Ctrl-C twice to close JupyterLab.")

    from jupyterlab.labapp import LabApp

    os.chdir(folder)
    # So that JupyterLab's terminal finds this command. A login shell would set the PATH anew.
    os.environ["PATH"] = f"{sysconfig.get_path('scripts')}{os.pathsep}{os.environ.get('PATH', '')}"
    if shell := os.environ.get("SHELL", "sh" if os.name == "posix" else ""):
        options.insert(0, f"--ServerApp.terminado_settings={ {'shell_command': [shell]} }")
    # A photo from the upload button comes as one message, and the usual limit is 10 MB.
    options.insert(0, f"--ServerApp.tornado_settings={ {'websocket_max_message_size': 2**28} }")
    as_root = ["--allow-root"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    LabApp.launch_instance([f"--LabApp.default_url=/lab/tree/{WELCOME}", *as_root, *options])


@click.command()
@click.argument("notebooks", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print a list of results as JSON.")
def check(notebooks: tuple[Path, ...], as_json: bool) -> None:
    """Check saved notebooks as the grader would, without its hidden tests.

    Name notebooks or their folders, or nothing to see your progress over the workspace. Exits
    with 1 unless everything passes.
    """
    from purrceptron.cats.settings import data_files
    from purrceptron.grade.own_work import check_notebooks

    paths = _to_check(notebooks)
    if not paths:
        raise Problem(
            "There is no lesson here. Name your notebook or your workspace, or start with "
            "`purrceptron lab`."
        )
    results = list(check_notebooks(paths, data_files))
    if as_json:
        click.echo(json.dumps([result.as_json() for result in results], indent=1))
    else:
        click.echo("\n".join(map(_described, results, paths)))
    if any(r.status != "graded" or any(e.status != "passed" for e in r.exercises) for r in results):
        raise SystemExit(1)


def _to_check(named: tuple[Path, ...]) -> list[Path]:
    from purrceptron.build.workspace import is_spare, workspace_for
    from purrceptron.grade.own_work import notebooks_in

    paths = [path for each in named for path in (notebooks_in(each) if each.is_dir() else [each])]
    if not named:
        paths = notebooks_in(Path.cwd()) or notebooks_in(workspace_for(Path.cwd()))
    return [path for path in paths if path in named or not is_spare(path)] or paths


def _described(result: "Result", path: Path) -> str:
    def indented(text: str) -> str:
        return textwrap.fill(text, 100, initial_indent=" " * 6, subsequent_indent=" " * 6)

    if result.score is None:
        return f"{result.assignment}: unreadable. {' '.join(result.notes)}"
    # A mended lesson may be there twice.
    title = (
        path.parent.name if path.parent.name.startswith(result.assignment) else result.assignment
    )
    heading = f"{title}: {result.score:g} of {result.max_score:g} points"
    if all(each.status == "not_attempted" and not each.code for each in result.exercises):
        return f"{click.style(heading, bold=True)}, not attempted"
    lines = [click.style(heading, bold=True), *(f"  Note: {note}" for note in result.notes)]
    for each in result.exercises:
        colour = {"passed": "green", "not_attempted": None}.get(each.status, "red")
        status = click.style(f"{each.status.replace('_', ' '):<14}", colour)
        lines.append(f"  {status}{each.name} ({each.score:g}/{each.max_score:g})")
        if colour == "red":
            lines += map(indented, each.message.split("\n"))
        if each.line:
            faulty = each.code.split("\n")[each.line - 1 : each.line]
            lines.append(f"      {each.line} | {''.join(faulty).strip()}")
        if each.advice:
            lines.append(indented(f"Advice: {each.advice}"))
    lines += [
        f"  Your written answer ({a.name}) is still blank." for a in result.answers if a.blank
    ]
    return "\n".join(lines)
