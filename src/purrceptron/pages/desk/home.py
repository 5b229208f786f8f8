"""The desk's first page: each lesson's questions, and how much of them is left to mark."""

from sqlalchemy.orm import Session

from purrceptron.course import Course
from purrceptron.gradebook.book import Sessions
from purrceptron.gradebook.marked import cells_of_lesson, pending, stamps
from purrceptron.pages.desk.questions import questions_of
from purrceptron.pages.desk.view import Json
from purrceptron.pages.page import lesson_title


def home_page(course: Course, sessions: Sessions, wanted: list[str]) -> Json:
    lessons = []
    for lesson in course.lessons(wanted):
        if submitters := set(course.students(lesson)):
            with sessions.open() as db:
                lessons.append(_progress(course, db, lesson, submitters))
    return {"lessons": lessons}


def _progress(course: Course, db: Session, lesson: str, submitters: set[str]) -> Json:
    asked, cells = questions_of(course, lesson), cells_of_lesson(db, lesson)
    one_of_each_notebook = {cell.notebook: cell for cell in cells}.values()
    students = {
        submitted: student
        for cell in one_of_each_notebook
        for submitted, (student, _) in stamps(db, cell.id).items()
        if student in submitters
    }
    questions, held = {}, set()
    for cell in cells:
        waiting = pending(db, cell.id) & students.keys()
        if (cell.notebook, cell.name) in asked:
            questions[cell.notebook, cell.name] = cell, len(waiting)
        else:
            held |= {students[each] for each in waiting}
    graded = len(set(students.values()))
    return {
        "name": lesson,
        "title": lesson_title(course, lesson),
        "graded": graded,
        "ungraded": len(submitters) - graded,
        "held": len(held),
        "questions": [(asked[key], *questions[key]) for key in asked if key in questions],
    }
