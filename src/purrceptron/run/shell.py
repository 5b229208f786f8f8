"""IPython's shell, made to run cells as a kernel does and to keep what they show."""

# mypy: disable-error-code="no-untyped-call"

import base64
import io
import re
import sys
import warnings
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

MAX_PRINTED, MAX_FIGURES = 10_000, 8  # kept for each cell
# A cell without any of this is plain Python, and needs none of IPython's slow rewriting.
_MAY_BE_IPYTHON = re.compile(
    r"\A\s*[ \t]\S|^[ \t]*(?:[%!?,;/]|>>>|In \[)|= *[%!]|\?[ \t]*$", re.MULTILINE
)
_INSTALLS = re.compile(r"\b(pip3?|conda|mamba|apt|apt-get)\b.* install\b")


class Outputs:
    """What one cell shows: text, and figures as PNG. Nothing that a browser would run."""

    def __init__(self, keep: bool = False, is_test: bool = False) -> None:
        self.keep, self.is_test = keep, is_test
        self.shown: list[str | bytes] = []
        self.room, self.figures = MAX_PRINTED, MAX_FIGURES
        self.stderr = ""  # up to the last value, which is as far as nbgrader reads
        self.last_value: str | None = None
        self.error: BaseException | None = None

    def add_text(self, text: str) -> None:
        if self.keep and self.room > 0:
            earlier = self.shown.pop() if self.shown and isinstance(self.shown[-1], str) else ""
            self.shown.append(f"{earlier!s}{text[: self.room]}")
            self.room -= len(text)

    def add_data(self, data: dict[str, Any]) -> None:
        png = data.get("image/png")
        if not png:
            self.add_text(f"{data.get('text/plain', '')}\n")
        elif self.keep and self.figures:
            self.shown.append(base64.b64decode(png) if isinstance(png, str) else png)
            self.figures -= 1


class _Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, shell: "Shell", is_stderr: bool) -> None:
        self.shell, self.is_stderr = shell, is_stderr

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text)}")
        outputs = self.shell.outputs
        outputs.add_text(text)
        if self.is_stderr and outputs.last_value is None:
            outputs.stderr += text[: MAX_PRINTED - len(outputs.stderr)]
        return len(text)


class _LastValue(DisplayHook):
    def __call__(self, result: Any = None) -> None:
        shell: Any = self.shell
        if result is None or self.quiet():
            return
        self.update_user_ns(result)
        if shell.outputs.keep or shell.outputs.is_test:
            data, _ = self.compute_format_data(result)
            shell.outputs.add_data(data)
            shell.outputs.last_value = data.get("text/plain", "")[:200]


class _Display(DisplayPublisher):
    def publish(self, data: Any, *args: Any, **kwargs: Any) -> None:
        shell: Any = self.shell
        shell.outputs.add_data(data)

    def clear_output(self, wait: bool = False) -> None:
        shell: Any = self.shell
        shell.outputs.shown.clear()
        shell.outputs.stderr = ""


class Shell(InteractiveShell):
    outputs = Outputs()
    runs_commands = False

    @classmethod
    def make(cls) -> "Shell":
        config = Config({"HistoryManager": {"enabled": False, "hist_file": ":memory:"}})
        shell: Shell = cls.instance(
            config=config, displayhook_class=_LastValue, display_pub_class=_Display
        )
        shell.push({"exit": sys.exit, "quit": sys.exit})
        sys.stdout, sys.stderr = _Stream(shell, False), _Stream(shell, True)
        # nbgrader fails a test that warns, though the notebook shows it as passed.
        warnings.showwarning = lambda *args, **kwargs: None
        return shell

    def run(self, source: str, outputs: Outputs) -> None:
        self.outputs = outputs
        # Drawing a figure takes longer than most notebooks do, so it is done only to be kept.
        formatter: Any = self.display_formatter
        formatter.active_types = ["text/plain", "image/png"] if outputs.keep else ["text/plain"]
        self.autoawait = "await" in source or "async" in source
        # IPython's own bookkeeping would lay out each traceback, too.
        history: Any = self.history_manager
        history.store_inputs(self.execution_count, source)
        self.execution_count += 1
        try:
            result = self.run_cell(source)
            outputs.error = outputs.error or result.error_before_exec or result.error_in_exec
        finally:
            self.outputs = Outputs()
            formatter.active_types = ["text/plain"]

    def transform_cell(self, raw_cell: str) -> str:
        # A lone line such as `pwd` may be a magic without its sign.
        if "\n" in raw_cell.strip() and not _MAY_BE_IPYTHON.search(raw_cell):
            return raw_cell
        blank_lines = len(raw_cell) - len(raw_cell.lstrip("\n"))
        return "\n" * blank_lines + str(super().transform_cell(raw_cell))

    def showtraceback(self, exc_tuple: Any = None, *args: Any, **kwargs: Any) -> None:
        self.outputs.error = self.outputs.error or (exc_tuple or sys.exc_info())[1]

    def showsyntaxerror(self, *args: Any, **kwargs: Any) -> None:
        self.showtraceback()

    def _tee(self, channel: str) -> AbstractContextManager[None]:  # type: ignore[override]
        """IPython would keep everything that is printed."""
        return nullcontext()

    def enable_gui(self, gui: Any = None) -> None:
        """There is no window to keep alive."""

    def enable_matplotlib(self, gui: Any = None) -> Any:
        return super().enable_matplotlib("inline")

    def system(self, cmd: str) -> None:
        if self.runs_commands:
            print(super().getoutput(self.var_expand(cmd, depth=1), split=False), end="")
        elif not _INSTALLS.search(cmd):
            # It does not raise, since the cell's other lines may matter.
            sys.audit("purrceptron.system")

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> Any:
        if self.runs_commands:
            return super().getoutput(cmd, split, depth + 1)
        sys.audit("purrceptron.getoutput")
        return []
