"""What a zip or a folder holds, listed the same way and read only on demand."""

import calendar
import os
import stat
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from purrceptron.course import Problem
from purrceptron.course.files import is_litter
from purrceptron.recover.submission import MAX_DEPTH

# What zipfile raises for a damaged archive, found by damaging some.
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError)
_ENCRYPTED = 0x1


@dataclass(frozen=True, slots=True)
class Entry:
    name: str  # with / between folders. Untrusted: never use it as a path
    source: Path | tuple[zipfile.ZipFile, zipfile.ZipInfo] | None = None  # None for a folder
    size: int = 0
    time: int = 0
    refusal: str = ""

    def read(self) -> bytes:
        """Never more than the declared size, whatever the archive really holds."""
        assert self.source
        source = self.source
        with source.open("rb") if isinstance(source, Path) else source[0].open(source[1]) as file:
            return file.read(self.size)


@contextmanager
def open_download(path: Path) -> Iterator[list[Entry]]:
    try:
        if path.is_dir():
            entries, archive = list(_walk(path, "")), None
        elif path.suffix.lower() == ".ipynb":
            entries, archive = [_on_disk(path.resolve(), path.name)], None
        else:
            archive = open_zip(path)
            entries = zip_entries(archive)
    except DAMAGE as error:
        raise Problem(
            f"{path} is not a folder, a notebook or a whole zip file ({error}). "
            "Download it again, or unpack it and give the folder."
        ) from error
    try:
        yield entries
    finally:
        if archive:
            archive.close()


def open_zip(file: Path | IO[bytes]) -> zipfile.ZipFile:
    try:
        # macOS and some servers write UTF-8 names without setting the flag that says so.
        return zipfile.ZipFile(file, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        return zipfile.ZipFile(file)


def zip_entries(archive: zipfile.ZipFile) -> list[Entry]:
    return [_in_zip(archive, member) for member in archive.infolist()]


def _in_zip(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Entry:
    name = member.filename.replace("\\", "/")
    while name.startswith("./"):
        name = name[2:]
    if not name or name.endswith("/"):
        return Entry(name)
    refusal = ""
    if stat.S_ISLNK(member.external_attr >> 16):
        refusal = "it is a symbolic link"
    elif member.flag_bits & _ENCRYPTED:
        refusal = "it is protected by a password"
    elif member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # zipfile cannot bound what the other methods unpack to.
        refusal = "it is compressed by another method than Deflate"
    year, month, *rest = member.date_time
    time = calendar.timegm((year, min(max(month, 1), 12), *rest))
    return Entry(name, (archive, member), member.file_size, time, refusal)


def _walk(folder: Path, prefix: str) -> Iterator[Entry]:
    for path in sorted(folder.iterdir()):
        name = prefix + os.fsencode(path.name).decode(errors="backslashreplace")
        if path.is_symlink() or not path.is_dir():
            yield _on_disk(path, name)
        elif name.count("/") >= MAX_DEPTH:
            yield Entry(name, path, refusal=f"it is more than {MAX_DEPTH} folders deep")
        elif not os.access(path, os.R_OK | os.X_OK):
            yield Entry(name + "/", path, refusal="you have no permission to read it")
        else:
            yield Entry(name + "/")
            if not is_litter(path.name):
                yield from _walk(path, name + "/")


def _on_disk(path: Path, name: str) -> Entry:
    status = path.lstat()
    kind = "a symbolic link" if path.is_symlink() else "not an ordinary file"
    refusal = "" if stat.S_ISREG(status.st_mode) else f"it is {kind}"
    return Entry(name, path, status.st_size, int(status.st_mtime), refusal)
