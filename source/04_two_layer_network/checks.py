"""Lesson 4's cases, hints, known mistakes and other right answers. Never released."""

import numpy as np

from purrceptron.authoring import Exercise, Mistake

# (inputs, neurons, examples). In the square layer a wrong transpose raises no error.
LAYERS = [(3, 2, 5), (4, 1, 3), (2, 5, 1), (3, 3, 4)]

# The small layer that the examples share: two inputs, three neurons and four examples.
INPUTS = np.array([[1.0, 0.0, -1.0, 2.0], [2.0, 1.0, 0.0, -1.0]])
WEIGHTS = np.array([[1.0, 0.0], [1.0, -1.0], [0.0, 2.0]])
BIASES = np.array([[0.5], [-0.5], [1.0]])
SLOPES = np.array([[1.0, 2.0, 0.0, -1.0], [4.0, 0.0, -2.0, 2.0], [0.0, 1.0, 1.0, 2.0]])


def both_signs(rng, shape, low=0.2, high=2.0):
    """Values that keep clear of zero, half of them negative."""
    signs = rng.permutation(np.resize([1, -1], np.prod(shape))).reshape(shape)
    return signs * rng.uniform(low, high, shape)


def labels(rng, m):
    return rng.permutation(np.arange(m) % 2).reshape(1, m)


def layer(rng, inputs, neurons, m):
    """A, W and b whose Z has both signs, and is neither near the kink nor saturated."""
    while True:
        A, W = both_signs(rng, (inputs, m)), both_signs(rng, (neurons, inputs), high=1.2)
        b = both_signs(rng, (neurons, 1), high=1.0)
        Z = W @ A + b
        if -5 < Z.min() < -0.3 and 0.3 < Z.max() < 5 and abs(Z).min() > 0.02:
            return A, W, b


# Exercise 1. The checker sees only the truth table, so each hint speaks of a table.


def truth_table(xnor_weights):
    """The network's answers to (0, 0), (0, 1), (1, 0) and (1, 1)."""
    network = xnor_weights()
    assert isinstance(network, dict), "Return a dictionary with the keys W1, b1, W2 and b2."
    signal = np.array([[0, 0, 1, 1], [0, 1, 0, 1]])
    for w, b in [("W1", "b1"), ("W2", "b2")]:
        assert w in network and b in network, f"The dictionary needs the keys {w} and {b}."
        weights, bias = np.atleast_2d(network[w], network[b])
        assert weights.shape[1] == len(signal), f"`{w}` needs one column per input of its layer."
        assert bias.shape == (len(weights), 1), f"`{b}` must be a column, with one row per neuron."
        signal = 0.5 + np.tanh((bias + weights.dot(signal)) / 2) / 2  # the sigmoid
    return (signal > 0.5).astype(int)


xnor_weights = Exercise(
    "xnor_weights",
    lambda rng, master: [()],
    probe=truth_table,
    returns="truth table",
    arrays=True,
    hints=[
        "XNOR is on in two cases: when both inputs are on, and when neither is. Give each case a "
        "hidden neuron, and let the output neuron combine the two.",
        "You have seen a neuron for *both* and a neuron for *at least one*. For *neither*, start "
        "from NOT $x_1$, and let $x_2$ switch it off too. Test your idea in `figures.gates`.",
        "Each row of `W1` holds one hidden neuron's two weights, and the same row of `b1` holds "
        "its bias. Keep every $z$ well away from 0, so that each output is nearly 0 or nearly 1.",
    ],
    mistakes=[
        Mistake(
            "xor-not-xnor",
            ("W2 = np.array([[20, 20]])", "[[-10]]"),
            ("W2 = np.array([[-20, -20]])", "[[10]]"),
            "Your network computes XOR, the exact opposite of XNOR: it is on when the inputs "
            "differ. Only the output neuron has to change. How did NOT turn its input round?",
        ),
        Mistake(
            "never-on",
            "[[-10]]",
            "[[-30]]",
            "Your network answers 0 to all four inputs: the output neuron's z never rises above "
            "zero. Work out the two hidden outputs for (1, 1). Does the output neuron wait for "
            "both to be on, when only one ever is?",
        ),
        Mistake(
            "always-on",
            "[[-30], [10]]",
            "[[-10], [10]]",
            "Your network answers 1 to all four inputs: the output neuron's z never falls below "
            "zero. Work through (0, 1) by hand. Check each bias, and remember that small weights "
            "leave a sigmoid near 0.5, neither on nor off.",
        ),
        Mistake(
            "neither-case-missing",
            "[[-30], [10]]",
            "[[-30], [-10]]",
            "Your network computes AND: it is right except at (0, 0), where it should be on. "
            "There the weights of layer 1 have no effect, so the biases alone must switch a "
            "neuron on.",
        ),
        Mistake(
            "both-case-missing",
            "[[-30], [10]]",
            "[[-50], [10]]",
            "Your network is on only at (0, 0), and misses (1, 1). Work out each hidden neuron's "
            "z for (1, 1): something has to tell that corner from (0, 1) and (1, 0).",
        ),
        Mistake(
            "one-mixed-corner-on",
            "[[20, 20], [-20, -20]]",
            "[[20, -20], [20, -20]]",
            "Your network treats (0, 1) and (1, 0) differently: it is off at the first and on at "
            "the second. Check that each row of `W1`, not each column, holds one neuron's weights.",
        ),
        Mistake(
            "b1-not-a-column",
            "[[-30], [10]]",
            "[-30, 10]",
            "`b1` is not a column with one row per hidden neuron. For the shape (2, 1), each "
            "bias needs a pair of square brackets of its own.",
        ),
    ],
    styles=[
        """
def xnor_weights():
    # The hidden neurons find the two unequal cases, and the output is on when neither is.
    return {"W1": [[9, -9], [-9, 9]], "b1": [[-5], [-5]], "W2": [[-8, -8]], "b2": [[4]]}
""",
        """
def xnor_weights():
    any_on, all_on = [6.0, 6.0, -3.0], [6.0, 6.0, -9.0]
    hidden = np.array([any_on, all_on])
    return dict(W1=hidden[:, :2], b1=hidden[:, 2:], W2=np.array([[-7.0, 7.0]]), b2=3.0)
""",
    ],
)


# Exercise 2


def initialize_cases(rng, master):
    yield int(rng.integers(5, 9)), int(rng.integers(2, 5)), 1
    yield int(rng.integers(4, 6)), int(rng.integers(6, 8)), int(rng.integers(2, 4))
    yield int(rng.integers(3, 7)), 1, 2


