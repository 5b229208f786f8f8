"""An exception in the student's code: where it was, with which shapes, and what it means."""

import builtins
import contextlib
import io
import linecache
import re
import traceback
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Crash:
    kind: str
    text: str
    line: str = ""  # empty if none of the student's lines was running
    where: str = ""
    shapes: list[str] = field(default_factory=list)
    near: list[str] = field(default_factory=list)  # names that a mistyped one may have meant
    builtin: str = "Exception"  # the nearest built-in class

    def __str__(self) -> str:
        said = f"{self.kind}: {self.text.rstrip('. ')}" if self.text else self.kind
        if not self.where:
            return f"{said}."
        shapes = f" There, {', '.join(self.shapes)}." if self.shapes else ""
        return f"{self.where}, `{self.line}`, raised {said}.{shapes}"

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


def crash_of(error: BaseException, namespace: dict[str, Any] | None) -> Crash:
    """Describe an exception at the deepest line that belongs to the notebook."""
    kind = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
    text = str(error)[:300]
    builtin = next(each for each in type(error).__mro__ if each.__module__ == "builtins").__name__
    own = [
        each for each in traceback.walk_tb(error.__traceback__) if each[0].f_globals is namespace
    ]
    if not own:
        known = getattr(error, "crash", None)
        return known if isinstance(known, Crash) else Crash(kind, text, builtin=builtin)
    # The cell under test is the one to mend, even if a function that it calls raised.
    cell = own[0][0].f_code.co_filename
    frame, number = [each for each in own if each[0].f_code.co_filename == cell][-1]
    line = _line(frame, number)
    if frame is not own[-1][0]:
        text = f"{text} (inside `{own[-1][0].f_code.co_name}`, at `{_line(*own[-1])}`)"
    visible = {**frame.f_globals, **frame.f_locals}
    names = dict.fromkeys(re.findall(r"(?<![\w.])[A-Za-z_]\w*", line.partition("#")[0]))
    shapes = [f"`{name}` {said}" for name in names if (said := _form(visible.get(name)))]
    near = _near(error, visible)
    return Crash(kind, text, line, f"Line {number} of the cell", shapes[:8], near, builtin)


def _line(frame: FrameType, number: int) -> str:
    return linecache.getline(frame.f_code.co_filename, number).strip()[:200]


def _form(value: object) -> str:
    if isinstance(value, np.ndarray):
        return f"has shape {value.shape}"
    if isinstance(value, list | tuple):
        return f"is a {type(value).__name__} of {len(value)}"
    if isinstance(value, dict):
        return f"has the keys {', '.join(map(str, list(value)[:8]))}" if value else "is empty"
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


