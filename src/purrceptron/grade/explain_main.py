"""The process behind `explain`: the grader's own judge, with a witness at each test."""

import pickle
import signal
import warnings
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from purrceptron.course import Problem
from purrceptron.grade.checks import FAILS_HIDDEN, Checks
from purrceptron.grade.exam import Exam
from purrceptron.grade.explain import Evidence, Explained
from purrceptron.grade.hidden import Cases, Hidden, hidden_of
from purrceptron.grade.in_order import NotebookRun
from purrceptron.grade.judge import Judge, Judgement
from purrceptron.grade.master_run import judge_master, runner_for
from purrceptron.grade.operands import compared_in
from purrceptron.grade.ordinary import line_of
from purrceptron.grade.submission import grade_submission
from purrceptron.recover.submission import Submission
from purrceptron.recover.work import Work
from purrceptron.run.in_order import InOrder
from purrceptron.run.kernel import CellRun, Kernel
from purrceptron.sandbox.launch import MachineFault
from purrceptron.sandbox.server import private_pipes
from purrceptron.selfcheck.compare import Malformed, close, parts
from purrceptron.selfcheck.crash import Crash
from purrceptron.selfcheck.judge import is_right
from purrceptron.selfcheck.lesson import Check
from purrceptron.selfcheck.plain import decode
from purrceptron.selfcheck.render import shown
from purrceptron.selfcheck.testcell import checks_in, ordinary_part
from purrceptron.selfcheck.trying import try_case
from purrceptron.selfcheck.verdict import Verdict

_NO_END = Crash("No result", "the call did not finish")


@dataclass
class _Failure:
    name: str
    is_hidden: bool
    title: str
    case: Any
    want: Any
    got: Any = _NO_END


class _WatchedChecks(Checks):
    failures: list[_Failure]

    def _passes(self, name: str, kernel: Kernel, cases: Cases) -> bool:
        check, answer, is_hidden = (
            self.checks[name],
            kernel.get(name),
            cases is not self.visible[name],
        )
        for number, (case, want) in enumerate(cases, 1):
            title = f"{'Hidden' if is_hidden else 'Visible'} case {number} of {len(cases)}"
            # It is listed before the call, which may never come back.
            self.failures.append(failure := _Failure(name, is_hidden, title, case, want))
            failure.got = try_case(answer, case, check.probe, None)
            if not is_right(failure.got, want, check):
                return False
            self.failures.pop()
        return True


class _WatchedProcess(InOrder):
    tests: dict[str, tuple[CellRun, list[tuple[str, CellRun]]]]  # with the cells run before each

    def run(self, source: str, keep: bool = False, is_test: bool = False) -> CellRun:
        before = list(self.done)
        ran = super().run(source, keep, is_test)
        if is_test:
            self.tests[source] = ran, before
        return ran


class _Witness(Judge):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.checks = self.watched = _WatchedChecks(self.lesson, self.runner, self.hidden)
        self.seen: list[tuple[Judgement, list[_Failure], _WatchedProcess]] = []

    def notebook(self, work: Work, is_master: bool = False) -> Judgement:
        self.watched.failures = []
        judged = super().notebook(work, is_master)
        self.seen.append((judged, self.watched.failures, self.process))
        return judged

    def _new_run(self, work: Work, hidden: Hidden | None, overran: set[str]) -> NotebookRun:
        run = super()._new_run(work, hidden, overran)
        if not hidden:
            return run
        self.process = _WatchedProcess(self.runner, work.files, self.lesson.names, overran)
        self.process.tests = {}
        return replace(run, process=self.process)


def _explain(exam: Exam, submission: Submission) -> list[Explained]:
    hidden = hidden_of(exam.master, exam.lesson, exam.surroundings.seed)
    found: list[Explained] = []
    with closing(runner_for(exam)) as runner:
        judge = _Witness(exam.lesson, runner, hidden, exam.ignored_stderr)
        judge_master(judge, exam.master)
        result = grade_submission(submission, exam, judge).result
        for judged, failures, process in judge.seen:
            # Of several copies of a notebook, the one that counts gave the result its exercises.
            if any(ours is each for ours in judged.exercises for each in result.exercises):
                found += _tests_of(judged, judge, hidden, failures, process)
    return found


