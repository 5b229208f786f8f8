"""A notebook's cells in order, in a process that is replaced whenever it dies."""

from collections.abc import Mapping

from purrceptron.run.kernel import CellRun, Kernel, Stopped
from purrceptron.run.runner import Runner

MAX_STOPS = 20
# A cell that has overrun once gets only the time to define again what it defined.
_REPLAY_SECONDS = 0.25


class TooManyStops(Exception):
    """Each stop costs a whole time limit, so there must be an end to them."""


class InOrder:
    def __init__(
        self, runner: Runner, files: Mapping[str, bytes], exercises: list[str], overran: set[str]
    ) -> None:
        """`overran` is added to, so that a further run of the same work does not wait again."""
        self.runner, self.files, self.exercises, self.overran = runner, files, exercises, overran
        self.done: list[tuple[str, CellRun]] = []  # the cells whose effects the process holds
        self.stops = 0
        self._kernel: Kernel | None = None

    def kernel(self) -> Kernel:
        """With every cell so far run in it, apart from those that ended a process."""
        while self._kernel is None or not self._kernel.alive:
            self._count_stop()
            self._kernel = Kernel(self.runner, self.files, self.exercises)
            for index, (source, _) in enumerate(self.done):
                try:
                    self._kernel.run_cell(source, self._seconds(source), False, False)
                except Stopped:
                    del self.done[index]
                    break
        return self._kernel

    def run(self, source: str, keep: bool = False, is_test: bool = False) -> CellRun:
        try:
            ran = self.kernel().run_cell(source, self._seconds(source), keep, is_test)
        except Stopped as stopped:
            return CellRun(stopped=stopped.verdict)
        self.done.append((source, ran))
        if ran.stopped:
            self.overran.add(source)
            self._count_stop()
        return ran

    def close(self) -> None:
        if self._kernel:
            self._kernel.close()

    def _seconds(self, source: str) -> float:
        return _REPLAY_SECONDS if source in self.overran else self.runner.limits.cell_seconds

    def _count_stop(self) -> None:
        self.stops += 1
        if self.stops > MAX_STOPS:
            raise TooManyStops
