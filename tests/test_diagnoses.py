"""What the check says of wrong answers that no catalogue holds: true, and at the right line."""

import json
import re

import numpy as np
import pytest
from making import (
    L2,
    LESSONS,
    REPOSITORY,
    SMALL,
    exercise,
    graded_cell,
    lost,
    released,
    result_of,
    small_work,
    solutions,
    solved,
    submit,
)

from purrceptron.build.samples import filled
from purrceptron.run.reference import run_source
from purrceptron.selfcheck.lesson import Lesson
from purrceptron.selfcheck.locate.find import find

L1, _, _, L4, L5 = LESSONS[:5]


def changed(lesson, name, old, new):
    assert old in solutions(lesson)[name]
    return lesson, name, solutions(lesson)[name].replace(old, new, 1)


def predict(scores, threshold):
    return L2, "predict", f"def predict(w, b, X):\n    A = {scores}\n    return A > {threshold}"


LOOP_BACK = """def L_model_backward(AL, Y, caches):
    grads, L = {}, len(caches)
    dAL = -Y / AL + (1 - Y) / (1 - AL)
    dA, grads[f"dW{L}"], grads[f"db{L}"] = linear_activation_backward(dAL, caches[-1], "sigmoid")
    for k in range(L - 1, 0, -1):
        dA, dW, db = %s
        grads[f"dW{k}"], grads[f"db{k}"] = dW, db
    return grads"""
TWO_FAULTS = "    sums = W @ A / len(A)\n    Z = sums - b\n    return Z, (A, W, b)"
SLOPE = "def sigmoid_backward(dA, Z):\n    S, _ = sigmoid(Z)\n    return dA * S * (1 - S)"

# The answer; what the message must say; and a piece of the line that it must point at.
WRONG = {
    "high threshold": (predict("sigmoid(w.T @ X + b)", 0.6), "`0.6` is the wrong number", "0.6"),
    "low threshold": (predict("sigmoid(w.T @ X + b)", 0.4), "`0.4` is the wrong number", "0.4"),
    "bias outside": (predict("sigmoid(w.T @ X) + b", 0.5), "brackets", "+ b"),
    "bias inside": (predict("sigmoid(w.T @ (X + b))", 0.5), "brackets", "+ b"),
    "whole caches": (
        (L5, "L_model_backward", LOOP_BACK % 'linear_activation_backward(dA, caches, "relu")'),
        "`caches`",
        "relu",
    ),
    "output's dA again": (
        (
            L5,
            "L_model_backward",
            LOOP_BACK % 'linear_activation_backward(dAL, caches[k - 1], "relu")',
        ),
        "dA",
        "relu",
    ),
    "slope divided": (
        (L4, "sigmoid_backward", SLOPE + " / Z.shape[1]"),
        "does not belong",
        "return",
    ),
    "slope times Z": ((L4, "sigmoid_backward", SLOPE + " * Z"), "`* Z` does not belong", "return"),
    "results swapped": (
        changed(L2, "optimize", "grads, cost = prop", "cost, grads = prop"),
        "wrong order",
        "cost, grads",
    ),
    "dictionary unpacked": (
        changed(L2, "model", 'params["w"], params["b"]', "params"),
        "`params` holds several things",
        "= params",
    ),
    "labels returned": (
        changed(L2, "model", "predict(w, b, X_train)", "Y_train"),
        "is just `Y_train`",
        "= Y_train",
    ),
    "rows counted": (
        changed(L2, "propagate", "X.shape[1]", "len(X)"),
        "number of features",
        "len(X)",
    ),
    "tuple summed": (
        changed(L2, "propagate", "w.T @ X + b", "np.sum((w.T @ X, b))"),
        "different shapes are put into one array",
        "np.sum((",
    ),
    "old assert": (
        changed(
            L2,
            "propagate",
            "np.sum(dZ) / m",
            "np.array(np.mean(dZ))\n    assert isinstance(db, float)",
        ),
        "the `assert` refuses a result that is right",
        "assert",
    ),
    "second loop": (
        changed(
            L2,
            "optimize",
            'b = b - learning_rate * grads["db"]',
            'for _ in range(len(w)):\n            b = b - learning_rate * grads["db"]',
        ),
        "repeats what should happen once",
        "for _",
    ),
    "two faults": (
        (L4, "linear_forward", "def linear_forward(A, W, b):\n" + TWO_FAULTS),
        "`/ len(A)` does not belong.\nLook at line 3 too",
        "sums =",
    ),
    "no activation": (
        (L5, "L_model_backward", LOOP_BACK % "linear_backward(dA, caches[k - 1])"),
        "linear_backward",
        "= linear_backward",
    ),
    "comma after a cost": (
        changed(L1, "squared_error_cost", "(2 * m)", "(2 * m),"),
        "comma",
        "(2 * m),",
    ),
    "cost in an array": (
        changed(L1, "squared_error_cost", "errors**2)", "errors**2, keepdims=True)"),
        "should be a single number",
        "keepdims",
    ),
    "lists for w": (
        (L2, "initialize_with_zeros", "def initialize_with_zeros(dim):\n    return [[0]] * dim, 0"),
        "should be a numpy array",
        "return",
    ),
    "integers for w": (
        changed(L2, "initialize_with_zeros", "(dim, 1))", "(dim, 1), int)"),
        "whole numbers",
        "int)",
    ),
    "ten layers": (
        changed(L5, "L_model_forward", "len(parameters) // 2", "int(max(parameters)[1:])"),
        "should hold 10 items",
        "L",
    ),
    "no hidden layer": (
        changed(
            L5,
            "L_model_forward",
            '{L}"], parameters[f"b{L}',
            '{layer + 1}"], parameters[f"b{layer + 1}',
        ),
        "`layer`",
        "layer + 1",
    ),
}


