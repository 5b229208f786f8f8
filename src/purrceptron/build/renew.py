"""Bring a folder of copied files up to date, knowing which of them the user has changed."""

import json
import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from purrceptron.course import write_atomically
from purrceptron.course.cells import Cell, Notebook, grade_id, points, role, tags
from purrceptron.course.files import digest_of, files_in, write_files

Files = dict[str, bytes]  # by their paths from a folder
Digests = dict[str, str]


def read_files(folder: Path) -> Files:
    return {name: path.read_bytes() for name, path in files_in(folder).items()}


def fingerprint(name: str, content: bytes) -> str:
    """A digest that stays the same when a notebook is only run and saved."""
    if name.endswith(".ipynb"):
        try:
            return notebook_fingerprint(json.loads(content))
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            pass
    return digest_of(content)


def notebook_fingerprint(notebook: Notebook) -> str:
    def written(cell: Cell) -> list[object]:
        graded = [role(cell), grade_id(cell), points(cell) if grade_id(cell) else 0]
        text = "".join(cell["source"]).replace("\r\n", "\n").rstrip()
        return [cell["cell_type"], text, graded, tags(cell), cell.get("attachments") or {}]

    # Running the last cell adds an empty one.
    cells = [written(cell) for cell in notebook["cells"] if "".join(cell["source"]).strip()]
    kernel = notebook["metadata"].get("kernelspec", {}).get("name", "python3")
    whole = [cells, kernel, notebook["metadata"].get("purrceptron", {})]
    return digest_of(json.dumps(whole, sort_keys=True).encode())


def fingerprints(files: Files) -> Digests:
    return {name: fingerprint(name, content) for name, content in files.items()}


def first_release() -> Digests:
    """The fingerprints of what version 0.1.0 copied, since it kept none."""
    stored: Digests = json.loads(Path(__file__).with_name("first_release.json").read_bytes())
    return stored


@dataclass(frozen=True)
class Renewal:
    """Three versions of some files: as they were copied, as they are, and as we have them now."""

    folder: Path
    fresh: Files
    changed: set[str]  # by us, since they were copied: added, mended or dropped
    edited: set[str]  # by the user
    missing: set[str]  # deleted by the user, and still needed
    behind: set[str]  # neither edited nor fresh, so these are to be written or removed

    @classmethod
    def of(cls, folder: Path, fresh: Files, copied: Digests) -> "Renewal":
        changed, edited, missing, behind = set(), set(), set(), set()
        present = files_in(folder) if copied.keys() - fresh.keys() else {}
        for name in fresh.keys() | (copied.keys() & present.keys()):
            path, was = folder / name, copied.get(name)
            ours = _digests(name, fresh.get(name))
            theirs = _digests(name, path.read_bytes() if path.is_file() else None)
            if was not in ours:
                changed.add(name)
            if ours & theirs:
                continue
            if not os.path.lexists(path) or was in theirs:
                behind.add(name)
            else:
                edited.add(name)
            if was and not os.path.lexists(path):
                missing.add(name)
        return cls(folder, fresh, changed, edited, missing, behind)

    def carry_out(self) -> None:
        written = {name: self.fresh[name] for name in self.behind & self.fresh.keys()}
        replace_files(self.folder, written, self.behind - written.keys())


def _digests(name: str, content: bytes | None) -> set[str]:
    """The workspaces of version 0.1.0 recorded plain digests."""
    return set() if content is None else {fingerprint(name, content), digest_of(content)}


def replace_files(folder: Path, files: Mapping[str, bytes], dropped: set[str]) -> None:
    """All are written before any is moved into place, so a full disk changes nothing.

    The folder itself stays, since a kernel or a shell may be in it.
    """
    is_new = not folder.exists()
    draft = folder.with_name(f".{folder.name}.renewing") if is_new else folder / ".renewing"
    shutil.rmtree(draft, ignore_errors=True)
    try:
        write_files(files, draft)
        if is_new and files:
            draft.rename(folder)
            return
        for name in dropped:
            (folder / name).unlink(missing_ok=True)
        for name in sorted(files):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).replace(folder / name)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


@dataclass
class Record:
    """The fingerprints of what was copied into a course or a workspace, by path."""

    path: Path
    digests: Digests
    is_dry_run: bool = False

    @classmethod
    def read(cls, path: Path) -> "Record":
        """Raises ValueError if it is damaged."""
        stored = json.loads(path.read_bytes())
        if not isinstance(stored, dict) or not all(isinstance(v, str) for v in stored.values()):
            raise ValueError("it is not a table of digests")
        return cls(path, stored)

    def under(self, prefix: str) -> Digests:
        inside = (name for name in self.digests if name.startswith(prefix))
        return {name.removeprefix(prefix): self.digests[name] for name in inside}

    def renew(self, prefix: str, renewal: Renewal) -> None:
        """The record is written last, so a run that was killed is finished by the next one."""
        if self.is_dry_run:
            return
        renewal.carry_out()
        kept = {n: d for n, d in self.digests.items() if not (prefix and n.startswith(prefix))}
        fresh = {prefix + name: digest for name, digest in fingerprints(renewal.fresh).items()}
        if kept | fresh != self.digests or not self.path.exists():
            self.digests = kept | fresh
            self.save()

    def save(self) -> None:
        write_atomically(self.path, json.dumps(self.digests, indent=1, sort_keys=True) + "\n")
