"""Cases, hints and known mistakes for the lesson on training at scale."""

import numpy as np

from purrceptron.authoring import Exercise, Mistake


def split_cases(rng, master):
    for n, m, n_train, n_validation in [(3, 9, 4, 2), (2, 8, 2, 5), (1, 6, 3, 1), (4, 7, 4, 1)]:
        yield rng.random((n, m)), n_train, n_validation


split_and_centre = Exercise(
    "split_and_centre",
    split_cases,
    example=(np.array([[0.2, 0.4, 0.9, 0.7, 0.1], [0.0, 0.3, 0.0, 0.1, 0.6]]), 3, 1),
    returns=("X_train", "X_validation", "X_test", "mean"),
    arrays=True,
    hints=[
        "Cut first. Then find each pixel's mean over the training pictures, and subtract that "
        "same column from all three sets.",
        "A pixel is a row, so its mean runs along the row. The test set starts where the "
        "validation set ends, after `n_train` + `n_validation` columns.",
        "`M[:, 2:5]` is columns 2, 3 and 4 of `M`. `np.mean` takes an `axis`, and with "
        "`keepdims=True` its result stays a column.",
    ],
    mistakes=[
        Mistake(
            "mean-of-all-sets",
            "X[:, :n_train].mean",
            "X.mean",
            "The mean is taken over all the pictures, so the validation and test sets leak into "
            "training. Take it over the training pictures alone.",
        ),
        Mistake(
            "own-means",
            ("test_start] - mean", "test_start:] - mean"),
            (
                "test_start] - X[:, n_train:test_start].mean(axis=1, keepdims=True)",
                "test_start:] - X[:, test_start:].mean(axis=1, keepdims=True)",
            ),
            "Each set is centred with its own mean. A picture must be treated alike whichever "
            "set it is in, so the training set's mean serves all three.",
        ),
        Mistake(
            "only-training-centred",
            ("test_start] - mean", "test_start:] - mean"),
            ("test_start]", "test_start:]"),
            "The validation and test sets are not centred. A network that learned from "
            "centred pictures needs every later picture centred too.",
        ),
        Mistake(
            "count-taken-for-position",
            "n_train + n_validation",
            "n_validation",
            "The validation set ends at column `n_validation`. That number is its size: count "
            "it from where the training set ends.",
        ),
        Mistake(
            "flat-mean",
            ", keepdims=True",
            "",
            "The mean is a flat array, so it lines up with the columns and not with the rows. "
            "Keep it as a column.",
        ),
        Mistake(
            "mean-of-each-picture",
            "axis=1",
            "axis=0",
            "The mean runs down the columns, which gives one for each picture. Each pixel needs "
            "its own, along its row.",
        ),
        Mistake(
            "one-mean-for-all-pixels",
            "axis=1, ",
            "",
            "One mean is taken over all the pixels. Each row needs its own.",
        ),
        Mistake(
            "test-not-centred",
            "test_start:] - mean",
            "test_start:]",
            "The test set is not centred. Subtract the same mean from it as from the other two.",
        ),
        Mistake(
            "test-as-long-as-validation",
            "X[:, test_start:]",
            "X[:, -n_validation:]",
            "The test set is the last `n_validation` columns. It should be all that the other two "
            "sets leave.",
        ),
        Mistake(
            "test-holds-validation",
            "X[:, test_start:]",
            "X[:, n_train:]",
            "The test set starts where the training set ends, so it holds the validation pictures "
            "too.",
        ),
        Mistake(
            "last-picture-dropped",
            "X[:, test_start:]",
            "X[:, test_start:-1]",
            "The test set lacks the last picture. A slice stops before its end, so leave the end "
            "open.",
        ),
        Mistake(
            "rows-cut",
            "X[:, :n_train] - mean",
            "X[:n_train] - mean[:n_train]",
            "The training set is cut from the rows, which are pixels. The pictures are the "
            "columns.",
        ),
    ],
    styles=[
        """
def split_and_centre(data, first, second):
    centre = np.sum(data[:, :first], axis=1).reshape(-1, 1) / first
    data -= centre
    return [*np.split(data, [first, first + second], axis=1), centre]
""",
        """
def split_and_centre(X, n_train, n_validation):
    mean = np.array([[np.average(row[:n_train])] for row in X])
    position = np.arange(X.shape[1])
    group = (position >= n_train).astype(int) + (position >= n_train + n_validation)
    a, b, c = ((X - mean)[:, group == k] for k in range(3))
    return a, b, c, mean
""",
    ],
)


