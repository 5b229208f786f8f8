"""A lesson as its author keeps it in source/: notebooks, checks.py and the files beside them."""

import json
import re
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath
from typing import Any

from purrceptron.course import Course, Problem, write_atomically
from purrceptron.course.cells import Cell, Notebook, grade_id, role, sources, tags
from purrceptron.course.files import digest_of, files_in, is_litter
from purrceptron.course.settings import setting
from purrceptron.course.statements import Statement, needed, statements_of
from purrceptron.selfcheck.lesson import Lesson

INSTRUCTOR_ONLY = "instructor-only"
GLOSSARY = "glossary.md"
# The settings that shape a release.
_SECTIONS = ("ClearSolutions", "ClearHiddenTests", "ClearMarkScheme", "InstantiateTests")


@dataclass(frozen=True)
class Master:
    name: str
    notebooks: dict[str, Notebook]  # by name, each with the course's header and footer
    checks: str
    files: dict[str, bytes]  # released beside the notebooks
    has_autotests: bool
    digest: str  # changes whenever the release would. Outputs and line endings do not count

    @property
    def cells(self) -> list[Cell]:
        return [cell for notebook in self.notebooks.values() for cell in notebook["cells"]]

    @property
    def solutions(self) -> dict[str, str]:
        return {grade_id(cell): cell["source"] for cell in self.cells if role(cell) == "solution"}

    @property
    def statements(self) -> list[Statement]:
        return statements_of(sources(self.cells, "setup", "solution", "code"))

    @property
    def borrowed(self) -> list[dict[str, Any]]:
        """The other lessons whose functions it gives as a module."""
        return _borrowed(self.notebooks)


def read_master(course: Course, lesson: str) -> Master:
    folder = course.source(lesson)
    paths = {
        name: path
        for name, path in files_in(folder).items()
        if not _is_ignored(course, folder, name)
    }
    notebooks = {
        name.removesuffix(".ipynb"): _with_header_and_footer(course, _read_notebook(path))
        for name, path in paths.items()
        if name.endswith(".ipynb") and "/" not in name
    }
    if not notebooks:
        raise Problem(f"{folder} has no notebook that c.CourseDirectory.ignore lets through.")
    # nbgrader leaves out the notebooks of sub-folders, too.
    files = {name: path.read_bytes() for name, path in paths.items() if path.suffix != ".ipynb"}
    checks = ""
    if (path := folder / "checks.py").is_file() and b"purrceptron" in path.read_bytes():
        checks = path.read_text("utf-8-sig", "replace")
        files.pop("checks.py", None)
    for name in setting(course.config, "PurrceptronCourse", "common_files", []):
        files[name] = (course.root / name).read_bytes()
    for borrow in _borrowed(notebooks):
        files[f"{borrow['module']}.py"] = borrowed_module(course, borrow["lesson"], borrow["names"])
    word = setting(course.config, "InstantiateTests", "autotest_delimiter", "AUTOTEST")
    cells = [cell for notebook in notebooks.values() for cell in notebook["cells"]]
    has_autotests = any(word in cell["source"] for cell in cells if cell["cell_type"] == "code")
    if (course.root / GLOSSARY).is_file() and any(f"]({GLOSSARY}" in c["source"] for c in cells):
        files.setdefault(GLOSSARY, (course.root / GLOSSARY).read_bytes())
    master = Master(lesson, notebooks, checks, files, has_autotests, "")
    return replace(master, digest=master_digest(course, master))


def released(course: Course, master: Master) -> Lesson:
    """The master's release, which must be up to date."""
    try:
        lesson = Lesson.read(course.release(master.name))
    except (OSError, ValueError, KeyError, TypeError):
        raise Problem(f"{master.name} has no release. {_build_first(master)}") from None
    if lesson.source_digest != master.digest:
        raise Problem(
            f"The release of {master.name} is stale: its source has changed. {_build_first(master)}"
        )
    return lesson


def save_autotests(course: Course, master: Master) -> None:
    """Keep the tests that the build wrote out, since the release lacks the hidden ones."""
    if master.has_autotests:
        stored = {master.digest: master.notebooks}
        write_atomically(_autotests_file(course, master), json.dumps(stored))


