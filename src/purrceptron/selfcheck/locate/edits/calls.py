"""Single edits of a call: its function, its arguments and its options."""

import ast
import itertools
from collections.abc import Iterator

from purrceptron.selfcheck.locate.edits import kinds
from purrceptron.selfcheck.locate.edits.confusions import NEIGHBOURS
from purrceptron.selfcheck.locate.edits.editor import Edit, Editor
from purrceptron.selfcheck.locate.edits.scope import Scope

_OPTIONS = ("axis=0", "axis=1", "keepdims=True", "axis=0, keepdims=True", "axis=1, keepdims=True")


def call_edits(editor: Editor, node: ast.Call) -> Iterator[Edit]:
    function = editor.cell.text(node.func)
    for other in _other_functions(editor.scope, function):
        if other != function:
            yield editor.put(node.func, other, kinds.FUNCTION)
    yield from editor.swaps(node, node.args)
    match node:
        case ast.Call(ast.Attribute(left, "dot"), [right]):
            swapped = f"{editor.operand(right)}.dot({editor.cell.text(left)})"
            yield editor.put(node, swapped, kinds.ORDER)
        case ast.Call(ast.Attribute(value, "astype"), [ast.Name("int")]):
            yield editor.put(
                value, f"np.round({editor.cell.text(value)})", kinds.TRUNCATED, "astype(int)"
            )
        case ast.Call(ast.Attribute(ast.Name(name), "copy"), []) | ast.Call(
            ast.Name("dict"), [ast.Name(name)]
        ) if name in editor.scope.dictionaries:
            copied = f"{{key: np.copy(array) for key, array in {name}.items()}}"
            yield editor.put(node, copied, kinds.SHALLOW)
        case ast.Call(ast.Name("int"), [value]):
            yield editor.put(value, f"np.round({editor.cell.text(value)})", kinds.TRUNCATED, "int")
    arguments = [editor.cell.text(each) for each in (*node.args, *node.keywords)]
    if function == "range":
        yield from _ranges(editor, node, arguments)
        return
    if function.endswith(("_like", ".copy", ".array")):
        yield editor.put(node, f"np.array({editor.cell.text(node)}, float)", kinds.CONVERSION)
    for setting in (each for each in node.args if editor.cell.text(each) in editor.scope.numbers):
        yield editor.put(setting, "1", kinds.NOT_FIXED)
    yield from _without_the_call(editor, node, arguments)
    for given, kind, old in _other_arguments(editor, node, arguments):
        yield editor.put(node, f"{function}({', '.join(given)})", kind, old or function)
    for keyword in (each for each in node.keywords if each.arg == "axis"):
        yield from _outside_the_total(editor, node)
        yield from (editor.put(keyword, f"axis={axis}", kinds.AXIS) for axis in (0, 1, -1))


def _outside_the_total(editor: Editor, node: ast.Call) -> Iterator[Edit]:
    """A term that is added to each entry, and should be added to their total."""
    match node.args:
        case [ast.BinOp(left, ast.Add(), right) as whole]:
            text = editor.cell.text
            total = text(node).replace(text(whole), text(left), 1)
            yield editor.put(node, f"({total} + {editor.operand(right)})", kinds.BRACKETS)


def _other_functions(scope: Scope, function: str) -> list[str]:
    if function in scope.functions:
        return scope.functions
    owner, dot, name = function.rpartition(".")
    others = [each for group in NEIGHBOURS if name in group for each in sorted(group)]
    if owner in ("", "math"):
        return [f"np.{each}" for each in (name, *others)]
    generators = scope.variables if owner == "np.random" else []
    return [owner + dot + each for each in others] + [f"{each}.{name}" for each in generators]


def _ranges(editor: Editor, node: ast.Call, arguments: list[str]) -> Iterator[Edit]:
    yield editor.put(node, f"reversed({editor.cell.text(node)})", kinds.DIRECTION)
    match arguments:
        case [start, stop]:
            yield editor.put(node, f"range({start}, {stop}, -1)", kinds.DIRECTION)
        case [stop]:
            yield editor.put(node, f"range(1, {stop})", kinds.INDEX)
            yield editor.put(node, f"range(1, {stop} + 1)", kinds.INDEX)


def _without_the_call(editor: Editor, node: ast.Call, arguments: list[str]) -> Iterator[Edit]:
    function = editor.cell.text(node.func)
    owner, _, name = function.rpartition(".")
    is_known = owner.startswith("np") or function in editor.scope.functions
    if len(arguments) == 1 and not is_known:
        yield editor.put(node, f"{function}[{arguments[0]}]", kinds.CALLED, function)
        yield editor.put(node, f"({function} * ({arguments[0]}))", kinds.NO_STAR, function)
    if node.args:
        yield editor.put(node, editor.operand(node.args[0]), kinds.EXTRA_PART, function)
    if isinstance(node.func, ast.Attribute) and owner != "np":
        whole = editor.operand(node.func.value)
        yield editor.put(node, whole, kinds.EXTRA_PART, f".{name}")
        if name == "reshape":
            yield editor.put(node, f"{whole}.T", kinds.RESHAPED, ".reshape")


def _other_arguments(
    editor: Editor, node: ast.Call, arguments: list[str]
) -> Iterator[tuple[list[str], kinds.Kind, str]]:
    """With the text to quote, where that is not the function's name."""
    for index in range(1, len(arguments)):
        yield arguments[:index] + arguments[index + 1 :], kinds.EXTRA_PART, arguments[index]
    if (count := len(node.args)) > 1:
        yield [f"({', '.join(arguments[:count])})", *arguments[count:]], kinds.GROUPING, ""
    if node.args and isinstance(node.args[0], ast.Tuple):
        yield [f"*{editor.operand(node.args[0])}", *arguments[1:]], kinds.GROUPING, ""
    if editor.cell.text(node.func) in editor.scope.functions:
        yield from ((each, kinds.NO_ARGUMENT, "") for each in _with_more(editor.scope, arguments))
    else:
        yield from (([*arguments, each], kinds.NO_OPTION, "") for each in _OPTIONS)


def _with_more(scope: Scope, arguments: list[str]) -> Iterator[list[str]]:
    unused = [each for each in scope.variables if each not in arguments]
    settings = [each for each in unused if each in scope.numbers]
    yield from ([*arguments, *pair] for pair in itertools.permutations(settings[:4], 2))
    yield from ([*arguments, f"{each}={each}"] for each in settings)
    words = [repr(each) for each in scope.texts if each.isalpha()]
    for at in range(len(arguments), -1, -1):
        yield from ([*arguments[:at], more, *arguments[at:]] for more in (*unused, *words))
