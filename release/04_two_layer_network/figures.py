"""The figures and toy data of lesson 4."""

import math
from collections.abc import Callable, Mapping
from types import FunctionType
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike, NDArray

from purrceptron import plots
from purrceptron.plots import BLUE, GREY, ORANGE

Array = NDArray[Any]
Network = Mapping[str, Array]
Predictor = Callable[[Network, Array], Array]

cost_curves = plots.cost_curves

CORNERS = np.array([[0, 0, 1, 1], [0, 1, 0, 1]])
SHADES = ["#dcecf6", "#fbe3d1"]  # where the answer is 0, and where it is 1


def _squash(values: Array) -> Array:
    return np.asarray(0.5 + np.tanh(values / 2) / 2)


def _fire(weights: ArrayLike, bias: ArrayLike, inputs: Array) -> Array:
    return _squash(np.dot(np.atleast_2d(weights), inputs) + np.atleast_2d(bias))


def _shade(axis: Axes, probability: Callable[[Array], Array], low: float, high: float) -> None:
    """Tint the plane by a model's answer, and draw the boundary if there is one."""
    ticks = np.linspace(low, high, 120)
    grid = np.reshape(np.meshgrid(ticks, ticks), (2, -1))
    heights = probability(grid).reshape(len(ticks), -1)
    axis.contourf(ticks, ticks, heights, levels=[-1, 0.5, 2], colors=SHADES)
    if heights.min() < 0.5 < heights.max():
        axis.contour(ticks, ticks, heights, levels=[0.5], colors="black", linewidths=1.5)
    axis.set(xlim=(low, high), ylim=(low, high), aspect="equal", xlabel="$x_1$", ylabel="$x_2$")


def _corners(axis: Axes, places: Array, outputs: Array) -> None:
    """Mark each place with its output: 1 in a square, 0 in a circle."""
    for x, y, on in zip(places[0], places[1], outputs.ravel() > 0.5, strict=True):
        axis.plot(x, y, marker="s" if on else "o", color=ORANGE if on else BLUE, markersize=17)
        axis.text(x, y, str(int(on)), color="white", weight="bold", ha="center", va="center")
    axis.set(xticks=[0, 1], yticks=[0, 1])


def _bits(outputs: Array) -> str:
    return ", ".join(str(int(value > 0.5)) for value in outputs.ravel())


def feature_growth() -> None:
    """Plot how many polynomial features a given number of inputs makes."""
    inputs = np.unique(np.geomspace(2, 12288, 40).round().astype(int))
    figure, axis = plt.subplots(layout="constrained")
    for degree in (3, 2, 1):
        counts = [math.comb(int(n) + degree, degree) - 1 for n in inputs]
        axis.loglog(inputs, counts, label=f"up to degree {degree}")
        axis.text(14500, counts[-1], f"{counts[-1]:,}", va="center")
    axis.axvline(12288, color=GREY, linewidth=1, linestyle=":")
    axis.text(11000, 3, "one 64 × 64 colour picture", color=GREY, ha="right")
    axis.set(xlabel="number of inputs", ylabel="number of features", xlim=(2, 3e5))
    axis.legend()
    alt = "Features against inputs. A picture makes 76 million at degree 2, 309 billion at 3."
    plots.show(figure, alt)


def gates(neurons: Mapping[str, tuple[float, float, float]]) -> None:
    """Show what each sigmoid neuron, given as (w1, w2, bias), answers at the four corners."""
    size = (2.7 * len(neurons), 3.1)
    figure, axes = plt.subplots(1, len(neurons), figsize=size, squeeze=False, layout="constrained")
    tables = [_gate(axis, *named) for axis, named in zip(axes.flat, neurons.items(), strict=True)]
    plots.show(figure, f"Outputs at (0, 0), (0, 1), (1, 0) and (1, 1). {'. '.join(tables)}.")


def _gate(axis: Axes, name: str, neuron: tuple[float, float, float]) -> str:
    *weights, bias = neuron
    _shade(axis, lambda grid: _fire(weights, bias, grid), -0.4, 1.4)
    outputs = _fire(weights, bias, CORNERS)
    _corners(axis, CORNERS, outputs)
    axis.set_title(f"{name}\n$w$ = ({weights[0]:g}, {weights[1]:g}), $b$ = {bias:g}")
    return f"{name}: {_bits(outputs)}"


