import html
import re
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rawiki.web.render.markdown import LinkTargets, parse, render

PATHS = {
    "b.md": "raw/docs/b.md",
    "b.md#tea": "raw/docs/b.md",
    "my%20file.md#L12": "raw/docs/my file.md",
    "../c.pdf#page=2": "raw/c.pdf",
    "../../wiki/t/a.md#Time-limit": "wiki/t/a.md",
}
LINKING = LinkTargets("k", lambda targets: [PATHS.get(target) for target in targets])


def rendered(text, passage=None, line=None, nth=0):
    marks = []
    if passage:
        start = [m.start() for m in re.finditer(re.escape(passage), text)][nth]
        marks = [(start, start + len(passage))]
    return str(render(text, parse(text), LINKING, marks, line).html)


def highlighted(page):
    return html.unescape("".join(re.findall(r"<mark[^>]*>(.*?)</mark>", page, re.DOTALL)))


def elements(page):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(page)
    return found


@pytest.mark.parametrize(
    ("text", "passage", "seen"),
    [
        ("One. Two **bold** three. Four.", "Two **bold** three.", "Two bold three."),
        ("见[文档](b.md)，再看 `a<b` 一节。其余", "再看 `a<b` 一节。", "再看 a<b 一节。"),
        ("See [it](a.b.md). Then more.", ". Then", ". Then"),
        ("> - a \\* b &amp; c\n>   goes on here", "\\* b &amp; c\n>   goes", "* b & cgoes"),
        ("| a | b |\n|---|---|\n| b | x \\| y |", "x \\| y", "x | y"),
        ("- item\n\n  ```sql\n  sql one\n  sql two\n  ```", "sql two", "sql two"),
        ("<table><tr><td>td &lt; x</td></tr></table>", "x", "x"),
        ("🎉 é 合同 ﬁn", "合同", "合同"),
        ("---\ntitle: T\n---\n# T is here", "is here", "is here"),
    ],
)
def test_a_passage_is_marked_through_the_markup(text, passage, seen):
    page = rendered(text, passage)
    assert highlighted(page) == seen
    assert page.count('id="at"') == 1


def test_of_equal_words_only_the_one_meant_is_marked():
    page = rendered("tea and [tea](b.md#tea) tea and tea", "tea", nth=3)
    assert page.endswith('</a> <mark id="at">tea</mark> and tea</p>\n')


@pytest.mark.parametrize(("line", "block"), [(1, "<h1"), (4, "<li"), (6, "<p"), (9, "<pre")])
def test_a_line_without_a_passage_makes_its_block_stand_out(line, block):
    page = rendered("# T\n\n- a\n- b\n\nlast\n\n```\ncode\n```\n", line=line)
    assert re.findall(r'(<\w+)[^<>]* id="at"', page) == [block]


def test_a_match_that_does_not_show_falls_back_on_its_block():
    assert 'class="aim" id="at"' in rendered("first\n\n[a](hidden.md)", "hidden", line=3)


@pytest.mark.parametrize(
    ("link", "href"),
    [
        ("b.md", "/b/k/browse/raw/docs/b.md"),
        ("<my file.md#L12>", "/b/k/browse/raw/docs/my%20file.md?line=12#at"),
        ("../c.pdf#page=2", "/b/k/browse/raw/c.pdf?page=2"),
        ("../../wiki/t/a.md#Time-limit", "/b/k/read/wiki/t/a.md#h-time-limit"),
        ("#Time-limit", "#h-time-limit"),
        ("https://example.org/a", "https://example.org/a"),
        ("gone.md", None),
        ("ftp://example.org/a", None),
    ],
)
def test_a_link_leads_into_the_base_or_plainly_out_or_nowhere(link, href):
    links = [a["href"] for tag, a in elements(rendered(f"[x]({link})")) if tag == "a"]
    assert links == ([href] if href else [])


def test_plain_formatting_in_html_is_kept_and_closed():
    page = rendered('<div><table><tr><td colspan="2" style="x">a<br>b\n\nafter</div></main>')
    assert '<td colspan="2">a<br>b' in page
    assert page.count("<table>") == page.count("</table>") == 1
    assert "&lt;/main&gt;" in page


def test_script_is_shown_as_the_text_that_it_is():
    assert "&lt;script&gt;alert(1)&lt;/script&gt;" in rendered("<script>alert(1)</script>")


PIECES = [
    *["<script>", "</script>", "<img src=x onerror=f()>", "<svg onload=f()>", "<iframe src=//h>"],
    *[
        '<a href="javascript:f()">',
        "<b onclick=f()>",
        "<style>",
        "<!--",
        "-->",
        "<td>",
        "<form>",
        "<mark>",
    ],
    *[
        "[x](",
        "![x](",
        "javascript:f()",
        "https://h/i.png",
        "//h/i.png",
        "data:image/png,",
        ")",
        "[[",
        "]]",
        "[^a]",
    ],
    *['"', "'", "\n", "\n\n", "# ", "```", "`", "> ", "|", "&", "\\", "a", " ", ": ", "{#at}"],
]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join), st.integers(0, 60))
def test_no_document_runs_script_or_fetches_from_elsewhere(text, start):
    page = render(text, parse(text), LINKING, [(start, start + 9)], 1).html
    for tag, attributes in elements(page):
        assert tag not in ("script", "svg", "iframe", "style", "form")
        assert not any(name.startswith("on") or name == "style" for name in attributes)
        assert attributes.get("src", "/b/k/").startswith(("/b/k/", "#"))
        assert attributes.get("href", "#").startswith(("/b/k/", "#", "https://"))


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join), st.integers(0, 60))
def test_marking_changes_nothing_else(text, start):
    page = render(text, parse(text), LINKING, [(start, start + 9)]).html
    assert re.sub(r"</?mark[^>]*>", "", page) == rendered(text)
