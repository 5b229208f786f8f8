"""Cases, hints, known mistakes and other right answers for the lesson on convolutions."""

import numpy as np

from purrceptron.authoring import Exercise, Mistake


def one_picture(rows):
    """A batch of one picture with one channel."""
    return np.array(rows, dtype=float)[np.newaxis, :, :, np.newaxis]


def one_filter(rows):
    return np.array(rows, dtype=float)[:, :, np.newaxis, np.newaxis]


SQUARE = one_picture([[1, 2], [3, 4]])
UPRIGHT_EDGES = one_filter([[-1, 0, 1], [-1, 0, 1], [-1, 0, 1]])

# The shape of X, k, and the number of filters. The last two are the network's dense layers, and
# a filter that is larger than its picture.
LAYERS = [((2, 4, 5, 3), 3, 2), ((1, 3, 3, 2), 3, 2), ((3, 1, 1, 4), 1, 1), ((2, 3, 2, 1), 5, 3)]
POOLED = [(2, 4, 6, 3), (1, 4, 4, 2), (3, 2, 2, 1)]


def slide_cases(rng, master):
    for shape, k in [((4, 6), 3), ((5, 5), 2), ((3, 3), 3), ((3, 2), 1)]:
        yield rng.normal(size=shape), rng.normal(size=(k, k))


PRODUCTS = "picture[i : i + k, j : j + k] * weights"

slide_filter = Exercise(
    "slide_filter",
    slide_cases,
    example=(
        np.array([[1.0, 1, 5, 5], [1, 1, 5, 2], [1, 2, 5, 0]]),
        UPRIGHT_EDGES[:, :, 0, 0],
    ),
    returns="feature_map",
    arrays=True,
    hints=[
        "In a row of 7 pixels, a filter that is 3 wide can start at 0, 1, 2, 3 or 4. Make an "
        "array of zeros of the right size, and fill in one entry at a time.",
        r"The map has $\text{height} - k + 1$ rows. Entry $(i, j)$ is "
        r"$\sum_{u, v} \text{picture}_{i + u,\, j + v} \, \text{weights}_{u, v}$.",
        "`a[2:5, 1:4]` is the 3 × 3 patch whose top left corner is `a[2, 1]`. `*` multiplies "
        "entry by entry, and `np.sum` adds up a whole array.",
    ],
    mistakes=[
        Mistake(
            "last-place-missed",
            "height - k + 1, width - k + 1",
            "height - k, width - k",
            "The map is one row and one column too small. The filter also fits in the place "
            "where it touches the far edge.",
        ),
        Mistake(
            "matrix-product",
            PRODUCTS,
            PRODUCTS.replace("*", "@"),
            "The patch and the filter are multiplied as matrices. Each pixel should meet only "
            "the weight that lies on it.",
        ),
        Mistake(
            "mean-of-products",
            "np.sum(",
            "np.mean(",
            "Each entry is the mean of the products. A neuron adds them up.",
        ),
        Mistake(
            "filter-turned",
            "* weights",
            "* weights[::-1, ::-1]",
            "The filter is turned by half a circle, as in signal processing. In a network it "
            "lies on the patch just as it is written.",
        ),
        Mistake(
            "filter-transposed",
            "* weights",
            "* weights.T",
            "The filter's rows lie on the patch's columns. In both, the first index is the row.",
        ),
        Mistake(
            "one-pixel-only",
            PRODUCTS,
            "picture[i, j] * weights",
            "Every weight meets the same pixel. Cut out a whole patch, with a slice on each axis.",
        ),
        Mistake(
            "patch-size-fixed",
            "i : i + k, j : j + k",
            "i : i + 3, j : j + 3",
            "The patch is always 3 × 3. It must be as large as the filter.",
        ),
        Mistake(
            "map-taken-as-square",
            "width - k + 1",
            "height - k + 1",
            "The picture's height sets both sides of the map. The number of columns follows from "
            "the width.",
        ),
        Mistake(
            "slices-chained",
            "i : i + k, j : j + k",
            "i : i + k][j : j + k",
            "Two slices in a row both cut the rows. Put them in one pair of brackets, with a "
            "comma.",
        ),
        Mistake(
            "map-as-large-as-picture",
            "height - k + 1, width - k + 1",
            "height, width",
            "The filter runs off the edge of the picture. It fits in fewer places than there are "
            "pixels.",
        ),
        Mistake(
            "map-of-integers",
            "(rows, columns))",
            "(rows, columns), int)",
            "The entries have lost their fractions, as in an array of integers.",
        ),
    ],
    styles=[
        """
def slide_filter(image, kernel):
    k = kernel.shape[0]
    rows, columns = np.array(image.shape) - (k - 1)
    return sum(kernel[u, v] * image[u:, v:][:rows, :columns] for u, v in np.ndindex(k, k))
""",
        """
def slide_filter(picture, weights):
    views = np.lib.stride_tricks.sliding_window_view(picture, weights.shape)
    return np.einsum("ijuv,uv->ij", views, weights)
""",
    ],
)


