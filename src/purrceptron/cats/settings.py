"""What a course with the cat pictures adds to its settings. The grader knows no more."""

from pathlib import Path
from typing import Any

from purrceptron.course import Problem


def has_cats(root: Path) -> bool:
    """Other courses have an lr_utils.py too, of their own."""
    path = root / "lr_utils.py"
    return path.is_file() and b"def find_files(" in path.read_bytes()


def add_cats(c: Any) -> None:
    c.PurrceptronCourse.common_files = ["lr_utils.py"]  # released with every lesson
    c.PurrceptronCourse.data = data_files


def data_files(folder: Path) -> dict[str, bytes]:
    """The set in use, for code that reads it. No check depends on its being there."""
    from purrceptron.cats.chosen import chosen_files

    try:
        return {
            f"datasets/{name}": path.read_bytes() for name, path in chosen_files(folder).items()
        }
    except (OSError, Problem):
        return {}
