"""The class report: what to teach next, and whose work needs the instructor."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from purrceptron.course import Course, write_atomically
from purrceptron.course.outputs import keep_out_of_git
from purrceptron.course.results import ExerciseResult, read_result
from purrceptron.grade.standing import Mark, Standing, standings
from purrceptron.grade.status import WITHOUT_GRADE
from purrceptron.gradebook.rubric import Item
from purrceptron.pages.handed_in import not_in_their_copy
from purrceptron.pages.page import lesson_title, templates

WRONG = ("failed", "error", "timeout", "overruled")
UNNAMED = {
    "failed": "a wrong result, of no recognised kind",
    "error": "an exception, of no recognised kind",
    "timeout": "ran out of time",
    "passed": "passed its tests, and was marked down by hand",
    "not_attempted": "not attempted, and given some points by hand",
}
# The grader's notes, by how they start or end.
_ROUTINE = re.compile("Found the notebook under the name ")
_INCOMPLETE = re.compile("Left out |.* was not handed in")


@dataclass(frozen=True, slots=True)
class Mention:
    """A student in a list."""

    student: str
    name: str
    detail: str = ""


@dataclass(frozen=True)
class SharedMistake:
    """One mistake in one exercise."""

    exercise: str
    cause: str
    recognised: bool
    students: list[Mention]
    example: ExerciseResult | None  # the first student's


@dataclass(frozen=True)
class ExerciseReport:
    exercise: str
    passed: int
    wrong: int
    skipped: int
    mistakes: list[SharedMistake]  # commonest first


@dataclass(frozen=True)
class RubricReport:
    """How one question was marked."""

    question: str
    marked: int
    items: list[tuple[Item, list[Mention]]]  # commonest first


@dataclass(frozen=True)
class LessonReport:
    lesson: str
    title: str
    enrolled: int
    submitted: int
    final: int
    scored: int  # those whose exercises the grader could score
    median: float | None  # of the points for the exercises
    max_score: float
    bins: list[int]  # tenths of max_score, then full marks
    exercises: list[ExerciseReport]
    rubrics: list[RubricReport]
    attention: dict[str, list[Mention]]

    @property
    def teach_next(self) -> list[ExerciseReport]:
        missed = [each for each in self.exercises if each.wrong]
        return sorted(missed, key=lambda each: -each.wrong)[:3]

    @property
    def mistakes(self) -> list[SharedMistake]:
        found = [mistake for each in self.exercises for mistake in each.mistakes]
        return sorted(found, key=lambda mistake: (not mistake.recognised, -len(mistake.students)))


def write_report(course: Course, lessons: Sequence[str]) -> Path:
    begun = [lesson for lesson in lessons if course.students(lesson)]
    template = templates().get_template("report.html")
    page = template.render(
        lessons=[_lesson_report(course, lesson) for lesson in begun],
        without_grade=WITHOUT_GRADE,
        waiting=[lesson_title(course, lesson) for lesson in lessons if lesson not in begun],
    )
    path = course.root / "report.html"
    keep_out_of_git(course, path)
    write_atomically(path, page)
    return path


def _lesson_report(course: Course, lesson: str) -> LessonReport:
    everyone = standings(course, lesson)
    by_exercise: dict[str, list[tuple[Standing, Mark]]] = defaultdict(list)
    attention: dict[str, list[Mention]] = defaultdict(list)
    scores, max_score, bins = [], 0.0, [0] * 11
    for standing in everyone:
        judged = [mark for mark in standing.marks if mark.verdict]
        for mark in judged:
            by_exercise[mark.name].append((standing, mark))
        for concern, detail in _concerns(course, standing, judged).items():
            attention[concern].append(Mention(standing.student, standing.name, detail))
        if judged and all(mark.score is not None for mark in judged):
            max_score = sum(mark.max_score for mark in judged)
            scores.append(sum(mark.score or 0 for mark in judged))
            tenths = int(round(10 * scores[-1] / max_score, 6)) if max_score else 10
            bins[max(0, min(10, tenths))] += 1
    return LessonReport(
        lesson,
        lesson_title(course, lesson),
        enrolled=len(everyone),
        submitted=sum(each.status != "not_submitted" for each in everyone),
        final=sum(each.status == "graded" for each in everyone),
        scored=len(scores),
        median=median(scores) if scores else None,
        max_score=max_score,
        bins=bins,
        exercises=[_exercise_report(course, name, marks) for name, marks in by_exercise.items()],
        rubrics=_rubric_reports(everyone),
        attention=dict(attention),
    )


def _concerns(course: Course, standing: Standing, judged: list[Mark]) -> dict[str, str]:
    """The lists that this student belongs in, each with what to say there."""
    concerns: dict[str, str] = {}
    if standing.status in ("unreadable", "grader_error", "not_graded", "not_submitted"):
        concerns[standing.status] = " ".join(standing.notes)
    elif judged:
        if any(mark.score is None and not mark.is_held for mark in standing.marks):
            concerns["unmarked"] = ""
        if slow := [mark.name for mark in judged if mark.outcome == "timeout"]:
            concerns["timed_out"] = ", ".join(slow)
        incomplete = list(filter(_INCOMPLETE.match, standing.notes))
        if incomplete:
            concerns["incomplete"] = " ".join(incomplete)
        if repairs := [n for n in standing.notes if n not in incomplete and not _ROUTINE.match(n)]:
            concerns["repaired"] = " ".join(repairs)
        if lacking := _lacking(course, standing):
            concerns["lacking"] = ", ".join(lacking)
        judged = [mark for mark in judged if not mark.is_held and mark.name not in lacking]
        passed = sum(mark.outcome == "passed" for mark in judged)
        if judged and all(mark.outcome == "not_attempted" for mark in judged):
            concerns["blank"] = ""
        elif 2 * passed < len(judged):
            concerns["struggling"] = f"passed {passed} of {len(judged)}"
    elif standing.status != "graded":
        concerns[standing.status] = ""
    if standing.review:
        concerns["needs_review"] = " ".join(standing.review)
    if standing.late or standing.penalty:
        concerns["late"] = f"{standing.penalty:g} points off" if standing.penalty else ""
    return concerns


def _lacking(course: Course, standing: Standing) -> list[str]:
    """What scores 0 because it was not in the student's copy, and staff have not looked at."""
    undone = {
        mark.name
        for mark in standing.marks
        if mark.score == 0 and not mark.by_hand and mark.verdict in ("", "not_attempted")
    }
    result = read_result(course.autograded(standing.student, standing.lesson)) if undone else None
    return [name for name in not_in_their_copy(course, result) if name in undone] if result else []


