"""The course's pictures: the data sets, and your own photos.

Needs only numpy, h5py and pillow, and pillow-heif for an iPhone's photos. All but numpy are
imported where they are used, so that finding the data costs nothing.
"""

import hashlib
import importlib
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from PIL.Image import Image

Pixels = NDArray[np.uint8]
Labels = NDArray[np.int64]

FILES = {"train": "train_catvnoncat.h5", "test": "test_catvnoncat.h5"}
DRAWINGS = {"swapped": ("usual", "swapped"), "varied": ("pictures", "kinds")}  # with their arrays
CLASSES = (b"non-cat", b"cat")
CLASSIC_SHA256 = {
    "train": "fbe56ab67c3ae28d564e3a644189117976d6b31af0a3ce9bb17dbf22908af242",
    "test": "6a9d39ce52fa85953c5834695b8534a30ed8cfd54971fb2f080b5a24d002b951",
}
CLASSIC_BYTES = {"train": 2_572_022, "test": 616_958}
SIZE = 64
MAX_PICTURES = 20_000  # in one file; flattened to floats, they take 2 GB
MAX_PIXELS = 250_000_000  # in one photo; phones go up to 200 million


class DataError(Exception):
    """A data set or a photo can't be used. The message names the file and the cure."""

    def _render_traceback_(self) -> list[str]:
        # Jupyter shows this in place of a traceback through code that is not the student's.
        return [f"DataError: {self}"]


def load_dataset() -> tuple[Pixels, Labels, Pixels, Labels, NDArray[np.bytes_]]:
    """Return train_x, train_y, test_x, test_y, classes.

    Pictures have shape (m, 64, 64, 3), with values from 0 to 255. Labels have shape (1, m):
    1 for a cat, 0 for anything else. classes[label] is the label's name, as bytes.
    """
    train, test = read_set(find_files(Path.cwd()))
    return *train, *test, np.array(CLASSES)


def describe_dataset() -> str:
    """Say in one sentence which set load_dataset() loads."""
    files = find_files(Path.cwd())
    train, test = (labels.size for _, labels in read_set(files))
    if is_drawn(files["train"]):
        name = "the drawn set"
    elif all(_is_classic(path, part) for part, path in files.items()):
        name = "the classic photographs"
    else:
        name = "your own set"
    return f"Using {name}: {train} training and {test} test pictures of {SIZE} × {SIZE} pixels."


def load_swapped() -> tuple[Pixels, Pixels]:
    """Return usual, swapped: the same 100 new drawn cats twice, each of shape (100, 64, 64, 3).

    In `usual`, pale cats sit in dark scenes and dark cats in light ones, as in the drawn set. In
    `swapped` it is the other way round.
    """
    drawings = read_drawings(find_drawings("swapped", Path.cwd()))
    return drawings["usual"], drawings["swapped"]


def load_varied() -> tuple[Pixels, NDArray[np.str_]]:
    """Return pictures, kinds: 3,000 drawings in which anything may be in any scene.

    Pictures have shape (3000, 32, 32, 3), with values from 0 to 255. kinds[i] says what picture i
    shows, such as "cat", "dog" or "boat". Half are cats.
    """
    drawings = read_drawings(find_drawings("varied", Path.cwd()))
    return drawings["pictures"], drawings["kinds"]


def load_image(path: str | os.PathLike[str], size: int = SIZE) -> Pixels:
    """Return a photo as a (size, size, 3) array with values from 0 to 255.

    The photo is turned upright and squeezed whole into the square. Transparent parts are white.
    A photo that is not beside the notebook is looked for in the folders above it.
    """
    from PIL import Image, ImageOps

    if not isinstance(size, int | np.integer) or size < 1:
        raise ValueError(f"size must be a whole number of pixels, 1 or more, not {size!r}.")
    path = _find_photo(Path(path).expanduser())
    try:
        with _open_photo(path) as photo:
            photo.draft(None, (8 * size, 8 * size))  # a large JPEG decodes faster at a small scale
            ImageOps.exif_transpose(photo, in_place=True)
            return np.array(_to_rgb(photo).resize((size, size), Image.Resampling.LANCZOS))
    except DataError:
        raise
    except Exception as error:  # each format's decoder has its own ways to fail
        raise DataError(
            f"{path} can't be read as a photo ({error}). Save it again as a JPEG or PNG."
        ) from None


def _find_photo(path: Path) -> Path:
    """JupyterLab uploads to the folder that its file browser shows, which is often the top one."""
    if os.path.isfile(path):
        return path
    for folder in Path.cwd().parents:
        if os.path.isfile(folder / path):
            return folder / path
    raise DataError(f"There is no file {path.absolute()}. Check the photo's name and folder.")


def _is_heic(path: Path) -> bool:
    with path.open("rb") as file:  # some apps give it the name of a JPEG
        brand = file.read(12)[4:]
    return path.suffix.lower() in (".heic", ".heif") or brand in (b"ftypheic", b"ftypheix")


def _open_photo(path: Path) -> "Image":
    from PIL import Image

    if _is_heic(path):
        try:
            importlib.import_module("pillow_heif").register_heif_opener()
        except ImportError:
            raise DataError(
                f"{path} is a HEIC photo. Export it as a JPEG, or `pip install pillow-heif`."
            ) from None
    # Pillow's own limit is below what phones make, so ours stands in for it.
    limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
    try:
        photo = Image.open(path)
    finally:
        Image.MAX_IMAGE_PIXELS = limit
    if photo.width * photo.height > MAX_PIXELS:
        photo.close()
        raise DataError(f"{path} has more than {MAX_PIXELS:,} pixels. Save a smaller copy.")
    return photo


