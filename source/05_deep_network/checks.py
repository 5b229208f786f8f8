"""Cases, hints and known mistakes for the lesson on deep networks."""

import numpy as np

from purrceptron.authoring import Exercise, Mistake
from purrceptron.cats.diagnoses import layer_where_it_starts

# A backward pass may guard its divisions with a small epsilon, which moves results this much.
GUARDED = 1e-5
NO_RETURN = Mistake("no-return", "return parameters", "pass")


def unequal_dims(rng, depth):
    """Sizes for `depth` layers and their input, no two alike."""
    return [*rng.permutation(range(2, 2 + depth)).tolist(), 1]


def examples(rng, n, m):
    """X, and a Y that holds both labels if it can."""
    return rng.normal(size=(n, m)), rng.permutation(np.arange(max(m, 2)) % 2)[np.newaxis, :m]


def is_calm(AL, caches, margin):
    """Is the sigmoid far from flat, and has each hidden layer ReLUs on and off, none on edge?"""
    return np.abs(AL - 0.5).max() < 0.47 and all(
        Z.min() < 0 < Z.max() and np.abs(Z).min() > margin for _, Z in caches[:-1]
    )


def is_live(grads):
    return all(np.abs(gradient).max() > 0.01 for gradient in grads.values())


def live_networks(rng, master):
    """X, Y and parameters at depths 2 to 5. With equal widths a wrong index raises no error."""
    for depth, m in [(2, 4), (3, 1), (4, 5), (5, 7)]:
        while True:
            dims = [3, 3, 3, 3, 1] if depth == 4 else unequal_dims(rng, depth)
            X, Y = examples(rng, dims[0], m)
            parameters = {}
            for layer in range(1, depth + 1):
                parameters[f"W{layer}"] = rng.normal(0, 0.8, (dims[layer], dims[layer - 1]))
                parameters[f"b{layer}"] = rng.normal(0, 0.5, (dims[layer], 1))
            AL, caches = master.L_model_forward(X, parameters)
            if is_calm(AL, caches, 0.01) and is_live(master.L_model_backward(AL, Y, caches)):
                yield X, Y, parameters
                break


def edge_networks(rng):
    """X, Y and parameters with no hidden layer, and with ten layers, where "W10" < "W9"."""
    for depth in (1, 10):
        X, Y = examples(rng, 2, 2)
        parameters = {}
        for layer in range(1, depth + 1):
            units = 2 if layer < depth else 1
            # Close to copying its input, so that the signal neither dies nor grows.
            parameters[f"W{layer}"] = np.eye(units, 2) + rng.uniform(-0.08, 0.08, (units, 2))
            parameters[f"b{layer}"] = rng.uniform(0, 0.1, (units, 1))
        yield np.tanh(X), Y, parameters


def trains_calmly(master, X, Y, dims, rate, steps):
    """Does every layer learn, with no step so near a kink that rounding could change the path?"""
    parameters = master.initialize_parameters_deep(dims)
    for step in range(steps):
        AL, caches = master.L_model_forward(X, parameters)
        if not is_calm(AL, caches, 1e-5):
            return False
        grads = master.L_model_backward(AL, Y, caches)
        if step == 0 and not is_live(grads):
            return False
        parameters = master.update_parameters(parameters, grads, rate)
    return True


def training_run(rng, master, depth, rate, steps, width=None):
    """X, Y and layer sizes on which `steps` steps at `rate` go calmly."""
    while True:
        sizes = [width] * depth if width else rng.permutation([3, 4, 5, 6, 7])[:depth].tolist()
        X, Y = examples(rng, sizes[0], 8)
        if trains_calmly(master, X, Y, [*sizes, 1], rate, steps):
            return X, Y, [*sizes, 1]


def initialize_cases(rng, master):
    yield (unequal_dims(rng, 2),)
    yield ([*unequal_dims(rng, 3)[:-1], int(rng.integers(5, 8))],)
    yield ([int(rng.integers(2, 5))] * 5,)
    yield (unequal_dims(rng, 5),)
    yield (unequal_dims(rng, 1),)
    yield ([2] * 10 + [1],)