def _rubric_reports(everyone: list[Standing]) -> list[RubricReport]:
    marked: Counter[str] = Counter()
    given: dict[str, dict[Item, list[Mention]]] = defaultdict(lambda: defaultdict(list))
    for standing in everyone:
        for mark in (each for each in standing.marks if each.by_hand and each.score is not None):
            marked[mark.name] += 1
            for item in (each for each in mark.items if each.id):
                given[mark.name][item].append(Mention(standing.student, standing.name))
    return [
        RubricReport(name, marked[name], sorted(items.items(), key=lambda each: -len(each[1])))
        for name, items in given.items()
    ]


def _exercise_report(
    course: Course, exercise: str, marks: list[tuple[Standing, Mark]]
) -> ExerciseReport:
    groups: dict[str, list[tuple[Standing, Mark]]] = defaultdict(list)
    for standing, mark in marks:
        if mark.outcome in WRONG:
            groups[mark.cause or mark.verdict].append((standing, mark))
    mistakes = []
    for group in sorted(groups.values(), key=len, reverse=True):
        first, mark = group[0]
        result = read_result(course.autograded(first.student, first.lesson))
        examples = [each for each in result.exercises if each.name == exercise] if result else []
        mistakes.append(
            SharedMistake(
                exercise,
                mark.cause or UNNAMED[mark.verdict],
                mark.mistake is not None,
                [Mention(standing.student, standing.name) for standing, _ in group],
                next(iter(examples), None),
            )
        )
    verdicts = Counter(mark.outcome for _, mark in marks)
    wrong = sum(verdicts[each] for each in WRONG)
    return ExerciseReport(exercise, verdicts["passed"], wrong, verdicts["not_attempted"], mistakes)
