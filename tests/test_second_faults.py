"""Answers with two faults: one is named, and no innocent line is blamed."""

import pytest
from making import LESSONS
from spoilt import checker_of, verdicts_on_spoilt

from purrceptron.selfcheck.verdict import Verdict

L1, L2, L3, L4, _, L6, L7, L8 = LESSONS

PADDED = """def patches(X, k):
    m, h, w, c = X.shape
    big = np.pad(X, k // 2)
    P = np.zeros((m, h, w, k, k, c))
    for u, v in np.ndindex(k, k):
        P[:, :, :, v, u] = big[:, u : u + h, v : v + w]
    return P.reshape(m, h, w, -1)"""
STOPPING = """def early_stopping(parameters, run_epoch, patience, epochs):
    best, lowest, waited, costs = None, np.inf, 0, []
    for _ in range(epochs):
        costs.append(run_epoch(parameters))
        if costs[-1] <= lowest:
            best, lowest = {name: 1 * array for name, array in parameters.items()}, costs[-1]
        else:
            waited += 1
        if waited == patience:
            break
    return best, costs"""
DISCARDING = """def train_epoch(parameters, state, X, Y, batches, gradients, step, learning_rate):
    costs = []
    for batch in batches:
        cost, grads = gradients(parameters, X[:, batch], Y[:1, batch])
        step(parameters, grads, state, learning_rate)
        costs.append(cost)
    return parameters, state, costs"""
FOLDING = """def fold_batch_norm(W, gamma, beta, mean, variance):
    factor = gamma / np.sqrt(variance + EPSILON)
    return np.sin(W) * factor, beta - mean"""


@pytest.mark.parametrize(
    ("lesson", "cell", "said"),
    [
        (L7, PADDED, ["same `big`", "All four axes are padded"]),
        (L6, STOPPING, ["Two common mistakes", "only equals the lowest", "start the count again"]),
        (L6, DISCARDING, ["On line 5", "is never stored"]),
        (L8, FOLDING, ["same `b`", "enters the bias unscaled"]),
    ],
    ids=["by a value", "as a pair", "by an edit", "by a part of the result"],
)
def test_a_fault_is_named_beside_another(lesson, cell, said):
    with checker_of(lesson) as (_, verdict_on):
        verdict = verdict_on(cell[4 : cell.index("(")], cell)
    assert [each for each in said if each not in verdict.message] == [], verdict.message
    assert not verdict.is_certain


# Each has an edit that passes the cases, or a pair of known mistakes, which is not its fault.
SQUARED_APART = """def squared_error_cost(w, X, y):
    guess = calculate_model_output(w, X)
    squares = guess**2 - y**2
    return 0.5 * squares.mean()"""
CAST = """def predict(w, b, X):
    return sigmoid(w.T @ X + b).astype(int)"""
ACROSS = """def predict_one_vs_all(W, b, X):
    return np.argmax(W @ X + b, axis=1).reshape(1, -1)"""
TOO_FEW_ROWS = """def conv_forward(X, W, b):
    k, _, c_in, c_out = W.shape
    return patches(X, k) @ np.reshape(W, (k * k, c_out)) + b"""
TWICE_THE_LAYERS = """def update_parameters(parameters, grads, learning_rate):
    L = len(parameters)
    for l in range(1, L + 1):
        parameters[f"W{l}"] = parameters[f"W{l}"] - learning_rate * grads[f"dW{l}"]
        parameters[f"b{l}"] = parameters[f"b{l}"] - learning_rate * grads[f"db{l}"]
    return parameters"""
NOT_ENLARGED = """def max_pool_backward(dA, X):
    m, h, w, c = X.shape
    won = np.where(X == enlarge(max_pool(X)), 1.0, 0.0)
    ties = np.sum(won.reshape(m, h // 2, 2, w // 2, 2, c), axis=(1, 3))
    return won * enlarge(dA) / ties"""