def batch_cases(rng, master):
    # A generator cannot be stored or sent to the grader, so each case gives a seed.
    for m, batch_size in [(14, 4), (12, 3), (7, 20), (5, 1), (9, 8), (1, 2)]:
        yield m, batch_size, int(rng.integers(1000))


mini_batches = Exercise(
    "mini_batches",
    batch_cases,
    example=(10, 4, 0),
    returns="batches",
    arrays=True,
    hints=[
        "Shuffle once, and then cut the result into slices.",
        "The slices start at 0, `batch_size`, 2 × `batch_size` and so on, for as long as the "
        "start is below `m`.",
        "`rng.permutation(5)` is the numbers 0 to 4, shuffled. `range` takes a stride as its "
        "third argument. A slice that runs past the end of an array just stops there.",
    ],
    mistakes=[
        Mistake(
            "not-shuffled",
            "rng.permutation(m)",
            "np.arange(m)",
            "The numbers are still in order. Cut the array that `rng.permutation` returns.",
        ),
        Mistake(
            "last-batch-dropped",
            "range(0, m, batch_size)",
            "range(0, m - batch_size + 1, batch_size)",
            "The pictures that do not fill a whole mini-batch are left out. They make a last, "
            "shorter one.",
        ),
        Mistake(
            "empty-last-batch",
            "range(0, m, batch_size)",
            "range(0, m + 1, batch_size)",
            "When `batch_size` divides `m` exactly, the list ends with an empty mini-batch, "
            "which has no mean cost.",
        ),
        Mistake(
            "shuffled-for-each-batch",
            "order[start",
            "(rng.permutation(m) if start else order)[start",
            "Each mini-batch comes from a new shuffle, so an epoch repeats some pictures and "
            "misses others. Shuffle once, before the loop.",
        ),
        Mistake(
            "slices-one-short",
            "start + batch_size]",
            "start + batch_size - 1]",
            "Each slice ends one entry early. A slice already stops before its end.",
        ),
        Mistake(
            "slices-end-at-the-size",
            "start + batch_size]",
            "batch_size]",
            "Every slice ends at `batch_size`, so all but the first are empty. The end must move "
            "along with the start.",
        ),
        Mistake(
            "slices-overlap",
            "range(0, m, batch_size)",
            "range(-(-m // batch_size))",
            "Each slice starts one entry after the last, so they overlap. Move on by a whole "
            "mini-batch.",
        ),
        Mistake(
            "drawn-with-repeats",
            "rng.permutation(m)",
            "rng.integers(0, m, m)",
            "The numbers are drawn with repeats, so some come twice and others never. Shuffle "
            "them instead.",
        ),
        Mistake(
            "split-evenly",
            "return batches",
            "return np.array_split(order, len(batches))",
            "The numbers are shared out evenly. Every mini-batch but the last should be full.",
        ),
        Mistake(
            "size-taken-for-count",
            "return batches",
            "return np.array_split(order, batch_size)",
            "There are `batch_size` mini-batches. That number is the length of each, not their "
            "count.",
        ),
    ],
    styles=[
        """
def mini_batches(count, size, generator):
    shuffled = np.random.default_rng(generator).permutation(np.arange(count))
    return tuple(np.split(shuffled, range(size, count, size)))
""",
        """
def mini_batches(m, batch_size, rng):
    rng = np.random.default_rng(rng)
    left = np.arange(m)
    rng.shuffle(left)
    dealt = []
    while left.size:
        dealt += [left[:batch_size]]
        left = left[batch_size:]
    return dealt
""",
    ],
)


def fit_a_line(train_epoch, w, X, Y, batches, rate):
    def gradients(parameters, X, Y):
        errors = parameters["w"] @ X - Y
        return np.mean(errors**2) / 2, {"dw": errors @ X.T / X.shape[1]}

    def step(parameters, grads, state, learning_rate):
        moved = parameters["w"] - learning_rate * grads["dw"]
        return {"w": moved}, {"t": state["t"] + 1}

    return train_epoch({"w": w}, {"t": 0}, X, Y, batches, gradients, step, rate)


def epoch_cases(rng, master):
    for n_x, n_y, m, batch_size in [(3, 1, 7, 3), (2, 3, 4, 1), (4, 2, 5, 5)]:
        w, X, Y = (rng.normal(size=shape) for shape in [(n_y, n_x), (n_x, m), (n_y, m)])
        yield w, X, Y, master.mini_batches(m, batch_size, rng), rng.uniform(0.05, 0.2)


