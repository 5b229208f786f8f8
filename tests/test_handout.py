"""A handout's notebook stands alone, finds its files, and is graded as the release's is."""

import base64
import io
import json
import os
import re
import sys
import zipfile
from pathlib import Path
from types import SimpleNamespace

import nbformat
import pytest
from handouts import L1, as_colab_saves, notebook_in, solved_handout, zip_of
from making import (
    L2,
    LESSONS,
    SMALL,
    blank,
    code,
    edit_master,
    lost,
    position,
    released,
    result_of,
    solved,
    submit,
    text,
    with_cells,
)
from markdown_it import MarkdownIt
from PIL import Image
from test_damaged import WRONG, fingerprint, stripped

from purrceptron.build.portable import portable
from purrceptron.course.cells import grade_id, role
from purrceptron.recover.reader import read_notebook
from purrceptron.recover.work import work_in


def inline_parts(notebook, kind):
    prose = [cell["source"] for cell in notebook["cells"] if cell["cell_type"] == "markdown"]
    blocks = [block for each in prose for block in MarkdownIt().enable("table").parse(each)]
    return [part for block in blocks for part in block.children or [] if part.type == kind]


def work(notebook, lesson):
    student = read_notebook("mine.ipynb", json.dumps(notebook).encode())
    return work_in(student, "mine.ipynb", {}, released(lesson), lesson)


@pytest.mark.parametrize("lesson", LESSONS)
def test_the_diagrams_are_inside_and_no_link_needs_a_file(lesson):
    notebook = notebook_in(zip_of(lesson), lesson)
    nbformat.validate(notebook)
    pictures, originals = inline_parts(notebook, "image"), inline_parts(blank(lesson), "image")
    assert [each.content for each in pictures] == [each.content for each in originals] != []
    for picture in pictures:
        kind, _, content = picture.attrs["src"].partition(",")
        assert kind == "data:image/png;base64"
        drawn = Image.open(io.BytesIO(base64.b64decode(content))).convert("L")
        assert drawn.width > 500 and drawn.entropy() > 0.5
    links = [each.attrs["href"] for each in inline_parts(notebook, "link_open")]
    assert [each for each in links if not each.startswith("https://")] == []
    assert notebook["cells"][-1]["source"].startswith("# Glossary")


@pytest.mark.parametrize("saved", [dict, as_colab_saves, stripped])
@pytest.mark.parametrize("lesson", LESSONS)
def test_the_grader_gets_the_same_cells_as_from_the_release(lesson, saved):
    ours, usual = work(saved(solved_handout(lesson)), lesson), work(saved(solved(lesson)), lesson)
    assert (ours.steps, ours.notes) == (usual.steps, usual.notes)

    def seen(each):
        return [(at.cell.source, at.origin, at.is_changed) for at in each.alignment.placed]

    assert seen(ours) == seen(usual)


def test_a_class_is_graded_as_from_the_release(course, run):
    question = next(grade_id(cell) for cell in blank()["cells"] if role(cell) == "answer")
    answers = {"right": {question: "My answer."}, "wrong": {"sigmoid": WRONG}}
    for student, cells in answers.items():
        submit(course, student, solved(**cells))
        submit(course, f"{student}-handout", as_colab_saves(solved_handout(L2, **cells)))
    submit(course, "blank", blank())
    submit(course, "blank-handout", notebook_in(zip_of(L2), L2))
    helped = "def sigmoid(z):\n    return ONE / (1 + np.exp(-z))"
    for student, change in {"above": "ONE = 1\n{}", "below": "{}\nONE = 1"}.items():
        notebook = solved_handout(L2, sigmoid=helped)
        notebook["cells"][0]["source"] = change.format(notebook["cells"][0]["source"])
        submit(course, student, notebook)
    notebook = solved_handout(L2)
    notebook["cells"][-1]["source"] += "\nMy answer, in the glossary."
    submit(course, "glossary", notebook)
    run("grade", cwd=course, expect=0)

    def graded(student):
        marked = (course / "autograded" / student / L2 / f"{L2}.ipynb").read_text()
        whose = dict.fromkeys(["student", "submission_digest", "work_digest"])
        return result_of(course, student) | whose, marked

    for student in ("right", "wrong", "blank"):
        assert graded(f"{student}-handout") == graded(student)
    for student in ("right-handout", "above", "below", "glossary"):
        result = result_of(course, student)
        assert (lost(result), result["notes"], result["review"]) == ({}, [], [])
    assert not result_of(course, "glossary")["answers"][0]["blank"]
    assert "My answer, in the glossary." in graded("glossary")[1]


