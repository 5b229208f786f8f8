"""Small mechanical changes to a solution, each with words for the slip that it stands for."""

import ast
import copy
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

from purrceptron.build.markers import regions
from purrceptron.selfcheck.locate.edits.confusions import SIGNS

Change = tuple[str, str, ast.AST]  # the id of the slip, the words for it, the new node


@dataclass(frozen=True)
class Mutant:
    id: str
    slip: str
    source: str


_OPERATOR = {sign: kind for kind, sign in SIGNS.items()}
# Apart from the search's own tables, so that a gap in those is not a gap here too.
_CONFUSED = {
    "+": "- *",
    "-": "+",
    "*": "/ + @",
    "/": "* //",
    "@": "*",
    "**": "*",
    "%": "//",
    "<": "> <=",
    "<=": "> <",
    ">": "< >=",
    ">=": "< >",
    "==": "!=",
    "!=": "==",
}
_NEIGHBOURS = [
    {"sum", "mean"},
    {"log", "log2", "log10", "exp"},
    {"max", "min"},
    {"maximum", "minimum"},
    {"argmax", "argmin"},
    {"std", "var"},
    {"zeros", "ones"},
    {"randn", "rand"},
    {"relu", "sigmoid"},
    {"relu_backward", "sigmoid_backward"},
]