initialize_parameters_deep = Exercise(
    "initialize_parameters_deep",
    initialize_cases,
    example=([4, 2, 1],),
    returns="parameters",
    arrays=True,
    hints=[
        "Entry 0 of `layer_dims` is the input, which has no parameters. Every later entry is a "
        "layer, and needs its own size and the size just before it.",
        r"For $l = 1, \dots, L$: $W^{[l]}$ has shape $(n^{[l]}, n^{[l-1]})$ and is divided by "
        r"$\sqrt{n^{[l-1]}}$; $b^{[l]}$ has shape $(n^{[l]}, 1)$.",
        "`range(1, n)` counts from 1 to n − 1. `rng.randn` takes the rows and the columns as two "
        "arguments, `np.zeros` takes them as one tuple, and `np.sqrt` gives a square root.",
    ],
    mistakes=[
        Mistake(
            "small-constant-scale",
            "/ np.sqrt(fan_in)",
            "* 0.01",
            "The weights are multiplied by 0.01, as in the two-layer network. In a deep one that "
            "makes the signal vanish: each layer needs a scale that depends on its fan-in.",
        ),
        Mistake(
            "both-scales",
            "/ np.sqrt(fan_in)",
            "/ np.sqrt(fan_in) * 0.01",
            "The weights are 100 times too small. The division by the root of the fan-in replaces "
            "the factor 0.01; it does not come on top of it.",
        ),
        Mistake(
            "not-scaled",
            " / np.sqrt(fan_in)",
            "",
            "The weights are not scaled at all, so the signal would grow with every layer. The "
            "more inputs a unit has, the smaller its weights must be.",
        ),
        Mistake(
            "no-square-root",
            "np.sqrt(fan_in)",
            "fan_in",
            "The weights are divided by the fan-in itself, which makes them too small. A sum of n "
            "random terms grows only like the square root of n.",
        ),
        Mistake(
            "multiplied-by-root",
            "/ np.sqrt",
            "* np.sqrt",
            "The weights are multiplied by the root of the fan-in. More inputs call for smaller "
            "weights, not larger ones.",
        ),
        Mistake(
            "scaled-by-fan-out",
            "np.sqrt(fan_in)",
            "np.sqrt(units)",
            "The weights are scaled by the size of their own layer. The fan-in is the number of "
            "inputs to each unit: the size of the layer before.",
        ),
        Mistake(
            "scaled-by-input-size",
            "np.sqrt(fan_in)",
            "np.sqrt(layer_dims[0])",
            "Every layer is scaled by the size of the network's input. "
            "Each layer has a fan-in of its own.",
        ),
        Mistake(
            "he-scale",
            "/ np.sqrt(fan_in)",
            "* np.sqrt(2 / fan_in)",
            "The weights are √2 times too large: this is He's scale. It is a good one, but this "
            "exercise asks for the plain one, without the 2.",
        ),
        Mistake(
            "uniform-weights",
            "rng.randn(",
            "rng.rand(",
            "The weights are all positive, because `rand` draws evenly between 0 and 1. They "
            "should come from the bell curve around 0, whose function has one more letter.",
        ),
        Mistake(
            "weights-transposed",
            "randn(units, fan_in)",
            "randn(fan_in, units)",
            "The rows and columns of the weights are swapped. A layer's `W` has a row for each of "
            "its own units, and a column for each unit of the layer before.",
        ),
        Mistake(
            "flat-biases",
            "np.zeros((units, 1))",
            "np.zeros(units)",
            "The biases have one dimension. Each must be a column, of shape (units, 1), to be "
            "added to every example.",
        ),
        Mistake(
            "one-bias-per-layer",
            "np.zeros((units, 1))",
            "np.zeros((1, 1))",
            "Every layer has a single bias. Each of its units needs its own.",
        ),
        Mistake(
            "output-bias-fixed",
            "np.zeros((units, 1))",
            "np.zeros((units if layer < len(layer_dims) - 1 else 1, 1))",
            "The last bias always has shape (1, 1). The output layer may have several units, so "
            "take its size from `layer_dims` too.",
        ),
        Mistake(
            "biases-sized-by-fan-in",
            "np.zeros((units, 1))",
            "np.zeros((fan_in, 1))",
            "The biases are sized by the layer before. A bias belongs to a unit, so `b` has as "
            "many rows as the `W` of the same layer.",
        ),
        Mistake(
            "last-layer-missing",
            "len(layer_dims))",
            "len(layer_dims) - 1)",
            "The output layer has no parameters: the loop ends one layer early. `range` already "
            "stops before its second argument.",
        ),
        Mistake(
            "keys-from-zero",
            ('f"W{layer}"', 'f"b{layer}"'),
            ('f"W{layer - 1}"', 'f"b{layer - 1}"'),
            "The keys are numbered from 0. Layer 0 is the input, so the first are `W1` and `b1`.",
        ),
        Mistake(
            "f-string-without-f",
            ('f"W{layer}"', 'f"b{layer}"'),
            ('"W{layer}"', '"b{layer}"'),
            "The keys hold no layer numbers. Python fills in braces only when an `f` stands "
            "before the opening quote.",
        ),
        Mistake(
            "generator-restarted",
            "rng.randn(",
            "np.random.RandomState(1).randn(",
            "The random numbers start again in every layer. Make the "
            "generator once, before the loop, and keep drawing from it.",
        ),
        Mistake(
            "other-seed",
            "RandomState(1)",
            "RandomState(3)",
            "The weights come from seed 3. Keep the given seed, 1, so that your numbers can be "
            "compared with ours.",
        ),
        Mistake(
            "return-inside-loop",
            "    return parameters",
            "        return parameters",
            "Only layer 1 has parameters. If `return` is indented as part of the loop, the "
            "function ends in the first round.",
        ),
        NO_RETURN,
    ],
    styles=[
        """
def initialize_parameters_deep(dims):
    np.random.seed(1)
    out = {}
    for i, (before, after) in enumerate(zip(dims, dims[1:]), start=1):
        out["W" + str(i)] = np.random.randn(after, before) * before**-0.5
        out["b" + str(i)] = np.zeros((after, 1))
    return out
""",
        """
import math

def initialize_parameters_deep(layer_dims):
    rng = np.random.RandomState(1)
    parameters = {}
    for k in range(len(layer_dims) - 1):
        W = np.empty((layer_dims[k + 1], layer_dims[k]))
        for row in range(W.shape[0]):
            for column in range(W.shape[1]):
                W[row, column] = rng.normal(0, 1 / math.sqrt(W.shape[1]))
        parameters["W%d" % (k + 1)] = W
        parameters["b%d" % (k + 1)] = np.array([[0]] * len(W))
    return parameters
""",
    ],
)

# The network that the lesson works through by hand.
TINY_X = np.array([[2.0], [1.0]])
TINY = {
    "W1": np.array([[1.0, -1.0], [-1.0, 0.0]]),
    "b1": np.array([[1.0], [0.0]]),
    "W2": np.array([[2.0, 1.0]]),
    "b2": np.array([[-1.0]]),
    "W3": np.array([[0.5]]),
    "b3": np.array([[-1.5]]),
}


def forward_cases(rng, master):
    for X, _, parameters in [*live_networks(rng, master), *edge_networks(rng)]:
        yield X, parameters


