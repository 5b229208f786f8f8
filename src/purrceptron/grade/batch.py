"""Grade a class: only what is new or changed, in parallel, with each result saved as it ends."""

import json
import os
import queue
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from importlib.util import find_spec
from itertools import islice
from typing import NamedTuple, Protocol

from purrceptron.course import Course, Problem, write_atomically
from purrceptron.course.results import Result, read_result
from purrceptron.grade.digests import Digests
from purrceptron.grade.exam import Exam, exam_for
from purrceptron.grade.grader import Graded, Grader, not_graded, require_confinement
from purrceptron.recover.submission import Submission

BATCH = 250  # results per transaction of the gradebook


class Outcome(NamedTuple):
    result: Result
    timestamp: str
    is_new: bool


@dataclass
class Tally:
    lesson: str
    max_score: float
    scores: list[float] = field(default_factory=list)
    new: int = 0
    unchanged: int = 0
    problems: list[str] = field(default_factory=list)  # one line for each that has no score


class Graders(Protocol):
    size: int

    def grade(self, submission: Submission) -> Graded: ...

    def close(self) -> None: ...


class LocalGraders:
    def __init__(self, exam: Exam, jobs: int | None) -> None:
        ours = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []
        count = jobs or len(ours) or os.cpu_count() or 1
        places = ours if len(ours) == count else [None] * count
        self.size = 2 * count  # threads: one reads or saves while another waits for the worker
        self.closed = False
        self.all = [Grader(exam, processor) for processor in places]
        # Last in, first out, so that a few submissions start only a few workers.
        self.free: queue.LifoQueue[Grader] = queue.LifoQueue()
        for grader in self.all:
            self.free.put(grader)

    def grade(self, submission: Submission) -> Graded:
        grader = self.free.get()
        try:
            if self.closed:
                raise CancelledError
            return grader.grade(submission)
        finally:
            self.free.put(grader)

    def close(self) -> None:
        self.closed = True
        for grader in self.all:
            grader.close()


def grade(
    course: Course,
    lessons: Sequence[str],
    jobs: int | None = None,
    force: bool = False,
    run_all: bool = False,
    scheduler: str | None = None,
    sandbox: bool = True,
    track: Callable[[Iterator[Outcome], str, int], Iterable[Outcome]] | None = None,
) -> list[Tally]:
    """The caller holds the course's lock."""
    if sandbox and not scheduler:
        require_confinement()
    exams = [exam_for(course, lesson, sandbox, run_all) for lesson in lessons]
    tallies = []
    for exam in exams:
        graders: Graders
        if scheduler:
            if not find_spec("distributed"):
                raise Problem('--scheduler needs Dask. In a clone: pip install ".[dask]"')
            from purrceptron.grade.cluster import ClusterGraders

            graders = ClusterGraders(exam, scheduler, jobs)
        else:
            graders = LocalGraders(exam, jobs)
        students = course.students(exam.lesson.name)
        with _working(course, exam, students, graders, force) as outcomes:
            shown = track(outcomes, exam.lesson.name, len(students)) if track else outcomes
            tallies.append(_record(course, exam, iter(shown)))
    return tallies


@contextmanager
def _working(
    course: Course, exam: Exam, students: list[str], graders: Graders, force: bool
) -> Iterator[Iterator[Outcome]]:
    """Start grading at once, and give the outcomes in order."""
    lesson, tests, stopping = exam.lesson.name, exam.digest(), threading.Event()

    digests = Digests(course, lesson)

    def is_current(old: Result, student: str, digest: str) -> bool:
        done = old.ran_all >= exam.run_all if old.status == "graded" else old.status == "unreadable"
        return (
            done
            and (old.student, old.submission_digest, old.tests_digest) == (student, digest, tests)
            and (course.autograded(student, lesson) / f"{lesson}.ipynb").exists()
        )

    def one(student: str) -> Outcome:
        submission = Submission(student, {}, {}, "")
        try:
            old = None if force else read_result(course.autograded(student, lesson))
            if old and (seen := digests.recall(student)) and is_current(old, student, seen[0]):
                return Outcome(old, seen[1], False)
            submission = digests.read(student)
            if old and is_current(old, student, submission.digest):
                return Outcome(old, submission.timestamp, False)
            graded = graders.grade(submission)
            if not stopping.is_set():
                save(course, graded)
        except OSError as error:
            graded = not_graded(submission, exam, "grader_error", f"Not graded: {error}.")
            with suppress(OSError):  # it is still reported, and tried again by the next run
                save(course, graded)
        return Outcome(graded.result, submission.timestamp, True)

    threads = ThreadPoolExecutor(graders.size)
    try:
        yield threads.map(one, students)
        digests.save()
    finally:
        stopping.set()
        threads.shutdown(wait=False, cancel_futures=True)
        graders.close()
        threads.shutdown()
        graders.close()


def save(course: Course, graded: Graded) -> None:
    """results.json goes last: while it is old or missing, the submission counts as not graded."""
    result = graded.result
    folder = course.autograded(result.student, result.assignment)
    write_atomically(folder / f"{result.assignment}.ipynb", graded.notebook)
    write_atomically(folder / "results.json", json.dumps(result.as_json(), indent=1))


def _record(course: Course, exam: Exam, outcomes: Iterator[Outcome]) -> Tally:
    # Importing nbgrader takes seconds, in which the workers are already grading.
    from purrceptron import gradebook

    lesson = exam.lesson
    tally = Tally(lesson.name, lesson.points)
    with gradebook.open_gradebook(course) as book:
        gradebook.register(book, lesson.name, lesson.notebook)
        while batch := list(islice(outcomes, BATCH)):
            tally.problems += gradebook.record(book, lesson.name, [each[:2] for each in batch])
            for result, _, is_new in batch:
                tally.new += is_new
                tally.unchanged += not is_new
                if result.score is None:
                    tally.problems.append(
                        f"{result.student}: {result.status}. {' '.join(result.notes)}"
                    )
                else:
                    tally.scores.append(result.score)
        gradebook.apply_late_penalties(course, book, lesson.name)
    return tally
