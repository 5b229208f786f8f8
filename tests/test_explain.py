"""`explain` shows staff the failing hidden case, and leaves it nowhere that a student can look."""

import ast
import re
import shutil

import numpy as np
import pytest
from lms_files import purrceptron
from making import SMALL, edit_master, graded_cell, small_work, submit
from markers import Marker, hand_in, text_of

from purrceptron.course import Course
from purrceptron.grade.exam import exam_for
from purrceptron.grade.hidden import hidden_of
from purrceptron.selfcheck.plain import decode

HIDDEN = "### BEGIN HIDDEN TESTS\n{}\n### END HIDDEN TESTS"
TESTS = {
    "loop": "for n, expected in [(1, 2), (70123, 140246)]:\n    assert expected == twice(n)",
    "close": "np.testing.assert_allclose(\n    twice(np.array([1, 80234])),\n    [2, 160468],\n)",
    "raises": "for n in (1, -60345):\n    assert twice(n) == 2 * n",
    "plain": "assert isinstance(twice(50456.0), str) or twice(50456.0) > 50456",
}
SECRETS = ("90417", "70123", "80234", "60345", "50456")
TWICE = """def twice(n):
    if np.any(np.asarray(n) < 0):
        raise ValueError(f"negative: {n}")
    return np.minimum(2 * n, 100).tolist()"""


@pytest.fixture(scope="module")
def course(built_small, tmp_path_factory):
    course = Course(shutil.copytree(built_small, tmp_path_factory.mktemp("explain") / "course"))
    cells = [graded_cell("solution", "twice", "def twice(n):\n    return 2 * n")]
    cells += [graded_cell("test", name, HIDDEN.format(test), 1) for name, test in TESTS.items()]
    edit_master(course.root, lambda notebook: notebook["cells"].extend(cells), SMALL)
    purrceptron(course, "build", SMALL)
    exam = exam_for(course, SMALL)
    known = [float(decode(case)[0][0]) for case in exam.lesson.exercise("average").check.cases]
    by_heart = f"def average(x):\n    return np.mean(x) if x[0] in {known} else -1.5"
    spread = "def spread(x):\n    return 1"
    hand_in(course, "s", "Because.", average=by_heart, spread=spread, twice=TWICE)
    # The worse copy is run too, and must not be the one that is explained.
    worse = small_work(
        course.root,
        why="Because.",
        average="def average(x):\n    return -7.25",
        spread=spread,
        twice=TWICE,
    )
    submit(course.root, "s", worse, SMALL, "a draft.ipynb")
    submit(course.root, "s", b"def average(x):\n    return x.mean()\n", SMALL, "mine.py")
    purrceptron(course, "grade")
    return course


def files_of(course):
    return {path: path.read_bytes() for path in course.root.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def printed(course):
    before = files_of(course)
    output = purrceptron(course, "explain", "9", "s")
    assert files_of(course) == before
    return output


def section(printed, test):
    return " ".join(re.search(rf"(?m)^\w+ +{test} .*\n(    .*\n)*", printed)[0].split())


def test_a_check_shows_its_hidden_case_and_the_work_why_it_is_held(course, printed):
    assert "Held: An exercise that fails is also written in mine.py" in printed
    said = section(printed, "test_average")
    found = re.search(
        r"Hidden case 1 of 2: x = (\[.*\]) Expected: \w+ = (\S+) Got: \w+ = -1.5", said
    )
    exam = exam_for(course, SMALL)
    (case,) = decode(hidden_of(exam.master, exam.lesson, course.seed()).cases["average"][0][0])
    assert np.allclose(ast.literal_eval(found[1]), case, atol=1e-4)
    assert float(found[2]) == pytest.approx(case.mean(), rel=1e-5)


@pytest.mark.parametrize(
    ("test", "words"),
    [
        ("test_spread", "spread([1, 90417]) - 45208) < 1e-9 Expected: 45208 Got: 1 Raised"),
        ("loop", "Given: expected = 140246 n = 70123 Expected: 140246 Got: 100 Raised"),
        ("close", "Expected: [2, 160468] Got: [2, 100] Raised"),
        ("raises", "Given: n = -60345 Raised:"),
        ("raises", "ValueError: negative: -60345"),
        ("plain", "twice(50456.0) > 50456 Raised:"),
    ],
)
def test_an_ordinary_test_shows_what_it_compared(printed, test, words):
    assert words in section(printed, test)


def test_the_desk_shows_the_same_and_no_student_gets_it(course, printed):
    marker = Marker(course)
    tests = marker.ask("explain", id=marker.ids("s")[0])["tests"]
    assert "Expected 140246 Got 100" in text_of(tests[f"{SMALL}/loop"])
    number = re.search(r"x = \[(\d\.\d{4})", printed)[1]
    assert number in tests[f"{SMALL}/test_average"]
    purrceptron(course, "feedback")
    folders = course.feedback("s", SMALL), course.release(SMALL), course.autograded("s", SMALL)
    for path in (path for folder in folders for path in folder.rglob("*.*")):
        content = path.read_text(errors="replace")
        assert not [each for each in (*SECRETS, number) if re.search(rf"\b{each}", content)], path


def test_an_unknown_student_is_named(course):
    assert "t has handed in nothing" in purrceptron(course, "explain", "9", "t", status=2)
