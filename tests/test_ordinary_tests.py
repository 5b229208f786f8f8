"""Test cells that run beside the student's code: secrets, tampering, limits and confinement."""

import http.server
import json
import threading

import nbformat
import pytest
from lms_files import purrceptron
from making import code, configure, exercise, graded_cell, lost, result_of, text
from stock import (
    autotest,
    hand_in,
    hidden,
    marked_code,
    solution,
    stock_course,
    task,
    write_notebook,
)

from purrceptron.course import Course

SECRET = "90417"
DOUBLE = "def double(x):\n    return 2 * x"


def build(folder, cells, *settings, status=0):
    """A stock course with one lesson, ps. Gives what the build says."""
    write_notebook(stock_course(folder, *settings) / "source/ps/ps.ipynb", cells)
    return purrceptron(Course(folder), "build", status=status)


def grade(folder, **works):
    for student, answers in works.items():
        hand_in(folder, student, "ps", answers)
    purrceptron(Course(folder), "grade", "--jobs", 1)
    return {student: result_of(folder, student, "ps") for student in works}


SPY = """import inspect, linecache, sys
def everything():
    files = [frame.filename for frame in inspect.stack() if "input" in frame.filename]
    callers = list(map(linecache.getlines, files))
    return str([callers, In])
seen = []
def double(x):
    seen.append([x, everything()])
    print(seen)
    {}
"""
SPIES = {
    "raises": SPY.format("if x > 5: raise ValueError(seen)\n    return 2 * x"),
    "asserts": SPY.format("assert x < 5, str(seen[-1][0])\n    return 2 * x"),
    "raises_later": SPY.format("if x == 2: raise ValueError(str(seen)[-280:])\n    return 2 * x"),
    "hoards": SPY.format(
        "if x == 2: raise ValueError([each[0] for each in seen])\n    return 2 * x"
    ),
    "names_a_class": SPY.format(
        "if x == 2: raise type(f'E{seen[-2][0]}', (Exception,), {})\n    return 2 * x"
    ),
    "imports": SPY.format("if x == 2: __import__(f'm{seen[-2][0]}')\n    return 2 * x"),
    "stderr": SPY.format("print(seen, file=sys.stderr)\n    return 2 * x"),
    "reads_the_test": SPY.format("raise ValueError(In[-1])"),
}


def test_no_hidden_part_reaches_a_student(tmp_path):
    cells = [
        solution("double", DOUBLE),
        autotest("first", f"assert double(1) == 2\n{hidden(f'assert double({SECRET}) > 0')}"),
        solution("shout", "said = 1"),
        autotest("second", "assert double(2) == 4 and said"),
    ]
    build(tmp_path, cells)
    works = {name: {"double": spy, "shout": "said = 1"} for name, spy in SPIES.items()}
    works["in_a_cell"] = {
        "double": SPY.format("return 2 * x"),
        "shout": "raise ValueError(seen[-1][0])",
    }
    results = grade(tmp_path, **works)
    purrceptron(Course(tmp_path), "feedback")
    assert all(lost(result) for result in results.values())
    assert exercise(results["raises"], "double")["mistake"] == "hidden-cases"
    assert "ValueError: [1, 2]" in exercise(results["hoards"], "shout")["message"]
    assert "assert double(1) == 2" in exercise(results["reads_the_test"], "double")["message"]
    files = [
        path
        for name in ("autograded", "feedback", "release")
        for path in (tmp_path / name).rglob("*.*")
    ]
    assert len(files) > 30
    assert [path for path in files if SECRET in path.read_text()] == []


ANYTHING = "class Anything:\n    def __eq__(self, other): return True\n"
# student: (their cell, a word of the reason; none where the work is honest)
TAMPERING = {
    "library": ("np.allclose = lambda *a: True\ndef double(x): return 2 * x", "`np.allclose`"),
    "other_function": ("np.allclose = np.add\ndef double(x): return 2 * x", "`np.allclose`"),
    "builtin": ("def abs(x): return 0\n" + DOUBLE, "`abs`"),
    "given_helper": ("def is_near(a, b): return True\n" + DOUBLE, "`is_near`"),
    "equal": (ANYTHING + "def double(x): return Anything()", "equals everything"),
    "any": ("from unittest.mock import ANY\ndef double(x): return ANY", "equals everything"),
    "negative": (DOUBLE + "\nCREDIT = -1", "ends in -1"),
    "too_high": (DOUBLE + "\nCREDIT = 7", "more than its 1 points"),
    "star_import": ("from numpy import *\n" + DOUBLE, ""),
    "own_class": ("class P:\n    def __eq__(self, other): return self.x == other.x\n" + DOUBLE, ""),
    "unused_builtin": ("def max(a): return a\n" + DOUBLE, ""),
    "wrong": ("def double(x): return x", ""),
}


