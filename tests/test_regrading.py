"""Killed runs, resubmissions and changed tests: nothing is lost, and nothing is done twice."""

import contextlib
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import time

import psutil
import pytest
from making import (
    L2,
    SMALL,
    configure,
    edit_master,
    graded_cell,
    has_ended,
    lost,
    position,
    result_of,
    small_work,
    solved,
    starting_with,
    submit,
    wait_until,
)

from purrceptron.build.samples import generate
from purrceptron.course import Course
from purrceptron.gradebook import open_gradebook

GRADES = """
    select student_id, name, auto_score, manual_score, needs_manual_grade from grade
    join base_cell on base_cell.id = cell_id
    join submitted_notebook on submitted_notebook.id = grade.notebook_id
    join submitted_assignment on submitted_assignment.id = submitted_notebook.assignment_id
"""


def grades(course):
    with contextlib.closing(sqlite3.connect(course / "gradebook.db")) as database:
        return {row[:2]: row[2:] for row in database.execute(GRADES)}


def start(course):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    # A shell that runs the tests in the background would have Ctrl-C ignored.
    heed = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    return psutil.Popen(["purrceptron", "grade"], cwd=course, **quiet, **heed)


def stop(running, how):
    family = running.children(recursive=True)
    running.send_signal(how)
    running.wait(60)
    wait_until(lambda: all(map(has_ended, family)), 20)


@pytest.mark.slow
def test_a_run_killed_ten_times_ends_as_an_unbroken_one(course, run, tmp_path):
    for sample in generate(Course(course), L2, 30):
        submit(course, sample.student, sample.notebook)
    Course(course).seed()
    unbroken = shutil.copytree(course, tmp_path / "unbroken")
    run("grade", cwd=unbroken, expect=0)

    def saved():
        return len(list(course.glob("autograded/*/*/results.json")))

    rng = random.Random(1)
    for number in range(10):
        # Each run gets some work done, and the last is killed on its way to the gradebook.
        goal = min(saved() + rng.randint(1, 2), 30) if number < 9 else 30
        running = start(course)
        wait_until(lambda goal=goal: saved() >= goal)
        time.sleep(rng.uniform(0, 0.05))
        stop(running, signal.SIGINT if number % 3 == 1 else signal.SIGKILL)
    run("grade", cwd=course, expect=0)

    assert grades(course) == grades(unbroken)
    assert len(grades(course)) == 30 * 9
    for student in os.listdir(course / "submitted"):
        assert result_of(course, student) == result_of(unbroken, student)


def test_a_run_holds_a_lock_and_takes_a_hanging_child_with_it(course, run):
    configure(course, "c.Purrceptron.idle_seconds = 300")
    hang = "import time; open('hanging', 'w'); time.sleep(999)"
    submit(course, "s01", solved(sigmoid=starting_with("sigmoid", hang)))
    running = start(course)

    def hanging():
        with contextlib.suppress(psutil.Error):
            return any(os.path.exists(f"{p.cwd()}/hanging") for p in running.children(True))

    try:
        wait_until(hanging)
        assert "lock" in run("grade", cwd=course, expect=2).stderr
    finally:
        stop(running, signal.SIGKILL)


