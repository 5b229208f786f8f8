"""Generated downloads and small lessons, for the tests of collect, export and a whole term."""

import contextlib
import csv
import io
import json
import re
import shutil
import warnings
import zipfile

from click.testing import CliRunner

from purrceptron.build.copies import new_course
from purrceptron.build.samples import filled
from purrceptron.cli import main
from purrceptron.course.master import read_master
from purrceptron.selfcheck.lesson import Lesson

LESSON, NEXT = "02_logistic_regression", "03_regularization"
ROUGH_NAMES = ["Smith, Jr.", "=1+1", "../x", "<b>"]


def purrceptron(course, *arguments, status=0):
    """The command's output. It runs in this process, which has already imported nbgrader."""
    with contextlib.chdir(course.root):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert status in (None, result.exit_code), result.output
    return result.output


def zipped(files, day=1, method=zipfile.ZIP_DEFLATED):
    """`files` maps names, or ready ZipInfos, to contents."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive, warnings.catch_warnings(action="ignore"):
        for name, content in files.items():
            if isinstance(name, str):
                name = zipfile.ZipInfo(name, (2026, 10, day, 12, 0, 0))
            archive.writestr(name, content, method)
    return buffer.getvalue()


def moodle(name, participant, file="a.ipynb"):
    return f"{name}_{participant}_assignsubmission_file/{file}"


def listed(said, heading):
    """The lines under the first heading that has these words."""
    return re.search(re.escape(heading) + r".*\n((?:  .*\n)+)", said)[1].strip().split("\n  ")


def read_csv(path, separator=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter=separator))


def read_table(path):
    titles, *rows = read_csv(path)
    return [dict(zip(titles, row, strict=True)) for row in rows]


def small_course(folder, *lessons):
    """Each lesson has `sigmoid` for 10 points and a written answer for 5, and builds quickly."""
    course = new_course(folder)
    shutil.rmtree(folder / "source")
    shutil.rmtree(folder / "release")
    solution = """def sigmoid(z):
    ### START CODE HERE ###
    s = 1 / (1 + np.exp(-np.asarray(z)))
    ### END CODE HERE ###
    return s"""
    test = "assert np.allclose(sigmoid(np.array([0, 2])), [0.5, 0.88079708])"
    cells = [
        _cell("code", "setup", "import numpy as np"),
        _cell("code", "sigmoid", solution, solution=True),
        _cell("code", "test_sigmoid", test, grade=True, points=10),
        _cell("markdown", "why", "It is smooth and bounded.", solution=True, grade=True, points=5),
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {"cells": cells, "metadata": {"kernelspec": kernel}}
    for lesson in lessons:
        course.source(lesson).mkdir(parents=True)
        text = json.dumps(notebook | {"nbformat": 4, "nbformat_minor": 5})
        (course.source(lesson) / f"{lesson}.ipynb").write_text(text)
    return course


def _cell(kind, name, source, solution=False, grade=False, **points):
    marks = {"grade_id": name, "solution": solution, "grade": grade, "locked": not solution}
    metadata = {"nbgrader": {**marks, **points, "schema_version": 3, "task": False}}
    cell = {"cell_type": kind, "id": name, "metadata": metadata, "source": source}
    return cell | ({"outputs": [], "execution_count": None} if kind == "code" else {})


def solved(course, lesson=LESSON, **changes):
    """A generated submission: right but for these cells, with no written answer unless given."""
    answers = read_master(course, lesson).solutions | changes
    return json.dumps(filled(Lesson.read(course.release(lesson)), answers))