def explore_gate() -> None:
    """Sliders for one neuron's weights and bias, with XNOR as the target."""

    def draw(w1: float, w2: float, bias: float) -> tuple[Figure, str]:
        wanted = CORNERS[0] == CORNERS[1]
        right = np.sum((_fire([w1, w2], bias, CORNERS) > 0.5) == wanted)
        figure, axis = plt.subplots(figsize=(4.2, 3.4), layout="constrained")
        _shade(axis, lambda grid: _fire([w1, w2], bias, grid), -0.4, 1.4)
        _corners(axis, CORNERS, wanted)
        axis.set_title(f"Wanted: XNOR. This neuron gets {right} of 4.")
        return figure, f"One neuron's line among XNOR's four corners. It gets {right} right."

    weights, biases = range(-20, 21, 5), range(-30, 31, 2)
    plots.explore(draw, w1=("w₁", weights, 20), w2=("w₂", weights, 20), bias=("b", biases, -10))


def hidden_view(network: Network) -> None:
    """Show a two-layer logic network on its inputs, and as its output neuron sees them."""

    def first(inputs: Array) -> Array:
        return _fire(network["W1"], network["b1"], inputs)

    def second(inputs: Array) -> Array:
        return _fire(network["W2"], network["b2"], inputs)

    hidden = first(CORNERS)
    outputs = second(hidden)
    figure, (left, right) = plt.subplots(1, 2, figsize=(7.4, 3.6), layout="constrained")
    _shade(left, lambda grid: second(first(grid)), -0.4, 1.4)
    _corners(left, CORNERS, outputs)
    left.set_title("What the network answers")
    if len(hidden) == 2:
        _shade(right, second, -0.4, 1.4)
        _corners(right, hidden, outputs)
        arrivals: dict[tuple[float, ...], list[str]] = {}
        for (x1, x2), place in zip(CORNERS.T, hidden.T.round(1), strict=True):
            arrivals.setdefault(tuple(place), []).append(f"({x1}, {x2})")
        for (across, up), names in arrivals.items():
            right.text(across, up - 0.13, "from " + "\nand ".join(names), ha="center", va="top")
        right.set(xlabel="hidden neuron 1", ylabel="hidden neuron 2")
        right.set_title("What the output neuron sees")
    else:
        right.axis("off")
        right.text(0, 0.5, "This view needs exactly\ntwo hidden neurons.")
    alt = f"The network answers {_bits(outputs)}. The hidden layer moves the four corners."
    plots.show(figure, alt)


def activations(slopes: bool = False) -> None:
    """Plot the sigmoid and the ReLU, with their slopes if asked."""
    z = np.linspace(-4, 4, 400)
    curves = {"sigmoid": _squash(z), "ReLU": z.clip(min=0)}
    figure, axes = plt.subplots(1, 2, figsize=(7.4, 2.8), layout="constrained")
    for axis, (name, curve) in zip(axes, curves.items(), strict=True):
        axis.plot(z, curve, label="value $g(z)$")
        if slopes:
            axis.plot(z, np.gradient(curve, z), label="slope $g'(z)$")
        axis.set(title=name, xlabel="$z$", ylabel="value and slope" if slopes else "value")
        axis.grid(alpha=0.25)
        if slopes:
            axis.legend(loc="upper left")
    alt = "The sigmoid is an S from 0 to 1. The ReLU is flat until 0 and then rises in a line."
    if slopes:
        alt += " The sigmoid's slope peaks at 0.25. The ReLU's slope steps from 0 to 1."
    plots.show(figure, alt)


def bends(inputs: Array, outputs: Mapping[str, Array]) -> None:
    """Plot each named network's output against its one input."""
    figure, axes = plt.subplots(1, len(outputs), figsize=(7.4, 2.8), layout="constrained")
    for axis, (name, output) in zip(axes, outputs.items(), strict=True):
        axis.plot(inputs.ravel(), output.ravel())
        axis.set(title=name, xlabel="input", ylabel="output")
    plots.show(figure, "Without an activation the output is a straight line. With ReLU it bends.")


