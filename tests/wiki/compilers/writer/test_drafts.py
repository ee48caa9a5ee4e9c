import pytest
from hypothesis import given
from hypothesis import strategies as st

from rawikid.wiki.compilers.writer.drafts import articles_in, lines_of, mended


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It is hot.[1] It is wet [2][3].", [("It is hot.", (1,)), ("It is wet.", (2, 3))]),
        (
            "It is hot.\r\nIt is wet. [^2, 4-5]",
            [("It is hot.", (2, 4, 5)), ("It is wet.", (2, 4, 5))],
        ),
        ("茶很热。【1】水很凉[2]。", [("茶很热。", (1,)), ("水很凉。", (2,))]),
        ("- **Tea** is [[Heat|hot]], as `a[0]` * 2. [7]", [("Tea is hot, as `a[0]` * 2.", (7,))]),
        ("```markdown\nIt is [hot](x.md).\n```\n[1]: a note", [("It is hot.", ())]),
    ],
)
def test_sentences_and_their_numbers_are_read_as_models_write_them(text, expected):
    assert [(one.text, one.cites) for one in lines_of(articles_in(text)[""])] == expected


@given(st.lists(st.sampled_from([*"#|-*[]^1a.。 \n`>", "S1: ", "[2]", "Tea is hot."])).map("".join))
def test_any_reply_is_read_into_lines_that_are_each_one_line(reply):
    for markdown in articles_in(reply).values():
        lines = lines_of(markdown)
        assert not any("\n" in one.text for one in mended(lines, markdown) or lines)
