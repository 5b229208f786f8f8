"""Run a test cell here, in the grader, where only the student's own names lead to their process."""

import builtins
import functools
from collections.abc import Callable, Collection, Sequence
from types import CodeType
from typing import Any

from purrceptron.course.cells import Cell, grade_id, role
from purrceptron.course.statements import Statement, needed, parse, statements_of
from purrceptron.run.session import MachineFault, Session
from purrceptron.selfcheck.judge import failed_test
from purrceptron.selfcheck.verdict import PASSED, Failed, Verdict


class _Scope(dict[str, Any]):
    """Asked before the builtins, so it answers for nothing but what solution cells define."""

    def __init__(self, session: Session, students: Collection[str]) -> None:
        super().__init__(__name__="__main__", __builtins__=builtins, display=print)
        self.session, self.students = session, students

    def __missing__(self, name: str) -> Any:
        if name not in self.students:
            raise KeyError(name)
        return self.session.get(name)


class TestCells:
    """The test cells of a master or a release, each with what it needs from the cells above it."""

    def __init__(self, cells: Sequence[Cell]) -> None:
        self.students: set[str] = set()
        self.tests: dict[str, tuple[str, list[Statement]]] = {}
        self.mentions: dict[str, set[str]] = {}
        above: list[Statement] = []
        for cell in (cell for cell in cells if cell["cell_type"] == "code"):
            statements = parse(cell["source"]).statements
            if role(cell) in ("solution", "answer"):
                self.students.update(*(each.binds for each in statements if not each.is_import))
                statements = tuple(each for each in statements if each.is_import)
            elif role(cell) == "test":
                names = self.mentions[grade_id(cell)] = set().union(
                    *(each.mentions for each in statements)
                )
                trusted = [each for each in above if not each.binds & {"check", *self.students}]
                self.tests[grade_id(cell)] = cell["source"], needed(trusted, names)
            above += statements

    def run(
        self, test: str, name: str, session: Session, check: Callable[[str], Verdict]
    ) -> Verdict:
        source, prelude = self.tests[test]
        verdicts = [PASSED]

        def raising_check(name: str) -> None:
            verdicts.append(check(name))
            if not verdicts[-1].passed:
                raise Failed(name, verdicts[-1])

        scope = _Scope(session, self.students)
        scope["check"] = raising_check
        try:
            for statement in prelude:
                exec(statement.code, scope)
            for code in _compiled(source):
                exec(code, scope)
        except Exception as error:
            if isinstance(error, OSError | ImportError) and not hasattr(error, "crash"):
                raise MachineFault(f"the test cell {test} raised {error!r}") from error
            return failed_test(error, source, name, session)
        return verdicts[-1]


@functools.cache
def _compiled(source: str) -> list[CodeType]:
    return [each.code.replace(co_filename="<test>") for each in statements_of([source])]
