"""Cases, hints, known mistakes and other right answers for lesson 3."""

import numpy as np

from purrceptron.authoring import Exercise, Mistake

# Optimisers stop at slightly different points. The cases below give the cost a steep bowl, so that
# any that converges lands well within these distances, and every mistake well outside them.
NEAR_WEIGHT, NEAR_COST = 0.15, 0.1


def axes(rng, n):
    """A random rotation, which changes the answer and leaves the margins as they are."""
    return np.linalg.qr(rng.normal(size=(n, n)))[0] * rng.choice([-1, 1], n)


def examples(rng, rotation, positions, labels):
    """Labelled points along one axis, each at both sides of it so that no tilt can split them."""
    n, count = len(rotation), len(positions)
    along = np.array([positions]) * rng.uniform(0.95, 1.05, count)
    aside = rng.uniform(0.9, 1.3, (n - 1, count)) * rng.choice([-1, 1], (n - 1, count))
    X = rotation @ np.block([[along, along], [aside, -aside]])
    order = rng.permutation(2 * count)
    return X[:, order], np.array([labels * 2])[:, order]


def polynomial_cases(rng, master):
    for m, degree in [(4, 1), (1, 2), (3, 3), (2, 4), (3, int(rng.integers(5, 7)))]:
        X = rng.uniform(1.1, 1.9, (2, m)) * [[1], [0.5]]
        X[:, 0] *= -1
        X[1, -1] *= -1
        yield X, degree


polynomial_features = Exercise(
    "polynomial_features",
    polynomial_cases,
    example=(np.array([[2.0, 1.0, -1.0], [3.0, 0.0, 5.0]]), 2),
    returns="features",
    arrays=True,
    hints=[
        "Use two loops, one inside the other. The outer one picks the degree of the term. The "
        "inner one shares that degree out between $x_1$ and $x_2$.",
        "The terms of degree $d$ are $x_1^{d-j}\\,x_2^{j}$ for $j = 0, 1, \\dots, d$. That makes "
        "$d + 1$ terms, and $d$ runs from 1 to `degree`.",
        "`**` raises every entry of an array to a power, and `*` multiplies two arrays entry by "
        "entry. `range(a, c)` stops just before `c`.",
    ],
    mistakes=[
        Mistake(
            "constant-row",
            "range(1, degree + 1)",
            "range(degree + 1)",
            "The first row is all ones, which is the term of degree 0. The bias already does that "
            "job, so begin with degree 1.",
        ),
        Mistake(
            "highest-degree-missing",
            "range(1, degree + 1)",
            "range(1, degree)",
            "The terms of the highest degree are missing. `range` stops just before its end.",
        ),
        Mistake(
            "degrees-from-zero",
            "range(1, degree + 1)",
            "range(degree)",
            "The degrees run from 0 to `degree - 1`, one too low at both ends. They should run "
            "from 1 up to and including `degree`.",
        ),
        Mistake(
            "linear-terms-missing",
            "range(1, degree + 1)",
            "range(2, degree + 1)",
            "The terms of degree 1 are missing. The first two rows are `x1` and `x2` themselves.",
        ),
        Mistake(
            "highest-degree-only",
            "range(1, degree + 1)",
            "[degree]",
            "Only the terms of the highest degree are there. Keep those of every lower degree "
            "too, from 1 upwards.",
        ),
        Mistake(
            "degree-fixed",
            "range(1, degree + 1)",
            "range(1, 3)",
            "The result always stops at degree 2. Let `degree` decide how far it goes.",
        ),
        Mistake(
            "pure-x2-missing",
            "range(total + 1)",
            "range(total)",
            "Each degree stops one term short. Degree d has d + 1 terms, and the last of them "
            "has no `x1` in it.",
        ),
        Mistake(
            "pure-x1-missing",
            "range(total + 1)",
            "range(1, total + 1)",
            "The powers of `x1` alone are missing. Within each degree, the power of `x2` starts "
            "at 0.",
        ),
        Mistake(
            "mixed-terms-missing",
            "range(total + 1)",
            "(0, total)",
            "The mixed terms, such as `x1` times `x2`, are missing. Without them an oval cannot "
            "tilt.",
        ),
        Mistake(
            "inner-loop-to-degree",
            "range(total + 1)",
            "range(degree + 1)",
            "The inner loop runs too far, so some powers of `x1` are negative. It should stop at "
            "the degree that the outer loop has reached, not at `degree`.",
        ),
        Mistake(
            "x2-first",
            "x1 ** (total - j) * x2**j",
            "x2 ** (total - j) * x1**j",
            "The terms of each degree are listed backwards. Begin each degree with the "
            "highest power of `x1`.",
        ),
        Mistake(
            "ordered-by-power",
            ("range(1, degree + 1)", "range(total + 1)", "(total - j)"),
            ("range(degree + 1)", "range(total == 0, degree - total + 1)", "total"),
            "The terms are sorted by the power of `x1`. Sort them by degree: "
            "all of degree 1, then all of degree 2, and so on.",
        ),
        Mistake(
            "power-not-shared",
            "(total - j)",
            "total",
            "The power of `x1` does not fall as that of `x2` rises. The two powers must add up to "
            "the degree of the term.",
        ),
        Mistake(
            "powers-added",
            " * x2**j",
            " + x2**j",
            "The two powers are added. A term is their product.",
        ),
        Mistake(
            "caret-for-power",
            "x1 ** (total - j) * x2**j",
            "(x1 ^ (total - j)) * (x2 ^ j)",
            "In Python `^` is not a power: it works on the bits of whole numbers. Use `**`.",
        ),
        Mistake(
            "terms-as-columns",
            "np.array(rows)",
            "np.array(rows).T",
            "The result is transposed. Each term is a row, and each example stays a column.",
        ),
        Mistake("notebook-global", "X[0], X[1]", "spots[0], spots[1]"),
        Mistake("no-return", "return np.array(rows)", "np.array(rows)"),
    ],
    styles=[
        """def polynomial_features(X, degree):
    out = np.zeros((degree * (degree + 3) // 2, X.shape[1]))
    for i in range(X.shape[1]):
        row = 0
        for d in range(1, degree + 1):
            for power in range(d, -1, -1):
                out[row, i] = X[0, i] ** power * X[1, i] ** (d - power)
                row += 1
    return out""",
        """from itertools import combinations_with_replacement

def polynomial_features(points, top):
    picks = [c for d in range(top) for c in combinations_with_replacement((0, 1), d + 1)]
    return np.vstack([points[list(pick)].prod(axis=0) for pick in picks])""",
        """def polynomial_features(X, degree):
    blocks = [X]
    while len(blocks) < degree:
        blocks.append(np.vstack([blocks[-1] * X[0], blocks[-1][-1] * X[1]]))
    return np.concatenate(blocks)""",
    ],
)