def test_a_run_from_the_top_still_counts_from_1():
    notebook = solved_handout(L1)
    cells = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
    for count, cell in enumerate(cells, 1):
        cell["execution_count"] = count
    counts = [each.cell.saved.count for each in work(notebook, L1).alignment.placed]
    assert list(filter(None, counts)) == list(range(1, len(cells)))


def test_an_instructors_own_text_and_pictures(small, run):
    kept = "`a[i](../x)`, $[a](../b)$, [the web](https://example.org) and ![gone](gone.png)"
    added = ["![](a.png)", "![](./b.png)", '<img width="9" src="a.png">', kept]
    for name, colour in (("a.png", "red"), ("b.png", "blue")):
        Image.new("RGB", (9, 9), colour).save(small / "source" / SMALL / name)
    cells = [{**text(each), "id": f"own{number}"} for number, each in enumerate(added)]
    edit_master(small, lambda master: with_cells(master, *cells, above="average"), SMALL)
    run("build", SMALL, cwd=small, expect=0)
    run("handout", SMALL, cwd=small, expect=0)
    notebook = notebook_in((small / f"{SMALL}.zip").read_bytes(), SMALL)
    at = position(notebook, "average")
    *pictures, last = (cell["source"] for cell in notebook["cells"][at - 4 : at])
    assert last == kept and all("data:image/png;base64," in each for each in pictures)

    submit(small, "blank", notebook, SMALL)
    submit(small, "stripped", stripped(json.loads(json.dumps(notebook))), SMALL)
    submit(small, "drawn", with_cells(notebook, text(pictures[0]), below="why"), SMALL)
    run("grade", cwd=small, expect=0)
    for student in ("blank", "stripped", "drawn"):
        assert result_of(small, student, SMALL)["answers"][0]["blank"] == (student != "drawn")


def test_a_notebook_that_needs_no_file_gets_no_first_cell():
    notebook = {"cells": [code("1")]}
    files = {"a.ipynb": json.dumps(notebook).encode()}
    assert json.loads(portable("a", "a.ipynb", files, needs_files=False)) == notebook


@pytest.fixture
def first_cell(tmp_path, monkeypatch):
    """Runs it in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    return lambda: exec(notebook_in(zip_of(L1), L1)["cells"][0]["source"], {})


def test_the_first_cell_does_nothing_in_an_unzipped_folder(first_cell, tmp_path, capsys):
    zipfile.ZipFile(io.BytesIO(zip_of(L1))).extractall()
    Path(f"{L1}.zip").write_bytes(zip_of(L1))
    before = fingerprint(tmp_path), Path.cwd(), list(sys.path)
    first_cell()
    assert (fingerprint(tmp_path), Path.cwd(), sys.path) == before
    assert capsys.readouterr() == ("", "")


def test_it_finds_a_renamed_zip_and_overwrites_nothing(first_cell, tmp_path):
    zipfile.ZipFile(io.BytesIO(zip_of(L2))).extractall()
    Path("download (1).zip").write_bytes(zip_of(L1))
    Path("other.zip").write_bytes(zip_of(L2))
    Path(f"{L1}.zip").write_bytes(zip_of(L1)[:5000])
    Path(L1).mkdir()
    Path(L1, "figures.py").write_text("mine")
    before = set(fingerprint(tmp_path))
    first_cell()
    assert before < set(fingerprint(tmp_path))
    assert Path.cwd() == tmp_path / L1 == Path(sys.path[0])
    assert Path("purrceptron/plots.py").is_file() and not Path(f"{L1}.ipynb").exists()

    # After a restart it needs no zip.
    os.chdir(tmp_path)
    Path("download (1).zip").unlink()
    first_cell()
    assert Path.cwd() == tmp_path / L1


def test_it_takes_a_folder_that_was_zipped_again(first_cell):
    original = zipfile.ZipFile(io.BytesIO(zip_of(L1)))
    with zipfile.ZipFile("Archive.zip", "w") as again:
        again.mkdir(L1)
        for name in original.namelist():
            again.writestr(f"__MACOSX/{L1}/._{name}", "")
            again.writestr(f"{L1}/{name}", original.read(name))
    first_cell()
    unzipped = {path.as_posix() for path in Path().rglob("*") if path.is_file()}
    assert unzipped == set(original.namelist()) - {f"{L1}.ipynb"}


def test_without_the_zip_it_says_what_to_do(first_cell, monkeypatch):
    with pytest.raises(FileNotFoundError, match=re.escape(f"Put {L1}.zip beside this notebook")):
        first_cell()
    files = SimpleNamespace(upload=lambda: Path("wrong.zip").write_bytes(zip_of(L2)))
    monkeypatch.setitem(sys.modules, "google.colab", SimpleNamespace(files=files))
    with pytest.raises(FileNotFoundError, match=re.escape(f"That was not {L1}.zip")):
        first_cell()
    assert os.listdir() == ["wrong.zip"]
