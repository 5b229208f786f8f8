"""A handout in a kernel with Colab's Python and libraries, which `.ci/colab` sets up."""

import json
import os
from pathlib import Path

import nbformat
import pytest
from handouts import L1, as_colab_saves, solved_handout, zip_of
from making import code, lost, position, result_of, submit
from nbclient import NotebookClient

COLAB = os.environ.get("PURRCEPTRON_COLAB")
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not COLAB, reason="PURRCEPTRON_COLAB names no folder from .ci/colab"),
]

# Colab's kernel starts with google.colab imported. Its `upload` waits for the learner's choice,
# saves that in the working folder, and returns the contents by name.
LAUNCH = """
import pathlib, sys, types
from ipykernel.kernelapp import launch_new_instance

def upload():
    chosen = pathlib.Path({chosen!r})
    print("Saving", chosen.name)
    pathlib.Path(chosen.name).write_bytes(chosen.read_bytes())
    return {{chosen.name: chosen.read_bytes()}}

sys.modules["google.colab"] = types.ModuleType("google.colab")
sys.modules["google.colab"].files = types.SimpleNamespace(upload=upload)
launch_new_instance()
"""
VERSIONS = """
import sys, IPython, ipywidgets, purrceptron
print(sys.version_info[:2], IPython.__version__, ipywidgets.__version__, purrceptron.__file__)
"""
# set_state is what a message from the browser calls.
MOVE_SLIDERS = """
for box in [each for each in ipywidgets.Widget.widgets.values() if type(each) is ipywidgets.VBox]:
    *sliders, picture, _ = box.children
    for slider in sliders:
        before = picture.value
        slider.set_state({"index": (slider.index + 1) % len(slider.options)})
        print("redrawn" if picture.value != before else "stuck")
"""
UPLOAD_PHOTO = """
from purrceptron import plots
photos = []
plots.upload_photo(photos.append)
[button] = [w for w in ipywidgets.Widget.widgets.values() if type(w) is ipywidgets.FileUpload]
sent = {"metadata": [{"name": "my cat.png"}], "data": [memoryview(b"fur")], "_counter": 1}
button.set_state(sent)
assert [(each.name, each.read_bytes()) for each in photos] == [("my_cat.png", b"fur")]
"""
WRONG = """def squared_error_cost(w, X, y):
    errors = calculate_model_output(w, X) + y
    return np.sum(errors**2) / (2 * len(y))"""


def run_in_colab(notebook, lesson, folder, monkeypatch):
    """On a fresh machine, where the learner chooses the zip when asked. Errors stop nothing."""
    chosen, spec = folder / f"{lesson}.zip", folder / "kernels" / "colab" / "kernel.json"
    chosen.write_bytes(zip_of(lesson))
    launch = LAUNCH.format(chosen=str(chosen))
    argv = [str(Path(COLAB, "bin", "python").absolute()), "-c", launch, "-f", "{connection_file}"]
    spec.parent.mkdir(parents=True)
    spec.write_text(json.dumps({"argv": argv, "display_name": "Colab", "language": "python"}))
    monkeypatch.setenv("JUPYTER_PATH", str(folder))
    monkeypatch.setenv("IPYTHONDIR", str(folder / "ipython"))
    (folder / "content").mkdir()
    notebook = nbformat.from_dict(notebook)
    options = {"kernel_name": "colab", "timeout": 400, "allow_errors": True}
    return NotebookClient(notebook, **options).execute(cwd=folder / "content")


def shown(cells, kind="text/plain"):
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    return "\n".join(each.get("text") or each.get("data", {}).get(kind, "") for each in outputs)


def troubles(cells):
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    return [each for each in outputs if "ename" in each or each.get("name") == "stderr"]


def test_a_handout_runs_from_top_to_bottom_and_is_graded(tmp_path, monkeypatch, course, run):
    notebook = solved_handout(L1)
    check = notebook["cells"][position(notebook, "test_squared_error_cost")]["source"]
    further = [VERSIONS, MOVE_SLIDERS, UPLOAD_PHOTO, WRONG, check, "score_card()"]
    notebook["cells"] += [{**code(each), "id": f"further{n}"} for n, each in enumerate(further)]
    ran = run_in_colab(notebook, L1, tmp_path, monkeypatch)
    *lesson, versions, sliders, photo, _, failed, card = ran.cells

    assert troubles([*lesson, versions, sliders, photo, card]) == []
    assert f"Choose {L1}.zip" in shown(lesson[:1])
    assert f"(3, 13) 7.34.0 7.7.1 {tmp_path / 'content' / L1}" in shown([versions])
    assert "Score card: 95 of 95" in shown(lesson)
    assert shown(lesson).count("Run this cell to use the sliders") == 2
    assert set(shown([sliders]).split()) == {"redrawn"}

    assert "squared_error_cost: not right yet" in shown([failed])
    assert "&gt;  2      errors = " in shown([failed], "text/html").partition("<mark")[2]
    assert "(w, X) - y" in shown([failed], "text/html").partition("Last hint")[2]
    assert "selfcheck" not in str(troubles([failed]))
    assert "Next: go back to `squared_error_cost`" in shown([card])

    submit(course, "s01", as_colab_saves({**ran, "cells": lesson}), L1)
    run("grade", cwd=course, expect=0)
    result = result_of(course, "s01", L1)
    assert (lost(result), result["notes"], result["review"]) == ({}, [], [])
