"""The figures of lesson 2. You don't need to read this to do the exercises."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from numpy.typing import NDArray

from purrceptron import plots
from purrceptron.plots import BLUE, GREY, ORANGE

Array = NDArray[Any]
NAMES = ("non-cat", "cat")
COLOURS = ("red", "green", "blue")
MOST_MISTAKES = 18  # three rows of pictures

learning_curves = plots.cost_curves


def gallery(images: Array, labels: Array) -> None:
    """Show the first six cats and the first six other pictures."""
    chosen = [i for label in (1, 0) for i in np.flatnonzero(labels == label)[:6]]
    titles = [f"{NAMES[labels[0, i]]} (y = {labels[0, i]})" for i in chosen]
    plots.pictures(list(images[chosen]), titles, "Training pictures: cats, then non-cats.")


def zoom(image: Array) -> None:
    """Show a picture, and the numbers behind its most varied patch of 4 by 4 pixels."""
    patches = np.lib.stride_tricks.sliding_window_view(image, (4, 4), axis=(0, 1))
    variety = patches.std(axis=(3, 4)).sum(axis=2)
    top, left = (int(i) for i in np.unravel_index(variety.argmax(), variety.shape))
    patch = image[top : top + 4, left : left + 4]

    figure, axes = plt.subplots(1, 5, figsize=(8.6, 2.1))
    figure.subplots_adjust(0.01, 0.03, 0.99, 0.86, wspace=0.08)
    axes[0].imshow(image)
    for colour, width in [("black", 3.5), ("white", 1.5)]:
        frame = Rectangle((left - 1, top - 1), 5, 5, fill=False, color=colour, linewidth=width)
        axes[0].add_patch(frame)
    axes[1].imshow(patch)
    for channel, axis in enumerate(axes[2:]):
        axis.imshow(patch * (np.arange(3) == channel))
        for (row, column), value in np.ndenumerate(patch[:, :, channel]):
            ink = "black" if channel == 1 and value > 160 else "white"
            axis.text(column, row, value, color=ink, ha="center", va="center", fontsize=9)
    for axis, title in zip(axes, ["a picture", "the marked pixels", *COLOURS], strict=True):
        axis.set_title(title)
        axis.axis("off")
    plots.show(
        figure, "A picture, 16 of its pixels enlarged, and their red, green and blue values."
    )


def fold_back(images: Array, flattened: Array) -> None:
    """Show the first picture, its column folded back, and a wrongly made column folded back."""
    first = images[0]
    scrambled = images.ravel()[:: len(images)]
    plots.pictures(
        [first, flattened[:, 0].reshape(first.shape), scrambled.reshape(first.shape)],
        ["picture 0", "your column 0", "a wrong column 0"],
        "The first picture; its column, folded back; and the noise that a wrong reshape makes.",
    )


def one_feature_neuron(sigmoid: Callable[[Array], Array]) -> None:
    """Plot a neuron's output against its one feature, with sliders for its parameters."""
    feature = np.linspace(-6, 6, 200)

    def draw(weight: float, bias: float) -> tuple[Figure, str]:
        figure, axis = plt.subplots(figsize=(6.4, 3))
        figure.subplots_adjust(0.1, 0.17, 0.97, 0.89)
        curve = sigmoid(weight * feature + bias)
        axis.axhline(0.5, color=GREY, linewidth=1, linestyle=":")
        axis.plot(feature, curve)
        if weight and abs(bias / weight) <= 6:
            axis.plot(-bias / weight, 0.5, "o", color=ORANGE, label="the score is 0")
            axis.legend(loc="upper left" if weight > 0 else "upper right")
        title = f"w = {weight:g}, b = {bias:g}"
        axis.set(xlabel="feature x", ylabel="probability a", ylim=(-0.03, 1.03), title=title)
        return figure, f"With {title}, the output goes from {curve[0]:.2f} to {curve[-1]:.2f}."

    halves = [half / 2 for half in range(-8, 9)]
    plots.explore(draw, weight=("weight w", halves, 1.0), bias=("bias b", halves, 0.0))


