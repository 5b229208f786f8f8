"""The made-up nap diaries of lesson 3, and its figures. Nothing here is needed for an exercise."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from purrceptron.plots import BLUE, GREEN, GREY, ORANGE, PURPLE, explore, show

Array = NDArray[Any]
Diary = tuple[Array, Array]  # spots (2, m) and labels (1, m)
Model = tuple[Array, Any]  # weights and bias
Expand = Callable[[Array, int], Array]  # polynomial_features
Objective = Callable[[Array], tuple[float, Array]]

CATS = ["Ginger", "Smoky", "Patch", "Misty"]
_COLOURS = [ORANGE, BLUE, GREEN, PURPLE]
_METHODS = ["gradient descent", "CG", "BFGS", "L-BFGS-B"]
_TICKS = np.linspace(-1.05, 1.05, 121)
_FLOOR = np.reshape(np.meshgrid(_TICKS, _TICKS), (2, -1))


def _true_scores(spots: Array) -> Array:
    """How much the cat likes each spot: above 0 in an oval of sunlight."""
    across, up = spots[0] - 0.1, spots[1] - 0.05
    return np.asarray(4.5 * (1 - (across + up) ** 2 / 1.7 - (across - up) ** 2 / 0.7))


def nap_diary(count: int, seed: int) -> Diary:
    """Spots on the floor, and whether the cat napped there: mostly in the sunlight."""
    rng = np.random.RandomState(seed)
    spots = rng.uniform(-1, 1, (2, count))
    return spots, (rng.logistic(size=(1, count)) < _true_scores(spots)).astype(int)


def shared_room(count: int, seed: int) -> Diary:
    """Spots on the floor, and which of four cats napped there. The last one likes the middle."""
    rng = np.random.RandomState(seed)
    favourites = np.array([[-0.58, 0.58, 0.0, 0.0], [-0.42, -0.42, 0.6, -0.08]])
    cats = np.arange(count) % len(CATS)
    spots = favourites[:, cats] + rng.normal(0, 0.19, (2, count))
    return spots.clip(-1, 1), cats[None]


def quick_fit(features: Array, labels: Array) -> Model:
    """The weights and bias with the lowest cross-entropy, by Newton's method. No penalty."""
    signed = np.where(labels, 1, -1) * np.vstack([np.ones_like(labels), features])
    found = np.zeros(len(signed))
    fractions = 0.5 ** np.arange(20)[:, None]
    for _ in range(60):
        doubt = expit(-found @ signed)
        if doubt.max() < 0.1:  # every example is fitted, and the weights would grow for ever
            break
        curvature = signed * doubt * (1 - doubt) @ signed.T
        # A whole Newton step can overshoot, so take the fraction of it that does best.
        tried = found + fractions * np.linalg.lstsq(curvature, signed @ doubt)[0]
        found = tried[log_expit(tried @ signed).sum(axis=1).argmax()]
    return found[1:, None], found[0]


def accuracy(model: Model, features: Array, labels: Array) -> float:
    """The share of examples that lie on their own side of the boundary."""
    return float(np.mean((scores(model, features) > 0) == labels))


def scores(model: Model, features: Array) -> Array:
    """The score that a trained model gives to each example."""
    return np.asarray(np.ravel(model[0]) @ features + np.ravel(model[1]))


def _panels(count: int, width: float, gap: float = 0.3) -> tuple[Figure, Any]:
    figure, axes = plt.subplots(1, count, figsize=(width, 3.9), squeeze=False)
    figure.subplots_adjust(0.75 / width, 0.2, 1 - 0.2 / width, 0.86, wspace=gap)
    return figure, axes[0]


def _legend_below(figure: Figure, axis: Axes) -> None:
    figure.legend(*axis.get_legend_handles_labels(), loc="lower center", ncols=4)


def _floor(axis: Axes, title: str) -> None:
    axis.set(title=title, xlabel="$x_1$ (west to east)", ylabel="$x_2$ (south to north)")
    axis.set(xlim=_TICKS[[0, -1]], ylim=_TICKS[[0, -1]], xticks=[-1, 0, 1], yticks=[-1, 0, 1])
    axis.set_aspect("equal")


