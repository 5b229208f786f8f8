"""What the feedback page and the class report share: templates, and text made safe for them."""

import json
import keyword
import re
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup, escape

from purrceptron.course import Course

# Four kinds of token are enough here, and Pygments would take longer than all the rest of a page.
_TOKEN = re.compile(
    r"(?P<c>#.*)"
    r'|(?P<s>"""[\s\S]*?"""|"[^"\n]*"|' + r"'''[\s\S]*?'''|'[^'\n]*')"
    rf"|\b(?P<k>{'|'.join(keyword.kwlist)})\b"
    r"|\b(?P<n>\d[\d.]*(?:e-?\d+)?)"
)


@cache
def template(name: str) -> Template:
    environment = Environment(
        loader=PackageLoader("purrceptron.pages"),
        autoescape=True,
        auto_reload=False,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(prose=_prose, question=_question, python=_python, points=_points)
    return environment.get_template(name)


def lesson_title(course: Course, lesson: str) -> str:
    """The master's first heading, or else the lesson's name."""
    try:
        cells = json.loads((course.source(lesson) / f"{lesson}.ipynb").read_bytes())["cells"]
        prose = "\n".join("".join(c["source"]) for c in cells if c["cell_type"] == "markdown")
    except (OSError, ValueError, KeyError):
        return lesson
    heading = re.search(r"^# +(.+)", prose, re.MULTILINE)
    return heading[1] if heading else lesson


def _points(value: float) -> str:
    return f"{round(value, 2):g}"


def _prose(text: str) -> Markup:
    """Text in which `backticks` mark code."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(text))))


def _question(markdown: str) -> Markup:
    """What follows the last heading, with bold type and subscripts."""
    text = str(_prose(re.split(r"(?m)^#+ .*", markdown)[-1].strip() or markdown))
    text = re.sub(r"\$(\w)_(\w)\$", r"\1<sub>\2</sub>", text)
    text = re.sub(r"\*\*(\w[^*]*)\*\*", r"<b>\1</b>", text)
    return Markup(re.sub(r"(?<!\n)\n(?![\n*-])", " ", text))


def _python(code: str) -> Markup:
    pieces, done = [], 0
    for token in _TOKEN.finditer(code):
        pieces += [escape(code[done : token.start()]), f'<i class="{token.lastgroup}">']
        pieces += [escape(token[0]), "</i>"]
        done = token.end()
    return Markup("".join([*pieces, escape(code[done:])]))