def patches_cases(rng, master):
    for shape, k, _ in LAYERS:
        yield rng.normal(size=shape), k


ORDER = "transpose(0, 1, 2, 4, 5, 3)"
PADS = "[(0, 0), border, border, (0, 0)]"

patches = Exercise(
    "patches",
    patches_cases,
    example=(SQUARE, 3),
    returns="P",
    loops=True,
    arrays=True,
    hints=[
        "Pad the two middle axes only. The patch that is centred on pixel `(i, j)` then has its "
        "top left corner at `(i, j)` of the padded pictures, as in Exercise 1. A `:` on the first "
        "axis cuts it out of all pictures at once.",
        r"Fill an array of shape $(m, h, w, k, k, c)$, and reshape it at the end. Its entry "
        r"$(n, i, j, u, v)$ is the padded pictures' pixel $(n,\, i + u,\, j + v)$. You can loop "
        r"over $i$ and $j$ and slice $u$ and $v$, or the other way round.",
        "`np.pad` needs four pairs here, of which the first and last are `(0, 0)`. With loops "
        "over `u` and `v`, each round copies one slice of `h` rows and `w` columns into "
        "`[:, :, :, u, v]`.",
    ],
    mistakes=[
        Mistake(
            "channels-first",
            "." + ORDER,
            "",
            "Each patch has the right numbers, but one whole channel after another. A pixel's "
            "channels should be side by side: the order of the axes is row, column, channel.",
        ),
        Mistake(
            "patch-transposed",
            ORDER,
            "transpose(0, 1, 2, 5, 4, 3)",
            "Each patch is read column by column. Read it row by row.",
        ),
        Mistake(
            "not-centred",
            "(k // 2, k // 2)",
            "(0, k - 1)",
            "Each patch starts at its pixel, and should be centred on it. Put half of the zeros "
            "before the picture and half after.",
        ),
        Mistake(
            "edge-repeated",
            PADS,
            PADS + ', "edge"',
            "The border repeats the picture's edge. It should be zeros.",
        ),
        Mistake(
            "not-flattened",
            "reshape(m, h, w, k * k * c)",
            "copy()",
            "Each patch still has three axes. Reshape them into one, so that a patch is a row.",
        ),
        Mistake(
            "every-axis-padded",
            PADS,
            "k // 2",
            "All four axes are padded, so there are extra pictures and channels. Give `np.pad` a "
            "pair for each axis, with zeros for the first and the last.",
        ),
        Mistake(
            "padding-fixed",
            "(k // 2, k // 2)",
            "(1, 1)",
            "The border is always one pixel wide, which suits only 3 × 3 patches. It must depend "
            "on `k`.",
        ),
        Mistake(
            "padding-too-wide",
            "(k // 2, k // 2)",
            "(k, k)",
            "The border is `k` pixels wide. A centred patch reaches less than half as far past "
            "the edge.",
        ),
        Mistake(
            "padding-on-both-sides",
            "(k // 2, k // 2)",
            "(k - 1, k - 1)",
            "All the zeros that a row needs are put on each side of it. Put half before and half "
            "after.",
        ),
        Mistake(
            "padding-in-front",
            "(k // 2, k // 2)",
            "(k - 1, 0)",
            "Each patch ends at its pixel, and should be centred on it. Put half of the zeros "
            "before the picture and half after.",
        ),
        Mistake(
            "last-axes-padded",
            PADS,
            "[(0, 0), (0, 0), border, border]",
            "The columns and the channels are padded. The rows and columns are the two middle "
            "axes.",
        ),
    ],
    styles=[
        """
def patches(pictures, size):
    m, h, w, c = pictures.shape
    p = (size - 1) // 2
    framed = np.zeros((m, h + 2 * p, w + 2 * p, c))
    framed[:, p : p + h, p : p + w] = pictures
    shifts = [framed[:, u : u + h, v : v + w] for u in range(size) for v in range(size)]
    return np.concatenate(shifts, axis=-1)
""",
        """
def patches(X, k):
    m, h, w, c = X.shape
    X = np.pad(X, ((0,), (k // 2,), (k // 2,), (0,)))
    P = np.empty((m, h, w, c * k**2))
    for i, j in np.ndindex(h, w):
        P[:, i, j] = X[:, i : i + k, j : j + k].reshape(m, -1)
    return P
""",
    ],
)


