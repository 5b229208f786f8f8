"""Figures for the lesson on training at scale."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from purrceptron import plots
from purrceptron.plots import BLUE, GREY, ORANGE, show

Array = NDArray[Any]
Step = Callable[..., Any]
MARKERS = "os^D"
STEEPNESS = np.array([1.0, 100.0])  # of the valley, along it and across it


def gallery(pictures: Array, kinds: Array) -> None:
    """Show a row of cats, and two rows of other kinds."""
    others = [np.argmax(kinds == kind) for kind in dict.fromkeys(kinds) if kind != "cat"]
    chosen = [*np.flatnonzero(kinds == "cat")[:6], *others[:12]]
    alt = f"Six cats in all sorts of scenes, and then: {', '.join(kinds[others[:12]])}."
    plots.pictures(pictures[chosen], kinds[chosen], alt)


def centring(picture: Array, mean: Array) -> None:
    """Show a picture, the mean picture, and their difference."""
    mean = mean.reshape(picture.shape)
    panels = {
        "a picture": picture,
        "the mean picture": mean,
        "centred (grey is 0)": 0.5 + (picture / 255 - mean),
    }
    figure, axes = plt.subplots(1, 3, figsize=(6, 2.3), layout="constrained")
    for axis, (title, image) in zip(axes, panels.items(), strict=True):
        axis.imshow(image if image is picture else image.clip(0, 1))
        axis.set_title(title)
        axis.axis("off")
    show(figure, "A picture, the blurred mean of the training pictures, and their difference.")


def _by_epoch(curves: Mapping[str, Sequence[float]], ylabel: str) -> tuple[Figure, Axes, str]:
    figure, axis = plt.subplots(layout="constrained")
    described = []
    for label, costs in curves.items():
        axis.plot(range(1, len(costs) + 1), costs, label=label)
        described.append(f"{label} goes from {costs[0]:.2f} to {costs[-1]:.2f}")
    axis.set(xlabel="epoch", ylabel=ylabel)
    axis.set_ylim(bottom=0)
    axis.xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.legend(loc="outside upper center", ncols=len(curves))
    return figure, axis, f"The {ylabel} after each epoch: {'; '.join(described)}."


def epoch_curves(curves: Mapping[str, Sequence[float]]) -> None:
    """Plot each named list of validation costs."""
    figure, _, alt = _by_epoch(curves, "validation cost")
    show(figure, alt)


def overfitting(curves: Mapping[str, Sequence[float]]) -> None:
    """Plot the training and validation costs, and mark the lowest of the second."""
    figure, axis, alt = _by_epoch(curves, "cost")
    epoch, lowest = np.argmin(curves["validation"]) + 1, min(curves["validation"])
    axis.annotate(
        f"lowest, at epoch {epoch}",
        (epoch, lowest),
        (epoch, 0.3 * lowest),
        ha="center",
        arrowprops={"arrowstyle": "->", "color": GREY},
    )
    show(figure, f"{alt} The validation cost is lowest, {lowest:.2f}, at epoch {epoch}.")


def _path(step: Step, start_state: Step, rate: float) -> Array:
    """Up to 60 steps down the valley. They end once they have left the figure far behind."""
    parameters = {"w": np.array([-4.0, 0.6])}
    state, path = start_state(parameters), [parameters["w"].copy()]
    while len(path) <= 60 and np.abs(path[-1]).max() < 100:
        parameters, state = step(parameters, {"dw": STEEPNESS * parameters["w"]}, state, rate)
        path.append(parameters["w"].copy())
    return np.array(path)


def valley(plain_step: Step, momentum_step: Step, start_state: Step) -> None:
    """Follow both optimisers down a narrow valley, with a slider for each learning rate."""
    along, across = np.meshgrid(np.linspace(-4.5, 2, 80), np.linspace(-1, 1, 80))
    heights = np.sqrt(STEEPNESS[0] * along**2 + STEEPNESS[1] * across**2)

    def draw(plain: float, momentum: float) -> tuple[Figure, str]:
        figure, axes = plt.subplots(2, figsize=(6.4, 4.4), sharex=True, layout="constrained")
        runs = [("plain", plain_step, plain, BLUE), ("momentum", momentum_step, momentum, ORANGE)]
        titles = []
        for axis, (label, step, rate, colour) in zip(axes, runs, strict=True):
            path = _path(step, start_state, rate)
            gap = np.linalg.norm(path[-1])
            outcome = "flies out" if gap > 5 else f"ends {gap:.2f} from the lowest point"
            titles.append(f"{label} at {rate:g} {outcome}")
            axis.contour(along, across, heights, 10, colors="#cccccc", linewidths=0.8)
            axis.plot(*path.T, ".-", color=colour, linewidth=1, markersize=4)
            axis.plot(0, 0, "k*", markersize=10)
            axis.set(title=titles[-1], xlim=(-4.5, 2), ylim=(-1, 1), ylabel="across")
        axes[1].set_xlabel("along the valley (the star is its lowest point)")
        return figure, f"Two paths down a narrow valley: {'; '.join(titles)}."

    rates = [0.005, 0.01, 0.019, 0.021, 0.05, 0.1, 0.2, 0.3, 0.4]
    plots.explore(draw, plain=("plain", rates, 0.019), momentum=("momentum", rates, 0.05))


def rate_sweep(results: Mapping[str, Mapping[float, float]]) -> None:
    """Plot each optimiser's validation cost against its learning rate."""
    top = 0.8
    figure, axis = plt.subplots(layout="constrained")
    described = []
    for (label, costs), marker in zip(results.items(), MARKERS, strict=False):
        heights = np.fmin(list(costs.values()), top)  # fmin also puts a NaN at the top
        axis.semilogx(list(costs), heights, marker=marker, label=label, clip_on=False)
        best = list(costs)[heights.argmin()]
        described.append(f"{label} does best at {best:g}, with {heights.min():.2f}")
    ticks = np.linspace(0, top, 5)
    axis.set_yticks(ticks, [*(f"{tick:g}" for tick in ticks[:-1]), f"≥ {top:g}"])
    axis.set(xlabel="learning rate", ylabel="validation cost", ylim=(0, top))
    axis.xaxis.set_major_formatter("{x:g}")
    figure.legend(loc="outside upper center", ncols=len(results))
    show(figure, f"Validation cost against learning rate: {'; '.join(described)}.")


