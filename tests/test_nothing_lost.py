"""No command or button destroys or leaks good data, and a stale result is never exported."""

import json
import shutil
import signal
import subprocess
from datetime import datetime

import pytest
from lms_files import purrceptron, read_table
from making import (
    SMALL,
    code,
    configure,
    edit_master,
    exercise,
    fenced,
    graded_cell,
    lost,
    position,
    result_of,
    small_work,
    solved,
    starting_with,
    submit,
)

from purrceptron.course import PACKAGE, Course
from purrceptron.gradebook import open_gradebook


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.fixture
def graded(small):
    submit(small, "s01", small_work(small), SMALL)
    purrceptron(Course(small), "grade")
    return Course(small)


def statuses(course):
    purrceptron(course, "export", "--output", "../grades.csv")
    return [row["status"] for row in read_table(course.root.parent / "grades.csv")]


def test_no_output_replaces_the_courses_own_data(graded, run, tmp_path):
    root, notebook = graded.root, f"submitted/s01/{SMALL}/{SMALL}.ipynb"
    other = shutil.copytree(root, tmp_path / "other")
    (tmp_path / "soft.csv").symlink_to(root / "gradebook.db")
    (tmp_path / "hard.csv").hardlink_to(root / "gradebook.db")
    (tmp_path / "door").symlink_to(root / "source")
    (tmp_path / "template.csv").write_text("Student,ID,Section,Small (8)\nPoints Possible,,,15\n")
    outputs = [
        *("gradebook.db", "./release/../gradebook.db", "GRADEBOOK.DB", "gradebook.db-journal"),
        *(notebook, f"autograded/s01/{SMALL}/results.json", f"source/{SMALL}/new.csv"),
        *(".purrceptron/seed", "nbgrader_config.py", "lr_utils.py", ".gitignore"),
        *("datasets/drawn/test_catvnoncat.h5", "../soft.csv", "../hard.csv", "../door/new.csv"),
        *(other / "gradebook.db", other / notebook),
    ]
    before = contents(tmp_path)
    for output in outputs:
        for options in ([], ["--template", "../template.csv"]):
            assert "Choose another" in purrceptron(
                graded, "export", *options, "--output", output, status=2
            )
    assert (
        "own data"
        in run("export", "--to=gradebook.db", program="nbgrader", cwd=root, expect=1).stderr
    )
    assert "own data" in run("lab", "source/mine", cwd=root, expect=2).stderr
    assert contents(tmp_path) == before


def test_what_names_students_stays_out_of_git(graded):
    def git(*arguments):
        return subprocess.check_output(["git", *arguments], cwd=graded.root, text=True)

    git("init", "--quiet")
    for name in ("roster.csv", "gradebook.csv", "submissions.zip", "upload.csv"):
        (graded.root / name).write_text("names")
    (graded.root / "term").mkdir()
    for output in ("grades.csv", "term/final [1].txt"):
        purrceptron(graded, "export", "--output", output)
    for command in (["report"], ["feedback"], ["gradescope", SMALL]):
        purrceptron(graded, *command)
    seen = {
        path.split("/")[0]
        for path in git("ls-files", "--others", "--exclude-standard").splitlines()
    }
    assert seen == {
        ".gitignore",
        ".packaged.json",
        "autograded",
        "datasets",
        "glossary.md",
        "lr_utils.py",
        "nbgrader_config.py",
        "release",
        "source",
    }


def test_reading_never_writes_and_a_penalty_set_by_hand_stays(graded):
    configure(graded.root, "c.LateSubmissionPlugin.penalty_method = 'zero'")
    for student in ("excused", "late"):
        folder = submit(graded.root, student, small_work(graded.root), SMALL).parent
        (folder / "timestamp.txt").write_text("2027-02-02 10:00:00 UTC")
    with open_gradebook(graded) as book:
        book.update_or_create_assignment(SMALL, duedate=datetime(2027, 2, 1))
    purrceptron(graded, "grade")
    with open_gradebook(graded) as book:
        assert book.find_submission_notebook(SMALL, SMALL, "late").late_submission_penalty == 10
        for student, penalty in (("s01", 3), ("excused", None)):
            book.find_submission_notebook(SMALL, SMALL, student).late_submission_penalty = penalty
        book.db.commit()
    before = (graded.root / "gradebook.db").read_bytes()
    for command in (["report"], ["feedback"], ["export", "--output", "grades.csv"]):
        purrceptron(graded, *command)
    assert (graded.root / "gradebook.db").read_bytes() == before
    purrceptron(graded, "grade", "--force")
    purrceptron(graded, "export", "--output", "grades.csv")
    assert [row["score"] for row in read_table(graded.root / "grades.csv")] == ["10", "0", "7"]

    (graded.root / "gradebook.db").unlink()
    purrceptron(graded, "report")
    assert not (graded.root / "gradebook.db").exists()


