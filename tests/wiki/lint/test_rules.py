"""Each rule of lint, and what --fix and --prune do about it."""

import pytest

from tests.wiki.harness import ARTICLE, FOURTEEN, RETURNS, STORING, THIRTY

TERMS = "raw/shop/terms.md"
TEA = "wiki/tea/Storing tea.md"


@pytest.fixture
def linked(shop):
    shop.add("raw/tea/storing.md", STORING)
    with shop.wiki.editing("edit", "link") as editor:
        editor.link(ARTICLE, TEA)
    return shop


def line_of(shop, finding):
    return shop.text(finding.path).split("\n")[finding.line - 1]


def test_a_fresh_wiki_is_clean_and_a_run_changes_only_the_log(shop):
    shop.add("raw/tea/storing.md", STORING)
    before = shop.snapshot()
    assert shop.check_all() == [] and shop.snapshot() == before
    assert shop.lint(fix=True, prune=True) == []
    after = shop.snapshot()
    added = after.pop("wiki/log.md").removeprefix(before.pop("wiki/log.md")).decode()
    assert after == before and added.strip().endswith("] lint | 0 found, 0 fixed")


def test_a_quotation_that_left_its_source_is_found_at_its_footnote(shop):
    shop.write(TERMS, RETURNS.replace("30", "60"))
    (finding,) = shop.lint(fix=True)
    assert (finding.rule, finding.path, finding.fixed) == ("quotation", ARTICLE, False)
    assert line_of(shop, finding).startswith(f"{shop.mark(THIRTY)}:")


def test_moved_lines_are_mended_only_with_fix(shop):
    shop.write(TERMS, RETURNS.replace("## Refunds", "\n\n## Refunds"))
    assert shop.rules() == [("moved", False)]
    assert shop.rules(fix=True) == [("moved", True)]
    assert "terms.md, line 13](../../raw/shop/terms.md#L13)" in shop.text()
    assert shop.lint() == [] and not shop.wiki.article(ARTICLE).claims[2].by_person


def test_a_quotation_is_found_again_in_other_typography(shop):
    shop.write(TERMS, RETURNS.replace("within 30 days", "within **30 Days**"))
    assert shop.rules(fix=True) == [("quotation", True)]
    assert "30 Days" in shop.text() and shop.lint() == []


def test_a_missing_source_is_reported_and_cited_again_where_it_went(shop):
    shop.delete(TERMS)
    assert shop.rules(fix=True) == [("missing_source", False)] * 3
    shop.write("raw/legal/terms.md", "\n" + RETURNS)
    assert shop.rules(fix=True) == [("missing_source", True)] * 3 + [("uncompiled", False)]
    assert "raw/shop" not in shop.text() and "raw/legal/terms.md#L8" in shop.text()


def test_an_outdated_claim_stands_again_if_another_source_holds_its_quotation(shop):
    shop.add(TERMS, RETURNS.replace(THIRTY, ""))
    shop.write("raw/shop/limits.md", THIRTY)
    assert shop.rules(fix=True, prune=True) == [("outdated", True), ("uncompiled", False)]
    assert shop.claims()[THIRTY] == "current"


@pytest.mark.parametrize(
    ("typed", "rule"),
    [
        ("The shop has never refused a return.", "uncited"),
        ("The shop has never refused a return.[^9]", "uncited"),
        ("Customers really have 45 days.[^2]", "number"),
        ("- [Shipping](Shipping.md)", "broken_link"),
        ("- [[Shipping]]", "broken_link"),
        ("- [Limit](#no-such-heading)", "broken_link"),
        ("- [Terms](../../raw/shop/old.md)", "missing_source"),
        ("- [Limit](#time-limit)", None),
        ("- [Site](https://example.org/x.md)", None),
        ("`[[Shipping]]`", None),
        ("The [terms](../../raw/shop/terms.md) say so in their own words.", None),
    ],
)
def test_a_fault_in_a_persons_text_is_reported_and_left(shop, typed, rule):
    typed = typed.replace("[^2]", shop.mark(THIRTY))
    shop.replace(ARTICLE, "## Refunds\n", f"## Refunds\n\n{typed}\n")
    before = shop.text()
    found = [(one.rule, line_of(shop, one), one.fixed) for one in shop.lint(fix=True, prune=True)]
    assert found == ([(rule, typed, False)] if rule else [])
    assert shop.text() == before


