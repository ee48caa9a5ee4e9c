import random
from pathlib import Path

import duckdb
import numpy as np
import pytest

from rawikid.models.values import Windows, unit
from rawikid.projection.keywords import lookup, postings
from rawikid.projection.vectors.files import VectorStore
from rawikid.projection.vectors.nearest import nearest, similarity
from tests.projection.harness import Harness, WordVectors

FILES = {"a.md": "red apples and pears", "b.md": "green apples", "c.txt": "plums and pears"}


def test_a_restart_a_rename_and_a_rebuild_embed_nothing_again(harness):
    models = WordVectors()
    harness.write(FILES)
    harness.embed(models)
    assert len(models.embedded) == 3
    harness.reopen()
    harness.write({"a.md": None})
    harness.embed(models)
    harness.write({"moved/z.md": FILES["a.md"]})
    harness.projection.reset()
    harness.learn()
    harness.embed(models)
    assert len(models.embedded) == 3
    assert harness.paths("red apples", models, mode="semantic")[0] == "raw/moved/z.md"


def test_vectors_of_two_models_never_mix(harness):
    old, new = WordVectors("old"), WordVectors("new")
    harness.write(FILES)
    harness.embed(old)
    result = harness.search("plums", new, mode="semantic", min_score=0)
    assert result.hits == []
    assert "3 passages have no vector yet" in result.degraded[0]
    harness.embed(new)
    assert harness.paths("plums", new, mode="semantic")[0] == "raw/c.txt"


def test_editing_one_file_100_times_does_not_keep_growing_the_projection(harness):
    models, sizes = WordVectors(), []
    for edit in range(100):
        harness.write({"a.md": " ".join(f"w{edit}x{n}" for n in range(300))})
        harness.embed(models)
        if edit % 10 == 9:
            sizes.append(harness.disk_use())
    assert max(sizes[5:]) < 1.5 * max(sizes[:5])


def test_a_damaged_vector_file_is_computed_again(harness):
    models = WordVectors()
    harness.write(FILES)
    harness.embed(models)
    before = harness.search("pears", models)
    (file,) = harness.index.rglob("*.parquet")
    file.write_bytes(file.read_bytes()[:100])
    assert harness.paths("plums", models) == ["raw/c.txt"]
    harness.embed(models)
    assert harness.search("pears", models) == before


def test_a_substring_scan_answers_while_lost_postings_are_rebuilt(harness, monkeypatch):
    harness.write({f"{n}.txt": f"filler {n}" for n in range(400)} | {"law.md": "签订合同之前"})
    for file in (harness.index / "postings").iterdir():
        file.unlink()
    monkeypatch.setattr("rawikid.projection.stores.Stores._repair_in_background", lambda _: None)
    harness.reopen()
    result = harness.search("合同", mode="keyword")
    assert [hit.path for hit in result.hits] == ["raw/law.md"]
    assert "slower scan" in result.degraded[0]


@pytest.mark.parametrize("seed", range(3))
def test_any_history_of_edits_searches_like_a_fresh_build(harness, tmp_path, seed):
    chance, models = random.Random(seed), WordVectors()
    words = [f"word{letter}" for letter in "abcdefghijkl"] + ["合同", "违约"]

    def text():
        return " ".join(chance.choices(words, k=chance.randint(1, 300)))

    for _ in range(8):
        harness.write(
            {f"{chance.randrange(90)}.md": chance.choice([None, text(), text()]) for _ in range(30)}
        )
        harness.embed(models)
    fresh = Harness(harness.root, tmp_path / "fresh")
    fresh.learn()
    fresh.embed(models)
    for _ in range(10):
        query = " ".join(chance.sample(words, 2))
        hits = harness.search(query, models, top_k=30, min_score=0).hits
        assert len(hits) == 30
        assert hits == fresh.search(query, models, top_k=30, min_score=0).hits
    fresh.close()


def test_groups_learned_side_by_side_search_like_one(harness, tmp_path, monkeypatch):
    harness.write({"old.md": "plums"})
    monkeypatch.setattr("rawikid.projection.projection._GROUP_FILES", 4)
    files = {f"{n}.md": f"plums {'and pears ' * n}" for n in range(22)}
    assert sorted(harness.write(files | {"old.md": None}).values()) == ["added"] * 22 + ["removed"]
    monkeypatch.undo()
    fresh = Harness(harness.root, tmp_path / "fresh")
    fresh.learn()
    assert harness.projection.totals() == fresh.projection.totals()
    asked = {"query": "plums", "top_k": 30, "min_score": 0}
    assert harness.search(**asked).hits == fresh.search(**asked).hits
    fresh.close()


