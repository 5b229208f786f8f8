"""Moodle's grading worksheet. Its titles are translated, so its columns are found by shape."""

import re
import unicodedata
from collections import Counter
from typing import Final, Literal

from purrceptron.course import Problem
from purrceptron.grade.standing import Standing
from purrceptron.lms.identity import Person
from purrceptron.lms.sheet import Sheet, number
from purrceptron.lms.template import Column, rows_by

_IDENTIFIER = re.compile(r"[^0-9]+([0-9]+)")
_EMAIL = re.compile(r"\S+@\S+")
_FORMS: Final = "NFC", "NFD"  # in ASCII, the first leaves Zoë as Zo and the second as Zoe


def participants(sheet: Sheet) -> dict[str, Person]:
    """The class, by participant id."""
    name = _name_column(sheet)
    people = {}
    for row, participant in participant_ids(sheet).items():
        email = next(filter(_EMAIL.fullmatch, map(str.strip, sheet.rows[row])), "")
        if re.search("[\ud800-\udfff]", sheet.cell(row, name) + email):
            raise Problem(f"{sheet.path} is not UTF-8. Save it as 'CSV UTF-8'.")
        # Under anonymous marking the status stands where the name would.
        people[participant] = Person("", sheet.cell(row, name) if email else "", email)
    return people


def column(sheet: Sheet, wanted: str | None) -> Column:
    ids = participant_ids(sheet)
    grade, maximum = _grade_columns(sheet, list(ids), wanted)
    points = {number(sheet.cell(row, maximum)) for row in ids}
    if len(points) > 1 or not (worth := points.pop()):
        found = sorted({repr(sheet.cell(row, maximum)) for row in ids})[:5]
        raise Problem(
            f"{sheet.path} needs one number as the maximum grade, and has {', '.join(found)}. "
            "Set the assignment's grade type to Point, and download the worksheet again."
        )
    by_id: dict[str, list[int]] = {}
    for row, participant in ids.items():
        by_id.setdefault(participant, []).append(row)
    by_detail = rows_by(sheet, ids, *range(grade))

    def rows_of(standing: Standing) -> list[int]:
        if standing.lms == "moodle":
            return by_id.get(standing.lms_id or "", [])
        return by_detail.get(standing.email) or by_detail.get(standing.student, [])

    name = _name_column(sheet)
    students = {row: f"{sheet.cell(row, name)} (participant {ids[row]})" for row in ids}
    return Column(grade, worth, students, rows_of)


def same_person(name: str, row: list[str]) -> bool:
    """Whether a download's name is in this row. A group's download has the group's number, which
    may also be some participant's. Only ASCII is compared, as it survives any encoding."""
    return any(
        all(word in "".join(_words(" ".join(row), form)) for word in _words(name, form))
        for form in _FORMS
    )


def _words(text: str, form: Literal["NFC", "NFD"]) -> list[str]:
    text = unicodedata.normalize(form, text).lower()
    return re.findall("[a-z0-9]+", re.sub(r"[^\w\s]", "", text, flags=re.ASCII))


def participant_ids(sheet: Sheet) -> dict[int, str]:
    identifier = _identifier_column(sheet)
    found = {row: _IDENTIFIER.fullmatch(sheet.cell(row, identifier)) for row in sheet.body}
    return {row: each[1] for row, each in found.items() if each}


def _identifier_column(sheet: Sheet) -> int:
    titled = sheet.column("Identifier")
    counts = Counter(
        n
        for row in sheet.body
        for n, cell in enumerate(sheet.rows[row])
        if (n < 2 if titled is None else n == titled) and _IDENTIFIER.fullmatch(cell.strip())
    )
    if not counts:
        raise Problem(
            f"{sheet.path} is not a Moodle grading worksheet: no column has cells such as "
            "'Participant 123'. In the assignment, choose Download grading worksheet."
        )
    return min(counts, key=lambda n: (-counts[n], n))


def _name_column(sheet: Sheet) -> int:
    titled = sheet.column("Full name")
    return _identifier_column(sheet) + 1 if titled is None else titled


def _grade_columns(sheet: Sheet, rows: list[int], wanted: str | None) -> tuple[int, int]:
    grade, maximum = sheet.column(wanted or "Grade"), sheet.column("Maximum grade")
    if grade is not None:
        return grade, grade + 1 if maximum is None else maximum

    def is_maximum(n: int) -> bool:
        values = {number(sheet.cell(row, n)) for row in rows}
        return len(values) == 1 and all(values)

    def is_grade(n: int) -> bool:
        return all(number(sheet.cell(row, n) or "0") is not None for row in rows)

    # The maximum is the same number in every row, and the grade stands just before it.
    found = [
        n
        for n in range(1, len(sheet.titles) - 1)
        if is_maximum(n + 1) and is_grade(n) and not is_maximum(n + 2)
    ]
    if wanted or len(found) != 1:
        raise Problem(
            f"Which column of {sheet.path} takes the grade? It needs the maximum, in points, on "
            f"its right. Choose with --column TITLE from: {'; '.join(sheet.titles)}."
        )
    return found[0], found[0] + 1
