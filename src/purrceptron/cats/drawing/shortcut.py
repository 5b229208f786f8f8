"""Two sets about the drawn set's shortcut: one exposes it, and one is free of it."""

import io
from itertools import cycle, islice
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from purrceptron.cats.drawing import cats
from purrceptron.cats.drawing.pen import Pen
from purrceptron.cats.drawing.pictures import (
    ANYWHERE,
    CATS,
    DARK,
    LIGHT,
    OTHERS,
    SEED,
    Painter,
    draw_picture,
)
from purrceptron.cats.drawing.scenery import reef, sea
from purrceptron.cats.store import Files

SWAPPED_CATS = 100
VARIED_PICTURES = 3000
VARIED_SIZE = 32
EVERY_SCENE = (*dict.fromkeys(ANYWHERE), reef, sea)


def draw_shortcut_sets() -> Files:
    return {"swapped.npz": _packed(draw_swapped()), "varied.npz": _packed(draw_varied())}


def draw_swapped(count: int = SWAPPED_CATS) -> dict[str, NDArray[Any]]:
    """The same cats twice, so that only the scenes differ."""
    usual, swapped = [], []
    for number, (paint, scenes) in enumerate(islice(cycle(CATS), count)):
        seed = f"swapped {SEED} {number}"
        other_scenes = LIGHT if paint is cats.pale_cat else DARK
        usual.append(draw_picture(Random(seed), (paint, _apart(scenes, seed))))
        swapped.append(draw_picture(Random(seed), (paint, _apart(other_scenes, seed))))
    return {"usual": np.array(usual), "swapped": np.array(swapped)}


def draw_varied(count: int = VARIED_PICTURES) -> dict[str, NDArray[Any]]:
    """The scene says nothing here: every subject is as likely in each."""
    rng = Random(f"varied {SEED}")
    subjects = [*islice(cycle(CATS), count // 2), *islice(cycle(OTHERS), count // 2)]
    rng.shuffle(subjects)
    pictures = [draw_picture(rng, (paint, EVERY_SCENE), VARIED_SIZE) for paint, _ in subjects]
    kinds = ["cat" if each in CATS else each[0].__name__ for each in subjects]
    return {"pictures": np.array(pictures), "kinds": np.array(kinds)}


def _apart(scenes: tuple[Painter, ...], seed: str) -> tuple[Painter]:
    """A scene with random numbers of its own, which leaves the cat's as they were."""

    def paint(pen: Pen, _: Random) -> None:
        rng = Random(f"scene {seed}")
        rng.choice(scenes)(pen, rng)

    return (paint,)


def _packed(arrays: dict[str, NDArray[Any]]) -> bytes:
    content = io.BytesIO()
    np.savez_compressed(content, **arrays)  # type: ignore[arg-type]
    return content.getvalue()
