"""The look that the lessons' figures share. Needs matplotlib; uses ipywidgets where it can."""

import base64
import html
import io
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from cycler import cycler
from matplotlib.figure import Figure
from numpy.typing import NDArray

# Okabe and Ito's colours, which colour-blind readers can tell apart. Lines differ in dashes too.
BLUE, ORANGE, GREEN, PURPLE, GREY = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#666666"

plt.rcParams.update(
    {
        "axes.prop_cycle": cycler(
            color=[BLUE, ORANGE, GREEN, PURPLE], linestyle=["-", "--", "-.", ":"]
        ),
        "axes.spines.right": False,
        "axes.spines.top": False,
        "axes.titlesize": 11,
        "figure.figsize": (6.4, 3.6),
        "legend.frameon": False,
        "lines.linewidth": 2,
    }
)


def _in_notebook() -> bool:
    return "ipykernel" in sys.modules


def _image(figure: Figure, alt: str) -> str:
    # An opaque card reads the same in light and dark themes.
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=100, facecolor="white")
    plt.close(figure)
    source = "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()
    return f'<img src="{source}" alt="{html.escape(alt)}" style="max-width:100%;border-radius:6px">'


def _display(*things: Any, **options: Any) -> None:
    sys.modules["IPython.display"].display(*things, **options)


def show(figure: Figure, alt: str) -> None:
    """Show a figure, with a description for those who cannot see it."""
    if _in_notebook():
        _display({"text/html": _image(figure, alt), "text/plain": alt}, raw=True)
    else:
        plt.show()


def explore(
    draw: Callable[..., tuple[Figure, str]], **sliders: tuple[str, Sequence[float], float]
) -> None:
    """Show draw(**values) under sliders, each given as (label, values, starting value).

    `draw` returns a figure and its description. Without widgets, the starting values are drawn.
    """
    starts = {name: start for name, (_, _, start) in sliders.items()}
    try:
        import ipywidgets
    except ImportError:
        ipywidgets = None
    if ipywidgets is None or not _in_notebook():
        show(*draw(**starts))
        return

    figure, alt = draw(**starts)
    picture = ipywidgets.HTML(_image(figure, alt))
    controls = {
        name: ipywidgets.SelectionSlider(
            description=label, options=[(f"{v:g}", v) for v in values], value=start
        )
        for name, (label, values, start) in sliders.items()
    }

    def redraw(_change: object) -> None:
        picture.value = _image(*draw(**{name: each.value for name, each in controls.items()}))

    for control in controls.values():
        control.continuous_update = False
        control.observe(redraw, "value")
    # A viewer that cannot show widgets falls back on the still picture.
    bundle = ipywidgets.VBox([*controls.values(), picture])._repr_mimebundle_()
    _display({**bundle, "text/html": picture.value, "text/plain": alt}, raw=True)


def pictures(images: Sequence[NDArray[Any]], titles: Sequence[str], alt: str) -> None:
    """Show pictures in rows of up to six, each under its title."""
    if not len(images):
        print("There are no pictures to show.")
        return
    columns = min(6, len(images))
    rows = -(-len(images) // columns)
    figure, axes = plt.subplots(rows, columns, figsize=(1.4 * columns, 1.7 * rows), squeeze=False)
    figure.subplots_adjust(0.02, 0.02, 0.98, 1 - 0.24 / rows, wspace=0.08, hspace=0.36)
    for axis in axes.flat:
        axis.axis("off")
    for axis, image, title in zip(axes.flat, images, titles, strict=False):
        axis.imshow(image)
        axis.set_title(title, fontsize=9)
    show(figure, alt)


def cost_curves(curves: Mapping[str, Sequence[float]], every: int = 100) -> None:
    """Plot each named list of costs against the step of gradient descent."""
    figure, axis = plt.subplots(layout="constrained")
    described = []
    for label, recorded in curves.items():
        costs = np.ravel(recorded)
        axis.plot(every * np.arange(len(costs)), costs, label=label)
        described.append(f"{label} goes from {costs[0]:.3f} to {costs[-1]:.3f}")
    axis.set(xlabel="step of gradient descent", ylabel="cost")
    axis.set_ylim(bottom=0)
    axis.legend()
    show(figure, f"Cost against step: {'; '.join(described)}.")
