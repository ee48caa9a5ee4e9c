"""Which phrases are names, by the way in which the sources use them."""

import pytest

from rawikid.wiki.subjects.aspects import folder_of
from rawikid.wiki.subjects.overlap import distinct
from rawikid.wiki.subjects.ranking import Corpus, score
from tests.wiki.subjects.terms import term


@pytest.mark.parametrize(
    ("name", "counts", "is_name"),
    [
        ("oolong", {}, True),
        ("oolong", {"uses": 200, "ending": 50, "alone": 45}, True),
        ("oolong", {"ending": 10, "alone": 9}, False),
        ("brittle", {"nominal": 0}, False),
        ("appendix", {"lower": 0, "capital": 40}, True),
        ("appendix", {"lower": 0, "capital": 40, "numbered": 39}, False),
        ("okafor", {"lower": 0, "capital": 40, "supposed": 12}, False),
        ("okafor", {"lower": 0, "capital": 40, "supposed": 12, "acting": 30}, True),
    ],
)
def test_a_name_stands_whole_where_nouns_do(name, counts, is_name):
    assert bool(score(term(name, **counts), Corpus(100, 50_000, {}))) == is_name


@pytest.mark.parametrize(
    ("last", "marked", "is_name"),
    [
        ({"nominal": 5, "verbal": 20}, 0, False),
        ({"nominal": 5, "verbal": 20}, 1, True),
        ({}, 0, True),
    ],
)
def test_chinese_words_that_end_in_a_verb_are_a_clause(last, marked, is_name):
    corpus = Corpus(100, 50_000, {"批准": term("批准", 100, **last)})
    assert bool(score(term("董事会 批准", marked=marked), corpus)) == is_name


@pytest.mark.parametrize(("acting", "folder"), [(0, "概念"), (10, "人物")])
def test_a_chinese_word_like_a_name_is_a_person_only_if_it_acts(acting, folder):
    assert folder_of("许可", [term("许可", personal=30, acting=acting)], "", True) == folder


@pytest.mark.parametrize(("defined", "kept"), [(False, []), (True, ["brewingkettle"])])
def test_a_weaker_name_with_a_word_of_a_stronger_one_needs_a_definition(defined, kept):
    names = ("cold brewing", "cold brewed tea", "brewing kettle", "brewing")
    terms = {one.key: one for one in map(term, names)}
    found = distinct([(key,) for key in list(terms)[:3]], terms, lambda keys: defined)
    assert [key for (key,) in found] == ["coldbrewing", *kept]
