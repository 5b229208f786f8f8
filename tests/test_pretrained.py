"""The lesson on a pretrained network: with the real weights, and with each way of lacking them."""

import ast
import hashlib
import importlib
import re
import socket
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from making import CLASSIC, REPOSITORY, blank, solved
from nbformat.v4 import new_code_cell
from PIL import Image
from whole_lessons import (
    UNDER_2_GB,
    UNINSTALLED,
    lacking,
    run_all,
    unzipped_handout,
    with_practice_plots,
)

from purrceptron.cats.chosen import lr_utils
from purrceptron.course.master import read_master
from purrceptron.run.reference import loaded

LESSON = "08_pretrained_network"
REVISION = "491b427b45c94c7fb0e78b5474cc919aff584bbf"

# From torch 2.13.0's Conv2d, BatchNorm2d, MaxPool2d and Linear, with the same file's weights, on
# the picture in the test: every hundredth class's score, and the last maps' means over channels.
TORCH_SCORES = [-10.1234, -7.5615, -9.31095, -9.93021, -9.66714]
TORCH_SCORES += [-7.27234, -10.97022, -11.6615, -13.91297, -11.54492]
TORCH_MAPS = [
    [0.264626, 0.240164, 0.154921, 0.131476],
    [0.604694, 0.464015, 0.289921, 0.253242],
    [0.547734, 0.43029, 0.28633, 0.253169],
]

LOOPS = """
def strided_conv(X, W, stride):
    k = len(W)
    P = np.pad(X, [(0, 0), (k // 2, k // 2), (k // 2, k // 2), (0, 0)])
    Z = np.zeros((*X[:, ::stride, ::stride].shape[:3], W.shape[3]))
    for n, i, j, o in np.ndindex(Z.shape):
        for a, b, c in np.ndindex(W.shape[:3]):
            Z[n, i, j, o] += P[n, i * stride + a, j * stride + b, c] * W[a, b, c, o]
    return Z
"""


@pytest.fixture(autouse=True)
def no_folder_is_named(monkeypatch):
    monkeypatch.delenv("PURRCEPTRON_WEIGHTS", raising=False)