def with_saved_autotests(course: Course, master: Master) -> Master:
    if not master.has_autotests:
        return master
    try:
        stored = json.loads(_autotests_file(course, master).read_bytes())
        return replace(master, notebooks=stored[master.digest])
    except (OSError, ValueError, KeyError):
        raise Problem(f"{master.name} lacks its AUTOTEST tests. {_build_first(master)}") from None


def _autotests_file(course: Course, master: Master) -> Path:
    return course.private(f"autotests-{master.name}.json")


def _build_first(master: Master) -> str:
    return f"Run `purrceptron build {master.name}` first."


def _is_ignored(course: Course, folder: Path, name: str) -> bool:
    """As in nbgrader, a pattern may match the file or any folder above it."""
    path = PurePosixPath(name)
    return any(
        fnmatch(text, pattern)
        for pattern in course.settings["ignore"]
        for each in (path, *path.parents[:-1])
        for text in (each.name, str(each), str(folder / each))
    )


def master_digest(course: Course, master: Master) -> str:
    cells = [(c["cell_type"], c["source"], c["metadata"].get("nbgrader")) for c in master.cells]
    # A new word in the glossary is no reason to grade again.
    files = {n: digest_of(content) for n, content in master.files.items() if n != GLOSSARY}
    parts: list[Any] = [cells, master.checks, files]
    parts += [name for name in master.notebooks if name != master.name]
    parts += [course.config[section] for section in _SECTIONS if course.config[section]]
    if master.has_autotests and (templates := course.base / "autotests.yml").is_file():
        parts.append(digest_of(templates.read_bytes()))
    text = json.dumps(parts, sort_keys=True, default=lambda value: type(value).__name__)
    return digest_of(text.encode())


def _read_notebook(path: Path) -> Notebook:
    try:
        notebook: Notebook = json.loads(path.read_bytes())
        notebook["metadata"] = dict(notebook["metadata"])
        notebook["cells"] = [
            _without_outputs({**cell, "source": "".join(cell["source"]).replace("\r\n", "\n")})
            for cell in notebook["cells"]
            if INSTRUCTOR_ONLY not in tags(cell)
        ]
    except FileNotFoundError:
        raise Problem(f"{path} is missing. Put it back, or mend what names it.") from None
    except (ValueError, KeyError, TypeError) as error:
        raise Problem(f"{path} is not a notebook ({error}). Restore it, or save it anew.") from None
    return notebook


def _without_outputs(cell: Cell) -> Cell:
    return {**cell, "outputs": [], "execution_count": None} if cell["cell_type"] == "code" else cell


def _with_header_and_footer(course: Course, notebook: Notebook) -> Notebook:
    def cells(which: str) -> list[Cell]:
        name = setting(course.config, "IncludeHeaderFooter", which, "")
        return list(_read_notebook(course.base / name)["cells"]) if name else []

    return {**notebook, "cells": [*cells("header"), *notebook["cells"], *cells("footer")]}


def _borrowed(notebooks: dict[str, Notebook]) -> list[dict[str, Any]]:
    ours = (each["metadata"].get("purrceptron", {}) for each in notebooks.values())
    return [each["borrow"] for each in ours if "borrow" in each]


def borrowed_module(course: Course, lesson: str, names: list[str]) -> bytes:
    """Another lesson's functions as a module, so that each solution has one home."""
    paths = [path for path in course.source(lesson).glob("*.ipynb") if not is_litter(path.name)]
    cells = [cell for path in sorted(paths) for cell in _read_notebook(path)["cells"]]
    chosen = needed(statements_of(sources(cells, "setup", "solution")), names)
    if missing := set(names).difference(*(each.binds for each in chosen)):
        raise Problem(f"{lesson} does not define {', '.join(sorted(missing))}. Mend `borrow`.")
    pieces = ["\n".join(each.cell.split("\n")[n - 1] for n in each.lines) for each in chosen]
    code = re.sub(r"(?m)^[ \t]*###.*\n?", "", "\n\n\n".join(pieces))
    return f'"""The building blocks of {lesson}, solved."""\n\n{code}\n'.encode()
