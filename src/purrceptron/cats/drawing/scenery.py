"""Backgrounds, each filling the picture from -20 to 20 both ways."""

from random import Random

from purrceptron.cats.drawing.pen import WHITE, Pen, box, curve, mix, oval, polygon, shade, tint

BRIGHTS = ("#d23f36", "#3578c8", "#eeb92c", "#e0609a", "#2aa596", "#8a58c0", "#e8702a")


def bright_room(pen: Pen, rng: Random) -> None:
    _room(pen, rng, tint(rng.choice(BRIGHTS), 0.62), floor="#cfa878", sky="#7db8dc")


def dim_room(pen: Pen, rng: Random) -> None:
    _room(pen, rng, shade(rng.choice(BRIGHTS), 0.7), floor="#45302a", sky="#161c40")


def _room(pen: Pen, rng: Random, wall: str, floor: str, sky: str) -> None:
    _wash(pen, wall, shade(wall, 0.1))
    pattern = rng.choice(("stripes", "dots", "window"))
    if pattern == "window":
        window = pen.at(rng.choice((-12, 12)), -11)
        window.solid(tint(wall, 0.45), box(-6, -7, 6, 7))
        for x in (-5, 0.5):
            for y in (-6, 0.5):
                window.fill(sky, box(x, y, x + 4.5, y + 5.5))
    for x in range(-18, 20, 6):
        if pattern == "stripes":
            pen.fill(tint(wall, 0.15), box(x - 1, -20, x + 1, 20))
        elif pattern == "dots":
            for y in range(-18 + x % 12 // 2, 20, 6):
                pen.fill(tint(wall, 0.3), oval(x, y, 0.9))
    pen.solid(floor, box(-21, rng.uniform(9, 14), 21, 21))


def meadow(pen: Pen, rng: Random) -> None:
    _sky(pen, rng)
    grass = rng.choice(("#84bc5c", "#9cc458", "#74b870"))
    pen.fill(shade(grass), oval(rng.uniform(-20, 20), 14, 26, 12))
    pen.fill(grass, oval(rng.uniform(-12, 12), 21, 40, 13))
    for _ in range(9):
        dot = oval(rng.uniform(-20, 20), rng.uniform(12, 20), 0.6)
        pen.fill(rng.choice((WHITE, "#f2c53d", "#e58fb0")), dot)


def night(pen: Pen, rng: Random) -> None:
    _wash(pen, "#161c40", rng.choice(("#3d4a86", "#54407c")))
    for _ in range(16):
        pen.fill("#f8ecb0", oval(rng.uniform(-20, 20), rng.uniform(-20, 8), rng.uniform(0.2, 0.45)))
    pen.fill("#f8ecb0", oval(rng.choice((-14, 14)), -14, 3.6))
    pen.fill("#1f3a3c", oval(rng.uniform(-10, 10), 21, 40, 11))


def sunset(pen: Pen, rng: Random) -> None:
    _wash(pen, rng.choice(("#5a4688", "#94487a")), "#f0963c")
    pen.fill("#f8d070", oval(rng.uniform(-16, 16), 6, 5))
    pen.fill("#5a3858", oval(rng.uniform(-20, 20), 19, 28, 11))
    pen.fill("#3a2c48", oval(rng.uniform(-20, 20), 23, 40, 10))


def snow(pen: Pen, rng: Random) -> None:
    _wash(pen, "#a4b8d8", "#e0d8e4")
    for x in (-16, 15):
        pine(pen.at(x + rng.uniform(-3, 3), 11, rng.uniform(0.9, 1.4)), "#7ca4a0")
    pen.fill("#e4ecf4", oval(rng.uniform(-10, 10), 20, 40, 11))
    for _ in range(20):
        pen.fill("white", oval(rng.uniform(-20, 20), rng.uniform(-20, 10), rng.uniform(0.3, 0.6)))


def forest(pen: Pen, rng: Random) -> None:
    _wash(pen, "#2f5a5c", "#1c3a30")
    for y, colour in ((4, "#24483f"), (13, "#143024")):
        for x in range(-20, 21, 10):
            pine(pen.at(x + rng.uniform(-3, 3), y, rng.uniform(1.1, 1.7)), colour)
    pen.fill("#2c4024", box(-20, 12, 20, 20))


def sea(pen: Pen, rng: Random) -> None:
    _sky(pen, rng)
    pen.fill("#24649c", box(-20, rng.uniform(2, 6), 20, 20))
    for _ in range(9):
        wave = pen.at(rng.uniform(-20, 20), rng.uniform(8, 19))
        wave.line("#7db8dc", 0.5, curve("-3,0 -1,-1 1,1 3,0"))


def reef(pen: Pen, rng: Random) -> None:
    _wash(pen, "#2a94b4", "#163c74")
    for x in rng.sample(range(-18, 19, 3), 5):
        weed = pen.at(x, 20, rng.uniform(0.7, 1.3))
        weed.line("#2f9a6a", 1.3, curve("0,0 2,-4 -2,-8 1,-12"))
    pen.fill("#b89c68", oval(0, 22, 30, 4.5))


def pine(pen: Pen, colour: str) -> None:
    pen.fill("#4a3426", box(-0.6, -3, 0.6, 0))
    pen.fill(colour, polygon("0,-14 3,-8 1.6,-8 4.6,-2 -4.6,-2 -1.6,-8 -3,-8"))


def _sky(pen: Pen, rng: Random) -> None:
    _wash(pen, rng.choice(("#6cace4", "#7cc0dc")), "#cfe6e8")
    if rng.random() < 0.5:
        pen.fill("#f8dc68", oval(rng.choice((-15, 15)), -15, 3.2))
    for _ in range(2):
        cloud = pen.at(rng.uniform(-19, 19), rng.uniform(-17, -6), rng.uniform(0.7, 1.1))
        cloud.fill("#f0f5f8", oval(0, 0, 5.5, 1.7))
        cloud.fill("#f0f5f8", oval(-0.6, -1.4, 2.7, 2.1))


def _wash(pen: Pen, top: str, bottom: str) -> None:
    for y in range(-20, 20):
        pen.fill(mix(top, bottom, (y + 20) / 40), box(-20, y, 20, y + 1))
