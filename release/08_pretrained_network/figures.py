"""Figures for the lesson on a pretrained network."""

from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.image import AxesImage
from numpy.typing import NDArray

from purrceptron import plots
from purrceptron.plots import BLUE, GREY, ORANGE, show

Array = NDArray[Any]

# ImageNet's classes of house cat, by their numbers.
HOUSE_CATS = {281: "tabby", 282: "tiger cat", 283: "Persian", 284: "Siamese", 285: "Egyptian cat"}
EVIDENCE = LinearSegmentedColormap.from_list("evidence", [BLUE, "white", ORANGE])


def _bare(axis: Axes) -> None:
    axis.set(xticks=[], yticks=[])
    axis.spines[:].set_visible(False)


def _kind(is_cat: object) -> str:
    return "cat" if is_cat else "non-cat"


def some_of_each(labels: Array, cats: int, others: int) -> Array:
    """The numbers of the first few cats, and then of the first few other pictures."""
    return np.r_[np.flatnonzero(labels == 1)[:cats], np.flatnonzero(labels == 0)[:others]]


def colours(before: Array, after: Array) -> None:
    """Show how the values of each colour are spread, before and after `prepare`."""
    figure, axes = plt.subplots(1, 2, figsize=(6.4, 2.6), sharey=True, layout="constrained")
    looks = [("red", ORANGE, "-"), ("green", plots.GREEN, "--"), ("blue", BLUE, ":")]
    for axis, values, title in zip(axes, (before, after), ("as stored", "prepared"), strict=True):
        for channel, (name, colour, dashes) in enumerate(looks):
            counts, edges = np.histogram(values[..., channel], bins=16)
            middles, shares = (edges[1:] + edges[:-1]) / 2, 100 * counts / counts.sum()
            axis.plot(middles, shares, color=colour, linestyle=dashes, label=name)
        axis.set(title=title, xlabel="value")
    axes[0].set(ylabel="% of pixels", ylim=(0, None))
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside right center")
    show(
        figure,
        f"The spread of each colour. As stored, values run from {before.min()} to {before.max()}. "
        f"Prepared, they run from {after.min():.1f} to {after.max():.1f}, with the same shapes.",
    )


def filters(W: Array) -> None:
    """Show each filter of the first layer as a small colour picture, the strongest first."""
    strengths = np.abs(W).max(axis=(0, 1, 2))
    figure, axes = plt.subplots(4, 16, figsize=(6.4, 1.7))
    figure.subplots_adjust(0.01, 0.02, 0.99, 0.98, wspace=0.1, hspace=0.1)
    for axis, number in zip(axes.flat, np.argsort(-strengths), strict=True):
        # The floor keeps a filter that is all but zero from being blown up into noise.
        reach = max(strengths[number], strengths.max() / 10)
        axis.imshow(np.clip(0.5 + W[..., number] / (2 * reach), 0, 1))
        axis.axis("off")
    show(figure, "The 64 filters of the first layer: stripes at many angles, and blobs of colour.")


def spreads(before: Array, after: Array) -> None:
    """Show the range of some channels' values, before and after batch normalisation."""
    channels = range(12)
    figure, axes = plt.subplots(1, 2, figsize=(6.4, 2.8), layout="constrained")
    described = []
    for axis, maps, title in zip(axes, (before, after), ("before", "after"), strict=True):
        values = maps.reshape(-1, maps.shape[-1])[:, channels]
        means, deviations = values.mean(axis=0), values.std(axis=0)
        axis.axhline(0, color=GREY, linewidth=0.8)
        axis.errorbar(channels, means, deviations, fmt="o", color=BLUE, capsize=3)
        axis.set(title=f"{title} normalising", xlabel="channel", xticks=channels[::2])
        described.append(f"{title}, from {deviations.min():.2g} to {deviations.max():.2g}")
    axes[0].set_ylabel("mean ± standard deviation")
    show(figure, f"The standard deviations of 12 channels: {'; '.join(described)}.")


def stages(picture: Array, maps: Mapping[str, Array]) -> None:
    """Show a picture, and the three liveliest of its feature maps at each stage."""
    figure, axes = plt.subplots(3, len(maps) + 1, figsize=(6.4, 4.2), layout="constrained")
    for axis in axes.flat:
        _bare(axis)
    axes[0, 0].imshow(picture)
    axes[0, 0].set_title("the picture", fontsize=9)
    described = []
    for column, (stage, batch) in zip(axes.T[1:], maps.items(), strict=True):
        shape = " × ".join(map(str, batch[0].shape))
        column[0].set_title(f"{stage}\n{shape}", fontsize=9)
        for axis, channel in zip(column, np.argsort(-batch[0].std(axis=(0, 1))), strict=False):
            axis.imshow(batch[0, :, :, channel], cmap="gray")
        described.append(f"{stage}, {shape}")
    show(figure, f"Feature maps grow coarser with depth: {'; '.join(described)}.")


def best_house_cat(features: Array, head: tuple[Array, Array]) -> tuple[int, int]:
    """The class of house cat that ImageNet's own head likes best, and its place among all."""
    weights, biases = head
    scores = features @ weights + biases
    best = max(HOUSE_CATS, key=lambda number: scores[number])
    return best, int(np.sum(scores >= scores[best]))


