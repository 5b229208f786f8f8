"""Look for solutions and hidden tests in what is about to be released."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

from purrceptron.build.audit import WAIVER, is_strict, is_waived
from purrceptron.build.markers import FENCES, BadMarker, Fences, regions, without_solutions
from purrceptron.course.cells import Cell, grade_id, role
from purrceptron.course.master import Master
from purrceptron.selfcheck.lesson import Lesson

# Anything shorter, such as `m = X.shape[1]`, turns up by chance.
_LINE, _EXPRESSION = 18, 12
# Many a course teaches a line and then asks for it, so there only a whole, longer one is a leak.
_WHOLE = 30


def _squeezed(text: str) -> str:
    return re.sub(r"\s+", "", text).replace("'", '"')


def released_texts(master: Master, lesson: Lesson, fences: Fences = FENCES) -> dict[str, str]:
    texts = {
        f"the cell {lesson.label(name, _name_of(cell))}": cell["source"]
        for name, notebook in lesson.notebooks.items()
        for cell in notebook["cells"]
        if not is_waived(cell)
    }
    files = without_solutions(master.files, fences)
    texts |= {name: content.decode(errors="replace") for name, content in files.items()}
    for exercise in lesson.exercises:
        if check := exercise.check:
            texts[f"the probe of {exercise.name}"] = check.probe or ""
            for mistake, hint, _ in check.mistakes:
                texts[f"the hint for {mistake} in {exercise.name}"] = hint
    # A borrowed module is the one place that holds solutions on purpose.
    for borrow in master.borrowed:
        del texts[f"{borrow['module']}.py"]
    return texts


def _name_of(cell: Cell) -> str:
    start = " ".join(cell["source"].split())[:30]
    return grade_id(cell) or f"{cell['id']} (`{start}`)"


@dataclass(frozen=True)
class Repeat:
    said: str
    is_leak: bool  # if not, it may be what the author means, and the build only notes it


def repeats(master: Master, texts: dict[str, str], fences: Fences = FENCES) -> Iterator[Repeat]:
    """A lesson written our way is held to single lines, and any other to whole solutions."""
    by_line = is_strict(master, fences)
    squeezed = {place: _squeezed(text) for place, text in texts.items()}
    cells = [
        c for c in master.cells if role(c) in ("solution", "test", "answer") and not is_waived(c)
    ]
    scaffolds = _squeezed("".join(_scaffold(cell, fences) for cell in cells))
    for cell in cells:
        lines, expressions = _secrets(cell, fences)
        for place, text in squeezed.items():
            if by_line:
                quoted = _any_part(lines, expressions, scaffolds, text)
            else:
                quoted = _the_whole(lines, scaffolds, text)
            if quoted:
                is_leak = by_line or not _may_be_meant(master, cell, place)
                what = "a hidden test" if role(cell) == "test" else "the solution"
                said = (
                    f"{place} {'leaks' if is_leak else 'repeats'} {what} of {grade_id(cell)}: "
                    f"`{quoted[:80]}`. Remove it there, or give either cell the tag {WAIVER}."
                )
                yield Repeat(said, is_leak)
    for name, content in master.files.items():
        if b"purrceptron.authoring" in content:
            yield Repeat(f"{name} would leak a copy of checks.py. Move it out of the lesson.", True)


def _may_be_meant(master: Master, cell: Cell, place: str) -> bool:
    """Courses dictate a few lines and then ask for them, or go over them further down."""
    is_script = cell["cell_type"] == "code" and not re.search(r"(?m)^def ", cell["source"])
    return is_script and role(cell) != "test" and place not in master.files


def _any_part(lines: set[str], expressions: set[str], scaffolds: str, text: str) -> str:
    found = sorted(e for e in lines if len(e) >= _LINE and e in text and e not in scaffolds)
    telling = {e for e in expressions if len(e) >= _EXPRESSION and e not in scaffolds}
    shared = sorted(each for each in telling if each in text)
    return next(iter(found or (shared if 2 * len(shared) > len(telling) else [])), "")


def _the_whole(lines: set[str], scaffolds: str, text: str) -> str:
    if not all(each in text for each in lines):
        return ""
    secret = [each for each in lines if each not in scaffolds]
    return max(secret, key=len) if sum(map(len, secret)) >= _WHOLE else ""


def _secret_lines(cell: Cell, fences: Fences) -> set[int]:
    """Counted from 1. An answer without markers is blanked whole."""
    try:
        found = regions(cell["source"], fences)
    except BadMarker:
        found = []
    if not found and role(cell) != "test":
        return set(range(1, cell["source"].count("\n") + 2))
    return {number + 1 for region in found for number in region.lines}


def _scaffold(cell: Cell, fences: Fences) -> str:
    secret = _secret_lines(cell, fences)
    return "".join(line for n, line in enumerate(cell["source"].split("\n"), 1) if n not in secret)


def _secrets(cell: Cell, fences: Fences) -> tuple[set[str], set[str]]:
    """The statements that students must not see, and the expressions that they assign or return."""
    source = cell["source"]
    every = source.split("\n")
    secret = _secret_lines(cell, fences)
    if cell["cell_type"] != "code":
        return {_squeezed("".join(every[number - 1] for number in sorted(secret)))[-120:]}, set()
    try:
        nodes = [n for n in ast.walk(ast.parse(source)) if getattr(n, "lineno", 0) in secret]
    except SyntaxError:
        return {_squeezed(every[number - 1]) for number in secret}, set()

    def text(node: ast.AST) -> str:
        return _squeezed(ast.get_source_segment(source, node) or "")

    computing = [n for n in nodes if isinstance(n, ast.Assign | ast.AugAssign | ast.Return)]
    lines = {text(n) for n in nodes if n in computing or isinstance(n, ast.Assert)}
    calls = {text(n) for n in nodes if isinstance(n, ast.Expr) and isinstance(n.value, ast.Call)}
    values = {text(node.value) for node in computing if node.value}
    # A bare call such as `compute_cost(AL, Y)` is how any text names a function.
    telling = {each for each in values if not re.fullmatch(r"\w+\([\w,]*\)", each)}
    return lines | calls, telling
