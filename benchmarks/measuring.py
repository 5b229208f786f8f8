"""How the benchmarks take times and memory."""

import os
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

BIN = Path(sys.executable).parent
os.environ["PATH"] = f"{BIN}{os.pathsep}{os.environ['PATH']}"
HEADER = "| Work | Purrceptron | Stock nbgrader | Ratio |\n|---|---|---|---|"
LATE_CLASS, LATE_RUNS = 300, 3


def row(work: str, ours: str, stock: str = "", ratio: float | None = None) -> None:
    print(f"| {work} | {ours} | {stock} | {f'{ratio:.3g}×' if ratio else ''} |", flush=True)


def timed(command: str, folder: Path) -> float:
    program, *arguments = command.split()
    start = time.perf_counter()
    subprocess.run([BIN / program, *arguments], cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - start


def small_jobs(name: str, folder: Path, hand_in: Callable[[], None], stock_each: float) -> None:
    """In a graded class of LATE_CLASS. `hand_in` adds one more submission."""
    commands = {"grade": "`grade`, one late", "report": "`report`"}
    commands["export --output all.csv"] = "`export`"
    times: dict[str, list[float]] = {command: [] for command in commands}
    for _ in range(LATE_RUNS):
        hand_in()
        for command in commands:
            times[command].append(timed(f"purrceptron {command}", folder))
    for command, work in commands.items():
        seconds = statistics.median(times[command])
        ours, stock = f"{seconds:.1f} s", f"{stock_each:.1f} s for one"
        row(f"{work}, {name}, class of {LATE_CLASS}", ours, stock, stock_each / seconds)


def stock_times(folder: Path, lesson: str) -> dict[str, float]:
    """Autograde. Each submission lasts from the making of its folder to its last notebook."""
    timed(f"nbgrader autograde {lesson}", folder)
    return {
        path.parent.name: max(each.stat().st_mtime for each in path.glob("*.ipynb"))
        - path.parent.stat().st_mtime
        for path in folder.glob(f"autograded/*/{lesson}")
    }


@contextmanager
def peak_memory() -> Iterator[list[int]]:
    """The most that all our child processes hold between them. Shared pages count once."""
    peak, done = [0], threading.Event()

    def watch() -> None:
        while not done.wait(0.5):
            total = 0
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    total += process.memory_full_info().pss
            peak[0] = max(peak[0], total)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield peak
    finally:
        done.set()
        watcher.join()
