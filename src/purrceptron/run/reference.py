"""The master at work: its functions, its declared exercises, and what they make of cases."""

import sys
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from purrceptron.authoring.declare import Exercise
from purrceptron.course import Problem
from purrceptron.course.files import write_files
from purrceptron.course.master import Master
from purrceptron.course.statements import Statement, needed
from purrceptron.selfcheck.clock import TimeUp, after_cpu, limited
from purrceptron.selfcheck.crash import Crash, crash_of, remember, unattended
from purrceptron.selfcheck.plain import encode
from purrceptron.selfcheck.trying import try_case

SECONDS = 10


class Reference:
    """Needs the lesson's files to be importable, as inside `loaded`."""

    def __init__(self, master: Master) -> None:
        self.master = master
        self.namespace: dict[str, Any] = {"__name__": "__main__"}
        self._done: set[Statement] = set()
        scope: dict[str, Any] = {"__name__": "checks"}
        filename = f"source/{master.name}/checks.py"
        try:
            run_source(master.checks, filename, scope)
        except Exception as error:
            raise Problem(f"{filename} does not run. {crash_of(error, scope)}") from error
        self.exercises = {v.name: v for v in scope.values() if isinstance(v, Exercise)}
        if missing := sorted(set(self.exercises) - set(master.solutions)):
            raise Problem(
                f"{filename} declares {missing[0]}, but no answer cell has that ID. Give the cell "
                "the name of the function or class that it defines."
            )
        self._define(*self.exercises)
        if missing := sorted(set(self.exercises) - set(self.namespace)):
            raise Problem(f"The cell {missing[0]} does not define {missing[0]}. Mend its ID.")

    def __getattr__(self, name: str) -> Any:
        """How `cases` reaches the master's functions, and those that the lesson gives."""
        if name not in self.namespace:
            self._define(name)
        if name not in self.namespace:
            raise AttributeError(f"the master defines no {name!r}")
        return self.namespace[name]

    def _define(self, *names: str) -> None:
        for statement in needed(self.master.statements, names):
            if statement not in self._done:
                self._done.add(statement)
                remember(statement.code.co_filename, statement.cell)
                try:
                    exec(statement.code, self.namespace)
                except Exception as error:
                    crash = crash_of(error, self.namespace)
                    raise Problem(f"The master does not run. {crash}") from error

    def cases(self, name: str, seed: int, example: bool = False) -> list[Any]:
        """Encoded cases. Each exercise has its own stream, so adding one disturbs no other."""
        exercise = self.exercises[name]
        rng = np.random.default_rng([seed, *name.encode()])
        try:
            first = exercise.example(self) if callable(exercise.example) else exercise.example
            drawn = limited(lambda: list(exercise.cases(rng, self)), after_cpu(SECONDS))
        except TimeUp:
            raise Problem(f"The cases of {name} never end. Is the master wrong?") from None
        except Exception as error:
            raise Problem(f"The cases of {name} cannot be made: {error!r}. Mend them.") from error
        if not drawn or not all(isinstance(case, tuple) for case in drawn):
            raise Problem(f"The cases of {name} must be tuples of arguments, at least one.")
        return [encode(case) for case in ([first] if example and first is not None else []) + drawn]

    def expected(self, name: str, cases: list[Any], probe: str | None) -> list[Any]:
        results = list(results_of(self.namespace, name, cases, probe))
        if crash := next((each for each in results if isinstance(each, Crash)), None):
            raise Problem(f"The master's {name} fails on its own cases. {crash}")
        return results

    def variant(self, source: str) -> dict[str, Any]:
        """The master's namespace, with one cell written another way."""
        namespace = dict(self.namespace)
        run_source(source, f"<variant {hash(source)}>", namespace)
        return namespace


def results_of(
    namespace: dict[str, Any],
    name: str,
    cases: list[Any],
    probe: str | None,
    seconds: float = SECONDS,
) -> Iterator[Any]:
    for case in cases:
        try:
            yield limited(
                lambda case=case: try_case(namespace[name], case, probe, namespace),  # type: ignore[misc]
                after_cpu(seconds),
            )
        except TimeUp:
            yield Crash("TimeoutError", f"it ran for more than {seconds} seconds")


def run_source(source: str, filename: str, namespace: dict[str, Any]) -> None:
    remember(filename, source)
    exec(compile(source, filename, "exec"), namespace)


@contextmanager
def _among(folder: Path) -> Iterator[None]:
    """Work among a lesson's files, and leave none of its modules behind."""
    sys.path.insert(0, str(folder))
    try:
        with chdir(folder), warnings.catch_warnings(action="ignore"):
            yield
    finally:
        sys.path.remove(str(folder))
        for path in folder.glob("*.py"):
            if getattr(sys.modules.get(path.stem), "__file__", "") == str(path):
                del sys.modules[path.stem]


@contextmanager
def loaded(master: Master) -> Iterator[Reference]:
    with tempfile.TemporaryDirectory() as folder, unattended():
        write_files(master.files, Path(folder))
        with _among(Path(folder)):
            yield Reference(master)
