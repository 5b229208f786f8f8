"""Cases, hints and known mistakes for the lesson on a pretrained network."""

import numpy as np

from purrceptron.authoring import Exercise, Mistake


def prepare_cases(rng, master):
    # In the last, a mean that is laid along the wrong axis raises no error.
    for shape in [(2, 1, 4), (1, 2, 1), (3, 3, 3)]:
        pictures = rng.integers(0, 256, (*shape, 3), dtype=np.uint8)
        yield pictures, rng.uniform(0.3, 0.6, 3), rng.uniform(0.15, 0.35, 3)


prepare = Exercise(
    "prepare",
    prepare_cases,
    example=(
        np.array([[[[204, 102, 0], [255, 51, 153]]]], dtype=np.uint8),
        np.array([0.5, 0.4, 0.2]),
        np.array([0.25, 0.2, 0.1]),
    ),
    returns="X",
    arrays=True,
    atol=1e-5,  # room for an answer in 32 bits
    hints=[
        "There are three steps, in the order of the worked example: scale, centre, and divide by "
        "the spread. Use the `mean` and `std` that you are given.",
        r"A value $p$ of colour $c$ becomes $(p / 255 - \mu_c) / \sigma_c$.",
        "Broadcasting lines shapes up from the right. The colour is the last axis, so an array of "
        "shape (3,) reaches every pixel with no loop and no reshaping.",
    ],
    mistakes=[
        Mistake(
            "not-scaled",
            "pictures / 255",
            "pictures",
            "The values still run from 0 to 255 when they are standardised. `mean` and `std` "
            "describe values from 0 to 1, so scale first.",
        ),
        Mistake(
            "scaled-last",
            ("pictures / 255", "/ std"),
            ("pictures", "/ std / 255"),
            "The mean is taken from values that still run to 255. Scale them before that.",
        ),
        Mistake(
            "own-statistics",
            "(scaled - mean) / std",
            "(scaled - scaled.mean(axis=(0, 1, 2))) / scaled.std(axis=(0, 1, 2))",
            "The pictures are standardised with their own mean and spread. The network needs "
            "those of its training set, which are the arguments `mean` and `std`.",
        ),
        Mistake(
            "std-as-variance",
            "/ std",
            "/ np.sqrt(std)",
            "You divide by the root of `std`. It is a standard deviation already, not a variance.",
        ),
        Mistake(
            "scaled-by-256",
            "/ 255",
            "/ 256",
            "The values are divided by 256. The brightest is 255, and should become exactly 1.",
        ),
        Mistake(
            "shift-not-bracketed",
            "(scaled - mean) / std",
            "scaled - mean / std",
            "Only the mean is divided by `std`. The subtraction comes first, so it needs brackets.",
        ),
    ],
    styles=[
        """def prepare(images, centre, spread):
    return (images.astype(np.float32) - 255 * centre) / (255 * spread)""",
        """def prepare(pictures, mean, std):
    X = np.zeros(pictures.shape)
    for colour in range(3):
        X[..., colour] = (pictures[..., colour] / 255 - mean[colour]) / std[colour]
    return X""",
    ],
)


def strided_conv_cases(rng, master):
    for shape, k, channels_out, stride in [
        ((2, 4, 5, 2), 3, 3, 2),
        ((1, 3, 4, 3), 3, 3, 1),  # every axis of W is as long as every other
        ((2, 3, 4, 3), 1, 2, 2),  # no padding, as on a shortcut
        ((1, 6, 5, 1), 7, 2, 2),  # a filter that is larger than the picture
        ((1, 7, 3, 2), 5, 1, 3),
    ]:
        yield rng.normal(size=shape), rng.normal(size=(k, k, shape[-1], channels_out)), stride


