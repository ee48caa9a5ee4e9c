"""What a person decides lasts."""

import shutil

import pytest

from rawikid.wiki.errors import Refusal
from rawikid.wiki.log.changes import Change
from tests.wiki.harness import ARTICLE, FOURTEEN, RETURNS, STORING, THIRTY, Harness

TERMS, FAQ, TEA = "raw/shop/terms.md", "raw/shop/faq.md", "raw/tea/storing.md"
STORED = "wiki/tea/Storing tea.md"
CARD = "A refund is paid to the card that was used for the order."
TIN = "An airtight tin protects the leaves better than a glass jar."
MORE = "\nGift cards are refunded as shop credit.\n"
DIARY = "# Quarrel with the landlord\n\nThe landlord threatened to end the lease in spring.\n"


@pytest.fixture
def disputed(shop):
    assert "disputed" in shop.add(FAQ, f"# Returns\n\n{FOURTEEN}\n")
    return shop


def redo(harness):
    for path, sha256 in harness.hashes().items():
        harness.wiki.compile(Change("redo", path, sha256), harness.compiler)
    harness.compile()


def put_to_the_test(harness, tmp_path):
    """Revise and rename the sources, compile them afresh, and do so again in a copy."""
    for path in harness.paths("raw/**/*"):
        harness.add(path, harness.text(path) + MORE)
    harness.move(TERMS, "raw/legal/terms.md")
    harness.compile()
    shutil.copytree(harness.root, tmp_path / "copy" / "base")
    redo(copy := Harness(tmp_path / "copy"))
    return copy


def everything(harness):
    return b"".join(harness.snapshot().values()).decode() + " ".join(harness.snapshot())


@pytest.mark.parametrize("how", ["request", "paragraph", "paragraph and footnote"])
def test_a_rejected_claim_stays_out(shop, tmp_path, how):
    if how == "request":
        shop.curator.reject("Returns", "paid to the card")
    else:
        shop.cut(CARD, footnote="footnote" in how)
    copy = put_to_the_test(shop, tmp_path)
    assert CARD not in copy.text() and THIRTY in copy.claims() and copy.lint() == []
    told = f"Rejected “{CARD}”" if how == "request" else f"Left “{CARD}” out of this article"
    assert f"- Decided: {told}" in copy.text("wiki/log.md")


@pytest.mark.parametrize("by_hand", [False, True])
@pytest.mark.parametrize(("kept", "lost"), [(THIRTY, FOURTEEN), (FOURTEEN, THIRTY)])
def test_a_settled_dispute_stays_settled(disputed, tmp_path, by_hand, kept, lost):
    if by_hand:
        disputed.cut(lost)
    else:
        disputed.curator.settle(ARTICLE, kept)
    assert set(disputed.claims().values()) == {"current"}
    copy = put_to_the_test(disputed, tmp_path)
    assert copy.claims()[kept] == "current" and lost not in copy.text()
    assert "Disputed" not in copy.text() and copy.lint() == []


@pytest.mark.parametrize("by_hand", [False, True])
def test_both_sides_can_be_true(disputed, tmp_path, by_hand):
    if by_hand:
        disputed.replace(ARTICLE, "> **Status: Disputed**\n> ", "")
    else:
        disputed.curator.settle(ARTICLE, THIRTY, both=True)
    copy = put_to_the_test(disputed, tmp_path)
    assert copy.claims()[THIRTY] == copy.claims()[FOURTEEN] == "current" and copy.lint() == []
    (decision,) = disputed.curator.decisions()
    disputed.curator.undo(decision.id)
    assert by_hand or disputed.claims()[FOURTEEN] == "disputed"


def test_a_decision_can_be_taken_back(disputed):
    (decision,) = disputed.curator.settle(ARTICLE, THIRTY).decisions
    disputed.curator.undo(decision.id)
    assert disputed.claims()[FOURTEEN] == "disputed" and disputed.curator.decisions() == []
    assert disputed.curator.settle(ARTICLE, THIRTY).decisions[0].id != decision.id