initialize_parameters = Exercise(
    "initialize_parameters",
    initialize_cases,
    example=(3, 2, 1),
    returns="parameters",
    arrays=True,
    hints=[
        "For each layer, ask how many neurons it has and how many inputs each of them reads. "
        "Those are the rows and the columns of its weights.",
        "Layer 1 has $n_h$ neurons, which read $n_x$ inputs. Layer 2 has $n_y$ neurons, which "
        "read the $n_h$ outputs of layer 1. Every neuron has one bias.",
        "`rng.randn(rows, columns)` takes two numbers, but `np.zeros((rows, columns))` takes one "
        "tuple.",
    ],
    mistakes=[
        Mistake(
            "uniform-not-normal",
            ("randn(n_h, n_x)", "randn(n_y, n_h)"),
            ("rand(n_h, n_x)", "rand(n_y, n_h)"),
            "The weights come from `rand`, which draws evenly between 0 and 1, so none is "
            "negative. The bell curve is `randn`, with an n.",
        ),
        Mistake(
            "weights-transposed",
            ("randn(n_h, n_x)", "randn(n_y, n_h)"),
            ("randn(n_x, n_h)", "randn(n_h, n_y)"),
            "The weights have their rows and columns swapped. A layer's matrix has one row per "
            "neuron and one column per input.",
        ),
        Mistake(
            "weights-not-scaled",
            ("n_x) * 0.01", "n_h) * 0.01"),
            ("n_x)", "n_h)"),
            "The weights are 100 times too large: the draws were not scaled down. Small weights "
            "start the sigmoid in its steep middle.",
        ),
        Mistake(
            "w2-not-scaled",
            "n_h) * 0.01",
            "n_h)",
            "`W2` is 100 times too large. Scale both layers in the same way.",
        ),
        Mistake(
            "weights-zero",
            ("rng.randn(n_h, n_x)", "rng.randn(n_y, n_h)"),
            ("np.zeros((n_h, n_x))", "np.zeros((n_y, n_h))"),
            "The weights are all zero, so the hidden neurons could never differ. Only the biases "
            "start at zero; draw the weights from `rng`.",
        ),
        Mistake(
            "b2-fixed-size",
            "np.zeros((n_y, 1))",
            "np.zeros((1, 1))",
            "`b2` always has shape (1, 1). That suits one output, but every output neuron needs "
            "a bias, and there are `n_y` of them.",
        ),
        Mistake(
            "biases-flat",
            ("np.zeros((n_h, 1))", "np.zeros((n_y, 1))"),
            ("np.zeros(n_h)", "np.zeros(n_y)"),
            "The biases are flat arrays, not columns. numpy would add a flat array along the "
            "examples, not down the neurons, so give each a second dimension of size 1.",
        ),
        Mistake(
            "biases-random",
            ("np.zeros((n_h, 1))", "np.zeros((n_y, 1))"),
            ("rng.randn(n_h, 1) * 0.01", "rng.randn(n_y, 1) * 0.01"),
            "The biases are random, and should be zeros. Drawing them also uses up the numbers "
            "that were meant for `W2`.",
        ),
        Mistake(
            "w2-drawn-first",
            ("    W2 = rng.randn(n_y, n_h) * 0.01\n", "    W1 = "),
            ("", "    W2 = rng.randn(n_y, n_h) * 0.01\n    W1 = "),
            "`W2` was drawn before `W1`. The network would still learn, but the generator hands "
            "out its numbers in order, so draw `W1` first to match the check.",
        ),
        Mistake(
            "generator-restarted",
            "rng.randn(n_y, n_h)",
            "np.random.RandomState(1).randn(n_y, n_h)",
            "`W2` repeats the first numbers of `W1`, because the generator was started afresh. "
            "Draw both from the one `rng`.",
        ),
    ],
    styles=[
        """
def initialize_parameters(n_x, n_h, n_y):
    np.random.seed(1)
    return {
        "W1": 0.01 * np.random.randn(n_h, n_x),
        "W2": 0.01 * np.random.randn(n_y, n_h),
        "b1": np.zeros(shape=(n_h, 1)),
        "b2": np.zeros(shape=(n_y, 1)),
    }
""",
        """
def initialize_parameters(*sizes):
    source, result = np.random.RandomState(1), {}
    for k in (1, 2):
        rows = [[source.normal() / 100 for _ in range(sizes[k - 1])] for _ in range(sizes[k])]
        result[f"W{k}"] = np.array(rows)
        result[f"b{k}"] = np.array([[0]] * sizes[k])
    return result
""",
    ],
)


# Exercise 3


def linear_cases(rng, master):
    for sizes in LAYERS:
        yield layer(rng, *sizes)


linear_forward = Exercise(
    "linear_forward",
    linear_cases,
    example=(INPUTS, WEIGHTS, BIASES),
    returns=("Z", "cache"),
    arrays=True,
    hints=[
        "Every row of `W` must meet every column of `A`. That is what a matrix product does.",
        "In $Z = W A + b$, (neurons, inputs) times (inputs, $m$) gives (neurons, $m$). Unlike in "
        "lesson 2, no transpose is needed: the weights are in rows already.",
        "The matrix product is `@`, or `np.dot`. A plain `+` broadcasts a column.",
    ],
    mistakes=[
        Mistake(
            "bias-left-out",
            "W @ A + b",
            "W @ A",
            "The bias is missing from `Z`. Each neuron adds its own to its weighted sum.",
        ),
        Mistake(
            "bias-subtracted",
            "W @ A + b",
            "W @ A - b",
            "The bias is subtracted from the weighted sum, and should be added.",
        ),
        Mistake(
            "elementwise-product",
            "W @ A",
            "W * A",
            "`W` and `A` are combined entry by entry, as `*` does. A weighted sum needs the "
            "matrix product.",
        ),
        Mistake(
            "w-transposed",
            "W @ A",
            "W.T @ A",
            "`W` is transposed, as `w` was in lesson 2. Here each neuron's weights are a row "
            "already, so `W` fits `A` as it stands.",
        ),
        Mistake(
            "product-reversed",
            "W @ A",
            "A @ W",
            "The factors of the matrix product are in the wrong order. The columns of the first "
            "must match the rows of the second, and `Z` needs one row per neuron.",
        ),
        Mistake(
            "cache-reordered",
            "return Z, (A, W, b)",
            "return Z, (W, A, b)",
            "The cache holds `W` before `A`. The backward pass unpacks it by position, so keep "
            "the order of the arguments.",
        ),
        Mistake(
            "bias-for-each-input",
            "@ A + b",
            "@ A + b * len(A)",
            "The bias is added once for each input. Add it once, after the sum.",
        ),
    ],
    styles=[
        """
def linear_forward(inputs, weights, bias):
    cache = [inputs, weights, bias]
    return np.add(weights.dot(inputs), bias), cache
""",
        """
def linear_forward(A, W, b):
    Z = np.zeros((len(W), A.shape[1]))
    for i in range(len(W)):
        for j in range(A.shape[1]):
            Z[i, j] = b[i, 0] + sum(W[i, k] * A[k, j] for k in range(len(A)))
    return Z, (A, W, b)
""",
    ],
)


