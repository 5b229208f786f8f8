"""The Gradescope zip, unpacked into the documented layout and run."""

import json
import os
import pickle
import platform
import shutil
import subprocess
import sys
import time
import zipfile
from contextlib import suppress
from importlib.metadata import distributions, version

import psutil
import pytest
from confining import LANDLOCK, answering, copy_python, needs_root, open_folder
from making import configure, starting_with
from stock import two_notebook_course
from test_pages import LESSON, WRONG_SIGN, command, submit

from purrceptron.build.copies import new_course
from purrceptron.course import Course


@pytest.fixture
def course(tmp_path):
    return new_course(tmp_path / "course")


def lay_out(root, course, *options, lesson=LESSON, student="s01"):
    command(course, "gradescope", lesson, *options)
    shutil.rmtree(root, ignore_errors=True)
    with zipfile.ZipFile(course.root / f"autograder-{lesson}.zip") as archive:
        archive.extractall(root / "source")
        for script in ("setup.sh", "run_autograder"):
            assert archive.getinfo(script).external_attr >> 16 & 0o111
    shutil.copy(root / "source" / "run_autograder", root)
    (root / "results").mkdir()
    shutil.copytree(course.submitted(student, lesson), root / "submission")


def unpacked(course, *options, **which):
    root = course.root.parent / "autograder"
    lay_out(root, course, *options, **which)
    [wheel] = root.glob("source/*.whl")
    install = ["uv", "pip", "install", "-q", "--no-cache", "--no-deps", "--python", sys.executable]
    subprocess.run([*install, "--target", root / "source/lib", wheel], check=True)
    return root


@pytest.fixture(scope="module")
def shared_root(tmp_path_factory):
    course = new_course(tmp_path_factory.mktemp("gradescope") / "course")
    submit(course, "s01")
    return unpacked(course)


def handed_in(root, course):
    """The same autograder, with this course's submission in the place of the last."""
    shutil.rmtree(root / "submission")
    shutil.copytree(course.submitted("s01", LESSON), root / "submission")
    (root / "results" / "results.json").unlink(missing_ok=True)
    return root


