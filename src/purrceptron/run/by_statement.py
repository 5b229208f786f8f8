"""Chosen statements of a notebook, in a process that is replaced whenever it dies."""

from collections.abc import Mapping

from purrceptron.course.statements import Statement
from purrceptron.run.kernel import Kernel, Stopped
from purrceptron.run.runner import Runner
from purrceptron.selfcheck.diagnose.cause import crashed
from purrceptron.selfcheck.verdict import Verdict

# Each fatal statement costs a whole time limit, so there must be an end to them.
MAX_FATAL = 3


class ByStatement:
    def __init__(self, runner: Runner, files: Mapping[str, bytes], exercises: list[str]) -> None:
        self.runner, self.files, self.exercises = runner, files, exercises
        self.fatal: dict[Statement, Verdict] = {}  # those that hung or ended the process
        self._running: Statement | None = None
        self._kernel: Kernel | None = None

    def load(self, statements: list[Statement], stand_ins: list[str]) -> Kernel:
        """A kernel that holds just these, with the master's functions for the `stand_ins`."""
        while True:
            if self._kernel is None or not self._kernel.alive:
                self._kernel = Kernel(self.runner, self.files, self.exercises)
            kernel, self._running = self._kernel, None
            try:
                kernel.timed(
                    lambda kernel=kernel: self._load(kernel, statements, stand_ins),  # type: ignore[misc]
                    self.runner.limits.cell_seconds,
                )
                return kernel
            except Stopped as stopped:
                if self._running:
                    self.fatal[self._running] = stopped.verdict

    def close(self) -> None:
        if self._kernel:
            self._kernel.close()

    def _load(self, kernel: Kernel, statements: list[Statement], stand_ins: list[str]) -> None:
        def run(statement: Statement) -> bool:
            self._running = statement
            if crash := kernel.run_statement(statement):
                kernel.failures |= dict.fromkeys(statement.binds, crashed(crash))
                return False
            kernel.stand_in(statement.binds.intersection(stand_ins))
            return True

        kernel.clear()
        kernel.stand_in(stand_ins)
        for statement, verdict in self.fatal.items():
            kernel.failures |= dict.fromkeys(statement.binds, verdict)
        todo = [each for each in statements if self._may_run(each)]
        failed = [each for each in todo if not run(each)]
        bound = set().union(*(each.binds for each in todo if each not in failed))
        # A cell that was moved above what it needs works on the second go.
        for statement in failed:
            if not statement.binds <= bound:
                run(statement)

    def _may_run(self, statement: Statement) -> bool:
        is_quick = statement.is_definition or statement.is_import
        allowed = 2 * MAX_FATAL if is_quick else MAX_FATAL
        return statement not in self.fatal and len(self.fatal) < allowed
