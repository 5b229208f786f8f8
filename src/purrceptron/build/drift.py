"""Is the committed release what the source would build?"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from purrceptron.build.release import GUIDE
from purrceptron.course.master import digest_of, is_litter
from purrceptron.selfcheck.compare import faults
from purrceptron.selfcheck.lesson import FILE, Lesson
from purrceptron.selfcheck.plain import decode


def drift(folder: Path, lesson: Lesson, files: dict[str, bytes]) -> Iterator[str]:
    paths = [path.relative_to(folder) for path in folder.rglob("*") if path.is_file()]
    present = {path.as_posix() for path in paths if not is_litter(path)}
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
            return _same_key(Lesson.read(path.parent), lesson)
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


def _same_key(old: Lesson, new: Lesson) -> bool:
    def frame(lesson: Lesson) -> list[Any]:
        hints = [[list(m[:2]) for m in task.key.mistakes] for task in lesson.tasks if task.key]
        tests = [task.tests for task in lesson.tasks]
        return [lesson.source_digest, lesson.variables, _masked(lesson.notebook), tests, hints]

    keys = [(a.key, b.key) for a, b in zip(old.tasks, new.tasks, strict=True) if a.key and b.key]
    return frame(old) == frame(new) and not any(
        faults(decode(stored), decode(fresh), ours)
        for theirs, ours in keys
        for stored, fresh in zip(theirs.expected, ours.expected, strict=True)
    )
