"""The life of a subject's article, as sources come, change and go."""

import random
import shutil

import pytest

from tests.wiki.compilers.builtin.shop import (
    GODDESS,
    MINUTES,
    add_minutes,
    minutes,
    path_of,
    subjects,
)
from tests.wiki.harness import Harness

DAYS = list(MINUTES)
DEFINITION = "Iron Goddess (铁观音) is a lightly roasted oolong from the hills of Anxi."
FROST = "A late frost has halved the spring harvest of Iron Goddess."


def settle(harness):
    harness.compile()
    assert harness.compiler.update_subjects(harness.wiki, False, lambda: False, 60)


def test_a_later_source_makes_a_subject_from_the_earlier_ones_too(harness):
    add_minutes(harness, [DAYS[0]])
    assert subjects(harness) == {}
    add_minutes(harness, [DAYS[1], DAYS[3]])
    claims = subjects(harness)["Iron Goddess"].claims
    assert claims[0].text == DEFINITION
    assert {path for claim in claims for path in claim.sources} == set(harness.hashes())


def test_an_article_has_aliases_dates_in_order_and_links(harness):
    add_minutes(harness, DAYS[::-1])
    found = subjects(harness)
    assert sorted(found) == ["Iron Goddess", "Leafline scale"]
    article = found["Iron Goddess"]
    assert article.front_matter["aliases"] == ["铁观音"]
    dates = [claim.date for claim in article.claims[1:]]
    assert dates == sorted(dates, reverse=True) and set(dates) == set(DAYS[1:])
    assert found["Leafline scale"].text.count("[Iron Goddess](Iron%20Goddess.md)") == 1
    index = harness.text("wiki/index.md")
    assert index.startswith("# Index\n\n## Main subjects\n\n[Iron Goddess]")
    assert harness.lint() == []


def test_the_order_of_arrival_changes_no_subject_and_no_opening(tmp_path):
    results = set()
    for seed in range(4):
        harness = Harness(tmp_path / str(seed))
        add_minutes(harness, random.Random(seed).sample(DAYS, len(DAYS)))
        results.add((*sorted(subjects(harness)), subjects(harness)["Iron Goddess"].claims[0].text))
    assert len(results) == 1


def test_a_revised_source_changes_only_the_articles_that_it_fed(harness):
    add_minutes(harness)
    before = harness.snapshot()
    harness.add(path_of(DAYS[3]), minutes(DAYS[3]).replace("halved", "delayed"))
    after = harness.snapshot()
    changed = {path for path in harness.articles() if before[path] != after[path]}
    assert changed == {GODDESS}
    claims = harness.claims(GODDESS)
    assert FROST not in claims and claims[FROST.replace("halved", "delayed")] == "current"


def test_the_claim_of_a_deleted_source_is_not_left_as_current(harness):
    add_minutes(harness)
    harness.delete(path_of(DAYS[3]))
    settle(harness)
    assert harness.claims(GODDESS).get(FROST) != "current"
    assert harness.claims(GODDESS)[DEFINITION] == "current"


def test_a_persons_words_stay_when_the_article_is_written_again(harness):
    add_minutes(harness, [DAYS[0], DAYS[1], DAYS[3]])
    harness.replace(GODDESS, "## Over time\n", "I like it best in autumn.\n\n## Over time\n")
    harness.replace(GODDESS, "The shop sold 40", "We sold 40")
    add_minutes(harness, [DAYS[2]])
    text = harness.text(GODDESS)
    assert "I like it best in autumn." in text and "sealed tins" in text
    assert [one for one in harness.claims(GODDESS) if "sold 40" in one] == [
        "We sold 40 kilograms of Iron Goddess during the winter fair."
    ]


def test_a_persons_article_on_the_subject_is_its_article(harness):
    mine = "---\naliases: [Iron Goddess]\n---\n# Tie Guan Yin\n\nMy favourite tea.\n"
    harness.write("wiki/teas/favourite.md", mine)
    add_minutes(harness)
    assert sorted(subjects(harness)) == ["Leafline scale"]
    text = harness.text("wiki/teas/favourite.md")
    assert text.startswith(mine) and FROST in text


def test_an_article_that_a_person_deleted_returns_only_on_request(harness):
    add_minutes(harness, [DAYS[0], DAYS[1], DAYS[3]])
    harness.delete(GODDESS)
    add_minutes(harness, [DAYS[2]])
    assert GODDESS not in harness.articles()
    assert harness.compiler.write_subject(harness.wiki, "iron goddess", lambda: False) == GODDESS


def test_a_request_writes_what_one_source_says_and_nothing_of_the_unknown(harness):
    add_minutes(harness)
    assert harness.compiler.write_subject(harness.wiki, "Pu'er", lambda: False) is None
    path = harness.compiler.write_subject(harness.wiki, "awning", lambda: False)
    assert list(harness.claims(path)) == ["The awning over the door was mended on Friday."]
    harness.add("raw/minutes/2026-05-04.md", "# Minutes of 2026-05-04\n\nThe till was replaced.")
    assert path in harness.articles()


def test_the_store_of_terms_is_rebuilt_and_changes_nothing(harness):
    add_minutes(harness)
    before = {path: harness.text(path) for path in harness.articles()}
    harness.compiler.close()
    shutil.rmtree(harness.root.parent / "triage")
    harness.restart()
    settle(harness)
    assert {path: harness.text(path) for path in harness.articles()} == before
    assert before and not harness.compiler.is_behind(harness.wiki)


def test_the_overview_explains_a_subject_only_where_a_source_does(harness):
    add_minutes(harness)
    harness.wiki.flush()
    first, second = harness.text("wiki/index.md").split("\n\n")[2:4]
    assert first.endswith(f"(4 sources): {DEFINITION}")
    assert second == "[Leafline scale](concepts/Leafline%20scale.md) (3 sources)"


@pytest.mark.model
@pytest.mark.parametrize(
    ("name", "rule", "definition"),
    [
        (
            "散装茶叶",
            "散装茶叶由仓库的值班人员在每天营业之前称重并且登记。",
            "本办法所称散装茶叶，是指没有预先包装（以下简称预包装）、按照重量出售的茶叶。",
        ),
        (
            "loose tea",
            "Loose tea must be weighed and recorded by the storekeeper before the shop opens.",
            'In this agreement, "loose tea" means tea that is sold unpacked, by its weight.',
        ),
    ],
)
def test_an_article_opens_with_the_definition_that_a_rulebook_gives(
    tmp_path, reranking, name, rule, definition
):
    harness = Harness(tmp_path, reranking)
    harness.add("raw/rules.md", f"# Chapter 2\n\n{rule}\n\n{definition}\n")
    path = harness.compiler.write_subject(harness.wiki, name, lambda: False)
    assert next(iter(harness.claims(path))) == definition