def propagate_cases(rng, master):
    # The scores stay within 4 of zero, where a cost with a small epsilon is still right.
    for n, m, lambd in [(3, 5, 2.6), (4, 1, 0.3), (1, 4, 9.0), (2, int(rng.integers(6, 9)), 0.0)]:
        w = rng.uniform(0.3, 0.8, (n, 1)) * rng.permutation([[-1], [1]] * n)[:n]
        b = float(rng.uniform(0.3, 0.7) * rng.choice([-1, 1]))
        Y = rng.permutation(np.arange(m) % 2)[None]
        yield w, b, rng.uniform(-1, 1, (n, m)), Y, lambd * float(rng.uniform(0.9, 1.1))


propagate_l2 = Exercise(
    "propagate_l2",
    propagate_cases,
    example=(
        np.array([[1.0], [-2.0]]),
        0.5,
        np.array([[1.5, -0.5, 0.5, 2.5], [1.0, 0.0, 0.5, 1.5]]),
        np.array([[1, 0, 1, 1]]),
        2.0,
    ),
    returns=("grads", "cost"),
    arrays=True,
    hints=[
        "First get it right for $\\lambda = 0$, which is lesson 2's `propagate`. Then add one "
        "term to the cost and one to `dw`. Leave `db` alone.",
        "The cost gains $\\frac{\\lambda}{2m}\\sum_j w_j^2$, a single number. `dw` gains "
        "$\\frac{\\lambda}{m}w$, a column with one entry for each weight. In the example every "
        "score is 0, so the cross-entropy is $\\log 2 = 0.693$, and the penalty is 1.25.",
        "`@` is the matrix product, `.T` transposes, and `np.sum` adds up all entries. Python "
        "reads `a / 2 * c` as `(a / 2) * c`, so bracket a denominator. Give `cross_entropy` the "
        "scores, not the probabilities.",
    ],
    mistakes=[
        Mistake(
            "penalty-left-out",
            (" + penalty", " + lambd / m * w"),
            ("", ""),
            "There is no penalty: these are the cost and gradients of lesson 2. Both `cost` and "
            "`dw` need a term with `lambd` in it.",
        ),
        Mistake(
            "cost-without-penalty",
            " + penalty",
            "",
            "`cost` lacks the penalty. An optimiser needs it and `dw` to "
            "describe the same function.",
        ),
        Mistake(
            "dw-without-penalty",
            " + lambd / m * w",
            "",
            "`dw` lacks the penalty's gradient. Nothing would pull the weights towards zero.",
        ),
        Mistake(
            "penalty-not-halved",
            "lambd / (2 * m)",
            "lambd / m",
            "The penalty in `cost` is twice too large. Its denominator is 2m; the 2 cancels only "
            "in the gradient.",
        ),
        Mistake(
            "denominator-not-bracketed",
            "lambd / (2 * m)",
            "lambd / 2 * m",
            "The penalty in `cost` is multiplied by m where it should be divided. Python works "
            "from left to right, so the denominator 2m needs brackets.",
        ),
        Mistake(
            "penalty-not-averaged",
            "lambd / (2 * m)",
            "lambd / 2",
            "The penalty in `cost` is m times too large. Divide it by the number of examples, as "
            "well as by 2.",
        ),
        Mistake(
            "penalties-not-averaged",
            ("lambd / (2 * m)", "lambd / m * w"),
            ("lambd / 2", "lambd * w"),
            "The penalty is m times too large, in both `cost` and `dw`. Some books scale it that "
            "way; this course divides it by the number of examples.",
        ),
        Mistake(
            "penalty-over-features",
            ("lambd / (2 * m)", "lambd / m * w"),
            ("lambd / (2 * len(w))", "lambd / len(w) * w"),
            "The penalty is divided by the number of features. m is the number of examples, the "
            "columns of `X`.",
        ),
        Mistake(
            "squares-averaged",
            "np.sum(w**2)",
            "np.mean(w**2)",
            "The penalty in `cost` takes the mean of the squared weights. It needs their sum.",
        ),
        Mistake(
            "sum-squared",
            "np.sum(w**2)",
            "np.sum(w) ** 2",
            "The weights are added up and then squared, so opposite signs cancel. Square each "
            "one first.",
        ),
        Mistake(
            "weights-not-squared",
            "np.sum(w**2)",
            "np.sum(w)",
            "The penalty adds up the weights without squaring them, so a negative weight would "
            "lower the cost.",
        ),
        Mistake(
            "norm-not-squared",
            "np.sum(w**2)",
            "np.linalg.norm(w)",
            "The penalty uses the length of `w`, which is the square root of the sum of squares. "
            "It needs the sum of squares itself.",
        ),
        Mistake(
            "absolute-weights",
            "np.sum(w**2)",
            "np.sum(np.abs(w))",
            "The penalty adds up absolute values, which is the L1 penalty. L2 adds up squares.",
        ),
        Mistake(
            "penalty-not-summed",
            "np.sum(w**2)",
            "w**2",
            "`cost` has one entry for each weight, because the squared weights are not added up. "
            "The penalty is a single number.",
        ),
        Mistake(
            "penalty-subtracted",
            " + penalty",
            " - penalty",
            "The penalty is subtracted from `cost`, which rewards large weights. Add it.",
        ),
        Mistake(
            "bias-penalised",
            ("np.sum(w**2)", "np.sum(errors) / m"),
            ("(np.sum(w**2) + b**2)", "np.sum(errors) / m + lambd / m * b"),
            "The bias is penalised, in both `cost` and `db`. The penalty covers the weights alone.",
        ),
        Mistake(
            "bias-in-cost",
            "np.sum(w**2)",
            "(np.sum(w**2) + b**2)",
            "The penalty in `cost` includes the square of the bias. It covers the weights alone.",
        ),
        Mistake(
            "bias-in-db",
            "np.sum(errors) / m",
            "np.sum(errors) / m + lambd / m * b",
            "`db` has a penalty term. The penalty does not depend on the bias, so `db` is the "
            "same as without it.",
        ),
        Mistake(
            "first-weight-spared",
            ("np.sum(w**2)", "lambd / m * w"),
            ("np.sum(w[1:] ** 2)", "lambd / m * np.vstack([0, w[1:]])"),
            "The first weight is left out of the penalty. Some books keep the bias there, but our "
            "bias is `b`, so every entry of `w` is penalised.",
        ),
        Mistake(
            "decay-halved",
            "lambd / m * w",
            "lambd / (2 * m) * w",
            "The penalty's share of `dw` is half what it should be. The slope of a square brings "
            "a factor of 2, which cancels the 2 in the denominator.",
        ),
        Mistake(
            "decay-not-averaged",
            "lambd / m * w",
            "lambd * w",
            "The penalty's share of `dw` is m times too large. It is divided by m, like the "
            "penalty itself.",
        ),
        Mistake(
            "decay-subtracted",
            " + lambd / m * w",
            " - lambd / m * w",
            "The penalty's share of `dw` has the wrong sign, so the weights would grow. The "
            "gradient points uphill; the minus sign belongs to the update.",
        ),
        Mistake(
            "decay-summed",
            "lambd / m * w",
            "lambd / m * np.sum(w)",
            "Each entry of `dw` is given the sum of all the weights. The penalty's slope for one "
            "weight depends on that weight alone.",
        ),
        Mistake(
            "dw-not-averaged",
            "X @ errors.T / m",
            "X @ errors.T",
            "The cross-entropy's share of `dw` is m times too large. The cost is an average over "
            "the examples, so its gradient is one too.",
        ),
        Mistake(
            "db-not-averaged",
            "np.sum(errors) / m",
            "np.sum(errors)",
            "`db` is m times too large. It is the mean of the errors, not their sum.",
        ),
        Mistake(
            "cost-averaged-twice",
            "cross_entropy(Z, Y)",
            "cross_entropy(Z, Y) / m",
            "The cross-entropy is divided by m twice. `cross_entropy` already returns a mean.",
        ),
        Mistake(
            "probabilities-for-scores",
            "cross_entropy(Z, Y)",
            "cross_entropy(sigmoid(Z), Y)",
            "The sigmoid is applied twice on the way to `cost`. `cross_entropy` takes the scores "
            "`Z`, and turns them into probabilities itself.",
        ),
        Mistake(
            "no-sigmoid",
            "sigmoid(Z) - Y",
            "Z - Y",
            "The gradients compare the labels with the raw scores. Turn the scores into "
            "probabilities first.",
        ),
        Mistake(
            "errors-reversed",
            "sigmoid(Z) - Y",
            "Y - sigmoid(Z)",
            "The errors have the wrong sign, in both `dw` and `db`. An error is the probability "
            "minus the label.",
        ),
        Mistake(
            "bias-left-out",
            "w.T @ X + b",
            "w.T @ X",
            "The scores lack the bias. It is left out of the penalty, but it is still part of "
            "the model.",
        ),
    ],
    styles=[
        """import math

def propagate_l2(w, b, X, Y, lambd):
    n, m = X.shape
    dw, db, cost = np.zeros((n, 1)), 0.0, 0.0
    for i in range(m):
        a = 1 / (1 + math.exp(-b - sum(w[j, 0] * X[j, i] for j in range(n))))
        cost -= math.log(a if Y[0, i] else 1 - a)
        db += a - Y[0, i]
        for j in range(n):
            dw[j, 0] += (a - Y[0, i]) * X[j, i]
    for j in range(n):
        cost += lambd * w[j, 0] * w[j, 0] / 2
        dw[j, 0] += lambd * w[j, 0]
    return {"dw": dw / m, "db": db / m}, cost / m""",
        """def propagate_l2(w, b, X, Y, lam):
    A = sigmoid(np.dot(w.T, X) + b)
    losses = -Y * np.log(A + 1e-7) - (1 - Y) * np.log(1 - A + 1e-7)
    cost = losses.mean() + 0.5 * lam * np.dot(w.T, w) / Y.size
    dw = (np.dot(X, (A - Y).T) + lam * w) / Y.size
    return {"dw": dw, "db": (A - Y).mean(axis=1, keepdims=True), "A": A}, cost""",
        """from scipy.special import expit

def propagate_l2(w, b, X, Y, lambd):
    A = np.clip(expit((w * X).sum(axis=0) + b), 1e-12, 1 - 1e-12)
    rate = lambd / len(A)
    cost = -np.log(np.where(Y[0] == 1, A, 1 - A)).mean() + rate * np.linalg.norm(w) ** 2 / 2
    grads = {"db": np.mean(A - Y), "dw": np.mean(X * (A - Y), axis=1)[:, None] + rate * w}
    return [grads, cost]""",
    ],
)


