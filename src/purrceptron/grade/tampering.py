"""Notice plain ways of making an ordinary test pass, by comparing with the master's run."""

import re
from dataclasses import dataclass, field

from purrceptron.course.statements import parse
from purrceptron.recover.work import Work
from purrceptron.run.kernel import CellRun, Kernel
from purrceptron.selfcheck.lesson import Test
from purrceptron.selfcheck.testcell import score_in

_DOTTED = re.compile(r"(?<![\w.])[^\W\d]\w*(?:\.[^\W\d]\w*)*")
_LOOK = "Read the code, and score the test by hand."


@dataclass(frozen=True)
class Baseline:
    """What the master's process held after one test."""

    origins: dict[str, str] = field(default_factory=dict)
    equal_to_everything: list[str] = field(default_factory=list)
    last_value: str | None = None


def baseline_of(kernel: Kernel, master: Work, source: str, ran: CellRun) -> Baseline:
    answers, imported = _students_names(master)
    mentioned = parse(source).mentions
    names = [
        name
        for name in sorted(set(_DOTTED.findall(source)))
        if name.partition(".")[0] in mentioned - answers and name not in imported
    ]
    origins = kernel.ask("origins", names, True) or {}
    return Baseline(origins, kernel.ask("equal_to_everything") or [], ran.last_value)


def _students_names(master: Work) -> tuple[set[str], set[str]]:
    """The names that may hold something of a student's; and those that a solution imports, which
    a student may as well define."""
    answers: set[str] = set()
    imported: set[str] = set()
    for position, placed in enumerate(master.alignment.placed):
        role = master.alignment.role_at(position)
        for statement in parse(placed.cell.source).statements if placed.cell.kind == "code" else ():
            if not statement.is_import:
                is_given = statement.is_definition and role in ("setup", "test")
                answers |= set() if is_given else statement.binds
            elif role in ("solution", "answer"):
                imported |= statement.binds
    return answers, imported


def tampering(kernel: Kernel, work: Work, test: Test, ran: CellRun, baseline: Baseline) -> str:
    """Why a pass is in doubt. Empty if it is not."""
    number, masters = (score_in(each.last_value, plainly=False) for each in (ran, baseline))
    if masters == test.points and number is not None and not number >= 0:
        return f"The test ends in {number:g}, which earns full marks in nbgrader. {_LOOK}"
    origins = kernel.ask("origins", list(baseline.origins), False) if baseline.origins else {}
    for name, origin in baseline.origins.items():
        if isinstance(origins, dict) and origins.get(name, origin) != origin:
            return (
                f"The test passes, but the student's code replaced `{name}`, which it uses. {_LOOK}"
            )
    code = "\n".join(step.source for step in work.steps if step.is_own)
    classes = kernel.ask("equal_to_everything") if "__eq__" in code else []
    has_new_class = classes and classes != baseline.equal_to_everything
    if has_new_class or re.search(r"mock\b.*\bANY\b", code):
        return (
            f"The test passes, but the student's code has a value that equals everything. {_LOOK}"
        )
    return ""
