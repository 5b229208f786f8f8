"""Put the evidence together: where the first doubtful value is made, and which edit mends it."""

import re
from contextlib import suppress
from typing import Any

import numpy as np

from purrceptron.selfcheck.lesson import Check
from purrceptron.selfcheck.locate.cell import Cell
from purrceptron.selfcheck.locate.location import Location
from purrceptron.selfcheck.locate.partly import partly_mended
from purrceptron.selfcheck.locate.repair import Search
from purrceptron.selfcheck.locate.several import repairs_from
from purrceptron.selfcheck.locate.trace import Tracer
from purrceptron.selfcheck.locate.trial import BUDGET, Trial
from purrceptron.selfcheck.locate.wording import located
from purrceptron.selfcheck.stamp import cell_of

# Edited code must not get the chance to write or delete the wrong file.
_REACHES_OUT = re.compile(
    r"\b(open|os|sys|shutil|pathlib|Path|subprocess|get_ipython|save\w*|to_csv|tofile|plt)\b"
)


def find(
    name: str,
    check: Check,
    namespace: dict[str, Any],
    failing: list[int],
    given: list[str],
    mistake: str | None = None,
    is_brief: bool = False,
) -> Location:
    """`failing` are the visible cases that fail, the one that is shown first. `given` are the
    lines that the lesson gave. `is_brief` where the cause is known, and only its line is wanted."""
    with np.errstate(all="ignore"), suppress(SyntaxError, RecursionError):
        cell = Cell(cell_of(namespace.get(name)))
        if check.efforts and name in (each.name for each in cell.definitions):
            tracer = Tracer(Trial(name, check, namespace, is_brief), given)
            return (_line_in if is_brief else _fault_in)(cell, tracer, failing, mistake)
    return Location()


def _line_in(cell: Cell, tracer: Tracer, failing: list[int], mistake: str | None) -> Location:
    if line := tracer.line_of(mistake, cell):
        return Location(line, is_marked=True)
    traces = tracer.follow(cell, failing, count=1)
    if _may_be_edited(cell, tracer.trial):
        repair = Search(traces, tracer.trial).run(BUDGET // 8)
        if repair:
            return located([repair])
    by_values = traces[0].location(is_shown=traces[0].case == failing[0])
    return by_values if by_values.said else Location()


def _fault_in(cell: Cell, tracer: Tracer, failing: list[int], mistake: str | None) -> Location:
    traces, line = tracer.follow(cell, failing), tracer.line_of(mistake, cell)
    if _may_be_edited(cell, tracer.trial):
        search = Search(traces, tracer.trial)
        if repairs := repairs_from(search, tracer):
            return located(repairs)
        if not line and (found := partly_mended(search)):
            return found
    if line:
        return Location(line, is_marked=True)
    return traces[0].location(is_shown=traces[0].case == failing[0])


def _may_be_edited(cell: Cell, trial: Trial) -> bool:
    words = [getattr(node, "id", getattr(node, "attr", "")) for node in cell.nodes]
    return not _REACHES_OUT.search(" ".join([*words, *trial.read]))
