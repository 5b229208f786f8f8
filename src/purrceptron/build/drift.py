"""Is the committed release what the source would build?"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from purrceptron.build.guide import GUIDE
from purrceptron.course.files import digest_of, files_in
from purrceptron.selfcheck.compare import faults
from purrceptron.selfcheck.lesson import FILE, Lesson
from purrceptron.selfcheck.plain import decode


def drift(folder: Path, lesson: Lesson, files: dict[str, bytes]) -> Iterator[str]:
    present = set(files_in(folder))
    for name in sorted(present | set(files)):
        if name not in files:
            why = "does not come from the source"
        elif name not in present:
            why = "is missing"
        elif not _same(folder / name, files[name], lesson):
            why = "differs from what the source builds"
        else:
            continue
        yield f"The release is stale: {name} {why}. Run `purrceptron build {lesson.name}`."


def _same(path: Path, fresh: bytes, lesson: Lesson) -> bool:
    # Computed numbers differ in their last digits from one machine to another.
    try:
        if path.name == FILE:
            return _same_lesson(Lesson.read(path.parent), lesson)
        if path.suffix == ".ipynb":
            return _masked(json.loads(path.read_bytes())) == _masked(json.loads(fresh))
    except (ValueError, KeyError, TypeError):
        return False
    return digest_of(path.read_bytes()) == digest_of(fresh)


def _masked(notebook: dict[str, Any]) -> list[Any]:
    cells = []
    for cell in notebook["cells"]:
        source = "".join(cell["source"])
        if cell["id"].endswith(GUIDE):
            source = re.sub(r"[-+\d.e\s]", "", source)
        cells.append({**cell, "source": source})
    return cells


def _same_lesson(old: Lesson, new: Lesson) -> bool:
    def frame(lesson: Lesson) -> list[Any]:
        checks = [each.check for each in lesson.exercises if each.check]
        hints = [[list(mistake[:2]) for mistake in check.mistakes] for check in checks]
        tests = [each.tests for each in lesson.exercises]
        notebooks = {name: _masked(notebook) for name, notebook in lesson.notebooks.items()}
        # What the master needs is measured, and so differs from one machine to another.
        limits = {name: value for name, value in lesson.limits.items() if name not in needs}
        return [lesson.source_digest, lesson.variables, notebooks, tests, hints, limits]

    needs = old.needs | new.needs
    pairs = zip(old.exercises, new.exercises, strict=True)
    return frame(old) == frame(new) and not any(
        faults(decode(stored), decode(fresh), ours)
        for theirs, ours in ((a.check, b.check) for a, b in pairs if a.check and b.check)
        for stored, fresh in zip(theirs.expected, ours.expected, strict=True)
    )