def layers(rng):
    for shape, k, filters in LAYERS:
        yield rng.normal(size=shape), rng.normal(size=(k, k, shape[3], filters))


def forward_cases(rng, master):
    for X, W in layers(rng):
        yield X, W, rng.normal(size=W.shape[3])


COLUMNS = "W.reshape(k * k * c_in, c_out)"

conv_forward = Exercise(
    "conv_forward",
    forward_cases,
    example=(SQUARE, UPRIGHT_EDGES, np.array([0.5])),
    returns="Z",
    arrays=True,
    hints=[
        "Your patches are rows already. Make each filter a column, with its weights in the same "
        "order as the numbers in a patch.",
        r"$Z = P\,F + b$, where $P$ has shape $(m, h, w, k^2 c_\text{in})$ and the matrix of "
        r"filters $F$ has shape $(k^2 c_\text{in},\, c_\text{out})$.",
        "The axes of `W` are in the right order, so `reshape` alone makes $F$. Broadcasting adds "
        "`b` along the last axis.",
    ],
    mistakes=[
        Mistake(
            "filters-mixed",
            COLUMNS,
            "W.reshape(c_out, -1).T",
            "The filters' weights are mixed up with one another. `reshape` never moves an axis: "
            "the filters run along the last axis of `W`, so they must stay on the last.",
        ),
        Mistake(
            "channels-first",
            COLUMNS,
            "W.transpose(2, 0, 1, 3).reshape(-1, c_out)",
            "Each filter is flattened one channel after another, but a patch has a pixel's "
            "channels side by side. The two orders must match.",
        ),
        Mistake(
            "no-bias",
            "columns + b",
            "columns + 0 * b",
            "The biases have no effect. Add each filter's bias to every entry of its map.",
        ),
        Mistake(
            "relu-included",
            "return Z",
            "return np.maximum(Z, 0)",
            "The negative entries are zero. Return the weighted sums: the ReLU is a layer of its "
            "own.",
        ),
        Mistake(
            "patch-size-fixed",
            "patches(X, k)",
            "patches(X, 3)",
            "The patches are always 3 × 3. They must be as large as the filters.",
        ),
        Mistake(
            "channels-left-out",
            "k * k * c_in",
            "k * k",
            "The matrix of filters has no room for the input channels. A filter has a weight for "
            "each number in a patch.",
        ),
        Mistake(
            "entry-by-entry",
            "@ columns",
            "* columns",
            "The patches and the filters are multiplied entry by entry. A weighted sum needs a "
            "matrix product.",
        ),
        Mistake(
            "bias-as-a-column",
            "columns + b",
            "columns + b.reshape(-1, 1)",
            "The biases are made a column, so they line up with the wrong axis. The filters run "
            "along the last, which a flat array fits.",
        ),
        Mistake(
            "filters-flipped",
            "W.reshape(",
            "W[::-1, ::-1].reshape(",
            "The filters are turned by half a circle. In a network they lie on the patch just as "
            "they are written.",
        ),
    ],
    styles=[
        """
def conv_forward(pictures, filters, biases):
    cut = patches(pictures, len(filters))
    out = np.dot(cut.reshape(-1, cut.shape[-1]), filters.reshape(cut.shape[-1], -1))
    out += biases
    return out.reshape(*pictures.shape[:3], -1)
""",
        """
def conv_forward(X, W, b):
    _, h, w, _ = X.shape
    p = len(W) // 2
    X = np.pad(X, [(0, 0), (p, p), (p, p), (0, 0)])
    return b + sum(X[:, u : u + h, v : v + w] @ W[u, v] for u, v in np.ndindex(W.shape[:2]))
""",
    ],
)


