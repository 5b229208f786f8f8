"""How the benchmarks take times and memory."""

import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

BIN = Path(sys.executable).parent


def row(work: str, ours: str, stock: str = "", ratio: float | None = None) -> None:
    print(f"| {work} | {ours} | {stock} | {f'{ratio:.3g}×' if ratio else ''} |", flush=True)


def timed(command: str, folder: Path) -> float:
    program, *arguments = command.split()
    start = time.perf_counter()
    subprocess.run([BIN / program, *arguments], cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - start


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
