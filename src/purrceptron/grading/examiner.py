"""Judge one student's work, exercise by exercise. The grader and `check` both come here."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from purrceptron.authoring.reference import Reference
from purrceptron.grading.launch import Launcher
from purrceptron.grading.limits import Limits
from purrceptron.grading.recover import Work
from purrceptron.grading.session import Session, Stopped
from purrceptron.grading.testcell import TestCells
from purrceptron.program import needed
from purrceptron.results import ExerciseResult
from purrceptron.selfcheck.diagnose import NOT_ATTEMPTED
from purrceptron.selfcheck.judge import is_right, judge, try_case
from purrceptron.selfcheck.lesson import Lesson, Task, Test
from purrceptron.selfcheck.verdict import PASSED, Verdict, fix_first

_HIDDEN = (
    "It passes the visible cases, but not others of the same kind. Check that it works for any "
    "sizes and values, and does not lean on those of the examples."
)


class Hidden:
    """The grader's secrets: further cases, whole test cells, and right answers to stand in."""

    def __init__(self, reference: Reference, lesson: Lesson, seed: int) -> None:
        self.reference = reference
        self.tests = TestCells(reference.master.cells)
        self.cases: dict[str, list[tuple[Any, Any]]] = {}
        for task in lesson.tasks:
            if task.key:
                cases = reference.cases(task.name, seed)
                expected = reference.expected(task.name, cases, task.key.probe)
                self.cases[task.name] = list(zip(cases, expected, strict=True))


@dataclass(frozen=True)
class Examiner:
    lesson: Lesson
    visible: TestCells
    hidden: Hidden | None
    launcher: Launcher
    limits: Limits

    def examine(self, work: Work) -> list[ExerciseResult]:
        session = Session(self.launcher, work.program, self.lesson.names, self.limits)
        results: list[ExerciseResult] = []
        try:
            for task in self.lesson.tasks:
                failed = [each.name for each in results if each.status != "passed"]
                verdicts = [self._verdict(work, session, task, test, failed) for test in task.tests]
                results.append(_result(task, verdicts, work.code.get(task.name, "")))
        finally:
            session.close()
        return results

    def _verdict(
        self, work: Work, session: Session, task: Task, test: Test, failed: list[str]
    ) -> Verdict:
        if task.name not in work.code:
            return NOT_ATTEMPTED
        used = needed(work.program, [task.name]) if failed else []
        broken = [name for name in failed if any(name in each.mentions for each in used)]
        if self.hidden and broken:
            # One mistake costs once. The stand-ins go first, since a broken helper may hang.
            right = {name: self.hidden.reference.namespace.get(name) for name in failed}
            stand_ins = {name: value for name, value in right.items() if _is_function(value)}
            verdict = self._tried(session, task, test, stand_ins)
            if not verdict.passed and verdict.status != "timeout":
                own = self._tried(session, task, test, {})
                verdict = own if own.passed else verdict
        else:
            verdict = self._tried(session, task, test, None if not broken else {})
            if broken and verdict.status not in ("passed", "not_attempted"):
                verdict = fix_first(broken)
        if not verdict.passed and task.name in work.syntax_errors:
            return Verdict("error", work.syntax_errors[task.name], "syntax-error")
        return verdict

    def _tried(
        self, session: Session, task: Task, test: Test, stand_ins: Mapping[str, Any] | None
    ) -> Verdict:
        """With None, the exercise calls nothing that failed, so any process will do."""

        def visible() -> Verdict:
            session.ready(session.stand_ins if stand_ins is None else stand_ins)
            return session.timed(
                lambda: self.visible.run(
                    test.id, task.name, session, lambda n: judge(self.lesson, n, session)
                ),
                self.limits.cpu_seconds,
            )

        try:
            verdict = visible()
            if not verdict.passed and session.saw_hidden:
                # What it raises or returns now could quote hidden inputs, so ask a fresh process.
                session.close()
                verdict = visible()
            if verdict.passed and (hidden := self.hidden):
                session.saw_hidden = True
                if not session.timed(
                    lambda: self._passes(hidden, session, task, test), self.limits.cpu_seconds
                ):
                    return Verdict("failed", _HIDDEN, "hidden-cases")
        except Stopped as stopped:
            return stopped.verdict
        return verdict

    def _passes(self, hidden: Hidden, session: Session, task: Task, test: Test) -> bool:
        def check(name: str) -> Verdict:
            key, answer = self.lesson.task(name).key, session.get(name)
            assert key
            right = all(
                is_right(try_case(answer, case, key.probe, None), want, key)
                for case, want in hidden.cases[name]
            )
            return PASSED if right else Verdict("failed", "")

        return hidden.tests.run(test.id, task.name, session, check).passed


def _is_function(value: Any) -> bool:
    return callable(value) and not isinstance(value, type)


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
        message=verdict.message[:2000],
        cause=verdict.cause,
        advice=verdict.advice,
        code=code[:20_000],
        reread=task.reread,
        tests=scores,
    )
