"""Judge one student's work, exercise by exercise. The grader and `check` both come here."""

import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from inspect import isfunction
from typing import Any

from purrceptron.course.limits import Limits
from purrceptron.course.results import ExerciseResult
from purrceptron.course.statements import needed
from purrceptron.recover.work import Work
from purrceptron.run.reference import Reference
from purrceptron.run.session import Session, Stopped
from purrceptron.run.testcell import TestCells
from purrceptron.sandbox.launch import Launcher
from purrceptron.selfcheck.diagnose.cause import NOT_ATTEMPTED
from purrceptron.selfcheck.judge import is_right, judge, try_case
from purrceptron.selfcheck.lesson import Lesson, Task, Test
from purrceptron.selfcheck.verdict import PASSED, Verdict, fix_first

SLOW = 0.01  # seconds for its own few cases; anything quicker cannot use up a caller's time
_FAILS_HIDDEN = Verdict(
    "failed",
    "It passes the visible cases, but not others of the same kind. Check that it works for any "
    "sizes and values, and does not lean on those of the examples.",
    "hidden-cases",
)


class Hidden:
    """The grader's secrets: further cases, whole test cells, and right answers to stand in."""

    def __init__(self, reference: Reference, lesson: Lesson, seed: int) -> None:
        self.reference, self.lesson = reference, lesson
        self.tests = TestCells(reference.master.cells)
        self.cases: dict[str, list[tuple[Any, Any]]] = {}
        for task in lesson.tasks:
            if task.key:
                cases = reference.cases(task.name, seed)
                expected = reference.expected(task.name, cases, task.key.probe)
                self.cases[task.name] = list(zip(cases, expected, strict=True))

    def stand_ins(self, names: list[str]) -> dict[str, Any]:
        right = self.reference.namespace
        return {name: right[name] for name in names if isfunction(right.get(name))}

    def check(self, name: str, session: Session) -> Verdict:
        key, answer = self.lesson.task(name).key, session.get(name)
        assert key
        tried = ((try_case(answer, case, key.probe, None), want) for case, want in self.cases[name])
        right = all(is_right(got, want, key) for got, want in tried)
        return PASSED if right else _FAILS_HIDDEN


@dataclass(frozen=True)
class Examiner:
    lesson: Lesson
    visible: TestCells
    hidden: Hidden | None
    launcher: Launcher
    limits: Limits

    def examine(self, work: Work) -> list[ExerciseResult]:
        with closing(
            Session(self.launcher, work.program, self.lesson.names, self.limits)
        ) as session:
            sitting = _Sitting(self, work, session)
            # Every message is made in the first round, before the process has seen a hidden case.
            results = sitting.round(None)
            return sitting.round(self.hidden) if self.hidden else results


class _Sitting:
    def __init__(self, examiner: Examiner, work: Work, session: Session) -> None:
        self.examiner, self.work, self.session = examiner, work, session
        self.lesson, self.seconds = examiner.lesson, examiner.limits.cpu_seconds
        # By test and stand-ins, so that nothing is tried twice.
        self.visible: dict[tuple[str, ...], Verdict] = {}
        self.hidden: dict[tuple[str, ...], Verdict] = {}
        self.slow: set[str] = set()
        self.uses = {
            name: {name}.union(*(each.mentions for each in needed(work.program, [name])))
            for name in self.lesson.names
        }

    def round(self, hidden: Hidden | None) -> list[ExerciseResult]:
        results: list[ExerciseResult] = []
        for task in self.lesson.tasks:
            failed = [each.name for each in results if each.status != "passed"]
            verdicts = [self._verdict(task, test, failed, hidden) for test in task.tests]
            results.append(_result(task, verdicts, self.work.code.get(task.name, "")))
        return results

    def _verdict(self, task: Task, test: Test, failed: list[str], hidden: Hidden | None) -> Verdict:
        if task.name not in self.work.code:
            return NOT_ATTEMPTED
        secrets = self.examiner.hidden
        tests = secrets.tests if secrets else self.examiner.visible
        uses = self.uses[task.name].union(*(self.uses.get(n, ()) for n in tests.mentions[test.id]))
        called = [name for name in self.lesson.names if name in uses and name != task.name]
        broken = [name for name in failed if name in called]

        def tried(replaced: list[str]) -> Verdict:
            stand_ins = secrets.stand_ins(replaced) if secrets else {}
            return self._tried(task, test, uses, stand_ins, hidden)

        # One mistake costs once. Stand-ins go first, since a broken helper may hang.
        verdict = tried(broken)
        if not verdict.passed and verdict.status != "not_attempted":
            # A right helper may be slow, and a wrong one may suit its own caller.
            slow = [name for name in called if name in self.slow or name in broken]
            again = tried(slow if verdict.status == "timeout" else [])
            verdict = again if again.passed else verdict
        if not verdict.passed and task.name in self.work.syntax_errors:
            return Verdict("error", self.work.syntax_errors[task.name], "syntax-error")
        if broken and not secrets and verdict.status not in ("passed", "not_attempted"):
            return fix_first(broken)
        return verdict

    def _tried(
        self,
        task: Task,
        test: Test,
        uses: set[str],
        stand_ins: dict[str, Any],
        hidden: Hidden | None,
    ) -> Verdict:
        session, known = self.session, (test.id, *stand_ins)

        def run(tests: TestCells, check: Callable[[str], Verdict]) -> Verdict:
            session.ready(stand_ins, uses)
            try:
                return session.timed(
                    lambda: tests.run(test.id, task.name, session, check), self.seconds
                )
            except Stopped as stopped:
                return stopped.verdict

        if known not in self.visible:
            if session.saw_hidden:
                session.close()  # what it raises or returns could quote hidden inputs
            session.ready(stand_ins, uses)
            start = time.monotonic()
            self.visible[known] = run(
                self.examiner.visible, lambda n: judge(self.lesson, n, session)
            )
            if time.monotonic() - start > SLOW:
                self.slow.add(task.name)
            if self.visible[known].status == "error":
                session.close()  # it may have used up the memory, or left other damage behind
        if not hidden or not self.visible[known].passed:
            return self.visible[known]
        if known not in self.hidden:
            session.ready(stand_ins, uses)
            session.saw_hidden = True
            self.hidden[known] = run(hidden.tests, lambda name: hidden.check(name, session))
        if self.hidden[known].status == "timeout":
            return self.hidden[known]
        return self.visible[known] if self.hidden[known].passed else _FAILS_HIDDEN


def _result(task: Task, verdicts: list[Verdict], code: str) -> ExerciseResult:
    scores = {t.id: t.points if v.passed else 0 for t, v in zip(task.tests, verdicts, strict=True)}
    verdict = next((each for each in verdicts if not each.passed), verdicts[0])
    verdict = replace(
        verdict, cause=verdict.cause or (verdict.mistake or "").replace("-", " ").capitalize()
    )
    return ExerciseResult(
        name=task.name,
        status=verdict.status,
        score=sum(scores.values()),
        max_score=task.points,
        mistake=verdict.mistake,
        message=verdict.message[:2000].encode(errors="replace").decode(),
        cause=verdict.cause,
        advice=verdict.advice,
        code=code[:20_000],
        reread=task.reread,
        tests=scores,
    )
