"""Run an answer on a case, and keep what each statement makes and what each call is given."""

import ast
import inspect
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from purrceptron.selfcheck.locate.cell import Cell, is_a_bare_call, made_by, targets_of, value_of
from purrceptron.selfcheck.locate.digests import digest_of_all, digests_in
from purrceptron.selfcheck.locate.effort import TooCostly

T = TypeVar("T")
MAX_EVENTS = 250
_WATCHER = "_purrceptron_watcher"


@dataclass
class Call:
    function: str
    arguments: dict[str, int]  # a digest of each, in the order of the parameters


@dataclass(eq=False)
class Event:
    """One run of one statement."""

    statement: ast.stmt
    before: dict[str, Any]  # the variables
    values: list[Any] | None = None  # of its targets, or else its one value. None if it raised
    calls: list[Call] = field(default_factory=list)
    pieces: list[int] = field(default_factory=list)  # a digest of each, if asked
    has_run: bool = True


@dataclass
class Run:
    events: list[Event] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    is_whole: bool = True


class _Watcher:
    """The rewritten code reports to this."""

    def __init__(self, statements: list[ast.stmt]) -> None:
        self.statements, self.run = statements, Run()
        self.open: dict[int, Event] = {}

    def before(self, number: int, variables: dict[str, Any]) -> None:
        if len(self.run.events) == MAX_EVENTS:
            self.run.is_whole = False
            raise TooCostly
        self.open[number] = Event(self.statements[number], kept(variables))
        self.run.events.append(self.open[number])

    def made(self, number: int, *values: Any) -> Any:
        self.open[number].values = kept(list(values))
        return values[0]

    def part(self, number: int, value: Any) -> Any:
        self.open[number].pieces += digests_in(value)
        return value

    def calling(self, number: int, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*args: Any, **kwargs: Any) -> Any:
            with suppress(TypeError, ValueError):
                bound = inspect.signature(function).bind(*args, **kwargs)
                bound.apply_defaults()
                noted = Call(name, {k: digest_of_all(v) for k, v in bound.arguments.items()})
                self.run.calls.append(noted)
                self.open[number].calls.append(noted)
            return function(*args, **kwargs)

        return call


def kept(value: Any, depth: int = 0) -> Any:
    """A copy that later changes in place do not reach."""
    if isinstance(value, np.ndarray):
        return value.copy()
    if type(value) is dict and depth < 2:
        return {key: kept(item, depth + 1) for key, item in value.items()}
    if type(value) is list and depth < 2:
        return [kept(item, depth + 1) for item in value]
    return value


class _Rewriter(ast.NodeTransformer):
    def __init__(self, cell: Cell, helpers: set[str], with_parts: bool) -> None:
        self.numbers = {(n.lineno, n.col_offset): i for i, n in enumerate(cell.statements)}
        self.helpers, self.with_parts = helpers, with_parts
        self.number = -1

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.stmt) and (node.lineno, node.col_offset) in self.numbers:
            return self._statement(node)
        if isinstance(node, ast.JoinedStr | ast.pattern | ast.arguments):
            return node
        self.generic_visit(node)
        if self.number < 0:
            return node
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") in self.helpers:
            node.func = _report("calling", self.number, ast.unparse(node.func), node.func)
        is_computed = isinstance(node, ast.Call | ast.BinOp | ast.UnaryOp | ast.Compare)
        is_read = isinstance(node, ast.Attribute | ast.Subscript) and type(node.ctx) is ast.Load
        return (
            _report("part", self.number, node)
            if self.with_parts and (is_computed or is_read)
            else node
        )

    def _statement(self, node: ast.stmt) -> list[ast.stmt]:
        number = self.number = self.numbers[node.lineno, node.col_offset]
        targets = [ast.parse(ast.unparse(each), mode="eval").body for each in targets_of(node)]
        has_a_result = isinstance(node, ast.Return) or is_a_bare_call(node)
        appends = isinstance(node, ast.Expr) and value_of(node) is not None
        if appends:
            call: Any = node.value  # type: ignore[attr-defined]
            call.args = [_report("made", number, self.visit(call.args[0]))]
        else:
            self.generic_visit(node)
        if isinstance(node, ast.Return | ast.Expr) and node.value and has_a_result:
            node.value = _report("made", number, node.value)
        variables = ast.Call(ast.Name("locals", ast.Load()), [], [])
        after = [ast.Expr(_report("made", number, *targets))] if targets else []
        return [ast.Expr(_report("before", number, variables)), node, *after]


def _report(method: str, *arguments: Any) -> ast.Call:
    function = ast.Attribute(ast.Name(_WATCHER, ast.Load()), method, ast.Load())
    nodes = [each if isinstance(each, ast.expr) else ast.Constant(each) for each in arguments]
    return ast.Call(function, nodes, [])


class Follower:
    def __init__(
        self, cell: Cell, name: str, namespace: dict[str, Any], with_parts: bool = False
    ) -> None:
        own = {each.name for each in cell.definitions}
        helpers = {
            n for n, value in namespace.items() if inspect.isfunction(value) and n not in own
        }
        tree = ast.Module([*Cell(cell.source).definitions], [])
        rewritten = ast.fix_missing_locations(_Rewriter(cell, helpers, with_parts).visit(tree))
        self.watcher = _Watcher(cell.statements)
        self.answer = made_by(rewritten, namespace, **{_WATCHER: self.watcher})[name]

    def follow(self, attempt: Callable[[Any], T]) -> tuple[Run, T | None]:
        """`attempt` calls the answer that it is given."""
        run = self.watcher.run = Run()
        with suppress(TooCostly):
            return run, attempt(self.answer)
        return run, None
