import pytest

from rawikid.wiki.subjects.mentions import is_only_within
from rawikid.wiki.subjects.signs import name_pairs
from rawikid.wiki.subjects.words import name_key, words_in


@pytest.mark.parametrize(
    "names",
    [
        ("Payment channel", "payment-channels", "the payment channel"),
        ("Colour centre", "color center"),
        ("普洱茶饼", "普洱茶餅"),
        ("Ｃａｆé", "cafe"),
        ("HTLC", "HTLCs"),
    ],
)
def test_the_forms_of_one_name_have_one_key(names):
    assert len(set(map(name_key, names))) == 1


def test_signs_and_numbers_tell_names_apart():
    names = ["C", "C++", "C#", "BIP 32", "BIP 39"]
    assert len(set(map(name_key, names))) == len(names)


@pytest.mark.parametrize(
    ("text", "pair"),
    [
        ("We use a hash time lock (HTL) here.", ("hash time lock", "HTL")),
        ("我们买下了喜诗糖果 (See's Candies)。", ("喜诗糖果", "See's Candies")),
        ("Oolong (also called wulong) is rolled.", ("Oolong", "wulong")),
        ("The Leafline project (originally called _Tally_) began.", ("Leafline", "Tally")),
        ("Oolong, also known as wulong, is rolled.", ("Oolong", "wulong")),
        ("Rapid Brew (RB) kettles (aka flash kettles) boil.", ("RB", "flash kettles")),
        ("我们卖铁观音，又称观音茶。", ("铁观音", "观音茶")),
        ("We follow the tasting method (ISO 3103).", ("tasting method", "ISO 3103")),
        ("Fill the gooseneck kettle (kettle) first.", ("gooseneck kettle", "kettle")),
    ],
)
def test_a_name_in_brackets_is_paired_with_the_one_before(text, pair):
    assert pair in dict(name_pairs(text, words_in(text)))


@pytest.mark.parametrize(
    "text",
    [
        "We met in Paris (France).",
        "The fee rose (see below).",
        "Old (iron) lids (aka caps) fit.",
        "我们卖 matcha（取决于当年的产量）。",
        "We rang Ada, called Bo, and left.",
    ],
)
def test_a_remark_in_brackets_is_no_second_name(text):
    assert list(name_pairs(text, words_in(text))) == []


def test_a_word_that_is_its_own_plural_keeps_its_ending():
    assert [name_key(one) for one in ("series", "species", "cherries")] == [
        "series",
        "species",
        "cherry",
    ]


@pytest.mark.parametrize(
    ("text", "within"),
    [
        ("Green teas are steamed.", True),
        ("Green tea is the oldest tea.", False),
        ("Fresh tea keeps a year.", False),
    ],
)
def test_a_name_within_a_longer_one_is_no_mention(text, within):
    assert is_only_within(text, ["tea"], ["greentea"]) == within
