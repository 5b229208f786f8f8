"""The student's process. It runs what it is sent and returns values; it never sees a verdict."""

import builtins
import contextlib
import inspect
import io
import marshal
import operator
import os
import sys
import warnings
from dataclasses import astuple
from types import ModuleType
from typing import IO, Any

from purrceptron.sandbox.channel import Broken, Channel
from purrceptron.sandbox.confine import die_with_parent
from purrceptron.selfcheck.crash import crash_of, remember, unattended
from purrceptron.selfcheck.diagnose.traits import has_loop, traits_of

MAX_PRINTED, MAX_FIGURES = 10_000, 8  # kept per cell under --run-all


class _NoShell:
    """What magics and `!commands` are turned into calls of. They do nothing here."""

    def __getattr__(self, name: str) -> Any:
        return lambda *args, **kwargs: None


class _Capped(io.StringIO):
    def write(self, text: str) -> int:
        super().write(text[: max(0, MAX_PRINTED - self.tell())])
        return len(text)


def serve(reader: IO[bytes], writer: IO[bytes]) -> None:
    notebook = sys.modules["__main__"] = ModuleType("__main__")
    namespace = vars(notebook)
    vars(builtins).update(get_ipython=_NoShell, display=print, exit=sys.exit, quit=sys.exit)

    def run(code: bytes, cell: str, imports: list[str]) -> None:
        # Imports inside functions are made now, so that they use none of an exercise's time.
        for statement in imports:
            with contextlib.suppress(Exception):
                exec(statement, {})
        compiled = marshal.loads(code)
        remember(compiled.co_filename, cell)
        exec(compiled, namespace)

    def stand_in(name: str, right: Any, arity: int) -> None:
        """Replace a function, and keep its parameters' names, by which others may call it."""
        try:
            own = inspect.signature(namespace[name])
        except (KeyError, TypeError, ValueError):
            own = inspect.Signature()

        def call(*args: Any, **kwargs: Any) -> Any:
            if kwargs or len(args) != arity:
                with contextlib.suppress(TypeError):
                    bound = own.bind(*args, **kwargs)
                    bound.apply_defaults()
                    args, kwargs = bound.args[:arity], {}
            return right(*args, **kwargs)

        call.__wrapped__ = namespace.get(name)  # type: ignore[attr-defined]
        namespace[name] = call

    def clear() -> None:
        for name in [name for name in namespace if not name.startswith("__")]:
            del namespace[name]

    operations = {
        "clear": clear,
        "stand_in": stand_in,
        "run": run,
        "show": lambda codes, cell: _show(codes, cell, namespace),
        "get": lambda name: [namespace[name]] if name in namespace else [],
        "traits": lambda name, exercises: astuple(traits_of(name, namespace, exercises)),
        "has_loop": lambda name: has_loop(namespace[name]),
        "getitem": operator.getitem,
        **{each.__name__: each for each in (getattr, setattr, list, len, bool)},
    }
    warnings.simplefilter("ignore")
    with unattended(), contextlib.suppress(Broken):
        Channel(reader, writer, operations, namespace).serve()


def _show(codes: list[bytes], cell: str, namespace: dict[str, Any]) -> Any:
    """Run a whole cell. Gives what it printed, its error, and its figures as PNG."""
    printed, error, figures = _Capped(), "", []
    with contextlib.redirect_stdout(printed):
        try:
            for compiled in map(marshal.loads, codes):
                remember(compiled.co_filename, cell)
                exec(compiled, namespace)
        except BaseException as raised:
            error = str(crash_of(raised, namespace))
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        for number in pyplot.get_fignums()[:MAX_FIGURES]:
            png = io.BytesIO()
            pyplot.figure(number).savefig(png, format="png", dpi=80)
            figures.append(png.getvalue())
        pyplot.close("all")
    return printed.getvalue(), error, figures


def private_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Take standard input and output for ourselves, so that no `print` lands in them."""
    reader, writer = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    silence(0, 1)
    return reader, writer


def silence(*descriptors: int) -> None:
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in descriptors:
        os.dup2(null, descriptor)
    os.close(null)


if __name__ == "__main__":
    die_with_parent()
    sys.path.insert(0, os.getcwd())
    this = sys.modules["__main__"]  # kept alive, as `serve` gives its name to the notebook
    serve(*private_pipes())
    os._exit(0)
