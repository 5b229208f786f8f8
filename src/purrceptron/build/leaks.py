"""Look for solutions and hidden tests in what is about to be released."""

import ast
import re
from collections.abc import Iterator

from purrceptron.build.markers import outside, regions
from purrceptron.course.cells import grade_id, role, sources
from purrceptron.course.master import Master
from purrceptron.selfcheck.lesson import Lesson

# Anything shorter, such as `m = X.shape[1]`, turns up by chance.
_LINE, _EXPRESSION = 18, 12


def _squeezed(text: str) -> str:
    return re.sub(r"\s+", "", text).replace("'", '"')


def released_texts(master: Master, lesson: Lesson) -> dict[str, str]:
    texts = {f"the cell {cell['id']}": cell["source"] for cell in lesson.notebook["cells"]}
    texts |= {name: content.decode(errors="replace") for name, content in master.files.items()}
    for task in lesson.tasks:
        if task.key:
            texts[f"the probe of {task.name}"] = task.key.probe or ""
            for mistake, hint, _ in task.key.mistakes:
                texts[f"the hint for {mistake} in {task.name}"] = hint
    # The borrowed module is the one place that holds solutions on purpose.
    texts.pop(f"{master.borrow.get('module')}.py", None)
    return texts


def leaks(master: Master, texts: dict[str, str]) -> Iterator[str]:
    squeezed = {place: _squeezed(text) for place, text in texts.items()}
    scaffolds = _squeezed("".join(map(outside, sources(master.cells, "solution", "test"))))
    for cell in master.cells:
        if role(cell) not in ("solution", "test", "answer"):
            continue
        lines, expressions = _secrets(cell["source"], cell["cell_type"] == "code")
        lines = {each for each in lines if len(each) >= _LINE and each not in scaffolds}
        expressions = {e for e in expressions if len(e) >= _EXPRESSION and e not in scaffolds}
        for place, text in squeezed.items():
            found = sorted(each for each in lines if each in text)
            shared = sorted(each for each in expressions if each in text)
            if found or 2 * len(shared) > len(expressions):
                what = "a hidden test" if role(cell) == "test" else "the solution"
                quoted = (found or shared)[0]
                yield f"{place} leaks {what} of {grade_id(cell)}: `{quoted}`. Remove it there."
    for name, content in master.files.items():
        if b"purrceptron.authoring" in content:
            yield f"{name} would leak a copy of checks.py. Move it out of the lesson."


def _secrets(source: str, is_code: bool) -> tuple[set[str], set[str]]:
    """The fenced statements, and the expressions that they assign or return."""
    if not is_code:
        return {_squeezed(source)[-120:]}, set()
    secret = {number + 1 for region in regions(source) for number in region.lines}
    try:
        nodes = [n for n in ast.walk(ast.parse(source)) if getattr(n, "lineno", 0) in secret]
    except SyntaxError:
        return {_squeezed(source.split("\n")[number - 1]) for number in secret}, set()

    def text(node: ast.AST) -> str:
        return _squeezed(ast.get_source_segment(source, node) or "")

    computing = [n for n in nodes if isinstance(n, ast.Assign | ast.AugAssign | ast.Return)]
    lines = {text(n) for n in nodes if n in computing or isinstance(n, ast.Assert)}
    values = {text(node.value) for node in computing if node.value}
    # A bare call such as `compute_cost(AL, Y)` is how any text names a function.
    return lines, {each for each in values if not re.fullmatch(r"\w+\([\w,]*\)", each)}