def pool_cases(rng, master):
    for shape in POOLED:
        yield (rng.normal(size=shape),)
    yield (-rng.uniform(1, 2, (1, 2, 4, 2)),)


POOLING = "np.maximum(taller[:, :, 0::2], taller[:, :, 1::2])"

max_pool = Exercise(
    "max_pool",
    pool_cases,
    example=(one_picture([[1, 7, 0, 2], [3, 4, 5, 1]]),),
    returns="A",
    arrays=True,
    hints=[
        "Think of four smaller pictures: the top left corners of all tiles, the top right "
        "corners, and so on. Or give the rows and the columns within a tile axes of their own.",
        r"$A_{i,j}$ is the largest of $X_{2i,\,2j}$, $X_{2i,\,2j+1}$, $X_{2i+1,\,2j}$ and "
        r"$X_{2i+1,\,2j+1}$, for each picture and channel.",
        "The slice `1::2` takes every second entry, from entry 1, and `np.maximum` compares two "
        "arrays entry by entry. Or `reshape` can split an axis of length `h` into `h // 2` and "
        "`2`, and `max` accepts a tuple of axes.",
    ],
    mistakes=[
        Mistake(
            "tiles-scattered",
            POOLING,
            "X.reshape(m, 2, h // 2, 2, w // 2, c).max(axis=(1, 3))",
            "The four numbers of a tile come from the four quarters of the map. When you split "
            "an axis, neighbours end up along the second of the two new axes.",
        ),
        Mistake(
            "tiles-in-a-row",
            POOLING,
            "X.reshape(m, h // 2, w // 2, 4, c).max(axis=3)",
            "Each tile is four pixels in reading order, not a square. `reshape` does not move "
            "numbers, so split the rows and the columns separately.",
        ),
        Mistake(
            "tiles-overlap",
            POOLING,
            "np.lib.stride_tricks.sliding_window_view(X, (2, 2), (1, 2)).max(axis=(4, 5))"
            "[:, : h // 2, : w // 2]",
            "Each tile starts one pixel after the last, so they overlap and miss most of the "
            "map. Step by two.",
        ),
        Mistake(
            "mean-pooling",
            POOLING,
            "X.reshape(m, h // 2, 2, w // 2, 2, c).mean(axis=(2, 4))",
            "Each entry is the mean of its tile. Keep the largest number.",
        ),
        Mistake(
            "never-negative",
            "return A",
            "return np.maximum(A, 0)",
            "A tile of negative numbers gives 0. Compare a tile's numbers only with one another, "
            "and not with a starting value of zero.",
        ),
        Mistake(
            "maps-pooled-together",
            "return A",
            "return A.max(axis=(0, 3), keepdims=True) + 0 * A",
            "All pictures and channels get the same numbers. Take the largest over a tile's rows "
            "and columns only: `max` needs an `axis`.",
        ),
        Mistake(
            "corner-missed",
            POOLING,
            "np.maximum(taller[:, :, 0::2], X[:, 0::2, 1::2])",
            "The bottom right corner of each tile never counts. Compare all four corners.",
        ),
        Mistake(
            "corner-missed",
            POOLING,
            "np.maximum(X[:, 0::2, 0::2], taller[:, :, 1::2])",
            "The bottom left corner of each tile never counts. Compare all four corners.",
        ),
        Mistake(
            "diagonal-only",
            POOLING,
            "np.maximum(X[:, 0::2, 0::2], X[:, 1::2, 1::2])",
            "Only the top left and the bottom right of each tile count. Compare all four corners.",
        ),
        Mistake(
            "rows-only",
            POOLING,
            "taller",
            "Only the rows are pooled, so the maps keep their width. Pool the columns too.",
        ),
        Mistake(
            "channels-pooled-together",
            "return A",
            "return A.max(axis=3, keepdims=True) + 0 * A",
            "All channels get the same numbers. Take the largest over a tile's rows and columns "
            "only.",
        ),
    ],
    styles=[
        """
def max_pool(maps):
    m, h, w, c = maps.shape
    return maps.reshape(m, h // 2, 2, w // 2, 2, c).max(axis=(2, 4))
""",
        """
def max_pool(X):
    return np.max([X[:, u::2, v::2] for u in (0, 1) for v in (0, 1)], axis=0)
""",
    ],
)