OUTPUT_WEIGHTS = 'parameters[f"W{L}"], parameters[f"b{L}"]'

L_model_forward = Exercise(
    "L_model_forward",
    forward_cases,
    example=(TINY_X, TINY),
    returns=("AL", "caches"),
    arrays=True,
    hints=[
        "Think of `A` as a baton. Each round of the loop looks up one layer's parameters, hands "
        "`A` to that layer, and replaces it with what comes out. The output layer does the same "
        "once more, after the loop.",
        r"$A^{[l]} = \text{relu}(W^{[l]} A^{[l-1]} + b^{[l]})$ for $l = 1, \dots, L - 1$. Then "
        r"$A^{[L]} = \sigma(W^{[L]} A^{[L-1]} + b^{[L]})$.",
        "`range(1, L)` stops at L − 1. `linear_activation_forward` returns two things, the "
        "activations and the cache, and a list's `append` method adds one item to its end.",
    ],
    mistakes=[
        Mistake(
            "output-fixed-to-layer-3",
            OUTPUT_WEIGHTS,
            'parameters["W3"], parameters["b3"]',
            "The output layer always uses `W3` and `b3`, which is right only for three layers. "
            "Build its keys from `L`.",
        ),
        Mistake(
            "output-fixed-to-layer-2",
            OUTPUT_WEIGHTS,
            'parameters["W2"], parameters["b2"]',
            "The output layer always uses `W2` and `b2`, which is right only for two layers. "
            "Build its keys from `L`.",
        ),
        Mistake(
            "loop-variable-reused",
            OUTPUT_WEIGHTS,
            'parameters[f"W{layer}"], parameters[f"b{layer}"]',
            "The output layer uses the last hidden layer's parameters again. After a loop, its "
            "variables keep their last values, and the last layer in the loop was L − 1.",
        ),
        Mistake(
            "input-fed-to-every-layer",
            '(A, W, b, "relu")',
            '(X, W, b, "relu")',
            "Every hidden layer is given `X`. Only layer 1 sees the input; each later one takes "
            "the activations of the layer before.",
        ),
        Mistake(
            "input-fed-to-output",
            '(A, W, b, "sigmoid")',
            '(X, W, b, "sigmoid")',
            "The output layer is given `X`, so the hidden layers' work is lost. It needs the "
            "activations of the last hidden layer.",
        ),
        Mistake(
            "output-skips-a-layer",
            ('A, cache = linear_activation_forward(A, W, b, "relu")', '(A, W, b, "sigmoid")'),
            (
                'A_prev = A; A, cache = linear_activation_forward(A_prev, W, b, "relu")',
                '(A_prev, W, b, "sigmoid")',
            ),
            "The output layer is given what went into the last hidden layer. It needs what came "
            "out of it.",
        ),
        Mistake(
            "relu-on-output",
            '"sigmoid")',
            '"relu")',
            "The output layer uses a ReLU, so `AL` is no probability. The last layer needs the "
            "activation that stays between 0 and 1.",
        ),
        Mistake(
            "no-output-activation",
            "return AL, caches",
            "return cache[1], caches",
            "`AL` is the output layer's `Z`: it has not been through the sigmoid.",
        ),
        Mistake(
            "sigmoid-in-hidden-layers",
            '"relu")',
            '"sigmoid")',
            "The hidden layers use the sigmoid. Only the output layer does; all others use a ReLU.",
        ),
        Mistake(
            "output-layer-run-twice",
            "range(1, L)",
            "range(1, L + 1)",
            "The loop runs over the output layer too, so that layer is applied twice. The hidden "
            "layers are 1 to L − 1.",
        ),
        Mistake(
            "loop-from-zero",
            "range(1, L)",
            "range(L)",
            "The code looks for `W0`, but layer 0 is the input and has no parameters. Count the "
            "layers from 1.",
        ),
        Mistake(
            "output-cache-missing",
            '"sigmoid")\n    caches.append(cache)',
            '"sigmoid")',
            "The output layer's cache is missing from `caches`. The backward pass starts from "
            "that one, so add it to the list too.",
        ),
        Mistake(
            "only-last-hidden-cache",
            '"relu")\n        caches.append(cache)',
            '"relu")\n    caches.append(cache)',
            "Of the hidden layers, only the last leaves a cache. Check the indentation: a cache "
            "must be stored in every round of the loop.",
        ),
        Mistake(
            "caches-spliced",
            ('"relu")\n        caches.append(cache)', '"sigmoid")\n    caches.append(cache)'),
            ('"relu")\n        caches += cache', '"sigmoid")\n    caches += cache'),
            "`caches` has two items per layer, because each cache was taken apart as it was added. "
            "`+=` and `extend` do that; `append` keeps it whole.",
        ),
        Mistake(
            "caches-in-reverse",
            "return AL, caches",
            "return AL, caches[::-1]",
            "The caches are in reverse order. Keep them as they were made, with layer 1 first.",
        ),
        Mistake("no-return", "return AL, caches", "pass"),
    ],
    styles=[
        """
def L_model_forward(inputs, network):
    depth = sum(name.startswith("W") for name in network)
    outputs, saved = [inputs], []
    for i in range(1, depth + 1):
        Z = np.dot(network["W" + str(i)], outputs[-1]) + network["b" + str(i)]
        saved.append([[outputs[-1], network["W" + str(i)], network["b" + str(i)]], Z])
        outputs.append(1 / (1 + np.exp(-Z)) if i == depth else Z * (Z > 0))
    return outputs[-1], tuple(saved)
""",
        """
def through(A, parameters, number, kind):
    W, b = parameters[f"W{number}"], parameters[f"b{number}"]
    return linear_activation_forward(A, W, b, activation=kind)

def L_model_forward(X, parameters):
    caches = [None] * (len(parameters) // 2)
    for i in range(len(caches) - 1):
        X, caches[i] = through(X, parameters, i + 1, "relu")
    X, caches[-1] = through(X, parameters, len(caches), "sigmoid")
    print("output", X.shape)
    return X, caches
""",
    ],
)