def fit_cases(rng, master):
    for n, positions, labels, lambd in [
        (3, [-2.4, -1.9, -1.2, -0.4, 0.2, 1.0, 2.2], [0, 0, 0, 1, 0, 0, 1], 7.0),
        (2, [-2.0, -1.4, -0.6, 0.6, 1.4, 2.1], [0, 1, 0, 1, 1, 1], 12.0),
        (1, [-1.5, -1.2, 1.0, 1.3, 1.6], [0, 0, 1, 1, 1], 2.5),
        (1, [-2.6, -1.5, -0.6, 0.9, 2.4], [0, 1, 0, 0, 1], 0.0),
    ]:
        yield *examples(rng, axes(rng, n), positions, labels), lambd


fit_with_scipy = Exercise(
    "fit_with_scipy",
    fit_cases,
    example=(
        np.array([[-2.0, 2.0, 2.0, 0.0, 1.0, -1.0], [1.0, -1.0, 1.0, -2.0, 0.0, -1.0]]),
        np.array([[0, 1, 1, 1, 0, 1]]),
        2.0,
    ),
    returns=("w", "b"),
    atol=NEAR_WEIGHT,
    arrays=True,
    hints=[
        "`objective` is an interpreter. It takes `theta` apart, lets `propagate_l2` do the work, "
        "and joins the two gradients. It can use `X`, `Y`, `lambd` and `n` from the function "
        "around it. Afterwards, take the point that was found apart in the same way.",
        "$\\theta = (w_1, \\dots, w_n, b)$ has $n + 1$ entries, and the gradient is "
        "$(dw_1, \\dots, dw_n, db)$. `propagate_l2` wants the weights as a column, and "
        "returns the gradients first and the cost second.",
        "`v[:-1]` is all of `v` but the last entry, and `v[-1]` is that entry. `.reshape` makes "
        "a column. `np.append(u, v)` flattens both arguments and joins them. Call `minimize` as "
        "in the valley example, starting from `np.zeros`.",
    ],
    mistakes=[
        Mistake(
            "lambda-ignored",
            "X, Y, lambd)\n        gradient",
            "X, Y, 0)\n        gradient",
            "These are the best weights with no penalty at all. Pass `lambd` on to `propagate_l2`.",
        ),
        Mistake(
            "lambda-fixed",
            "X, Y, lambd)\n        gradient",
            "X, Y, 1.0)\n        gradient",
            "These are the best weights for a lambda of about 1, whatever `lambd` is. Pass the "
            "argument on to `propagate_l2`.",
        ),
        Mistake(
            "lambda-scaled-twice",
            "X, Y, lambd)\n        gradient",
            "X, Y, lambd / X.shape[1])\n        gradient",
            "The penalty is far too weak, as if `lambd` were divided by m twice. Pass it on as it "
            "is: `propagate_l2` does the scaling.",
        ),
        Mistake(
            "never-moved",
            ("found.x[:-1]", "found.x[-1]"),
            ("np.zeros(n)", "0.0"),
            "`w` and `b` have hardly moved from zero. Either they come from the starting point, "
            "and not from the `.x` of what `minimize` returns, or it could not find a way down: "
            "`objective` must use its `theta`, and return the gradient in the same order, with "
            "its sign unchanged.",
        ),
        Mistake(
            "flat-weights",
            "found.x[:-1].reshape(n, 1)",
            "found.x[:-1]",
            "`w` is flat. Make it a column, of shape (n, 1).",
        ),
        Mistake(
            "weights-as-row",
            "found.x[:-1].reshape(n, 1)",
            "found.x[:-1].reshape(1, n)",
            "`w` is a row. Make it a column, of shape (n, 1).",
        ),
        Mistake(
            "bias-among-weights",
            "found.x[:-1].reshape(n, 1)",
            "found.x.reshape(-1, 1)",
            "`w` has one entry too many: the last is the bias. Leave that one out.",
        ),
        Mistake(
            "unpacked-bias-first",
            ("found.x[:-1]", "found.x[-1]"),
            ("found.x[1:]", "found.x[0]"),
            "The minimum is taken apart in another order than `objective` uses. "
            "Keep the bias at the same end of `theta` in both places.",
        ),
        Mistake(
            "bias-is-last-weight",
            "found.x[-1]",
            "found.x[n - 1]",
            "`b` is a copy of the last weight. The n weights take the places 0 to n - 1, and the "
            "bias comes after them.",
        ),
        Mistake(
            "bias-is-cost",
            "found.x[-1]",
            "found.fun",
            "`b` is the lowest cost, which is what `.fun` holds. The bias is in `.x`, with the "
            "weights.",
        ),
        Mistake(
            "bias-not-trained",
            ("theta[-1], X", 'grads["db"]'),
            ("0.0, X", "0.0"),
            "The bias stays at 0 while the weights are trained. It must come out of `theta`, and "
            "`db` must go into the gradient.",
        ),
        Mistake(
            "results-swapped",
            "return w, b",
            "return b, w",
            "The bias is returned first. Return the weights, then the bias.",
        ),
        Mistake(
            "cost-and-grads-swapped",
            "grads, cost =",
            "cost, grads =",
            "A number is used as if it were the dictionary of gradients. `propagate_l2` returns "
            "the gradients first and the cost second.",
        ),
        Mistake(
            "jac-missing",
            " jac=True,",
            "",
            "`minimize` finds something other than a number where it expects the cost. Pass "
            "`jac=True`, and let `objective` return the cost first and the gradient second.",
        ),
        Mistake(
            "flat-weights-passed",
            "theta[:-1].reshape(n, 1)",
            "theta[:-1]",
            "`propagate_l2` is given flat weights, so `dw` comes back with too many entries. Make "
            "them a column first.",
        ),
        Mistake(
            "gradient-without-db",
            'np.append(grads["dw"], grads["db"])',
            'grads["dw"].ravel()',
            "The gradient lacks an entry for the bias. It holds all of `dw`, and then `db`.",
        ),
        Mistake(
            "column-joined-to-number",
            'np.append(grads["dw"], grads["db"])',
            'np.concatenate([grads["dw"], grads["db"]])',
            "A column and a number cannot be joined as they are. `np.append` flattens both first.",
        ),
        Mistake(
            "start-too-short",
            "np.zeros(n + 1)",
            "np.zeros(n)",
            "The starting point has no place for the bias. It needs one entry more than there "
            "are weights.",
        ),
        Mistake(
            "start-not-flat",
            "np.zeros(n + 1)",
            "np.zeros((n + 1, 1))",
            "The starting point is not flat. `minimize` takes only an array with one dimension.",
        ),
        Mistake(
            "objective-called",
            "minimize(objective,",
            "minimize(objective(np.zeros(n + 1)),",
            "`minimize` seems to be given what `objective` returns. Give it the function itself, "
            "with no brackets after the name, so that it can make the calls.",
        ),
        Mistake("no-return", "return w, b", "w, b"),
    ],
    styles=[
        """import scipy.optimize as opt

def fit_with_scipy(X, Y, lambd):
    def both(t):
        return propagate_l2(w=t[1:, None], b=t[0], X=X, Y=Y, lambd=lambd)

    def slope(t):
        grads = both(t)[0]
        return np.concatenate([np.ravel(grads["db"]), grads["dw"].ravel()])

    t = opt.fmin_cg(lambda t: both(t)[1], np.ones(len(X) + 1), slope, gtol=1e-3, disp=False)
    return t[1:, None], t[0]""",
        """def cost_alone(t, X, Y, lambd):
    return propagate_l2(t[:-1, None], t[-1], X, Y, lambd)[1]

def fit_with_scipy(X, Y, lambd):
    start = np.random.default_rng(0).normal(size=X.shape[0] + 1)
    best = minimize(cost_alone, start, args=(X, Y, lambd), method="BFGS", tol=1e-3)["x"]
    return best[:-1, None], float(best[-1])""",
        """def fit_with_scipy(X, Y, lambd):
    def objective(theta):
        column = np.array([[value] for value in theta[:-1]])
        grads, cost = propagate_l2(column, theta[-1], X, Y, lambd)
        slopes = [row[0] for row in grads["dw"]]
        return cost, np.array(slopes + [np.sum(grads["db"])])

    *weights, bias = minimize(objective, [0.0] * (len(X) + 1), jac=True, method="TNC").x
    return [np.array([weights]).T, bias]""",
    ],
)


