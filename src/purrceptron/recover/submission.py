"""Read a student's folder as bytes. Nothing in it is followed, opened as an archive or changed."""

import functools
import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

MAX_FILE_MB, MAX_TOTAL_MB, MAX_ENTRIES, MAX_DEPTH = 100, 200, 2000, 8
REFUSALS = "not_collected.txt"  # where `collect` lists what it would not unpack
_SKIPPED = ("__MACOSX", "__pycache__", "submission_secret.txt", "selfcheck.json")


@dataclass(frozen=True)
class Submission:
    student: str
    files: dict[str, bytes]  # whole if it may be a notebook, otherwise its first bytes
    refused: dict[str, str]  # what was not read, and why
    timestamp: str

    @functools.cached_property
    def digest(self) -> str:
        hashed = hashlib.sha256(ascii((self.refused, self.timestamp)).encode())
        for name, content in self.files.items():
            hashed.update(ascii((name, len(content))).encode())
            hashed.update(content)
        return hashed.hexdigest()[:32]


def read_submission(folder: Path) -> Submission:
    """From submitted/<student>/<lesson>. Raises OSError if the machine cannot read it."""
    files: dict[str, bytes] = {}
    refused: dict[str, str] = {}
    if folder.is_symlink() or folder.parent.is_symlink() or not folder.is_dir():
        why = "is a symbolic link or a file, where a folder belongs"
        return Submission(folder.parent.name, {}, {folder.name: why}, "")
    queue, entries, total = [""], 0, 0
    for prefix in queue:
        for entry in sorted(os.scandir(folder / prefix), key=lambda entry: entry.name):
            name = prefix + entry.name
            if entry.name.startswith(".") or entry.name in _SKIPPED:
                continue
            if (entries := entries + 1) > MAX_ENTRIES:
                refused[prefix or "The folder"] = f"goes past the limit of {MAX_ENTRIES} files"
                break
            if entry.is_symlink():
                refused[name] = "is a symbolic link, which is never followed"
            elif entry.is_dir() and name.count("/") < MAX_DEPTH:
                queue.append(name + "/")
            elif not entry.is_file():
                refused[name] = f"is not a plain file, or lies more than {MAX_DEPTH} folders deep"
            elif (size := entry.stat().st_size) > min(
                MAX_FILE_MB * 1e6, MAX_TOTAL_MB * 1e6 - total
            ):
                refused[name] = (
                    f"is past the limit of {MAX_FILE_MB} MB a file, {MAX_TOTAL_MB} in all"
                )
            else:
                with open(entry, "rb") as file:
                    files[name] = file.read(1000)
                    if may_be_notebook(name, files[name]):
                        files[name] += file.read()
                        total += size
    if reasons := " ".join(files.pop(REFUSALS, b"").decode(errors="replace").split()):
        refused["An upload"] = f"was refused when it was collected: {reasons.rstrip('.')}"
    timestamp = files.pop("timestamp.txt", b"").decode("utf-8-sig", "replace").strip()
    return Submission(folder.parent.name, files, refused, timestamp)


def may_be_notebook(name: str, content: bytes) -> bool:
    start = content[:256].lstrip(b"\xef\xbb\xbf\xff\xfe\x00 \t\r\n")
    return name.lower().endswith(".ipynb") or start.startswith(b"{")
