"""A real Dask scheduler and two worker processes, on loopback."""

import os
import re
import shutil
import signal
import subprocess

import pytest
from making import L2, REPOSITORY, free_port, result_of, solved, starting_with, submit
from stock import TWO_NOTEBOOK_CLASS, two_notebook_course

from purrceptron.build.samples import generate
from purrceptron.course import Course

pytestmark = pytest.mark.slow

# Given a file `doom`, the first worker to begin a fourth submission takes it, and is killed.
MORTAL = """
import os, signal
from contextlib import suppress
from distributed import WorkerPlugin

class Mortal(WorkerPlugin):
    begun = 0

    def transition(self, key, start, finish, **_):
        self.begun += finish == "executing"
        if self.begun == 4:
            with suppress(FileNotFoundError):
                os.remove("../doom")
                os.kill(os.getpid(), signal.SIGKILL)

async def dask_setup(worker):
    await worker.plugin_add(Mortal())
"""


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    """Secured as docs/cluster.md says."""
    page = (REPOSITORY.root / "docs" / "cluster.md").read_text()
    subprocess.run(re.search("openssl .*", page)[0].split(), cwd=tmp_path, check=True)
    settings = re.search(r"(?s)```yaml(.*?)```", page)[1].replace("/path/to", str(tmp_path))
    (tmp_path / "grading.yaml").write_text(settings)
    monkeypatch.setenv("DASK_CONFIG", str(tmp_path / "grading.yaml"))
    address, elsewhere = f"tls://127.0.0.1:{free_port()}", tmp_path / "elsewhere"
    elsewhere.mkdir()
    local = "--no-dashboard --dashboard-address 127.0.0.1:0"
    worker = f"dask worker {address} --host 127.0.0.1 --nthreads 1 --no-nanny {local}"
    (tmp_path / "mortal.py").write_text(MORTAL)
    worker += f" --preload {tmp_path / 'mortal.py'}"
    commands = [f"dask scheduler --host {address} {local}", worker, worker]
    processes = [subprocess.Popen(command.split(), cwd=elsewhere) for command in commands]
    yield address, processes[1:]
    for process in processes:
        process.kill()
        process.wait()


def test_results_equal_a_local_run_when_a_worker_is_killed(course, run, cluster, tmp_path):
    address, workers = cluster
    for sample in generate(Course(course), L2, 16):
        submit(course, sample.student, sample.notebook)
    snoop = starting_with("sigmoid", f"open({str(course / 'lr_utils.py')!r})")
    submit(course, "snoop", solved(sigmoid=snoop))
    submit(course, "unreadable", b"")
    Course(course).seed()
    local = shutil.copytree(course, tmp_path / "local")
    run("grade", cwd=local, expect=1)

    (tmp_path / "doom").touch()
    run("grade", "--scheduler", address, cwd=course, expect=1)
    assert {worker.poll() for worker in workers} == {None, -signal.SIGKILL}
    for student in os.listdir(course / "submitted"):
        assert result_of(course, student) == result_of(local, student)
    assert result_of(course, "snoop")["exercises"][2]["mistake"] == "not-allowed"


def test_a_lesson_of_two_notebooks(tmp_path, run, cluster):
    course = two_notebook_course(tmp_path / "course")
    run("grade", "--scheduler", cluster[0], cwd=course, expect=0)
    scores = [result_of(course, student, "ps")["score"] for student in TWO_NOTEBOOK_CLASS]
    assert scores == [5, 2, 2]
