import json
import re
import shutil

import pytest
from making import (
    L2,
    LESSONS,
    REPOSITORY,
    SMALL,
    blank,
    edit_master,
    exercise,
    graded_cell,
    lost,
    position,
    released,
    result_of,
    solutions,
    solved,
    submit,
    text,
)

from purrceptron.build.leaks import released_texts, repeats
from purrceptron.build.markers import FENCES, marker_faults, regions
from purrceptron.build.samples import filled
from purrceptron.course import Course
from purrceptron.course.master import read_master
from purrceptron.selfcheck.lesson import Lesson


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.mark.slow
@pytest.mark.parametrize("lesson", LESSONS)
def test_the_committed_release_passes_the_audit(course, run, lesson):
    before = contents(course)
    run("build", "--check", lesson, cwd=course, expect=0)
    assert contents(course) == before


@pytest.mark.parametrize("lesson", LESSONS)
def test_the_release_keeps_each_pair_of_markers(lesson):
    notebook = blank(lesson)
    for name, solution in solutions(lesson).items():
        stub = notebook["cells"][position(notebook, name)]["source"]
        pair = (
            r"### START CODE HERE ### \(≈ \d+ lines?\)\n *raise NotImpl.*\n *### END CODE HERE ###"
        )
        assert len(re.findall(pair, stub)) == len(regions(solution)) > 0
        compile(stub, name, "exec")


def replacing(name, old, new):
    def change(notebook):
        cell = notebook["cells"][position(notebook, name)]
        assert old in cell["source"]
        cell["source"] = cell["source"].replace(old, new)

    return lambda course: edit_master(course, change, SMALL)


def appending(path, more):
    def change(course):
        with (course / path).open("a") as file:
            file.write(more)

    return change


