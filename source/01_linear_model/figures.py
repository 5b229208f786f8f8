"""The houses and the figures of lesson 1. You need not read this to do the lesson."""

from collections.abc import Callable, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from purrceptron import plots
from purrceptron.plots import BLUE, GREEN, GREY, ORANGE

Array = NDArray[Any]
Cost = Callable[[Array, Array, Array], float]
Descent = Callable[[Array, Array, Array, int, float], tuple[Array, Sequence[float]]]

PRICE = "price (thousand dollars)"
# The values of w0 and of w1 that a map of the cost covers.
RAW = np.linspace(-150, 300, 46), np.linspace(-0.04, 0.32, 46)
SCALED = np.linspace(-60, 560, 36), np.linspace(-180, 370, 36)

cost_curves = plots.cost_curves


def forty_houses() -> tuple[Array, Array]:
    """Made-up sizes (square feet) and prices (thousand dollars), the same on every call."""
    random = np.random.RandomState(4)
    sizes = random.uniform(600, 3000, 40).round(-1)
    return sizes, random.normal(np.polyval([0.13, 100], sizes), 28).round()


def _legend(axis: Axes, corner: Any = "upper right") -> None:
    # The frame keeps the legend's markers from being taken for data.
    axis.legend(loc=corner, frameon=True, framealpha=0.95, fontsize=9)


def _scatter(axis: Axes, sizes: Array, prices: Array) -> None:
    axis.scatter(sizes, prices, s=60 if len(sizes) < 5 else 18, c=BLUE, label="sold", zorder=3)
    axis.set(xlabel="size (square feet)", ylabel=PRICE)
    axis.set(xlim=(0, sizes.max() + 400), ylim=(-100, 650))
    axis.axhline(0, color=GREY, linewidth=0.5, linestyle="-")


def _line(axis: Axes, w0: float, w1: float, sizes: Array, prices: Array) -> Array:
    """Draw the houses, a line and its errors, and return the errors."""
    _scatter(axis, sizes, prices)
    on_line = np.polyval([w1, w0], sizes)
    axis.axline((0, w0), slope=w1, color=ORANGE, label="model")
    axis.vlines(sizes, prices, on_line, color=GREY, linestyle=":", linewidth=1.3, label="error")
    _legend(axis, "upper left")
    return np.asarray(on_line - prices)


def houses(
    sizes: Array,
    prices: Array,
    predictions: Array | None = None,
    new: tuple[float, float] | None = None,
) -> None:
    """Plot the houses, and if given the model's predictions and a new (size, price)."""
    figure, axis = plt.subplots(layout="constrained")
    _scatter(axis, sizes, prices)
    axis.set_ylim(0, 600)
    alt = f"Price against size for {len(sizes)} houses. Larger houses cost more."
    if predictions is not None:
        order = np.argsort(sizes)
        axis.plot(sizes[order], np.take(predictions, order), "-", color=ORANGE, label="model")
        alt += " The model's straight line runs through them."
    if new is not None:
        label = f"{new[0]:.0f} square feet: {new[1]:.0f}"
        axis.scatter(*new, s=240, c=GREEN, marker="*", edgecolors="black", label=label, zorder=4)
        alt += f" A star on the line marks {label} thousand dollars."
    if predictions is not None:
        _legend(axis, "upper left")
    plots.show(figure, alt)


def line_sliders(sizes: Array, prices: Array) -> None:
    """A line to move by hand."""

    def draw(w0: float, w1: float) -> tuple[Figure, str]:
        figure, axis = plt.subplots(layout="constrained")
        errors = _line(axis, w0, w1, sizes, prices)
        misses = " and ".join(str(round(error)) for error in errors)
        verdict = "a perfect fit" if np.allclose(errors, 0) else f"off by {misses}"
        axis.set_title(f"$w_0$ = {w0:g}, $w_1$ = {w1:g}: {verdict}")
        return figure, f"The houses and the line with w0 = {w0:g} and w1 = {w1:g}: {verdict}."

    plots.explore(draw, w0=("w₀", range(-100, 301, 20), 160), w1=_w1_slider(0.04, step=2))


def _w1_slider(start: float, step: int) -> tuple[str, list[float], float]:
    return "w₁", [hundredths / 100 for hundredths in range(-4, 31, step)], start


def _surface(cost: Cost, sizes: Array, prices: Array, grid: tuple[Array, Array]) -> Array:
    """w0, w1 and the cost at each point of the grid, stacked."""
    heights = [[cost(np.array([w0, w1]), sizes, prices) for w0 in grid[0]] for w1 in grid[1]]
    return np.stack([*np.meshgrid(*grid), np.reshape(heights, (len(grid[1]), -1))])


def _map(axis: Axes, surface: Array, lowest: Array) -> None:
    levels = [600, 1500, 4000, 10000, 25000, 60000]
    axis.contourf(*surface, levels=[0, *levels], cmap="Blues_r", norm="symlog", alpha=0.3)
    rings = axis.contour(*surface, levels=levels, colors=GREY, linewidths=0.8)
    axis.clabel(rings, levels[3:5], fontsize=8)
    axis.plot(*lowest, "x", color="black", markersize=8, markeredgewidth=2, label="lowest cost")
    axis.set(xlabel="$w_0$", ylabel="$w_1$")


def _best(sizes: Array, prices: Array) -> Array:
    return np.polyfit(sizes, prices, 1)[::-1]


