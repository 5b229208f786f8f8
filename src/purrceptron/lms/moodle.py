"""Where grades go in Moodle's worksheet. Titles are translated, so columns are found by shape."""

import hashlib
import re
from collections.abc import Mapping

from purrceptron.course import Problem
from purrceptron.course.collected import Record
from purrceptron.grade.standing import Standing
from purrceptron.lms.sheet import Sheet, number
from purrceptron.lms.template import Column, Placement, one_row, rows_by, rows_with_details
from purrceptron.lms.worksheet import Participant, Worksheet, as_moodle_writes

_NO = re.compile(
    "no|non|nein|não|nee|nej|nei|ei|nie|ne|nem|nu|ez|hayır|tidak|không"  # noqa: RUF001
    "|нет|ні|не|όχι|いいえ|否|아니오|아니요|ไม่|لا|خیر|לא",  # noqa: RUF001
    re.I,
)
_LOCKED = "Not exported. Moodle does not let the grade be changed: unlock it, and download again"
_OLD_ROW = (
    "Moodle skips these if you imported the earlier export to this worksheet. "
    "Download it again, and export to the new one"
)
_FOREIGN_DATE = (
    "Moodle may skip these, as it reads only English dates. Use a fresh worksheet, and on "
    "upload allow it to update records that were modified more recently"
)


def column(worksheet: Worksheet, records: Mapping[str, Record], wanted: str | None) -> Column:
    """`records` has the lesson's submissions that came from Moodle, by student."""
    sheet = worksheet.sheet
    rows = [each.row for each in worksheet.participants]
    grade, maximum = _grade_columns(sheet, rows, wanted)
    points = {sheet.maximum(row, maximum) for row in rows}
    if len(points) > 1 or not (worth := points.pop()):
        found = sorted({repr(sheet.cell(row, maximum)) for row in rows})[:5]
        raise Problem(
            f"{sheet.path} needs one number as the maximum grade, and has {', '.join(found)}. "
            "Set the assignment's grade type to Point, and download the worksheet again."
        )
    authors = {s: worksheet.authors(each.lms_id, each.name) for s, each in records.items()}
    others = [each.name for student, each in records.items() if not authors[student]]
    group_column = worksheet.group_column(others, grade)
    groups = {} if group_column is None else worksheet.groups(group_column)
    by_detail = rows_by(sheet, rows, *(n for n in range(grade) if n != group_column))

    def place(standing: Standing) -> Placement:
        record = records.get(standing.student)
        if record is None:
            return one_row(rows_with_details(by_detail, standing))
        own = authors[standing.student]
        if members := groups.get(as_moodle_writes(record.name)):
            names = {sheet.text(each.row, group_column) for each in members}
            return _place_group(members, names, own)
        if not own and (numbered := worksheet.numbered(record.lms_id)):
            doubt = f"participant {record.lms_id} is {numbered[0].name}, and no group has this name"
            return Placement([], doubt)
        return one_row([each.row for each in own])

    students = {each.row: f"{each.name} (participant {each.id})" for each in worksheet.participants}
    closed = dict.fromkeys(_locked(sheet, rows, maximum), _LOCKED)
    return Column(grade, worth, students, place, closed, takes_extra=False)


def may_be_skipped(
    worksheet: Worksheet, column: Column, cells: dict[int, str], exported: dict[str, list[float]]
) -> dict[str, list[str]]:
    """Moodle skips a row whose grade it has changed since the date in that row, and an import is
    such a change. `exported` has the grades written to each row before, and gains these."""
    sheet = worksheet.sheet
    is_translated = sheet.column("Grade") is None
    lists: dict[str, list[str]] = {_OLD_ROW: [], _FOREIGN_DATE: []}
    for participant in worksheet.participants:
        row = participant.row
        new = number(cells.get(row, ""))
        if new is None:
            continue
        earlier = exported.setdefault(_state(sheet, participant, column.index), [])
        old = number(sheet.cell(row, column.index))
        if any(each != new for each in earlier):
            lists[_OLD_ROW].append(column.students[row])
        elif is_translated and old not in (None, new):
            lists[_FOREIGN_DATE].append(column.students[row])
        if new not in earlier:
            earlier.append(new)
    return lists


def _state(sheet: Sheet, participant: Participant, grade: int) -> str:
    """It stays the same until a download shows a newer date. The dates follow the maximum."""
    dated = sheet.column("Last modified (grade)")
    columns = range(grade + 2, sheet.width) if dated is None else [dated]
    cells = "\0".join(sheet.text(participant.row, n) for n in columns)
    return f"{participant.id} {hashlib.sha256(cells.encode()).hexdigest()[:12]}"


def _place_group(members: list[Participant], names: set[str], own: list[Participant]) -> Placement:
    if len(names) > 1:
        return Placement([], f"it fits the groups {' and '.join(sorted(names))}")
    if own and own[0] not in members:
        return Placement([], f"it fits a group, and also participant {own[0].id}")
    return Placement([each.row for each in members])


def _locked(sheet: Sheet, rows: list[int], maximum: int) -> list[int]:
    titled = sheet.column("Grade can be changed")
    # It follows the maximum, or the state of the marking workflow where there is one.
    columns = [maximum + 1, maximum + 2] if titled is None else [titled]
    return [row for row in rows if any(_NO.fullmatch(sheet.text(row, n)) for n in columns)]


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
