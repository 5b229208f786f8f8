"""What the feedback, the report and the desk share: templates, and text made safe for them."""

import re
from functools import cache, lru_cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from purrceptron.course import Course
from purrceptron.course.cells import title_of
from purrceptron.pages.listing import numbered
from purrceptron.pages.prose import rendered
from purrceptron.pages.released import release_of

# How to type in a notebook, which is of no use once it is handed in: in brackets, or a sentence.
_HOW_TO_TYPE = re.compile(
    r" ?\([^()]*\bclick\b[^()]*\)|[^.?!\n]*\bclick\b[^.?!\n]*\bcell\b[^.?!\n]*[.!]", re.IGNORECASE
)


@cache
def templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("purrceptron.pages"),
        autoescape=True,
        auto_reload=False,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(prose=_prose, numbered=numbered, points=_points, signed=_signed)
    environment.filters.update(question=_question, markdown=rendered_comment)
    return environment


def lesson_title(course: Course, lesson: str) -> str:
    """The heading of its one notebook, or else its name."""
    release = release_of(course, lesson)
    notebooks = list(release.notebooks.values()) if release else []
    return (title_of(notebooks[0]) if len(notebooks) == 1 else "") or lesson


def _points(value: float) -> str:
    return f"{round(value, 2):g}"


def _signed(value: float) -> str:
    return ("+" if value > 0 else "\N{MINUS SIGN}" if value < 0 else "") + _points(abs(value))


@lru_cache(maxsize=256)
def rendered_comment(text: str) -> Markup:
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
