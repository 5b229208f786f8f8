"""Lesson 1's cases, hints, known mistakes and other right answers."""

import numpy as np

from purrceptron.authoring import Exercise, Mistake


def houses(rng, m):
    """Sizes and prices that lie near a line, but never on one."""
    X = rng.permutation(np.linspace(0.5, 3.5, m)) + rng.uniform(-0.2, 0.2, m)
    return X, 3 + 2 * X + rng.uniform(-0.5, 0.5, m)


def output_cases(rng, master):
    yield rng.uniform(1, 5, 2), rng.uniform(-3, 3, rng.integers(4, 7))
    yield rng.uniform(-5, -1, 2).tolist(), rng.uniform(1, 9, 4).tolist()
    # Whole numbers: an integer times a list repeats it, and an array of integers drops fractions.
    yield [int(rng.integers(5, 9)), 3], rng.integers(2, 9, 2).tolist()
    yield np.array([rng.uniform(20.2, 20.4), 0.25]), rng.integers(500, 3000, 5)
    yield rng.uniform(1, 5, 2), rng.uniform(2, 5, 1)


calculate_model_output = Exercise(
    "calculate_model_output",
    output_cases,
    example=([50, 0.1], [1000, 1500, 2000]),
    returns="predictions",
    hints=[
        "Every size gets the same treatment: scale it by the slope, then add the intercept. "
        "Once the sizes are in an array, numpy does that to all of them at once.",
        "The formula is $f(x) = w_0 + w_1 x$. In Python, $w_0$ is `w[0]` and $w_1$ is `w[1]`, "
        "and a product needs its `*`.",
        "First line: pass `X` to `np.asarray`, and keep what comes back. Second line: write the "
        "formula with that array in the place of $x$.",
    ],
    mistakes=[
        Mistake(
            "weights-swapped",
            "w[0] + w[1] * X",
            "w[1] + w[0] * X",
            "The two weights have changed places. `w[0]` is the intercept, which is added, and "
            "`w[1]` is the slope, which multiplies the size.",
        ),
        Mistake(
            "no-intercept",
            "w[0] + w[1] * X",
            "w[1] * X",
            "The intercept is missing, so your line always starts from 0. Every prediction "
            "includes `w[0]`.",
        ),
        Mistake(
            "no-slope",
            "w[1] * X",
            "X",
            "The slope is missing. Each size must be multiplied by `w[1]` before it is added.",
        ),
        Mistake(
            "slope-added",
            "w[1] * X",
            "w[1] + X",
            "The slope is added to the size, but should multiply it. In the formula, two symbols "
            "side by side are multiplied.",
        ),
        Mistake(
            "intercept-times-size",
            "w[0] + w[1] * X",
            "(w[0] + w[1]) * X",
            "Both weights multiply the size. Only the slope should: the intercept is the same "
            "for every house. Look at your brackets.",
        ),
        Mistake(
            "intercept-used-twice",
            "w[1] * X",
            "w[0] * X",
            "`w[0]` serves as both intercept and slope. The slope is the second entry of `w`.",
        ),
        Mistake(
            "weights-counted-from-one",
            "w[0] + w[1] * X",
            "w[1] + w[2] * X",
            "You asked for entry 2 of something that has only two entries. Python counts from 0, "
            "so the weights are `w[0]` and `w[1]`.",
        ),
        Mistake(
            "list-not-converted",
            "X = np.asarray(X)",
            "np.asarray(X)",
            "The sizes are still a list when you multiply, and a list cannot do arithmetic on "
            "its entries. `np.asarray` returns an array and leaves the list as it was, so store "
            "its result and use that.",
        ),
        Mistake(
            "shape-of-a-list",
            "X = np.asarray(X)",
            "X = np.reshape(X, X.shape[0])",
            "A list has no `.shape`, and the arguments may be lists. Turn `X` into an array "
            "first, or count its entries with `len`.",
        ),
        Mistake(
            "predictions-truncated",
            "predictions = w[0] + w[1] * X",
            "predictions = np.zeros_like(X)\n    predictions[:] = w[0] + w[1] * X",
            "Your predictions lose their decimals when the sizes are whole numbers. An array of "
            "integers, such as a copy of `X` or `np.zeros_like(X)`, cuts off whatever you store "
            "in it. `np.zeros` makes an array of floats.",
        ),
        Mistake(
            "last-prediction-only",
            "predictions = w[0] + w[1] * X",
            "for x in X:\n        predictions = w[0] + w[1] * x",
            "Only the last house's prediction comes back. A loop that assigns to the same name "
            "overwrites it each time. Keep one prediction per house, or work on the whole array.",
        ),
        Mistake(
            "first-prediction-only",
            "predictions = w[0] + w[1] * X",
            "for x in X:\n        return w[0] + w[1] * x",
            "Only the first house's prediction comes back. A `return` inside a loop ends the "
            "function at once. Keep one prediction per house, or work on the whole array.",
        ),
        Mistake(
            "weights-not-indexed",
            "w[0] + w[1] * X",
            "w0 + w1 * X",
            "The formula's w0 and w1 are not Python names here. They are the two entries of `w`, "
            "so pick them out with square brackets.",
        ),
        Mistake(
            "first-house-skipped",
            "predictions = w[0] + w[1] * X",
            "predictions = np.zeros(len(X))\n"
            "    for i in range(1, len(X)):\n"
            "        predictions[i] = w[0] + w[1] * X[i]",
            "The first house is skipped, and its prediction stays 0. Python counts from 0, so a "
            "loop over the houses starts there.",
        ),
        Mistake("no-return", "return predictions", "print(predictions)"),
        Mistake("constant-result", "w[0] + w[1] * X", "np.array([150.0, 200.0, 250.0])"),
    ],
    styles=[
        """
def calculate_model_output(w, X):
    out = np.zeros(len(X))
    for i in range(len(X)):
        out[i] = X[i] * w[1] + w[0]
    return out
""",
        """
def calculate_model_output(weights, xs):
    intercept, slope = weights
    return [intercept + slope * x for x in xs]
""",
        """
def calculate_model_output(w, X):
    return np.column_stack([np.ones(len(X)), X]) @ np.array(w)
""",
    ],
)


