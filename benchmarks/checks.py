"""Time the in-notebook check, with its search, on the masters and on wrong answers.

    python benchmarks/checks.py

The wrong answers are those in tests/answers/. It needs a quiet machine.
It takes about two minutes.
"""

import json
import re
import statistics
import subprocess
import sys
from pathlib import Path

from measuring import row

from purrceptron.course import Course
from purrceptron.course.cells import sources
from purrceptron.course.master import read_master

COURSE = Course(Path(__file__).parents[1])
SLOW_ANSWER = 0.1  # seconds that its own code takes on the cases, which no check can shorten

# In a process of its own, as the import is timed too. The search reads a cell from `linecache`.
IN_NOTEBOOK = """
import contextlib, io, json, linecache, sys, time
import numpy
numpy.seterr(all="ignore")

def timed(action):
    with contextlib.suppress(AssertionError), contextlib.redirect_stdout(io.StringIO()):
        start = time.perf_counter()
        action()
    return time.perf_counter() - start

imported = timed(lambda: __import__("purrceptron.selfcheck"))
from purrceptron.selfcheck.lesson import Lesson
from purrceptron.selfcheck.trying import try_case

setup, attempts = json.load(sys.stdin)
lesson, notebook, times = Lesson.read(__import__("pathlib").Path()), {}, []
exec(setup, notebook)
for number, (name, cell) in enumerate(attempts):
    linecache.cache[f"<{number}>"] = (0, None, cell.splitlines(keepends=True), f"<{number}>")
    with contextlib.suppress(Exception), contextlib.redirect_stdout(io.StringIO()):
        exec(compile(cell, f"<{number}>", "exec"), notebook)
    whole, check = timed(lambda: exec(f"check({name!r})", notebook)), lesson.exercise(name).check
    if whole > 2:  # an endless loop, which the check has stopped
        times.append((whole, whole))
    else:
        cases = lambda: [try_case(notebook[name], c, check.probe, None) for c in check.cases]
        times.append((whole, timed(cases)))
print(json.dumps([imported, times]))
"""


def wrong_answers(lesson: str, name: str) -> list[str]:
    text = (COURSE.root / "tests" / "answers" / f"{lesson}.txt").read_text()
    return re.findall(rf"(?ms)^=== {name} wrong:[^\n]*\n(.*?)(?=^===|\Z)", text)


def said(times: list[float]) -> str:
    return f"median {1000 * statistics.median(times):.0f} ms, slowest {1000 * max(times):.0f} ms"


def main() -> None:
    imports, right, wrong, slow = [], [], [], []
    for lesson in COURSE.lessons():
        master = read_master(COURSE, lesson)
        attempts = [
            (name, cell)
            for name, solution in master.solutions.items()
            for cell in (*wrong_answers(lesson, name), solution)
        ]
        given = json.dumps(["\n".join(sources(master.cells, "setup")), attempts])
        options = {"cwd": COURSE.release(lesson), "input": given, "text": True}
        printed = subprocess.check_output([sys.executable, "-c", IN_NOTEBOOK], **options)
        imported, times = json.loads(printed)
        imports.append(imported)
        for (name, cell), (whole, own) in zip(attempts, times, strict=True):
            is_right = cell == master.solutions[name]
            (right if is_right else slow if own > SLOW_ANSWER else wrong).append(whole)
            if whole > (0.02 if is_right else 0.3):
                print(f"{name}: {whole:.3f} s, of which its code {own:.3f} s", file=sys.stderr)
    row(f"Check of a right answer, {len(right)} exercises", said(right))
    row(f"Check of a wrong answer, with its search, {len(wrong)} answers", said(wrong))
    if slow:
        row(f"The same, {len(slow)} more whose own code runs for over 100 ms", said(slow))
    row("Importing the checker, after numpy", f"{1000 * statistics.median(imports):.0f} ms")


if __name__ == "__main__":
    main()
