"""Start and end the student's process: forked from a warm server, or afresh without fork."""

import contextlib
import gc
import importlib
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, NoReturn, Protocol

from purrceptron.course.limits import Limits
from purrceptron.run import child
from purrceptron.sandbox import confine

_PASSED_ON = ("PATH", "HOME", "USERPROFILE", "APPDATA", "SYSTEMROOT", "TMPDIR", "TEMP", "TMP")
_PASSED_ON_PREFIXES = ("PYTHON", "LD_LIBRARY_PATH", "OPENBLAS_")


def clean_environment() -> dict[str, str]:
    """Only what Python needs to start, since a forked child can read its ancestors' memory."""
    kept = {
        k: v for k, v in os.environ.items() if k in _PASSED_ON or k.startswith(_PASSED_ON_PREFIXES)
    }
    threads = {f"{library}_NUM_THREADS": "1" for library in ("OPENBLAS", "OMP", "MKL")}
    return kept | threads | {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "MPLBACKEND": "agg"}


@dataclass(frozen=True)
class Process:
    pid: int
    reader: IO[bytes]
    writer: IO[bytes]

    def close(self) -> None:
        for pipe in (self.reader, self.writer):
            with contextlib.suppress(OSError):
                pipe.close()


class Launcher(Protocol):
    """Runs one process at a time, in a fresh folder that shows the lesson's files."""

    confines: bool

    def start(self) -> Process: ...

    def stop(self) -> int:
        """End it, and give its exit status; negative for a signal."""


class Spawner:
    """Without confinement or fork: for the user's own code, and on any system."""

    def __init__(self, stage: Path) -> None:
        self.stage, self.confines = stage, False
        self.running: subprocess.Popen[bytes] | None = None

    def start(self) -> Process:
        self.scratch = Path(tempfile.mkdtemp(dir=self.stage))
        shutil.copytree(self.stage / "lesson", self.scratch, dirs_exist_ok=True)
        self.running = running = subprocess.Popen(
            [sys.executable, "-P", "-m", child.__name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=self.scratch,
            env=clean_environment(),
        )
        assert running.stdin and running.stdout
        return Process(running.pid, running.stdout, running.stdin)

    def stop(self) -> int:
        if self.running is None:
            return 0
        self.running.kill()
        status = self.running.wait()
        shutil.rmtree(self.scratch, ignore_errors=True)
        return status


class ForkServer:
    """Make it before loading anything secret: every child inherits this process's memory."""

    def __init__(self, stage: Path) -> None:
        self.confines = False
        self.control, theirs = socket.socketpair()
        if os.fork() == 0:
            self.control.close()
            _serve(theirs, stage)
        theirs.close()

    def prepare(
        self, modules: Sequence[str], limits: Limits, secrets: Sequence[str] | None
    ) -> None:
        """Import these once for all. Unless `secrets` is None, confine, and hide those folders."""
        self._ask([list(modules), vars(limits), secrets])
        self.confines = secrets is not None

    def start(self) -> Process:
        (their_reader, writer), (reader, their_writer) = os.pipe(), os.pipe()
        try:
            pid = self._ask("start", their_reader, their_writer)
        finally:
            os.close(their_reader)
            os.close(their_writer)
        return Process(pid, open(reader, "rb"), open(writer, "wb"))  # noqa: SIM115

    def stop(self) -> int:
        return self._ask("stop")

    def _ask(self, message: Any, *descriptors: int) -> int:
        socket.send_fds(self.control, [json.dumps(message).encode()], descriptors)
        reply = json.loads(self.control.recv(4096) or b'"it ended"')
        if not isinstance(reply, int):
            raise OSError(f"the server that starts students' code failed: {reply}")
        return reply


def _serve(control: socket.socket, stage: Path) -> NoReturn:
    pid = 0
    try:
        child.silence(0, 1, 2)
        os.closerange(3, control.fileno())
        os.closerange(control.fileno() + 1, 1 << 16)
        modules, settings, secrets = json.loads(control.recv(1 << 16))
        rules = _warm_up(modules, stage, secrets)
        control.send(b"0")
        while (received := socket.recv_fds(control, 64, 2))[0]:
            if descriptors := received[1]:
                scratch = Path(tempfile.mkdtemp(dir=stage))
                if (pid := os.fork()) == 0:
                    control.close()
                    _be_child(descriptors, stage, scratch, Limits(**settings), rules)
                for descriptor in descriptors:
                    os.close(descriptor)
                control.send(str(pid).encode())
            else:
                status, pid = _reap(pid), 0
                control.send(str(status).encode())
                with contextlib.suppress(RecursionError):
                    shutil.rmtree(scratch, ignore_errors=True)
    except Exception as error:
        control.send(json.dumps(repr(error)).encode())
    finally:
        # Also reached when the grader is killed, since that closes the socket.
        try:
            _reap(pid)
            shutil.rmtree(stage, ignore_errors=True)
        finally:
            os._exit(0)


def _reap(pid: int) -> int:
    if not pid:
        return 0
    os.kill(pid, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def _warm_up(modules: list[str], stage: Path, secrets: list[str] | None) -> Any:
    for module in modules:
        with contextlib.suppress(ImportError):
            importlib.import_module(module)
    rules = None
    if secrets is not None:
        # Landlock's layers add up. The long list of rules is paid for once, here.
        libraries = confine.libraries()
        rules = libraries, confine.system_call_filter()
        hidden = [Path(each).resolve() for each in secrets]
        confine.restrict_files(confine.around(libraries, hidden), stage, list_only=libraries)
    gc.freeze()
    return rules


def _be_child(
    descriptors: list[int], stage: Path, scratch: Path, limits: Limits, rules: Any
) -> NoReturn:
    try:
        confine.die_with_parent()
        os.chdir(scratch)
        for name in os.listdir(stage / "lesson"):
            os.symlink(stage / "lesson" / name, name)
        sys.path.insert(0, str(stage / "lesson"))
        os.environ.clear()
        os.environ.update(HOME=str(scratch), TMPDIR=str(scratch), MPLBACKEND="agg")
        os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
        tempfile.tempdir = str(scratch)
        confine.limit_resources(limits.memory_mb, limits.file_mb)
        if rules:
            libraries, system_calls = rules
            confine.restrict_files([*libraries, stage / "lesson", stage / "datasets"], scratch)
            system_calls.load()
        with open(descriptors[0], "rb") as reader, open(descriptors[1], "wb") as writer:
            child.serve(reader, writer)
    finally:
        os._exit(1)
