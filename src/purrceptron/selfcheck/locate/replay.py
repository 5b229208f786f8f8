"""Work out what one statement would store after an edit, without running the whole answer."""

import ast
import functools
import inspect
from types import CodeType
from typing import Any

import numpy as np

from purrceptron.selfcheck.locate.cell import FILENAME, Cell, names_in, value_of
from purrceptron.selfcheck.locate.edits.confusions import SIGNS
from purrceptron.selfcheck.locate.edits.editor import Edit
from purrceptron.selfcheck.locate.follow import Event, kept
from purrceptron.selfcheck.locate.trace import Trace
from purrceptron.selfcheck.locate.trial import Trial

_PER_EVALUATION, _PER_COMPILE = 4, 14  # steps
_PLAIN = (int, float, str, list, tuple, dict, np.ndarray, np.generic, type(None))
_OWN_SCOPES = (ast.ListComp, ast.DictComp, ast.SetComp, ast.GeneratorExp, ast.Lambda, ast.IfExp)
_PARTS = (ast.Name, ast.Subscript, ast.BinOp, ast.Call, ast.Attribute, ast.UnaryOp, ast.Constant)


class Replay:
    """One run of one statement. Its methods raise whatever the edited code does."""

    def __init__(self, trace: Trace, event: Event, trial: Trial) -> None:
        self.trace, self.event, self.trial = trace, event, trial
        self.cell: Cell = trace.cell
        self.value = value_of(event.statement)
        self.start, self.end = self.cell.span(self.value) if self.value else (0, -1)
        self._variables = trial.namespace | event.before
        self._texts: set[str] = set()
        self._parts: dict[str, Any] = {}

    def covers(self, edit: Edit) -> bool:
        return self.start <= edit.start and edit.end <= self.end

    @functools.cached_property
    def is_repeatable(self) -> bool:
        """An object such as a random generator has moved on since."""
        names = names_in(self.event.statement) - {"self"}
        read = [value for name, value in self.event.before.items() if name in names]
        return all(isinstance(each, _PLAIN) or inspect.isroutine(each) for each in read)

    def stored(self, edit: Edit) -> Any:
        source = self.cell.bytes
        before = source[self.start : edit.start].decode()
        after = source[edit.end : self.end].decode()
        if isinstance(statement := self.event.statement, ast.AugAssign):
            before = f"{self.cell.text(statement.target)} {SIGNS[type(statement.op)]} ({before}"
            after += ")"
        if (edit.start, edit.end) not in self._spans or not edit.template:
            return self._evaluated(before + edit.text + after)
        # Compiling costs the most, and these two texts recur.
        old = self.part(source[edit.start : edit.end].decode())
        new = self._evaluated(edit.template.replace("{}", "_old"), _old=old)
        return self._evaluated(f"{before}_new{after}", _new=new)

    def part(self, text: str) -> Any:
        if text not in self._parts:
            self._parts[text] = self._evaluated(text)
        return self._parts[text]

    @functools.cached_property
    def _spans(self) -> set[tuple[int, int]]:
        """Of the parts that have a value by themselves. In a statement that raised, one may not."""
        nodes = list(ast.walk(self.value)) if self.value and self.event.values else []
        if any(isinstance(each, _OWN_SCOPES) for each in nodes):
            return set()
        return {self.cell.span(each) for each in nodes if isinstance(each, _PARTS)}

    def _evaluated(self, text: str, **more: Any) -> Any:
        self.trial.spend(_PER_EVALUATION + (0 if text in self._texts else _PER_COMPILE))
        self._texts.add(text)
        code, variables = _compiled(text), self._variables
        variables.update(more)
        # A helper may change its arguments in place.
        if any(name in self.trial.functions for name in code.co_names):
            variables = variables | {n: kept(variables[n]) for n in code.co_names if n in variables}
        most = self.trial.most_for(self.trace.case)
        return self.trial.effort.run(lambda: eval(code, variables), most)


@functools.lru_cache(maxsize=4096)
def _compiled(expression: str) -> CodeType:
    return compile(f"({expression})", FILENAME, "eval", dont_inherit=True)
