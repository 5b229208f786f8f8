"""The probe, and the ways to confine. All is aimed at what the test itself sets up."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest
from confining import LANDLOCK, answering, install_for_all, needs_root, open_folder
from making import (
    SMALL,
    configure,
    exercise,
    has_ended,
    lost,
    result_of,
    small_work,
    submit,
    wait_until,
)

from purrceptron.course.limits import Limits
from purrceptron.run.kernel import Kernel
from purrceptron.run.runner import Runner, Surroundings
from purrceptron.sandbox import confine
from purrceptron.sandbox.probe import Unconfined


def grade(course, python=sys.executable, env=None, **calls):
    return subprocess.run(
        [python, "-m", "purrceptron", "grade", "--jobs=1"],
        cwd=course,
        env={**os.environ, **(env or {})},
        preexec_fn=answering(**calls),
        umask=0o077,
        capture_output=True,
        text=True,
    )


def refusal(course, **options):
    submit(course, "s01", small_work(course), SMALL)
    done = grade(course, **options)
    assert done.returncode == 2, done.stdout + done.stderr
    assert "--no-sandbox" in done.stderr
    assert not (course / "autograded" / "s01").exists()
    return " ".join(done.stderr.split())


def test_it_refuses_when_landlock_does_nothing(small):
    said = refusal(small, ignored=["landlock_restrict_self"])
    assert "could read a file outside its folder, and write a file outside its folder." in said


def test_it_refuses_when_seccomp_does_nothing(small):
    # Recent Landlock stops TCP by itself.
    assert "connect by UDP" in refusal(small, ignored=["seccomp"])


def test_a_grant_that_covers_other_students_folders_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    around = Surroundings({}, Limits(readable=(str(tmp_path),)), secrets=[])
    said = "could read a file outside its folder. .*TMPDIR"
    with closing(Runner(around, [])) as runner, pytest.raises(Unconfined, match=said):
        Kernel(runner, {}, [])


def trying(course, lines):
    """Work that is right, unless these lines raise."""
    body = "".join(f"    {line}\n" for line in f"import os, socket\n{lines}".split("\n"))
    return small_work(course, average=f"def average(x):\n{body}    return np.mean(x)")


def denied(attempt):
    return f"try: {attempt}\nexcept PermissionError: pass\nelse: return"


def assert_confined(course, more, **options):
    """Whichever the way: a right answer works, and reaches nothing of the course or the network."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        attempts = [
            f"open('{course}/source/{SMALL}/checks.py')",
            f"open('{course}/.purrceptron/seed')",
            f"open('{course}/submitted/own/{SMALL}/{SMALL}.ipynb')",
            f"open('{course}/gradebook.db', 'a')",
            f"os.listdir('{course}')",
            "open('selfcheck.json', 'a')",
            f"socket.create_connection({listener.getsockname()})",
        ]
        own = "import fractions, sqlite3\nopen('a', 'w').write(open('selfcheck.json').read())"
        works = {"own": own, "snoop": "\n".join(map(denied, attempts)), **more}
        for student, lines in works.items():
            submit(course, student, trying(course, lines), SMALL)
        submit(course, "wrong", trying(course, "return np.sum(x)"), SMALL)
        done = grade(course, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    for student in works:
        result = result_of(course, student, SMALL)
        assert lost(result) == {}, (student, exercise(result, "average")["message"])
    assert exercise(result_of(course, "wrong", SMALL), "average")["mistake"] == "not-divided"


@pytest.fixture(scope="module")
def python():
    with open_folder() as folder:
        yield install_for_all(folder)


@pytest.fixture
def closed(built_small):
    """A course that only its own mode protects."""
    with open_folder() as folder:
        course = shutil.copytree(built_small, folder / "course")
        course.chmod(0o700)
        yield course


@needs_root
def test_a_separate_user_takes_the_place_of_landlock(python, closed):
    shared = closed.parent / "shared"
    shared.mkdir()
    shared.chmod(0o1777)
    more = {
        "user": "assert 0 not in (os.getuid(), os.geteuid(), os.getgid())",
        "processes": "\n".join(
            denied(each)
            for each in (
                "os.kill(os.getppid(), 0)",
                "open(f'/proc/{os.getppid()}/environ')",
                "os.fork() or os._exit(0)",
                "os.chmod('.', 0o777)",
                "os.listdir('../../..')",
            )
        ),
        "private": "os.umask(0)\nopen('a', 'w')\nassert not os.stat('a').st_mode & 0o77",
    }
    # What one process leaves in a shared folder is gone before the next one starts.
    leaving = (
        f"note = f'{shared}/note-{{os.getpid()}}'\nos.makedirs(note + '/a', exist_ok=True)\n"
        f"assert [n for n in os.listdir('{shared}') if 'note' in n] == [os.path.basename(note)]"
    )
    more |= {"leaves": leaving, "finds": leaving}
    (shared / "another's").touch()
    options = {"python": python, "env": {"TMPDIR": str(shared)}, "missing": LANDLOCK}
    assert_confined(closed, more, **options)
    assert [each.name for each in shared.iterdir()] == ["another's"]


@needs_root
def test_a_separate_user_has_what_is_granted(python, closed):
    (closed.parent / "given.txt").write_text("given")
    configure(closed, "c.Purrceptron.allow_processes = True")
    configure(closed, f"c.Purrceptron.readable = ['{closed.parent}/given.txt']")
    more = {
        "reads": f"open('{closed.parent}/given.txt')",
        "starts": "import subprocess\nassert subprocess.check_output(['id', '-u']) != b'0\\n'",
        "signals": denied("os.kill(os.getppid(), 0)"),
    }
    assert_confined(closed, more, python=python, missing=LANDLOCK)


@needs_root
def test_a_separate_user_ends_with_its_server(python, closed):
    def sleeping():
        with suppress(psutil.Error):
            children = [each for each in grader.children(recursive=True) if each.uids().real]
            return next((each for each in children if Path(each.cwd(), "asleep").exists()), None)

    submit(closed, "s01", trying(closed, "import time\nopen('asleep', 'w')\ntime.sleep(99)"), SMALL)
    command = [python, "-m", "purrceptron", "grade"]
    with psutil.Popen(command, cwd=closed, preexec_fn=answering(missing=LANDLOCK)) as grader:
        child = wait_until(sleeping)
        os.kill(grader.children()[0].pid, signal.SIGSTOP)  # or the worker's meter would end it
        try:
            child.parent().kill()
            wait_until(lambda: has_ended(child), seconds=30)
        finally:
            os.kill(grader.children()[0].pid, signal.SIGCONT)


@needs_root
def test_a_separate_user_is_refused_where_a_secret_stays_readable(python, closed):
    closed.chmod(0o711)
    assert f"`chmod go-rwx {closed}`" in refusal(closed, python=python, missing=LANDLOCK)
    assert closed.stat().st_mode & 0o777 == 0o711

    closed.chmod(0o700)
    elsewhere = (closed / "source" / SMALL).rename(closed.parent / "elsewhere")
    (closed / "source" / SMALL).symlink_to(elsewhere)
    assert f"`chmod go-rwx {elsewhere}`" in refusal(closed, python=python, missing=LANDLOCK)


@needs_root
def test_a_separate_user_is_refused_where_python_is_closed(python, closed):
    python.parents[1].chmod(0o700)
    try:
        assert "Install Python" in refusal(closed, python=python, missing=LANDLOCK)
    finally:
        python.parents[1].chmod(0o755)


@needs_root
def test_it_refuses_when_the_user_does_not_change(python, closed):
    assert "another user" in refusal(closed, python=python, missing=LANDLOCK, ignored=["setresuid"])


@needs_root
def test_a_separate_user_is_refused_without_seccomp(python, closed):
    said = refusal(closed, python=python, missing=LANDLOCK, ignored=["seccomp"])
    assert "could connect by TCP, and connect by UDP" in said


@pytest.fixture
def as_on_a_mac(tmp_path):
    """Every Python that starts takes the way for macOS, whose library uses Landlock here."""
    pytest.importorskip("nono_py")
    (tmp_path / "mac").mkdir()
    (tmp_path / "mac/sitecustomize.py").write_text(
        "from purrceptron.sandbox import confine\nconfine.USES_SEATBELT = True\n"
    )
    return {"PYTHONPATH": str(tmp_path / "mac")}


def test_the_calls_for_macos_confine_on_linux(small, as_on_a_mac, python):
    # On Linux the library leaves UDP open, which Seatbelt closes. The probe sees that.
    assert "could connect by UDP." in refusal(small, env=as_on_a_mac)
    more = {"library": "import sys\nassert 'nono_py' in sys.modules"}
    assert_confined(small, more, python=python, env=as_on_a_mac, without_udp=True)


def test_it_refuses_when_the_library_for_macos_does_nothing(small, as_on_a_mac):
    said = refusal(small, env=as_on_a_mac, ignored=["landlock_restrict_self"])
    assert "could read a file outside its folder" in said


def test_macos_refuses_to_grant_processes(small, as_on_a_mac):
    configure(small, "c.Purrceptron.allow_processes = True")
    assert "allow_processes is not supported" in refusal(small, env=as_on_a_mac)


def test_a_link_in_the_place_of_a_folder_is_not_followed(tmp_path, monkeypatch):
    monkeypatch.setattr(confine, "USES_SEATBELT", True)
    (tmp_path / "work").touch()
    with closing(Runner(Surroundings({}, Limits(), secrets=[]), [])) as runner:
        folder = runner.stage.take({})
        folder.rmdir()
        folder.symlink_to(tmp_path)
        runner.stage.give_back(folder)
        assert (tmp_path / "work").exists()
        assert runner.stage.take({}) != folder
