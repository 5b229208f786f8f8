"""Single edits of an expression, and of all that is inside it."""

import ast
import re
import string
from collections.abc import Iterator

from purrceptron.selfcheck.locate.edits import kinds
from purrceptron.selfcheck.locate.edits.additions import additions, bounds
from purrceptron.selfcheck.locate.edits.calls import call_edits
from purrceptron.selfcheck.locate.edits.confusions import CONFUSED, SIGNS
from purrceptron.selfcheck.locate.edits.editor import Edit, Editor

_VALUES = (ast.Name, ast.Subscript, ast.BinOp, ast.Call, ast.Attribute, ast.Compare, ast.UnaryOp)
_SIZE = re.compile(r"len\(\w+\)|\w+\.(size|shape\[-?\d\])")
# What follows an operator and makes it do nothing. Taking it away has words of its own.
_NEUTRAL = {"+": "0", "-": "0", "*": "1", "/": "1", "**": "1"}


def expression_edits(
    editor: Editor, node: ast.expr, is_whole: bool = True, is_index: bool = False
) -> Iterator[Edit]:
    """`is_whole` where nothing is computed from the node."""
    yield from _of_its_kind(editor, node, is_index)
    if isinstance(node, _VALUES) and not isinstance(getattr(node, "ctx", None), ast.Store):
        yield from bounds(editor, node) if is_index else additions(editor, node, is_whole)
    for child, as_whole, as_index in _inside(node, is_whole, is_index):
        yield from expression_edits(editor, child, as_whole, as_index)


def _of_its_kind(editor: Editor, node: ast.expr, is_index: bool) -> Iterator[Edit]:
    put, operand, text = editor.put, editor.operand, editor.cell.text
    if _SIZE.fullmatch(text(node)):
        yield from (put(node, each, kinds.SIZE) for each in _sizes(editor) if each != text(node))
        yield editor.around(node, "({} // 2)", kinds.MISSING_FACTOR)
    match node:
        case ast.BinOp():
            yield from _arithmetic(editor, node)
        case ast.Compare(left, [operator], [right]):
            yield from _operators(editor, node, left, operator, right)
        case ast.UnaryOp(ast.USub(), negated):
            yield put(node, operand(negated), kinds.SIGN)
            if isinstance(negated, ast.Call) and len(negated.args) == 1:
                moved = f"{operand(negated.func)}(-{operand(negated.args[0])})"
                yield put(node, moved, kinds.BRACKETS)
        case ast.Constant(str()) | ast.JoinedStr():
            yield from _texts(editor, node)
        case ast.Constant(bool(value)):
            yield put(node, str(not value), kinds.NUMBER)
        case ast.Constant(int(value) | float(value)):
            yield from _numbers(editor, node, value, is_index)
        case ast.Call():
            yield from call_edits(editor, node)
        case ast.Attribute():
            yield from _attributes(editor, node)
        case ast.Name():
            yield from _names(editor, node, is_index)
        case ast.Tuple([only]):
            yield put(node, operand(only), kinds.COMMA, text(only))
        case ast.List([only]):
            yield put(node, operand(only), kinds.BOXED)
        case ast.Tuple(items) | ast.List(items) | ast.Dict(_, items):
            yield from editor.swaps(node, items)
        case ast.Subscript():
            yield from _subscripts(editor, node)
        case ast.Slice():
            yield from _slices(editor, node)
        case ast.DictComp(generators=[first]) | ast.ListComp(generators=[first]):
            yield from without_items(editor, first)
        case ast.IfExp(_, body, orelse):
            yield from editor.swaps(node, [body, orelse])


def without_items(editor: Editor, loop: ast.For | ast.comprehension) -> Iterator[Edit]:
    if isinstance(loop.target, ast.Tuple):
        yield editor.put(loop.iter, f"{editor.operand(loop.iter)}.items()", kinds.NO_ITEMS)


def _sizes(editor: Editor) -> list[str]:
    return [f"{array}.shape[{axis}]" for array in editor.scope.arrays for axis in (1, 0)]


