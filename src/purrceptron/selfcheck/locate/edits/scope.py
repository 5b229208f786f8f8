"""What an edit may use at one statement."""

import ast
import builtins
import inspect
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from purrceptron.selfcheck.locate.cell import Cell, names_in

_MOST = 12  # of each sort of thing


@dataclass(frozen=True)
class Scope:
    variables: list[str]
    names: list[str]  # those, and any that the cell reads and never sets
    numbers: list[str]  # the variables that are single numbers
    counts: list[str]  # those that are whole numbers
    arrays: list[str]
    masks: list[str]  # the arrays of truth values
    sequences: list[str]  # arrays, lists and tuples
    dictionaries: list[str]
    entries: list[str]  # such as `w[0]`, where the cell reads another entry of `w`
    indices: list[str]  # the variables of loops
    functions: list[str]  # the notebook's
    texts: list[str]
    keys: list[str]  # the variables that hold a text
    constants: list[float]  # those in the cell, its docstring too
    sorts: dict[str, str]  # of each variable, where only one of the same sort can take its place

    def in_place_of(self, name: str) -> list[str]:
        sort = self.sorts.get(name)
        return [
            each for each in self.variables if each != name and sort in (None, self.sorts.get(each))
        ]


def scope_at(
    cell: Cell, variables: dict[str, Any], functions: list[str], is_well_formed: bool
) -> Scope:
    """From the variables that a statement found when it ran. `is_well_formed` where the answer
    gives a result with the right parts."""
    values = {name: value for name, value in variables.items() if not inspect.isroutine(value)}
    values.pop("_", None)
    if hasattr(own := values.get("self"), "__dict__"):
        values |= {f"self.{name}": value for name, value in vars(own).items()}

    def holding(*types: type) -> list[str]:
        found = [n for n, v in values.items() if isinstance(v, types) and not isinstance(v, bool)]
        return found[:_MOST]

    texts = re.findall(r"""(?<!["'])["'](\w+)["']""", cell.source)
    texts += [k for v in values.values() if isinstance(v, dict) for k in v if isinstance(k, str)]
    texts += [values[name] for name in holding(str)]
    texts += [each for each in functions if each.isalpha()]
    numbers = re.findall(r"\b(?:0\.\d+|[1-9]0+)\b", cell.source)
    picked = [
        each for each in holding(np.ndarray, list) if re.search(rf"\b{each}\[\d]", cell.source)
    ]
    loops = [each.target for each in cell.statements if isinstance(each, ast.For)]
    return Scope(
        variables=list(values)[: 2 * _MOST],
        names=[*values, *sorted(_never_set(cell) - {*values, *functions, "np", *vars(builtins)})],
        numbers=holding(int, float, np.number),
        counts=holding(int, np.integer),
        arrays=holding(np.ndarray),
        masks=[each for each in holding(np.ndarray) if values[each].dtype == bool],
        sequences=holding(np.ndarray, list, tuple),
        dictionaries=holding(dict),
        entries=[f"{each}[{index}]" for each in picked[:2] for index in (0, 1)],
        indices=sorted(names_in(*loops).intersection(values)),
        functions=functions[:_MOST],
        texts=list(dict.fromkeys(texts))[: 2 * _MOST],
        keys=holding(str),
        constants=[ast.literal_eval(each) for each in dict.fromkeys(numbers)][:3],
        sorts={name: _sort_of(value) for name, value in values.items()} if is_well_formed else {},
    )


def _sort_of(value: Any) -> str:
    if isinstance(value, int | np.integer):
        return "count"
    return "values" if isinstance(value, float | np.number | np.ndarray) else "other"


def _never_set(cell: Cell) -> set[str]:
    names = [node for node in cell.nodes if isinstance(node, ast.Name)]
    stored = {each.id for each in names if isinstance(each.ctx, ast.Store)}
    return {each.id for each in names} - stored