def choose_cases(rng, master):
    # The more the validation labels disagree with the training labels, the larger the best lambda.
    overlapping = [-2.2, -0.9, 0.4, 1.3, 2.1], [0, 1, 0, 1, 1]
    mostly_ones = [-2.0, -1.0, 1.0, 2.0], [0, 1, 1, 1]
    for n, train, val, lambdas in [
        (2, overlapping, ([-6.0, -5.0, 4.0, 5.0, 6.0], [0, 0, 0, 1, 1]), [0.5, 16.0, 400.0]),
        (1, ([-1.5, 1.5], [0, 1]), ([-2.5, 2.5], [0, 1]), [60.0, 9.0, 1.5]),
        (3, mostly_ones, ([1.5], [0]), [3.0, 40.0]),
    ]:
        rotation = axes(rng, n)
        scale = float(rng.uniform(0.9, 1.1))
        sets = *examples(rng, rotation, *train), *examples(rng, rotation, *val)
        yield *sets, [round(scale * each, 2) for each in lambdas]


TRAINED = "w, b = fit_with_scipy(X_train, Y_train, lambd)"
JUDGED = "cross_entropy(w.T @ X_val + b, Y_val)"
CHOSEN = "lambdas[np.argmin(val_costs)]"
ON_TRAINING_SET = (
    "The costs are measured on the training set, where the smallest lambda always wins. Measure "
    "them on the validation set, by the cross-entropy alone."
)

