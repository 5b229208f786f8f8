"""The look that the lessons' figures share. Needs matplotlib; uses ipywidgets where it can."""

import base64
import html
import io
import itertools
import os
import re
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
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


_PHOTOS = (
    ".jpg",
    ".jpeg",
    ".jfif",
    ".png",
    ".heic",
    ".heif",
    ".webp",
    ".gif",
    ".bmp",
    ".tif",
    ".tiff",
)
# A widget dies with its kernel, and JupyterLab then puts a bare error message in its place.
_DEAD_WIDGET = ".jp-OutputArea-output.jupyter-widgets:not(:has(*))"


def _in_notebook() -> bool:
    return "ipykernel" in sys.modules


def _image(figure: Figure, alt: str) -> str:
    # An opaque card reads the same in light and dark themes.
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=100, facecolor="white")
    plt.close(figure)
    source = "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()
    return f'<img src="{source}" alt="{html.escape(alt)}" style="max-width:100%;border-radius:6px">'


def _display(*things: Any, **options: Any) -> Any:
    return sys.modules["IPython.display"].display(*things, **options)


def _widgets() -> Any:
    """ipywidgets, version 7 or 8, or None where no widget can be shown."""
    if not _in_notebook():
        return None
    try:
        import ipywidgets
    except ImportError:
        return None
    return ipywidgets


def _show_widgets(children: list[Any], still: str, alt: str, purpose: str) -> None:
    """The HTML in `still` is saved with the notebook, and hidden while the widgets live."""
    widgets = _widgets()
    box = widgets.VBox()
    name = f"still-{box.model_id}"
    box.children = [*children, widgets.HTML(f"<style>.{name} {{ display: none }}</style>")]
    again = f"Run this cell to {purpose}."
    view = {"model_id": box.model_id, "version_major": 2, "version_minor": 0}
    _display({"application/vnd.jupyter.widget-view+json": view, "text/plain": again}, raw=True)
    dead = f".jp-OutputArea:has(.{name}) {_DEAD_WIDGET}"
    style = f'{dead} {{ font-size: 0 }} {dead}::after {{ content: "{again}"; font-size: 13px }}'
    page = f'<style>{style}</style><div class="{name}">{still}</div>'
    _display({"text/html": page, "text/plain": alt}, raw=True)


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
    ipywidgets = _widgets()
    if ipywidgets is None:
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
    _show_widgets([*controls.values(), picture], picture.value, alt, "use the sliders")


def upload_photo(on_photo: Callable[[Path], object]) -> None:
    """Show a button that saves a photo beside the notebook, and then calls on_photo(path).

    What `on_photo` prints or draws appears under the button. No file is ever overwritten.
    """
    ipywidgets = _widgets()
    if ipywidgets is None:
        print("The upload button needs ipywidgets. Put your photo beside the notebook instead.")
        return
    button = ipywidgets.FileUpload(
        description="Upload a photo", accept=",".join(_PHOTOS), layout={"width": "auto"}
    )
    button.layout.align_self = "flex-start"
    output = ipywidgets.Output()

    def receive(_change: object) -> None:
        for name, content in _uploads(button.value):
            with output:
                output.clear_output()
                if not name.lower().endswith(_PHOTOS):
                    print(f"{name!r} is not a photo. Choose a JPEG, PNG or HEIC file.")
                    continue
                path = _save_photo(name, content)
                print(f"Saved beside the notebook as {path}")
                on_photo(path)

    # In version 7, `value` is set by an observer of this counter, and misses a repeated upload.
    button.observe(receive, "_counter" if button.has_trait("_counter") else "value")
    _show_widgets([button, output], "", "", "upload a photo")


def _uploads(value: Any) -> list[tuple[str, bytes]]:
    if isinstance(value, dict):  # ipywidgets 7
        return [(name, bytes(file["content"])) for name, file in value.items()]
    return [(file["name"], bytes(file["content"])) for file in value]


def _save_photo(name: str, content: bytes) -> Path:
    """Under a name that any system takes, and that can be typed between quotes."""
    stem, _, suffix = name.rpartition(".")
    stem = re.sub(r"[^\w-]+", "_", stem).strip("_")[:50] or "photo"
    path, numbers = Path(f"{stem}.{suffix}"), itertools.count(2)
    while os.path.lexists(path):
        if path.is_file() and path.read_bytes() == content:
            return path
        path = Path(f"{stem}_{next(numbers)}.{suffix}")
    with path.open("xb") as file:
        file.write(content)
    return path


class Progress:
    """One line that rewrites itself as a long run goes from 0 to `total`."""

    def __init__(self, total: int, label: str) -> None:
        self.total, self.label = total, label
        self._started = self._shown = time.monotonic()
        self._handle: Any = None
        self._width = 0
        self._show(0, "")

    def update(self, done: int, note: str = "") -> None:
        """Cheap enough for every step, as the line changes at most five times a second."""
        if done >= self.total or time.monotonic() - self._shown >= 0.2:
            self._show(done, note)

    def _show(self, done: int, note: str) -> None:
        self._shown = time.monotonic()
        filled = 12 if done >= self.total else int(12 * done / self.total)
        bar = "█" * filled + "░" * (12 - filled)
        seconds = self._shown - self._started
        line = f"{self.label} {bar} {done:,}/{self.total:,}  {seconds:.0f} s  {note}".rstrip()
        if not _in_notebook():
            line = line.replace("█", "#").replace("░", ".")  # not every terminal has them
            end = "\n" if done >= self.total else ""
            print(f"\r{line:<{self._width}}", end=end, flush=True)
            self._width = len(line)
        elif self._handle is None:
            self._handle = _display({"text/plain": line}, raw=True, display_id=True)
        else:
            self._handle.update({"text/plain": line}, raw=True)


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