STEP = "parameters, state = step("

train_epoch = Exercise(
    "train_epoch",
    epoch_cases,
    probe=fit_a_line,
    example=(
        np.array([[0.0]]),
        np.array([[1.0, 2.0, 3.0]]),
        np.array([[2.0, 4.0, 6.0]]),
        [np.array([2, 0]), np.array([1])],
        0.1,
    ),
    returns=("parameters", "state", "costs"),
    arrays=True,
    hints=[
        "It is the loop that you know: gradients, then a step. But each round looks only at the "
        "pictures of one mini-batch, and at their labels.",
        "Both functions return a pair. Each step must start from the parameters and the state "
        "that the step before it returned.",
        "An array of indices picks columns: `M[:, np.array([2, 0])]` is columns 2 and 0 of `M`.",
    ],
    mistakes=[
        Mistake(
            "whole-set-each-step",
            "X[:, batch], Y[:, batch]",
            "X, Y",
            "Every step uses all the pictures. Give `gradients` only the columns that the "
            "mini-batch names.",
        ),
        Mistake(
            "labels-not-shuffled",
            "Y[:, batch]",
            "Y[:, : len(batch)]",
            "The pictures are paired with other pictures' labels. Pick the columns of `Y` with "
            "the same indices as those of `X`.",
        ),
        Mistake(
            "state-not-kept",
            STEP,
            "parameters, _ = step(",
            "The state never changes, so the optimiser would forget every step. Keep both of "
            "the things that `step` returns.",
        ),
        Mistake(
            "one-step-per-epoch",
            (f"        {STEP}parameters, grads, state, learning_rate)\n", "costs.append(cost)"),
            ("", f"costs.append(cost)\n    {STEP}parameters, grads, state, learning_rate)"),
            "Only one step is taken, with the last mini-batch's gradients. The step belongs "
            "inside the loop.",
        ),
        Mistake(
            "step-not-kept",
            STEP,
            "step(",
            "What `step` returns is thrown away, so neither the parameters nor the state move on. "
            "Store both.",
        ),
        Mistake(
            "parameters-not-kept",
            STEP,
            "_, state = step(",
            "The parameters never change. Each step must start from those that the last one "
            "returned.",
        ),
        Mistake(
            "rows-for-columns",
            "X[:, batch], Y[:, batch]",
            "X[batch], Y[batch]",
            "The indices pick rows. The pictures and their labels are columns.",
        ),
        Mistake(
            "labels-not-picked",
            "Y[:, batch]",
            "Y",
            "A mini-batch of pictures is paired with all the labels. Pick the same columns of `Y`.",
        ),
        Mistake(
            "last-cost-only",
            "        costs.append",
            "    costs.append",
            "Only the last mini-batch's cost is recorded. Record one in every round of the loop.",
        ),
        Mistake(
            "cost-after-the-step",
            "append(cost)",
            "append(gradients(parameters, X[:, batch], Y[:, batch])[0])",
            "Each cost is measured after its step. Record the one that came with the gradients.",
        ),
        Mistake(
            "returns-inside-loop",
            "costs.append(cost)",
            "costs.append(cost)\n        break",
            "Only the first mini-batch is used, as when `return` stands inside the loop.",
        ),
    ],
    styles=[
        """
def train_epoch(net, memory, inputs, labels, groups, slopes, move, rate):
    costs = np.zeros(len(groups))
    for i in range(len(groups)):
        costs[i], grads = slopes(net, inputs.T[groups[i]].T, labels.T[groups[i]].T)
        net, memory = move(net, grads, memory, rate)
    return [net, memory, costs]
""",
        """
def train_epoch(parameters, state, X, Y, batches, gradients, step, learning_rate):
    costs = []
    for chosen in batches:
        result = gradients(parameters, X=X[..., chosen], Y=np.take(Y, chosen, axis=1))
        costs += [np.reshape(result[0], (1, 1))]
        parameters, state = step(parameters, result[1], state=state, learning_rate=learning_rate)
    return parameters, state, costs
""",
    ],
)


