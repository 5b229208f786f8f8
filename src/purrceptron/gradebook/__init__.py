"""nbgrader's gradebook. Importing this imports nbgrader, which takes seconds."""

from purrceptron.gradebook.book import open_gradebook
from purrceptron.gradebook.cells import register
from purrceptron.gradebook.grades import record, recorded, stamp
from purrceptron.gradebook.lateness import apply_late_penalties

__all__ = ["apply_late_penalties", "open_gradebook", "record", "recorded", "register", "stamp"]
