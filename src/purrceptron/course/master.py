"""A lesson as its author keeps it in source/: the notebook, checks.py and the files beside them."""

import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from purrceptron.course import Course, Problem
from purrceptron.course.cells import Cell, grade_id, role, sources
from purrceptron.course.statements import Statement, needed, statements_of
from purrceptron.selfcheck.lesson import Lesson

INSTRUCTOR_ONLY = "instructor-only"


@dataclass(frozen=True)
class Master:
    name: str
    notebook: dict[str, Any]
    checks: str
    files: dict[str, bytes]  # released beside the notebook

    @property
    def cells(self) -> list[Cell]:
        return list(self.notebook["cells"])

    @property
    def solutions(self) -> dict[str, str]:
        return {grade_id(cell): cell["source"] for cell in self.cells if role(cell) == "solution"}

    @property
    def statements(self) -> list[Statement]:
        return statements_of(sources(self.cells, "setup", "solution", "code"))

    @property
    def borrow(self) -> dict[str, Any]:
        """Which of another lesson's functions it gives as a module, if any."""
        return dict(self.notebook["metadata"].get("purrceptron", {}).get("borrow", {}))

    def digest(self) -> str:
        """Changes whenever the release would. Outputs and line endings do not count."""
        cells = [(c["cell_type"], c["source"], c["metadata"].get("nbgrader")) for c in self.cells]
        files = {name: digest_of(content) for name, content in self.files.items()}
        return digest_of(json.dumps([cells, self.checks, files], sort_keys=True).encode())


def digest_of(content: bytes) -> str:
    # Git may check text out with either line ending.
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:32]


def read_master(course: Course, lesson: str) -> Master:
    folder = course.source(lesson)
    notebook = _read_notebook(folder / f"{lesson}.ipynb")
    files = {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in sorted(folder.rglob("*"))
        if path.is_file() and not is_litter(path.relative_to(folder))
    }
    del files[f"{lesson}.ipynb"]
    if others := [name for name in files if name.endswith(".ipynb")]:
        raise Problem(f"{folder / others[0]} would be released whole. Move it out of the lesson.")
    checks = files.pop("checks.py", b"").decode("utf-8-sig", "replace").replace("\r\n", "\n")
    if not (course.root / "lr_utils.py").is_file():
        raise Problem(
            f"{course.root} lacks lr_utils.py. Copy it from a new `purrceptron init DIR`."
        )
    files["lr_utils.py"] = (course.root / "lr_utils.py").read_bytes()
    master = Master(lesson, notebook, checks, files)
    if borrow := master.borrow:
        files[f"{borrow['module']}.py"] = _module(course, borrow["lesson"], borrow["names"])
    return master


def released(course: Course, master: Master) -> Lesson:
    """The master's release, which must be up to date."""
    cure = f"Run `purrceptron build {master.name}` first."
    try:
        lesson = Lesson.read(course.release(master.name))
    except (OSError, ValueError, KeyError, TypeError):
        raise Problem(f"{master.name} has no release. {cure}") from None
    if lesson.source_digest != master.digest():
        raise Problem(f"The release of {master.name} is stale: its source has changed. {cure}")
    return lesson


def is_litter(path: Path) -> bool:
    return any(part[0] == "." or part == "__pycache__" for part in path.parts)


def _read_notebook(path: Path) -> dict[str, Any]:
    try:
        notebook: dict[str, Any] = json.loads(path.read_bytes())
        notebook["metadata"] = dict(notebook["metadata"])
        notebook["cells"] = [
            {**cell, "source": "".join(cell["source"]).replace("\r\n", "\n")}
            for cell in notebook["cells"]
            if INSTRUCTOR_ONLY not in cell["metadata"].get("tags", [])
        ]
    except FileNotFoundError:
        raise Problem(f"{path} is missing. A lesson's notebook has its folder's name.") from None
    except (ValueError, KeyError, TypeError) as error:
        raise Problem(f"{path} is not a notebook ({error}). Restore it, or save it anew.") from None
    return notebook


def _module(course: Course, lesson: str, names: list[str]) -> bytes:
    """Another lesson's functions as a module, so that each solution has one home."""
    cells = _read_notebook(course.source(lesson) / f"{lesson}.ipynb")["cells"]
    chosen = needed(statements_of(sources(cells, "setup", "solution")), names)
    if missing := set(names).difference(*(each.binds for each in chosen)):
        raise Problem(f"{lesson} does not define {', '.join(sorted(missing))}. Mend `borrow`.")
    pieces = ["\n".join(each.cell.split("\n")[n - 1] for n in each.lines) for each in chosen]
    code = re.sub(r"(?m)^[ \t]*###.*\n?", "", "\n\n\n".join(pieces))
    return f'"""The building blocks of {lesson}, solved."""\n\n{code}\n'.encode()
