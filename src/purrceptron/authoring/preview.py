"""Lets a master run in place, before and without a build."""

import atexit
import json
import shutil
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

from purrceptron.build.key import lesson_of, with_mistakes
from purrceptron.course import Course, Problem
from purrceptron.course.master import read_master
from purrceptron.run.reference import loaded, unpack
from purrceptron.selfcheck.lesson import FILE


def preview() -> None:
    """Make importable what a release would add, with checks from the master as last saved."""
    here = Path.cwd()
    if here.parent.name != "source":
        return  # a copy of the master elsewhere, which needs a release's files beside it
    master = read_master(Course(here.parents[1]), here.name)
    folder = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    unpack({name: data for name, data in master.files.items() if not Path(name).exists()}, folder)
    sys.path.insert(0, str(folder))
    try:
        with loaded(master) as reference:
            lesson = with_mistakes(lesson_of(reference, master.notebook), reference, slips=False)
    except Problem as problem:
        print(f"The checks are not ready. {problem}")
    else:
        unpack({FILE: json.dumps(asdict(lesson)).encode()}, folder)
