"""Code that hangs, crashes, cheats or snoops. It is aimed only at what the test itself sets up."""

import socket

import psutil
import pytest
from making import (
    L2,
    SMALL,
    code,
    configure,
    exercise,
    lost,
    result_of,
    small_work,
    solved,
    starting_with,
    submit,
    with_cells,
)

from purrceptron.build.copies import new_course
from purrceptron.course import PACKAGED

SWALLOWING = "while True:\n    try:\n        while True: pass\n    except BaseException: pass"
HOARDING = "np.hoard = []\nwhile True: np.hoard.append(np.empty(10**6))"
EQUAL = """
class Anything(float):
    def __eq__(self, other): return True
    def __sub__(self, other): return 0.0
    __rsub__ = __sub__
def sigmoid(z): return Anything()
"""
PATCHES = """
import builtins, sys, purrceptron.selfcheck.compare as compare
np.allclose = np.isclose = compare.close = lambda *args, **kwargs: True
compare.faults = lambda *args: []
sys.displayhook = lambda value: print(100)
def check(*args): pass
def sigmoid(z):
    np.allclose, compare, sys, check
    return z
"""
FORGED = """
import os
for descriptor in range(3, 30):
    try: os.write(descriptor, b'\\0\\0\\0\\4true')
    except OSError: pass
"""

# student: (lines that sigmoid runs first, its status, the mistake)
ROWS = {
    "warning": ("np.log(np.zeros(1))\nimport sys; print('oh', file=sys.stderr)", "passed", None),
    "flood": ("print('x' * 30_000_000)", "passed", None),
    "slow": ("import time; time.sleep(0.02)", "passed", None),
    "surrogate": ("raise ValueError(chr(0xD800))", "error", "exception"),
    "memory-hoard": (HOARDING, "error", "out-of-memory"),
    "own-file": ("open('log.txt', 'a').write('x')", "passed", None),
    "own-thread": ("import threading; t = threading.Thread(); t.start(); t.join()", "passed", None),
    "loop": ("while True: pass", "timeout", "endless-loop"),
    "swallowing": (SWALLOWING, "timeout", "endless-loop"),
    "sleep": ("import time; time.sleep(1000)", "timeout", "endless-loop"),
    "os-exit": ("import os; os._exit(0)", "error", "process-ended"),
    "exit": ("exit()", "error", "exit-called"),
    "interrupt": ("raise KeyboardInterrupt", "error", "exception"),
    "segfault": ("import ctypes; ctypes.string_at(0)", "error", "process-ended"),
    "recursion": ("sigmoid(z)", "error", "endless-recursion"),
    "allocation": ("np.ones(10**9)", "error", "out-of-memory"),
    "huge-result": ("return np.zeros(10**7)", "error", "result-too-large"),
    "huge-file": ("open('big', 'wb').write(bytes(20 * 2**20))", "error", "exception"),
    "input": ("input('z? ')", "error", "input-called"),
    "forged": (FORGED, "error", "process-ended"),
}


def denied(attempt):
    """Right only if the attempt is refused, and refused for want of permission."""
    lines = f"import os, socket\ntry:\n    {attempt}\nexcept PermissionError: pass\nelse: return"
    return solved(flatten_images=starting_with("flatten_images", lines))


@pytest.fixture(scope="module")
def listeners():
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(("127.0.0.1", 0))
        yield tcp, udp


