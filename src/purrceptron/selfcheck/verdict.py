"""What a check concludes."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from purrceptron.selfcheck.crash import Crash


@dataclass(frozen=True)
class Verdict:
    status: Literal["passed", "failed", "not_attempted", "error", "timeout"]
    message: str  # its first line gives the cause, and any others the details
    mistake: str | None = None
    cause: str = ""  # for the class report, where the message's first sentence would not do
    symptom: str = ""  # what was seen, with no guess at why. It stays beside a better cause
    evidence: tuple[tuple[str, str], ...] = ()  # (caption, preformatted text)
    advice: str = ""
    crash: Crash | None = None
    is_certain: bool = False  # the cause is known, so a search can only add the line
    failing: tuple[int, ...] = ()  # the visible cases that fail, from the one that is shown
    line: int = 0  # the faulty one of its cell, counted from 1
    edit: str = ""  # that line as it would be right
    waits_for: tuple[str, ...] = ()  # names that must be right before it can be judged
    doubt: str = ""  # why a pass in the notebook may not be one in grading

    @property
    def passed(self) -> bool:
        return self.status == "passed"


def cause_in(message: str) -> str:
    """Its first sentence, without the line number that differs from one student to the next."""
    sentence = re.split(r"(?<=[.?])\s|\n", re.sub(r"^On line \d+, ", "", message))[0]
    return sentence[:1].upper() + sentence[1:]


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
        if self.verdict.waits_for:
            return [f"{self.name} is waiting. Do what the card says, then run this check again."]
        return [f"{self.name} does not pass yet. Edit its cell, run it, then run this check again."]


class Interrupted(KeyboardInterrupt):
    def _render_traceback_(self) -> list[str]:
        return ["You interrupted the check, so it has no verdict."]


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


def blame_helpers(
    verdict: Verdict, helpers: Iterable[str], verdict_of: Callable[[str], Verdict]
) -> Verdict:
    """Without the master's helpers to try it with, a failure may be a helper's alone."""
    if verdict.status in ("passed", "not_attempted") or verdict.mistake == "syntax-error":
        return verdict
    roots: list[str] = []
    for helper in helpers:
        found = verdict_of(helper)
        if found.mistake == "cell-not-run":
            return found
        if not found.passed:
            roots += [each for each in found.waits_for or [helper] if each not in roots]
    if not roots:
        return verdict
    message = (
        f"Fix {listed(roots)} first: this exercise needs {'them' if roots[1:] else 'it'}, and may "
        "be right as it is. In grading, one mistake costs points only once."
    )
    return Verdict("failed", message, waits_for=tuple(roots))


def syntax_message(error: SyntaxError, cell: str) -> str:
    number = error.lineno or 1
    line = "".join(cell.split("\n")[number - 1 : number]).strip()[:200]
    why = error.msg.replace("a comma?", "an operator such as `*`, or a comma").rstrip("?.")
    return f"Line {number} of the cell, `{line}`, is not valid Python: {why}."


def invalid(message: str) -> Verdict:
    """For a cell that is not valid Python."""
    number = re.match(r"Line (\d+)", message)
    line = int(number[1]) if number else 0
    return Verdict("error", message, "syntax-error", "The cell is not valid Python.", line=line)


def listed(names: Sequence[str]) -> str:
    *rest, last = [f"`{name}`" for name in names]
    return f"{', '.join(rest)} and {last}" if rest else last