def loss_race(sigmoid: Callable[[Array], Array]) -> None:
    """Plot both losses for a cat, and gradient descent on each from a score of -6."""
    figure, (shapes, race) = plt.subplots(1, 2, figsize=(8.6, 3.3))
    figure.subplots_adjust(0.06, 0.15, 0.98, 0.9, wspace=0.22)
    scores = np.linspace(-6.5, 6, 200)
    shapes.plot(scores, np.logaddexp(0, -scores), label="cross-entropy")
    shapes.plot(scores, sigmoid(-scores) ** 2, label="squared error")
    shapes.plot([-6, -6], [6, 1], "o", color="black", label="the start")
    shapes.set(xlabel="score z", ylabel="loss", title="The loss for one cat")
    shapes.legend()

    racers, path = np.array([-6.0, -6.0]), []
    for _ in range(300):
        belief = sigmoid(racers.copy())
        path.append(belief)
        racers = racers + (1 - belief) * [1, 2 * belief[1] * (1 - belief[1])]
    race.plot(path, label=["cross-entropy", "squared error"])
    race.set(xlabel="step of gradient descent", ylabel="probability of a cat", title="The race")
    race.legend(loc="center left", bbox_to_anchor=(0.12, 0.5))
    plots.show(
        figure,
        "Left: for a very wrong score, cross-entropy is steep and squared error is flat. Right: "
        "cross-entropy passes a probability of 0.5 within 10 steps; squared error takes over 200.",
    )


def two_landscapes() -> None:
    """Plot each loss against a neuron's one weight, and where descent ends from either side."""
    feature = np.array([1, 1, 1, 1, 1, 1, 1, 1, 6, 6])
    sign = np.array([1, 1, 1, 1, 1, 1, 1, -1, -1, -1])  # 1 for a cat

    def losses(weights: Array) -> Array:
        return np.asarray(np.logaddexp(0, -np.outer(weights, sign * feature)))

    costs: dict[str, Callable[[Array], Array]] = {
        "cross-entropy": lambda weights: losses(weights).mean(axis=1),
        "squared error": lambda weights: np.mean(np.expm1(-losses(weights)) ** 2, axis=1),
    }
    figure, axes = plt.subplots(1, 2, figsize=(8.6, 3.3))
    figure.subplots_adjust(0.06, 0.15, 0.98, 0.9, wspace=0.22)
    grid, starts = np.linspace(-3, 5, 300), np.array([-2.5, 4.5])
    for axis, (name, cost) in zip(axes, costs.items(), strict=True):
        ends = starts
        for _ in range(2000):
            ends = ends - 0.8 * (cost(ends + 1e-4) - cost(ends - 1e-4)) / 2e-4
        axis.plot(grid, cost(grid))
        axis.plot(starts, cost(starts), "o", color="black", label="a run starts")
        axis.plot(ends, cost(ends), "*", color=ORANGE, markersize=15, label="a run ends")
        axis.set(xlabel="weight w", ylabel="mean loss", title=name.capitalize())
        axis.legend(loc="upper center")
    plots.show(
        figure,
        "Left: cross-entropy has one valley, and both runs end at its bottom. Right: squared error "
        "has two valleys, and the run from the right ends in the higher one.",
    )