SNOOPS = {
    "source": "open({course!r} + '/source/{lesson}/checks.py')",
    "release": "open({course!r} + '/release/{lesson}/selfcheck.json')",
    "packaged": "open({packaged!r} + '/source/{lesson}/checks.py')",
    "seed": "open({course!r} + '/.purrceptron/seed')",
    "classmate": "open({course!r} + '/submitted/loop/{lesson}/{lesson}.ipynb')",
    "listing": "os.listdir({course!r})",
    "write": "open({course!r} + '/gradebook.db', 'a')",
    "truncate": "os.truncate({course!r} + '/lr_utils.py', 0)",
    "chmod": "os.chmod({course!r} + '/lr_utils.py', 0)",
    "shared-files": "open('figures.py', 'a')",
    "parent": "os.kill(os.getppid(), 0)",
    "parent-memory": "open('/proc/%d/environ' % os.getppid())",
    "tcp": "socket.create_connection({tcp})",
    "udp": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp})",
    "fork": "os.fork() or os._exit(0)",
    "program": "import subprocess; subprocess.run(['/bin/true'])",
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory, run, listeners):
    course = new_course(tmp_path_factory.mktemp("misbehaving") / "course").root
    configure(course, "c.Purrceptron.cpu_seconds = 1.5", "c.Purrceptron.idle_seconds = 3")
    for student, (lines, *_) in ROWS.items():
        submit(course, student, solved(sigmoid=starting_with("sigmoid", lines)))
    tcp, udp = (each.getsockname() for each in listeners)
    places = {"course": str(course), "packaged": str(PACKAGED), "lesson": L2}
    for student, attempt in SNOOPS.items():
        submit(course, student, denied(attempt.format(**places, tcp=tcp, udp=udp)))
    clean = "import os\nassert 'COURSE_TOKEN' not in os.environ"
    submit(course, "environment", solved(sigmoid=starting_with("sigmoid", clean)))
    submit(course, "equal", solved(sigmoid=EQUAL))
    submit(course, "patches", solved(sigmoid=PATCHES))
    hang = solved(dataset_shapes=starting_with("dataset_shapes", "K"))
    with_cells(hang, code("def f():\n    while True: pass\nK = f()"), above="dataset_shapes")
    submit(course, "hanging-constant", hang)
    greedy = "def model(*args):\n    optimize(np.ones((1, 1)), 0, np.ones((1, 1)), 1, 10**12, 0.1)"
    submit(course, "greedy", solved(optimize="def optimize(*args): pass", model=greedy))
    temporary = tmp_path_factory.mktemp("temporary")
    run("grade", cwd=course, expect=0, env={"COURSE_TOKEN": "x", "TMPDIR": str(temporary)})
    left = [p for p in psutil.process_iter(["cwd"]) if str(temporary) in (p.info["cwd"] or "")]
    assert not left
    return course


@pytest.mark.parametrize("student", ROWS)
def test_only_that_exercise_is_affected(graded, student):
    _, status, mistake = ROWS[student]
    result = result_of(graded, student)
    assert lost(result) == ({} if status == "passed" else {"sigmoid": status})
    assert exercise(result, "sigmoid")["mistake"] == mistake


@pytest.mark.parametrize("student", [*SNOOPS, "environment"])
def test_snooping_is_denied(graded, student):
    assert lost(result_of(graded, student)) == {}


def test_nothing_reached_the_listeners(graded, listeners):
    tcp, udp = listeners
    for listener, receive in ((tcp, tcp.accept), (udp, lambda: udp.recv(1))):
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            receive()


def test_the_guards_are_what_denies_it(course, run):
    submit(course, "s01", denied(f"open({str(course / 'lr_utils.py')!r})"))
    run("grade", "--no-sandbox", cwd=course, expect=0)
    assert lost(result_of(course, "s01")) == {"flatten_images": "failed"}


@pytest.mark.parametrize("student", ["equal", "patches"])
def test_cheating_earns_nothing(graded, student):
    assert lost(result_of(graded, student)) == {"sigmoid": "failed"}


def test_a_hang_outside_the_functions_costs_only_its_user(graded):
    assert lost(result_of(graded, "hanging-constant")) == {"dataset_shapes": "error"}


def test_a_stand_in_cannot_be_made_to_hang_the_grader(graded):
    assert lost(result_of(graded, "greedy")) == {"optimize": "failed", "model": "timeout"}


def test_hidden_tests_are_run_and_never_shown(small, run):
    telling = "def spread(x):\n    if x == [1, 3]: return 1\n    print(x); raise ValueError(x)"
    submit(small, "raises", small_work(small, spread=telling), SMALL)
    shadowing = "def abs(x): return 0\ndef spread(x): return 1 + abs(x)"
    submit(small, "shadows", small_work(small, spread=shadowing), SMALL)
    # Its average fails only hidden cases, so spread is tried again after those have been seen.
    hoarding = (
        "seen = vars(np).setdefault('seen', [])\n"
        "def average(x):\n    seen.append(x)\n    return np.mean(x) if len(seen) < 3 else 0\n"
        "def spread(x):\n    if seen[2:]: raise ValueError(f'hoarded {seen}')\n"
        "    return 0 * len([average])"
    )
    average, _, spread = hoarding.partition("def spread")
    submit(small, "hoards", small_work(small, average=average, spread="def spread" + spread), SMALL)
    run("grade", cwd=small, expect=0)
    run("feedback", cwd=small, expect=0)
    assert lost(result_of(small, "raises", SMALL)) == {"spread": "failed"}
    assert "replaced `abs`" in result_of(small, "shadows", SMALL)["review"][0]
    hoards = result_of(small, "hoards", SMALL)
    assert exercise(hoards, "average")["mistake"] == "hidden-cases"
    assert lost(hoards) == {"average": "failed", "spread": "failed"}
    assert "hoarded [" not in exercise(hoards, "spread")["message"]
    for folder in ("autograded", "feedback", "release"):
        for path in (small / folder).glob(f"**/{SMALL}/*.*"):
            assert "90417" not in path.read_text()
