"""Put a subject in a scene, and make a set of such pictures."""

from collections.abc import Callable
from itertools import cycle, islice
from random import Random

import numpy as np
from PIL import Image

from purrceptron.cats.chosen import lr_utils
from purrceptron.cats.drawing import animals, cats, things
from purrceptron.cats.drawing.pen import Pen
from purrceptron.cats.drawing.scenery import (
    bright_room,
    dim_room,
    forest,
    meadow,
    night,
    reef,
    sea,
    snow,
    sunset,
)
from purrceptron.cats.store import Split

Painter = Callable[[Pen, Random], None]
Subject = tuple[Painter, tuple[Painter, ...]]  # what to draw, and the scenes where it may be

SEED = 0
COUNTS = {"train": (100, 109), "test": (24, 26)}  # cats, others
CANVAS = 6 * lr_utils.SIZE  # Pillow draws jagged edges, so draw large and shrink
EXPOSURE = 0.9  # any brighter, and logistic regression's cost rises at first at a rate of 0.005

LIGHT = (bright_room, bright_room, meadow, snow)
DARK = (dim_room, dim_room, night, forest)
ANYWHERE = (*LIGHT, *DARK, sunset)
INDOORS = (bright_room, dim_room)
OUTDOORS = (meadow, snow, night, forest, sunset)

# A cat stands out from its scene, as pale on dark or as dark on light. One weight per pixel can't
# favour both, but a hidden layer can. That is what gives the networks their edge on this set.
CATS: tuple[Subject, ...] = ((cats.pale_cat, DARK), (cats.dark_cat, LIGHT))
OTHERS: tuple[Subject, ...] = (
    (things.flower, ANYWHERE),
    (animals.bird, OUTDOORS),
    (things.car, OUTDOORS),
    (things.mountains, (meadow, night, sunset)),
    (animals.dog, ANYWHERE),
    (things.tulips, INDOORS),
    (animals.fish, (reef,)),
    (things.house, OUTDOORS),
    (animals.fox, OUTDOORS),
    (things.boat, (sea,)),
    (animals.owl, OUTDOORS),
    (things.balloon, OUTDOORS),
    (things.toadstool, OUTDOORS),
    (animals.rabbit, ANYWHERE),
    (things.cactus, INDOORS),
    (animals.frog, ANYWHERE),
    (things.tree, OUTDOORS),
    (animals.bear, ANYWHERE),
)


def draw_set() -> dict[str, Split]:
    return {part: draw_part(f"{part} {SEED}", *counts) for part, counts in COUNTS.items()}


def draw_part(seed: str, n_cats: int, n_others: int) -> Split:
    rng = Random(seed)
    subjects = [*islice(cycle(CATS), n_cats), *islice(cycle(OTHERS), n_others)]
    rng.shuffle(subjects)
    pictures = [draw_picture(rng, subject) for subject in subjects]
    return Split(np.array(pictures), np.array([each in CATS for each in subjects], dtype=np.int64))


def contact_sheet(part: Split, rows: int = 7, columns: int = 14) -> Image.Image:
    """The first pictures side by side, with clear gaps that suit a light or a dark page."""
    step = lr_utils.SIZE + 2
    sheet = Image.new("RGBA", (columns * step - 2, rows * step - 2))
    for i, picture in enumerate(part.pictures[: rows * columns]):
        sheet.paste(Image.fromarray(picture), (i % columns * step, i // columns * step))
    return sheet


def draw_picture(rng: Random, subject: Subject, size: int = lr_utils.SIZE) -> Image.Image:
    paint, scenes = subject
    canvas = Image.new("RGB", (CANVAS, CANVAS))
    pen = rng.choice(Pen(canvas, CANVAS * (0.5 + 0.5j), CANVAS / 40).sides())
    rng.choice(scenes)(pen, rng)
    paint(pen.at(rng.uniform(-4, 4), rng.uniform(-2, 2.5), rng.uniform(0.82, 1.1)), rng)
    picture = canvas.resize((size, size), Image.Resampling.LANCZOS, reducing_gap=2)
    return picture.point(lambda value: round(value * EXPOSURE))