def island() -> tuple[Array, Array]:
    """Return 200 points (2, m) and their labels (1, m): 1 on a round island, 0 in the sea."""
    rng = np.random.default_rng(4)
    land = np.arange(200) < 90
    radius = np.where(land, 0.85 * np.sqrt(rng.random(200)), rng.uniform(1.25, 1.9, 200))
    angle = rng.uniform(0, 2 * np.pi, 200)
    return radius * np.array([np.cos(angle), np.sin(angle)]), land[None].astype(int)


def _map(axis: Axes, network: Network, predict: Predictor, points: Array, labels: Array) -> str:
    """Draw a network's boundary and its hidden neurons' creases. Returns its accuracy in words."""
    _shade(axis, lambda grid: predict(network, grid), -2.1, 2.1)
    for normal, bias in zip(network["W1"], network["b1"].ravel(), strict=True):
        length = np.hypot(*normal)
        if length > 1e-9:
            nearest = -bias * normal / length**2
            along = nearest + np.array([-normal[1], normal[0]]) / length
            axis.axline(tuple(nearest), tuple(along), color=GREY, linestyle="--", linewidth=1)
    land = labels.ravel() == 1
    axis.scatter(points[0, land], points[1, land], s=9, marker="s", color=ORANGE)
    axis.scatter(points[0, ~land], points[1, ~land], s=11, facecolor="none", edgecolor=BLUE)
    axis.set(xlim=(-2.1, 2.1), ylim=(-2.1, 2.1))
    return f"{np.mean((predict(network, points) > 0.5) == labels):.0%} right"


def maps(networks: Mapping[str, Network], predict: Predictor, points: Array, labels: Array) -> None:
    """Show each named network's boundary on the island."""
    columns = len(networks) if len(networks) <= 3 else 2
    rows = math.ceil(len(networks) / columns)
    size = (2.5 * columns, 2.9 * rows) if len(networks) > 1 else (3.8, 3.8)
    figure = plt.figure(figsize=size, layout="constrained")
    for place, (name, network) in enumerate(networks.items(), 1):
        axis = figure.add_subplot(rows, columns, place)
        axis.set_title(f"{name}\n{_map(axis, network, predict, points, labels)}")
    scores = "; ".join(axis.get_title().replace("\n", ": ") for axis in figure.axes)
    plots.show(figure, f"Decision boundaries around an island of points. {scores}.")


def train_from(start: Network, model: Callable[..., Any], *arguments: Any) -> Network:
    """Train with your own two_layer_model, but from `start` in place of the usual parameters."""
    # Copies, since an update may change its arrays in place, and the starts share some.
    unused = [{name: np.array(values, dtype=float) for name, values in start.items()}]
    names = {**model.__globals__, "initialize_parameters": lambda *_, **__: unused.pop()}
    copy = FunctionType(model.__code__, names, argdefs=model.__defaults__)
    network: Network = copy(*arguments)[0]
    if unused:
        print("This experiment needs your two_layer_model to call initialize_parameters.")
    return network


def _verdict(probability: float) -> str:
    return f"said {'cat' if probability > 0.5 else 'non-cat'}\nP(cat) = {probability:.2f}"


def errors(images: Array, labels: Array, probabilities: Array) -> None:
    """Show up to twelve pictures that the network gets wrong, the most confident first."""
    chances, truth = probabilities.ravel(), labels.ravel()
    wrong = np.flatnonzero((chances > 0.5) != truth)
    worst = wrong[np.argsort(-abs(chances - truth)[wrong])][:12]
    alt = f"{len(worst)} of the {len(wrong)} test pictures that the network gets wrong."
    plots.pictures(list(images[worst]), [_verdict(chance) for chance in chances[worst]], alt)


def templates(weights: Array, votes: Array) -> None:
    """Show up to six hidden neurons' weights as pictures, with their votes for "cat"."""
    strongest = np.argsort(-abs(votes.ravel()))[:6]
    # One scale for all, so that a neuron which learned little looks plain.
    images = (0.5 + weights[strongest] / (6 * weights.std())).clip(0, 1).reshape(-1, 64, 64, 3)
    titles = [f"neuron {row + 1}\nvote {votes.flat[row]:+.2f}" for row in strongest]
    plots.pictures(list(images), titles, "The weights of each hidden neuron, drawn as a picture.")


def verdict(image: Array, probability: float) -> None:
    """Show one picture under the network's answer."""
    title = _verdict(probability)
    alt = "The picture as the network sees it. It " + title.replace("\n", ", with ")
    plots.pictures([image], [title], alt)
