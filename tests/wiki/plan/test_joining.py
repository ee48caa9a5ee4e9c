import pytest

from rawikid.wiki.plan.people import People
from rawikid.wiki.plan.synonyms import stated_in


def verdicts(forms):
    """Uses by source for each form, to whose each short form is and whether that is sure."""
    people = People({tuple(form.split()): uses for form, uses in forms.items()})
    return {
        " ".join(one.short): ([" ".join(form) for form in one.people], one.sure)
        for one in people.verdicts()
    }


def test_a_surname_joins_the_only_person_who_has_it():
    assert verdicts({"ann lee": {1: 1}, "lee": {1: 9, 2: 3}}) == {"lee": (["ann lee"], True)}


def test_two_people_of_one_surname_stay_apart():
    found = verdicts({"ann lee": {1: 2}, "bo lee": {2: 2}, "lee": {1: 9, 2: 7}})
    assert found == {"lee": (["ann lee", "bo lee"], False)}


def test_someone_named_in_passing_is_no_rival():
    found = verdicts({"ann lee": {1: 8}, "bo lee": {1: 1}, "cy lee": {1: 1}, "lee": {1: 50}})
    assert found == {"lee": (["ann lee"], True)}


def test_a_short_form_that_never_meets_the_full_one_stays_apart():
    assert verdicts({"martin luther king": {1: 9}, "martin luther": {2: 5}}) == {}


def test_a_middle_name_may_make_another_person_and_an_initial_does_not():
    forms = ("john quincy adam", "john adam", "ann b lee", "ann lee")
    assert verdicts({form: {1: 5} for form in forms}) == {
        "john adam": (["john quincy adam"], False),
        "ann lee": (["ann b lee"], True),
    }


def test_a_wife_is_not_her_husband():
    found = verdicts({"mrs john lee": {1: 5}, "john lee": {1: 5}, "mrs lee": {1: 9}})
    assert found == {"mrs lee": (["mrs john lee"], True)}


def test_a_title_is_learnt_from_the_names_that_it_stands_before():
    forms = ("judge ann lee", "ann lee", "judge bo ray", "bo ray", "judge lee")
    assert verdicts({form: {1: 3} for form in forms})["judge lee"] == (["judge ann lee"], True)


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ("She joined the World Health Organization (WHO).", [("World Health Organization", "WHO")]),
        ("We use RBF (replace-by-fee) here.", [("replace-by-fee", "RBF")]),
        ("We sell Iron Goddess (铁观音).", [("Iron Goddess", "铁观音")]),
        ("Longjing, also known as Dragon Well, is green.", [("Longjing", "Dragon Well")]),
        ("其人复姓诸葛，名亮，字孔明。", [("诸葛亮", "孔明")]),
        ("It was signed in Paris (France) by Ann Lee (CEO).", []),
        ("部分签名的比特币交易（PSBT）", []),
    ],
)
def test_stated_names(text, pairs):
    assert [(one.name, one.other) for one in stated_in(text) if len(one.name) > 2] == pairs
