"""Judge a test cell that has run in the student's process, as nbgrader does."""

import builtins
import re
from dataclasses import dataclass, replace

from purrceptron.run.kernel import CellRun
from purrceptron.selfcheck.crash import Crash
from purrceptron.selfcheck.lesson import Test
from purrceptron.selfcheck.testcell import earned, failed_test, partly_right, score_in
from purrceptron.selfcheck.verdict import Verdict

FAILS_HIDDEN_TEST = Verdict(
    "failed",
    "It fails a hidden test. Check that it does all that the task asks, and not only what the "
    "visible tests try.",
    "hidden-cases",
)
_WROTE_TO_STDERR = "The test, or code that it calls, wrote to stderr, which counts as a failure."


@dataclass(frozen=True)
class Judged:
    """What one test cell came to."""

    verdict: Verdict
    score: float = 0
    doubt: str = ""  # for staff: why the score may not be the student's doing


def judge_test(ran: CellRun, source: str, test: Test, ignored_stderr: str) -> Judged:
    if ran.stopped:
        return Judged(ran.stopped)
    if ran.crash:
        return Judged(failed_test(ran.crash, line_of(ran, source)))
    if ran.stderr and not (ignored_stderr and re.search(ignored_stderr, ran.stderr)):
        return Judged(Verdict("failed", _WROTE_TO_STDERR, "wrote-to-stderr"))
    number = score_in(ran.last_value, plainly=False)
    if number is not None and number > test.points:
        message = f"The test ends in {number:g}, which is more than its {test.points:g} points."
        doubt = f"{message} nbgrader refuses that. Mend the test, or score it by hand."
        return Judged(Verdict("failed", message, "score-too-high"), 0, doubt)
    score = earned(score_in(ran.last_value, test.ends_in_score), test.points)
    return Judged(partly_right(score, test.points), score)


def line_of(ran: CellRun, source: str) -> str:
    return "".join(source.split("\n")[ran.line - 1 : ran.line]) if ran.line > 0 else ""


def without_text(ran: CellRun) -> CellRun:
    """For a process that has seen a hidden test, and so could quote it."""
    if not ran.crash:
        return ran
    is_builtin = isinstance(getattr(builtins, ran.crash.builtin, None), type)
    kind = ran.crash.builtin if is_builtin else "Exception"
    return replace(ran, crash=Crash(kind, "", builtin=kind, outdated=ran.crash.outdated))
