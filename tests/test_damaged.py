"""Notebooks as they really arrive. One class is graded, and each row is then looked at."""

import hashlib
import io
import json
import zipfile

import nbformat
import pytest
from handouts import L1
from making import (
    L2,
    blank,
    code,
    exercise,
    lost,
    position,
    result_of,
    solutions,
    solved,
    starting_with,
    submit,
    text,
    with_cells,
)

from purrceptron.build.copies import new_course
from purrceptron.course.cells import role

WRONG = "def sigmoid(z):\n    return z"
HELPED = "def sigmoid(z):\n    return squash(z)"
SQUASH = "def squash(z):\n    return ONE / (ONE + np.exp(-z))"


def without(*roles):
    notebook = solved()
    notebook["cells"] = [cell for cell in notebook["cells"] if role(cell) not in roles]
    return notebook


def moved(name, to):
    notebook = solved()
    notebook["cells"].insert(to, notebook["cells"].pop(position(notebook, name)))
    return notebook


def stripped(notebook):
    notebook["metadata"] = {"colab": {"provenance": []}}
    for number, cell in enumerate(notebook["cells"]):
        cell.pop("id", None)
        cell["metadata"] = {"id": f"colab{number}"}
        cell["source"] = cell["source"].splitlines(keepends=True)
    return {**notebook, "nbformat_minor": 0}


def retyped(kind):
    notebook = solved()
    notebook["cells"][position(notebook, "propagate")]["cell_type"] = kind
    return notebook


def duplicated(first, second):
    notebook = solved(sigmoid=first)
    copy = {**notebook["cells"][position(notebook, "sigmoid")], "source": second}
    return with_cells(notebook, copy, below="sigmoid")


def split():
    head, marker, tail = solutions()["propagate"].partition("    ### END CODE HERE ###")
    return with_cells(solved(propagate=head), code(marker + tail), below="propagate")


def helped(*above, after=()):
    notebook = with_cells(solved(sigmoid=HELPED), *map(code, above), above="sigmoid")
    return with_cells(notebook, *map(code, after))


def crlf():
    notebook = solved()
    for cell in notebook["cells"]:
        cell["source"] = cell["source"].replace("\n", "\r\n")
    return json.dumps(notebook, indent=1).replace("\n", "\r\n").encode()


def zipped():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("../escaped.ipynb", json.dumps(solved()))
    return packed.getvalue()


RIGHT = solutions()["sigmoid"]
STUB = blank()["cells"][position(blank(), "sigmoid")]["source"]
MAGICS = "%matplotlib inline\n%pip install numpy==1.0\n!ls\nfiles = !ls\nnp.sum?\nONE = 1"
DRIVE = "from google.colab import drive\ndrive.mount('/content/drive')"
PLOTTING = "import matplotlib.pyplot as plt\nplt.plot([1, 2]); plt.show()"
OWN_NAMES = "def sigmoid(score):\n    return score"
BY_OWN_NAME = "def predict(w, b, X):\n    return sigmoid(score=w.T @ X + b) > 0.5"
EDITED_TEST, EDITED_SETUP = "Restored 1 edited test cell.", "Restored 1 edited set-up cell."
TWICE = "sigmoid is defined 2 times."
BY_NAME = "The cells have lost their metadata, so the exercises were found by name."
RETYPED = "Turned the cell of propagate back into code."

