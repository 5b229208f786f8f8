import compileall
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
from purrceptron.course import PACKAGE

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# The tests run side by side, one to a processor.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
os.environ["PYTHONPATH"] = str(Path(__file__).with_name("lacking"))

# These hold the longest tests, which would otherwise keep one worker busy after the rest end.
FIRST = ("windows", "stock_agreement", "lessons", "gradescope", "lab", "catalogue", "accepted")


def pytest_configure(config):
    """Where Python saves no bytecode, hundreds of processes would each compile the package."""
    if not hasattr(config, "workerinput"):
        compileall.compile_dir(PACKAGE, quiet=1)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a module's fixture go to one worker, so that it is made only once."""
    for item in filter(shares_a_fixture, items):
        item.add_marker(pytest.mark.xdist_group(item.path.stem))
    items.sort(key=turn_of)


def shares_a_fixture(item):
    used = item._fixtureinfo.name2fixturedefs.values()
    return any(definitions[-1].scope == "module" for definitions in used)


def turn_of(item):
    name = item.path.stem.removeprefix("test_")
    return FIRST.index(name) if name in FIRST else len(FIRST), not shares_a_fixture(item)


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
