"""The wiki under git, formatters, sync tools and renames."""

import shutil
from pathlib import Path

import cmarkgfm
import mdformat
import pytest
from cmarkgfm.cmark import Options

from rawikid.wiki.errors import PutOff
from tests.wiki.harness import ARTICLE, FOURTEEN, RETURNS, STORING, THIRTY
from tests.wiki.other_tools import clone, formatted, git, keep_both, pull, wrapped

TERMS, TEA, STORED = "raw/shop/terms.md", "raw/shop/tea.md", "wiki/shop/Storing tea.md"
BOX = "Teaware must go back in its original box."
CARDS = "Gift cards are refunded as shop credit."
LONG = (
    "A parcel that arrives damaged is collected by our courier within 2 days - at no cost to the "
    "customer - and its [contents] are replaced from the stock of the nearest shop."
)
CHINESE = (
    "# 积分\n\n会员积分在获得之后的十二个月内有效，"
    + "可以在任何一家门店使用，" * 9
    + "过期作废。\n"
)


def cited(harness, path=ARTICLE):
    return {claim.text: claim.sources for claim in harness.wiki.article(path).claims}


def test_two_clones_compile_into_one_article_and_merge(shop, tmp_path):
    other = clone(shop, tmp_path / "other")
    shop.add("raw/shop/box.md", f"# Returns\n\n{BOX}\n")
    shop.add("raw/a/tea.md", STORING)
    other.add("raw/shop/cards.md", f"# Returns\n\n{CARDS}\n")
    other.add("raw/b/points.md", CHINESE)
    assert pull(shop, other) == [ARTICLE]

    conflicted = shop.text()
    shop.write(TERMS, RETURNS.replace("30", "60"))
    with pytest.raises(PutOff, match="merge conflict"):
        shop.compile()
    shop.wiki.flush()
    assert shop.rules(fix=True) == [("conflict", False)]
    assert shop.text() == conflicted and "<<<" not in shop.text("wiki/index.md")

    keep_both(shop, ARTICLE)
    assert list(shop.compile()) == [TERMS]
    assert (cited(shop)[BOX], cited(shop)[CARDS]) == ({"raw/shop/box.md"}, {"raw/shop/cards.md"})
    assert all(block.own for block in shop.wiki.article(ARTICLE).blocks)
    assert shop.text().count("> Raw:") == shop.text("wiki/index.md").count("Returns.md") == 1
    assert shop.lint() == []


def test_a_label_that_is_defined_twice_is_read_right_and_mended(shop):
    label = shop.mark(THIRTY)
    shop.add(TEA, STORING)
    tin = "An airtight tin protects the leaves better than a glass jar."
    pasted = f'{tin}{label}\n\n{label}: [tea](../../raw/shop/tea.md): "{tin}"\n'
    shop.write(ARTICLE, f"{pasted}\n{shop.text()}")
    assert (cited(shop)[THIRTY], cited(shop)[tin]) == ({TERMS}, {TEA})
    assert ("label", False) in shop.rules()
    assert ("label", True) in shop.rules(fix=True)
    assert shop.text().startswith(pasted) and shop.text().count(f"{label}:") == 1
    assert "- Fixed: label: Give each its own label." in shop.text("wiki/log.md")


@pytest.mark.parametrize(
    ("moves", "new"),
    [
        ([("1", "x"), ("2", "1"), ("x", "2")], None),
        ([("2", "3"), ("1", "2")], None),
        ([("2", "3"), ("1", "2")], CHINESE),
    ],
)
@pytest.mark.parametrize("at_once", [True, False])
def test_claims_follow_the_content_of_files_that_change_places(harness, moves, new, at_once):
    harness.add("raw/shop/1.md", RETURNS)
    harness.add("raw/shop/2.md", STORING)
    before = harness.claims(), harness.claims(STORED)
    for old, name in moves:
        harness.move(f"raw/shop/{old}.md", f"raw/shop/{name}.md")
    if new:
        harness.write("raw/shop/1.md", new)
    if not at_once:
        harness.wiki.compile(harness.pending()[-1], harness.compiler)
        harness.restart()
    harness.compile()
    assert (harness.claims(), harness.claims(STORED)) == before
    assert cited(harness)[THIRTY] == {"raw/shop/2.md"}
    assert harness.lint() == harness.pending() == []
    assert "Outdated" not in harness.text("wiki/log.md")


def test_a_file_that_is_moved_over_another_ends_that_one(shop):
    shop.add(TEA, STORING)
    shop.move(TEA, TERMS)
    shop.compile()
    assert set(shop.claims().values()) == {"outdated"}
    assert set(shop.claims(STORED).values()) == {"current"}