# student: (notebook, what is lost, all that the notes say)
ROWS = {
    "tests-deleted": (without("test"), {}, "Restored 8 deleted test cells."),
    "setup-deleted": (without("setup"), {}, "Restored 1 deleted set-up cell."),
    "test-edited": (solved(sigmoid=WRONG, test_sigmoid="pass"), {"sigmoid": "failed"}, EDITED_TEST),
    "setup-edited": (solved(setup="import math as np"), {}, EDITED_SETUP),
    "setup-extended": (solved(setup=f"ONE = 1\n{SQUASH}", sigmoid=HELPED), {}, EDITED_SETUP),
    "test-moved": (moved("test_model", 0), {}, "Ran 1 moved test cell in the new place."),
    "setup-moved": (moved("setup", 999), {}, "Ran 1 moved set-up cell in the new place."),
    "solution-moved": (moved("model", 0), {}, ""),
    "right-copy-last": (duplicated(WRONG, RIGHT), {}, TWICE),
    "wrong-copy-last": (duplicated(RIGHT, WRONG), {"sigmoid": "failed"}, TWICE),
    "stub-copy-last": (duplicated(RIGHT, STUB), {}, ""),
    "broken-draft-last": (duplicated(RIGHT, "def sigmoid(z:\n    return"), {}, TWICE),
    "draft-as-text": (with_cells(solved(), text(WRONG)), {}, ""),
    "split": (split(), {}, ""),
    "stripped": (stripped(solved()), {}, BY_NAME),
    "markdown": (retyped("markdown"), {}, RETYPED),
    "raw": (retyped("raw"), {}, RETYPED),
    "stripped-markdown": (stripped(retyped("markdown")), {}, f"{BY_NAME} {RETYPED}"),
    "syntax": (solved(sigmoid="def sigmoid(z):\n\n    return (1 +* z)"), {"sigmoid": "error"}, ""),
    "helpers": (helped("ONE = 1", SQUASH), {}, ""),
    "helpers-at-the-end": (helped(after=["ONE = 1", SQUASH]), {}, ""),
    "built-up-constant": (helped("t = []\nt.append(1)\nONE = t[0]", SQUASH), {}, ""),
    "global-constant": (helped("def go():\n    global ONE\n    ONE = 1\ngo()", SQUASH), {}, ""),
    "star-import": (helped("from numpy import *\nONE = exp(0)", SQUASH), {}, ""),
    "constant-reused-later": (helped("ONE = 1", SQUASH, after=["ONE = 'one'"]), {}, ""),
    "name-reused-later": (with_cells(solved(), code("predict = predict(1, 2, 3)\nnp = 5")), {}, ""),
    "scratch": (helped("ONE = 1\n1 / 0", "def (", SQUASH), {}, ""),
    "magics": (helped(MAGICS, DRIVE, "%%time\n" + SQUASH, "%%bash\nexit 1"), {}, ""),
    "magic-inside": (solved(sigmoid=starting_with("sigmoid", "%time z = z\n!ls")), {}, ""),
    "reads-the-data": (solved(sigmoid=starting_with("sigmoid", "len(train_set_x)")), {}, ""),
    "plots": (solved(model=starting_with("model", PLOTTING)), {}, ""),
    "own-keywords": (solved(sigmoid=OWN_NAMES, predict=BY_OWN_NAME), {"sigmoid": "failed"}, ""),
    "bom": (b"\xef\xbb\xbf" + json.dumps(solved()).encode(), {}, ""),
    "utf-16": (json.dumps(solved()).encode("utf-16"), {}, ""),
    "crlf": (crlf(), {}, ""),
    "minor-version": ({**solved(), "nbformat_minor": 99}, {}, ""),
}
UNREADABLE = {
    "truncated": (json.dumps(solved()).encode()[:5000], "cut short"),
    "empty": (b"", "empty"),
    "pdf": (b"%PDF-1.7 ...", "PDF"),
    "zip": (zipped(), "zip"),
    "deep": (b'{"cells":' + b"[" * 100_000, "not a notebook"),
    "other-lesson": (solved("04_two_layer_network"), "another lesson"),
    "other-lesson-stripped": (stripped(solved("04_two_layer_network")), "another lesson"),
    "no-lesson": ({"cells": [code("print(1)")]}, "none of the exercises"),
}


def fingerprint(folder):
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return [(path, hashlib.sha256(path.read_bytes()).digest()) for path in files]


