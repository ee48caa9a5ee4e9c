import random

import pytest

from rawikid.sources.document import Document, Source
from rawikid.wiki.plan import Matcher, key_of
from rawikid.wiki.plan.corpus import Corpus
from rawikid.wiki.plan.reading import read
from rawikid.wiki.plan.words import words_in


def found(names, text):
    return [text[start:end] for start, end, _ in Matcher(dict.fromkeys(names)).find(text)]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Channel factories", "channel-factory"),
        ("The Hague", "hague"),
        ("HTLCs", "htlc"),
        ("鐵觀音", "铁观音"),
        ("Café", "cafe\u0301"),
        ("U.S.", "US"),
        ("Colour centres", "color center"),
        ("organisation", "organization"),
        ("Mr.Lee", "Mr. Lee"),
    ],
)
def test_spellings_of_one_name_have_one_key(one, other):
    assert key_of(one) == key_of(other)


@pytest.mark.parametrize(
    ("one", "other"), [("C", "C++"), ("news", "new"), ("Symphony No. 9", "Symphony No. 5")]
)
def test_different_names_have_different_keys(one, other):
    assert key_of(one) != key_of(other)


@pytest.mark.parametrize(
    ("names", "text", "mentions"),
    [
        (["tea", "green tea"], "Green teas, tea and steam.", ["Green teas", "tea"]),
        (["Apple"], "An apple from Apple's shop.", ["Apple"]),
        (["Adams"], "Adam met Adams.", ["Adams"]),
        (["US"], "Let us go to the US.", ["US"]),
        (["White House"], "A white house by the White House.", ["White House"]),
        (["green tea"], "It is green. Tea is not.", []),
        (["Johnson & Johnson"], "By Johnson & Johnson.", ["Johnson & Johnson"]),
        (["孔明", "铁观音"], "孔明曰：鐵觀音。", ["孔明", "鐵觀音"]),
        (["中国"], "发展中国家", []),
        (["for", "IT"], "It is for IT.", ["IT"]),
        (["", "?!"], "What?!", []),
    ],
)
def test_mentions_are_the_longest_whole_names(names, text, mentions):
    assert found(names, text) == mentions


def test_words_keep_every_offset():
    pieces = [*"aZ9 .-`'’&#+_·（\n\t\u0301\xad\0ﬁ體😀", "Mr. ", "'s", "铁观音", "é"]
    rng = random.Random(1)
    for _ in range(2000):
        text = "".join(rng.choices(pieces, k=rng.randrange(12)))
        again = "".join(word.gap + word.written for word in words_in(text))
        assert text.startswith(again) and not text[len(again) :].replace("`", "").strip(), text


def test_the_corpus_counts_what_a_matcher_finds():
    pieces = [
        "Apple",
        "apples",
        "green",
        "tea",
        "Green-tea",
        "greentea",
        ",",
        "铁观音",
        "孔明曰",
        "the",
    ]
    rng = random.Random(2)
    for _ in range(50):
        text = " ".join(rng.choices(pieces, k=30))
        corpus = Corpus([read(Source("1.txt", "", Document(text + "."))).tokens])
        for name in ("Apple", "apple", "green tea", "孔明", "铁观音"):
            assert len(corpus.uses_of(name).starts) == len(found([name], text)), (name, text)
