"""Put the evidence together: where the first doubtful value is made, and which edit mends it."""

import re
from contextlib import suppress
from typing import Any

import numpy as np

from purrceptron.selfcheck.lesson import Check
from purrceptron.selfcheck.locate.candidates import Evidence
from purrceptron.selfcheck.locate.cell import Cell
from purrceptron.selfcheck.locate.digests import is_telling
from purrceptron.selfcheck.locate.edits.kinds import DISCARDED
from purrceptron.selfcheck.locate.location import Location
from purrceptron.selfcheck.locate.partly import partly_mended
from purrceptron.selfcheck.locate.repair import Repair, Search
from purrceptron.selfcheck.locate.several import repairs_from
from purrceptron.selfcheck.locate.tracer import Tracer
from purrceptron.selfcheck.locate.trial import BUDGET, Trial
from purrceptron.selfcheck.locate.wording import located
from purrceptron.selfcheck.stamp import cell_of

# Edited code must not get the chance to write or delete the wrong file.
_REACHES_OUT = re.compile(
    r"\b(open|os|sys|shutil|pathlib|Path|subprocess|get_ipython|save(?!d)\w*|to_csv|tofile|plt)\b"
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
    if lines := tracer.lines_of(mistake, cell):
        return Location(lines[0], is_marked=True)
    traces = tracer.follow(cell, failing, count=1)
    by_values = traces[0].location(is_shown=traces[0].case == failing[0])
    # Where one run takes all the steps, a short search gets nowhere.
    if _may_be_edited(cell, tracer.trial) and not (traces[0].is_too_long and by_values.said):
        repair = Search(traces, tracer.trial).run(BUDGET // 8)
        if repair:
            return located([repair])
    return by_values if by_values.said else Location()


def _fault_in(cell: Cell, tracer: Tracer, failing: list[int], mistake: str | None) -> Location:
    traces, lines = tracer.follow(cell, failing), tracer.lines_of(mistake, cell)
    known = Location(lines[0], is_marked=True) if lines else tracer.recognised(traces)
    if known:  # there is a cause to give already, so a long search adds less
        tracer.trial.spend(BUDGET // 4)
    search = Search(traces, tracer.trial) if _may_be_edited(cell, tracer.trial) else None
    if search and (repairs := repairs_from(search, tracer)):
        found = located(repairs)
        if not _is_a_guess(repairs[0], found, lines, mistake, search):
            return found
        if not known and not repairs[0].edit.is_addition:
            return Location(found.line, is_marked=True)
    return (
        known
        or (search and partly_mended(search, tracer))
        or traces[0].discarded()
        or traces[0].location(is_shown=traces[0].case == failing[0])
    )


def _is_a_guess(
    repair: Repair, found: Location, lines: list[int], mistake: str | None, search: Search
) -> bool:
    """An edit anywhere may give the right labels, and a known mistake says more of why."""
    trial = search.trial
    if is_telling(trial.expected) or mistake not in trial.check.mistake_values:
        return False
    if (lines and min(lines) <= found.line <= max(lines)) or repair.edit.kind is DISCARDED:
        return False
    return repair.made < (Evidence.NAMED_VALUE if lines else Evidence.NEW_VALUE)


def _may_be_edited(cell: Cell, trial: Trial) -> bool:
    words = [getattr(node, "id", getattr(node, "attr", "")) for node in cell.nodes]
    return not _REACHES_OUT.search(" ".join([*words, *trial.read]))
