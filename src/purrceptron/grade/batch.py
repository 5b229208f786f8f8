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
from purrceptron.grade.submission import Graded, not_graded
from purrceptron.grade.worker import Worker
from purrceptron.recover.submission import TIMESTAMP, Submission
from purrceptron.sandbox.confine import require_a_way

BATCH = 250  # results per transaction of the gradebook


class Done(NamedTuple):
    result: Result
    timestamp: str
    is_new: bool
    failure: str = ""  # why a result that was still good could not be made again


Track = Callable[[Iterator[Done], str, int], Iterable[Done]]


@dataclass(frozen=True)
class Options:
    jobs: int | None = None
    force: bool = False
    run_all: bool = False
    scheduler: str | None = None
    sandbox: bool = True
    students: str = "*"  # an id, or a pattern for several


@dataclass
class Summary:
    lesson: str
    max_score: float
    scores: list[float] = field(default_factory=list)
    new: int = 0
    unchanged: int = 0
    problems: list[str] = field(default_factory=list)  # one line for each that has no score
    held: dict[str, Sequence[str]] = field(default_factory=dict)  # the reasons, by student
    notes: list[str] = field(default_factory=list)

    def lines(self) -> list[str]:
        said = f"{self.lesson}: {self.new} graded now, {self.unchanged} unchanged."
        if scores := self.scores:
            said += f" Mean {sum(scores) / len(scores):.1f} of {self.max_score:g};"
            said += f" {scores.count(self.max_score)} with full marks."
        held = [f"{student}: needs_review. {' '.join(why)}" for student, why in self.held.items()]
        if held:
            said += f" {len(held)} held for review."
            held.append(
                "Held work has no grade until you settle it with `purrceptron mark`, or run "
                f"`purrceptron release {self.lesson} STUDENT`."
            )
        return [said, *(f"  {line}" for line in [*self.problems, *held, *self.notes])]


class Workers(Protocol):
    size: int

    def grade(self, submission: Submission) -> Graded: ...

    def close(self) -> None: ...


class LocalWorkers:
    def __init__(self, exam: Exam, jobs: int | None) -> None:
        ours = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []
        count = jobs or len(ours) or os.cpu_count() or 1
        places = ours if len(ours) == count else [None] * count
        self.size = 2 * count  # threads: one reads or saves while another waits for the worker
        self.closed = False
        self.all = [Worker(exam, processor) for processor in places]
        # Last in, first out, so that a few submissions start only a few workers.
        self.free: queue.LifoQueue[Worker] = queue.LifoQueue()
        for worker in self.all:
            self.free.put(worker)

    def grade(self, submission: Submission) -> Graded:
        worker = self.free.get()
        try:
            if self.closed:
                raise CancelledError
            return worker.grade(submission)
        finally:
            self.free.put(worker)

    def close(self) -> None:
        self.closed = True
        for worker in self.all:
            worker.close()


def grade(
    course: Course, lessons: Sequence[str], options: Options, track: Track | None = None
) -> list[Summary]:
    """The caller holds the course's lock."""
    if options.sandbox and not options.scheduler:
        require_a_way()
    exams = [exam_for(course, lesson, options.sandbox, options.run_all) for lesson in lessons]
    summaries = []
    for exam in exams:
        students = course.students(exam.lesson.name, options.students)
        with _working(course, exam, students, _workers(exam, options), options.force) as done:
            shown = track(done, exam.lesson.name, len(students)) if track else done
            summaries.append(_record(course, exam, iter(shown)))
    return summaries


def _workers(exam: Exam, options: Options) -> Workers:
    if not options.scheduler:
        return LocalWorkers(exam, options.jobs)
    if not find_spec("distributed"):
        raise Problem('--scheduler needs Dask. In a clone: pip install ".[dask]"')
    from purrceptron.grade.cluster import ClusterWorkers

    return ClusterWorkers(exam, options.scheduler, options.jobs)


