"""Plants, vehicles and buildings."""

from random import Random

from purrceptron.cats.drawing.pen import (
    INK,
    WHITE,
    Pen,
    blob,
    box,
    curve,
    oval,
    polygon,
    shade,
    tint,
)
from purrceptron.cats.drawing.scenery import BRIGHTS, pine

LEAF = "#4f9a48"
GLASS = "#b5e0ee"


def flower(pen: Pen, rng: Random) -> None:
    colour, count = rng.choice(BRIGHTS), rng.choice((5, 6, 8, 12))
    pen.limb(LEAF, 1.4, curve("0,0 2,12 0,30"))
    for side in pen.at(1, rng.uniform(13, 17)).sides():
        side.solid(LEAF, blob("0,0 0,0 4,-5 10,-5 10,-5 7,1"))
    for i in range(count):
        pen.at(0, -3, 1, 360 * i / count).solid(tint(colour, 0.15), oval(0, -7, 22 / count, 5.5))
    pen.solid(rng.choice(("#f2c53d", "#6d452a")), oval(0, -3, 3.8))


def tulips(pen: Pen, rng: Random) -> None:
    for turn in (-26, 26, 0):
        stem = pen.at(0, 12, rng.uniform(0.9, 1.1), turn)
        stem.limb(LEAF, 1, curve("0,0 0,-15"))
        cup = blob("-4,-23 -4,-23 -2,-20 0,-24 0,-24 2,-20 4,-23 4,-23 5,-13 -5,-13")
        stem.solid(rng.choice(BRIGHTS), cup)
    with pen.marked(rng.choice(BRIGHTS), blob("-5,5 -5,5 5,5 5,5 9,19 -9,19")) as vase:
        vase.fill(WHITE, box(-9, 11, 9, 13))


def cactus(pen: Pen, rng: Random) -> None:
    for side in pen.sides():
        side.at(0, rng.uniform(-4, 2)).limb(LEAF, 4, curve("0,3 8,3 8,-6"))
    pen.limb(LEAF, 7, curve("0,9 0,-10"))
    pen.line(shade(LEAF), 0.5, curve("0,9 0,-11"))
    pen.solid("#e0609a", oval(1.5, -14, 2))
    pot = rng.choice(BRIGHTS)
    pen.solid(pot, polygon("-6,10 6,10 4.5,18 -4.5,18"))
    pen.solid(tint(pot), box(-7, 8, 7, 11))


def toadstool(pen: Pen, rng: Random) -> None:
    colour = rng.choice(("#d23f36", "#d23f36", "#e8702a", "#8a58c0"))
    for each in (pen.at(-2, 0), pen.at(11, 9, 0.45, 12)):
        each.solid("#e6dcc8", blob("-3,-2 3,-2 6,17 -6,17"))
        with each.marked(colour, blob("-16,3 -10,-13 10,-13 16,3")) as cap:
            for x, y in ((-8, -3), (-3, -9), (1, -2), (6, -8), (9, -1)):
                cap.fill(WHITE, oval(x, y, rng.uniform(1.2, 2.2)))


def car(pen: Pen, rng: Random) -> None:
    paint = rng.choice(BRIGHTS)
    pen.fill("#4c4a54", box(-32, 8, 32, 32))
    for x in range(-22, 22, 10):
        pen.fill(WHITE, box(x, 16, x + 5, 17))
    with pen.marked(paint, blob("-11,4 -8,-8 9,-8 14,4 14,4 -11,4")) as cabin:
        cabin.fill(GLASS, polygon("-7.5,0 -5,-5.5 0,-5.5 0,0"))
        cabin.fill(GLASS, polygon("2,0 2,-5.5 6.5,-5.5 10,0"))
    pen.solid(paint, blob("-17,1 -8,0 12,0 17,0 17,9 12,9 -12,9 -17,9"))
    pen.fill("#f8e27a", oval(-15, 3.6, 1.5))
    for side in pen.sides():
        side.fill(INK, oval(9, 9, 3.8))
        side.fill("#c8c8cc", oval(9, 9, 1.7))


def boat(pen: Pen, rng: Random) -> None:
    hull, sail = rng.sample(BRIGHTS, 2)
    pen.line(INK, 0.8, curve("0,-16 0,8"))
    pen.solid(WHITE, polygon("1.2,-15 13,4 1.2,4"))
    pen.solid(sail, polygon("-1.2,-11 -10,4 -1.2,4"))
    pen.solid(hull, polygon("-14,6.5 15,6.5 10,13 -10,13"))


def house(pen: Pen, rng: Random) -> None:
    walls, roof, door = rng.sample(BRIGHTS, 3)
    pine(pen.at(15, 14, 1.2), "#2f6a44")
    pen.solid("#8a5a46", box(4, -13, 7, -4))
    pen.solid(tint(walls, 0.4), box(-10, -1, 10, 14))
    pen.solid(shade(roof), polygon("-13,-1 0,-13 13,-1"))
    pen.solid(shade(door), box(-7, 5, -2, 14))
    pen.solid("#f8e27a", box(2, 3, 7, 8))
    pen.solid(GLASS, oval(0, -5.5, 1.8))


def balloon(pen: Pen, rng: Random) -> None:
    colours = rng.sample(BRIGHTS, 2)
    for side in pen.sides():
        side.line(INK, 0.4, curve("3,7 2,12"))
    pen.solid("#a8784a", box(-2.5, 12, 2.5, 16))
    with pen.marked(colours[0], blob("-3,8 -3,8 -14,-5 -8,-17 8,-17 14,-5 3,8 3,8")) as cloth:
        cloth.fill(colours[1], oval(0, -5, 7, 14))
        cloth.fill(colours[0], oval(0, -5, 2.6, 14))


def mountains(pen: Pen, rng: Random) -> None:
    rock = rng.choice(("#5f6f94", "#75648f", "#56788a"))
    for x, depth in ((-12, 0), (13, 0.1), (0, 0.25)):
        peak = pen.at(x + rng.uniform(-3, 3), rng.uniform(-13, -4))
        with peak.marked(shade(rock, depth), polygon("0,0 28,40 -28,40")) as slope:
            slope.fill(WHITE, polygon("0,-1 6,7 2.5,5.5 0,8 -2.5,5.5 -6,7"))
    pen.fill(rng.choice(("#3f7fae", "#4c8a48")), oval(0, 26, 50, 15))
    for x in rng.sample(range(-18, 19, 4), 4):
        pine(pen.at(x, rng.uniform(13, 19), 0.8), "#24543c")


def tree(pen: Pen, rng: Random) -> None:
    leaves = rng.choice((LEAF, "#3f8a50", "#d9822b", "#e58fb0"))
    pen.limb("#6d452a", 3.6, curve("0,17 -1,8 0,0"))
    for x, y in ((-7, -2), (7, -2), (0, -9), (0, -1)):
        pen.solid(shade(leaves, rng.uniform(0, 0.2)), oval(x, y, 7.5, 6.5))
    for _ in range(7):
        pen.fill("#d23f36", oval(rng.uniform(-10, 10), rng.uniform(-8, 2), 1))
