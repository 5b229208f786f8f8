"""Whether an upload is a student's latest attempt, an earlier one, or the one that is there."""

import calendar
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal

from purrceptron.course.collected import Clock, Record, read_record, write_record
from purrceptron.gradebook.times import read_timestamp
from purrceptron.lms import attempts
from purrceptron.lms.entries import open_download
from purrceptron.lms.extract import Extracted, extract
from purrceptron.lms.uploads import Upload
from purrceptron.recover.submission import TIMESTAMP

Change = Literal["new", "resubmitted", "unchanged", "older"]
_NO_DATE = ValueError, OverflowError


def store(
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
    text = extracted.files.get(TIMESTAMP, b"").decode("utf-8-sig").strip()
    time = read_timestamp(text or None)
    return calendar.timegm(time.timetuple()) if time else 0


def has_bad_timestamp(extracted: Extracted) -> bool:
    try:
        _timestamp(extracted)
    except _NO_DATE:
        return True
    return False
