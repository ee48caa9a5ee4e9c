import pytest
from hypothesis import given
from hypothesis import strategies as st

from rawiki.web.render import preview
from rawiki.web.render.marks import marked
from rawiki.web.render.preview import TextWindow, fitted, numbered_lines, table_rows
from rawiki.web.views.place import Place

RANGES = st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30)), max_size=4)


@given(st.text("ab<&\"'合🎉", max_size=30), RANGES)
def test_marks_cover_their_ranges_and_lose_no_text(text, ranges):
    page = marked(text, ranges)
    inside = "".join(part.split("</mark>")[0] for part in str(page).split("<mark>")[1:])
    wanted = "".join(c for i, c in enumerate(text) if any(a <= i < b for a, b in ranges))
    assert page.striptags() == text
    assert type(page)(inside).unescape() == wanted


def test_a_mark_may_run_over_several_lines():
    rows = numbered_lines(TextWindow("one <\ntwo\nthree\n", 100, 7), [(104, 108)])
    assert [(row.line, row.cells[0]) for row in rows] == [
        (7, "one <mark>&lt;</mark>"),
        (8, "<mark>tw</mark>o"),
        (9, "three"),
    ]


@pytest.mark.parametrize("separator", ",\t;")
def test_a_table_keeps_quoted_cells_and_their_lines(separator):
    text = 'name,note\ntea,"says ""hi""\nagain"\ntea,<b>\n'.replace(",", separator)
    start = text.rindex("tea")
    rows = table_rows(TextWindow(text, 0, 1), [(start, start + 3)])
    assert [(row.line, row.end_line, row.cells) for row in rows] == [
        (1, 1, ["name", "note"]),
        (2, 3, ["tea", "says &#34;hi&#34;\nagain"]),
        (4, 4, ["<mark>tea</mark>", "&lt;b&gt;"]),
    ]


def test_a_table_too_wide_to_draw_is_left_to_the_lines():
    assert table_rows(TextWindow("a," * 500, 0, 1), []) is None


def window(text, start, size=400):
    return TextWindow(text[start : start + size], start, text.count("\n", 0, start) + 1)


TEXTS = st.lists(st.sampled_from(["word ", "\n", "\n\n## T\n\n", "x" * 150]), min_size=1).map(
    "".join
)


@given(TEXTS, st.booleans())
def test_reading_on_shows_all_of_a_long_text_once(text, markdown):
    read = ""
    while len(read) < len(text):
        stretch = fitted(window(text, len(read)), None, len(text), markdown)
        assert stretch.text and stretch.line == read.count("\n") + 1
        read += stretch.text
    assert read == text


@given(TEXTS, st.booleans(), st.data())
def test_a_stretch_holds_its_target(text, markdown, data):
    target = data.draw(st.integers(0, len(text) - 1))
    stretch = fitted(window(text, max(target - 100, 0)), target, len(text), markdown)
    assert stretch.offset <= target < stretch.end
    assert stretch == window(text, stretch.offset, len(stretch.text))


def test_very_many_short_lines_are_cut_around_the_target():
    text = "a\n" * 50_000
    stretch = fitted(TextWindow(text, 0, 1), 80_000, len(text), False)
    assert stretch.offset <= 80_000 < stretch.end
    assert stretch.text.count("\n") == preview.MOST_LINES


def test_markdown_does_not_begin_inside_a_code_block():
    text = "intro\n" * 20 + "\n## Part\n\n```\n" + "code\n" * 60 + "```\n\nthe passage\n"
    stretch = fitted(window(text, 50, 1000), text.index("the passage"), len(text), True)
    assert stretch.text.startswith("## Part")


@given(st.text("ab \n合", max_size=40), st.text("ab \n合", max_size=40), st.integers(0, 80))
def test_a_mark_follows_its_passage_or_goes(before, inserted, at):
    passage = "the passage\n"
    old = before + passage
    place = Place(mark=f"{len(before)}-{len(old) - 1}").followed(old)
    new = old[:at] + inserted + old[at:]
    marked_now = [new[start:end] for start, end in place.followed(new).marks]
    assert marked_now == (["the passage"] if "the passage" in new else [])


@pytest.mark.parametrize(
    ("before", "whole", "head"),
    [
        ("text\n\n| a |\n| - |\n| 1 |\n", False, "| a |\n| - |\n"),
        ("| a |\n| - |\n| 1 |\n", True, "| a |\n| - |\n"),
        ("1 |\n| 2 |\n| 3 |\n", False, None),
        ("| 1 |\n\n", True, ""),
    ],
)
def test_a_table_that_is_entered_midway_gets_its_header(before, whole, head):
    assert preview.pipe_head(before, whole) == head