@pytest.mark.parametrize("formatter", [formatted, wrapped])
def test_a_change_of_layout_is_no_edit(shop, formatter):
    shop.add(TERMS, f"{RETURNS}\n{LONG}\n")
    shop.add("raw/shop/faq.md", f"# Returns\n\n{FOURTEEN}\n")
    shop.add("raw/店/积分.md", CHINESE)
    before = [shop.claims(path) for path in shop.articles()]
    for path in shop.articles():
        shop.write(path, formatter(shop.text(path)))
        assert all(block.own for block in shop.wiki.article(path).blocks)
    assert [shop.claims(path) for path in shop.articles()] == before
    shop.write("wiki/index.md", index := formatted(shop.text("wiki/index.md")))
    assert shop.compile() == {} and shop.text("wiki/index.md") == index
    assert shop.add(TERMS, f"{RETURNS}\n{LONG.replace('2', '3')}\n") == ["update"]
    assert "2 days" not in shop.text()
    shop.delete("raw/店/积分.md")
    shop.compile()
    assert set(shop.claims("wiki/店/积分.md").values()) == {"outdated"}


def test_the_first_releases_fingerprints_outlast_a_formatter(harness):
    stored = Path("tests/released/0.1.0/stored/shop")
    shutil.copytree(stored, harness.root, dirs_exist_ok=True)
    for path in harness.articles():
        own = [block.own for block in harness.wiki.article(path).blocks]
        harness.write(
            path, mdformat.text(harness.text(path), options={"wrap": 30}, extensions={"footnote"})
        )
        blocks = harness.wiki.article(path).blocks
        assert sum(own) == sum(block.own for block in blocks) > 2


def test_a_clone_with_other_line_endings_has_nothing_to_do(shop, tmp_path):
    other = clone(shop, tmp_path / "other", "-c", "core.autocrlf=true")
    assert "\r\n" in other.text(TERMS)
    assert other.compile() == {} and git(other, "status", "--porcelain").stdout == ""
    assert other.wiki.verdicts(TERMS, other.hashes()[TERMS]) == ["new"]
    other.move(TERMS, TEA)
    assert [change.kind for change in other.pending()] == ["renamed"]


@pytest.mark.parametrize(
    "copy",
    [
        "wiki/log (laptop's conflicted copy 2026-03-02).md",
        "wiki/index 2.md",
        "wiki/shop/Returns.sync-conflict-20260302-101500-ABCDEFG.md",
    ],
)
def test_a_sync_tools_copy_is_reported_and_is_no_article(shop, copy):
    shop.write(copy, text := shop.text())
    shop.add(TERMS, RETURNS.replace("30", "60"))
    assert [(one.rule, one.path) for one in shop.lint(fix=True)] == [("conflict", copy)]
    assert shop.text(copy) == text and len(shop.wiki.list_articles()) == 1


def test_a_typo_in_a_footnotes_path_costs_no_claim(shop):
    shop.replace(ARTICLE, "terms.md#L7", "trems.md#L7")
    assert shop.compile() == {} and shop.claims()[THIRTY] == "current"
    assert shop.rules() == [("missing_source", False)]


def test_prune_spares_a_marked_claim_whose_quotation_stands(shop):
    shop.delete(TERMS)
    shop.compile()
    shop.write(TERMS, RETURNS)
    shop.lint(prune=True)
    assert ("outdated", True) in shop.rules(fix=True)
    assert shop.claims()[THIRTY] == "current"


def test_github_keeps_the_footnote_of_a_claim_that_ends_in_a_url(harness):
    harness.add(TERMS, f"{RETURNS}\nThe form for a return is at https://example.org/returns.\n")
    html = cmarkgfm.github_flavored_markdown_to_html(harness.text(), Options.CMARK_OPT_FOOTNOTES)
    assert "example.org" in html and html.count("data-footnote-ref") == len(harness.claims())


def test_a_footnote_in_githubs_form_is_read(shop):
    shop.replace(ARTICLE, "terms.md#L7", "terms.md?plain=1#L7")
    assert cited(shop)[THIRTY] == {TERMS} and shop.lint() == []


