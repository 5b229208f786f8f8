"""Run a lesson from top to bottom in a real kernel, with checks before and after it."""

import json
import re
import zipfile
from dataclasses import dataclass

import nbformat
from commands import run_command
from making import REPOSITORY
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

from purrceptron.course.master import read_master


@dataclass(frozen=True)
class Condition:
    """Code that sets it up before the lesson, and code that asserts afterwards that it held."""

    before: str
    after: str


UNINSTALLED = Condition(
    f"import sys\nsys.path.remove({str(REPOSITORY.root / 'src')!r})",
    "import os, purrceptron\nassert purrceptron.__file__.startswith(os.getcwd())",
)
# The kernel's own channels are ZeroMQ's, which Python's hooks do not see.
GO_OFFLINE = """
import sys
_refused = []

def _refuse(event, arguments):
    if event.startswith(("socket.connect", "socket.send", "socket.getaddr", "socket.gethostby")):
        _refused.append(event)
        raise OSError("offline")

sys.addaudithook(_refuse)
"""
# Not even a try that the lesson survives is allowed. One of our own shows that the hook works.
WAS_OFFLINE = """
import socket
assert _refused == []
with socket.create_server(("127.0.0.1", 0)) as _server, socket.socket() as _client:
    try:
        _client.connect(_server.getsockname())
    except OSError:
        pass
assert _refused == ["socket.connect"]
"""
OFFLINE = Condition(GO_OFFLINE, WAS_OFFLINE)
# getrusage would count the memory of the process that started the kernel.
WAS_UNDER_2_GB = r"""
import pathlib, re
_peak_kb = int(re.search(r"VmHWM:\s*(\d+) kB", pathlib.Path("/proc/self/status").read_text())[1])
assert _peak_kb * 1024 < 2e9, _peak_kb
"""
UNDER_2_GB = Condition("", WAS_UNDER_2_GB)


def lacking(*packages):
    return Condition(f"import sys\nsys.modules.update(dict.fromkeys({packages}))", "")


def unzipped_handout(course, lesson):
    said = run_command("handout", lesson, cwd=course, expect=0).stdout
    assert ("after that is due" in said) == bool(read_master(REPOSITORY, lesson).borrowed)
    with zipfile.ZipFile(course / f"{lesson}.zip") as archive:
        archive.extractall(course.parent / "unzipped")
    return course.parent / "unzipped"


def with_practice_plots(notebook):
    """Each folded answer that draws a plot is pasted into a cell below it."""
    cells = []
    for cell in notebook["cells"]:
        folded = "".join(cell["source"]).partition("<details>")[2]
        answers = re.findall(r"(?s)```python\n(.*?)```", folded)
        cells += [cell, *(new_code_cell(each) for each in answers if "plt." in each)]
    assert len(cells) >= len(notebook["cells"]) + 2
    return {**notebook, "cells": cells}


def run_all(notebook, folder, *conditions):
    """The text that came out. It must reach full marks, and nothing may go to stderr."""
    first = new_code_cell("\n".join(each.before for each in conditions))
    last = new_code_cell("\n".join(each.after for each in conditions))
    cells = [first, *notebook["cells"], last]
    notebook = nbformat.reads(json.dumps({**notebook, "cells": cells}), 4)
    NotebookClient(notebook, timeout=400, resources={"metadata": {"path": folder}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [each.text for each in outputs if each.get("name") == "stderr"] == []
    texts = [each.get("text") or each.get("data", {}).get("text/plain", "") for each in outputs]
    printed = "\n".join(texts)
    assert "Score card: 95 of 95" in printed
    return printed