def through_a_layer(measure_backward, X, dZ, epsilon):
    def layer(A):  # each entry times each square
        assert np.shape(A) == X.shape, "`layer` needs the shape of `X`."
        return np.outer(A, A**2).reshape(dZ.shape)

    return measure_backward(layer, X.copy(), dZ, epsilon)


def measure_cases(rng, master):
    # Only a large nudge tells the centred difference from its neighbours.
    for shape, out, epsilon in [
        ((3,), (3, 3), 0.25),
        ((2, 2), 16, 1e-4),
        ((1, 2, 1), (2, 1, 2), 0.5),
    ]:
        yield rng.uniform(0.5, 2, shape), rng.normal(size=out), epsilon


measure_backward = Exercise(
    "measure_backward",
    measure_cases,
    probe=through_a_layer,
    example=(np.array([1.0, 2.0]), np.array([[1.0, 0.0], [0.0, 10.0]]), 0.5),
    returns="dX",
    arrays=True,
    hints=[
        "This is lesson 5's `numerical_gradient`, for the function that takes an array to the "
        "single number $J$. For each entry, find $J$ with that entry a little higher, and again "
        "with it a little lower.",
        r"The entry of `dX` is $\frac{J^{+} - J^{-}}{2\varepsilon}$, where "
        r"$J^{+} = \sum \text{layer}(X^{+}) \odot dZ$, and $X^{+}$ has that one entry raised by "
        r"$\varepsilon$.",
        "Start from `np.zeros(X.shape)`. In each round, make fresh copies with `X.copy()` and "
        "change one entry of each. `np.sum` with no axis gives a single number.",
    ],
    mistakes=[
        Mistake(
            "dZ-ignored",
            "change * dZ",
            "change + 0 * dZ",
            "Every output counts the same, as if `dZ` were all ones. Weigh each output by its "
            "entry of `dZ` before you add them up.",
        ),
        Mistake(
            "one-sided-difference",
            ("layer(X - nudge)", "(2 * epsilon)"),
            ("layer(X)", "epsilon"),
            "This is the one-sided difference, from `X` upwards. Compare a point above `X` with "
            "a point below it.",
        ),
        Mistake(
            "distance-not-doubled",
            "(2 * epsilon)",
            "epsilon",
            "The result is twice too large. The two points are `epsilon` either side of `X`: how "
            "far apart does that make them?",
        ),
        Mistake(
            "all-entries-nudged",
            "nudge[index] = epsilon",
            "nudge += epsilon",
            "All entries are nudged at once, so every result is the same. Move one entry and hold "
            "the others still.",
        ),
        Mistake(
            "entry-not-restored",
            "(2 * epsilon)",
            "(2 * epsilon); X = X - nudge",
            "Each entry stays lowered after its turn, so later ones are measured at the wrong "
            "point. Put the entry back, or work on copies.",
        ),
        Mistake(
            "shaped-like-dZ",
            "dX = np.zeros(X.shape)",
            "dX = np.zeros(dZ.shape)",
            "`dX` is made in the shape of `dZ`. It has one entry for each entry of `X`.",
        ),
        Mistake(
            "mean-for-sum",
            "np.sum(",
            "np.mean(",
            "The weighted outputs are averaged. Add them up.",
        ),
        Mistake(
            "difference-reversed",
            "layer(X + nudge) - layer(X - nudge)",
            "layer(X - nudge) - layer(X + nudge)",
            "The result has the opposite sign. Take the lower point's value from the higher "
            "point's.",
        ),
        Mistake(
            "denominator-not-bracketed",
            "(2 * epsilon)",
            "2 * epsilon",
            "The difference is halved and then multiplied by `epsilon`. The denominator needs "
            "brackets.",
        ),
        Mistake(
            "nudges-pile-up",
            ("        nudge = np.zeros(X.shape)\n", "dX = np.zeros(X.shape)"),
            ("", "dX, nudge = np.zeros(X.shape), np.zeros(X.shape)"),
            "Each entry stays nudged after its turn, so the nudges pile up. Start from `X` itself "
            "in every round.",
        ),
        Mistake(
            "half-the-distance",
            "layer(X - nudge)",
            "layer(X)",
            "The lower point is `X` itself, and not a nudge below it. After raising an entry, it "
            "takes twice the nudge to get there.",
        ),
    ],
    styles=[
        """
def measure_backward(f, point, upstream, h=1e-5):
    slopes = np.empty_like(point)
    for index in np.ndindex(point.shape):
        kept = point[index]
        point[index] = kept + h
        high = (f(point) * upstream).sum()
        point[index] = kept - h
        slopes[index] = (high - (f(point) * upstream).sum()) / h / 2
        point[index] = kept
    return slopes
""",
        """
def measure_backward(layer, X, dZ, epsilon=1e-5):
    steps = epsilon * np.eye(X.size).reshape(X.size, *X.shape)
    rises = [np.vdot(layer(X + step), dZ) - np.vdot(layer(X - step), dZ) for step in steps]
    return np.reshape(rises, X.shape) * 0.5 / epsilon
""",
    ],
)


