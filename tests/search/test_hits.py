"""Hits as a reader wants them."""

import base64
import os
import random
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

HELP = Path("examples/teashop/raw/shop/returns-help.md").read_text()
ROWS = [(f"KV-{1000 + n}", str(100 + 7 * n), str(20 + 3 * n)) for n in range(150)]


def marked(hit):
    return [hit.excerpt[start:end] for start, end in hit.excerpt_highlights]


def test_the_heading_is_that_of_the_match(harness):
    harness.write({"help.md": HELP})
    (hit,) = harness.search("refund deadline", min_score=0).hits
    assert hit.heading == "Returns and refunds > Refunds"
    assert hit.snippet.startswith("A refund is paid") and "\n" not in hit.excerpt
    (hit,) = harness.search("time limit").hits
    assert (hit.heading, hit.line) == ("Returns and refunds > Time limit", 13)


def test_a_row_comes_with_the_names_of_its_columns_however_far_down(harness):
    table = [("Part", "Weight g", "Price EUR"), *ROWS]
    lines = [f"| {' | '.join(row)} |" for row in [table[0], ("---",) * 3, *ROWS]]
    harness.write(
        {
            "a.md": "# Valves\n\n" + "\n".join(lines),
            "b.csv": "\n".join(map(",".join, table)),
            "c.txt": "\n".join("".join(f"{cell:>12}" for cell in row) for row in table),
        }
    )
    hits = harness.search("price of KV-1140", top_k=3).hits
    assert {hit.path: hit.excerpt for hit in hits} == dict.fromkeys(
        ["raw/a.md", "raw/b.csv", "raw/c.txt"], "Part: KV-1140; Weight g: 1080; Price EUR: 440"
    )
    assert marked(hits[0]) == ["KV-1140", "Price"]


def test_an_excerpt_has_no_markup(harness):
    harness.write({"a.md": "> - The **otter** eats [crabs](https://example.org/crabs).\n"})
    (hit,) = harness.search("otter crabs").hits
    assert (hit.excerpt, marked(hit)) == ("The otter eats crabs.", ["otter", "crabs"])


def test_overlapping_chunks_show_a_match_once(harness):
    sentences = [f"Filler sentence number {n} says nothing." for n in range(60)]
    for place in range(24, 32):
        harness.write({"a.md": " ".join([*sentences[:place], "A quokka.", *sentences[place:]])})
        assert len(harness.search("quokka").hits) == 1


def test_an_articles_copy_of_a_source_is_not_shown_but_its_name_puts_it_first(harness):
    said = "The lighthouse at Ness is painted white."
    article = (
        f"---\naliases: [Ness Light, 灯塔]\n---\n# Lighthouse\n\n{said}[^1]\n\n"
        f'[^1]: [a.md](../../raw/a.md#L1): "{said}"\n'
    )
    harness.write({"a.md": f"# Lighthouse\n\n{said}", "wiki/t/Lighthouse.md": article})
    assert harness.paths("painted white") == ["raw/a.md"]
    for name in ("lighthouses", "ness light", "燈塔"):
        first = harness.search(name, top_k=1).hits[0]
        assert (first.kind, first.excerpt) == ("article", said)
    assert harness.paths("lighthouse", only="raw") == ["raw/a.md"]


def test_strong_hits_differ_in_score(harness):
    texts = ["red kite", "A red kite flew.", "A red kite flew over the old barn at noon today."]
    harness.write({f"{n}.md": text for n, text in enumerate(texts)})
    scores = [round(hit.score, 3) for hit in harness.search("red kite").hits]
    assert len(set(scores)) == 3 and max(scores) < 0.95


def test_base64_and_hidden_comments_are_not_indexed(harness):
    data = base64.encodebytes(random.Random(1).randbytes(9000)).decode()
    note = f"The shed faces east. <!-- a plumber -->\n\n%%\n## Drawing\n{data}\n%%\nIt is red."
    harness.write({"a.md": note, "b.txt": f"A logo:\n{data}\n", "c.md": "`<!-- kept -->`"})
    assert harness.paths("drawing") == harness.paths("plumber") == []
    assert harness.projection.totals().chunks <= 4
    assert [(hit.line, hit.snippet) for hit in harness.search("red").hits] == [
        (note.count("\n") + 1, "It is red.")
    ]
    assert harness.paths("kept") == ["raw/c.md"]


def test_a_file_that_has_gone_is_dropped_and_a_changed_one_flagged(harness):
    harness.write(dict.fromkeys(("gone.md", "edited.md", "touched.md"), "A wombat."))
    raw = harness.root / "raw"
    (raw / "gone.md").unlink()
    (raw / "edited.md").write_text("A numbat.")
    os.utime(raw / "touched.md", (1, 1))
    result = harness.search("wombat")
    assert {(hit.path, hit.stale) for hit in result.hits} == {
        ("raw/edited.md", True),
        ("raw/touched.md", False),
    }
    assert "raw/gone.md" in result.degraded[-2] and "raw/edited.md" in result.degraded[-1]


PIECES = [
    *("\n", "\n\n", "# ", "## otter\n", "|", "| a | b |\n|---|---|\n", "```\n", "---\n", "k: v\n"),
    *("<!--", "-->", "%%", "otter ", "word. " * 30, "2024-03-09", "   12   ", ",", '"', "第四条"),
]


@pytest.mark.parametrize("name", ["a.md", "a.csv", "a.txt"])
@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(PIECES), max_size=40))
def test_any_text_gives_verbatim_snippets_with_marks_inside(harness, name, pieces):
    text = "otter\n" + "".join(pieces)
    harness.write({name: text})
    hits = harness.search("otter 第4条", min_score=0).hits
    assert hits
    for hit in hits:
        source = text[hit.offset : hit.offset + len(hit.snippet)]
        assert all(ours in (theirs, " ") for ours, theirs in zip(hit.snippet, source, strict=True))
        assert all(0 <= a < b <= len(hit.snippet) for a, b in hit.highlights)
        assert all(0 <= a < b <= len(hit.excerpt) for a, b in hit.excerpt_highlights)


def test_no_phrase_runs_on_from_one_hit_into_the_next(harness):
    harness.write({"a.md": "Otter holts lie by the river", "b.md": "Otter cubs swim in the river"})
    for hit in harness.search("river otter", min_score=0).hits:
        assert [hit.snippet[a:b] for a, b in hit.highlights] == ["Otter", "river"]
