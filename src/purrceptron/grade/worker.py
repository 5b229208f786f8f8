"""Grade submissions in a process of their own. Local runs, clusters and Gradescope come here."""

import pickle
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace

from purrceptron.course import Problem
from purrceptron.grade.exam import Exam
from purrceptron.grade.submission import Graded, not_graded
from purrceptron.recover.submission import Submission
from purrceptron.sandbox.confine import Refusal
from purrceptron.sandbox.launch import clean_environment


class Worker:
    """For one thread at a time. A process that fails is replaced for the next submission."""

    def __init__(self, exam: Exam, processor: int | None = None) -> None:
        self.exam, self.processor = exam, processor
        self.process: subprocess.Popen[bytes] | None = None
        self.broken_lesson = ""  # why the master cannot be graded, which a new process won't mend

    def grade(self, submission: Submission) -> Graded:
        try:
            graded = self._ask(submission)
        except Refusal:
            self.close()
            raise
        except Problem as problem:
            self.close()
            why = f"Not graded: {problem}"
            graded = not_graded(submission.student, self.exam.lesson, "grader_error", why)
        result = replace(
            graded.result,
            submission_digest=submission.digest,
            work_digest=submission.work_digest,
            tests_digest=self.exam.digest,
        )
        return replace(graded, result=result)

    def _ask(self, submission: Submission) -> Graded:
        if self.broken_lesson:
            raise Problem(self.broken_lesson)
        if self.process is None:
            self._start()
        graded: Graded = self._exchange(submission)  # type: ignore[assignment]
        return graded

    def _start(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "purrceptron.grade.worker_main", str(self.processor)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=clean_environment(),
            start_new_session=True,  # Ctrl-C is ours to handle
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # on Windows too
        )
        if fault := self._exchange(self.exam):
            self.broken_lesson = str(fault)
            raise Problem(self.broken_lesson)

    def _exchange(self, message: Exam | Submission) -> object:
        process = self.process
        try:
            if not (process and process.stdin and process.stdout):
                raise EOFError
            pickle.dump(message, process.stdin)
            process.stdin.flush()
            reply = pickle.load(process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError) as error:
            raise Problem(f"the grading process ended or did not start ({error!r})") from None
        if isinstance(reply, Problem):
            raise reply
        return reply

    def close(self) -> None:
        process, self.process = self.process, None
        if process and process.stdin:
            with suppress(OSError):
                process.stdin.close()
            process.wait()
