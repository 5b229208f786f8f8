"""Animals that are not cats. Several have a cat's colours, ears or whiskers, on purpose."""

from random import Random

from purrceptron.cats.drawing.pen import (
    INK,
    PINK,
    WHITE,
    Pen,
    blob,
    curve,
    oval,
    polygon,
    shade,
    tint,
)
from purrceptron.cats.drawing.scenery import BRIGHTS

BEAK = "#f0a830"


def dog(pen: Pen, rng: Random) -> None:
    fur = rng.choice(("#c8924e", "#e6dcc8", "#8a5a36"))
    ears = rng.choice(("#5a3a26", "#3a3036"))
    pen.solid(fur, oval(0, 19, 11, 14))
    pen.limb(rng.choice(BRIGHTS), 2, curve("-7,10 0,14 7,10"))
    with pen.marked(fur, oval(0, -1, 10, 11)) as face:
        face.fill(shade(fur, 0.35), oval(5, -4, 4, 4.5))
    pen.solid("#dd6678", oval(0, 9, 2, 3))
    pen.solid(tint(fur, 0.7), oval(0, 4, 5.5, 4))
    pen.fill(INK, oval(0, 2.4, 2.4, 1.7))
    for side in pen.sides():
        side.solid(ears, blob("6,-12 13,-10 17,4 12,8 9,0"))
        side.line(INK, 0.5, curve("0,3 0,6 3,6"))
    _eyes(pen, 4.3, -3)


def fox(pen: Pen, rng: Random) -> None:
    fur = rng.choice(("#d9622b", "#e0742e", "#b4542c"))
    with pen.marked(fur, blob("0,26 20,22 20,2 15,-2 12,12")) as tail:
        tail.fill(WHITE, oval(17, 1, 6, 5))
    with pen.marked(fur, oval(0, 19, 8.5, 16)) as body:
        body.fill(WHITE, oval(0, 11, 4, 7))
    for side in pen.sides():
        side.solid(fur, polygon("2,-8 9,-17 11,-4"))
        side.fill(INK, polygon("5.5,-8 8.6,-13.5 9.4,-6"))
    with pen.marked(fur, blob("-9,-10 9,-10 14,1 14,1 5,5 0,10 -5,5 -14,1 -14,1")) as face:
        for side in face.sides():
            side.fill(WHITE, blob("16,-2 5,-1 1,5 0,12 12,8"))
    pen.fill(INK, oval(0, 7.3, 1.7, 1.3))
    _eyes(pen, 4.5, -2)


def rabbit(pen: Pen, rng: Random) -> None:
    fur = rng.choice((WHITE, "#b9a48c", "#a5a3a8"))
    pen.solid(fur, oval(0, 22, 9.5, 13))
    for side in pen.sides():
        ear = side.at(3.5, -2, 1, rng.uniform(0, 24))
        ear.solid(fur, oval(0, -8, 2.8, 8.5))
        ear.fill(PINK, oval(0, -8, 1.3, 6))
    pen.solid(fur, oval(0, 5, 8.5, 7.5))
    pen.solid("white", polygon("-1,8.6 1,8.6 1,10.6 -1,10.6"))
    for side in pen.sides():
        side.fill(tint(PINK), oval(5.5, 7, 1.7, 1.2))
        side.line(INK, 0.4, curve("0,6.5 0.3,8.6 2.3,8"))
    pen.fill(PINK, oval(0, 6.2, 1.2, 0.9))
    _eyes(pen, 3.8, 3.5)


def bear(pen: Pen, rng: Random) -> None:
    fur, dark = rng.choice((("#8a5a36", "#6d452a"), (WHITE, "#3a3036")))
    pen.solid(dark, oval(0, 20, 14, 13))
    for side in pen.sides():
        side.solid(dark, oval(9, -9, 4))
    pen.solid(fur, oval(0, 0, 12, 11))
    pen.fill(tint(fur, 0.5), oval(0, 5, 5, 4))
    for side in pen.sides():
        side.at(5, -1, 1, -25).fill(dark, oval(0, 0, 2.8, 3.6))
        side.line(INK, 0.5, curve("0,4 0,7 2.5,6.6"))
    pen.fill(INK, oval(0, 3.8, 2, 1.4))
    _eyes(pen, 4.8, -1.4)