def line_cases(rng, master):
    # Lines that pass below the houses, across them and above them.
    yield rng.uniform(0.3, 0.8, 2), *houses(rng, rng.integers(4, 7))
    yield [rng.uniform(11, 12), rng.uniform(-3.5, -3)], *houses(rng, 7)
    yield rng.uniform(4, 6, 2), *houses(rng, 1)
    yield [int(rng.integers(300, 400)), 2], rng.integers(-9, 9, 3), rng.integers(100, 200, 3)


LINE_EXAMPLE = (np.array([1.0, 2.0]), np.array([1.0, 2.0, 3.0]), np.array([2.0, 7.0, 3.0]))

squared_error_cost = Exercise(
    "squared_error_cost",
    line_cases,
    example=LINE_EXAMPLE,
    returns="cost",
    numbers=["cost"],
    hints=[
        "Follow the worked example: predict, subtract the true prices, square each error, add up, "
        "divide. Your function from exercise 1 does the first step.",
        r"With the errors $e^{(i)} = f(x^{(i)}) - y^{(i)}$, the cost is "
        r"$\frac{1}{2m} \sum_i (e^{(i)})^2$. Square first and sum afterwards.",
        "`a ** 2` squares every entry of an array, and `np.sum(a)` adds the entries up. To divide "
        "by a product, put the product in brackets.",
    ],
    mistakes=[
        Mistake(
            "cost-not-halved",
            "(2 * m)",
            "m",
            "The cost is twice what it should be. In this course it is half the mean squared "
            "error, so the sum is divided by 2m.",
        ),
        Mistake(
            "cost-not-averaged",
            "(2 * m)",
            "2",
            "The cost is m times too large. It is an average over the examples, so their number "
            "belongs in the denominator.",
        ),
        Mistake(
            "cost-not-divided",
            " / (2 * m)",
            "",
            "This is the plain sum of the squared errors. The cost divides that sum by 2m.",
        ),
        Mistake(
            "denominator-not-bracketed",
            "(2 * m)",
            "2 * m",
            "The sum is multiplied by m where it should be divided by it. Python works from left "
            "to right, so `1 / 2 * m` is half of m. Put the whole denominator in brackets.",
        ),
        Mistake(
            "cost-averaged-twice",
            "np.sum(errors**2)",
            "np.mean(errors**2)",
            "The cost is divided by m twice. `np.mean` already divides by the number of entries.",
        ),
        Mistake(
            "errors-not-squared",
            "errors**2",
            "errors",
            "The errors are not squared, so those above and below the line cancel. Square each "
            "one before you add them up.",
        ),
        Mistake(
            "errors-doubled",
            "errors**2",
            "errors * 2",
            "This is the mean error, with no square. In Python `* 2` doubles and `** 2` squares.",
        ),
        Mistake(
            "caret-for-power",
            "errors**2",
            "errors ^ 2",
            "`^` does not raise to a power in Python: it works on the bits of whole numbers. "
            "The power is written `**`.",
        ),
        Mistake(
            "sum-squared",
            "np.sum(errors**2)",
            "np.sum(errors) ** 2",
            "The errors are summed first and squared afterwards, which lets them cancel. The "
            "square belongs inside the sum.",
        ),
        Mistake(
            "absolute-errors",
            "errors**2",
            "np.abs(errors)",
            "These are absolute errors. They make a fair cost too, but this one squares them.",
        ),
        Mistake(
            "cost-not-summed",
            "np.sum(errors**2)",
            "errors**2",
            "You return one number per house, and the cost is one number for them all. Add the "
            "squared errors up.",
        ),
        Mistake(
            "only-prices-squared",
            ("X) - y", "errors**2"),
            ("X) - y**2", "errors"),
            "Only the true price is squared. Python takes powers before it subtracts, so put "
            "the difference in brackets.",
        ),
        Mistake(
            "sizes-for-predictions",
            "calculate_model_output(w, X) - y",
            "X - y",
            "The prices are compared with the sizes, so `w` plays no part. An error is the "
            "model's prediction minus the true price.",
        ),
        Mistake(
            "errors-broadcast",
            "X) - y",
            "X) - y.reshape(-1, 1)",
            "Every prediction is compared with every price. A column of shape (m, 1) and an array "
            "of shape (m,) broadcast to (m, m). Leave both with shape (m,).",
        ),
        Mistake(
            "last-error-only",
            "np.sum(errors**2)",
            "errors[-1] ** 2",
            "Only the last house counts. In a loop, add each squared error to the total with "
            "`+=`; a plain `=` overwrites it.",
        ),
        Mistake("notebook-global", "X) - y", "X) - prices"),
    ],
    styles=[
        """
def squared_error_cost(w, X, y):
    total = 0
    for size, price in zip(X, y):
        total += (w[0] + w[1] * size - price) ** 2
    return total / len(y) / 2
""",
        """
def squared_error_cost(w, X, y):
    return 0.5 * np.mean(np.square(y - calculate_model_output(w=w, X=X)))
""",
        """
def squared_error_cost(w, X, y):
    miss = calculate_model_output(w, X)
    miss = miss - y
    print("errors:", miss)
    return float(1 / (2 * X.shape[0]) * miss @ miss)
""",
    ],
)