def _naps(axis: Axes, diary: Diary, title: str, floor_scores: Array | None = None) -> None:
    if floor_scores is not None:
        grid = floor_scores.reshape(len(_TICKS), -1)
        axis.contourf(_TICKS, _TICKS, grid, [0, np.inf], colors=ORANGE, alpha=0.16)
        if grid.min() < 0 < grid.max():
            axis.contour(_TICKS, _TICKS, grid, [0], colors="black", linewidths=1.2)
        axis.fill([], [], facecolor=(ORANGE, 0.16), edgecolor="black", label="model says nap")
    spots, napped = diary[0], diary[1][0] == 1
    axis.plot(*spots[:, napped], "o", color=ORANGE, markersize=4.5, label="napped")
    axis.plot(*spots[:, ~napped], "x", color=BLUE, markersize=5.5, mew=1.4, label="walked off")
    _floor(axis, title)


def _fitted(
    axis: Axes, name: str, model: Model, expand: Callable[[Array], Array], *diaries: Diary
) -> str:
    """Draw a model over the training diary, and return the title, which holds its accuracies."""
    train, val = (accuracy(model, expand(spots), labels) for spots, labels in diaries)
    title = f"{name}\ntraining {train:.0%}, validation {val:.0%}"
    _naps(axis, diaries[0], title, scores(model, expand(_FLOOR)))
    return title.replace("\n", ": ")


def straight_boundary(diary: Diary) -> None:
    """The diary, and beside it what logistic regression makes of its two features."""
    figure, (left, right) = _panels(2, 7.2)
    model = quick_fit(*diary)
    title = f"Logistic regression: {accuracy(model, *diary):.0%} right"
    _naps(left, diary, "The diary")
    _naps(right, diary, title, scores(model, _FLOOR))
    _legend_below(figure, right)
    show(figure, f"The naps form an oval in the middle of the floor. {title}.")


def degrees_side_by_side(expand: Expand, train: Diary, val: Diary, degrees: Sequence[int]) -> None:
    """One boundary for each degree, with no penalty."""
    figure, axes = _panels(len(degrees), 3.1 * len(degrees))

    def draw(axis: Axes, degree: int) -> str:
        model = quick_fit(expand(train[0], degree), train[1])
        return _fitted(axis, f"Degree {degree}", model, lambda at: expand(at, degree), train, val)

    titles = list(map(draw, axes, degrees))
    _legend_below(figure, axes[0])
    show(figure, f"Boundaries that bend more as the degree rises. {'. '.join(titles)}.")


def many_diaries(expand: Expand, degrees: Sequence[int], diaries: Sequence[Diary]) -> None:
    """For each degree, what the models of several diaries say on a walk across the room."""
    figure, axes = _panels(len(degrees), 3.1 * len(degrees))
    east = np.linspace(-1, 1, 300)
    walk = np.array([east, np.full_like(east, 0.05)])
    for axis, degree in zip(axes, degrees, strict=True):
        models = [quick_fit(expand(spots, degree), labels) for spots, labels in diaries]
        beliefs = expit([scores(model, expand(walk, degree)) for model in models])
        lines = axis.plot(east, beliefs.T, "-", color=BLUE, linewidth=0.8, alpha=0.6)
        lines[0].set_label("learned from one diary")
        axis.plot(east, beliefs.mean(axis=0), "-", color=ORANGE, lw=3, label="their average")
        axis.plot(east, expit(_true_scores(walk)), "--", color="black", label="the truth")
        axis.set(title=f"Degree {degree}", xlabel="$x_1$ (west to east)", xticks=[-1, 0, 1])
        axis.set(ylabel="probability of a nap", ylim=(-0.03, 1.03))
    _legend_below(figure, axes[0])
    show(
        figure,
        "The true probability is a hump. At degree 1 all the models are gentle slopes, at degree 2 "
        "they follow the hump, and at degree 6 they jump between 0 and 1, each in other places.",
    )


