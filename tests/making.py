"""What the tests share: notebooks to submit, a small lesson, and results."""

import json
import os
import re
import socket
import time
from pathlib import Path

import psutil

from purrceptron.build.samples import filled
from purrceptron.course import Course
from purrceptron.course.cells import grade_id
from purrceptron.course.master import read_master
from purrceptron.selfcheck.lesson import Lesson

REPOSITORY = Course(Path(__file__).parents[1])
LESSONS = REPOSITORY.lessons()
L2 = "02_logistic_regression"
CLASSIC = os.environ.get("PURRCEPTRON_CLASSIC")


def released(lesson=L2):
    return Lesson.read(REPOSITORY.release(lesson))


def blank(lesson=L2):
    return released(lesson).notebooks[lesson]


def solutions(lesson=L2):
    return read_master(REPOSITORY, lesson).solutions


def solved(lesson=L2, **answers):
    """The release with the master's solutions, apart from the cells given by grade_id."""
    return filled(released(lesson), {**solutions(lesson), **answers})


def independent(lesson):
    """Answers written from the release alone: the exercise, "right" or "wrong", and the cell."""
    text = (Path(__file__).parent / "answers" / f"{lesson}.txt").read_text()
    return re.findall(r"(?ms)^=== (\w+) (right|wrong):[^\n]*\n(.*?)(?=^===|\Z)", text)


def code(source):
    cell = {"cell_type": "code", "metadata": {}, "source": source}
    return {**cell, "outputs": [], "execution_count": None}


def text(source):
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def position(notebook, name):
    return next(i for i, cell in enumerate(notebook["cells"]) if grade_id(cell) == name)


def with_cells(notebook, *cells, above=None, below=None):
    if above:
        at = position(notebook, above)
    elif below:
        at = position(notebook, below) + 1
    else:
        at = len(notebook["cells"])
    notebook["cells"][at:at] = cells
    return notebook


def starting_with(name, lines, lesson=L2):
    """The master's function, with these lines run first."""
    marker = "    ### START CODE HERE ###"
    indented = "".join(f"    {line}\n" for line in lines.split("\n"))
    head, _, tail = solutions(lesson)[name].partition("\n" + marker)
    return f"{head}\n{indented}{marker}{tail}"


def submit(course, student, content, lesson=L2, name=None):
    path = course / "submitted" / student / lesson / (name or f"{lesson}.ipynb")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return path


def result_of(course, student, lesson=L2):
    return json.loads((course / "autograded" / student / lesson / "results.json").read_text())


def lost(result):
    """The status of each exercise that did not pass."""
    assert result["status"] == "graded", result["notes"]
    return {e["name"]: e["status"] for e in result["exercises"] if e["status"] != "passed"}


def exercise(result, name):
    return next(each for each in result["exercises"] if each["name"] == name)


def edit_master(course, change, lesson=L2):
    """`change` takes the notebook, with each source as one string, and edits it in place."""
    path = course / "source" / lesson / f"{lesson}.ipynb"
    notebook = json.loads(path.read_text())
    for cell in notebook["cells"]:
        cell["source"] = "".join(cell["source"])
    change(notebook)
    path.write_text(json.dumps(notebook))


def configure(course, *lines):
    with (course / "nbgrader_config.py").open("a") as config:
        config.write("\n".join(["", *lines, ""]))


def wait_until(condition, seconds=120):
    """Gives the first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Still not so after {seconds} seconds."
        time.sleep(0.02)
    return value


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


SMALL = "09_small"


def graded_cell(kind, name, source, points=0):
    marks = {"grade": kind in ("test", "answer"), "solution": kind in ("solution", "answer")}
    marks |= {"locked": kind in ("test", "setup"), "grade_id": name, "schema_version": 3}
    marks |= {"points": points} if marks["grade"] else {}
    cell = text(source) if kind == "answer" else code(source)
    return {**cell, "id": name, "metadata": {"nbgrader": marks}}


def fenced(head, body):
    return f"{head}\n    ### START CODE HERE ###\n    {body}\n    ### END CODE HERE ###"


def add_small_lesson(course):
    """A lesson that builds in a moment: one declared exercise, and one with plain assertions."""
    hidden = "assert abs(spread([1, 90417]) - 45208) < 1e-9"
    hidden = f"### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS"
    cells = [
        {**text("# Small\n\n## Averages"), "id": "title"},
        graded_cell(
            "setup", "setup", "import numpy as np\nfrom purrceptron.selfcheck import check"
        ),
        graded_cell("solution", "average", fenced("def average(x):", "return np.sum(x) / len(x)")),
        graded_cell("test", "test_average", 'check("average")', 4),
        graded_cell(
            "solution", "spread", fenced("def spread(x):", "return average(abs(x - average(x)))")
        ),
        graded_cell("test", "test_spread", f"assert np.allclose(spread([1, 3]), 1)\n{hidden}", 6),
        {**text("Why average?"), "id": "question"},
        graded_cell("answer", "why", "Because one number is easier to compare than many.", 5),
    ]
    folder = course / "source" / SMALL
    folder.mkdir()
    notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
    (folder / f"{SMALL}.ipynb").write_text(json.dumps(notebook))
    (folder / "checks.py").write_text(
        "from purrceptron.authoring import Exercise, Mistake\n"
        "average = Exercise(\n"
        "    'average',\n"
        "    lambda rng, master: [(rng.uniform(1, 9, n),) for n in (3, 5)],\n"
        "    mistakes=[Mistake('not-divided', ' / len(x)', '', 'That is the sum.')],\n"
        "    styles=['def average(x):\\n    return np.mean(x)'],\n"
        ")\n"
    )


def small_work(course, **answers):
    master = read_master(Course(course), SMALL)
    return filled(Lesson.read(course / "release" / SMALL), {**master.solutions, **answers})