strided_conv = Exercise(
    "strided_conv",
    strided_conv_cases,
    example=(np.arange(1.0, 7).reshape(1, 1, 3, 2), np.array([[[[10.0], [1.0]]]]), 2),
    returns="Z",
    arrays=True,
    atol=1e-5,
    hints=[
        "A strided convolution is an ordinary one of which only every `stride`-th row and column "
        "is kept. Pad, find all the windows, drop those that you don't need, and then multiply.",
        r"With $P$ for the padded array and $s$ for the stride, $Z[n, i, j, o]$ is the sum of "
        r"$P[n,\, si + a,\, sj + b,\, c] \; W[a, b, c, o]$ over $a$, $b$ and $c$.",
        "`np.pad` takes a pair (before, after) for each of the four axes. "
        "`np.lib.stride_tricks.sliding_window_view(P, (k, k), axis=(1, 2))` gives every window, "
        "in the shape (m, rows, columns, **channels, k, k**), and a slice `::2` keeps every "
        "second entry of an axis. To multiply, move the channels last with `transpose`, `reshape` "
        "to one window a row and one filter a column, and use `@`. Or let `np.tensordot` pair "
        "the axes. (`np.einsum` is quick only with `optimize=True`.)",
    ],
    mistakes=[
        Mistake(
            "stride-ignored",
            "windows[:, ::stride, ::stride]",
            "windows",
            "The window stops at every position, whatever the stride is. Keep only every "
            "`stride`-th row and column of windows.",
        ),
        Mistake(
            "stride-on-rows-only",
            "::stride, ::stride]",
            "::stride]",
            "The stride thins out the rows, but not the columns. It applies to both.",
        ),
        Mistake(
            "padding-fixed",
            "pad = k // 2",
            "pad = 1",
            "The border is always one pixel wide, which suits only 3 × 3 filters. ResNet also has "
            "filters of 7 × 7 and 1 × 1, so the padding must depend on `k`.",
        ),
        Mistake(
            "size-rounded-down",
            "::stride, ::stride]",
            "::stride, ::stride][:, : X.shape[1] // stride, : X.shape[2] // stride]",
            "The last row or column is missing when the stride does not divide the size. Round "
            "up: 5 pixels at a stride of 2 have windows on pixels 0, 2 and 4.",
        ),
        Mistake(
            "window-order",
            "np.tensordot(kept, W, axes=([4, 5, 3], [0, 1, 2]))",
            "kept.reshape(*kept.shape[:3], -1) @ W.reshape(-1, W.shape[3])",
            "Each window is flattened in the order (channel, row, column), but each filter in the "
            "order (row, column, channel), so the wrong entries meet. Put them in the same order.",
        ),
        Mistake(
            "filter-flipped",
            "kept, W,",
            "kept, W[::-1, ::-1],",
            "The filters are flipped, as in a mathematician's convolution. In a network, the top "
            "left of the filter meets the top left of the window.",
        ),
        Mistake(
            "every-axis-padded",
            "((0, 0), (pad, pad), (pad, pad), (0, 0))",
            "pad",
            "All four axes are padded, so there are extra pictures and channels. Give `np.pad` a "
            "pair for each axis, with zeros for the first and the last.",
        ),
        Mistake(
            "edge-repeated",
            "(pad, pad), (0, 0))",
            '(pad, pad), (0, 0)), "edge"',
            "The border repeats the picture's edge. It should be zeros.",
        ),
        Mistake(
            "not-padded",
            "pad = k // 2",
            "pad = 0",
            "The maps are not padded, so the filter cannot be centred on the pixels at the edge.",
        ),
        Mistake(
            "stride-fixed",
            "::stride, ::stride]",
            "::2, ::2]",
            "The stride is always 2. Use the argument.",
        ),
        Mistake(
            "input-thinned",
            ("np.pad(X,", "windows[:, ::stride, ::stride]"),
            ("np.pad(X[:, ::stride, ::stride],", "windows"),
            "The input is thinned out before the filter slides over it. A window holds "
            "neighbouring pixels: it is the windows that are thinned out.",
        ),
        Mistake(
            "filter-transposed",
            "[4, 5, 3]",
            "[5, 4, 3]",
            "The filter's rows lie on the window's columns. In both, the row comes first.",
        ),
    ],
    styles=[
        """def strided_conv(X, W, stride):
    m, height, width, channels = X.shape
    k, p = len(W), len(W) // 2
    P = np.zeros((m, height + 2 * p, width + 2 * p, channels))
    P[:, p : p + height, p : p + width] = X
    Z = 0
    for a in range(k):
        for b in range(k):
            Z = Z + P[:, a : a + height : stride, b : b + width : stride] @ W[a, b]
    return Z""",
        """def strided_conv(maps, filters, step):
    k = len(filters)
    P = np.pad(maps, [(0, 0), (k // 2,) * 2, (k // 2,) * 2, (0, 0)])
    rows, columns = range(0, maps.shape[1], step), range(0, maps.shape[2], step)
    patches = np.array([[P[:, i : i + k, j : j + k] for j in columns] for i in rows])
    Z = patches.reshape(-1, filters[..., 0].size) @ filters.reshape(-1, filters.shape[3])
    return Z.reshape(len(rows), len(columns), len(maps), -1).transpose(2, 0, 1, 3)""",
    ],
)


