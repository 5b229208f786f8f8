"""How a handout's notebook differs from the release's, and how grading sees past that."""

import functools
import hashlib
import re
from collections.abc import Callable
from dataclasses import replace

from purrceptron.course.cells import Cell, role
from purrceptron.course.master import GLOSSARY
from purrceptron.recover.reader import StudentCell

# Handouts that are already out hold these, so they must be recognised for good.
_AT_THE_END = "(at the end of this notebook)"
_ADDED = "Added by the handout:"
_SEAL = re.compile(rf"(?:#|<!--) {_ADDED} (\w{{8}})(?: -->)?")
_LINK = re.compile(
    r"""
    (?s: ```.*?``` | `[^`]*` | \$\$.*?\$\$ ) | \$[^\s$][^$\n]*(?<=\S)\$  # code and formulas stay
    | (?P<before> !\[ [^\[\]]* \]\( | <img\b [^<>]*? \bsrc=["'] ) (?P<picture> [^\s"'()]+ )
    | \[ (?P<words> [^\[\]]+ ) \]\( (?P<target> [^\s()]+ ) \)
    """,
    re.VERBOSE,
)


def is_prose(cell: Cell) -> bool:
    """Text of the lesson's, which is not the student's to fill in."""
    return cell["cell_type"] == "markdown" and role(cell) in ("text", "task")


def standing_alone(prose: str, address_of: Callable[[str], str]) -> str:
    """With new addresses for its pictures, and words for its links to the rest of the course."""

    def rewritten(found: re.Match[str]) -> str:
        if found["picture"]:
            return found["before"] + address_of(found["picture"])
        target = (found["target"] or "").partition("#")[0]
        if target == GLOSSARY:
            return f"{found['words']} {_AT_THE_END}"
        return found["words"] if target.startswith("../") else found[0]

    return _LINK.sub(rewritten, prose)


def sealed(source: str, is_code: bool) -> str:
    """An added cell ends in a digest of its text, which shows whether a student wrote in it."""
    seal = f"{_ADDED} {_digest(source)}"
    return f"{source.strip()}\n\n" + (f"# {seal}" if is_code else f"<!-- {seal} -->")


def as_from_release(cells: list[StudentCell], released: list[Cell]) -> list[StudentCell]:
    """The cells as they would be, had the student done the same work in the release."""
    cells = _without_added(cells)
    ids = {cell.id for cell in cells}
    texts = {cell.source for cell in cells}
    for original in released:
        prose = original["source"]
        if not (_may_link(prose) and is_prose(original)) or prose in texts:
            continue
        # Each stands for one cell alone, since a pasted picture can read like the lesson's own.
        for position, cell in enumerate(cells):
            if original["id"] in ids and cell.id != original["id"]:
                continue
            is_candidate = cell.kind == "markdown" and cell.source in texts
            if is_candidate and _wording(cell.source) == _wording(prose):
                cells[position] = replace(cell, source=prose)
                break
    return cells


def _without_added(cells: list[StudentCell]) -> list[StudentCell]:
    kept, dropped_runs = [], []
    for cell in cells:
        seal = _SEAL.search(cell.source) if _ADDED in cell.source else None
        if not seal or seal[1] != _digest(cell.source[: seal.start()]):
            kept.append(cell)
        elif own := cell.source[seal.end() :].lstrip("\n"):
            kept.append(replace(cell, source=own))
        elif cell.saved.count:
            dropped_runs.append(cell.saved.count)
    return [_renumbered(cell, dropped_runs) for cell in kept] if dropped_runs else kept


def _renumbered(cell: StudentCell, dropped_runs: list[int]) -> StudentCell:
    """A run from the top is known by its counts, which must then still start at 1."""
    if not (count := cell.saved.count):
        return cell
    earlier = sum(each < count for each in dropped_runs)
    return replace(cell, saved=replace(cell.saved, count=count - earlier))


def _may_link(prose: str) -> bool:
    return "](" in prose or "<img" in prose


@functools.lru_cache(maxsize=256)
def _wording(prose: str) -> str:
    """The same for a released cell and the handout's copy of it."""
    return (standing_alone(prose, lambda _: "") if _may_link(prose) else prose).strip()


def _digest(source: str) -> str:
    return hashlib.sha256(" ".join(source.split()).encode()).hexdigest()[:8]
