"""Bring a download into submitted/, and its students into the roster."""

import calendar
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from purrceptron.course import Course, Problem
from purrceptron.course.collected import Clock, Lms, Record, read_record, write_record
from purrceptron.gradebook import open_gradebook
from purrceptron.gradebook.roster import Person, enrol, read_roster
from purrceptron.gradebook.times import read_timestamp
from purrceptron.lms import attempts
from purrceptron.lms.entries import open_download
from purrceptron.lms.extract import Extracted, extract
from purrceptron.lms.history import read_history, write_history
from purrceptron.lms.identity import identify
from purrceptron.lms.uploads import Sorter, Upload
from purrceptron.lms.worksheet import Worksheet, as_moodle_writes
from purrceptron.lms.wrong_lesson import lesson_it_looks_like
from purrceptron.recover.submission import SECRET, TIMESTAMP

_NO_DATE = ValueError, OverflowError
Change = Literal["new", "resubmitted", "unchanged", "older"]
_EXAMPLES = {
    "canvas": "leesam_101_9001_lesson.ipynb",
    "moodle": "Sam Lee_17_assignsubmission_file/lesson.ipynb",
}


@dataclass(frozen=True, slots=True)
class Collected:
    student: str
    upload: Upload
    change: Change
    record: Record
    by_name_alone: bool  # taken for a student of another lesson, who may be a namesake


def collect(
    course: Course,
    lesson: str,
    path: Path,
    worksheet: Worksheet | None,
    newest: bool,
    source: Lms | None,
) -> tuple[list[Collected], list[str]]:
    """What was collected, and what could not be placed. The instructor vouches with `newest` that
    nothing in the download is older than what it replaces, and with `source` for its format."""
    folder = course.step("submitted")
    origin, destination = path.resolve(), folder.resolve()
    if origin.is_relative_to(destination) or destination.is_relative_to(origin):
        raise Problem(f"{path} overlaps with {folder}, where the work goes. Give the download.")
    students = course.everyone()
    for student in students:
        attempts.recover(course.submitted(student, lesson))
    submitted = {s: read_record(course.submitted(s, lesson)) for s in course.students(lesson)}

    with open_download(path) as entries, open_gradebook(course) as book:
        roster = dict.fromkeys([*students, *submitted], Person()) | read_roster(book.db)
        sorter = Sorter(lesson, course.lessons(), roster.keys(), path.stem, source)
        uploads, strays = sorter.sort(entries)
        unplaced = [f"{name}: its name does not say whose it is" for name in strays]
        if not uploads and not unplaced:
            raise Problem(f"{path} holds no submissions. Check that it is the right download.")
        if not uploads and source in _EXAMPLES:
            raise Problem(
                f"No file in {path} has a name like {_EXAMPLES[source]}. "
                f"Check that it is the right download, or leave out --from {source}."
            )
        if (other := lesson_it_looks_like(course, lesson, uploads)) != lesson:
            raise Problem(
                f"{path} looks like the work for {other}, and not for {lesson}. Nothing was "
                f"collected. Download the right one, or run `purrceptron collect {other} {path}`."
            )
        history = read_history(course)
        if worksheet:
            uploads = _with_details(uploads, worksheet)
            history.add_namesakes(worksheet.shared_names())
            write_history(course, history)

        collected = []
        ids = identify(uploads, roster, submitted, history.namesakes)
        for student, upload in zip(ids, uploads, strict=True):
            target = course.submitted(student, lesson)
            # In an LMS these two could only come from the student, to forge a date.
            reserved = [TIMESTAMP, SECRET] if upload.lms != "folder" else []
            extracted = extract(upload.entries, reserved)
            if obstacle := _obstacle(sorter, upload, extracted, target):
                unplaced.append(f"{upload.name or student}: {obstacle}")
                continue
            try:
                change, record = _place(upload, extracted, target, newest)
                unproven = upload.lms == "moodle" and not worksheet and change == "new"
                by_name_alone = unproven and _came_from_moodle(course, student, upload)
                collected.append(Collected(student, upload, change, record, by_name_alone))
            except OSError as error:
                unplaced.append(f"{upload.name or student}: it cannot be stored ({error})")
                attempts.recover(target)
        enrol(book.db, {each.student: _as_person(each) for each in collected})
        book.db.commit()
    return collected, unplaced


