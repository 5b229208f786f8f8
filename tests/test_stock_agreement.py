"""Stock nbgrader is the oracle: the same work must get the same score in every cell."""

import json
import shutil

import pytest
from idioms import AUTOTESTS, PYTHON, SCIENCE, SCIENCE_SETUP
from making import graded_cell, result_of, text
from nbgrader.api import Gradebook
from stock import (
    FILES,
    USER_GUIDE,
    auto_scores,
    autotest,
    by_both,
    hand_in,
    hidden,
    marked_code,
    nbgrader_says,
    solution,
    stock_course,
    task,
    write_notebook,
)

from purrceptron.course import Course


def sources_in(folder):
    notebooks = {path.name: json.loads(path.read_bytes()) for path in folder.glob("*.ipynb")}
    return {name: ["".join(c["source"]) for c in each["cells"]] for name, each in notebooks.items()}


@pytest.mark.slow
def test_the_user_guide(tmp_path):
    course = stock_course(
        tmp_path / "stock", "c.IncludeHeaderFooter.header = 'source/header.ipynb'"
    )
    for name in ("source", "submitted"):
        shutil.copytree(USER_GUIDE / name, course / name)
    shutil.copy(USER_GUIDE / "autotests.yml", course)
    nbgrader_says(course, "generate_assignment", "*")
    shutil.copytree(course / "source/ps1_autotest", course / "submitted/master/ps1_autotest")
    hand_in(course, "blank", "ps1_autotest")
    theirs, ours = by_both(course)
    assert ours == theirs
    assert (len(ours), set(ours.values())) == (38, {None, 0, 0.5, 1})
    for lesson in ("ps1", "ps1_autotest"):
        released = sources_in(tmp_path / "ours/release" / lesson)
        assert released == sources_in(course / "release" / lesson)


# A master among nbgrader's own test files, and those that it hands in for it.
NBGRADERS_FILES = {
    "submitted-unchanged": [
        *("submitted-unchanged", "submitted-changed", "submitted-grade-cell-changed"),
        *("submitted-locked-cell-changed", "submitted-cheat-attempt"),
        "submitted-cheat-attempt-alternative",
    ],
    "submitted-changed": ["submitted-changed"],
    "autotest-simple": ["autotest-simple-unchanged", "autotest-simple-changed"],
    "autotest-hashed": ["autotest-hashed-unchanged", "autotest-hashed-changed"],
    "autotest-multi": ["autotest-multi-unchanged", "autotest-multi-changed"],
    "autotest-hidden": [
        *("autotest-hidden-unchanged", "autotest-hidden-changed-wrong"),
        "autotest-hidden-changed-right",
    ],
    "test": ["test", "test-with-output"],
    **{
        name: [name]
        for name in (
            *("test-hidden-tests", "open_relative_file", "side-effects", "timeout"),
            *("infinite-loop", "validating-environment-variable", "validation-zero-points"),
        )
    },
}


@pytest.mark.slow
def test_nbgraders_own_test_files(tmp_path):
    course = stock_course(tmp_path / "stock", "c.Execute.timeout = 3")
    shutil.copy(FILES / "autotests.yml", course)

    def place(name, folder):
        folder.mkdir(parents=True)
        # Most name a kernel "python", which only nbgrader's own tests install.
        notebook = json.loads((FILES / f"{name}.ipynb").read_bytes())
        notebook["metadata"]["kernelspec"]["name"] = "python3"
        (folder / "p1.ipynb").write_text(json.dumps(notebook))

    for master, submissions in NBGRADERS_FILES.items():
        place(master, course / "source" / master)
        shutil.copy(FILES / "data.txt", course / "source" / master)
        for name in submissions:
            place(name, course / "submitted" / name / master)
    nbgrader_says(course, "generate_assignment", "*")
    theirs, ours = by_both(course)
    assert ours == theirs
    assert len(ours) == 63


