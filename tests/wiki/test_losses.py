"""No claim is lost to a merge, an undo, an editor's save or a kill."""

import shutil

import pytest
from msgspec.structs import replace

from rawikid.sources.document import SourceError
from rawikid.wiki.errors import Refusal
from rawikid.wiki.tools.sourceless import use_without_source
from tests.wiki.harness import ARTICLE, FOURTEEN, RETURNS, STORING, THIRTY, Harness
from tests.wiki.other_tools import clone, keep_both, pull

TERMS, TEA, STORED = "raw/shop/terms.md", "raw/tea/storing.md", "wiki/tea/Storing tea.md"
NEWS = [
    "Gift cards are refunded as shop credit.",
    "Sale goods may be returned like any others.",
    "The shop pays the postage for a damaged teapot.",
    "Opened tins of matcha cannot be sent back.",
]
LINE = "I always pack a return in its own box."


def claims(harness):
    harness.compile()
    return {path: harness.claims(path) for path in harness.articles()}


def bring_news(shop):
    shop.add("raw/shop/faq.md", "\n\n".join(["# Returns", *NEWS]))
    assert set(NEWS) <= set(shop.claims())


@pytest.fixture
def two(shop):
    shop.add(TEA, STORING)
    return shop


def test_a_merge_keeps_every_claim_and_its_undo_gives_both_articles_back(two):
    before, texts = claims(two), [two.text(), two.text(STORED)]
    (decision,) = two.curator.merge(STORED, ARTICLE).decisions
    assert claims(two) == {ARTICLE: before[ARTICLE] | before[STORED]}
    two.curator.undo(decision.id)
    assert claims(two) == before and [two.text(), two.text(STORED)] == texts
    assert two.lint() == []


def test_the_undo_of_a_merge_keeps_what_came_since(two):
    before = claims(two)
    (decision,) = two.curator.merge(STORED, ARTICLE).decisions
    bring_news(two)
    two.write(ARTICLE, f"{two.text()}\n{LINE}\n")
    two.curator.undo(decision.id)
    assert claims(two)[STORED] == before[STORED]
    assert set(two.claims()) == {*before[ARTICLE], *NEWS, LINE}


@pytest.mark.parametrize("past_is_lost", [False, True])
def test_the_undo_of_a_rename_keeps_what_came_since(shop, tmp_path, past_is_lost):
    before = shop.claims()
    (decision,) = shop.curator.rename(ARTICLE, "Sending back", "help").decisions
    shop.add(TERMS, f"{RETURNS}\n{NEWS[0]}\n")
    if past_is_lost:
        shutil.rmtree(tmp_path / "past")
    shop.curator.undo(decision.id)
    assert claims(shop) == {ARTICLE: before | {NEWS[0]: "current"}}
    assert "Sending back" not in shop.text() and shop.lint() == []


@pytest.mark.parametrize("request_", ["delete", "dismiss"])
def test_an_undo_brings_a_deleted_article_back(two, request_):
    before = claims(two)
    decided = two.curator.dismiss("Returns") if request_ == "dismiss" else None
    decided = decided or two.curator.delete(ARTICLE, force=False)
    assert list(claims(two)) == [STORED]
    two.curator.undo(decided.decisions[0].id)
    assert claims(two) == before and two.lint() == []


def copy_thirty(harness):
    use = {
        "path": STORED,
        "claims": [{"text": THIRTY, "quotes": [{"text": THIRTY, "source": TERMS}]}],
    }
    assert (result := use_without_source(harness.wiki, None, "add_claims", use)).ok, result


@pytest.mark.parametrize("deleted_from", [ARTICLE, STORED])
def test_a_merge_keeps_a_claim_that_was_deleted_from_the_other_article(two, deleted_from):
    copy_thirty(two)
    two.cut(THIRTY, deleted_from)
    two.compile()
    two.curator.merge(STORED, ARTICLE)
    assert THIRTY in claims(two)[ARTICLE]


def test_a_remark_between_the_sides_of_a_dispute_is_no_side(shop):
    shop.add("raw/shop/faq.md", f"# Returns\n\n{FOURTEEN}\n")
    shop.replace(ARTICLE, "> **Status: Disputed**", f"{LINE}\n\n> **Status: Disputed**")
    shop.curator.settle(ARTICLE, FOURTEEN, False)
    after = claims(shop)[ARTICLE]
    assert LINE in after and THIRTY not in after and after[FOURTEEN] == "current"


