"""Grade on a Dask cluster. Submissions and results travel as data, so no files are shared."""

import contextlib
import threading
import uuid
from typing import Any

from distributed import Client, WorkerPlugin, get_worker

from purrceptron.course import Problem
from purrceptron.grade.exam import Exam, code_digest
from purrceptron.grade.submission import Graded, not_graded
from purrceptron.grade.worker import Worker
from purrceptron.recover.submission import Submission
from purrceptron.sandbox import confine

WAIT_SECONDS = 30


class _OnEachWorker(WorkerPlugin):
    """Keeps the exam, and a warm Worker per thread, on every worker that is there or joins."""

    def __init__(self, exam: Exam) -> None:
        self.exam = exam

    def setup(self, worker: Any) -> None:
        self.workers: dict[int, Worker] = {}

    def teardown(self, worker: Any) -> None:
        for each in self.workers.values():
            each.close()


def _grade(plugin: str, submission: Submission, code: str) -> Graded:
    here: Any = get_worker().plugins[plugin]
    if code_digest() != code:
        raise Problem("a worker has another version of purrceptron")
    if (thread := threading.get_ident()) not in here.workers:
        if here.exam.sandbox:
            confine.require_a_way()
        here.workers[thread] = Worker(here.exam)
    graded: Graded = here.workers[thread].grade(submission)
    return graded


class ClusterWorkers:
    def __init__(self, exam: Exam, address: str, jobs: int | None) -> None:
        self.exam, self.plugin = exam, f"purrceptron-{uuid.uuid4().hex}"
        try:
            self.client: Any = Client(address, timeout=WAIT_SECONDS, set_as_default=False)
        except Exception as error:
            raise Problem(
                f"No Dask scheduler answers at {address}: {error}. Start it first."
            ) from None
        try:
            self.client.wait_for_workers(1, timeout=WAIT_SECONDS)
            self.client.register_plugin(_OnEachWorker(exam), name=self.plugin)
        except Exception as error:
            self.client.close()
            raise Problem(
                f"The scheduler at {address} has no usable worker: {error}. "
                "Start `dask worker` where purrceptron is installed."
            ) from None
        # Two for each thread, so that none waits for the network.
        self.size = jobs or 2 * sum(self.client.nthreads().values())
        self.deserted = False

    def grade(self, submission: Submission) -> Graded:
        try:
            if self.deserted:
                raise Problem("every worker has left the cluster")
            future = self.client.submit(_grade, self.plugin, submission, code_digest(), pure=False)
            # The scheduler gives a lost worker's tasks to another, if there is one.
            while True:
                try:
                    graded: Graded = future.result(timeout=WAIT_SECONDS)
                    return graded
                except TimeoutError:
                    if not self.client.nthreads():
                        self.deserted = True
                        raise Problem("every worker has left the cluster") from None
        except Exception as error:
            why = f"Not graded: {error}."
            return not_graded(submission.student, self.exam.lesson, "grader_error", why)

    def close(self) -> None:
        with contextlib.suppress(Exception):
            self.client.unregister_worker_plugin(self.plugin)
        self.client.close()
