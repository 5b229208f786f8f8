"""The figures of the lesson on deep networks."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray

from purrceptron import plots
from purrceptron.plots import BLUE, GREY, ORANGE, cost_curves, show

Array = NDArray[Any]
MARKERS = "os^D"


def _typical(values: Array) -> float:
    return float(np.sqrt(np.mean(np.square(values))))


def signal_sizes(pixels: Array, depth: int, width: int) -> None:
    """Send pictures through untrained ReLU layers, with four sizes of starting weights."""
    rng = np.random.default_rng(0)
    draws = [rng.normal(size=(width, n)) for n in [len(pixels)] + [width] * (depth - 1)]
    scales: dict[str, Callable[[int], float]] = {
        "÷ √n": lambda n: n**-0.5,
        "× 0.01": lambda n: 0.01,
        "× 1": lambda n: 1,
        "× √(2/n)": lambda n: (2 / n) ** 0.5,
    }
    figure, axis = plt.subplots(layout="constrained")
    described = []
    for (label, scale), marker in zip(scales.items(), MARKERS, strict=True):
        signal, sizes = pixels[:, :30], []
        for draw in draws:
            signal = scale(len(signal)) * draw @ signal
            sizes.append(_typical(signal))
            signal = signal.clip(min=0)
        axis.semilogy(range(1, depth + 1), sizes, marker=marker, markersize=4, label=label)
        described.append(f"{label} goes from {sizes[0]:.1g} to {sizes[-1]:.1g}")
    axis.set(xlabel="layer", ylabel="typical size of Z", xticks=range(1, depth + 1))
    figure.legend(title="starting weights", loc="outside right center")
    show(figure, f"The typical size of Z, layer by layer: {'; '.join(described)}.")


def activations(caches: Sequence[Any], output: Array, labels: Array) -> None:
    """Show what each layer puts out for some pictures of each kind."""
    others, cats = (np.flatnonzero(labels == kind)[:20] for kind in (0, 1))
    layers = [linear[0] for linear, _ in caches[1:]] + [output]
    heights = [len(layer) + 2 for layer in layers]
    figure, axes = plt.subplots(
        len(layers), figsize=(6.4, 4.4), height_ratios=heights, sharex=True, squeeze=False
    )
    figure.subplots_adjust(0.2, 0.12, 0.97, 0.93, hspace=0.15)
    for number, (axis, layer) in enumerate(zip(axes.flat, layers, strict=True), 1):
        top = 1 if layer is output else None
        shown = layer[:, [*others, *cats]]
        axis.imshow(shown, cmap="Blues", vmin=0, vmax=top, aspect="auto", interpolation="nearest")
        axis.axvline(len(others) - 0.5, color=ORANGE)
        units = f"{len(layer)} unit{'s' * (len(layer) > 1)}"
        axis.set_ylabel(f"A{number}: {units}", rotation=0, ha="right", va="center")
        axis.set_yticks([])
        axis.tick_params(length=0)
        axis.spines[:].set_visible(True)
    axes[0, 0].set_title("Activations: the palest are 0, darker is larger")
    axes[-1, 0].set_xticks([len(others) / 2, len(others) + len(cats) / 2], ["non-cats", "cats"])
    axes[-1, 0].set_xlabel("one column per picture")
    means = [output[0, kind].mean() for kind in (others, cats)]
    show(
        figure,
        "A grid of activations for each layer, with a row per unit and a column per picture. "
        f"The mean output is {means[0]:.2f} for the non-cats and {means[1]:.2f} for the cats.",
    )


def gradient_sizes(gradients: Mapping[str, Mapping[str, Array]]) -> None:
    """Compare the size of dW in each layer, for several networks."""
    figure, axis = plt.subplots(figsize=(6.4, 3), layout="constrained")
    described = []
    for (label, slopes), marker in zip(gradients.items(), MARKERS, strict=False):
        names = sorted((name for name in slopes if name[:2] == "dW"), key=lambda n: int(n[2:]))
        sizes = [_typical(slopes[name]) for name in names]
        axis.semilogy(names, sizes, marker=marker, label=label)
        described.append(f"with {label}, between {min(sizes):.1g} and {max(sizes):.1g}")
    axis.set(xlabel="gradient", ylabel="typical size of an entry")
    figure.legend(title="starting weights", loc="outside right center")
    show(figure, f"The typical size of each layer's dW: {'; '.join(described)}.")


def chords() -> None:
    """Draw the one-sided and the centred estimate of the slope of x³ at 1."""
    figure, axes = plt.subplots(1, 2, figsize=(7.4, 3.2), sharey=True, layout="constrained")
    along = np.linspace(0.3, 1.7, 50)
    for axis, name, left in zip(axes, ("One-sided", "Centred"), (1.0, 0.5), strict=True):
        ends = np.array([left, 1.5])
        slope = np.polyfit(ends, ends**3, 1)[0]
        axis.plot(along, along**3, "-", color=GREY, label="f(x) = x³")
        axis.plot(along, 3 * along - 2, "--", color=BLUE, label="true slope at 1: 3")
        axis.plot(ends, ends**3, "o-", color=ORANGE, label=f"estimate: {slope:.2f}")
        axis.set_xticks([0.5, 1, 1.5], ["1 − ε", "1", "1 + ε"])
        axis.set(title=f"{name}, ε = 0.5", xlabel="x")
        axis.legend(loc="upper left")
    axes[0].set_ylabel("f(x)")
    show(
        figure,
        "The curve x cubed, with its tangent of slope 3 at x = 1. The chord from 1 to 1.5 has "
        "slope 4.75. The chord from 0.5 to 1.5 has slope 3.25, nearly parallel to the tangent.",
    )


def nudge_errors(nudges: Array, errors: Sequence[float]) -> None:
    """Plot the error of a numerical slope against the size of the nudge."""
    figure, axis = plt.subplots(figsize=(6.4, 3), layout="constrained")
    axis.loglog(nudges, errors, marker="o", markersize=4)
    axis.set(xlabel="ε", ylabel="error of the estimate")
    for place, text in ((0.3, "too small:\nrounding"), (0.74, "too large:\nthe curve bends")):
        axis.text(place, 0.95, text, transform=axis.transAxes, ha="center", va="top")
    best = nudges[np.argmin(errors)]
    show(figure, f"The error against epsilon makes a V, with its lowest point at {best:.0e}.")


def stalled(curves: Mapping[str, Sequence[float]], labels: Array) -> None:
    """Plot learning curves beside the lowest cost that ignoring the picture can reach."""
    shares = np.array([labels.mean(), 1 - labels.mean()])
    blind = float(-shares @ np.log(shares))
    cost_curves({**curves, "best without looking": [blind] * max(map(len, curves.values()))})


def side_by_side(
    fit_scores: Mapping[str, float], val_scores: Mapping[str, float], val_labels: Array
) -> None:
    """Compare training and validation accuracies, with a 95% interval (Wilson's) on the latter."""
    fit, val = np.array(list(fit_scores.values())), np.array(list(val_scores.values()))
    count, rows, z = val_labels.size, np.arange(len(val)), 1.96
    middle = (val + z**2 / (2 * count)) / (1 + z**2 / count)
    reach = z * np.sqrt(val * (1 - val) / count + (z / (2 * count)) ** 2) / (1 + z**2 / count)
    baseline = max(val_labels.mean(), 1 - val_labels.mean())

    figure, axis = plt.subplots(figsize=(6.4, 3), layout="constrained")
    axis.plot(100 * fit, rows, "s", color=BLUE, label="training")
    axis.plot(100 * val, rows, "o", color=ORANGE, markersize=9, label="validation")
    low, high = 100 * (middle - reach), 100 * (middle + reach)
    axis.hlines(rows, low, high, color=ORANGE, label="95% interval")
    axis.axvline(100 * baseline, color=GREY, linestyle=":", label="commoner label")
    axis.set_yticks(rows, list(val_scores))
    axis.set(xlabel="accuracy (%)", ylim=(len(val) - 0.5, -0.5))
    figure.legend(loc="outside upper center", ncols=4)
    described = [f"{name}, {fit_scores[name]:.0%} and {b:.0%}" for name, b in val_scores.items()]
    show(figure, f"Training and validation accuracy: {'; '.join(described)}.")


def errors(images: Array, probabilities: Array, labels: Array) -> None:
    """Show up to twelve wrongly labelled pictures, the most confident first."""
    guesses, truths = probabilities.ravel(), labels.ravel()
    wrong = np.flatnonzero(np.round(guesses) != truths)
    worst = sorted(wrong, key=lambda i: -abs(guesses[i] - truths[i]))[:12]
    titles = [f"{'cat' if truths[i] else 'non-cat'}: p = {guesses[i]:.2f}" for i in worst]
    print(f"{len(wrong)} of {len(truths)} are wrong. Titles give the true label and p(cat).")
    plots.pictures(list(images[worst]), titles, f"Wrongly labelled pictures: {'; '.join(titles)}.")


def verdict(image: Array, probability: float) -> None:
    """Show one picture under the network's answer."""
    title = f"says {'cat' if probability > 0.5 else 'non-cat'} ({probability:.2f})"
    plots.pictures([image], [title], f"The chosen picture. The network {title}.")


def pairs(usual: Array, swapped: Array) -> None:
    """Show six cats in their usual scenes, above the same six in swapped ones."""
    alt = (
        "Six drawn cats, twice. Above, pale cats are in dark scenes and dark cats in light ones. "
        "Below, pale cats are in light scenes and dark cats in dark ones."
    )
    plots.pictures([*usual[:6], *swapped[:6]], ["usual"] * 6 + ["swapped"] * 6, alt)


def found(usual: Mapping[str, float], swapped: Mapping[str, float], total: int) -> None:
    """Compare how many of `total` cats each model finds, in their usual and swapped scenes."""
    rows = np.arange(len(usual))
    figure, axis = plt.subplots(figsize=(6.4, 3.6), layout="constrained")
    above = axis.barh(rows - 0.2, list(usual.values()), 0.36, color=BLUE, label="usual scenes")
    hatched = {"facecolor": "white", "edgecolor": ORANGE, "hatch": "////"}
    below = axis.barh(rows + 0.2, list(swapped.values()), 0.36, label="swapped scenes", **hatched)
    for bars in (above, below):
        axis.bar_label(bars, padding=3)
    axis.set_yticks(rows, [name.replace(", ", ",\n") for name in usual])
    axis.set(xlabel=f"cats found, of {total}", xlim=(0, 1.08 * total))
    axis.invert_yaxis()
    figure.legend(loc="outside upper center", ncols=2)
    described = [f"{name}, {usual[name]:g} and {swapped[name]:g}" for name in usual]
    show(figure, f"Cats found in the usual and the swapped scenes: {'; '.join(described)}.")