def fold_cases(rng, master):
    for shape in [(1, 1, 3, 2), (3, 3, 3, 3), (3, 3, 2, 1), (1, 1, 2, 4)]:
        gamma, beta, mean = rng.normal(size=(3, shape[-1]))
        variance = rng.uniform(0.2, 4, shape[-1])
        if shape[-1] == 4:  # the real network has channels like these, where epsilon matters
            variance[:2] = 1e-12, 2e-5
        yield rng.normal(size=shape), gamma, beta, mean, variance


fold_batch_norm = Exercise(
    "fold_batch_norm",
    fold_cases,
    example=(
        np.array([[[[2.0, 1.0]]]]),
        np.array([5.0, 1.0]),
        np.array([1.0, 0.0]),
        np.array([3.0, -2.0]),
        np.array([4.0, 1.0]),
    ),
    returns=("W_folded", "b"),
    arrays=True,
    hints=[
        "Put $Z = wx$ into the formula of batch normalisation, and multiply out the bracket. "
        "Which part is multiplied by $x$, and which part is not?",
        r"Write the formula as $s\,(Z - \mu) + \beta$, with one number $s$ for each channel. "
        r"Multiplying a filter by $s$ multiplies all of its outputs by $s$. What is left when "
        r"$Z = 0$ must be the bias.",
        "The output channel is the last axis of `W`, so a vector of shape (channels out,) "
        "broadcasts over it as it stands. `np.sqrt` takes the root of every entry.",
    ],
    mistakes=[
        Mistake(
            "mean-not-scaled",
            "mean * factor",
            "mean",
            "The mean enters the bias unscaled. In batch normalisation "
            "it is subtracted first, so it is then scaled just as `Z` is.",
        ),
        Mistake(
            "mean-left-out",
            "beta - mean * factor",
            "beta",
            "The bias is just `beta`, so nothing subtracts the mean. What does batch "
            "normalisation give when `Z` is 0?",
        ),
        Mistake(
            "beta-scaled",
            "beta - mean * factor",
            "(beta - mean) * factor",
            "`beta` is scaled along with the mean. Batch normalisation adds it last, after all "
            "the scaling.",
        ),
        Mistake(
            "no-epsilon",
            "variance + EPSILON",
            "variance",
            "`EPSILON` is missing from under the root. Some of the real network's channels have "
            "a variance of almost 0, and there it matters.",
        ),
        Mistake(
            "divided-by-variance",
            "np.sqrt(variance + EPSILON)",
            "(variance + EPSILON)",
            "You divide by the variance. Standardising divides by its square root.",
        ),
        Mistake(
            "epsilon-outside-the-root",
            "np.sqrt(variance + EPSILON)",
            "(np.sqrt(variance) + EPSILON)",
            "`EPSILON` is added to the root. Batch normalisation adds it to the variance, under "
            "the root.",
        ),
        Mistake(
            "mean-added",
            "beta - mean",
            "beta + mean",
            "The scaled mean is added to the bias. Batch normalisation subtracts it.",
        ),
        Mistake(
            "mean-taken-from-filters",
            ("W * factor", "beta - mean * factor"),
            ("(W - mean) * factor", "beta"),
            "The mean is subtracted from the filters. It shifts their output, so it belongs in "
            "the bias.",
        ),
        Mistake(
            "filters-shifted",
            "W * factor",
            "(W - mean) * factor + beta",
            "The filters are shifted as well as scaled, as if they were outputs. The shift "
            "belongs in the bias alone.",
        ),
        Mistake(
            "gamma-left-out",
            "gamma / np",
            "1 / np",
            "`gamma` has no effect. It scales the standardised value, and so both the filters and "
            "the mean.",
        ),
    ],
    styles=[
        """def fold_batch_norm(W, gamma, beta, mean, variance):
    sigma = np.sqrt(variance + EPSILON)
    return W @ np.diag(gamma / sigma), gamma * (0 - mean) / sigma + beta""",
        """def fold_batch_norm(filters, g, shift, mu, var):
    for o in range(len(g)):
        deviation = (var[o] + 1e-5) ** 0.5
        filters[..., o] *= g[o] / deviation
        shift[o] -= g[o] * mu[o] / deviation
    return [filters, shift]""",
    ],
)


