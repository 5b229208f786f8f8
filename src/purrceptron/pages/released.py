"""A lesson's release, read once for all the pages that need it."""

from functools import lru_cache
from pathlib import Path

from purrceptron.course import Course
from purrceptron.recover.identify import lessons_in
from purrceptron.selfcheck.lesson import FILE, Lesson


def release_of(course: Course, lesson: str) -> Lesson | None:
    """None unless it has a whole one. The desk stays open while lessons are built again."""
    folder = course.release(lesson)
    try:
        return _read(folder, (folder / FILE).read_bytes())
    except OSError:
        return None


@lru_cache(maxsize=4)
def _read(folder: Path, content: bytes) -> Lesson | None:
    """`content` is only for the cache to go by."""
    return next(iter(lessons_in([folder])), None)