# Exercise 4

ACTIVATED = [
    ((3, 2, 5), "sigmoid"),
    ((4, 2, 3), "relu"),
    ((2, 5, 1), "relu"),
    ((4, 1, 3), "sigmoid"),
    ((3, 3, 4), "relu"),
]


def activation_cases(rng, master):
    for sizes, activation in ACTIVATED:
        yield *layer(rng, *sizes), activation


linear_activation_forward = Exercise(
    "linear_activation_forward",
    activation_cases,
    example=(INPUTS, WEIGHTS, BIASES, "relu"),
    returns=("A", "cache"),
    arrays=True,
    hints=[
        "The linear step is the same for both activations, so do it first. Then choose.",
        "$A = g(Z)$, where $g$ is the ReLU or the sigmoid and $Z$ comes from `linear_forward`.",
        "Compare strings with `==` in an `if`. All three functions return pairs: unpack one with "
        "`first, second = ...`, and write `_` for a part that you don't need.",
    ],
    mistakes=[
        Mistake(
            "pair-not-unpacked",
            ("A, _ = relu", "A, _ = sigmoid"),
            ("A = relu", "A = sigmoid"),
            "`A` is a pair, not an array. `relu` and `sigmoid` return the activations and a "
            "cache, so unpack the two and keep the first.",
        ),
        Mistake(
            "activations-swapped",
            ('== "relu"', 'elif activation == "sigmoid"'),
            ('== "sigmoid"', 'elif activation == "relu"'),
            'The two activations are swapped: "relu" applies the sigmoid, and "sigmoid" the ReLU.',
        ),
        Mistake(
            "always-sigmoid",
            "= relu(Z)",
            "= sigmoid(Z)",
            'The sigmoid is applied even when `activation` is "relu". Check your condition, and '
            "what each branch calls.",
        ),
        Mistake(
            "always-relu",
            "= sigmoid(Z)",
            "= relu(Z)",
            'The ReLU is applied even when `activation` is "sigmoid". Check your condition, and '
            "what each branch calls.",
        ),
        Mistake(
            "activation-skipped",
            ("A, _ = relu", "A, _ = sigmoid"),
            ("_, A = relu", "_, A = sigmoid"),
            "`A` is just `Z`, with no activation applied. `relu` and `sigmoid` return the "
            "activations first and `Z` second.",
        ),
        Mistake(
            "input-activated",
            ("relu(Z)", "sigmoid(Z)"),
            ("relu(A_prev)", "sigmoid(A_prev)"),
            "The activation is applied to `A_prev`, the layer's input. It belongs on the result "
            "of the linear step.",
        ),
        Mistake(
            "a-cached-for-z",
            "(linear_cache, Z)",
            "(linear_cache, A)",
            "The cache holds `A` where `Z` belongs. The backward pass needs the values from "
            "before the activation, so take care not to overwrite them.",
        ),
    ],
    styles=[
        """
def linear_activation_forward(A_prev, W, b, activation):
    linear, kept = linear_forward(A=A_prev, W=W, b=b)
    out, also_kept = {"relu": relu, "sigmoid": sigmoid}[activation](linear)
    return out, (kept, also_kept)
""",
        """
import math


def linear_activation_forward(A_prev, W, b, activation):
    Z = np.dot(W, A_prev) + b
    A = np.empty(Z.shape)
    for place, z in np.ndenumerate(Z):
        A[place] = 1 / (1 + math.exp(-z)) if activation == "sigmoid" else max(z, 0)
    return A, ((A_prev, W, b), Z)
""",
    ],
)


# Exercise 5


def cost_cases(rng, master):
    for m in (int(rng.integers(5, 9)), 2):
        yield 0.5 + both_signs(rng, (1, m), 0.05, 0.45), labels(rng, m)
    yield rng.uniform(0.1, 0.4, (1, 1)), np.array([[0]])
    # Confident answers, right and wrong, show up a clip that is too wide.
    yield np.array([[0.005, 0.995, 0.9, 0.2]]) + rng.uniform(0, 0.001), np.array([[1, 0, 1, 1]])


