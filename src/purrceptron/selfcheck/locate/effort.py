"""Count the work that code does. Unlike a clock, this gives the same search on every machine."""

import sys
from collections.abc import Callable
from types import FrameType
from typing import Any, TypeVar

import numpy as np

from purrceptron.selfcheck.locate.cell import FILENAME

T = TypeVar("T")
_PER_LINE = 3  # most lines call numpy, whose work is not seen
_WATCHED = 10  # times the steps, where each value is noted
_SLACK = 20_000  # a library is stopped in mid-call only when it runs far over
_GROWING, _MAX_BYTES = {list, tuple, str, int, np.ndarray}, 1_000_000


class TooCostly(BaseException):
    """Not an Exception, so that no handler meant for the student's errors takes it."""


class Effort:
    """In steps: for each line of the notebook's that runs, and each call of a Python function."""

    def __init__(self, namespace: dict[str, Any], is_guarded: bool = True) -> None:
        self.namespace, self.is_guarded = namespace, is_guarded
        self.steps = self.lines = self._limit = self._line = self._left_to_helpers = 0

    def run(self, action: Callable[[], T], most: int, is_watched: bool = False) -> T:
        """Raises TooCostly after `most` steps. Watching adds steps, but no lines of helpers."""
        self._limit, debugger = self.steps + most * (_WATCHED if is_watched else 1), sys.gettrace()
        self._left_to_helpers = most
        sys.settrace(self._on_call)
        try:
            return action()
        finally:
            sys.settrace(debugger)

    def _on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        self.steps += 1
        if self.steps > self._limit + _SLACK:
            raise TooCostly
        is_own = frame.f_globals is self.namespace or frame.f_code.co_filename == FILENAME
        return self._on_line if is_own else None

    def _on_line(self, frame: FrameType, event: str, argument: Any) -> Any:
        self.steps += _PER_LINE
        if frame.f_code.co_filename == FILENAME:
            self.lines += 1
        else:
            self._left_to_helpers -= _PER_LINE
        line = frame.f_lineno or self._line  # Python 3.13 gives some jumps no line
        has_looped, self._line = line < self._line, line
        is_over = self.steps > self._limit or self._left_to_helpers < 0
        if is_over or (has_looped and self.is_guarded and _has_swollen(frame)):
            raise TooCostly
        return self._on_line


def _has_swollen(frame: FrameType) -> bool:
    """An edit such as `rows += rows` in a loop would use up the kernel's memory in a few steps."""
    for value in frame.f_locals.values():
        if type(value) in _GROWING and value.__sizeof__() > _MAX_BYTES:
            return True
    return False
