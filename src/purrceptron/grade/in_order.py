"""One run of a student's notebook from the top, with each test judged at its place."""

from dataclasses import dataclass, field, replace

from purrceptron.course.cells import defined_in
from purrceptron.course.statements import parse
from purrceptron.grade import doubts
from purrceptron.grade.checks import Checks
from purrceptron.grade.hidden import Hidden
from purrceptron.grade.ordinary import (
    FAILS_HIDDEN_TEST,
    UNTOUCHED,
    Judged,
    cell_verdict,
    judge_test,
    line_of,
    with_cause,
    without_text,
)
from purrceptron.grade.tampering import Baseline, baseline_of, tampering
from purrceptron.recover.steps import Step
from purrceptron.recover.work import Work
from purrceptron.run.in_order import InOrder
from purrceptron.run.kernel import CellRun, Stopped
from purrceptron.selfcheck.lesson import Exercise, Test
from purrceptron.selfcheck.testcell import checks_in, ordinary_part, score_in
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
        if self._is_untouched(exercise, ran):
            return Judged(UNTOUCHED)
        related = self._related_cells(exercise, ran)
        failures = [v for source, each in related if (v := cell_verdict(source, each))]
        attempts = [*ran.attempts, *(attempt for _, each in related for attempt in each.attempts)]
        reasons = [
            doubts.from_surroundings(v, self.work, attempts) for v in (judged.verdict, *failures)
        ]
        doubt = next(filter(None, [judged.doubt, *reasons]), "")
        if self.saw_hidden and ran.crash:
            if line_of(ran, source).strip() not in test.source:
                return Judged(FAILS_HIDDEN_TEST, 0, doubt)
            # A bare assertion of the test's own is explained by its line.
            if (
                failures
                or ran.crash.where
                or ran.crash.text
                or ran.crash.builtin != "AssertionError"
            ):
                self.findings.unexplained.add(test.id)
        if ran.crash or ran.stopped:
            doubt = doubt or doubts.from_saved_run(self.work, test.id)
        return Judged(with_cause(judged.verdict, failures), 0, doubt)

    def _doubt_of_pass(self, test: Test, source: str, ran: CellRun) -> str:
        key = self.work.notebook, test.id
        try:
            if self.is_master:
                cells = self.work.alignment.released
                solved = [
                    {**cell, "source": placed.cell.source}
                    for cell, placed in zip(cells, self.work.alignment.placed, strict=True)
                ]
                self.baselines[key] = baseline_of(
                    self.process.kernel(), source, solved, ran.last_value
                )
                return ""
            baseline = self.baselines.get(key)
            if baseline is None:
                return ""
            number, masters = (score_in(each.last_value, False) for each in (ran, baseline))
            if number is not None and not number >= 0 and masters == test.points:
                return f"The test ends in {number:g}, which earns full marks. Score it by hand."
            return tampering(self.process.kernel(), self.work, baseline)
        except Stopped:
            return "The student's process ended just after the test passed. Read the code."

    def _is_untouched(self, exercise: Exercise, ran: CellRun) -> bool:
        if not exercise.cells or self.is_master:
            return False
        if not self.work.is_attempted(exercise):
            # The work may be in a module of the student's, or in a new cell.
            return not self.work.files and (
                not self.work.changed_cells
                or bool(ran.crash and ran.crash.builtin != "AssertionError")
            )
        placed = self.work.alignment.placed
        code = "\n".join(placed[n].cell.source for n in self.work.solution_cells(exercise))
        is_stub = bool(ran.crash and ran.crash.builtin == "NotImplementedError")
        return is_stub and "raise NotImplementedError" in code

    def _related_cells(self, exercise: Exercise, ran: CellRun) -> list[tuple[str, CellRun]]:
        """The cells that should have made the name that the test missed, and the exercise's own."""
        name = ran.crash.undefined if ran.crash else ""
        own = self.work.solution_cells(exercise)

        def should_have_made_it(source: str) -> bool:
            return name in parse(source).binds or name in defined_in(source)

        cells = self.findings.cells.items()
        failed = [
            (step, each)
            for step, each in cells
            if not step.test and (each.crash or each.stopped or each.attempts)
        ]
        makers = [(s.source, each) for s, each in failed if name and should_have_made_it(s.source)]
        return makers or [(s.source, each) for s, each in failed if s.position in own]
