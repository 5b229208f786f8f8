"""The course folder: where things are, and who may write there."""

import glob
import os
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from purrceptron.course.files import write_atomically
from purrceptron.course.problem import Problem
from purrceptron.course.settings import CONFIG, directory_settings, load_config

if TYPE_CHECKING:
    from traitlets.config import Config

STEPS = ("source", "release", "submitted", "autograded", "feedback")
PRIVATE = ".purrceptron"
_ANY = "\0"  # stands for a name in a path, since no path holds it


@dataclass(frozen=True)
class Course:
    root: Path  # where nbgrader_config.py is
    given_config: "Config | None" = None  # from one of nbgrader's commands, with its options

    @classmethod
    def here(cls) -> "Course":
        course = cls(Path.cwd())
        if not (course.root / CONFIG).is_file():
            if above := [each for each in course.root.parents if (each / CONFIG).is_file()]:
                raise Problem(f"{course.root} is inside a course. Change to {above[0]}.")
            raise Problem(
                f"{course.root} is not a course folder: it needs source/ and {CONFIG}. "
                "Change to your course folder, or make one with `purrceptron init DIR`."
            )
        if not course.step("source").is_dir():
            raise Problem(
                f"There is no folder {course.step('source')}. Make it, or mend "
                f"c.CourseDirectory in {CONFIG}."
            )
        return course

    @cached_property
    def config(self) -> "Config":
        return load_config(self.root) if self.given_config is None else self.given_config

    @cached_property
    def settings(self) -> dict[str, Any]:
        """Those of c.CourseDirectory."""
        return directory_settings(self.config)

    @cached_property
    def base(self) -> Path:
        """What nbgrader calls the root. It is our root, unless the settings move it."""
        return self.root / str(self.settings["root"])

    @property
    def gradebook_file(self) -> Path | None:
        """None for a database server."""
        url = self.settings["db_url"] or f"sqlite:///{self.base / 'gradebook.db'}"
        scheme, _, path = url.partition(":///")
        return self.root / path if scheme.startswith("sqlite") else None

    @property
    def db_url(self) -> str:
        file = self.gradebook_file
        return f"sqlite:///{file}" if file else str(self.settings["db_url"])

    def place(self, step: str, student: str, lesson: str) -> Path:
        structure: str = self.settings["directory_structure"]
        folder = self.settings[f"{step}_directory"]
        return self.base / structure.format(
            nbgrader_step=folder, student_id=student, assignment_id=lesson
        )

    def step(self, step: str) -> Path:
        """The folder that holds one of STEPS for the whole class."""
        return self.place(step, ".", ".")

    def source(self, lesson: str) -> Path:
        return self.place("source", ".", lesson)

    def release(self, lesson: str) -> Path:
        return self.place("release", ".", lesson)

    def submitted(self, student: str, lesson: str) -> Path:
        return self.place("submitted", student, lesson)

    def autograded(self, student: str, lesson: str) -> Path:
        return self.place("autograded", student, lesson)

    def feedback(self, student: str, lesson: str) -> Path:
        return self.place("feedback", student, lesson)

    def lessons(self, wanted: Sequence[str] = ()) -> list[str]:
        """Every lesson, or those asked for by name, by folder or by number."""
        folders = _names_in(self.source(_ANY))
        known = [name for name in folders if any(self.source(name).glob("[!.]*.ipynb"))]
        return list(dict.fromkeys(_lesson_called(name, known) for name in wanted)) or known

    def students(self, lesson: str, wanted: str = "*") -> list[str]:
        """Those with a folder for this lesson in submitted/, or those of an id or a pattern."""
        excluded = self.settings["student_id_exclude"].split(",")
        names = [name for name in _names_in(self.submitted(_ANY, lesson)) if name not in excluded]
        is_an_id = wanted != "*" and wanted in names
        return [wanted] if is_an_id else [name for name in names if fnmatchcase(name, wanted)]

    def everyone(self) -> list[str]:
        """Those with a folder in submitted/, for any lesson or for one that was never filled."""
        lessons = self.lessons()
        if self.submitted(_ANY, "x").name == "x":
            lessons.append(".")  # the lessons are inside each student's folder, which may be empty
        names = {name for each in lessons for name in _names_in(self.submitted(_ANY, each))}
        return sorted(name for name in names if not self.submitted(name, ".").is_file())

    def private(self, name: str) -> Path:
        """A git-ignored place for what belongs to this folder alone."""
        folder = self.root / PRIVATE
        folder.mkdir(mode=0o770 if self.settings["groupshared"] else 0o700, exist_ok=True)
        return folder / name

    def has_seed(self) -> bool:
        return (self.root / PRIVATE / "seed").exists()

    def seed(self) -> int:
        """The secret behind the hidden cases, made on first use."""
        path = self.private("seed")
        if not path.exists():
            write_atomically(path, str(secrets.randbits(128)))
        try:
            return abs(int(path.read_bytes()))
        except ValueError:
            raise Problem(f"{path} is damaged. Delete it; everyone is then regraded.") from None

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Keep other runs out. The system lets go of the lock when its holder dies."""
        from filelock import FileLock, Timeout

        if self.settings["groupshared"]:
            os.umask(os.umask(0) & ~0o070)
        lock = FileLock(self.private("lock"))
        try:
            lock.acquire(timeout=0)
        except Timeout:
            raise Problem(
                "Another purrceptron run holds the lock on this course. "
                "Wait until it ends, then run this again."
            ) from None
        try:
            yield
        finally:
            lock.release()


def _names_in(pattern: Path) -> list[str]:
    """The names that make an existing path when they take the place of _ANY."""
    before, _, after = str(pattern).partition(_ANY)
    paths = glob.glob(f"{glob.escape(before)}*{glob.escape(after)}")
    return sorted(path.removeprefix(before).removesuffix(after) for path in paths)


def _lesson_called(name: str, known: list[str]) -> str:
    name = Path(name).name.removesuffix(".ipynb")
    numbered = [each for each in known if each.split("_")[0].lstrip("0") == name.lstrip("0")]
    if name in known:
        return name
    if len(numbered) == 1:
        return numbered[0]
    raise Problem(f"There is no lesson called {name!r}. Choose from: {', '.join(known)}.")