def owl(pen: Pen, rng: Random) -> None:
    feathers = rng.choice(("#8a6240", "#7a7088", "#a8784a"))
    pen.limb("#5a3a26", 2.4, curve("-30,17 0,14 30,16"))
    with pen.marked(
        feathers, blob("-10,-15 -10,-15 0,-10 10,-15 10,-15 13,4 8,15 -8,15 -13,4")
    ) as body:
        body.fill(tint(feathers, 0.6), oval(0, 9, 7, 8))
        for x, y in ((-3, 6), (3, 6), (0, 9), (-3, 12), (3, 12)):
            body.at(x, y).line(feathers, 0.6, polygon("-1,-1 0,0 1,-1"))
    for side in pen.sides():
        side.solid(shade(feathers), blob("10,-1 14,3 10,14 7,6"))
        side.fill(tint(feathers, 0.8), oval(4.8, -4.5, 4.8))
        side.fill("#f2c53d", oval(4.8, -4.5, 3))
        side.fill(BEAK, oval(3, 14.6, 2, 1.2))
    pen.solid(BEAK, polygon("-1.4,-2 1.4,-2 0,1.6"))
    _eyes(pen, 4.8, -4.5, 1.3)


def frog(pen: Pen, rng: Random) -> None:
    skin = rng.choice(("#6cb544", "#4fa85a", "#a4b83c", "#3ca890"))
    pen.solid("#2f7a4a", oval(0, 14, 18, 4.5))
    for side in pen.sides():
        side.solid(skin, oval(9.5, 10, 4.5, 4))
    with pen.marked(skin, oval(0, 7, 8.5, 8)) as body:
        body.fill("#d8e59a", oval(0, 10, 5, 6))
    pen.solid(skin, oval(0, -1, 11.5, 7))
    for side in pen.sides():
        side.solid(skin, oval(6, -7.5, 3.8))
        side.fill(WHITE, oval(6, -7.5, 2.7))
        side.fill(PINK, oval(8.4, 0.5, 1.6, 1.1))
    pen.line(INK, 0.6, curve("-6,-0.5 0,5 6,-0.5"))
    _eyes(pen, 6, -7.5)


def bird(pen: Pen, rng: Random) -> None:
    feathers, breast = rng.sample(BRIGHTS, 2)
    pen.limb("#5a3a26", 1.8, curve("-30,16 0,12 30,14"))
    for x in (-14, 13):
        pen.at(x, 11, 1, x * 3).solid("#4f9a48", oval(0, 0, 1.6, 3.2))
    for x in (-2, 2):
        pen.line(BEAK, 0.8, curve(f"{x},7 {x},12.5"))
    pen.solid(shade(feathers), polygon("6,1 18,-4 17,2 7,6"))
    pen.solid(BEAK, polygon("-10,-7 -15,-4.6 -10,-3"))
    with pen.marked(feathers, blob("-12,-11 -1,-13 2,-4 13,0 6,10 -10,9")) as body:
        body.fill(tint(breast, 0.4), oval(-7, 5, 7, 7))
    pen.solid(shade(feathers), blob("-3,-2 5,-2 11,2 11,2 0,7"))
    _eyes(pen.at(-6.5, -6.5), 0, 0, 0.85)


def fish(pen: Pen, rng: Random) -> None:
    scales, fins = rng.sample(BRIGHTS, 2)
    pen.solid(fins, polygon("7,0 17,-7 14.5,0 17,7"))
    pen.solid(fins, blob("-6,-5 0,-13 7,-4 4,10 -2,10"))
    with pen.marked(scales, oval(-2, 0, 12, 7.5)) as body:
        for x in (-3, 3):
            body.line(WHITE, 2, curve(f"{x - 1},-8 {x + 2},0 {x - 1},8"))
    pen.fill(WHITE, oval(-8.5, -1.6, 2.3))
    _eyes(pen.at(-8.7, -1.6), 0, 0)
    for x, y, radius in ((-16, -6, 1), (-14, -11, 1.4), (-16, -16, 1.7)):
        pen.fill("#b5e0ee", oval(x, y, radius))


def _eyes(pen: Pen, x: float, y: float, scale: float = 1) -> None:
    for eye in (pen.at(-x, y, scale), pen.at(x, y, scale)):
        eye.fill(INK, oval(0, 0, 1.4, 1.55))
        eye.fill("white", oval(0.4, -0.5, 0.5))
