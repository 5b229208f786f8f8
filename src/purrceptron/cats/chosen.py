"""Which data set is in use. lr_utils.py holds the rules, so the notebooks always agree with us."""

import importlib.util
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from purrceptron.course import PACKAGED, Problem

if TYPE_CHECKING:
    import lr_utils as lr_utils
else:
    # By path: the name `lr_utils` could resolve to a student's copy in the current folder.
    _spec = importlib.util.spec_from_file_location("lr_utils", PACKAGED / "lr_utils.py")
    lr_utils = importlib.util.module_from_spec(_spec)
    _spec.loader.exec_module(lr_utils)


@contextmanager
def as_problem() -> Iterator[None]:
    """lr_utils.py runs without this package, so it can't raise a Problem itself."""
    try:
        yield
    except lr_utils.DataError as error:
        raise Problem(str(error)) from None


def chosen_files(folder: Path) -> dict[str, Path]:
    """The two files in use as seen from a folder, keyed by their path within datasets/."""
    with as_problem():
        files = lr_utils.find_files(folder).values()
    return {("drawn/" if lr_utils.is_drawn(path) else "") + path.name: path for path in files}