def autograde(root, **options):
    # setup.sh would install the dependencies. Here they are those of the Python on the PATH.
    done = subprocess.run(
        ["bash", "run_autograder"],
        cwd=root,
        env={**os.environ, "AUTOGRADER_ROOT": str(root), "PYTHONPATH": str(root / "source/lib")},
        capture_output=True,
        text=True,
        **options,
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


def test_a_submission_cannot_read_the_solutions(course, shared_root):
    secret = shared_root / "source" / "exam.pickle"
    submit(course, "s01", sigmoid=f"def sigmoid(z):\n    return open({str(secret)!r}, 'rb').read()")
    results, _ = autograde(handed_in(shared_root, course))
    (sigmoid,) = [each for each in results["tests"] if each["name"] == "sigmoid"]
    assert "PermissionError" in sigmoid["output"]


def test_an_unreadable_submission_is_told_why(course, shared_root):
    submit(course, "s01")
    (course.submitted("s01", LESSON) / f"{LESSON}.ipynb").write_text("%PDF-1.7")
    results, _ = autograde(handed_in(shared_root, course))
    assert results["output"].startswith("NOT GRADED") and "PDF" in results["output"]
    assert results["extra_data"] == {"status": "unreadable"}


def test_a_grader_error_gives_no_score(course, shared_root):
    submit(course, "s01")
    root = handed_in(shutil.copytree(shared_root, course.root.parent / "autograder"), course)
    (root / "source/lib/purrceptron/grade/worker_main.py").write_text("raise SystemExit")
    results, done = autograde(root)
    assert done.returncode == 1 and "grading process ended" in done.stdout
    assert "score" not in results and "tests" not in results and "NOT GRADED" in results["output"]


def test_without_confinement_it_refuses_unless_made_with_no_sandbox(course, shared_root):
    def unable(root):
        return autograde(root, preexec_fn=answering(ignored=["landlock_restrict_self"]))

    submit(course, "s01")
    results, done = unable(handed_in(shared_root, course))
    assert done.returncode == 1 and "--no-sandbox" in done.stdout and "score" not in results
    results, done = unable(unpacked(course, "--no-sandbox"))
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


def test_held_work_says_that_its_score_is_not_final(course, shared_root):
    submit(course, "s01", solved=False)
    (course.submitted("s01", LESSON) / "solution.py").write_text("def sigmoid(z): ...")
    results, done = autograde(handed_in(shared_root, course))
    assert results["output"].startswith("NEEDS REVIEW") and "solution.py" in done.stdout
    assert results["extra_data"] == {"status": "needs_review"}


def test_the_memory_limit_fits_the_container_unless_the_course_sets_one(course):
    def limit():
        command(course, "gradescope", LESSON)
        with zipfile.ZipFile(course.root / f"autograder-{LESSON}.zip") as archive:
            return pickle.loads(archive.read("exam.pickle")).surroundings.limits.memory_mb

    assert limit() == 384
    configure(course.root, "c.Purrceptron.memory_mb = 2048")
    assert limit() == 2048


SNOOPING_AND_HOARDING = """
import os
assert os.getuid() != 0
for path, mode in [("source/exam.pickle", "r"), ("results/results.json", "w"), ("metadata", "r")]:
    try: open({root!r} + "/" + path, mode)
    except PermissionError: continue
    return
import scipy.special, PIL.Image
np.hoard = []
while True: np.hoard.append(np.ones(10**6))
"""


@pytest.mark.slow
@needs_root
def test_the_real_scripts_grade_confined_without_landlock_in_the_default_memory(course):
    with open_folder() as folder:
        root = folder / "autograder"
        lines = SNOOPING_AND_HOARDING.format(root=str(root))
        submit(course, "s01", sigmoid=starting_with("sigmoid", lines))
        lay_out(root, course)
        (root / "metadata").write_text("Gradescope's")
        (folder / "home").mkdir(mode=0o700)
        # In the place of the Python that uv would download, which no package registry has.
        build = f"cpython-{platform.python_version()}-linux-{platform.machine()}-gnu"
        copy_python(root / "python" / build)
        # As in the image, this environment is not on the PATH.
        environment = {
            **{k: v for k, v in os.environ.items() if k not in ("VIRTUAL_ENV", "PYTHONPATH")},
            "AUTOGRADER_ROOT": str(root),
            "PATH": f"{sys.base_prefix}/bin:/usr/bin:/bin",
            "XDG_CACHE_HOME": str(folder / "home"),
            "TMPDIR": str(folder),
        }
        # Without pip, setup.sh would install it for the whole machine.
        subprocess.run(["python3", "-m", "pip", "--version"], env=environment, check=True)
        subprocess.run(["bash", root / "source/setup.sh"], env=environment, check=True)

        [site] = root.glob(f"venv/lib/python3.{sys.version_info.minor}/site-packages")
        installed = {each.name: each.version for each in distributions(path=[str(site)])}
        assert {"purrceptron", "numpy", "ipython"} <= set(installed)
        assert installed == {name: version(name) for name in installed}

        environment["HOME"] = str(folder / "home")
        without_landlock = answering(missing=LANDLOCK)
        with psutil.Popen(
            ["bash", root / "run_autograder"], env=environment, preexec_fn=without_landlock
        ) as process:
            peak = peak_memory(process)
        results = json.loads((root / "results/results.json").read_bytes())
    assert (process.returncode, results["score"]) == (0, 85)
    (sigmoid,) = [each for each in results["tests"] if each["name"] == "sigmoid"]
    assert "more memory than the limit" in sigmoid["output"]
    print(f"{peak / 2**20:.0f} MB at the peak")
    assert peak < 768 * 2**20


def peak_memory(process):
    """Of it and its descendants, until it ends. Pages that they share count once."""
    peak = 0
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_full_info().pss for each in family))
        time.sleep(0.05)
    return peak