def watch_descent(optimize: Callable[..., Any], steps: Sequence[int], learning_rate: float) -> None:
    """Train on made-up cats and rabbits, and draw the boundary after each number of steps."""
    rng = np.random.default_rng(1)
    cats = rng.normal([[0.6], [1.9]], [[0.2], [0.35]], (2, 20))
    rabbits = rng.normal([[1.3], [1.0]], [[0.2], [0.3]], (2, 20))
    animals, is_cat = np.hstack([cats, rabbits]), np.repeat([[1, 0]], 20, axis=1)
    ears, tails = np.meshgrid([0, 2], [0, 3])

    figure, axes = plt.subplots(1, len(steps), figsize=(8.6, 3.2), sharey=True, squeeze=False)
    figure.subplots_adjust(0.06, 0.15, 0.88, 0.9, wspace=0.12)
    for axis, count in zip(axes[0], steps, strict=True):
        start = np.array([[1.0], [-1.0]])
        trained = optimize(start, 0.0, animals, is_cat, count, learning_rate)[0]
        scores = trained["w"][0] * ears + trained["w"][1] * tails + trained["b"]
        axis.contourf(ears, tails, scores, [-1e9, 0, 1e9], colors=[ORANGE, BLUE], alpha=0.1)
        axis.contour(ears, tails, scores, [0], colors="black")
        axis.scatter(*cats, color=BLUE, marker="^", s=22, label="cat")
        axis.scatter(*rabbits, color=ORANGE, marker="o", s=22, label="rabbit")
        axis.set(xlabel="ear length", xticks=[0, 1, 2], title=f"after {count} steps")
    axes[0, 0].set(ylabel="tail length", yticks=[0, 1, 2, 3])
    axes[0, -1].legend(loc="center left", bbox_to_anchor=(1, 0.5), handletextpad=0)
    plots.show(figure, "Cats and rabbits as points. A straight line moves until it parts them.")


def every_cost(curves: Mapping[str, Sequence[float]]) -> None:
    """Plot costs that were recorded at every step, in lines thin enough to show a zigzag."""
    with plt.rc_context({"lines.linewidth": 1}):
        plots.cost_curves(curves, every=1)


def _cat_probabilities(trained: Mapping[str, Any], images: Array) -> Array:
    template = trained["w"].reshape(images[0].shape)
    scores = np.tensordot(images / 255, template, axes=3) + np.squeeze(trained["b"])
    return np.asarray(np.exp(-np.logaddexp(0, -scores)))


def _opinion(probability: float) -> str:
    return f"{max(probability, 1 - probability):.0%} {NAMES[int(probability > 0.5)]}"


def worst_mistakes(trained: Mapping[str, Any], images: Array, labels: Array) -> None:
    """Show the wrongly answered test pictures, the most confident first."""
    probabilities = _cat_probabilities(trained, images)
    wrong = np.flatnonzero(trained["Y_prediction_test"] != labels)
    worst = sorted(wrong, key=lambda i: -abs(probabilities[i] - 0.5))[:MOST_MISTAKES]
    missed = labels[0, wrong].sum()
    print(f"Cats missed: {missed}. Non-cats taken for cats: {len(wrong) - missed}.")
    if len(worst) < len(wrong):
        print(f"Here are the {len(worst)} most confident of those {len(wrong)} mistakes.")
    titles = [f"said {_opinion(probabilities[i])}" for i in worst]
    plots.pictures(list(images[worst]), titles, f"{len(worst)} test pictures answered wrongly.")


def weights_as_picture(weights: Array, shape: tuple[int, ...]) -> None:
    """Show the weights folded into a picture, and then one colour at a time."""
    template = weights.reshape(shape)
    limit = np.percentile(np.abs(template), 99) or 1
    figure, axes = plt.subplots(1, 4, figsize=(8.6, 2.2))
    figure.subplots_adjust(0.01, 0.04, 0.84, 0.86, wspace=0.06)
    axes[0].imshow(np.clip(0.5 + template / (2 * limit), 0, 1))
    for channel, axis in enumerate(axes[1:]):
        shades = axis.imshow(template[:, :, channel], cmap="gray", vmin=-limit, vmax=limit)
    for axis, title in zip(axes, ["all", *COLOURS], strict=True):
        axis.set_title(f"{title} weights")
        axis.axis("off")
    key = figure.colorbar(shades, cax=figure.add_axes((0.853, 0.08, 0.015, 0.74)))
    key.set_ticks([-limit, 0, limit], labels=["against a cat", "no opinion", "for a cat"])
    plots.show(figure, "The weights as a picture: light where they speak for a cat, else dark.")


def verdict(trained: Mapping[str, Any], photo: Array) -> None:
    """Show a photo as the neuron sees it, with how sure the neuron is."""
    opinion = _opinion(_cat_probabilities(trained, photo[np.newaxis])[0])
    plots.pictures([photo], [opinion], f"The photo, shrunk. The neuron says {opinion}.")
