"""Take away a process's rights, for good, in whichever way this machine allows."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol

from purrceptron.course import Problem
from purrceptron.course.limits import Limits
from purrceptron.sandbox.channel import Wire
from purrceptron.sandbox.landlock import Landlock, has_landlock
from purrceptron.sandbox.seatbelt import Seatbelt
from purrceptron.sandbox.seccomp import system_call_filter
from purrceptron.sandbox.separate_user import SeparateUser

USES_SEATBELT = sys.platform == "darwin"


class Refusal(Problem):
    """No student's code may run here. Its argument says why."""

    def __str__(self) -> str:
        return (
            f"Students' code cannot be confined on this machine. {self.args[0]} Otherwise, grade "
            "on a Linux machine or virtual machine with Landlock (on Windows, in WSL2), or, only "
            "if you trust every submission with your files and your network, pass --no-sandbox."
        )


class Rules(Protocol):
    """Where there is a server, it makes them once, so that a child only has to switch them on."""

    def prepare(self, folder: Path) -> None:
        """Before a child is started in this folder."""

    def enforce(self, folder: Path) -> None:
        """Confine this process, with this folder as its own."""

    def clear_up(self, pid: int) -> None:
        """After a child has ended."""


def require_a_way() -> None:
    """Whether the way also works, only the probe can say."""
    if USES_SEATBELT:
        if not find_spec("nono_py"):
            raise Refusal("On macOS, that takes a library. Run `pip install nono-py`.")
    elif why := _seccomp_obstacle():
        raise Refusal(why)
    elif not has_landlock() and os.geteuid() != 0:
        raise Refusal("Without Landlock (Linux 5.13 or later), that takes root in a container.")


def obstacle() -> str:
    """Why a master's own code is not confined here. The other ways are kept for students' code."""
    return _seccomp_obstacle() or ("" if has_landlock() else "There is no Landlock.")


def _seccomp_obstacle() -> str:
    if sys.platform != "linux" or not hasattr(os, "fork"):
        return "That takes macOS, or Linux with fork."
    try:
        system_call_filter(Limits(), may_signal=False, may_set_umask=False)
    except Exception as error:
        return f"That takes libseccomp ({error}). Install it."
    return ""


def rules_for(stage: Path, limits: Limits, readable: list[str], secrets: list[str]) -> Rules:
    granted, closed = ([Path(each).resolve() for each in paths] for paths in (readable, secrets))
    if USES_SEATBELT:
        return Seatbelt(limits, granted, closed)
    if has_landlock():
        return Landlock(limits, granted, closed)
    return SeparateUser(stage, limits, granted, closed)


def enforce(rules: Rules, folder: Path, wire: Wire) -> None:
    """Returns only if this process is confined. Otherwise the first request is told why not."""
    try:
        rules.enforce(folder)
    except Exception as error:
        why = str(error) if isinstance(error, Problem) else f"Confining it failed: {error!r}."
        wire.receive()
        wire.send(why.encode(errors="replace"))
        raise
