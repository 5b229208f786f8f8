"""What earlier Moodle worksheets showed, and a download or a later worksheet cannot."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path

from purrceptron.course import Course, Problem, write_atomically
from purrceptron.course.collected import Record
from purrceptron.lms.uploads import Upload
from purrceptron.lms.worksheet import Worksheet


@dataclass
class History:
    namesakes: list[str] = field(default_factory=list)  # names that several participants have
    # The grades written so far, by lesson and by the state of the row that they went into.
    exported: dict[str, dict[str, list[float]]] = field(default_factory=dict)
    # By lesson and upload: whether its number is a group's and also some participant's.
    clashes: dict[str, dict[str, bool]] = field(default_factory=dict)

    def learn(self, worksheet: Worksheet, lesson: str, uploads: Iterable[Upload | Record]) -> None:
        self.namesakes = sorted(worksheet.shared_names().union(self.namesakes))
        clashes = self.clashes.setdefault(lesson, {})
        for each in (each for each in uploads if each.lms == "moodle"):
            if worksheet.numbered(each.lms_id):
                clashes[_key(each)] = not worksheet.authors(each.lms_id, each.name)
            else:
                # A worksheet may list a part of the class, so it undoes nothing.
                clashes.setdefault(_key(each), False)

    def clash(self, lesson: str, record: Record) -> bool | None:
        """None until a worksheet has been read for this upload."""
        return self.clashes.get(lesson, {}).get(_key(record))


def _key(upload: Upload | Record) -> str:
    return f"{upload.lms_id} {upload.name}"


def read_history(course: Course) -> History:
    path = _path(course)
    try:
        return History(**json.loads(path.read_bytes()))
    except FileNotFoundError:
        return History()
    except (OSError, ValueError, TypeError) as error:
        raise Problem(
            f"{path} cannot be read ({error}). It holds only notes on earlier worksheets, "
            "so delete it and try again."
        ) from error


def write_history(course: Course, history: History) -> None:
    write_atomically(_path(course), json.dumps(asdict(history)))


def _path(course: Course) -> Path:
    # It holds names and grades, so it lives with the work, which git ignores.
    return course.step("submitted") / ".moodle.json"
