"""Shapes on a Pillow canvas, in coordinates that can be moved, turned and mirrored.

As in SVG, y points down and a path is text: "0,0 5,-3 10,0". Inside, a point is a complex number.
"""

import cmath
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import pairwise

from PIL import Image, ImageColor, ImageDraw

INK = "#2a1f26"
WHITE = "#f7f1e6"
PINK = "#e88f98"
EDGE = 0.45  # the width of an outline

Shape = list[complex]


def mix(colour: str, other: str, share: float) -> str:
    pairs = zip(ImageColor.getrgb(colour), ImageColor.getrgb(other), strict=True)
    return "#" + "".join(f"{round(a + (b - a) * share):02x}" for a, b in pairs)


def shade(colour: str, share: float = 0.25) -> str:
    return mix(colour, INK, share)


def tint(colour: str, share: float = 0.25) -> str:
    return mix(colour, WHITE, share)


def oval(x: float, y: float, rx: float, ry: float | None = None) -> Shape:
    angles = (math.tau * i / 40 for i in range(40))
    return [complex(x + rx * math.cos(a), y + (ry or rx) * math.sin(a)) for a in angles]


def box(left: float, top: float, right: float, bottom: float) -> Shape:
    return [complex(left, top), complex(right, top), complex(right, bottom), complex(left, bottom)]


def polygon(path: str) -> Shape:
    return [complex(*map(float, point.split(","))) for point in path.split()]


def blob(path: str) -> Shape:
    """A polygon with its corners rounded off. A point that is given twice stays sharp."""
    points = polygon(path)
    for _ in range(3):
        points = _cut_corners([*points, points[0]])
    return points


def curve(path: str) -> Shape:
    """Like a blob, but open."""
    points = polygon(path)
    for _ in range(3):
        points = [points[0], *_cut_corners(points), points[-1]]
    return points


def _cut_corners(points: Shape) -> Shape:
    return [a + (b - a) * share for a, b in pairwise(points) for share in (0.25, 0.75)]


@dataclass(frozen=True)
class Pen:
    canvas: Image.Image
    origin: complex
    unit: complex  # where (1, 0) lands: the scale and the turn in one
    mirrored: bool = False

    def at(self, x: float, y: float, scale: float = 1, turn: float = 0) -> "Pen":
        """A pen whose origin is at (x, y), scaled, and turned clockwise by so many degrees."""
        angle = math.radians(-turn if self.mirrored else turn)
        unit = self.unit * cmath.rect(scale, angle)
        return replace(self, origin=self._place(complex(x, y)), unit=unit)

    def sides(self) -> tuple["Pen", "Pen"]:
        """This pen and its mirror image, for things that come in pairs."""
        return self, replace(self, mirrored=not self.mirrored)

    def fill(self, colour: str, shape: Shape) -> None:
        ImageDraw.Draw(self.canvas).polygon(self._pixels(shape), colour)

    def line(self, colour: str, width: float, points: Shape) -> None:
        draw, pixels = ImageDraw.Draw(self.canvas), self._pixels(points)
        radius = width * abs(self.unit) / 2
        draw.line(pixels, colour, max(1, round(2 * radius)))
        for x, y in pixels:  # round joints and ends
            draw.ellipse((x - radius, y - radius, x + radius, y + radius), colour)

    def solid(self, colour: str, shape: Shape) -> None:
        """A filled shape with an outline."""
        self.line(shade(colour, 0.65), 2 * EDGE, [*shape, shape[0]])
        self.fill(colour, shape)

    def limb(self, colour: str, width: float, points: Shape) -> None:
        """A thick line with an outline."""
        self.line(shade(colour, 0.65), width + 2 * EDGE, points)
        self.line(colour, width, points)

    @contextmanager
    def marked(self, colour: str, shape: Shape) -> Iterator["Pen"]:
        """A solid shape, and a pen for its markings that can't stray outside it."""
        self.solid(colour, shape)
        layer, mask = self.canvas.copy(), Image.new("L", self.canvas.size)
        yield replace(self, canvas=layer)
        replace(self, canvas=mask).fill("white", shape)
        self.canvas.paste(layer, mask=mask)

    def _place(self, point: complex) -> complex:
        return self.origin + self.unit * (-point.conjugate() if self.mirrored else point)

    def _pixels(self, shape: Shape) -> list[tuple[int, int]]:
        return [(round(point.real), round(point.imag)) for point in map(self._place, shape)]