def test_a_persons_link_with_one_target_is_offered_as_a_replacement(linked):
    unsaved = f"{linked.text()}\n- See [tea](storing-tea.md).\n"
    (finding,) = linked.wiki.check(linked.hashes(), ARTICLE, unsaved)
    assert (finding.rule, finding.fix) == ("broken_link", "")
    assert finding.replacement.text == "- See [tea](../tea/Storing%20tea.md)."
    assert finding.replacement.line == unsaved.count("\n")


def test_the_editors_link_with_one_target_is_mended(linked):
    linked.delete(TEA)
    linked.write("wiki/notes/storing-tea.md", "# On tins\n")
    assert ("broken_link", True) in linked.rules(fix=True)
    assert "(../notes/storing-tea.md)" in linked.text()


def test_links_and_rows_of_a_deleted_article_are_removed(linked):
    linked.delete(TEA)
    assert linked.rules(fix=True) == [("broken_link", True), ("index_dead", True)]
    assert "See also" not in linked.text() and "Storing" not in linked.text("wiki/index.md")


def test_a_persons_article_is_adopted_into_the_index(shop):
    shop.write("wiki/mine/Ideas.md", mine := "# Ideas\n\nWe might offer a gift wrap in winter.\n")
    assert {rule for rule, _ in shop.rules()} == {"index_missing", "orphan", "uncited"}
    assert ("index_missing", True) in shop.rules(fix=True)
    assert "[Ideas](mine/Ideas.md)" in shop.text("wiki/index.md")
    assert shop.text("wiki/mine/Ideas.md") == mine


def test_a_copy_of_an_article_is_a_duplicate(shop):
    shop.write("wiki/shop/Sending back.md", shop.text().replace("# Returns", "# Sending back"))
    (finding,) = (one for one in shop.lint() if one.rule == "duplicate")
    assert finding.path == "wiki/shop/Sending back.md" and ARTICLE in finding.message


def test_an_open_dispute_and_an_uncompiled_source_are_reported(shop):
    shop.add("raw/shop/faq.md", f"# Returns\n\n{FOURTEEN}\n")
    shop.write("raw/new.md", STORING)
    dispute, uncompiled = shop.lint(fix=True)
    assert dispute.rule == "dispute" and line_of(shop, dispute).startswith(THIRTY)
    assert (uncompiled.rule, uncompiled.path) == ("uncompiled", "raw/new.md")


def test_an_article_that_is_not_text_is_named(shop):
    (shop.root / "wiki/shop/Binary.md").write_bytes(bytes(range(256)) * 4)
    assert ("unreadable", False) in shop.rules()


def test_prune_removes_outdated_claims_and_the_articles_that_they_leave_empty(linked):
    linked.add(TERMS, RETURNS.replace(THIRTY, ""))
    linked.delete("raw/tea/storing.md")
    linked.compile()
    assert linked.rules(fix=True) == [("outdated", False)] * 3
    assert sorted(linked.rules(prune=True)) == [("empty", True)] + [("outdated", True)] * 3
    assert linked.articles() == [ARTICLE]
    assert "30 days" not in linked.text() and "Storing" not in linked.text()
    assert f"- Was: {THIRTY}" in linked.text("wiki/log.md") and linked.lint() == []
    assert linked.add("raw/tea/storing.md", STORING) == ["new"]


def test_prune_leaves_what_a_person_touched(shop):
    shop.replace(ARTICLE, THIRTY, "You get 30 days.")
    shop.delete(TERMS)
    shop.compile()
    assert sorted(shop.rules(prune=True)) == [("outdated", False)] + [("outdated", True)] * 2
    assert shop.claims() == {"You get 30 days.": "outdated"}
