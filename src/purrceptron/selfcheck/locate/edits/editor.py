"""What an edit is, and how one is made of a node."""

import ast
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from purrceptron.selfcheck.locate.cell import Cell, names_in
from purrceptron.selfcheck.locate.edits import kinds
from purrceptron.selfcheck.locate.edits.kinds import Kind
from purrceptron.selfcheck.locate.edits.scope import Scope

_ATOMS = (ast.Name, ast.Constant, ast.Call, ast.Subscript, ast.Attribute, ast.Starred, ast.Slice)


class Edit(NamedTuple):
    start: int
    end: int
    text: str
    kind: Kind
    old: str  # what the message quotes
    is_addition: bool = False  # there are many of those, so they are tried last
    template: str = ""  # its text, with {} for what it replaces, where that is a whole value


@dataclass(frozen=True)
class Editor:
    cell: Cell
    scope: Scope
    with_additions: bool

    def put(
        self, node: ast.AST, text: str, kind: Kind, old: str = "", is_addition: bool = False
    ) -> Edit:
        return Edit(*self.cell.span(node), text, kind, old or self.cell.text(node), is_addition)

    def around(self, node: ast.expr, template: str, kind: Kind, is_addition: bool = False) -> Edit:
        text = template.replace("{}", self.operand(node))
        return Edit(*self.cell.span(node), text, kind, self.cell.text(node), is_addition, template)

    def operand(self, node: ast.AST) -> str:
        """Its text, ready to stand inside any expression."""
        text = self.cell.text(node)
        return text if isinstance(node, _ATOMS) else f"({text})"

    def is_of_counts(self, node: ast.AST) -> bool:
        """It reads variables, and all of them are whole numbers."""
        names = names_in(node)
        return bool(names) and names.issubset(self.scope.counts)

    def is_indexed(self, node: ast.AST) -> bool:
        return self.cell.bytes.startswith(b"[", self.cell.span(node)[1])

    def swaps(self, node: ast.AST, items: list[ast.expr]) -> Iterator[Edit]:
        for first, second in itertools.combinations(items[:8], 2):
            (start, first_end), (second_start, end) = self.cell.span(first), self.cell.span(second)
            between = self.cell.bytes[first_end:second_start].decode()
            text = self.cell.text(second) + between + self.cell.text(first)
            yield Edit(start, end, text, kinds.ORDER, self.cell.text(node))
