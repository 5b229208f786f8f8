"""Print lines that may hold what users typed."""

from collections.abc import Iterable

import click


def echo_lines(lines: Iterable[str]) -> None:
    """A name may hold control codes, which the terminal would obey."""
    for line in lines:
        click.echo("".join(each if each.isprintable() else ascii(each)[1:-1] for each in line))
