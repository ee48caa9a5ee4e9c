"""Mail, minutes and lists of people."""

import pytest

from tests.wiki.compilers.builtin.shop import GODDESS, add_minutes

SAID = "The kiln is free on 18 April. Its hire is 180 pounds."
HEADER = "From: Glaze Works <desk@glaze.example>\nTo: shop@tea.example\nSubject: {}\n"
HEADER += "Date: Tue, 3 Feb 2026 10:00:00 +0000\nContent-Type: text/plain; charset=utf-8\n\n"


@pytest.mark.parametrize(
    "body",
    [
        "{}",
        "Dear customer,\n\n{}\n\nKind regards,\nGlaze Works\nBookings\n01632 960 441",
        "Hello,\n\n{}\n\nYours sincerely,\n\nGlaze Works\n\nSent from my phone",
        "{}\n\nGlaze Works\n\nOn 1 Feb 2026, the shop wrote:\n> The kiln would suit us well.",
    ],
)
def test_a_letter_gives_what_it_says_with_its_sender_and_day(harness, body):
    harness.add("raw/mail/1.eml", HEADER.format("Hire of the kiln") + body.format(SAID))
    (claim,) = harness.wiki.article("wiki/mail/Hire of the kiln.md").claims
    assert claim.text == SAID and "2026-02-03, Glaze Works" in claim.label


@pytest.mark.parametrize("subject", ["Your message", "Friday"])
def test_a_subject_line_that_names_no_matter_is_no_title(harness, subject):
    harness.add("raw/mail/1.eml", HEADER.format(subject) + f"{SAID} Come on Friday.")
    assert harness.articles() == []


def test_a_row_reaches_the_subject_that_heads_it_and_a_roll_call_does_not(harness):
    add_minutes(harness)
    harness.add("raw/stock.csv", "Tea,Shelf,Tins\nIron Goddess,Top,14\nLong Leaf,Low,9\n")
    harness.add("raw/minutes/2026-05-04.md", "Tasted: Long Leaf, Iron Goddess, White Needle\n")
    text = harness.text(GODDESS)
    assert "| Tea | Shelf | Tins |\n| --- | --- | --- |\n| Iron Goddess | Top | 14 |\n\n" in text
    assert "Long Leaf" not in text and harness.lint() == []
    summaries = {one.title: one.summary for one in harness.wiki.list_articles()}
    assert summaries["Stock"] == "stock: Tea, Shelf, Tins"
