"""What a failing assertion compared. Its test runs once more, with each side kept as it comes."""

import ast
from contextlib import suppress

from purrceptron.grade.explain import Evidence
from purrceptron.run.in_order import InOrder, TooManyStops

# In a loop, a side that raises must not leave the values of the round before.
_KEEPER = """\
_purrceptron_kept = {}
def _purrceptron_keeper(side):
    if side in _purrceptron_kept:
        _purrceptron_kept.clear()
    def keep(value):
        _purrceptron_kept[side] = repr(value)[:2000]
        return value
    return keep
"""
_Sides = tuple[ast.expr, ast.expr]  # what was got, and what was expected


def compared_in(source: str, line: int, process: InOrder) -> Evidence:
    """`process` holds the cells above the test. Empty where the line compares no two things."""
    try:
        tree = ast.parse(source)
    except SyntaxError:  # it has a magic
        return ()
    statements = [
        each
        for each in ast.walk(tree)
        if isinstance(each, ast.Assert | ast.Expr) and each.lineno <= line <= (each.end_lineno or 0)
    ]
    if not statements:
        return ()
    statement = statements[0]
    sides = _sides(statement.test if isinstance(statement, ast.Assert) else statement.value)
    assigned = _names(tree, ast.Store)
    given = [name for name in _names(statement, ast.Load) if name in assigned]
    evidence = []
    with suppress(TooManyStops):
        process.run(_KEEPER)
        if not process.run(ast.unparse(_Keeping(sides or ()).visit(tree))).crash:
            return ()
        values = [(name, _printed(process, f"repr({name})[:2000]")) for name in given]
        evidence.append(("Given", "\n".join(f"{k} = {v}" for k, v in values if v)))
        for caption, side in (("Expected", 1), ("Got", 0)):
            evidence.append((caption, _printed(process, f"_purrceptron_kept[{side}]")))
    return tuple(each for each in evidence if each[1])


def _names(tree: ast.AST, use: type[ast.expr_context]) -> list[str]:
    names = [n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and isinstance(n.ctx, use)]
    return list(dict.fromkeys(names))


def _sides(test: ast.expr) -> _Sides | None:
    match test:
        case ast.Compare(
            left=ast.Call(
                func=ast.Name(id="abs") | ast.Attribute(attr="abs"),
                args=[ast.BinOp(left=first, op=ast.Sub(), right=second)],
            )
        ):
            pass
        case ast.Compare(left=first, ops=[ast.Eq() | ast.Is()], comparators=[second]):
            pass
        case ast.Call(func=function, args=[first, second, *_]) if _compares(function):
            pass
        case ast.Call(func=ast.Attribute(value=inner, attr="all"), args=[]):
            return _sides(inner)
        case ast.Call(func=ast.Attribute(attr="all"), args=[inner]):
            return _sides(inner)
        case _:
            return None
    return (second, first) if _is_expected(first) and not _is_expected(second) else (first, second)


def _compares(function: ast.expr) -> bool:
    name = ast.unparse(function).lower()
    return ("equal" in name or "close" in name) and "not" not in name


def _is_expected(side: ast.expr) -> bool:
    """A test names what it got first, unless that side is a literal or says otherwise."""
    return not _names(side, ast.Load) or ast.unparse(side).startswith("expect")


class _Keeping(ast.NodeTransformer):
    def __init__(self, sides: tuple[ast.expr, ...]) -> None:
        self.sides = sides

    def visit(self, node: ast.AST) -> ast.AST:
        if not isinstance(node, ast.expr) or node not in self.sides:
            return self.generic_visit(node)
        kept = f"_purrceptron_keeper({self.sides.index(node)})(({ast.unparse(node)}))"
        return ast.parse(kept, mode="eval").body


def _printed(process: InOrder, expression: str) -> str:
    ran = process.run(f"print({expression}, end='')", keep=True)
    return "".join(each for each in ran.shown if isinstance(each, str))
