"""Courses made for stock nbgrader, and the same work graded by it and by us."""

import json
import shutil
from pathlib import Path

import nbgrader
from commands import run_command
from making import code, graded_cell, text
from nbgrader.api import Gradebook

from purrceptron.course import Course
from purrceptron.course.cells import grade_id

INSTALLED = Path(nbgrader.__file__).parent
USER_GUIDE, FILES = INSTALLED / "docs/source/user_guide", INSTALLED / "tests/apps/files"
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def stock_course(folder, *settings):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "nbgrader_config.py").write_text("\n".join(["c = get_config()", *settings, ""]))
    return folder


def write_notebook(path, cells, **metadata):
    """In the older format that has no cell ids, as most courses are."""
    cells = [code(cell) if isinstance(cell, str) else cell for cell in cells]
    cells = [{key: value for key, value in cell.items() if key != "id"} for cell in cells]
    metadata = {"kernelspec": KERNEL, **metadata}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 2})
    )


def solution(name, source):
    return graded_cell("solution", name, source)


def autotest(name, source, points=1):
    return graded_cell("test", name, source, points)


def marked_code(name, source, points=2):
    marks = graded_cell("answer", name, source, points)["metadata"]
    return {**code(source), "id": name, "metadata": marks}


def task(name, source, points=2):
    marks = {"grade": False, "solution": False, "locked": True, "task": True, "points": points}
    return {
        **text(source),
        "metadata": {"nbgrader": {**marks, "grade_id": name, "schema_version": 3}},
    }


def hidden(source):
    return f"### BEGIN HIDDEN TESTS\n{source}\n### END HIDDEN TESTS"


def hand_in(course, student, lesson, answers=None, change=None):
    """Each released notebook, with these cells written. `change` edits one in place."""
    folder = Course(course).submitted(student, lesson)
    folder.mkdir(parents=True, exist_ok=True)
    for path in Course(course).release(lesson).glob("*.ipynb"):
        notebook = json.loads(path.read_bytes())
        for cell in notebook["cells"]:
            cell["source"] = (answers or {}).get(grade_id(cell), "".join(cell["source"]))
        if change:
            change(notebook)
        (folder / path.name).write_text(json.dumps(notebook))
    return folder


def nbgrader_says(course, *arguments):
    return run_command(*arguments, program="nbgrader", cwd=course, expect=0)


def auto_scores(course):
    with Gradebook(Course(course).db_url) as book:
        return {
            (assignment.name, each.student.id, notebook.name, grade.name): grade.auto_score
            for assignment in book.assignments
            for each in assignment.submissions
            for notebook in each.notebooks
            for grade in notebook.grades
        }


def by_both(course):
    """The scores of stock, which knows nothing of us, and ours in a copy of the course."""
    ours = shutil.copytree(course, course.with_name("ours"), symlinks=True)
    nbgrader_says(course, "autograde", "*")
    run_command("build", cwd=ours, expect=0)
    run_command("grade", "--jobs", 1, cwd=ours, expect=0)
    return auto_scores(course), auto_scores(ours)


TWO_NOTEBOOK_CLASS = ("renamed", "wrong", "only_one")


def two_notebook_course(folder):
    """Both notebooks of ps use the same IDs. The tests are worth 2 and 3, and an answer 1."""
    course = stock_course(folder)
    first = [
        text("# Sums, which come first in this assignment"),
        solution("f", "def f():\n    return 1"),
    ]
    second = [
        text("# Products, which come second in this assignment"),
        solution("f", "def g():\n    return 2"),
    ]
    first.append(autotest("t", "assert f() == 1", 2))
    second += [
        autotest("t", "assert g() == 2", 3),
        text("Why?"),
        graded_cell("answer", "why", "So.", 1),
    ]
    write_notebook(course / "source/ps/sums.ipynb", first)
    write_notebook(course / "source/ps/products.ipynb", second)
    run_command("build", cwd=course, expect=0)
    right = "def f():\n    return 1\ndef g():\n    return 2"
    answers = [{"f": right, "why": "As."}, {"f": right.replace("2", "3")}, {"f": right}]
    renamed, _, only_one = (
        hand_in(course, s, "ps", a) for s, a in zip(TWO_NOTEBOOK_CLASS, answers, strict=True)
    )
    (renamed / "sums.ipynb").rename(renamed / "b (1).ipynb")
    (renamed / "products.ipynb").rename(renamed / "sums.ipynb")
    (only_one / "products.ipynb").unlink()
    return course
