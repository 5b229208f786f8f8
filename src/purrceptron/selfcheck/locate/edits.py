"""Single edits of an expression: the small slips that beginners make, undone."""

import ast
import itertools
import re
import string
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from purrceptron.selfcheck.locate import kinds
from purrceptron.selfcheck.locate.cell import Cell, names_in
from purrceptron.selfcheck.locate.kinds import Kind

SIGNS: dict[type[ast.AST], str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.MatMult: "@",
    ast.Pow: "**",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.BitXor: "^",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
}
CONFUSED = {
    "+": "- *",
    "-": "+ * /",
    "*": "/ + - @ **",
    "/": "* // -",
    "@": "*",
    "**": "*",
    "//": "/ %",
    "%": "// /",
    "^": "**",
    "==": "!= >",
    "!=": "==",
    "<": "> <= ==",
    "<=": "> < >=",
    ">": "< >= ==",
    ">=": "< > <=",
}
NEIGHBOURS = [
    {"sum", "mean"},
    {"log", "log2", "log10", "exp"},
    {"max", "min", "argmax", "argmin"},
    {"max", "maximum", "minimum"},
    {"std", "var", "mean", "median"},
    {"zeros", "ones", "empty"},
    {"zeros_like", "ones_like"},
    {"randn", "rand"},
    {"dot", "multiply", "outer"},
    {"matmul", "multiply"},
    {"abs", "square", "sqrt"},
    {"append", "extend"},
    {"round", "floor", "ceil"},
]
_STEPS = ("np.sum", "np.mean", "np.exp", "np.log", "np.sqrt", "np.abs")
_SHAPES = ("np.ravel({})", "np.reshape({}, (-1, 1))", "np.reshape({}, (1, -1))")
_OPTIONS = ("axis=0", "axis=1", "keepdims=True", "axis=0, keepdims=True", "axis=1, keepdims=True")


class Edit(NamedTuple):
    start: int
    end: int
    text: str
    kind: Kind
    old: str  # what the message quotes
    is_addition: bool = False  # there are many of those, so they are tried last


@dataclass(frozen=True)
class Scope:
    """What an edit may use at one statement."""

    variables: list[str]
    names: list[str]  # those, and any that the cell reads and never sets
    numbers: list[str]  # those of them that are single numbers
    arrays: list[str]
    sequences: list[str]  # arrays, lists and tuples
    indices: list[str]  # the variables of loops
    functions: list[str]  # the notebook's
    texts: list[str]
    keys: list[str]  # the variables that hold a text
    constants: list[float]  # those in the cell, its docstring too