compute_cost = Exercise(
    "compute_cost",
    cost_cases,
    example=(np.array([[0.9, 0.2, 0.6]]), np.array([[1, 0, 0]])),
    returns="cost",
    hints=[
        "First make a row with one loss for each example. Then average it.",
        "The loss is $-[\\,y \\log a + (1 - y) \\log(1 - a)\\,]$. The label switches one of the "
        "two terms off. The minus sign and the $1/m$ apply to both.",
        "`np.log` and `*` work entry by entry. Finish with `np.mean`, or with `np.sum` and a "
        "division by the number of columns.",
    ],
    mistakes=[
        Mistake(
            "cost-not-averaged",
            " / Y.shape[1]",
            "",
            "The cost is m times too large: the losses are added up but not averaged. If you do "
            "divide, check that m is the number of columns; `len(Y)` counts the rows, and is 1.",
        ),
        Mistake(
            "cost-averaged-twice",
            "np.sum(losses)",
            "np.mean(losses)",
            "The cost is divided by m twice. `np.mean` has the division built in.",
        ),
        Mistake(
            "one-term-averaged",
            ("Y * np.log(AL)", "np.sum(losses) / Y.shape[1]"),
            ("Y * np.log(AL) / Y.shape[1]", "np.sum(losses)"),
            "Only the term for label 1 is divided by m. Put brackets round both terms.",
        ),
        Mistake(
            "cost-sign",
            "losses = -(",
            "losses = (",
            "The cost has the wrong sign. The logarithm of a probability is negative, so the "
            "formula starts with a minus.",
        ),
        Mistake(
            "minus-on-one-term",
            "-(Y * np.log(AL)",
            "(-Y * np.log(AL)",
            "The minus sign reaches only the term for label 1, so examples with label 0 lower "
            "the cost. It applies to both terms.",
        ),
        Mistake(
            "one-minus-log",
            "np.log(1 - AL)",
            "(1 - np.log(AL))",
            "The second term has 1 − log(a) in place of log(1 − a). Subtract first, to get the "
            "probability of label 0, and then take the logarithm.",
        ),
        Mistake(
            "label-zero-ignored",
            " + (1 - Y) * np.log(1 - AL)",
            "",
            "Examples with label 0 add nothing to the cost. The formula has a second term for "
            "them.",
        ),
        Mistake(
            "cost-not-summed",
            "float(np.sum(losses) / Y.shape[1])",
            "losses / Y.shape[1]",
            "The cost is still a row, with one entry per example. Add them up into one number.",
        ),
        Mistake(
            "cost-broadcast",
            ("Y * np.log(AL)", "(1 - Y) *"),
            ("Y.T * np.log(AL)", "(1 - Y.T) *"),
            "Every label is paired with every probability: a column times a row makes an m × m "
            "table. `Y` and `AL` have the same shape, so `*` needs no transpose.",
        ),
        Mistake(
            "error-as-cost",
            "-(Y * np.log(AL) + (1 - Y) * np.log(1 - AL))",
            "AL - Y",
            "This is the mean of `AL - Y`, which belongs to the gradient. The cost is made of "
            "logarithms.",
        ),
        Mistake(
            "empty-tuple",
            "float(np.sum(losses) / Y.shape[1])",
            "()",
            "The cost is empty. In Python, a pair of brackets with nothing between them is an "
            "empty tuple, and not a number.",
        ),
        Mistake(
            "constant-result",
            ("-(Y * np.log(AL) + (1 - Y) * np.log(1 - AL))", "np.sum(losses) / Y.shape[1]"),
            ("0.414932", "losses"),
        ),
        Mistake(
            "log-base-ten",
            ("np.log(AL)", "np.log(1 - AL)"),
            ("np.log10(AL)", "np.log10(1 - AL)"),
            "The logarithms are to base 10. The cost uses the natural logarithm, `np.log`.",
        ),
        Mistake(
            "sigmoid-applied-again",
            "    losses = ",
            "    AL, _ = sigmoid(AL)\n    losses = ",
            "`AL` is passed through the sigmoid again. It holds probabilities already.",
        ),
    ],
    styles=[
        """
def compute_cost(AL, Y):
    tiny = 1e-7
    return -(np.log(AL + tiny) @ Y.T + np.log(1 - AL + tiny) @ (1 - Y).T) / Y.size
""",
        """
def compute_cost(AL, Y):
    safe = np.clip(AL, 1e-12, 1 - 1e-12)
    return -np.log(np.where(Y == 1, safe, 1 - safe)).mean()
""",
        """
from math import log


def compute_cost(probabilities, truths):
    total = 0
    for p, truth in zip(probabilities[0], truths[0]):
        total -= log(p) if truth else log(1 - p)
    return total / len(truths[0])
""",
    ],
)


# Exercises 6 and 7


def slope_cases(rng, master):
    for shape in [(2, int(rng.integers(4, 7))), (4, 1), (3, 3)]:
        yield both_signs(rng, shape), both_signs(rng, shape, high=4.0)
    # Close to both sides of the kink, and far from it, under both signs of dA.
    Z = np.array([[-0.002, 0.002, -6.0, 6.0, 0.5, -0.5]]) * rng.uniform(0.8, 1.2, (1, 6))
    yield np.array([[1, -1, -1, 1, 1, 1]]) * rng.uniform(0.5, 3, (1, 6)), Z


relu_backward = Exercise(
    "relu_backward",
    slope_cases,
    example=(
        np.array([[5.0, -2.0, 3.0], [4.0, 7.0, -6.0]]),
        np.array([[1.0, 2.0, -1.0], [-3.0, 0.5, -2.0]]),
    ),
    returns="dZ",
    arrays=True,
    hints=[
        "Where a neuron was off, a small change to its $z$ changes nothing, so no gradient gets "
        "through. `Z` decides where; `dA` supplies the values.",
        "$dz = da$ if $z > 0$, and otherwise $dz = 0$.",
        "Make a mask from `Z` and multiply by it with `*`. Or use `np.where(mask, this, that)`, "
        "which picks from `this` where the mask is true and from `that` elsewhere.",
    ],
    mistakes=[
        Mistake(
            "slope-only",
            "Z > 0, dA,",
            "Z > 0, 1.0,",
            "This is the ReLU's slope alone, with `dA` left out. The chain rule multiplies the "
            "slope by the gradient that arrives.",
        ),
        Mistake(
            "gate-on-da",
            "Z > 0",
            "dA > 0",
            "The gate looks at the sign of `dA`. It is `Z` that says whether the neuron was on, "
            "and a negative gradient passes through an active neuron too.",
        ),
        Mistake(
            "gate-reversed",
            "Z > 0",
            "Z <= 0",
            "The gate is the wrong way round: the gradient passes where `Z` is negative and stops "
            "where it is positive.",
        ),
        Mistake(
            "value-for-slope",
            "Z > 0, dA,",
            "Z > 0, dA * Z,",
            "`dA` is multiplied by the ReLU's value, not by its slope. Where `Z` is positive the "
            "slope is 1, however large `Z` is.",
        ),
        Mistake(
            "no-gate",
            "np.where(Z > 0, dA, 0.0)",
            "dA",
            "`dA` comes back unchanged. Where `Z` is negative the neuron was off, so the gradient "
            "there must be 0.",
        ),
        Mistake(
            "z-passed-through",
            "Z > 0, dA,",
            "Z > 0, Z,",
            "This is the forward ReLU of `Z`, with `dA` left out. `Z` only decides where the gate "
            "is open; what passes through it is `dA`.",
        ),
        Mistake(
            "if-on-array",
            "np.where(Z > 0, dA, 0.0)",
            "dA if Z > 0 else 0.0",
            "A whole array is used as one condition, as in an `if` or Python's `max`. Each entry "
            "needs its own decision: use the comparison as a mask, or `np.where`.",
        ),
    ],
    styles=[
        """
def relu_backward(dA, cache):
    dA[cache <= 0] = 0
    return dA
""",
        """
def relu_backward(dA, Z):
    return np.multiply(dA, Z >= 0)
""",
        """
def relu_backward(dA, cache):
    dZ = np.zeros(dA.shape)
    for i in range(dA.shape[0]):
        for j in range(dA.shape[1]):
            if cache[i][j] > 0:
                dZ[i][j] = dA[i][j]
    return dZ
""",
    ],
)

