"""Loops that beginners often get wrong. Asked only about an answer that has already failed."""

import ast
import re
from collections.abc import Iterator

from purrceptron.selfcheck.diagnose.series import Finding


def in_loop(node: ast.AST, function: ast.AST) -> Iterator[Finding]:
    if isinstance(node, ast.For) and isinstance(node.target, ast.Name):
        yield from _position_for_value(node, node.target.id)
        yield from _skips_an_end(function, node, node.target.id)
        yield from _shrinks(node, node.target.id)


def _position_for_value(loop: ast.For, index: str) -> Iterator[Finding]:
    match loop.iter:
        case ast.Call(ast.Name("range"), [ast.Call(ast.Name("len"), [ast.Name(items)])]):
            read = {each.id for each in _inside(loop) if isinstance(each, ast.Name)}
            if index in read and items not in read:
                said = f"`{index}` is a position in `{items}`, whose values are never read."
                yield "position-for-value", said


def _skips_an_end(function: ast.AST, loop: ast.For, index: str) -> Iterator[Finding]:
    """It goes over an argument's entries but one, and nothing else reads that one."""
    match loop.iter:
        case ast.Call(ast.Name("range"), [ast.Constant(1), count]):
            end = "first"
        case ast.Call(ast.Name("range"), [ast.BinOp(count, ast.Sub(), ast.Constant(1))]):
            end = "last"
        case _:
            return
    size = ast.unparse(count)
    code, body = ast.unparse(function), ast.unparse(ast.Module(loop.body, []))
    if assigned := re.findall(rf"(?m)^ *{re.escape(size)} = (.*)$", code):
        size = assigned[-1]
    counted = re.fullmatch(r"len\((\w+)\)|(\w+)\.(?:size|shape\[\d\])", size)
    if not counted or (name := counted[1] or counted[2]) not in _parameters(function):
        return
    as_index = rf"\[(?::, )?{index}\]"
    # With `i - 1`, or with a key made of `i`, the loop may be meant to be one short.
    is_only_an_index = not re.search(rf"\b{index}\b", re.sub(as_index, "", body))
    other_uses = re.sub(rf"\b{name}{as_index}|len\({name}\)|\b{name}\.(size|shape)", "", code)
    is_read_elsewhere = len(re.findall(rf"\b{name}\b", _without_docstring(other_uses))) > 1
    if is_only_an_index and re.search(rf"\b{name}{as_index}", body) and not is_read_elsewhere:
        said = f"The loop over `{ast.unparse(loop.iter)}` skips the {end} entry of `{name}`."
        yield "end-skipped", said


def _shrinks(loop: ast.For, index: str) -> Iterator[Finding]:
    for node in (each for each in _inside(loop) if isinstance(each, ast.Assign)):
        targets, values = (getattr(e, "elts", [e]) for e in (node.targets[0], node.value))
        for target, value in zip(targets, values, strict=False):
            match target, value:
                case ast.Name(name), ast.Subscript(ast.Name(whole), ast.Tuple([*_, columns])):
                    if name == whole and ast.unparse(columns) == index:
                        said = "is overwritten by a part of itself: the next pass lacks the rest."
                        yield "whole-overwritten", f"`{name}` {said}"


def _inside(loop: ast.For) -> list[ast.AST]:
    return [node for statement in loop.body for node in ast.walk(statement)]


def _parameters(function: ast.AST) -> list[str]:
    return [each.arg for each in ast.walk(function) if isinstance(each, ast.arg)]


def _without_docstring(code: str) -> str:
    return re.sub(r'(?s)""".*?"""', "", code)
