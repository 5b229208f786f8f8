"""What a function's bytecode says about it. This shapes messages and never a score."""

import dis
import inspect
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from types import CodeType, ModuleType
from typing import Any

from purrceptron.selfcheck.diagnose.suspects import Suspect, suspects_in

_LOOP = dis.opmap["GET_ITER"]
_WRITTEN_OUT = {dis.opmap[name] for name in ("BUILD_TUPLE", "BUILD_LIST", "LOAD_CONST")}


@dataclass(frozen=True)
class Traits:
    calls: list[str] = field(default_factory=list)  # exercises, also through its own helpers
    variables: list[str] = field(default_factory=list)  # notebook globals that hold data
    unused: list[int] = field(default_factory=list)  # positions of arguments never read
    stub: bool = False
    suspects: list[Suspect] = field(default_factory=list)


def nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)


def _codes(answer: Any) -> list[CodeType]:
    members = vars(answer).values() if isinstance(answer, type) else [answer]
    functions = [inspect.unwrap(member) for member in members if inspect.isfunction(member)]
    return [
        code for each in functions if inspect.isfunction(each) for code in nested(each.__code__)
    ]


def _loaded(answer: Any, *operations: str) -> list[str]:
    names: list[str] = []
    for code in _codes(answer):
        for step in dis.get_instructions(code):
            if any(operation in step.opname for operation in operations):
                names += step.argval if isinstance(step.argval, tuple) else [step.argval]
    return list(dict.fromkeys(names))


def has_loop(answer: Any) -> bool:
    """A loop over a few things that are written out, as in `for X in (train, test)`, is none."""
    pairs = (pair for code in _codes(answer) for pair in pairwise(code.co_code[::2]))
    return any(step == _LOOP and before not in _WRITTEN_OUT for before, step in pairs)


def unused_arguments(answer: Any) -> list[int]:
    read = _loaded(answer, "LOAD_FAST", "LOAD_DEREF")
    codes = [] if isinstance(answer, type) else _codes(answer)
    arguments = codes[0].co_varnames[: codes[0].co_argcount] if codes else ()
    return [position for position, each in enumerate(arguments) if each not in read]


def globals_reached(name: str, namespace: dict[str, Any], exercises: Collection[str]) -> list[str]:
    """Those that it reads, also through helpers that are not exercises."""
    reached = _loaded(namespace.get(name), "LOAD_GLOBAL")
    for each in reached:
        value = namespace.get(each)
        if each not in exercises and getattr(value, "__globals__", None) is namespace:
            reached += [new for new in _loaded(value, "LOAD_GLOBAL") if new not in reached]
    return reached


def traits_of(name: str, namespace: dict[str, Any], exercises: Collection[str]) -> Traits:
    answer, reached = namespace.get(name), globals_reached(name, namespace, exercises)
    values = {each: namespace[each] for each in reached if each in namespace}
    return Traits(
        calls=[each for each in exercises if each in reached and each != name],
        variables=[k for k, v in values.items() if not (callable(v) or isinstance(v, ModuleType))],
        unused=unused_arguments(answer),
        stub="NotImplementedError" in _loaded(answer, "LOAD_GLOBAL"),
        suspects=suspects_in(answer, namespace)[:1],
    )