@pytest.mark.parametrize("setting", ["= ['answers.csv', 'key']", ".extend(['*.csv', 'key'])"])
def test_ignored_files_are_kept_back(small, setting):
    (small / "source" / SMALL / "key").mkdir()
    for name in ("answers.csv", "key/a.txt", ".notes", "given.txt"):
        (small / "source" / SMALL / name).write_text("1")
    configure(small, f"c.CourseDirectory.ignore{setting}")
    purrceptron(Course(small), "build", SMALL)
    released = {path.name for path in (small / "release" / SMALL).rglob("*")}
    assert released == {f"{SMALL}.ipynb", "given.txt", "lr_utils.py", "selfcheck.json"}


def test_a_stand_in_reads_nothing_that_the_student_could_not(small):
    cells = [
        graded_cell(
            "solution", "read_text", fenced("def read_text(path):", "return open(path).read()")
        ),
        graded_cell("test", "test_read_text", 'check("read_text")', 1),
        graded_cell(
            "solution", "shout", fenced("def shout(path):", "return read_text(path).upper()")
        ),
        graded_cell("test", "test_shout", 'check("shout")', 1),
    ]
    edit_master(small, lambda notebook: notebook["cells"].extend(cells), SMALL)
    (small / "source" / SMALL / "a.txt").write_text("a")
    with (small / "source" / SMALL / "checks.py").open("a") as checks:
        for name in ("read_text", "shout"):
            checks.write(f"{name} = Exercise({name!r}, lambda rng, master: [('a.txt',)])\n")
    purrceptron(Course(small), "build", SMALL)
    wrong = {"read_text": "def read_text(path): return ''"}
    snoop = (
        f"def shout(path):\n    raise ValueError(read_text({str(small / '.purrceptron/seed')!r}))"
    )
    submit(small, "honest", small_work(small, **wrong), SMALL)
    submit(small, "snoop", small_work(small, **wrong, shout=snoop), SMALL)
    purrceptron(Course(small), "grade")
    assert lost(result_of(small, "honest", SMALL)) == {"read_text": "failed"}
    assert exercise(result_of(small, "snoop", SMALL), "shout")["mistake"] == "not-allowed"


def test_no_released_text_describes_a_solution(small):
    body = "scaled = np.tanh(x) * 90417\n    return np.sum(x) / len(x) + 0 * scaled.sum()"
    edit_master(
        small,
        lambda n: n["cells"][position(n, "average")].update(source=fenced("def average(x):", body)),
        SMALL,
    )
    purrceptron(Course(small), "build", SMALL)
    released = (small / "release" / SMALL / "selfcheck.json").read_text()
    assert not [word for word in ("tanh", "90417", "scaled", "`len`", "`sum`") if word in released]


CHANGES = {
    "an imported module": lambda root: (root / "source" / SMALL / "public_tests.py").write_text(
        "LIMIT = 0"
    ),
    "a picture": lambda root: (root / "source" / SMALL / "a.png").write_text("new"),
    "the common module": lambda root: (root / "lr_utils.py").write_text(
        (root / "lr_utils.py").read_text() + "#"
    ),
    "a limit": lambda root: configure(root, "c.Purrceptron.file_mb = 1"),
    "nbgrader's timeout": lambda root: configure(root, "c.Execute.timeout = 20"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_any_change_regrades_and_nothing_stale_is_exported(small, change):
    course = Course(small)
    (small / "source" / SMALL / "public_tests.py").write_text("LIMIT = 9")
    test = graded_cell(
        "test", "test_more", "import public_tests\nassert spread([1]) <= public_tests.LIMIT", 1
    )
    edit_master(small, lambda notebook: notebook["cells"].insert(-2, test), SMALL)
    purrceptron(course, "build", SMALL)
    submit(small, "s01", small_work(small), SMALL)
    purrceptron(course, "grade")
    assert statuses(course) == ["graded"]
    CHANGES[change](small)
    assert statuses(course) == ["not_graded"]
    purrceptron(course, "build", SMALL)
    assert statuses(course) == ["not_graded"]
    assert "1 graded now" in purrceptron(course, "grade")
    assert statuses(course) == ["graded"]


def test_a_change_to_the_grading_code_regrades(graded, run, tmp_path):
    copy = shutil.copytree(PACKAGE, tmp_path / "a/b/purrceptron")
    shutil.copy(graded.root / "lr_utils.py", tmp_path / "a")
    options = {"cwd": graded.root, "expect": 0, "env": {"PYTHONPATH": str(copy.parent)}}
    assert "0 graded now" in run("grade", **options).stdout
    with (copy / "selfcheck/compare.py").open("a") as module:
        module.write("# mended\n")
    assert "1 graded now" in run("grade", **options).stdout


def test_limits_end_a_run_in_the_background(course):
    configure(course, "c.Purrceptron.cpu_seconds = 0.5")
    greedy = "def model(*args):\n    optimize(np.ones((1, 1)), 0, np.ones((1, 1)), 1, 10**12, 0.1)"
    submit(course, "greedy", solved(optimize="def optimize(*args): pass", model=greedy))
    endless = solved()
    endless["cells"].insert(0, code("while True: pass"))
    submit(course, "endless", endless)
    # As a shell script starts `purrceptron grade &`.
    ignore = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_IGN)}
    subprocess.run(["purrceptron", "grade"], cwd=course, check=True, timeout=200, **ignore)
    assert lost(result_of(course, "greedy")) == {"optimize": "failed", "model": "timeout"}
    assert lost(result_of(course, "endless")) == {}


