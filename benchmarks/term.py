"""Time each command of a term, in a very small class and in large ones.

python benchmarks/term.py [3] [1000] [10000]
"""

import sys
import tempfile
import zipfile
from pathlib import Path

from courses import submissions
from measuring import peak_memory, timed

from purrceptron.build.copies import new_course

# The quickest to grade, so that a command which slows as the class grows has least to hide behind.
LESSON = "01_linear_model"
TERM = ["collect 1 canvas.zip", "grade", "feedback", "report", "export --output all.csv"]
AFTERWARDS = ["grade", "explain 1 {student}", "due 1 2030-01-01", "extend 1 {student} --days 2"]


def term(count: int, scratch: Path) -> list[str]:
    course = new_course(scratch / "course")
    with zipfile.ZipFile(course.root / "canvas.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for number, (name, notebook) in enumerate(submissions(course, LESSON, count), 1):
            archive.writestr(f"{name}_{number}_{number + 10**6}_{LESSON}.ipynb", notebook)
    with peak_memory() as peak:
        times = [timed(f"purrceptron {command}", course.root) for command in TERM]
    student = course.students(LESSON)[-1]
    later = [timed(f"purrceptron {c.format(student=student)}", course.root) for c in AFTERWARDS]
    return [
        f"{count:,}",
        *(f"{seconds:.1f} s" for seconds in times),
        f"{1000 * sum(times) / count:.0f} ms",
        f"{peak[0] / 1e6:.0f} MB",
        *(f"{seconds:.1f} s" for seconds in later),
    ]


def titles(commands: list[str]) -> list[str]:
    return [f"`{command.split()[0]}`" for command in commands]


if __name__ == "__main__":
    columns = [["Students", *titles(TERM), "These five, for each", "Peak", *titles(AFTERWARDS)]]
    for count in map(int, sys.argv[1:] or [3, 1000, 10_000]):
        with tempfile.TemporaryDirectory() as scratch:
            columns.append(term(count, Path(scratch)))
    for cells in zip(*columns, strict=True):
        print(f"| {' | '.join(cells)} |")