def backward_case(master, X, Y, parameters):
    AL, caches = master.L_model_forward(X, parameters)
    return AL, Y, caches


def backward_cases(rng, master):
    for network in [*live_networks(rng, master), *edge_networks(rng)]:
        yield backward_case(master, *network)


FIRST_GRADIENT = "-Y / AL + (1 - Y) / (1 - AL)"
HIDDEN_STEP = 'dA, dW, db = linear_activation_backward(dA, caches[layer - 1], "relu")'
HIDDEN_KEYS = 'grads[f"dW{layer}"], grads[f"db{layer}"]'

L_model_backward = Exercise(
    "L_model_backward",
    backward_cases,
    locate=layer_where_it_starts,
    example=lambda master: backward_case(master, TINY_X, np.array([[1]]), TINY),
    returns="grads",
    atol=GUARDED,
    arrays=True,
    hints=[
        "The baton is now `dA`. Each layer takes it along with its own cache, and gives back three "
        "things: the `dA` for the layer before, which replaces the baton, and a `dW` and a `db` "
        "to store under this layer's number.",
        r"Start from $dA^{[L]} = -\frac{Y}{A^{[L]}} + \frac{1 - Y}{1 - A^{[L]}}$. Layer $l$ turns "
        r"$dA^{[l]}$ into $dA^{[l-1]}$, $dW^{[l]}$ and $db^{[l]}$. Its cache is at index $l - 1$.",
        "`range(3, 0, -1)` gives 3, 2, 1, and so does `reversed(range(1, 4))`. Call "
        '`linear_activation_backward` once with `"sigmoid"`, then in the loop with `"relu"`.',
    ],
    mistakes=[
        Mistake(
            "gradient-never-moves",
            HIDDEN_STEP,
            HIDDEN_STEP.replace("dA, dW", "_, dW"),
            "Every hidden layer is given the same `dA`, the one that came out of the output layer. "
            "That is right for layer L − 1 only: each must pass a new `dA` to the one before.",
        ),
        Mistake(
            "dAL-reused",
            ("dA = -Y", "(dA, caches[layer - 1]"),
            ("dAL = dA = -Y", "(dAL, caches[layer - 1]"),
            "The hidden layers are given the gradient for `AL`, which is meant for the output "
            "layer alone. Each needs the `dA` that the layer after it returned.",
        ),
        Mistake(
            "sigmoid-slope-in-hidden-layers",
            '"relu")',
            '"sigmoid")',
            "The hidden layers are sent back through a sigmoid. They went forward through a ReLU, "
            "and the way back must match.",
        ),
        Mistake(
            "relu-slope-on-output",
            '"sigmoid")',
            '"relu")',
            "The output layer is sent back through a ReLU. It went forward through a sigmoid, and "
            "the way back must match.",
        ),
        Mistake(
            "relu-skipped",
            'linear_activation_backward(dA, caches[layer - 1], "relu")',
            "linear_backward(dA, caches[layer - 1][0])",
            "The gradient passes through the hidden layers as if they had no ReLU. A unit that "
            "was off on the way forward must block it on the way back.",
        ),
        Mistake(
            "caches-reversed-twice",
            "caches[layer - 1]",
            "caches[:-1][::-1][layer - 1]",
            "The hidden layers' caches are used first to last. If the loop counts down, leave the "
            "list as it is: reversing both cancels out.",
        ),
        Mistake(
            "hidden-layers-forwards",
            "range(L - 1, 0, -1)",
            "range(1, L)",
            "The hidden layers are visited from first to last. A layer needs the gradient from "
            "the one after it, so the loop must count down.",
        ),
        Mistake(
            "next-layers-cache",
            "caches[layer - 1]",
            "caches[layer]",
            "Each hidden layer is given the cache of the layer after it. Layers count from 1 and "
            "lists from 0, so layer 1's cache is `caches[0]`.",
        ),
        Mistake(
            "cache-past-the-end",
            "caches[L - 1]",
            "caches[L]",
            "An index is past the end of a list. Layers count from 1 and lists from 0, so with "
            "three layers the last cache is `caches[2]`.",
        ),
        Mistake(
            "first-layer-missing",
            "range(L - 1, 0, -1)",
            "range(L - 1, 1, -1)",
            "Layer 1 gets no gradients: the loop ends one layer early. `range` stops before its "
            "second argument, also when it counts down.",
        ),
        Mistake(
            "hidden-layers-missing",
            "range(L - 1, 0, -1)",
            "range(L - 1, 0)",
            "No hidden layer gets gradients. Check that the loop runs: a `range` from a larger "
            "number to a smaller is empty unless its step is negative.",
        ),
        Mistake(
            "hidden-keys-from-zero",
            HIDDEN_KEYS,
            HIDDEN_KEYS.replace("layer", "layer - 1"),
            "The hidden layers' gradients are stored under numbers that are one too low. The "
            "cache at index 0 gives `dW1` and `db1`.",
        ),
        Mistake(
            "first-gradient-negated",
            FIRST_GRADIENT,
            "Y / AL - (1 - Y) / (1 - AL)",
            "Every gradient has the opposite sign. Check the signs in the gradient for `AL`: for a "
            "cat it is negative, since a higher probability lowers the loss.",
        ),
        Mistake(
            "first-gradient-sign-slip",
            FIRST_GRADIENT,
            "-Y / AL - (1 - Y) / (1 - AL)",
            "The gradient for `AL` has the wrong sign where the label is 0. For a non-cat it is "
            "positive, since a higher probability raises the loss.",
        ),
        Mistake(
            "sigmoid-slope-twice",
            FIRST_GRADIENT,
            "AL - Y",
            "The sigmoid's slope is applied twice. `AL - Y` is already the output layer's `dZ`, "
            "but `linear_activation_backward` expects its `dA`.",
        ),
        Mistake(
            "averaged-twice",
            FIRST_GRADIENT,
            f"({FIRST_GRADIENT}) / Y.shape[1]",
            "The first gradient is divided by m. `linear_backward` already averages over the "
            "examples, so nothing here needs dividing by m.",
        ),
        Mistake("no-return", "return grads", "pass"),
    ],
    styles=[
        """
def L_model_backward(AL, Y, caches):
    m = Y.shape[1]
    grads = {}
    for i in range(m):
        delta = (AL - Y)[:, [i]]
        for k in reversed(range(len(caches))):
            (A_prev, W, _), _ = caches[k]
            for name, part in (("dW", delta @ A_prev[:, [i]].T), ("db", delta)):
                grads[name + str(k + 1)] = grads.get(name + str(k + 1), 0) + part / m
            if k:
                delta = W.T @ delta * (caches[k - 1][1][:, [i]] >= 0)
    return grads
""",
        """
TINY_NUMBER = 1e-7

def L_model_backward(output, truth, saved):
    n = len(saved)
    grads = {f"dA{n}": (1 - truth) / (1 - output + TINY_NUMBER) - truth / (output + TINY_NUMBER)}
    kind = "sigmoid"
    while saved:
        parts = linear_activation_backward(grads[f"dA{n}"], saved.pop(), activation=kind)
        grads.update(zip((f"dA{n - 1}", f"dW{n}", f"db{n}"), parts))
        n, kind = n - 1, "relu"
    return grads
""",
    ],
)


