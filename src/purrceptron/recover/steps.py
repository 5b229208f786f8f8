"""The cells to run, in the student's order: what their kernel would do from the top."""

import functools
from dataclasses import dataclass

from purrceptron.course.cells import Cell, grade_id, has_only_checks, role
from purrceptron.course.statements import EVERYTHING, names_in, parse
from purrceptron.recover.align import Alignment
from purrceptron.selfcheck.testcell import checks_in, ordinary_part


@dataclass(frozen=True)
class Step:
    source: str = ""
    test: str = ""  # the ID of the test to judge here, which has no source of the student's
    position: int = -1  # among the student's cells; of the one above, for a restored cell
    is_own: bool = False  # the student wrote or changed it
    is_demonstration: bool = False  # the master's, unlocked and unchanged
    is_shown: bool = False  # a marker is to see its outputs


def steps_of(alignment: Alignment, checked: list[str]) -> list[Step]:
    only_checks = has_only_checks(alignment.released, checked)
    is_marked = any(role(cell) == "task" or _is_marked_code(cell) for cell in alignment.released)
    missing = _deleted(alignment)
    steps = missing.get(-1, [])
    for position, placed in enumerate(alignment.placed):
        original = None if placed.origin is None else alignment.released[placed.origin]
        if original is None or alignment.positions[placed.origin or 0] != position:
            steps += _added(alignment, position, checked, is_marked)
        else:
            steps += _released(alignment, position, original, checked if only_checks else [])
        steps += missing.get(position, [])
    steps = [step for step in steps if step.test or step.source.strip()]
    while steps and not (steps[-1].test or steps[-1].is_shown):
        steps.pop()
    if not only_checks:
        return steps
    return _without_demonstrations(steps) if any(step.is_own for step in steps) else []


def _is_marked_code(cell: Cell) -> bool:
    return role(cell) == "answer" and cell["cell_type"] == "code"


def _is_locked_code(cell: Cell) -> bool:
    return role(cell) in ("test", "setup", "task") and cell["cell_type"] == "code"


def _restored(cell: Cell, position: int) -> Step:
    if role(cell) == "test":
        return Step(test=grade_id(cell), position=position)
    return Step(cell["source"], position=position)


def _released(
    alignment: Alignment, position: int, original: Cell, checked: list[str]
) -> list[Step]:
    """`checked` is empty unless every test is a check, when no edit can reach a test."""
    placed = alignment.placed[position]
    # nbgrader gives a cell with an ID its type back.
    kind = original["cell_type"] if grade_id(original) else placed.cell.kind
    if kind != "code":
        return []
    if _is_locked_code(original):
        edits = ordinary_part(placed.cell.source, checked) if placed.is_changed and checked else ""
        return [Step(edits, position=position, is_own=True), _restored(original, position)]
    return [
        Step(
            placed.cell.source,
            position=position,
            is_own=placed.is_changed,
            is_demonstration=role(original) == "code" and not placed.is_changed,
            is_shown=_is_marked_code(original) and placed.is_changed,
        )
    ]


def _added(alignment: Alignment, position: int, checked: list[str], is_shown: bool) -> list[Step]:
    """A new cell, or a further copy of a released one."""
    placed = alignment.placed[position]
    if placed.cell.kind != "code":
        return []
    if placed.origin is not None and not placed.is_changed:
        original = alignment.released[placed.origin]
        source = original["source"]
        # A check counts wherever it passes.
        if role(original) == "test" and checks_in(source, checked):
            return [Step(test=grade_id(original), position=position)]
        if role(original) == "code":
            return [Step(source, position=position, is_demonstration=True)]
    return [Step(placed.cell.source, position=position, is_own=True, is_shown=is_shown)]


def _deleted(alignment: Alignment) -> dict[int, list[Step]]:
    """The locked cells that are gone, by the position of the cell that they go back under."""
    missing: dict[int, list[Step]] = {}
    placed, position = alignment.placed, -1
    for index, cell in enumerate(alignment.released):
        if index in alignment.positions:
            position = alignment.positions[index]
        elif _is_locked_code(cell):
            # The student's new cells there may be what a test needs, and may need a set-up cell.
            while role(cell) == "test" and position + 1 < len(placed):
                if placed[position + 1].origin is not None:
                    break
                position += 1
            missing.setdefault(position, []).append(_restored(cell, position))
    return missing


def _without_demonstrations(steps: list[Step]) -> list[Step]:
    """Keep only those that make a name which the student's code needs."""
    demonstrations = [step for step in steps if step.is_demonstration]
    made = set().union(*(_made_by(step.source) for step in demonstrations))
    own = [step for step in steps if step.is_own]
    if not any(made & names_in(step.source) for step in own):
        return [step for step in steps if not step.is_demonstration]
    # A scratch cell that only prints or plots a trained model is no reason to train it.
    defining = [step for step in own if _defines(step) or step.is_shown]
    wanted = {EVERYTHING}.union(*(parse(step.source).mentions for step in defining))
    kept: set[Step] = set()
    while more := [
        s for s in (*own, *demonstrations) if s not in kept and _made_by(s.source) & wanted
    ]:
        kept.update(more)
        wanted.update(*(parse(step.source).mentions for step in more))
    return [step for step in steps if step in kept or not step.is_demonstration]


def _defines(step: Step) -> bool:
    return any(each.is_definition for each in parse(step.source).statements)


@functools.lru_cache(maxsize=1024)
def _made_by(source: str) -> frozenset[str]:
    return frozenset(parse(source).binds)