def adam_cases(rng, master):
    # A large epsilon shows where it stands in the formula. The defaults serve where none is given.
    for t, shapes, settings in [
        (0, {"W1": (2, 3), "b1": (2, 1)}, ()),
        (1, {"W1": (3, 2), "b1": (3, 1), "W2": (1, 3)}, (0.8, 0.95, 0.3)),
        (6, {"filters": (2, 1, 3)}, (0.6, 0.9, 0.1)),
        (40, {"w": (3,)}, ()),
    ]:
        parameters = {name: rng.normal(size=shape) for name, shape in shapes.items()}
        grads = {"d" + name: rng.normal(size=shape) for name, shape in shapes.items()}
        state = {**master.start_state(parameters), "t": t}
        if t == 0:
            grads["dW1"][0] = 0  # a dead unit
        else:
            for name, shape in shapes.items():
                state["v" + name] = rng.normal(size=shape)
                state["s" + name] = rng.uniform(0.1, 1, shape)
        yield parameters, grads, state, rng.uniform(0.1, 0.5), *settings


adam_step = Exercise(
    "adam_step",
    adam_cases,
    example=lambda master: (
        {"w": np.array([1.0, 1.0, 1.0])},
        {"dw": np.array([200.0, -0.2, 0.0])},
        master.start_state({"w": np.zeros(3)}),
        0.1,
    ),
    returns=("parameters", "state"),
    arrays=True,
    hints=[
        "For the correction, look at how far each of 0.1, 0.19 and 0.271 falls short of 1. What "
        "does each step do to that gap?",
        r"The gaps are 0.9, 0.81 and 0.729: the gap starts at 1, and each step multiplies it by "
        r"$\beta$. Use $\beta_1$ to correct $v$, and $\beta_2$ to correct $s$.",
        "Start from the loop in `momentum_step`. `x**t` is a power, and `np.sqrt` works entry "
        "by entry. Keep the corrected averages in variables of their own.",
    ],
    mistakes=[
        Mistake(
            "no-bias-correction",
            (" / (1 - beta1**t)", " / (1 - beta2**t)"),
            ("", ""),
            "The averages are used without their correction, so the early steps have the wrong "
            "size. Divide each by what it would be if every gradient had been 1.",
        ),
        Mistake(
            "correction-ignores-t",
            ("beta1**t", "beta2**t"),
            ("beta1", "beta2"),
            "The correction is right for the first step only. It must fade as `t` grows: 0.1, "
            "then 0.19, then 0.271.",
        ),
        Mistake(
            "corrected-averages-stored",
            "        parameters[name] =",
            '        state["v" + name], state["s" + name] = v_hat, s_hat\n'
            "        parameters[name] =",
            "The state holds the corrected averages, so the next step would correct them again. "
            "Store them as they were before the correction.",
        ),
        Mistake(
            "averages-not-stored",
            'state["v" + name], state["s" + name] = v, s',
            "pass",
            "The averages in `state` never change, so Adam has no memory. Store the new ones.",
        ),
        Mistake(
            "epsilon-under-the-root",
            "(np.sqrt(s_hat) + epsilon)",
            "np.sqrt(s_hat + epsilon)",
            "`epsilon` is under the square root, where it counts for far more. Add it to the root.",
        ),
        Mistake(
            "correction-times-t",
            ("beta1**t", "beta2**t"),
            ("beta1 * t", "beta2 * t"),
            "The correction multiplies each beta by `t`. The gap shrinks by that factor at every "
            "step, which makes a power.",
        ),
        Mistake(
            "s-corrected-with-beta1",
            "beta2**t",
            "beta1**t",
            "The average of the squares is corrected with `beta1`. Each average is corrected with "
            "its own beta.",
        ),
        Mistake(
            "no-square-root",
            "np.sqrt(s_hat)",
            "s_hat",
            "The step is divided by the average of the squares. Divide by its square root.",
        ),
        Mistake(
            "epsilon-outside",
            "(np.sqrt(s_hat) + epsilon)",
            "np.sqrt(s_hat) + epsilon",
            "`epsilon` is added after the division. It belongs in the denominator, which needs "
            "brackets.",
        ),
        Mistake(
            "gradient-not-squared",
            "g**2",
            "g",
            "The second average is of the gradients themselves. It should be of their squares.",
        ),
        Mistake(
            "gradient-doubled",
            "g**2",
            "g * 2",
            "The gradient is doubled where it should be squared. A power is written `**`.",
        ),
        Mistake(
            "gradient-not-weighted",
            ("(1 - beta1) * g", "(1 - beta2) * g"),
            ("g", "g"),
            "The new gradient enters the averages at its full size. Its weight is what is left of "
            "1 after beta.",
        ),
        Mistake(
            "uphill",
            "- learning_rate",
            "+ learning_rate",
            "The parameters move up the slope. Subtract the step.",
        ),
    ],
    styles=[
        """
def adam_step(net, slopes, memory, rate, b1=0.9, b2=0.999, tiny=1e-8):
    memory["t"] += 1
    for key, array in net.items():
        mean, square = memory[f"v{key}"], memory[f"s{key}"]
        mean += (1 - b1) * (slopes[f"d{key}"] - mean)
        square += (1 - b2) * (np.square(slopes[f"d{key}"]) - square)
        size = (square / (1 - pow(b2, memory["t"]))) ** 0.5
        array -= rate / (1 - pow(b1, memory["t"])) * mean / (size + tiny)
    return [net, memory]
""",
        """
def adam_step(parameters, grads, state, learning_rate, beta1=0.9, beta2=0.999, epsilon=1e-8):
    new, moved = {"t": state["t"] + 1}, {}
    for name in parameters:
        corrected = []
        for letter, beta, power in [("v", beta1, 1), ("s", beta2, 2)]:
            fresh = grads["d" + name] ** power
            new[letter + name] = beta * state[letter + name] + (1 - beta) * fresh
            of_ones = (1 - beta) * np.sum(beta ** np.arange(new["t"]))
            corrected.append(new[letter + name] / of_ones)
        direction = corrected[0] / (epsilon + np.sqrt(corrected[1]))
        moved[name] = parameters[name] - learning_rate * direction
    return moved, new
""",
    ],
)


