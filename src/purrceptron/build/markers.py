"""The lines that fence off solutions, hidden tests and mark schemes."""

import difflib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from purrceptron.course import Course
from purrceptron.course.cells import Cell, grade_id, role
from purrceptron.course.settings import setting

Kind = Literal["solution", "hidden test", "mark scheme"]
START, END = "### START CODE HERE ###", "### END CODE HERE ###"
STUB = 'raise NotImplementedError("Replace this line with your code, then run the cell.")'
_OURS = ("START CODE HERE", "END CODE HERE")
_OUR_LINE = re.compile(rf"\s*#+ ({'|'.join(_OURS)})(?: #+)?( \(.*\))?\s*")
_NEAR = 0.9  # "HIDDEN TESTS", which is only a comment, is 0.88 of a marker


class BadMarker(ValueError):
    pass


@dataclass(frozen=True)
class Fence:
    """One of nbgrader's kinds of region. A line that holds its words anywhere is a marker."""

    kind: Kind
    begin: str
    end: str
    roles: tuple[str, ...]  # of the cells that may have one
    cell_type: str  # what Jupyter's panel calls such a cell
    is_enforced: bool = True


@dataclass(frozen=True)
class Region:
    kind: Kind
    lines: range  # between the markers, counted from 0
    is_ours: bool = False


FENCES = (
    Fence("solution", "BEGIN SOLUTION", "END SOLUTION", ("solution", "answer"), "an answer"),
    Fence("hidden test", "BEGIN HIDDEN TESTS", "END HIDDEN TESTS", ("test", "answer"), "tests"),
    Fence("mark scheme", "BEGIN MARK SCHEME", "END MARK SCHEME", ("task",), "a task"),
)
_SETTINGS = (
    ("ClearSolutions", "solution"),
    ("ClearHiddenTests", "test"),
    ("ClearMarkScheme", "mark_scheme"),
)
Fences = tuple[Fence, ...]


def fences_of(course: Course) -> Fences:
    def configured(fence: Fence, section: str, word: str) -> Fence:
        def value(name: str, default: Any) -> Any:
            return setting(course.config, section, name, default)

        # The spelling is nbgrader's.
        begin = value(f"begin_{word}_delimeter", fence.begin)
        end = value(f"end_{word}_delimeter", fence.end)
        return Fence(
            fence.kind, begin, end, fence.roles, fence.cell_type, value("enforce_metadata", True)
        )

    return tuple(configured(fence, *names) for fence, names in zip(FENCES, _SETTINGS, strict=True))


def regions(source: str, fences: Fences = FENCES) -> list[Region]:
    """Our own markers count in a cell that has no solution markers of nbgrader's."""
    lines = source.split("\n")
    found = []
    for fence in fences:
        marks = {
            n: fence.begin in line
            for n, line in enumerate(lines)
            if fence.begin in line or fence.end in line
        }
        found += [Region(fence.kind, each) for each in _paired(marks, fence.begin, fence.end)]
    if fences[0].begin not in source:
        matches = {n: _OUR_LINE.fullmatch(line) for n, line in enumerate(lines)}
        marks = {n: match[1] == _OURS[0] for n, match in matches.items() if match}
        found += [Region("solution", each, is_ours=True) for each in _paired(marks, *_OURS)]
    return found


def _paired(marks: dict[int, bool], begin: str, end: str) -> Iterator[range]:
    """`marks` says of each marker's line whether it begins a region. A spare end does no harm."""
    start = None
    for number, begins in marks.items():
        if begins and start is not None:
            break
        if begins:
            start = number
        elif start is not None:
            yield range(start + 1, number)
            start = None
    if start is not None:
        raise BadMarker(f"the marker {begin} has no {end}")


def marker_faults(cell: Cell, fences: Fences, is_strict: bool) -> Iterator[str]:
    """With `is_strict`, our markers belong in answers alone. Other courses use them as comments."""
    kind, source = role(cell), cell["source"]
    name = grade_id(cell) or f"`{source.strip()[:40]}`"
    has_ours = cell["cell_type"] == "code" and (is_strict or kind in ("solution", "answer"))
    if cell["cell_type"] == "code" or kind != "text":
        yield from (f"Cell {name}: {each}." for each in _mistyped(cell, fences, has_ours))
    try:
        found = [each for each in regions(source, fences) if has_ours or not each.is_ours]
    except BadMarker as error:
        if has_ours or _OURS[0] not in str(error):
            yield f"Cell {name}: {error}."
        return
    for fence in fences:
        is_there = any(region.kind == fence.kind for region in found)
        if is_there and fence.is_enforced and kind not in fence.roles:
            yield f"Cell {name} has {fence.kind} markers. Mark it as {fence.cell_type}."
        # An answer without markers is blanked whole, so nothing of it gets out.
        is_blanked = kind in ("solution", "answer") and not found
        if fence.end in source and not (is_there or is_blanked) and kind != "text":
            yield f"Cell {name}: the marker {fence.end} has no {fence.begin}."


def _mistyped(cell: Cell, fences: Fences, has_ours: bool) -> Iterator[str]:
    phrases = [phrase for fence in fences for phrase in (fence.begin, fence.end)]
    ours = _OURS if has_ours and fences[0].begin not in cell["source"] else ()
    by_letters = {_letters(phrase): phrase for phrase in (*phrases, *ours)}
    for line in cell["source"].split("\n"):
        if any(phrase in line for phrase in phrases) or _OUR_LINE.fullmatch(line):
            continue
        comment = line.partition("#")[2] if cell["cell_type"] == "code" else line
        if words := _letters(comment.partition("(")[0]):
            for close in difflib.get_close_matches(words, by_letters, 1, _NEAR):
                yield f"`{line.strip()}` looks like a mistyped marker for {by_letters[close]}"


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.upper())


def blanked(source: str, fences: Fences) -> str | None:
    """With a stub between each pair of our markers, which stay. None if the cell has none."""
    try:
        ours = [region for region in regions(source, fences) if region.is_ours]
    except BadMarker:
        return None
    lines = source.split("\n")
    for region in reversed(ours):
        first, last = region.lines.start - 1, region.lines.stop
        code = [line for line in lines[first + 1 : last] if line.strip()[:1] not in ("", "#")]
        indent = re.split(r"\S", (code or [lines[first]])[0])[0]
        given = re.search(r"\(.*\)", lines[first])
        size = given[0] if given else f"(≈ {len(code)} line{'s' * (len(code) != 1)})"
        lines[first : last + 1] = [f"{indent}{START} {size}", indent + STUB, indent + END]
    return "\n".join(lines) if ours else None


def without_solutions(files: Mapping[str, bytes], fences: Fences) -> dict[str, bytes]:
    """nbgrader would release a module whole, though its markers say what students must not see."""
    begin, end = (re.escape(each.encode()) for each in (fences[0].begin, fences[0].end))
    region = re.compile(rb"^([ \t]*)#.*" + begin + rb"(?s:.*?)" + end + rb".*", re.MULTILINE)
    return {
        name: region.sub(rb"\1pass  # YOUR CODE HERE", content) if name.endswith(".py") else content
        for name, content in files.items()
    }
