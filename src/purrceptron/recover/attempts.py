"""For a second try: the student's last attempt at an exercise, and all that it needs."""

import builtins
import re
from collections.abc import Mapping
from functools import cached_property

from purrceptron.course.cells import sources
from purrceptron.course.statements import Statement, needed, parse, statements_of
from purrceptron.recover.align import Alignment

_MAX_JOINED = 20_000


class Attempts:
    """Cells are known by their position in the student's notebook."""

    def __init__(self, alignment: Alignment, checked: list[str]) -> None:
        self.alignment = alignment
        self.notes: list[str] = []
        cells = [placed.cell for placed in alignment.placed]
        self.code = _rejoined(
            {n: cell.source for n, cell in enumerate(cells) if cell.kind == "code"}
        )
        texts = {n: cell.source for n, cell in enumerate(cells) if cell.kind != "code"}
        self.stubs = {text.strip() for text in sources(alignment.released, "solution")}
        self.positions: dict[str, list[int]] = {}
        for name in checked:
            found = self._attempts_in(self.code, name)
            if not found:
                valid = [n for n in self._attempts_in(texts, name) if not parse(texts[n]).error]
                found = valid[-1:]
                self.code |= {position: texts[position] for position in found}
                self.notes += [f"Turned the cell of {name} back into code." for _ in found]
            if len(found) > 1:
                self.notes.append(f"{name} is defined {len(found)} times.")
            self.positions[name] = found

    def _attempts_in(self, cells: Mapping[int, str], name: str) -> list[int]:
        """Those that define it. An assignment counts in a solution cell, or as a last resort."""
        defined: list[int] = []
        assigned: list[int] = []
        for position, text in cells.items():
            if name not in text or text.strip() in self.stubs:
                continue
            if re.search(rf"(?m)^[ \t]*((def|class) +{name}\b|{name} *= *lambda\b)", text):
                defined.append(position)
            elif re.search(rf"(?m)^{name} *=(?! *{name}\()|\bimport\b.*\b{name}\b", text):
                is_own_cell = self.alignment.role_at(position) == "solution"
                (defined if is_own_cell else assigned).append(position)
        return defined or assigned

    def last(self, name: str, above: int | None = None) -> int | None:
        """The last attempt that is valid Python, or else the last of all."""
        found = [n for n in self.positions[name] if above is None or n <= above]
        if len(found) > 1:
            found = [n for n in found if name in parse(self.code[n]).binds] or found
        return found[-1] if found else None

    def syntax_error(self, name: str) -> str:
        found = self.positions[name]
        return parse(self.code[found[-1]]).error if found else ""

    def statements(self, name: str, counted: Mapping[str, int]) -> list[Statement]:
        """What the exercise needs, where `counted` gives the cell that counts for each exercise.

        No other cell takes over an exercise's name, or one that the lesson gives. Below the
        exercise's check, no assignment takes over any name.
        """
        given = {each for statement in self._setup for each in statement.binds}
        check = self._check_below(counted[name])
        taken, kept = given | set(vars(builtins)), list(self._setup)
        for position, statement in self._statements:
            exercises = statement.binds & counted.keys()
            if statement.binds & given or any(counted[each] != position for each in exercises):
                continue
            if any(_reuses(each, statement) for each in exercises):
                continue
            changes = statement.binds | statement.touches
            if position <= check:
                taken |= statement.binds
            elif changes & taken and not (statement.is_definition or exercises):
                continue
            kept.append(statement)
        return needed(kept, [name])

    def is_all_above(self, statements: list[Statement], position: int) -> bool:
        below = {statement for at, statement in self._statements if at > position}
        return below.isdisjoint(statements)

    def _check_below(self, position: int) -> int:
        below = range(position, len(self.alignment.placed))
        return next((n for n in below if self.alignment.role_at(n) == "test"), position)

    @cached_property
    def _setup(self) -> list[Statement]:
        return statements_of(sources(self.alignment.released, "setup"))

    @cached_property
    def _statements(self) -> list[tuple[int, Statement]]:
        return [(n, each) for n in sorted(self.code) for each in parse(self.code[n]).statements]


def _reuses(name: str, statement: Statement) -> bool:
    """As in `predict = predict(w, b, X)`, which uses an answer and is none."""
    line = statement.cell.split("\n")[statement.lines.start - 1][:500]
    return not statement.is_definition and bool(re.search(rf"\b{name}\b.*=\s*{name}\(", line))


def _rejoined(code: dict[int, str]) -> dict[int, str]:
    """Put a function together again that was split over several cells."""
    joined: dict[int, str] = {}
    for position, text in code.items():
        last = next(reversed(joined), None)
        if last is not None and re.match(r"\n*[ \t]+\S", text):
            whole = f"{joined[last]}\n{text}"
            if len(whole) < _MAX_JOINED and _continues(joined[last], text, whole):
                joined[last] = whole
                continue
        joined[position] = text
    return joined


def _continues(first: str, second: str, whole: str) -> bool:
    if "def " not in first or parse(whole).error:
        return False
    return bool(parse(first).error or parse(second).error) or "return" not in first