def cost_surface(cost: Cost, sizes: Array, prices: Array) -> None:
    """The cost of every line, as a landscape and as a map."""
    surface = _surface(cost, sizes, prices, RAW)
    figure = plt.figure(figsize=(9, 3.8))
    landscape: Any = figure.add_axes((0, 0.06, 0.44, 0.92), projection="3d")
    # Thinned here, as matplotlib's own thinning leaves unset corners that can warn of overflow.
    coarse = [grid[::2, ::2] for grid in surface]
    landscape.plot_surface(*coarse, cmap="Blues_r", edgecolor=GREY, lw=0.2, rstride=1, cstride=1)
    landscape.view_init(24, -28)
    landscape.locator_params(nbins=4)
    landscape.set(xlabel="$w_0$", ylabel="$w_1$")
    landscape.set_zlabel("cost", labelpad=16)
    landscape.tick_params(axis="z", pad=7)
    axis = figure.add_axes((0.6, 0.13, 0.38, 0.78))
    _map(axis, surface, _best(sizes, prices))
    _legend(axis)
    axis.set_title("The same surface, from above")
    plots.show(figure, "The cost over w0 and w1: a long, narrow valley with one lowest point.")


def cost_sliders(cost: Cost, sizes: Array, prices: Array) -> None:
    """A line to move by hand, beside its place on the map of the cost."""
    surface = _surface(cost, sizes, prices, RAW)

    def draw(w0: float, w1: float) -> tuple[Figure, str]:
        figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.6))
        figure.subplots_adjust(0.08, 0.14, 0.98, 0.91, wspace=0.25)
        _line(left, w0, w1, sizes, prices)
        _map(right, surface, _best(sizes, prices))
        right.plot(w0, w1, "o", color=ORANGE, markersize=9, label="your line")
        _legend(right)
        height = np.asarray(cost(np.array([w0, w1]), sizes, prices)).item()
        left.set_title(f"$w_0$ = {w0:g}, $w_1$ = {w1:g}")
        right.set_title(f"cost = {height:.0f}")
        return figure, f"The line w0 = {w0:g}, w1 = {w1:g} on the map of the cost, at {height:.0f}."

    plots.explore(draw, w0=("w₀", range(-100, 291, 10), 50), w1=_w1_slider(0.06, step=1))


def _path(
    descend: Descent, start: Array, sizes: Array, prices: Array, steps: int, rate: float
) -> Array:
    """Where descent stands after each step, one row a step."""
    path = [start]
    for _ in range(steps):
        path.append(descend(path[-1].copy(), sizes, prices, 1, rate)[0])
    return np.array(path)


def descent_paths(
    descend: Descent,
    cost: Cost,
    prices: Array,
    raw: tuple[Array, float],
    scaled: tuple[Array, float],
    steps: int,
) -> None:
    """The path from (0, 0) for the raw and the scaled sizes, each given as (sizes, rate)."""
    figure, axes = plt.subplots(1, 2, figsize=(9, 4), layout="constrained")
    runs = [("Square feet", RAW, *raw), ("Standardised", SCALED, *scaled)]
    ends = []
    for axis, (name, grid, sizes, rate) in zip(axes, runs, strict=True):
        path = _path(descend, np.zeros(2), sizes, prices, steps, rate)
        _map(axis, _surface(cost, sizes, prices, grid), _best(sizes, prices))
        axis.autoscale(False)
        axis.plot(*path.T, "o-", color=ORANGE, markersize=4, lw=1.2, label="steps", zorder=1.9)
        axis.annotate("start", (0, 0), (6, -12), textcoords="offset points")
        height = np.asarray(cost(path[-1], sizes, prices)).item()
        ends.append(f"{name}: cost {height:.0f} after {steps} steps")
        axis.set_title(ends[-1])
        _legend(axis)
    plots.show(figure, f"Two paths of gradient descent on maps of the cost. {'. '.join(ends)}.")


def learning_rates(
    descend: Descent, cost: Cost, sizes: Array, prices: Array, rates: Sequence[float]
) -> None:
    """Five steps at each rate, on the slice of the bowl where w0 is already at its best."""
    w0, w1 = _best(sizes, prices)
    slopes = np.linspace(w1 - 260, w1 + 260, 60)
    bowl = np.ravel([cost(np.array([w0, slope]), sizes, prices) for slope in slopes])
    figure, axes = plt.subplots(
        1, len(rates), figsize=(9, 3.2), sharey=True, squeeze=False, layout="constrained"
    )
    ends = []
    for axis, rate in zip(axes.flat, rates, strict=True):
        path = _path(descend, np.array([w0, 0]), sizes, prices, 5, rate)
        heights = np.ravel([cost(point, sizes, prices) for point in path])
        axis.plot(slopes, bowl, "-", color=BLUE, linewidth=1.2)
        axis.set(xlabel="$w_1$", title=f"learning rate {rate:g}", ylim=(-2500, 30000))
        axis.autoscale(False)
        axis.plot(path[:, 1], heights, "o--", color=ORANGE, markersize=5, linewidth=1.2)
        axis.annotate("start", (0, heights[0]), (-32, -6), textcoords="offset points")
        ends.append(f"at {rate:g} the cost goes from {heights[0]:.0f} to {heights[-1]:.0f}")
    axes[0, 0].set_ylabel("cost")
    plots.show(figure, f"Five steps in a bowl at each learning rate: {'; '.join(ends)}.")
