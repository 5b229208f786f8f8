"""The other side of launch.py: the server that forks children, or one child started afresh."""

import gc
import importlib
import json
import os
import shutil
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, NoReturn

import psutil

from purrceptron.course.limits import Limits
from purrceptron.sandbox import confine, lifeline
from purrceptron.sandbox.bounds import die_with_parent, limit_resources
from purrceptron.sandbox.channel import Wire

_MAX_MESSAGE = 1 << 16


class Server:
    def __init__(self) -> None:
        self.control = socket.socket(fileno=os.dup(0))
        _silence(0)
        program, stage, limits, readable, secrets = json.loads(self.control.recv(_MAX_MESSAGE))
        self.stage, self.limits = Path(stage), Limits(**limits)
        self.program: Any = importlib.import_module(program)
        self.rules = None
        if secrets is not None:
            self.rules = confine.rules_for(self.stage, self.limits, readable, secrets)
        if not self.limits.allow_processes:
            os.environ["JOBLIB_MULTIPROCESSING"] = "0"  # so that n_jobs=-1 still works
        self.children: set[int] = set()

    def run(self) -> NoReturn:
        try:
            self._preload([])
            while (received := socket.recv_fds(self.control, _MAX_MESSAGE, 2))[0]:
                order, subject = json.loads(received[0])
                if order == "preload":
                    self._preload(subject)
                elif order == "start":
                    self._reply(self._start(Path(subject), received[1]))
                else:
                    self._reply(self._stop(subject))
        except Exception as error:
            self._reply(repr(error))
        finally:
            # Also reached when the grader is killed, since that closes the socket.
            try:
                for pid in list(self.children):
                    self._stop(pid)
                shutil.rmtree(self.stage, ignore_errors=True)
            finally:
                os._exit(0)

    def _reply(self, value: int | str) -> None:
        self.control.send(json.dumps(value).encode())

    def _preload(self, modules: list[str]) -> None:
        self.program.warm_up(modules)
        self.own_memory = psutil.Process().memory_info().vms
        gc.freeze()

    def _start(self, folder: Path, descriptors: list[int]) -> int:
        if self.rules:
            self.rules.prepare(folder)
        if (pid := os.fork()) == 0:
            self._be_child(folder, descriptors)
        for descriptor in descriptors:
            os.close(descriptor)
        self.children.add(pid)
        return pid

    def _stop(self, pid: int) -> int:
        self.children.remove(pid)
        os.kill(pid, signal.SIGKILL)
        with suppress(ProcessLookupError):
            os.killpg(pid, signal.SIGKILL)
        status = os.waitpid(pid, 0)[1]
        if self.rules:
            self.rules.clear_up(pid)
        return os.waitstatus_to_exitcode(status)

    def _be_child(self, folder: Path, descriptors: list[int]) -> NoReturn:
        try:
            self.control.close()
            die_with_parent()
            os.setpgid(0, 0)
            os.chdir(folder)
            memory = self.own_memory + self.limits.memory_mb * 2**20
            limit_resources(memory, self.limits.file_mb * 2**20)
            with open(descriptors[0], "rb") as reader, open(descriptors[1], "wb") as writer:
                if self.rules:
                    confine.enforce(self.rules, folder, Wire(reader, writer))
                self.program.serve(reader, writer)
        finally:
            os._exit(1)


def private_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Take standard input and output for ourselves, so that no `print` lands in them."""
    reader, writer = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    _silence(0, 1)
    return reader, writer


def _silence(*descriptors: int) -> None:
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in descriptors:
        os.dup2(null, descriptor)
    os.close(null)


def _be_fresh_child(name: str) -> NoReturn:
    die_with_parent()
    if sys.platform == "win32":
        lifeline.hold()
    reader, writer = private_pipes()
    program = importlib.import_module(name)
    program.warm_up(json.loads(reader.readline()))
    program.serve(reader, writer)
    os._exit(0)


if __name__ == "__main__":
    this = sys.modules["__main__"]  # kept alive, as the program gives its name to the notebook
    if sys.argv[1:]:
        _be_fresh_child(sys.argv[1])
    Server().run()