def test_another_tools_links_and_source_names_are_followed(harness):
    harness.write("raw/papers/Coins.md", "Coins are minted.")
    money = "---\nsources: [coins]\n---\n# Money\n\nMoney is kept in a [[en/concepts/bank]].\n"
    links = "[a](money) [b](/wiki/concepts/money) [c](/concepts/money.md) [d](/en/concepts/money/)"
    harness.write("wiki/concepts/money.md", money)
    harness.write("wiki/concepts/bank.md", f"---\nsources: [Coins.md]\n---\n# Bank\n\n{links}\n")
    harness.write("wiki/index.md", "# Index\n\n- [[money]]\n- [[en/concepts/bank|Bank]]\n")
    assert harness.lint() == []
    view = harness.wiki.read_article("wiki/concepts/bank.md")
    assert [link.path for link in view.links] == ["wiki/concepts/money.md"] * 4
    assert [link.path for link in view.backlinks] == ["wiki/concepts/money.md"]


def test_broken_links_with_one_cause_are_one_finding(shop):
    links = "".join(f"- [[Shipping]]\n- [[fr/sujets/page {n}]]\n" for n in range(9))
    shop.write(ARTICLE, f"{shop.text()}\n{links}")
    first, second = (one.message for one in shop.lint())
    assert "8 more links to it" in first and "8 more links into fr/sujets/" in second


def test_an_article_that_is_moved_back_is_still_the_editors(shop):
    shop.move(ARTICLE, away := "wiki/old/Returns.md")
    shop.add(TERMS, f"{RETURNS}\n{BOX}\n")
    (shop.root / away).rename(shop.root / ARTICLE)
    shop.restart()
    shop.compile()
    assert BOX in shop.claims() and all(one.own for one in shop.wiki.article(ARTICLE).blocks)
    assert "Deleted" not in shop.text("wiki/log.md")


def test_a_claim_that_a_merge_has_doubled_is_kept_up_as_one(shop):
    paragraph = f"{THIRTY}{shop.mark(THIRTY)}\n\n"
    shop.replace(ARTICLE, paragraph, paragraph + wrapped(paragraph))
    assert shop.rules() == [("repeated", False)]
    shop.add(TERMS, RETURNS.replace("30", "60"))
    assert "30 days" not in shop.text() and shop.lint() == []


def test_claims_that_a_merge_has_run_together_are_still_two(shop):
    before = shop.claims()
    shop.replace(ARTICLE, f"{shop.mark(THIRTY)}\n\n", f"{shop.mark(THIRTY)}\n")
    shop.write(ARTICLE, wrapped(shop.text()))
    assert shop.claims() == before and all(one.own for one in shop.wiki.article(ARTICLE).blocks)
    shop.add(TERMS, RETURNS.replace("30", "60"))
    assert "30 days" not in shop.text() and shop.lint() == []


def test_a_footnote_that_has_lost_its_quotation_is_reported(shop):
    mark = shop.mark(THIRTY)
    [line] = [one for one in shop.text().split("\n") if one.startswith(f"{mark}:")]
    shop.replace(ARTICLE, line, line.partition('"')[0])
    assert any("has lost its quotation" in one.message for one in shop.lint())


def test_what_a_clone_wrote_in_an_article_that_moved_here_stays_the_editors(shop, tmp_path):
    other = clone(shop, tmp_path / "other")
    other.add("raw/shop/cards.md", f"# Returns\n\n{CARDS}\n")
    shop.move(ARTICLE, moved := "wiki/help/Returns.md")
    shop.compile()
    shop.wiki.flush()
    for path in pull(shop, other):
        keep_both(shop, path)
    shop.delete("raw/shop/cards.md")
    shop.compile()
    assert shop.claims(moved)[CARDS] == "outdated"
    assert all(one.own for one in shop.wiki.article(moved).blocks)


def test_a_deleted_claim_that_comes_back_while_the_daemon_is_off_is_back(shop):
    before = shop.text()
    shop.cut(THIRTY)
    shop.compile()
    shop.wiki.flush()
    shop.write(ARTICLE, before)
    shop.restart()
    shop.compile()
    shop.wiki.flush()
    assert THIRTY in shop.claims() and shop.curator.decisions() == []


def test_the_wrapped_rest_of_a_persons_header_is_no_claim(shop):
    before = shop.claims()
    shop.replace(ARTICLE, "\n> Updated:", ";\n[mine](../../raw/shop/terms.md)\n> Updated:")
    assert shop.claims() == before


def test_an_outdated_copy_elsewhere_makes_no_move_of_a_deletion(shop):
    shop.add(TEA, f"{STORING}\n{THIRTY}\n")
    shop.add(TEA, STORING)
    (line,) = (one for one in shop.text(STORED).splitlines() if one.startswith("Customers"))
    shop.replace(STORED, line, f"*{line.replace('[^', '*[^')}")
    assert shop.claims(STORED)[THIRTY] == "outdated"
    shop.cut(THIRTY)
    assert [one.kind for one in shop.wiki.rulings.decisions] == ["leave_out"]