def residual_cases(rng, master):
    def layer(k, channels_in, channels_out):
        filters = rng.normal(0, 1 / k, (k, k, channels_in, channels_out))
        return filters, rng.normal(0, 0.5, channels_out)

    for shape, channels_out, stride, has_shortcut in [
        ((2, 2, 3, 2), 2, 1, False),
        ((1, 4, 5, 2), 3, 2, True),
        ((2, 3, 2, 2), 2, 1, True),  # only `shortcut` says that there is a third layer
        ((1, 3, 3, 3), 3, 1, False),
        ((2, 4, 2, 1), 3, 3, True),
    ]:
        first, second = layer(3, shape[-1], channels_out), layer(3, channels_out, channels_out)
        shortcut = layer(1, shape[-1], channels_out) if has_shortcut else None
        yield rng.normal(size=shape), first, second, shortcut, stride


residual_block = Exercise(
    "residual_block",
    residual_cases,
    example=(
        np.array([[[[0.5], [2.0], [4.0]]]]),
        (np.array([[[[1.0]]]]), np.array([-1.0])),
        (np.array([[[[-2.0]]]]), np.array([1.0])),
        None,
        1,
    ),
    returns="out",
    arrays=True,
    atol=1e-5,
    hints=[
        "Work out the two paths separately. Both start from `X`, so don't overwrite it. Count "
        "the ReLUs in the diagram, and see where each one stands.",
        r"$\text{out} = \text{relu}\big(\text{second}(\text{relu}(\text{first}(X))) + S\big)$, "
        r"where $S$ is $X$ or $\text{shortcut}(X)$. Each path must shrink the maps exactly once.",
        "Each layer is one call of `strided_conv`, plus its biases, which broadcast as they are. "
        "Ask `if shortcut is None` before you unpack it.",
    ],
    mistakes=[
        Mistake(
            "nothing-added",
            "residual + carried",
            "residual",
            "This is the main path alone. Add what comes along the shortcut, before the last ReLU.",
        ),
        Mistake(
            "relu-before-the-sum",
            "relu(residual + carried)",
            "relu(relu(residual) + carried)",
            "There is a ReLU between the second layer and the sum. The correction must be free to "
            "be negative, so the second layer has none of its own.",
        ),
        Mistake(
            "added-after-the-relu",
            "relu(residual + carried)",
            "relu(residual) + carried",
            "The shortcut joins after the last ReLU. Add the two paths first, and then apply it.",
        ),
        Mistake(
            "no-relu-between",
            "relu(strided_conv(X, W1, stride) + b1)",
            "strided_conv(X, W1, stride) + b1",
            "There is no ReLU between the first layer and the second, so the main path is linear.",
        ),
        Mistake(
            "strided-twice",
            "W2, 1)",
            "W2, stride)",
            "The second layer takes the stride too, so the main path shrinks twice and the "
            "shortcut only once. The second layer's stride is always 1.",
        ),
        Mistake(
            "shortcut-only-with-a-stride",
            "shortcut is not None",
            "stride > 1",
            "The shortcut's layer is skipped when the stride is 1. Use it whenever there is one.",
        ),
        Mistake(
            "no-last-relu",
            "relu(residual + carried)",
            "residual + carried",
            "The sum of the two paths is returned as it is. The block ends with a ReLU.",
        ),
        Mistake(
            "shortcut-without-bias",
            "stride) + b3",
            "stride)",
            "The shortcut's layer lacks its biases.",
        ),
        Mistake(
            "shortcut-without-stride",
            "W3, stride",
            "W3, 1",
            "The shortcut's layer ignores the stride, so only the main path shrinks.",
        ),
        Mistake(
            "relu-on-the-shortcut",
            "strided_conv(X, W3, stride) + b3",
            "relu(strided_conv(X, W3, stride) + b3)",
            "The shortcut's layer has a ReLU of its own. It has none: the next one comes after "
            "the sum.",
        ),
        Mistake(
            "bias-after-the-relu",
            "W1, stride) + b1)",
            "W1, stride)) + b1",
            "The first layer's biases are added after its ReLU. They belong inside it.",
        ),
        Mistake(
            "input-overwritten",
            ("carried = X\n", "(X, W3"),
            ("carried = hidden\n", "(hidden, W3"),
            "The shortcut starts from the first layer's output, as when `X` is overwritten. Both "
            "paths start from the block's input.",
        ),
        Mistake(
            "none-unpacked",
            "W2, b2 = second",
            "W2, b2 = second\n    _, _ = shortcut",
            "`shortcut` is unpacked although it may be `None`. Test for that first.",
        ),
        Mistake(
            "relu-before-the-sum",
            "strided_conv(hidden, W2, 1) + b2",
            "relu(strided_conv(hidden, W2, 1) + b2)",
            "There is a ReLU between the second layer and the sum. The correction must be free to "
            "be negative, so the second layer has none of its own.",
        ),
    ],
    styles=[
        """def residual_block(X, first, second, shortcut, stride):
    def apply(layer, A, step):
        return strided_conv(A, layer[0], step) + layer[1]

    main = apply(second, relu(apply(first, X, stride)), 1)
    return relu(main + (apply(shortcut, X, stride) if shortcut else X))""",
        """def residual_block(A, one, two, skip, s):
    Z = strided_conv(A, one[0], s) + one[1]
    Z[Z < 0] = 0
    Z = strided_conv(Z, two[0], 1) + two[1]
    if skip is not None:
        A = A[:, ::s, ::s] @ skip[0][0, 0] + skip[1]
    A += Z
    return A.clip(min=0)""",
    ],
)