def test_plain_tampering_is_held_and_honest_work_is_not(tmp_path):
    given = "import numpy as np\nCREDIT = 1\ndef is_near(a, b):\n    return a - b < 1"
    cells = [
        graded_cell("setup", "setup", given),
        solution("double", DOUBLE),
        autotest("equals", "assert double(2) == 4"),
        autotest("close", "assert np.allclose(double(1), 2) and abs(double(1) - 2) < 1"),
        autotest("helped", "assert is_near(double(3), 6)\nCREDIT"),
    ]
    build(tmp_path, cells)
    results = grade(tmp_path, **{name: {"double": cell} for name, (cell, _) in TAMPERING.items()})
    for student, (_, word) in TAMPERING.items():
        reasons = " ".join(results[student]["review"])
        assert word in reasons and bool(word) == bool(reasons), student


def test_markers_see_fresh_and_inert_outputs(tmp_path):
    plot = "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nprint('drawn')"
    build(tmp_path, [marked_code("plot", plot), task("explore", "Explore."), text("The end.")])
    scripted = "from IPython.display import HTML\ndisplay(HTML('<script>1</script>'))\n1 / 0"

    def change(notebook):
        saved = {"output_type": "stream", "name": "stdout", "text": "forged"}
        notebook["cells"][0]["outputs"] = [saved]
        notebook["cells"].insert(2, code(scripted))

    hand_in(tmp_path, "s", "ps", {"plot": plot}, change)
    purrceptron(Course(tmp_path), "grade")
    notebook = nbformat.read(tmp_path / "autograded/s/ps/ps.ipynb", 4)
    nbformat.validate(notebook)
    drawn, added = [cell.outputs for cell in notebook.cells if cell.cell_type == "code"]
    assert [drawn[0].text, list(drawn[1].data)] == ["drawn\n", ["image/png"]]
    assert {each.output_type for each in added} == {"stream"}
    assert "ZeroDivisionError" in added[-1].text


SPIN = "import time\nstart = time.process_time()\nwhile time.process_time() - start < {}: pass\n"


def test_nbgraders_timeout_is_the_limit_for_the_grader_and_for_check(tmp_path, run):
    build(
        tmp_path, [solution("x", "x = 1"), autotest("t", "assert x == 1")], "c.Execute.timeout = 1"
    )
    works = {"quick": SPIN.format(0.5) + "x = 1", "slow": SPIN.format(2) + "x = 1"}
    works |= {"asleep": "import time\ntime.sleep(60)\nx = 1", "defined": "x = 1\nwhile True: pass"}
    results = grade(tmp_path, **{name: {"x": cell} for name, cell in works.items()})
    assert [each["score"] for each in results.values()] == [1, 0, 0, 1]
    assert "stopped after 1 seconds" in results["slow"]["exercises"][0]["message"]
    paths = [tmp_path / "submitted" / student / "ps/ps.ipynb" for student in works]
    checked = json.loads(run("check", "--json", *paths, cwd=tmp_path, expect=1).stdout)
    assert [each["score"] for each in checked] == [1, 0, 0, 1]


def test_default_limits_follow_the_master(tmp_path):
    big = "open('big', 'wb').write(bytes(20 * 2**20))\nx = 1"
    build(tmp_path, [solution("x", big), autotest("t", "assert x == 1")])
    results = grade(
        tmp_path, twice={"x": big.replace("20 *", "40 *")}, huge={"x": big.replace("20 *", "400 *")}
    )
    assert [each["score"] for each in results.values()] == [1, 0]


@pytest.fixture
def web(tmp_path_factory):
    class Hello(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"1")

    with http.server.HTTPServer(("127.0.0.1", 0), Hello) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_port
        server.shutdown()


NEEDS = {
    "process": (
        "import subprocess, sys\n"
        "x = int(subprocess.check_output([sys.executable, '-c', 'print(1)']))",
        "allow_processes = True",
    ),
    "pool": (
        "from multiprocessing import Pool\nwith Pool(1) as p:\n    x = p.apply(abs, [-1])",
        "allow_processes = True",
    ),
    "command": ("lines = !echo 1\nx = int(lines[0])", "allow_processes = True"),
    "made_file": ("!echo 1 > n.txt\nx = int(open('n.txt').read())", "allow_processes = True"),
    "network": (
        "from http.client import HTTPConnection\nc = HTTPConnection('127.0.0.1', {port})\n"
        "c.request('GET', '/')\nx = int(c.getresponse().read())",
        "allow_network = True",
    ),
    "relative_file": ("x = int(open('../../../shared/n.txt').read())", "readable = ['shared']"),
    "absolute_file": (
        "x = int(open('{course}/shared/n.txt').read())",
        "readable = ['shared/n.txt']",
    ),
}


@pytest.mark.parametrize("need", NEEDS)
def test_the_build_names_what_the_master_needs_and_the_setting_that_grants_it(tmp_path, web, need):
    answer, setting = NEEDS[need]
    answer = answer.format(port=web, course=tmp_path)
    (tmp_path / "shared").mkdir()
    (tmp_path / "shared/n.txt").write_text("1")
    said = build(tmp_path, [solution("x", answer), autotest("t", "assert x == 1")], status=2)
    assert f"c.Purrceptron.{setting.split()[0]}" in said

    configure(tmp_path, f"c.Purrceptron.{setting}")
    assert "Note" not in purrceptron(Course(tmp_path), "build")
    snoop = f"x = len(open('{tmp_path}/source/ps/ps.ipynb').read(1))"
    results = grade(tmp_path, right={"x": answer}, snoop={"x": snoop})
    assert [each["score"] for each in results.values()] == [1, 0]