def backward_cases(rng, master):
    for X, W in layers(rng):
        yield rng.normal(size=(*X.shape[:3], W.shape[3])), X, W
    # A nudge is lost in pixels this large, so measuring cannot stand in for deriving.
    X, W = 1e18 * rng.uniform(1, 2, (1, 1, 2, 1)), rng.normal(size=(1, 1, 1, 2))
    yield rng.uniform(1, 2, (1, 1, 2, 2)), X, W


MEASURED = (
    "`dX` is 0 where the pixels are huge, as it is when it is measured: a small nudge is lost in "
    "rounding. Measuring is for testing, and far too slow for training. Use a formula."
)
DX_BY_FORMULA = "conv_forward(dZ, turned, np.zeros(c_in))"
DX_BY_NUDGING = "measure_backward(lambda A: conv_forward(A, W, 0 * db), X, dZ)"
DB_BY_NUDGING = "measure_backward(lambda b: conv_forward(X, W, b), np.zeros(c_out), dZ)"


conv_backward = Exercise(
    "conv_backward",
    backward_cases,
    example=(one_picture([[1, 0], [0, 10]]), SQUARE, one_filter(np.arange(1, 10).reshape(3, 3))),
    returns=("dX", "dW", "db"),
    loops=True,
    arrays=True,
    hints=[
        "Each entry of `dZ` acts as the single 1 did, scaled by its value, and the effects add "
        "up. It adds itself to its filter's `db`, a multiple of its patch to its filter's `dW`, "
        "and a multiple of its filter to its patch of `dX`. What lands on the padding is dropped.",
        r"Give $P$ and $dZ$ one row for each pixel of each picture. Then $Z = P F + b$ is a dense "
        r"layer, so $dF = P^\top dZ$ and $dP = dZ \, F^\top$. `dW` is $dF$ in another shape. For "
        r"`dX`, undo `patches`: add each number of $dP$ to the pixel from which it was copied.",
        "For `dX`, start from zeros in the padded shape. For each place `(u, v)` in the filter, "
        "`W[u, v]` is a matrix that can take `dZ` from `c_out` channels back to `c_in`. Add that "
        "product, with `+=`, to the slice of `h` rows and `w` columns that starts at `(u, v)`. At "
        "the end cut the border off, and mind that it has width 0 when `k` is 1.",
    ],
    mistakes=[
        Mistake(
            "divided-by-m",
            "return dX, dW, db",
            "return dX, dW / len(X), db / len(X)",
            "`dW` and `db` are divided by the number of pictures. In this lesson `dZ` holds that "
            "factor already, so only add.",
        ),
        Mistake(
            "bias-averaged",
            "dZ.sum(",
            "dZ.mean(",
            "`db` is a mean. A bias is used at every pixel of every picture, and collects the "
            "gradient of each use.",
        ),
        Mistake(
            "filters-mixed",
            "rows.T @ dZ.reshape(-1, c_out)",
            "dZ.reshape(-1, c_out).T @ rows",
            "`dW` has the right numbers in the wrong places. Before you reshape it, each filter "
            "must be a column, as in the forward pass.",
        ),
        Mistake(
            "stamp-turned",
            "W[::-1, ::-1]",
            "W",
            "In `dX`, each stamp of the filter is turned by half a circle. Convolving `dZ` with "
            "the filter as it is does that: compare with the figure of the single 1.",
        ),
        Mistake(
            "stamps-overwritten",
            DX_BY_FORMULA,
            """np.pad(0 * X, [(0, 0), (0, k - 1), (0, k - 1), (0, 0)])
    h, w = X.shape[1:3]
    for u, v in np.ndindex(k, k):
        dX[:, u : u + h, v : v + w] = dZ @ W[u, v].T
    dX = dX[:, k // 2 : k // 2 + h, k // 2 : k // 2 + w]""",
            "Each pixel of `dX` keeps only the last gradient that reached it. A pixel lies in "
            "many patches, and their gradients add up.",
        ),
        Mistake(
            "border-cut-with-minus-zero",
            "return dX,",
            "return (dX if k > 1 else dX[:, :0, :0]),",
            "`dX` is empty when `k` is 1. The border then has width 0, and the slice `0:-0` "
            "holds nothing. Count the end of the slice from the start.",
        ),
        Mistake("measured", DX_BY_FORMULA, DX_BY_NUDGING, MEASURED),
        Mistake(
            "measured",
            (DX_BY_FORMULA, "dZ.sum(axis=(0, 1, 2))"),
            (DX_BY_NUDGING, DB_BY_NUDGING),
            MEASURED,
        ),
        Mistake(
            "bias-divided-by-m",
            "return dX, dW, db",
            "return dX, dW, db / len(X)",
            "`db` is divided by the number of pictures. In this lesson `dZ` holds that factor "
            "already, so only add.",
        ),
        Mistake(
            "filters-divided-by-m",
            "return dX, dW, db",
            "return dX, dW / len(X), db",
            "`dW` is divided by the number of pictures. In this lesson `dZ` holds that factor "
            "already, so only add.",
        ),
        Mistake(
            "bias-summed-over-filters",
            "axis=(0, 1, 2)",
            "",
            "`db` is one number for all the filters. Each has its own bias, so leave the last "
            "axis out of the sum.",
        ),
        Mistake(
            "channels-not-swapped",
            ".swapaxes(2, 3)",
            "",
            "The filters still lead from the input channels to the output channels. On the way "
            "back, those two axes change places.",
        ),
        Mistake(
            "every-axis-flipped",
            "W[::-1, ::-1]",
            "np.flip(W)",
            "The filters are flipped along all four axes, which also reverses the channels. Turn "
            "only the rows and the columns.",
        ),
    ],
    styles=[
        """
def conv_backward(upstream, pictures, filters):
    _, h, w, _ = pictures.shape
    p = len(filters) // 2
    framed = np.pad(pictures, [(0, 0), (p, p), (p, p), (0, 0)])
    d_framed, d_filters = np.zeros_like(framed), np.zeros_like(filters)
    for u, v in np.ndindex(filters.shape[:2]):
        window = np.s_[:, u : u + h, v : v + w]
        d_framed[window] += upstream @ filters[u, v].T
        d_filters[u, v] = np.tensordot(framed[window], upstream, [(0, 1, 2), (0, 1, 2)])
    return [d_framed[:, p : p + h, p : p + w], d_filters, np.einsum("nijf->f", upstream)]
""",
        """
def conv_backward(dZ, X, W):
    m, h, w, c = X.shape
    k, flat = len(W), dZ.reshape(m * h * w, -1)
    dF = patches(X, k).reshape(len(flat), -1).T.dot(flat)
    dP = flat.dot(W.reshape(dF.shape).T).reshape(m, h, w, k, k, c)
    dX = np.zeros((m, h + k - 1, w + k - 1, c))
    for u, v in np.ndindex(k, k):
        dX[:, u : u + h, v : v + w] += dP[:, :, :, u, v]
    return dX[:, k // 2 :, k // 2 :][:, :h, :w], dF.reshape(k, k, c, -1), flat.sum(0)
""",
    ],
)


