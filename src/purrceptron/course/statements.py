"""Cells as top-level statements, and the statements that a set of names depends on."""

import __future__

import ast
import dis
import functools
import hashlib
import re
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from types import CodeType

from purrceptron.selfcheck.diagnose.traits import nested
from purrceptron.selfcheck.verdict import syntax_message

EVERYTHING = "*"  # what a star import binds
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_IMPORTS = (ast.Import, ast.ImportFrom)
# A statement runs apart from its notebook, which may have turned annotations off further up.
_FLAGS = __future__.annotations.compiler_flag | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT


@dataclass(frozen=True, eq=False)
class Statement:
    code: CodeType
    cell: str  # the whole cell's source, for tracebacks
    lines: range
    binds: frozenset[str]  # also by assigning to an item or attribute
    mentions: frozenset[str]
    touches: frozenset[str]  # names whose method it calls for the effect alone
    sets: frozenset[str]  # globals that its functions assign when they are called
    is_import: bool
    is_definition: bool
    imports: tuple[str, ...]  # the import statements anywhere inside it


@dataclass(frozen=True)
class Parsed:
    statements: tuple[Statement, ...]
    error: str = ""  # a syntax error, with its line

    @property
    def binds(self) -> set[str]:
        return {name for each in self.statements for name in each.binds}

    @property
    def mentions(self) -> set[str]:
        return {name for each in self.statements for name in each.mentions}


@functools.lru_cache(maxsize=1024)
def parse(cell: str) -> Parsed:
    """Compile a cell statement by statement, as a kernel does. Nothing is run."""
    filename = f"<cell {hashlib.sha1(cell.encode(errors='replace')).hexdigest()[:12]}>"
    statements = []
    try:
        with warnings.catch_warnings(action="ignore"):
            for node in _tree(cell).body:
                statements.append(_statement(node, cell, filename))
                if isinstance(node, ast.Raise):
                    break
    except SyntaxError as error:
        return Parsed(tuple(statements), syntax_message(error, cell))
    except (ValueError, RecursionError, MemoryError):
        return Parsed((), "Its cell is nested too deeply, or is not text.")
    return Parsed(tuple(statements))


def names_in(cell: str) -> set[str]:
    """Every global that a cell may use, and some that it does not. Much quicker than `parse`."""
    try:
        with warnings.catch_warnings(action="ignore"):
            code = compile(cell, "<cell>", "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return set(re.findall(r"\w+", cell))
    return {name for each in nested(code) for name in each.co_names}


def _tree(cell: str) -> ast.Module:
    try:
        return ast.parse(cell)
    except SyntaxError:
        from IPython.core.inputtransformer2 import TransformerManager

    # These magics run their code in the notebook's namespace. Line numbers are kept.
    cell = re.sub(r"\A(\s*)%%(time|capture|prun)\b.*", r"\1", cell)
    cell = re.sub(r"(?m)^([ \t]*(?:\w+ *= *)?)%time +", r"\1", cell)
    blank = len(cell) - len(cell.lstrip("\n"))
    try:
        cell = "\n" * blank + TransformerManager().transform_cell(cell)
    except Exception:
        return ast.parse(cell)
    return ast.parse(cell)


def _statement(node: ast.stmt, cell: str, filename: str) -> Statement:
    code = compile(ast.Module([node], []), filename, "exec", _FLAGS, dont_inherit=True)
    used: dict[str, set[str]] = {"LOAD": set(), "STORE": set(), "SET": set()}
    has_import = False
    for each in nested(code):
        for step in dis.get_instructions(each):
            has_import |= step.opname == "IMPORT_NAME"
            if step.opname in ("LOAD_NAME", "LOAD_GLOBAL"):
                used["LOAD"].add(step.argval)
            elif step.opname in ("STORE_NAME", "STORE_GLOBAL") and each is code:
                used["STORE"].add(step.argval)
            elif step.opname == "STORE_GLOBAL":
                used["SET"].add(step.argval)
    binds, touches = used["STORE"], set()
    is_definition = isinstance(node, _DEFINITIONS)
    for inner in () if is_definition else ast.walk(node):
        if isinstance(inner, ast.Attribute | ast.Subscript) and isinstance(inner.ctx, ast.Store):
            binds |= _root(inner)
        elif isinstance(inner, ast.Expr) and isinstance(inner.value, ast.Call):
            touches |= (
                _root(inner.value.func) if isinstance(inner.value.func, ast.Attribute) else set()
            )
        elif isinstance(inner, ast.alias) and inner.name == "*":
            binds.add(EVERYTHING)
    imports = [n for n in ast.walk(node) if isinstance(n, _IMPORTS)] if has_import else []
    return Statement(
        code=code,
        cell=cell,
        lines=range(node.lineno, (node.end_lineno or node.lineno) + 1),
        binds=frozenset(binds),
        mentions=frozenset(used["LOAD"]),
        touches=frozenset(touches),
        sets=frozenset(used["SET"]),
        is_import=isinstance(node, _IMPORTS),
        is_definition=is_definition,
        imports=tuple(map(ast.unparse, imports)),
    )


def _root(node: ast.expr) -> set[str]:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return {node.id} if isinstance(node, ast.Name) else set()


def statements_of(cells: Iterable[str]) -> list[Statement]:
    return [statement for cell in cells for statement in parse(cell).statements]


def makers(statements: Sequence[Statement]) -> dict[str, list[int]]:
    """For each name, the positions of the statements that bind it or may change it."""
    modules = {name for each in statements if each.is_import for name in each.binds}
    setters = {name: each.sets for each in statements if each.sets for name in each.binds}
    found: dict[str, list[int]] = {}
    for position, each in enumerate(statements):
        names = set(each.binds | (each.touches - modules))
        if not each.is_definition:
            names.update(*(setters.get(name, ()) for name in each.mentions))
        for name in names:
            found.setdefault(name, []).append(position)
    return found


def needed(statements: Sequence[Statement], names: Iterable[str]) -> list[Statement]:
    """The statements that make these names, and the names that those mention, and so on."""
    made_by = makers(statements)
    wanted, chosen = {EVERYTHING, *names}, set()
    queue = list(wanted)
    while queue:
        for position in made_by.get(queue.pop(), ()):
            chosen.add(position)
            queue += statements[position].mentions - wanted
            wanted |= statements[position].mentions
    return [statements[position] for position in sorted(chosen)]
