"""Figures for the lesson on convolutions."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator, PercentFormatter
from numpy.typing import NDArray

from purrceptron import plots
from purrceptron.plots import BLUE, GREY, ORANGE, show

Array = NDArray[Any]


def _panel(axis: Axes, image: Array, title: str = "", **options: Any) -> None:
    axis.imshow(image, interpolation="nearest", **options)
    axis.set_title(title, fontsize=10)
    axis.set(xticks=[], yticks=[])
    axis.spines[:].set(visible=True, color="#bbbbbb")


def _numbers(axis: Axes, grid: Array, title: str) -> None:
    """A small array with its entries written in, shaded by their size."""
    grid = np.round(grid, 2) + 0.0  # adding zero turns -0 into 0
    _panel(axis, abs(grid), title, cmap="Blues", vmin=0, vmax=2.5 * abs(grid).max() or 1)
    for (row, column), value in np.ndenumerate(grid):
        text = f"{value:g}".replace("-", "−")
        axis.text(column, row, text, ha="center", va="center", color="black" if value else GREY)


def _outline(axis: Axes, row: int, column: int, size: int) -> None:
    corner = (column - 0.5, row - 0.5)
    axis.add_patch(
        Rectangle(corner, size, size, fill=False, color=ORANGE, lw=3, clip_on=False, zorder=3)
    )


def lookalikes(cat: Array, moved: Array, others: Array, kinds: Array) -> None:
    """A cat beside its moved copy, and the two other pictures that are closest to it."""
    gaps = abs(others.astype(np.int16) - cat).mean(axis=(1, 2, 3))
    own_gap = abs(moved.astype(np.int16) - cat).mean()
    closest = np.argsort(gaps)[:2]
    titles = ["the cat\ngap 0", f"the cat, moved\ngap {own_gap:.0f}"]
    titles += [f"{kinds[each]}\ngap {gaps[each]:.0f}" for each in closest]
    figure, axes = plt.subplots(1, 4, figsize=(6.4, 2.2), layout="constrained")
    for axis, image, title in zip(axes, [cat, moved, *others[closest]], titles, strict=True):
        _panel(axis, image, title)
    show(figure, "Four pictures: " + "; ".join(titles).replace("\n", ", ") + ".")
    print(f"{np.sum(gaps < own_gap)} pictures without a cat are closer than the moved copy.")


def explore_sliding() -> None:
    """A filter for upright edges on a bright bar, at a place that sliders choose."""
    picture = np.ones((6, 7))
    picture[:, 2:5] = 5
    picture[2, 1] = 2
    edge = np.array([[-1, 0, 1]] * 3)
    across = picture[:, 2:] - picture[:, :-2]
    responses = across[:-2] + across[1:-1] + across[2:]

    def draw(row: int, column: int) -> tuple[Figure, str]:
        figure, axes = plt.subplots(
            1, 3, figsize=(6.4, 2.9), width_ratios=[7, 3, 5], layout="constrained"
        )
        _numbers(axes[0], picture, "picture")
        _numbers(axes[1], edge, "filter")
        _numbers(axes[2], responses, "feature map")
        _outline(axes[0], row, column, 3)
        _outline(axes[2], row, column, 1)
        return figure, (
            f"A picture of a bright upright bar. On the patch at row {row}, column {column}, the "
            f"filter gives {responses[row, column]:g}. The feature map is positive along the "
            "bar's left edge and negative along its right edge."
        )

    plots.explore(draw, row=("row", range(4), 0), column=("column", range(5), 0))


def filtered(picture: Array, filters: Mapping[str, Array], maps: Sequence[Array]) -> None:
    """Each filter above the feature map that it makes of a grey picture."""
    figure, axes = plt.subplots(
        2, len(filters) + 1, figsize=(6.4, 3.3), height_ratios=[3, 4], layout="constrained"
    )
    axes[0, 0].axis("off")
    _panel(axes[1, 0], picture, "picture", cmap="gray")
    for (above, below), name, result in zip(axes.T[1:], filters, maps, strict=True):
        _numbers(above, filters[name], name)
        _panel(below, result, "feature map", cmap="gray")
    figure.supxlabel("In each map, black is the lowest number and white the highest.", fontsize=10)
    show(figure, f"A grey cat, and its feature maps under these filters: {', '.join(filters)}.")


def stages(batches: Mapping[str, Array]) -> None:
    """A picture and its moved copy, stage by stage. Each batch has shape (2, h, w, 1)."""
    figure, axes = plt.subplots(2, len(batches), figsize=(6.4, 3.6), layout="constrained")
    for (above, below), (name, batch) in zip(axes.T, batches.items(), strict=True):
        shades = {"cmap": "gray", "vmin": 0, "vmax": batch.max()}
        _panel(above, batch[0, :, :, 0], f"{name}\n{batch.shape[1]} × {batch.shape[2]}", **shades)
        _panel(below, batch[1, :, :, 0], **shades)
    axes[0, 0].set_ylabel("the cat")
    axes[1, 0].set_ylabel("moved")
    show(figure, f"Two rows, for the cat and its moved copy, of: {'; '.join(batches)}.")


def grids(arrays: Mapping[str, Array]) -> None:
    """Three given arrays above three measured ones, each of one picture and one channel."""
    figure, axes = plt.subplots(2, 3, figsize=(6.4, 4.4), layout="constrained")
    flat = {name: np.atleast_2d(np.squeeze(array)) for name, array in arrays.items()}
    largest = max(map(len, flat.values()))
    for axis, (name, grid) in zip(axes.flat, flat.items(), strict=True):
        _numbers(axis, grid, name)
        # One scale for all, so that a filter is as large as a patch.
        middle, reach = (len(grid) - 1) / 2, largest / 2
        axis.set(xlim=(middle - reach, middle + reach), ylim=(middle + reach, middle - reach))
    axes[0, 0].set_ylabel("given")
    axes[1, 0].set_ylabel("measured")
    show(figure, " ".join(f"{name} is {grid.round(2).tolist()}." for name, grid in flat.items()))


def learning(histories: Mapping[str, Sequence[float]]) -> None:
    """Validation accuracy against epoch, for each network."""
    figure, axis = plt.subplots(figsize=(6.4, 3.2), layout="constrained")
    described = []
    for (name, history), marker in zip(histories.items(), "os^D", strict=False):
        axis.plot(range(1, len(history) + 1), history, marker=marker, label=name)
        described.append(f"{name} goes from {history[0]:.1%} to {history[-1]:.1%}")
    axis.set(xlabel="epoch", ylabel="validation accuracy")
    axis.set_ylim(top=1)
    axis.xaxis.set_major_locator(MaxNLocator(integer=True))
    axis.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axis.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axis.legend(loc="lower right")
    show(figure, f"Validation accuracy against epoch: {'; '.join(described)}.")


def feature_maps(picture: Array, parameters: Mapping[str, Array], maps: Sequence[Array]) -> None:
    """The first layer's filters, and up to eight of each layer's maps, each of shape (h, w, c)."""
    *earlier, last = maps
    votes = last.mean(axis=(0, 1)) * parameters[f"W{len(maps) + 1}"].ravel()
    filters = parameters["W1"].transpose(3, 0, 1, 2)[:8]
    rows = {"layer 1: filters": [0.5 + each / (2 * abs(each).max()) for each in filters]}
    for number, layer in enumerate(earlier, 1):
        which = "their maps" if number == 1 else f"some of its {layer.shape[2]} maps"
        rows[f"layer {number}: {which}"] = list(layer.transpose(2, 0, 1)[:8])
    keenest = [each for each in np.argsort(-votes)[:8] if votes[each] > 0]
    title = f"layer {len(maps)}: the maps that vote most for “cat” here"
    rows[title] = [last[:, :, each] for each in keenest]

    figure = plt.figure(figsize=(6.4, 1.1 * (len(rows) + 1)), layout="constrained")
    strips = figure.subfigures(len(rows) + 1)
    for strip, (name, images) in zip(strips, {"picture": [picture], **rows}.items(), strict=True):
        strip.suptitle(name, fontsize=10, x=0.01, ha="left")
        axes = strip.subplots(1, 8)
        for axis, image in zip(axes, images, strict=False):
            _panel(axis, image, cmap="gray", vmin=0, vmax=image.max() or 1)
        for axis in axes[len(images) :]:
            axis.axis("off")
    show(figure, f"A picture, and rows of small images, brighter for larger: {'; '.join(rows)}.")


def _verdict(picture: Array, chances: Mapping[str, float]) -> tuple[Figure, str]:
    figure, (left, right) = plt.subplots(
        1, 2, figsize=(6.4, 2.2), width_ratios=[2, 3], layout="constrained"
    )
    _panel(left, picture)
    said = [f"{each:.0%}: {'cat' if each > 0.5 else 'no cat'}" for each in chances.values()]
    names = [f"{name}\n{words}" for name, words in zip(chances, said, strict=True)]
    right.barh(range(len(names)), list(chances.values()), 0.6, color=[BLUE, ORANGE])
    right.set_yticks(range(len(names)), names)
    right.axvline(0.5, color=GREY, linestyle=":")
    right.set(xlim=(0, 1), xlabel="probability of a cat")
    right.invert_yaxis()
    return figure, "A picture, and each verdict: " + "; ".join(names).replace("\n", " ") + "."


def verdict(picture: Array, chances: Mapping[str, float]) -> None:
    """A picture beside each network's probability that it shows a cat."""
    show(*_verdict(picture, chances))


def explore_moving(
    cats: Array,
    moved: Callable[[Array, int], Array],
    opinions: Callable[[Array], Mapping[str, float]],
) -> None:
    """The verdicts on one of the cats, moved by a distance. Sliders choose both."""

    def draw(cat: int, distance: int) -> tuple[Figure, str]:
        picture = moved(cats, distance)[cat - 1]
        return _verdict(picture, opinions(picture))

    plots.explore(
        draw, cat=("cat", range(1, len(cats) + 1), 1), distance=("moved by", range(11), 0)
    )
