"""The process behind a Worker. It grades one lesson's submissions, one after another."""

import itertools
import os
import pickle
import queue
import signal
import sys
import threading
import traceback
import warnings
from contextlib import suppress
from typing import IO, Any

import psutil

from purrceptron.course import Problem
from purrceptron.grade.exam import Exam
from purrceptron.grade.judge import Judge
from purrceptron.grade.master_run import judge_for, judge_master, runner_for
from purrceptron.grade.submission import grade_submission
from purrceptron.run.runner import Runner
from purrceptron.sandbox.confine import Refusal
from purrceptron.sandbox.launch import MachineFault
from purrceptron.sandbox.probe import Unconfined
from purrceptron.sandbox.server import private_pipes

_FEW_JOBS = 5  # these may use any processor, so that a short run starts sooner


class _Grading:
    def __init__(self) -> None:
        self.runner: Runner | None = None

    def prepare(self, exam: Exam) -> str:
        """Gives why the lesson cannot be graded, if it cannot."""
        self.exam, self.runner = exam, runner_for(exam)
        try:
            self.judge = judge_for(exam, self.runner)
        except Problem as problem:
            return str(problem)
        return _master_fault(exam, self.judge)

    def reply_to(self, job: Any) -> object:
        try:
            if isinstance(job, Exam):
                return self.prepare(job)
            return grade_submission(job, self.exam, self.judge)
        except Unconfined as why:
            return Refusal(str(why))
        except (MachineFault, OSError) as error:
            return Problem(str(error))
        except Exception as error:
            return Problem(f"{error!r}, at {traceback.extract_tb(error.__traceback__)[-1]}")

    def listen(self, reader: IO[bytes], jobs: "queue.SimpleQueue[Any]") -> None:
        """Take in jobs. The pipe closes when the grader ends or is killed, and then so do we."""
        try:
            while True:
                jobs.put(pickle.load(reader))
        finally:
            try:
                if self.runner:
                    self.runner.close()
            finally:
                os._exit(0)


def _master_fault(exam: Exam, judge: Judge) -> str:
    """A test that the master fails is broken, and must not give every student a 0."""
    lesson = exam.lesson
    for judged in judge_master(judge, exam.master):
        for test, each in judged.tests.items():
            label = lesson.label(judged.work.notebook, test)
            if not each.verdict.passed and label not in lesson.unproved:
                return (
                    f"The master fails the test {label}. {each.verdict.message} "
                    f"Run `purrceptron build {lesson.name}`, which looks further."
                )
    return ""


def _keep_to(processor: int) -> None:
    """A worker and its child take turns, and waking another processor costs a third more."""
    for each in (psutil.Process(), *psutil.Process().children()):
        with suppress(ProcessLookupError):
            os.sched_setaffinity(each.pid, [processor])


def main() -> None:
    # A job in the background starts with Ctrl-C ignored, which the meter relies on.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    reader, writer = private_pipes()
    warnings.simplefilter("ignore")
    grading, jobs = _Grading(), queue.SimpleQueue[Any]()
    threading.Thread(target=grading.listen, args=(reader, jobs), daemon=True).start()
    for done in itertools.count():
        if done == _FEW_JOBS and sys.argv[1].isdigit():
            _keep_to(int(sys.argv[1]))
        pickle.dump(grading.reply_to(jobs.get()), writer)
        writer.flush()


if __name__ == "__main__":
    main()
