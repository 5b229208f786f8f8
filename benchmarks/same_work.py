"""Time purrceptron and stock nbgrader on courses made for stock, with every cell run by both.

python benchmarks/same_work.py [ps1] [tables]
"""

import json
import random
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

import nbformat
import nbgrader
import tables
from measuring import (
    HEADER,
    LATE_CLASS,
    LATE_RUNS,
    peak_memory,
    row,
    small_jobs,
    stock_times,
    timed,
)
from nbgrader.api import Gradebook

from purrceptron.course import Course, write_atomically
from purrceptron.course.cells import grade_id, role
from purrceptron.course.results import read_result

CLASS, STOCK_SAMPLE = 200, 12
USER_GUIDE = Path(nbgrader.__file__).parent / "docs/source/user_guide"

PS1_MISTAKES = {
    "squares": [("n + 1", "n"), ("i ** 2", "i * 2"), ("n < 1", "n < 0"), ("range", "rnage")],
    "sum_of_squares": [("sum(squares(n))", "sum(i * i for i in range(n + 1))"), ("sum(", "max(")],
}


def ps1(folder: Path) -> dict:
    shutil.copytree(USER_GUIDE / "source/ps1", folder / "source/ps1")
    return PS1_MISTAKES


def own_tables(folder: Path) -> dict:
    tables.write(folder / "source/tables")
    return tables.MISTAKES


def submissions(course: Course, lesson: str, mistakes: dict) -> list[dict[str, str]]:
    """Each has its own source. One answer in four has a mistake, and one in twenty is blank."""
    rng, every = random.Random(0), []
    for number in range(LATE_CLASS + LATE_RUNS):
        files = {}
        for path in sorted(course.release(lesson).glob("*.ipynb")):
            master = nbformat.read(course.source(lesson) / path.name, 4)
            answers = {grade_id(cell): cell.source for cell in master.cells}
            notebook = json.loads(path.read_bytes())
            for cell in notebook["cells"]:
                if role(cell) not in ("solution", "answer") or rng.random() < 0.05:
                    continue
                source = answers[grade_id(cell)]
                if grade_id(cell) in mistakes and rng.random() < 0.25:
                    old, new = rng.choice(mistakes[grade_id(cell)])
                    head, marker, tail = source.partition("### BEGIN SOLUTION")
                    assert old in tail, old
                    source = head + marker + tail.replace(old, new, 1)
                cell["source"] = f"# Generated, number {number}\n{source}"
            files[path.name] = json.dumps(notebook, indent=1)
        every.append(files)
    return every


def submit(course: Course, lesson: str, more: list[dict[str, str]]) -> None:
    for number, files in enumerate(more, len(course.students(lesson))):
        for name, notebook in files.items():
            write_atomically(course.submitted(f"s{number:03}", lesson) / name, notebook)


def confirm(ours: Course, stock: Course, lesson: str) -> None:
    with Gradebook(stock.db_url) as book:
        for student in stock.students(lesson):
            for exercise in read_result(ours.autograded(student, lesson)).exercises:
                for test, score in exercise.tests.items():
                    theirs = book.find_grade(test, exercise.notebook, lesson, student).auto_score
                    assert theirs == score, (student, test)
    held = [s for s in ours.students(lesson) if read_result(ours.autograded(s, lesson)).review]
    assert not held, held


def measure(lesson: str, scratch: Path) -> None:
    stock, ours = Course(scratch / "stock"), Course(scratch / "ours")
    mistakes = {"ps1": ps1, "tables": own_tables}[lesson](stock.root)
    write_atomically(stock.root / "nbgrader_config.py", "c = get_config()\n")
    timed(f"nbgrader generate_assignment {lesson}", stock.root)
    every = submissions(stock, lesson, mistakes)
    shutil.copytree(stock.root, ours.root)
    timed("purrceptron adopt", ours.root)

    submit(stock, lesson, every[:STOCK_SAMPLE])
    each = statistics.median(stock_times(stock.root, lesson).values())
    start_up = timed(f"nbgrader autograde {lesson}", stock.root)
    submit(ours, lesson, every[:CLASS])
    seconds = statistics.median(timed("purrceptron grade --force", ours.root) for _ in range(3))
    with peak_memory() as peak:
        timed("purrceptron grade --force", ours.root)
    confirm(ours, stock, lesson)
    row(
        f"`grade`, {lesson}, {CLASS} submissions",
        f"{seconds:.1f} s, {1000 * seconds / CLASS:.0f} ms each; peak {peak[0] / 1e6:.0f} MB",
        f"{each:.1f} s each",
        (start_up + CLASS * each) / seconds,
    )
    submit(ours, lesson, every[CLASS:LATE_CLASS])
    timed("purrceptron grade", ours.root)
    small_jobs(lesson, ours.root, lambda: submit(ours, lesson, [every.pop()]), each)


if __name__ == "__main__":
    print(HEADER)
    for part in sys.argv[1:] or ["ps1", "tables"]:
        with tempfile.TemporaryDirectory() as scratch:
            measure(part, Path(scratch))
