"""Grade a submission in a worker process. Local runs, clusters and nbgrader all come here."""

import contextlib
import pickle
import subprocess
import sys
from dataclasses import dataclass, replace
from typing import Literal

from purrceptron.course import Problem
from purrceptron.course.results import Result
from purrceptron.grade.exam import Exam
from purrceptron.grade.graded import as_notebook, graded_cells
from purrceptron.recover.submission import Submission
from purrceptron.sandbox import confine
from purrceptron.sandbox.launch import clean_environment


@dataclass(frozen=True)
class Graded:
    result: Result
    notebook: str


def require_confinement() -> None:
    if why := confine.obstacle():
        raise Problem(
            f"Students' code cannot be confined on this machine: {why}. Grade on a Linux machine "
            "or virtual machine that can, or, only if you trust every submission with your files "
            "and your network, pass --no-sandbox."
        )


def not_graded(
    submission: Submission, exam: Exam, status: Literal["unreadable", "grader_error"], why: str
) -> Graded:
    lesson = exam.lesson
    notes = why.encode(errors="replace").decode().split("\n")
    result = Result(submission.student, lesson.name, status, None, lesson.points, notes)
    return Graded(result, as_notebook(lesson, graded_cells(lesson, result, None)))


class Grader:
    """For one thread at a time. A worker that fails is replaced for the next submission."""

    def __init__(self, exam: Exam, processor: int | None = None) -> None:
        self.processor = processor
        self.exam, self.tests_digest = exam, exam.digest()
        self.worker: subprocess.Popen[bytes] | None = None

    def grade(self, submission: Submission) -> Graded:
        try:
            reply = self._ask(submission)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError) as error:
            reply = f"the grading process ended or did not start ({error!r})"
        if isinstance(reply, str):
            self.close()
            reply = not_graded(submission, self.exam, "grader_error", f"Not graded: {reply}")
        digests = {"submission_digest": submission.digest, "tests_digest": self.tests_digest}
        return replace(reply, result=replace(reply.result, **digests))  # type: ignore[arg-type]

    def _ask(self, submission: Submission) -> Graded | str:
        messages = [submission] if self.worker else [self.exam, submission]
        worker = self.worker = self.worker or subprocess.Popen(
            [sys.executable, "-P", "-m", "purrceptron.grade.worker", str(self.processor)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=clean_environment(),
            start_new_session=True,  # Ctrl-C is ours to handle
        )
        assert worker.stdin and worker.stdout
        for message in messages:
            pickle.dump(message, worker.stdin)
        worker.stdin.flush()
        reply: Graded | str = pickle.load(worker.stdout)
        return reply

    def close(self) -> None:
        worker, self.worker = self.worker, None
        if worker and worker.stdin:
            with contextlib.suppress(OSError):
                worker.stdin.close()
            worker.wait()
