from contextlib import closing

import pytest

from tests.wiki.harness import RETURNS, Harness, open_models


@pytest.fixture(scope="module")
def checking():
    """Models of which only the checker is on."""
    with closing(open_models(embedder=False, checker=True)) as models:
        models.entail([("It is loaded.", "It is loaded.")])
        yield models


@pytest.fixture(scope="module")
def reranking():
    with closing(open_models(embedder=False, reranker=True)) as models:
        yield models


@pytest.fixture
def harness(tmp_path):
    return Harness(tmp_path)


@pytest.fixture
def shop(harness):
    """A wiki with one article, on returns."""
    harness.add("raw/shop/terms.md", RETURNS)
    return harness
