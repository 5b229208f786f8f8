"""The cell above an exercise, with its example and its hints."""

from nbformat.v4 import new_markdown_cell

from purrceptron.authoring.declare import Exercise
from purrceptron.course.cells import Cell
from purrceptron.selfcheck.lesson import Check
from purrceptron.selfcheck.plain import decode
from purrceptron.selfcheck.render import shown

GUIDE = "-guide"  # ends its id


def guide_cell(exercise: Exercise, check: Check) -> Cell | None:
    text = _example(exercise.name, check) if exercise.example is not None else ""
    for number, hint in enumerate(exercise.hints, 1):
        text += f"<details><summary>Hint {number} of {len(exercise.hints)}</summary>\n\n{hint}\n\n"
    text = (text + "</details>" * len(exercise.hints)).strip()
    return dict(new_markdown_cell(text, id=exercise.name[:58] + GUIDE)) if text else None


def _example(name: str, check: Check) -> str:
    given = list(zip(check.parameters, decode(check.cases[0]), strict=False))
    call = f"`{name}({', '.join(parameter for parameter, _ in given)})`"
    text = "**Example.** "
    if check.probe:
        call = "it" if given else "It"
        text += f"The check uses your `{name}` like this:\n\n```python\n{check.probe}```\n\n"
    if given:
        arguments = "\n".join(shown(value, parameter) for parameter, value in given)
        text += f"With\n\n```text\n{arguments}\n```\n\n"
    result = shown(decode(check.expected[0]), check.returns)
    return f"{text}{call} should give\n\n```text\n{result}\n```\n\n"
