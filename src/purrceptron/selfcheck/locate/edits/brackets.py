"""Every way to add, remove or move one pair of brackets in an expression."""

import re
from collections.abc import Iterator

_TOKEN = re.compile(r"""\w*"[^"]*"|\w*'[^']*'|\d[\d.]*e-\d+|\w+|\*\*|//|[<>=!]=|\S""")
_OPERATORS = {"+", "-", "*", "/", "//", "%", "@", "**", "<", ">", "<=", ">=", "==", "!="}
_OPENING, _CLOSING = {"(", "[", "{"}, {")", "]", "}"}
_BEFORE_AN_OPERAND = {*_OPERATORS, *_OPENING, ",", "=", ""}
_AFTER_AN_OPERAND = {*_OPERATORS, *_CLOSING, ",", ""}
_MAX_TOKENS = 80


def regrouped(text: str) -> Iterator[str]:
    """Some are not valid Python, which costs less to try than to rule out."""
    tokens = ["", *_TOKEN.findall(text), ""]
    if len(tokens) > _MAX_TOKENS:
        return
    for first, last in _pairs(tokens):
        inside, closing = tokens[first + 1 : last], tokens[last]
        if tokens[first] == "(" and tokens[first - 1] in _BEFORE_AN_OPERAND:
            yield _joined(tokens[:first], inside, tokens[last + 1 :])
        argument = max([first, *(n for n in _level(tokens, first + 1) if tokens[n] == ",")])
        for end in _ends(tokens, argument + 1)[:-1]:
            yield _joined(tokens[:end], [closing], tokens[end:last], tokens[last + 1 :])
        for end in _ends(tokens, first)[1:]:
            yield _joined(tokens[:last], tokens[last + 1 : end], [closing], tokens[end:])
    for start in range(1, len(tokens) - 1):
        if tokens[start - 1] in _BEFORE_AN_OPERAND and tokens[start] not in _AFTER_AN_OPERAND:
            for end in _ends(tokens, start)[1:]:
                yield _joined(tokens[:start], ["("], tokens[start:end], [")"], tokens[end:])


def _joined(*pieces: list[str]) -> str:
    return " ".join(token for piece in pieces for token in piece).strip()


def _pairs(tokens: list[str]) -> Iterator[tuple[int, int]]:
    opened = []
    for position, token in enumerate(tokens):
        if token in _OPENING:
            opened.append(position)
        elif token in _CLOSING and opened:
            yield opened.pop(), position


def _level(tokens: list[str], start: int) -> Iterator[int]:
    """The positions from `start` that are in no deeper bracket, as far as the enclosing one."""
    depth = 0
    for position in range(start, len(tokens)):
        if not depth:
            yield position
        depth += (tokens[position] in _OPENING) - (tokens[position] in _CLOSING)
        if depth < 0:
            return


def _ends(tokens: list[str], start: int) -> list[int]:
    """The position after each operand from `start` on, as far as the next comma."""
    found = []
    for position in _level(tokens, start):
        if tokens[position] in _AFTER_AN_OPERAND and tokens[position - 1] not in _BEFORE_AN_OPERAND:
            found.append(position)
        if tokens[position] == ",":
            break
    return found
