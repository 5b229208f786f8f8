"""Time purrceptron and stock nbgrader side by side, on our lessons.

    python benchmarks/compare.py [2] [4] [5] [7] [student]

With no argument it runs every part, which takes about half an hour on two cores.
"""

import json
import statistics
import sys
import tempfile
from pathlib import Path

from courses import TIMEOUT, stock_course, stock_sample, submissions, submit
from measuring import HEADER, row, stock_times, timed

from purrceptron.build.copies import new_course
from purrceptron.build.samples import filled
from purrceptron.course import Course
from purrceptron.course.master import read_master
from purrceptron.course.results import read_result
from purrceptron.selfcheck.lesson import Lesson

LESSONS = ["2", "4", "5", "7"]
CLASS, STOCK_SAMPLE = 1000, 12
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
    course = new_course(scratch / "ours")
    [lesson] = course.lessons([number])
    sample = stock_sample(course, lesson, STOCK_SAMPLE)
    stock = stock_course(scratch / "stock", lesson)
    submit(stock, lesson, sample)
    # Some wrong answers train until stock's timeout. They would flatter us, and are left out.
    times = {name: each for name, each in stock_times(stock, lesson).items() if each < TIMEOUT}
    # Not the median: stock is either quick, where a demonstration raises, or trains every model.
    start_up, each = timed(f"nbgrader autograde {lesson}", stock), statistics.mean(times.values())

    # Students hand in notebooks that they have run, so ours get the outputs of a real run.
    ran = max(stock.glob("autograded/*/*/*.ipynb"), key=lambda path: path.stat().st_size)
    outputs = {cell["id"]: cell.get("outputs") for cell in json.loads(ran.read_text())["cells"]}
    submit(course.root, lesson, submissions(course, lesson, CLASS, outputs))
    seconds = timed("purrceptron grade", course.root)
    confirm_scores(course, stock, lesson, [student for student, _ in sample])
    row(
        f"`grade`, lesson {number}, {CLASS:,} submissions",
        f"{seconds:.1f} s, {1000 * seconds / CLASS:.0f} ms each",
        f"{each:.1f} s each",
        (start_up + CLASS * each) / seconds,
    )
    if lesson == LESSON_2:
        feedback(course, stock, len(sample))
        usual = [(name, notebook) for name, notebook in sample if name in times]
        run_all(scratch, usual, start_up + sum(times.values()))


def feedback(course: Course, stock: Path, pages: int) -> None:
    command = f"nbgrader generate_feedback {LESSON_2}"
    # The second run finds every page made, so it takes only the time to start.
    page = (timed(command, stock) - timed(command, stock)) / pages
    seconds = timed("purrceptron feedback", course.root)
    work = f"`feedback`, lesson 2, {CLASS:,} students"
    row(work, f"{seconds:.1f} s", f"{page:.2f} s a page", CLASS * page / seconds)


def run_all(scratch: Path, sample: list[tuple[str, str]], stock_seconds: float) -> None:
    course = new_course(scratch / "run_all")
    submit(course.root, LESSON_2, sample)
    seconds = timed("purrceptron grade --run-all", course.root)
    work = f"`grade --run-all`, lesson 2, {len(sample)} submissions"
    row(work, f"{seconds:.1f} s", f"{stock_seconds:.1f} s", stock_seconds / seconds)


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


def main() -> None:
    print(HEADER)
    for part in sys.argv[1:] or [*LESSONS, "student"]:
        with tempfile.TemporaryDirectory() as scratch:
            if part in LESSONS:
                grading(part, Path(scratch))
            else:
                student(Path(scratch))


if __name__ == "__main__":
    main()
