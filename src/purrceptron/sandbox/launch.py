"""Start and end children: forked from a warm server, or afresh where there is no fork.

A child's program is a module with `warm_up(modules)` and `serve(reader, writer)`.
"""

import json
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import IO, Any, Protocol

from purrceptron.course.limits import Limits

_PASSED_ON = ["PATH", "HOME", "TMPDIR", "TEMP", "TMP"]
if sys.platform == "win32":
    _PASSED_ON += ["SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT"]
    _PASSED_ON += ["USERNAME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"]
_PASSED_ON_PREFIXES = ("PYTHON", "LD_LIBRARY_PATH", "OPENBLAS_")


class MachineFault(BaseException):
    """Not the student's doing, so it must never be taken for a failed test."""


def clean_environment() -> dict[str, str]:
    """Only what Python needs to start, since a forked child can read its ancestors' memory."""
    kept = {
        k: v for k, v in os.environ.items() if k in _PASSED_ON or k.startswith(_PASSED_ON_PREFIXES)
    }
    threads = {f"{library}_NUM_THREADS": "1" for library in ("OPENBLAS", "OMP", "MKL")}
    return kept | threads | {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1"}


@dataclass(frozen=True)
class Child:
    pid: int
    reader: IO[bytes]
    writer: IO[bytes]

    def close_pipes(self) -> None:
        for pipe in (self.reader, self.writer):
            with suppress(OSError):
                pipe.close()


class Launcher(Protocol):
    def preload(self, modules: Sequence[str]) -> None:
        """Import these once for all children, where that can be done."""

    def start(self, folder: Path) -> Child: ...

    def interrupt(self, pid: int) -> None:
        """As Ctrl-C would."""

    def stop(self, child: Child) -> int:
        """End it, and give its exit status; negative for a signal."""

    def close(self) -> None: ...


def launcher_for(
    program: str, stage: Path, limits: Limits, readable: list[str], secrets: list[str] | None
) -> Launcher:
    """Unless `secrets` is None, children are confined, and cannot read those folders."""
    if sys.platform == "linux" and hasattr(os, "fork"):
        return ForkServer([program, str(stage), asdict(limits), readable, secrets])
    if secrets is not None:
        raise MachineFault("this machine cannot confine students' code")
    return Spawner(program)


class Spawner:
    """Without confinement or fork: for the user's own code, and on any system."""

    def __init__(self, program: str) -> None:
        self.program = program
        self.modules: list[str] = []
        self.running: dict[int, subprocess.Popen[bytes]] = {}
        self.lifelines: dict[int, int] = {}

    def preload(self, modules: Sequence[str]) -> None:
        """Each child imports them for itself, before any of its time is counted."""
        self.modules += modules

    def start(self, folder: Path) -> Child:
        if sys.platform == "win32":
            theirs, ours = os.pipe()
            with open(theirs, "rb") as line:
                process = self._spawn(folder, line.fileno())
            self.lifelines[process.pid] = ours
        else:
            process = self._spawn(folder, subprocess.DEVNULL)
        assert process.stdin and process.stdout
        self.running[process.pid] = process
        with suppress(OSError):  # if it did not start, the first call says so
            process.stdin.write(json.dumps(self.modules).encode() + b"\n")
        return Child(process.pid, process.stdout, process.stdin)

    def _spawn(self, folder: Path, stderr: int) -> "subprocess.Popen[bytes]":
        python, environment = sys.executable, clean_environment()
        if sys.platform == "win32" and sys.prefix != sys.base_prefix:
            # A venv's python.exe only launches the real one, and the meter would watch it sleep.
            # multiprocessing goes round it in the same way.
            python, environment["__PYVENV_LAUNCHER__"] = sys._base_executable, python
        return subprocess.Popen(
            [python, "-P", "-m", "purrceptron.sandbox.server", self.program],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            cwd=folder,
            env=environment,
        )

    def interrupt(self, pid: int) -> None:
        if sys.platform == "win32":
            os.write(self.lifelines[pid], b"!")
        else:
            os.kill(pid, signal.SIGINT)

    def stop(self, child: Child) -> int:
        return self._end(child.pid)

    def close(self) -> None:
        for pid in list(self.running):
            self._end(pid)

    def _end(self, pid: int) -> int:
        process = self.running.pop(pid)
        process.kill()
        if pid in self.lifelines:
            os.close(self.lifelines.pop(pid))
        return process.wait()


class ForkServer:
    """A fresh interpreter, so that its children inherit nothing of the grader's memory."""

    def __init__(self, settings: list[Any]) -> None:
        self.control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self.server = subprocess.Popen(
                [sys.executable, "-P", "-m", "purrceptron.sandbox.server"],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=clean_environment(),
                start_new_session=True,  # it must outlive a Ctrl-C, to clear up
            )
        self.is_used = False
        self._tell(settings)

    def preload(self, modules: Sequence[str]) -> None:
        for start in range(0, len(modules), 200):
            self._tell(["preload", modules[start : start + 200]])

    def start(self, folder: Path) -> Child:
        self.is_used = True
        (their_reader, writer), (reader, their_writer) = os.pipe(), os.pipe()
        try:
            self._tell(["start", str(folder)], their_reader, their_writer)
        finally:
            os.close(their_reader)
            os.close(their_writer)
        return Child(self._reply(), open(reader, "rb"), open(writer, "wb"))  # noqa: SIM115

    def interrupt(self, pid: int) -> None:
        os.kill(pid, signal.SIGINT)

    def stop(self, child: Child) -> int:
        self._tell(["stop", child.pid])
        return self._reply()

    def close(self) -> None:
        self.control.close()
        if not self.is_used:
            self.server.kill()  # it may still be importing, and has nothing to clear up
        self.server.wait()

    def _tell(self, message: Any, *descriptors: int) -> None:
        socket.send_fds(self.control, [json.dumps(message).encode()], descriptors)

    def _reply(self) -> int:
        reply = json.loads(self.control.recv(4096) or b'"it ended"')
        if not isinstance(reply, int):
            raise MachineFault(f"the server that starts students' code failed: {reply}")
        return reply