def places(pictures: Array, features: Array, head: tuple[Array, Array]) -> None:
    """Show pictures, each under the place that ImageNet's own head gives to a house cat."""
    titles = [f"place {best_house_cat(row, head)[1]}" for row in features]
    alt = f"The best house cat among 1,000 classes, picture by picture: {', '.join(titles)}."
    plots.pictures(list(pictures), titles, alt)


def neighbours(
    queries: Array, which: int, found: Mapping[str, Array], pictures: Array, labels: Array
) -> None:
    """Show one of the queries beside the pictures that each measure found nearest to it."""
    count = max(each.shape[1] for each in found.values())
    figure, axes = plt.subplots(
        len(found), count + 1, figsize=(6.4, 1.35 * len(found)), layout="constrained", squeeze=False
    )
    described = []
    for row, (measure, nearest) in zip(axes, found.items(), strict=True):
        numbers = nearest[which]
        row[0].imshow(queries[which])
        row[0].set_title(f"test picture {which}", fontsize=9)
        row[0].set_ylabel(measure)
        for place, (axis, number) in enumerate(zip(row[1:], numbers, strict=False), 1):
            axis.imshow(pictures[number])
            axis.set_title(f"{place}: {_kind(labels[number])}", fontsize=9)
        described.append(f"{measure}, {labels[numbers].sum()} of {len(numbers)} are cats")
    for axis in axes.flat:
        _bare(axis)
    show(figure, f"A picture and its nearest neighbours: {'; '.join(described)}.")


def _verdict(evidence: Array) -> str:
    chance = np.exp(-np.logaddexp(0, -evidence.mean()))
    percent = "over 99%" if chance > 0.99 else "under 1%" if chance < 0.01 else f"{chance:.0%}"
    return f"{_kind(chance > 0.5)}\nP(cat) {percent}"


def _draw_evidence(fog: Axes, grid: Axes, picture: Array, evidence: Array, top: float) -> AxesImage:
    """The picture, in fog wherever it does not speak for a cat, and the map itself."""
    square = (0, 1, 1, 0)
    fog.imshow(picture, extent=square)
    veil = np.full((*evidence.shape, 4), 0.6)  # a grey that hides dark and pale cats alike
    veil[..., 3] = 0.85 * (1 - np.clip(evidence / (top / 3), 0, 1))
    fog.imshow(veil, extent=square, interpolation="bilinear")
    drawn = grid.imshow(evidence, cmap=EVIDENCE, vmin=-top, vmax=top)
    rows, columns = np.nonzero(evidence > 0)
    grid.scatter(columns, rows, marker="+", color="black", s=22, linewidths=0.8)
    _bare(fog)
    _bare(grid)
    return drawn


def _reach(maps: Sequence[Array]) -> float:
    """The end of the colour scale. The floor keeps faint evidence looking faint."""
    return max(10.0, *(np.abs(each).max() for each in maps))


def _described(title: str, evidence: Array) -> str:
    row, column = np.unravel_index(evidence.argmax(), evidence.shape)
    verdict = title.replace("\n", ", ")
    return (
        f"{verdict}: {np.sum(evidence > 0)} of {evidence.size} positions speak for a cat, and the "
        f"highest is in row {row + 1}, column {column + 1}."
    )


def evidence(pictures: Sequence[Array], maps: Sequence[Array]) -> None:
    """Show pictures, each above its map of the evidence for a cat."""
    figure, axes = plt.subplots(
        3, len(maps), figsize=(6.4, 4.5), layout="constrained", squeeze=False
    )
    for (plain, fog, grid), picture, each in zip(axes.T, pictures, maps, strict=True):
        plain.imshow(picture)
        plain.set_title(_verdict(each), fontsize=9)
        _bare(plain)
        drawn = _draw_evidence(fog, grid, picture, each, _reach(maps))
    figure.colorbar(drawn, ax=axes, label="evidence: + for a cat, − against", shrink=0.8)
    show(figure, " ".join(_described(_verdict(each), each) for each in maps))


def _photo(picture: Array, evidence: Array, judge: str, verdict: str) -> None:
    figure, (plain, fog, grid) = plt.subplots(1, 3, figsize=(6.4, 2.4), layout="constrained")
    figure.suptitle(f"{judge}: {verdict}".replace("\n", ", "), fontweight="bold")
    plain.imshow(picture)
    plain.set_title("the picture", fontsize=9)
    _bare(plain)
    drawn = _draw_evidence(fog, grid, picture, evidence, _reach([evidence]))
    fog.set_title("clear where it sees a cat", fontsize=9)
    grid.set_title("the map: + is for a cat", fontsize=9)
    figure.colorbar(drawn, ax=grid, label="evidence", shrink=0.8)
    show(figure, _described(f"{judge} says {verdict}", evidence))


def verdict(picture: Array, evidence: Array) -> None:
    """Show the new head's verdict on one picture, and where the evidence for it lies."""
    _photo(picture, evidence, "Your head", _verdict(evidence))


def second_opinion(picture: Array, evidence: Array, kind: int, place: int) -> None:
    """Show the place that ImageNet's own head gives to a kind of house cat, and its evidence."""
    _photo(picture, evidence, "ImageNet's head", f"{HOUSE_CATS[kind]}, place {place} of 1,000")
