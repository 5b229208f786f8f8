"""One student's functions in a child process, which is replaced whenever it dies or hangs."""

import contextlib
import marshal
import signal
import time
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import psutil

from purrceptron.grading.channel import Broken, Channel
from purrceptron.grading.launch import Launcher, Process
from purrceptron.grading.limits import Limits
from purrceptron.program import Statement
from purrceptron.selfcheck.clock import TICK, TimeUp, limited
from purrceptron.selfcheck.crash import crash_of
from purrceptron.selfcheck.diagnose import crashed
from purrceptron.selfcheck.traits import Traits
from purrceptron.selfcheck.verdict import Failed, Verdict, timed_out, undefined

T = TypeVar("T")
MAX_FATAL_STATEMENTS = 3


class Stopped(Exception):
    """The student's process hung or died."""

    def __init__(self, verdict: Verdict) -> None:
        self.verdict = verdict


class MachineFault(BaseException):
    """Not the student's doing, so it must never be taken for a failed test."""


class Session:
    namespace = None  # the student's frames are not in this process

    def __init__(
        self, launcher: Launcher, program: list[Statement], exercises: list[str], limits: Limits
    ) -> None:
        self.launcher, self.program, self.exercises, self.limits = (
            launcher,
            program,
            exercises,
            limits,
        )
        self.process: Process | None = None
        self.stand_ins: Mapping[str, Any] = {}
        self.saw_hidden = False  # then nothing that it says may be shown to the student
        self.failures: dict[str, Verdict] = {}  # why a name did not get defined
        self.fatal: list[Statement] = []

    def ready(self, stand_ins: Mapping[str, Any]) -> None:
        """Have a process that holds the student's code, with these functions in place of theirs."""
        if stand_ins.keys() != self.stand_ins.keys():
            self.close()
        self.stand_ins = stand_ins
        while self.process is None or self.channel.broken:
            self.close()
            self.process = self.launcher.start()
            self.channel = Channel(self.process.reader, self.process.writer)
            self.running: Statement | None = None
            try:
                self.timed(self._load, 3 * self.limits.cpu_seconds)
            except Stopped as stopped:
                if self.running is None:
                    raise MachineFault("a process for the student's code did not start") from None
                self.fatal.append(self.running)
                self.failures |= dict.fromkeys(self.running.binds, stopped.verdict)

    def _load(self) -> None:
        self.channel.request("set", "__name__", "__main__")
        for name, function in self.stand_ins.items():
            self.channel.request("set", name, function)
        todo = [
            s for s in self.program if s not in self.fatal and not s.binds & self.stand_ins.keys()
        ]
        if len(self.fatal) >= MAX_FATAL_STATEMENTS:
            todo = [each for each in todo if each.is_definition or each.is_import]
        if len(self.fatal) >= 2 * MAX_FATAL_STATEMENTS:
            return
        bound: set[str] = set()
        failed = []
        for statement in todo:
            if self._run(statement):
                bound |= statement.binds
            else:
                failed.append(statement)
        # A cell that was moved above what it needs works on the second go.
        for statement in failed:
            if not statement.binds <= bound:
                self._run(statement)

    def _run(self, statement: Statement) -> bool:
        self.running = statement
        try:
            self.channel.request(
                "run", marshal.dumps(statement.code), statement.cell, statement.imports
            )
        except Exception as error:
            self.failures |= dict.fromkeys(statement.binds, crashed(crash_of(error, None)))
            return False
        return True

    def timed(self, action: Callable[[], T], seconds: float) -> T:
        """Raises Stopped if the process takes too long or ends."""
        assert self.process
        meter = _Meter(self.process.pid, seconds, self.limits.idle_seconds)
        try:
            result = limited(action, meter.expired)
            if not self.channel.broken:
                return result
        except TimeUp:
            self.close()
            raise Stopped(timed_out(meter.reached)) from None
        except Broken:
            pass
        why, status = self.channel.broken, self.close()
        how = f"with signal {signal.strsignal(-status)}" if status < 0 else f"with status {status}"
        message = (
            f"Python itself ended {how} while your code ran. Look for `os._exit` or a crash."
            if why == "ended"
            else f"Your code wrote into the grader's connection, and {why}."
        )
        raise Stopped(Verdict("error", message, "process-ended"))

    def close(self) -> int:
        process, self.process, self.saw_hidden = self.process, None, False
        if process is None:
            return 0
        try:
            return self.launcher.stop()
        finally:
            process.close()

    def get(self, name: str) -> Any:
        for value in self.channel.request("get", name):
            return value
        raise Failed(name, self.failures.get(name, undefined(name)))

    def traits(self, name: str) -> Traits:
        try:
            calls, variables, unused, stub = self.channel.request("traits", name, self.exercises)
            names = [str(each)[:60] for each in variables[:20]]
            positions = [each for each in unused[:20] if each in range(20)]
            return Traits(
                [n for n in self.exercises if n in calls],
                names,
                [*map(int, positions)],
                stub is True,
            )
        except Exception:
            return Traits()

    def has_loop(self, name: str) -> bool:
        try:
            return self.channel.request("has_loop", name) is True
        except Exception:
            return False


class _Meter:
    """Counts work, ours on its behalf too, and sleep; but not waiting for a busy processor."""

    def __init__(self, pid: int, cpu_seconds: float, idle_seconds: float) -> None:
        self.pid, self.cpu_seconds, self.idle_seconds = pid, cpu_seconds, idle_seconds
        self.readings: list[float] = []
        self.idle = self.reached = 0.0

    def expired(self) -> bool:
        with contextlib.suppress(psutil.Error):
            process = psutil.Process(self.pid)
            self.readings = [*self.readings[:1], *self.readings[1:][-1:]]
            self.readings.append(sum(process.cpu_times()[:2]) + time.process_time())
            if process.status() != psutil.STATUS_RUNNING and len(self.readings) > 1:
                self.idle += max(0, TICK - (self.readings[-1] - self.readings[-2]))
            if self.readings[-1] - self.readings[0] > self.cpu_seconds:
                self.reached = self.cpu_seconds
            elif self.idle > self.idle_seconds:
                self.reached = self.idle_seconds
            if self.reached:
                process.kill()
        return bool(self.reached)
