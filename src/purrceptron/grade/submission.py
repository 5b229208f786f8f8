"""From a student's files to a result, and the notebooks that staff mark."""

import hashlib
from dataclasses import dataclass, replace
from typing import Literal

from purrceptron.course.results import ExerciseResult, Result
from purrceptron.grade import holds
from purrceptron.grade.exam import Exam
from purrceptron.grade.holds import Hold
from purrceptron.grade.judge import Judge, Judgement
from purrceptron.grade.notebook import as_text, marking_cells
from purrceptron.grade.runall import run_all
from purrceptron.recover.align import align
from purrceptron.recover.answers import written_answers
from purrceptron.recover.choose import CURE, Sorted, sort_files, why_unreadable
from purrceptron.recover.reader import Unreadable
from purrceptron.recover.submission import Submission
from purrceptron.recover.work import Work
from purrceptron.selfcheck.clock import TimeUp, after_cpu, limited
from purrceptron.selfcheck.lesson import Exercise, Lesson

MAX_ANALYSIS_SECONDS = 30
MAX_RIVALS = 5


@dataclass(frozen=True)
class Graded:
    result: Result
    notebooks: dict[str, str]


def not_graded(
    student: str, lesson: Lesson, status: Literal["unreadable", "grader_error"], why: str
) -> Graded:
    notes = _printable(why).split("\n")
    result = Result(student, lesson.name, status, None, lesson.points, notes)
    cells = {name: marking_cells(lesson, name, result) for name in lesson.notebooks}
    return Graded(result, {name: as_text(lesson, name, cells[name]) for name in cells})


def grade_submission(submission: Submission, exam: Exam, judge: Judge) -> Graded:
    lesson = exam.lesson
    try:
        files = _sorted(submission, exam)
    except Unreadable as error:
        return not_graded(submission.student, lesson, "unreadable", str(error))
    notes = [f"Left out {name}, which {why}." for name, why in list(files.lost.items())[:5]]
    judged: dict[str, Judgement] = {}
    held: list[Hold] = []
    for name, works in files.candidates.items():
        if works:
            judged[name], doubts = _best(judge, works)
            held += doubts + holds.for_unread_files(lesson, judged[name], files)
            notes += _notes(lesson, judged[name].work, works)
        elif holds.cells_of(lesson, name, "test", "answer", "task"):
            held += holds.for_missing_notebook(lesson, name, files)
            notes.append(f"{name}.ipynb was not handed in.")
    result = result_of(submission.student, lesson, judged, notes, files, held)
    notebooks = {}
    for name in lesson.notebooks:
        cells = marking_cells(lesson, name, result, judged.get(name), files.others)
        if exam.run_all and name in judged:
            more = run_all(cells, judge.runner, judged[name].work.files)
            result = replace(result, notes=result.notes + more)
        notebooks[name] = as_text(lesson, name, cells)
    return Graded(replace(result, ran_all=exam.run_all), notebooks)


def _sorted(submission: Submission, exam: Exam) -> Sorted:
    def sort() -> Sorted:
        return sort_files(submission, exam.lesson, exam.known, exam.master.files, exam.students_own)

    try:
        files = limited(sort, after_cpu(MAX_ANALYSIS_SECONDS))
    except TimeUp:
        raise Unreadable(
            f"Its code takes over {MAX_ANALYSIS_SECONDS} s to analyse.\n{CURE}"
        ) from None
    # An untouched notebook beside a broken one must not turn the student's work into a 0.
    if files.lost and not any(w.changed_cells for each in files.candidates.values() for w in each):
        raise Unreadable(why_unreadable(files.lost))
    return files