compute_gradient = Exercise(
    "compute_gradient",
    line_cases,
    example=LINE_EXAMPLE,
    returns="gradient",
    arrays=True,
    hints=[
        "Both slopes are averages, made from the same errors that the cost uses. Work out the "
        "errors once, as prediction minus true price, and do not square them.",
        r"`dw0` is the mean of $e^{(i)}$. `dw1` is the mean of $e^{(i)} x^{(i)}$: each error is "
        "multiplied by its own house's size before the mean is taken.",
        "`a * b` multiplies two arrays entry by entry, and `np.mean(a)` adds up the entries and "
        "divides by their number.",
    ],
    mistakes=[
        Mistake(
            "gradient-sign",
            "calculate_model_output(w, X) - y",
            "y - calculate_model_output(w, X)",
            "Both slopes have the wrong sign. An error is the prediction minus the true price. "
            "The cost's square hid the order, but here it matters.",
        ),
        Mistake(
            "gradient-not-averaged",
            ("np.mean(errors)", "np.mean(errors * X)"),
            ("np.sum(errors)", "np.sum(errors * X)"),
            "Both slopes are m times too large. The cost is an average over the examples, so its "
            "gradient is one too.",
        ),
        Mistake(
            "dw0-not-averaged",
            "np.mean(errors)",
            "np.sum(errors)",
            "`dw0` is m times too large: it is a sum, and should be an average.",
        ),
        Mistake(
            "dw1-not-averaged",
            "np.mean(errors * X)",
            "errors @ X",
            "`dw1` is m times too large: it is a sum, and should be an average.",
        ),
        Mistake(
            "gradient-halved",
            ("np.mean(errors)", "np.mean(errors * X)"),
            ("np.mean(errors) / 2", "np.mean(errors * X) / 2"),
            "Both slopes are half what they should be. The cost's 1/2 has cancelled against the 2 "
            "that comes from the square, so the gradient divides by m alone.",
        ),
        Mistake(
            "gradient-doubled",
            ("np.mean(errors)", "np.mean(errors * X)"),
            ("2 * np.mean(errors)", "2 * np.mean(errors * X)"),
            "Both slopes are twice what they should be. The 2 that comes from the square cancels "
            "against the cost's 1/2, so no 2 is left.",
        ),
        Mistake(
            "gradient-averaged-twice",
            ("np.mean(errors)", "np.mean(errors * X)"),
            ("np.mean(errors) / len(X)", "np.mean(errors * X) / len(X)"),
            "Both slopes are divided by m twice. `np.mean` already divides by the number of "
            "entries.",
        ),
        Mistake(
            "slopes-swapped",
            "[dw0, dw1]",
            "[dw1, dw0]",
            "The two slopes have changed places. The one for the intercept comes first, and it "
            "is the one without the sizes in it.",
        ),
        Mistake(
            "dw1-without-sizes",
            "errors * X",
            "errors",
            "`dw1` is the same as `dw0`: the sizes are missing from it. A change of `w[1]` moves "
            "a large house's prediction more, so each error is weighted by its size.",
        ),
        Mistake(
            "sizes-outside-the-mean",
            "np.mean(errors * X)",
            "np.mean(errors) * np.mean(X)",
            "`dw1` is the mean error times the mean size. Multiply each error by its own house's "
            "size first, and average afterwards.",
        ),
        Mistake(
            "dw1-not-one-number",
            "np.mean(errors * X)",
            "np.mean(errors) * X",
            "One of `dw0` and `dw1` is still a whole array, and each should be a single number. "
            "Take the mean last, after multiplying by the sizes.",
        ),
        Mistake(
            "cost-for-errors",
            "calculate_model_output(w, X) - y",
            "squared_error_cost(w, X, y)",
            "The cost stands where the errors belong. The gradient needs each house's own error, "
            "its prediction minus its true price.",
        ),
        Mistake(
            "errors-times-prices",
            "errors * X",
            "errors * y",
            "`dw1` weights the errors by the prices. They are weighted by the sizes, since the "
            "size is what `w[1]` multiplies.",
        ),
        Mistake(
            "error-not-bracketed",
            "errors * X",
            "calculate_model_output(w, X) - y * X",
            "In `dw1`, only the true price is multiplied by the size. Python multiplies before "
            "it subtracts, so put the difference in brackets.",
        ),
        Mistake(
            "gradient-of-squares",
            "calculate_model_output(w, X) - y",
            "(calculate_model_output(w, X) - y) ** 2",
            "The errors are squared, as in the cost. The gradient uses them as they are, because "
            "their signs say which way is uphill.",
        ),
        Mistake(
            "errors-times-slope",
            "errors * X",
            "errors * w[1]",
            "For `dw1`, each error is multiplied by the slope. It should be multiplied by its "
            "house's size.",
        ),
    ],
    styles=[
        """
def compute_gradient(w, X, y):
    gradient = np.zeros(2)
    for i in range(len(X)):
        miss = w[0] + w[1] * X[i] - y[i]
        gradient[0] += miss
        gradient[1] += miss * X[i]
    return gradient / len(X)
""",
        """
def compute_gradient(w, X, y):
    design = np.vstack([np.ones_like(X), X])
    return -design @ (y - calculate_model_output(w, X)) / y.size
""",
    ],
)


