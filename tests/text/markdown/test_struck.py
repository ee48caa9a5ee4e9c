"""Struck text."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rawikid.text.markdown.reading import as_read
from rawikid.text.markdown.struck import without_struck
from rawikid.text.numbers import unsupported_numbers


@pytest.mark.parametrize(
    ("markdown", "read"),
    [
        ("It opens at ~~8:00~~ 9:00.", "It opens at 9:00."),
        ("~~Dogs are welcome.\nSo are cats.~~ No pets.", "No pets."),
        ("It costs <del>50</del>40, <S class='a'>or 45</S> now.", "It costs 40, now."),
        ("~~Run `make` first.~~ Run it.", "Run it."),
    ],
)
def test_struck_text_is_not_read(markdown, read):
    assert as_read(markdown, markdown=True) == read


@pytest.mark.parametrize(
    "markdown",
    [
        "About ~5 to ~10 minutes, or ~~ so ~~.",
        "Write `~~text~~` to strike.",
        "```\n~~code~~\n\n~~more~~\n```",
        "~~~\n~~code~~\n~~~",
        r"Escaped \~\~marks\~\~ stay.",
        "~~One paragraph.\n\nAnother.~~",
        "<span>Kept</span> <strong>too</strong>",
    ],
)
def test_what_only_looks_struck_stays(markdown):
    assert without_struck(markdown) == markdown


@given(st.lists(st.sampled_from(["~~", "~", "a", " ", "\n", "`", "```", "<s>", "</s>", "\\"])))
def test_every_character_keeps_its_place(parts):
    text = "".join(parts)
    pairs = zip(text, without_struck(text), strict=True)
    assert all(new == old or (new == " " and old != "\n") for old, new in pairs)


def test_a_struck_or_raised_figure_supports_no_claim():
    assert unsupported_numbers("It is 60 days.", ["It is ~~60~~ 30 days."]) == ["60"]
    assert unsupported_numbers("It holds 103 litres.", ["It holds 10³ litres."]) == ["103"]
