"""Stop code that runs too long, on any system."""

import _thread
import signal
import threading
import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")
TICK = 0.05


class TimeUp(BaseException):
    """Not an Exception, so that no handler meant for the student's errors takes it."""


def limited(action: Callable[[], T], expired: Callable[[], bool]) -> T:
    """Run `action`, and interrupt it once `expired`, which is asked every TICK seconds."""
    if threading.current_thread() is not threading.main_thread():
        return action()
    done, fired = threading.Event(), threading.Event()

    def watch() -> None:
        while not done.wait(TICK):
            if expired():
                fired.set()
                _thread.interrupt_main()
                return

    watcher = threading.Thread(target=watch, daemon=True)
    # A job in the background starts with Ctrl-C ignored, and then nothing would interrupt it.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        try:
            watcher.start()
            result = action()
        finally:
            done.set()
            watcher.join()
    except BaseException:
        if not fired.is_set():
            raise
    finally:
        signal.signal(signal.SIGINT, handler)
    if fired.is_set():
        raise TimeUp
    return result


def after_cpu(seconds: float) -> Callable[[], bool]:
    """Count the time spent working, so that a busy machine stops nothing early."""
    start = time.process_time()
    return lambda: time.process_time() - start > seconds