def mutants(solution: str) -> Iterator[Mutant]:
    """Every single change to the lines that the student writes."""
    written = {number + 1 for region in regions(solution) for number in region.lines}
    tree = ast.parse(solution)
    names = {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
    names |= {n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and type(n.ctx) is ast.Store}
    for node, put, place in list(_places(tree, "")):
        if getattr(node, "lineno", 0) in written:
            for mistake, slip, new in _changes(node, sorted(names)):
                put.set(new)
                source = ast.unparse(ast.fix_missing_locations(tree))
                put.set(node)
                yield Mutant(mistake, slip + place, source)


@dataclass(frozen=True)
class _Slot:
    parent: ast.AST
    field: str
    index: int | None

    def set(self, node: ast.AST) -> None:
        if self.index is None:
            setattr(self.parent, self.field, node)
        else:
            getattr(self.parent, self.field)[self.index] = node


def _places(parent: ast.AST, place: str) -> Iterator[tuple[ast.AST, _Slot, str]]:
    for field, value in ast.iter_fields(parent):
        for index, node in enumerate(value) if isinstance(value, list) else [(None, value)]:
            if isinstance(node, ast.AST):
                here = _place(node) if isinstance(node, ast.stmt) else place
                yield node, _Slot(parent, field, index), here
                if not _is_negative_number(node):
                    yield from _places(node, here)


def _is_negative_number(node: ast.AST) -> bool:
    return isinstance(node, ast.UnaryOp) and bool(re.fullmatch(r"-[\d.]+", ast.unparse(node)))


def _place(node: ast.stmt) -> str:
    if isinstance(node, ast.Assign | ast.AugAssign):
        target = node.targets[0] if isinstance(node, ast.Assign) else node.target
        return f", on the way to `{ast.unparse(target).strip('()')}`"
    return ", in the range of a loop" if isinstance(node, ast.For) else ""


def _changes(node: ast.AST, names: list[str]) -> Iterator[Change]:
    if isinstance(node, ast.BinOp | ast.AugAssign | ast.Compare):
        yield from _operators(node)
    if isinstance(node, ast.BinOp):
        yield from _operands(node)
    elif isinstance(node, ast.AugAssign):
        yield (
            "overwritten",
            "the value overwritten, not updated",
            ast.Assign([node.target], node.value),
        )
    elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        yield "sign-dropped", "a minus sign left out", node.operand
        if _is_negative_number(node):
            yield from _constants(ast.literal_eval(node))
    elif isinstance(node, ast.Constant):
        yield from _constants(node.value)
    elif isinstance(node, ast.Call):
        yield from _calls(node)
    elif isinstance(node, ast.Attribute) and node.attr == "T":
        yield "transpose-dropped", "a transpose left out", node.value
    elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and node.id in names:
        yield "extra-transpose", f"`{node.id}` transposed", ast.Attribute(node, "T")
        for name in names:
            if name != node.id:
                yield "wrong-variable", f"`{name}` where `{node.id}` belongs", ast.Name(name)


def _operators(node: ast.BinOp | ast.AugAssign | ast.Compare) -> Iterator[Change]:
    sign = SIGNS.get(type(node.ops[0] if isinstance(node, ast.Compare) else node.op), "")
    for other in _CONFUSED.get(sign, "").split():
        new, operator = copy.copy(node), _OPERATOR[other]()
        vars(new).update({"op": operator, "ops": [operator]})
        yield "wrong-operator", f"`{other}` where `{sign}` belongs", new


def _operands(node: ast.BinOp) -> Iterator[Change]:
    left, right, sign = node.left, node.right, SIGNS.get(type(node.op), "")
    for kept, lost in ((left, right), (right, left)):
        what = "a term" if sign in "+-" else "a factor"
        if isinstance(lost, ast.Name | ast.Constant):
            text = ast.unparse(lost)
            what = f"`{text} {sign}`" if lost is left else f"`{sign} {text}`"
        yield "part-left-out", f"{what} left out", kept
    if sign in ("-", "/", "@", "**"):
        yield "wrong-order", f"the two sides of a `{sign}` swapped", ast.BinOp(right, node.op, left)
    if sign not in "+":
        if isinstance(right, ast.BinOp):
            inner = ast.BinOp(left, node.op, right.left)
            yield "brackets", "a pair of brackets missing", ast.BinOp(inner, right.op, right.right)
        if isinstance(left, ast.BinOp) and sign != "-":
            inner = ast.BinOp(left.right, node.op, right)
            yield "brackets", "a pair of brackets missing", ast.BinOp(left.left, left.op, inner)


def _constants(value: object) -> Iterator[Change]:
    others: list[bool | int | float | str] = []
    if isinstance(value, bool):
        others = [not value]
    elif isinstance(value, int):
        others = [value + 1, value - 1]
    elif isinstance(value, float):
        others = [value * 10, value / 10, value * 2, 0]
    elif isinstance(value, str):
        others = [*_neighbours(value)]
    for other in others:
        yield "wrong-constant", f"`{other!r}` where `{value!r}` belongs", ast.Constant(other)


def _neighbours(name: str) -> list[str]:
    return sorted(other for group in _NEIGHBOURS if name in group for other in group - {name})


def _calls(node: ast.Call) -> Iterator[Change]:
    name = ast.unparse(node.func).rpartition(".")[2]
    for other in _neighbours(name):
        owner = node.func.value if isinstance(node.func, ast.Attribute) else None
        function = ast.Attribute(owner, other) if owner else ast.Name(other)
        new = ast.Call(function, node.args, node.keywords)
        yield "wrong-function", f"`{other}` where `{name}` belongs", new
    if len(node.args) == 1 and name.isidentifier():
        yield "step-left-out", f"`{name}` left out", node.args[0]
    for first, second in itertools.combinations(range(len(node.args)), 2):
        args = list(node.args)
        args[first], args[second] = args[second], args[first]
        swapped = ast.Call(node.func, args, node.keywords)
        yield "arguments-swapped", f"two arguments of `{name}` swapped", swapped
    for keyword in node.keywords:
        rest = [each for each in node.keywords if each is not keyword]
        yield "option-left-out", f"`{keyword.arg}` left out", ast.Call(node.func, node.args, rest)
    if name == "range":
        for index, bound in enumerate(node.args[:2]):
            for operator, word in ((ast.Add(), "high"), (ast.Sub(), "low")):
                args = list(node.args)
                args[index] = ast.BinOp(bound, operator, ast.Constant(1))
                yield "off-by-one", f"a bound one too {word}", ast.Call(node.func, args, [])
        if len(node.args) == 1:
            late = ast.Call(node.func, [ast.Constant(1), *node.args], [])
            yield "off-by-one", "the first pass left out", late
