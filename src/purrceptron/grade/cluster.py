"""Grade on a Dask cluster. Submissions and results travel as data, so no files are shared."""

import contextlib
import threading
import uuid
from importlib.metadata import version
from typing import Any

from distributed import Client, WorkerPlugin, get_worker

from purrceptron.course import Problem
from purrceptron.grade.exam import Exam
from purrceptron.grade.grader import Graded, Grader, not_graded
from purrceptron.recover.submission import Submission
from purrceptron.sandbox import confine

WAIT_SECONDS = 30


class _OnEachWorker(WorkerPlugin):
    """Keeps the exam, and a warm grader per thread, on every worker that is there or joins."""

    def __init__(self, exam: Exam) -> None:
        self.exam = exam

    def setup(self, worker: Any) -> None:
        self.graders: dict[int, Grader] = {}

    def teardown(self, worker: Any) -> None:
        for grader in self.graders.values():
            grader.close()


def _grade(plugin: str, submission: Submission, expected_version: str) -> Graded:
    here: Any = get_worker().plugins[plugin]
    if version("purrceptron") != expected_version:
        raise Problem(f"a worker has another purrceptron than {expected_version}")
    if (thread := threading.get_ident()) not in here.graders:
        if here.exam.sandbox and (why := confine.obstacle()):
            raise Problem(f"a worker cannot confine students' code: {why}")
        here.graders[thread] = Grader(here.exam)
    graded: Graded = here.graders[thread].grade(submission)
    return graded


class ClusterGraders:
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
            future = self.client.submit(
                _grade, self.plugin, submission, version("purrceptron"), pure=False
            )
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
            return not_graded(submission, self.exam, "grader_error", f"Not graded: {error}.")

    def close(self) -> None:
        with contextlib.suppress(Exception):
            self.client.unregister_worker_plugin(self.plugin)
        self.client.close()