choose_lambda = Exercise(
    "choose_lambda",
    choose_cases,
    example=(
        np.array([[-2.0, -1.0, -0.5, 0.5, 1.0, 2.0]]),
        np.array([[0, 0, 1, 0, 1, 1]]),
        np.array([[-5.0, -4.0, 3.0, 4.0, 5.0]]),
        np.array([[0, 0, 0, 1, 1]]),
        [0.1, 5.0, 100.0],
    ),
    returns=("best_lambda", "val_costs"),
    atol=NEAR_COST,
    arrays=True,
    hints=[
        "Make one pass of a loop for each candidate: train on one set, then measure on the other. "
        "Pick the winner after the loop.",
        "The validation scores are $Z = w^T X_{\\text{val}} + b$. The validation cost is their "
        "cross-entropy against $Y_{\\text{val}}$, with nothing added.",
        "`fit_with_scipy` trains and `cross_entropy` measures. `np.argmin` gives the position of "
        "the smallest entry of a list, and that position also picks an entry of another list.",
    ],
    mistakes=[
        Mistake(
            "judged-on-training-set",
            JUDGED,
            "cross_entropy(w.T @ X_train + b, Y_train)",
            ON_TRAINING_SET,
        ),
        Mistake(
            "penalty-in-validation",
            JUDGED,
            "propagate_l2(w, b, X_val, Y_val, lambd)[1]",
            "The validation costs include the penalty, so each lambda is measured with a "
            "different ruler. Use the cross-entropy alone.",
        ),
        Mistake(
            "judged-on-training-set",
            JUDGED,
            "propagate_l2(w, b, X_train, Y_train, lambd)[1]",
            ON_TRAINING_SET,
        ),
        Mistake(
            "trained-on-validation-set",
            TRAINED,
            "w, b = fit_with_scipy(X_val, Y_val, lambd)",
            "The models are trained on the validation set, so it is no longer new to them. Train "
            "on the training set.",
        ),
        Mistake(
            "trained-on-both-sets",
            TRAINED,
            "w, b = fit_with_scipy(np.c_[X_train, X_val], np.c_[Y_train, Y_val], lambd)",
            "The models are trained on both sets together. Keep the validation examples out of "
            "training, so that they are new to the model.",
        ),
        Mistake(
            "same-lambda-throughout",
            TRAINED,
            "w, b = fit_with_scipy(X_train, Y_train, lambdas[0])",
            "Every cost is that of the first lambda. Train a new model for each candidate.",
        ),
        Mistake(
            "trained-without-penalty",
            TRAINED,
            "w, b = fit_with_scipy(X_train, Y_train, 0)",
            "Every model is trained without a penalty, so they are all the same. Train with the "
            "candidate lambda; only the measuring leaves the penalty out.",
        ),
        Mistake(
            "probabilities-for-scores",
            JUDGED,
            "cross_entropy(sigmoid(w.T @ X_val + b), Y_val)",
            "The sigmoid is applied twice on the way to each cost. `cross_entropy` takes the "
            "scores, and turns them into probabilities itself.",
        ),
        Mistake(
            "error-rate-for-cost",
            JUDGED,
            "np.mean((w.T @ X_val + b > 0) != Y_val)",
            "`val_costs` holds the share of wrong answers. It should hold the cross-entropy, which "
            "also counts how sure the model was.",
        ),
        Mistake(
            "bias-left-out",
            "X_val + b",
            "X_val",
            "The validation scores lack the bias. It is left out of the penalty, but it is still "
            "part of the model.",
        ),
        Mistake(
            "worst-lambda",
            "np.argmin",
            "np.argmax",
            "`best_lambda` is the one with the highest validation cost. A lower cost is better.",
        ),
        Mistake(
            "position-for-lambda",
            CHOSEN,
            "np.argmin(val_costs)",
            "`best_lambda` is the winner's position in the list. Return the value of `lambdas` at "
            "that position.",
        ),
        Mistake(
            "cost-for-lambda",
            CHOSEN,
            "min(val_costs)",
            "`best_lambda` is the lowest cost itself. Return the lambda that gave that cost.",
        ),
        Mistake(
            "last-lambda",
            CHOSEN,
            "lambd",
            "`best_lambda` is always the last candidate. If you keep the lowest cost so far in a "
            "variable, update it along with the best lambda.",
        ),
        Mistake(
            "smallest-lambda",
            CHOSEN,
            "min(lambdas)",
            "`best_lambda` is always the smallest candidate. Let the validation costs decide.",
        ),
        Mistake(
            "last-cost-only",
            "        val_costs.append",
            "    val_costs.append",
            "`val_costs` holds only the last candidate's cost. Add to the list inside the loop, "
            "and do not start it afresh there.",
        ),
        Mistake(
            "lambdas-sorted",
            "    for lambd in lambdas:",
            "    lambdas = sorted(lambdas)\n    for lambd in lambdas:",
            "`val_costs` is in order of increasing lambda. Keep the order in which `lambdas` was "
            "given.",
        ),
    ],
    styles=[
        """def choose_lambda(X_train, Y_train, X_val, Y_val, lambdas):
    best, lowest, costs = None, float("inf"), np.zeros(len(lambdas))
    for i in range(len(lambdas)):
        weights, bias = fit_with_scipy(X=X_train, Y=Y_train, lambd=lambdas[i])
        _, cost = propagate_l2(weights, bias, X_val, Y_val, 0)
        costs[i] = np.squeeze(cost)
        if costs[i] < lowest:
            best, lowest = lambdas[i], costs[i]
    return best, costs""",
        """def held_out_cost(model, X, Y):
    A = sigmoid(model[0].T.dot(X) + model[1])
    return -np.mean(np.log(np.where(Y == 1, A, 1 - A) + 1e-7))

def choose_lambda(Xt, Yt, Xv, Yv, candidates):
    costs = {c: held_out_cost(fit_with_scipy(Xt, Yt, c), Xv, Yv) for c in candidates}
    return min(costs, key=costs.get), tuple(costs.values())""",
    ],
)