def _to_rgb(photo: "Image") -> "Image":
    from PIL import Image

    if photo.mode[0] in "IF":  # deep greys, which convert() would clip and not scale
        white = 1.0 if photo.mode == "F" else 65535
        grey = np.asarray(photo, dtype=np.float32) * (255 / white)
        photo = Image.fromarray(grey.round().clip(0, 255).astype(np.uint8))
    if photo.has_transparency_data:
        paper = Image.new("RGBA", photo.size, "white")
        photo = Image.alpha_composite(paper, photo.convert("RGBA"))
    return photo.convert("RGB")


# What follows is shared with the `purrceptron data` commands. The lessons don't call it.


def find_home(start: Path) -> Path | None:
    """The nearest datasets folder, going up: one that holds a set, or that datasets.txt names."""
    start = start.absolute()
    for folder in (start, *start.parents):
        if _folder_in_use(folder / "datasets"):
            return folder / "datasets"
        pointer = folder / "datasets.txt"
        if os.path.isfile(pointer):
            lines = pointer.read_text(encoding="utf-8-sig", errors="replace").strip().splitlines()
            if len(lines) == 1:  # anything longer is someone's notes
                return folder / lines[0]
    return None


def find_files(start: Path) -> dict[str, Path]:
    """The "train" and "test" files in use, as seen from a folder."""
    folder = _folder_in_use(find_home(start)) or _folder_in_use(_packaged())
    if folder is None:
        raise DataError(
            f"There is no datasets/drawn/{FILES['train']} in {start} or above it. Put the "
            "course's datasets folder beside the notebook, or unzip the whole handout again."
        )
    files = {part: folder / name for part, name in FILES.items()}
    for path in files.values():
        if not os.path.isfile(path):
            raise DataError(f"{path} is missing: only half of the set is there. {_cure(path)}")
    return files


def read_set(files: dict[str, Path], cure: str = "") -> list[tuple[Pixels, Labels]]:
    """The pictures and the (1, m) labels of each file."""
    cure = cure or _cure(files["train"])
    parts = [_read_part(path, part, cure) for part, path in files.items()]
    # The classic files have no checksums inside, so one is known to be damaged by its partner.
    if all(path.stat().st_size == CLASSIC_BYTES[part] for part, path in files.items()):
        changed = [path for part, path in files.items() if not _is_classic(path, part)]
        if len(changed) == 1:
            raise DataError(f"{changed[0]} is a damaged copy of the classic file. {cure}")
    return parts


def _read_part(path: Path, part: str, cure: str) -> tuple[Pixels, Labels]:
    import h5py

    try:
        with h5py.File(path, "r", locking=False) as file:
            x, y = file[f"{part}_set_x"], file[f"{part}_set_y"]
            if x.shape[1:] != (SIZE, SIZE, 3) or x.dtype != np.uint8:
                raise ValueError(f"its pictures are {x.shape} {x.dtype}, not (m, 64, 64, 3) uint8")
            if not 0 < len(x) <= MAX_PICTURES:
                raise ValueError(f"it has {len(x):,} pictures, not 1 to {MAX_PICTURES:,}")
            if y.size != len(x) or not np.isin(y[()], (0, 1)).all():
                raise ValueError("it does not have one label, 0 or 1, for each picture")
            return x[()], y[()].astype(np.int64).reshape(1, -1)
    except (OSError, KeyError, ValueError, TypeError, AttributeError, RuntimeError) as error:
        raise DataError(f"{path} is damaged, or is not a cat data set: {error}. {cure}") from None


def find_drawings(name: str, start: Path) -> Path:
    """One of DRAWINGS, whichever set is in use. An older course gets the installed package's."""
    for home in filter(None, (find_home(start), _packaged())):
        if os.path.isfile(path := home / "drawn" / f"{name}.npz"):
            return path
    raise DataError(
        f"There is no datasets/drawn/{name}.npz in {start} or above it. Put the course's "
        "datasets folder beside the notebook, or unzip the whole handout again."
    )


def read_drawings(path: Path) -> dict[str, NDArray[Any]]:
    try:
        with path.open("rb") as content, np.lib.npyio.NpzFile(content) as file:
            return {name: file[name] for name in DRAWINGS[path.stem]}
    except Exception as error:  # the zip, its compression and numpy's header each have their own
        raise DataError(f"{path} is damaged: {error}. {_cure(path)}") from None


def is_drawn(path: Path) -> bool:
    return path.parent.name == "drawn"


def _is_classic(path: Path, part: str) -> bool:
    return hashlib.sha256(path.read_bytes()).hexdigest() == CLASSIC_SHA256[part]


def _folder_in_use(datasets: Path | None) -> Path | None:
    """The user's own files come before the drawn ones, even if only one of the two is there."""
    for folder in (datasets, datasets / "drawn") if datasets else ():
        if any(os.path.lexists(folder / name) for name in FILES.values()):
            return folder
    return None


def _packaged() -> Path | None:
    try:
        from purrceptron.course import PACKAGED
    except ImportError:
        return None
    return PACKAGED / "datasets"


def _cure(path: Path) -> str:
    if is_drawn(path):
        return (
            "Copy it again from the course or the handout, or draw it again with "
            "`purrceptron data drawn --redraw`."
        )
    return (
        "Choose a set again with `purrceptron data fetch`, `import`, `pack` or `drawn`. Moving "
        f"the .h5 files out of {path.parent} also brings back the drawn set."
    )
