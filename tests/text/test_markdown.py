"""The reader of documents, against a CommonMark parser and against itself."""

from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from rawikid.sources.extract.markdown import first_heading
from rawikid.text.markdown.landmarks import landmarks
from rawikid.text.markdown.paragraphs import markdown_leaves
from rawikid.text.markdown.reading import as_read
from rawikid.text.terms import terms

BLOCKS = [
    "Plain words\nthat wrap.",
    "# Title",
    "## Part ##",
    "Underlined\n---",
    "- One\nlazy\n- Two\n    - Inner\n\n  More of two.",
    "1. First\n\n   ```sh\n   # no heading\n   ```\n2. Second",
    "> Quoted\n> - item",
    "| a | b |\n| - | - |\n| 1 | 2 |",
    "a | b\n--- | ---\n1 | 2",
    "````\n```\n# no heading\n````",
    "<!--\n# hidden\n-->",
    "<div>\nraw\n</div>",
    "[name]: https://example.org",
    "***",
]
PARSER = MarkdownIt("commonmark").enable("table")
documents = st.lists(st.sampled_from(BLOCKS), max_size=8).map("\n\n".join)


def markdown_parts(text):
    return (part for part in markdown_leaves(text) if part.form not in ("heading", "html"))


def markdown_paragraphs(text):
    return (part for part in markdown_leaves(text) if part.form == "prose")


def contents(text, kind):
    return [inner.content for one, inner in pairwise(PARSER.parse(text)) if one.type == kind]


@given(documents)
def test_paragraphs_and_headings_are_those_of_commonmark(text):
    found = [paragraph.text.split() for paragraph in markdown_paragraphs(text)]
    assert found == [content.split() for content in contents(text, "paragraph_open")]
    assert [one.words for one in landmarks(text) if one.level] == contents(text, "heading_open")


@given(st.lists(st.sampled_from([*"\n\n\n\t>-#|`%<! x", "1. ", "```", "%%", "\r"])).map("".join))
def test_each_part_stands_where_it_says(text):
    for part in markdown_parts(text):
        written = text[part.offset : part.offset + len(part.text)]
        assert all(mine in (" ", its) for mine, its in zip(part.text, written, strict=True))
    assert all(one.end <= two.start for one, two in pairwise(landmarks(text)))


def test_a_hidden_comment_gives_no_title_and_no_prose():
    text = "The router %%old%% hums.\n\n%%\n# Excalidraw Data\n\nSwitch\n%%\n"
    assert first_heading(text) == ""
    assert [as_read(one.text, True) for one in markdown_paragraphs(text)] == ["The router hums."]


def test_a_mark_in_code_or_one_that_is_never_closed_opens_no_comment():
    assert list(landmarks("Write `<!-- x -->` or `a %% b %% c`.\n\n%%time\n")) == []


def test_a_link_reads_as_its_label():
    text = "See [[Worktops#Oak]], [`a`](b.md) and [![logo](c.png) us](d) at <https://x.org>."
    assert as_read(text, True) == "See Worktops, `a` and us at https://x.org."


def test_terms_are_folded_as_search_folds_them():
    assert terms("Ｃafés 體驗 log.max_days") == terms("cafe 体验 LOG.MAX_DAYS")
