"""The checks that every write passes, and the form of what is written."""

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from rawikid.text.markdown.blocks import parse, render
from rawikid.text.numbers import unsupported_numbers
from rawikid.wiki.check.quotations import Proposal, Quote
from rawikid.wiki.errors import Refusal
from tests.wiki.harness import ARTICLE, THIRTY, Harness

TERMS = "raw/shop/terms.md"


def statement(text, quote=THIRTY, path=TERMS):
    return Proposal(text, (Quote(quote, path),) if quote else (), links=True)


@pytest.mark.parametrize(
    ("proposed", "code"),
    [
        (statement("Returns are free.", quote=""), "no_citation"),
        (statement("Returns are free.", "returns cost nothing"), "quotation"),
        (statement("Returns are quick.", "0 days of delivery"), "quotation"),
        (statement("Returns are quick.", "a"), "quotation"),
        (statement("Customers have 60 days."), "number"),
        (statement("Customers have sixty days."), "number"),
        (statement("顾客有六十天。"), "number"),
        (statement("See [this](https://example.org)."), "link"),
        (statement("It was logged.", "Disposition: new", "wiki/log.md"), "path"),
        (statement("It is there.", path="raw/../wiki/log.md"), "path"),
        (statement("It is there.", path="raw/none.md"), "path"),
        (statement("word " * 1000), "invalid"),
    ],
)
def test_an_unsound_claim_is_refused_and_nothing_is_written(shop, proposed, code):
    before = shop.snapshot()
    with pytest.raises(Refusal) as refusal, shop.wiki.editing("edit", "test") as editor:
        editor.add(ARTICLE, [statement("A sound claim."), proposed])
    assert refusal.value.code == code
    assert shop.snapshot() == before


@pytest.mark.parametrize("path", ["wiki/../raw/shop/terms.md", TERMS, "wiki/log.md", "/x.md"])
def test_only_an_article_can_be_written(shop, path):
    with pytest.raises(Refusal), shop.wiki.editing("edit", "test") as editor:
        editor.add(path, [statement("A sound claim.")])


@pytest.mark.parametrize(
    ("claim", "quote", "missing"),
    [
        ("It takes thirty days.", "within 30 days", []),
        ("需要三十天。", "within 30 days", []),
        ("It costs 1,200.", "1200.00 in all", []),
        ("Sales were 2.5 million.", "销售额为250万", []),
        ("It opened on March 5, 2026.", "2026年3月5日开业", []),
        ("It opened on 2026-05-03.", "opened on 2026-03-05", ["2026-05-03"]),
        ("It takes 3 days.", "within 30 days", ["3"]),
        ("Use version 1.2.4.", "version 1.2.3", ["1.2.4"]),
    ],
)
def test_numbers_are_compared_by_value(claim, quote, missing):
    assert unsupported_numbers(claim, [quote]) == missing


def test_an_article_has_the_documented_form(harness):
    harness.write("raw/shop/my terms.md", f"# Terms\n\n{THIRTY}\n")
    proposed = Proposal("There are 30 days.", (Quote("within  30\ndays", "raw/shop/my terms.md"),))
    with harness.wiki.editing("edit", "test") as editor:
        path = editor.create("Returns", "shop", [proposed])
        today = editor.session.today
    assert harness.text(path) == (
        f"# Returns\n\n> Raw: [my terms.md](../../raw/shop/my%20terms.md)\n> Updated: {today}\n\n"
        "There are 30 days.[^pqnbtl]\n\n> **Status: Unverified**\n\n"
        '[^pqnbtl]: [my terms.md, line 3](../../raw/shop/my%20terms.md#L3): "within 30 days"\n'
    )


def test_a_quotation_without_its_markup_is_cited_as_the_source_has_it(shop):
    shop.write("raw/club.md", "The club’s first race was in **1921**, at Mill Lane.")
    proposed = statement("It raced in 1921.", "the club's first race was in 1921 at", "raw/club.md")
    with shop.wiki.editing("edit", "test") as editor:
        editor.add(ARTICLE, [proposed])
    assert (
        shop.wiki.article(ARTICLE).claims[1].citations[0].quote
        == "The club’s first race was in **1921**, at"
    )


def test_titles_get_distinct_names_that_are_not_empty(shop):
    titles = ["my file", "my-file", "测试文档", "🎉", "a/b", "a:b", "index", "..."]
    with shop.wiki.editing("edit", "test") as editor:
        paths = [editor.create(title, "names", [statement("A sound claim.")]) for title in titles]
    assert len({path.casefold() for path in paths}) == len(titles)
    assert all(path.startswith("wiki/names/") and path[11] != "." for path in paths)
    assert [shop.wiki.article(path).title for path in paths] == titles


MARKUP = st.sampled_from(
    [*"[]()<>*_#|\\&\"'!~$=-+.:^ ", "[^1]", "[[a]]", "&amp;", "<b>", "茶", "ab"]
)


@given(st.lists(MARKUP, min_size=1, max_size=12).map("".join))
def test_a_sources_words_stay_text(tmp_path_factory, words):
    text = " ".join(f"{words} tea {words}".split())
    assume(words.strip("\\ ") and "\\" not in (text[0], text[-1]))
    harness = Harness(tmp_path_factory.mktemp("text"))
    harness.write("raw/a.txt", text)
    with harness.wiki.editing("edit", "test") as editor:
        path = editor.create("A", "t", [Proposal(text, (Quote(text, "raw/a.txt"),))])
    (claim,) = harness.wiki.article(path).claims
    assert (claim.text, claim.citations[0].quote) == (text, text)
    line = (
        harness.text(path).split("\n")[claim.line - 1].removesuffix(harness.mark(claim.text, path))
    )
    _, inline, _ = MarkdownIt().parse(line)
    assert [(token.type, token.content) for token in inline.children] == [("text", text)]


LINES = ["# a", "text", "- b", "> c", "```", "| d |", "[^1]: e", "---", "", " ", "<!--", "-->"]


@given(st.lists(st.sampled_from(LINES), max_size=12), st.sampled_from(["\n", "\r\n"]))
def test_any_text_is_written_back_as_it_was_read(lines, newline):
    assert render(parse(text := newline.join(lines))) == text