def slopes_of_a_cubic(numerical_gradient, x, epsilon):
    def f(point):
        assert np.shape(point) == x.shape, "`f` needs a whole array, in the shape of `x`."
        return float(np.sum(point**3) + np.sum(point) ** 2)

    return numerical_gradient(f, x.copy(), epsilon)


def numerical_cases(rng, master):
    # Only a large nudge tells the centred difference from its neighbours.
    for shape, epsilon in [((3,), 0.25), ((2, 3), 0.1), ((2, 1), 1e-4), ((1, 1), 0.4)]:
        yield rng.uniform(0.5, 2, shape) * rng.choice([-1, 1], shape), epsilon


DIFFERENCE = "(f(above) - f(below)) / (2 * epsilon)"

numerical_gradient = Exercise(
    "numerical_gradient",
    numerical_cases,
    probe=slopes_of_a_cubic,
    example=(np.array([1.0, 2.0]), 0.5),
    returns="gradient",
    arrays=True,
    hints=[
        "For each index, make two versions of `x` that differ from it in that entry alone, one a "
        "little higher and one a little lower. Give each, whole, to `f`.",
        r"The entry of the gradient is $\frac{f(x^{+}) - f(x^{-})}{2\varepsilon}$, where $x^{+}$ "
        r"has that entry raised by $\varepsilon$, and $x^{-}$ has it lowered by $\varepsilon$.",
        "`x.copy()` gives an array that you can change without changing `x`, and `array[index]` "
        "reads or sets one entry. Put brackets round both the top and the bottom of the fraction.",
    ],
    mistakes=[
        Mistake(
            "one-sided-difference",
            DIFFERENCE,
            "(f(above) - f(x)) / epsilon",
            "This is the one-sided difference, from `x` upwards. The centred one compares a point "
            "above `x` with a point below it.",
        ),
        Mistake(
            "one-sided-difference",
            DIFFERENCE,
            "(f(x) - f(below)) / epsilon",
            "This is a one-sided difference, from below up to `x`. The centred one compares a "
            "point above `x` with a point below it.",
        ),
        Mistake(
            "never-below",
            "below[index] -= epsilon",
            "pass",
            "The lower point is `x` itself, so the slopes are about half their size. If you nudge "
            "one array up and then down by `epsilon`, you are only back where you began.",
        ),
        Mistake(
            "distance-not-doubled",
            "(2 * epsilon)",
            "epsilon",
            "The slopes are twice too large. The two points are `epsilon` either side of `x`: how "
            "far apart does that make them?",
        ),
        Mistake(
            "denominator-not-bracketed",
            "(2 * epsilon)",
            "2 * epsilon",
            "The difference is multiplied by `epsilon`, not divided by it. Python reads "
            "`a / 2 * b` from left to right, so the denominator needs brackets.",
        ),
        Mistake(
            "numerator-not-bracketed",
            "(f(above) - f(below))",
            "f(above) - f(below)",
            "Only the second value of `f` is divided. Division comes before subtraction, so the "
            "difference needs brackets.",
        ),
        Mistake(
            "difference-reversed",
            "f(above) - f(below)",
            "f(below) - f(above)",
            "Every slope has the opposite sign. A slope is positive when `f` is larger at the "
            "higher point.",
        ),
        Mistake(
            "no-copy",
            "x.copy(), x.copy()",
            "x, x",
            "Every slope is 0. Either none is stored, or `f` sees the same numbers twice: `a = x` "
            "makes a second name for one array, not a second array.",
        ),
        Mistake(
            "all-entries-nudged",
            ("above[index] +=", "below[index] -="),
            ("above +=", "below -="),
            "All entries are nudged at once, so every slope comes out the same. Move one entry "
            "and hold the others still.",
        ),
        Mistake(
            "entry-not-restored",
            "gradient[index] = " + DIFFERENCE,
            "gradient[index] = " + DIFFERENCE + "; x = below",
            "Each entry stays lowered after its turn, so later slopes are measured at the wrong "
            "point. Put the entry back, or work on copies.",
        ),
        Mistake(
            "nudges-pile-up",
            ("np.zeros(x.shape)", "above, below = x.copy(), x.copy()"),
            ("np.zeros(x.shape); above, below = np.array(x), np.array(x)", "pass"),
            "The nudges pile up: each slope includes those of the entries before it. Start from "
            "fresh copies of `x` in every round of the loop.",
        ),
        Mistake(
            "half-nudges",
            ("+= epsilon", "-= epsilon", "(2 * epsilon)"),
            ("+= epsilon / 2", "-= epsilon / 2", "epsilon"),
            "The points are only half of `epsilon` from `x`. Go a whole `epsilon` each way.",
        ),
        Mistake(
            "epsilon-ignored",
            "np.zeros(x.shape)",
            "np.zeros(x.shape); epsilon = 1e-5",
            "The result does not depend on `epsilon`: these are the slopes for a tiny nudge, "
            "whatever is asked for. Use the argument, not a fixed number.",
        ),
        Mistake(
            "entry-passed-alone",
            "f(above) - f(below)",
            "f(above[index]) - f(below[index])",
            "`f` is not given an array in the shape of `x`. Only one entry changes, but `f` needs "
            "all of them.",
        ),
        Mistake("no-return", "return gradient", "pass"),
    ],
    styles=[
        """
def numerical_gradient(function, point, h=1e-5):
    slopes = []
    for i in range(point.size):
        kept = point.flat[i]
        point.flat[i] = kept + h
        high = function(point)
        point.flat[i] = kept - h
        low = function(point)
        point.flat[i] = kept
        slopes.append(0.5 * (high - low) / h)
    return np.reshape(slopes, point.shape)
""",
        """
def numerical_gradient(f, x, epsilon=1e-5):
    nudges = epsilon * np.eye(x.size).reshape(x.size, *x.shape)
    return np.array([f(x + d) - f(x - d) for d in nudges]).reshape(x.shape) / epsilon / 2
""",
    ],
)


