"""What users stored with the first release opens whole. That release is taken from git."""

import io
import json
import shutil
import subprocess
import sys
import tarfile
import zipfile

import pytest
from lms_files import purrceptron, read_table, zipped
from making import L2, LESSONS, REPOSITORY, SMALL, add_small_lesson, lost, solutions

from purrceptron.build.copies import fill_workspace
from purrceptron.course import Course
from purrceptron.course.cells import grade_id
from purrceptron.gradebook import open_gradebook

RELEASE = "5885611"
QUESTION = "train_for_longer"
MARK = f"""
from datetime import datetime
from nbgrader.api import Gradebook
with Gradebook("sqlite:///gradebook.db", "purrceptron") as book:
    def mark(student, cell, score, extra=None):
        grade = book.find_grade(cell, "{L2}", "{L2}", student)
        grade.manual_score, grade.extra_credit, grade.needs_manual_grade = score, extra, False
    for student in ("right", "wrong", "late", "rewrites", "renamed"):
        mark(student, "{QUESTION}", 4)
        book.find_comment("{QUESTION}", "{L2}", "{L2}", student).manual_comment = "Why, " + student
    mark("wrong", "test_sigmoid", 7)
    mark("right", "test_model", None, 2)
    book.find_comment("sigmoid", "{L2}", "{L2}", "wrong").manual_comment = "Nearly."
    for cell in book.find_notebook("{L2}", "{L2}").grade_cells:
        mark("pdf", cell.name, 1)
    book.db.commit()
    book.update_or_create_assignment("{L2}", duedate=datetime(2027, 1, 1))
"""


def filled(path, **answers):
    notebook = json.loads(path.read_bytes())
    for cell in notebook["cells"]:
        cell["source"] = answers.get(grade_id(cell), cell["source"])
    return json.dumps(notebook)


pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def stored(tmp_path_factory, run):
    """A course, a workspace and a handout, all made by the first release's own code."""
    root = tmp_path_factory.mktemp("first_release")
    archive = subprocess.check_output(["git", "archive", RELEASE], cwd=REPOSITORY.root)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(root / "code", filter="data")
    course, env = root / "course", {"PYTHONPATH": str(root / "code/src")}

    def old(*arguments, cwd=course, expect=0):
        return run(*arguments, program=sys.executable, cwd=cwd, env=env, expect=expect).stdout

    old("-m", "purrceptron", "init", "course", cwd=root)
    assert "tasks" in json.loads((course / "release" / L2 / "selfcheck.json").read_bytes())
    with (course / "nbgrader_config.py").open("a") as config:
        config.write("c.LateSubmissionPlugin.penalty_method = 'zero'\n")
    add_small_lesson(course)
    old("-m", "purrceptron", "build", SMALL)
    notebook, answers = (
        course / "release" / L2 / f"{L2}.ipynb",
        solutions() | {QUESTION: "It overfits."},
    )
    right = filled(notebook, **answers)
    work = {f"{student}/{L2}.ipynb": right for student in ("right", "late", "rewrites", "unmarked")}
    work["wrong/a.ipynb"] = filled(
        notebook, **answers | {"sigmoid": "def sigmoid(z):\n    return z"}
    )
    work |= {
        "renamed/my work/final.ipynb": right,
        "renamed/notes.txt": "n" * 2000,
        "pdf/work.pdf": "%PDF-1.7" + "0" * 2000,
    }
    work["late/timestamp.txt"] = "2027-01-05 10:00:00 UTC"
    (root / "download.zip").write_bytes(zipped(work))
    old("-m", "purrceptron", "collect", "2", "../download.zip")
    small = course / "submitted/right" / SMALL / f"{SMALL}.ipynb"
    small.parent.mkdir()
    shutil.copy(course / "source" / SMALL / small.name, small)
    old("-m", "purrceptron", "grade", expect=1)
    old("-c", MARK)
    (course / "submitted/rewrites" / L2 / f"{L2}.ipynb").write_text(
        filled(notebook, **answers | {QUESTION: "Else."})
    )
    old("-m", "purrceptron", "grade", expect=1)
    old("-m", "purrceptron", "export", "--output", "../before.csv")
    old("-m", "purrceptron", "handout", "2")
    fill = "from purrceptron.authoring.copies import *\n"
    fill += "fill_workspace(Path('../workspace'), Path.cwd())"
    old("-c", fill)
    (root / "workspace" / L2 / f"{L2}.ipynb").write_text(right)
    return root


@pytest.fixture
def root(stored, tmp_path):
    return shutil.copytree(stored, tmp_path / "copy", ignore=shutil.ignore_patterns("code"))


def marks(course):
    with open_gradebook(course) as book:
        notebooks = book.notebook_submissions(L2, L2)
        grades = {
            (n.student.id, g.name): (g.manual_score, g.extra_credit)
            for n in notebooks
            for g in n.grades
        }
        return grades, {
            (n.student.id, c.name): c.manual_comment for n in notebooks for c in n.comments
        }


@pytest.mark.parametrize("first", [["grade"], ["build", "2"]])
def test_the_course_opens_with_every_mark_and_comment(root, first):
    course, before = Course(root / "course"), read_table(root / "before.csv")
    assert {"graded", "needs_review", "unmarked"} <= {row["status"] for row in before}
    kept = marks(course)
    purrceptron(course, *first, status=None)
    purrceptron(course, "grade", status=1)
    assert marks(course) == kept
    purrceptron(course, "export", "--output", "../after.csv")
    after = read_table(root / "after.csv")
    assert [{title: row[title] for title in before[0]} for row in after] == before
    purrceptron(course, "feedback")
    page = (course.feedback("wrong", L2) / f"{L2}.html").read_text()
    assert "Nearly." in page and "Why, wrong" in page
    assert "7 unchanged" in purrceptron(course, "collect", "2", "../download.zip")
    assert marks(course) == kept


def test_the_workspace_and_the_handouts_notebook_open(root, run):
    workspace = root / "workspace"
    mine = (workspace / L2 / f"{L2}.ipynb").read_bytes()
    script = "from purrceptron.selfcheck import *\nimport numpy as np\n"
    script += solutions()["sigmoid"] + "\ncheck('sigmoid')\nscore_card()"
    for lessons in (LESSONS[:5], LESSONS):  # as it was, and renewed
        results = json.loads(run("check", "--json", cwd=workspace, expect=1).stdout)
        assert {each["assignment"]: each["score"] for each in results} == dict.fromkeys(
            [*lessons, SMALL], 0
        ) | {L2: 95}
        assert (
            "10 of 95" in run("-c", script, program="python", cwd=workspace / L2, expect=0).stdout
        )
        fill_workspace(workspace, root)
        assert (workspace / L2 / f"{L2}.ipynb").read_bytes() == mine

    with zipfile.ZipFile(root / "course" / f"{L2}.zip") as handout:
        handout.extractall(root / "handout")
    path = root / "handout" / f"{L2}.ipynb"
    path.write_text(filled(path, **solutions()))
    [result] = json.loads(run("check", "--json", path, cwd=root, expect=0).stdout)
    assert lost(result) == {}