def cats_found(found: Mapping[str, Sequence[Sequence[int]]]) -> None:
    """For each training set, a dot for each seed's count of usual and of swapped cats."""
    figure, axis = plt.subplots(layout="constrained")
    described = []
    for row, (label, runs) in enumerate(found.items()):
        usual, swapped = np.transpose(runs)
        spread = np.linspace(-0.08, 0.08, len(runs))  # so that equal counts stay apart
        for counts, y, marker, colour in [
            (usual, row - 0.18, "o", BLUE),
            (swapped, row + 0.18, "^", ORANGE),
        ]:
            axis.plot(counts, y + spread, marker, color=colour, alpha=0.7)
            axis.text(106, y, f"mean {counts.mean():.0f}", va="center")
        axis.axhline(row + 0.5, color="#dddddd", linewidth=1)
        described.append(f"{label}, {usual.mean():.0f} usual and {swapped.mean():.0f} swapped")
    axis.set_yticks(range(len(found)), list(found))
    axis.set(xlabel="cats found, of 100", ylabel="training set")
    axis.set(xlim=(-3, 103), ylim=(len(found) - 0.5, -0.5))
    figure.legend(
        axis.lines[:2], ["usual scenes", "swapped scenes"], loc="outside upper center", ncols=2
    )
    show(figure, f"The mean number of cats found, by training set: {'; '.join(described)}.")


def confusion(probabilities: Array, kinds: Array, names: Array) -> None:
    """Count the pictures of each kind that get each answer."""
    counts = np.zeros((len(names), len(names)), dtype=int)
    np.add.at(counts, (np.searchsorted(names, kinds), probabilities.argmax(axis=0)), 1)
    shares = counts / counts.sum(axis=1, keepdims=True)
    figure, axis = plt.subplots(figsize=(6.4, 6), layout="constrained")
    axis.imshow(np.sqrt(shares), cmap="Blues", vmin=0, vmax=1)
    for row, column in np.argwhere(counts):
        colour = "white" if shares[row, column] > 0.4 else "black"
        axis.text(column, row, counts[row, column], ha="center", va="center", c=colour, size=8)
    axis.set_xticks(range(len(names)), names, rotation=90)
    axis.set_yticks(range(len(names)), names)
    axis.set(xlabel="the network's answer", ylabel="true kind")
    cat = list(names).index("cat")
    with_cats = counts[cat].sum() + counts[:, cat].sum() - 2 * counts[cat, cat]
    alt = f"A confusion matrix. {counts.trace()} of {counts.sum()} pictures are on the diagonal."
    show(figure, f"{alt} Of the rest, {with_cats} are in the cat's row or column.")


def surest_mistakes(pictures: Array, probabilities: Array, kinds: Array, names: Array) -> None:
    """Show the six wrong answers with the highest probabilities."""
    answers, sureness = names[probabilities.argmax(axis=0)], probabilities.max(axis=0)
    chosen = [i for i in np.argsort(-sureness) if answers[i] != kinds[i]][:6]
    titles = [f'{kinds[i]}: "{answers[i]}" {sureness[i]:.0%}' for i in chosen]
    plots.pictures(pictures[chosen], titles, f"Kinds and wrong answers: {'; '.join(titles)}.")
