"""Canvas's gradebook file: which column is a lesson's, and which row a student's."""

import re

from purrceptron.course import Problem
from purrceptron.grade.standing import Standing
from purrceptron.lms.identity import letters
from purrceptron.lms.sheet import Sheet, number
from purrceptron.lms.template import Column, rows_by

_ASSIGNMENT = re.compile(r"(?P<title>.*) \((?P<id>[0-9]+)\)", re.S)


def is_gradebook(sheet: Sheet) -> bool:
    names = sheet.column("Student"), sheet.column("LastName")
    return sheet.column("ID") is not None and names != (None, None)


def columns(
    sheet: Sheet, lessons: list[str], course: list[str], wanted: str | None, all_needed: bool
) -> dict[str, Column]:
    """The column of each lesson that has one. `course` names every lesson there is."""
    if not is_gradebook(sheet):
        raise Problem(
            f"{sheet.path} is not a Canvas gradebook: it has no columns Student and ID. "
            "In Canvas, choose Grades, then Export."
        )
    if wanted and len(lessons) > 1:
        raise Problem(f"Name the one lesson that goes into {wanted}: {', '.join(lessons)}.")
    students = _students(sheet)
    others = (n for n in sheet.body if n not in students)
    possible = next(
        (n for n in others if "pointspossible" in letters("".join(sheet.rows[n]))), None
    )
    assignments = {
        n: found for n, title in enumerate(sheet.titles) if (found := _ASSIGNMENT.fullmatch(title))
    }
    if possible is not None:  # totals and notes are marked "(read only)" there
        assignments = {
            n: each for n, each in assignments.items() if "(" not in sheet.cell(possible, n)
        }
    choices = "; ".join(each[0] for each in assignments.values()) or "it has no assignments"

    chosen: dict[str, int] = {}
    for lesson in lessons:
        found_in = _called(sheet, assignments, wanted) if wanted else _about(assignments, lesson)
        if not found_in and not wanted and len(lessons) == len(assignments) == 1:
            # The only assignment will do, unless it is another lesson's or holds grades.
            (only,) = assignments
            if not any(_about(assignments, each) for each in course) and not any(
                number(sheet.cell(row, only)) is not None for row in students
            ):
                found_in = [only]
        if len(found_in) == 1 and found_in[0] not in chosen.values():
            chosen[lesson] = found_in[0]
        elif found_in or wanted or all_needed or (lesson == lessons[-1] and not chosen):
            raise Problem(
                f"{'Several columns' if found_in else 'No column'} of {sheet.path} could be "
                f"{wanted or lesson}. Choose one with `export {lesson} --column TITLE`, by its "
                f"title or its number: {choices}."
            )
    return {lesson: _column(sheet, n, possible, students) for lesson, n in chosen.items()}


def _called(sheet: Sheet, assignments: dict[int, re.Match[str]], wanted: str) -> list[int]:
    wanted = wanted.strip().casefold()
    found = [
        n
        for n, each in assignments.items()
        if wanted in (each[0].casefold(), each["title"].casefold(), each["id"])
    ]
    # A column that the instructor added has no number yet: Canvas makes the assignment.
    added = range((sheet.column("Section") or len(sheet.titles)) + 1, len(sheet.titles))
    return found or [n for n in added if sheet.titles[n].casefold() == wanted]


def _about(assignments: dict[int, re.Match[str]], lesson: str) -> list[int]:
    """The assignments whose title holds the lesson's words."""
    words = letters(lesson).lstrip("0123456789") or letters(lesson)
    titles = {n: letters(each["title"]) for n, each in assignments.items()}
    exact = [n for n, title in titles.items() if title == letters(lesson)]
    return exact or [n for n, title in titles.items() if words in title]


def _students(sheet: Sheet) -> dict[int, str]:
    user = sheet.column("ID")
    names = [sheet.column(each) for each in ("Student", "LastName", "FirstName")]
    students = {}
    for row in sheet.body:
        if user_id := sheet.cell(row, user):
            if not user_id.isdigit():
                raise Problem(
                    f"{sheet.path}, row {row + 1}: {user_id!r} is not a Canvas ID. A spreadsheet "
                    "may have changed it: export the gradebook again, and give it unopened."
                )
            name = ", ".join(filter(None, (sheet.cell(row, each) for each in names)))
            students[row] = f"{name} (ID {user_id})"
    return students


def _column(sheet: Sheet, index: int, possible: int | None, students: dict[int, str]) -> Column:
    user, logins = sheet.column("ID"), map(sheet.column, ("SIS User ID", "SIS Login ID"))
    by_user, by_any = rows_by(sheet, students, user), rows_by(sheet, students, user, *logins)

    def rows_of(standing: Standing) -> list[int]:
        user_id = standing.lms_id if standing.lms == "canvas" else standing.lms_user_id
        if user_id:
            return by_user.get(user_id, [])
        return by_any.get(standing.student) or by_any.get(standing.email, [])

    points = "" if possible is None else sheet.cell(possible, index)
    if (worth := number(points)) is None:
        raise Problem(
            f"{sheet.path} needs a number for {sheet.titles[index]} in the row Points Possible, "
            f"and has {points or 'none'}. Export the gradebook again."
        )
    return Column(index, worth, students, rows_of)
