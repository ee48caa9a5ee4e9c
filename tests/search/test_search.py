import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rawiki.protocol.search import Search
from rawikid.search.engine import search
from tests.projection.harness import Harness, NoModels, WordVectors

FILES = {
    "contract.md": "双方在签订合同之前应当核实身份。",
    "apart.md": "他们合作多年，同事关系融洽。这种做法很常见。",
    "code.md": "The loader lives in src/lib/i18n.ts, as DEC-0054 decided.",
    "near.md": "DEC 0055 moved i18n from lib to src, and 0054 ts files with it. i18n lib src.",
    "2024-01-05.md": "Minutes of the meeting.",
    "front.md": "---\ntitle: KB: Something\n---\nAxolotls regrow limbs.",
    "forms.txt": "Crème brûlée, ﬁne ﬂour, ＦＵＬＬ width. " * 12 + "Then the marmalade sets.",
    "scripts.txt": "カレーを食べた。\n김치를 먹었다.\nМы читали книги.\nShe was running.",
    "traditional.md": "這是關於軟體與電腦的說明。",
    "my file.md": "twin",
    "my-file.md": "twin",
}


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    made = Harness(folder / "kb", folder / "index")
    made.write(FILES)
    yield made
    made.close()


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("合同", ["contract.md"]),
        ("民法", []),
        ("sourdough starter", []),
        ("2024-01-05", ["2024-01-05.md"]),
        ("axolotl", ["front.md"]),
        ("creme brulee", ["forms.txt"]),
        ("fine flour full", ["forms.txt"]),
        ("カレー", ["scripts.txt"]),
        ("김치", ["scripts.txt"]),
        ("книга", ["scripts.txt"]),
        ("runs", ["scripts.txt"]),
        ("电脑", ["traditional.md"]),
        ("簽訂", ["contract.md"]),
        ("twin", ["my file.md", "my-file.md"]),
    ],
)
def test_words_of_any_script_find_their_files_and_no_others(library, query, names):
    assert library.paths(query) == [f"raw/{name}" for name in names]


@pytest.mark.parametrize("query", ["src/lib/i18n.ts", "DEC-0054"])
def test_the_exact_form_ranks_first(library, query):
    assert library.paths(query)[0] == "raw/code.md"


def test_no_hit_says_that_the_evidence_is_insufficient(library):
    assert "insufficient" in library.search("sourdough").message


def test_a_snippet_is_verbatim_and_marks_the_match_after_folded_forms(library):
    (hit,) = library.search("marmalade").hits
    assert FILES["forms.txt"][hit.offset :].startswith(hit.snippet)
    assert [hit.snippet[start:end] for start, end in hit.highlights] == ["marmalade"]


@given(st.lists(st.sampled_from([*"\"'()[]*:^~-+\\/ %_", "AND", "合同", "lib", "ﬁne"]) | st.text()))
def test_no_character_of_a_query_is_syntax(library, pieces):
    hits = library.search("marmalade " + "".join(pieces), min_score=0, top_k=50).hits
    assert "raw/forms.txt" in [hit.path for hit in hits]
    for hit in hits:
        assert len(hit.snippet) <= 220
        assert FILES[hit.path.removeprefix("raw/")][hit.offset :].startswith(hit.snippet)


def test_a_snippet_prefers_prose_to_front_matter_and_headings(harness):
    models, prose = WordVectors(), "They let the locks hold the door."
    harness.write({"a.md": f"---\ntitle: Locks\naliases: [bolts]\n---\n\n# Doors\n\n{prose}\n"})
    harness.embed(models)
    assert harness.search("locks").hits[0].snippet == prose
    assert "aliases: [bolts]" in harness.search("bolts").hits[0].snippet
    assert harness.search("unheard", models, min_score=0).hits[0].snippet == prose


def test_a_long_query_keeps_its_most_telling_terms(library):
    query = " ".join(f"unheard{n}" for n in range(500)) + " axolotls"
    assert library.paths(query, min_score=0)[0] == "raw/front.md"


def test_the_parts_of_a_score_add_up_to_it(library):
    (hit,) = library.search("marmalade", explain=True).hits
    assert hit.explain["bm25"] > 0
    assert 1 / (1 + 2.71828 ** -sum(hit.explain.values())) == pytest.approx(hit.score, abs=1e-3)


def test_filters_apply_before_the_cut(harness):
    models = WordVectors()
    crowd = {f"crowd/{n}.md": f"apples apples {n}" for n in range(400)}
    note = "---\ntags: [Fruit]\ndate: 2020-02-02\n---\nOne of many long notes that name apples."
    harness.write(crowd | {"few [1]/note.md": note, "old.txt": "Long ago we had apples and more."})
    os.utime(harness.root / "raw/old.txt", (10**9, 10**9))
    harness.learn()
    harness.embed(models)
    for mode in ("keyword", "semantic", "hybrid"):
        for narrowed, name in [
            ({"paths": ["few [1]"]}, "few [1]/note.md"),
            ({"paths": ["raw/*.txt"]}, "old.txt"),
            ({"tags": ["#fruit"]}, "few [1]/note.md"),
            ({"since": "2020-02-02", "until": "2020-02-02"}, "few [1]/note.md"),
            ({"until": "2010-01-01"}, "old.txt"),
        ]:
            found = harness.paths("apples", models, mode=mode, min_score=0, **narrowed)
            assert found == [f"raw/{name}"]


def test_a_small_base_is_heard_beside_a_large_one(harness, library):
    harness.write({f"{n}.md": f"Note {n} is on limbs of trees." for n in range(4000)})
    result = search(Search("axolotl limbs"), [harness.target, library.target], NoModels())
    assert result.hits[0].path == "raw/front.md"


def test_articles_are_marked_and_never_crowd_out_their_source(harness):
    source = "A long account of the harbour. " * 20 + "The lighthouse is white."
    article = (
        "# Lighthouse {n}\n\nThe lighthouse {n} is white.[^1]\n\n"
        "The keeper was a zebra.[^1]\n\n> **Status: Outdated** (2026-01-01)\n\n"
        '[^1]: [a.md, line 1](../../raw/a.md#L1): "footnoted"\n'
    )
    harness.write({"a.md": source} | {f"wiki/t/{n}.md": article.format(n=n) for n in range(9)})
    hits = harness.search("white lighthouse", top_k=3).hits
    assert sorted(hit.kind for hit in hits) == ["article", "article", "source"]
    assert harness.paths("lighthouse", only="raw") == ["raw/a.md"]
    assert harness.paths("zebra") == harness.paths("footnoted") == []