def one_vs_all_cases(rng, master):
    # The mean label is below 1, so even a fit to the raw class numbers has a minimum.
    for n, sizes, lambd in [(2, (7, 4, 3), 6.0), (2, (10, 2, 2, 2), 16.0), (3, (4, 3), 4.0)]:
        labels = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
        turns = 2 * np.pi * labels / len(sizes)
        X = rng.uniform(-0.4, 0.4, (n, len(labels)))
        X[:2] += 2 * np.array([np.cos(turns), np.sin(turns)])
        yield axes(rng, n) @ X, labels[None], len(sizes), lambd


RELABELLED = "np.equal(Y, k).astype(int)"

one_vs_all = Exercise(
    "one_vs_all",
    one_vs_all_cases,
    example=(
        np.array([[-2.0, -2.0, 2.0, 2.0, 0.0, -1.0], [0.0, -1.0, 0.0, -1.0, 2.0, -1.0]]),
        np.array([[0, 0, 1, 1, 2, 0]]),
        3,
        2.0,
    ),
    returns=("W", "b"),
    atol=NEAR_WEIGHT,
    arrays=True,
    hints=[
        "Loop over the classes. Each time, keep all of `X`, make new labels of 0 and 1, train on "
        "them, and store the result in that class's row.",
        "For class $k$, the new label of example $i$ is 1 if $y^{(i)} = k$, and 0 otherwise. "
        "The new labels have the same shape as `Y`, which must itself stay as it is.",
        "Comparing an array with `==` gives True and False, and `.astype(int)` turns those into "
        "1 and 0. `fit_with_scipy` returns a column, and `.ravel()` flattens it to fit a row.",
    ],
    mistakes=[
        Mistake(
            "labels-not-binary",
            RELABELLED,
            "Y",
            "Every classifier is trained on the class numbers themselves, so all rows are the "
            "same. Each needs its own labels: 1 for its class and 0 for the rest.",
        ),
        Mistake(
            "labels-inverted",
            RELABELLED,
            "(Y != k).astype(int)",
            "Signs are flipped, as if each classifier had learned to say 'not my class'. Its "
            "own class gets the label 1.",
        ),
        Mistake(
            "always-class-one",
            RELABELLED,
            "(Y == 1).astype(int)",
            "Every row is the classifier of class 1. The labels must change with the class that "
            "the loop has reached.",
        ),
        Mistake(
            "labels-overwritten",
            "is_class = ",
            "Y = is_class = ",
            "The labels for class 0 replace `Y`, so later classes never see the real ones. Give "
            "the new labels a name of their own.",
        ),
        Mistake(
            "classes-from-one",
            RELABELLED,
            "(Y == k + 1).astype(int)",
            "Each row holds the classifier of the next class. Classes are numbered from 0, like "
            "the rows.",
        ),
        Mistake(
            "first-class-skipped",
            "range(num_classes)",
            "range(1, num_classes)",
            "Row 0 is still all zeros. Classes are numbered from 0, so the loop starts there.",
        ),
        Mistake(
            "last-class-skipped",
            "range(num_classes)",
            "range(num_classes - 1)",
            "The last row is still all zeros. `range` already stops one short of its end.",
        ),
        Mistake(
            "returned-in-loop",
            "b[k] = b_k",
            "b[k] = b_k\n        return W, b",
            "Only class 0 is trained. Is the `return` indented so that it is inside the loop?",
        ),
        Mistake(
            "stored-after-loop",
            ("        W[k] =", "        b[k] ="),
            ("    W[k] =", "    b[k] ="),
            "Only the last class is stored. Fill each row inside the loop, before the next class "
            "is trained.",
        ),
        Mistake(
            "biases-not-stored",
            "b[k] = b_k",
            "pass",
            "`b` is still all zeros. Store each classifier's bias as well as its weights.",
        ),
        Mistake(
            "biases-overwritten",
            "b[k] = b_k",
            "b = b_k",
            "`b` is only the last classifier's bias, which has replaced the whole array. Give "
            "each bias a name of its own, and store it in its row of `b`.",
        ),
        Mistake(
            "column-into-row",
            "w_k.ravel()",
            "w_k",
            "An array is stored in a place of another shape. The weights come as a column, and "
            "must be flattened to fit a row of `W`.",
        ),
        Mistake(
            "lambda-fixed",
            "is_class, lambd)",
            "is_class, 1.0)",
            "The classifiers are trained with a lambda of about 1, whatever `lambd` is. Pass the "
            "argument on.",
        ),
        Mistake(
            "classes-as-columns",
            "return W, b",
            "return W.T, b",
            "`W` is transposed. It has a row for each class and a column for each feature.",
        ),
        Mistake(
            "flat-biases",
            "return W, b",
            "return W, b.ravel()",
            "`b` is flat. Keep it as a column, with a row for each class.",
        ),
    ],
    styles=[
        """def one_vs_all(X, Y, num_classes, lambd):
    rows, biases = [], []
    for label in range(num_classes):
        wanted = np.zeros(Y.shape)
        for i in range(Y.shape[1]):
            if Y[0, i] == label:
                wanted[0, i] = 1
        weights, bias = fit_with_scipy(X, wanted, lambd=lambd)
        rows.append([weights[j, 0] for j in range(len(X))])
        biases.append([np.sum(bias)])
    return np.array(rows), np.array(biases)""",
        """def one_vs_all(X, Y, K, lam):
    ws, bs = zip(*(fit_with_scipy(X, Y == k, lam) for k in range(K)))
    return np.hstack(ws).T, np.reshape(bs, (K, 1))""",
    ],
)