sigmoid_backward = Exercise(
    "sigmoid_backward",
    slope_cases,
    example=(np.array([[-2.0, 1.0, 1.0]]), np.array([[0.0, 2.0, -5.0]])),
    returns="dZ",
    arrays=True,
    hints=[
        "The slope is written in terms of the sigmoid's output, but the cache holds its input. "
        "So compute the output again first.",
        "With $S = \\sigma(Z)$, the chain rule gives $dZ = dA \\odot S \\odot (1 - S)$.",
        "The given `sigmoid` returns a pair, and you want its first part. $\\odot$ is `*`.",
    ],
    mistakes=[
        Mistake(
            "slope-only",
            "dA * A * (1 - A)",
            "A * (1 - A)",
            "This is the sigmoid's slope alone, with `dA` left out. The chain rule multiplies the "
            "slope by the gradient that arrives.",
        ),
        Mistake(
            "z-for-a",
            "A, _ = sigmoid(Z)",
            "A = Z",
            "The slope is computed from `Z` itself, as z(1 − z). The formula needs the sigmoid of "
            "`Z`, which is the first part of what `sigmoid` returns.",
        ),
        Mistake(
            "value-for-slope",
            " * (1 - A)",
            "",
            "`dA` is multiplied by the sigmoid's value, not by its slope. The slope has a second "
            "factor.",
        ),
        Mistake(
            "brackets-missing",
            "(1 - A)",
            "1 - A",
            "The brackets round the last factor are missing, so the sigmoid is subtracted from "
            "the whole product.",
        ),
        Mistake(
            "sigmoid-of-da",
            "sigmoid(Z)",
            "sigmoid(dA)",
            "The slope is taken at `dA`. It must be taken where the forward pass was, at `Z`.",
        ),
        Mistake(
            "one-minus-inside",
            "(1 - A)",
            "sigmoid(1 - Z)[0]",
            "The last factor is σ(1 − z), and should be 1 − σ(z). Apply the sigmoid first, and "
            "subtract afterwards.",
        ),
        Mistake(
            "pair-not-unpacked",
            "A, _ = sigmoid(Z)",
            "A = sigmoid(Z)",
            "The pair that `sigmoid` returns is used as if it were an array. Unpack it and keep "
            "the first part.",
        ),
    ],
    styles=[
        """
def sigmoid_backward(dA, cache):
    decay = np.exp(-cache)
    dA *= decay / (1 + decay) ** 2
    return dA
""",
        """
def sigmoid_backward(dA, cache):
    dZ = np.empty_like(dA)
    for place in np.ndindex(dA.shape):
        dZ[place] = dA[place] * sigmoid(cache[place])[0] * sigmoid(-cache[place])[0]
    return dZ
""",
    ],
)


# Exercise 8


def linear_backward_cases(rng, master):
    for sizes in LAYERS:
        Z, cache = master.linear_forward(*layer(rng, *sizes))
        yield both_signs(rng, Z.shape), cache


DA_PREV = "(dZ.T @ W).T"
DB = "np.sum(dZ, axis=1, keepdims=True) / m"

linear_backward = Exercise(
    "linear_backward",
    linear_backward_cases,
    example=(SLOPES, (INPUTS, WEIGHTS, BIASES)),
    returns=("dA_prev", "dW", "db"),
    arrays=True,
    hints=[
        "Each gradient has the shape of the thing that it is named after. Write down the shapes "
        "of `dZ`, `A_prev` and `W`, and see how they can fit together.",
        "For $dW$: (neurons, $m$) times ($m$, inputs). For $dA_{\\text{prev}}$: (inputs, neurons) "
        "times (neurons, $m$). Only $dW$ and $db$ are divided by $m$, the number of columns.",
        "You need `@`, `.T` and `.shape`. Like `max` above, `np.sum` takes `axis` and `keepdims`.",
    ],
    mistakes=[
        Mistake(
            "dw-not-averaged",
            "A_prev.T / m",
            "A_prev.T",
            "`dW` is m times too large. The cost is a mean over the examples, so its gradient is "
            "one too.",
        ),
        Mistake(
            "db-not-averaged",
            "True) / m",
            "True)",
            "`db` is m times too large: it is the sum over the examples, and should be their mean.",
        ),
        Mistake(
            "nothing-averaged",
            "m = A_prev.shape[1]",
            "m = 1",
            "`dW` and `db` are both m times too large. In this course the 1/m of the cost is "
            "applied here, to those two.",
        ),
        Mistake(
            "db-averaged-twice",
            "np.sum(",
            "np.mean(",
            "`db` is divided by m twice. `np.mean` has the division built in.",
        ),
        Mistake(
            "da-prev-averaged",
            DA_PREV,
            f"{DA_PREV} / m",
            "`dA_prev` is divided by m, and should not be. It keeps one column per example, and "
            "the layer before takes its own mean.",
        ),
        Mistake(
            "m-counts-inputs",
            "A_prev.shape[1]",
            "A_prev.shape[0]",
            "`dW` and `db` are divided by the number of inputs. m is the number of examples, and "
            "examples are columns.",
        ),
        Mistake(
            "m-counts-neurons",
            "A_prev.shape[1]",
            "len(dZ)",
            "`dW` and `db` are divided by the number of neurons. m is the number of examples, and "
            "examples are columns.",
        ),
        Mistake(
            "elementwise-product",
            "dZ @ A_prev.T",
            "dZ * A_prev.T",
            "`dW` is computed entry by entry, as `*` does. Adding up over the examples takes the "
            "matrix product.",
        ),
        Mistake(
            "db-flat",
            ", keepdims=True",
            "",
            "`db` is flat, and must be a column like `b`. Otherwise the update would broadcast "
            "`b` into a square. Ask the sum to keep its dimensions.",
        ),
        Mistake(
            "db-squeezed",
            DB,
            f"np.squeeze({DB})",
            "`db` has been squeezed, and must stay a column like `b`, of shape (neurons, 1).",
        ),
        Mistake(
            "db-over-all-neurons",
            "axis=1, keepdims=True",
            "",
            "`db` is summed over the neurons as well as the examples, which leaves one number. "
            "Each neuron has its own bias, so sum along each row only.",
        ),
        Mistake(
            "db-wrong-axis",
            "axis=1",
            "axis=0",
            "`db` is summed down the columns, over the neurons. It should be summed along the "
            "rows, over the examples.",
        ),
        Mistake(
            "db-not-summed",
            DB,
            "dZ / m",
            "`db` still has one column per example. Add the columns up into one.",
        ),
        Mistake(
            "dw-for-w",
            DA_PREV,
            "dW.T @ dZ",
            "`dA_prev` is computed from `dW`, where `W` belongs. The gradient goes back along the "
            "same weights that carried the input forward.",
        ),
        Mistake(
            "dw-transposed",
            "dZ @ A_prev.T",
            "A_prev @ dZ.T",
            "`dW` is transposed. That order suited the column `w` of lesson 2, but `dW` needs one "
            "row per neuron, like `W`.",
        ),
        Mistake(
            "w-not-transposed",
            DA_PREV,
            "W @ dZ",
            "`W` is not transposed in `dA_prev`. Going back, the product runs from neurons to "
            "inputs, so its first factor needs one row per input.",
        ),
        Mistake(
            "a-prev-not-transposed",
            "dZ @ A_prev.T",
            "dZ @ A_prev",
            "`A_prev` is not transposed in `dW`. The product adds up over the examples, so m must "
            "be the dimension where the two factors meet.",
        ),
        Mistake(
            "gradients-reordered",
            "return dA_prev, dW, db",
            "return dW, db, dA_prev",
            "The three gradients are in the wrong order. `dA_prev` comes first.",
        ),
    ],
    styles=[
        """
def linear_backward(dZ, cache):
    share = 1.0 / dZ.shape[1]
    back = np.dot(cache[1].T, dZ)
    return [back, share * np.dot(dZ, cache[0].T), dZ.mean(axis=1).reshape(-1, 1)]
""",
        """
def linear_backward(dZ, cache):
    A_prev, W, b = cache
    dA_prev, dW, db = np.zeros(A_prev.shape), np.zeros(W.shape), np.zeros(b.shape)
    count = len(dZ[0])
    for j in range(count):
        for i in range(len(W)):
            db[i] += dZ[i, j] / count
            dW[i] += dZ[i, j] * A_prev[:, j] / count
            dA_prev[:, j] += dZ[i, j] * W[i]
    return dA_prev, dW, db
""",
    ],
)


