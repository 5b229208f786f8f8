"""Python as HTML, with colours and numbered lines."""

import re
from functools import lru_cache

from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

_LEXER = PythonLexer(stripnl=False, ensurenl=False)
_FORMATTER: "HtmlFormatter[str]" = HtmlFormatter(nowrap=True)
# Names, operators and brackets get no colour, and their tags would be most of a page.
_PLAIN_TOKEN = re.compile(r'<span class="(?:[npow]|n[^"]|bp|err)">([^<]*)</span>')
# A line, or several that a string runs through. The colours of one do not depend on the others.
_PIECE = re.compile(
    r"""(?:
        (\"{3}|'{3}) .*? (?:\1|\Z)
        | (["']) (?:\\.|[^\\\n])*? (?:\2|(?=\n)|\Z)
        | \#[^\n]*
        | [^\n]
    )* \n?""",
    re.DOTALL | re.VERBOSE,
)


def numbered(code: str, faulty: int | None) -> Markup:
    """Pygments closes its tags at the end of each line, so each can be wrapped."""
    coloured = "".join(_coloured(piece[0]) for piece in _PIECE.finditer(code))
    lines = [
        f"<mark>{line}</mark>" if number == faulty else f"<i>{line}</i>"
        for number, line in enumerate(coloured.split("\n"), 1)
    ]
    return Markup("\n".join(lines))


@lru_cache(maxsize=4096)
def _coloured(piece: str) -> str:
    """Colouring is slow, and all students have the lines that the lesson gave them."""
    coloured = _PLAIN_TOKEN.sub(r"\1", highlight(piece, _LEXER, _FORMATTER))
    return coloured if piece.endswith("\n") else coloured.removesuffix("\n")
