"""Windows Python in a venv, under Wine. PURRCEPTRON_WINDOWS names a folder from .ci/windows."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from lms_files import read_table, zipped
from making import L2, exercise, lost, result_of, solved, starting_with, submit

WINDOWS = os.environ.get("PURRCEPTRON_WINDOWS")
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not WINDOWS, reason="needs PURRCEPTRON_WINDOWS"),
    # One after another, so that only the first compiles the libraries.
    pytest.mark.xdist_group("windows"),
]

# One process for all the commands, and a small class, since each start takes seconds there.
COMMANDS = """
import json, os, sys
from purrceptron.cli import instructor, main
assert sys.platform == "win32" and sys.prefix != sys.base_prefix
instructor.DEMO_STUDENTS = 2
for command in sys.argv[1:]:
    try:
        main(command.split())
    except SystemExit as end:
        print(f"<exit {end.code}>", flush=True)
    if command.startswith("demo"):
        os.chdir(command.split()[1])
"""


def python(folder, code, *arguments):
    return subprocess.run(
        [Path(WINDOWS, "python").absolute(), "-c", code, *arguments],
        cwd=folder,
        input="",
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="cp1252",
        timeout=900,
    ).stdout


def on_windows(folder, commands):
    """What each command printed. `commands` gives the status that each must end with."""
    said = python(folder, COMMANDS, *commands)
    printed, rest = [], said
    for status in commands.values():
        own, _, rest = rest.partition("<exit ")
        assert rest.startswith(f"{status}>"), said
        printed.append(own)
        rest = rest.removeprefix(f"{status}>")
    return printed


def test_the_demo_and_a_term(tmp_path):
    wrong = solved(sigmoid="def sigmoid(z):\n    return 1 / (1 + np.exp(z))  # σ")
    (tmp_path / "late.zip").write_bytes(zipped({"李雷_105_5_a.ipynb": json.dumps(wrong)}))
    commands = {
        "demo course": 0,
        "due 2 2036-10-30 5pm": 0,
        "collect 2 ../late.zip": 0,
        "grade": 2,
        "grade --no-sandbox --jobs 1": 0,
        "feedback": 0,
        "report": 0,
        "export --output grades.csv": 0,
        "update": 0,
    }
    demo, due, _, refusal, graded, *_ = on_windows(tmp_path, commands)
    course = tmp_path / "course"
    assert "2 graded now" in demo
    assert [result_of(course, student)["score"] for student in ("s01", "s02")] == [95, 0]
    assert "Thursday 30 October 2036, 17:00" in due
    assert "WSL2" in refusal
    assert "1 graded now" in graded
    assert lost(result_of(course, "李雷_105")) == {"sigmoid": "failed"}
    assert "σ" in (course / "feedback" / "李雷_105" / L2 / f"{L2}.html").read_text("utf-8")
    assert "sigmoid" in (course / "report.html").read_text("utf-8")
    exported = {row["student_id"] for row in read_table(course / "grades.csv")}
    assert exported == {"s01", "s02", "李雷_105"}


def test_check_stops_answers_that_loop_or_sleep(course):
    path = course / "release" / L2 / "selfcheck.json"
    lesson = json.loads(path.read_text())
    lesson["limits"] |= {"cpu_seconds": 1, "idle_seconds": 12}
    path.write_text(json.dumps(lesson))
    work = solved(
        model=starting_with("model", "while True: pass"),
        flatten_images=starting_with("flatten_images", "import time; time.sleep(9999)"),
    )
    notebook = submit(course, "mine", work).relative_to(course)
    [said] = on_windows(course, {f"check --json {notebook}": 1})
    [result] = json.loads(said)
    assert lost(result) == {"flatten_images": "timeout", "model": "timeout"}
    assert "after 1 seconds" in exercise(result, "model")["message"]
    assert "after 12 seconds" in exercise(result, "flatten_images")["message"]


CELLS = """
import os
from purrceptron.course.limits import Limits
from purrceptron.run.kernel import Kernel
from purrceptron.run.runner import Runner, Surroundings
runner = Runner(Surroundings({}, Limits(idle_seconds=2)), [])
kernel = Kernel(runner, {}, [])
for ending in ("while True: pass", "import time; time.sleep(9999)"):
    ran = kernel.run_cell(f"kept = {ending!r}\\n{ending}", 0.5, False, False)
    print(ran.stopped.status, kernel.get("kept"))
# This is all that a child sees of its parent's death.
[(pid, process)] = runner.launcher.running.items()
os.close(runner.launcher.lifelines.pop(pid))
print("ended with", process.wait(60))
runner.close()
"""


def test_a_cell_that_overruns_keeps_what_it_defined_and_no_child_outlives_its_parent(tmp_path):
    assert python(tmp_path, CELLS).splitlines() == [
        "timeout while True: pass",
        "timeout import time; time.sleep(9999)",
        "ended with 1",
    ]
