"""Reading, hashing and writing a folder's files, and which of them are litter."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path

_LITTER = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"}


def is_litter(name: str) -> bool:
    """Left by a system or an editor: hidden files, checkpoints and the like."""
    return name in _LITTER or (name.startswith(".") and name[1:2] not in ("", "."))


def files_in(folder: Path) -> dict[str, Path]:
    """Every file below a folder that is not litter, by its path from there."""
    found = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not is_litter(name)]
        for path in (Path(parent, name) for name in names if not is_litter(name)):
            if path.is_file():
                found[path.relative_to(folder).as_posix()] = path
    return dict(sorted(found.items()))


def digest_of(content: bytes) -> str:
    # Git may check text out with either line ending.
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:32]


def write_atomically(path: Path, content: str | bytes) -> None:
    """Leave either the old file or the new one, whenever the process is killed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.part")
    try:
        draft.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
        draft.replace(path)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


def write_files(files: Mapping[str, bytes], folder: Path) -> None:
    for name, content in files.items():
        write_atomically(folder / name, content)
