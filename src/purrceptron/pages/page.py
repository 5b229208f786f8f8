"""What the feedback page and the class report share: templates, and text made safe for them."""

import re
from functools import cache, lru_cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from purrceptron.course import Course
from purrceptron.course.cells import title_of
from purrceptron.pages.prose import rendered
from purrceptron.recover.identify import lessons_in

_LEXER = PythonLexer(stripnl=False, ensurenl=False)
_FORMATTER: "HtmlFormatter[str]" = HtmlFormatter(nowrap=True)
# Names, operators and brackets get no colour, and their tags would be most of a page.
_PLAIN_TOKEN = re.compile(r'<span class="(?:[npow]|n[^"]|bp|err)">([^<]*)</span>')
# How to type in a notebook, which is of no use once it is handed in: in brackets, or a sentence.
_HOW_TO_TYPE = re.compile(
    r" ?\([^()]*\bclick\b[^()]*\)|[^.?!\n]*\bclick\b[^.?!\n]*\bcell\b[^.?!\n]*[.!]", re.IGNORECASE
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
    environment.filters.update(prose=_prose, numbered=_numbered, points=_points, signed=_signed)
    environment.filters.update(question=_question, markdown=_markdown)
    return environment.get_template(name)


def lesson_title(course: Course, lesson: str) -> str:
    """The heading of its one notebook, or else its name."""
    notebooks = [
        n for each in lessons_in([course.release(lesson)]) for n in each.notebooks.values()
    ]
    return (title_of(notebooks[0]) if len(notebooks) == 1 else "") or lesson


def _points(value: float) -> str:
    return f"{round(value, 2):g}"


def _signed(value: float) -> str:
    return ("+" if value > 0 else "\N{MINUS SIGN}" if value < 0 else "") + _points(abs(value))


@lru_cache(maxsize=256)
def _markdown(text: str) -> Markup:
    """Many students get the same comment."""
    return rendered(text)


def _prose(text: str) -> Markup:
    """Text in which `backticks` mark code."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(text))))


@lru_cache(maxsize=256)
def _question(markdown: str) -> Markup:
    """What follows the last heading."""
    text = re.split(r"(?m)^#+ .*", markdown)[-1].strip() or markdown
    return rendered(_HOW_TO_TYPE.sub("", text))


@lru_cache(maxsize=256)
def _python(code: str) -> Markup:
    coloured = _PLAIN_TOKEN.sub(r"\1", highlight(code, _LEXER, _FORMATTER))
    return Markup(coloured if code.endswith("\n") else coloured.removesuffix("\n"))


def _numbered(code: str, faulty: int | None) -> Markup:
    """Pygments closes its tags at the end of each line, so each can be wrapped."""
    lines = [
        f"<mark>{line}</mark>" if number == faulty else f"<i>{line}</i>"
        for number, line in enumerate(str(_python(code)).split("\n"), 1)
    ]
    return Markup("\n".join(lines))
