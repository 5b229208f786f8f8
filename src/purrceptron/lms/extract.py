"""One student's files, read within limits and given paths that are safe to write."""

import hashlib
import io
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from purrceptron.course.files import is_litter
from purrceptron.lms.entries import DAMAGE, Entry, open_zip, zip_entries
from purrceptron.lms.portable import portable
from purrceptron.recover.submission import MAX_DEPTH, MAX_FILES, MAX_MEGABYTES, REFUSALS

MAX_ZIP_ENTRIES = 50_000
MAX_NESTED_ZIPS = 2
_MAX_PATH_BYTES = 700
_LIMITS = f"the limit for one student is {MAX_MEGABYTES} MB and {MAX_FILES} files, unpacked"


@dataclass
class Extracted:
    files: dict[str, bytes] = field(default_factory=dict)
    refused: list[str] = field(default_factory=list)
    damaged: bool = False  # the download is at fault, not the student

    def digest(self) -> str:
        whole = hashlib.sha256()
        for path, content in sorted(self.files.items()):
            whole.update(path.encode() + b"\0" + hashlib.sha256(content).digest())
        return whole.hexdigest()


def extract(entries: list[Entry], reserved: Iterable[str] = ()) -> Extracted:
    """Read the files and open the zips among them. No file gets a `reserved` path."""
    extractor = _Extractor({REFUSALS, *reserved})
    extractor.take(entries, "", 0)
    extracted = extractor.extracted
    if extracted.refused:
        # With this file even a wholly refused upload is graded, as unreadable.
        extracted.files[REFUSALS] = "".join(f"{line}\n" for line in extracted.refused).encode()
    return extracted


class _Extractor:
    def __init__(self, reserved: set[str]) -> None:
        self.extracted = Extracted()
        self.bytes_left = MAX_MEGABYTES * 2**20
        self.files_left = MAX_FILES
        self.files = reserved
        self.folders: set[str] = set()

    def take(self, entries: list[Entry], folder: str, nesting: int) -> None:
        wanted = []
        for entry in entries:
            parts = entry.name.split("/")
            if entry.source and (".." in parts or re.match("/|[A-Za-z]:/", entry.name)):
                self.refuse(folder + entry.name, "its path leads out of the student's folder")
            elif entry.source and not any(map(is_litter, parts)):
                wanted.append(replace(entry, name=folder + entry.name))
        if len(wanted) > self.files_left or sum(each.size for each in wanted) > self.bytes_left:
            others = [each for each in wanted if _rank(each) > 1]
            wanted = [each for each in wanted if _rank(each) <= 1]
            if others:
                more = f" and {len(others) - 1} more" if len(others) > 1 else ""
                self.refuse(others[0].name + more, _LIMITS)
        for entry in sorted(wanted, key=lambda each: (_rank(each), each.name)):
            if not self.files_left:
                self.refuse(f"{entry.name} and what follows it", _LIMITS)
                break
            self.files_left -= 1
            self.take_file(entry, nesting)

    def take_file(self, entry: Entry, nesting: int) -> None:
        if entry.refusal or entry.size > self.bytes_left:
            return self.refuse(entry.name, entry.refusal or _LIMITS)
        if entry.name.count("/") > MAX_DEPTH or len(entry.name.encode()) > _MAX_PATH_BYTES:
            limit = f"{MAX_DEPTH} folders or {_MAX_PATH_BYTES} bytes"
            return self.refuse(entry.name, f"its path is longer than {limit}")
        self.bytes_left -= entry.size
        try:
            content = entry.read()
        except DAMAGE as error:
            self.extracted.damaged |= not nesting
            return self.refuse(entry.name, f"it cannot be read ({error})")
        if not (_rank(entry) == 1 and self.take_zip(entry.name, content, nesting)):
            self.extracted.files[self.free_path(entry.name)] = content
        return None

    def take_zip(self, name: str, content: bytes, nesting: int) -> bool:
        """False for a zip that is not opened, and so is kept as it is."""
        if nesting == MAX_NESTED_ZIPS:
            self.refuse(name, f"zips inside zips are opened only {MAX_NESTED_ZIPS} deep")
            return False
        # Counted before zipfile builds its index, which takes memory for every entry.
        if content.count(b"PK\x01\x02") > MAX_ZIP_ENTRIES:
            self.refuse(name, f"it has more than {MAX_ZIP_ENTRIES} entries")
            return False
        try:
            archive = open_zip(io.BytesIO(content))
        except DAMAGE:
            return False
        with archive:
            self.take(zip_entries(archive), name[: -len(".zip")] + "/", nesting + 1)
        return True

    def free_path(self, name: str) -> str:
        """A path that no other file has, even where letter case does not count."""
        path = PurePosixPath(*(portable(part) for part in name.split("/") if part))
        if not path.parts:
            path = PurePosixPath("unnamed")
        wanted = path
        for number in range(2, 2 * MAX_FILES):
            key = PurePosixPath(str(path).casefold())
            above = set(map(str, key.parents))
            if not (str(key) in self.files or str(key) in self.folders or above & self.files):
                break
            path = f"copy-{number}" / wanted
        self.files.add(str(key))
        self.folders |= above
        return str(path)

    def refuse(self, name: str, reason: str) -> None:
        if len(self.extracted.refused) < 20:
            self.extracted.refused.append(f"{name[:200]}: {reason}")


def _rank(entry: Entry) -> int:
    """Notebooks get the room first, then zips."""
    name = entry.name.lower()
    return 0 if name.endswith(".ipynb") else 1 if name.endswith(".zip") else 2
