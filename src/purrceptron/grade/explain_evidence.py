"""What `explain` shows of a test that failed: its case or its line, and the values."""

from contextlib import closing
from dataclasses import replace
from typing import Any

import numpy as np

from purrceptron.grade.checks import FAILS_HIDDEN
from purrceptron.grade.explain import Evidence
from purrceptron.grade.explain_witness import NO_END, Failure, WatchedProcess
from purrceptron.grade.judge import Judge
from purrceptron.grade.operands import compared_in
from purrceptron.grade.ordinary import line_of
from purrceptron.run.in_order import InOrder
from purrceptron.run.kernel import CellRun
from purrceptron.selfcheck.compare import Malformed, close, parts
from purrceptron.selfcheck.crash import Crash
from purrceptron.selfcheck.lesson import Check
from purrceptron.selfcheck.plain import decode
from purrceptron.selfcheck.render import shown
from purrceptron.selfcheck.testcell import checks_in, ordinary_part
from purrceptron.selfcheck.verdict import Verdict


def evidence_of(
    judge: Judge, verdict: Verdict, source: str, failures: list[Failure], process: WatchedProcess
) -> Evidence:
    if verdict.status in ("passed", "not_attempted"):
        return ()
    checks = judge.checks.checks
    ordinary = ordinary_part(source, checks)
    if ordinary in process.tests and _went_wrong(process.tests[ordinary][0]):
        return _of_ordinary(ordinary, process)
    own = [each for each in failures if each.name in checks_in(source, checks)]
    # A second try may get further than the run in order did, and it has the last word.
    hidden = [each for each in own if each.is_hidden]
    if failure := next(iter(hidden or ([] if verdict == FAILS_HIDDEN else own)), None):
        got = NO_END if verdict.status == "timeout" else failure.got
        return _of_case(replace(failure, got=got), checks[failure.name])
    return _of_ordinary(ordinary, process) if ordinary in process.tests else ()


def _went_wrong(ran: CellRun) -> bool:
    return bool(ran.crash or ran.stopped)


def _of_case(failure: Failure, check: Check) -> Evidence:
    arguments = zip(check.parameters, decode(failure.case), strict=False)
    got = failure.got
    evidence = [
        (failure.title, "\n".join(shown(value, label) for label, value in arguments)),
        ("Expected", shown(failure.want, check.returns)),
        ("Got", str(got) if isinstance(got, Crash) else shown(got, check.returns)),
    ]
    if not isinstance(got, Crash):
        evidence.append(("Difference", _difference(got, failure.want, check)))
    return tuple(evidence)


def _difference(got: Any, want: Any, check: Check) -> str:
    """In full, since the values above are rounded, and large arrays are left out."""
    try:
        part = next(each for each in parts(got, want, check) if not each.right)
    except Malformed as malformed:
        return str(malformed)
    if part.got.shape != part.want.shape:
        return f"{part.label} has shape {part.got.shape}, and not {part.want.shape}"
    is_numeric = {part.got.dtype.kind, part.want.dtype.kind} <= set("iufc")
    agrees = close(part.got, part.want, check) if is_numeric else part.got == part.want
    index = np.unravel_index(np.argmin(agrees), part.got.shape)
    place = f"{part.label}{list(map(int, index)) if index else ''}"
    return f"{place} is {part.got[index]}, and not {part.want[index]}"


def _of_ordinary(source: str, process: WatchedProcess) -> Evidence:
    ran, before = process.tests[source]
    if not ran.crash:
        got = ran.stopped.message if ran.stopped else ran.stderr or ran.last_value or ""
        return ("The whole test", source.strip()), ("Got", got)
    with closing(InOrder(process.runner, process.files, process.exercises, process.overran)) as new:
        new.done = list(before)
        compared = compared_in(source, ran.line, new)
    failing = "The test's failing line", line_of(ran, source).strip()
    return failing, *compared, ("Raised", str(ran.crash))