class Editor:
    def __init__(self, cell: Cell, scope: Scope) -> None:
        self.cell, self.scope = cell, scope

    def edits(
        self, node: ast.expr, is_whole: bool = True, is_index: bool = False
    ) -> Iterator[Edit]:
        """Of the node and of all inside it. `is_whole` where nothing is computed from it."""
        yield from self._of_its_kind(node, is_index)
        if isinstance(
            node,
            ast.Name
            | ast.Subscript
            | ast.BinOp
            | ast.Call
            | ast.Attribute
            | ast.Compare
            | ast.UnaryOp,
        ):
            is_read = not isinstance(getattr(node, "ctx", None), ast.Store)
            if is_read:
                yield from self._bounds(node) if is_index else self._additions(node, is_whole)
        for child, as_whole, as_index in _inside(node, is_whole, is_index):
            yield from self.edits(child, as_whole, as_index)

    def put(
        self, node: ast.AST, text: str, kind: Kind, old: str = "", is_addition: bool = False
    ) -> Edit:
        return Edit(*self.cell.span(node), text, kind, old or self.cell.text(node), is_addition)

    def _text(self, node: ast.AST) -> str:
        """Ready to stand inside any expression."""
        text = self.cell.text(node)
        is_atom = isinstance(
            node,
            ast.Name
            | ast.Constant
            | ast.Call
            | ast.Subscript
            | ast.Attribute
            | ast.Starred
            | ast.Slice,
        )
        return text if is_atom else f"({text})"

    def _of_its_kind(self, node: ast.expr, is_index: bool) -> Iterator[Edit]:
        if re.fullmatch(r"len\(\w+\)|\w+\.(size|shape\[-?\d\])", text := self.cell.text(node)):
            sizes = (f"{a}.shape[{axis}]" for a in self.scope.arrays for axis in (1, 0))
            yield from (self.put(node, each, kinds.SIZE) for each in sizes if each != text)
        match node:
            case ast.BinOp():
                yield from self._arithmetic(node)
            case ast.Compare(left, [operator], [right]):
                yield from self._operators(node, left, operator, right)
            case ast.UnaryOp(ast.USub(), operand):
                yield self.put(node, self._text(operand), kinds.SIGN)
                if isinstance(operand, ast.Call) and len(operand.args) == 1:
                    moved = f"{self._text(operand.func)}(-{self._text(operand.args[0])})"
                    yield self.put(node, moved, kinds.BRACKETS)
            case ast.Constant(str()) | ast.JoinedStr():
                yield from self._texts(node)
            case ast.Constant(bool(value)):
                yield self.put(node, str(not value), kinds.NUMBER)
            case ast.Constant(int(value) | float(value)):
                yield from self._numbers(node, value, is_index)
            case ast.Call():
                yield from self._calls(node)
            case ast.Attribute(value, "T"):
                yield self.put(node, self._text(value), kinds.TRANSPOSE, self.cell.text(value))
            case ast.Attribute(value, attribute):
                owner = self._text(value)
                yield self.put(node, f"{owner}.{attribute}()", kinds.NOT_CALLED)
                if owner == "self":
                    yield self.put(node, f"self.{attribute}_", kinds.ATTRIBUTE)
                    yield from (self.put(node, n, kinds.VARIABLE) for n in self.scope.variables)
            case ast.Name(name, context):
                kind = kinds.TARGET if isinstance(context, ast.Store) else kinds.VARIABLE
                names = self.scope.variables if kind is kinds.VARIABLE else self.scope.names
                yield from (self.put(node, each, kind) for each in names if each != name)
                if kind is kinds.VARIABLE:
                    yield from self._lookups(node, name, is_index)
            case ast.Tuple([only]):
                yield self.put(node, self._text(only), kinds.COMMA, self.cell.text(only))
            case ast.Tuple(items) | ast.List(items):
                yield from self._swaps(node, items)
            case ast.Dict(_, values):
                yield from self._swaps(node, values)
            case ast.Subscript(value, _, ast.Load()):
                whole = self._text(value)
                yield self.put(
                    node, whole, kinds.EXTRA_PART, self.cell.text(node).removeprefix(whole)
                )
            case ast.IfExp(_, body, orelse):
                yield from self._swaps(node, [body, orelse])

    def _lookups(self, node: ast.expr, name: str, is_index: bool) -> Iterator[Edit]:
        scope = self.scope
        if is_index:
            yield self.put(node, repr(name), kinds.QUOTES)
            for prefix in (each for each in string.ascii_lowercase if name in scope.keys):
                yield self.put(node, f"{prefix!r} + {name}", kinds.TEXT, f"`{name}`")
        elif name in scope.functions:
            yield self.put(node, repr(name), kinds.QUOTES)
        elif name in scope.indices:
            yield from (
                self.put(node, f"{each}[{name}]", kinds.POSITION) for each in scope.sequences
            )
        elif name in scope.sequences:
            yield from (self.put(node, f"{name}[{each}]", kinds.NO_INDEX) for each in scope.indices)

    def _operators(
        self, node: ast.expr, left: ast.expr, op: ast.AST, right: ast.expr
    ) -> Iterator[Edit]:
        sign = SIGNS.get(type(op), "")
        for other in CONFUSED.get(sign, "").split():
            if other in ("*", "/", "**") and self.cell.text(right) == "1":
                continue  # that only takes the 1 away, which has words of its own
            yield self.put(
                node, f"({self._text(left)} {other} {self._text(right)})", kinds.OPERATOR, sign
            )

    def _arithmetic(self, node: ast.BinOp) -> Iterator[Edit]:
        left, right, sign = (
            self._text(node.left),
            self._text(node.right),
            SIGNS.get(type(node.op), ""),
        )
        yield from self._operators(node, node.left, node.op, node.right)
        if sign in ("-", "/", "@", "**"):
            yield self.put(node, f"({right} {sign} {left})", kinds.ORDER)
        yield self.put(node, left, kinds.EXTRA_PART, f"{sign} {right}")
        yield self.put(node, right, kinds.EXTRA_PART, f"{left} {sign}")

    def _numbers(self, node: ast.expr, value: float, is_index: bool) -> Iterator[Edit]:
        if is_index:
            others = [value + 1, value - 1, 0, -1]
        else:
            others = [
                value + 1,
                value - 1,
                -value,
                0,
                1,
                2,
                0.5,
                value * 10,
                value / 10,
                *self.scope.constants,
            ]
        for other in dict.fromkeys(each for each in others if each != value):
            yield self.put(node, f"({other!r})", kinds.INDEX if is_index else kinds.NUMBER)
        sizes = [f"{array}.shape[{axis}]" for array in self.scope.arrays for axis in (1, 0)]
        for name in (*self.scope.numbers, *([] if is_index and value in (0, 1) else sizes)):
            yield self.put(node, name, kinds.FIXED_NUMBER)

    def _texts(self, node: ast.expr) -> Iterator[Edit]:
        text = self.cell.text(node)
        others = [repr(each) for each in self.scope.texts] if isinstance(node, ast.Constant) else []
        if isinstance(node, ast.Constant):
            others += [f"f{text}"] if "{" in text else []
        else:
            for field in re.finditer(r"\{([^{}]*)\}", text):
                inside = [f"{field[1]} - 1", f"{field[1]} + 1", *self.scope.numbers]
                others += [
                    f"{text[: field.start(1)]}{each}{text[field.end(1) :]}" for each in inside
                ]
            stems = {re.sub(r"\d+$", "", each) for each in self.scope.texts}
            others += [
                re.sub(r"""(?<=["'])\w*(?=\{)""", stem, text, count=1)
                for stem in sorted(stems)
                if stem.isidentifier()
            ]
        yield from (
            self.put(node, each, kinds.TEXT, f"`{text}`") for each in others if each != text
        )

    def _swaps(self, node: ast.AST, items: list[ast.expr]) -> Iterator[Edit]:
        for first, second in itertools.combinations(items[:8], 2):
            (start, first_end), (second_start, end) = self.cell.span(first), self.cell.span(second)
            between = self.cell.bytes[first_end:second_start].decode()
            text = self.cell.text(second) + between + self.cell.text(first)
            yield Edit(start, end, text, kinds.ORDER, self.cell.text(node))

    def _calls(self, node: ast.Call) -> Iterator[Edit]:
        function = self.cell.text(node.func)
        owner, dot, name = function.rpartition(".")
        arguments = [self.cell.text(each) for each in (*node.args, *node.keywords)]

        def called_with(
            given: list[str], kind: Kind, old: str = function, is_addition: bool = False
        ) -> Edit:
            return self.put(node, f"{function}({', '.join(given)})", kind, old, is_addition)

        others = [owner + dot + n for group in NEIGHBOURS if name in group for n in sorted(group)]
        if function in self.scope.functions:
            others = self.scope.functions
        elif owner in ("", "math"):
            others = [f"np.{name}", *(f"np.{each.removeprefix('math.')}" for each in others)]
        elif owner == "np.random":
            others += [f"{variable}.{name}" for variable in self.scope.variables]
        yield from (
            self.put(node.func, each, kinds.FUNCTION) for each in others if each != function
        )
        yield from self._swaps(node, node.args)
        if name == "range":
            yield self.put(node, f"reversed({self.cell.text(node)})", kinds.DIRECTION)
            if len(arguments) == 2:
                yield called_with([*arguments, "-1"], kinds.DIRECTION, self.cell.text(node))
            if len(arguments) == 1:
                yield called_with(["1", *arguments], kinds.INDEX, self.cell.text(node))
                yield called_with(["1", f"{arguments[0]} + 1"], kinds.INDEX, self.cell.text(node))
            return
        if (
            len(arguments) == 1
            and not owner.startswith("np")
            and function not in self.scope.functions
        ):
            yield self.put(node, f"{function}[{arguments[0]}]", kinds.CALLED, function)
            yield self.put(node, f"({function} * ({arguments[0]}))", kinds.NO_STAR, function)
        if node.args:
            yield self.put(node, self._text(node.args[0]), kinds.EXTRA_PART, function)
        if isinstance(node.func, ast.Attribute) and owner != "np":
            yield self.put(node, self._text(node.func.value), kinds.EXTRA_PART, f".{name}")
        for index in range(1, len(arguments)):
            yield called_with(
                arguments[:index] + arguments[index + 1 :], kinds.EXTRA_PART, arguments[index]
            )
        for keyword in (each for each in node.keywords if each.arg == "axis"):
            yield from (self.put(keyword, f"axis={axis}", kinds.AXIS) for axis in (0, 1))
        if len(node.args) > 1:
            count = len(node.args)
            yield called_with(
                [f"({', '.join(arguments[:count])})", *arguments[count:]], kinds.GROUPING
            )
        if node.args and isinstance(node.args[0], ast.Tuple):
            yield called_with([f"*{self._text(node.args[0])}", *arguments[1:]], kinds.GROUPING)
        if function in self.scope.functions:
            yield from (called_with(each, kinds.NO_ARGUMENT) for each in self._with_more(arguments))
        else:
            yield from (called_with([*arguments, each], kinds.NO_OPTION) for each in _OPTIONS)

    def _with_more(self, arguments: list[str]) -> Iterator[list[str]]:
        unused = [each for each in self.scope.variables if each not in arguments]
        words = [repr(each) for each in self.scope.texts if each.isalpha()]
        for more in (*unused, *words):
            yield from (
                [*arguments[:at], more, *arguments[at:]] for at in range(len(arguments), -1, -1)
            )
        settings = [each for each in unused if each in self.scope.numbers]
        yield from ([*arguments, f"{each}={each}"] for each in settings)
        yield from ([*arguments, *pair] for pair in itertools.permutations(settings[:4], 2))

    def _bounds(self, node: ast.expr) -> Iterator[Edit]:
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
            yield self.put(node, "-1", kinds.SIZE)
        if isinstance(node, ast.Name | ast.Call | ast.BinOp):
            for change in ("+ 1", "- 1"):
                yield self.put(node, f"({self._text(node)} {change})", kinds.INDEX)

    def _additions(self, node: ast.expr, is_whole: bool) -> Iterator[Edit]:
        text = self._text(node)
        yield self.put(node, f"{text}.T", kinds.NO_TRANSPOSE)
        yield self.put(node, f"(-{text})", kinds.SIGN)
        if not text.startswith("np.") and text not in self.scope.arrays:
            yield from (self.put(node, f"{text}[{index}]", kinds.UNPACKING) for index in (0, 1))
        added = [
            (f"{step}({text})", kinds.MISSING_STEP) for step in (*self.scope.functions, *_STEPS)
        ]
        added += [(f"({text} ** 2)", kinds.MISSING_STEP), (f"(1 - {text})", kinds.MISSING_TERM)]
        if isinstance(node, ast.Name):
            added += [(f"{text}[{each!r}]", kinds.UNPACKING) for each in self.scope.texts]
            added += [(f"np.copy({text})", kinds.SHARED)]
        if is_whole or not isinstance(node, ast.Name):
            sizes = [f"{each}.shape[1]" for each in self.scope.arrays[:2]]
            factors = [*self.scope.numbers, "2", *sizes, *map(repr, self.scope.constants)]
            added += [
                (f"({text} {sign} {each})", kinds.MISSING_FACTOR)
                for each in factors
                for sign in "/*"
            ]
            terms = [each for each in (*self.scope.arrays, *self.scope.numbers) if each != text]
            added += [
                (f"({text} {sign} {each})", kinds.MISSING_TERM) for each in terms for sign in "+-"
            ]
            added += [(f"({text} * {each})", kinds.MISSING_FACTOR) for each in self.scope.arrays]
            added += [
                (f"({text} * (1 - {each}))", kinds.MISSING_FACTOR) for each in self.scope.arrays
            ]
        is_indexed = self.cell.bytes.startswith(b"[", self.cell.span(node)[1])
        if is_whole or (text in self.scope.sequences and not is_indexed):
            added.insert(0, (f"np.array({text}, dtype=float)", kinds.CONVERSION))
            added += [(shape.format(text), kinds.SHAPE) for shape in _SHAPES]
        yield from (self.put(node, new, kind, is_addition=True) for new, kind in added)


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
            is_index = called in ("range", "str") or (
                called == "reshape" and "np" not in names_in(function)
            )
            if isinstance(function, ast.Attribute) and ast.unparse(function.value) not in (
                "np",
                "math",
                "np.random",
            ):
                yield function.value, False, False
            yield from ((each, True, is_index) for each in args)
            yield from ((each.value, True, False) for each in keywords if each.arg != "axis")
        case ast.Subscript(value, index):
            yield value, False, False
            yield index, False, True
        case _:
            holds = isinstance(node, ast.Tuple | ast.List | ast.Dict)
            for child in ast.iter_child_nodes(node):
                parts = (
                    ast.iter_child_nodes(child) if isinstance(child, ast.comprehension) else [child]
                )
                yield from (
                    (p, is_whole and holds, is_index) for p in parts if isinstance(p, ast.expr)
                )
