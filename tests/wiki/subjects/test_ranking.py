"""Which phrases are names, by the way in which the sources use them."""

import pytest

from rawikid.wiki.subjects.mentions import Usage
from rawikid.wiki.subjects.overlap import distinct
from rawikid.wiki.subjects.ranking import Corpus, Term, score


def term(name, uses=40, **counts):
    usual = dict.fromkeys(("ending", "beginning", "alone", "nominal", "lower"), uses)
    usage = Usage(**{"sources": uses // 4, "uses": uses} | usual | counts)
    return Term(name.replace(" ", ""), tuple(name.split()), usage)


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


@pytest.mark.parametrize(("defined", "kept"), [(False, []), (True, ["brewingkettle"])])
def test_a_weaker_name_with_a_word_of_a_stronger_one_needs_a_definition(defined, kept):
    names = ("cold brewing", "cold brewed tea", "brewing kettle", "brewing")
    terms = {one.key: one for one in map(term, names)}
    found = distinct([(key,) for key in list(terms)[:3]], terms, lambda keys: defined)
    assert [key for (key,) in found] == ["coldbrewing", *kept]
