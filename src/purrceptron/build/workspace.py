"""Keep a workspace's lessons up to date, around the student's work."""

import itertools
import os
from collections.abc import Iterator
from pathlib import Path

from purrceptron.build.renew import (
    Files,
    Record,
    Renewal,
    fingerprint,
    first_release,
    notebook_fingerprint,
)
from purrceptron.recover.identify import lessons_in

RECORD = ".copied.json"
WELCOME = "Welcome.ipynb"
_UPDATED = "_updated"


def workspace_for(here: Path) -> Path:
    """The workspace that we are in, or else the default one."""
    inside = (each for each in (here, *here.parents) if (each / RECORD).is_file())
    return next(inside, here / "workspace")


def read_record(workspace: Path) -> Record:
    try:
        return Record.read(workspace / RECORD)
    except (OSError, ValueError):  # then every file that is not ours counts as work
        return Record(workspace / RECORD, {})


def renew_lesson(record: Record, name: str, fresh: Files, is_named: bool) -> str | None:
    """Says what it did. Where the mends and the work would clash, it makes a second folder."""
    workspace = record.path.parent
    if not os.path.lexists(workspace / name):
        said = "Restored" if record.under(f"{name}/") else "Added"
        record.renew(f"{name}/", Renewal.of(workspace / name, fresh, {}))
        return f"{said} {name}."

    def is_known(folder: str) -> bool:
        return os.path.lexists(workspace / folder) or bool(record.under(f"{folder}/"))

    copies = [_renewal(record, each, fresh) for each in itertools.takewhile(is_known, _names(name))]
    present = [each for each in copies if os.path.lexists(each.folder)]
    fitting = [each for each in present if not _clashes(each)]
    if fitting:
        renewal = min(fitting, key=lambda each: bool(each.changed))
        record.renew(f"{renewal.folder.name}/", renewal)
        if renewal.changed & renewal.behind:
            return f"Updated {renewal.folder.name}."
        restored = ", ".join(sorted(renewal.behind))
        return f"Restored {restored} in {renewal.folder.name}." if restored else None
    if any(not each.changed for each in copies) and not is_named:
        return None  # this version was put beside the work before, and the student removed it
    beside = next(each for each in _names(name) if not os.path.lexists(workspace / each))
    record.renew(f"{beside}/", Renewal.of(workspace / beside, fresh, {}))
    return f"Kept {name}, which holds your work. The newer lesson is beside it, in {beside}."


def _names(lesson: str) -> Iterator[str]:
    yield from (lesson, lesson + _UPDATED)
    yield from (f"{lesson}{_UPDATED}_{number}" for number in itertools.count(2))


def is_spare(notebook: Path) -> bool:
    """Whether it was put beside the student's work, and not yet begun."""
    folder = notebook.resolve().parent
    copied = read_record(folder.parent).digests.get(f"{folder.name}/{notebook.name}")
    return _UPDATED in folder.name and copied == fingerprint(notebook.name, notebook.read_bytes())


def _renewal(record: Record, name: str, fresh: Files) -> Renewal:
    folder, copied = record.path.parent / name, record.under(f"{name}/")
    # Version 0.1.0 recorded a notebook's bytes, which saving changes. Its cells are also here.
    for lesson in lessons_in([folder]):
        for title, notebook in lesson.notebooks.items():
            path, given = folder / f"{title}.ipynb", notebook_fingerprint(notebook)
            is_untouched = path.is_file() and fingerprint(path.name, path.read_bytes()) == given
            if is_untouched or path.name not in copied:
                copied[path.name] = given
    return Renewal.of(folder, fresh, copied)


def _clashes(renewal: Renewal) -> bool:
    if not renewal.folder.is_dir() or renewal.changed & renewal.edited:
        return True
    # A renamed or copied notebook needs the files that came with it, too.
    notebooks = {path.name for path in renewal.folder.glob("[!.]*.ipynb")}
    others = notebooks - renewal.fresh.keys() - renewal.behind
    return bool(others) and any(n.endswith(".ipynb") for n in renewal.changed & renewal.behind)


def renew_welcome(record: Record, content: bytes) -> None:
    """One with the student's notes in it stays."""
    for copied in (record.digests.get(WELCOME, ""), first_release()[WELCOME]):
        renewal = Renewal.of(record.path.parent, {WELCOME: content}, {WELCOME: copied})
        if not renewal.edited:
            record.renew("", renewal)
            return