def standardize_cases(rng, master):
    yield (houses(rng, rng.integers(4, 7))[0] * 800,)
    yield (houses(rng, 7)[0] / 5 - 1,)
    yield (np.array([3, 40, 11, 18]) + rng.integers(0, 3, 4),)
    yield (houses(rng, 2)[0],)


standardize = Exercise(
    "standardize",
    standardize_cases,
    example=(np.array([2.0, 4.0, 5.0, 6.0, 8.0]),),
    returns=("X_scaled", "mu", "sigma"),
    arrays=True,
    numbers=["mu", "sigma"],
    hints=[
        "Measure first: where is the centre of the values, and how spread out are they? Then "
        "shift the centre to 0, and shrink the spread to 1.",
        r"Each value becomes $\frac{x - \mu}{\sigma}$. The subtraction comes before the division, "
        "so it needs brackets.",
        r"`np.mean` gives $\mu$. `np.std` gives $\sigma$, and it divides by $m$ unless you tell it "
        "otherwise. An array and a single number broadcast, so you need no loop.",
    ],
    mistakes=[
        Mistake(
            "sample-deviation",
            "np.std(X)",
            "np.std(X, ddof=1)",
            "Your `sigma` divides by m - 1, as the sample standard deviation does. This exercise "
            "divides by m, which is what `np.std` does by default.",
        ),
        Mistake(
            "variance-for-deviation",
            "np.std(X)",
            "np.var(X)",
            "Your `sigma` is the variance. The standard deviation is its square root.",
        ),
        Mistake(
            "range-for-deviation",
            "np.std(X)",
            "np.max(X) - np.min(X)",
            "Your `sigma` is the range, from the smallest value to the largest. That is another "
            "way to scale a feature, but standardising uses the standard deviation.",
        ),
        Mistake(
            "deviation-not-averaged",
            "np.std(X)",
            "np.sqrt(np.sum((X - mu) ** 2))",
            "Your `sigma` sums the squared distances without dividing by m. Average them before "
            "you take the square root.",
        ),
        Mistake(
            "median-for-mean",
            "np.mean(X)",
            "np.median(X)",
            "Your `mu` is the median, the middle value. Standardising uses the mean.",
        ),
        Mistake(
            "shift-not-bracketed",
            "(X - mu) / sigma",
            "X - mu / sigma",
            "Only `mu` is divided by `sigma`. Python divides before it subtracts, so put the "
            "subtraction in brackets.",
        ),
        Mistake(
            "not-centred",
            "(X - mu) / sigma",
            "X / sigma",
            "The values are scaled but not centred. Subtract the mean before you divide.",
        ),
        Mistake(
            "not-scaled",
            "(X - mu) / sigma",
            "X - mu",
            "The values are centred but not scaled. Divide them by the standard deviation too.",
        ),
        Mistake(
            "shift-reversed",
            "(X - mu)",
            "(mu - X)",
            "`X_scaled` has the wrong sign. Subtract the mean from the values, so that a house "
            "larger than the average gets a positive number.",
        ),
        Mistake(
            "statistics-swapped",
            "return X_scaled, mu, sigma",
            "return X_scaled, sigma, mu",
            "`mu` and `sigma` come back in the wrong order. The mean is second and the standard "
            "deviation third.",
        ),
        Mistake(
            "statistics-after-scaling",
            "return X_scaled, mu, sigma",
            "return X_scaled, 0.0, 1.0",
            "Your `mu` and `sigma` describe the scaled values, so they are always 0 and 1. Return "
            "those of the original values: a new house will need them.",
        ),
    ],
    styles=[
        """
import math


def standardize(X):
    centre = sum(X) / len(X)
    spread = math.sqrt(sum((x - centre) ** 2 for x in X) / len(X))
    return np.array([(x - centre) / spread for x in X]), centre, spread
""",
        """
def standardize(values):
    centred = values - values.mean()
    return [centred / (centred.std() + 1e-8), values.mean(), centred.std()]
""",
    ],
)


