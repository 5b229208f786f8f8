"""Lines that beginners often get wrong. Asked only about an answer that has already failed."""

import ast
import inspect
import textwrap
from collections.abc import Iterator
from typing import Any, NamedTuple

from purrceptron.selfcheck.diagnose.loops import in_loop
from purrceptron.selfcheck.diagnose.series import Finding


class Suspect(NamedTuple):
    mistake: str
    said: str
    line: int  # of its cell


def suspects_in(answer: Any, namespace: dict[str, Any]) -> list[Suspect]:
    members = vars(answer).values() if isinstance(answer, type) else [answer]
    trees = [tree for member in members if (tree := _tree(member))]
    found = [
        Suspect(mistake, said, node.lineno)
        for tree in trees
        for node in ast.walk(tree)
        if isinstance(node, ast.stmt | ast.expr)
        for mistake, said in (
            *_in_node(node, namespace),
            *in_loop(node, tree),
            *_two_names(node, tree),
        )
    ]
    for unused in (each for tree in trees for each in never_used(tree)):
        said = f"It computes `{ast.unparse(unused.targets[0])}` and never uses it."
        found.append(Suspect("never-used", said, unused.lineno))
    return found


def _tree(function: Any) -> ast.AST | None:
    try:
        lines, first = inspect.getsourcelines(function)
        return ast.increment_lineno(ast.parse(textwrap.dedent("".join(lines))).body[0], first - 1)
    except (OSError, TypeError, SyntaxError, IndexError):
        return None


def _names(nodes: list[Any]) -> list[str]:
    return [node.id if isinstance(node, ast.Name) else "" for node in nodes]


def _crossed(given: list[str], wanted: list[str]) -> tuple[str, str] | None:
    """A name that stands in another's place, while its own place holds something else."""
    for mine, theirs in zip(given, wanted, strict=False):
        if mine and theirs and mine != theirs and mine in wanted and given.count(mine) == 1:
            return mine, theirs
    return None


def _unpacked_wrongly(function: str, targets: list[str], results: list[str]) -> Iterator[Finding]:
    if pair := _crossed(targets, results):
        said = f"It unpacks into `{pair[0]}` what `{function}` returns as `{pair[1]}`."
        yield "results-swapped", said
    # A result that is written out in the `return` has no name.
    elif _crossed(targets, [each or "unnamed" for each in results]):
        yield "results-swapped", f"It unpacks the results of `{function}` in the wrong order."


def _in_node(node: ast.AST, namespace: dict[str, Any]) -> Iterator[Finding]:
    match node:
        case ast.Call(func=ast.Name(name), args=args) if callee := _tree(namespace.get(name)):
            parameters = [each.arg for each in getattr(getattr(callee, "args", 0), "args", [])]
            if pair := _crossed(_names(args), parameters):
                yield (
                    "arguments-swapped",
                    f"It passes `{pair[0]}` where `{name}` expects `{pair[1]}`.",
                )
        case ast.Assign([ast.Tuple(targets)], ast.Call(func=ast.Name(name))):
            match getattr(_tree(namespace.get(name)), "body", [None])[-1]:
                case ast.Return(ast.Tuple(results)):
                    yield from _unpacked_wrongly(name, _names(targets), _names(results))
        case ast.BinOp(ast.BinOp(_, ast.Pow(), ast.Constant(1)), ast.Div(), _):
            yield "half-not-root", "`** 1/2` takes the power 1 and then halves. It needs brackets."
        case ast.Call(ast.Attribute(_, "maximum" | "minimum" as name), [_, _, _]):
            yield "extra-argument", f"`np.{name}` compares two arrays, and overwrites a third."
        case ast.Assign([ast.Name(name)], ast.UnaryOp(ast.UAdd())):
            yield "equals-plus", f"`{name} =+` replaces `{name}`. To add to it, write `+=`."
        case ast.Assign([target], ast.Tuple([_])):
            yield (
                "trailing-comma",
                f"A comma at the end of its line makes `{ast.unparse(target)}` a tuple.",
            )
        case ast.Assign([ast.Name(name)], ast.Call(ast.Attribute(ast.Name(), "append"), [_])):
            yield (
                "append-assigned",
                f"`append` changes a list and returns `None`, which then replaces `{name}`.",
            )


def _two_names(node: ast.AST, function: ast.AST) -> Iterator[Finding]:
    """For one array, whose entries are changed under both as if it were two."""
    match node:
        case ast.Assign([ast.Name(), ast.Name()] as targets):
            first, second = _names(targets)
        case ast.Assign(
            [ast.Tuple([_, _] as targets)], ast.Tuple([ast.Name(one), ast.Name(other)])
        ):
            first, second = _names(targets) if one == other else ["", ""]
        case _:
            return
    entries = [each for each in ast.walk(function) if isinstance(each, ast.Subscript)]
    changed = _names([each.value for each in entries if isinstance(each.ctx, ast.Store)])
    if first and second and {first, second}.issubset(changed):
        said = "are two names for one array, so a change to either changes both."
        yield "two-names", f"`{first}` and `{second}` {said}"


def never_used(tree: ast.AST) -> Iterator[ast.Assign]:
    """The statements that set a variable which nothing reads."""
    read = {n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
    for node in ast.walk(tree):
        match node:
            # The count of examples is often given, and a mean does without it.
            case ast.Assign([ast.Name(name)]) if name not in {*read, "m", "_"}:
                yield node
