"""Hold children to their time limits. Waiting for a busy processor is never counted."""

import _thread
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import psutil

TICK = 0.05
_GRACE = 1.0  # seconds between one way of stopping code and the next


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

    def __init__(self, with_descendants: bool) -> None:
        self.with_descendants = with_descendants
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

    def close(self) -> None:
        self.closed.set()

    def _run(self) -> None:
        while not self.closed.wait(TICK):
            with self.lock, suppress(psutil.Error):
                if self.watch:
                    children = [psutil.Process(pid) for pid in self.watch.pids()]
                    self._count(self.watch, children)
                    _enforce(self.watch, children)

    def _count(self, watch: Watch, children: list[psutil.Process]) -> None:
        family = list(children)
        if self.with_descendants:
            family += [each for child in children for each in child.children(recursive=True)]
        # The grader's own work counts too, since the child can make it do any amount.
        now = {os.getpid(): time.process_time()}
        now |= {each.pid: sum(each.cpu_times()[:2]) for each in family}
        worked = sum(seconds - watch.readings.get(pid, seconds) for pid, seconds in now.items())
        if watch.readings and worked < TICK and not _is_waiting_to_run(family):
            watch.idle += TICK - worked
        watch.cpu, watch.readings = watch.cpu + worked, now


def _is_waiting_to_run(family: list[psutil.Process]) -> bool:
    # Only Linux says which threads could run. Elsewhere, whatever is not work counts as sleep.
    if sys.platform != "linux":
        return False
    threads = [os.getpid(), *(thread.id for each in family for thread in each.threads())]
    busy = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
    return any(psutil.Process(thread).status() in busy for thread in threads)


def _enforce(watch: Watch, children: list[psutil.Process]) -> None:
    over = max(watch.cpu - watch.cpu_seconds, watch.idle - watch.idle_seconds)
    if over <= 0:
        return
    limit = watch.cpu_seconds if watch.cpu > watch.cpu_seconds else watch.idle_seconds
    watch.reached = watch.reached or limit
    if watch.interrupts and over < _GRACE and os.name == "posix":
        children[0].send_signal(signal.SIGINT)
        return
    for child in children:
        child.kill()
    if over > 2 * _GRACE:
        # The grader is not waiting for the child, so it is a probe that does not end.
        _thread.interrupt_main()
