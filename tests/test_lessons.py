"""The solved lessons in real kernels, and the published figures as an outside check on them."""

import json
import os
import re
import zipfile

import nbformat
import numpy as np
import pytest
from making import L2, LESSONS, REPOSITORY, blank, code, lost, result_of, solved, submit
from nbclient import NotebookClient

from purrceptron.course.master import read_master
from purrceptron.run.reference import loaded

CLASSIC = os.environ.get("PURRCEPTRON_CLASSIC")
PUBLISHED = {
    L2: "0.693147 0.584508 0.140872 99.04% 70.00% 207 208 186 143 12288",
    "04_two_layer_network": "0.693050 0.048555 100% 72%",
    "05_deep_network": "0.771749 0.092878 98.56% 80.00%",
}


def executed(notebook, folder):
    """Run every cell, and give the text that came out. Nothing may go to stderr."""
    notebook = nbformat.reads(json.dumps(notebook), 4)
    NotebookClient(notebook, timeout=400, resources={"metadata": {"path": folder}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [each.text for each in outputs if each.get("name") == "stderr"] == []
    texts = [each.get("text") or each.get("data", {}).get("text/plain", "") for each in outputs]
    assert "Score card: 95 of 95" in "".join(texts)
    return notebook, "\n".join(texts)


@pytest.mark.parametrize("lesson", [LESSONS[0], LESSONS[2]])
def test_the_master_runs_in_place(course, lesson):
    folder = course / "source" / lesson
    executed(json.loads((folder / f"{lesson}.ipynb").read_text()), folder)


@pytest.mark.parametrize("lesson", PUBLISHED)
def test_the_handout_runs_on_the_drawn_set_without_purrceptron(course, run, tmp_path, lesson):
    said = run("handout", lesson, cwd=course, expect=0).stdout
    assert ("after that is due" in said) == (lesson == "05_deep_network")
    folder = tmp_path / "unzipped"
    with zipfile.ZipFile(course / f"{lesson}.zip") as archive:
        archive.extractall(folder)
    source = str(REPOSITORY.root / "src")
    uninstall = f"import sys\nsys.path.remove({source!r})\nsys.modules['ipywidgets'] = None"
    where = "import os, purrceptron\nassert purrceptron.__file__.startswith(os.getcwd())"
    notebook = solved(lesson)
    notebook["cells"] = [code(uninstall), *notebook["cells"], code(where)]
    assert "drawn" in executed(notebook, folder)[1]


@pytest.mark.skipif(not CLASSIC, reason="PURRCEPTRON_CLASSIC names no folder of the photographs")
@pytest.mark.parametrize("lesson", PUBLISHED)
def test_the_photographs_give_the_published_figures(course, run, lesson):
    run("data", "import", CLASSIC, cwd=course, expect=0)
    notebook, printed = executed(solved(lesson), course / "release" / lesson)
    assert set(PUBLISHED[lesson].split()) <= set(re.findall(r"\d[\d.]*\d%?", printed))
    submit(course, "s01", notebook, lesson)
    run("grade", cwd=course, expect=0)
    assert lost(result_of(course, "s01", lesson)) == {}


def test_the_master_gives_the_published_small_figures():
    w, X = np.array([[1.0], [2.0]]), np.array([[1, 2, -1], [3, 4, -3.2]])
    Y = np.array([[1, 0, 1]])
    with loaded(read_master(REPOSITORY, L2)) as master:
        grads, cost = master.propagate(w, 2.0, X, Y)
        params, last, _ = master.optimize(w, 2.0, X, Y, 100, 0.009)
        w, X = np.array([[0.1124579], [0.23106775]]), np.array([[1, -1.1, -3.2], [1.2, 2, 0.1]])
        got = [master.sigmoid(np.array([0, 2])), grads["dw"], grads["db"], cost]
        got += [params["w"], params["b"], last["dw"], last["db"], master.predict(w, -0.3, X)]
    published = [0.5, 0.88079708, 0.99845601, 2.39507239, 0.00145557813678, 5.801545319394553]
    published += [0.19033591, 0.12259159, 1.92535983008, 0.67752042, 1.41625495, 0.219194504541]
    assert np.concatenate(list(map(np.ravel, got))) == pytest.approx([*published, 1, 1, 0], 1e-7)


@pytest.mark.parametrize("lesson", LESSONS)
def test_links_lead_somewhere_and_pictures_are_described(lesson):
    cells = blank(lesson)["cells"]
    prose = "\n".join(cell["source"] for cell in cells if cell["cell_type"] == "markdown")
    links = re.findall(r"\[([^\]]*)\]\(((?:\.\.|images)/[^)#]+)", prose)
    assert all(words and (REPOSITORY.release(lesson) / to).is_file() for words, to in links)
    at = LESSONS.index(lesson)
    for neighbour in {*LESSONS[max(0, at - 1) : at + 2]} - {lesson}:
        assert f"../{neighbour}/{neighbour}.ipynb" in prose
