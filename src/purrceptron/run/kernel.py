"""The grader's hold on one student's process, and on the stand-ins that work for it."""

import json
import signal
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from purrceptron.course.statements import Statement
from purrceptron.run.process import Process
from purrceptron.run.runner import Runner, as_data
from purrceptron.sandbox.channel import Broken, Channel, crash_from
from purrceptron.sandbox.launch import MachineFault
from purrceptron.sandbox.meter import Watch
from purrceptron.selfcheck.crash import Crash, crash_of
from purrceptron.selfcheck.diagnose.suspects import Suspect
from purrceptron.selfcheck.diagnose.traits import Traits
from purrceptron.selfcheck.lesson import Check
from purrceptron.selfcheck.locate.location import Location
from purrceptron.selfcheck.verdict import Failed, Verdict, timed_out, undefined

T = TypeVar("T")
# What a cell may attempt: the words for it, and the setting that grants it.
GRANTS = {
    "process": ("start a process", "allow_processes"),
    "command": ("run a command for its result", "allow_processes"),
    "network": ("use the network", "allow_network"),
}


class Stopped(Exception):
    """The student's process hung or died, and is gone."""

    def __init__(self, verdict: Verdict) -> None:
        self.verdict = verdict


@dataclass(frozen=True)
class CellRun:
    """What came of running a cell."""

    crash: Crash | None = None
    line: int = 0  # the cell's own line that raised, counted from 1
    last_value: str | None = None  # as text; only for a test
    stderr: str = ""
    shown: list[str | bytes] = field(default_factory=list)  # text, and figures as PNG
    attempts: list[str] = field(default_factory=list)  # those of GRANTS that are not granted
    stopped: Verdict | None = None  # if it overran, or ended the process


