import pytest
from hypothesis import given
from hypothesis import strategies as st
from markupsafe import escape

from rawiki.web.render.excerpt import excerpt, lead_in, lead_out


@pytest.mark.parametrize(
    ("text", "match", "shown"),
    [
        ("## 见[悲观事务](/a.md#b)。", "事务", "见悲观<mark>事务</mark>。"),
        ("> **Note**: `a<b` [cut](/of", "a<b", "Note: <mark>a&lt;b</mark> cut"),
        ("See [it](i18n.ts).", "i18n", "See [it](<mark>i18n</mark>.ts)."),
        ("2 ** 3 > x[1] <T>", "3", "2 ** <mark>3</mark> &gt; x[1] &lt;T&gt;"),
    ],
)
def test_syntax_goes_unless_it_is_the_match(text, match, shown):
    start = text.index(match)
    assert excerpt(text, [(start, start + len(match))]) == shown


@given(st.text("[]()*`#> \n<a!", min_size=1), st.integers(0, 30))
def test_what_is_highlighted_is_always_shown(text, place):
    place %= len(text)
    assert f"<mark>{escape(text[place])}</mark>" in excerpt(text, [(place, place + 1)])


def test_a_quotations_context_is_the_lines_next_to_it():
    assert lead_in("one\n\n## two\n\n<three>\nfour ") == "two\n&lt;three&gt;\nfour "
    assert lead_out(" one\n\ntwo\nthree\nfour") == " one\ntwo\nthree"
