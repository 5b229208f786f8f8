"""Verdicts as plain text, and as HTML that suits light and dark themes."""

import html
import re
import textwrap
import time

from purrceptron.selfcheck.lesson import Exercise
from purrceptron.selfcheck.verdict import Verdict, listed

PRINTED = "Your code printed"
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
_WAITING = "#b8860b"
_AROUND = 3  # lines shown on each side of the faulty one
# Run All leaves the view at the notebook's end. The time keeps a saved card from doing it again.
_SCROLL = (
    '<span id="{id}"></span><script>if (Math.abs(Date.now() - {now}) < 20000) setTimeout(() => '
    'document.getElementById("{id}")?.parentNode.scrollIntoView({{block: "nearest"}}), 300)'
    "</script>"
)


def marked_up(message: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(message))


def _look(verdict: Verdict) -> tuple[str, str, str]:
    if verdict.waits_for:
        return "…", f"waiting for {listed(verdict.waits_for)}", _WAITING
    if verdict.doubt:
        return "?", "passes here, but may not in grading", _WAITING
    return _LOOKS[verdict.status]


def _card(colour: str, body: str) -> str:
    # Without these classes, MathJax would typeset any dollar signs in the student's line.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore" style="border-left:4px solid {colour};'
        f'background:{colour}1a;border-radius:4px;padding:.6em 1em;max-width:52em;line-height:1.5">'
        f"{body}</div>"
    )


def _paragraph(text: str) -> str:
    return f'<div style="margin-top:.3em">{marked_up(text)}</div>' if text else ""


def _block(caption: str, text: str) -> str:
    title = f'<div style="margin-top:.5em"><em>{caption}</em></div>' if caption else ""
    return f'{title}<pre style="{_PRE}">{html.escape(text)}</pre>'


def _folded(summary: str, body: str) -> str:
    start = f'<details style="margin-top:.4em"><summary style="cursor:pointer">{summary}</summary>'
    return f"{start}{body}</details>" if body else ""


def _excerpt(code: str, faulty: int) -> list[tuple[bool, str]]:
    """The lines around the faulty one, numbered, each with whether it is that one."""
    return [
        (number == faulty, f"{'>' if number == faulty else ' '}{number:>3}  {line}")
        for number, line in enumerate(code.rstrip().split("\n"), 1)
        if faulty and abs(number - faulty) <= _AROUND
    ]


def verdict_bundle(name: str, verdict: Verdict, code: str) -> dict[str, str]:
    sign, word, colour = _look(verdict)
    lead, _, details = (verdict.doubt if verdict.passed else verdict.message).partition("\n")
    advice = f"Advice: {verdict.advice}" if verdict.advice else ""
    excerpt = _excerpt(code, verdict.line)
    marked = f'<mark style="background:{colour}40;color:inherit;font-weight:600;padding:0">'
    listing = "\n".join(
        f"{marked}{html.escape(line)}</mark>" if is_faulty else html.escape(line)
        for is_faulty, line in excerpt
    )
    blocks = {caption: _block(caption, text) for caption, text in verdict.evidence}
    body = [
        f"<strong>{sign} {html.escape(name)}: {marked_up(word)}</strong>",
        _paragraph(lead),
        _paragraph(advice),
        f'<pre style="{_PRE};margin-top:.5em">{listing}</pre>' if listing else "",
        blocks.pop(PRINTED, ""),
        _folded(
            "Details, and the failing case" if blocks else "Details",
            _paragraph(details) + "".join(blocks.values()),
        ),
        _folded("Last hint: show the mended line", verdict.edit and _block("", verdict.edit)),
    ]
    if not verdict.passed:
        now = int(time.time() * 1000)
        body.append(_SCROLL.format(id=f"purrceptron-{now}", now=now))
    cases = [f"{caption}:\n{textwrap.indent(text, '  ')}" for caption, text in verdict.evidence]
    lines = [f"{name}: {word}", lead, advice, *(line for _, line in excerpt), details, *cases]
    return {"text/plain": "\n".join(filter(None, lines)), "text/html": _card(colour, "".join(body))}


def _next_step(scored: list[tuple[Exercise, Verdict, float]]) -> str:
    for exercise, verdict, _ in scored:
        if verdict.mistake == "cell-not-run":
            return verdict.message.partition("\n")[0]
        if not verdict.passed:
            return f"Next: go back to `{exercise.name}`, and run the check under it."
    for exercise, verdict, _ in scored:
        if verdict.doubt:
            return f"Next: `{exercise.name}`. {verdict.doubt}"
    return "Every exercise passes. Look over your written answer, and save the notebook."


def score_bundle(scored: list[tuple[Exercise, Verdict, float]]) -> dict[str, str]:
    total = unsettled = 0.0
    lines, rows = [], []
    for exercise, verdict, score in scored:
        sign, word, _ = _look(verdict)
        if verdict.waits_for or verdict.doubt:
            unsettled += exercise.points
            points = f"? / {exercise.points:g}"
        else:
            total += score
            points = f"{score:g} / {exercise.points:g}"
        lines.append(f"  {exercise.name:<28} {word:<16} {points}")
        cells = (marked_up(f"{sign} `{exercise.name}`"), marked_up(word), points)
        row = "".join(f'<td style="{_CELL}">{cell}</td>' for cell in cells)
        rows.append(f'<tr style="background:none">{row}</tr>')
    heading = f"Score card: {total:g} of {sum(each.points for each, _, _ in scored):g} points"
    heading += f", and {unsettled:g} more that are not settled yet" if unsettled else ""
    table = f'<table style="margin:.4em 0;font-size:1em;table-layout:auto">{"".join(rows)}</table>'
    after = _next_step(scored)
    is_done = not unsettled and all(verdict.passed for _, verdict, _ in scored)
    colour = _LOOKS["passed" if is_done else "not_attempted"][2]
    return {
        "text/plain": "\n".join([heading, *lines, after]),
        "text/html": _card(colour, f"<strong>{heading}</strong>{table}{marked_up(after)}"),
    }
