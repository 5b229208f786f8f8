"""What a check concludes."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from purrceptron.selfcheck.crash import Crash


@dataclass(frozen=True)
class Verdict:
    status: Literal["passed", "failed", "not_attempted", "error", "timeout"]
    message: str
    mistake: str | None = None
    cause: str = ""  # for a known mistake; otherwise the id says it
    evidence: tuple[tuple[str, str], ...] = ()  # (caption, preformatted text)
    advice: str = ""
    crash: Crash | None = None

    @property
    def passed(self) -> bool:
        return self.status == "passed"


class Failed(AssertionError):
    """Ends a test cell. nbgrader gives full marks to any cell that does not raise."""

    def __init__(self, name: str, verdict: Verdict) -> None:
        super().__init__(f"{name}: {verdict.message}")
        self.name = name
        self.verdict = verdict

    def _render_traceback_(self) -> list[str]:
        # IPython shows this in place of our frames, and `nbgrader validate` shows nothing else.
        if os.environ.get("NBGRADER_VALIDATING"):
            return [str(self)]
        return [f"{self.name} does not pass yet. Edit its cell, run it, then run this check again."]


PASSED = Verdict("passed", "Passed.")


def undefined(name: str) -> Verdict:
    return Verdict(
        "not_attempted", f"`{name}` is not defined. Keep that name, and run the cell that holds it."
    )


def timed_out(seconds: float) -> Verdict:
    return Verdict(
        "timeout",
        f"Your code was stopped after {seconds:g} seconds, which is far more than it needs. "
        "Look for a loop that never ends.",
        "endless-loop",
    )


def fix_first(names: Sequence[str]) -> Verdict:
    return Verdict(
        "failed",
        f"Fix {listed(names)} first: this exercise calls {'them' if names[1:] else 'it'}. "
        "In grading, one mistake costs points only once.",
    )


def listed(names: Sequence[str]) -> str:
    *rest, last = [f"`{name}`" for name in names]
    return f"{', '.join(rest)} and {last}" if rest else last
