"""Verdicts as plain text and as HTML that suits light and dark themes."""

import html
import re
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np

from purrceptron.selfcheck.lesson import Exercise
from purrceptron.selfcheck.verdict import Verdict

# A sign and a word go with each colour.
_LOOKS = {
    "passed": ("✓", "passed", "#1a9870"),
    "failed": ("✗", "not right yet", "#d9622b"),
    "error": ("✗", "raised an error", "#d9622b"),
    "timeout": ("✗", "timed out", "#d9622b"),
    "not_attempted": ("○", "not attempted", "#8a8f98"),
}
_PRE = "margin:0;padding:0;background:none;font-size:.92em;white-space:pre;overflow-x:auto"
_CELL = "text-align:left;vertical-align:top;padding:.25em 1.2em .25em 0;border:0"


def shown(value: Any, label: str | Sequence[str]) -> str:
    """`label = value`, laid out for reading."""
    if not isinstance(label, str):
        if isinstance(value, list | tuple) and len(value) == len(label):
            return "\n".join(shown(item, name) for name, item in zip(label, value, strict=True))
        label = "result"
    return _hanging(f"{label} = ", _laid_out(value))[:3000]


def _hanging(start: str, text: str) -> str:
    return start + textwrap.indent(text, " " * len(start))[len(start) :]


def _laid_out(value: Any, in_tuple: bool = False) -> str:
    if isinstance(value, np.ndarray):
        if value.size > 60:
            return f"an array of shape {value.shape}"
        text = np.array2string(value, 88, 5, True, ", ")
        # A cache is easier to read with each of its arrays on one line.
        line = re.sub(r"(?<=\[) +| +(?=[ ,\]])", "", " ".join(text.split()))
        return line if in_tuple and len(line) < 80 else text
    if isinstance(value, float | np.floating):
        return repr(float(f"{value:.6g}"))
    if isinstance(value, dict):
        items, ends = (
            [_hanging(f"{k!r}: ", _laid_out(v)) for k, v in list(value.items())[:20]],
            "{}",
        )
    elif isinstance(value, list | tuple):
        items, ends = (
            [_laid_out(v, True) for v in value[:20]],
            "[]" if isinstance(value, list) else "()",
        )
    else:
        return repr(value.item() if isinstance(value, np.generic) else value)[:200]
    items += ["..."] * (len(value) > 20)
    line = ", ".join(items)
    return (
        _hanging(ends[0], line if len(line) < 70 and "\n" not in line else ",\n".join(items))
        + ends[1]
    )


def marked_up(message: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(message))


def _card(colour: str, body: str) -> str:
    # Without these classes, MathJax would typeset any dollar signs in the student's line.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore" style="border-left:4px solid {colour};'
        f'background:{colour}1a;border-radius:4px;padding:.6em 1em;max-width:52em;line-height:1.5">'
        f"{body}</div>"
    )


def verdict_bundle(name: str, verdict: Verdict) -> dict[str, str]:
    sign, word, colour = _LOOKS[verdict.status]
    said = [] if verdict.passed else [verdict.message]
    said += [f"Advice: {verdict.advice}"] if verdict.advice else []
    body = f"<strong>{sign} {html.escape(name)}: {word}</strong>"
    body += "".join(f'<div style="margin-top:.3em">{marked_up(each)}</div>' for each in said)
    if verdict.evidence:
        body += '<details style="margin-top:.4em"><summary>Show the failing case</summary>'
        for caption, text in verdict.evidence:
            body += f'<div style="margin-top:.5em"><em>{caption}</em></div>'
            body += f'<pre style="{_PRE}">{html.escape(text)}</pre>'
        body += "</details>"
    cases = [f"{caption}:\n{textwrap.indent(text, '  ')}" for caption, text in verdict.evidence]
    text = "\n".join([f"{name}: {word}", *said, *cases])
    return {"text/plain": text, "text/html": _card(colour, body)}


def score_bundle(scored: list[tuple[Exercise, Verdict, float]]) -> dict[str, str]:
    total = sum(score for _, _, score in scored)
    heading = f"Score card: {total:g} of {sum(each.points for each, _, _ in scored):g} points"
    todo = [exercise.name for exercise, verdict, _ in scored if not verdict.passed]
    after = (
        f"Next: go back to `{todo[0]}`, and run the check under it."
        if todo
        else "Every exercise passes. Look over your written answer, and save the notebook."
    )
    lines, rows = [], []
    for exercise, verdict, score in scored:
        sign, word, _ = _LOOKS[verdict.status]
        points = f"{score:g} / {exercise.points:g}"
        lines.append(f"  {exercise.name:<28} {word:<16} {points}")
        cells = (marked_up(f"{sign} `{exercise.name}`"), word, points)
        row = "".join(f'<td style="{_CELL}">{cell}</td>' for cell in cells)
        rows.append(f'<tr style="background:none">{row}</tr>')
    table = f'<table style="margin:.4em 0;font-size:1em;table-layout:auto">{"".join(rows)}</table>'
    body = f"<strong>{heading}</strong>{table}{marked_up(after)}"
    return {
        "text/plain": "\n".join([heading, *lines, after]),
        "text/html": _card(_LOOKS["not_attempted" if todo else "passed"][2], body),
    }