def test_a_claim_that_is_put_back_or_moved_is_not_rejected(shop):
    shop.add(TEA, STORING)
    before, paragraph = shop.text(), CARD + shop.mark(CARD)
    shop.cut(CARD)
    shop.compile()
    shop.write(ARTICLE, before)
    shop.compile()
    assert shop.curator.decisions() == [] and CARD in shop.claims()
    shop.cut(CARD)
    shop.compile()
    shop.write(STORED, f"{shop.text(STORED)}\n{paragraph}\n")
    shop.add(TERMS, RETURNS + MORE)
    assert [one.kind for one in shop.curator.decisions()] == ["leave_out"]
    assert CARD not in shop.claims()


def test_rewording_a_claim_or_emptying_a_file_rejects_nothing(shop):
    shop.replace(ARTICLE, THIRTY, "You get 30 days.")
    assert shop.curator.decisions() == []
    shop.write(ARTICLE, "")
    assert shop.curator.decisions() == []


def test_the_same_words_on_another_subject_are_another_claim(shop):
    shop.curator.reject(ARTICLE, CARD)
    shop.add(TEA, f"{STORING}\n{CARD}\n")
    assert CARD in shop.claims(STORED)


@pytest.mark.parametrize(
    ("claim", "error"),
    [("order", "3 claims have those words"), ("kettle", "has no claim"), ("", "has no")],
)
def test_a_claim_has_to_be_named_clearly(shop, claim, error):
    with pytest.raises(Refusal, match=error):
        shop.curator.reject(ARTICLE, claim)


def test_merging_keeps_every_word_citation_and_link(shop):
    shop.add(TEA, STORING)
    mine = "My tin[^1] is in the [terms](../../raw/shop/terms.md#L3)."
    shop.write(STORED, f"{shop.text(STORED)}\n## Mine\n\n{mine}\n\n[^1]: The red one.\n")
    shop.write(ARTICLE, f"{shop.text()}\nI agree.[^1]\n\n[^1]: Mostly.\n")
    shop.write("wiki/Notes.md", "See [[Storing tea]] and [this](tea/Storing%20tea.md#mine).\n")
    shop.curator.merge("Storing tea", ARTICLE)
    shop.add(TEA, STORING.replace("glass jar", "paper bag"))

    article = shop.wiki.article(ARTICLE)
    assert shop.articles() == [ARTICLE] and article.front_matter["aliases"] == ["Storing tea"]
    assert TIN.replace("glass jar", "paper bag") in shop.claims() and TIN not in shop.claims()
    theirs = {block.text for block in article.blocks if not block.own}
    assert theirs >= {mine.replace("^1", "^1-2"), "[^1-2]: The red one.", "[^1]: Mostly."}
    assert (
        shop.text("wiki/Notes.md")
        == "See [[Returns|Storing tea]] and [this](shop/Returns.md#mine).\n"
    )
    assert "Storing" not in shop.text("wiki/index.md")
    assert {one.path for one in shop.lint()} == {"wiki/Notes.md"}


def test_a_renamed_article_is_kept_up_under_its_new_name(shop):
    shop.add(TEA, STORING)
    with shop.wiki.editing("edit", "test") as editor:
        editor.link(ARTICLE, STORED)
    new = shop.curator.rename(ARTICLE, "Refund policy", "rules").path
    shop.add(TERMS, RETURNS.replace("30", "60"))
    redo(shop)
    assert shop.articles() == [new, STORED] and "60 days" in shop.text(new)
    assert "- [Refund policy](../rules/Refund%20policy.md)" in shop.text(STORED)
    assert shop.lint() == []
    assert shop.curator.rename(new, "Returns", "shop").path == ARTICLE
    assert shop.wiki.article(ARTICLE).front_matter["aliases"] == ["Refund policy"]


def test_a_deleted_article_stays_away_and_a_persons_words_need_force(shop):
    shop.add(TEA, STORING)
    shop.write(STORED, f"{shop.text(STORED)}\nMine.\n")
    with pytest.raises(Refusal, match="A person has written"):
        shop.curator.delete(STORED, force=False)
    shop.curator.delete(ARTICLE, force=False)
    redo(shop)
    assert shop.articles() == [STORED]


def test_two_names_are_one_article_whichever_comes_first(harness):
    harness.curator.alias("Returns", "Sending back")
    harness.add(TERMS, RETURNS)
    harness.add(TEA, STORING.replace("Storing tea", "Sending back"))
    assert harness.articles() == [ARTICLE] and TIN in harness.claims()


