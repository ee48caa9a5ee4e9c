"""What counts as a statement."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rawikid.sources.document import Document
from rawikid.wiki.subjects.passages import passages
from rawikid.wiki.subjects.statements import statements

FACT = "The warehouse closes for one week in spring."


def said(text, markdown=True, **more):
    return [one.text for one in passages(statements(Document(text, markdown=markdown, **more)))]


@pytest.mark.parametrize(
    "other",
    [
        "## The warehouse and its opening hours in spring",
        "| The parcel is heavy. | It costs more. |\n| --- | --- |\n| A parcel is light. | 3 |",
        "```\nThe code prints a whole sentence.\n```",
        "$$ The sum is \\frac{a}{b} here. $$",
        "[Home](/) | [All the teas of the shop](/tea)",
        "For the opening hours, see [the help page](help.md).",
        "如果遇到问题，可以阅读[常见问题](faq.md)。",
        "This help page tells customers how to send an order back.",
        "The steps are as follows:",
        "## References\n\nSmith wrote a long book about the tea trade.",
    ],
)
def test_the_furniture_of_a_page_is_no_statement(other):
    assert said(f"{FACT}\n\n{other}\n") == [FACT]


def test_a_footer_on_a_page_is_no_statement():
    assert said(f"{FACT}\n\nCloudpeak Tea - Terms of sale 2026 - Page 1", pages=(0,)) == [FACT]


@pytest.mark.parametrize(
    "sentences",
    [
        ["The water should be at about 80 °C.", "Boiling water makes the cup bitter."],
        ["Dr. Smith joined MRF Ltd. in 1990.", "The firm was small then."],
        ["仓库的相对湿度应保持在70%以下，否则茶饼容易发霉。", "茶饼应当避光存放在木架上。"],
        ["国王说：“油价当然会上涨......你们也提高了小麦的价格。”", "石油的价格随即涨到四倍。"],
    ],
)
def test_sentences_are_kept_whole(sentences):
    assert said(" ".join(sentences), markdown=False) == sentences


def test_a_sentence_that_leans_stays_with_the_one_before():
    assert said(text := f"{FACT} It opens again in April.") == [text]


PIECES = [
    FACT,
    "茶饼应当避光存放。",
    "\n",
    "\n\n",
    "- ",
    "> ",
    "# ",
    "`",
    "**",
    "[a](b)",
    "\t",
    "\r",
    "1. ",
]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join), st.booleans())
def test_a_statement_quotes_its_document(text, markdown):
    for sentence in statements(Document(text, markdown=markdown)):
        assert sentence.quote == text[sentence.offset : sentence.end] != ""
        assert "".join(filter(str.isalpha, sentence.text))[:3] in "".join(
            filter(str.isalpha, sentence.quote)
        )
