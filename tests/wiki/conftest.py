import pytest

from tests.wiki.harness import RETURNS, Harness


@pytest.fixture
def harness(tmp_path):
    return Harness(tmp_path)


@pytest.fixture
def shop(harness):
    """A wiki with one article, on returns."""
    harness.add("raw/shop/terms.md", RETURNS)
    return harness
