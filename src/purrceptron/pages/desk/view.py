"""What the desk's pages share: templates, and marks as the scripts get them."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, pass_context
from jinja2.runtime import Context
from markupsafe import Markup

from purrceptron.gradebook.marked import Marked
from purrceptron.pages.page import templates
from purrceptron.pages.prose import LONGEST_TEXT, rendered

Json = dict[str, Any]


@cache
def environment() -> Environment:
    """The feedback's, so that both have the same filters and styles."""
    shared = templates()
    assert shared.loader
    ours = shared.overlay(loader=ChoiceLoader([PackageLoader(__package__), shared.loader]))
    ours.globals = {
        **shared.globals,
        "rendered": rendered,
        "scripts": _scripts,
        "longest_text": LONGEST_TEXT,
    }
    return ours


@pass_context
def _scripts(context: Context, *names: str) -> Markup:
    tag = Markup('<script nonce="{}">{}</script>')
    return Markup("\n").join(tag.format(context["nonce"], _script(name)) for name in names)


@cache
def _script(name: str) -> Markup:
    return Markup((files(__package__) / "scripts" / name).read_text("utf-8"))


def macros() -> Any:
    return environment().get_template("parts.html").module


def mark_as_json(pile: Sequence[Marked]) -> Json:
    first = pile[0]
    return {
        "id": first.submitted,
        "seen": {each.submitted: each.seen for each in pile},
        "decision": asdict(first.decision),
        "mark": first.mark,
        "auto": first.auto,
        "marker": first.marker,
        "time": first.time and f"{first.time.isoformat(timespec='seconds')}Z",
        "comment_html": rendered(first.decision.comment),
    }