def pool_backward_cases(rng, master):
    def with_gradient(X):
        m, h, w, c = X.shape
        return rng.normal(size=(m, h // 2, w // 2, c)), X

    yield with_gradient(rng.normal(size=(2, 4, 2, 3)))
    for shape in POOLED:
        yield with_gradient(rng.integers(-2, 1, shape).astype(float))  # full of ties
    yield with_gradient(one_picture([[0, 0, 2, 2, -3, -1], [0, 0, 2, 1, -2, -4]]))


SHARES = "enlarge(dA / counts)"

max_pool_backward = Exercise(
    "max_pool_backward",
    pool_backward_cases,
    example=(one_picture([[10, 6]]), one_picture([[1, 7, 5, 2], [3, 4, 5, 1]])),
    returns="dX",
    arrays=True,
    hints=[
        "The first attempt finds the right winners. What it does not know is how many of them "
        "each tile has.",
        r"A winner gets $dA / n$, where $n$ is the number of winners in its own tile. The counts "
        r"$n$ make an array in the shape of `dA`.",
        "Counting is pooling, with a sum in the place of the maximum. Turn the mask into numbers "
        "first, with `astype(float)`: between two masks, `+` means *or*.",
    ],
    mistakes=[
        Mistake(
            "ties-not-shared",
            SHARES,
            "enlarge(dA)",
            "Every tied winner gets the whole of its tile's gradient, and should get a share. "
            "In a tile with two winners, the divisor must come out as 2.",
        ),
        Mistake(
            "always-quartered",
            SHARES,
            "enlarge(dA / 4)",
            "Every winner gets a quarter, even one that has no equal. Count each tile's winners.",
        ),
        Mistake(
            "counted-over-the-map",
            SHARES,
            "enlarge(dA / counts.sum(axis=(1, 2), keepdims=True))",
            "The gradient is divided by the number of winners in its whole map. Each tile needs "
            "its own count.",
        ),
        Mistake(
            "counted-over-everything",
            SHARES,
            "enlarge(dA / counts.sum())",
            "The gradient is divided by the number of winners in the whole batch. Each tile of "
            "each channel needs its own count.",
        ),
        Mistake(
            "losers-paid",
            "winners * " + SHARES,
            "enlarge(dA / 4)",
            "All four entries of a tile share its gradient, as they would after a mean. An entry "
            "that lost has no effect on the output, so it gets 0.",
        ),
        Mistake(
            "first-winner-only",
            "in_columns = ",
            """tiles = winners.reshape(m, h // 2, 2, w // 2, 2, c).swapaxes(2, 3)
    first = tiles.reshape(m, h // 2, w // 2, 4, c).cumsum(axis=3).reshape(tiles.shape) == 1
    winners = (tiles * first).swapaxes(2, 3).reshape(X.shape)
    in_columns = """,
            "In a tie, the first winner takes everything. That would train well too, but this "
            "exercise asks for equal shares.",
        ),
        Mistake(
            "counts-averaged",
            "dA / counts",
            "dA / (counts / 4)",
            "The gradient is divided by the share of winners in its tile, which is a mean. Divide "
            "by their number.",
        ),
        Mistake(
            "mask-left-out",
            "winners * enlarge",
            "enlarge",
            "The losers get the same share as the winners. An entry that lost has no effect on "
            "the output, so it gets 0.",
        ),
        Mistake(
            "counts-not-enlarged",
            SHARES,
            "enlarge(dA) / counts",
            "The counts have one entry for each tile, and meet an array with one for each pixel. "
            "Divide before you enlarge, or enlarge both.",
        ),
        Mistake(
            "counts-multiplied",
            "dA / counts",
            "dA * counts",
            "The gradient is multiplied by the number of winners. They share it, so divide.",
        ),
    ],
    styles=[
        """
def max_pool_backward(upstream, maps):
    m, h, w, c = maps.shape
    tiles = maps.reshape(m, h // 2, 2, w // 2, 2, c)
    best = tiles == tiles.max(axis=(2, 4), keepdims=True)
    shares = best / best.sum(axis=(2, 4), keepdims=True)
    return (shares * upstream[:, :, None, :, None]).reshape(m, h, w, c)
""",
        """
def max_pool_backward(dA, X):
    top = max_pool(X)
    won = {(u, v): X[:, u::2, v::2] == top for u in (0, 1) for v in (0, 1)}
    dA /= sum(won.values())
    for (u, v), mask in won.items():
        X[:, u::2, v::2] = mask * dA
    return X
""",
    ],
)
