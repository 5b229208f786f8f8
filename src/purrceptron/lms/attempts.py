"""A student's folder in submitted/: the latest attempt, its record, and the earlier attempts."""

import shutil
from itertools import count
from pathlib import Path

from purrceptron.course.collected import Record, read_record, write_record

ATTEMPTS = ".attempts"


def earlier_records(folder: Path) -> list[Record]:
    return list(filter(None, map(read_record, (folder / ATTEMPTS).glob("*"))))


def store_latest(folder: Path, files: dict[str, bytes], record: Record) -> None:
    """Make these files the submission. What was there becomes an earlier attempt."""
    draft, old = _beside(folder, "new"), _beside(folder, "old")
    _write(draft, files, record)
    if folder.exists():
        if (folder / ATTEMPTS).is_dir():
            shutil.copytree(folder / ATTEMPTS, draft / ATTEMPTS, symlinks=True)
        without_attempts = shutil.ignore_patterns(ATTEMPTS)
        shutil.copytree(folder, _next_attempt(draft), symlinks=True, ignore=without_attempts)
        folder.rename(old)
    draft.rename(folder)
    recover(folder)


def store_earlier(folder: Path, files: dict[str, bytes], record: Record) -> None:
    draft = _beside(folder, "new")
    _write(draft, files, record)
    (folder / ATTEMPTS).mkdir(exist_ok=True)
    draft.rename(_next_attempt(folder))


def recover(folder: Path) -> None:
    """Undo a replacement that was cut short, and clear up after one that was not."""
    draft, old = _beside(folder, "new"), _beside(folder, "old")
    if old.exists() and not folder.exists():
        old.rename(folder)
    for leftover in (draft, old):
        if leftover.exists():
            shutil.rmtree(leftover)


def _write(folder: Path, files: dict[str, bytes], record: Record) -> None:
    write_record(folder, record)
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def _beside(folder: Path, ending: str) -> Path:
    return folder.with_name(f".{folder.name}.{ending}")


def _next_attempt(folder: Path) -> Path:
    return next(path for n in count(1) if not (path := folder / ATTEMPTS / str(n)).exists())