def _best(judge: Judge, works: list[Work]) -> tuple[Judgement, list[Hold]]:
    """The notebook that earns the most, and what is in doubt about it."""
    by_content = {
        tuple(each.cell.source for each in w.alignment.placed): w for w in reversed(works)
    }
    distinct = [work for work in works if any(work is each for each in by_content.values())]
    rivals = [work for work in distinct if work.changed_cells] or distinct[:1]
    every = [judge.notebook(work) for work in rivals[:MAX_RIVALS]]
    best = max(every, key=lambda each: (each.score, len(holds.writing(each.work))))
    lesson, notebook = judge.lesson, best.work.notebook
    found = [hold for each in every for hold in holds.for_rival(lesson, best, each)]
    if rivals[MAX_RIVALS:]:
        reason = f"Only {MAX_RIVALS} of {len(rivals)} notebooks were tried. Remove the drafts."
        found.append(
            Hold(reason, notebook, holds.cells_of(lesson, notebook, "test", "answer", "task"))
        )
    return best, found


def _notes(lesson: Lesson, work: Work, works: list[Work]) -> list[str]:
    notes = [
        f"{work.notebook}: {note}" if len(lesson.notebooks) > 1 else note for note in work.notes
    ]
    if rivals := [each.filename for each in works if each is not work]:
        return [f"Graded {work.filename}, the best, and not {', '.join(rivals[:5])}.", *notes]
    if work.filename != f"{work.notebook}.ipynb":
        return [f"Found the notebook under the name {work.filename}.", *notes]
    return notes


def result_of(
    student: str,
    lesson: Lesson,
    judged: dict[str, Judgement],
    notes: list[str],
    files: Sorted,
    held: list[Hold],
) -> Result:
    exercises, answers = [], []
    for name, released in lesson.notebooks.items():
        if name in judged:
            exercises += judged[name].exercises
            alignment = judged[name].work.alignment
            held = held + _test_holds(lesson, judged[name])
        else:
            exercises += [_not_handed_in(lesson, each) for each in lesson.exercises_of(name)]
            alignment = align([], released["cells"])
        answers += written_answers(alignment, lesson, name, bool(files.others or files.lost))
    cells: dict[str, list[str]] = {}
    for hold in held:
        cells[hold.notebook] = list(dict.fromkeys(cells.get(hold.notebook, []) + hold.cells))
    others = [(name, hashlib.sha256(content).digest()) for name, content in files.others.items()]
    return Result(
        student=student,
        assignment=lesson.name,
        status="graded",
        score=sum(each.score for each in exercises),
        max_score=lesson.points,
        notes=list(map(_printable, notes)),
        exercises=exercises,
        answers=answers,
        review=list(dict.fromkeys(_printable(hold.reason) for hold in held)),
        held=cells,
        others_digest=hashlib.sha256(ascii(others).encode()).hexdigest()[:32] if others else "",
        missing=[name for name in lesson.notebooks if name not in judged],
    )


def _test_holds(lesson: Lesson, judged: Judgement) -> list[Hold]:
    found, notebook = [], judged.work.notebook
    for exercise in lesson.exercises_of(notebook):
        for test in exercise.tests:
            verdict, doubt = judged.tests[test.id].verdict, judged.tests[test.id].doubt
            is_doubted = lesson.label(notebook, test.id) in lesson.doubted
            if is_doubted and verdict.status not in ("passed", "not_attempted"):
                doubt = f"The master fails {test.id} too. Mend it and `build`, or release the work."
            if test.points and doubt:
                reason = f"{lesson.label(notebook, exercise.name)}: {doubt}"
                found.append(Hold(reason, notebook, [test.id]))
    return found


def _not_handed_in(lesson: Lesson, exercise: Exercise) -> ExerciseResult:
    return ExerciseResult(
        name=lesson.label(exercise.notebook, exercise.name),
        status="not_attempted",
        score=0,
        max_score=exercise.points,
        mistake=None,
        message="Its notebook was not handed in.",
        reread=exercise.reread,
        tests={test.id: 0 for test in exercise.tests},
        notebook=exercise.notebook,
        cells=exercise.cells,
    )


def _printable(text: str) -> str:
    """A file's name may hold half of a character, which no page can be written with."""
    return text.encode(errors="replace").decode()