def descent_cases(rng, master):
    # The rates are so low that no run settles: one step more or fewer always shows.
    for m, steps, rate in [(5, 201, 0.0012), (3, 100, 0.002), (4, 7, 0.03), (1, 1, 0.2)]:
        yield rng.uniform(-3, -1, 2), *houses(rng, m), steps, rate * rng.uniform(0.9, 1.1)


STEP = "w = w - learning_rate * compute_gradient(w, X, y)"
RECORD = "if step % 100 == 0:\n            costs.append(squared_error_cost(w, X, y))"

gradient_descent = Exercise(
    "gradient_descent",
    descent_cases,
    example=(*LINE_EXAMPLE, 2, 0.1),
    returns=("w", "costs"),
    arrays=True,
    hints=[
        "Write a loop that runs `num_iterations` times. Each time round, first record the cost "
        "if it is due, then take one step. The step is taken every time, so it is not under the "
        "`if`.",
        r"One step is $w \leftarrow w - \alpha \nabla J$. Both $w$ and the gradient are arrays of "
        "shape (2,), so one subtraction moves both weights. The gradient must be worked out "
        "afresh at each step.",
        "`range(n)` counts from 0 to n - 1. A whole number is a multiple of 100 when its "
        "remainder, `% 100`, equals 0. A list's `append` adds to its end. Exercises 2 and 3 give "
        "you the cost and the gradient.",
    ],
    mistakes=[
        Mistake(
            "ascent",
            "w - learning_rate",
            "w + learning_rate",
            "Your steps go uphill. The gradient points towards higher cost, so subtract it.",
        ),
        Mistake(
            "no-learning-rate",
            STEP,
            "w = w - compute_gradient(w, X, y)",
            "The learning rate is left out, so every step is the whole gradient. Scale the "
            "gradient by `learning_rate`.",
        ),
        Mistake(
            "learning-rate-fixed",
            "learning_rate * ",
            "0.1 * ",
            "Your steps always use a learning rate of 0.1. Use the argument `learning_rate`.",
        ),
        Mistake(
            "step-not-kept",
            "w = w - ",
            "w - ",
            "`w` never changes. Work out the new weights inside the loop, and assign them to `w`.",
        ),
        Mistake(
            "weights-replaced-by-step",
            "w = w - ",
            "w = -",
            "`w` is replaced by the step, so the old weights are lost. Subtract the step from "
            "them. If you meant `-=`, check that you did not type `=-`.",
        ),
        Mistake(
            "gradient-computed-once",
            ("for step in", STEP),
            ("slopes = compute_gradient(w, X, y)\n    for step in", "w -= learning_rate * slopes"),
            "Every step uses the gradient at the starting point. It changes as `w` moves, "
            "so compute it inside the loop, from the current weights.",
        ),
        Mistake(
            "weights-updated-in-turn",
            STEP,
            "for j in (0, 1):\n            w[j] -= learning_rate * compute_gradient(w, X, y)[j]",
            "The step for `w[1]` is worked out after `w[0]` has already moved. Compute the "
            "gradient once per step, and move both weights with it.",
        ),
        Mistake(
            "step-under-the-if",
            STEP,
            "    " + STEP,
            "The weights move only at every 100th step. The update is indented under the `if`; "
            "it belongs in the loop, level with the `if`.",
        ),
        Mistake(
            "one-step-only",
            "    return w, costs",
            "        return w, costs",
            "Only one step is taken. If `return` is indented into the loop, it ends the function "
            "the first time round.",
        ),
        Mistake(
            "step-after-the-loop",
            "    " + STEP,
            STEP,
            "The weights move only once in all, and stay put while the loop runs. The update must "
            "be indented inside the loop, and must assign to `w` itself.",
        ),
        Mistake(
            "one-step-too-many",
            "range(num_iterations)",
            "range(num_iterations + 1)",
            "The loop takes one step too many. `range(n)` already gives n values, from 0 to n - 1.",
        ),
        Mistake(
            "step-zero-skipped",
            "range(num_iterations)",
            "range(1, num_iterations)",
            "The loop starts at 1, so it misses step 0 and the first cost. Count from 0.",
        ),
        Mistake(
            "steps-counted-from-one",
            "range(num_iterations)",
            "range(1, num_iterations + 1)",
            "The steps are counted from 1, so the starting cost is never recorded. Count from 0.",
        ),
        Mistake(
            "cost-after-the-update",
            f"{RECORD}\n        {STEP}",
            f"{STEP}\n        {RECORD}",
            "The cost is recorded after the update. Record it before, so that `costs[0]` is the "
            "cost of the starting weights.",
        ),
        Mistake(
            "cost-at-every-step",
            "step % 100 == 0",
            "True",
            "The cost is recorded at every step. Keep it only at steps 0, 100, 200 and so on.",
        ),
        Mistake(
            "remainder-not-compared",
            "step % 100 == 0",
            "step % 100",
            "The cost is recorded at every step except 0, 100, 200 and so on. Python takes any "
            "remainder but 0 as true, so test whether it equals 0.",
        ),
        Mistake(
            "costs-not-recorded",
            "costs.append(squared_error_cost(w, X, y))",
            "squared_error_cost(w, X, y)",
            "`costs` stays empty. Append the cost to it at steps 0, 100, 200 and so on.",
        ),
    ],
    styles=[
        """
def gradient_descent(w, X, y, num_iterations, learning_rate):
    intercept, slope = w
    history = []
    done = 0
    while done < num_iterations:
        history.append(squared_error_cost([intercept, slope], X, y))
        d_intercept, d_slope = compute_gradient([intercept, slope], X, y)
        intercept -= learning_rate * d_intercept
        slope -= learning_rate * d_slope
        done += 1
    return np.array([intercept, slope]), history[::100]
""",
        """
def gradient_descent(w, X, y, steps, alpha):
    costs = []
    for i in range(steps):
        miss = w[1] * X + w[0] - y
        w -= alpha * np.array([miss.mean(), (miss * X).mean()])
        if not i % 100:
            costs += [(miss**2).mean() / 2]
    return w, np.array(costs)
""",
    ],
)
