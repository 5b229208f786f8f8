"""Run a command in a process of its own, without importing its libraries anew each time.

Those imports take most of a short command's time. Our own package is still imported afresh.
"""

import gc
import multiprocessing
import os
import runpy
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SECONDS = 500
FORKS = multiprocessing.get_context("forkserver")
LIBRARIES = "nbgrader alembic.script numpy h5py click rich.progress markdown_it filelock psutil"
FORKS.set_forkserver_preload(LIBRARIES.split())


def run_command(*args, cwd, expect=None, program="purrceptron", env=None):
    """With `env`, Python starts from nothing, so that it reads those variables as it starts."""
    command = [shutil.which(program), *map(str, args)]
    if env or program not in ("purrceptron", "nbgrader"):
        environment = {**os.environ, **(env or {})}
        options = {"capture_output": True, "text": True, "timeout": SECONDS}
        done = subprocess.run(command, cwd=cwd, env=environment, **options)
    else:
        done = forked(command, cwd)
    assert expect in (None, done.returncode), done.stdout + done.stderr
    return done


def forked(command, cwd):
    with tempfile.TemporaryDirectory() as folder:
        streams = [Path(folder, "out"), Path(folder, "err")]
        arguments = (command, Path(cwd).absolute(), dict(os.environ), streams)
        process = FORKS.Process(target=become, args=arguments)
        process.start()
        process.join(SECONDS)
        if process.is_alive():
            process.kill()
            raise subprocess.TimeoutExpired(command, SECONDS)
        printed = [each.read_text("utf-8") for each in streams]
        return subprocess.CompletedProcess(command, process.exitcode, *printed)


def become(command, cwd, environment, streams):
    gc.freeze()  # a search for garbage would copy every page of the libraries
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    for number, path in enumerate(streams, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND), number)
    sys.path.remove(str(Path(__file__).parent))
    sys.argv = command
    runpy.run_path(command[0], run_name="__main__")
