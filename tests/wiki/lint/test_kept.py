"""The findings that the page lists are lint's, and cost only what has changed."""

import pytest

from rawikid.wiki.lint.kept import KeptFindings
from tests.wiki.harness import ARTICLE, RETURNS, STORING

TEA, STORED, MINE = "raw/tea/storing.md", "wiki/tea/Storing tea.md", "wiki/my/Notes.md"


@pytest.fixture
def shop(shop):
    shop.add(TEA, STORING)
    shop.write(MINE, "# Notes\n\n- [[Returns#Refunds]]\n- [[Storing tea]]\n- [[Caddy]]\n")
    shop.check_all()
    return shop


@pytest.mark.parametrize(
    "change",
    [
        lambda shop: shop.write(TEA, STORING.replace("glass jar", "paper bag")),
        lambda shop: shop.delete(STORED),
        lambda shop: shop.replace(ARTICLE, "## Refunds", "## Money"),
        lambda shop: shop.write("wiki/my/Caddy.md", "# Caddy\n"),
        lambda shop: shop.write("wiki/a/Returns.md", shop.text()),
        lambda shop: shop.write("wiki/index.md", "# Index\n"),
        lambda shop: shop.write("raw/new.md", RETURNS),
    ],
)
@pytest.mark.parametrize("first_look", [False, True])
def test_each_kind_of_change_shows(shop, change, first_look):
    before = shop.check_all()
    change(shop)
    if first_look:
        shop.wiki._findings = KeptFindings()
    assert before != shop.check_all() == shop.lint()


def test_a_first_look_reads_no_source_of_what_the_editor_has_checked(shop, monkeypatch):
    shop.wiki._findings = KeptFindings()
    shop.replace(STORED, "# Storing tea", "# Storing tea\n\nMine.")
    read, reader = set(), shop.wiki._read
    monkeypatch.setattr(shop.wiki, "_read", lambda path: read.add(path) or reader(path))
    found = shop.check_all()
    assert read == {TEA}
    assert found == shop.lint()


def test_only_the_sources_of_a_changed_article_are_read(shop, monkeypatch):
    read, reader = set(), shop.wiki._read
    monkeypatch.setattr(shop.wiki, "_read", lambda path: read.add(path) or reader(path))
    shop.replace(STORED, "# Storing tea", "# Storing tea\n\nMine.")
    shop.check_all()
    assert read == {TEA}
    files = [object()]
    assert shop.wiki.check_all(shop.hashes, files) == shop.wiki.check_all(pytest.fail, files)
