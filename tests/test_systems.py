"""Busy machines, ordinary users, systems that cannot confine, and installs outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from confining import LANDLOCK, answering
from making import (
    L2,
    REPOSITORY,
    SMALL,
    configure,
    lost,
    result_of,
    small_work,
    solved,
    starting_with,
    submit,
)


@pytest.mark.slow
def test_a_busy_machine_times_no_right_answer_out(small, run):
    configure(small, "c.Purrceptron.cpu_seconds = 1", "c.Purrceptron.idle_seconds = 1")
    # Half the limit in work, which takes more than the limit on the clock.
    slow = "def average(x):\n    import time\n    while time.process_time() < 0.5: pass\n"
    for student in ("s01", "s02"):
        submit(small, student, small_work(small, average=slow + "    return np.mean(x)"), SMALL)
    spin = "import time\nwhile time.process_time() < 60: pass"
    busy = [subprocess.Popen([sys.executable, "-c", spin]) for _ in range(2 * os.cpu_count())]
    try:
        run("grade", cwd=small, expect=0)
    finally:
        for process in busy:
            process.kill()
            process.wait()
    assert lost(result_of(small, "s01", SMALL)) == lost(result_of(small, "s02", SMALL)) == {}


@pytest.mark.skipif(os.geteuid() != 0, reason="the whole suite is already running without root")
def test_grading_without_root(course):
    # The one right that is kept lets the user read a Python that is installed in root's home.
    nobody = "setpriv --reuid=65534 --regid=65534 --clear-groups --inh-caps=+dac_read_search"
    nobody += " --ambient-caps=+dac_read_search"
    with tempfile.TemporaryDirectory() as home:
        course = Path(shutil.copytree(course, Path(home, "course")))
        submit(course, "right", solved())
        snoop = starting_with("sigmoid", f"open({str(course / 'lr_utils.py')!r})")
        submit(course, "snoop", solved(sigmoid=snoop))
        subprocess.run(["chown", "-R", "65534:65534", home], check=True)
        command = [*nobody.split(), sys.executable, "-m", "purrceptron", "grade"]
        subprocess.run(command, cwd=course, env={**os.environ, "HOME": home}, check=True)
        assert (course / "gradebook.db").stat().st_uid == 65534
        assert lost(result_of(course, "right")) == {}
        assert lost(result_of(course, "snoop")) == {"sigmoid": "error"}


def test_a_kernel_without_landlock_is_refused(course):
    def grade(*options):
        command, without = ["purrceptron", "grade", *options], answering(missing=LANDLOCK)
        return subprocess.run(command, cwd=course, preexec_fn=without, capture_output=True)

    submit(course, "s01", solved())
    refused = grade()
    assert (refused.returncode, b"--no-sandbox" in refused.stderr) == (2, True)
    assert not (course / "autograded" / "s01").exists()
    assert grade("--no-sandbox").returncode == 0
    assert lost(result_of(course, "s01")) == {}


@pytest.mark.slow
def test_the_demo(tmp_path, run):
    said = run("demo", cwd=tmp_path, expect=0).stdout
    demo = tmp_path / "purrceptron-demo"
    assert "72 graded now" in said
    assert "report.html" in said
    assert len(list(demo.glob(f"feedback/*/{L2}/{L2}.html"))) == 72
    assert "not empty" in run("demo", demo, cwd=tmp_path, expect=2).stderr


def test_check_needs_no_fork_and_grade_says_that_it_does(course, tmp_path, run):
    """test_windows.py runs the demo without it."""
    (tmp_path / "sitecustomize.py").write_text("import os\ndel os.fork\n")
    options = {"cwd": course, "env": {"PYTHONPATH": str(tmp_path)}}
    ending = solved(sigmoid=starting_with("sigmoid", "import os; os._exit(0)"))
    path = submit(course, "mine", ending)
    assert "--no-sandbox" in run("grade", **options, expect=2).stderr
    [result] = json.loads(run("check", "--json", path, **options, expect=1).stdout)
    assert lost(result)["sigmoid"] == "error"
    assert result["exercises"][4]["message"].startswith("Fix `sigmoid` first")


@pytest.mark.skipif(not shutil.which("uv"), reason="needs uv")
def test_the_wheel_carries_the_course_and_hides_it_from_students(tmp_path):
    def call(*command, cwd=tmp_path):
        subprocess.run(list(map(str, command)), cwd=cwd, check=True)

    call("uv", "build", "--quiet", "--wheel", "--out-dir", tmp_path, REPOSITORY.root)
    call("uv", "venv", "--quiet", "--python", sys.executable, "env")
    [wheel], [site] = tmp_path.glob("*.whl"), tmp_path.glob("env/lib/*/site-packages")
    call("uv", "pip", "install", "--quiet", "--python", "env", "--no-cache", "--no-deps", wheel)
    # The dependencies come from this environment, whose own link to the checkout is not followed.
    (site / "dependencies.pth").write_text(str(Path(pytest.__file__).parents[1]))
    call("env/bin/purrceptron", "init", "course")
    course, copy = tmp_path / "course", site / "purrceptron/_course/source" / L2 / "checks.py"
    assert copy.is_file()
    assert (course / ".gitignore").is_file()
    submit(course, "s01", solved(sigmoid=starting_with("sigmoid", f"open({str(copy)!r})")))
    call(tmp_path / "env/bin/purrceptron", "grade", cwd=course)
    assert result_of(course, "s01")["exercises"][2]["mistake"] == "not-allowed"
    assert list(lost(result_of(course, "s01"))) == ["sigmoid"]
