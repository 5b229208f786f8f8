import os
import shutil
import sys
from pathlib import Path

import pytest
from commands import run_command
from formgrader import serving
from hypothesis import settings
from making import SMALL, add_small_lesson

from purrceptron.build.copies import new_course

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

BIN = Path(sys.executable).parent
# The tests run side by side, one to a processor.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
os.environ["PATH"] = f"{BIN}{os.pathsep}{os.environ['PATH']}"


def pytest_collection_modifyitems(items):
    """Those under Wine are long, and would otherwise keep one worker busy after the rest end."""
    items.sort(key=lambda item: item.path.name != "test_windows.py")


@pytest.fixture(scope="session")
def run():
    """run("grade", cwd=course, expect=0); with program="nbgrader", one of nbgrader's commands."""
    return run_command


@pytest.fixture
def course(tmp_path):
    """The folder that `purrceptron init` makes."""
    return new_course(tmp_path / "course").root


@pytest.fixture(scope="session")
def built_small(tmp_path_factory):
    course = new_course(tmp_path_factory.mktemp("small") / "course").root
    add_small_lesson(course)
    run_command("build", SMALL, cwd=course, expect=0)
    return course


@pytest.fixture
def small(built_small, tmp_path):
    """A course with the small lesson added and built."""
    return shutil.copytree(built_small, tmp_path / "small")


@pytest.fixture
def formgrader(tmp_path):
    yield from serving(tmp_path)
