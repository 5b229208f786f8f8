"""Judge one notebook of a student's. The grader, the build and `check` all come here."""

from contextlib import closing, suppress
from dataclasses import dataclass, field, replace

from purrceptron.course.results import ExerciseResult
from purrceptron.grade import doubts
from purrceptron.grade.checks import FAILS_HIDDEN, Checks
from purrceptron.grade.hidden import Hidden
from purrceptron.grade.in_order import Findings, NotebookRun
from purrceptron.grade.ordinary import FAILS_HIDDEN_TEST, Judged
from purrceptron.grade.tampering import Baseline
from purrceptron.recover.work import Work
from purrceptron.run.by_statement import ByStatement
from purrceptron.run.in_order import MAX_STOPS, InOrder, TooManyStops
from purrceptron.run.kernel import Kernel
from purrceptron.run.runner import Runner
from purrceptron.selfcheck.lesson import Exercise, Lesson, Test
from purrceptron.selfcheck.testcell import checks_in, ordinary_part
from purrceptron.selfcheck.verdict import PASSED, Verdict, cause_in

_NOT_REACHED = Judged(
    Verdict("timeout", "It was not reached: too many cells above it hang or crash.", "not-reached"),
    doubt=f"The run was given up after {MAX_STOPS} cells hung or crashed. Score the rest by hand.",
)


@dataclass(frozen=True)
class Judgement:
    work: Work
    exercises: list[ExerciseResult]
    tests: dict[str, Judged]
    findings: Findings
    counted: dict[str, int]  # the position of the cell that counts, for each exercise with a check
    sizes: dict[str, float] = field(default_factory=dict)  # what the master used of each limit

    @property
    def score(self) -> float:
        return sum(each.score for each in self.exercises)


class Judge:
    def __init__(
        self, lesson: Lesson, runner: Runner, hidden: Hidden | None, ignored_stderr: str = ""
    ) -> None:
        self.lesson, self.runner, self.hidden = lesson, runner, hidden
        self.ignored_stderr = ignored_stderr
        self.checks = Checks(lesson, runner, hidden)
        self.baselines: dict[tuple[str, str], Baseline] = {}
        if hidden:
            runner.stand_ins = hidden.stand_ins

    def notebook(self, work: Work, is_master: bool = False) -> Judgement:
        """The master goes first, since students' runs are compared with its own."""
        overran: set[str] = set()
        run, sizes = self._new_run(work, self.hidden, overran), {}
        run.is_master = is_master
        with closing(run.process), suppress(TooManyStops):
            run.run(work.steps)
            if is_master:
                sizes = self._learn_from(run.process.kernel())
        findings = run.findings
        if findings.unexplained:
            self._explain(work, findings, overran)
        checks, counted = self._with_second_tries(work, run)
        exercises = self.lesson.exercises_of(work.notebook)
        tests = {
            test.id: self._whole(work.notebook, test, checks, findings)
            for exercise in exercises
            for test in exercise.tests
        }
        results = [self._result(each, tests, _code(work, each, counted)) for each in exercises]
        return Judgement(work, results, tests, findings, counted, sizes)

    def _new_run(self, work: Work, hidden: Hidden | None, overran: set[str]) -> NotebookRun:
        process = InOrder(self.runner, work.files, self.lesson.names, overran)
        return NotebookRun(work, process, self.checks, hidden, self.baselines, self.ignored_stderr)

    def _learn_from(self, master: Kernel) -> dict[str, float]:
        self.runner.launcher.preload(master.ask("modules") or [])
        return dict(master.ask("sizes") or {})

    def _explain(self, work: Work, findings: Findings, overran: set[str]) -> None:
        """Run the visible tests again, in a process whose words may be shown."""
        last = max(n for n, step in enumerate(work.steps) if step.test in findings.unexplained)
        clean = self._new_run(work, None, overran)
        with closing(clean.process), suppress(TooManyStops):
            clean.run(work.steps[: last + 1], with_checks=False)
        for test in findings.unexplained:
            scored, seen = findings.tests[test], clean.findings.tests.get(test)
            if seen and not seen.verdict.passed:
                findings.tests[test] = replace(seen, score=0)
            else:
                findings.tests[test] = replace(scored, verdict=FAILS_HIDDEN_TEST)

    def _with_second_tries(
        self, work: Work, run: NotebookRun
    ) -> tuple[dict[str, Judged], dict[str, int]]:
        firsts, counted = run.findings.checks, {}
        for name in run.checked:
            verdict, position = firsts.setdefault(name, (_NOT_REACHED.verdict, -1))
            in_order = work.attempts.last(name, above=position) if verdict.passed else None
            if (found := work.attempts.last(name) if in_order is None else in_order) is not None:
                counted[name] = found
        judged = {}
        with closing(ByStatement(self.runner, work.files, self.lesson.names)) as process:
            for name in run.checked:
                verdict, position = firsts[name]
                if not verdict.passed:
                    broken = run.broken(name)
                    verdict = self.checks.second_try(name, work, process, counted, broken, firsts)
                    firsts[name] = verdict, position
                judged[name] = Judged(verdict, doubt=self._doubt(work, name, verdict, counted))
        return judged, counted

    def _doubt(self, work: Work, name: str, verdict: Verdict, counted: dict[str, int]) -> str:
        if verdict.passed or verdict == FAILS_HIDDEN or name not in counted:
            return ""
        saved = doubts.from_saved_check(work, name, counted[name], self.checks.checks[name])
        return doubts.from_surroundings(verdict, work) or saved

    def _whole(
        self, notebook: str, test: Test, checks: dict[str, Judged], found: Findings
    ) -> Judged:
        """A cell earns its points if its checks pass, and then as its other lines say."""
        source = self.hidden.tests[notebook, test.id] if self.hidden else test.source
        own = [checks[name] for name in checks_in(source, checks)]
        if failed := [each for each in own if not each.verdict.passed]:
            return failed[0]
        if ordinary_part(source, checks).strip():
            return found.tests.get(test.id, _NOT_REACHED)
        return Judged(own[0].verdict if own else PASSED, test.points)

    def _result(self, exercise: Exercise, tests: dict[str, Judged], code: str) -> ExerciseResult:
        verdicts = [tests[test.id].verdict for test in exercise.tests]
        verdict = next((each for each in verdicts if not each.passed), verdicts[0])
        scores = {test.id: tests[test.id].score for test in exercise.tests}
        has_line = exercise.check and 0 < verdict.line <= code.count("\n") + 1
        return ExerciseResult(
            name=self.lesson.label(exercise.notebook, exercise.name),
            status=verdict.status,
            score=sum(scores.values()),
            max_score=exercise.points,
            mistake=verdict.mistake,
            message=verdict.message[:2000].encode(errors="replace").decode(),
            cause=verdict.cause or (cause_in(verdict.message)[:200] if verdict.mistake else ""),
            line=verdict.line if has_line else None,
            advice=verdict.advice,
            code=code[:20_000],
            reread=exercise.reread,
            tests=scores,
            notebook=exercise.notebook,
            cells=exercise.cells,
        )


def _code(work: Work, exercise: Exercise, counted: dict[str, int]) -> str:
    if exercise.check:
        return work.attempts.code[counted[exercise.name]] if exercise.name in counted else ""
    cells = [work.alignment.placed[position] for position in work.solution_cells(exercise)]
    return "\n\n".join(each.cell.source for each in cells if each.is_changed)
