"""Make a set from two folders of photos."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from rich.console import Console
from rich.progress import track

from purrceptron.cats.chosen import lr_utils
from purrceptron.cats.store import Split
from purrceptron.course import Problem
from purrceptron.course.files import files_in


@dataclass(frozen=True)
class Photo:
    path: Path
    pixels: NDArray[np.uint8]


def pack(
    cats: Path, others: Path, test_share: float, say: Callable[[str], None]
) -> dict[str, Split]:
    """Split each folder by the photos' hashes: as good as at random, and the same every time."""
    cat_files, other_files = _files(cats), _files(others)
    if len(cat_files) + len(other_files) > lr_utils.MAX_PICTURES:
        raise Problem(
            f"{cats} and {others} hold more than {lr_utils.MAX_PICTURES:,} files. Choose fewer."
        )
    cat_photos, other_photos = _read(cats, cat_files, say), _read(others, other_files, say)
    if both := sorted(cat_photos.keys() & other_photos.keys()):
        raise Problem(
            f"{cat_photos[both[0]].path} is among the cats, and the same picture is among the "
            f"others as {other_photos[both[0]].path}. Keep each picture in one of the folders, "
            "and neither folder inside the other."
        )
    photos = cat_photos | other_photos
    test = _held_out(cat_photos, test_share) | _held_out(other_photos, test_share)
    return {
        part: Split(
            np.array([photos[key].pixels for key in keys]),
            np.array([key in cat_photos for key in keys], dtype=np.int64),
        )
        for part, keys in (("train", sorted(photos.keys() - test)), ("test", sorted(test)))
    }


def _files(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise Problem(f"{folder} is not a folder. Give one of cat photos, then one of others.")
    return sorted(files_in(folder).values())


def _read(folder: Path, files: list[Path], say: Callable[[str], None]) -> dict[bytes, Photo]:
    """Photos by their hash. A copy is dropped, or the test set could hold a training picture."""
    photos: dict[bytes, Photo] = {}
    console = Console(stderr=True)
    for path in track(
        files, "Reading photos", console=console, transient=True, disable=not console.is_terminal
    ):
        try:
            photo = Photo(path, lr_utils.load_image(path.absolute()))
        except lr_utils.DataError as error:
            say(f"Left out: {error}")
            continue
        first = photos.setdefault(hashlib.sha256(photo.pixels.tobytes()).digest(), photo)
        if first is not photo:
            say(f"Left out: {path} is the same picture as {first.path}.")
    if len(photos) < 2:
        raise Problem(
            f"{folder} needs at least 2 different photos, one to train on and one to test on, "
            f"and has {len(photos)}. Add more."
        )
    return photos


def _held_out(photos: dict[bytes, Photo], share: float) -> set[bytes]:
    count = min(max(1, round(len(photos) * share)), len(photos) - 1)
    # From the hash's far end, since its near end orders the set and should mix the classes.
    return set(sorted(photos, key=lambda key: key[::-1])[:count])