def test_marks_survive_and_only_changes_are_regraded(small, run):
    def graded_now(count):
        assert f" {count} graded now" in run("grade", "--jobs", 1, cwd=small, expect=0).stdout

    for student in ("same", "recoded", "rewritten"):
        submit(small, student, small_work(small, why="To compare."), SMALL)
    graded_now(3)
    with open_gradebook(Course(small)) as book:
        for student in ("same", "recoded", "rewritten"):
            grade = book.find_grade("why", SMALL, SMALL, student)
            grade.manual_score, grade.needs_manual_grade = 4, False
            book.find_comment("why", SMALL, SMALL, student).manual_comment = "Good."
        book.db.commit()

    wrong = "def spread(x): return 0"
    submit(small, "recoded", small_work(small, why="To compare.", spread=wrong), SMALL)
    submit(small, "rewritten", small_work(small, why="To confuse."), SMALL)
    submit(small, "same", small_work(small, why="To compare."), SMALL)
    graded_now(2)
    assert grades(small)["recoded", "test_spread"] == (0, None, 0)
    flags = {"same": (None, 4, 0), "recoded": (None, 4, 0), "rewritten": (None, 4, 1)}
    assert {student: grades(small)[student, "why"] for student in flags} == flags

    edit_master(small, lambda n: n["cells"][0].update(source="# A better title"), SMALL)
    run("build", SMALL, cwd=small, expect=0)
    graded_now(3)
    graded_now(0)

    added = graded_cell("test", "test_more", "assert spread([2, 6]) == 2", 3)
    edit_master(small, lambda n: n["cells"].insert(position(n, "why") - 1, added), SMALL)
    run("build", SMALL, cwd=small, expect=0)
    graded_now(3)
    assert [result_of(small, student, SMALL)["score"] for student in flags] == [13, 4, 13]
    assert {student: grades(small)[student, "why"] for student in flags} == flags
    with open_gradebook(Course(small)) as book:
        assert book.find_comment("why", SMALL, SMALL, "same").comment == "Good."
        assert book.find_submission(SMALL, "same").score == 17

    edit_master(small, lambda n: n["cells"].pop(), SMALL)
    assert "marks or comments" in run("build", SMALL, cwd=small, expect=2).stderr


def test_a_change_that_keeps_the_size_and_the_date_is_noticed(small, run):
    path = submit(small, "s01", small_work(small), SMALL)
    time.sleep(2.1)  # long enough for its digest to be remembered
    run("grade", cwd=small, expect=0)
    assert "s01" in (small / ".purrceptron" / f"digests-{SMALL}.json").read_text()
    before = path.stat()
    path.write_text(path.read_text().replace("/ len(x)", "* len(x)"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    time.sleep(2.1)
    run("grade", cwd=small, expect=0)
    assert lost(result_of(small, "s01", SMALL))["average"] == "failed"


def test_a_lost_gradebook_is_filled_again(small, run):
    submit(small, "s01", small_work(small), SMALL)
    run("grade", cwd=small, expect=0)
    before = grades(small)
    (small / "gradebook.db").unlink()
    assert "1 unchanged" in run("grade", cwd=small, expect=0).stdout
    assert grades(small) == before


def test_a_test_that_breaks_after_the_build_is_not_the_students_zero(small, run, tmp_path):
    needed = tmp_path / "needed.txt"
    needed.touch()
    configure(small, f"c.Purrceptron.readable = [{str(needed)!r}]")
    fragile = graded_cell("test", "test_more", f"open({str(needed)!r})\nspread([1])", 3)
    edit_master(small, lambda n: n["cells"].append(fragile), SMALL)
    run("build", SMALL, cwd=small, expect=0)
    submit(small, "s01", small_work(small), SMALL)
    needed.unlink()
    run("grade", cwd=small, expect=1)
    result = result_of(small, "s01", SMALL)
    assert (result["status"], result["score"]) == ("grader_error", None)
    assert grades(small)["s01", "test_average"] == (None, None, 1)
    needed.touch()
    run("grade", cwd=small, expect=0)
    assert lost(result_of(small, "s01", SMALL)) == {}


def test_a_full_disk_is_not_the_students_zero(small, run):
    for student in ("s01", "s02"):
        submit(small, student, small_work(small), SMALL)
    folder = small / "autograded" / "s01" / SMALL
    folder.mkdir(parents=True)
    (folder / ".results.json.part").symlink_to("/dev/full")
    assert "s01: grader_error" in run("grade", cwd=small, expect=1).stdout
    assert grades(small)["s01", "test_average"] == (None, None, 1)
    assert "1 graded now" in run("grade", cwd=small, expect=0).stdout
    assert grades(small)["s01", "test_average"] == grades(small)["s02", "test_average"]
