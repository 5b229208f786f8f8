"""Lesson 2's cases, hints, known mistakes and other right answers. Never released."""

import numpy as np

from purrceptron.authoring import Exercise, Mistake


def labels(rng, m):
    """A row with both labels, in unequal numbers, unless there is only one example."""
    minority = np.arange(m) < max(1, (m - 1) // 2)
    return rng.permutation(minority ^ (rng.random() < 0.5)).astype(int).reshape(1, m)


def away_from_zero(rng, low, high, size=None):
    return rng.choice([-1, 1], size) * rng.uniform(low, high, size)


def neuron_scoring(rng, n, scores):
    """A random w, b and X for which the examples get these scores. b is negative for even n."""
    w, b = away_from_zero(rng, 0.5, 1.5, (n, 1)), rng.uniform(0.6, 1.4) * (1 if n % 2 else -1)
    X = rng.normal(size=(n, len(scores)))
    return w, b, X + w * (scores - w.T @ X - b) / np.sum(w**2)


def dataset_shapes_cases(rng, master):
    many, few = rng.integers(7, 10), rng.integers(4, 7)
    for m_train, m_test, side in [(many, few, 1), (1, few, 2), (2, 1, many)]:
        yield blank(m_train, side), blank(m_test, side)


def blank(count, side):
    return np.zeros((count, side, side, 3), np.uint8)


dataset_shapes = Exercise(
    "dataset_shapes",
    dataset_shapes_cases,
    example=(blank(6, 4), blank(2, 4)),
    returns=("m_train", "m_test", "num_px"),
    numbers=["m_train", "m_test", "num_px"],
    hints=[
        "Each of the three numbers is the length of one axis of one of the arguments.",
        "The axes are (picture, row, column, colour), and they are numbered from 0.",
        "`.shape` is a tuple, so square brackets pick from it: `np.ones((8, 6, 4)).shape[2]` is 4.",
    ],
    mistakes=[
        Mistake(
            "side-is-colours",
            "train_x.shape[1]",
            "train_x.shape[3]",
            "`num_px` is always 3, the number of colours. The axes are picture, row, column and "
            "colour, numbered from 0.",
        ),
        Mistake(
            "side-is-area",
            "train_x.shape[1]",
            "train_x.shape[1] * train_x.shape[2]",
            "`num_px` counts all the pixels of a picture. It should be the length of one side.",
        ),
        Mistake(
            "side-is-features",
            "train_x.shape[1]",
            "train_x[0].size",
            "`num_px` counts all the numbers in a picture. It should be the length of one side.",
        ),
        Mistake(
            "side-is-count",
            "train_x.shape[1]",
            "train_x.shape[0]",
            "`num_px` is the number of training pictures. Axis 0 chooses the picture; the rows "
            "and columns come after it.",
        ),
        Mistake(
            "test-count-from-train",
            "test_x.shape[0]",
            "train_x.shape[0]",
            "`m_test` is the size of the training set. Read it from the other argument.",
        ),
        Mistake(
            "counts-swapped",
            "return m_train, m_test",
            "return m_test, m_train",
            "The two counts have changed places. The training set's comes first.",
        ),
        Mistake(
            "counts-from-wrong-axis",
            ("train_x.shape[0]", "test_x.shape[0]"),
            ("train_x.shape[1]", "test_x.shape[1]"),
            "`m_train` and `m_test` are the side of a picture. These arrays are not flattened, "
            "so the pictures lie along the first axis, axis 0.",
        ),
        Mistake(
            "counts-every-number",
            ("train_x.shape[0]", "test_x.shape[0]"),
            ("train_x.size", "test_x.size"),
            "`m_train` and `m_test` count every number in the arrays, as `.size` does. You want "
            "the length of one axis, from `.shape`.",
        ),
        Mistake(
            "whole-shape",
            ("train_x.shape[0]", "test_x.shape[0]"),
            ("train_x.shape", "test_x.shape"),
            "`m_train` and `m_test` are whole shapes. Pick one number from each, with square "
            "brackets.",
        ),
        Mistake(
            "tuple-called",
            "train_x.shape[0]",
            "train_x.shape(0)",
            "A tuple is being called like a function. `.shape` is a tuple: pick from it with "
            "square brackets, not round ones.",
        ),
        Mistake(
            "sizes-of-the-lesson",
            ("train_x.shape[0]", "test_x.shape[0]", "train_x.shape[1]"),
            ("209", "50", "64"),
            "The answer is 209, 50 and 64 whatever is passed in. Read the sizes from the "
            "arguments `train_x` and `test_x`, so that any set of pictures works.",
        ),
    ],
    styles=[
        """
def dataset_shapes(a, b):
    return [len(a), len(b), len(a[0][0])]
""",
        """
def dataset_shapes(train_x, test_x):
    m_train, _, width, _ = np.shape(train_x)
    m_test = sum(1 for picture in test_x)
    print("sizes:", m_train, m_test, width)
    return np.int64(m_train), m_test, float(width)
""",
    ],
)


def flatten_images_cases(rng, master):
    for shape in [(4, 2, 2, 3), (1, 4, 2, 3), (rng.integers(5, 8), 2, 1, 3)]:
        yield (rng.integers(0, 256, shape, dtype=np.uint8),)


FLATTEN = "images.reshape(m, -1).T"

flatten_images = Exercise(
    "flatten_images",
    flatten_images_cases,
    example=(np.array([[[[11, 12, 13], [14, 15, 16]]], [[[21, 22, 23], [24, 25, 26]]]]),),
    returns="columns",
    arrays=True,
    hints=[
        "`reshape` fills rows, so it keeps the pictures apart only if each gets a row of its own. "
        "Take two steps.",
        r"The shapes go $(m, h, w, 3) \to (m,\ h \cdot w \cdot 3) \to (h \cdot w \cdot 3,\ m)$.",
        "Read $m$ from `.shape`. Use `.reshape` for the first arrow, with `-1` for the long side, "
        "and `.T` for the second.",
    ],
    mistakes=[
        Mistake(
            "pictures-scrambled",
            FLATTEN,
            "images.reshape(-1, m)",
            "The pictures are scrambled across the columns. `reshape` "
            "fills one row after another, so first give each picture a row of its own, then turn "
            "the rows into columns.",
        ),
        Mistake(
            "pictures-in-rows",
            FLATTEN,
            "images.reshape(m, -1)",
            "Each picture is a row, and it should be a column. One step is left: the transpose.",
        ),
        Mistake(
            "scrambled-and-in-rows",
            FLATTEN,
            "images.reshape(-1, m).T",
            "The two sizes in `reshape` are the wrong way round, which mixes the pictures up. "
            "Before the transpose, there should be one row for each picture.",
        ),
        Mistake(
            "scaled-too-soon",
            FLATTEN,
            f"{FLATTEN} / 255",
            "The values are divided by 255. Leave them as they are: the notebook scales them "
            "afterwards, and they would be scaled twice.",
        ),
        Mistake(
            "pixel-order-reversed",
            FLATTEN,
            "images.T.reshape(-1, m)",
            "Each column holds the right picture, but with its axes in reverse order: all the "
            "reds come first. Reshape before you transpose, in numpy's default order.",
        ),
        Mistake(
            "one-long-column",
            FLATTEN,
            "images.reshape(-1, 1)",
            "All the pictures are in one long column. Each needs a column of its own.",
        ),
        Mistake(
            "one-long-list",
            FLATTEN,
            "images.flatten().T",
            "All the pictures are run together along one axis, as `flatten` and `ravel` leave "
            "them. Use `reshape`, which can keep an axis for the pictures.",
        ),
        Mistake(
            "reshape-not-kept",
            f"columns = {FLATTEN}",
            "images.reshape(m, -1)\n    columns = images.T",
            "The array is transposed but still has four axes. `reshape` returns a new array and "
            "leaves the old one alone, so use what it returns.",
        ),
        Mistake(
            "colours-not-flattened",
            FLATTEN,
            "images.reshape(m, -1, 3).T",
            "The colours still have an axis of their own. All three go into the picture's "
            "column, so the result has just two axes.",
        ),
        Mistake(
            "picture-size-typed-in",
            "(m, -1)",
            "(m, 64 * 64 * 3)",
            "The size of the lesson's pictures is typed in. Read the sizes from `images.shape`, "
            "so that any pictures work.",
        ),
        Mistake(
            "pictures-taken-as-square",
            "(m, -1)",
            "(m, images.shape[1] ** 2 * 3)",
            "The height is used for the width as well. These pictures need not be square.",
        ),
        Mistake("notebook-global", "m = images.shape[0]", "m = train_images.shape[0]"),
    ],
    styles=[
        """
def flatten_images(images):
    m, height, width, colours = images.shape
    out = np.zeros((height * width * colours, m))
    for i in range(m):
        out[:, i] = [value for row in images[i] for pixel in row for value in pixel]
    return out
""",
        """
def flatten_images(pictures):
    return np.stack([picture.ravel() for picture in pictures], axis=1)
""",
        """
def flatten_images(images):
    return np.moveaxis(images, 0, -1).reshape(-1, len(images))
""",
    ],
)


def sigmoid_cases(rng, master):
    yield (float(rng.uniform(-3, -0.5)),)
    yield (rng.uniform(-4, 4, (2, 3)),)
    yield (np.array([[-25, -11, -7, -0.02, 0.02, 7, 11, 25]]) * rng.uniform(0.9, 1.1, 8),)
    yield (rng.permutation(np.arange(-3, 4))[:6].reshape(3, 1, 2),)


SIGMOID = "1 / (1 + np.exp(-z))"

sigmoid = Exercise(
    "sigmoid",
    sigmoid_cases,
    example=(np.array([-2.0, 0.0, 2.0]),),
    returns="s",
    arrays=True,
    hints=[
        "numpy's arithmetic works on every element at once, so write the formula as if `z` were "
        "one number.",
        r"In $\frac{1}{1 + e^{-z}}$ the whole sum lies under the line, so it needs brackets.",
        "`np.exp(t)` is $e^t$. Unlike `math.exp`, it takes arrays.",
    ],
    mistakes=[
        Mistake(
            "denominator-not-bracketed",
            SIGMOID,
            "1 / 1 + np.exp(-z)",
            "The denominator is not in brackets, so the result is 1 plus the exponential. Python "
            "divides before it adds.",
        ),
        Mistake(
            "sign-of-z",
            "-z",
            "z",
            "The sign of `z` is reversed, so the curve falls where it should rise. A large score "
            "should give nearly 1: look at the sign in the exponent.",
        ),
        Mistake(
            "one-number-only",
            f"s = {SIGMOID}",
            "import math\n    s = 1 / (1 + math.exp(-z))",
            "An array was given to something that takes one number only, such as `math.exp` or "
            "`float`. numpy's own functions, such as `np.exp`, work on every element.",
        ),
        Mistake(
            "if-on-an-array",
            SIGMOID,
            f"{SIGMOID} if z >= 0 else np.exp(z) / (1 + np.exp(z))",
            "A whole array is used as one condition, as in `if z > 0`. One formula serves for "
            "every `z`, so you need no `if`.",
        ),
        Mistake(
            "minus-in-denominator",
            "1 + np.exp",
            "1 - np.exp",
            "The denominator subtracts the exponential. It should add it, which keeps the result "
            "between 0 and 1.",
        ),
        Mistake(
            "minus-outside-exponent",
            "+ np.exp(-z)",
            "- np.exp(z)",
            "The minus sign is outside the exponential. It belongs to `z`, inside the brackets.",
        ),
        Mistake(
            "one-inside-exponent",
            SIGMOID,
            "1 / np.exp(1 - z)",
            "The 1 is added inside the exponential. Take the exponential first, then add 1.",
        ),
        Mistake(
            "one-left-out",
            SIGMOID,
            "1 / np.exp(-z)",
            "The result is just e to the power `z`, which can be far above 1. The denominator "
            "needs its `1 +`.",
        ),
        Mistake("no-return", "return s", "print(s)"),
        Mistake("constant-result", SIGMOID, "np.array([0.11920292, 0.5, 0.88079708])"),
    ],
    styles=[
        """
import math

def sigmoid(x):
    values = np.array(x, dtype=float)
    for index in np.ndindex(values.shape):
        values[index] = math.exp(values[index]) / (math.exp(values[index]) + 1)
    return values
""",
        """
def sigmoid(z):
    small = np.exp(-np.abs(z))
    return np.where(np.asarray(z) >= 0, 1, small) / (1 + small)
""",
        """
def sigmoid(z):
    return 0.5 + 0.5 * np.tanh(np.clip(z, -500, 500) / 2)
""",
    ],
)


def initialize_with_zeros_cases(rng, master):
    for dim in [1, rng.integers(4, 9), rng.integers(9, 30)]:
        yield (int(dim),)


ZEROS = "np.zeros((dim, 1))"

initialize_with_zeros = Exercise(
    "initialize_with_zeros",
    initialize_with_zeros_cases,
    example=(3,),
    returns=("w", "b"),
    floats=["w"],
    arrays=True,
    hints=[
        "There is one weight for each feature, and one bias for the whole neuron.",
        "A column is a matrix with `dim` rows and 1 column.",
        "`np.zeros` takes the shape as one tuple, so it has double brackets: `np.zeros((2, 5))` "
        "has 2 rows and 5 columns.",
    ],
    mistakes=[
        Mistake(
            "weights-one-axis",
            ZEROS,
            "np.zeros(dim)",
            "`w` has one axis, with shape (dim,). A column has two: give `np.zeros` the number "
            "of rows and the number of columns.",
        ),
        Mistake(
            "weights-in-a-row",
            ZEROS,
            "np.zeros((1, dim))",
            "`w` is a row, and it should be a column. A shape gives the number of rows first.",
        ),
        Mistake(
            "weights-square",
            ZEROS,
            "np.zeros((dim, dim))",
            "`w` is a square matrix. One neuron needs just one column of weights.",
        ),
        Mistake(
            "shape-not-a-tuple",
            ZEROS,
            "np.zeros(dim, 1)",
            "numpy took the 1 for a data type, because the shape was given as two arguments. "
            "Give it as one tuple, in brackets of its own.",
        ),
        Mistake(
            "np-float-removed",
            "b = 0.0",
            "b = np.float(0)",
            "`np.float` has been removed from numpy. Use Python's own `float`, or write the "
            "number with a decimal point.",
        ),
        Mistake(
            "weights-are-ones",
            "np.zeros",
            "np.ones",
            "`w` is full of ones. Start from zeros, so that every first score is 0.",
        ),
        Mistake(
            "bias-per-feature",
            "b = 0.0",
            f"b = {ZEROS}",
            "`b` has one entry for each feature. A neuron has a single bias: a plain number.",
        ),
        Mistake(
            "bias-is-one",
            "b = 0.0",
            "b = 1.0",
            "`b` starts at 1. Like the weights, it should start at zero.",
        ),
    ],
    styles=[
        """
def initialize_with_zeros(n):
    return np.array([[0.0] for _ in range(n)]), 0
""",
        """
def initialize_with_zeros(dim):
    return np.zeros(dim).reshape(-1, 1), np.zeros((1, 1))
""",
        """
def initialize_with_zeros(dim):
    return [np.full([dim, 1], 0.0), np.float64(0)]
""",
    ],
)


def propagate_cases(rng, master):
    # Scores stay within 5 of zero, so a cost with a small epsilon or clipping still agrees.
    for n, m, reach in [(3, 5, 2), (4, 1, 2), (2, 7, 5), (1, 4, 2)]:
        scores = away_from_zero(rng, 0.3, 2, m)
        scores[0] = away_from_zero(rng, 0.9 * reach, reach)
        yield *neuron_scoring(rng, n, scores), labels(rng, m)


FORWARD = "sigmoid(w.T @ X + b)"
LOSSES = "Y * np.log(A) + (1 - Y) * np.log(1 - A)"
COST = f"-np.sum({LOSSES}) / m"
DW, DB = "X @ dZ.T / m", "np.sum(dZ) / m"

propagate = Exercise(
    "propagate",
    propagate_cases,
    example=(
        np.array([[1.0], [-0.5]]),
        0.5,
        np.array([[1.0, 0.0, -1.0], [1.0, 2.0, 3.0]]),
        np.array([[1, 1, 0]]),
    ),
    returns=("grads", "cost"),
    arrays=True,
    hints=[
        "Take one formula at a time, and print the `.shape` of each result. In the example the "
        "scores are 1, -0.5 and -2, so `A` is about `[[0.73, 0.38, 0.12]]`.",
        r"$w^T X$ is $(1, n)$ times $(n, m)$, and $X (A - Y)^T$ is $(n, m)$ times $(m, 1)$: both "
        r"are matrix products. In the cost, $Y$ and $\log A$ are both $(1, m)$: multiply them "
        "element by element, and sum once, around both terms.",
        "You need `.T`, `@`, `*`, `np.log` and `np.sum`. The cost, `dw` and `db` are each divided "
        "by `m` once.",
    ],
    mistakes=[
        Mistake(
            "no-sigmoid",
            FORWARD,
            "w.T @ X + b",
            "`A` holds the raw scores, which are not probabilities. Pass them through `sigmoid`.",
        ),
        Mistake(
            "bias-left-out",
            FORWARD,
            "sigmoid(w.T @ X)",
            "The bias is missing from the scores. Add `b` before the sigmoid.",
        ),
        Mistake(
            "bias-outside-sigmoid",
            FORWARD,
            "sigmoid(w.T @ X) + b",
            "The bias is added after the sigmoid, so `A` can leave the range 0 to 1. It is part "
            "of the score, inside the brackets.",
        ),
        Mistake(
            "bias-subtracted",
            "X + b",
            "X - b",
            "The bias is subtracted from the scores. It should be added.",
        ),
        Mistake(
            "bias-added-to-features",
            FORWARD,
            "sigmoid(w.T @ (X + b))",
            "The bias is added to the features, before the product with the weights. Close the "
            "product first, then add `b`.",
        ),
        Mistake(
            "scores-elementwise",
            "w.T @ X",
            "w * X",
            "The weights and features are multiplied element by element and never added up, so "
            "`A` has a row for each feature. The scores need a matrix product, with `@`.",
        ),
        *(
            Mistake(
                "weights-not-transposed",
                "w.T @ X",
                product,
                "`w` is not transposed. It is a column, and only a row can multiply `X` from the "
                "left.",
            )
            for product in ("w @ X", "np.dot(w, X)")
        ),
        *(
            Mistake(
                "errors-not-transposed",
                "X @ dZ.T",
                product,
                "The errors are not transposed in `dw`. They are a row, and `X` needs a column "
                "of m numbers on its right.",
            )
            for product in ("X @ dZ", "np.dot(X, dZ)")
        ),
        Mistake(
            "cost-sign",
            "-np.sum(Y",
            "np.sum(Y",
            "The cost has the wrong sign. The logarithm of a probability is negative, so the "
            "formula starts with a minus.",
        ),
        Mistake(
            "cost-not-averaged",
            COST,
            f"-np.sum({LOSSES})",
            "The cost is m times too large. It is the average of the losses, not their total.",
        ),
        Mistake(
            "cost-averaged-twice",
            "-np.sum(Y",
            "-np.mean(Y",
            "The cost is divided by m twice. Remember that `np.mean` already divides by m.",
        ),
        Mistake(
            "cost-times-m",
            COST,
            f"-np.sum({LOSSES}) * m",
            "The cost is multiplied by m where it should be divided by m.",
        ),
        Mistake(
            "cost-one-term-averaged",
            COST,
            "-np.sum(Y * np.log(A)) / m - np.sum((1 - Y) * np.log(1 - A))",
            "Only the first term of the cost is divided by m. Put brackets around both terms.",
        ),
        Mistake(
            "cost-one-term-averaged",
            COST,
            "-np.sum(Y * np.log(A) + (1 - Y) * np.log(1 - A) / m)",
            "Only the second term of the cost is divided by m. Put brackets around both terms.",
        ),
        Mistake(
            "cost-factor-on-one-term",
            COST,
            "-1 / m * np.sum(Y * np.log(A)) + np.sum((1 - Y) * np.log(1 - A))",
            "The factor -1/m reaches only the first term of the cost. The sum and its factor "
            "cover both terms, so check where your brackets close.",
        ),
        Mistake(
            "cost-terms-subtracted",
            "+ (1 - Y)",
            "- (1 - Y)",
            "The second term of the cost, for the non-cats, has the wrong sign. Add the two "
            "terms, and let one minus sign cover both.",
        ),
        Mistake(
            "one-minus-log",
            "np.log(1 - A)",
            "(1 - np.log(A))",
            "The cost uses 1 - log(A) where it needs log(1 - A). Subtract first, to get the "
            "probability of a non-cat, then take the logarithm.",
        ),
        Mistake(
            "one-minus-y-not-bracketed",
            "(1 - Y) *",
            "1 - Y *",
            "`1 - Y` is not in brackets in the cost. Python multiplies before it subtracts.",
        ),
        Mistake(
            "cost-cats-only",
            LOSSES,
            "Y * np.log(A)",
            "The cost counts only the cats. Add the second term, for the examples with label 0.",
        ),
        Mistake(
            "cost-labels-swapped",
            LOSSES,
            "(1 - Y) * np.log(A) + Y * np.log(1 - A)",
            "The cost takes the probability of the wrong answer. `Y` goes with the logarithm of "
            "`A`, and `1 - Y` with the other.",
        ),
        Mistake(
            "cost-log-base-ten",
            ("np.log(A)", "np.log(1 - A)"),
            ("np.log10(A)", "np.log10(1 - A)"),
            "The cost uses logarithms to base 10. It needs the natural logarithm, `np.log`.",
        ),
        Mistake(
            "cost-not-summed",
            "-np.sum(Y",
            "-(Y",
            "The cost still has one entry for each example. Add them up into one number.",
        ),
        Mistake(
            "cost-is-the-error",
            COST,
            "np.sum(A - Y) / m",
            "The cost is the average of `A - Y`, which is the formula for `db`. The cost is the "
            "cross-entropy, with its two logarithms.",
        ),
        Mistake(
            "cost-is-the-error",
            COST,
            "A - Y",
            "The cost is `A - Y`, the row of errors, which belongs to the gradient. The cost is "
            "one number: the average cross-entropy.",
        ),
        Mistake(
            "cost-is-squared-error",
            COST,
            "np.sum((A - Y) ** 2) / m",
            "The cost is the squared error. This lesson uses the cross-entropy.",
        ),
        Mistake(
            "cost-broadcast",
            LOSSES,
            "Y * np.log(A).T + (1 - Y) * np.log(1 - A).T",
            "The cost pairs every label with every probability: a row times a column makes an "
            "m by m table. `Y` and `A` have the same shape, so multiply them with `*` and no "
            "transpose.",
        ),
        Mistake(
            "dw-not-averaged",
            DW,
            "X @ dZ.T",
            "`dw` is m times too large, where m is the number of examples. The cost is an "
            "average over the examples, so its gradient is one too.",
        ),
        Mistake(
            "db-not-averaged",
            DB,
            "np.sum(dZ)",
            "`db` is m times too large, where m is the number of examples. It is the average of "
            "the errors, not their total.",
        ),
        Mistake(
            "gradient-not-averaged",
            (DW, DB),
            ("X @ dZ.T", "np.sum(dZ)"),
            "`dw` and `db` are both m times too large. The cost is an average over the m "
            "examples, so its gradient is one too.",
        ),
        Mistake(
            "dw-averaged-twice",
            DW,
            f"{DW} / m",
            "`dw` is divided by m twice. Once is enough.",
        ),
        Mistake(
            "db-averaged-twice",
            DB,
            "np.mean(dZ) / m",
            "`db` is divided by m twice. Remember that `np.mean` already divides by m.",
        ),
        Mistake(
            "db-not-summed",
            DB,
            "dZ / m",
            "`db` still has one entry for each example. Add them up with `np.sum` (Python's own "
            "`sum` only adds the rows).",
        ),
        Mistake(
            "averaged-over-features",
            "m = X.shape[1]",
            "m = X.shape[0]",
            "The averages divide by the number of features. Examples are columns, so m is the "
            "length of axis 1 of `X`.",
        ),
        Mistake(
            "error-reversed",
            "dZ = A - Y",
            "dZ = Y - A",
            "`dw` and `db` have the wrong sign. The error is the probability minus the label, "
            "and the gradient has no minus in front.",
        ),
        Mistake(
            "error-through-sigmoid",
            "dZ = A - Y",
            "dZ = (A - Y) * A * (1 - A)",
            "The error is multiplied by the sigmoid's slope. With cross-entropy that factor has "
            "already cancelled, and the plain error is all that you need.",
        ),
        Mistake(
            "dw-one-axis",
            DW,
            f"({DW}).ravel()",
            "`dw` has only one axis. It must be a column like `w`, or the "
            "update will broadcast to a square. Do not squeeze it; if you sum along an axis, "
            "use `keepdims=True`.",
        ),
        Mistake(
            "dw-in-a-row",
            DW,
            "dZ @ X.T / m",
            "`dw` is a row, and it should be a column like `w`. Put `X` first in the product, "
            "and transpose the errors.",
        ),
        Mistake(
            "dw-elementwise",
            DW,
            "X * dZ / m",
            "`dw` has a column for each example, because `*` multiplies without adding up. The "
            "matrix product `@` also sums over the examples.",
        ),
        Mistake(
            "dw-one-number",
            DW,
            "np.sum(X @ dZ.T) / m",
            "`dw` is summed into one number. Each weight needs its own slope, and the matrix "
            "product has already summed over the examples.",
        ),
        Mistake(
            "empty-gradient",
            '{"dw": dw, "db": db}',
            "()",
            "The gradient is an empty tuple. Return the dictionary with `dw` and `db`, then the "
            "cost.",
        ),
        Mistake(
            "cost-returned-first",
            '{"dw": dw, "db": db}, cost',
            'cost, {"dw": dw, "db": db}',
            "The two results have changed places. Return the dictionary first, then the cost.",
        ),
        Mistake("notebook-global", "m = X.shape[1]", "m = train_set_x.shape[1]"),
    ],
    styles=[
        """
import math

def propagate(w, b, X, Y):
    n, m = X.shape
    dw, db, cost = np.zeros((n, 1)), 0.0, 0.0
    for i in range(m):
        score = float(np.squeeze(b)) + sum(w[j, 0] * X[j, i] for j in range(n))
        a = 1 / (1 + math.exp(-score))
        cost -= math.log(a if Y[0, i] == 1 else 1 - a) / m
        db += (a - Y[0, i]) / m
        for j in range(n):
            dw[j, 0] += (a - Y[0, i]) * X[j, i] / m
    return {"dw": dw, "db": db}, cost
""",
        """
EPSILON = 1e-7

def propagate(weights, bias, data, labels):
    p = sigmoid(z=np.dot(weights.T, data) + bias)
    total = np.dot(labels, np.log(p + EPSILON).T) + np.dot(1 - labels, np.log(1 - p + EPSILON).T)
    grads = {
        "db": np.mean(p - labels, axis=1, keepdims=True),
        "dw": np.mean(data * (p - labels), axis=1, keepdims=True),
        "A": p,
    }
    return grads, -total / labels.size
""",
        """
def cross_entropy(scores, Y):
    return np.mean(np.logaddexp(0, scores) - Y * scores)

def propagate(w, b, X, Y):
    scores = (w * X).sum(axis=0, keepdims=True) + b
    A = np.clip(sigmoid(scores), 1e-7, 1 - 1e-7)
    dA = (1 - Y) / (1 - A) - Y / A
    dZ = dA * A * (1 - A) / Y.size
    return dict(dw=(dZ @ X.T).T, db=dZ.sum(axis=1)), np.array(cross_entropy(scores, Y))
""",
    ],
)


def optimize_cases(rng, master):
    # Small rates: the descent is still under way at the last step, and the scores stay modest.
    for n, m, steps, rate in [(3, 5, 101, 0.024), (2, 7, 3, 0.3), (4, 1, 7, 0.1)]:
        w, b, X = neuron_scoring(rng, n, away_from_zero(rng, 0.3, 1.5, m))
        yield w, b, X, labels(rng, m), steps, rate * rng.uniform(0.8, 1.2)


STEP_W, STEP_B = 'w = w - learning_rate * grads["dw"]', 'b = b - learning_rate * grads["db"]'
PROPAGATE = "grads, cost = propagate(w, b, X, Y)"
LOOP = "for step in range(num_iterations):"

optimize = Exercise(
    "optimize",
    optimize_cases,
    example=(*propagate.example, 2, 0.1),
    returns=("params", "grads", "costs"),
    arrays=True,
    hints=[
        "Each time round the loop: find the slopes where you stand, then move both parameters a "
        "little against them.",
        r"$w \leftarrow w - \alpha \, dw$, and the same for $b$. The arrow is an assignment, and "
        r"$\alpha$ is `learning_rate`.",
        "`first, second = f(...)` unpacks two results. A dictionary is read by its key, as in "
        '`grads["dw"]`.',
    ],
    mistakes=[
        Mistake(
            "gradient-ascent",
            ("w = w -", "b = b -"),
            ("w = w +", "b = b +"),
            "The steps go uphill, so the cost grows. The gradient points towards a higher cost: "
            "subtract it.",
        ),
        Mistake(
            "bias-goes-uphill",
            "b = b -",
            "b = b +",
            "The bias steps uphill. Subtract its slope, as you do for the weights.",
        ),
        Mistake(
            "weights-go-uphill",
            "w = w -",
            "w = w +",
            "The weights step uphill. Subtract their slopes.",
        ),
        Mistake(
            "learning-rate-left-out",
            (STEP_W, STEP_B),
            ('w = w - grads["dw"]', 'b = b - grads["db"]'),
            "The learning rate is left out, so each step is the whole gradient. Multiply both "
            "slopes by `learning_rate`.",
        ),
        Mistake(
            "bias-without-learning-rate",
            STEP_B,
            'b = b - grads["db"]',
            "The update of `b` leaves out the learning rate. Both parameters need it.",
        ),
        Mistake(
            "update-not-kept",
            ("w = w -", "b = b -"),
            ("w -", "b -"),
            "`w` and `b` come back unchanged. Assign the new values to `w` and `b` themselves, "
            "so that the next step starts from them.",
        ),
        Mistake(
            "bias-not-updated",
            STEP_B,
            "pass",
            "`b` never changes. It is a parameter too, and takes its own step with `db`.",
        ),
        Mistake(
            "weights-not-updated",
            STEP_W,
            "pass",
            "`w` never changes. Assign its new value to `w` itself, at every step.",
        ),
        Mistake(
            "parameters-replaced-by-step",
            ("w = w -", "b = b -"),
            ("w = -", "b = -"),
            "The parameters are replaced by the step, so what was learned is thrown away. "
            "Subtract the step from the old value: `-=` does that, and `=-` does not.",
        ),
        Mistake(
            "step-averaged-again",
            ('grads["dw"]', 'grads["db"]'),
            ('grads["dw"] / X.shape[1]', 'grads["db"] / X.shape[1]'),
            "The steps are m times too small. `propagate` has already averaged the gradient, so "
            "do not divide by m again.",
        ),
        Mistake(
            "update-applied-twice",
            STEP_B,
            f"{STEP_B}\n        {STEP_W}\n        {STEP_B}",
            "Each step is twice as long as it should be. Apply the update once for each gradient.",
        ),
        Mistake(
            "gradient-computed-once",
            (PROPAGATE, LOOP),
            ("", f"{PROPAGATE}\n    {LOOP}"),
            "Every step uses the gradient of the starting point. Call `propagate` inside the "
            "loop, with the current `w` and `b`.",
        ),
        Mistake(
            "cost-after-update",
            STEP_B,
            f"{STEP_B}\n        cost = propagate(w, b, X, Y)[1]",
            "The recorded costs are from after the update. Keep the cost that came with the "
            "gradient: one call of `propagate` for each step is enough.",
        ),
        Mistake(
            "one-step-short",
            "range(num_iterations)",
            "range(num_iterations - 1)",
            "The loop takes one step too few. It should run `num_iterations` times.",
        ),
        Mistake(
            "one-step-too-many",
            "range(num_iterations)",
            "range(num_iterations + 1)",
            "The loop takes one step too many. It should run `num_iterations` times.",
        ),
        Mistake(
            "returns-inside-loop",
            '    return {"w"',
            '        return {"w"',
            "Only one step is taken. Check that `return` comes after the loop, not inside it.",
        ),
        Mistake(
            "costs-only-when-printing",
            "step % 100 == 0",
            "print_cost and step % 100 == 0",
            "`costs` is empty. Record every 100th cost whether or not `print_cost` is set.",
        ),
        Mistake(
            "costs-at-every-step",
            "step % 100 == 0",
            "True",
            "`costs` has an entry for every step. Keep only those of steps 0, 100, 200 and so on.",
        ),
        Mistake(
            "dw-not-taken-from-grads",
            'grads["dw"]',
            "dw",
            "There is no variable `dw` here: that name lives inside `propagate`. The slopes come "
            "back in a dictionary, under the keys `dw` and `db`.",
        ),
        Mistake("no-return", 'return {"w": w, "b": b}, grads, costs', "print(costs)"),
        Mistake("notebook-global", "propagate(w, b, X, Y)", "propagate(w, b, train_set_x, Y)"),
    ],
    styles=[
        """
def optimize(w, b, X, Y, num_iterations, learning_rate, print_cost=False):
    every_cost = []
    while len(every_cost) < num_iterations:
        gradient, cost = propagate(w=w, b=b, X=X, Y=Y)
        every_cost.append(cost)
        for j in range(len(w)):
            w[j] -= gradient["dw"][j] * learning_rate
        b -= gradient["db"] * learning_rate
    return {"b": b, "w": w}, gradient, every_cost[::100]
""",
        """
def optimize(weights, bias, data, labels, steps, alpha, verbose=False):
    costs = []
    for i in range(steps):
        p = 1 / (1 + np.exp(-np.dot(weights.T, data) - bias))
        if not i % 100:
            costs.append(-np.log(np.where(labels == 1, p, 1 - p)).mean(keepdims=True))
            print(i, costs[-1])
        dw = np.dot(data, (p - labels).T) / labels.size
        db = (p - labels).mean(axis=1)
        weights, bias = weights - alpha * dw, bias - alpha * db
    return {"w": weights, "b": bias, "steps": steps}, {"dw": dw, "db": db}, costs
""",
    ],
)


def predict_cases(rng, master):
    # Scores just either side of 0 pin the threshold; those around 0.5 expose a lost sigmoid.
    for n, scores in [
        (3, [-6, -1.5, -0.3, -0.003, 0.003, 0.45, 0.55, 6]),
        (2, [-2, -0.01, 0.01, 0.1, 1]),
        (5, [-1.5, -0.2, 0.2]),
        (4, [0.25]),
    ]:
        yield neuron_scoring(rng, n, rng.permutation(scores))


DECIDE = "(A > 0.5).astype(float)"

predict = Exercise(
    "predict",
    predict_cases,
    example=(np.array([[1.0], [-0.5]]), 0.5, np.array([[1.0, 0.0, 2.0], [1.0, 2.0, 3.0]])),
    returns="predictions",
    arrays=True,
    hints=[
        "Two steps: the probabilities, exactly as in `propagate`, then a yes or no for each.",
        r"$A = \sigma(w^T X + b)$ already has shape $(1, m)$. The answer is 1 where $A > 0.5$.",
        "`np.array([2, 7]) > 5` gives `[False, True]`, and `.astype(float)` turns such an array "
        "into zeros and ones.",
    ],
    mistakes=[
        Mistake(
            "probabilities-returned",
            DECIDE,
            "A",
            "These are the probabilities. Turn each into an answer, 0 or 1, by comparing it "
            "with 0.5.",
        ),
        Mistake(
            "answers-reversed",
            "A > 0.5",
            "A < 0.5",
            "Every answer is the opposite of the right one. A probability above 0.5 means a "
            "cat, which is 1.",
        ),
        Mistake(
            "score-compared-with-half",
            FORWARD,
            "w.T @ X + b",
            "The threshold is too high, as when the raw score is compared with 0.5. It is the "
            "probability, after the sigmoid, that must be above 0.5.",
        ),
        Mistake(
            "always-cat",
            "A > 0.5",
            "A > 0",
            "Every answer is 1. A probability is always above 0, so check that you apply the "
            "sigmoid once and compare with 0.5.",
        ),
        Mistake(
            "never-cat",
            DECIDE,
            "A.astype(int)",
            "Every answer is 0. Check that the ones are really stored, and that you compare "
            "with 0.5 before converting: `int` rounds every probability down.",
        ),
        Mistake(
            "bias-left-out",
            FORWARD,
            "sigmoid(w.T @ X)",
            "The bias is missing from the scores. Add `b` before the sigmoid.",
        ),
        Mistake(
            "answers-one-axis",
            DECIDE,
            f"{DECIDE}[0]",
            "The answers have one axis, with shape (m,). Keep them as a row of "
            "shape (1, m), like the labels.",
        ),
        Mistake(
            "answers-in-a-column",
            "w.T @ X",
            "X.T @ w",
            "The answers are in a column. They should be a row of shape (1, m), like the labels.",
        ),
        Mistake(
            "if-on-an-array",
            DECIDE,
            "np.ones(A.shape) if A > 0.5 else np.zeros(A.shape)",
            "A whole array is used as one condition, and `if` needs a single yes or no. The "
            "comparison by itself already gives an answer for every example.",
        ),
        Mistake(
            "only-first-example",
            f"predictions = {DECIDE}",
            "predictions = np.zeros(A.shape)\n"
            "    for i in range(len(A)):\n"
            "        predictions[0, i] = A[0, i] > 0.5",
            "Only the first example is decided, and the rest stay 0. `A` has one row and m "
            "columns, so a loop must run over all its columns.",
        ),
        Mistake("no-return", "return predictions", "print(predictions)"),
    ],
    styles=[
        """
def predict(w, b, X):
    answers = np.zeros((1, X.shape[1]), dtype=int)
    for i, column in enumerate(X.T):
        if sigmoid(np.dot(w[:, 0], column) + b) >= 0.5:
            answers[0, i] = 1
    return answers
""",
        """
def predict(weights, bias, data):
    return np.dot(weights.T, data) > -bias
""",
        """
def predict(w, b, X):
    return np.round(sigmoid(X.T.dot(w) + b)).T
""",
    ],
)


def model_case(rng, master, n, m_train, m_test, steps, rate, bias_decides=False):
    """Draw until no answer is a close call, and each set gets both answers and a wrong one."""
    while True:
        X_train, X_test = rng.normal(size=(n, m_train)), rng.normal(size=(n, m_test))
        Y_train = labels(rng, m_train)
        # Twins with opposite labels cannot both be answered rightly.
        X_train[:, Y_train.argmax()] = X_train[:, Y_train.argmin()]
        trained = master.optimize(np.zeros((n, 1)), 0.0, X_train, Y_train, steps, rate)[0]
        scores = [trained["w"].T @ X + trained["b"] for X in (X_train, X_test)]
        if bias_decides and not all((z * (z - trained["b"]) < 0).any() for z in scores):
            continue
        if all(np.abs(z).min() > 0.001 and z.min() < 0 < z.max() for z in scores):
            Y_test = (scores[1] > 0).astype(int)
            Y_test[0, 0] = 1 - Y_test[0, 0]
            return X_train, Y_train, X_test, Y_test, steps, rate


def model_cases(rng, master):
    yield model_case(rng, master, 3, 7, 5, 101, rng.uniform(0.03, 0.06))
    yield model_case(rng, master, 2, 5, 8, 7, rng.uniform(0.15, 0.3), bias_decides=True)
    yield model_case(rng, master, 5, 4, 3, 12, rng.uniform(0.07, 0.12))


SETTINGS = "num_iterations, learning_rate, print_cost)"
UNPACK = 'w, b = params["w"], params["b"]'

model = Exercise(
    "model",
    model_cases,
    example=(
        np.array([[1.0, 0.0, 2.0], [0.0, 2.0, 1.0]]),
        np.array([[1, 0, 1]]),
        np.array([[0.0, 3.0, 1.0, -1.0], [3.0, 1.0, 1.0, 0.0]]),
        np.array([[0, 1, 0, 0]]),
        10,
        0.2,
    ),
    arrays=True,
    hints=[
        "There is no new mathematics here. Call `initialize_with_zeros` once, `optimize` once "
        "and `predict` twice.",
        "The number of features, $n$, is the number of rows of `X_train`. Both predictions use "
        "the same trained $w$ and $b$.",
        "`optimize` returns three things: a dictionary with the keys `w` and `b`, the last "
        "gradient (not needed here) and the costs. Pass it this function's own arguments, not "
        "numbers or the notebook's variables.",
    ],
    mistakes=[
        Mistake(
            "hyperparameters-typed-in",
            SETTINGS,
            "2000, 0.5, print_cost)",
            "Training always takes 2000 steps at a rate of 0.5, whatever the caller asks for. "
            "Pass on the arguments `num_iterations` and `learning_rate`, not their defaults.",
        ),
        Mistake(
            "hyperparameters-typed-in",
            SETTINGS,
            "2000, 0.005, print_cost)",
            "Training always takes 2000 steps at a rate of 0.005, whatever the caller asks for. "
            "Pass on the arguments `num_iterations` and `learning_rate`.",
        ),
        Mistake(
            "learning-rate-typed-in",
            SETTINGS,
            "num_iterations, 0.5, print_cost)",
            "The learning rate is always 0.5. Pass on the argument `learning_rate`.",
        ),
        Mistake(
            "learning-rate-typed-in",
            SETTINGS,
            "num_iterations, 0.005, print_cost)",
            "The learning rate is always 0.005. Pass on the argument `learning_rate`.",
        ),
        Mistake(
            "steps-typed-in",
            SETTINGS,
            "2000, learning_rate, print_cost)",
            "Training always takes 2000 steps. Pass on the argument `num_iterations`.",
        ),
        Mistake(
            "hyperparameters-swapped",
            SETTINGS,
            "learning_rate, num_iterations, print_cost)",
            "A decimal number is used where a count is needed. Check the order in your call of "
            "`optimize`: the number of steps comes before the learning rate.",
        ),
        Mistake(
            "trained-on-test-set",
            "X_train, Y_train, num_iterations",
            "X_test, Y_test, num_iterations",
            "The neuron is trained on the test set. It must learn from the training set alone.",
        ),
        Mistake(
            "trained-on-both-sets",
            "X_train, Y_train, num_iterations",
            "np.hstack([X_train, X_test]), np.hstack([Y_train, Y_test]), num_iterations",
            "The test set is mixed into the training. It must stay unseen, or the test accuracy "
            "means nothing.",
        ),
        Mistake(
            "trained-parameters-dropped",
            UNPACK,
            "",
            "`w` and `b` are still the starting zeros. `optimize` returns the trained ones in a "
            "dictionary: take them out before you predict.",
        ),
        Mistake(
            "trained-bias-dropped",
            UNPACK,
            'w = params["w"]',
            "`b` is still the starting zero. Take the trained bias out of the dictionary too.",
        ),
        Mistake(
            "dictionary-unpacked",
            UNPACK,
            "w, b = params",
            "A string is used where an array is needed. Unpacking a dictionary gives its keys, "
            "so read each value by its key, in square brackets.",
        ),
        Mistake(
            "predictions-swapped",
            ("train = predict(w, b, X_train)", "test = predict(w, b, X_test)"),
            ("train = predict(w, b, X_test)", "test = predict(w, b, X_train)"),
            "The two predictions have changed places. Each is made from the set in its name.",
        ),
        Mistake(
            "test-answers-from-train",
            "predict(w, b, X_test)",
            "predict(w, b, X_train)",
            "`Y_prediction_test` holds the answers for the training set. Make it from `X_test`.",
        ),
        Mistake(
            "test-labels-as-answers",
            "predict(w, b, X_test)",
            "Y_test",
            "`Y_prediction_test` is a copy of the true labels. It should hold the neuron's own "
            "answers, from `predict`.",
        ),
        Mistake(
            "weights-per-example",
            "X_train.shape[0]",
            "X_train.shape[1]",
            "There is one weight for each example, and there should be one for each feature. "
            "Features are the rows of `X_train`.",
        ),
        Mistake(
            "weights-rows-times-columns",
            "X_train.shape[0]",
            "X_train.shape[0] * X_train.shape[1]",
            "There is one weight for every number in `X_train`, rows times columns. The pictures "
            "are already flat, so the number of features is just the number of rows.",
        ),
        Mistake(
            "notebook-global",
            "X_train, Y_train, num_iterations",
            "train_set_x, train_set_y, num_iterations",
        ),
    ],
    styles=[
        """
def model(X_train, Y_train, X_test, Y_test, num_iterations=2000, learning_rate=0.5,
          print_cost=False):
    start = initialize_with_zeros(dim=len(X_train))
    result, _, costs = optimize(*start, X=X_train, Y=Y_train, learning_rate=learning_rate,
                                num_iterations=num_iterations, print_cost=print_cost)
    for name, X, Y in [("train", X_train, Y_train), ("test", X_test, Y_test)]:
        result["Y_prediction_" + name] = predict(result["w"], result["b"], X)
        result[name + "_accuracy"] = np.mean(result["Y_prediction_" + name] == Y)
        print(name, result[name + "_accuracy"])
    return dict(result, costs=costs, learning_rate=learning_rate, num_iterations=num_iterations)
""",
        """
def model(x, y, x_new, y_new, steps=2000, alpha=0.5, verbose=False):
    w, b, costs = np.zeros((x.shape[0], 1)), np.zeros(1), []
    for i in range(steps):
        p = 1 / (1 + np.exp(-(np.dot(w.T, x) + b)))
        if i % 100 == 0:
            costs.append(-np.mean(np.log(np.where(y == 1, p, 1 - p))))
        w -= alpha * np.mean(x * (p - y), axis=1, keepdims=True)
        b -= alpha * np.mean(p - y)
    return {
        "w": w, "b": b, "costs": np.array(costs), "num_iterations": steps, "learning_rate": alpha,
        "Y_prediction_train": np.dot(w.T, x) + b > 0,
        "Y_prediction_test": np.dot(w.T, x_new) + b > 0,
    }
""",
    ],
)
