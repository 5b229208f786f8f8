"""Markdown as people type it in Jupyter, as HTML that runs nothing and loads nothing.

A page wraps it in the class `prose`, includes `prose.css`, and allows `img-src data:`.
"""

import html
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any
from urllib.parse import unquote
from xml.etree.ElementTree import tostring

import nh3
from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

LONGEST_TEXT = 20_000  # characters; a longer one is shown as it was typed, up to here
LONGEST_FORMULA = 2_000
PICTURE_BYTES = 4_000_000  # in one text, as base64

_TEXT_TAGS = (
    "p br hr h1 h2 h3 h4 h5 h6 blockquote pre code kbd tt b i u s em strong del ins mark small "
    "sub sup ul ol li dl dt dd table caption thead tbody tr th td div span center font img"
)
_MATH_TAGS = (
    "math mrow mi mn mo mtext mspace mfrac msqrt mroot mstyle mpadded mphantom menclose "
    "msub msup msubsup munder mover munderover mtable mtr mtd"
)
_MATH_ATTRIBUTES = (
    "display displaystyle scriptlevel mathvariant stretchy fence form largeop movablelimits "
    "accent linethickness columnalign notation"
)
_ATTRIBUTES = {
    **{tag: set(_MATH_ATTRIBUTES.split()) for tag in _MATH_TAGS.split()},
    "mspace": {"width"},
    "img": {"src", "alt"},
    "ol": {"start"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
}
_OTHER_TAG = re.compile(rf"<(?!/?(?:{'|'.join(_TEXT_TAGS.split())})[\s/>])", re.IGNORECASE)
_PICTURE = re.compile(r"data:image/(?:png|jpeg|gif|webp);base64,[A-Za-z0-9+/=\s]+")
_CODE_OR_DISPLAY = re.compile(r"```.*?```|`[^`\n]*`|(\$\$(?:(?!\n\s*\n).)+?\$\$)", re.DOTALL)
# A few definitions that use each other can expand without end.
_DEFINITION = re.compile(r"\\(?:[gex]?def|let|(?:re)?new(?:command|environment)|Declare)(?![a-z])")


def rendered(markdown: str, attachments: Mapping[str, Any] | None = None) -> Markup:
    """`attachments` are those of the notebook cell: {file name: {MIME type: base64}}."""
    if len(markdown) > LONGEST_TEXT:
        return Markup("<p><em>{}</em></p><pre>{}</pre>").format(
            f"This text has {len(markdown):,} characters. "
            f"The first {LONGEST_TEXT:,} are shown, as they were typed.",
            encodable(markdown[:LONGEST_TEXT]),
        )
    pictures = _Pictures(attachments if isinstance(attachments, Mapping) else {})
    cleaned = nh3.clean(
        encodable(_MARKDOWN.render(_CODE_OR_DISPLAY.sub(_on_one_line, encodable(markdown)))),
        tags={*_TEXT_TAGS.split(), *_MATH_TAGS.split()},
        attributes=_ATTRIBUTES,
        attribute_filter=pictures.filter,
        url_schemes={"attachment", "data"},
    )
    # nh3 writes every tag in one form, and escapes what only looks like a tag.
    sourceless = r'<img(?: alt="[^"<]*")?>'
    return Markup(re.sub(sourceless, "<em>[a picture that is not shown here]</em>", cleaned))


class _Pictures:
    """Keeps the pictures that are in the notebook itself, while there is room."""

    def __init__(self, attachments: Mapping[str, Any]) -> None:
        self.attached = {name: _as_address(bundle) for name, bundle in attachments.items()}
        self.room = PICTURE_BYTES

    def filter(self, tag: str, attribute: str, value: str) -> str | None:
        if attribute == "width":
            return value if re.fullmatch(r"-?[0-2]?(\.\d+)?em", value) else None
        if attribute != "src":
            return value
        if value.startswith("attachment:"):
            name = value.removeprefix("attachment:")
            value = self.attached.get(name) or self.attached.get(unquote(name), "")
        if len(value) > self.room:
            return None
        self.room -= len(value)
        return value if _PICTURE.fullmatch(value) else None


def _as_address(bundle: Any) -> str:
    for kind, data in bundle.items() if isinstance(bundle, Mapping) else ():
        if str(kind).startswith("image/") and isinstance(data, str | list):
            lines = [data] if isinstance(data, str) else map(str, data)
            return f"data:{kind};base64,{''.join(lines)}"
    return ""


def _on_one_line(found: re.Match[str]) -> str:
    """Or a formula's line that starts with `-` would start a list."""
    return re.sub(r"(?:(?<!\\)%.*)?\n(?:> )?", " ", found[0]) if found[1] else found[0]


def encodable(text: str) -> str:
    """JSON and a file's name can hold half of a surrogate pair, which UTF-8 cannot."""
    return text.encode(errors="replace").decode()


@lru_cache(maxsize=1024)
def _formula(latex: str, display: str) -> str:
    """MathML, or else the formula as it was typed."""
    as_typed = f"<code>{escape(latex)}</code>"
    if len(latex) > LONGEST_FORMULA or _DEFINITION.search(latex):
        return as_typed
    try:
        # The converter lays out `aligned` only under this name.
        math = convert_to_element(latex.replace("{aligned}", "{align*}"), display=display)
        for element in math.iter():
            element.text = html.unescape(element.text or "")
            if element.tag != "mtext" and re.match(r"\\[a-zA-Z]", element.text):
                return as_typed  # a command that it does not know
            if element.tag == "mi" and re.fullmatch("[a-z]{2,}", element.text):
                element.text += "\N{THIN SPACE}"  # or `\log p` would read "logp"
        return tostring(math, encoding="unicode")
    except Exception:  # its errors share no base class
        return as_typed


def _render_formula(_: object, tokens: Sequence[Token], index: int, *rest: object) -> str:
    token = tokens[index]
    return _formula(token.content.strip(), "inline" if token.type == "math_inline" else "block")


def _render_html(_: object, tokens: Sequence[Token], index: int, *rest: object) -> str:
    """A tag that is not for plain text stays in sight, so that `x<y and y>z` loses no words."""
    return _OTHER_TAG.sub("&lt;", tokens[index].content)


def _render_link_end(_: object, tokens: Sequence[Token], index: int, *rest: object) -> str:
    """A link leads nowhere, so its address follows it."""
    start = next(tokens[i] for i in range(index, -1, -1) if tokens[i].type == "link_open")
    address = str(start.attrs["href"])
    is_worth_showing = address.startswith("http") and start.markup != "autolink"
    return f" ({escape(address[:200])})" if is_worth_showing else ""


_MARKDOWN = (
    MarkdownIt()
    .enable(["table", "strikethrough"])
    .use(
        dollarmath_plugin,
        allow_labels=False,
        allow_digits=False,  # "$5 or $10" is about money
        allow_blank_lines=False,
        double_inline=True,
    )
    .use(amsmath_plugin)
    .disable("math_block")  # it takes `$$a$$ and $$b$$` for one formula
)
for _kind in ("math_inline", "math_inline_double", "amsmath"):
    _MARKDOWN.add_render_rule(_kind, _render_formula)
_MARKDOWN.add_render_rule("html_inline", _render_html)
_MARKDOWN.add_render_rule("html_block", _render_html)
_MARKDOWN.add_render_rule("link_close", _render_link_end)
