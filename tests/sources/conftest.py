import pytest

from rawikid.bases.layout import Layout
from tests.sources.site import serving


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")
    with serving() as site:
        yield site


@pytest.fixture
def layout(tmp_path):
    (tmp_path / "base/raw").mkdir(parents=True)
    return Layout((tmp_path / "base").resolve())