@pytest.mark.parametrize("how", ["pattern", "publish: false", "rawiki: false"])
@pytest.mark.parametrize("before", [True, False])
def test_an_excluded_source_is_not_in_the_wiki(shop, how, before):
    path, text = "raw/diary/may.md", DIARY if how == "pattern" else f"---\n{how}\n---\n{DIARY}"
    if not before:
        shop.add(path, DIARY)
    if how == "pattern":
        (decision,) = shop.curator.exclude("diary/", purge=False).decisions
    shop.write(path, text)
    shop.compile()
    redo(shop)
    assert shop.articles() == [ARTICLE] and shop.lint() == shop.pending() == []
    assert "threatened" not in everything(shop) and (
        not before or "Quarrel" not in everything(shop)
    )
    if how == "pattern":
        shop.curator.undo(decision.id)
    assert shop.add(path, DIARY) == ["new"]


@pytest.mark.parametrize("gone", [False, True])
def test_a_purge_leaves_no_word_of_a_source(shop, gone):
    secret, path = "A refund is withheld from the landlord on principle.", "raw/shop/may [1].md"
    shop.add("raw/shop/old.md", f"{DIARY}\nHe shouted on the stairs for an hour.\n")
    shop.move("raw/shop/old.md", path)
    shop.compile()
    shop.add(path, DIARY)
    shop.add(
        FAQ, f"# Returns\n\n{secret}\n\n{THIRTY}\n\nThe landlord never gets a refund voucher.\n"
    )
    shop.curator.reject(ARTICLE, "voucher")
    if gone:
        shop.delete(path)
        shop.compile()
    shop.lint(prune=True)
    for source in (path, FAQ):
        shop.curator.exclude(source, purge=True)
    shop.compile()
    assert [word for word in ("landlord", "shouted", "Quarrel") if word in everything(shop)] == []
    assert shop.claims()[THIRTY] == "current" and shop.lint() == shop.pending() == []
    assert "purge | raw/shop/faq.md" in shop.text("wiki/log.md")


def test_what_changed_is_told_by_article(disputed):
    disputed.add(TEA, STORING)
    disputed.add(TERMS, RETURNS.replace("the card", "the account"))
    disputed.delete(FAQ)
    disputed.delete(STORED)
    disputed.compile()
    told = {
        one.title: [c.text for c in one.changes]
        for one in disputed.wiki.views.history("today", None)[1]
    }
    assert told == {
        "Storing tea": ["started with 2 claims", "the article was deleted"],
        "Returns": [
            "started with 3 claims",
            f"disputed by “{FOURTEEN}”",
            f"revised “{CARD}” to “{CARD.replace('the card', 'the account')}”",
            f"marked “{FOURTEEN}” as outdated",
        ],
    }
    assert disputed.wiki.views.history("2999-01-01", None)[1] == []


@pytest.mark.model
def test_deciding_through_the_daemon_changes_the_answer(asking_daemon):
    daemon = asking_daemon
    base = daemon.make_base({"terms.md": RETURNS, "faq.md": f"# Returns\n\n{FOURTEEN}\n"})
    question = "Within how many days may customers return an order?"
    assert "Disputed" in daemon.client.ask(question).answer
    said = daemon.cli("settle", f"{base.wiki}/general/Returns.md", "14 days").stdout
    answer = daemon.client.ask(question).answer
    assert "14 days" in answer and "30" not in answer and "Disputed" not in answer
    (decision,) = daemon.client.list_decisions().decisions
    assert f"rawiki undo {decision.id}" in said and decision.id in daemon.cli("decisions").stdout
    assert "Settled for" in daemon.cli("log", "--since", "1d").stdout
    assert daemon.client.rename("Returns", "Refunds").path == "wiki/general/Refunds.md"
    assert {hit.path for hit in daemon.client.search("refund", only="wiki").hits} == {
        "wiki/general/Refunds.md"
    }
    daemon.client.purge("terms.md")
    assert {hit.path for hit in daemon.client.search("card").hits} == {"raw/terms.md"}
    assert daemon.cli("log", "--since", "soon").returncode == 2