STEP_OR_COST = """def gradient_descent(w, X, y, num_iterations, learning_rate):
    w, costs = np.array(w, dtype=float), []
    for step in range(num_iterations):
        if step % 100 == 0:
            costs.append(squared_error_cost(w, X, y))
        else:
            w -= learning_rate * compute_gradient(w, X, y)
    return w, costs"""
WRONG_WINNERS = """def max_pool_backward(dA, X):
    m, h, w, c = X.shape
    won = (X == enlarge(dA)).astype(float)
    ties = won.reshape(m, h // 2, 2, w // 2, 2, c).mean(axis=(2, 4))
    return won * enlarge(dA / ties)"""
DIVIDED_TOO_SOON = """def compute_gradient(w, X, y):
    m, dw0, dw1 = len(X), 0, 0
    for size, price in zip(X, y):
        error = w[0] + w[1] * size - price
        dw0 += error
        dw1 += error * size
        dw0 = dw0 / m
        dw1 = dw1 / m
    return np.array([dw0, dw1])"""
BY_POSITION = """def choose_lambda(X_train, Y_train, X_val, Y_val, lambdas):
    costs = []
    for i in range(len(lambdas)):
        w, b = fit_with_scipy(X_train, Y_train, i)
        costs.append(cross_entropy(w.T @ X_val + b, Y_val))
    return lambdas[np.argmin(costs)], costs"""
BACKWARDS = """def softmax_backward(A, Y):
    dZ = np.zeros(A.shape)
    for i in range(A.shape[1]):
        y, a = Y[:, i], A[:, i]
        dZ[:, i] = y - a * y.sum()
    return dZ"""


@pytest.mark.parametrize(
    ("lesson", "cell", "line", "untrue"),
    [
        (L1, SQUARED_APART, 3, "lacks a term"),
        (L2, CAST, 2, "lacks a factor"),
        (L3, ACROSS, 2, "form a column"),
        (L7, TOO_FEW_ROWS, 3, "the sign of"),
        (L4, TWICE_THE_LAYERS, 2, "bound"),
        (L7, NOT_ENLARGED, 5, "call of `enlarge`"),
        (L1, STEP_OR_COST, 7, "bound"),
        (L7, WRONG_WINNERS, 3, "operator"),
        (L1, DIVIDED_TOO_SOON, 7, "`dw1 += error * size`"),
        (L3, BY_POSITION, 3, "common mistake"),
        (L6, BACKWARDS, 5, "`Y[:, i]`"),
    ],
    ids=lambda each: each[4 : each.index("(")] if "def " in str(each) else "",
)
def test_what_only_makes_up_for_the_fault_is_not_named(lesson, cell, line, untrue):
    with checker_of(lesson) as (_, verdict_on):
        verdict = verdict_on(cell[4 : cell.index("(")], cell)
    assert (verdict.line, untrue in verdict.message) == (line, False), verdict.message


def test_the_last_hint_is_the_edited_line_even_if_another_reads_the_same():
    cell = """def train_epoch(parameters, state, X, Y, batches, gradients, step, learning_rate):
    costs = []
    for batch in batches:
        cost, grads = gradients(parameters, X[:, batch], Y[:, batch])
        parameters, state = step(parameters, grads, state, learning_rate)
        costs = cost
    if not batches:
        costs.append(cost)
    return parameters, state, costs"""
    with checker_of(L6) as (_, verdict_on):
        assert verdict_on("train_epoch", cell).edit == "costs.append(cost)"


def blames_a_line(verdict: Verdict):
    """With an edit, and no doubt."""
    lead = verdict.message.partition("\n")[0]
    return verdict.edit and lead.startswith("On line") and "it seems" not in lead


@pytest.mark.parametrize("lesson", [L1, L4, L8])
def test_a_line_that_is_blamed_is_one_that_was_changed(lesson):
    verdicts = list(verdicts_on_spoilt(lesson, each=2, seed=0))
    blaming = [each for each in verdicts if blames_a_line(each[2])]
    assert blaming
    assert [(cell, v.message) for cell, lines, v in blaming if v.line not in lines] == []