def test_a_slow_helper_costs_its_callers_nothing(course, run):
    configure(course, "c.Purrceptron.cpu_seconds = 0.5")
    slow = (
        "import time\nstart = time.process_time()\nwhile time.process_time() - start < 0.008: pass"
    )
    submit(course, "s01", solved(sigmoid=starting_with("sigmoid", slow)))
    run("grade", cwd=course, expect=0)
    assert lost(result_of(course, "s01")) == {}


def test_the_notebook_and_the_grader_share_one_limit(small, run):
    slow = "import time\ndef average(x):\n    start = time.process_time()\n"
    slow += "    while time.process_time() - start < 0.4: pass\n    return np.mean(x)"
    submit(small, "s01", small_work(small, average=slow), SMALL)
    script = (
        f"import numpy as np\nfrom purrceptron.selfcheck import check\n{slow}\ncheck('average')"
    )
    for seconds, status, words in ((0.5, "timeout", "timed out"), (2, "passed", "average: passed")):
        configure(small, f"c.Purrceptron.cpu_seconds = {seconds}")
        assert "released checks still allow" in purrceptron(Course(small), "grade")
        assert exercise(result_of(small, "s01", SMALL), "average")["status"] == status
        purrceptron(Course(small), "build", SMALL)
        said = run("-c", script, program="python", cwd=small / "release" / SMALL).stdout
        assert words in said


def test_formgraders_buttons_do_what_the_commands_do(small, formgrader):
    course, work = Course(small), json.dumps(small_work(small, spread="spread = len")).encode()
    (small / "gradebook.db").unlink()
    submit(small, "renamed", b"\xef\xbb\xbf" + work, SMALL, "lab2.ipynb")
    submit(small, "nested", work, SMALL, "my work/notebook.txt")
    submit(small, "pdf", b"%PDF-1.7", SMALL, "work.pdf")
    server = formgrader(course)

    def press(button):
        return server.call(button.replace("LESSON", SMALL), "POST")

    for student in ("renamed", "nested"):
        assert press(f"submission/LESSON/{student}/autograde")["success"]
        assert lost(result_of(small, student, SMALL)) == {"spread": "failed"}
    assert not course.autograded("pdf", SMALL).exists()
    damaged = press("submission/LESSON/pdf/autograde")
    assert not damaged["success"] and "work.pdf is a PDF" in damaged["log"]
    assert "0 graded now, 3 unchanged" in purrceptron(course, "grade", status=1)
    assert all(each["autograded"] for each in server.call(f"submissions/{SMALL}"))

    assert press("assignment/LESSON/generate_feedback")["success"]
    assert "0 new or changed" in purrceptron(course, "feedback")
    good = {name: contents(small / name) for name in ("release", "autograded", "feedback")}
    buttons = ["assignment/LESSON/assign", "submission/LESSON/renamed/autograde"]
    with course.lock():
        for button in [*buttons, "assignment/LESSON/renamed/generate_feedback"]:
            assert "[ERROR] Another purrceptron run" in press(button)["log"]
    master = small / "source" / SMALL / f"{SMALL}.ipynb"
    source = master.read_text()
    master.write_text(source.replace("START CODE", "STRAT CODE", 1))
    refused, stale = map(press, buttons)
    assert "mistyped marker" in "".join(refused["log"].splitlines()[:3]) and "stale" in stale["log"]
    assert {name: contents(small / name) for name in good} == good

    master.write_text(source)
    shutil.rmtree(course.release(SMALL))
    assert press("assignment/LESSON/assign")["success"]
    assert contents(small / "release") == good["release"]
    submit(small, "renamed", small_work(small), SMALL, "lab2.ipynb")
    assert "1 Not graded" in press("assignment/LESSON/renamed/generate_feedback")["log"]
    assert "Not graded yet" in (course.feedback("renamed", SMALL) / f"{SMALL}.html").read_text()


def test_a_forced_run_that_fails_keeps_the_good_result(graded, run, tmp_path):
    before = contents(graded.root / "autograded")
    (tmp_path / "sitecustomize.py").write_text(
        "import os, sys\nif 'worker_main' in str(sys.orig_argv): os._exit(1)"
    )
    said = run(
        "grade", "--force", cwd=graded.root, env={"PYTHONPATH": str(tmp_path)}, expect=1
    ).stdout
    assert "The earlier result stays" in said
    assert (contents(graded.root / "autograded"), statuses(graded)) == (before, ["graded"])
