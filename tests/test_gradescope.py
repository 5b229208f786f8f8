"""The Gradescope zip, unpacked into the documented layout and run."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from stock import two_notebook_course
from test_pages import LESSON, WRONG_SIGN, command, submit

from purrceptron.build.copies import new_course
from purrceptron.course import Course


@pytest.fixture
def course(tmp_path):
    return new_course(tmp_path / "course")


def unpacked(course, *options, lesson=LESSON, student="s01"):
    command(course, "gradescope", lesson, *options)
    root = course.root.parent / "autograder"
    shutil.rmtree(root, ignore_errors=True)
    with zipfile.ZipFile(course.root / f"autograder-{lesson}.zip") as archive:
        archive.extractall(root / "source")
        for script in ("setup.sh", "run_autograder"):
            assert archive.getinfo(script).external_attr >> 16 & 0o111
    shutil.copy(root / "source" / "run_autograder", root)
    (root / "results").mkdir()
    [wheel] = root.glob("source/*.whl")
    install = [
        "uv",
        "pip",
        "install",
        "--quiet",
        "--no-cache",
        "--no-deps",
        "--python",
        sys.executable,
    ]
    subprocess.run([*install, "--target", root / "source/lib", wheel], check=True)
    shutil.copytree(course.submitted(student, lesson), root / "submission")
    return root


def autograde(root):
    # setup.sh would install the dependencies. Here they are those of the Python on the PATH.
    done = subprocess.run(
        ["bash", "run_autograder"],
        cwd=root,
        env={**os.environ, "AUTOGRADER_ROOT": str(root), "PYTHONPATH": str(root / "source/lib")},
        capture_output=True,
        text=True,
    )
    return json.loads((root / "results" / "results.json").read_bytes()), done


def test_it_agrees_with_grade_and_needs_no_course_folder(course):
    submit(course, "s01", name="mine (1).ipynb", sigmoid=WRONG_SIGN)
    command(course, "grade")
    ours = json.loads((course.autograded("s01", LESSON) / "results.json").read_bytes())
    root = unpacked(course)
    shutil.rmtree(course.root)
    results, done = autograde(root)
    assert (done.returncode, results["score"], ours["score"]) == (0, 85, 85)
    for test, exercise in zip(results["tests"], ours["exercises"], strict=True):
        assert all(test[key] == exercise[key] for key in ("name", "score", "max_score"))
        assert test["visibility"] == "visible"
        assert exercise["status"] == "passed" or exercise["message"] in test["output"]
    requirements = (root / "source" / "requirements.txt").read_text()
    assert "numpy==" in requirements and "purrceptron" not in requirements


def test_a_submission_cannot_read_the_solutions(course):
    secret = course.root.parent / "autograder" / "source" / "exam.pickle"
    submit(course, "s01", sigmoid=f"def sigmoid(z):\n    return open({str(secret)!r}, 'rb').read()")
    results, _ = autograde(unpacked(course))
    (sigmoid,) = [each for each in results["tests"] if each["name"] == "sigmoid"]
    assert "PermissionError" in sigmoid["output"]


def test_an_unreadable_submission_is_told_why(course):
    submit(course, "s01")
    (course.submitted("s01", LESSON) / f"{LESSON}.ipynb").write_text("%PDF-1.7")
    results, _ = autograde(unpacked(course))
    assert results["output"].startswith("NOT GRADED") and "PDF" in results["output"]
    assert results["extra_data"] == {"status": "unreadable"}


def test_a_grader_error_gives_no_score(course):
    submit(course, "s01")
    root = unpacked(course)
    (root / "source/lib/purrceptron/grade/worker_main.py").write_text("raise SystemExit")
    results, done = autograde(root)
    assert done.returncode == 1 and "grading process ended" in done.stdout
    assert "score" not in results and "tests" not in results and "NOT GRADED" in results["output"]


def test_without_confinement_it_refuses_unless_made_with_no_sandbox(course):
    def without_landlock(root):
        (root / "source/lib/py_landlock.py").write_text("raise OSError('no Landlock')")
        return autograde(root)

    submit(course, "s01")
    results, done = without_landlock(unpacked(course))
    assert done.returncode == 1 and "--no-sandbox" in done.stdout and "score" not in results
    results, done = without_landlock(unpacked(course, "--no-sandbox"))
    assert (done.returncode, results["score"]) == (0, 95)


def test_a_stale_release_is_refused(course):
    with (course.source(LESSON) / "checks.py").open("a") as checks:
        checks.write("# changed\n")
    assert "purrceptron build" in command(course, "gradescope", "2", expect=2)
    assert not list(course.root.glob("*.zip"))


def test_a_lesson_of_two_notebooks(tmp_path):
    course = Course(two_notebook_course(tmp_path / "course"))
    results, _ = autograde(unpacked(course, lesson="ps", student="wrong"))
    assert {test["name"]: test["score"] for test in results["tests"]} == {
        "products/f": 0,
        "sums/f": 2,
    }


def test_held_work_says_that_its_score_is_not_final(course):
    submit(course, "s01", solved=False)
    (course.submitted("s01", LESSON) / "solution.py").write_text("def sigmoid(z): ...")
    results, done = autograde(unpacked(course))
    assert results["output"].startswith("NEEDS REVIEW") and "solution.py" in done.stdout
    assert results["extra_data"] == {"status": "needs_review"}