def _subscripts(editor: Editor, node: ast.Subscript) -> Iterator[Edit]:
    whole = editor.operand(node.value)
    index = editor.cell.text(node).removeprefix(whole)
    if isinstance(node.ctx, ast.Load):
        yield editor.put(node, whole, kinds.EXTRA_PART, index)
    if isinstance(call := node.value, ast.Call) and call.args:
        function = editor.cell.text(call.func)
        yield editor.put(node, editor.operand(call.args[0]), kinds.EXTRA_PART, function)
    if whole in editor.scope.arrays:
        yield editor.put(node, f"{whole}[:, {index[1:]}", kinds.WRONG_INDEXED)
        if index.startswith("[:,"):
            yield editor.put(node, f"{whole}[{index[3:]}", kinds.WRONG_INDEXED)
        if isinstance(node.slice, ast.Constant):
            yield editor.put(node, f"{whole}.shape{index}", kinds.NO_SHAPE)


def _slices(editor: Editor, node: ast.Slice) -> Iterator[Edit]:
    """Those that it has are edited as any index is."""
    text = editor.cell.text(node)
    if node.lower is None and text != ":":
        yield editor.put(node, f"1{text}", kinds.INDEX)
    if node.step is None and "," not in text:
        yield editor.put(node, f"{text}:-1", kinds.INDEX, is_addition=text == ":")


def _attributes(editor: Editor, node: ast.Attribute) -> Iterator[Edit]:
    owner = editor.operand(node.value)
    if node.attr == "T":
        yield editor.put(node, owner, kinds.TRANSPOSE, editor.cell.text(node.value))
        return
    yield editor.put(node, f"{owner}.{node.attr}()", kinds.NOT_CALLED)
    if isinstance(node.value, ast.Subscript):
        whole = editor.operand(node.value.value)
        yield editor.put(node, f"{whole}.{node.attr}{owner.removeprefix(whole)}", kinds.EARLY_INDEX)
    if owner == "self":
        yield editor.put(node, f"self.{node.attr}_", kinds.ATTRIBUTE)
        yield from (editor.put(node, each, kinds.VARIABLE) for each in editor.scope.variables)


def _names(editor: Editor, node: ast.Name, is_index: bool) -> Iterator[Edit]:
    put, scope, name = editor.put, editor.scope, node.id
    if isinstance(node.ctx, ast.Store):
        yield from (put(node, each, kinds.TARGET) for each in scope.names if each != name)
        return
    others = scope.in_place_of(name)
    yield from (editor.around(node, each, kinds.VARIABLE) for each in others)
    if is_index:
        yield put(node, repr(name), kinds.QUOTES)
        for prefix in string.ascii_lowercase if name in scope.keys else "":
            yield put(node, f"{prefix!r} + {name}", kinds.TEXT, f"`{name}`")
    elif name in scope.functions:
        yield put(node, repr(name), kinds.QUOTES)
    elif name in scope.indices:
        yield from (put(node, f"{each}[{name}]", kinds.POSITION) for each in scope.sequences)
    elif name in scope.sequences and not editor.is_indexed(node):
        yield from (put(node, f"{name}[{each}]", kinds.NO_INDEX) for each in scope.indices)


def _operators(
    editor: Editor, node: ast.expr, left: ast.expr, operator: ast.AST, right: ast.expr
) -> Iterator[Edit]:
    sign, first, second = SIGNS.get(type(operator), ""), editor.operand(left), editor.operand(right)
    for other in CONFUSED.get(sign, "").split():
        may_be_vast = other == "**" and editor.is_of_counts(left) and editor.is_of_counts(right)
        if second != _NEUTRAL.get(other) and not may_be_vast:
            yield editor.put(node, f"({first} {other} {second})", kinds.OPERATOR, sign)