@pytest.fixture(scope="session")
def weights_file():
    """Got without the lesson's code, so that a fault in that code can't skip these tests."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import LocalEntryNotFoundError

    try:
        path = hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors", revision=REVISION)
    except LocalEntryNotFoundError:
        pytest.skip("the weights can't be downloaded")
    return Path(path)


def is_definition(node):
    is_constant = isinstance(node, ast.Assign) and ast.unparse(node.targets[0]).isupper()
    return is_constant or isinstance(node, ast.FunctionDef | ast.Import | ast.ImportFrom)


@pytest.fixture
def lesson(weights_file):
    """The master's functions, those of its demonstrations too, and the real network's layers."""
    names = {}
    with loaded(read_master(REPOSITORY, LESSON)):
        for cell in solved(LESSON)["cells"]:
            if cell["cell_type"] == "code":
                nodes = list(filter(is_definition, ast.parse(cell["source"]).body))
                exec(compile(ast.Module(nodes, []), LESSON, "exec"), names)
    weights = names["load_weights"](weights_file.parent)
    layers = {name: names["fold_batch_norm"](*each) for name, each in weights.layers.items()}
    return SimpleNamespace(**names, layers=layers, head=weights.head)


def test_the_forward_pass_agrees_with_pytorch(lesson):
    row, column, colour = np.indices((75, 110, 3))
    picture = (row * row // 5 + 3 * column * (colour + 1) + row * column // 7) % 256
    X = lesson.prepare(picture[np.newaxis], lesson.IMAGENET_MEAN, lesson.IMAGENET_STD)
    maps = lesson.resnet(X, lesson.layers)[0]
    scores = maps.mean(axis=(0, 1)) @ lesson.head[0] + lesson.head[1]
    np.testing.assert_allclose(maps.mean(axis=2), TORCH_MAPS, atol=2e-5)
    np.testing.assert_allclose(scores[::100], TORCH_SCORES, atol=2e-4)


def source_of(notebook, name):
    return next(cell["source"] for cell in notebook["cells"] if cell["id"] == name)


@pytest.mark.slow
@pytest.mark.skipif(not CLASSIC, reason="PURRCEPTRON_CLASSIC names no folder of the photographs")
def test_the_head_finds_cats_in_photographs(lesson):
    def examples(folder, part):
        [(pictures, labels)] = lr_utils.read_set(
            {part: Path(folder, lr_utils.FILES[part])}, cure="Mend the folder."
        )
        return lesson.features_of(pictures, lesson.layers), labels[0]

    def right(trained_on, *tried_on):
        settings = re.search("learning_rate, steps = (.*)", source_of(blank(LESSON), "head-run"))
        w, b = lesson.train_head(*trained_on, *ast.literal_eval(settings[1]))
        return sum(np.sum((rows @ w + b > 0) == labels) for rows, labels in tried_on)

    drawings = examples(REPOSITORY.root / "datasets" / "drawn", "train")
    train, test = examples(CLASSIC, "train"), examples(CLASSIC, "test")
    from_drawings, from_photographs = right(drawings, train, test), right(train, test)
    assert from_drawings >= 0.85 * 259
    assert from_photographs >= 47
    assert f"gets {from_drawings} of the 259" in source_of(blank(LESSON), "honest")
    assert f"gets {from_photographs} of their 50" in source_of(blank(LESSON), "head-answer")


# What the browser does when a file is chosen. The figures would go to a widget, out of our sight.
UPLOAD = """
import gc, ipywidgets
[button] = [each for each in gc.get_objects() if isinstance(each, ipywidgets.FileUpload)]
content = memoryview(open("../elsewhere.png", "rb").read())
file = {"name": "sent.png", "type": "", "size": 0, "last_modified": 0, "content": content}
shown = []
figures.show = lambda figure, alt: (shown.append(alt), plt.close(figure))
button.set_state({"value": [file]})
print("Uploaded:", shown)
"""


@pytest.mark.slow
def test_the_lesson_runs_and_judges_a_photo_by_name_and_by_upload(course, weights_file):
    folder = unzipped_handout(course, LESSON)
    *_, pictures, labels, _ = lr_utils.load_dataset()
    Image.fromarray(pictures[labels[0] == 1][1]).resize((400, 300)).save(folder / "my_photo.jpg")
    Image.fromarray(pictures[labels[0] == 0][0]).save(folder.parent / "elsewhere.png")
    notebook = with_practice_plots(solved(LESSON))
    notebook["cells"].append(new_code_cell(UPLOAD))
    printed = run_all(notebook, folder, UNINSTALLED, UNDER_2_GB)

    def number(pattern):
        return int(re.search(pattern, printed)[1])

    assert "Skipped" not in printed
    assert "test picture instead" not in printed
    assert number(r"by features.* (\d+) of 50") > number(r"by pixels.* (\d+) of 50")
    assert 85 <= number(r"swapped cats: +(\d+)") <= 95
    assert number(r"raw: (\d+)") < 33 < 47 < number(r"prepared: (\d+)")
    assert number(r"20 pictures: (\d+)%") > 90
    assert "Your head says cat" in printed
    assert "ImageNet's head says" in printed
    assert re.search("Uploaded: .*Your head says non-cat", printed)


def test_a_bare_handout_reaches_the_score_card_and_says_what_to_install(course):
    bare = lacking("huggingface_hub", "safetensors", "ipywidgets")
    printed = run_all(solved(LESSON), unzipped_handout(course, LESSON), UNINSTALLED, bare)
    assert "%pip install huggingface_hub safetensors" in printed
    assert "Skipped: this cell needs the weights" in printed


@pytest.mark.slow
def test_a_convolution_of_loops_keeps_its_points_and_is_told_why_cells_are_skipped(
    course, weights_file
):
    printed = run_all(solved(LESSON, strided_conv=LOOPS), course / "release" / LESSON)
    assert "It uses a Python loop" in printed
    assert "That is too slow" in printed
    assert "Skipped: your strided_conv is too slow" in printed


@pytest.fixture
def pretrained():
    with loaded(read_master(REPOSITORY, LESSON)):
        return importlib.import_module("pretrained")


def test_a_folder_without_the_right_file_is_explained(pretrained, tmp_path, capsys, monkeypatch):
    assert pretrained.load_weights(tmp_path) is None
    assert f"There is no {tmp_path / 'model.safetensors'}" in capsys.readouterr().out

    (tmp_path / "model.safetensors").write_text("<html>Please sign in</html>")
    monkeypatch.setenv("PURRCEPTRON_WEIGHTS", str(tmp_path))
    assert pretrained.load_weights() is None
    assert "is damaged, or is another model" in capsys.readouterr().out
    assert (tmp_path / "model.safetensors").exists()


class Hub(BaseHTTPRequestHandler):
    """Answers every address with the server's `status` and `content`."""

    def do_HEAD(self):
        self.server.requests.append(self.headers)
        self.send_response(self.server.status)
        self.send_header("Content-Length", len(self.server.content))
        self.send_header("ETag", hashlib.sha256(self.server.content).hexdigest())
        self.send_header("X-Repo-Commit", REVISION)
        self.send_header("X-HF-Warning", "unauthenticated; Please sign in.")
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.server.content)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub():
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        server.status, server.content, server.requests = 200, b"", []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def load_from(run, tmp_path):
    """What load_weights prints in a new process, whose hub is at a port of ours."""

    def load(port):
        env = {"HF_ENDPOINT": f"http://127.0.0.1:{port}", "HF_HUB_OFFLINE": "0"}
        env |= {"HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path / "cache")}
        env |= {"HF_TOKEN": "made-up", "no_proxy": "127.0.0.1"}
        script = "import pretrained; print(pretrained.load_weights() is not None)"
        folder = REPOSITORY.release(LESSON)
        done = run("-Bc", script, program=sys.executable, cwd=folder, env=env, expect=0)
        assert done.stderr == ""
        return done.stdout

    return load


def test_being_offline_or_refused_is_explained(load_from, hub):
    hub.status = 403
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for port in (closed.getsockname()[1], hub.server_port):
            said = load_from(port)
            assert "The download failed" in said
            assert 'load_weights(".")' in said
            assert said.endswith("False\n")


def test_the_weights_are_downloaded_once_and_again_only_if_damaged(load_from, hub, weights_file):
    hub.content = b"<html>Please sign in</html>"
    said = load_from(hub.server_port)
    assert "The download is damaged" in said
    assert said.endswith("False\n")

    hub.content = weights_file.read_bytes()
    said = load_from(hub.server_port)
    assert "downloaded before is damaged" in said
    assert said.endswith("True\n")
    assert not any("Authorization" in headers for headers in hub.requests)

    hub.requests.clear()
    assert load_from(hub.server_port).endswith("True\n")
    assert hub.requests == []
