"""What a test cell asks, and what it earns. The score card and the grader both come here."""

import re
from collections.abc import Collection

from purrceptron.selfcheck.crash import Crash
from purrceptron.selfcheck.diagnose.cause import crashed
from purrceptron.selfcheck.verdict import PASSED, Verdict

_CHECK = re.compile(r"""(?m)^([ \t]*)check\( *["'](\w+)["'] *\)""")
_NUMPY_SCALAR = re.compile(r"np\.\w+\((.*)\)")
_FALSE = ("False", "np.False_")


def checks_in(source: str, checked: Collection[str] | None = None) -> list[str]:
    """The exercises that a cell checks. A course may have a `check` of its own, for others."""
    return [name for _, name in _CHECK.findall(source) if checked is None or name in checked]


def ordinary_part(source: str, checked: Collection[str]) -> str:
    """What is left to run of a cell without its checks. Empty if it has nothing else."""
    if not checks_in(source, checked):
        return source
    rest = _CHECK.sub(lambda call: f"{call[1]}pass" if call[2] in checked else call[0], source)
    statements = [line.partition("#")[0].strip() for line in rest.split("\n")]
    return rest if set(statements) - {"", "pass"} else ""


def score_in(last_value: str | None, plainly: bool) -> float | None:
    """The number that nbgrader reads in the text of a cell's last value, if any.

    Read `plainly`, `False` and numpy's numbers count too.
    """
    text = last_value or ""
    if plainly and text in _FALSE:
        return 0
    if plainly and (scalar := _NUMPY_SCALAR.fullmatch(text)):
        text = scalar[1]
    try:
        return float(text)
    except ValueError:
        return None


def earned(score: float | None, points: float) -> float:
    """A last value from 0 to the cell's points is partial credit. Any other earns them all."""
    return score if score is not None and 0 <= score < points else points


def partly_right(score: float, points: float) -> Verdict:
    if score == points:
        return PASSED
    return Verdict("failed", f"The test gives {score:g} of its {points:g} points.", "partly-right")


def failed_test(crash: Crash, line: str) -> Verdict:
    """The verdict on a test cell that raised, at this line of its own."""
    if crash.where:
        return crashed(crash)
    quoted = f" `{line.strip()[:200]}`" if line.strip() else ""
    if crash.builtin == "AssertionError":
        message = f"The test{quoted} does not hold. {crash.text}".strip()
        return Verdict("failed", message, "assertion", crash=crash)
    return Verdict("error", f"The test{quoted} raised {crash}", "unusable-result", crash=crash)
