"""Notice plain ways of making an ordinary test pass, by comparing with the master's run."""

import re
from dataclasses import dataclass, field

from purrceptron.course.cells import Cell, role
from purrceptron.course.statements import parse
from purrceptron.recover.work import Work
from purrceptron.run.kernel import Kernel

_DOTTED = re.compile(r"(?<![\w.])[^\W\d]\w*(?:\.[^\W\d]\w*)*")
_LOOK = "Read the code, and score the test by hand."


@dataclass(frozen=True)
class Baseline:
    """What the master's process held after one test."""

    origins: dict[str, str] = field(default_factory=dict)
    equal_to_everything: list[str] = field(default_factory=list)
    last_value: str | None = None


def baseline_of(kernel: Kernel, source: str, cells: list[Cell], last_value: str | None) -> Baseline:
    answers, imported = _students_names(cells)
    mentioned = parse(source).mentions
    names = [
        name
        for name in sorted(set(_DOTTED.findall(source)))
        if name.partition(".")[0] in mentioned - answers and name not in imported
    ]
    origins = kernel.ask("origins", names, True) or {}
    return Baseline(origins, kernel.ask("equal_to_everything") or [], last_value)


def _students_names(cells: list[Cell]) -> tuple[set[str], set[str]]:
    """The names that may hold something of a student's; and those that a solution imports, which
    a student may as well define."""
    answers: set[str] = set()
    imported: set[str] = set()
    for cell in (cell for cell in cells if cell["cell_type"] == "code"):
        for statement in parse(cell["source"]).statements:
            if not statement.is_import:
                is_given = statement.is_definition and role(cell) in ("setup", "test")
                answers |= set() if is_given else statement.binds
            elif role(cell) in ("solution", "answer"):
                imported |= statement.binds
    return answers, imported


def tampering(kernel: Kernel, work: Work, baseline: Baseline) -> str:
    """Why a pass is in doubt. Empty if it is not."""
    origins = kernel.ask("origins", list(baseline.origins), False) if baseline.origins else {}
    for name, origin in baseline.origins.items():
        if isinstance(origins, dict) and origins.get(name, origin) != origin:
            return (
                f"The test passes, but the student's code replaced `{name}`, which it uses. {_LOOK}"
            )
    code = "\n".join(step.source for step in work.steps if step.is_own)
    classes = kernel.ask("equal_to_everything") if "__eq__" in code else []
    if classes and classes != baseline.equal_to_everything or re.search(r"mock\b.*\bANY\b", code):
        return (
            f"The test passes, but the student's code has a value that equals everything. {_LOOK}"
        )
    return ""
