"""The in-notebook check, in one real kernel."""

import json
import subprocess
import sys

import pytest
from jupyter_client.manager import start_new_kernel
from making import L2, REPOSITORY, blank, position, solutions, solved, starting_with

from purrceptron.course.cells import sources
from purrceptron.course.master import read_master
from purrceptron.run.reference import loaded


@pytest.fixture(scope="module")
def kernel():
    manager, client = start_new_kernel(cwd=REPOSITORY.release(L2))

    def run(source):
        outputs = []
        client.execute_interactive(source, output_hook=outputs.append, timeout=120)
        kinds = ("display_data", "error", "stream", "execute_result")
        return [each["content"] for each in outputs if each["msg_type"] in kinds]

    run("\n".join(sources(blank()["cells"], "setup")))
    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


@pytest.fixture
def check(kernel):
    def answer(name, cell=None):
        """Define it, check it, and give the card and any error."""
        kernel(cell or "")
        card, *error = kernel(f"check({name!r})")
        assert bool(error) == (f"{name}: passed" not in card["data"]["text/plain"])
        return card["data"], error

    kernel("\n".join(solutions().values()))
    return answer


def test_a_pass_is_a_card_and_nothing_else(check):
    noisy = starting_with("sigmoid", "print('hello'); np.exp(1000.0)")
    card, error = check("sigmoid", noisy)
    assert "passed" in card["text/html"]
    assert "overflow" in card["text/plain"]


def test_a_loop_gets_advice(check):
    looped = "def flatten_images(images): return np.array([i.ravel() for i in images]).T"
    assert "Python loop" in check("flatten_images", looped)[0]["text/plain"]


def test_a_stub_is_not_attempted(check):
    notebook = blank()
    stub = notebook["cells"][position(notebook, "optimize")]["source"]
    assert "not attempted" in check("optimize", stub)[0]["text/plain"]


def test_an_exception_is_shown_at_the_students_line_with_shapes(check):
    card, [error] = check(
        "predict", "def predict(w, b, X):\n    z = 1\n    return X @ w < b  # <b>"
    )
    assert "Line 3" in card["text/plain"]
    assert "`w` has shape (" in card["text/plain"]
    assert "# &lt;b&gt;" in card["text/html"]
    assert "selfcheck" not in str(error["traceback"]) + card["text/plain"]


def score_card(kernel):
    [card] = kernel("score_card()")
    return card["data"]["text/plain"]


def test_right_callers_wait_for_a_broken_helper(check, kernel):
    kernel("def sigmoid(z): return z")
    assert "Fix `sigmoid` first" in check("model")[0]["text/plain"]
    card = score_card(kernel)
    assert "go back to `sigmoid`" in card
    assert card.count("waiting for `sigmoid`") == 4 and card.count("not right yet") == 1


def test_a_cell_that_no_longer_runs_does_not_pass(check, kernel):
    card, _ = check("sigmoid", "def sigmoid(z):\n    return 1 / (1 + np.exp(-z)")
    assert "Line 2 of the cell" in card["text/plain"] and "never closed" in card["text/plain"]
    assert "95 of 95" not in score_card(kernel)
    card, _ = check("sigmoid", "1 / 0\ndef sigmoid(z):\n    return 0")
    assert "stopped before it defined `sigmoid`" in card["text/plain"]
    assert "passed" in check("sigmoid", solutions()["sigmoid"])[0]["text/plain"]


@pytest.mark.parametrize(
    ("cell", "said"),
    [
        ("from scipy.special import expit\ndef sigmoid(z): return expit(z)", "uses `scipy`"),
        ("def sigmoid(z):\n    import scipy.special as s\n    return s.expit(z)", "uses `scipy`"),
        (
            "import warnings\n"
            + starting_with("sigmoid", "warnings.warn('old', DeprecationWarning)"),
            "deprecated",
        ),
    ],
)
def test_what_the_grader_may_lack_keeps_the_card_from_full_marks(check, kernel, cell, said):
    kernel(cell)
    [card] = kernel("check('sigmoid')")
    assert said in card["data"]["text/plain"]
    assert "95 of 95" not in score_card(kernel)


def test_the_card_compares_with_the_saved_file(check, kernel, tmp_path):
    for name, solution in solutions().items():
        check(name, solution)
    kernel(f"import os; os.environ['JPY_SESSION_NAME'] = {str(tmp_path / 'mine.ipynb')!r}")
    (tmp_path / "mine.ipynb").write_text(json.dumps(solved()))
    assert "95 of 95" in score_card(kernel)
    (tmp_path / "mine.ipynb").write_text(json.dumps(solved(sigmoid="def sigmoid(z): return z")))
    card = score_card(kernel)
    kernel("del os.environ['JPY_SESSION_NAME']")
    assert "85 of 95" in card and "mine.ipynb holds other code" in card


def test_a_given_cell_that_was_not_run_is_named(check, kernel):
    kernel("del np")
    card, _ = check("propagate")
    whole = score_card(kernel)
    kernel("import numpy as np")
    assert "The given cell that defines `np`" in card["text/plain"]
    assert "waiting for `np`" in whole and "not right yet" not in whole


def test_the_prints_of_the_failing_case_are_shown(check):
    card, _ = check("sigmoid", "def sigmoid(z):\n    print('<b>seen</b>')\n    return z")
    assert card["text/html"].count("&lt;b&gt;seen") == 1 + 1  # in the code, and as printed


def test_an_interrupt_is_one_line(check, kernel):
    kernel("def sigmoid(z): raise KeyboardInterrupt")
    [error] = kernel("check('sigmoid')")
    assert error["traceback"] == ["You interrupted the check, so it has no verdict."]


def test_the_search_leaves_the_notebook_as_it_was(check, kernel):
    kernel("grads, costs, w = {}, [], np.ones((2, 1))")
    check("optimize", solutions()["optimize"].replace("costs = []", "costs = [0, 1]"))
    [shown] = kernel("grads, costs, w.sum() == 2")
    assert shown["data"]["text/plain"] == "({}, [], np.True_)"


def test_a_notebook_global_is_noticed(check, kernel):
    kernel("pictures = np.ones((4, 2, 2, 3))")
    card, _ = check("flatten_images", "def flatten_images(x): return pictures.reshape(4, -1).T")
    assert "reads `pictures` from elsewhere" in card["text/plain"]


def test_an_endless_loop_is_stopped(check):
    card, _ = check("sigmoid", "def sigmoid(z):\n    while True: pass")
    assert "timed out" in card["text/plain"]


def test_every_known_mistake_is_named(check, kernel):
    with loaded(read_master(REPOSITORY, L2)) as reference:
        exercises = reference.exercises
    for name, solution in solutions().items():
        for mistake in exercises[name].mistakes:
            card, error = check(name, mistake.applied_to(solution))
            assert error
            # A hint that is only likely gives way to an edit that is proved.
            said = card["text/plain"]
            assert mistake.hint in said or "every visible case passes" in said
        kernel(solution)


def test_the_checker_needs_only_numpy():
    script = "import sys; known = set(sys.modules); import purrceptron.selfcheck\n"
    script += (
        "print(*{m.split('.')[0] for m in set(sys.modules) - known} - sys.stdlib_module_names)"
    )
    imported = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert set(imported.split()) == {"numpy", "purrceptron"}
