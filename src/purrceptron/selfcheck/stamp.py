"""What a passed check leaves in the saved notebook, to say which code it passed."""

import hashlib
import inspect
import linecache
from typing import Any

from purrceptron.selfcheck.lesson import Check

STAMP = "purrceptron"  # its key in the output's metadata


def stamp(cell: str, check: Check) -> str:
    judged = [cell.strip(), check.cases, check.probe, check.rtol, check.atol]
    return hashlib.sha256(ascii(judged).encode()).hexdigest()[:16]


def cell_of(answer: Any) -> str:
    """The source of the cell that defined a function or a class."""
    members = vars(answer).values() if isinstance(answer, type) else [answer]
    for member in members:
        if inspect.isfunction(function := inspect.unwrap(member)):
            return "".join(linecache.getlines(function.__code__.co_filename))
    return ""
