"""Write the grades: as our own table, or into the instructor's file from the LMS."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from purrceptron.course import Course, Problem, write_atomically
from purrceptron.course.collected import Record, read_record
from purrceptron.course.outputs import keep_out_of_git, require_replaceable
from purrceptron.grade.standing import Standing, standings
from purrceptron.lms import canvas, moodle
from purrceptron.lms.history import read_history, write_history
from purrceptron.lms.sheet import Sheet, read_sheet
from purrceptron.lms.table import Table
from purrceptron.lms.template import Column, Receipt, fill, label, why_blank, with_reasons
from purrceptron.lms.worksheet import Worksheet
from purrceptron.recover.submission import REFUSALS

_RESET = (
    "Canvas will set these cells to what the template holds. If it is not fresh, "
    "export one lesson at a time"
)


def export_table(
    course: Course, wanted: Sequence[str], output: Path, only: Collection[str] = ()
) -> list[Receipt]:
    require_replaceable(course, output)
    table, receipts = Table(), []
    for lesson in _lessons(course, wanted):
        found = standings(course, lesson, only)
        table.add(found)
        lists = defaultdict(list)
        for each in found:
            if each.total is None:
                lists[why_blank(each)].append(with_reasons(label(each), each))
        graded = sum(each.total is not None for each in found)
        headline = f"{lesson}: {graded} of {len(found)} grades."
        receipts.append(Receipt(headline, lists | _incomplete(course, found)))
    _write(course, output, table.to_bytes())
    return receipts


def export_into(
    course: Course,
    wanted: Sequence[str],
    template: Path,
    output: Path,
    lms: str | None,
    title: str | None,
) -> list[Receipt]:
    """The file for the LMS to import, made from its gradebook or worksheet."""
    require_replaceable(course, output)
    if output.exists() and output.samefile(template):
        raise Problem(f"{output} is the template, which is never changed. Choose another --output.")
    sheet, lessons = read_sheet(template), _lessons(course, wanted)
    if lms == "canvas" or (lms is None and canvas.is_gradebook(sheet)):
        columns = canvas.columns(sheet, lessons, course.lessons(), title, bool(wanted))
        return _export_to_canvas(course, sheet, lessons, columns, output)
    return _export_to_moodle(course, Worksheet(sheet), lessons, title, output)


def _export_to_canvas(
    course: Course, sheet: Sheet, lessons: list[str], columns: dict[str, Column], output: Path
) -> list[Receipt]:
    cells: dict[tuple[int, int], str] = {}
    receipts = {lesson: _no_column(lesson) for lesson in lessons}
    for lesson, column in columns.items():
        grades, receipts[lesson] = _grades(course, sheet, column, lesson)
        cells |= {(row, column.index): text for row, text in grades.items()}
    # A row that goes in for one lesson takes its other cells along, and no value means "skip".
    rows = sorted({row for row, _ in cells})
    for lesson, column in columns.items():
        carried = [column.students[row] for row in rows if (row, column.index) not in cells]
        receipts[lesson].lists[_RESET] = carried
    indexes = [column.index for column in columns.values()]
    _write(course, output, canvas.for_import(sheet.filled(cells), cells, indexes).to_bytes())
    return list(receipts.values())


def _export_to_moodle(
    course: Course, worksheet: Worksheet, lessons: list[str], title: str | None, output: Path
) -> list[Receipt]:
    sheet = worksheet.sheet
    records = {lesson: _moodle_records(course, lesson) for lesson in lessons}
    lesson = _lesson_of(worksheet, records)
    column = moodle.column(worksheet, records[lesson], title)
    grades, receipt = _grades(course, sheet, column, lesson)

    history = read_history(course)
    history.learn(worksheet, lesson, records[lesson].values())
    exported = history.exported.setdefault(lesson, {})
    skipped = moodle.may_be_skipped(worksheet, column, grades, exported)
    if count := sum(map(len, skipped.values())):
        headline = f"{receipt.headline} Moodle may skip {count} of them."
        receipt = Receipt(headline, skipped | receipt.lists)
    cells = {(row, column.index): text for row, text in grades.items()}
    _write(course, output, sheet.filled(cells).to_bytes())
    write_history(course, history)
    return [receipt if each == lesson else _no_column(each) for each in lessons]


def _grades(
    course: Course, sheet: Sheet, column: Column, lesson: str
) -> tuple[dict[int, str], Receipt]:
    found = standings(course, lesson)
    submitters = [each for each in found if each.status != "not_submitted"]
    if submitters and not any(column.place(each).rows for each in submitters):
        raise Problem(_nobody_matches(sheet, column, lesson, submitters))
    grades, receipt = fill(sheet, column, lesson, found)
    return grades, replace(receipt, lists=receipt.lists | _incomplete(course, found))


def _no_column(lesson: str) -> Receipt:
    return Receipt(f"{lesson}: not exported, since it has no column there.", {})


def _lessons(course: Course, wanted: Sequence[str]) -> list[str]:
    lessons = [each for each in course.lessons(wanted) if wanted or course.students(each)]
    if not lessons:
        raise Problem("Nothing has been submitted yet. Run `purrceptron collect` first.")
    return lessons


def _incomplete(course: Course, found: list[Standing]) -> dict[str, list[str]]:
    graded = (each for each in found if each.total is not None)
    names = [
        label(e) for e in graded if (course.submitted(e.student, e.lesson) / REFUSALS).exists()
    ]
    return {f"Graded without the files named in their {REFUSALS}": names} if names else {}


def _moodle_records(course: Course, lesson: str) -> dict[str, Record]:
    records = {s: read_record(course.submitted(s, lesson)) for s in course.students(lesson)}
    return {student: each for student, each in records.items() if each and each.lms == "moodle"}


def _lesson_of(worksheet: Worksheet, records: dict[str, dict[str, Record]]) -> str:
    """Participants' numbers belong to one assignment, so they tell which it is. Groups' do not."""
    listed = [
        lesson
        for lesson, theirs in records.items()
        if any(worksheet.authors(each.lms_id, each.name) for each in theirs.values())
    ]
    lessons = listed or list(records)
    if len(lessons) > 1:
        raise Problem(f"A worksheet takes one lesson. Name the one: {', '.join(lessons)}.")
    return lessons[0]


def _nobody_matches(sheet: Sheet, column: Column, lesson: str, submitters: list[Standing]) -> str:
    described = []
    for standing in submitters[:10]:
        doubt = column.place(standing).doubt
        described.append(f"{label(standing)}: {doubt}" if doubt else label(standing))
    names = "; ".join(described) + ("; …" if len(submitters) > 10 else "")
    cure = "Check that it is from this course and this assignment."
    if any((each.lms_id or "").startswith("anon_") for each in submitters):
        cure = "Turn off anonymous grading, then download and collect again. The marks are kept."
    return f"Nobody who submitted {lesson} ({names}) is in {sheet.path}. {cure}"


def _write(course: Course, output: Path, content: bytes) -> None:
    try:
        write_atomically(output.resolve(), content)
        keep_out_of_git(course, output)
    except OSError as error:
        raise Problem(f"{output} cannot be written ({error}). Choose another --output.") from error