def replay(early_stopping, script, patience, epochs):
    def run_epoch(parameters):  # counts the epochs, and reads their costs from the script
        parameters["epoch"] += 1
        return script[parameters["epoch"][0] - 1]

    return early_stopping({"epoch": np.array([0])}, run_epoch, patience, epochs)


def stopping_cases(rng, master):
    for ranks, patience, epochs in [
        ([6, 7, 8, 5, 9, 8, 4, 7, 6, 5, 1, 1], 3, 12),  # recovers twice, and falls without a record
        ([5, 3, 3, 3, 1, 1], 2, 6),  # ties
        ([9, 7, 5, 4, 2, 1], 2, 4),  # still improving at the end
        ([4, 2, 3, 5, 1, 1], 4, 4),  # the epochs run out before the patience
        ([2, 3, 1, 1], 1, 4),  # the first epoch is the best
        ([7, 1], 3, 1),
        ([4, 3, 5, 6, 7, 8, 9], 2, 7),  # no record follows, however long it waits
    ]:
        scale = rng.uniform(0.2, 0.9)
        yield [scale * rank for rank in ranks], patience, epochs


COPY = "{name: array.copy() for name, array in parameters.items()}"
RESET = "            waited = 0\n"

early_stopping = Exercise(
    "early_stopping",
    stopping_cases,
    probe=replay,
    example=([0.6, 0.7, 0.5, 0.3, 0.4, 0.35, 0.2, 0.1], 2, 8),
    returns=("best", "costs"),
    arrays=True,
    hints=[
        "The draft returned the last epoch's network. How many dictionaries does it ever have? "
        "For the other bug, follow `waited` through the table by hand.",
        "`=` gives an object a second name, and copies nothing. And the patience counts bad "
        "epochs *in a row*.",
        "An array's `copy` method makes a new array. A dictionary's makes a new dictionary that "
        "holds the *same* arrays, so you need a new one with a copy of each.",
    ],
    mistakes=[
        Mistake(
            "best-not-copied",
            COPY,
            "parameters",
            "`best` holds the last epoch's values, because training goes on changing its arrays. "
            "Copy each array: a copy of the dictionary alone still shares them.",
        ),
        Mistake(
            "wait-not-reset",
            RESET,
            "",
            "It stops too soon, because bad epochs add up over the whole run. A new lowest cost "
            "must start the count again.",
        ),
        Mistake(
            "draft-unchanged",
            (COPY, RESET),
            ("parameters", ""),
            "Both of the draft's bugs are still there: it can stop too soon, and `best` holds "
            "the last epoch's values.",
        ),
        Mistake(
            "compared-with-last-epoch",
            "waited += 1",
            "waited += 1; lowest = cost",
            "Each cost is compared with the one before it. An epoch improves only if it beats "
            "the lowest cost so far.",
        ),
        Mistake(
            "tie-counts",
            "cost < lowest",
            "cost <= lowest",
            "A cost that only equals the lowest counts as an improvement. It must be lower.",
        ),
        Mistake(
            "lowest-not-updated",
            "            lowest = cost\n",
            "",
            "`lowest` never changes, so every epoch counts as an improvement. A new record must "
            "be stored in it.",
        ),
        Mistake(
            "waits-too-long",
            "waited == patience",
            "waited > patience",
            "It waits one epoch too long. Stop as soon as the bad epochs number `patience`.",
        ),
        Mistake(
            "never-stops",
            "break",
            "pass",
            "It never stops early, so all the epochs run. Count the bad epochs, and leave the "
            "loop when they number `patience`.",
        ),
        Mistake(
            "best-epoch-counted",
            "else:",
            "if True:",
            "An epoch that improves is counted as a bad one too. Add to the count only when there "
            "is no new record.",
        ),
        Mistake(
            "no-patience",
            "waited == patience",
            "waited",
            "It stops at the first epoch that brings no improvement. Wait for `patience` of them "
            "in a row.",
        ),
    ],
    styles=[
        """
import copy

def early_stopping(net, train_once, patience, limit):
    history, snapshots = [], []
    while len(history) < limit:
        history.append(train_once(net))
        snapshots.append(copy.deepcopy(net))
        if len(history) - 1 - np.argmin(history) >= patience:
            break
    return [snapshots[np.argmin(history)], np.array(history)]
""",
        """
def early_stopping(parameters, run_epoch, patience, epochs):
    costs, best, deadline = [], {}, patience
    for epoch in range(epochs):
        cost = run_epoch(parameters=parameters)
        if all(cost < earlier for earlier in costs):
            deadline = epoch + patience
            for name in parameters:
                best[name] = np.array(parameters[name])
        costs.append(cost)
        if epoch == deadline:
            return best, costs
    return best, costs
""",
    ],
)


