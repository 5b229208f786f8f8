"""A real kernel is the oracle: a check that passes there, in order, earns its points."""

import json
import random
from contextlib import closing

import pytest
from jupyter_client.manager import start_new_kernel
from making import (
    L2,
    REPOSITORY,
    code,
    configure,
    position,
    solutions,
    solved,
    starting_with,
    with_cells,
)

from purrceptron.build.copies import new_course
from purrceptron.course.cells import grade_id, role
from purrceptron.grade.exam import exam_for
from purrceptron.grade.worker import Worker
from purrceptron.recover.submission import Submission

SOLUTIONS = solutions()
# Right answers that lean on what scratch cells can reach: builtins, constants, helpers, imports.
GIVEN = """THRESHOLD, eps, SETTINGS = 0.5, 1e-12, {}
from numpy import exp
def size(array, axis):
    return array.shape[axis]
class Scale:
    one = 1
def fill():
    SETTINGS["rate"] = 1
fill()"""
LEANING = {
    "dataset_shapes": "def dataset_shapes(a, b):\n  return size(a, 0), len(b), sum([size(a, 1)])",
    "sigmoid": "def sigmoid(z):\n    return Scale.one / (SETTINGS['rate'] + exp(-z) + eps)",
    "predict": "def predict(w, b, X):\n    return 1.0 * (sigmoid(w.T @ X + b) > THRESHOLD)",
}
SCRATCH = [
    *("sum = 0", "range = 255", "for THRESHOLD in [0.3, 0.9]: ...", "eps, trials = 0.01, 5"),
    *("for model in [1, 2]: ...", "from scipy import optimize", "from math import exp"),
    *("from numpy import *", "def size(text):\n    return len(text)", "Scale.one = 0.9"),
    *("SETTINGS.clear()", "sigmoid = 3", "def sigmoid(z):\n    return z", "del np", "np = 5"),
    *("predict = predict(1, 2, 3)", "1 / 0", "x = (", "%time y = 1", "%%capture\nprint(1)"),
    *("display('a', display_id=True)", "import asyncio\nawait asyncio.sleep(0)", "pwd"),
    "from __future__ import annotations\nfrom typing import TYPE_CHECKING",
    GIVEN,
    SOLUTIONS["sigmoid"],
]


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    course = new_course(tmp_path_factory.mktemp("in_order") / "course")
    configure(course.root, "c.Purrceptron.cell_seconds = 4")
    with closing(Worker(exam_for(course, L2))) as worker:

        def result_of(notebook):
            files = {f"{L2}.ipynb": json.dumps(notebook).encode()}
            result = worker.grade(Submission("s01", files, {}, "")).result
            assert result.status == "graded", result.notes
            return result

        yield result_of


@pytest.fixture(scope="module")
def passing_in_a_kernel():
    manager, client = start_new_kernel(cwd=REPOSITORY.release(L2))

    def is_ok(source):
        reply = client.execute_interactive(source, output_hook=lambda _: None, timeout=120)
        return reply["content"]["status"] == "ok"

    def passing(notebook):
        is_ok("%reset -f\nget_ipython().compile.reset_compiler_flags()")
        cells = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
        passed = [cell for cell in cells if is_ok(cell["source"]) and role(cell) == "test"]
        return {grade_id(cell).removeprefix("test_") for cell in passed}

    yield passing
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def leaning():
    return with_cells(solved(**LEANING), code(GIVEN), below="setup")


def passed(result):
    return {each.name for each in result.exercises if each.status == "passed"}


@pytest.mark.slow
def test_every_check_that_passes_in_order_earns_its_points(grade, passing_in_a_kernel):
    rng, counts = random.Random(0), []
    for _ in range(30):
        notebook = leaning()
        # The demonstrations would train for minutes in the kernel.
        cells = notebook["cells"] = [
            c for c in notebook["cells"] if role(c) != "code" or c["source"] == GIVEN
        ]
        for scratch in rng.choices(SCRATCH, k=rng.randint(1, 8)):
            cells.insert(rng.randint(0, len(cells)), code(scratch))
        wanted = passing_in_a_kernel(notebook)
        assert wanted <= passed(grade(notebook)), [c["source"] for c in cells if role(c) == "code"]
        counts.append(len(wanted))
    # The scratch cells do reach the checks, and do not break them all.
    assert min(counts) < 4 and counts.count(8) > 5


@pytest.mark.parametrize("scratch", SCRATCH[:-2])
def test_a_cell_at_the_end_costs_nothing(grade, scratch):
    result = grade(with_cells(leaning(), code(scratch)))
    assert (result.score, result.review) == (95, [])
    assert result.exercises[2].code == LEANING["sigmoid"]


ANNOTATED = """from typing import TYPE_CHECKING
if TYPE_CHECKING:
    from numpy.typing import NDArray
def sigmoid(z: NDArray) -> NDArray:
    return 1 / (1 + np.exp(-z))"""
WITH_A_KERNELS_HELP = {
    "pylab": ("%pylab", "def sigmoid(z):\n    return 1 / (1 + exp(-z))"),
    "display": ("", starting_with("sigmoid", "display(z, display_id=True).update(0)")),
    "annotations": ("from __future__ import annotations", ANNOTATED),
    "figures": ("", starting_with("sigmoid", "figures.plt.close()")),
    "own package": ("", starting_with("sigmoid", "from purrceptron.cats import diagnoses")),
    "await": (
        "async def one(): return 1\nONE = await one()",
        "sigmoid = lambda z: 1 / (ONE + np.exp(-z))",
    ),
}


@pytest.mark.parametrize("case", WITH_A_KERNELS_HELP)
def test_what_a_kernel_understands_is_understood(grade, case):
    above, answer = WITH_A_KERNELS_HELP[case]
    assert grade(with_cells(solved(sigmoid=answer), code(above), above="sigmoid")).score == 95


def test_a_later_cell_does_not_change_the_cause_of_a_mistake(grade):
    wrong = {"predict": LEANING["predict"].replace(">", "<")}
    alone = with_cells(solved(**LEANING | wrong), code(GIVEN), below="setup")
    followed = json.loads(json.dumps(alone))
    followed["cells"] += map(code, ["THRESHOLD = 'high'", "sigmoid = 3", "predict = None"])
    assert grade(followed).exercises == grade(alone).exercises
    assert passed(grade(alone)) == SOLUTIONS.keys() - {"predict"}


def test_a_check_counts_wherever_it_passes(grade):
    notebook = solved(sigmoid="def sigmoid(z):\n    return z")
    copy = code(notebook["cells"][position(notebook, "test_sigmoid")]["source"])
    mended = [code(SOLUTIONS["sigmoid"]), copy, code("def sigmoid(z):\n    return 0")]
    assert grade(with_cells(notebook, *mended)).score == 95


def test_a_cell_that_overruns_keeps_what_it_defined(grade):
    endless = code("ONE = 1\nimport time\nwhile True: time.sleep(0.001); sum(range(10**6))")
    notebook = solved(sigmoid="def sigmoid(z):\n    return 1 / (ONE + np.exp(-z))")
    assert grade(with_cells(notebook, endless, above="sigmoid")).score == 95