# Exercise 9


def activation_backward_cases(rng, master):
    for sizes, activation in ACTIVATED:
        A, cache = master.linear_activation_forward(*layer(rng, *sizes), activation)
        yield both_signs(rng, A.shape), cache, activation


linear_activation_backward = Exercise(
    "linear_activation_backward",
    activation_backward_cases,
    example=lambda master: (
        SLOPES,
        master.linear_activation_forward(INPUTS, WEIGHTS, BIASES, "relu")[1],
        "relu",
    ),
    returns=("dA_prev", "dW", "db"),
    arrays=True,
    hints=[
        "Follow one layer of the diagram from right to left: two boxes, each with its own part "
        "of the cache.",
        "The activation's backward function turns $dA$ into $dZ$. The linear step's turns $dZ$ "
        "into the three results.",
        "Choose between `relu_backward` and `sigmoid_backward` with an `if`. Each returns one "
        "array, not a pair. `linear_backward` returns three.",
    ],
    mistakes=[
        Mistake(
            "activation-skipped",
            "linear_backward(dZ,",
            "linear_backward(dA,",
            "`dA` goes straight into the linear step, so the activation's slope is left out. "
            "`linear_backward` needs `dZ`.",
        ),
        Mistake(
            "always-sigmoid",
            "relu_backward(",
            "sigmoid_backward(",
            'The slope of the sigmoid is used even when `activation` is "relu". Check your '
            "condition, and what each branch calls.",
        ),
        Mistake(
            "always-relu",
            "sigmoid_backward(",
            "relu_backward(",
            'The slope of the ReLU is used even when `activation` is "sigmoid". Check your '
            "condition, and what each branch calls.",
        ),
        Mistake(
            "activations-swapped",
            ('== "relu"', 'elif activation == "sigmoid"'),
            ('== "sigmoid"', 'elif activation == "relu"'),
            "The two activations are swapped: each layer gets the slope of the other one.",
        ),
        Mistake(
            "arguments-swapped",
            ("relu_backward(dA, Z)", "sigmoid_backward(dA, Z)"),
            ("relu_backward(Z, dA)", "sigmoid_backward(Z, dA)"),
            "`dA` and `Z` have changed places in the activation's backward step. The gradient "
            "comes first, and the cache second.",
        ),
        Mistake(
            "forward-for-backward",
            ("relu_backward(dA, Z)", "sigmoid_backward(dA, Z)"),
            ("relu(dA)[0]", "sigmoid(dA)[0]"),
            "The forward activation is applied to `dA`. Going back needs the activation's slope, "
            "which your two backward functions supply.",
        ),
        Mistake(
            "whole-cache-passed",
            "(dZ, linear_cache)",
            "(dZ, cache)",
            "The layer's whole cache, which has two parts, is unpacked as if it had three. "
            "`linear_backward` needs only the linear part.",
        ),
        Mistake(
            "gradients-reordered",
            "dA_prev, dW, db = ",
            "dW, db, dA_prev = ",
            "The three gradients are under the wrong names. `linear_backward` returns "
            "`dA_prev` first.",
        ),
    ],
    styles=[
        """
def linear_activation_backward(dA, cache, activation):
    undo = sigmoid_backward if activation == "sigmoid" else relu_backward
    return linear_backward(dZ=undo(dA, cache=cache[1]), cache=cache[0])
""",
        """
def linear_activation_backward(dA, cache, activation):
    (inputs, weights, _), sums = cache
    for place, z in np.ndenumerate(sums):
        dA[place] *= (z > 0) if activation == "relu" else 0.25 / np.cosh(z / 2) ** 2
    dW = np.einsum("im,km->ik", dA, inputs) / dA.shape[1]
    return np.einsum("ik,im->km", weights, dA), dW, dA.mean(axis=1)[:, None]
""",
    ],
)


# Exercise 10


def update_cases(rng, master):
    for widths in [(3, 2, 1), (2, 2, 2, 2), (2, 3, 1, 2, 3, 1), (4, 2), (1,) * 11]:
        parameters, grads = {}, {}
        for number in range(1, len(widths)):
            for kind, columns in [("W", widths[number - 1]), ("b", 1)]:
                parameters[f"{kind}{number}"] = both_signs(rng, (widths[number], columns))
                grads[f"d{kind}{number}"] = both_signs(rng, (widths[number], columns))
        if len(widths) == 6:
            grads["dA1"] = both_signs(rng, (widths[1], 2))
        yield parameters, grads, rng.uniform(0.15, 0.45)


EACH_NAME = "for name in parameters:"
STEP = 'parameters[name] - learning_rate * grads["d" + name]'