def weight_decay(
    propagate_l2: Callable[..., Any],
    features: Array,
    labels: Array,
    lambdas: Sequence[float],
    learning_rate: float,
    steps: int,
) -> None:
    """The size of the weights during gradient descent, for each lambda."""
    figure, axis = plt.subplots(layout="constrained")
    ends = []
    for strength in lambdas:
        point: list[Any] = [np.zeros((len(features), 1)), 0.0]
        sizes = []
        for _ in range(steps):
            sizes.append(np.linalg.norm(point[0]))
            slopes = propagate_l2(*point, features, labels, strength)[0]
            point = [point[i] - learning_rate * slopes[key] for i, key in enumerate(["dw", "db"])]
        axis.plot(sizes, label=f"λ = {strength:g}")
        ends.append(f"{sizes[-1]:.1f} with lambda {strength:g}")
    axis.set(xlabel="step of gradient descent", ylabel=r"size of the weights, $\sqrt{\sum w_j^2}$")
    axis.legend()
    show(figure, f"The size of the weights against the step. It ends at {', '.join(ends)}.")


def _visits(method: str, objective: Objective, start: Array, rate: float, limit: int) -> Array:
    """Each point that a method tries, in order, as a row with the cost at its end."""
    visits = []

    def watched(point: Array) -> tuple[float, Array]:
        height, slope = objective(point)
        visits.append(np.append(point, height))
        return height, slope

    if method == "gradient descent":
        for _ in range(limit):
            start = start - rate * watched(start)[1]
    else:
        minimize(watched, start, method=method, jac=True, tol=1e-12)
    return np.array(visits[:limit])


def valley_paths(valley: Objective, start: Array, learning_rate: float) -> None:
    """How each method comes within 0.01 of the bottom of the valley, which is at (3, 1)."""
    figure, axes = plt.subplots(2, 2, figsize=(8.4, 5), sharex=True, sharey=True)
    figure.subplots_adjust(0.08, 0.1, 0.98, 0.93, wspace=0.08, hspace=0.25)
    grid = np.array(np.meshgrid(np.linspace(-1.5, 4, 60), np.linspace(-0.3, 2.3, 60)))
    titles = []
    for axis, method in zip(axes.flat, _METHODS, strict=True):
        visits = _visits(method, valley, start, learning_rate, 500)
        arrived = np.flatnonzero(np.hypot(visits[:, 0] - 3, visits[:, 1] - 1) < 0.01)
        path = visits[: arrived[0] + 1] if len(arrived) else visits
        axis.contour(*grid, valley(grid)[0], np.arange(0.5, 8) ** 2, colors=GREY, linewidths=0.5)
        axis.plot(*path[:, :2].T, "o-", color=BLUE, markersize=3, linewidth=1)
        axis.plot(3, 1, "*", color=ORANGE, markersize=13)
        titles.append(f"{method}: {len(path) if len(arrived) else 'over 500'} calls")
        axis.set(title=titles[-1], xlabel=r"$\theta_0$", ylabel=r"$\theta_1$")
        axis.set(xlim=(-1.5, 4), ylim=(-0.3, 2.3))
        axis.label_outer()
    show(figure, f"Four paths down a narrow valley. {'. '.join(titles)}.")


def race(
    propagate_l2: Callable[..., Any],
    best: Model,
    features: Array,
    labels: Array,
    lambd: float,
    learning_rate: float,
) -> None:
    """How fast each method finds the weights, from zero. All are given the best bias."""
    bias = np.asarray(best[1]).item()

    def objective(point: Array) -> tuple[float, Array]:
        slopes, height = propagate_l2(point[:, None], bias, features, labels, lambd)
        return np.asarray(height).item(), slopes["dw"][:, 0]

    start = np.zeros(len(features))
    costs = {name: _visits(name, objective, start, learning_rate, 3000)[:, -1] for name in _METHODS}
    lowest = min(map(np.nanmin, costs.values()))
    figure, axis = plt.subplots(figsize=(8, 3.6))
    figure.subplots_adjust(0.1, 0.15, 0.66, 0.9)
    labelled = []
    for name, seen in costs.items():
        gaps = np.fmin.accumulate(seen) - lowest
        close = np.flatnonzero(gaps < 1e-6)
        labelled.append(f"{name}: {close[0] + 1 if len(close) else f'over {len(seen)}'} calls")
        axis.loglog(np.arange(len(gaps)) + 1, gaps.clip(1e-9), label=labelled[-1])
    axis.set(xlabel="calls of propagate_l2", ylabel="cost above the minimum", ylim=(1e-6, 3))
    axis.set_title("The race to within a millionth of the lowest cost")
    axis.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    show(figure, f"Calls needed to come within a millionth of the minimum. {'. '.join(labelled)}.")