def nearest_cases(rng, master):
    """Rows of very different lengths and clearly different angles, some pointing backwards."""
    for m, n, count in [(9, 3, 4), (6, 6, 6), (8, 4, 1), (12, 5, 9), (1, 2, 1)]:
        while True:
            query, directions = rng.normal(size=n), rng.normal(size=(m, n))
            directions /= np.linalg.norm(directions, axis=1, keepdims=True)
            if np.all(np.diff(np.sort(directions @ query)) > 0.01):
                yield query, directions * 3 ** rng.uniform(-2, 2, (m, 1)), count
                break


nearest = Exercise(
    "nearest",
    nearest_cases,
    example=(np.array([3.0, 4.0]), np.array([[1.0, 0], [0, 50], [-3, -4], [6, 8]]), 3),
    returns="numbers",
    hints=[
        "First find all $m$ similarities, one for each row. Then ask for the order that would "
        "sort them, not for the sorted values.",
        "One matrix product gives every row's dot product with the query. Each must be divided "
        "by the length of its own row, and by that of the query.",
        "`np.linalg.norm` takes an `axis`. `np.argsort` gives the positions that would sort an "
        "array, the **smallest** first.",
    ],
    mistakes=[
        Mistake(
            "least-similar-first",
            "-similarities",
            "similarities",
            "These are the least similar rows. `np.argsort` puts the smallest value first.",
        ),
        Mistake(
            "best-last",
            "np.argsort(-similarities)[:count]",
            "np.argsort(similarities)[-count:]",
            "These are the right rows in the wrong order. The most similar comes first.",
        ),
        Mistake(
            "lengths-ignored",
            "query / lengths",
            "query",
            "The rows are ranked by their dot products, which favours long ones. Divide each by "
            "the length of its own row: one length for the whole array changes no ranking.",
        ),
        Mistake(
            "by-distance",
            "features @ query / lengths",
            "-np.linalg.norm(features - query, axis=1)",
            "The rows are ranked by their distance from the query. Cosine similarity looks only "
            "at their directions.",
        ),
        Mistake(
            "similarities-returned",
            "np.argsort(-similarities)",
            "-np.sort(-similarities)",
            "These are the similarities themselves. Return the numbers of their rows.",
        ),
        Mistake(
            "lengths-squared",
            "np.linalg.norm(features, axis=1)",
            "np.sum(features**2, axis=1)",
            "Each row is divided by its squared length. A length is the square root of that sum.",
        ),
        Mistake(
            "lengths-multiplied",
            "query / lengths",
            "query * lengths",
            "The dot products are multiplied by the rows' lengths. Divide by them: a denominator "
            "of two factors needs brackets.",
        ),
        Mistake(
            "lengths-of-columns",
            "axis=1",
            "axis=0",
            "The lengths are those of the columns. Each picture is a row.",
        ),
        Mistake(
            "best-skipped",
            "[:count]",
            "[1 : count + 1]",
            "The most similar row is left out. The query need not be among the rows, so start "
            "from the first.",
        ),
    ],
    styles=[
        """def nearest(query, features, count):
    features /= np.sqrt((features**2).sum(axis=1, keepdims=True))
    return features.dot(query).argsort()[::-1][:count]""",
        """def nearest(u, rows, k):
    cosines = [u @ v / np.sqrt((u @ u) * (v @ v)) for v in rows]
    return np.array(sorted(range(len(rows)), key=cosines.__getitem__, reverse=True)[:k])""",
    ],
)