def softmax_cases(rng, master):
    for shape in [(3, 5), (4, 1), (3, 3), (1, 2)]:
        yield (rng.normal(size=shape),)
    yield (rng.normal(size=(4, 3)) + [1000, -1000, 0],)  # no one shift suits every column
    yield (rng.normal(size=(3, 2)) + [[2000], [2000], [-2000]],)  # nor does a column's mean


SHIFT = "Z - Z.max(axis=0, keepdims=True)"

softmax = Exercise(
    "softmax",
    softmax_cases,
    example=(np.array([[2.0, 0.0], [1.0, 0.0], [0.0, 0.0]]),),
    returns="A",
    arrays=True,
    hints=[
        "Adding one number to every score of a column multiplies the top and the bottom of the "
        "fraction alike. So you may shift each column as you please.",
        "Shift each column so that its largest score is 0. Then no power is above 1, and their "
        "sum is at least 1.",
        "`np.max` and `np.sum` both take an `axis`. With `axis=0` they give one number for each "
        "column.",
    ],
    mistakes=[
        Mistake(
            "not-shifted",
            SHIFT,
            "Z",
            "The scores are not shifted, so the powers of very large ones are infinite. "
            "Shifting a column's scores leaves its probabilities as they are: use that.",
        ),
        Mistake(
            "one-shift-for-all",
            SHIFT,
            "Z - Z.max()",
            "One shift serves all the columns, so in a column of far lower scores every power "
            "is 0. Each column needs its own shift.",
        ),
        Mistake(
            "one-total",
            "powers.sum(axis=0, keepdims=True)",
            "powers.sum()",
            "One total serves the whole array. Each column is one picture, and needs its own.",
        ),
        Mistake(
            "along-the-rows",
            ("max(axis=0", "sum(axis=0"),
            ("max(axis=1", "sum(axis=1"),
            "The rows add up to 1, so pictures compete with each other. The classes should "
            "compete, down each column.",
        ),
        Mistake(
            "shifted-by-the-mean",
            "Z.max(",
            "Z.mean(",
            "The shift leaves some scores far above 0, and their powers are infinite. Shift each "
            "column by its largest score.",
        ),
        Mistake(
            "total-along-the-rows",
            "sum(axis=0",
            "sum(axis=1",
            "The powers are added up along the rows. Each column is one picture, and needs its "
            "own total.",
        ),
        Mistake(
            "total-not-shifted",
            "powers.sum(",
            "np.exp(Z).sum(",
            "The top of the fraction is shifted and the bottom is not. Both need the same powers.",
        ),
        Mistake(
            "scores-clipped",
            SHIFT,
            "np.clip(Z, -500, 500)",
            "Very large scores are cut off, which changes their probabilities. Shift them instead.",
        ),
        Mistake(
            "no-powers",
            "np.exp(shifted)",
            "shifted",
            "The scores are divided by their total without being raised to powers of e first.",
        ),
        Mistake(
            "scores-divided",
            SHIFT,
            "Z / np.abs(Z).max(axis=0)",
            "The scores are divided by the largest, which changes their probabilities. "
            "Subtracting does not.",
        ),
    ],
    styles=[
        """
def softmax(scores):
    return np.exp(scores - np.logaddexp.reduce(scores, axis=0))
""",
        """
def softmax(Z):
    for column in Z.T:
        column -= max(column)
        np.exp(column, out=column)
        column /= sum(column)
    return Z
""",
    ],
)


