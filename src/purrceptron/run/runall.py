"""The second pass of --run-all: every cell, for fresh plots. It never scores."""

import base64
import marshal
from typing import Any

from purrceptron.course.cells import Cell, role
from purrceptron.course.limits import Limits
from purrceptron.course.statements import parse
from purrceptron.grade.graded import printed
from purrceptron.run.session import Session, Stopped
from purrceptron.sandbox.launch import Launcher

MAX_OUTPUT = 5_000_000  # characters per notebook


def run_all(cells: list[Cell], launcher: Launcher, limits: Limits) -> list[str]:
    """Fill in the cells' outputs. Gives notes on what went wrong."""
    session = Session(launcher, [], [], limits)
    todo = [cell for cell in cells if cell["cell_type"] == "code" and role(cell) != "test"]

    def run() -> None:
        size = 0
        for count, cell in enumerate(todo, 1):
            outputs = _outputs(session, cell["source"])
            size += len(str(outputs))
            cell.update(execution_count=count, outputs=outputs if size < MAX_OUTPUT else [])

    try:
        session.ready({})
        session.timed(run, limits.run_all_seconds)
    except Stopped as stopped:
        return [
            f"The run of every cell ended early ({stopped.verdict.status}). That costs no points."
        ]
    finally:
        session.close()
    return []


def _outputs(session: Session, source: str) -> list[dict[str, Any]]:
    parsed = parse(source, echo=True)
    codes = [marshal.dumps(each.code) for each in parsed.statements]
    try:
        text, error, figures = session.channel.request("show", codes, source)
        pictures = [base64.b64encode(png).decode() for png in figures]
        said = [each.encode(errors="replace").decode() for each in (text, error or parsed.error)]
    except Exception:
        return [printed("The output of this cell could not be read.")]
    return [printed(each) for each in said if each] + [
        {"output_type": "display_data", "data": {"image/png": each}, "metadata": {}}
        for each in pictures
    ]
