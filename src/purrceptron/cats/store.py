"""Write a set's two files into a datasets folder, losing nothing that was there."""

import hashlib
import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import h5py
import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from purrceptron.cats.chosen import lr_utils
from purrceptron.course import PACKAGED, Problem, write_atomically

Files = dict[str, bytes]  # a file's name to its content


@dataclass(frozen=True)
class Split:
    """The training or the test half of a set."""

    pictures: NDArray[np.uint8]  # (m, 64, 64, 3)
    labels: NDArray[np.int64]  # (m,)


def encode(parts: dict[str, Split]) -> Files:
    """The classic HDF5 layout, compressed, and with checksums so that damage is noticed."""
    files = {}
    for name, part in parts.items():
        content = io.BytesIO()
        with h5py.File(content, "w", libver=("v110", "v110")) as file:  # checksums its index too
            file.create_dataset(
                f"{name}_set_x",
                data=part.pictures,
                chunks=(1, *part.pictures.shape[1:]),
                compression="gzip",
                fletcher32=True,
            )
            file.create_dataset(f"{name}_set_y", data=part.labels, fletcher32=True)
            file["list_classes"] = np.array(lr_utils.CLASSES)
        files[lr_utils.FILES[name]] = content.getvalue()
    return files


def home(here: Path) -> Path:
    """The datasets folder to write in, so that notebooks at or below `here` see the change."""
    for folder in (lr_utils.find_home(here), here / "datasets"):
        if folder and not _is_installed(folder):
            return folder
    raise Problem(f"{here} is inside the installed package. Change to a folder of your own.")


def choose(datasets: Path, files: Files) -> Path | None:
    """Make these the user's set, or with no files remove it. Return where the old one is kept."""
    with _writing(datasets):
        paths = [datasets / name for name in lr_utils.FILES.values()]
        old = {path.name: path.read_bytes() for path in paths if path.is_file()}
        kept = _keep(datasets, old) if old and old != files else None
        _replace(datasets, files)
    return kept


def save_drawn(datasets: Path, pair: Files, further: Files) -> None:
    with _writing(datasets):
        _replace(datasets / "drawn", pair)
        for name, content in further.items():
            write_atomically(datasets / "drawn" / name, content)


def kept_sets(datasets: Path) -> list[Path]:
    """The sets that were replaced, oldest first."""
    folders = {path.parent for path in datasets.glob("kept/*/*.h5")}
    return sorted(folders, key=lambda folder: folder.stat().st_mtime)


def _is_installed(folder: Path) -> bool:
    # An editable install is a course like any other; only a wheel's copy is off limits.
    return PACKAGED.name == "_course" and folder.resolve().is_relative_to(PACKAGED)


@contextmanager
def _writing(datasets: Path) -> Iterator[None]:
    kept = datasets / "kept"
    try:
        kept.mkdir(parents=True, exist_ok=True)
        with FileLock(kept / ".lock"):
            write_atomically(kept / ".gitignore", "*\n")  # people's photos stay out of git
            yield
    except OSError as error:
        raise Problem(f"Can't write in {datasets}: {error}. Mend that and try again.") from None


def _keep(datasets: Path, files: Files) -> Path:
    # Named by content, so that switching back and forth keeps each set once.
    folder = datasets / "kept" / hashlib.sha256(b"".join(files.values())).hexdigest()[:12]
    for name, content in files.items():
        write_atomically(folder / name, content)
    return folder


def _replace(folder: Path, files: Files) -> None:
    """Killed midway, this leaves half a pair, which lr_utils refuses, and never a mixed one."""
    folder.mkdir(exist_ok=True)
    with TemporaryDirectory(dir=folder, prefix=".draft") as draft:
        for name, content in files.items():
            Path(draft, name).write_bytes(content)
        (folder / lr_utils.FILES["test"]).unlink(missing_ok=True)
        for name in lr_utils.FILES.values():
            if name in files:
                Path(draft, name).replace(folder / name)
            else:
                (folder / name).unlink(missing_ok=True)
