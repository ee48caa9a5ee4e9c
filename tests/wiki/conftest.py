import pytest

from tests.wiki.shelf import RETURNS, Shelf


@pytest.fixture
def shelf(tmp_path):
    return Shelf(tmp_path)


@pytest.fixture
def shop(shelf):
    """A wiki with one article, on returns."""
    shelf.add("raw/shop/terms.md", RETURNS)
    return shelf
