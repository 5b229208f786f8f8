"""The grader's own judge, made to keep what it sees at each test."""

from dataclasses import dataclass, replace
from typing import Any

from purrceptron.grade.checks import Checks
from purrceptron.grade.hidden import Cases, Hidden
from purrceptron.grade.in_order import NotebookRun
from purrceptron.grade.judge import Judge, Judgement
from purrceptron.recover.work import Work
from purrceptron.run.in_order import InOrder
from purrceptron.run.kernel import CellRun, Kernel
from purrceptron.selfcheck.crash import Crash
from purrceptron.selfcheck.judge import is_right
from purrceptron.selfcheck.trying import try_case

NO_END = Crash("No result", "the call did not finish")


@dataclass
class Failure:
    name: str
    is_hidden: bool
    title: str
    case: Any
    want: Any
    got: Any = NO_END


class _WatchedChecks(Checks):
    failures: list[Failure]

    def _passes(self, name: str, kernel: Kernel, cases: Cases) -> bool:
        check, answer = self.checks[name], kernel.get(name)
        is_hidden = cases is not self.visible[name]
        for number, (case, want) in enumerate(cases, 1):
            title = f"{'Hidden' if is_hidden else 'Visible'} case {number} of {len(cases)}"
            # It is listed before the call, which may never come back.
            self.failures.append(failure := Failure(name, is_hidden, title, case, want))
            failure.got = try_case(answer, case, check.probe, None)
            if not is_right(failure.got, want, check):
                return False
            self.failures.pop()
        return True


class WatchedProcess(InOrder):
    tests: dict[str, tuple[CellRun, list[tuple[str, CellRun]]]]  # with the cells run before each

    def run(self, source: str, keep: bool = False, is_test: bool = False) -> CellRun:
        before = list(self.done)
        ran = super().run(source, keep, is_test)
        if is_test:
            self.tests[source] = ran, before
        return ran


class Witness(Judge):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.checks = self.watched = _WatchedChecks(self.lesson, self.runner, self.hidden)
        self.seen: list[tuple[Judgement, list[Failure], WatchedProcess]] = []

    def notebook(self, work: Work, is_master: bool = False) -> Judgement:
        self.watched.failures = []
        judged = super().notebook(work, is_master)
        self.seen.append((judged, self.watched.failures, self.process))
        return judged

    def _new_run(self, work: Work, hidden: Hidden | None, overran: set[str]) -> NotebookRun:
        run = super()._new_run(work, hidden, overran)
        if not hidden:
            return run
        self.process = WatchedProcess(self.runner, work.files, self.lesson.names, overran)
        self.process.tests = {}
        return replace(run, process=self.process)
