import re
from html import unescape

from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from benchproof.render.table import Table
from benchproof.render.table import escape_markdown as escape

render = MarkdownIt().enable(["table", "strikethrough"]).render


@settings(max_examples=300)
@given(st.text("a1 \\`*_[]()<>|~&;#!:.-+=", min_size=1, max_size=12).map(str.strip).filter(bool))
@example("1. first")
@example("- - -")
@example("<img src=x> ![a](b) &lt;")
def test_text_renders_as_itself(text):
    for lines, tag in [([escape(text)], "p"), (Table(["h"], [[text]]).markdown(), "td")]:
        [inside] = re.findall(f"<{tag}>(.*)</{tag}>", render("\n".join(lines)))
        assert ("<" in inside, unescape(inside)) == (False, text)


def test_plain_words_and_figures_are_left_readable():
    assert escape("-1.5% of top_brier: fine") == "-1.5% of top_brier: fine"