def test_a_deletion_counts_after_a_merge_of_two_clones(shop, tmp_path):
    other = clone(shop, tmp_path / "other")
    bring_news(other)
    shop.add("raw/shop/desk.md", "# Returns\n\nThe desk takes parcels until noon.\n")
    for path in pull(shop, other):
        keep_both(shop, path)
    shop.compile()
    shop.cut(THIRTY)
    shop.compile()
    assert [one.kind for one in shop.curator.decisions()] == ["leave_out"]


def test_a_rejection_names_the_articles_that_it_reaches_and_its_undo_mends_all(two):
    copy_thirty(two)
    before = claims(two)
    decided = two.curator.reject(ARTICLE, THIRTY)
    assert STORED in decided.message and not any(THIRTY in one for one in claims(two).values())
    two.curator.undo(decided.decisions[0].id)
    assert claims(two) == before


def test_a_deletion_by_hand_reaches_no_other_article(two):
    copy_thirty(two)
    two.cut(THIRTY)
    assert [path for path, one in claims(two).items() if THIRTY in one] == [STORED]


@pytest.mark.parametrize("restart", [False, True])
def test_a_stale_save_keeps_its_line_and_what_came_meanwhile(shop, restart):
    buffer = shop.text()
    bring_news(shop)
    before = shop.claims()
    for line in (LINE, f"{LINE}\n\nA second thought."):
        shop.write(ARTICLE, f"{buffer}\n{line}\n")
        if restart:
            shop.restart()
        assert claims(shop)[ARTICLE].keys() == {*before, *line.split("\n\n")}
    assert shop.curator.decisions() == []


def test_without_revisions_a_stale_save_decides_nothing(shop, tmp_path):
    buffer = shop.text()
    bring_news(shop)
    shutil.rmtree(tmp_path / "past")
    shop.write(ARTICLE, f"{buffer}\n{LINE}\n")
    assert LINE in claims(shop)[ARTICLE] and shop.curator.decisions() == []


def test_a_file_that_is_cut_short_anywhere_decides_nothing(shop):
    bring_news(shop)
    text, before = shop.text(), claims(shop)
    for length in range(0, len(text), 37):
        shop.write(ARTICLE, text[:length])
        shop.wiki.flush()
        assert shop.curator.decisions() == [] and shop.text() == text[:length]
    shop.write(ARTICLE, text)
    assert claims(shop) == before and shop.text() == text


def test_a_file_that_is_restored_after_a_restart_is_whole(shop):
    bring_news(shop)
    text, before = shop.text(), claims(shop)
    shop.write(ARTICLE, text[: text.index("## Time")] + text[text.index("\n[^") :])
    assert len(claims(shop)[ARTICLE]) < len(before[ARTICLE]) and shop.curator.decisions()
    shop.restart()
    shop.write(ARTICLE, text)
    assert claims(shop) == before and shop.curator.decisions() == []


def test_an_older_version_is_left_as_it_is_and_decides_nothing(shop, tmp_path):
    old = shop.text()
    bring_news(shop)
    new = shop.text()
    for harness in (shop, clone(shop, tmp_path / "other")):
        harness.write(ARTICLE, old)
        harness.compile()
        assert harness.text() == old
        assert harness is not shop or harness.rules() == [("behind", False)]
        harness.write(ARTICLE, new)
        harness.compile()
        assert harness.text() == new and harness.curator.decisions() == []


def test_a_rename_to_a_taken_name_offers_the_merge(two):
    before = two.snapshot()
    with pytest.raises(Refusal, match=f"Merge {STORED} into it"):
        two.curator.rename(STORED, "returns", "")
    assert two.snapshot() == before


def test_what_an_assistant_removed_or_named_stays_so(shop):
    id = next(one.id for one in shop.wiki.article(ARTICLE).claims if one.text == THIRTY)
    assert use_without_source(shop.wiki, None, "remove_claim", {"path": ARTICLE, "id": id}).ok
    shop.curator.alias("Returns", "Refunds")
    shop.add(TERMS, f"{RETURNS}\n{NEWS[0]}\n")
    shop.add("raw/shop/faq.md", f"# Returns\n\n{THIRTY}\n\n{NEWS[1]}\n")
    assert THIRTY not in shop.claims() and shop.wiki.reader().titled("Refunds")


@pytest.mark.parametrize("away", [[TERMS], ["raw/shop/faq.md"], [TERMS, "raw/shop/faq.md"]])
def test_a_dispute_goes_on_when_its_sources_return(shop, away):
    shop.add("raw/shop/faq.md", f"# Returns\n\n{FOURTEEN}\n")
    before = claims(shop)
    for path in away:
        shop.move(path, f"away/{path}")
    assert "disputed" not in claims(shop)[ARTICLE].values()
    shop.restart()
    for path in away:
        shop.move(f"away/{path}", path)
    assert claims(shop) == before and before[ARTICLE][FOURTEEN] == "disputed"


