"""lr_utils.py as a notebook uses it: finding the set, refusing a damaged one, reading photos."""

import shutil
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pillow_heif
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from purrceptron.cats.chosen import chosen_files, lr_utils

ROOT = Path(__file__).parents[1]
TRAIN, TEST = "train_catvnoncat.h5", "test_catvnoncat.h5"
RED, BLUE, WHITE = (200, 30, 30), (30, 30, 200), (255, 255, 255)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_set(folder, m, **changes):
    """A set in the classic layout, told from others by its number of pictures."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    arrays = {"x": np.zeros((m, 64, 64, 3), np.uint8), "y": np.arange(m) % 2} | changes
    for part in ("train", "test"):
        with h5py.File(Path(folder, f"{part}_catvnoncat.h5"), "w") as file:
            for key, array in arrays.items():
                if array is not None:
                    file[f"{part}_set_{key}"] = array


def size_of_set():
    return len(lr_utils.load_dataset()[0])


def test_with_no_set_nearby_the_packaged_one_loads_in_the_classic_format():
    train_x, train_y, test_x, test_y, classes = lr_utils.load_dataset()
    assert (train_x.shape, train_y.shape) == ((209, 64, 64, 3), (1, 209))
    assert (test_x.shape, test_y.shape) == ((50, 64, 64, 3), (1, 50))
    assert (train_x.dtype, train_y.dtype) == (np.uint8, np.int64)
    assert [name.decode() for name in classes] == ["non-cat", "cat"]
    assert "drawn set: 209 training and 50 test" in lr_utils.describe_dataset()
    assert list(chosen_files(Path.cwd())) == [f"drawn/{TRAIN}", f"drawn/{TEST}"]


def test_the_nearest_set_wins_and_the_users_own_comes_before_the_drawn_one(monkeypatch, tmp_path):
    write_set("datasets", 2)
    write_set("course/datasets/drawn", 3)
    Path("course/lesson/datasets").mkdir(parents=True)  # holds no set
    monkeypatch.chdir("course/lesson")
    assert size_of_set() == 3
    write_set("../datasets", 4)
    assert size_of_set() == 4
    assert "your own set: 4 training" in lr_utils.describe_dataset()
    assert chosen_files(Path.cwd())[TEST] == tmp_path / "course/datasets" / TEST


@pytest.mark.parametrize("line", ["{}", "{}\n", "\ufeff{}\r\n\r\n", "../côurse 1/datasets"])
def test_a_pointer_leads_to_a_folder_that_may_come_later(line, tmp_path, monkeypatch):
    datasets = tmp_path / "côurse 1/datasets"
    Path("workspace/lesson").mkdir(parents=True)
    Path("workspace/datasets.txt").write_bytes(line.format(datasets).encode())
    monkeypatch.chdir("workspace/lesson")
    assert size_of_set() == 209
    write_set(datasets, 3)
    assert size_of_set() == 3


def test_notes_called_datasets_txt_are_not_a_pointer(monkeypatch):
    write_set("datasets", 3)
    Path("notes").mkdir()
    Path("notes/datasets.txt").write_text("to try:\nMNIST\n")
    monkeypatch.chdir("notes")
    assert size_of_set() == 3


@pytest.mark.parametrize("folder", ["datasets", "datasets/drawn"])
@pytest.mark.parametrize("name", [TRAIN, TEST])
@pytest.mark.parametrize("left", [None, 0, 3000])
def test_a_missing_or_cut_file_is_named_with_the_cure(folder, name, left):
    write_set("datasets/drawn", 2)
    write_set(folder, 3)
    path = Path(folder, name)
    path.unlink() if left is None else path.write_bytes(path.read_bytes()[:left])
    with pytest.raises(lr_utils.DataError, match=f"{name} is (missing|damaged).*purrceptron data"):
        lr_utils.load_dataset()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"x": np.zeros((2, 32, 32, 3), np.uint8)}, "32, 32"),
        ({"x": np.zeros((2, 64, 64, 3))}, "float64"),
        ({"x": np.zeros((0, 64, 64, 3), np.uint8)}, "0 pictures"),
        ({"y": [0, 1, 1]}, "one label"),
        ({"y": [1, 2]}, "0 or 1"),
        ({"y": None}, "train_set_y"),
    ],
)
def test_another_kind_of_set_is_refused(changes, cause):
    write_set("datasets", 2, **changes)
    with pytest.raises(lr_utils.DataError, match=cause):
        lr_utils.load_dataset()


def test_a_changed_byte_never_changes_the_pictures_silently():
    shutil.copytree(ROOT / "datasets/drawn", "datasets")
    _, _, pictures, labels, _ = lr_utils.load_dataset()
    path = Path("datasets", TEST)
    whole = path.read_bytes()

    @settings(max_examples=30, deadline=None, derandomize=True, database=None)
    @given(st.integers(0, 3000) | st.integers(0, len(whole) - 1), st.integers(1, 255))
    def damage(at, bits):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ bits]) + whole[at + 1 :])
        try:
            _, _, x, y, _ = lr_utils.load_dataset()
        except lr_utils.DataError as error:
            assert TEST in str(error)
        else:
            assert np.array_equal(x, pictures) and np.array_equal(y, labels)

    damage()


def test_it_works_without_the_package_and_finds_files_without_h5py():
    shutil.copy(ROOT / "lr_utils.py", ".")
    write_set("handout/datasets/drawn", 3)
    script = """
