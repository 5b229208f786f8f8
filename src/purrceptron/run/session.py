"""One student's functions in a child process, which is replaced whenever it dies or hangs."""

import contextlib
import marshal
import signal
import time
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, TypeVar

import psutil

from purrceptron.course.limits import Limits
from purrceptron.course.statements import Statement
from purrceptron.sandbox.channel import Broken, Channel
from purrceptron.sandbox.launch import Launcher, Process
from purrceptron.selfcheck.clock import TICK, TimeUp, limited
from purrceptron.selfcheck.crash import crash_of
from purrceptron.selfcheck.diagnose.cause import crashed
from purrceptron.selfcheck.diagnose.traits import Traits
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
        self.fatal: list[Statement] = []  # those that hung or ended the process
        self.running: Statement | None = None

    def ready(self, stand_ins: Mapping[str, Any], uses: Collection[str] = ()) -> None:
        """Have the student's code loaded, with just these stand-ins among the names in use."""
        loaded = stand_ins.keys() == self.stand_ins.keys() & uses
        while not loaded or self.process is None:
            if is_new := self.process is None:
                self.process = self.launcher.start()
                self.channel = Channel(self.process.reader, self.process.writer)
            self.stand_ins, self.running = stand_ins, None
            try:
                self.timed(self._load, 3 * self.limits.cpu_seconds)
                loaded = True
            except Stopped as stopped:
                if self.running is None and is_new:
                    raise MachineFault("a process for the student's code did not start") from None
                if self.running:
                    self.fatal.append(self.running)
                    self.failures |= dict.fromkeys(self.running.binds, stopped.verdict)

    def _load(self) -> None:
        with contextlib.suppress(Exception):
            self.channel.request("clear")
        self._stand_in(self.stand_ins)
        todo = [each for each in self.program if each not in self.fatal]
        # Each fatal statement costs a whole time limit, so there must be an end to them.
        if len(self.fatal) >= MAX_FATAL_STATEMENTS:
            todo = [each for each in todo if each.is_definition or each.is_import]
        if len(self.fatal) >= 2 * MAX_FATAL_STATEMENTS:
            return
        failed = [each for each in todo if not self._run(each)]
        bound = set().union(*(each.binds for each in todo if each not in failed))
        # A cell that was moved above what it needs works on the second go.
        for statement in failed:
            if not statement.binds <= bound:
                self._run(statement)

    def _run(self, statement: Statement) -> bool:
        self.running = statement
        code = marshal.dumps(statement.code)
        try:
            self.channel.request("run", code, statement.cell, statement.imports)
        except Exception as error:
            if not self.saw_hidden:
                self.failures |= dict.fromkeys(statement.binds, crashed(crash_of(error, None)))
            return False
        self._stand_in(statement.binds & self.stand_ins.keys())
        return True

    def _stand_in(self, names: Iterable[str]) -> None:
        for name in names:
            right = self.stand_ins[name]
            with contextlib.suppress(Exception):
                self.channel.request("stand_in", name, right, right.__code__.co_argcount)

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
        why = self.channel.broken
        ended_by_itself, status = why == "ended" and meter.wait_for_end(), self.close()
        # Confined code cannot send signals, so this is the machine running out of memory.
        if ended_by_itself and self.launcher.confines and status == -signal.SIGKILL:
            raise MachineFault("the process with the student's code was killed from outside")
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
            reply = self.channel.request("traits", name, self.exercises)
            calls, variables, unused, stub, suspects = reply
            return Traits(
                calls=[each for each in self.exercises if each in calls],
                variables=[str(each)[:60] for each in variables[:20]],
                unused=[position for position in range(20) if position in unused],
                stub=stub is True,
                suspects=[(str(mistake)[:30], str(said)[:300]) for mistake, said in suspects[:1]],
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

    def wait_for_end(self) -> bool:
        with contextlib.suppress(psutil.Error):
            for _ in range(1000):
                if psutil.Process(self.pid).status() == psutil.STATUS_ZOMBIE:
                    return True
                time.sleep(0.001)
        return False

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
