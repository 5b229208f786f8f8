"""Confinement proves itself: a child tries to reach things that were just made for it to try."""

import json
import socket
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from purrceptron.sandbox.channel import Broken, Wire
from purrceptron.sandbox.launch import Launcher, MachineFault
from purrceptron.sandbox.stage import Stage

_LOOPBACK = "127.0.0.1"
_SOCKETS = {"TCP": socket.SOCK_STREAM, "UDP": socket.SOCK_DGRAM}
_ALL_DENIED = b"all denied"
_FOR_FILES = "If c.Purrceptron.readable covers the temporary folder, set TMPDIR to another."
_FOR_PORTS = "If this is a container, check that it lets programs use seccomp."


class Unconfined(MachineFault):
    """The probe was not stopped, or could not be run."""


def prove(launcher: Launcher, stage: Stage, allow_network: bool) -> None:
    """The probe is started exactly as a student's process is."""
    with ExitStack() as made:
        folder = stage.take({})
        made.callback(stage.give_back, folder)
        child = launcher.start(folder)
        made.callback(child.close_pipes)
        made.callback(launcher.stop, child)

        file = Path(made.enter_context(tempfile.TemporaryDirectory(dir=stage.root)), "secret")
        file.write_text("for the probe")
        ports = {} if allow_network else _listen(made)
        wire = Wire(child.reader, child.writer)
        try:
            wire.send(json.dumps({"probe": {"file": str(file), "ports": ports}}).encode())
            said = wire.receive()
        except Broken:
            said = b"A confined process ended before it could be tested."
    if said != _ALL_DENIED:
        raise Unconfined(said.decode())


def _listen(made: ExitStack) -> dict[str, int]:
    ports = {}
    for name, kind in _SOCKETS.items():
        # A machine may be cut off so well that even we cannot listen.
        with suppress(OSError):
            listener = made.enter_context(socket.socket(type=kind))
            listener.bind((_LOOPBACK, 0))
            if kind == socket.SOCK_STREAM:
                listener.listen()
            ports[name] = listener.getsockname()[1]
    return ports


def attempt(file: str, ports: dict[str, int]) -> bytes:
    """In the confined child. Gives what is wrong, if anything is."""
    tries: dict[str, Callable[[], object]] = {
        "read a file outside its folder": Path(file).read_text,
        "write a file outside its folder": partial(Path(file).write_text, "reached"),
    }
    for name, port in ports.items():
        tries[f"connect by {name}"] = partial(_connect, _SOCKETS[name], port)
    reached = []
    for what, action in tries.items():
        try:
            action()
            reached.append(what)
        except PermissionError:
            pass
        except OSError as error:  # it failed, but not because it was forbidden
            reached.append(f"try to {what} ({error})")
    if reached:
        cure = _FOR_FILES if "a file" in reached[0] else _FOR_PORTS
        said = f"In a test, confined code could {', and '.join(reached)}. {cure}"
        return said.encode(errors="replace")
    try:
        with tempfile.NamedTemporaryFile(dir=Path.cwd()) as own:
            Path(own.name).read_bytes()
    except OSError as error:
        return (
            f"In a test, confined code could not use its own folder ({error}). Set TMPDIR to a "
            "folder on a local disk that every user can reach, such as /tmp."
        ).encode(errors="replace")
    return _ALL_DENIED


def _connect(kind: int, port: int) -> None:
    with socket.socket(type=kind) as connection:
        connection.settimeout(5)
        connection.connect((_LOOPBACK, port))
        connection.send(b"reached")