def model_cases(rng, master):
    for depth, width, rate, steps, printing in [
        (2, None, 0.02, 101, False),
        (3, None, 0.05, 12, False),
        (4, 4, 0.2, 4, True),
        (5, None, 0.1, 7, False),
    ]:
        yield *training_run(rng, master, depth, rate, steps, width), rate, steps, printing


SMALL_X = np.array([[1.0, -1.0, 2.0, -0.5], [-0.5, -2.0, 1.0, -1.0]])
SMALL_Y = np.array([[1, 0, 1, 0]])
START = "initialize_parameters_deep(layers_dims)"
UPDATE = "parameters = update_parameters(parameters, grads, learning_rate)"

L_layer_model = Exercise(
    "L_layer_model",
    model_cases,
    example=(SMALL_X, SMALL_Y, [2, 2, 1], 0.5, 3),
    returns=("parameters", "costs"),
    atol=GUARDED,
    arrays=True,
    hints=[
        "There is no new mathematics here. Each line calls one function that you already have, "
        "and hands its result to a later line.",
        r"One step goes $X \to A^{[L]} \to J$, then back from $A^{[L]}$ and $Y$ to the gradients, "
        r"and ends with $W^{[l]} \leftarrow W^{[l]} - \alpha \, dW^{[l]}$ and the same for "
        r"$b^{[l]}$.",
        "You need Exercises 1, 2 and 3, `compute_cost` and `update_parameters`. Pass on this "
        "function's own arguments, not numbers or variables from other cells.",
    ],
    mistakes=[
        Mistake(
            "two-layer-initialiser",
            START,
            "initialize_parameters(*layers_dims)",
            "The parameters come from the two-layer initialiser, which takes just three sizes "
            "and scales by 0.01. Use the one that you wrote in this lesson.",
        ),
        Mistake(
            "two-layer-initialiser",
            START,
            "initialize_parameters(layers_dims[0], layers_dims[1], layers_dims[-1])",
            "The network always has two layers, with weights scaled by 0.01. Use the initialiser "
            "that you wrote in this lesson, and give it all of `layers_dims`.",
        ),
        Mistake(
            "restarted-every-step",
            "AL, caches = L",
            f"parameters = {START}; AL, caches = L",
            "The result is that of a single step, however many are asked for. Initialise once, "
            "before the loop, and let each step go on from the one before.",
        ),
        Mistake(
            "never-updated",
            UPDATE,
            "pass",
            "The parameters are still at their starting values. Each step must end by updating "
            "them, and keep the result under the name `parameters`.",
        ),
        Mistake(
            "default-learning-rate",
            "grads, learning_rate)",
            "grads, 0.0075)",
            "The learning rate is always 0.0075. Pass on the `learning_rate` argument.",
        ),
        Mistake(
            "gradient-ascent",
            "grads, learning_rate)",
            "grads, -learning_rate)",
            "Each step goes uphill. `update_parameters` does the subtracting itself, so give it "
            "the learning rate and the gradients as they are.",
        ),
        Mistake(
            "updated-once-per-layer",
            UPDATE,
            f"for _ in caches: {UPDATE}",
            "Each step is applied once for every layer. One call of `update_parameters` already "
            "moves all of the layers.",
        ),
        Mistake(
            "one-step-too-many",
            "range(num_iterations)",
            "range(num_iterations + 1)",
            "The loop takes one step too many. Steps count from 0, so the last one is number "
            "`num_iterations` − 1.",
        ),
        Mistake(
            "cost-after-update",
            UPDATE,
            UPDATE + "; cost = compute_cost(L_model_forward(X, parameters)[0], Y)",
            "The costs are measured after the update. Each should be the cost of the forward "
            "pass with which its step begins.",
        ),
        Mistake(
            "costs-only-when-printing",
            "if step % 100 == 0:",
            "if print_cost and step % 100 == 0:",
            "Costs are recorded only when `print_cost` is true. Record them either way.",
        ),
        Mistake(
            "cost-at-every-step",
            "if step % 100 == 0:",
            "if True:",
            "A cost is recorded at every step. `costs` should hold those of steps 0, 100, 200 and "
            "so on.",
        ),
        Mistake(
            "last-cost-added",
            "if step % 100 == 0:",
            "if step % 100 == 0 or step == num_iterations - 1:",
            "The last step's cost is recorded too. Keep to steps 0, 100, 200 and so on, so that "
            "the learning curve is evenly spaced.",
        ),
        Mistake(
            "costs-not-returned",
            "return parameters, costs",
            "return parameters",
            "Only the parameters are returned. The learning curve needs `costs` too: return the "
            "pair.",
        ),
        Mistake(
            "return-inside-loop",
            "    return parameters, costs",
            "        return parameters, costs",
            "Training ends after one step. Check that `return` is not indented as part of the "
            "loop.",
        ),
        Mistake("notebook-global", "L_model_forward(X,", "L_model_forward(train_pixels,"),
        Mistake("no-return", "return parameters, costs", "pass"),
        Mistake(
            "biases-not-updated",
            "        parameters = update_parameters(",
            '        grads = {name: value * (name[1] != "b") for name, value in grads.items()}\n'
            "        parameters = update_parameters(",
            "The biases never change. They take a step whenever the weights do.",
        ),
        Mistake(
            "cost-recorded-twice",
            "cost = compute_cost(AL, Y)",
            "cost = compute_cost(AL, Y)\n        costs.append(cost)",
            "The cost is recorded at every step, and again at every hundredth. The given lines "
            "record it already.",
        ),
    ],
    styles=[
        """
def L_layer_model(X, Y, sizes, learning_rate=0.0075, num_iterations=3000, print_cost=False):
    net = initialize_parameters_deep(layer_dims=sizes)
    history = []
    while len(history) < num_iterations:
        output, saved = L_model_forward(X, net)
        likelihood = np.where(Y == 1, output, 1 - output)
        history.append(-np.log(likelihood + 1e-7).mean(keepdims=True))
        slopes = L_model_backward(output, Y, saved)
        for name in net:
            net[name] -= learning_rate * slopes["d" + name]
    return net, history[::100]
""",
        """
def L_layer_model(X, Y, layers_dims, learning_rate=0.0075, num_iterations=3000, print_cost=False):
    p = initialize_parameters_deep(layers_dims)
    costs = []
    for i in range(num_iterations):
        AL, caches = L_model_forward(X, parameters=p)
        if not i % 100:
            costs.append(compute_cost(AL=AL, Y=Y))
            print(i, costs[-1])
        dZ = (1 - Y) / (1 - AL + 1e-7) - Y / (AL + 1e-7)
        dZ, g = dZ * AL * (1 - AL), {}
        for k in range(len(caches), 0, -1):
            dA, g[f"dW{k}"], g[f"db{k}"] = linear_backward(dZ, caches[k - 1][0])
            if k > 1:
                dZ = relu_backward(dA, caches[k - 2][1])
        p = update_parameters(p, g, learning_rate=learning_rate)
    return [p, np.array(costs)]
""",
    ],
)


