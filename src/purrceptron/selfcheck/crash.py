"""An exception in the student's code: where it was, with which shapes, and what it means."""

import builtins
import contextlib
import io
import linecache
import os
import re
import traceback
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

import numpy as np

from purrceptron.selfcheck.versions import ran_on_older_numpy

MAX_PRINTED = 2000


@dataclass(frozen=True)
class Crash:
    kind: str
    text: str
    line: str = ""  # empty if none of the student's lines was running
    where: str = ""
    shapes: list[str] = field(default_factory=list)
    near: list[str] = field(default_factory=list)  # names that a mistyped one may have meant
    builtin: str = "Exception"  # the nearest built-in class
    inside: str = ""  # where it was, if in a function from another cell
    outdated: bool = False  # an older numpy would have let it pass
    number: int = 0  # of its line in the cell

    def __str__(self) -> str:
        said = f"{self.kind}: {self.text.rstrip('. ')}" if self.text else self.kind
        if not self.where:
            return f"{said}."
        shapes = f" There, {', '.join(self.shapes)}." if self.shapes else ""
        inside = f" It happened in {self.inside}." if self.inside else ""
        return f"{self.where}, `{self.line}`, raised {said}.{shapes}{inside}"

    @property
    def undefined(self) -> str:
        """The name that it did not find."""
        found = re.match(r"name '(\w+)' is not defined", self.text)
        return found[1] if found and self.builtin == "NameError" else ""

    def as_exception(self) -> Exception:
        """An exception that `except ValueError` in a test catches, and that remembers this."""
        base: Any = getattr(builtins, self.builtin, None)
        usable = isinstance(base, type) and issubclass(base, Exception)
        # StopIteration would quietly end a test's loop.
        if not usable or base in (StopIteration, ExceptionGroup):
            base = Exception
        members = {"crash": self, "__init__": Exception.__init__, "__str__": Exception.__str__}
        error: Exception = type(self.kind, (base,), members)(self.text)
        return error


def crash_of(error: BaseException, namespace: dict[str, Any] | None, test: str = "") -> Crash:
    """Describe an exception at the deepest line that is the student's, and not of this test."""
    kind = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
    text = _shortened(str(error))
    builtin = next(each for each in type(error).__mro__ if each.__module__ == "builtins").__name__
    own = [
        (frame, number)
        for frame, number in traceback.walk_tb(error.__traceback__)
        if frame.f_globals is namespace and frame.f_code.co_filename != test
    ]
    if not own:
        known = getattr(error, "crash", None)
        return known if isinstance(known, Crash) else Crash(kind, text, builtin=builtin)
    # The cell under test is the one to mend, even if a function that it calls raised.
    cell = own[0][0].f_code.co_filename
    frame, number = [each for each in own if each[0].f_code.co_filename == cell][-1]
    line = _line(frame, number)
    inside = "" if frame is own[-1][0] else f"`{own[-1][0].f_code.co_name}`, at `{_line(*own[-1])}`"
    lent = [f for f, _ in traceback.walk_tb(error.__traceback__) if _is_beside_the_notebook(f)]
    inside = inside or (f"`{lent[-1].f_code.co_name}`" if lent else "")
    visible = {**frame.f_globals, **frame.f_locals}
    names = dict.fromkeys(re.findall(r"(?<![\w.])[A-Za-z_]\w*", line.partition("#")[0]))
    shapes = [f"`{name}` {said}" for name in names if (said := _form(visible.get(name)))]
    near = _near(error, visible)
    where, outdated = f"Line {number} of the cell", ran_on_older_numpy(error, own[-1][0])
    return Crash(kind, text, line, where, shapes[:8], near, builtin, inside, outdated, number)


def _is_beside_the_notebook(frame: FrameType) -> bool:
    return os.path.dirname(frame.f_code.co_filename) == os.getcwd()


def _shortened(text: str) -> str:
    # The middle of numpy's text on a matrix product is a signature that helps no beginner.
    text = re.sub(r", with gufunc signature \S+", "", text)
    return text if len(text) <= 300 else text[:296].rpartition(" ")[0] + " ..."


def _line(frame: FrameType, number: int) -> str:
    return linecache.getline(frame.f_code.co_filename, number).strip()[:200]


def _form(value: object) -> str:
    if isinstance(value, np.ndarray):
        return f"has shape {value.shape}"
    if isinstance(value, list | tuple):
        return f"is a {type(value).__name__} of {len(value)}"
    if isinstance(value, dict):
        keys = ", ".join(map(str, list(value)[:8])) + (" and more" if len(value) > 8 else "")
        return f"has the keys {keys}" if value else "is empty"
    if isinstance(value, float | np.floating):
        return "is a single number"
    return f"is {value}" if type(value) is int and abs(value) < 10**9 else ""


def remember(filename: str, source: str) -> None:
    """Let tracebacks and `inspect` find the lines of code that has no file."""
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)


def _near(error: BaseException, names: dict[str, Any]) -> list[str]:
    if type(error) is not NameError or not error.name:
        return []
    if error.name in getattr(names.get("self"), "__dict__", ()):
        return [f"self.{error.name}"]
    if hasattr(np, error.name) and len(error.name) > 2:
        return [f"np.{error.name}"]
    from difflib import get_close_matches

    cased = [name for name in names if name.lower() == error.name.lower()]
    return cased[-1:] or get_close_matches(error.name, names, n=1, cutoff=0.8)


class Discard(io.TextIOBase):
    def write(self, text: str) -> int:
        return len(text)


class Printed(Discard):
    """Keeps the start of what is printed."""

    text = ""

    def write(self, text: str) -> int:
        self.text += text[: MAX_PRINTED - len(self.text)]
        return len(text)


def refuse_input(prompt: object = "", /) -> str:
    raise EOFError("input() was called")


@contextlib.contextmanager
def unattended() -> Iterator[None]:
    """Discard what the student's code prints, and never wait for typing."""
    asks, builtins.input = builtins.input, refuse_input
    sink: Any = Discard()
    try:
        with contextlib.redirect_stdout(sink), contextlib.redirect_stderr(sink):
            yield
    finally:
        builtins.input = asks