def _with_details(uploads: list[Upload], worksheet: Worksheet) -> list[Upload]:
    """Add each participant's name and address. A group has neither."""
    if not worksheet.sheet.is_utf8:
        raise Problem(f"{worksheet.sheet.path} is not UTF-8. Save it as 'CSV UTF-8'.")
    detailed, listed, others = [], False, set()
    for upload in uploads:
        authors = worksheet.authors(upload.lms_id, upload.name) if upload.lms == "moodle" else []
        if authors:
            listed, email = True, authors[0].email
            # An anonymous worksheet has no addresses, and no names.
            upload = replace(upload, full_name=authors[0].name if email else "", email=email)
        elif upload.lms == "moodle":
            others.add(as_moodle_writes(upload.name))
        detailed.append(upload)
    column = worksheet.group_column(others)
    if not listed and (column is None or others.isdisjoint(worksheet.groups(column))):
        raise Problem(
            "No participant of the worksheet is in this download. Moodle numbers them anew "
            "for each assignment, so download both from the same one."
        )
    return detailed


def _came_from_moodle(course: Course, student: str, upload: Upload) -> bool:
    """Whether a Moodle download gave this student another lesson, under another number."""
    folders = (course.submitted(student, lesson) for lesson in course.lessons())
    records = filter(None, map(read_record, folders))
    return any(each.lms == "moodle" and each.lms_id != upload.lms_id for each in records)


def _obstacle(sorter: Sorter, upload: Upload, extracted: Extracted, target: Path) -> str:
    if sorter.holds_a_class(upload, extracted.files):
        return (
            "it seems to hold several students' work, so collect it on its own. If it is one "
            "student's, add that id with `nbgrader db student add` and collect again"
        )
    if target.is_symlink() or target.parent.is_symlink() or target.is_file():
        return f"a link or a file stands where the folder {target} belongs. Move it away"
    if extracted.damaged and target.exists():
        return f"the download is damaged, so the earlier work stays. {extracted.refused[-1]}"
    try:
        _timestamp(extracted)
    except _NO_DATE:
        return f"its {TIMESTAMP} holds no date. Mend or remove that file"
    return ""


def _place(
    upload: Upload, extracted: Extracted, target: Path, newest: bool
) -> tuple[Change, Record]:
    owner = upload.lms, upload.lms_id, upload.name
    record = Record(
        *owner, upload.late, extracted.digest(), *_age(upload, extracted), extracted.refused
    )
    if not target.exists():
        attempts.store_latest(target, extracted.files, record)
        return "new", record

    known = read_record(target)
    held = known or _record_of(target, record)
    if upload.lms == "folder" and held.lms != "folder":
        # Given by hand for a student of the LMS, which still takes the grade.
        record = replace(record, lms=held.lms, lms_id=held.lms_id, name=held.name, late=held.late)
    comparable = held.clock == record.clock and held.order and record.order
    older = comparable and record.order < held.order and not newest
    if record.digest == held.digest:
        if record.clock != "attachment":
            record = replace(record, clock=held.clock, order=held.order)
        if not older and record != known:
            write_record(target, record)
        return "unchanged", held if older else record

    seen = record.digest in {each.digest for each in attempts.earlier_records(target)}
    # Copying a folder renews its dates, so there they prove nothing about work seen before.
    reverted = comparable and record.clock != "disk" and record.order > held.order
    if older or (seen and not reverted and not newest):
        if not seen:
            attempts.store_earlier(target, extracted.files, record)
        return "older", record
    attempts.store_latest(target, extracted.files, record)
    return "resubmitted", record


def _age(upload: Upload, extracted: Extracted) -> tuple[Clock, int]:
    if upload.attachment:
        return "attachment", upload.attachment
    if timestamp := _timestamp(extracted):
        return "timestamp", timestamp
    on_disk = any(isinstance(each.source, Path) for each in upload.entries)
    return "disk" if on_disk else "zip", max((each.time for each in upload.entries), default=0)


def _record_of(folder: Path, like: Record) -> Record:
    """For work that came through the exchange or was put there by hand."""
    with open_download(folder) as entries:
        extracted = extract(entries)
    record = replace(like, digest=extracted.digest(), clock="timestamp", order=0)
    with suppress(*_NO_DATE):
        record = replace(record, order=_timestamp(extracted))
    return record


def _timestamp(extracted: Extracted) -> int:
    text = extracted.files.get(TIMESTAMP, b"").decode().strip()
    time = read_timestamp(text or None)
    return calendar.timegm(time.timetuple()) if time else 0


def _as_person(collected: Collected) -> Person:
    record = collected.record
    # No rule splits every full name rightly, so it is kept whole.
    name = collected.upload.full_name or record.name
    user_id = record.lms_id or ""
    return Person(
        last_name="" if name == collected.student else name,
        email=collected.upload.email,
        lms_user_id=user_id if record.lms == "canvas" and user_id.isdigit() else "",
    )
