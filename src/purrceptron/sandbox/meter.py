"""Hold children to their time limits. On Linux, waiting for a busy processor is not counted."""

import _thread
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import psutil

TICK = 0.05
_GRACE = 1.0  # seconds between one way of stopping code and the next
# A process may end at any moment, and only Linux can still be asked about it then.
_GONE = (psutil.Error, OSError)


@dataclass
class Watch:
    pids: Callable[[], list[int]]  # the child, and any that work for it
    cpu_seconds: float
    idle_seconds: float
    interrupts: bool  # first as Ctrl-C would, so that the child keeps what it has defined
    reached: float = 0  # the limit that it passed, if any
    cpu: float = 0
    idle: float = 0
    readings: dict[int, float] = field(default_factory=dict)


class Meter:
    """Watches one piece of work at a time, from a thread of its own."""

    def __init__(self, with_descendants: bool, interrupt: Callable[[int], None]) -> None:
        self.with_descendants, self.interrupt = with_descendants, interrupt
        self.watch: Watch | None = None
        self.lock, self.closed = threading.Lock(), threading.Event()
        threading.Thread(target=self._run, daemon=True).start()

    @contextmanager
    def watching(self, watch: Watch) -> Iterator[None]:
        self.watch = watch
        try:
            yield
        finally:
            with self.lock:
                self.watch = None

    @contextmanager
    def paused(self) -> Iterator[None]:
        with self.lock:
            yield

    def close(self) -> None:
        self.closed.set()

    def _run(self) -> None:
        while not self.closed.wait(TICK):
            with self.lock:
                if self.watch:
                    children = list(_existing(self.watch.pids()))
                    self._count(self.watch, children)
                    self._enforce(self.watch, children)

    def _count(self, watch: Watch, children: list[psutil.Process]) -> None:
        family = list(children)
        for child in children if self.with_descendants else []:
            with suppress(*_GONE):
                family += child.children(recursive=True)
        # The grader's own work counts too, since the child can make it do any amount.
        # This thread's does not, or a long sleep would come to look like work.
        now = {os.getpid(): time.process_time() - time.thread_time()}
        for each in family:
            with suppress(*_GONE):
                now[each.pid] = sum(each.cpu_times()[:2])
        worked = sum(seconds - watch.readings.get(pid, seconds) for pid, seconds in now.items())
        if watch.readings and worked < TICK and not _is_waiting_to_run(family):
            watch.idle += TICK - worked
        watch.cpu, watch.readings = watch.cpu + worked, now

    def _enforce(self, watch: Watch, children: list[psutil.Process]) -> None:
        over = max(watch.cpu - watch.cpu_seconds, watch.idle - watch.idle_seconds)
        if over <= 0:
            return
        limit = watch.cpu_seconds if watch.cpu > watch.cpu_seconds else watch.idle_seconds
        watch.reached = watch.reached or limit
        if watch.interrupts and over < _GRACE:
            with suppress(OSError, LookupError):
                self.interrupt(watch.pids()[0])
            return
        for child in children:
            with suppress(*_GONE):
                child.kill()
        if over > 2 * _GRACE:
            # The grader is not waiting for the child, so it is a probe that does not end.
            _thread.interrupt_main()


def _existing(pids: list[int]) -> Iterator[psutil.Process]:
    for pid in pids:
        with suppress(*_GONE):
            yield psutil.Process(pid)


def _is_waiting_to_run(family: list[psutil.Process]) -> bool:
    # Only Linux says which threads could run: on Windows and macOS, psutil calls a sleeping
    # process "running". There, whatever is not work counts as sleep.
    if sys.platform != "linux":
        return False
    busy = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
    try:
        threads = [os.getpid(), *(thread.id for each in family for thread in each.threads())]
        return any(psutil.Process(thread).status() in busy for thread in threads)
    except _GONE:
        return True  # it ran a moment ago, in order to end
