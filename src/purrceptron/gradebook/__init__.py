"""nbgrader's gradebook. nbgrader takes seconds to import, so little here does that."""

from purrceptron.gradebook.book import open_gradebook
from purrceptron.gradebook.cells import register
from purrceptron.gradebook.grades import record, stamp
from purrceptron.gradebook.lateness import save_penalties
from purrceptron.gradebook.review import release, with_marks_to_review

__all__ = [
    "open_gradebook",
    "record",
    "register",
    "release",
    "save_penalties",
    "stamp",
    "with_marks_to_review",
]