LEAK = text("Hint: try `return average(abs(x - average(x)))`.")
UNCAUGHT = "average.mistakes.append(Mistake('abs', 'sum(x)', 'sum(abs(x))', 'Signs are lost.'))\n"
ENDLESS = "average = Exercise('average', lambda rng, master: (0 for _ in iter(int, 1) if _))\n"
FAULTS = {
    "wrong master": (replacing("average", "/ len(x)", "/ (len(x) + 1) * 1"), "average"),
    "wrong master, by its style": (replacing("average", "sum(x)", "max(x)"), "disagree"),
    "missed mistake": (appending(f"source/{SMALL}/checks.py", UNCAUGHT), "hidden cases miss"),
    "mistyped marker": (replacing("average", "START CODE", "STRAT CODE"), "mistyped marker"),
    "mistyped hidden marker": (replacing("test_spread", "HIDDEN TESTS", "HIDEN TEST"), "mistyped"),
    "leak": (lambda c: edit_master(c, lambda n: n["cells"].append(LEAK), SMALL), "leaks the solu"),
    "leak in a file": (appending(f"source/{SMALL}/old.py", "y = np.sum(x) / len(x)"), "old.py"),
    "endless cases": (appending(f"source/{SMALL}/checks.py", ENDLESS), "never end"),
    "broken test": (replacing("test_spread", "45208", "typo"), "master fails the test"),
    "edited source": (replacing("test_spread", "[1, 3]", "[2, 4]"), "stale"),
    "edited release": (appending(f"release/{SMALL}/lr_utils.py", "# edited"), "stale"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_the_audit_fails(small, run, fault):
    change, said = FAULTS[fault]
    change(small)
    assert said in run("build", "--check", SMALL, cwd=small, expect=1).stdout


def test_a_failed_build_leaves_the_release_whole(small, run):
    before = contents(small / "release")
    FAULTS["broken test"][0](small)
    run("build", SMALL, cwd=small, expect=2)
    assert contents(small / "release") == before
    assert "stale" in run("grade", SMALL, cwd=small, expect=2).stderr


@pytest.mark.parametrize(
    "marker",
    [
        "### START CODE HER ###",
        "### start code here ###",
        "###STARTCODEHERE###",
        "## BEGIN SOLUTON",
    ],
)
def test_near_markers_are_noticed(marker):
    cell = graded_cell("solution", "f", f"def f():\n    {marker}\n    return 1")
    assert "mistyped" in next(marker_faults(cell, FENCES, is_strict=False))


def test_no_lesson_gives_away_another():
    masters = [read_master(REPOSITORY, lesson) for lesson in LESSONS]
    for master in masters:
        texts = released_texts(master, released(master.name))
        assert [leak for other in masters for leak in repeats(other, texts)] == []


@pytest.mark.slow
def test_nbgrader_agrees_with_our_commands(course, run):
    def nbgrader(*args):
        return run(*args, program="nbgrader", cwd=course, expect=0)

    ours = contents(course / "release" / L2)
    shutil.rmtree(course / "release" / L2)
    nbgrader("generate_assignment", L2)
    assert contents(course / "release" / L2).keys() == ours.keys()
    assert Lesson.read(course / "release" / L2).notebooks[L2] == blank()

    snoop = f"def predict(w, b, X):\n    open({str(course / 'lr_utils.py')!r})"
    work = solved(sigmoid="def sigmoid(z):\n    return z", predict=snoop)
    beside = submit(course, "s01", work).parent
    (beside / "link.txt").symlink_to(course / "source" / L2 / "checks.py")
    (beside / "timestamp.txt").write_text("2027-01-05 10:00:00 UTC")
    nbgrader("autograde", L2)
    theirs = result_of(course, "s01")
    assert lost(theirs) == {"sigmoid": "failed", "predict": "error"}
    assert exercise(theirs, "predict")["mistake"] == "not-allowed"
    copied = {path.name for path in (course / "autograded" / "s01" / L2).iterdir()}
    assert not copied & {"link.txt", "checks.py"}
    assert "1 unchanged" in run("grade", cwd=course, expect=0).stdout
    run("grade", "--force", cwd=course, expect=0)
    assert result_of(course, "s01") == theirs


def test_the_authoring_page_works_as_written(course, run):
    page = (REPOSITORY.root / "docs" / "authoring.md").read_text()
    kinds = {"Read-only": "setup", "Autograded answer": "solution", "Autograder tests": "test"}
    steps = re.findall(
        r"(?s)\*\*([\w -]+), ID `(\w+)`(?:, (\d+) points)?.*?```python\n(.*?)\n```", page
    )
    cells = [graded_cell(kinds[kind], name, source, int(n or 0)) for kind, name, n, source in steps]
    assert len(cells) == 5
    name, folder = "09_softmax", course / "source" / "09_softmax"
    folder.mkdir()
    notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
    (folder / f"{name}.ipynb").write_text(json.dumps(notebook))
    (folder / "checks.py").write_text(
        re.search(r"(?s)checks.py`\*\*:\s+```python\n(.*?)```", page)[1]
    )
    run("build", name, cwd=course, expect=0)

    lesson = Lesson.read(course / "release" / name)
    right = read_master(Course(course), name).solutions
    works = {
        "right": filled(lesson, right),
        "known": filled(lesson, {**right, "softmax": right["softmax"].replace("m(axis=0)", "m()")}),
        "constant": filled(lesson, {**right, "most_likely": "def most_likely(Z): return [1, 0]"}),
    }
    for student, work in works.items():
        submit(course, student, work, name)
    run("grade", cwd=course, expect=0)
    assert [result_of(course, student, name)["score"] for student in works] == [15, 5, 10]
    assert exercise(result_of(course, "known", name), "softmax")["mistake"] == "one-total"

    for student, said in (("right", "passes all"), ("known", "One total serves all columns")):
        path = course / "release" / name / "mine.ipynb"
        path.write_text(json.dumps(works[student]))
        validated = run("validate", path, program="nbgrader", cwd=course).stdout
        assert said in " ".join(validated.split())
