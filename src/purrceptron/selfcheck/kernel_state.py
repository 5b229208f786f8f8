"""What the kernel holds that the notebook does not say, and the other way round."""

import ast
import inspect
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from purrceptron.selfcheck.diagnose.traits import globals_reached
from purrceptron.selfcheck.lesson import Lesson
from purrceptron.selfcheck.stamp import cell_of
from purrceptron.selfcheck.verdict import Verdict, invalid, listed, syntax_message


def failed_run(name: str, namespace: dict[str, Any]) -> tuple[Verdict, str] | None:
    """With the cell, if its last run did not get as far as defining the answer."""
    current = cell_of(namespace.get(name)).strip()
    defines = re.compile(rf"(?m)^[ \t]*(def|class) +{name}\b")
    history = [cell for cell in namespace.get("_ih", []) if defines.search(cell)]
    if not history or history[-1].strip() == current:
        return None
    cell = history[-1]
    try:
        compile(cell, "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except SyntaxError as error:
        said = f"{syntax_message(error, cell)} Mend it, and run the cell again."
        return invalid(f"{said}\nThe cell's last run failed, so it changed nothing."), cell
    is_at_top = any(getattr(node, "name", "") == name for node in ast.parse(cell).body)
    if is_at_top and (name not in namespace or current in map(str.strip, history)):
        said = (
            f"The last run of its cell stopped before it defined `{name}`. Mend the error that is "
            "shown under that cell, and run it again."
        )
        return Verdict("error", said, "cell-failed"), cell
    return None


def cell_not_run(lesson: Lesson, name: str, missing: str) -> Verdict | None:
    """If the name that the exercise missed is one that a cell of the lesson gives."""
    exercise, heading = lesson.exercise(name), ""
    defines = rf"(def|class) +{missing}\b|(from \S+ )?import .*\b{missing}\b"
    for cell in lesson.notebooks[exercise.notebook]["cells"]:
        source, marks = cell["source"], cell["metadata"].get("nbgrader", {})
        if cell["cell_type"] != "code":
            heading = [heading, *re.findall(r"(?m)^#+ +(.*)", source)][-1]
            continue
        # A demonstration's variables are not for an answer to read.
        binds = rf"{defines}|{missing} *=" if marks.get("locked") else defines
        if not marks.get("solution") and re.search(rf"(?m)^({binds})", source):
            where = f", under \u201c{heading}\u201d," if heading else ""
            first = source.strip().partition("\n")[0]
            said = (
                f"The given cell that defines `{missing}`{where} has not been run since the kernel "
                f"started. Run it: it begins with `{first}`.\n"
                "Run \u25b8 Run All Above Selected Cell runs every such cell."
            )
            return Verdict("error", said, "cell-not-run", waits_for=(missing,))
    return None


def foreign_packages(lesson: Lesson, name: str, namespace: dict[str, Any]) -> str:
    """Says so if the answer needs a package that the lesson does not."""
    if not lesson.packages:
        return ""
    known = {*lesson.packages, *sys.stdlib_module_names, "__main__"}
    used = {module.partition(".")[0] for module in _modules(lesson, name, namespace)}
    foreign = sorted(each for each in used - known if each and not Path(f"{each}.py").exists())
    if not foreign:
        return ""
    return f"It uses {listed(foreign)}, which the grader may not have. Use what the lesson imports."


def _modules(lesson: Lesson, name: str, namespace: dict[str, Any]) -> Iterator[str]:
    reached = globals_reached(name, namespace, lesson.names)
    for value in map(namespace.get, reached):
        if inspect.ismodule(value):
            yield value.__name__
    history = "\n".join(namespace.get("_ih", []))
    for module, names in re.findall(r"(?m)^from +([\w.]+) +import +(.*)", history):
        bound = set(re.findall(r"(\w+)(?:,|\s*$|\))", names)).intersection(reached)
        if any(
            getattr(namespace.get(each), "__globals__", None) is not namespace for each in bound
        ):
            yield module
    yield from re.findall(
        r"(?m)^[ \t]+(?:from|import) +(\w+)(?=\.| +import| +as|$)", cell_of(namespace[name])
    )
