"""What to say of the edits that were found."""

import ast
import re
from dataclasses import replace

from purrceptron.selfcheck.locate.candidates import Evidence
from purrceptron.selfcheck.locate.cell import Cell
from purrceptron.selfcheck.locate.edits.kinds import (
    FIXED_NUMBER,
    MISSING_FACTOR,
    MISSING_STEP,
    MISSING_TERM,
    NUMBER,
    on_line,
)
from purrceptron.selfcheck.locate.location import Location
from purrceptron.selfcheck.locate.repair import Repair


def located(repairs: list[Repair]) -> Location:
    """For edits that pass the cases. The first is named, and the others only by their lines."""
    first, *others = sorted(repairs, key=lambda each: each.statement.lineno)
    details = "With that mended, every visible case passes."
    if missing := _missing_name(first):
        details = f"What it lacks has `{missing}` in it. {details}"
    if others:
        lines = " and ".join(f"line {each.statement.lineno}" for each in others)
        details = f"Look at {lines} too. With these mended, every visible case passes."
    # One of several edits may only make up for another, unless it mends something by itself.
    is_one_slip = all(each.edit.kind is first.edit.kind for each in others)
    is_sure = is_one_slip or first.makes_a_new_value or bool(first.mends)
    is_sure = is_sure and not (others and first.may_undo)
    return replace(_named(first, is_sure, details), is_proved=True, edit=_as_edited(first))


def _missing_name(repair: Repair) -> str:
    """The one variable or function that an addition brings in, if there is one."""
    edit = repair.edit
    names = re.findall(r"(?<![\w.])[A-Za-z_][\w.]*", edit.template)
    is_missing = edit.kind in (MISSING_TERM, MISSING_FACTOR, MISSING_STEP)
    return names[0] if is_missing and len(names) == 1 else ""


def partly_located(lead: Repair) -> Location:
    """Without the edited line, which may be right only in the cases that it mends."""
    # A size may equal the number that is needed, in the few cases that it helps.
    if lead.edit.kind is FIXED_NUMBER and Evidence.NONE < lead.evidence < Evidence.NAMED_VALUE:
        lead = replace(lead, edit=lead.edit._replace(kind=NUMBER))
    return _named(lead, is_sure=False, details="Something else may be wrong too.")


def _named(repair: Repair, is_sure: bool, details: str) -> Location:
    edit = repair.edit
    line = max(repair.statement.lineno, repair.cell.bytes.count(b"\n", 0, edit.start) + 1)
    said = on_line(line, edit.kind, edit.old, is_sure)
    return Location(line, said, cause=edit.kind.cause, details=details, is_marked=True)


def _as_edited(repair: Repair) -> str:
    """Its first line, without the brackets that the edit added to be safe."""
    old = repair.statement
    if repair.edit.start >= repair.cell.span(old)[0]:
        for each in Cell(repair.source).statements:
            if (each.lineno, each.col_offset) == (old.lineno, old.col_offset):
                return ast.unparse(each).partition("\n")[0]
    return repair.edit.text
