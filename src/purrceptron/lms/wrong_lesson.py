"""Notice a download that belongs to another lesson, before any of it is stored."""

from collections import Counter
from contextlib import suppress

from purrceptron.course import Course
from purrceptron.lms.extract import extract
from purrceptron.lms.uploads import Upload
from purrceptron.recover.identify import identify, likenesses_in
from purrceptron.recover.reader import Unreadable, read_notebook

_SAMPLE = 15  # uploads, spread over the download


def lesson_it_looks_like(course: Course, lesson: str, uploads: list[Upload]) -> str:
    """That of most students' notebooks. One student's mistake is for the grader to report."""
    known = likenesses_in(course)
    if not any(each.lesson == lesson for each in known):
        return lesson  # it has no release to compare with
    votes: Counter[str] = Counter()
    for upload in uploads[:: len(uploads) // _SAMPLE + 1]:
        theirs = set()
        for name, content in extract(upload.entries).files.items():
            with suppress(Unreadable):
                if found := identify(read_notebook(name, content), name, known, lesson):
                    theirs.add(found.lesson)
        votes.update([lesson] if lesson in theirs else theirs)
    return max([lesson, *votes], key=lambda each: votes[each])
