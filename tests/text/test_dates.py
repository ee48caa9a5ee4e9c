import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rawikid.sources.document import Document, Source
from rawikid.text.dates import date_in_name, find_dates


@pytest.mark.parametrize(
    ("written", "iso"),
    [
        ("2026/3/2", "2026-03-02"),
        ("2026.03.02", "2026-03-02"),
        ("2026 年 3 月 2 号", "2026-03-02"),
        ("二〇二六年十二月二十一日", "2026-12-21"),
        ("２０２６年３月２日", "2026-03-02"),
        ("Sept. 2nd, 2026", "2026-09-02"),
        ("2nd of march 2026", "2026-03-02"),
        ("02-MAR-2026", "2026-03-02"),
        ("3/25/2026", "2026-03-25"),
        ("25/3/2026", "2026-03-25"),
        ("2.3.2026", "2026-03-02"),
        ("March 2026", "2026-03"),
        ("2026年3月", "2026-03"),
        ("2026-03", "2026-03"),
        ("February 29", "--02-29"),
        ("2 March", "--03-02"),
        ("三月二日", "--03-02"),
    ],
)
def test_a_date_is_found_in_each_spelling(written, iso):
    text = f"Due ({written})."
    assert [(text[d.start : d.end], d.iso) for d in find_dates(text)] == [(written, iso)]


@pytest.mark.parametrize(
    "text",
    [
        "3/4/2026",
        "2026-02-30",
        "v1.2026.3.2",
        "you may 2 times",
        "13月2日",
        "2019-2020",
        "120260302",
    ],
)
def test_what_only_looks_like_a_date_is_none(text):
    assert find_dates(text) == []


@given(
    st.dates(datetime.date(1900, 1, 1), datetime.date(2099, 12, 31)),
    st.sampled_from(
        ["%Y-%m-%d", "%Y%m%d", "%Y_%m_%d", "%d %B %Y", "%b_%d_%Y", "%Y年%m月%d日", "%Y/%m/%d"]
    ),
    st.sampled_from(["raw/{}.md", "raw/2001-01-01/{} standup.txt"]),
)
def test_a_files_name_gives_its_day(day, form, path):
    assert date_in_name(path.format(day.strftime(form))) == day.isoformat()


def test_a_name_without_a_day_gives_none():
    assert date_in_name("raw/2026/report 2026-03.md") is None


def test_a_daily_notes_date_comes_from_its_name():
    created = Document("Met the supplier.", date="2026-03-01")
    assert Source("raw/diary/2026-03-02.md", "", created).document.date == "2026-03-02"
    assert Source("raw/diary/supplier.md", "", created).document.date == "2026-03-01"
