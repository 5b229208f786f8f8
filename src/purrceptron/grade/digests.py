"""Submissions' digests, remembered for as long as the file system shows no change to them."""

import hashlib
import json
import os
import time
from contextlib import suppress
from pathlib import Path

from purrceptron.course import Course, write_atomically
from purrceptron.grade.exam import code_digest
from purrceptron.recover.submission import MAX_FILES, Submission, read_submission

_SETTLED_NS = 2 * 10**9  # a file younger than this could change again within one tick of its clock


class Digests:
    """Only a cache: whatever is missing from it is read and hashed again."""

    def __init__(self, course: Course, lesson: str) -> None:
        self.course, self.lesson = course, lesson
        self.path = course.private(f"digests-{lesson}.json")
        self.known: dict[str, list[str]] = {}
        with suppress(OSError, ValueError, TypeError):
            self.known = dict(json.loads(self.path.read_bytes()))

    def recall(self, student: str) -> tuple[str, str] | None:
        """The digest and the timestamp, if nothing in the folder has been touched since."""
        match self.known.get(student):
            case [state, digest, timestamp] if state == _state(self._folder(student)):
                return digest, timestamp
        return None

    def read(self, student: str) -> Submission:
        state = _state(self._folder(student))
        submission = read_submission(self._folder(student), student)
        if state:
            self.known[student] = [state, submission.digests, submission.timestamp]
        return submission

    def of(self, student: str) -> str:
        recalled = self.recall(student)
        return recalled[0] if recalled else self.read(student).digests

    def save(self) -> None:
        with suppress(OSError):
            write_atomically(self.path, json.dumps(self.known))

    def _folder(self, student: str) -> Path:
        return self.course.submitted(student, self.lesson)


def _state(folder: Path) -> str:
    """Empty where it cannot be trusted. No program can set a file's change time back."""
    if os.name != "posix" or folder.is_symlink():
        return ""
    paths = [str(folder.parent), str(folder)]
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        paths += [os.path.join(parent, name) for name in folders + files]
        if len(paths) > MAX_FILES:
            return ""
    stats = [(path, os.lstat(path)) for path in paths]
    if any(time.time_ns() - each.st_ctime_ns < _SETTLED_NS for _, each in stats):
        return ""
    facts = [(path, each.st_ino, each.st_size, each.st_ctime_ns) for path, each in stats]
    return hashlib.sha256(ascii([code_digest(), facts]).encode()).hexdigest()[:32]
