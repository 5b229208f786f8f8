"""The course folder, its settings, its lessons and their results."""

from pathlib import Path

from purrceptron.course.files import write_atomically
from purrceptron.course.folder import Course
from purrceptron.course.problem import Problem

__all__ = ["PACKAGE", "PACKAGED", "Course", "Problem", "write_atomically"]

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries a copy of the course. An editable install is the course.
PACKAGED = PACKAGE / "_course" if (PACKAGE / "_course").is_dir() else PACKAGE.parents[1]
