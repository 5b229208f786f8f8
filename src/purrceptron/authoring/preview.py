"""Lets a master run in place, before and without a build."""

import atexit
import shutil
import sys
import tempfile
from pathlib import Path

from purrceptron.build.lesson import lesson_of
from purrceptron.course import Course, Problem
from purrceptron.course.files import write_files
from purrceptron.course.master import read_master
from purrceptron.course.settings import CONFIG
from purrceptron.run.reference import loaded
from purrceptron.selfcheck.lesson import FILE


def preview() -> None:
    """Make importable what a release would add, with checks from the master as last saved."""
    here = Path.cwd()
    course = next((Course(each) for each in here.parents if (each / CONFIG).is_file()), None)
    if course is None or course.source(here.name).resolve() != here:
        return  # a copy of the master elsewhere, which needs a release's files beside it
    master = read_master(course, here.name)
    folder = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    write_files(
        {name: data for name, data in master.files.items() if not Path(name).exists()}, folder
    )
    sys.path.insert(0, str(folder))
    try:
        with loaded(master) as reference:
            lesson = lesson_of(course, master, reference)
    except Problem as problem:
        print(f"The checks are not ready. {problem}")
    else:
        write_files({FILE: lesson.as_bytes()}, folder)
