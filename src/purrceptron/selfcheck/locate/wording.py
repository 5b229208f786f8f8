"""What to say of the edits that were found."""

import ast

from purrceptron.selfcheck.locate.cell import Cell
from purrceptron.selfcheck.locate.location import Location
from purrceptron.selfcheck.locate.repair import Repair


def located(repairs: list[Repair], details: str = "") -> Location:
    """The first is named, and the others only by their lines."""
    lines = [each.statement.lineno for each in repairs]
    repair = min(repairs, key=lambda each: each.statement.lineno)
    edit, statement = repair.edit, repair.statement
    line = max(statement.lineno, repair.cell.bytes.count(b"\n", 0, edit.start) + 1)
    old = " ".join(edit.old.split())
    words = edit.kind.words.format(old=old if len(old) < 60 else f"{old[:57]}...")
    if others := " and ".join(f"line {each}" for each in sorted(set(lines) - {statement.lineno})):
        details = f"Look at {others} too. With these mended, every visible case passes."
    details = details or "With that one change, every visible case passes."
    said = f"On line {line}, {words}."
    return Location(line, said, True, edit.kind.cause, details, _as_edited(repair))


def _as_edited(repair: Repair) -> str:
    """The lines that differ, without the brackets that the edit added to be safe."""
    before = {ast.unparse(each) for each in repair.cell.statements}
    changed = [each for each in Cell(repair.source).statements if ast.unparse(each) not in before]
    if repair.edit.start < repair.cell.span(repair.statement)[0] or not changed:
        return repair.edit.text
    innermost = max(changed, key=lambda each: each.lineno)
    return ast.unparse(innermost).partition("\n")[0]
