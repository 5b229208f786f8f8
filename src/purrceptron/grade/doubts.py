"""Why a failed test may not be the student's fault. Each reason ends with the next step."""

import re
import sys
from collections.abc import Sequence

import numpy as np

from purrceptron.recover.work import Work
from purrceptron.run.kernel import GRANTS
from purrceptron.selfcheck.lesson import Check
from purrceptron.selfcheck.stamp import stamp
from purrceptron.selfcheck.testcell import checks_in
from purrceptron.selfcheck.verdict import Verdict

_PYTHON = sys.version_info[:2]
_BY_HAND = "Try the notebook, and score it by hand."
# f-strings that reuse their quotes, type parameters, t-strings and `except` without brackets
_NEWER_SYNTAX = re.compile(r"""f-string|`(type \w|(def|class) \w+\[|except \w+, )|\b[ft]["']""")


def from_surroundings(verdict: Verdict, work: Work, attempts: Sequence[str] = ()) -> str:
    """The failure may come from another Python or numpy, a missing package, or confinement."""
    if verdict.mistake == "syntax-error":
        may_be_newer = not work.python or work.python > _PYTHON
        if may_be_newer and _NEWER_SYNTAX.search(verdict.message):
            version = ".".join(map(str, _PYTHON))
            return f"Its code may be valid in a Python newer than this {version}. {_BY_HAND}"
    if attempts:
        what, setting = GRANTS[attempts[0]]
        return f"It tries to {what}. Set c.Purrceptron.{setting} = True, or release it."
    if not (crash := verdict.crash):
        return ""
    said = f"{crash.kind}: {crash.text}".rstrip(":. ")
    if crash.builtin in ("ModuleNotFoundError", "ImportError"):
        return f"An import fails ({said}). Install the package and `grade --force`, or release it."
    if crash.builtin == "PermissionError":
        return f"It tries something that confinement denies ({said}). {_BY_HAND}"
    if re.search("No space left|can't start new thread", crash.text):
        return f"The machine ran short ({said}). Make room, and run `grade --force`."
    if crash.outdated:
        return f"It does what numpy allowed before this {np.__version__} ({said}). {_BY_HAND}"
    module = re.match(r"module '(\w+)' has no attribute", crash.text)
    if module and module[1] in sys.stdlib_module_names and work.python not in ((), _PYTHON):
        return f"It was written on another Python ({said}). {_BY_HAND}"
    return ""


def from_saved_check(work: Work, name: str, position: int, check: Check) -> str:
    """The student's saved check passed on the cell at this position."""
    placed = work.alignment.placed
    answer = placed[position].cell
    for cell in (each.cell for each in placed if each.cell.saved.passed_check):
        if name not in checks_in(cell.source):
            continue
        if cell.saved.stamp:
            is_this_code = cell.saved.stamp == stamp(answer.source, check)
        else:
            # Not every notebook keeps the stamp, but the order of the runs says nearly as much.
            is_this_code = 0 < (answer.saved.count or 0) < (cell.saved.count or 0)
        if is_this_code and not answer.saved.failed:
            return f"The student's saved check passed on this code, and fails here. {_BY_HAND}"
    return ""


def from_saved_run(work: Work, test: str) -> str:
    """The student's last run went from the top, in a fresh kernel, and got through this test."""
    position = work.alignment.position_of(test)
    if position is None or work.alignment.placed[position].is_changed:
        return ""
    above = [each.cell for each in work.alignment.placed[: position + 1]]
    cells = [cell for cell in above if cell.kind == "code" and cell.source.strip()]
    is_one_run = [cell.saved.count for cell in cells] == list(range(1, len(cells) + 1))
    if is_one_run and not any(cell.saved.failed for cell in cells):
        return f"The student's saved run passed this test, which fails here. {_BY_HAND}"
    return ""