def explore_lambda(
    fit: Callable[..., Model], expand: Expand, train: Diary, val: Diary, degree: int, start: float
) -> None:
    """The boundary and the weights, under a slider for lambda."""

    def draw(strength: float) -> tuple[Figure, str]:
        model = fit(expand(train[0], degree), train[1], strength)
        figure, (left, right) = _panels(2, 8, gap=0.35)
        title = _fitted(left, f"λ = {strength:g}", model, lambda at: expand(at, degree), train, val)
        signed = np.where(val[1], 1, -1) * scores(model, expand(val[0], degree))
        sizes = np.abs(model[0]).ravel()
        right.bar(np.arange(len(sizes)), sizes, color=GREY)
        right.set(yscale="log", ylim=(1e-3, 1e3), xlabel="feature $j$", ylabel="$|w_j|$")
        facts = [
            f"validation cost {-log_expit(signed).mean():.2f}",
            f"the largest weight has size {sizes.max():.3g}",
        ]
        right.set_title("\n".join(facts))
        _legend_below(figure, left)
        return figure, f"The boundary and the weights for {title}; {'; '.join(facts)}."

    values = sorted({start, 1e-6, 1e-5, 1e-4, 0.001, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 100})
    explore(draw, strength=("λ", values, start))


def validation_curve(lambdas: Sequence[float], costs: Mapping[str, Sequence[float]]) -> None:
    """Each named list of costs against lambda, with a star on its lowest point."""
    figure, axis = plt.subplots(layout="constrained")
    described = []
    for name, listed in costs.items():
        heights = np.ravel(listed)
        low = int(heights.argmin())
        (line,) = axis.semilogx(lambdas, heights, marker="o", markersize=4, label=name)
        axis.plot(lambdas[low], heights[low], "*", color=line.get_color(), markersize=15)
        described.append(f"The {name} cost is lowest at lambda {lambdas[low]:g}.")
    axis.set(xlabel="λ (overfitting on the left, underfitting on the right)")
    axis.set(ylabel="cross-entropy, without the penalty", ylim=(0, None))
    axis.legend()
    show(figure, " ".join(described))


def _cats(axis: Axes, diary: Diary, title: str) -> None:
    for cat, (name, colour, marker) in enumerate(zip(CATS, _COLOURS, "os^x", strict=True)):
        own = diary[0][:, diary[1][0] == cat]
        axis.plot(*own, marker, color=colour, markersize=4, mew=1.3, label=f"{cat}: {name}")
    _floor(axis, title)


def four_cats(diary: Diary) -> None:
    """Who napped where."""
    figure, (axis,) = _panels(1, 5.6)
    _cats(axis, diary, "Who napped where")
    _legend_below(figure, axis)
    show(figure, "Ginger naps south-west, Smoky south-east, Patch north and Misty between them.")


def territories(classify: Callable[[Array], Array], diary: Diary, title: str) -> None:
    """The part of the floor that goes to each cat, and the confusion matrix on a diary."""
    figure, (left, right) = _panels(2, 8, gap=0.35)
    owners = classify(_FLOOR).reshape(len(_TICKS), -1)
    for cat in np.unique(owners).astype(int):
        left.contourf(_TICKS, _TICKS, owners == cat, [0.5, 1], colors=_COLOURS[cat], alpha=0.16)
        left.contour(_TICKS, _TICKS, owners == cat, [0.5], colors="black", linewidths=0.7)
    counts = np.zeros((len(CATS), len(CATS)), dtype=int)
    np.add.at(counts, (diary[1][0], classify(diary[0])[0].astype(int)), 1)
    _cats(left, diary, f"{title}: {counts.trace() / counts.sum():.0%} right")
    right.imshow(counts, cmap="Blues", vmin=0, vmax=2 * counts.max())
    for (row, column), count in np.ndenumerate(counts):
        right.text(column, row, str(count), ha="center", va="center")
    right.set_xticks(range(len(CATS)), CATS)
    right.set_yticks(range(len(CATS)), CATS)
    right.set(title="Confusion matrix", xlabel="the model's answer", ylabel="the true cat")
    _legend_below(figure, left)
    rows = "; ".join(f"{name} {row}" for name, row in zip(CATS, counts.tolist(), strict=True))
    show(figure, f"{left.get_title()}. The rows of the confusion matrix are: {rows}.")