def _arithmetic(editor: Editor, node: ast.BinOp) -> Iterator[Edit]:
    left, right = editor.operand(node.left), editor.operand(node.right)
    sign = SIGNS.get(type(node.op), "")
    yield from _operators(editor, node, node.left, node.op, node.right)
    masks = [each.partition("[")[0] in editor.scope.masks for each in (left, right)]
    if sign == "+" and all(masks):
        yield editor.put(node, f"({left}.astype(int) + {right})", kinds.BOOLEANS)
    match node:
        case ast.BinOp(_, ast.Mult(), ast.BinOp(first, ast.Add() | ast.Sub() as inner, second)):
            scaled = f"{SIGNS[type(inner)]} {left} * {editor.operand(second)}"
            yield editor.put(node, f"({editor.operand(first)} {scaled})", kinds.BRACKETS)
    if sign == "//" and editor.is_of_counts(node.right):
        yield editor.put(node, f"(({left} + {right} - 1) // {right})", kinds.ROUNDED_DOWN)
    if sign in ("-", "/", "@", "**"):
        yield editor.put(node, f"({right} {sign} {left})", kinds.ORDER)
    yield editor.put(node, left, kinds.EXTRA_PART, f"{sign} {right}")
    yield editor.put(node, right, kinds.EXTRA_PART, f"{left} {sign}")


def _numbers(editor: Editor, node: ast.expr, value: float, is_index: bool) -> Iterator[Edit]:
    others = [value + 1, value - 1, 0, -1]
    if not is_index:
        others[2:] = [-value, 0, 1, 2, 0.5, value * 10, value / 10, *editor.scope.constants]
    # Another number in `1 / n` would only make up for a wrong `n`.
    if value == 1 and editor.cell.bytes[editor.cell.span(node)[1] :].lstrip().startswith(b"/"):
        others = [-1]
    before = editor.cell.bytes[: editor.cell.span(node)[0]].rstrip()
    neutral = _NEUTRAL.get(before[-1:].decode(errors="replace"))
    for other in dict.fromkeys(others):
        if other != value and (f"{other:g}" != neutral or not value):
            yield editor.put(node, f"({other!r})", kinds.INDEX if is_index else kinds.NUMBER)
    sizes = [] if is_index and value in (0, 1) else _sizes(editor)
    for name in (*editor.scope.numbers, *sizes):
        yield editor.put(node, name, kinds.FIXED_NUMBER)


def _texts(editor: Editor, node: ast.expr) -> Iterator[Edit]:
    text, scope = editor.cell.text(node), editor.scope
    others: list[str] = []
    if isinstance(node, ast.Constant):
        others += map(repr, scope.texts)
        if "{" in text:
            yield editor.put(node, f"f{text}", kinds.NO_F)
    else:
        for field in re.finditer(r"\{([^{}]*)\}", text):
            inside = [f"{field[1]} - 1", f"{field[1]} + 1", *scope.numbers]
            others += [f"{text[: field.start(1)]}{each}{text[field.end(1) :]}" for each in inside]
        stems = sorted({re.sub(r"\d+$", "", each) for each in scope.texts})
        others += [
            re.sub(r"""(?<=["'])\w*(?=\{)""", stem, text, count=1)
            for stem in stems
            if stem.isidentifier()
        ]
    yield from (editor.put(node, each, kinds.TEXT, f"`{text}`") for each in others if each != text)


def _inside(
    node: ast.expr, is_whole: bool, is_index: bool
) -> Iterator[tuple[ast.expr, bool, bool]]:
    """Each expression in it, with whether that is a whole value and whether it is an index."""
    match node:
        case ast.JoinedStr():
            return  # Python 3.11 does not say where its parts are
        case ast.Call(function, args, keywords):
            called = getattr(function, "id", getattr(function, "attr", ""))
            # Sizes count as indices: any negative one would mend a reshape, for the wrong reason.
            is_index = called in ("range", "str", "reshape")
            if ast.unparse(function) == "np.reshape":
                yield from ((each, True, False) for each in args[:1])
                args = args[1:]
            libraries = ("np", "math", "np.random")
            if isinstance(function, ast.Attribute) and ast.unparse(function.value) not in libraries:
                yield function.value, False, False
            yield from ((each, True, is_index) for each in args)
            yield from ((each.value, True, False) for each in keywords if each.arg != "axis")
        case ast.Subscript(value, index):
            yield value, False, False
            yield index, False, True
        case _:
            holds = isinstance(node, ast.Tuple | ast.List | ast.Dict)
            for child in ast.iter_child_nodes(node):
                is_clause = isinstance(child, ast.comprehension)
                for part in ast.iter_child_nodes(child) if is_clause else [child]:
                    if isinstance(part, ast.expr):
                        yield part, is_whole and holds, is_index
