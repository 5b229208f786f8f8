"""Formgrader's tables show each student's score less the late penalty, as the export does."""

from collections import Counter
from typing import Any

import sqlalchemy as sql
from nbgrader.apps.api import NbGraderAPI
from nbgrader.server_extensions.formgrader import base

from purrceptron.course import Course
from purrceptron.gradebook.book import read_gradebook
from purrceptron.gradebook.lateness import penalties_by_row
from purrceptron.gradebook.tables import ASSIGNMENT
from purrceptron.plugins.commands import course_of

# Each gives a row or a list of rows: of students, of submissions or of submitted notebooks.
_OF_STUDENTS = ("get_student", "get_students")
_OF_SUBMISSIONS = (
    "get_submission",
    "get_submissions",
    "get_student_submissions",
    "get_notebook_submissions",
    "get_student_notebook_submissions",
)


class _AfterPenalties:
    """Stands around the API, and not under it, because its methods call each other."""

    def __init__(self, api: Any) -> None:
        vars(self)["api"] = api

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self.api, name, value)

    def __getattr__(self, name: str) -> Any:
        method = getattr(self.api, name)
        if name not in _OF_STUDENTS + _OF_SUBMISSIONS:
            return method

        def after_penalties(*args: Any, **kwargs: Any) -> Any:
            answer = method(*args, **kwargs)
            penalties = _penalties(course_of(self.api), name in _OF_STUDENTS)
            for row in answer if isinstance(answer, list) else filter(None, [answer]):
                row["score"] = max(round(row["score"] - penalties[row["id"]], 6), 0.0)
            return answer

        return after_penalties


def _penalties(course: Course, by_student: bool) -> Counter[str]:
    found: Counter[str] = Counter()
    with read_gradebook(course) as db:
        if db is None:
            return found
        for lesson in db.scalars(sql.select(ASSIGNMENT.c.name)).all():
            for student, rows in penalties_by_row(course, db, lesson).items():
                found.update({student: rows.total} if by_student else rows.by_id)
    return found


def _api(*args: Any, **kwargs: Any) -> Any:
    api = NbGraderAPI(*args, **kwargs)
    return _AfterPenalties(api) if "PurrceptronCourse" in api.config else api


# No setting chooses the class. Programs that use NbGraderAPI themselves are left alone.
base.NbGraderAPI = _api