update_parameters = Exercise(
    "update_parameters",
    update_cases,
    example=(
        {
            "W1": np.array([[1.0, 2.0]]),
            "b1": np.array([[0.0]]),
            "W2": np.array([[3.0]]),
            "b2": np.array([[1.0]]),
        },
        {
            "dW1": np.array([[1.0, -2.0]]),
            "db1": np.array([[4.0]]),
            "dW2": np.array([[-5.0]]),
            "db2": np.array([[3.0]]),
        },
        0.1,
    ),
    returns="parameters",
    arrays=True,
    hints=[
        "Weights and biases follow the same rule, so one loop can serve them all.",
        "The new value is the old value minus $\\alpha$ times the gradient. A gradient's key is "
        "its parameter's key with a `d` in front.",
        "A `for` loop over a dictionary visits its keys, and `+` joins strings. Store each result "
        "back in the dictionary, under its key.",
    ],
    mistakes=[
        Mistake(
            "ascent",
            "] - learning_rate",
            "] + learning_rate",
            "The step goes uphill. A gradient points the way in which the cost rises, so subtract "
            "it.",
        ),
        Mistake(
            "learning-rate-left-out",
            "learning_rate * ",
            "",
            "The whole gradient is subtracted, without the learning rate to scale it.",
        ),
        Mistake(
            "learning-rate-fixed",
            "learning_rate * ",
            "0.1 * ",
            "The learning rate is always 0.1, as in the example. Use the argument.",
        ),
        Mistake(
            "update-not-stored",
            "parameters[name] = ",
            "updated = ",
            "The parameters come back unchanged. Store each new value in the dictionary that you "
            "return: assigning it to a plain variable leaves the dictionary as it was.",
        ),
        Mistake(
            "old-value-dropped",
            STEP,
            '-learning_rate * grads["d" + name]',
            "Each parameter is replaced by its step. The step should be taken from the old value.",
        ),
        Mistake(
            "updated-once-per-layer",
            EACH_NAME,
            "for name in list(parameters) * (len(parameters) // 2):",
            "Every parameter is updated once for each layer of the network. Look for a loop "
            "inside a loop: each needs exactly one step.",
        ),
        Mistake(
            "two-layers-only",
            EACH_NAME,
            "for name in list(parameters)[:4]:",
            "Only the first two layers are updated. Let the dictionary tell you how many there "
            "are.",
        ),
        Mistake(
            "two-layers-by-name",
            EACH_NAME,
            'for name in ["W1", "b1", "W2", "b2"]:',
            "The update assumes exactly two layers. Let the dictionary tell you how many there "
            "are, in place of writing out its keys.",
        ),
        Mistake(
            "last-layer-skipped",
            EACH_NAME,
            "for name in list(parameters)[:-2]:",
            "The last layer is not updated. `range(1, L)` stops before `L`.",
        ),
        Mistake(
            "layers-counted-from-zero",
            EACH_NAME,
            'for name in [f"{p}{k}" for k in range(len(parameters) // 2) for p in "Wb"]:',
            "The loop asks for layer 0. `range` starts at 0, but the layers are numbered from 1.",
        ),
        Mistake(
            "biases-not-updated",
            EACH_NAME,
            "for name in list(parameters)[::2]:",
            "The weights are updated, but the biases are not. They learn by the same rule.",
        ),
        Mistake(
            "first-layer-only",
            EACH_NAME,
            "for name in list(parameters)[:2]:",
            "Only the first layer is updated. Check that the keys change as the loop goes round, "
            "and that the `return` is not inside it.",
        ),
        Mistake(
            "entries-counted-as-layers",
            EACH_NAME,
            'for name in [f"{p}{k + 1}" for k in range(len(parameters)) for p in "Wb"]:',
            "The loop runs past the last layer. The dictionary has two entries for each layer, so "
            "its length is not the number of layers.",
        ),
        Mistake(
            "returns-inside-loop",
            EACH_NAME,
            "for name in list(parameters)[:1]:",
            "Only `W1` is updated. Is the `return` indented, so that it ends the loop after one "
            "round?",
        ),
        Mistake("no-return", "    return parameters", ""),
    ],
    styles=[
        """
def update_parameters(parameters, grads, learning_rate):
    for k in range(len(parameters) // 2):
        parameters["W" + str(k + 1)] -= learning_rate * grads["dW" + str(k + 1)]
        parameters["b" + str(k + 1)] -= learning_rate * grads["db" + str(k + 1)]
    return parameters
""",
        """
def update_parameters(params, grads, learning_rate):
    return {key: old - grads[f"d{key}"] * learning_rate for key, old in params.items()}
""",
    ],
)


# Exercise 11


def trains_smoothly(master, X, Y, sizes, learning_rate, steps):
    """Whether training stays so far from the ReLU's kink that rounding can't change its path."""
    network = master.initialize_parameters(*sizes)
    W1, b1, W2, b2 = (network[name] for name in ["W1", "b1", "W2", "b2"])
    for _ in range(steps):
        Z1 = W1 @ X + b1
        A1 = np.maximum(Z1, 0)
        A2, Z2 = master.sigmoid(W2 @ A1 + b2)
        if abs(Z1).min() < 1e-4 * abs(Z1).max() or abs(Z2).max() > 5:
            return False
        dZ2 = (A2 - Y) * learning_rate / Y.size
        dZ1 = (W2.T @ dZ2) * (Z1 > 0)
        W1, b1 = W1 - dZ1 @ X.T, b1 - dZ1.sum(axis=1, keepdims=True)
        W2, b2 = W2 - dZ2 @ A1.T, b2 - dZ2.sum()
    return Z1.min() < 0 < Z1.max()


def model_cases(rng, master):
    for sizes, m, rates, steps, printing in [
        ((3, 2, 1), 5, (0.06, 0.12), 101, False),
        ((2, 4, 1), 7, (0.6, 0.9), 12, True),
        ((4, 3, 1), 1, (0.2, 0.4), 3, False),
    ]:
        while True:
            case = both_signs(rng, (sizes[0], m)), labels(rng, m), sizes, rng.uniform(*rates), steps
            if trains_smoothly(master, *case):
                break
        yield *case, printing


UPDATE = "parameters = update_parameters(parameters, grads, learning_rate)"
START = "parameters = initialize_parameters(n_x, n_h, n_y)"
READ = 'W1, b1, W2, b2 = (parameters[name] for name in ["W1", "b1", "W2", "b2"])'
DA2 = "-Y / A2 + (1 - Y) / (1 - A2)"

