"""Bring a download into submitted/, and its students into the roster."""

from dataclasses import dataclass, replace
from pathlib import Path

from purrceptron.course import Course, Problem
from purrceptron.course.collected import Lms, Record, read_record
from purrceptron.gradebook import open_gradebook
from purrceptron.gradebook.roster import Person, enrol, read_roster
from purrceptron.lms import attempts
from purrceptron.lms.entries import open_download
from purrceptron.lms.extract import Extracted, extract
from purrceptron.lms.history import read_history, write_history
from purrceptron.lms.identity import identify
from purrceptron.lms.latest import Change, has_bad_timestamp, store
from purrceptron.lms.uploads import Sorter, Upload
from purrceptron.lms.worksheet import Worksheet, as_moodle_writes
from purrceptron.lms.wrong_lesson import lesson_it_looks_like
from purrceptron.recover.submission import SECRET, TIMESTAMP
from purrceptron.selfcheck.lesson import FILE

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
    lessons, students = course.lessons(), course.everyone()
    for student in students:
        attempts.recover(course.submitted(student, lesson))
    submitted = {s: read_record(course.submitted(s, lesson)) for s in course.students(lesson)}

    with open_download(path) as entries, open_gradebook(course) as book:
        if any(each.name == FILE for each in entries):
            raise Problem(
                f"{path} is a copy of a lesson, such as a handout, and not a class's work. If it "
                "is one student's, put it in a folder with their id, and collect that folder."
            )
        roster = dict.fromkeys([*students, *submitted], Person()) | read_roster(book.db)
        sorter = Sorter(lesson, lessons, roster.keys(), path.stem, source)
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
            history.learn(worksheet, lesson, uploads)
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
                change, record = store(upload, extracted, target, newest)
                unproven = upload.lms == "moodle" and not worksheet and change == "new"
                by_name_alone = unproven and _came_from_moodle(course, lessons, student, upload)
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


def _came_from_moodle(course: Course, lessons: list[str], student: str, upload: Upload) -> bool:
    """Whether a Moodle download gave this student another lesson, under another number."""
    folders = (course.submitted(student, lesson) for lesson in lessons)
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
    if has_bad_timestamp(extracted):
        return f"its {TIMESTAMP} holds no date. Mend or remove that file"
    return ""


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