@pytest.mark.parametrize("lesson", [L1, L2, L4, L5])
def test_the_cause_and_its_line_are_named(course, run, lesson):
    cases = {case: each for case, each in WRONG.items() if each[0][0] == lesson}
    for number, ((_, name, cell), _, _) in enumerate(cases.values()):
        submit(course, f"s{number}", solved(lesson, **{name: cell}), lesson)
    run("grade", cwd=course, expect=0)
    misses = {}
    for number, (case, ((_, name, cell), said, piece)) in enumerate(cases.items()):
        result = result_of(course, f"s{number}", lesson)
        found = exercise(result, name)
        assert list(lost(result)) == [name], case
        assert (
            "through the sigmoid" not in found["message"] and "1 divided by" not in found["message"]
        )
        line = found["line"] and cell.split("\n")[found["line"] - 1]
        if said not in found["message"] or piece not in (line or ""):
            misses[case] = found["message"], line
    assert misses == {}


def test_an_instructors_own_lesson_needs_no_catalogue(small, run):
    cell = (
        "def average(x):\n    total = np.sum(x)\n    count = len(x) - 1\n    return total / count"
    )
    submit(small, "s1", small_work(small, average=cell), SMALL)
    run("grade", cwd=small, expect=0)
    found = exercise(result_of(small, "s1", SMALL), "average")
    assert found["line"] == 3 and found["message"].startswith("On line 3, `- 1` does not belong.")
    run("feedback", cwd=small, expect=0)
    page = (small / "feedback/s1" / SMALL / f"{SMALL}.html").read_text("utf-8")
    assert "<mark>    count = len(x) - " in page
    assert "len(x)" not in (small / "release" / SMALL / "selfcheck.json").read_text()


def test_the_authoring_guides_own_example(course, run):
    guide = (REPOSITORY.root / "docs" / "authoring.md").read_text("utf-8")
    setup, softmax, test, _, _, checks = re.findall(r"(?s)```python\n(.*?)```", guide)
    cells = [graded_cell("setup", "setup", setup), graded_cell("solution", "softmax", softmax)]
    cells.append(graded_cell("test", "test_softmax", test, 10))
    folder = course / "source" / "09_softmax"
    folder.mkdir()
    notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
    (folder / "09_softmax.ipynb").write_text(json.dumps(notebook))
    (folder / "checks.py").write_text(checks)
    run("build", folder.name, cwd=course, expect=0)
    cell = "def softmax(Z):\n    e = np.exp(Z)\n    return e / e.sum()"
    work = filled(Lesson.read(course / "release" / folder.name), {"softmax": cell})
    submit(course, "s1", work, folder.name)
    run("grade", cwd=course, expect=0)
    found = exercise(result_of(course, "s1", folder.name), "softmax")
    assert found["message"].startswith("On line 3, the call of `e.sum` lacks an `axis`")


def test_an_edit_that_suits_only_a_loops_first_pass_is_not_claimed():
    error = "sigmoid(features @ w + b) - labels"
    cell = f"""def train_head(features, labels, learning_rate, steps):
    w, b = np.zeros(features.shape[1]), 0.0
    for _ in range(steps):
        w = w - learning_rate * features.T @ ({error}) / len(labels)
        b = b - learning_rate * np.mean({error})
    return w, b"""
    namespace = {"np": np, "sigmoid": lambda z: 1 / (1 + np.exp(-z))}
    run_source(cell, "<late>", namespace)
    check = released(LESSONS[7]).exercise("train_head").check
    found = find("train_head", check, namespace, list(range(len(check.cases))), [])
    assert found.line == 5 and not found.is_proved


def test_a_dropped_switch_gets_advice(course, run):
    cell = solutions()["model"]
    head, _, body = cell.partition("### START")
    body = body.replace("print_cost=print_cost", "").replace("print_cost", "")
    submit(course, "s1", solved(model=f"{head}### START{body}"))
    run("grade", cwd=course, expect=0)
    found = exercise(result_of(course, "s1"), "model")
    assert found["status"] == "passed" and "never reads `print_cost`" in found["advice"]
