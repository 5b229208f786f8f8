"""Single edits of a statement: those of its expressions, and those of its form and place."""

import ast
import itertools
import re
import textwrap
from collections.abc import Iterator

from purrceptron.selfcheck.locate.cell import Cell, names_in, own_expressions, targets_of, value_of
from purrceptron.selfcheck.locate.edits import kinds
from purrceptron.selfcheck.locate.edits.brackets import regrouped
from purrceptron.selfcheck.locate.edits.confusions import CONFUSED, NEIGHBOURS, SIGNS
from purrceptron.selfcheck.locate.edits.editor import Edit, Editor
from purrceptron.selfcheck.locate.edits.expressions import expression_edits, without_items
from purrceptron.selfcheck.locate.edits.scope import Scope

_WHOLE_NUMBER = re.compile(r"(?<![\w.])[1-9]\d*(?![\w.])")
_QUOTIENT = re.compile(r"\b(\w+) *// *([A-Za-z_]\w*)\b(?![.(\[])")


def edits_of(cell: Cell, statement: ast.stmt, scope: Scope, with_additions: bool) -> Iterator[Edit]:
    editor = Editor(cell, scope, with_additions)
    if isinstance(statement, ast.Assert):
        yield editor.put(statement, "pass", kinds.TOO_STRICT)
        return
    yield from _of_its_form(editor, statement)
    expressions = [statement.iter] if isinstance(statement, ast.For) else own_expressions(statement)
    if isinstance(statement, ast.For) and isinstance(statement.target, ast.Tuple):
        expressions.append(statement.target)
    for expression in reversed(expressions):
        yield from expression_edits(editor, expression)
    if value := value_of(statement):
        yield from (editor.put(value, each, kinds.BRACKETS) for each in regrouped(cell.text(value)))
        yield from _throughout(editor, statement if _has_index(statement) else value)
    yield from _of_its_place(editor, statement)


def _has_index(statement: ast.stmt) -> bool:
    """Whether it reads a variable to the left of its `=`, as in an index."""
    return not all(isinstance(each, ast.Name) for each in targets_of(statement))


def _throughout(editor: Editor, statement: ast.AST) -> Iterator[Edit]:
    """The same change wherever a function or a variable stands in the statement."""
    text, scope = editor.cell.text(statement), editor.scope
    for group in NEIGHBOURS:
        for name in (each for each in sorted(group) if text.count(f"np.{each}(") > 1):
            for other in sorted(group - {name}):
                edited = text.replace(f"np.{name}(", f"np.{other}(")
                yield editor.put(statement, edited, kinds.FUNCTION, f"np.{name}")
    if len(_QUOTIENT.findall(text)) > 1:
        edited = _QUOTIENT.sub(r"(\1 + \2 - 1) // \2", text)
        yield editor.put(statement, edited, kinds.ROUNDED_DOWN, "//")
    if text.count(" / ") > 1:
        yield editor.put(statement, text.replace(" / ", " // "), kinds.OPERATOR, "/")
    for name in sorted(names_in(statement)):
        word = re.compile(rf"""(?<![\w."']){name}\b(?!["'(])""")
        if len(word.findall(text)) > 1 and name not in scope.functions and name != "np":
            alike = scope.numbers if name in scope.numbers else scope.in_place_of(name)
            for other in (each for each in alike if each != name):
                yield editor.put(statement, word.sub(other, text), kinds.VARIABLE, name)
            for change in ("- 1", "+ 1") if name in scope.numbers else ():
                yield editor.put(statement, word.sub(f"({name} {change})", text), kinds.INDEX, name)
    if counts := names_in(statement).intersection(scope.indices):
        word = re.compile(rf"\b({'|'.join(sorted(counts))})\b")
        for step in ("2", *scope.numbers[:3]):
            edited = word.sub(rf"({step} * \1)", text)
            yield editor.put(statement, edited, kinds.MISSING_FACTOR, min(counts), True)
    for number in sorted(set(_WHOLE_NUMBER.findall(text))):
        word = re.compile(rf"(?<![\w.]){number}(?![\w.])")
        halves = [f"({each} // 2)" for each in scope.numbers[:3]]
        for other in (*scope.numbers, *halves) if len(word.findall(text)) > 1 else ():
            yield editor.put(statement, word.sub(other, text), kinds.FIXED_NUMBER, number)
    if len(scope.arrays) > 1 and len(picked := re.findall(r"\b\w+\[(\w+)\]", text)) > 1:
        edited = text.replace(f"[{picked[0]}]", f"[:, {picked[0]}]")
        yield editor.put(statement, edited, kinds.WRONG_INDEXED, f"[{picked[0]}]")


