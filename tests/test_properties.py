import contextlib
import copy
import io
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from making import L2, code, solutions, solved, text

from purrceptron.build.copies import new_course
from purrceptron.grade.exam import exam_for
from purrceptron.grade.worker import Worker
from purrceptron.recover.reader import Unreadable, read_notebook
from purrceptron.recover.submission import Submission
from purrceptron.sandbox.channel import Broken, Channel, Wire
from purrceptron.selfcheck.plain import decode, encode

SOLVED, SOLUTIONS = solved(), solutions()
SCRATCH = ["1 / 0", "%pip install x", "x = (", "print(model)", "w = 3\nX = w", "    y = 1", ""]


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    course = new_course(tmp_path_factory.mktemp("properties") / "course")
    with contextlib.closing(Worker(exam_for(course, L2))) as grader:
        yield grader


def damaged(steps):
    notebook = copy.deepcopy(SOLVED)
    cells = notebook["cells"]
    for action, here, there, extra in steps:
        here, there = here % len(cells), there % len(cells)
        if action == "delete":
            del cells[here]
        elif action == "copy":
            cells.insert(there, copy.deepcopy(cells[here]))
        elif action == "move":
            cells.insert(there, cells.pop(here))
        elif action in ("markdown", "raw", "code"):
            cells[here]["cell_type"] = action
        elif action == "add":
            cells.insert(there, (code if here % 2 else text)(extra))
        else:
            for cell in cells if action == "strip all" else [cells[here]]:
                cell["metadata"] = {}
                cell.pop("id", None)
    return notebook


ACTIONS = ["delete", "copy", "move", "markdown", "raw", "code", "add", "strip", "strip all"]
PLACES = st.sampled_from(range(len(SOLVED["cells"])))
STEPS = st.tuples(st.sampled_from(ACTIONS), PLACES, PLACES, st.sampled_from(SCRATCH))


@settings(max_examples=120)
@given(st.lists(STEPS, min_size=8, max_size=40))
def test_each_solution_that_is_still_there_gets_its_points(grader, steps):
    notebook = damaged(steps)
    files = {f"{L2}.ipynb": json.dumps(notebook).encode()}
    result = grader.grade(Submission("s01", files, {}, "")).result
    assert result.status == "graded", result.notes
    sources = {cell["source"] for cell in notebook["cells"]}
    passed = {each.name for each in result.exercises if each.status == "passed"}
    assert passed == {name for name, source in SOLUTIONS.items() if source in sources}


WORDS = ["cells", "source", "metadata", "cell_type", "code", "nbgrader", "grade_id", "id"]
WORDS += ["returned", "raised", "call", "array", "tuple", "dict", "mine", "yours", "<f8", "|O"]
ATOMS = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.sampled_from(WORDS)
JSON = st.recursive(ATOMS, lambda x: st.lists(x) | st.dictionaries(st.sampled_from(WORDS), x))


@given(st.binary() | JSON.map(lambda cells: json.dumps({"cells": cells}).encode()))
def test_the_reader_gives_cells_or_a_refusal(content):
    try:
        cells = read_notebook("a.ipynb", content).cells
    except Unreadable as refusal:
        assert str(refusal).startswith(("is ", "has "))
    else:
        assert all(isinstance(cell.source, str) for cell in cells)


def frame(message):
    body = json.dumps(message).encode()
    return len(body).to_bytes(4) + body


TAGGED = st.recursive(ATOMS, lambda x: st.tuples(st.sampled_from(WORDS), x, x, x).map(list))
MESSAGES = st.tuples(st.sampled_from(["returned", "raised", "call"]), TAGGED | JSON, st.none())


@settings(max_examples=300)
@given(st.binary() | st.lists((JSON | MESSAGES).map(frame), max_size=3).map(b"".join))
def test_the_channel_gives_a_value_or_a_refusal(content):
    channel = Channel(Wire(io.BytesIO(content), io.BytesIO()))
    try:
        channel.request("get", "sigmoid")
    except Broken as refusal:
        assert str(refusal).startswith(("sent ", "ended"))
    except Exception as error:
        assert error.crash.kind  # the student's own exception, passed on
    else:
        assert b"returned" in content


ARRAYS = arrays.arrays(
    st.sampled_from(["?", "u1", "i8", "f4", "f8", ">f8"]), arrays.array_shapes(min_dims=0)
)


@given(ARRAYS)
def test_arrays_cross_unchanged(array):
    [(name, crossed)] = decode(json.loads(json.dumps(encode({"a": array.T})))).items()
    assert (name, crossed.dtype, crossed.shape) == ("a", array.dtype, array.T.shape)
    assert np.array_equal(crossed, array.T, equal_nan=True)