def softmax_backward_cases(rng, master):
    for classes, m, weighted in [(4, 3, False), (3, 5, True), (3, 3, True), (2, 1, True)]:
        one_hot = np.eye(classes)[:, rng.permutation(np.arange(m) % classes)]
        weights = rng.uniform(1.5, 4, (classes, 1)) if weighted else 1
        yield master.softmax(rng.normal(size=(classes, m))), weights * one_hot
    yield master.softmax(rng.normal(size=(4, 2))), rng.uniform(0.1, 1, (4, 2))  # any column at all


GRADIENT = "A * totals - Y"

softmax_backward = Exercise(
    "softmax_backward",
    softmax_backward_cases,
    example=(
        np.array([[0.7, 0.7], [0.2, 0.2], [0.1, 0.1]]),
        np.array([[0.0, 0.0], [1.0, 3.0], [0.0, 0.0]]),
    ),
    returns="dZ",
    arrays=True,
    hints=[
        r"The loss falls into two parts. In one, $z_j$ stands in a single term. In the other, it "
        r"is inside $\log S$, which every class's term contains.",
        r"$L = -\sum_k y_k z_k + \left(\sum_k y_k\right) \log S$. The derivative of $\log S$ is "
        r"$1/S$ times that of $S$. Where have you seen the fraction that results?",
        r"$\sum_k y_k$ is one number for each picture: a sum with `axis=0`. Broadcasting "
        "spreads it down its column.",
    ],
    mistakes=[
        Mistake(
            "weights-ignored",
            GRADIENT,
            "A - Y",
            "This is right only when a column of `Y` adds up to 1. Every class's term of the loss "
            "contains log S: what do their factors add up to?",
        ),
        Mistake(
            "own-class-only",
            GRADIENT,
            "Y * (A - 1)",
            "Only the right class's score gets a gradient. Every score is part of S, so raising "
            "a wrong one raises the loss too.",
        ),
        Mistake(
            "weight-applied-twice",
            GRADIENT,
            "(A - Y) * totals",
            "The label's part of the gradient is weighted twice: `Y` already holds the weight.",
        ),
        Mistake(
            "gradient-for-A",
            GRADIENT,
            "-Y / A",
            "This is the gradient with respect to the probabilities. Go one link further back, "
            "through the softmax, to the scores.",
        ),
        Mistake(
            "averaged",
            GRADIENT,
            f"({GRADIENT}) / Y.shape[1]",
            "The gradient is divided by the number of pictures. `linear_backward` does that, so "
            "it would happen twice.",
        ),
        Mistake(
            "totals-along-the-rows",
            "axis=0",
            "axis=1",
            "`Y` is added up along its rows, across the pictures. Each picture needs the total of "
            "its own column.",
        ),
        Mistake(
            "one-total",
            "axis=0, keepdims=True",
            "",
            "All of `Y` is added up into one number. Each picture needs the total of its own "
            "column.",
        ),
    ],
    styles=[
        """
def softmax_backward(probabilities, labels):
    probabilities *= np.ones(len(labels), labels.dtype) @ labels
    probabilities -= labels
    return probabilities
""",
        """
def softmax_backward(A, Y):
    dZ = np.zeros(A.shape)
    for k, unit in enumerate(np.eye(len(A))):
        dZ -= Y[k] * (unit.reshape(-1, 1) - A)  # the derivative of log a_k
    return dZ
""",
    ],
)
