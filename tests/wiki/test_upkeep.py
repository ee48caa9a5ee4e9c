"""The wiki follows its sources as they are revised, deleted and renamed."""

import shutil

import pytest

from tests.wiki.harness import ARTICLE, FOURTEEN, RETURNS, THIRTY

TERMS = "raw/shop/terms.md"


def test_a_corrected_number_revises_the_claim_and_the_log_keeps_the_old_wording(shop):
    assert shop.add(TERMS, RETURNS.replace("30 days", "60 days")) == ["update"]
    assert shop.claims()[THIRTY.replace("30", "60")] == "current"
    assert "30 days" not in shop.text()
    assert f"- Was: {THIRTY}" in shop.text("wiki/log.md")


def test_a_dropped_sentence_is_outdated_until_it_returns(shop):
    shop.add(TERMS, RETURNS.replace(THIRTY, ""))
    assert shop.claims()[THIRTY] == "outdated"
    shop.add(TERMS, RETURNS)
    assert shop.claims()[THIRTY] == "current"
    assert "Outdated" not in shop.text()


def test_lines_that_move_are_followed_and_are_no_material(shop):
    assert shop.add(TERMS, RETURNS.replace("## Time", "\n\n## Time")) == ["no material"]
    assert f'terms.md#L9): "{THIRTY}"' in shop.text()


def test_a_deleted_source_outdates_its_claims_until_it_returns(shop):
    before = shop.text()
    shop.delete(TERMS)
    shop.compile()
    assert set(shop.claims().values()) == {"outdated"}
    shop.add(TERMS, RETURNS)
    assert shop.text() == before


def test_a_claim_of_two_sources_outlives_one(shop):
    assert shop.add("raw/shop/copy.md", RETURNS + "\n") == ["no material"]
    shop.delete(TERMS)
    shop.compile()
    assert set(shop.claims().values()) == {"current"}
    assert "terms.md" not in shop.text()


def test_links_follow_a_renamed_source(shop):
    claims = shop.claims()
    shop.move(TERMS, "raw/legal/terms of sale.md")
    assert [change.kind for change in shop.pending()] == ["renamed"]
    shop.compile()
    assert shop.claims() == claims
    assert "raw/legal/terms%20of%20sale.md#L7" in shop.text()
    assert shop.lint() == []


@pytest.mark.parametrize(
    ("path", "corrected", "left"),
    [
        ("raw/shop/faq.md", f"# Returns\n\n{THIRTY}\n", THIRTY),
        (TERMS, RETURNS.replace("30", "14"), FOURTEEN),
    ],
    ids=["the later", "the earlier"],
)
def test_a_dispute_ends_when_either_source_is_corrected(shop, path, corrected, left):
    assert shop.add("raw/shop/faq.md", f"# Returns\n\n{FOURTEEN}\n") == ["disputed"]
    assert shop.claims()[THIRTY] == shop.claims()[FOURTEEN] == "disputed"
    shop.add(path, corrected)
    assert list(shop.claims().values()) == ["current"] * 3 and left in shop.claims()
    assert "Disputed" not in shop.text()


def test_a_revision_that_contradicts_another_source_starts_a_dispute(shop):
    shop.add("raw/shop/faq.md", f"# Returns\n\n{THIRTY}\n")
    assert "disputed" in shop.add("raw/shop/faq.md", f"# Returns\n\n{FOURTEEN}\n")
    assert shop.claims()[THIRTY] == shop.claims()[FOURTEEN] == "disputed"


def test_the_log_alone_tells_what_is_compiled(shop):
    shutil.rmtree(shop.root / "wiki/.rawiki")
    shop.restart()
    assert shop.pending() == []
    assert all(claim.by_person for claim in shop.wiki.article(ARTICLE).claims)