def _tests_of(
    judged: Judgement,
    judge: Judge,
    hidden: Hidden,
    failures: list[_Failure],
    process: _WatchedProcess,
) -> Iterator[Explained]:
    notebook = judged.work.notebook
    for test in (test for each in judge.lesson.exercises_of(notebook) for test in each.tests):
        source, verdict = hidden.tests[notebook, test.id], judged.tests[test.id].verdict
        yield Explained(
            notebook=notebook,
            test=test.id,
            label=judge.lesson.label(notebook, test.id),
            status=verdict.status,
            score=judged.tests[test.id].score,
            points=test.points,
            message="" if verdict.passed else verdict.message,
            evidence=_evidence(judge, verdict, source, failures, process),
        )


def _evidence(
    judge: Judge, verdict: Verdict, source: str, failures: list[_Failure], process: _WatchedProcess
) -> Evidence:
    if verdict.status in ("passed", "not_attempted"):
        return ()
    checks = judge.checks.checks
    ordinary = ordinary_part(source, checks)
    if ordinary in process.tests and _went_wrong(process.tests[ordinary][0]):
        return _of_ordinary(ordinary, process)
    own = [each for each in failures if each.name in checks_in(source, checks)]
    # A second try may get further than the run in order did, and it has the last word.
    hidden = [each for each in own if each.is_hidden]
    if failure := next(iter(hidden or ([] if verdict == FAILS_HIDDEN else own)), None):
        got = _NO_END if verdict.status == "timeout" else failure.got
        return _of_case(replace(failure, got=got), checks[failure.name])
    return _of_ordinary(ordinary, process) if ordinary in process.tests else ()


def _went_wrong(ran: CellRun) -> bool:
    return bool(ran.crash or ran.stopped)


def _of_case(failure: _Failure, check: Check) -> Evidence:
    arguments = zip(check.parameters, decode(failure.case), strict=False)
    got = failure.got
    evidence = [
        (failure.title, "\n".join(shown(value, label) for label, value in arguments)),
        ("Expected", shown(failure.want, check.returns)),
        ("Got", str(got) if isinstance(got, Crash) else shown(got, check.returns)),
    ]
    if not isinstance(got, Crash):
        evidence.append(("Difference", _difference(got, failure.want, check)))
    return tuple(evidence)


def _difference(got: Any, want: Any, check: Check) -> str:
    """In full, since the values above are rounded, and large arrays are left out."""
    try:
        part = next(each for each in parts(got, want, check) if not each.right)
    except Malformed as malformed:
        return str(malformed)
    if part.got.shape != part.want.shape:
        return f"{part.label} has shape {part.got.shape}, and not {part.want.shape}"
    is_numeric = {part.got.dtype.kind, part.want.dtype.kind} <= set("iufc")
    agrees = close(part.got, part.want, check) if is_numeric else part.got == part.want
    index = np.unravel_index(np.argmin(agrees), part.got.shape)
    place = f"{part.label}{list(map(int, index)) if index else ''}"
    return f"{place} is {part.got[index]}, and not {part.want[index]}"


def _of_ordinary(source: str, process: _WatchedProcess) -> Evidence:
    ran, before = process.tests[source]
    if not ran.crash:
        got = ran.stopped.message if ran.stopped else ran.stderr or ran.last_value or ""
        return ("The whole test", source.strip()), ("Got", got)
    with closing(InOrder(process.runner, process.files, process.exercises, process.overran)) as new:
        new.done = list(before)
        compared = compared_in(source, ran.line, new)
    failing = "The test's failing line", line_of(ran, source).strip()
    return failing, *compared, ("Raised", str(ran.crash))


def main() -> None:
    # A job in the background starts with Ctrl-C ignored, which the meter relies on.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    reader, writer = private_pipes()
    warnings.simplefilter("ignore")
    reply: list[Explained] | Problem
    try:
        reply = _explain(*pickle.load(reader))
    except (Problem, MachineFault, OSError) as error:
        reply = Problem(f"The tests could not be run again: {error}")
    pickle.dump(reply, writer)
    writer.flush()


if __name__ == "__main__":
    main()
