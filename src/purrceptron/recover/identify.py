"""Tell which released notebook a student's is, by its content."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from purrceptron.course import Course
from purrceptron.course.cells import defined_in, grade_id, role
from purrceptron.recover.reader import StudentNotebook
from purrceptron.selfcheck.lesson import Lesson

_ASSIGNED = re.compile(r"(?m)^[ \t]*(?:def +|class +|(?=\w+ *=))(\w+)")
_TELLING = 40  # characters; shorter text is the same in many notebooks


@dataclass(frozen=True)
class Likeness:
    """What a released notebook can be known by."""

    lesson: str
    notebook: str
    signs: frozenset[str]  # the graded cells' IDs, the names to define, and the tests' text
    texts: frozenset[str]  # of all its longer cells


def likenesses(lesson: Lesson) -> list[Likeness]:
    found = []
    for name, notebook in lesson.notebooks.items():
        signs = set()
        for cell in notebook["cells"]:
            if role(cell) in ("solution", "test", "answer", "task"):
                signs.add(grade_id(cell))
            if role(cell) == "solution":
                signs.update(defined_in(cell["source"]))
            if role(cell) == "test":
                signs.add(cell["source"].strip())
        texts = (cell["source"].strip() for cell in notebook["cells"])
        telling = frozenset(text for text in texts if len(text) > _TELLING)
        found.append(Likeness(lesson.name, name, frozenset(signs - {""}), telling))
    return found


def lessons_in(folders: Iterable[Path]) -> list[Lesson]:
    """Those of the folders that hold a whole release."""
    found = []
    for folder in folders:
        try:
            found.append(Lesson.read(folder))
        except (OSError, ValueError, KeyError, TypeError):
            continue
    return found


def likenesses_in(course: Course) -> list[Likeness]:
    lessons = lessons_in(map(course.release, course.lessons()))
    return [each for lesson in lessons for each in likenesses(lesson)]


def identify(
    notebook: StudentNotebook, filename: str, known: Iterable[Likeness], expected: str = ""
) -> Likeness | None:
    """Where two fit as well, the `expected` lesson's wins."""
    texts = {cell.source.strip() for cell in notebook.cells}
    signs = texts | {cell.grade_id for cell in notebook.cells}
    signs.update(_ASSIGNED.findall("\n".join(cell.source for cell in notebook.cells)))
    stem = PurePosixPath(filename).stem

    def is_named(each: Likeness) -> bool:
        return each.notebook == stem and each.lesson == expected

    def fit(each: Likeness) -> int:
        shared_signs, shared_texts = len(each.signs & signs), len(each.texts & texts)
        # All notebooks may share a header, so a little common text says nothing.
        is_related = shared_signs or 2 * shared_texts > len(each.texts)
        if not each.signs and is_named(each):
            return shared_texts + 1  # it has nothing to be known by, and nothing to grade
        return shared_signs + shared_texts if is_related else 0

    def rank(each: Likeness) -> tuple[float, bool, bool]:
        # Metadata and names can be wrong, but less often than two notebooks are alike.
        weight = 2 if is_named(each) or each.lesson == notebook.lesson else 1
        return weight * fit(each), each.lesson == expected, is_named(each)

    best = max(known, key=rank, default=None)
    return best if best and (fit(best) or best.lesson == notebook.lesson) else None
