"""Canvas's gradebook file: a lesson's column, a student's row, and what to import."""

import re
from collections.abc import Collection, Iterable

from purrceptron.course import Problem
from purrceptron.grade.standing import Standing
from purrceptron.lms.identity import letters
from purrceptron.lms.sheet import Sheet, number
from purrceptron.lms.template import Column, Placement, one_row, rows_by, rows_with_details

_ASSIGNMENT = re.compile(r"(?P<title>.*) \((?P<id>[0-9]+)\)", re.S)
# Canvas's importer expects those of them that it exported, in their order.
_IDENTITY = (
    "Student",
    "LastName",
    "FirstName",
    "ID",
    "SIS User ID",
    "SIS Login ID",
    "Integration ID",
    "Root Account",
    "Section",
)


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
    possible = _points_row(sheet)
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


def for_import(sheet: Sheet, cells: Collection[tuple[int, int]], columns: Iterable[int]) -> Sheet:
    """Only the rows and columns with these filled cells. Canvas sets every cell that it is given,
    even an empty one, so any other would undo what has changed there since the download."""
    identity = (sheet.column(title) for title in _IDENTITY)
    kept_columns = {n for n in identity if n is not None} | set(columns)
    kept_rows = {row for row, _ in cells}
    if (possible := _points_row(sheet)) is not None:
        kept_rows.add(possible)
    return sheet.only(sorted(kept_rows), sorted(kept_columns))


def _points_row(sheet: Sheet) -> int | None:
    user = sheet.column("ID")
    others = (n for n in sheet.body if not sheet.cell(n, user))
    return next((n for n in others if "pointspossible" in letters("".join(sheet.rows[n]))), None)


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
        if user_id := sheet.cell(row, user).removesuffix(".0"):
            if not user_id.isdigit():
                raise Problem(
                    f"{sheet.path}, row {row + 1}: {user_id!r} is not a Canvas ID. A spreadsheet "
                    "may have changed it: export the gradebook again, and give it unopened."
                )
            name = ", ".join(filter(None, (sheet.text(row, each) for each in names)))
            students[row] = f"{name} (ID {user_id})"
    return students


def _column(sheet: Sheet, index: int, possible: int | None, students: dict[int, str]) -> Column:
    user, logins = sheet.column("ID"), map(sheet.column, ("SIS User ID", "SIS Login ID"))
    by_user, by_any = rows_by(sheet, students, user), rows_by(sheet, students, user, *logins)

    def place(standing: Standing) -> Placement:
        user_id = standing.lms_id if standing.lms == "canvas" else standing.lms_user_id
        if user_id:
            return one_row(by_user.get(user_id, []))
        return one_row(rows_with_details(by_any, standing))

    worth = None if possible is None else sheet.maximum(possible, index)
    if worth is None:
        points = "" if possible is None else sheet.cell(possible, index)
        raise Problem(
            f"{sheet.path} needs a number for {sheet.titles[index]} in the row Points Possible, "
            f"and has {points or 'none'}. Export the gradebook again."
        )
    excused = (row for row in students if sheet.cell(row, index).upper() in ("EX", "N/A"))
    closed = dict.fromkeys(excused, "Excused or not assigned in the LMS")
    return Column(index, worth, students, place, closed)
