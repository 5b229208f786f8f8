"""The comment lines that fence off solutions and hidden tests."""

import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass

from purrceptron.course.cells import Cell, grade_id, role

START, END = "### START CODE HERE ###", "### END CODE HERE ###"
_CLOSER = {
    "START CODE HERE": "END CODE HERE",
    "BEGIN SOLUTION": "END SOLUTION",
    "BEGIN HIDDEN TESTS": "END HIDDEN TESTS",
}
_PHRASES = [*_CLOSER, *_CLOSER.values()]
_MARKER = re.compile(rf"\s*#+ ({'|'.join(_PHRASES)})(?: #+)?( \(.*\))?\s*")


class BadMarker(ValueError):
    pass


@dataclass(frozen=True)
class Region:
    hidden: bool  # a hidden test, or else a solution
    lines: range  # between the markers, counted from 0


def regions(source: str) -> list[Region]:
    found, opened, start = [], "", 0
    for number, line in enumerate(source.split("\n")):
        marker = _MARKER.fullmatch(line)
        if not marker:
            if meant := _resembles(line):
                raise BadMarker(f"`{line.strip()}` looks like a mistyped marker for {meant}")
        elif not opened and marker[1] in _CLOSER:
            opened, start = marker[1], number
        elif opened and marker[1] == _CLOSER[opened]:
            found.append(Region("HIDDEN" in opened, range(start + 1, number)))
            opened = ""
        else:
            raise BadMarker(f"the marker `{line.strip()}` has no partner")
    if opened:
        raise BadMarker(f"the marker {opened} has no {_CLOSER[opened]}")
    return found


def outside(source: str) -> str:
    """What students see of a cell."""
    secret = {number for region in regions(source) for number in region.lines}
    return "\n".join(line for n, line in enumerate(source.split("\n")) if n not in secret)


def _resembles(line: str) -> str:
    if "#" not in line:
        return ""
    comment = re.sub(r"\(.*", "", line.partition("#")[2])
    words = " ".join(re.findall("[A-Z]+", comment.upper()))
    shouts = comment.isupper() or comment.startswith("#")
    close = difflib.get_close_matches(words, _PHRASES, 1, 0.66 if shouts else 0.88)
    return close[0] if close else ""


def marker_faults(cell: Cell) -> Iterator[str]:
    kind, name = role(cell), grade_id(cell) or cell.get("id", "without an id")
    if cell["cell_type"] != "code" and kind != "answer":
        return
    try:
        found = regions(cell["source"])
    except BadMarker as error:
        if cell["cell_type"] == "code":
            yield f"Cell {name}: {error}."
        return
    if kind == "solution" and all(region.hidden for region in found):
        yield f"Cell {name} has no markers. Put its solution between {START} and {END}."
    if kind not in ("solution", "answer") and any(not region.hidden for region in found):
        yield f"Cell {name} has solution markers. Mark it as an autograded answer."
    if kind != "test" and any(region.hidden for region in found):
        yield f"Cell {name} has hidden-test markers. Mark it as autograder tests."


def fenced(source: str) -> str:
    """Keep our pair of markers for the student, around the pair that nbgrader blanks."""
    lines = source.split("\n")
    for region in reversed(regions(source)):
        first, last = region.lines.start - 1, region.lines.stop
        code = [line for line in lines[first + 1 : last] if line.strip()[:1] not in ("", "#")]
        indent = re.split(r"\S", (code or [lines[first]])[0])[0]
        given = re.search(r"\(.*\)", lines[first])
        size = given[0] if given else f"(≈ {len(code)} line{'s' * (len(code) != 1)})"
        lines[last] = f"{indent}### END SOLUTION\n{indent}{END}"
        lines[first] = f"{indent}{START} {size}\n{indent}### BEGIN SOLUTION"
    return "\n".join(lines)