two_layer_model = Exercise(
    "two_layer_model",
    model_cases,
    example=(
        np.array([[1.0, 2.0, -1.0, -2.0], [1.0, -1.0, 2.0, -1.0]]),
        np.array([[1, 1, 0, 0]]),
        (2, 3, 1),
        0.1,
        101,
    ),
    returns=("parameters", "costs"),
    arrays=True,
    hints=[
        "Every line but one is a call to a function that you have written. Go along the top of "
        "the diagram, and then back along the bottom.",
        "Layer 1 reads $X$, and layer 2 reads $A_1$. Going back, layer 2 turns $dA_2$ into "
        "$dA_1$, $dW_2$ and $db_2$. Layer 1 turns $dA_1$ into $dA_0$ (not needed), $dW_1$ and "
        "$db_1$.",
        "Use `initialize_parameters`, `linear_activation_forward` twice, `compute_cost`, "
        "`linear_activation_backward` twice and `update_parameters`. Pass on this function's own "
        "arguments, and give each layer the same activation in both directions.",
    ],
    mistakes=[
        Mistake(
            "default-learning-rate",
            "grads, learning_rate)",
            "grads, 0.0075)",
            "Training always uses the learning rate 0.0075. Pass on the `learning_rate` that the "
            "function was given.",
        ),
        Mistake(
            "sizes-fixed",
            "initialize_parameters(n_x, n_h, n_y)",
            "initialize_parameters(12288, 7, 1)",
            "The network is always built for the cat pictures, with 12288 inputs. Take its sizes "
            "from `layers_dims`.",
        ),
        Mistake(
            "never-updated",
            UPDATE,
            "pass",
            "The parameters are still the starting ones. Call `update_parameters` inside the "
            "loop, and keep what it returns.",
        ),
        Mistake(
            "restarted-every-step",
            READ,
            f"{START}\n        {READ}",
            "The result is that of a single step, so every step begins from the starting "
            "parameters again. Initialise them once, before the loop.",
        ),
        Mistake(
            "stale-weights",
            (f"        {READ}\n", "    for step in"),
            ("", f"    {READ}\n    for step in"),
            "Every forward pass uses the starting weights, so the cost never changes. Read `W1`, "
            "`b1`, `W2` and `b2` from `parameters` again at each step.",
        ),
        Mistake(
            "da2-sign",
            DA2,
            "Y / A2 - (1 - Y) / (1 - A2)",
            "The network climbs the cost, as it does when `dA2` has the wrong sign. For label 1, "
            "a higher probability lowers the loss, so that slope is negative.",
        ),
        Mistake(
            "da2-second-term-sign",
            DA2,
            "-Y / A2 - (1 - Y) / (1 - A2)",
            "`dA2` has the wrong sign for examples with label 0, so every probability is pushed "
            "up. For those, a higher probability raises the loss.",
        ),
        Mistake(
            "da2-averaged",
            DA2,
            f"({DA2}) / Y.shape[1]",
            "The steps are m times too small. `linear_backward` divides by m already, so `dA2` "
            "should not.",
        ),
        Mistake(
            "dz2-for-da2",
            DA2,
            "A2 - Y",
            "`A2 - Y` is used as `dA2`, but it is `dZ2`: it has the sigmoid's slope in it "
            "already, and now gets it twice. Start from the slope of the loss alone.",
        ),
        Mistake(
            "sigmoid-hidden-layer",
            ('b1, "relu"', 'cache1, "relu"'),
            ('b1, "sigmoid"', 'cache1, "sigmoid"'),
            "The hidden layer uses the sigmoid. In this network only the output layer does, and "
            "the hidden layer uses the ReLU.",
        ),
        Mistake(
            "sigmoid-slope-in-hidden-layer",
            'cache1, "relu"',
            'cache1, "sigmoid"',
            "Layer 1 goes forward through a ReLU, but back through a sigmoid. Give it the same "
            "activation in both directions.",
        ),
        Mistake(
            "relu-slope-in-output-layer",
            'cache2, "sigmoid"',
            'cache2, "relu"',
            "Layer 2 goes forward through a sigmoid, but back through a ReLU. The backward pass "
            "meets the layers in reverse order.",
        ),
        Mistake(
            "da2-reused",
            "backward(dA1,",
            "backward(dA2,",
            "Layer 1 is given `dA2`, the gradient of the output. It needs the gradient that layer "
            "2 hands back.",
        ),
        Mistake(
            "cost-of-hidden-layer",
            "compute_cost(A2, Y)",
            "compute_cost(A1, Y)",
            "The cost is computed from `A1`, the hidden layer. The network's probabilities are "
            "the output of layer 2.",
        ),
        Mistake(
            "wrong-initialiser",
            START,
            f'{START}\n    parameters["W1"] *= 100 / np.sqrt(n_x)\n'
            '    parameters["W2"] *= 100 / np.sqrt(n_h)',
            "The starting weights are scaled by the size of each layer's input, as for a deep "
            "network. This model starts from `initialize_parameters`.",
        ),
        Mistake(
            "costs-only-when-printing",
            "if step % 100 == 0:",
            "if print_cost and step % 100 == 0:",
            "The costs are recorded only when `print_cost` is true. Record them always; only the "
            "printing is optional.",
        ),
        Mistake(
            "cost-every-step",
            "if step % 100 == 0:",
            "if True:",
            "The cost is recorded at every step. Keep only those of steps 0, 100, 200 and so on.",
        ),
        Mistake(
            "costs-not-returned",
            "return parameters, costs",
            "return parameters",
            "Only the parameters are returned. Return the list of costs with them, as a pair.",
        ),
        Mistake("notebook-global", "forward(X,", "forward(train_x,"),
        Mistake(
            "backward-activations-swapped",
            ('cache2, "sigmoid"', 'cache1, "relu"'),
            ('cache2, "relu"', 'cache1, "sigmoid"'),
            "On the way back, each layer is given the other's activation. The output layer comes "
            "first, with its sigmoid.",
        ),
    ],
    styles=[
        """
def two_layer_model(X, Y, layers_dims, learning_rate=0.0075, num_iterations=3000, print_cost=False):
    net, history = initialize_parameters(*layers_dims), []
    for i in range(num_iterations):
        hidden, low = linear_activation_forward(X, net["W1"], net["b1"], activation="relu")
        out, high = linear_activation_forward(hidden, net["W2"], net["b2"], activation="sigmoid")
        if not i % 100:
            history.append(np.array([[compute_cost(out, Y)]]))
        g = {}
        g["dA1"], g["dW2"], g["db2"] = linear_backward(out - Y, high[0])
        g["dA0"], g["dW1"], g["db1"] = linear_activation_backward(g["dA1"], low, "relu")
        net = update_parameters(net, g, learning_rate=learning_rate)
    return net, history
""",
        """
def two_layer_model(X, Y, layers_dims, learning_rate=0.0075, num_iterations=3000, print_cost=False):
    p, costs, tiny = initialize_parameters(*layers_dims), [], 1e-8
    for i in range(num_iterations):
        hidden = np.maximum(np.dot(p["W1"], X) + p["b1"], 0)
        out = 1 / (1 + np.exp(-np.dot(p["W2"], hidden) - p["b2"]))
        costs.append(-np.mean(Y * np.log(out + tiny) + (1 - Y) * np.log(1 - out + tiny)))
        top = ((1 - Y) / (1 - out + tiny) - Y / (out + tiny)) * out * (1 - out)
        low = np.dot(p["W2"].T, top) * (hidden > 0)
        for k, error, source in [("1", low, X), ("2", top, hidden)]:
            p["W" + k] -= learning_rate * np.dot(error, source.T) / X.shape[1]
            p["b" + k] -= learning_rate * error.mean(axis=1, keepdims=True)
    return p, np.array(costs[::100])
""",
    ],
)
