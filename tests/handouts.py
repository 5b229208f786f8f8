"""A handout, as a learner fills it in and as Colab saves it."""

import functools
import io
import json
import zipfile

from making import REPOSITORY, released, solutions

from purrceptron.build.copies import handout
from purrceptron.course.cells import grade_id

L1 = "01_linear_model"


@functools.cache
def zip_of(lesson):
    return handout(REPOSITORY, released(lesson))


def notebook_in(packed, name):
    notebook = json.loads(zipfile.ZipFile(io.BytesIO(packed)).read(f"{name}.ipynb"))
    for cell in notebook["cells"]:
        cell["source"] = "".join(cell["source"])
    return notebook


def solved_handout(lesson, **answers):
    notebook, answers = notebook_in(zip_of(lesson), lesson), {**solutions(lesson), **answers}
    for cell in notebook["cells"]:
        cell["source"] = answers.get(grade_id(cell), cell["source"])
    return notebook


def as_colab_saves(notebook):
    """In format 4.0, which keeps a cell's id in its metadata."""
    notebook = json.loads(json.dumps(notebook))
    for number, cell in enumerate(notebook["cells"]):
        cell["metadata"]["id"] = cell.pop("id", f"colab{number}")
        cell["source"] = cell["source"].splitlines(keepends=True)
    notebook["metadata"]["colab"] = {"provenance": []}
    return {**notebook, "nbformat_minor": 0}
