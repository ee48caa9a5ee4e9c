from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rawikid.answer.question import following, read_question, sides_of
from rawikid.answer.times import days_in, periods_in

TODAY = date(2026, 3, 4)


@pytest.mark.parametrize(
    ("text", "marks"),
    [
        ("What were Amcor's sales in FY2023?", {("name", "amcor"), ("year", "2023")}),
        ("Sales in Q4 FY23, over 2,000 stores", {("year", "2023"), ("number", "2000")}),
        ("Is it $2000 for TG-201?", {("number", "2000"), ("identifier", "tg:201")}),
        ("What is gc_size in 7.1.0?", {("code", "gc_size"), ("version", "7.1.0")}),
        ("2019年第47条", {("year", "2019"), ("division", "article:47")}),
        ("What Is The Rent?", set()),
        ("Who is the CEO?", {("initials", "ceo")}),
    ],
)
def test_the_exact_things_are_found(text, marks):
    assert {(one.kind, one.key) for one in read_question(text, TODAY).marks} == marks


def test_a_period_has_one_key_however_it_is_written():
    for text in ("Q4", "4Q23", "the fourth quarter", "第四季度"):
        assert periods_in(text) == {"quarter 4"}
    assert periods_in("a quarter of an hour") == set()


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("last week", ("2026-02-23", "2026-03-01")),
        ("上个月", ("2026-02-01", "2026-02-28")),
        ("yesterday", ("2026-03-03", "2026-03-03")),
        ("this year", ("2026-01-01", "2026-12-31")),
        ("the last year of the war", None),
    ],
)
def test_days_are_counted_from_today(text, days):
    found = days_in(text, TODAY)
    assert (found and (found.first, found.last)) == days


def test_a_bare_follow_up_replaces_its_like():
    before = "What was Best Buy's revenue in 2023?"
    asked = [
        following(read_question(one, TODAY), before).text for one in ("And Amcor?", "In 2022?")
    ]
    assert asked == ["What was Amcor's revenue in 2023?", "What was Best Buy's revenue in 2022?"]


WORDS = [
    "what is",
    "Ann",
    " and ",
    "和",
    "Q1",
    "第47条",
    "`",
    '"',
    "2020",
    "v1.2",
    "last week",
    " ",
]


@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=4), max_size=9).map("".join))
def test_any_question_can_be_read(text):
    question = read_question(text, TODAY)
    for one in (text, *sides_of(question), following(question, "What did Ann pay in 2019?").text):
        assert all(
            0 <= mark.start < mark.end <= len(one) for mark in read_question(one, TODAY).marks
        )
