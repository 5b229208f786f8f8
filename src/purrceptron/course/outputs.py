"""Keep a command's output away from a course's own data, however its path is spelled or linked."""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from purrceptron.course.files import write_atomically
from purrceptron.course.folder import PRIVATE, STEPS, Course
from purrceptron.course.problem import Problem
from purrceptron.course.settings import CONFIG

_OWN = (PRIVATE, CONFIG, "datasets", ".git", ".gitignore")
# No table of grades has such a name, in this course or in any other.
_NEVER = (".db", ".ipynb", ".py", ".json", ".h5", ".yml", ".yaml", ".zip", ".html")
_SQLITE = b"SQLite format 3\0"


def require_outside(course: Course, path: Path) -> None:
    target = path.resolve()
    for own in _own_places(course):
        if any(_is_same(each, own) for each in (target, *target.parents)):
            raise Problem(
                f"{path} is part of the course's own data ({own.name}), which is never "
                "replaced. Choose another path; nothing was changed."
            )


def require_replaceable(course: Course, output: Path) -> None:
    """For a table of grades."""
    require_outside(course, output)
    if not output.exists():
        return
    if not output.is_file():
        raise Problem(f"{output} is not an ordinary file. Choose another --output.")
    with output.open("rb") as file:
        is_gradebook = file.read(len(_SQLITE)) == _SQLITE
    if is_gradebook or output.resolve().suffix.lower() in _NEVER:
        raise Problem(f"{output} is not a table of grades, so it stays. Choose another --output.")


def _own_places(course: Course) -> Iterator[Path]:
    yield from (course.root / name for name in _OWN)
    if gradebook := course.gradebook_file:
        endings = ("", "-journal", "-wal", "-shm")
        yield from (gradebook.with_name(gradebook.name + ending) for ending in endings)
    yield from map(course.step, STEPS)
    for lesson in course.lessons():
        # A lesson may be a link to a folder elsewhere, or hold links to files elsewhere.
        yield from (course.place(step, ".", lesson) for step in STEPS)
        yield from filter(Path.is_symlink, course.source(lesson).rglob("*"))


def _is_same(path: Path, own: Path) -> bool:
    if path.exists() and own.exists():
        return os.path.samefile(path, own)
    return str(path).casefold() == str(own.resolve()).casefold()


def keep_out_of_git(course: Course, *paths: Path) -> None:
    """Add what names students, or holds secrets, to the .gitignore of a course that uses git."""
    listing, root = course.root / ".gitignore", course.root.resolve()
    if not (listing.exists() or any((each / ".git").exists() for each in (root, *root.parents))):
        return
    text = listing.read_text("utf-8", "surrogateescape") if listing.exists() else ""
    patterns = [line.strip().strip("/") for line in text.splitlines()]

    def is_listed(path: Path) -> bool:
        return any(
            fnmatchcase(path.as_posix(), each) and each.count("/") == len(path.parts) - 1
            for each in patterns
        )

    inside = [p.resolve().relative_to(root) for p in paths if p.resolve().is_relative_to(root)]
    new = [path for path in inside if not is_listed(path)]
    if new:
        lines = [re.sub(r"[\[\]*?\\]", r"\\\g<0>", f"/{path.as_posix()}") for path in new]
        whole = "\n".join([*text.splitlines(), *lines, ""])
        write_atomically(listing, whole.encode(errors="surrogateescape"))
