"""What the wiki may not do while it holds its lock, and what it logs when it is cut short."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from rawikid.wiki.errors import Interrupted
from tests.wiki.harness import ARTICLE, RETURNS, THIRTY, Harness


def test_no_source_is_read_under_the_lock_that_a_scan_needs(shop):
    shop.add("raw/shop/faq.md", f"# Returns\n\n{THIRTY}\n\nA gift can be returned as well.\n")
    read, paths = shop.read, []

    def read_beside_a_scan(path):
        paths.append(path)
        pool.submit(shop.wiki.list_articles).result(timeout=30)
        return read(path)

    with ThreadPoolExecutor() as pool:
        shop.read = read_beside_a_scan
        shop.restart()
        shop.write("raw/shop/terms.md", "\n\n" + RETURNS.replace(THIRTY, ""))
        shop.compile()
        shop.write("raw/shop/faq.md", f"\n\n# Returns\n\n{THIRTY}\n")
        assert ("moved", True) in shop.rules(fix=True)
    assert {"raw/shop/faq.md", "raw/shop/terms.md"} <= set(paths)


def test_an_interrupted_lint_logs_no_result(shop):
    with pytest.raises(Interrupted):
        shop.lint(stop=lambda: True)
    assert "lint" not in shop.text("wiki/log.md")


def test_a_fix_that_cannot_be_made_says_why(tmp_path):
    harness = Harness(tmp_path, keep_off_seconds=600)
    harness.add("raw/shop/terms.md", RETURNS)
    harness.write("raw/shop/terms.md", "\n" + RETURNS)
    harness.write(ARTICLE, harness.text() + "\nMy note.\n")
    moved = [one for one in harness.lint(fix=True, background=True) if one.rule == "moved"]
    assert moved and all("A person has just saved" in one.message for one in moved)
