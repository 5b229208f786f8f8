"""An exercise of a few lines, checked in this process on random cases."""

import itertools

import numpy as np

from purrceptron.run.reference import run_source
from purrceptron.selfcheck.judge import LocalAnswers, judge
from purrceptron.selfcheck.lesson import Check, Exercise, Lesson
from purrceptron.selfcheck.locate.find import find
from purrceptron.selfcheck.plain import encode
from purrceptron.selfcheck.trying import try_case

SHAPES = [(3, 5), (4, 6), (5, 7)]
GIVEN = """
import math
import numpy as np
pictures = np.ones(3)
def both(first, second):
    total, product = first + second, first * second
    return total, product
def scaled(values, factor=1): return values * factor
def chosen(values, how): return values * 2 if how == "double" else values
"""
_cells = itertools.count()


def defined(body):
    """`;` parts the lines of the body. Without a `return`, it is one expression."""
    lines = body.split("; ") if "return" in body or "; " in body else [f"return {body}"]
    namespace = {}
    run_source(GIVEN, "<given>", namespace)
    source = "\n    ".join(["def f(A, B, rate):", *lines])
    run_source(source, f"<cell {next(_cells)}>", namespace)
    return namespace


def check_of(right, seed, **options):
    """`A` lies between 0 and 1, and `B` has both signs."""
    rng, master = np.random.default_rng(seed), defined(right)["f"]
    cases = [
        encode((rng.uniform(0.1, 0.9, shape), rng.normal(0, 3, shape), rng.uniform(0.2, 0.4)))
        for shape in SHAPES
    ]
    expected = [encode(try_case(master, case, None, None)) for case in cases]
    options = {"returns": "R", "unused": [0, 1, 2], **options}
    fixed = {"probe": None, "rtol": 1e-4, "atol": 1e-7, "mistakes": [], "loops": True}
    return Check(
        ["A", "B", "rate"], cases=cases, expected=expected, efforts=[256] * 3, **fixed, **options
    )


def verdict_on(wrong, right, seed, **options):
    """From the results alone, with no search."""
    exercise = Exercise("f", "tiny", ["f"], "", [], check_of(right, seed, **options))
    lesson = Lesson("tiny", {}, [exercise], ["pictures"], [], "")
    with np.errstate(all="ignore"):
        return judge(lesson, "f", LocalAnswers(defined(wrong), ["f"]))


def location_in(wrong, right, seed):
    return find("f", check_of(right, seed), defined(wrong), [0, 1, 2], [])