@pytest.mark.slow
def test_each_idiom_with_a_right_and_a_wrong_answer(tmp_path):
    course = stock_course(tmp_path / "stock")
    shutil.copy(FILES / "autotests.yml", course)
    folder = course / "source" / "idioms"
    notebooks = {"plain python": PYTHON, "science": SCIENCE, "written out": AUTOTESTS}
    for name, idioms in notebooks.items():
        cells = [SCIENCE_SETUP] if idioms is SCIENCE else []
        for idiom, (test, right, _) in idioms.items():
            cells += [solution(idiom, right), autotest(f"test_{idiom}", test, 4)]
        write_notebook(folder / f"{name}.ipynb", cells)
    for name, content in {
        "data/lives.txt": "9",
        "library/judge.py": "is_even = lambda n: n % 2 == 0",
    }.items():
        (folder / name).parent.mkdir()
        (folder / name).write_text(content)
    nbgrader_says(course, "generate_assignment", "idioms")
    every = PYTHON | SCIENCE | AUTOTESTS
    for student, choice in (("right", 1), ("wrong", 2)):
        hand_in(course, student, "idioms", {name: each[choice] for name, each in every.items()})
    hand_in(course, "blank", "idioms")

    theirs, ours = by_both(course)
    assert ours == theirs
    assert len(every) >= 50
    full = {(student, test) for (_, student, _, test), score in theirs.items() if score == 4}
    assert {each for each in full if each[0] != "blank"} == {("right", f"test_{n}") for n in every}
    assert theirs["idioms", "wrong", "plain python", "test_some_credit"] == 1
    for student in ("right", "wrong", "blank"):
        assert result_of(tmp_path / "ours", student, "idioms")["review"] == []


SETTINGS = """
c.CourseDirectory.source_directory = 'masters'
c.CourseDirectory.release_directory = 'out'
c.CourseDirectory.submitted_directory = 'in'
c.CourseDirectory.autograded_directory = 'done'
c.CourseDirectory.directory_structure = '{nbgrader_step}/{assignment_id}/{student_id}'
c.CourseDirectory.db_url = 'sqlite:///marks.db'
c.CourseDirectory.ignore.append('answers.csv')
c.CourseDirectory.student_id_exclude = 'auditor'
c.IncludeHeaderFooter.footer = 'footer.ipynb'
c.ClearSolutions.begin_solution_delimeter = '<<<'
c.ClearSolutions.end_solution_delimeter = '>>>'
c.ClearSolutions.code_stub = {'python': 'pass  # yours'}
c.ClearHiddenTests.begin_test_delimeter = 'SECRET ON'
c.ClearHiddenTests.end_test_delimeter = 'SECRET OFF'
c.Autograde.exclude_overwriting = {'week': ['mine.py']}
c.IgnorePattern.enabled = True
c.IgnorePattern.pattern = 'harmless'
"""


@pytest.mark.slow
def test_a_course_with_settings_of_its_own(tmp_path):
    course = stock_course(tmp_path / "stock", SETTINGS)
    write_notebook(course / "footer.ipynb", [autotest("last", "assert a == 1")])
    cells = [
        solution("cell-3f2a", "a = b = 0\n#<<<\na = 1\n#>>>"),
        solution("cell-77", "def g():\n    #<<<\n    return 2\n    #>>>\ndef h():\n    return 3"),
        autotest("both", "assert a == 1\n# SECRET ON\nassert g() == 2\n# SECRET OFF"),
        autotest("nobodys", "import sys\nprint('harmless', file=sys.stderr)"),
        marked_code("by_hand", "k = 5"),
        autotest("after_hand", "assert k == 5"),
        autotest("modules", "import mine, given, extra\nassert mine.N + given.N + extra.N == 6"),
        task("essay", "Argue.\n=== BEGIN MARK SCHEME ===\nTwo reasons.\n=== END MARK SCHEME ==="),
    ]
    folder = course / "masters" / "week"
    write_notebook(folder / "a b.ipynb", cells)
    write_notebook(
        folder / "second.ipynb",
        [text("Why?"), graded_cell("answer", "why", "So.", 1), solution("s", "a = 1")],
    )
    for name in ("mine.py", "given.py", "answers.csv"):
        (folder / name).write_text("N = 1")
    nbgrader_says(course, "generate_assignment", "week")
    right = {
        "cell-3f2a": "a = 1",
        "cell-77": "def g():\n    return 2",
        "by_hand": "k = 5",
        "s": "a = 1",
        "why": "As.",
    }
    for student in ("right", "auditor", "one_notebook"):
        place = hand_in(course, student, "week", right)
        for name, number in (("mine.py", 2), ("given.py", 100), ("extra.py", 3)):
            if student != "one_notebook":
                (place / name).write_text(f"N = {number}")
    (place / "second.ipynb").unlink()
    hand_in(course, "wrong", "week", right | {"cell-77": "def g():\n    return 0"})

    theirs, ours = by_both(course)
    assert ours == theirs
    assert [theirs["week", s, "a b", "modules"] for s in ("right", "wrong")] == [1, 0]
    released = tmp_path / "ours/out/week"
    assert sources_in(released) == sources_in(course / "out/week")
    assert not (released / "answers.csv").exists()
    names = [
        each["name"]
        for each in json.loads((tmp_path / "ours/done/week/right/results.json").read_bytes())[
            "exercises"
        ]
    ]
    assert names == ["a b/g", "a b/after_hand", "second/s"]


