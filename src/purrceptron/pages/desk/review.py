"""The pages about whole submissions: the list of lessons, the review queue, and one student."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from nbgrader.api import Assignment, BaseCell, SubmittedAssignment
from sqlalchemy.orm import Session

from purrceptron.course import Course, Problem
from purrceptron.course.results import Result, read_result
from purrceptron.grade.standing import Standing, standings
from purrceptron.grade.status import WITHOUT_GRADE
from purrceptron.gradebook import stamp
from purrceptron.gradebook.basis import digest
from purrceptron.gradebook.book import Sessions, lock
from purrceptron.gradebook.marked import (
    GradedCell,
    Marked,
    cells_of_lesson,
    pending,
    read_marked,
    stamps,
)
from purrceptron.gradebook.marking import Conflict, sign
from purrceptron.gradebook.review import let_stand
from purrceptron.gradebook.rubric import Rubric, read_rubric
from purrceptron.pages.desk.questions import questions_of
from purrceptron.pages.desk.view import Json, Person, mark_as_json, printable
from purrceptron.pages.desk.work import answered, with_prose
from purrceptron.pages.page import lesson_title
from purrceptron.recover.identify import lessons_in
from purrceptron.recover.submission import read_submission
from purrceptron.selfcheck.lesson import label

_FOR_REVIEW = ("needs_review", "unreadable", "grader_error")


def home_page(course: Course, sessions: Sessions, wanted: list[str]) -> Json:
    lessons = []
    for lesson in course.lessons(wanted):
        if not (submitters := set(course.students(lesson))):
            continue
        asked, questions, held = questions_of(course, lesson), {}, set()
        with sessions.open() as db:
            cells = cells_of_lesson(db, lesson)
            entered = {cell.notebook: cell for cell in cells}
            students = {
                submitted: student
                for cell in entered.values()
                for submitted, (student, _) in stamps(db, cell.id).items()
                if student in submitters
            }
            for cell in cells:
                waiting = pending(db, cell.id) & students.keys()
                if (cell.notebook, cell.name) in asked:
                    questions[cell.notebook, cell.name] = cell, len(waiting)
                else:
                    held |= {students[each] for each in waiting}
        graded = len(set(students.values()))
        lessons.append(
            {
                "name": lesson,
                "title": lesson_title(course, lesson),
                "graded": graded,
                "ungraded": len(submitters) - graded,
                "held": len(held),
                "questions": [(q, *questions[key]) for key, q in asked.items() if key in questions],
            }
        )
    return {"lessons": lessons}


def _submissions(db: Session, lesson: str) -> Any:
    return db.query(SubmittedAssignment).join(Assignment).filter(Assignment.name == lesson)


def queue_page(course: Course, sessions: Sessions, lesson: str) -> Json:
    with sessions.open() as db:
        columns = SubmittedAssignment.student_id, SubmittedAssignment.id
        ids = dict(_submissions(db, lesson).with_entities(*columns).all())
    found = [each for each in standings(course, lesson) if each.status != "not_submitted"]
    rows = [(Person(ids[s.student], s.student, s.name), s) for s in found if s.student in ids]
    # The order of the roster would give the names away.
    rows.sort(key=lambda row: row[0].submission)
    return {
        "lesson": lesson,
        "title": lesson_title(course, lesson),
        "queue": [row for row in rows if row[1].status in _FOR_REVIEW],
        "rows": rows,
        "ungraded": sum(each.status == "not_graded" for each in found),
        "meanings": WITHOUT_GRADE,
    }


def find_submission(db: Session, lesson: str, submission: str) -> Any:
    if found := _submissions(db, lesson).filter(SubmittedAssignment.id == submission).first():
        return found
    raise Problem(f"{lesson} has no such submission. Choose one from the review queue.")


@dataclass(frozen=True)
class Form:
    """One cell of one student's, to be scored by hand."""

    cell: GradedCell
    marked: Marked
    rubric: Rubric

    def as_json(self) -> Json:
        rubric = {**asdict(self.rubric), "points": self.cell.points}
        return {"cell": self.cell.id, "rubric": rubric, **mark_as_json([self.marked])}


