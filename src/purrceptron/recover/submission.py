"""Read a student's folder as bytes. Nothing in it is followed, opened as an archive or changed."""

import functools
import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from purrceptron.course.files import is_litter
from purrceptron.selfcheck.lesson import FILE

# For one student and lesson. `collect` keeps to the same limits.
MAX_MEGABYTES, MAX_FILES, MAX_DEPTH = 200, 2000, 20
REFUSALS = "not_collected.txt"  # where `collect` lists what it would not unpack
TIMESTAMP, SECRET = "timestamp.txt", "submission_secret.txt"  # both from nbgrader's exchange


@dataclass(frozen=True)
class Submission:
    student: str
    files: dict[str, bytes]
    refused: dict[str, str]  # what was not read, and why
    timestamp: str

    @functools.cached_property
    def digest(self) -> str:
        """As format 1 has it, which stored marks rest on: with only the start of other files."""
        order = sorted(self.files, key=lambda name: (name.count("/"), name.split("/")))
        files = {name: _as_in_format_1(name, self.files[name]) for name in order}
        return _digest((self.refused, self.timestamp), files)

    @functools.cached_property
    def work_digest(self) -> str:
        """Of every byte, and the same whenever it was handed in."""
        return _digest(self.refused, self.files)

    @property
    def digests(self) -> str:
        return self.digest + self.work_digest


def _as_in_format_1(name: str, content: bytes) -> bytes:
    start = content[:256].lstrip(b"\xef\xbb\xbf\xff\xfe\x00 \t\r\n")
    return content if name.lower().endswith(".ipynb") or start.startswith(b"{") else content[:1000]


def _digest(facts: object, files: dict[str, bytes]) -> str:
    hashed = hashlib.sha256(ascii(facts).encode())
    for name, content in files.items():
        hashed.update(ascii((name, len(content))).encode())
        hashed.update(content)
    return hashed.hexdigest()[:32]


def read_submission(folder: Path, student: str) -> Submission:
    """Raises OSError if the machine cannot read it."""
    files: dict[str, bytes] = {}
    refused: dict[str, str] = {}
    own = [folder, folder.parent] if folder.parent.name == student else [folder]
    if any(map(Path.is_symlink, own)) or not folder.is_dir():
        why = "is a symbolic link or a file, where a folder belongs"
        return Submission(student, {}, {folder.name: why}, "")
    queue, count, room = [""], 0, MAX_MEGABYTES * 2**20
    for prefix in queue:
        for entry in sorted(os.scandir(folder / prefix), key=_notebooks_first):
            name = prefix + entry.name
            if is_litter(entry.name) or entry.name in (SECRET, FILE):
                continue
            # Twice, since folders count too.
            if (count := count + 1) > 2 * MAX_FILES:
                refused[prefix or "The folder"] = f"goes past the limit of {MAX_FILES} files"
                break
            if entry.is_symlink():
                refused[name] = "is a symbolic link, which is never followed"
            elif entry.is_dir() and name.count("/") < MAX_DEPTH:
                queue.append(name + "/")
            elif not entry.is_file():
                refused[name] = f"is not a plain file, or lies more than {MAX_DEPTH} folders deep"
            elif entry.stat().st_size > room:
                refused[name] = f"goes past the limit of {MAX_MEGABYTES} MB"
            else:
                files[name] = Path(entry).read_bytes()
                room -= len(files[name])
    if reasons := " ".join(files.pop(REFUSALS, b"")[:1000].decode(errors="replace").split()):
        refused["An upload"] = f"was refused when it was collected: {reasons.rstrip('.')}"
    timestamp = files.pop(TIMESTAMP, b"")[:1000].decode("utf-8-sig", "replace").strip()
    return Submission(student, files, refused, timestamp)


def _notebooks_first(entry: os.DirEntry[str]) -> tuple[bool, str]:
    return not entry.name.endswith(".ipynb"), entry.name