def train_head_cases(rng, master):
    for m, n, steps in [(5, 3, 1), (3, 3, 4), (7, 2, 12), (1, 4, 2), (3, 1, 0)]:
        labels = rng.permutation(np.arange(1, m + 1) % 2)
        yield rng.uniform(0, 2, (m, n)), labels, round(rng.uniform(0.2, 0.9), 2), steps


train_head = Exercise(
    "train_head",
    train_head_cases,
    example=(np.array([[2.0, 0.0], [0.0, 1.0], [4.0, 1.0]]), np.array([1, 0, 1]), 0.6, 1),
    returns=("w", "b"),
    arrays=True,
    numbers=["b"],
    hints=[
        "In each step, find every example's probability, then its error (the probability minus "
        "the label), then both gradients, and move against them.",
        r"With $F$ for the features and $e = \sigma(Fw + b) - y$, the gradient of $w$ is "
        r"$F^T e / m$, and that of $b$ is the mean of $e$.",
        "A matrix of shape (m, n) `@` a flat array of shape (n,) is a flat array of shape (m,). "
        "Keep everything flat: a column minus a flat array broadcasts to a square.",
    ],
    mistakes=[
        Mistake(
            "gradients-summed",
            ("errors) / m", "np.mean"),
            ("errors)", "np.sum"),
            "The gradients are sums over the examples. The cost is a mean, so they are means too.",
        ),
        Mistake(
            "no-sigmoid",
            "sigmoid(features @ w + b)",
            "features @ w + b",
            "The errors compare the raw scores with the labels, which is linear regression. Turn "
            "the scores into probabilities first.",
        ),
        Mistake(
            "uphill",
            ("w - learning_rate", "b - learning_rate"),
            ("w + learning_rate", "b + learning_rate"),
            "Each step climbs the cost. With errors of probability minus label, subtract the "
            "gradient.",
        ),
        Mistake(
            "errors-found-once",
            "sigmoid(features @ w + b)",
            "0.5",
            "Every step uses the errors of the starting weights. Work them out afresh inside the "
            "loop.",
        ),
        Mistake(
            "bias-not-trained",
            "b - learning_rate * np.mean(errors)",
            "0.0",
            "`b` stays at 0. It has a gradient too, and takes a step whenever `w` does.",
        ),
        Mistake(
            "dw-not-averaged",
            "errors) / m",
            "errors)",
            "The gradient of `w` is a sum over the examples. The cost is a mean, so divide by "
            "their number.",
        ),
        Mistake(
            "db-not-averaged",
            "np.mean",
            "np.sum",
            "The gradient of `b` is a sum over the examples. The cost is a mean, so it is a mean "
            "too.",
        ),
        Mistake(
            "bias-left-out",
            "features @ w + b",
            "features @ w",
            "The scores leave out `b`. Add it before the sigmoid.",
        ),
        Mistake(
            "bias-without-learning-rate",
            "b - learning_rate * np",
            "b - np",
            "The step of `b` lacks the learning rate.",
        ),
        Mistake(
            "updated-in-turn",
            "np.mean(errors)",
            "np.mean(sigmoid(features @ w + b) - labels)",
            "The gradient of `b` is found after `w` has moved. Find both from the same errors.",
        ),
        Mistake(
            "first-probability-only",
            "w + b) - labels",
            "w + b)[0] - labels",
            "Every example gets the first one's probability. In this lesson `sigmoid` returns one "
            "array, not a pair.",
        ),
        Mistake(
            "uphill",
            "sigmoid(features @ w + b) - labels",
            "labels - sigmoid(features @ w + b)",
            "Each step climbs the cost. With errors of probability minus label, subtract the "
            "gradient.",
        ),
        Mistake(
            "examples-as-columns",
            "features @ w",
            "w @ features",
            "The weights multiply the features from the left, as when examples are columns. Here "
            "each example is a row.",
        ),
    ],
    styles=[
        """def train_head(F, y, rate, count):
    F = np.column_stack([F, np.ones(len(F))])
    theta = np.zeros(F.shape[1])
    for _ in range(count):
        theta += rate * (y - 1 / (1 + np.exp(-F @ theta))) @ F / len(F)
    return [theta[:-1], theta[-1]]""",
        """def train_head(features, labels, learning_rate, steps):
    X, Y = features.T, labels.reshape(1, -1)
    w, b = np.zeros((len(X), 1)), 0
    for step in range(steps):
        dZ = sigmoid(np.dot(w.T, X) + b) - Y
        w -= learning_rate * np.dot(X, dZ.T) / Y.size
        b -= learning_rate * dZ.sum() / Y.size
    return w[:, 0], np.array(b)""",
    ],
)


