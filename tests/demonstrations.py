"""Run a lesson's cells here, with few pictures, short training and figures told in words."""

import ast
import functools
import io
import re
import sys
from collections import Counter
from contextlib import redirect_stdout
from unittest.mock import patch

import matplotlib.pyplot as plt
import numpy as np

from purrceptron import plots
from purrceptron.course.cells import grade_id, role
from purrceptron.run.reference import run_source
from purrceptron.selfcheck.diagnose.series import arrays_in
from purrceptron.selfcheck.diagnose.traits import has_loop
from purrceptron.selfcheck.judge import LocalAnswers, judge

LENGTH = re.compile(r"\w*(num_iterations|steps|epochs)")
FEW = 16  # pictures
LARGE = 3000  # entries, which a loop in Python takes too long over
REPEATS = 100  # calls on arrays of the same sizes


class Shortener(ast.NodeTransformer):
    def visit_Assign(self, node):
        self.generic_visit(node)
        for target in node.targets:
            pairs = [(target, node.value)]
            if isinstance(target, ast.Tuple) and isinstance(node.value, ast.Tuple):
                pairs = zip(target.elts, node.value.elts, strict=True)
            for name, value in pairs:
                self.shorten(getattr(name, "id", ""), value)
        return node

    def visit_keyword(self, node):
        self.shorten(node.arg or "", node.value)
        return self.generic_visit(node)

    def shorten(self, name, value):
        if LENGTH.fullmatch(name) and isinstance(value, ast.Constant) and type(value.value) is int:
            value.value = min(value.value, 1 if name.endswith("epochs") else 2)


def sparingly(answer, master):
    """A looped answer is right but slow, as its check says. The master does its large calls, and
    those that an optimiser keeps repeating."""
    calls = Counter()

    @functools.wraps(answer)
    def call(*args, **kwargs):
        sizes = tuple(array.size for _, array in arrays_in("", (*args, *kwargs.values())))
        calls[sizes] += 1
        is_costly = max(sizes, default=0) > LARGE or calls[sizes] > REPEATS
        return (master if is_costly else answer)(*args, **kwargs)

    return call


def print_in_cells(*args, **kwargs):
    """What an answer prints is its own affair."""
    if sys._getframe(1).f_code.co_filename.startswith("<cell"):
        print(*args, **kwargs)


def told(figure, alt):
    print(alt)
    plt.close(figure)


def demonstrated(lesson, solutions, answers):
    """What each demonstration cell prints, and the exercises whose `answers` were used.

    One is not used where it fails its check beside the others, as when it calls a helper by the
    names of parameters that the helper's answer has changed.
    """
    namespace, printed, used = {"__name__": "__main__", "print": print_in_cells}, [], []
    import lr_utils  # the lesson's own copy

    *pictures, classes = lr_utils.load_dataset()
    few = [each[:FEW] if each.ndim == 4 else each[:, :FEW] for each in pictures]
    with (
        patch.object(lr_utils, "load_dataset", lambda: (*few, classes)),
        patch.object(plots, "show", told),
        patch.object(plots.Progress, "_show", lambda *_: None),
        # Outside a kernel it prints what it is given, with a widget's random ID.
        patch("IPython.display.display"),
        patch.object(plt, "show", lambda: plt.close("all")),
    ):
        for number, cell in enumerate(lesson.notebooks[lesson.name]["cells"]):
            name, source = grade_id(cell), cell["source"]
            if name in solutions:
                used += answered(lesson, name, solutions[name], answers.get(name), namespace)
            elif (
                cell["cell_type"] == "code"
                and role(cell) != "test"
                and "score_card()" not in source
            ):
                printed.append((source, output_of(source, number, namespace)))
    return printed, used


def answered(lesson, name, solution, answer, namespace):
    def passes():
        return judge(lesson, name, LocalAnswers(namespace, lesson.names)).passed

    run_source(solution, f"<{name}>", namespace)
    master = namespace[name]
    if answer:
        run_source(answer, f"<{name} {hash(answer)}>", namespace)
        if passes():
            if has_loop(namespace[name]) and not has_loop(master):
                namespace[name] = sparingly(namespace[name], master)
            return [name]
        namespace[name] = master
    return []


def output_of(source, number, namespace):
    code = compile(Shortener().visit(ast.parse(source)), f"<cell {number}>", "exec")
    with redirect_stdout(io.StringIO()) as output, np.errstate(all="ignore"):
        exec(code, namespace)
    return output.getvalue()
