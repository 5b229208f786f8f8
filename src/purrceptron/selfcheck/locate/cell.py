"""The cell that defines an answer: its statements, and the answer that it makes once edited."""

import ast
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from typing import Any

_DEFINITIONS = (ast.FunctionDef, ast.ClassDef)
FILENAME = "<edited answer>"


class Cell:
    """Only its functions and classes count, so that making the answer again runs nothing else."""

    def __init__(self, source: str) -> None:
        """Raises SyntaxError."""
        self.source = source
        self.definitions = [n for n in ast.parse(source).body if isinstance(n, _DEFINITIONS)]
        # Python counts columns in bytes.
        self.bytes = source.encode()
        self.starts = [0, *accumulate(map(len, self.bytes.splitlines(keepends=True)))]

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return [node for top in self.definitions for node in ast.walk(top)]

    @cached_property
    def statements(self) -> list[ast.stmt]:
        """Those inside its functions, in the order of their lines."""
        found = [node for node in self.nodes if isinstance(node, ast.stmt)]
        acting = [n for n in found if not isinstance(n, _DEFINITIONS) and not _is_docstring(n)]
        return sorted(acting, key=lambda node: (node.lineno, node.col_offset))

    def span(self, node: Any) -> tuple[int, int]:
        start = self.starts[node.lineno - 1] + node.col_offset
        return start, self.starts[node.end_lineno - 1] + node.end_col_offset

    def text(self, node: ast.AST) -> str:
        start, end = self.span(node)
        return self.bytes[start:end].decode()

    @cached_property
    def _ends(self) -> list[tuple[int, int]]:
        return [self.span(node) for node in self.definitions]

    def edited(self, start: int, end: int, text: str) -> str:
        """Its definitions on their own lines, with the bytes from `start` to `end` replaced."""
        pieces, done = [], 0
        for first, last in self._ends:
            pieces.append(b"\n" * self.bytes.count(b"\n", done, first))
            if first <= start <= last:
                pieces += [self.bytes[first:start], text.encode(), self.bytes[end:last]]
            else:
                pieces.append(self.bytes[first:last])
            done = last
        return b"".join(pieces).decode()


def made_by(code: str | ast.Module, namespace: dict[str, Any], **extra: Any) -> dict[str, Any]:
    """A copy of the namespace, with these definitions run in it."""
    scope = {**namespace, **extra}
    exec(compile(code, FILENAME, "exec", dont_inherit=True), scope)
    return scope


def value_of(statement: ast.stmt) -> ast.expr | None:
    """The expression that it stores, returns or appends."""
    match statement:
        case ast.Assign(_, value) | ast.AugAssign(_, _, value) | ast.Return(value):
            return value
        case ast.Expr(ast.Call(ast.Attribute(_, "append"), [value])):
            return value
    return None


def is_a_bare_call(statement: ast.stmt) -> bool:
    """Of a function by its name, with nothing done with the result."""
    match statement:
        case ast.Expr(ast.Call(ast.Name())):
            return True
    return False


def targets_of(statement: ast.stmt) -> list[ast.expr]:
    if isinstance(statement, ast.AugAssign):
        return [statement.target]
    return list(_flat(statement.targets[0])) if isinstance(statement, ast.Assign) else []


def _flat(target: ast.expr) -> Iterator[ast.expr]:
    if isinstance(target, ast.Tuple | ast.List):
        for each in target.elts:
            yield from _flat(each)
    else:
        yield target.value if isinstance(target, ast.Starred) else target


def own_expressions(statement: ast.stmt) -> list[ast.expr]:
    """Without those of the statements inside it."""
    return [each for each in ast.iter_child_nodes(statement) if isinstance(each, ast.expr)]


def names_in(*nodes: ast.AST) -> set[str]:
    return {each.id for node in nodes for each in ast.walk(node) if isinstance(each, ast.Name)}


def _is_docstring(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