import os, sys
sys.modules["purrceptron"] = None
import lr_utils
try:
    lr_utils.load_dataset()
except lr_utils.DataError as error:
    print(error)
print({"h5py", "PIL"} & set(sys.modules))
os.chdir("handout")
print(lr_utils.describe_dataset())
"""
    missing, imported, found = subprocess.check_output(
        [sys.executable, "-X", "utf8", "-c", script], encoding="utf-8"
    ).splitlines()
    assert TRAIN in missing and "handout" in missing
    assert imported == "set()"
    assert "3 training" in found


def flag(size=(120, 80)):
    """Blue, with a red top left quarter: every turn and flip of it looks different."""
    photo = Image.new("RGB", size, BLUE)
    photo.paste(RED, (0, 0, size[0] // 2, size[1] // 2))
    return photo


def assert_quarters(path, first, rest):
    pixels = lr_utils.load_image(path)
    assert (pixels.shape, pixels.dtype) == ((64, 64, 3), np.uint8)
    np.testing.assert_allclose(pixels[8::48, 8::48], [[first, rest], [rest, rest]], atol=6)


@pytest.mark.parametrize(
    ("mode", "name", "size"),
    [
        ("RGB", "phone.JPG", (4032, 3024)),
        ("RGB", "panorama.jpg", (6000, 300)),
        ("RGB", "small.png", (16, 16)),
        ("RGB", "photo.webp", (120, 80)),
        ("RGBA", "screenshot.png", (120, 80)),
        ("CMYK", "print.jpg", (120, 80)),
        ("CMYK", "print.tif", (120, 80)),
        ("P", "palette.png", (120, 80)),
        ("P", "palette.gif", (120, 80)),
    ],
)
def test_colour_photos_of_any_kind_and_size(mode, name, size):
    flag(size).convert(mode, palette=Image.Palette.ADAPTIVE).save(name)
    assert_quarters(name, RED, BLUE)


@pytest.mark.parametrize("name", ["photo.jpg", "photo.png", "photo.tif"])
@pytest.mark.parametrize(
    ("orientation", "stored"),
    {
        2: "FLIP_LEFT_RIGHT",
        3: "ROTATE_180",
        4: "FLIP_TOP_BOTTOM",
        5: "TRANSPOSE",
        6: "ROTATE_90",
        7: "TRANSVERSE",
        8: "ROTATE_270",
    }.items(),
)
def test_photos_are_turned_upright(name, orientation, stored):
    exif = Image.Exif()
    exif[0x0112] = orientation
    flag().transpose(Image.Transpose[stored]).save(name, exif=exif)
    assert_quarters(name, RED, BLUE)


@pytest.mark.parametrize(
    ("dtype", "white", "name"),
    [
        ("u1", 255, "grey.jpg"),
        ("<u2", 65535, "deep.png"),
        ("<u2", 65535, "deep.pgm"),
        (">u2", 65535, "deep.tif"),
        ("f4", 1, "float.tif"),
    ],
)
def test_greys_of_any_depth_are_scaled_and_not_clipped(dtype, white, name):
    grey = np.full((80, 120), 0.8 * white)
    grey[:40, :60] = 0.2 * white
    Image.fromarray(grey.astype(dtype)).save(name)
    assert_quarters(name, (51,) * 3, (204,) * 3)


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_transparent_parts_are_white(mode):
    photo = Image.new("RGBA", (120, 80), (0, 0, 0, 0))
    photo.paste((90, 90, 90, 255), (0, 0, 60, 40))
    photo.convert(mode).save("sticker.png")
    assert_quarters("sticker.png", (90,) * 3, WHITE)


def test_the_size_can_be_chosen():
    flag().save("photo.png")
    assert lr_utils.load_image(Path("photo.png"), size=10).shape == (10, 10, 3)
    with pytest.raises(ValueError, match="size"):
        lr_utils.load_image("photo.png", size=0)


def test_our_limit_on_pixels_stands_in_for_pillows(monkeypatch):
    flag().save("photo.jpg")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    assert_quarters("photo.jpg", RED, BLUE)
    assert Image.MAX_IMAGE_PIXELS == 100
    monkeypatch.setattr(lr_utils, "MAX_PIXELS", 100)
    with pytest.raises(lr_utils.DataError, match="photo.jpg has more than 100 pixels"):
        lr_utils.load_image("photo.jpg")


@pytest.mark.parametrize(
    ("name", "cure"),
    [
        ("absent.jpg", "Check the photo's name"),
        ("text.jpg", "JPEG or PNG"),
        ("cut.png", "JPEG or PNG"),
        ("IMG_1.HEIC", "pillow-heif"),
    ],
)
def test_an_unreadable_photo_is_named_with_the_cure(name, cure, monkeypatch):
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    flag().save("cut.png")
    Path("cut.png").write_bytes(Path("cut.png").read_bytes()[:100])
    for text in ("text.jpg", "IMG_1.HEIC"):
        Path(text).write_text("not a photo")
    with pytest.raises(lr_utils.DataError, match=f"{name}.*{cure}"):
        lr_utils.load_image(name)


@pytest.mark.parametrize("name", ["IMG_1.HEIC", "renamed by an app.jpg"])
def test_a_heic_photo_is_read_in_a_fresh_process(name, run):
    pillow_heif.from_pillow(Image.new("RGB", (96, 64), (200, 30, 30))).save(name)
    shutil.copy(ROOT / "lr_utils.py", ".")
    script = f"import lr_utils; print(*lr_utils.load_image({name!r}).mean(axis=(0, 1)))"
    said = run("-c", script, program="python", cwd=Path.cwd(), expect=0).stdout
    assert np.allclose([float(each) for each in said.split()], (200, 30, 30), atol=8)


def test_a_photo_is_found_above_the_notebook_and_the_nearest_wins(monkeypatch):
    Path("lesson").mkdir()
    Image.new("RGB", (9, 9), "white").save("cat.png")
    monkeypatch.chdir("lesson")
    assert lr_utils.load_image("cat.png").min() == 255
    Image.new("RGB", (9, 9), "black").save("cat.png")
    assert lr_utils.load_image("cat.png").max() == 0