def with_comment_cell(db: Session, course: Course, cell: GradedCell) -> GradedCell:
    """A test's comment is kept on its exercise's last solution cell, as in Formgrader."""
    if cell.comment_id:
        return cell
    names = [
        name
        for lesson in lessons_in([course.release(cell.lesson)])
        for exercise in lesson.exercises_of(cell.notebook)
        if exercise.tests[-1].id == cell.name
        for name in exercise.cells[-1:]
    ]
    solutions = db.get_one(BaseCell, cell.id).notebook.solution_cells
    return replace(cell, comment_id=next((c.id for c in solutions if c.name in names), None))


def _forms(db: Session, cells: list[GradedCell], submission: Any) -> dict[tuple[str, str], Form]:
    submitted = [each.id for each in submission.notebooks]
    return {
        (cell.notebook, cell.name): Form(cell, marked, read_rubric(db, cell.id))
        for cell in cells
        for marked in read_marked(db, cell, submitted)
    }


def _version(forms: dict[tuple[str, str], Form]) -> str:
    """Changes with the work, the points, or any score."""
    marks = {key: form.marked for key, form in sorted(forms.items())}
    return digest(
        [(m.stamp, m.seen, m.mark, m.decision.extra, m.is_pending) for m in marks.values()]
    )


def student_page(course: Course, sessions: Sessions, lesson: str, submission: str) -> Json:
    with sessions.open() as db:
        row = find_submission(db, lesson, submission)
        cells = [with_comment_cell(db, course, each) for each in cells_of_lesson(db, lesson)]
        student, forms = row.student_id, _forms(db, cells, row)
    (standing,) = standings(course, lesson, [student])
    result = read_result(course.autograded(student, lesson))
    is_current = (
        standing.marks and result and {f.marked.stamp for f in forms.values()} == {stamp(result)}
    )
    files = read_submission(course.submitted(student, lesson), student)
    return {
        "lesson": lesson,
        "title": lesson_title(course, lesson),
        "person": Person(submission, student, standing.name),
        "standing": standing,
        "meaning": WITHOUT_GRADE.get(standing.status),
        "version": _version(forms),
        "work": digest([form.marked.seen for form in forms.values()]),
        "sections": _sections(course, standing, result, forms) if result and is_current else [],
        "files": {printable(name): len(content) for name, content in files.files.items()},
        "refused": files.refused,
    }


def _sections(
    course: Course, standing: Standing, result: Result, forms: dict[tuple[str, str], Form]
) -> list[Json]:
    """One for each of the standing's marks, which the feedback and the export show too."""
    (lesson,) = lessons_in([course.release(standing.lesson)])
    questions = questions_of(course, standing.lesson)
    exercises = {each.name: each for each in result.exercises}
    by_label = {label(*key, lesson.notebooks): key for key in forms}
    sections = []
    for mark in standing.marks:
        section: Json = {"mark": mark, "exercise": None, "question": None, "forms": []}
        if not mark.written:
            exercise = section["exercise"] = exercises[mark.name]
            section["forms"] = [forms[exercise.notebook, test] for test in exercise.tests]
        elif key := by_label.get(mark.name):
            section["forms"] = [forms[key]]
            if key in questions and result.status == "graded":
                cells = lesson.notebooks[key[0]]["cells"]
                work = answered(course, result, *key, questions[key], cells)
                section["question"] = questions[key]
                section["own"] = with_prose(course, result, work.own)
                section["elsewhere"] = with_prose(course, result, work.elsewhere)
        sections.append(section)
    return sections


def release(
    course: Course, sessions: Sessions, lesson: str, submission: str, version: str, marker: str
) -> None:
    """As `purrceptron release`, but only if all is still as the marker saw it."""
    with sessions.open() as db:
        cells = cells_of_lesson(db, lesson)
        for cell in cells:
            lock(db, cell.id)
        row = find_submission(db, lesson, submission)
        forms, result = (
            _forms(db, cells, row),
            read_result(course.autograded(row.student_id, lesson)),
        )
        is_entered = result and {form.marked.stamp for form in forms.values()} == {stamp(result)}
        if not (result and is_entered and _version(forms) == version):
            raise Conflict(
                "The work or a score changed while you had it open. Nothing was released."
            )
        let_stand(db, row, result.work_digest)
        for form in (each for each in forms.values() if each.marked.decision.waits):
            sign(db, form.cell, form.marked, marker)
