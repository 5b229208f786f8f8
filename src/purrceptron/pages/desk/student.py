"""One student's page: their files and scores, and the release of their work if it is held."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import sqlalchemy as sql
from sqlalchemy.orm import Session

from purrceptron.course import Course
from purrceptron.course.results import Result, read_result
from purrceptron.grade.standing import Standing, standings
from purrceptron.grade.status import WITHOUT_GRADE
from purrceptron.gradebook import stamp
from purrceptron.gradebook.basis import digest
from purrceptron.gradebook.book import Sessions, lock
from purrceptron.gradebook.marked import GradedCell, Marked, cells_of_lesson, read_marked
from purrceptron.gradebook.marking import Conflict, sign
from purrceptron.gradebook.review import let_stand
from purrceptron.gradebook.rows import notebooks_of
from purrceptron.gradebook.rubric import Rubric, read_rubric
from purrceptron.gradebook.tables import SUBMITTED
from purrceptron.pages.desk.questions import questions_of
from purrceptron.pages.desk.submitters import find_submission, with_names
from purrceptron.pages.desk.view import Json, mark_as_json
from purrceptron.pages.desk.work import answered, with_prose
from purrceptron.pages.page import lesson_title
from purrceptron.pages.prose import encodable
from purrceptron.pages.released import release_of
from purrceptron.recover.submission import read_submission
from purrceptron.selfcheck.lesson import label


@dataclass(frozen=True)
class Form:
    """One cell of one student's, to be scored by hand."""

    cell: GradedCell
    marked: Marked
    rubric: Rubric

    def as_json(self) -> Json:
        rubric = {**asdict(self.rubric), "points": self.cell.points}
        return {"cell": self.cell.id, "rubric": rubric, **mark_as_json([self.marked])}


Forms = dict[tuple[str, str], Form]  # by notebook and cell


def with_comment_cell(db: Session, course: Course, cell: GradedCell) -> GradedCell:
    """A test's comment is kept on its exercise's last solution cell, as in Formgrader."""
    if cell.comment_id or not (lesson := release_of(course, cell.lesson)):
        return cell
    names = [
        name
        for exercise in lesson.exercises_of(cell.notebook)
        if exercise.tests[-1].id == cell.name
        for name in exercise.cells[-1:]
    ]
    (notebook,) = [each for each in notebooks_of(db, cell.lesson) if each.name == cell.notebook]
    solutions = notebook.commented_cells
    return replace(cell, comment_id=next((c.id for c in solutions if c.name in names), None))


def _forms(db: Session, cells: list[GradedCell], submission: Any) -> Forms:
    query = sql.select(SUBMITTED.c.id).where(SUBMITTED.c.assignment_id == submission.id)
    submitted = db.scalars(query).all()
    return {
        (cell.notebook, cell.name): Form(cell, marked, read_rubric(db, cell.id))
        for cell in cells
        for marked in read_marked(db, cell, submitted)
    }


def _version(forms: Forms) -> str:
    """Changes with the work, the points, or any score."""
    marks = [forms[key].marked for key in sorted(forms)]
    return digest([(m.stamp, m.seen, m.mark, m.decision.extra, m.is_pending) for m in marks])


def _entered_result(course: Course, student: str, lesson: str, forms: Forms) -> Result | None:
    """None unless it is the one that the gradebook holds."""
    result = read_result(course.autograded(student, lesson))
    stamps = {form.marked.stamp for form in forms.values()}
    return result if result and stamps == {stamp(result)} else None


def student_page(course: Course, sessions: Sessions, lesson: str, submission: str) -> Json:
    with sessions.open() as db:
        row = find_submission(db, lesson, submission)
        cells = [with_comment_cell(db, course, each) for each in cells_of_lesson(db, lesson)]
        student, forms = row.student_id, _forms(db, cells, row)
        (person,) = with_names(db, {submission: student})
    (standing,) = standings(course, lesson, [student])
    result = _entered_result(course, student, lesson, forms)
    files = read_submission(course.submitted(student, lesson), student)
    return {
        "lesson": lesson,
        "title": lesson_title(course, lesson),
        "person": person,
        "standing": standing,
        "meaning": WITHOUT_GRADE.get(standing.status),
        "version": _version(forms),
        "work": digest([form.marked.seen for form in forms.values()]),
        "sections": _sections(course, standing, result, forms) if result else [],
        "files": {encodable(name): len(content) for name, content in files.files.items()},
        "refused": files.refused,
    }


def _sections(course: Course, standing: Standing, result: Result, forms: Forms) -> list[Json]:
    """One for each of the standing's marks, which the feedback and the export show too."""
    if not (lesson := release_of(course, standing.lesson)):
        return []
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
        forms = _forms(db, cells, row)
        result = _entered_result(course, row.student_id, lesson, forms)
        if not result or _version(forms) != version:
            raise Conflict(
                "The work or a score changed while you had it open. Nothing was released."
            )
        let_stand(db, row, result.work_digest)
        for form in (each for each in forms.values() if each.marked.decision.waits):
            sign(db, form.cell, form.marked, marker)
