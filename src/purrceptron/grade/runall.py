"""The second pass of --run-all: every cell, for fresh plots. It never scores."""

from collections.abc import Mapping
from contextlib import closing

from purrceptron.course.cells import Cell, role
from purrceptron.grade.notebook import outputs_of
from purrceptron.run.kernel import Kernel, Stopped
from purrceptron.run.runner import Runner


def run_all(cells: list[Cell], runner: Runner, files: Mapping[str, bytes]) -> list[str]:
    """Fill in the cells' outputs. Gives notes on what went wrong."""
    todo = [cell for cell in cells if cell["cell_type"] == "code" and role(cell) != "test"]
    end = runner.cpu_used + runner.limits.run_all_seconds
    with closing(Kernel(runner, files, [])) as kernel:
        for count, cell in enumerate(todo, 1):
            try:
                ran = kernel.run_cell(cell["source"], max(end - runner.cpu_used, 1), True, False)
            except Stopped as stopped:
                return _ended_early(stopped.verdict.status)
            cell.update(execution_count=count, outputs=outputs_of(ran))
            if ran.stopped or runner.cpu_used > end:
                return _ended_early("timeout")
    return []


def _ended_early(status: str) -> list[str]:
    return [f"The run of every cell ended early ({status}). That costs no points."]
