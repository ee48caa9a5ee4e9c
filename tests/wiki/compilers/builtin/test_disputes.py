"""Disputes by meaning, with the real checker."""

import shutil

import pytest

from tests.wiki.harness import ARTICLE, FOURTEEN, THIRTY, Harness

FOUNDED = "The Harbour Tea Exchange was founded in Hangzhou by a guild of copper merchants."
STOCK = "The Harbour Tea Exchange holds {} crates of smoked lapsang in its riverside cellar."


def compiled(harness, *notes):
    for path, text in notes:
        harness.write(path, text)
    harness.compile()
    assert harness.compiler.update_subjects(harness.wiki, False, lambda: False, 600)
    articles = map(harness.wiki.article, harness.articles())
    return [{one.text for one in each.claims if one.status == "disputed"} for each in articles]


@pytest.fixture
def exchange(tmp_path, checking):
    checking.entail([("It is loaded.", "It is ready.")])
    return Harness(tmp_path, checking)


@pytest.mark.model
@pytest.mark.parametrize(
    "other",
    [
        FOUNDED.replace("Hangzhou", "Lisbon"),
        "A guild of copper merchants set up the Harbour Tea Exchange in Lisbon.",
    ],
)
def test_a_swapped_place_is_a_dispute_wherever_either_side_stands(exchange, other):
    notes = ("raw/a.md", f"# History\n\n{FOUNDED}"), ("raw/b.md", f"# Guilds\n\n{other}")
    found = compiled(exchange, *notes)
    assert found and all(one == {FOUNDED, other} for one in found)
    before = exchange.snapshot()
    compiled(exchange)
    assert exchange.snapshot() == before


@pytest.mark.model
def test_a_later_figure_is_news_and_a_retelling_is_no_dispute(exchange):
    retold = "Copper merchants from Hangzhou founded the Harbour Tea Exchange as a guild."
    notes = [
        (f"raw/{day}.md", f"# Minutes of {day}\n\n{STOCK.format(crates)}\n\n{history}")
        for day, crates, history in (("2025-01-06", 40, FOUNDED), ("2026-01-05", 65, retold))
    ]
    assert not any(compiled(exchange, *notes))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Order #2190 removed the brass lid from the Leafline kettle.", "#5058"),
        ("Leafline 22.11rc3 was the candidate for the copper kettle firmware.", "22.11rc2"),
        ("Hashleaf is a roasting cooperative built on the Anxi charcoal method.", "Demandleaf"),
    ],
)
def test_two_things_of_a_kind_are_not_even_put_to_the_checker(harness, one, other):
    own = next(word for word in one.split() if word[0] == other[0] or word.endswith(other[-4:]))
    compiled(harness, ("raw/a.md", one), ("raw/b.md", one.replace(own, other)))
    assert not harness.compiler.is_behind(harness.wiki)


def test_without_a_checker_the_comparison_stays_due(harness):
    other = FOUNDED.replace("Hangzhou", "Lisbon")
    assert not any(compiled(harness, ("raw/a.md", FOUNDED), ("raw/b.md", other)))
    assert harness.compiler.is_behind(harness.wiki)


@pytest.mark.parametrize(("gone", "left"), [("terms", FOURTEEN), ("faq", THIRTY)])
def test_a_dispute_ends_when_the_source_of_one_side_goes(shop, gone, left):
    assert "disputed" in shop.add("raw/shop/faq.md", f"# Returns\n\n{FOURTEEN}")
    shop.delete(f"raw/shop/{gone}.md")
    shop.compile()
    assert shop.claims()[left] == "current"
    assert "Disputed" not in shop.text(ARTICLE)
    assert sorted(shop.claims()[one] for one in (THIRTY, FOURTEEN)) == ["current", "outdated"]


@pytest.mark.model
@pytest.mark.parametrize("how", ["request", "deleting", "both are true"])
def test_what_a_person_makes_of_a_dispute_by_meaning_lasts(exchange, how):
    other = FOUNDED.replace("Hangzhou", "Lisbon")
    notes = ("raw/a.md", f"# History\n\n{FOUNDED}"), ("raw/b.md", f"# Guilds\n\n{other}")
    assert any(compiled(exchange, *notes))
    if how == "request":
        exchange.curator.settle(exchange.articles()[0], "Hangzhou")
    elif how == "deleting":
        for path in exchange.articles():
            exchange.cut(other, path)
    for path in exchange.articles() * (how == "both are true"):
        exchange.replace(path, "> **Status: Disputed**\n> ", "")
    exchange.compiler.close()
    shutil.rmtree(exchange.root.parent / "triage")
    exchange.restart()
    assert not any(compiled(exchange, *((path, f"{text}\n") for path, text in notes)))
    left = {text for path in exchange.articles() for text in exchange.claims(path)}
    assert left == {FOUNDED, other if how == "both are true" else FOUNDED}


@pytest.mark.model
@pytest.mark.parametrize("other", ["limes its beds each autumn", "keeps the keys of the pier"])
def test_two_things_that_are_said_of_one_name_are_no_dispute(exchange, other):
    said = ("is the owner of the ferry", other)
    notes = [(f"raw/{n}.txt", f"The Harbour Tea Exchange {one}.") for n, one in enumerate(said)]
    assert not any(compiled(exchange, *notes))


@pytest.mark.parametrize("title", ["# 第{}回\n\n", "# Chapter {}\n\n"])
def test_two_chapters_tell_of_two_times(harness, title):
    numbers = ("三", "四") if "第" in title else ("III", "IV")
    notes = [
        (f"raw/{name}.md", title.format(number) + STOCK.format(crates))
        for name, number, crates in zip("ab", numbers, (40, 65), strict=True)
    ]
    assert not any(compiled(harness, *notes))
