"""Cats: a coat, a face and a pose. A picture runs from -20 to 20 both ways."""

from dataclasses import dataclass, replace
from random import Random

from purrceptron.cats.drawing.pen import (
    INK,
    PINK,
    WHITE,
    Pen,
    Shape,
    blob,
    box,
    curve,
    mix,
    oval,
    polygon,
    shade,
    tint,
)
from purrceptron.cats.drawing.scenery import BRIGHTS


@dataclass(frozen=True)
class Coat:
    fur: str
    stripes: str | None = None
    patches: tuple[str, ...] = ()
    bib: str | None = None  # muzzle, chest and paws
    points: str | None = None  # a Siamese's mask, ears, paws and tail

    @property
    def paws(self) -> str:
        return self.points or self.bib or self.fur

    @property
    def tail(self) -> str:
        return self.points or (self.patches[0] if self.patches else self.fur)


PALE_COATS = (
    Coat("#efe9de"),
    Coat("#efe9de", patches=("#dd8534", "#3a3036")),
    Coat("#e8d8bc", points="#7a5a48"),
    Coat("#f0a850", stripes="#cc7830", bib=WHITE),
    Coat("#f0a048", stripes="#cc7830"),
    Coat("#ecd0a0", stripes="#cca068"),
    Coat("#c8c8cc", stripes="#84848c", bib=WHITE),
)
DARK_COATS = (
    Coat("#6d5038", stripes="#382820"),
    Coat("#4f5664"),
    Coat("#64646c", stripes="#34343c"),
    Coat("#4c342c"),
    Coat("#9c5424", stripes="#5c2c14"),
    Coat("#322d36"),
    Coat("#322d36", bib=WHITE),
    Coat("#3a3036", patches=("#b56a2c", "#80502c")),
)
EYES = ("#9fd05a", "#f2c53d", "#e9a431", "#7cc6e8", "#c5d64e")


def pale_cat(pen: Pen, rng: Random) -> None:
    _cat(pen, rng, rng.choice(PALE_COATS))


def dark_cat(pen: Pen, rng: Random) -> None:
    _cat(pen, rng, rng.choice(DARK_COATS))


def _cat(pen: Pen, rng: Random, coat: Coat) -> None:
    poses = (portrait, portrait, sitting, sitting, boxed, peeking, loaf, asleep, walking)
    pose = rng.choice(poses)
    pose(pen, rng, coat)


def portrait(pen: Pen, rng: Random, coat: Coat) -> None:
    _body(pen, rng, coat, blob("-8,0 8,0 14,16 14,34 -14,34 -14,16"), chest=(0, 17))
    _collar(pen.at(0, -1, 1.3), rng)
    _head(pen.at(0, -1, 1.3, rng.uniform(-12, 12)), rng, coat)


def sitting(pen: Pen, rng: Random, coat: Coat) -> None:
    _tail(pen, coat, rng.choice(("6,16 15,17 17,9 13,4 15,0", "6,16 14,16 13,6 18,4")))
    _body(pen, rng, coat, blob("-5,-3 5,-3 9,7 12,18 -12,18 -9,7"), chest=(0, 6))
    for side in pen.sides():
        side.line(shade(coat.fur, 0.5), 0.5, curve("5,10 5,16"))
        side.solid(coat.paws, oval(2.9, 17, 2.6, 1.7))
    _collar(pen.at(0, -5), rng)
    _head(pen.at(0, -5, 1, rng.uniform(-14, 14)), rng, coat)


def boxed(pen: Pen, rng: Random, coat: Coat) -> None:
    card = rng.choice(("#b98a52", "#a87a48", "#c49a62"))
    _tail(pen, coat, "9,9 15,5 14,-2 17,-5")
    pen.solid(shade(card, 0.5), box(-12, 5, 12, 9))
    _body(pen, rng, coat, oval(0, 9, 9, 9), chest=(0, 11))
    _head(pen.at(0, -3, 1.1, rng.uniform(-10, 10)), rng, coat)
    pen.solid(card, box(-13, 8, 13, 20))
    pen.fill(tint(card, 0.5), box(-1.5, 8, 1.5, 14))
    for side in pen.sides():
        side.solid(tint(card), polygon("13,8 18,11 16,14 13,12"))
        _paw(side.at(6, 8.5), coat)


def peeking(pen: Pen, rng: Random, coat: Coat) -> None:
    _head(pen.at(0, 1, 1.35, rng.uniform(-8, 8)), rng, coat)
    wall = rng.choice(("#8a5a3a", "#a8503c", "#5f6f7f", "#6d4a36"))
    pen.solid(wall, box(-30, 11.5, 30, 30))
    pen.line(shade(wall), 0.6, curve("-30,16 30,16"))
    for side in pen.sides():
        _paw(side.at(9, 12, 1.3), coat)


def loaf(pen: Pen, rng: Random, coat: Coat) -> None:
    pen.solid(rng.choice(BRIGHTS), blob("-20,11 20,11 21,19 -21,19"))
    _tail(pen, coat, "13,9 18,5 15,-2 17,-6")
    _body(pen, rng, coat, blob("-12,0 5,-4 17,0 18,15 0,15 -14,15"), chest=(-4, 10))
    for x in (-8, -1):
        _paw(pen.at(x, 13), coat)
    _head(pen.at(-3, -2, 1.05, rng.uniform(-12, 6)), rng, coat)


