"""The notebook's saved file, which is what gets graded, beside what the kernel holds."""

import json
import os
import re
import symtable
from pathlib import Path
from typing import Any

from purrceptron.selfcheck.diagnose.traits import globals_reached
from purrceptron.selfcheck.lesson import Lesson
from purrceptron.selfcheck.stamp import cell_of


class Saved:
    def __init__(self, name: str, cells: list[str]) -> None:
        self.name, self.cells = name, cells
        self.defined = {each for cell in cells for each in _defined_in(cell)}

    @classmethod
    def find(cls, namespace: dict[str, Any]) -> "Saved | None":
        """Jupyter and VS Code each tell the kernel which file it is for."""
        told = namespace.get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME", "")
        path = Path(told) if Path(told).is_absolute() else Path(Path(told).name)
        try:
            cells = json.loads(path.read_bytes())["cells"]
            return cls(path.name, ["".join(c["source"]) for c in cells if c["cell_type"] == "code"])
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def difference(self, lesson: Lesson, name: str, namespace: dict[str, Any]) -> str:
        """Says how the file would not make this answer, if it would not."""
        defines = re.compile(rf"(?m)^(def|class) +{name}\b")
        running = _plain(cell_of(namespace[name]))
        if defines.search(running) and running not in map(_plain, self.cells):
            return f"{self.name} holds other code for it than you last ran. Run its cell, and save."
        if any("import *" in cell for cell in self.cells):
            return ""
        for each in globals_reached(name, namespace, lesson.names):
            if each in namespace and each not in (*self.defined, "display", "get_ipython"):
                return f"It needs `{each}`, which no cell of {self.name} defines. Add it, and save."
        return ""


def _plain(cell: str) -> str:
    """Without blank lines, and without the magics that IPython rewrites before it runs a cell."""
    lines = [line.rstrip() for line in cell.split("\n") if line.strip()]
    return "\n".join(line for line in lines if not re.search(r"^\s*[%!]|get_ipython\(", line))


def _defined_in(cell: str) -> list[str]:
    """Nothing, if it is not valid Python."""
    try:
        table = symtable.symtable(_plain(cell), "<cell>", "exec")
    except (SyntaxError, ValueError):
        return []
    return [each.get_name() for each in table.get_symbols() if each.is_local()]