@contextmanager
def _working(
    course: Course, exam: Exam, students: list[str], workers: Workers, force: bool
) -> Iterator[Iterator[Done]]:
    """Start grading at once, and give the results in order."""
    lesson, tests, stopping = exam.lesson, exam.digest, threading.Event()
    digests = Digests(course, lesson.name)

    def is_current(old: Result, student: str, digest: str) -> bool:
        done = old.ran_all >= exam.run_all if old.status == "graded" else old.status == "unreadable"
        folder = course.autograded(student, lesson.name)
        return (
            done
            and (old.student, old.digests, old.tests_digest) == (student, digest, tests)
            and all((folder / f"{name}.ipynb").exists() for name in lesson.notebooks)
        )

    def one(student: str) -> Done:
        timestamp, old = "", read_result(course.autograded(student, lesson.name))
        try:
            seen = digests.recall(student)
            if old and not force and seen and is_current(old, student, seen[0]):
                return Done(old, seen[1], False)
            submission = digests.read(student)
            timestamp = submission.timestamp
            was_good = old is not None and is_current(old, student, submission.digests)
            if old and was_good and not force:
                return Done(old, timestamp, False)
            graded = workers.grade(submission)
            if old and was_good and graded.result.status == "grader_error":
                return Done(old, timestamp, False, " ".join(graded.result.notes))
            if not stopping.is_set():
                _save(course, graded, timestamp)
        except OSError as error:
            graded = not_graded(student, lesson, "grader_error", f"Not graded: {error}.")
            with suppress(OSError):  # it is still reported, and tried again by the next run
                _save(course, graded, timestamp)
        return Done(graded.result, timestamp, True)

    threads = ThreadPoolExecutor(workers.size)
    try:
        yield threads.map(one, students)
        digests.save()
    finally:
        stopping.set()
        threads.shutdown(wait=False, cancel_futures=True)
        workers.close()
        threads.shutdown()
        workers.close()


def _save(course: Course, graded: Graded, timestamp: str) -> None:
    """results.json goes last: while it is old or missing, the submission counts as not graded."""
    result = graded.result
    folder = course.autograded(result.student, result.assignment)
    for name, notebook in graded.notebooks.items():
        write_atomically(folder / f"{name}.ipynb", notebook)
    # Formgrader compares this with the submission's, to show whether the work is graded.
    if timestamp:
        write_atomically(folder / TIMESTAMP, timestamp)
    else:
        (folder / TIMESTAMP).unlink(missing_ok=True)
    write_atomically(folder / "results.json", json.dumps(result.as_json(), indent=1))


def _record(course: Course, exam: Exam, done: Iterator[Done]) -> Summary:
    # While these are imported, the workers are already starting.
    from purrceptron import gradebook
    from purrceptron.grade.standing import standings

    lesson = exam.lesson
    summary, seen, in_doubt = Summary(lesson.name, lesson.points), set(), set()
    with gradebook.open_gradebook(course) as book:
        gradebook.register(book, lesson, exam.master)
        while batch := list(islice(done, BATCH)):
            arrivals = [(each.result, each.timestamp) for each in batch]
            summary.problems += gradebook.record(book, lesson.name, arrivals)
            for each in batch:
                _count(summary, each)
                seen.add(each.result.student)
                if each.result.review:
                    in_doubt.add(each.result.student)
        gradebook.save_penalties(course, book, lesson.name)
        in_doubt |= gradebook.with_marks_to_review(book, lesson.name) & seen
    if in_doubt:
        found = standings(course, lesson.name, in_doubt)
        summary.held = {each.student: each.review for each in found if each.review}
    released = lesson.limits.get("cpu_seconds")
    if lesson.checked and released not in (None, exam.surroundings.limits.cpu_seconds):
        summary.notes.append(
            f"The released checks still allow {released:g} s. Run `purrceptron build`, so that "
            "students' checks share the new limit."
        )
    return summary


def _count(summary: Summary, done: Done) -> None:
    result = done.result
    summary.new += done.is_new
    summary.unchanged += not done.is_new
    if done.failure:
        summary.problems.append(f"{result.student}: {done.failure} The earlier result stays.")
    if result.score is None:
        summary.problems.append(f"{result.student}: {result.status}. {' '.join(result.notes)}")
    else:
        summary.scores.append(result.score)
