"""The review queue, and the list of the class below it.

A standing takes a read of the student's files, so the page asks only for those that it shows.
"""

from collections.abc import Collection

from purrceptron.course import Course
from purrceptron.grade.standing import Standing, standings
from purrceptron.grade.status import WITHOUT_GRADE
from purrceptron.gradebook.book import Sessions
from purrceptron.gradebook.may_be_held import may_be_held
from purrceptron.pages.desk.submitters import submitters_of
from purrceptron.pages.desk.view import Json, macros
from purrceptron.pages.page import lesson_title

_FOR_REVIEW = ("needs_review", "unreadable", "grader_error")


def queue_page(course: Course, sessions: Sessions, lesson: str) -> Json:
    handed_in = set(course.students(lesson))
    with sessions.open() as db:
        people = [each for each in submitters_of(db, lesson) if each.student in handed_in]
        doubted = may_be_held(db, lesson)
    found = _standings(course, lesson, doubted)
    held = {each.student: each for each in found if each.status in _FOR_REVIEW}
    return {
        "lesson": lesson,
        "title": lesson_title(course, lesson),
        "queue": [(each, held[each.student]) for each in people if each.student in held],
        "people": [{**vars(each), "alias": each.alias} for each in people],
        "has_ungraded": len(people) < len(handed_in) or _has_ungraded(found),
        "meanings": WITHOUT_GRADE,
    }


def totals(course: Course, lesson: str, students: Collection[str]) -> Json:
    found = _standings(course, lesson, students)
    shown = {each.student: macros().total(each, WITHOUT_GRADE) for each in found}
    return {"totals": shown, "has_ungraded": _has_ungraded(found)}


def _standings(course: Course, lesson: str, students: Collection[str]) -> list[Standing]:
    """To `standings`, no students means all."""
    return standings(course, lesson, students) if students else []


def _has_ungraded(found: list[Standing]) -> bool:
    return any(each.status == "not_graded" for each in found)