def _of_its_form(editor: Editor, statement: ast.stmt) -> Iterator[Edit]:
    text = editor.cell.text
    match statement:
        case ast.AugAssign(target, operator, value):
            name, sign = text(target), SIGNS.get(type(operator), "")
            for other in CONFUSED.get(sign, "").split():
                yield editor.put(
                    statement, f"{name} {other}= {text(value)}", kinds.OPERATOR, f"{sign}="
                )
            yield editor.put(
                statement, f"{name} = {name} {sign} ({text(value)})", kinds.UPDATED, name
            )
            yield editor.put(statement, f"{name} = {text(value)}", kinds.UPDATED, name)
            yield editor.put(
                statement, f"{name}.append({text(value)})", kinds.NOT_APPENDED, text(value)
            )
        case ast.If(test) | ast.While(test):
            yield editor.put(test, f"not ({text(test)})", kinds.CONDITION)
        case ast.For(_, items):
            start, end = editor.cell.span(statement)[0], editor.cell.span(items)[1]
            head = editor.cell.bytes[start:end].decode()
            yield Edit(start, end, "if True", kinds.EXTRA_LOOP, head)
            yield from without_items(editor, statement)
        case ast.Expr(ast.Compare(left, [ast.Eq()], [right])):
            yield editor.put(statement, f"{text(left)} = {text(right)}", kinds.COMPARED)
        case ast.Assign([target], value):
            name = text(target)
            if isinstance(value, ast.Call) and getattr(value.func, "attr", "") == "append":
                yield editor.put(statement, text(value), kinds.EXTRA_PART, f"{name} =")
            if isinstance(target, ast.Tuple):
                keys = ", ".join(f"{text(value)}[{text(each)!r}]" for each in target.elts)
                yield editor.put(value, keys, kinds.UNPACKING)
                yield editor.put(target, f"{name}, _", kinds.UNPACKING, text(value))
                yield editor.put(
                    target,
                    f"{text(target.elts[0])}, _, {text(target.elts[-1])}",
                    kinds.UNPACKING,
                    text(value),
                )
                return
            # Taking from a slice of zeros would only make up for a wrong sign.
            for sign in "+" if ":" in name else "+-":
                yield editor.put(
                    statement, f"{name} {sign}= {text(value)}", kinds.OVERWRITTEN, name
                )
            yield editor.put(statement, f"{name}.append({text(value)})", kinds.OVERWRITTEN, name)
            if isinstance(target, ast.Name) and "self" in editor.scope.variables:
                yield editor.put(target, f"self.{name}", kinds.TARGET)
        case ast.Expr(value):
            yield editor.put(statement, "pass", kinds.EXTRA_PART)
            for name in editor.scope.variables:
                yield editor.put(statement, f"{name} = {text(value)}", kinds.DISCARDED)
            yield editor.put(statement, f"return {text(value)}", kinds.DISCARDED)
            given = [text(each) for each in getattr(value, "args", []) if type(each) is ast.Name]
            for pair in itertools.combinations(given[:4], 2):
                yield editor.put(statement, f"{', '.join(pair)} = {text(value)}", kinds.DISCARDED)


def _of_its_place(editor: Editor, statement: ast.stmt) -> Iterator[Edit]:
    cell = editor.cell
    first_line = cell.text(statement).partition("\n")[0]
    yield editor.put(statement, "pass", kinds.UNNEEDED, first_line)
    parent, block = _block_of(cell, statement)
    index = block.index(statement)

    def lines(node: ast.stmt, column: int) -> str:
        whole = " " * node.col_offset + cell.text(node)
        return textwrap.indent(textwrap.dedent(whole), " " * column)

    def start_of(node: ast.stmt) -> int:
        return cell.starts[node.lineno - 1]

    def rewritten(nodes: list[ast.stmt], texts: list[str], kind: kinds.Kind) -> Edit:
        moved = nodes if kind is kinds.INDENTATION else [statement]
        old = "; ".join(cell.text(each).partition("\n")[0] for each in moved)
        return Edit(start_of(nodes[0]), cell.span(nodes[-1])[1], "\n".join(texts), kind, old)

    column, rest = statement.col_offset, block[index:]
    if index and isinstance(parent, ast.For | ast.While | ast.If):
        yield rewritten(rest, [lines(each, parent.col_offset) for each in rest], kinds.INDENTATION)
    if index and isinstance(above := block[index - 1], ast.For | ast.While | ast.If):
        inner = above.body[0].col_offset
        for count in range(1, min(len(rest), 4) + 1):
            if isinstance(rest[count - 1], ast.Return) and not isinstance(above, ast.If):
                break  # that would only cut the loop short
            yield rewritten(
                rest[:count], [lines(each, inner) for each in rest[:count]], kinds.INDENTATION
            )
    for passed in range(1, min(len(rest), 4)):
        moved = rest[: passed + 1]
        if isinstance(moved[-1], ast.Return):
            break  # that would only take it away
        yield rewritten(
            moved, [lines(each, column) for each in (*moved[1:], statement)], kinds.PLACE
        )
    loop = next((each for each in rest[1:4] if isinstance(each, ast.For)), None)
    if loop and isinstance(statement, ast.Assign) and loop.body[0].lineno > loop.lineno:
        head = cell.bytes[start_of(loop) : start_of(loop.body[0])].decode()
        early = rest[: rest.index(loop)]
        text = head + "".join(lines(each, loop.body[0].col_offset) + "\n" for each in early)
        old = "; ".join(map(cell.text, early))
        yield Edit(start_of(statement), start_of(loop.body[0]), text, kinds.ONCE, old)
    if (
        isinstance(parent, ast.For | ast.While)
        and isinstance(statement, ast.Assign)
        and len(block) > 1
    ):
        # It starts something afresh on each pass, and belongs above the loop.
        head = cell.bytes[start_of(parent) : start_of(statement)].decode()
        if not names_in(statement.value) & names_in(*own_expressions(parent)[:1]):
            text = f"{lines(statement, parent.col_offset)}\n{head}"
            yield Edit(
                start_of(parent), cell.span(statement)[1], text, kinds.INDENTATION, first_line
            )


def _block_of(cell: Cell, statement: ast.stmt) -> tuple[ast.AST, list[ast.stmt]]:
    for parent in cell.nodes:
        for _, block in ast.iter_fields(parent):
            if isinstance(block, list) and statement in block:
                return parent, block
    raise LookupError(statement)
