"""The student's process. It runs what it is sent and returns values; it never sees a verdict."""

import builtins
import functools
import importlib
import inspect
import json
import marshal
import operator
import os
import random
import shutil
import signal
import socket
import sys
import tempfile
import traceback
from contextlib import suppress
from dataclasses import astuple
from typing import IO, Any

import numpy as np

from purrceptron.run import tampering
from purrceptron.run.shell import Outputs, Shell
from purrceptron.sandbox import probe
from purrceptron.sandbox.channel import Broken, Channel, Wire
from purrceptron.selfcheck.crash import crash_of, refuse_input, remember
from purrceptron.selfcheck.diagnose.traits import has_loop, traits_of, unused_arguments
from purrceptron.selfcheck.lesson import Check
from purrceptron.selfcheck.locate.find import find
from purrceptron.selfcheck.plain import decode

_ALWAYS_IMPORTED = ("numpy.random", "difflib")
_PROCESSES = {"subprocess.Popen", "os.fork", "os.forkpty", "os.posix_spawn", "purrceptron.system"}
_COMMANDS = {"os.system", "purrceptron.getoutput"}  # they give a result even when denied
_KEPT_VARIABLES = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "MPLBACKEND")


def warm_up(modules: list[str]) -> None:
    if not Shell.initialized():
        os.environ["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
        with tempfile.TemporaryDirectory() as os.environ["IPYTHONDIR"]:
            Shell.make().run("0", Outputs(is_test=True))
    for module in (*_ALWAYS_IMPORTED, *modules):
        with suppress(Exception, SystemExit):
            importlib.import_module(module)


def serve(reader: IO[bytes], writer: IO[bytes]) -> None:
    wire = Wire(reader, writer)
    with suppress(Broken):
        settings = json.loads(wire.receive())
        if "probe" in settings:
            wire.send(probe.attempt(**settings["probe"]))
            return
        _settle_in(settings)
        try:
            channel = (
                _lender(wire, settings) if settings["lent"] else _Notebook(wire, settings).channel
            )
        except Exception as error:
            wire.send(ascii(error).encode())
            return
        wire.send(b"ready")
        channel.serve()


def _settle_in(settings: dict[str, Any]) -> None:
    here = os.getcwd()
    sys.path.insert(0, here)
    if settings["confined"]:
        kept = {name: os.environ[name] for name in _KEPT_VARIABLES}
        os.environ.clear()
        os.environ.update(kept, HOME=here)
        os.environ["PATH"] = f"{os.path.dirname(sys.executable)}:/usr/local/bin:/usr/bin:/bin"
        # Permissions cannot be changed, which must not keep a file from being copied.
        vars(shutil).update(dict.fromkeys(("copymode", "copystat"), lambda *args, **kwargs: None))
    os.environ.update(TMPDIR=here, NBGRADER_EXECUTION=settings["execution"])
    tempfile.tempdir = here
    builtins.input = refuse_input
    # Tests with unseeded random numbers then give the same work the same score every time.
    random.seed(settings["seed"])
    np.random.seed(settings["seed"])


def _run_statement(namespace: dict[str, Any], code: bytes, cell: str, imports: list[str]) -> None:
    # Imports inside functions are made now, so that they use none of an exercise's time.
    for statement in imports:
        with suppress(Exception):
            exec(statement, {})
    compiled = marshal.loads(code)
    remember(compiled.co_filename, cell)
    exec(compiled, namespace)


def _lender(wire: Wire, settings: dict[str, Any]) -> Channel:
    """Its requests come from a student's process, so it only ever calls the lent functions."""
    namespace = Shell.instance().user_ns
    for statement in decode(settings["statements"]):
        _run_statement(namespace, *statement)
    lent = {name: namespace[name] for name in settings["lent"]}
    return Channel(wire, {"stand_in": lambda name, args, kwargs: lent[name](*args, **kwargs)})


class _Notebook:
    def __init__(self, wire: Wire, settings: dict[str, Any]) -> None:
        self.shell = Shell.instance()
        self.shell.runs_commands = settings["runs_commands"]
        self.namespace = self.shell.user_ns
        self.given = dict(self.namespace)
        self.replaced: dict[str, list[Any]] = {}  # what each stand-in took the place of, if any
        self.attempts: set[str] = set()
        self.interruptible = False
        signal.signal(signal.SIGINT, self._interrupt)
        sys.addaudithook(self._note_attempt)
        self.channel = Channel(wire, self._operations(), self.namespace)
        self.stand_ins = self.channel.to_stand_ins()

    def _operations(self) -> dict[str, Any]:
        namespace = self.namespace
        methods = self.cell, self.clear, self.stand_in, self.restore, self.locate
        return {
            "statement": functools.partial(_run_statement, namespace),
            "get": lambda name: [namespace[name]] if name in namespace else [],
            "traits": lambda name, exercises: astuple(traits_of(name, namespace, exercises)),
            "has_loop": lambda name: has_loop(namespace[name]),
            "unused": lambda name: unused_arguments(namespace[name]),
            "origins": lambda names, is_master: tampering.origins(names, namespace, is_master),
            "equal_to_everything": tampering.equal_to_everything,
            "modules": _libraries_in_use,
            "sizes": _sizes,
            "getitem": operator.getitem,
            **{each.__name__: each for each in (*methods, getattr, setattr, list, len, bool)},
        }

    def _interrupt(self, *_: Any) -> None:
        if self.interruptible:
            raise KeyboardInterrupt

    def _note_attempt(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in _PROCESSES:
            self.attempts.add("process")
        elif event in _COMMANDS:
            self.attempts.add("command")
        elif event == "socket.getaddrinfo" or (
            event == "socket.__new__" and arguments[1] == socket.AF_INET
        ):
            self.attempts.add("network")

    def cell(self, source: str, keep: bool, is_test: bool) -> tuple[Any, ...]:
        outputs = Outputs(keep, is_test)
        self.attempts.clear()
        try:
            self.interruptible = True
            self.shell.run(source, outputs)
        finally:
            self.interruptible = False
        crash, line = None, 0
        if error := outputs.error:
            frames = traceback.walk_tb(error.__traceback__)
            own = [(f.f_code.co_filename, n) for f, n in frames if f.f_globals is self.namespace]
            filename = own[0][0] if own else ""
            line = next((number for name, number in reversed(own) if name == filename), 0)
            crash = astuple(crash_of(error, self.namespace, filename if is_test else ""))
        attempts = sorted(self.attempts)
        return crash, line, outputs.last_value, outputs.stderr, outputs.shown, attempts

    def clear(self) -> None:
        self.namespace.clear()
        self.namespace.update(self.given)
        self.replaced.clear()

    def locate(self, name: str, check: str, *rest: Any) -> Any:
        return astuple(find(name, Check.of(json.loads(check)), self.namespace, *rest))

    def stand_in(self, name: str, arity: int) -> None:
        """Replace a function, and keep its parameters' names, by which others may call it."""
        try:
            own = inspect.signature(self.namespace[name])
        except (KeyError, TypeError, ValueError):
            own = inspect.Signature()

        def call(*args: Any, **kwargs: Any) -> Any:
            if kwargs or len(args) != arity:
                with suppress(TypeError):
                    bound = own.bind(*args, **kwargs)
                    bound.apply_defaults()
                    args, kwargs = bound.args[:arity], {}
            return self.stand_ins.request("stand_in", name, args, kwargs)

        call.__wrapped__ = self.namespace.get(name)  # type: ignore[attr-defined]
        self.replaced[name] = [self.namespace[name]] if name in self.namespace else []
        self.namespace[name] = call

    def restore(self) -> None:
        for name, own in self.replaced.items():
            self.namespace.pop(name, None)
            self.namespace.update((name, each) for each in own)
        self.replaced.clear()


def _libraries_in_use() -> list[str]:
    here = os.getcwd()
    files = {name: vars(module).get("__file__") for name, module in list(sys.modules.items())}
    return [name for name, file in files.items() if file and not file.startswith(here)]


def _sizes() -> dict[str, float]:
    """The most that this process has used of the limits on size."""
    files = [os.path.join(folder, name) for folder, _, names in os.walk(".") for name in names]
    return {
        "memory_mb": _peak_memory() / 2**20,
        "file_mb": max((os.lstat(each).st_size for each in files), default=0) / 2**20,
    }


def _peak_memory() -> int:
    if sys.platform == "win32":
        import psutil

        return psutil.Process().memory_info().peak_wset
    import resource

    unit = 1 if sys.platform == "darwin" else 2**10
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
