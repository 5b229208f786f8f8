"""Right answers with slips made in known lines, and what the notebook's check says of them."""

import ast
import itertools
import random
from contextlib import contextmanager

from making import REPOSITORY, released

from purrceptron.course.master import read_master
from purrceptron.run.reference import loaded, run_source
from purrceptron.selfcheck.locate.cell import Cell
from purrceptron.selfcheck.notebook import _Checker

SWAPS = {ast.Add: "-", ast.Sub: "+", ast.Mult: "/", ast.Div: "*", ast.MatMult: "*"}
_cells = itertools.count()


def slips_in(cell, given):
    """Each is a node, and the text to put in its place."""
    lines = cell.source.split("\n")
    for node in cell.nodes:
        if not isinstance(node, ast.expr) or node.lineno != node.end_lineno:
            continue
        if lines[node.lineno - 1].rstrip() in given or lines[node.lineno - 1].startswith("def "):
            continue
        match node:
            case ast.BinOp(left, operator, right) if type(operator) in SWAPS:
                first, second = f"({cell.text(left)})", f"({cell.text(right)})"
                yield node, f"({first} {SWAPS[type(operator)]} {second})"
                yield node, first
            case ast.Constant(int(number)) if not isinstance(number, bool):
                yield node, str(number + 1)
            case ast.Attribute(owner, "T"):
                yield node, f"({cell.text(owner)})"
            case ast.Call(_, [only], []) if not isinstance(only, ast.Starred | ast.GeneratorExp):
                yield node, f"({cell.text(only)})"


def spoilt(source, given, count, rng):
    """With the lines that were changed."""
    cell = Cell(source)
    slips = list(slips_in(cell, given))
    by_line = {
        node.lineno: (node, text) for node, text in rng.sample(slips, min(count, len(slips)))
    }
    changed = cell.bytes
    for _, (node, text) in sorted(by_line.items(), reverse=True):
        start, end = cell.span(node)
        changed = changed[:start] + text.encode() + changed[end:]
    return changed.decode(), set(by_line)


@contextmanager
def checker_of(lesson):
    """Gives the master's declarations, and a function from a cell to its verdict."""
    with loaded(read_master(REPOSITORY, lesson)) as reference:

        def verdict_on(name, cell):
            namespace = {}
            for statement in reference.master.statements:
                if statement in reference._done:
                    exec(statement.code, namespace)
            run_source(cell, f"<answer {next(_cells)}>", namespace)
            return _Checker(released(lesson), namespace).located(name)

        yield reference, verdict_on


def verdicts_on_spoilt(lesson, each, seed):
    """For `each` spoilt answers to every exercise, of which a third have two slips."""
    rng = random.Random(seed)
    with checker_of(lesson) as (reference, verdict_on):
        for name, exercise in reference.exercises.items():
            rights = [reference.master.solutions[name], *exercise.styles]
            for _ in range(each):
                given = released(lesson).given_lines(name)
                cell, lines = spoilt(rng.choice(rights), given, rng.choice([1, 1, 2]), rng)
                verdict = verdict_on(name, cell)
                if verdict.status in ("failed", "error"):
                    yield cell, lines, verdict
