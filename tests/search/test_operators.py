import pytest

from rawiki.errors import InvalidRequest, NotFound
from rawiki.web.operators import SearchBox, read_box
from tests.projection.harness import Harness, WordVectors

FILES = {
    "2024-05-01.md": "Planted the apple tree by the wall. #garden/fruit",
    "2024-06-01.md": "The tree gave no apple, but had aphids. #garden #pests\n\n`#code` and #12",
    "2023-01-01.md": "Ladybirds eat aphids on any tree in the orchard. #gardening",
    "tar.md": "Unpack with tar -xzf archive.\n\n```\n#garden\n```",
}


@pytest.fixture(scope="module")
def notes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notes")
    made = Harness(folder / "kb", folder / "index")
    made.write(FILES)
    made.embed(WordVectors())
    yield made
    made.close()


@pytest.mark.parametrize("mode", ["keyword", "semantic", "hybrid"])
def test_a_required_phrase_and_an_excluded_word(notes, mode):
    def found(**options):
        return set(notes.paths("apple", WordVectors(), mode=mode, min_score=0, **options))

    assert found(phrases=["apple tree"]) == {"raw/2024-05-01.md"}
    assert found(phrases=["tree", "apples"], exclude=["by the wall"]) == {"raw/2024-06-01.md"}
    assert found(phrases=["pear tree"]) == set()


def test_released_queries_keep_their_meaning(notes):
    assert notes.paths("tar -xzf") == ["raw/tar.md"]
    with pytest.raises(InvalidRequest, match="no word"):
        notes.search("tar", exclude=["--"])


def test_filters_alone_list_the_newest_first_by_inline_and_nested_tags(notes):
    hits = notes.search("", tags=["garden"]).hits
    assert [(hit.date, hit.tags) for hit in hits] == [
        ("2024-06-01", ["garden", "pests"]),
        ("2024-05-01", ["garden/fruit"]),
    ]
    assert notes.paths("", tags=["#Garden/Fruit"]) == ["raw/2024-05-01.md"]
    assert notes.paths("", until="2023-12-31") == ["raw/2023-01-01.md"]
    assert notes.paths("", phrases=["eat aphids"]) == ["raw/2023-01-01.md"]


def test_related_files_leave_out_the_file_itself(notes):
    assert notes.paths("", related="raw/2023-01-01.md")[0] == "raw/2024-06-01.md"
    assert "raw/2023-01-01.md" not in notes.paths("", related="raw/2023-01-01.md", min_score=0)
    with pytest.raises(NotFound):
        notes.search("", related="raw/none.md")


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ('tea "cold brew" -milk', SearchBox("tea cold brew", ["cold brew"], ["milk"])),
        (
            'tag:a/b path:"my notes" -"iced tea"',
            SearchBox("", [], ["iced tea"], ["a/b"], ["my notes"]),
        ),
        ("“违约责任”", SearchBox("违约责任", ["违约责任"])),
        ('git --force -18 well-known "open', SearchBox('git --force -18 well-known "open')),
    ],
)
def test_the_pages_box_reads_operators(typed, read):
    assert read_box(typed) == read
