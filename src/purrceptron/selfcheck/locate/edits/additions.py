"""Single edits that give a value something which it lacks."""

import ast
from collections.abc import Iterator

from purrceptron.selfcheck.locate.edits import kinds
from purrceptron.selfcheck.locate.edits.editor import Edit, Editor
from purrceptron.selfcheck.locate.edits.scope import Scope

_STEPS = ("np.sum", "np.mean", "np.exp", "np.log", "np.sqrt", "np.abs")
_SHAPES = ("np.ravel({})", "np.reshape({}, (-1, 1))", "np.reshape({}, (1, -1))")


def bounds(editor: Editor, node: ast.expr) -> Iterator[Edit]:
    """For an index or a size."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
        yield editor.put(node, "-1", kinds.SIZE)
    if isinstance(node, ast.Name | ast.Call | ast.BinOp):
        for change in ("+ 1", "- 1"):
            yield editor.put(node, f"({editor.operand(node)} {change})", kinds.INDEX)
    if isinstance(node, ast.Name) and node.id in editor.scope.counts and editor.with_additions:
        for count in editor.scope.counts[:4]:
            yield editor.around(node, f"({count} + {{}})", kinds.MISSING_TERM, is_addition=True)


def additions(editor: Editor, node: ast.expr, is_whole: bool) -> Iterator[Edit]:
    text, scope = editor.operand(node), editor.scope
    yield editor.around(node, "{}.T", kinds.NO_TRANSPOSE)
    # Any negative size would mend a reshape, for the wrong reason.
    if not editor.is_of_counts(node):
        yield editor.around(node, "(-{})", kinds.SIGN)
    if not text.startswith("np.") and text not in scope.arrays:
        yield from (editor.around(node, each, kinds.UNPACKING) for each in ("{}[0]", "{}[1]"))
    if is_whole and text in scope.arrays:
        yield editor.around(
            node, "np.copy({})", kinds.SHARED, is_addition=not _is_stored(editor, node)
        )
    if not editor.with_additions:
        return
    added = []
    is_reshaped = is_whole or (text in scope.sequences and not editor.is_indexed(node))
    if is_reshaped:
        added += [("np.array({}, dtype=float)", kinds.CONVERSION)]
    # A count may be a size, and nothing could stop the making of a list of e**20 items.
    steps = ["np.sqrt"] if editor.is_of_counts(node) else [*scope.functions, *_STEPS]
    added += [(step + "({})", kinds.MISSING_STEP) for step in steps]
    added += [("({} ** 2)", kinds.MISSING_STEP), ("(1 - {})", kinds.MISSING_TERM)]
    if isinstance(node, ast.Name) and text not in (*scope.arrays, *scope.numbers):
        added += [(f"{{}}[{each!r}]", kinds.UNPACKING) for each in scope.texts]
    if is_whole or not isinstance(node, ast.Name):
        added += _terms_and_factors(scope, text)
    if is_reshaped:
        added += [(shape, kinds.SHAPE) for shape in _SHAPES]
    yield from (editor.around(node, each, kind, is_addition=True) for each, kind in added)


def _is_stored(editor: Editor, node: ast.expr) -> bool:
    """As in `up = x`, which gives the array a second name."""
    return editor.cell.bytes[: editor.cell.span(node)[0]].endswith((b" = ", b": "))


def _terms_and_factors(scope: Scope, text: str) -> Iterator[tuple[str, kinds.Kind]]:
    sizes = [f"{each}.shape[1]" for each in scope.arrays[:2]]
    for each in (*scope.numbers, "2", *sizes, *map(repr, scope.constants)):
        yield from ((f"({{}} {sign} {each})", kinds.MISSING_FACTOR) for sign in "/*")
    for each in (*scope.arrays, *scope.numbers, *scope.entries):
        if each != text:
            yield from ((f"({{}} {sign} {each})", kinds.MISSING_TERM) for sign in "+-")
    yield from ((f"({{}} * {each})", kinds.MISSING_FACTOR) for each in scope.arrays)
    yield from ((f"({{}} * (1 - {each}))", kinds.MISSING_FACTOR) for each in scope.arrays)