def predict_cases(rng, master):
    for classes, n, m in [(4, 5, 7), (2, 3, 1), (3, 4, int(rng.integers(5, 7)))]:
        # Choose the scores, then find examples that have them: every class wins somewhere, often
        # narrowly, and for one example every classifier says no.
        W = axes(rng, n)[:classes] * rng.uniform(0.7, 1.4, (classes, 1))
        b = rng.permutation(np.linspace(-1.5, 1.5, classes))[:, None]
        winners = rng.permutation(np.arange(1, m + 1) % classes)
        scores = rng.uniform(0.5, 1.5, (classes, m))
        scores[winners, np.arange(m)] = scores.max(axis=0) + 0.05
        scores[:, winners.argmax()] -= 3
        yield W, b, np.linalg.pinv(W) @ (scores - b)
    # Small whole numbers, so that the ties are exact.
    W, b = np.array([[1.0], [0.0], [-1.0]]), np.array([[-1.0], [0.0], [-1.0]])
    yield W, b, rng.permutation([-2.0, -1.0, 0.0, 1.0, 2.0])[None]


PICKED = "np.argmax(class_scores, axis=0, keepdims=True)"

predict_one_vs_all = Exercise(
    "predict_one_vs_all",
    predict_cases,
    example=(
        np.array([[-1.0, 0.0], [1.0, 0.0], [0.0, 1.0]]),
        np.array([[0.0], [0.0], [-1.0]]),
        np.array([[2.0, -1.0, 0.0, 1.0], [0.0, 1.0, 3.0, 1.5]]),
    ),
    returns="predictions",
    arrays=True,
    hints=[
        "Make a table of scores, with a row for each class and a column for each example. Then "
        "find the row that holds each column's largest entry.",
        "$Z = WX + b$ has shape $(K, m)$. There is no transpose, because each classifier's "
        "weights are already a row.",
        "`np.argmax` gives the position of the largest entry, and the first such position in a "
        "tie. Its `axis` is the direction in which to search: 0 is down, 1 is across. "
        "`keepdims=True` keeps the result two-dimensional.",
    ],
    mistakes=[
        Mistake(
            "flat-predictions",
            ", keepdims=True",
            "",
            "The array of classes is flat. Make it one row, of shape (1, m).",
        ),
        Mistake(
            "predictions-as-column",
            PICKED,
            PICKED + ".T",
            "The classes form a column. Make them one row, of shape (1, m).",
        ),
        Mistake(
            "best-example-per-class",
            "axis=0",
            "axis=1",
            "This finds the best example for each class. Search down each column instead, to "
            "find the best class for each example.",
        ),
        Mistake(
            "no-axis",
            "axis=0, keepdims=True",
            "keepdims=True",
            "This is the position of the largest score in the whole table. Tell `np.argmax` "
            "along which axis to search.",
        ),
        Mistake(
            "score-for-class",
            "np.argmax",
            "np.max",
            "These are the highest scores themselves. The class is the row in which each one "
            "stands.",
        ),
        Mistake(
            "probability-for-class",
            PICKED,
            "np.max(sigmoid(class_scores), axis=0, keepdims=True)",
            "These are the highest probabilities themselves. The class is the row in which each "
            "one stands.",
        ),
        Mistake(
            "lowest-score",
            "np.argmax",
            "np.argmin",
            "Each example goes to the class with the lowest score. The highest should win.",
        ),
        Mistake(
            "bias-left-out",
            "W @ X + b",
            "W @ X",
            "The scores lack the biases. Each class has its own, so they can change the winner.",
        ),
        Mistake(
            "classes-from-one",
            PICKED,
            PICKED + " + 1",
            "Every class is 1 too high. Classes are numbered from 0, like the rows of `W`.",
        ),
        Mistake(
            "threshold-first",
            "np.argmax(class_scores,",
            "np.argmax(class_scores > 0,",
            "The scores are turned into yes or no before they are compared. Several classifiers "
            "may say yes, or none, so compare the scores themselves.",
        ),
        Mistake(
            "no-winner",
            PICKED,
            "(class_scores > 0).astype(int)",
            "This is each classifier's own yes or no. Return one class for each example: the one "
            "with the highest score.",
        ),
        Mistake(
            "search-starts-at-zero",
            "np.argmax(class_scores,",
            "np.argmax(np.maximum(class_scores, 0),",
            "Class 0 wins wherever no score is above zero. The highest score may be negative, so "
            "do not start the search for it from 0.",
        ),
        Mistake(
            "tie-goes-to-last",
            PICKED,
            "len(W) - 1 - np.argmax(class_scores[::-1], axis=0, keepdims=True)",
            "A tie goes to the highest class number. It should go to the lowest.",
        ),
        Mistake(
            "weights-transposed",
            "W @ X",
            "W.T @ X",
            "The shapes in the matrix product do not fit. Each classifier's weights are already a "
            "row of `W`, so it needs no transpose and comes first.",
        ),
    ],
    styles=[
        """def predict_one_vs_all(W, b, X):
    out = np.zeros((1, X.shape[1]))
    for i in range(X.shape[1]):
        best = -np.inf
        for k in range(len(W)):
            score = np.dot(W[k], X[:, i]) + b[k, 0]
            if score > best:
                best, out[0, i] = score, k
    return out""",
        """def predict_one_vs_all(weights, biases, points):
    chances = sigmoid(points.T.dot(weights.T) + biases.T)
    return chances.argmax(1).reshape(1, -1)""",
    ],
)
