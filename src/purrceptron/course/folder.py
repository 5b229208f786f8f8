"""The course folder: where things are, who may write there, and how a file is written safely."""

import os
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from traitlets.config import Config


class Problem(Exception):
    """Bad usage or input. The message names the cause and the next step."""


@dataclass(frozen=True)
class Course:
    root: Path

    @classmethod
    def here(cls) -> "Course":
        root = Path.cwd()
        if not (root / "source").is_dir() or not (root / "nbgrader_config.py").is_file():
            raise Problem(
                f"{root} is not a course folder: it needs source/ and nbgrader_config.py. "
                "Change to your course folder, or make one with `purrceptron init DIR`."
            )
        return cls(root)

    def source(self, lesson: str) -> Path:
        return self.root / "source" / lesson

    def release(self, lesson: str) -> Path:
        return self.root / "release" / lesson

    def submitted(self, student: str, lesson: str) -> Path:
        return self.root / "submitted" / student / lesson

    def autograded(self, student: str, lesson: str) -> Path:
        return self.root / "autograded" / student / lesson

    def feedback(self, student: str, lesson: str) -> Path:
        return self.root / "feedback" / student / lesson

    def lessons(self, wanted: Sequence[str] = ()) -> list[str]:
        """Every lesson, or those asked for by name, by folder or by number."""
        folders = (self.root / "source").iterdir()
        known = sorted(f.name for f in folders if f.name[0] != "." and any(f.glob("*.ipynb")))
        return list(dict.fromkeys(_lesson_called(name, known) for name in wanted)) or known

    def students(self, lesson: str) -> list[str]:
        """Those with a folder for this lesson in submitted/."""
        submitted = self.root / "submitted"
        names = sorted(os.listdir(submitted)) if submitted.is_dir() else []
        return [name for name in names if os.path.lexists(submitted / name / lesson)]

    def config(self) -> "Config":
        """The settings of nbgrader_config.py, read without importing nbgrader."""
        from traitlets.config.loader import PyFileConfigLoader

        try:
            loader = PyFileConfigLoader("nbgrader_config.py", str(self.root))
            config: Config = loader.load_config()
        except Exception as error:
            raise Problem(f"nbgrader_config.py does not run: {error!r}. Mend it.") from error
        return config

    def private(self, name: str) -> Path:
        """A git-ignored place for what belongs to this folder alone."""
        folder = self.root / ".purrceptron"
        folder.mkdir(mode=0o700, exist_ok=True)
        return folder / name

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


def _lesson_called(name: str, known: list[str]) -> str:
    name = Path(name).name.removesuffix(".ipynb")
    numbered = [each for each in known if each.split("_")[0].lstrip("0") == name.lstrip("0")]
    if name in known:
        return name
    if len(numbered) == 1:
        return numbered[0]
    raise Problem(f"There is no lesson called {name!r}. Choose from: {', '.join(known)}.")


def write_atomically(path: Path, content: str | bytes) -> None:
    """Leave either the old file or the new one, whenever the process is killed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.part")
    try:
        draft.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
        draft.replace(path)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise
