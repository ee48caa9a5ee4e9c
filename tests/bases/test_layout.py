import pytest

from rawiki.errors import Forbidden
from rawikid.bases.layout import Layout


@pytest.fixture(params=["plain", "linked"])
def layout(request, tmp_path):
    """`wiki/` itself may be a link, say into a vault."""
    root = tmp_path.resolve() / "kb"
    (root / "raw").mkdir(parents=True)
    if request.param == "linked":
        (tmp_path / "vault").mkdir()
        (root / "wiki").symlink_to(tmp_path / "vault")
    (root / "wiki/tea").mkdir(parents=True)
    return Layout(root)


@pytest.mark.parametrize(
    ("link", "path"),
    [
        ("wiki/a.md", "wiki/a.md"),
        ("wiki/tea/a.md", "wiki/tea/a.md"),
        ("wiki/door", "wiki/door/new/a.md"),
        ("wiki/tea/door", "wiki/tea/door/a.md"),
    ],
)
def test_a_link_in_the_wiki_is_followed_only_while_it_stays_there(layout, link, path):
    (layout.root / link).symlink_to(layout.raw)
    with pytest.raises(Forbidden):
        layout.resolve(path)
    (layout.root / link).unlink()
    assert layout.resolve(path) == layout.root / path
    (layout.root / link).symlink_to(layout.wiki / "tea/other")
    assert layout.resolve(path) == layout.root / path