def asleep(pen: Pen, rng: Random, coat: Coat) -> None:
    pen.solid(rng.choice(BRIGHTS), oval(0, 12, 19, 6))
    _body(pen, rng, coat, oval(3, 3, 14, 11), chest=(-6, 10))
    _head(pen.at(-4, 2, 1, -14), rng, coat, sleepy=True)
    _tail(pen, coat, "15,6 14,14 3,15 -5,13.5")
    for x, y, scale in ((8, -12, 1), (13, -15, 1.3)):
        snore = replace(pen.at(x, y, scale), mirrored=False)
        snore.line(coat.fur, 0.6, polygon("-1,-1 1,-1 -1,1 1,1"))


def walking(pen: Pen, rng: Random, coat: Coat) -> None:
    _tail(pen, coat, "11,4 17,0 13,-8 16,-13")
    for hip, foot in ((-2, 0), (8, 6), (-6, -8), (11, 13)):
        pen.limb(coat.fur, 3.2, curve(f"{hip},7 {hip},12 {foot},16"))
        pen.solid(coat.paws, oval(foot - 0.5, 16.6, 2.2, 1.4))
    _body(pen, rng, coat, blob("-10,-2 3,-1 15,-2 15,12 2,11 -10,12"), chest=(-7, 7))
    _head(pen.at(-4, -3, 0.95, rng.uniform(-10, 10)), rng, coat)


def _body(pen: Pen, rng: Random, coat: Coat, shape: Shape, chest: tuple[float, float]) -> None:
    with pen.marked(coat.fur, shape) as fur:
        for patch in coat.patches * 2:
            fur.fill(patch, oval(rng.uniform(-12, 14), rng.uniform(2, 16), 5, 4))
        if coat.stripes:
            for side in fur.at(*chest).sides():
                for y in range(-22, 12, 4):
                    side.line(coat.stripes, 1.4, curve(f"6,{y + 1} 12,{y} 24,{y + 5}"))
        if coat.bib:
            fur.fill(coat.bib, oval(*chest, 4.5, 8))


def _tail(pen: Pen, coat: Coat, path: str) -> None:
    points = curve(path)
    pen.limb(coat.tail, 3, points)
    pen.line(coat.stripes or coat.paws, 3, points[-9:])


def _paw(pen: Pen, coat: Coat) -> None:
    pen.solid(coat.paws, oval(0, 0, 2.7, 2))
    for side in pen.sides():
        side.line(shade(coat.paws, 0.5), 0.35, curve("0.9,0.5 0.9,1.8"))


def _collar(pen: Pen, rng: Random) -> None:
    if rng.random() < 0.5:
        pen.limb(rng.choice(BRIGHTS), 1.6, curve("-6,7.3 0,10.3 6,7.3"))
        pen.solid("#f2c53d", oval(0, 10.8, 1.2))


def _head(pen: Pen, rng: Random, coat: Coat, sleepy: bool = False) -> None:
    for i, side in enumerate(pen.sides()):
        ear = side.at(6, -5, rng.uniform(0.95, 1.1), rng.uniform(-4, 12))
        colour = coat.patches[i] if coat.patches else coat.points or coat.fur
        ear.solid(colour, blob("-5,0 -3,-3 2.4,-7.6 2.8,-7.4 4,-1 3,4"))
        ear.fill(mix(PINK, colour, 0.2), polygon("-1.5,-1.5 1.9,-5 2.4,0.5"))
    with pen.marked(coat.fur, blob("-8,-8 8,-8 11,2 9,7 0,9 -9,7 -11,2")) as fur:
        _markings(fur, coat)
    iris = "#7cc6e8" if coat.points else rng.choice(EYES)
    mood = "asleep" if sleepy else rng.choice(("awake",) * 7 + ("happy", "wink"))
    pupil, glance = rng.uniform(0.7, 1.6), rng.uniform(-0.5, 0.5)
    ink = tint(coat.fur, 0.7) if coat in DARK_COATS else INK
    for x in (-4.5, 4.5):
        eye = pen.at(x, -0.3)
        if mood == "asleep":
            eye.line(ink, 0.7, curve("-2,0 0,2 2,0"))
        elif mood == "happy" or (mood == "wink" and x > 0):
            eye.line(ink, 0.7, curve("-2,1 0,-1.6 2,1"))
        else:
            eye.solid(iris, oval(0, 0, 2.2, 2.1))
            eye.fill(INK, oval(glance, 0, pupil, 1.85))
            eye.fill("white", oval(glance + 0.6, -0.8, 0.55))
    if rng.random() < 0.2:
        pen.fill("#d95f72", oval(0, 5.8, 1, 1.2))
    for side in pen.sides():
        side.line(INK if coat.bib else ink, 0.45, curve("0,3.4 0.2,5.2 1.8,5.3 2.4,4.4"))
        for whisker in ("6,3.2 10,2.2 13.5,2.4", "6,4.5 10,4.6 13,5.8"):
            side.line("#c4bcb8" if coat in DARK_COATS else "#9a8c84", 0.35, curve(whisker))
    pen.fill("#dd7384", blob("-1.8,2.2 1.8,2.2 0,4.4"))


def _markings(fur: Pen, coat: Coat) -> None:
    for side, patch in zip(fur.sides(), coat.patches, strict=False):
        side.fill(patch, oval(8, -5, 6.5, 6))
    if coat.stripes:
        for side in fur.sides():
            for stripe in ("0,-8 0,-3.8", "2.9,-8 2.3,-4.8", "11,-1.5 8.2,-0.8", "11,1.6 8.4,1.4"):
                side.line(coat.stripes, 1.1, curve(stripe))
    if coat.points:
        fur.fill(mix(coat.fur, coat.points, 0.4), oval(0, 2, 7.6, 6.4))
        fur.fill(coat.points, oval(0, 2.6, 5.6, 4.8))
    if coat.bib:
        fur.fill(coat.bib, blob("0,-3 2,2 7,4 5,10 -5,10 -7,4 -2,2"))
