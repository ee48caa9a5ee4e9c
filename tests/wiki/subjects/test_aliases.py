"""Which names are one subject's."""

import pytest

from rawikid.wiki.subjects.aliases import Aliases
from rawikid.wiki.subjects.signs import name_pairs
from rawikid.wiki.subjects.words import name_key, words_in
from tests.wiki.subjects.terms import term


def aliases_of(terms, pairs=()):
    terms = {one.key: one for one in terms}
    return Aliases(terms, dict.fromkeys(terms, 20.0), list(pairs), terms.get)


@pytest.mark.parametrize(
    ("whole", "uses", "part", "same"),
    [
        ("sencha tea", 10, "sencha", True),
        ("冷萃 乌龙茶", 35, "乌龙茶", True),
        ("冷萃 乌龙茶", 10, "乌龙茶", False),
        ("著作权 人", 35, "著作权", False),
        ("anti foxing", 35, "foxing", False),
        ("web rooibos", 150, "rooibos", False),
    ],
)
def test_a_longer_name_in_the_same_sources_may_mean_something_else(whole, uses, part, same):
    whole, part = term(whole, uses, sources=8), term(part, 100, sources=10)
    assert (whole.key in aliases_of([whole, part]).keys_with(part.key)) == same


def test_an_acronym_keeps_its_long_form_beside_a_commoner_translation():
    terms = [term("冷萃咖啡"), term("cbc"), term("cold brew coffee")]
    pairs = [("冷萃咖啡", "CBC", 9), ("cold brew coffee", "CBC", 1)]
    assert aliases_of(terms, pairs).keys_with("cbc") == ("cbc", "coldbrewcoffee", "冷萃咖啡")


@pytest.mark.parametrize(("called", "same"), [("called", False), ("also called", True)])
def test_called_alone_names_a_description_and_not_its_last_word(called, same):
    text = f"They dry it in the shade of the barns ({called} withering)."
    pairs = [(*pair, weight) for pair, weight in name_pairs(text, words_in(text))]
    found = aliases_of([term("barn"), term("withering")], pairs)
    assert (name_key("barns") in found.keys_with("withering")) == same
