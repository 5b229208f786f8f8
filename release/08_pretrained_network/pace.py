"""Can the real network run? It takes the weights, and a convolution that is quick enough."""

import functools
import os
import time
import timeit
from collections.abc import Callable
from typing import Any

import numpy as np

Convolution = Callable[..., Any]

PRODUCTS = 592_000_000  # multiplications for one picture of 128 × 128
PICTURES = 450  # about as many as the lesson sends through the network
PATIENCE = 2.0  # seconds for one picture
# Time spent working, so that a busy machine skips nothing. Windows counts that too coarsely.
CLOCK = time.perf_counter if os.name == "nt" else time.thread_time


@functools.cache
def _seconds_per_picture(convolution: Convolution) -> float:
    """Scaled up from one layer. A tiny one goes first, since loops may need long even for that."""
    filters = np.ones((3, 3, 64, 64), np.float32)
    for side in (2, 16):
        maps = np.ones((1, side, side, 64), np.float32)
        run = functools.partial(convolution, maps, filters, 1)
        seconds = min(timeit.repeat(run, timer=CLOCK, number=1, repeat=3))
        if seconds > 0.03:
            break
    return seconds * PRODUCTS / (side * side * filters.size)


def report(convolution: Convolution) -> None:
    """Say how long the lesson's pictures will take with this convolution."""
    seconds = _seconds_per_picture(convolution)
    total = PICTURES * seconds
    in_all = f"{total:.0f} seconds" if total < 120 else f"{total / 60:,.0f} minutes"
    print(f"Roughly {1000 * seconds:,.0f} ms for each picture, and {in_all} for the lesson.")
    if seconds > PATIENCE:
        print(
            "That is too slow, so cells that run the real network will be skipped. Your points "
            "are safe. To see those cells, let a matrix product do the multiplying and adding "
            "in strided_conv (see its hints), and run the notebook again from there."
        )


def ready(weights: object, convolution: Convolution) -> bool:
    """Whether a cell can run the real network. If not, say why."""
    if weights is None:
        print('Skipped: this cell needs the weights. See "Borrowed weights", above.')
        return False
    if _seconds_per_picture(convolution) > PATIENCE:
        print("Skipped: your strided_conv is too slow for the real network. See exercise 2.")
        return False
    return True