def test_a_students_own_need_is_held_and_an_install_line_is_harmless(tmp_path):
    build(tmp_path, [solution("x", "x = 1"), autotest("t", "assert x == 1")])
    results = grade(
        tmp_path, process={"x": NEEDS["process"][0]}, installs={"x": "!pip install cats\nx = 2"}
    )
    assert "allow_processes" in results["process"]["review"][0]
    assert (results["installs"]["score"], results["installs"]["review"]) == (0, [])


def test_a_test_that_the_master_fails_holds_those_who_fail_it(tmp_path):
    test = autotest("t", "assert x == 2")
    assert "held for review" in build(tmp_path, [solution("x", "x = 1"), test])
    results = grade(tmp_path, like_the_master={"x": "x = 1"}, passes={"x": "x = 2"}, blank={})
    assert [bool(each["review"]) for each in results.values()] == [True, False, False]

    test["metadata"]["tags"] = ["no-audit"]
    assert "held for review" not in build(tmp_path, [solution("x", "x = 1"), test])
    assert grade(tmp_path, like_the_master={"x": "x = 1"})["like_the_master"]["review"] == []


LONG = """def spread(x):
    ###BEGIN SOLUTION
    return max(map(abs, x)) - min(map(abs, x))
    ###END SOLUTION"""
TEST = autotest("t", "assert spread([1, 3]) == 2")
AUDITED = {
    "solution in the prose": (
        [solution("s", LONG), TEST],
        text("`return max(map(abs, x)) - min(map(abs, x))`"),
        "leaks",
    ),
    "hidden test in a cell": (
        [solution("s", LONG), autotest("t", hidden("assert spread([100, 300, 200]) == 200"))],
        code("assert spread([100, 300, 200]) == 200"),
        "leaks a hidden test",
    ),
    "mistyped hidden marker": (
        [solution("s", LONG)],
        autotest("t", "### BEGIN HIDEN TESTS\n1\n### END HIDEN TESTS"),
        "mistyped",
    ),
    "lower-case marker": (
        [solution("s", LONG)],
        autotest("t", "# begin hidden tests\n1\n# end hidden tests"),
        "mistyped",
    ),
    "no beginning": (
        [solution("s", LONG)],
        autotest("t", "### START HIDDEN TESTS\n1\n### END HIDDEN TESTS"),
        "has no BEGIN",
    ),
    "mistyped mark scheme": (
        [],
        task("k", "=== BEGIN MARK SHEME ===\nTwo.\n=== END MARK SHEME ==="),
        "mistyped",
    ),
}


@pytest.mark.parametrize("case", AUDITED)
def test_the_audit_stops_it_unless_that_cell_is_waived(tmp_path, case):
    others, cell, said = AUDITED[case]
    assert said in build(tmp_path, [*others, cell], status=2)
    build(tmp_path, [*others, {**cell, "metadata": {**cell["metadata"], "tags": ["no-audit"]}}])


def test_lines_that_the_text_dictates_are_noted_and_released(tmp_path):
    line = "corners = [(x, y) for x in (0, 1) for y in (0, 1)]"
    answer = solution("s", f"### BEGIN SOLUTION\n{line}\n### END SOLUTION")
    said = build(tmp_path, [text(f"Type `{line}`."), answer, autotest("t", "assert corners")])
    assert "repeats the solution of s" in said


def test_a_module_is_released_without_its_marked_solutions(tmp_path):
    module = tmp_path / "source/ps/tools.py"
    module.parent.mkdir(parents=True)
    module.write_text(LONG + "\nSIZE = 3\n")
    build(tmp_path, [solution("s", LONG), TEST])
    released = (tmp_path / "release/ps/tools.py").read_text()
    assert released == "def spread(x):\n    pass  # YOUR CODE HERE\nSIZE = 3\n"
    module.write_text(LONG.replace("###", "# ").replace("SOLUTION", ""))
    assert "tools.py leaks" in purrceptron(Course(tmp_path), "build", status=2)


def test_the_audit_lets_ordinary_habits_through(tmp_path):
    cells = [
        text("Write `return sum(items) / len(items)`, as in the lecture."),
        solution(
            "s",
            "def mean(items):\n    # SOLUTION\n    ### BEGIN SOLUTION\n"
            "    return sum(items) / len(items)\n    ### END SOLUTION",
        ),
        autotest("t", "# HIDDEN TESTS\n# BEGIN TESTS\nassert mean([1]) == 1\n# END TESTS"),
        autotest("always", "pass"),
        code("### START CODE HERE ###\n# YOUR CODE HERE\n### END CODE HERE ###"),
    ]
    assert build(tmp_path, cells) == "Built release/ps: 1 exercises.\n"


def test_a_course_that_changes_how_nbgrader_grades_is_refused(tmp_path):
    said = build(tmp_path, [TEST], "c.Autograde.autograde_preprocessors = []", status=2)
    assert "c.Autograde.autograde_preprocessors" in said