# (pattern over "Type: text", id, explanation). The first match counts.
_MEANINGS = [
    ("EOFError", "input-called", "Nobody can answer `input()` during a check: use the arguments."),
    ("SystemExit", "exit-called", "`exit()` ends Python itself. End a function with `return`."),
    ("MemoryError", "out-of-memory", "It asked for more memory than the limit. Check the shapes."),
    ("TooLarge", "result-too-large", "The right result is small. Check its shape."),
    ("RecursionError", "endless-recursion", "A function keeps calling itself."),
    (
        "UnboundLocalError",
        "unset-variable",
        "The line that gives it a value comes later, or is in a branch or loop that did not run: "
        "check the order and the indentation.",
    ),
    ("NameError", "undefined-name", "No argument or earlier line defines that name."),
    ("(Import|ModuleNotFound)Error", "missing-module", "Use numpy and what the lesson imports."),
    (
        "PermissionError",
        "not-allowed",
        "Graded code may not start programs, use the network or open files outside its lesson.",
    ),
    (
        "matmul|not aligned",
        "matrix-shapes",
        "A matrix product needs as many columns on the left as rows on the right. Compare each "
        "shape with the one that the task states.",
    ),
    (
        "broadcast",
        "elementwise-shapes",
        "Element-wise `+ - * /` needs shapes that line up, and these two do not. Compare each "
        "shape with the one that the task states.",
    ),
    (
        "cannot reshape",
        "reshape-size",
        "The new shape must hold exactly as many numbers as the old.",
    ),
    (
        "as a data type",
        "shape-not-a-tuple",
        "A shape is one tuple, so it needs brackets of its own.",
    ),
    (
        "tuple' object cannot be interpreted as an int",
        "shape-as-a-tuple",
        "This call takes whole numbers, one by one, and was given a tuple.",
    ),
    (
        "cannot be interpreted as an int",
        "not-an-integer",
        "A size or count must be a whole number.",
    ),
    ("unpack", "unpacking", "The names left of `=` must match the values on the right in number."),
    ("NoneType", "none-used", "A value there is `None`: something was never set or returned."),
    (
        "truth value of an array",
        "array-in-if",
        "`if`, `and`, `or`, `max` and `min` need single values. Work on the whole array at once.",
    ),
    (
        "converted to Python scalars|must be real number",
        "scalar-function",
        "That call takes one number, not an array. numpy's functions work on whole arrays.",
    ),
    (r"bitwise_xor|for \^", "caret-power", "In Python a power is written `**`, not `^`."),
    (
        "object is not callable",
        "not-callable",
        "Round brackets after a value call it. Multiplying needs `*`, and indexing needs `[ ]`.",
    ),
    (
        "(function|method)' object|'(builtin_function_or_method|function|method)'",
        "not-called",
        "A function is used as if it were its result. Call it, with round brackets.",
    ),
    (
        "inhomogeneous|array element with a sequence",
        "uneven-pieces",
        "Pieces of different shapes are put into one array: a tuple that was not unpacked, or an "
        "array where a single number belongs.",
    ),
    (
        "'tuple'|tuple indices",
        "tuple-used",
        "A value there is a tuple. If a function returns several things, unpack them first.",
    ),
    ("'list'|multiply sequence", "list-used", "A Python list does not do arithmetic as arrays do."),
    ("concatenate str", "text-plus-number", 'Turn the number into text first, as in `f"W{l}"`.'),
    ("KeyError", "unknown-key", "It asks a dictionary for a key that is not among its keys."),
    ("AxisError", "unknown-axis", "That array has no such axis. Axes count from 0."),
    ("scalar variable|not subscriptable", "not-indexable", "What it indexes has no parts to pick."),
    (
        "out of (range|bounds)",
        "bad-index",
        "The index is past the end. The last is the length - 1.",
    ),
    ("IndexError", "bad-index", "The index does not fit what it is used on."),
    (
        "positional argument|keyword argument|multiple values for",
        "wrong-arguments",
        "The call does not match the function's list of parameters.",
    ),
    ("AttributeError", "unknown-attribute", "That object has nothing of that name."),
    ("ZeroDivisionError", "division-by-zero", "The number that it divides by is 0."),
    ("Cannot cast", "integer-array", "An array of whole numbers cannot take fractions in place."),
    ("AssertionError", "own-assertion", "An `assert` in the cell does not hold."),
]


def meaning(crash: Crash) -> tuple[str, str]:
    """The id of the mistake, and a sentence on what the exception means."""
    for pattern, mistake, explanation in _MEANINGS:
        if re.search(pattern, f"{crash.kind}: {crash.text}"):
            return mistake, explanation + "".join(f" Did you mean `{n}`?" for n in crash.near)
    return "exception", ""


class Discard(io.TextIOBase):
    def write(self, text: str) -> int:
        return len(text)


@contextlib.contextmanager
def unattended() -> Iterator[None]:
    """Discard what the student's code prints, and never wait for typing."""

    def refuse(prompt: object = "", /) -> str:
        raise EOFError("input() was called")

    asks, builtins.input = builtins.input, refuse
    sink: Any = Discard()
    try:
        with contextlib.redirect_stdout(sink), contextlib.redirect_stderr(sink):
            yield
    finally:
        builtins.input = asks
