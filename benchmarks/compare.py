"""Time purrceptron and stock nbgrader side by side, and print the table of docs/performance.md.

    python benchmarks/compare.py [2] [4] [5] [student] [scale]

With no argument it runs every part, which takes about half an hour on two cores.
"""

import json
import os
import shutil
import statistics
import sys
import tempfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import patch

from courses import stock_course, stock_sample, submissions, submit
from measuring import BIN, peak_memory, row, stock_times, timed

from purrceptron.build.copies import new_course
from purrceptron.build.samples import filled
from purrceptron.course import Course
from purrceptron.course.master import read_master
from purrceptron.course.results import read_result
from purrceptron.selfcheck.lesson import Lesson

STOCK_SAMPLE = {"2": 9, "4": 5, "5": 7}
LESSON_2 = "02_logistic_regression"


def confirm_scores(ours: Course, stock: Path, lesson: str, students: list[str]) -> None:
    """Stock also takes the points of exercises that call a wrong one. Nothing else may differ."""
    from nbgrader.api import Gradebook

    with Gradebook(f"sqlite:///{stock}/gradebook.db") as book:
        for student in students:
            failed_before = False
            for exercise in read_result(ours.autograded(student, lesson)).exercises:
                for test, score in exercise.tests.items():
                    theirs = book.find_grade(test, lesson, lesson, student).auto_score
                    assert theirs == score or (failed_before and not theirs), (student, test)
                failed_before |= exercise.status != "passed"
    held = [s for s in ours.students(lesson) if read_result(ours.autograded(s, lesson)).review]
    assert not held, held


def grading(number: str, scratch: Path) -> None:
    ours = new_course(scratch / "ours")
    [lesson] = ours.lessons([number])
    sample = stock_sample(ours, lesson, STOCK_SAMPLE[number])
    stock = stock_course(scratch / "stock", lesson)
    halves = [shutil.copytree(stock, scratch / f"half{index}") for index in range(2)]
    submit(stock, lesson, sample)
    times = stock_times(stock, lesson)
    start_up, each = timed(f"nbgrader autograde {lesson}", stock), statistics.median(times.values())
    # Some wrong answers train until stock's timeout. They would flatter us, and are left out.
    usual = [(student, notebook) for student, notebook in sample if times[student] < 1.5 * each]
    for index, half in enumerate(halves):
        submit(half, lesson, usual[index::2])
    with patch.dict(os.environ, OPENBLAS_NUM_THREADS="1"), ThreadPoolExecutor() as threads:
        both = list(threads.map(stock_times, halves, [lesson] * 2))
    paired = statistics.median([*both[0].values(), *both[1].values()]) / 2

    # Students hand in notebooks that they have run, so ours get the outputs of a real run.
    ran = max(stock.glob("autograded/*/*/*.ipynb"), key=lambda path: path.stat().st_size)
    outputs = {cell["id"]: cell.get("outputs") for cell in json.loads(ran.read_text())["cells"]}
    for count in (200, 1000) if number == "2" else (1000,):
        course = new_course(scratch / f"ours{count}")
        submit(course.root, lesson, submissions(course, lesson, count, outputs))
        seconds = timed("purrceptron grade", course.root)
        confirm_scores(course, stock, lesson, [student for student, _ in sample])
        row(
            f"`grade`, lesson {number}, {count:,} submissions",
            f"{seconds:.1f} s, {1000 * seconds / count:.0f} ms each",
            f"{each:.1f} s each; {paired:.1f} s with two processes",
            (start_up + count * each) / seconds,
        )
    if number != "2":
        return

    seconds = timed("purrceptron grade", course.root)
    row(
        "`grade`, nothing changed, 1,000",
        f"{seconds:.1f} s",
        f"{each:.1f} s for one",
        each / seconds,
    )
    feedback = f"nbgrader generate_feedback {lesson}"
    page = (timed(feedback, stock) - timed(feedback, stock)) / len(sample)
    seconds = timed("purrceptron feedback", course.root)
    row(
        "`feedback`, 1,000 students",
        f"{seconds:.1f} s",
        f"{page:.2f} s a page",
        1000 * page / seconds,
    )
    submit(ours.root, lesson, usual)
    whole = start_up + sum(times[student] for student, _ in usual)
    seconds = timed("purrceptron grade --run-all", ours.root)
    row(
        f"`grade --run-all`, lesson 2, {len(usual)}",
        f"{seconds:.1f} s",
        f"{whole:.1f} s",
        whole / seconds,
    )


def student(scratch: Path) -> None:
    def median(command: str, folder: Path, runs: int) -> float:
        return statistics.median(timed(command, folder) for _ in range(runs))

    course = new_course(scratch / "course")
    folder, solutions = course.release(LESSON_2), read_master(course, LESSON_2).solutions
    (folder / "mine.ipynb").write_text(json.dumps(filled(Lesson.read(folder), solutions)))
    ours = median("purrceptron check mine.ipynb", folder, 5)
    stock = median("nbgrader validate mine.ipynb", folder, 3)
    row("`check`, lesson 2", f"{ours:.2f} s", f"{stock:.1f} s for `validate`", stock / ours)

    row("`--help`", f"{median('purrceptron --help', scratch, 9):.2f} s")


def scale(scratch: Path) -> None:
    for count in (1000, 10_000):
        course = new_course(scratch / f"course{count}")
        with zipfile.ZipFile(course.root / "canvas.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for number, (name, notebook) in enumerate(submissions(course, LESSON_2, count), 1):
                archive.writestr(f"{name}_{number}_{number + 10**6}_{LESSON_2}.ipynb", notebook)
        steps = ["collect 2 canvas.zip", "grade", "feedback", "report", "export --output all.csv"]
        with peak_memory() as peak:
            times = {s.split()[0]: timed(f"purrceptron {s}", course.root) for s in steps}
        made = [*course.root.glob("autograded/*/*/*"), *course.root.glob("feedback/*/*/*")]
        made += [course.root / name for name in ("gradebook.db", "report.html", "all.csv")]
        size = sum(path.stat().st_size for path in made) / count
        parts = ", ".join(f"{step} {seconds:.0f} s" for step, seconds in times.items())
        row(
            f"A term of {count:,} ({parts})",
            f"{1000 * sum(times.values()) / count:.0f} ms and {size / 1e3:.0f} KB each; "
            f"peak {peak[0] / 1e6:.0f} MB",
        )


def main() -> None:
    os.environ["PATH"] = f"{BIN}{os.pathsep}{os.environ['PATH']}"
    print("| Work | Purrceptron | Stock nbgrader | Ratio |\n|---|---|---|---|")
    for part in sys.argv[1:] or [*STOCK_SAMPLE, "student", "scale"]:
        with tempfile.TemporaryDirectory() as scratch:
            if part in STOCK_SAMPLE:
                grading(part, Path(scratch))
            else:
                {"student": student, "scale": scale}[part](Path(scratch))


if __name__ == "__main__":
    main()