@pytest.mark.parametrize("number", range(3))
def test_a_claim_that_is_pasted_back_gets_its_footnote_again(shop, number):
    before, text = shop.wiki.article(ARTICLE).claims[number], shop.text()
    mark = shop.mark(before.text)
    footnote = next(one for one in text.splitlines(True) if one.startswith(mark))
    shop.cut(before.text, footnote=True)
    shop.compile()
    shop.write(ARTICLE, text.replace(footnote, ""))
    shop.compile()
    after = shop.wiki.article(ARTICLE).find(before.id)
    assert [one.quote for one in after.citations] == [before.citations[0].quote]
    assert shop.lint() == [] and shop.curator.decisions() == []


@pytest.mark.parametrize("side", [THIRTY, FOURTEEN])
def test_a_side_that_is_put_back_opens_the_dispute_again(shop, side):
    shop.add("raw/shop/faq.md", f"# Returns\n\n{FOURTEEN}\n")
    text, before = shop.text(), claims(shop)
    shop.cut(side)
    assert "disputed" not in claims(shop)[ARTICLE].values()
    shop.write(ARTICLE, text)
    assert claims(shop) == before and shop.curator.decisions() == []


@pytest.mark.parametrize("request_", ["merge", "rename"])
def test_a_change_that_a_kill_cuts_short_is_taken_back(two, tmp_path_factory, request_):
    with two.wiki.editing("edit", "link") as editor:
        editor.link(ARTICLE, STORED)
    before, copies = claims(two), []

    def kill(path):
        if path not in ("wiki/log.md", "wiki/index.md"):
            copies.append(tmp_path_factory.mktemp("kill"))
            shutil.copytree(two.root.parent, copies[-1], dirs_exist_ok=True)

    two.on_write = kill
    if request_ == "merge":
        two.curator.merge(STORED, ARTICLE)
    else:
        two.curator.rename(STORED, "Keeping tea", "")
    assert len(copies) >= 3
    for after in map(Harness, copies):
        assert claims(after) == before and after.curator.decisions() == [] and after.lint() == []


def test_history_tells_what_changed_and_restore_brings_it_back(shop):
    first = shop.claims()
    bring_news(shop)
    latest, oldest = shop.curator.history("Returns").revisions
    assert latest.why == "added: raw/shop/faq.md"
    assert {(one.kind, one.text) for one in latest.changes} == {("added", one) for one in NEWS}
    shop.curator.restore("Returns", oldest.id)
    assert claims(shop)[ARTICLE] == first
    shop.curator.restore("Returns")
    assert set(claims(shop)[ARTICLE]) == {*first, *NEWS}


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_deleted_article_is_restored_and_meets_its_sources_as_they_are(shop, by_hand):
    before = shop.claims()
    shop.delete(ARTICLE) if by_hand else shop.curator.delete(ARTICLE, force=False)
    shop.add(TERMS, RETURNS.replace(THIRTY, "Ask at the counter about the time limit."))
    shop.curator.restore("Returns")
    assert claims(shop)[ARTICLE] == before | {THIRTY: "outdated"}
    assert shop.curator.decisions() == []


def test_a_quotation_is_found_again_in_a_new_reading_of_the_same_bytes(shop):
    before, read = claims(shop), shop.read

    def read_anew(path):
        source = read(path)
        text = "A cover page.\n\n" + source.document.text.replace(
            "an order within", "an or-der | within"
        )
        return replace(source, document=replace(source.document, text=text))

    shop.read = read_anew
    shop.restart()
    shop.wiki.find_quotations_again(shop.hashes())
    assert claims(shop) == before and 'within 30 days of delivery."' in shop.text()
    assert all(one.found for one in shop.wiki.read_article(ARTICLE).citations)


def test_a_source_that_cannot_be_read_while_the_stores_are_rebuilt_keeps_its_article(
    shop, tmp_path
):
    before, read = shop.claims(), shop.read

    def failing(path):
        raise SourceError("unreadable", "It is locked.")

    shop.compiler.close()
    shutil.rmtree(tmp_path / "triage")
    shop.read = failing
    shop.restart()
    shop.compiler.update_subjects(shop.wiki, False, lambda: False, 60)
    assert shop.claims() == before
    shop.read = read
    shop.restart()
    bring_news(shop)
    assert shop.articles() == [ARTICLE]