@pytest.fixture(scope="module")
def graded(tmp_path_factory, run):
    course = new_course(tmp_path_factory.mktemp("damaged") / "course").root
    for student, (content, *_) in (ROWS | UNREADABLE).items():
        submit(course, student, content)
    submit(course, "renamed", solved(), name="lesson (1).ipynb")
    submit(course, "nested", solved(), name="my work/notebook.txt")
    submit(course, "beside", solved(), name="lesson (1).ipynb")
    submit(course, "beside", blank())
    submit(course, "broken-beside", json.dumps(solved()).encode()[:5000], name="mine.ipynb")
    submit(course, "broken-beside", blank())
    submit(course, "side-files", solved(sigmoid=starting_with("sigmoid", "import lr_utils")))
    for name in ("numpy.py", "lr_utils.py"):
        submit(course, "side-files", b"raise SystemExit", name=name)
    link = submit(course, "symlink", b"")
    link.unlink()
    link.symlink_to(course / "source" / L2 / f"{L2}.ipynb")
    (course / "submitted" / "folder-link").mkdir()
    (course / "submitted" / "folder-link" / L2).symlink_to(course / "source" / L2)
    before = fingerprint(course / "submitted")
    run("grade", cwd=course, expect=1)
    assert fingerprint(course / "submitted") == before
    return course


@pytest.mark.parametrize("student", ROWS)
def test_damage_costs_only_what_is_wrong(graded, student):
    _, expected, notes = ROWS[student]
    result = result_of(graded, student)
    assert lost(result) == expected
    assert " ".join(result["notes"]) == notes


@pytest.mark.parametrize("student", UNREADABLE)
def test_unreadable_has_a_cause_and_no_score(graded, student):
    result = result_of(graded, student)
    assert (result["status"], result["score"]) == ("unreadable", None)
    assert UNREADABLE[student][1] in result["notes"][0]


@pytest.mark.parametrize("student", ["renamed", "nested", "beside", "side-files"])
def test_the_attempted_notebook_is_found(graded, student):
    result = result_of(graded, student)
    assert result["score"] == result["max_score"]
    assert bool(result["notes"]) == (student != "side-files")


@pytest.mark.parametrize("student", ["symlink", "folder-link", "broken-beside"])
def test_refused_work_is_not_a_zero(graded, student):
    assert result_of(graded, student)["status"] == "unreadable"


def test_a_syntax_error_names_its_line(graded):
    message = exercise(result_of(graded, "syntax"), "sigmoid")["message"]
    assert "Line 3" in message
    assert "(1 +* z)" in message


def test_check_agrees_with_the_grader(graded, run):
    students = [student for student, (_, expected, _) in ROWS.items() if not expected]
    paths = [graded / "submitted" / student / L2 / f"{L2}.ipynb" for student in students]
    checked = json.loads(run("check", "--json", *paths, cwd=graded, expect=0).stdout)
    assert [each["notes"] for each in checked] == [result_of(graded, s)["notes"] for s in students]


def test_run_all_adds_fresh_plots_and_never_scores(course, run):
    failing = [code("while True: print('x' * 999); break\n1 / 0"), code("6 * 7")]
    submit(course, "s01", with_cells(solved(L1), *failing, code("import os; os._exit(0)")), L1)
    run("grade", cwd=course, expect=0)
    assert "1 graded now" in run("grade", "--run-all", cwd=course, expect=0).stdout
    result = result_of(course, "s01", L1)
    assert (result["score"], "ended early" in result["notes"][0]) == (95, True)
    notebook = nbformat.read(course / "autograded" / "s01" / L1 / f"{L1}.ipynb", 4)
    nbformat.validate(notebook)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in each.get("data", {}) for each in outputs) >= 5
    assert sum("raised" in each.get("text", "") for each in outputs) == 1
    assert outputs[-1].text == "42\n"


def test_a_written_answer_is_found_wherever_it_went(course, run):
    name = next(c for c in blank()["cells"] if role(c) == "answer")
    name = name["metadata"]["nbgrader"]["grade_id"]
    submit(course, "in-place", solved(**{name: "My answer."}))
    submit(course, "stripped", stripped(solved(**{name: "My answer."})))
    submit(course, "below", with_cells(solved(), text("My answer."), below=name))
    submit(course, "elsewhere", with_cells(solved(), text("My answer."), above="sigmoid"))
    submit(course, "blank", solved())
    run("grade", cwd=course, expect=0)
    for student in ("in-place", "stripped", "below", "elsewhere", "blank"):
        [answer] = result_of(course, student)["answers"]
        assert answer["blank"] == (student == "blank")
        assert (answer["text"] == "My answer.") == (student not in ("elsewhere", "blank"))
        marked = (course / "autograded" / student / L2 / f"{L2}.ipynb").read_text()
        assert marked.count("My answer.") == (student != "blank")
