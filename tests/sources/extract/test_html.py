"""Web pages."""

from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.sources.samples import read

MENU = '<a href="/">Home</a> <a href="/a">Shop</a> <a href="/b">Contact</a>'
TEXT = "<h1>Shipping</h1><p>Orders leave the warehouse within two working days of payment.</p>"


@pytest.mark.parametrize(
    "body",
    [
        f"<nav>{MENU}</nav><main>{TEXT}</main><footer>All rights reserved</footer>",
        f"<header>{MENU}</header><article>{TEXT}</article><aside>Our offers</aside>",
        f'<div class="top-menu">{MENU}</div>{TEXT}<div id="cookie-banner">Accept all</div>',
        f"<div>{MENU}</div><div>{TEXT}</div><script>track()</script><style>p{{}}</style>",
    ],
)
def test_a_page_is_its_main_text(body):
    document = read(f"<title>Shipping | Cloudpeak</title><body>{body}", ".html")
    assert document.title == "Shipping"
    assert document.text == (
        "# Shipping\n\nOrders leave the warehouse within two working days of payment.\n"
    )


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ('<div class="menu">Dumplings cost 12.</div>', "Dumplings cost 12."),
        (f"<nav>{MENU}</nav>", "Home Shop Contact"),
        ("<p>违约\n责任 and\nmore</p>", "违约责任 and more"),
        ("<p>10<sup>2</sup> m &amp; caf&eacute;</p>", "10² m & café"),
        ("<p># no heading</p>", "\\# no heading"),
        ('<ol start="3"><li>a<ul><li>b</ul><li>c</ol>', "3. a\n\n   - b\n4. c"),
        ("<pre>a\n  ```</pre>", "````\na\n  ```\n````"),
        (
            '<table><tr><th>A<th>B<tr><td rowspan="2">1<td>x|y<tr><td>z</table>',
            "| A | B |\n| --- | --- |\n| 1 | x\\|y |\n| 1 | z |",
        ),
    ],
)
def test_markup_becomes_markdown_that_says_the_same(body, text):
    assert read(body, ".html").text == text + "\n"


@pytest.mark.parametrize(
    ("declared", "encoding", "text"),
    [
        ("gb2312", "gbk", "七天内可以退货，喆。"),
        ("windows-1250", "cp1250", "Zamówienie można zwrócić w ciągu tygodnia."),
        ("utf-8", "gbk", "七天内可以退货。"),
    ],
)
def test_a_page_is_read_in_the_encoding_that_it_declares_if_it_is_so(declared, encoding, text):
    page = f'<meta charset="{declared}"><p>{text}</p>'
    assert read(page.encode(encoding), ".HTM").text == text + "\n"


_TAGS = "p div b li ul td tr table h2 pre blockquote span sup section"
_MARKUP = st.sampled_from([f"<{end}{tag}>" for tag in _TAGS.split() for end in ("", "/")])


@given(st.lists(_MARKUP, max_size=20))
def test_no_word_is_lost_in_broken_markup(tags):
    words = [f"w{number}<&" for number in range(len(tags))]
    page = "".join(f"{tag} {escape(word)} " for tag, word in zip(tags, words, strict=True))
    text = read(page, ".html").text
    assert [word for word in words if word not in text] == []
