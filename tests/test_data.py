"""The drawn set, and the `data` commands. They run in this process, for speed."""

import hashlib
import io
import os
import shutil
import socket
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from purrceptron.build.copies import handout
from purrceptron.cats import obtain, store
from purrceptron.cats.chosen import chosen_files, lr_utils
from purrceptron.cats.drawing import shortcut
from purrceptron.cli.data import data as data_group
from purrceptron.course import Course, Problem
from purrceptron.selfcheck.lesson import Lesson

TRAIN, TEST = "train_catvnoncat.h5", "test_catvnoncat.h5"
DRAWN = Path(__file__).parents[1] / "datasets/drawn"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(obtain, "MIRRORS", ())  # no test may reach the real ones
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def data(*args):
    result = CliRunner().invoke(data_group, [str(arg) for arg in args], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def make_set(folder, m):
    """A set that is told from others by its number of pictures."""
    part = store.Split(np.zeros((m, 64, 64, 3), np.uint8), np.arange(m) % 2)
    Path(folder).mkdir(parents=True)
    for name, content in store.encode({"train": part, "test": part}).items():
        Path(folder, name).write_bytes(content)
    return Path(folder).absolute()


def sizes():
    return tuple(len(x) for x in lr_utils.load_dataset()[:4:2])


# The drawn set


@pytest.mark.filterwarnings("error")
def test_logistic_regression_overfits_the_drawn_set_yet_beats_the_baseline():
    train_x, (y,), test_x, (test_y,), _ = lr_utils.load_dataset()
    x, test_x = (each.reshape(len(each), -1) / 255 for each in (train_x, test_x))
    # From zeros, w stays a sum of training pictures, w = x.T @ shares. So a step is 209 × 209.
    overlaps, shares, costs = x @ x.T + 1, np.zeros(len(x)), []
    for _ in range(2000):
        a = 1 / (1 + np.exp(-overlaps @ shares))
        costs.append(-np.mean(y * np.log(a) + (1 - y) * np.log(1 - a)))
        shares -= 0.005 * (a - y) / len(x)
    train = np.mean((overlaps @ shares > 0) == y)
    test = np.mean(((test_x @ x.T + 1) @ shares > 0) == test_y)
    assert train > 0.95
    assert max(test_y.mean(), 1 - test_y.mean()) < 0.65 <= test <= 0.80
    assert np.all(np.diff(costs[::100]) < 0)


def test_redrawing_mends_the_drawn_set_and_gives_the_committed_pictures(monkeypatch):
    for name in ("draw_swapped", "draw_varied"):  # in full, they take half a minute
        monkeypatch.setattr(shortcut, name, partial(getattr(shortcut, name), 6))
    swapped = lr_utils.load_swapped()
    committed = lr_utils.load_dataset()
    shutil.copytree(DRAWN, "datasets/drawn")
    Path("datasets/drawn", TEST).unlink()
    with pytest.raises(Problem, match=f"{TEST} is missing.*data drawn --redraw"):
        data("info")
    assert "the drawn set" in data("drawn", "--redraw")
    redrawn = lr_utils.load_dataset()
    for i in (0, 2):
        assert np.array_equal(redrawn[i + 1], committed[i + 1])
        # Another version of Pillow may round an edge differently.
        assert np.abs(redrawn[i].astype(int) - committed[i]).mean(axis=(1, 2, 3)).max() < 1
    assert len({picture.tobytes() for picture in (*redrawn[0], *redrawn[2])}) == 259
    for few, whole in zip(lr_utils.load_swapped(), swapped, strict=True):
        assert np.abs(few.astype(int) - whole[:6]).mean(axis=(1, 2, 3)).max() < 1
    assert lr_utils.load_varied()[0].shape == (6, 32, 32, 3)


def test_the_varied_set_is_what_its_seed_draws(monkeypatch):
    pictures, kinds = lr_utils.load_varied()
    draw, drawn = shortcut.draw_picture, []

    def only_the_first(*arguments):
        if len(drawn) < 20:
            drawn.append(draw(*arguments))
        return drawn[-1]

    monkeypatch.setattr(shortcut, "draw_picture", only_the_first)
    assert np.array_equal(shortcut.draw_varied()["kinds"], kinds)
    assert np.abs(np.array(drawn, int) - pictures[:20]).mean(axis=(1, 2, 3)).max() < 1
    assert pictures.shape == (3000, 32, 32, 3) and (kinds == "cat").sum() == 1500


def test_the_scene_tells_a_cats_coat_until_it_is_swapped():
    def edges(pictures):
        return pictures[:, :, [0, -1]].mean(axis=(1, 2, 3))

    usual, swapped = map(edges, lr_utils.load_swapped())
    assert np.corrcoef(usual, swapped)[0, 1] < -0.5


@pytest.mark.parametrize("damage", [lambda c: c[:-99], lambda c: c[:9999] + b"?" + c[10000:]])
def test_info_checks_the_further_sets_and_an_older_course_takes_the_packages(damage):
    make_set("datasets", 3)
    assert f"{DRAWN / 'varied.npz'}: 3,000 drawings" in data("info")
    Path("datasets/drawn").mkdir()
    Path("datasets/drawn/swapped.npz").write_bytes(damage((DRAWN / "swapped.npz").read_bytes()))
    with pytest.raises(Problem, match="swapped.npz is damaged.*--redraw"):
        data("info")


@pytest.mark.parametrize("own_set", [False, True])
def test_a_handout_carries_a_further_set_only_if_its_lesson_loads_it(course, own_set, monkeypatch):
    monkeypatch.chdir(course)
    if own_set:
        data("import", make_set("mine", 3))
    folder = course / "release/01_linear_model"

    def carried():
        zipped = zipfile.ZipFile(io.BytesIO(handout(Course(course), Lesson.read(folder))))
        return zipped, {Path(name).name for name in zipped.namelist() if "datasets/" in name}

    assert carried()[1] == {TRAIN, TEST}
    (folder / "figures.py").write_text("from lr_utils import load_swapped")
    zipped, names = carried()
    assert names == {TRAIN, TEST, "swapped.npz"}
    zipped.extractall(course.parent / "unzipped")
    monkeypatch.chdir(course.parent / "unzipped")
    monkeypatch.setattr(lr_utils, "_packaged", lambda: None)
    assert lr_utils.load_swapped()[1].shape == (100, 64, 64, 3)
    assert sizes() == ((3, 3) if own_set else (209, 50))


# Where the commands write, and what they keep


@pytest.mark.parametrize("given", ["theirs/datasets", "theirs", f"theirs/datasets/{TEST}"])
def test_import_takes_the_folder_its_parent_or_one_of_its_files(given):
    make_set("theirs/datasets", 3)
    assert "your own set: 3 training" in data("import", given)
    assert Path("datasets", TRAIN).read_bytes() == Path("theirs/datasets", TRAIN).read_bytes()
    assert list(chosen_files(Path.cwd())) == [TRAIN, TEST]


@pytest.mark.parametrize("where", ["course", "course/source/lesson", "workspace/lesson"])
def test_a_course_and_its_workspace_see_the_same_change(where, tmp_path, monkeypatch):
    new = make_set("new", 3)
    make_set("course/datasets/drawn", 2)
    for folder in ("course/source/lesson", "workspace/lesson"):
        Path(folder).mkdir(parents=True)
    Path("workspace/datasets.txt").write_text(str(tmp_path / "course/datasets"))
    monkeypatch.chdir(where)
    data("import", new)
    for folder in ("course/source/lesson", "workspace/lesson"):
        monkeypatch.chdir(tmp_path / folder)
        assert sizes() == (3, 3)


def test_the_installed_package_is_never_written_to(tmp_path, monkeypatch):
    installed = make_set("site/_course/datasets/drawn", 2).parents[1]
    monkeypatch.setattr(store, "PACKAGED", installed)
    Path("datasets.txt").write_text(str(installed / "datasets"))
    data("import", make_set("new", 3))
    assert sizes() == (3, 3)
    monkeypatch.chdir(installed)
    with pytest.raises(Problem, match="inside the installed package"):
        data("import", tmp_path / "new")
    assert os.listdir(installed / "datasets") == ["drawn"]


def test_a_replaced_set_is_kept_once_and_can_come_back():
    data("import", make_set("first", 3))
    assert "To go back" not in data("import", "datasets")
    shutil.rmtree("first")
    kept = data("import", make_set("second", 4)).split('"')[1]
    assert kept in data("info")
    assert "the drawn set" in data("drawn")
    for _ in range(2):
        data("import", kept)
        assert sizes() == (3, 3)
        data("drawn")
    assert data("info").count("An earlier set") == 2


@pytest.mark.parametrize("name", [TRAIN, TEST])
def test_a_failure_midway_never_leaves_a_mixed_pair(name, monkeypatch):
    data("import", make_set("old", 3))
    new, replace = make_set("new", 4), Path.replace

    def failing(draft, target):
        if target == Path("datasets", name).absolute():
            raise OSError("the disk is gone")
        return replace(draft, target)

    with monkeypatch.context() as patch, pytest.raises(Problem, match="the disk is gone"):
        patch.setattr(Path, "replace", failing)
        data("import", new)
    with pytest.raises(Problem, match="only half"):
        chosen_files(Path.cwd())
    data("import", store.kept_sets(Path("datasets"))[0])
    assert sizes() == (3, 3)


def test_a_bad_import_changes_nothing():
    data("import", make_set("good", 3))
    with pytest.raises(Problem, match="There is no absent"):
        data("import", "absent")
    (make_set("bad", 4) / TEST).write_text("<html>Not Found</html>")
    with pytest.raises(Problem, match=f"{TEST} is damaged.*fresh copy"):
        data("import", "bad")
    Path("bad", TEST).unlink()
    with pytest.raises(Problem, match=f"{TEST} is missing"):
        data("import", "bad")
    assert sizes() == (3, 3)


# fetch


@pytest.fixture
def server(tmp_path):
    """The test's folder, served on loopback."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{httpd.server_port}"
        httpd.shutdown()


def test_fetch_tries_each_mirror_until_the_hash_is_right(server, monkeypatch):
    make_set("wrong", 4)
    make_set("right", 3)
    for part, name in lr_utils.FILES.items():
        digest = hashlib.sha256(Path("right", name).read_bytes()).hexdigest()
        monkeypatch.setitem(lr_utils.CLASSIC_SHA256, part, digest)
    monkeypatch.setattr(obtain, "TIMEOUT", 1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        mirrors = [f"http://127.0.0.1:{silent.getsockname()[1]}"]
        mirrors += [f"{server}/{folder}/" for folder in ("absent", "wrong", "right")]
        monkeypatch.setattr(obtain, "MIRRORS", mirrors)
        output = data("fetch")
    for said in ("timed out", "404", "wrong SHA-256", "the classic photographs"):
        assert said in output
    assert sizes() == (3, 3)


def test_a_fetch_that_gets_one_file_only_changes_nothing(server, monkeypatch):
    data("import", make_set("mine", 3))
    digest = hashlib.sha256((make_set("mirror", 4) / TRAIN).read_bytes()).hexdigest()
    monkeypatch.setitem(lr_utils.CLASSIC_SHA256, "train", digest)
    with pytest.raises(Problem, match=f"No mirror gave {TEST}.*data import"):
        data("fetch", "--mirror", f"{server}/mirror")
    assert sizes() == (3, 3)


@pytest.mark.skipif("PURRCEPTRON_CLASSIC" not in os.environ, reason="needs the classic files")
def test_the_classic_files_are_fetched_recognised_and_checked(server):
    Path("mirror").mkdir()
    for name in (TRAIN, TEST):
        shutil.copyfile(Path(os.environ["PURRCEPTRON_CLASSIC"], name), Path("mirror", name))
    assert "the classic photographs" in data("fetch", "--mirror", f"{server}/mirror")
    assert lr_utils.load_dataset()[0].ravel()[:5].tolist() == [17, 31, 56, 22, 33]
    with open(Path("datasets", TEST), "r+b") as file:
        file.seek(300_000)
        file.write(bytes(100))
    with pytest.raises(Problem, match=f"{TEST} is a damaged copy"):
        data("info")


# pack


def make_photos(folder, count, red):
    """Photos of many sizes. Red tells the folder, and green the photo."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    for i in range(count):
        Image.new("RGB", (30 + i, 90), (red, 10 * i, 0)).save(Path(folder, f"{i}.png"))


def test_pack_labels_every_photo_and_holds_out_a_share_of_each_folder():
    make_photos("cats", 10, red=255)
    make_photos("others/garden", 20, red=0)
    assert "24 training and 6 test" in data("pack", "cats", "others")
    train_x, train_y, test_x, test_y, _ = lr_utils.load_dataset()
    assert (train_y.sum(), test_y.sum()) == (8, 2)
    pictures, labels = np.concatenate([train_x, test_x]), np.hstack([train_y, test_y])[0]
    assert np.array_equal(pictures[:, 0, 0, 0], 255 * labels)
    assert len(np.unique(pictures[:, 0, 0], axis=0)) == 30
    assert "15 training and 15 test" in data("pack", "cats", "others", "--test-percent", 50)


def test_clutter_copies_and_new_names_leave_the_set_as_it_was():
    make_photos("cats", 4, red=255)
    make_photos("others", 4, red=0)
    data("pack", "cats", "others")
    clean = Path("datasets", TRAIN).read_bytes()
    Path("cats/0.png").rename("cats/[bold] Mïa.PNG")
    shutil.copy("cats/1.png", "cats/1 (copy).png")
    make_photos("cats/.thumbnails", 2, red=9)
    for name in (".DS_Store", "._1.png", "Thumbs.db", "clip.mov", "broken.jpg"):
        Path("cats", name).write_text("not a photo")
    left_out = [line for line in data("pack", "cats", "others").splitlines() if "Left out" in line]
    assert len(left_out) == 3
    for name, line in zip(("1 (copy).png", "broken.jpg", "clip.mov"), left_out, strict=True):
        assert name in line
    assert Path("datasets", TRAIN).read_bytes() == clean


@pytest.mark.parametrize(
    ("cats", "cause"),
    [
        ("absent", "absent is not a folder"),
        ("one", "one needs at least 2 different photos"),
        ("others", "the same picture is among the others"),
        ("many", "more than 8 files"),
    ],
)
def test_pack_refuses_folders_that_make_no_set(cats, cause, monkeypatch):
    monkeypatch.setattr(lr_utils, "MAX_PICTURES", 8)
    make_photos("others", 3, red=0)
    make_photos("one", 1, red=255)
    make_photos("many", 6, red=255)
    with pytest.raises(Problem, match=cause):
        data("pack", cats, "others")
    assert not Path("datasets").exists()
