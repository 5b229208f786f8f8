"""What earlier Moodle worksheets showed, and a download or a later worksheet cannot."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from purrceptron.course import Course, Problem, write_atomically


@dataclass
class History:
    namesakes: list[str] = field(default_factory=list)  # names that several participants have
    # The grades written so far, by lesson and by the state of the row that they went into.
    exported: dict[str, dict[str, list[float]]] = field(default_factory=dict)

    def add_namesakes(self, names: set[str]) -> None:
        self.namesakes = sorted(names.union(self.namesakes))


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