def fit_and_predict(DeepClassifier, settings, X, Y, X_new):
    classifier = DeepClassifier(*settings)
    DeepClassifier([2], 0.9, 1)  # a second object must leave the first alone
    classifier.fit(X[1:], Y)  # an earlier fit must leave no trace
    fitted = classifier.fit(X, Y)
    assert fitted is not None, "`fit` must return the object itself."
    return fitted.predict(X_new), classifier.parameters_, classifier.costs_


def classifier_cases(rng, master):
    # A sure answer, and a near miss, on each side of 0.5.
    bands = [(0, 0.45), (0.496, 0.499), (0.501, 0.504), (0.55, 1)]
    for depth, rate, steps in [(2, 0.15, 9), (3, 0.2, 6), (4, 0.25, 5)]:
        while True:
            X, Y, dims = training_run(rng, master, depth, rate, steps)
            parameters, _ = master.L_layer_model(X, Y, dims, rate, steps)
            candidates = rng.normal(size=(dims[0], 600))
            chances = master.L_model_forward(candidates, parameters)[0][0]
            found = [np.flatnonzero((low < chances) & (chances < high)) for low, high in bands]
            if all(map(len, found)):
                chosen = rng.permutation([each[0] for each in found])
                yield (dims[1:-1], rate, steps), X, Y, candidates[:, chosen]
                break


SIZES = "[X.shape[0], *self.hidden_sizes, 1]"
ANSWER = "(AL > 0.5).astype(int)"

