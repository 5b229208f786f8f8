"""Judge `check` cells: here in the grader, by calls with plain data."""

from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import replace

from purrceptron.course.statements import Statement
from purrceptron.grade.hidden import Cases, Hidden
from purrceptron.recover.work import Work
from purrceptron.run.by_statement import ByStatement
from purrceptron.run.kernel import Kernel, Stopped
from purrceptron.run.runner import Runner
from purrceptron.selfcheck.diagnose.cause import NOT_ATTEMPTED
from purrceptron.selfcheck.judge import is_right, judge, passed
from purrceptron.selfcheck.lesson import Check, Lesson
from purrceptron.selfcheck.locate.location import with_location
from purrceptron.selfcheck.plain import decode
from purrceptron.selfcheck.trying import try_case
from purrceptron.selfcheck.verdict import Failed, Verdict, blame_helpers, invalid

FAILS_HIDDEN = Verdict(
    "failed",
    "It passes the visible cases, but not others of the same kind. Check that it works for any "
    "sizes and values, and does not lean on those of the examples.",
    "hidden-cases",
)
_FAILS = Verdict("failed", "It does not pass its check.")


class Checks:
    def __init__(self, lesson: Lesson, runner: Runner, hidden: Hidden | None) -> None:
        self.lesson, self.runner, self.hidden = lesson, runner, hidden
        self.checks: dict[str, Check] = {e.name: e.check for e in lesson.exercises if e.check}
        self.visible: dict[str, Cases] = {
            name: list(zip(check.cases, map(decode, check.expected), strict=True))
            for name, check in self.checks.items()
        }

    def in_order(self, name: str, kernel_now: Callable[[], Kernel], broken: list[str]) -> Verdict:
        """At the test's place. The verdict quotes nothing, as the process sees hidden cases."""
        # One mistake costs once. Stand-ins go first, since a broken helper may hang.
        kernel = kernel_now()
        calls = kernel.stand_in_calls
        verdict = self._scored(name, kernel, self._replaceable(broken))
        if verdict.passed or kernel.stand_in_calls == calls:
            return verdict
        # A wrong helper may suit its own caller.
        again = self._scored(name, kernel_now(), [])
        return again if again.passed else verdict

    def second_try(
        self,
        name: str,
        work: Work,
        process: ByStatement,
        counted: Mapping[str, int],
        broken: list[str],
        firsts: Mapping[str, tuple[Verdict, int]],
    ) -> Verdict:
        """With the last attempt and only what it needs. `firsts` are the verdicts so far, with
        their tests' positions. The message for the student comes from here."""
        if name not in counted:
            return NOT_ATTEMPTED
        statements = work.attempts.statements(name, counted)
        mentioned = set().union(*(each.mentions for each in statements)) - {name}
        earlier = self.lesson.names[: self.lesson.names.index(name)]
        called = [each for each in earlier if each in mentioned]
        helpers = self._replaceable(called)
        stand_ins = [each for each in helpers if each in broken]
        verdict, position = firsts[name]
        if verdict.status != "timeout" or not work.attempts.is_all_above(statements, position):
            verdict = self._explained(name, process, statements, stand_ins)
        # A right helper may be slow, and a wrong one may suit its own caller.
        others = helpers if verdict.status == "timeout" else []
        if verdict.status not in ("passed", "not_attempted") and others != stand_ins:
            with closing(process.load(statements, others)) as kernel:
                again = self._scored(name, kernel, [])
            verdict = again if again.passed else verdict
        if not verdict.passed and (error := work.attempts.syntax_error(name)):
            return invalid(error)
        if not self.hidden:
            failed = [each for each in called if each in broken]
            verdict = blame_helpers(verdict, failed, lambda each: firsts.get(each, (_FAILS, 0))[0])
        if verdict.failing:
            kernel, check = process.load(statements, stand_ins), self.checks[name]
            found = kernel.locate(name, check, verdict, self.lesson.given_lines(name))
            verdict = with_location(verdict, found)
        return verdict

    def _replaceable(self, names: list[str]) -> list[str]:
        return [name for name in names if name in self.runner.stand_ins.arities]

    def _scored(self, name: str, kernel: Kernel, stand_ins: list[str]) -> Verdict:
        def visible() -> Verdict:
            kernel.stand_in(stand_ins)
            if not self._passes(name, kernel, self.visible[name]):
                return _FAILS
            return passed(name, self.checks[name], kernel)

        verdict = self._with_hidden(name, kernel, self._timed(kernel, visible))
        if stand_ins and kernel.alive:
            kernel.restore()
        return verdict

    def _explained(
        self, name: str, process: ByStatement, statements: list[Statement], stand_ins: list[str]
    ) -> Verdict:
        kernel = process.load(statements, stand_ins)
        verdict = self._timed(kernel, lambda: judge(self.lesson, name, kernel))
        verdict = _with_missing_name(verdict, kernel)
        whole = self._with_hidden(name, kernel, verdict)
        # It has seen hidden cases, which it could quote; or it may have used up the memory.
        if verdict.status in ("passed", "error"):
            kernel.close()
        return whole

    def _with_hidden(self, name: str, kernel: Kernel, visible: Verdict) -> Verdict:
        if not (self.hidden and visible.passed):
            return visible
        cases = self.hidden.cases[name]
        verdict = self._timed(
            kernel, lambda: visible if self._passes(name, kernel, cases) else _FAILS
        )
        return verdict if verdict.status in ("passed", "timeout") else FAILS_HIDDEN

    def _passes(self, name: str, kernel: Kernel, cases: Cases) -> bool:
        check, answer = self.checks[name], kernel.get(name)
        return all(
            is_right(try_case(answer, case, check.probe, None), want, check) for case, want in cases
        )

    def _timed(self, kernel: Kernel, action: Callable[[], Verdict]) -> Verdict:
        try:
            return kernel.timed(action, self.runner.limits.cpu_seconds)
        except (Stopped, Failed) as ended:
            return ended.verdict


def _with_missing_name(verdict: Verdict, kernel: Kernel) -> Verdict:
    """A name is often missing because the line that should have made it raised."""
    name = verdict.crash.undefined if verdict.crash else ""
    if not (cause := kernel.failures.get(name)):
        return verdict
    message = f"It needs `{name}`, which did not get defined. {cause.message}"
    return replace(
        verdict, message=message, mistake=cause.mistake, cause="", crash=cause.crash, failing=()
    )
