"""Lines that beginners often get wrong. Asked only about an answer that has already failed."""

import ast
import inspect
import textwrap
from collections.abc import Iterator
from typing import Any

from purrceptron.selfcheck.diagnose.loops import in_loops

Suspect = tuple[str, str]  # the id of the mistake, and the message


def suspects_in(answer: Any, namespace: dict[str, Any]) -> list[Suspect]:
    members = vars(answer).values() if isinstance(answer, type) else [answer]
    trees = [tree for member in members if (tree := _tree(member))]
    found = [s for tree in trees for node in ast.walk(tree) for s in _in_node(node, namespace)]
    found += [each for tree in trees for each in (*in_loops(tree), *_two_names(tree))]
    unused = [ast.unparse(each.targets[0]) for tree in trees for each in never_used(tree)]
    return found + [("never-used", f"It computes `{name}` and never uses it.") for name in unused]


def _tree(function: Any) -> ast.AST | None:
    try:
        return ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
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


def _unpacked_wrongly(function: str, targets: list[str], results: list[str]) -> Iterator[Suspect]:
    if pair := _crossed(targets, results):
        said = f"It unpacks into `{pair[0]}` what `{function}` returns as `{pair[1]}`."
        yield "results-swapped", said
    # A result that is written out in the `return` has no name.
    elif _crossed(targets, [each or "unnamed" for each in results]):
        yield "results-swapped", f"It unpacks the results of `{function}` in the wrong order."


def _in_node(node: ast.AST, namespace: dict[str, Any]) -> Iterator[Suspect]:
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


def _two_names(tree: ast.AST) -> Iterator[Suspect]:
    """For one array, whose entries are changed under both as if it were two."""
    nodes = list(ast.walk(tree))
    stored = [e for e in nodes if isinstance(e, ast.Subscript) and isinstance(e.ctx, ast.Store)]
    changed = _names([each.value for each in stored])
    for node in nodes:
        match node:
            case ast.Assign([ast.Name(first), ast.Name(second)]):
                pass
            case ast.Assign(
                [ast.Tuple([ast.Name(first), ast.Name(second)])],
                ast.Tuple([ast.Name(array), ast.Name(other)]),
            ) if array == other:
                pass
            case _:
                continue
        if first in changed and second in changed:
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