def test_the_listed_differences_are_differences(tmp_path):
    """Each row of the table in docs/adopt.md."""
    course = stock_course(tmp_path / "stock")
    cells = [
        solution("f", "def f():\n    return 1"),
        autotest("warns", "assert f()"),
        solution("g", "def g():\n    return 1"),
        autotest("ends_false", "g() == 1"),
        autotest("ends_in_numpy", "import numpy as np\nnp.float64(g())"),
        autotest("deleted", "assert f"),
    ]
    write_notebook(course / "source/ps/ps.ipynb", cells)
    nbgrader_says(course, "generate_assignment", "ps")
    warns = "import warnings\ndef f():\n    warnings.warn('oh')\n    return 1"
    hand_in(
        course, "s", "ps", {"f": warns, "g": "def g():\n    return 0"}, lambda n: n["cells"].pop()
    )
    theirs, ours = by_both(course)
    differences = {key[3]: (theirs[key], ours[key]) for key in theirs}
    assert differences == {
        "warns": (0, 1),
        "ends_false": (1, 0),
        "ends_in_numpy": (1, 0),
        "deleted": (None, 1),
    }


@pytest.fixture
def marked_by_stock(tmp_path):
    course = stock_course(tmp_path / "course", "c.LateSubmissionPlugin.penalty_method = 'zero'")
    cells = [
        solution("f", "def f():\n    return 1"),
        autotest("t", f"assert f()\n{hidden('assert f() == 1')}", 2),
    ]
    write_notebook(course / "source/ps/one.ipynb", cells)
    write_notebook(
        course / "source/ps/two.ipynb", [text("Why?"), graded_cell("answer", "why", "So.", 3)]
    )
    nbgrader_says(course, "generate_assignment", "ps")
    for student in ("kept", "resubmits"):
        folder = hand_in(course, student, "ps", {"f": "def f():\n    return 2", "why": "Because."})
        (folder / "timestamp.txt").write_text("2027-01-01 10:00:00 UTC")
    nbgrader_says(course, "autograde", "ps")
    with Gradebook(Course(course).db_url) as book:
        for student in ("kept", "resubmits"):
            for cell, notebook, score in (("t", "one", 1), ("why", "two", 2.5)):
                grade = book.find_grade(cell, notebook, "ps", student)
                grade.manual_score, grade.needs_manual_grade = score, False
        book.find_comment("why", "two", "ps", "kept").manual_comment = "Say more."
        book.find_submission_notebook("two", "ps", "kept").late_submission_penalty = 0.5
        book.db.commit()
    folder = hand_in(course, "resubmits", "ps", {"f": "def f():\n    return 2", "why": "Else."})
    (folder / "timestamp.txt").write_text("2027-01-02 10:00:00 UTC")
    return course


@pytest.mark.slow
def test_adopt_keeps_the_marks_and_plugs_us_in(marked_by_stock, run):
    course, before = marked_by_stock, auto_scores(marked_by_stock)
    assert "agree on all 2 cells" in run("adopt", cwd=course, expect=0).stdout
    assert sorted(path.name for path in (course / "submitted").iterdir()) == ["kept", "resubmits"]
    assert "1 held for review" in nbgrader_says(course, "autograde", "ps").stderr
    assert auto_scores(course) == before
    run("export", "--output", "grades.csv", cwd=course, expect=0)
    rows = (course / "grades.csv").read_text().splitlines()
    assert ",graded,3,5,3.5,0.5," in rows[1] and ",needs_review,," in rows[2]
    run("feedback", cwd=course, expect=0)
    assert "Say more." in (course / "feedback/kept/ps/two.html").read_text()

    config = (course / "nbgrader_config.py").read_text()
    assert "agree on all 2 cells" in run("adopt", cwd=course, expect=0).stdout
    assert (course / "nbgrader_config.py").read_text() == config


def test_adopt_lists_each_cell_that_differs_and_each_refusal(tmp_path, run):
    course = tmp_path / "course"
    warns = "import warnings\ndef f():\n    warnings.warn('oh')\n    return 1"
    write_notebook(
        course / "source/ps/p.ipynb", [solution("f", warns), autotest("t", "assert f()")]
    )
    r_kernel = {"name": "ir", "display_name": "R", "language": "R"}
    write_notebook(
        course / "source/stats/p.ipynb", [autotest("t", "stopifnot(TRUE)")], kernelspec=r_kernel
    )
    said = run("adopt", cwd=course, expect=1).stdout
    assert "p.ipynb, t: for the master, nbgrader gives 0 and we give 1." in said
    assert "stats cannot be released" in said and "the kernel ir (R)" in said