DeepClassifier = Exercise(
    "DeepClassifier",
    classifier_cases,
    probe=fit_and_predict,
    example=(([2], 0.5, 3), SMALL_X, SMALL_Y, np.array([[2.0, -1.0, 1.5], [0.0, -2.0, 1.0]])),
    returns=("predictions", "parameters_", "costs_"),
    atol=GUARDED,
    arrays=True,
    hints=[
        "A method's ordinary variables vanish when it returns. Whatever a later method needs must "
        "be stored on `self`: the settings for `fit`, and the trained parameters for `predict`.",
        r"The full list of sizes is $[n^{[0]}, \text{the hidden sizes}, 1]$, where $n^{[0]}$ is "
        r"the number of rows of $X$. The prediction is 1 where $A^{[L]} > 0.5$.",
        "`+` joins lists into a new one: `[9] + [4, 3] + [1]` is `[9, 4, 3, 1]`. `fit` calls "
        "`L_layer_model`, and `predict` calls `L_model_forward`; both return pairs. "
        "`.astype(int)` turns true and false into 1 and 0.",
    ],
    mistakes=[
        Mistake(
            "setting-not-stored",
            "self.hidden_sizes = hidden_sizes",
            "hidden_sizes = hidden_sizes",
            "The object has no `hidden_sizes`. An argument of `__init__` is forgotten when the "
            "method ends, unless it is stored as an attribute of `self`.",
        ),
        Mistake(
            "self-left-out",
            "*self.hidden_sizes",
            "*hidden_sizes",
            "`hidden_sizes` is read without `self.` in front. One method cannot see the arguments "
            "of another, only what that one stored on the object.",
        ),
        Mistake(
            "settings-shared",
            "self.learning_rate = learning_rate",
            "DeepClassifier.learning_rate = learning_rate",
            "The classifier trains at the learning rate of another that was made after it. Store "
            "settings on `self`: what is stored on the class is shared by all of its objects.",
        ),
        Mistake(
            "sized-by-examples",
            "X.shape[0]",
            "X.shape[1]",
            "The input layer is sized by the number of examples. Examples are the columns of `X`; "
            "the features are its rows.",
        ),
        Mistake(
            "hidden-sizes-nested",
            "*self.hidden_sizes",
            "self.hidden_sizes",
            "A list stands where one layer's size should be, as in `[9, [4, 3], 1]`. Join the "
            "sizes into one flat list.",
        ),
        Mistake(
            "output-layer-missing",
            SIZES,
            "[X.shape[0], *self.hidden_sizes]",
            "The network has no output layer, so its last hidden layer gives the predictions. The "
            "list of sizes must end with 1.",
        ),
        Mistake(
            "hidden-sizes-changed",
            SIZES,
            "self.hidden_sizes; sizes.insert(0, X.shape[0]); sizes.append(1)",
            "The network gains layers each time that `fit` is called. `insert` and `append` change "
            "the stored list itself; build a new list.",
        ),
        Mistake(
            "default-learning-rate",
            "sizes, self.learning_rate,",
            "sizes, 0.0075,",
            "`fit` always trains at the rate 0.0075. Store the rate that `__init__` is given, and "
            "pass it on.",
        ),
        Mistake(
            "costs-not-unpacked",
            "self.parameters_, self.costs_ = L",
            "self.parameters_ = self.costs_ = L",
            "A tuple is used where the dictionary of parameters is needed. `L_layer_model` returns "
            "a pair: store its two parts separately.",
        ),
        Mistake(
            "underscore-missing",
            ("self.parameters_, self.costs_ =", "(X, self.parameters_)"),
            ("self.parameters, self.costs =", "(X, self.parameters)"),
            "The object has no `parameters_` after `fit`. Store the result on `self` under exactly "
            "that name, with the underscore at its end.",
        ),
        Mistake(
            "fit-returns-nothing",
            "return self\n",
            "pass\n",
            "`fit` returns nothing. It should return the object itself, so that calls can be "
            "chained.",
        ),
        Mistake(
            "probabilities-returned",
            ANSWER,
            "AL",
            "`predict` returns probabilities. Turn each into a decision, 0 or 1.",
        ),
        Mistake(
            "predictions-reversed",
            "AL > 0.5",
            "AL < 0.5",
            "Every prediction is the wrong way round. `AL` is the probability that the label is 1.",
        ),
        Mistake(
            "probabilities-truncated",
            ANSWER,
            "AL.astype(int)",
            "Every prediction is 0. Turning a probability straight into an integer rounds it "
            "down: compare it with 0.5 first.",
        ),
        Mistake(
            "threshold-at-zero",
            "AL > 0.5",
            "AL > 0",
            "Every prediction is 1. A probability is always above 0; the line between the two "
            "answers is at one half.",
        ),
        Mistake(
            "flat-predictions",
            ANSWER,
            ANSWER + "[0]",
            "The predictions have one dimension. Keep them as a row of shape (1, m), like `Y`.",
        ),
    ],
    styles=[
        """
class DeepClassifier:
    def __init__(self, hidden_sizes, learning_rate=0.0075, num_iterations=3000):
        self._hidden = list(hidden_sizes)
        self._options = {"learning_rate": learning_rate, "num_iterations": num_iterations}

    def fit(self, data, labels):
        result = L_layer_model(data, labels, [len(data)] + self._hidden + [1], **self._options)
        self.parameters_ = result[0]
        self.costs_ = np.array(result[1])
        return self

    def predict(self, data):
        answers = np.zeros((1, data.shape[1]))
        for i in range(data.shape[1]):
            if L_model_forward(data[:, [i]], self.parameters_)[0][0, 0] >= 0.5:
                answers[0, i] = 1
        return answers
""",
        """
import dataclasses

@dataclasses.dataclass
class DeepClassifier:
    widths: list
    rate: float = 0.0075
    steps: int = 3000

    def fit(self, X, Y):
        dims = (X.shape[0], *self.widths, Y.shape[0])
        self._run = L_layer_model(X, Y, dims, self.rate, self.steps, print_cost=True)
        return self

    @property
    def parameters_(self):
        return self._run[0]

    @property
    def costs_(self):
        return self._run[1]

    def predict(self, X):
        _, caches = L_model_forward(X, self.parameters_)
        return caches[-1][1] > 0
""",
    ],
)
