"""Answers and comments as HTML: what was typed stays in sight, and nothing runs or loads."""

from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from purrceptron.pages.prose import LONGEST_TEXT, PICTURE_BYTES, rendered

PASTED = {"a b.png": {"image/png": ["AAAA\n", "BBBB"]}, "v.svg": {"image/svg+xml": "AAAA"}, "n": 1}


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("$a_1 * b_2 * c$", "<msub><mi>b</mi><mn>2</mn></msub>"),
        ("So\n$$\na\n- b\n$$\nholds", "<mi>a</mi><mo>−</mo><mi>b</mi>"),
        ("$$a$$ and $$b$$", "</math> and <math"),
        ("\\begin{align}\na &= b\n\\end{align}", "<mtable"),
        ("$$\\begin{aligned}a &= b\\\\c &= d\\end{aligned}$$", "<mtable"),
        ("$5 or $10", "$5 or $10"),
        ("`$x$`", "<code>$x$</code>"),
        ("$\\frac{1}{$", "<code>\\frac{1}{</code>"),
        ("$\\nosuch x$", "<code>\\nosuch x</code>"),
        ("$\\def\\a{\\a\\a}\\a$", "<code>\\def\\a{\\a\\a}\\a</code>"),
        ("$\\text{a<b}$", "<mtext>a&lt;b</mtext>"),
        ("if x<y and y>z", "if x&lt;y and y&gt;z"),
        ("w<sub>1</sub>", "w<sub>1</sub>"),
        ("a|b\n-|-\n1|2", "<td>2</td>"),
        ("[this](https://example.org/a)", "this (https://example.org/a)"),
        ("![](attachment:a%20b.png)", 'src="data:image/png;base64,AAAA\nBBBB"'),
        ('<img src="attachment:a b.png" width=9>', 'src="data:image/png;base64,AAAA\nBBBB"'),
        ("![](https://example.org/a.png)", "a picture that is not shown here"),
        ("![](attachment:v.svg)", "a picture that is not shown here"),
        ("half a character \ud83d", "half a character ?"),
    ],
)
def test_what_people_type(typed, shown):
    assert shown in rendered(typed, PASTED)


PIECES = [
    *("<script>", "</script>", "<img ", "<svg>", "<math>", "<style>", "<a ", "<div ", "<!--", ">"),
    *('src="//example.org/x" ', "onerror=x ", 'href="javascript:x" ', 'style="color:red" ', '"'),
    *("![", "[", "](", "https://example.org", "attachment:a%20b.png", "attachment:n", ")", "`"),
    *("$", "$$", "\\text{", "\\href{//example.org}{", "\\style{x}{", "}", "&lt;", "\n", "\n\n"),
]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_nothing_runs_or_loads(typed):
    class Inert(HTMLParser):
        def handle_starttag(self, tag, attributes):
            assert tag not in ("script", "style", "svg", "a")
            for name, value in attributes:
                assert name not in ("href", "style") and not name.startswith("on")
                assert name != "src" or value.startswith("data:image/png;base64,")

    Inert().feed(str(rendered(typed, PASTED)))


def test_the_limits_of_size():
    long = rendered("<b>$x$" * LONGEST_TEXT)
    assert "120,000 characters" in long and "&lt;b&gt;$x$" in long and "<math" not in long
    large = {"a": {"image/png": "A" * (PICTURE_BYTES // 3)}}
    assert rendered("![](attachment:a)" * 100, large).count("<img") == 2