class Kernel:
    """Once it is closed or stopped, it is of no further use."""

    namespace = None  # the student's frames are not in this process

    def __init__(self, runner: Runner, files: Mapping[str, bytes], exercises: list[str]) -> None:
        self.runner, self.exercises = runner, exercises
        # The student's process, and the stand-ins' once one has been called.
        self.processes = [Process(runner, files)]
        self.channel = Channel(self.processes[0].wire, relay=self._relay)
        self.lent: frozenset[str] = frozenset()  # the stand-ins that it may call just now
        self.stand_in_calls = 0
        self.failures: dict[str, Verdict] = {}  # why a name did not get defined

    @property
    def alive(self) -> bool:
        return bool(self.processes)

    def run_cell(self, source: str, seconds: float, keep: bool, is_test: bool) -> CellRun:
        """A cell that overruns is interrupted first, and what it defined until then stays."""

        def run() -> CellRun:
            try:
                return _cell_run(self.channel.request("cell", source, keep, is_test))
            except Exception as error:
                return CellRun(crash_of(error, None))

        watch = self._watch(seconds, interrupts=True)
        ran = self._watched(run, watch)
        denied = [a for a in ran.attempts if not getattr(self.runner.limits, GRANTS[a][1])]
        ran = replace(ran, attempts=denied)
        return replace(ran, crash=None, stopped=timed_out(watch.reached)) if watch.reached else ran

    def run_statement(self, statement: Statement) -> Crash | None:
        try:
            self.channel.request("statement", *as_data(statement))
        except Exception as error:
            return crash_of(error, None)
        return None

    def timed(self, action: Callable[[], T], seconds: float) -> T:
        """Raises Stopped if the process takes too long or ends."""
        watch = self._watch(seconds, interrupts=False)
        result = self._watched(action, watch)
        if watch.reached:
            self.close()
            raise Stopped(timed_out(watch.reached))
        return result

    def ask(self, operation: str, *values: Any) -> Any:
        """For a small request, whose failure says nothing. Raises Stopped."""

        def request() -> Any:
            with suppress(Exception):
                return self.channel.request(operation, *values)

        return self.timed(request, self.runner.limits.cpu_seconds)

    def _watch(self, seconds: float, interrupts: bool) -> Watch:
        def pids() -> list[int]:
            return [each.child.pid for each in self.processes]

        return Watch(pids, seconds, self.runner.limits.idle_seconds, interrupts)

    def _watched(self, action: Callable[[], T], watch: Watch) -> T:
        with suppress(Broken, KeyboardInterrupt), self.runner.meter.watching(watch):
            result = action()
            self.runner.note(watch)
            if not any(each.wire.broken for each in self.processes):
                return result
        if watch.reached:
            self.close()
            raise Stopped(timed_out(watch.reached))
        broken = next((each for each in self.processes if each.wire.broken), None)
        if broken is None:
            raise KeyboardInterrupt  # the user's, and not the meter's
        raise Stopped(Verdict("error", self._how_it_ended(broken), "process-ended"))

    def _how_it_ended(self, process: Process) -> str:
        why = process.wire.broken
        ended_by_itself = why == "ended" and process.has_ended()
        self.processes.remove(process)
        status = process.stop()
        self.close()
        # Confined code cannot send signals, so this is the machine running out of memory.
        cannot_signal = self.runner.surroundings.secrets is not None
        if ended_by_itself and cannot_signal and status == -signal.SIGKILL:
            raise MachineFault("the process with the student's code was killed from outside")
        if why != "ended":
            return f"Your code wrote into the grader's connection, and {why}."
        how = f"with signal {signal.strsignal(-status)}" if status < 0 else f"with status {status}"
        return f"Python itself ended {how} while your code ran. Look for `os._exit` or a crash."

    def close(self) -> None:
        while self.processes:
            self.processes.pop().stop()

    def stand_in(self, names: Iterable[str]) -> None:
        """Put the master's functions in the place of these."""
        for name in names:
            self.lent |= {name}
            with suppress(Exception):
                self.channel.request("stand_in", name, self.runner.stand_ins.arities[name])

    def restore(self) -> None:
        self.lent = frozenset()
        with suppress(Stopped):
            self.ask("restore")

    def clear(self) -> None:
        self.failures, self.lent = {}, frozenset()
        with suppress(Exception):
            self.channel.request("clear")

    def _relay(self, frame: bytes) -> bytes:
        """The frame goes on unread, so the process that gets it must hold nothing but the lent."""
        if not self.lent:
            raise self.channel.wire.fault("called a stand-in that it was not given")
        if self.processes[-1].lent != self.lent:
            with self.runner.meter.paused():  # without fork, a start takes seconds
                while self.processes[1:]:
                    self.processes.pop().stop()
                self.processes.append(Process(self.runner, {}, self.lent))
        self.stand_in_calls += 1
        self.processes[1].wire.send(frame)
        return self.processes[1].wire.receive()

    def get(self, name: str) -> Any:
        with suppress(Exception):
            for value in self.channel.request("get", name):
                return value
        raise Failed(name, self.failures.get(name, undefined(name)))

    def traits(self, name: str) -> Traits:
        try:
            return _traits(self.channel.request("traits", name, self.exercises), self.exercises)
        except Exception:
            return Traits()

    def has_loop(self, name: str) -> bool:
        try:
            return self.channel.request("has_loop", name) is True
        except Exception:
            return False

    def unused(self, name: str) -> list[int]:
        try:
            return [int(each) for each in self.channel.request("unused", name)]
        except Exception:
            return []

    def locate(self, name: str, check: Check, verdict: Verdict, given: list[str]) -> Location:
        """Edited code may leave the process in any state, so this closes it."""
        needed = json.dumps({**vars(check), "mistakes": []}, default=vars)
        try:
            line, said, is_proved, cause, details, _, is_marked = self.ask(
                "locate",
                name,
                needed,
                list(verdict.failing),
                given,
                verdict.mistake,
                verdict.is_certain,
            )
            return Location(
                int(line),
                str(said)[:300],
                is_proved is True,
                str(cause)[:100],
                str(details)[:300],
                is_marked=is_marked is True,
            )
        except (Stopped, TypeError, ValueError):
            return Location()
        finally:
            self.close()


def _cell_run(reply: Any) -> CellRun:
    crash, line, last_value, stderr, shown, attempts = reply
    return CellRun(
        crash=crash and crash_from(crash),
        line=int(line),
        last_value=None if last_value is None else str(last_value)[:200],
        stderr=str(stderr),
        shown=[each for each in shown if isinstance(each, str | bytes)],
        attempts=[each for each in GRANTS if each in attempts],
    )


def _traits(reply: Any, exercises: Collection[str]) -> Traits:
    calls, variables, unused, stub, suspects = reply
    return Traits(
        calls=[each for each in exercises if each in calls],
        variables=[str(each)[:60] for each in variables[:20]],
        unused=[position for position in range(20) if position in unused],
        stub=stub is True,
        suspects=[
            Suspect(str(mistake)[:30], str(said)[:300], int(line))
            for mistake, said, line in suspects[:1]
        ],
    )
