"""One run of a student's notebook from the top, with each test judged at its place."""

from dataclasses import dataclass, field, replace

from purrceptron.grade import doubts
from purrceptron.grade.checks import Checks
from purrceptron.grade.failures import UNTOUCHED, causes_of, is_untouched
from purrceptron.grade.hidden import Hidden
from purrceptron.grade.ordinary import (
    FAILS_HIDDEN_TEST,
    Judged,
    judge_test,
    line_of,
    without_text,
)
from purrceptron.grade.tampering import Baseline, baseline_of, tampering
from purrceptron.recover.steps import Step
from purrceptron.recover.work import Work
from purrceptron.run.in_order import InOrder
from purrceptron.run.kernel import CellRun, Stopped
from purrceptron.selfcheck.lesson import Exercise, Test
from purrceptron.selfcheck.testcell import checks_in, ordinary_part
from purrceptron.selfcheck.verdict import Verdict


@dataclass
class Findings:
    checks: dict[str, tuple[Verdict, int]] = field(default_factory=dict)  # with the test's position
    tests: dict[str, Judged] = field(default_factory=dict)  # the ordinary ones, by ID
    unexplained: set[str] = field(default_factory=set)  # failed, in words that may not be shown
    cells: dict[Step, CellRun] = field(default_factory=dict)


@dataclass
class NotebookRun:
    work: Work
    process: InOrder
    checks: Checks
    hidden: Hidden | None  # without it, only the visible tests are run
    baselines: dict[tuple[str, str], Baseline]
    ignored_stderr: str
    is_master: bool = False  # then it fills in the baselines
    findings: Findings = field(default_factory=Findings)
    saw_hidden: bool = False

    def __post_init__(self) -> None:
        self.exercises = self.checks.lesson.exercises_of(self.work.notebook)
        self.checked = [each.name for each in self.exercises if each.check]
        self.tests = {test.id: (each, test) for each in self.exercises for test in each.tests}

    def run(self, steps: list[Step], with_checks: bool = True) -> None:
        for step in steps:
            if not step.test:
                ran = self.process.run(step.source, keep=step.is_shown)
                self.findings.cells[step] = without_text(ran) if self.saw_hidden else ran
                continue
            exercise, test = self.tests[step.test]
            whole = self.hidden.tests[self.work.notebook, test.id] if self.hidden else test.source
            for name in checks_in(whole, self.checked) if with_checks else []:
                self._check(name, step.position)
            if source := ordinary_part(whole, self.checked):
                self._note_hidden(whole.strip() != test.source.strip())
                self.findings.tests[test.id] = self._ordinary(exercise, test, step, source)

    def broken(self, name: str) -> list[str]:
        """The exercises before this one that have not passed so far."""
        earlier = self.exercises[: [each.name for each in self.exercises].index(name)]
        return [each.name for each in earlier if not self._has_passed(each)]

    def _has_passed(self, exercise: Exercise) -> bool:
        if exercise.check:
            found = self.findings.checks.get(exercise.name)
            return found is not None and found[0].passed
        judged = [self.findings.tests.get(test.id) for test in exercise.tests]
        return all(each and each.verdict.passed for each in judged)

    def _note_hidden(self, is_hidden: bool) -> None:
        # What the master's process says is for staff.
        self.saw_hidden |= is_hidden and not self.is_master

    def _check(self, name: str, position: int) -> None:
        earlier = self.findings.checks.get(name)
        if not (earlier and earlier[0].passed):
            self._note_hidden(self.hidden is not None)
            verdict = self.checks.in_order(name, self.process.kernel, self.broken(name))
            self.findings.checks[name] = verdict, position

    def _ordinary(self, exercise: Exercise, test: Test, step: Step, source: str) -> Judged:
        ran = self.process.run(source, is_test=True)
        safe = self.findings.cells[step] = without_text(ran) if self.saw_hidden else ran
        judged = judge_test(safe, source, test, self.ignored_stderr)
        if judged.score or judged.verdict.passed:
            return replace(judged, doubt=self._doubt_of_pass(test, source, ran))
        if not self.is_master and is_untouched(ran, exercise, self.work):
            return Judged(UNTOUCHED)
        causes = causes_of(ran, exercise, self.work, self.findings.cells)
        master_passes = (self.work.notebook, test.id) in self.baselines
        doubt = judged.doubt or causes.doubt(judged.verdict, self.work, master_passes)
        if self.saw_hidden and line_of(ran, source).strip() not in test.source:
            return Judged(FAILS_HIDDEN_TEST, 0, doubt)
        if self.saw_hidden and (causes.verdicts or not _speaks_for_itself(ran)):
            self.findings.unexplained.add(test.id)
        if ran.crash:
            doubt = doubt or doubts.from_saved_run(self.work, test.id)
        return Judged(causes.added_to(judged.verdict), 0, doubt)

    def _doubt_of_pass(self, test: Test, source: str, ran: CellRun) -> str:
        key = self.work.notebook, test.id
        try:
            if self.is_master:
                self.baselines[key] = baseline_of(self.process.kernel(), self.work, source, ran)
            elif key in self.baselines:
                return tampering(self.process.kernel(), self.work, test, ran, self.baselines[key])
        except Stopped:
            return "The student's process ended just after the test passed. Read the code."
        return ""


def _speaks_for_itself(ran: CellRun) -> bool:
    """A bare assertion of the test's own needs no words but its line."""
    crash = ran.crash
    return not crash or (crash.builtin == "AssertionError" and not crash.where and not crash.text)
