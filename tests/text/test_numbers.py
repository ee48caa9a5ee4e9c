import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rawikid.sources.document import Document
from rawikid.text.amounts import amounts_in
from rawikid.text.markdown.reading import as_read
from rawikid.text.numbers import numbers_in, unsupported_numbers
from rawikid.wiki.check.quotations import Finder


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("Keep it at -18 degrees, or (−20).", {"-18", "-20"}),
        ("from -18 to -10", {"-18", "-10"}),
        ("minus eighteen", {"-18"}),
        ("温度为-18度，即零下十八度", {"-18"}),
        ("a loss of -$5", {"-5"}),
        ("10-20, 30 -40, 5%-6%, 3月-7月, 8°C-9°C", set("10 20 30 40 5 6 3 7 8 9".split())),  # noqa: SIM905
        ("COVID-19 and --2", {"19", "2"}),
        ("1½ litres and ¾ cup", {"1.5", "0.75"}),
        ("二〇二六年三月二日", {"2026-3-2"}),
    ],
)
def test_numbers_are_read_with_their_signs_and_fractions(text, values):
    assert numbers_in(text) == values


def test_a_sign_is_part_of_a_number():
    assert unsupported_numbers("It is 18 degrees.", ["Keep it at -18 degrees."]) == ["18"]
    assert unsupported_numbers("It is -18 degrees.", ["Keep it at 18 degrees."]) == ["-18"]
    assert unsupported_numbers("It is −18 degrees.", ["Keep it at -18 degrees."]) == []
    assert [(a.kind, a.value) for a in amounts_in("-18 degrees")] == [("celsius", -18)]


@pytest.mark.parametrize(
    "source", ["Add 1&frac12; litres.", "Add 1**0** litres.", "It is &minus;4.", "Add &#53; g."]
)
def test_a_sentence_as_it_reads_is_supported_by_its_markup(source):
    assert unsupported_numbers(as_read(source, markdown=True), [source]) == []


def test_the_name_of_an_entity_supports_no_number():
    assert unsupported_numbers("Add 12 litres.", ["Add 1&frac12; litres."]) == ["12"]


def test_a_unit_is_read_in_any_case():
    assert [(a.kind, a.value) for a in amounts_in("5 MİNUTES")] == [("time", 300)]


@given(
    st.lists(st.sampled_from([*"019-−.,/ ½$年月日十零下İıſ٣", "MIN", "May", "FİVE", "pm", "дня"]))
)
def test_any_text_supports_itself_and_its_amounts_lie_in_it(parts):
    text = " ".join(unicodedata.normalize("NFKC", "".join(parts)).split())
    assert unsupported_numbers(text, [text]) == []
    assert all(0 <= one.start < one.end <= len(text) for one in amounts_in(text))


def test_a_quotation_cannot_leave_out_a_sign():
    assert not Finder(Document("Keep it at -18 degrees.")).find("18 degrees")
    assert not Finder(Document("温度为-18度左右")).find("18度左右")
    assert Finder(Document("Keep it at 12-18 degrees.")).find("18 degrees")
