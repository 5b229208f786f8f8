"""What `collect` notes about a submission: where it came from, and when."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from purrceptron.course import write_atomically

RECORD = ".collected.json"
Lms = Literal["canvas", "moodle", "folder"]
# What dates an attempt: Canvas's file number, nbgrader's timestamp, or the files' own dates.
Clock = Literal["attachment", "timestamp", "zip", "disk"]


@dataclass(frozen=True, slots=True)
class Record:
    lms: Lms
    lms_id: str | None
    name: str
    late: bool
    digest: str  # of the files as they came, so that a repair by hand is not undone
    clock: Clock
    order: int  # higher for a later attempt, by the same clock; 0 if unknown
    refused: list[str]


def read_record(folder: Path) -> Record | None:
    try:
        stored = json.loads((folder / RECORD).read_bytes())
        return Record(**stored) if stored.pop("format") == 1 else None
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return None


def write_record(folder: Path, record: Record) -> None:
    write_atomically(folder / RECORD, json.dumps({"format": 1, **asdict(record)}, indent=1))
