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


def additions(editor: Editor, node: ast.expr, is_whole: bool) -> Iterator[Edit]:
    text, scope = editor.operand(node), editor.scope
    yield editor.put(node, f"{text}.T", kinds.NO_TRANSPOSE)
    yield editor.put(node, f"(-{text})", kinds.SIGN)
    if not text.startswith("np.") and text not in scope.arrays:
        yield from (editor.put(node, f"{text}[{index}]", kinds.UNPACKING) for index in (0, 1))
    added = [(f"{step}({text})", kinds.MISSING_STEP) for step in (*scope.functions, *_STEPS)]
    added += [(f"({text} ** 2)", kinds.MISSING_STEP), (f"(1 - {text})", kinds.MISSING_TERM)]
    if isinstance(node, ast.Name):
        added += [(f"{text}[{each!r}]", kinds.UNPACKING) for each in scope.texts]
    if is_whole or not isinstance(node, ast.Name):
        added += _terms_and_factors(scope, text)
    is_indexed = editor.cell.bytes.startswith(b"[", editor.cell.span(node)[1])
    if is_whole or (text in scope.sequences and not is_indexed):
        added.insert(0, (f"np.array({text}, dtype=float)", kinds.CONVERSION))
        added += [(shape.format(text), kinds.SHAPE) for shape in _SHAPES]
    if is_whole and text in scope.arrays:
        added.insert(0, (f"np.copy({text})", kinds.SHARED))
    yield from (editor.put(node, new, kind, is_addition=True) for new, kind in added)


def _terms_and_factors(scope: Scope, text: str) -> Iterator[tuple[str, kinds.Kind]]:
    sizes = [f"{each}.shape[1]" for each in scope.arrays[:2]]
    for each in (*scope.numbers, "2", *sizes, *map(repr, scope.constants)):
        yield from ((f"({text} {sign} {each})", kinds.MISSING_FACTOR) for sign in "/*")
    for each in (*scope.arrays, *scope.numbers, *scope.entries):
        if each != text:
            yield from ((f"({text} {sign} {each})", kinds.MISSING_TERM) for sign in "+-")
    yield from ((f"({text} * {each})", kinds.MISSING_FACTOR) for each in scope.arrays)
    yield from ((f"({text} * (1 - {each}))", kinds.MISSING_FACTOR) for each in scope.arrays)
