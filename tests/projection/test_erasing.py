"""After `erase`, no file of the projection holds anything of what has left it."""

import duckdb
import numpy as np
import pytest
import tantivy

from rawiki.errors import Unavailable
from rawikid.projection.keywords.postings import SCHEMA
from rawikid.text.tokens import spell, tokenize
from tests.projection.harness import WordVectors

SECRETS = ["zanzibarite", "quokkaphile", "marzipanic", "xylocarpous"]
KEPT = {f"{n}.md": f"Plain note {n} on apples. " * 30 for n in range(200)}
LEAVING = {
    "diary.md": "My zanzibarite diary. " * 200,
    "page.html": "<html><body><p>A quokkaphile page, whose text is kept.</p></body></html>",
    "edited.md": "The marzipanic first draft.",
    "wiki/t/a.md": "# Article\n\nA xylocarpous claim.",
}
LEFT = dict.fromkeys(LEAVING) | {"edited.md": "The second draft.", "wiki/t/a.md": "# Article"}


def held(folder, digests):
    """The secrets and digests in the files' bytes, in the postings' terms and in their store."""
    data = b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())
    searcher = tantivy.Index(SCHEMA, str(folder / "postings")).searcher()
    # The store is compressed, and deleted passages stay in it until their segment is merged.
    for segment in range(searcher.num_segments):
        for number in range(searcher.doc_freq("area", "raw") + searcher.doc_freq("area", "wiki")):
            try:
                data += searcher.doc(tantivy.DocAddress(segment, number))["passage"][0]
            except ValueError:
                break
    return {
        *(word for word in SECRETS if word.encode() in data),
        *(w for w in SECRETS if searcher.doc_freq("terms", spell(tokenize(w).terms).strip())),
        *(digest for digest in digests if np.int64(digest).tobytes() in data),
    }


@pytest.fixture
def digests(harness):
    harness.write(KEPT | LEAVING)
    harness.embed(WordVectors("another"))
    harness.embed(WordVectors())
    before = set(harness.projection.read(lambda view: view.digests.tolist()))
    harness.write(LEFT)
    return before - set(harness.projection.read(lambda view: view.digests.tolist()))


@pytest.mark.parametrize("restarted", [False, True])
def test_nothing_remains_of_deleted_and_edited_files(harness, digests, restarted):
    if restarted:
        harness.reopen()
        (harness.index / "catalog.duckdb.tmp").mkdir()
        vectors = next((harness.index / "vectors").iterdir())
        for left in (
            "catalog.draft",
            "catalog.duckdb.tmp/a",
            "postings/a.store",
            vectors / "draft",
        ):
            (harness.index / left).write_text("What a kill left of zanzibarite.")
    assert held(harness.index, digests) == {*SECRETS, *digests}
    harness.projection.erase()
    assert held(harness.index, digests) == set()

    models = WordVectors()
    harness.embed(models)
    assert len(models.embedded) == 2
    assert harness.paths("second draft", models)[0] == "raw/edited.md"


def test_a_disk_that_refuses_is_named(harness, digests, monkeypatch):
    def full(**_):
        raise duckdb.IOException("No space left on device")

    monkeypatch.setattr(duckdb, "connect", full)
    with pytest.raises(Unavailable, match="may still hold the words") as caught:
        harness.projection.erase()
    assert str(harness.index) in caught.value.message
