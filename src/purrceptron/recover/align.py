"""Match a student's cells with the released ones, whatever became of their metadata."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import takewhile

from purrceptron.course.cells import Cell, grade_id, role
from purrceptron.recover.reader import StudentCell

# What a written answer is released as: by nbgrader and by our first release, and by us now.
_STOCK_PLACEHOLDER = "YOUR ANSWER HERE"
PLACEHOLDER = f"{_STOCK_PLACEHOLDER} (click this cell, press Enter, and replace this line)"


@dataclass(frozen=True)
class Placed:
    cell: StudentCell
    origin: int | None  # the released cell that it is, or is a copy of
    after: int  # the last released cell at or above it; -1 at the top
    is_changed: bool  # new, or not as it was released


@dataclass(frozen=True)
class Alignment:
    released: list[Cell]
    placed: list[Placed]  # the student's cells, in their order
    positions: dict[int, int]  # for each released cell that is left, the copy that counts

    def role_at(self, position: int) -> str:
        origin = self.placed[position].origin
        return "" if origin is None else role(self.released[origin])

    def position_of(self, cell_id: str) -> int | None:
        index = next(n for n, cell in enumerate(self.released) if grade_id(cell) == cell_id)
        return self.positions.get(index)


def align(cells: list[StudentCell], released: list[Cell]) -> Alignment:
    by_name = {grade_id(cell): index for index, cell in enumerate(released) if grade_id(cell)}
    by_id = {cell["id"]: index for index, cell in enumerate(released)}
    texts = [_compared(cell["source"]) for cell in released]
    by_text = defaultdict(list)
    for index, text in enumerate(texts):
        by_text[text].append(index)

    placed, after = [], -1
    best: dict[int, tuple[int, int]] = {}
    for position, cell in enumerate(cells):
        text = _compared(cell.source)
        alike = by_text.get(text, []) if text else []
        following = next((index for index in alike if index > after), alike[-1] if alike else None)
        clues = [by_name.get(cell.grade_id), by_id.get(cell.id), following]
        origin = next((each for each in clues if each is not None), None)
        if origin is not None:
            # The surest clue wins, and of two copies the later one, as in nbgrader.
            best[origin] = max(best.get(origin, (-3, 0)), (-clues.index(origin), position))
            after = origin
        placed.append(Placed(cell, origin, after, origin is None or text != texts[origin]))
    positions = {index: position for index, (_, position) in best.items()}
    _place_edited_cells(placed, released, positions)
    return Alignment(released, placed, positions)


def _compared(source: str) -> str:
    return source.strip().replace(PLACEHOLDER, _STOCK_PLACEHOLDER)


def _place_edited_cells(
    placed: list[Placed], released: list[Cell], positions: dict[int, int]
) -> None:
    """Without ids, a code cell that was filled in is known by its place and its words."""
    after = -1
    for position, each in enumerate(placed):
        if each.origin is not None:
            after = each.origin
            continue
        origin, words = None, words_in(each.cell.source) if each.cell.kind == "code" else set()
        for index in takewhile(lambda n: n not in positions, range(after + 1, len(released))):
            given = words_in(released[index]["source"])
            is_mostly_there = 2 * len(given & words) > len(given)
            if role(released[index]) in ("code", "solution") and is_mostly_there:
                origin = after = index
                positions[index] = position
                break
        placed[position] = replace(each, origin=origin, after=after)


def words_in(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def damage(alignment: Alignment) -> list[str]:
    """What happened to the cells for which the lesson's own are used."""
    placed, notes = alignment.placed, []
    if any(map(grade_id, alignment.released)) and not any(each.cell.grade_id for each in placed):
        notes.append("The cells have lost their metadata, so the exercises were found by name.")
    for kind, noun in (("test", "test cell"), ("setup", "set-up cell")):
        counts = {"deleted": 0, "edited": 0, "moved": 0}
        for index in (i for i, cell in enumerate(alignment.released) if role(cell) == kind):
            position = alignment.positions.get(index)
            if position is None:
                counts["deleted"] += 1
            elif placed[position].is_changed or placed[position].cell.kind != "code":
                counts["edited"] += 1
            elif _is_out_of_order(placed, position, index):
                counts["moved"] += 1
        for how, count in counts.items():
            cells = f"{count} {how} {noun}{'s' if count > 1 else ''}"
            if count:
                notes.append(
                    f"Ran {cells} in the new place." if how == "moved" else f"Restored {cells}."
                )
    return notes


def _is_out_of_order(placed: list[Placed], position: int, origin: int) -> bool:
    above = placed[position - 1].after if position else -1
    below = next((each.origin for each in placed[position + 1 :] if each.origin is not None), None)
    return above > origin or (below is not None and below < origin)