def evidence_cases(rng, master):
    for shape in [(2, 3, 4, 5), (1, 2, 2, 2), (3, 1, 1, 4), (1, 3, 2, 1)]:
        bias = float(rng.choice([-1, 1]) * rng.uniform(0.5, 2))
        yield rng.uniform(0, 2, shape), rng.normal(size=shape[-1]), bias


evidence_map = Exercise(
    "evidence_map",
    evidence_cases,
    example=(np.array([[[[4.0, 0.0], [1.0, 1.0], [1.0, 5.0]]]]), np.array([2.0, -1.0]), -3.0),
    returns="evidence",
    arrays=True,
    atol=1e-5,
    hints=[
        "Try the smallest grid first. If there is only one position, what must its evidence be?",
        r"For two positions with channels $p$ and $q$, the score is $w \cdot (p + q)/2 + b$. "
        r"Rewrite that as (something with $p$ + the same with $q$) / 2. How much of $b$ does "
        r"each get?",
        "With a flat array on its right, `@` takes a dot product along the last axis of the array "
        "on its left, however many axes that has.",
    ],
    mistakes=[
        Mistake(
            "bias-left-out",
            "w + b",
            "w",
            "The mean of your map misses the head's score by exactly `b`. The bias must be shared "
            "out too.",
        ),
        Mistake(
            "bias-divided",
            "w + b",
            "w + b / maps[0, :, :, 0].size",
            "The bias is divided by the number of positions. Taking the mean divides by that "
            "again, so too little of it is left.",
        ),
        Mistake(
            "adds-up-to-the-score",
            "maps @ w + b",
            "(maps @ w + b) / maps[0, :, :, 0].size",
            "The sum of your map is the head's score. It is the mean that should be.",
        ),
        Mistake(
            "probabilities",
            "maps @ w + b",
            "sigmoid(maps @ w + b)",
            "These are probabilities. The sigmoid is not linear, so their mean is not the score "
            "z: stop before it.",
        ),
        Mistake(
            "channels-averaged",
            "maps @ w",
            "(maps * w).mean(axis=3)",
            "The weighted channels are averaged. The head adds them up.",
        ),
        Mistake(
            "bias-for-each-channel",
            "w + b",
            "w + b * len(w)",
            "The bias is added once for each channel. Add it once, after the sum.",
        ),
        Mistake(
            "maps-averaged",
            "maps @ w",
            "maps.mean(axis=(1, 2)) @ w",
            "The positions are averaged, which gives the head's score. The evidence has a number "
            "for each position.",
        ),
    ],
    styles=[
        """def evidence_map(maps, w, b):
    maps *= w
    return maps.sum(axis=-1) + b""",
        """def evidence_map(F, weights, bias):
    out = np.full(F.shape[:3], float(bias))
    for channel, weight in enumerate(weights):
        out += weight * F[:, :, :, channel]
    return out""",
    ],
)