def test_an_export_is_plain_parquet(harness, tmp_path):
    models = WordVectors()
    harness.write(FILES)
    harness.embed(models)
    chunks, vectors = harness.projection.export(tmp_path / "out", models).files
    assert [Path(each).stat().st_mode & 0o77 for each in (chunks, vectors)] == [0, 0]
    joined = duckdb.execute(
        "SELECT path, text, len(vector) FROM read_parquet(?) JOIN read_parquet(?) USING (digest)",
        [chunks, vectors],
    )
    assert sorted(joined.fetchall()) == [(f"raw/{name}", text, 96) for name, text in FILES.items()]


def test_the_scan_by_signs_finds_what_the_exact_one_does(tmp_path):
    chance = np.random.default_rng(0)
    topics = chance.normal(size=(200, 384))
    vectors = unit(topics[chance.integers(200, size=20_050)] + chance.normal(size=(20_050, 384)))
    store, centre, digests = VectorStore(tmp_path), np.zeros(384, np.float32), np.arange(20_000)
    store.add({n: Windows(vectors[n : n + 1], [(0, 1)]) for n in digests.tolist()}, centre)
    shared = 0
    for query in vectors[20_000:]:
        exact = np.argsort(-similarity(store.segments(), query, digests).cosine)[:10]
        shared += len(set(exact) & set(nearest(store.segments(), query, centre, digests, 10)))
    assert shared / 500 >= 0.98


def test_the_scan_depends_on_neither_the_files_nor_the_vectors_that_are_out_of_reach(
    tmp_path, monkeypatch
):
    monkeypatch.setattr("rawikid.projection.vectors.files._LARGEST_MERGE", 400)
    vectors = unit(np.random.default_rng(0).normal(size=(24_010, 100)).astype(np.float32))
    windows = {n: Windows(vectors[2 * n : 2 * n + 2], [(0, 1), (1, 2)]) for n in range(12_000)}
    centre, allowed = np.zeros(100, np.float32), np.arange(0, 12_000, 3)
    one, many = VectorStore(tmp_path / "one"), VectorStore(tmp_path / "many")
    one.add({n: windows[n] for n in allowed.tolist()}, centre)
    for part in range(20):
        many.add({n: windows[n] for n in range(part, 12_000, 20)}, centre)
    assert len(many.segments()) == 20
    for query in vectors[24_000:]:
        found = [nearest(store.segments(), query, centre, allowed, 10) for store in (one, many)]
        assert found[0].tolist() == found[1].tolist() and len(found[0]) == 10
        spans = similarity(many.segments(), query, allowed).spans[:, 0]
        assert (spans == (vectors[:24_000] @ query).reshape(-1, 2)[::3].argmax(1)).mean() > 0.999


def test_postings_that_are_mapped_anew_answer_alike_between_edits(harness, monkeypatch):
    monkeypatch.setattr(lookup, "_LARGE", 0)
    monkeypatch.setattr(lookup, "_MOST_READ", 0)
    for number in range(1, 4):
        harness.write({f"{number}.md": "A quokka."})
        first = harness.projection.read(lambda view: view.lookup)
        assert len(harness.paths("quokka")) == len(harness.paths("quokka")) == number
        assert harness.projection.read(lambda view: view.lookup) is not first


@pytest.mark.parametrize(("deaths", "rebuilt"), [(1, False), (2, True)])
def test_a_writer_that_dies_once_costs_no_rebuild(harness, monkeypatch, deaths, rebuilt):
    """As it does on a disk that has room again by the time its death is seen."""
    harness.write({"a.md": "A quokka."})
    witness = harness.index / "postings/witness"
    witness.touch()
    write, left = postings._write, iter(range(deaths))

    def dying(*arguments):
        if next(left, None) is not None:
            raise ValueError("An error occurred in a thread: 'An index writer was killed..'")
        write(*arguments)

    monkeypatch.setattr(postings, "_write", dying)
    harness.write({"b.md": "A wombat."})
    assert (harness.paths("quokka"), harness.paths("wombat")) == (["raw/a.md"], ["raw/b.md"])
    assert witness.exists() != rebuilt
