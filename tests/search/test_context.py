"""Hits carry their context, are found by it, and are filtered by it."""

import pytest

from tests.projection.harness import WordVectors

FILLER = "Chair: We move on to the next item of the agenda.\nAnn Lee: I have nothing to add.\n" * 30
MINUTES = (
    f"{FILLER}Chair: The pump leaks again.\n"
    f"Ann Lee: A new pump would cost 900 pounds.\nChair: The gate is rusty.\n{FILLER}"
)


def test_a_hit_says_who_speaks_and_when(harness):
    harness.write({"club/2026-03-12 committee.txt": MINUTES})
    hit = harness.search("new pump cost").hits[0]
    assert (hit.context.speaker, hit.context.date) == ("Ann Lee", "2026-03-12")
    assert hit.context.name == "club/2026-03-12 committee"
    assert hit.label == "2026-03-12 committee · Ann Lee"
    assert hit.excerpt == "A new pump would cost 900 pounds."


@pytest.mark.parametrize("mode", ["keyword", "hybrid"])
def test_only_the_speakers_own_words_match(harness, mode):
    harness.write({"a.txt": MINUTES, "b.md": "Ann Lee has a pump and a rusty gate."})
    harness.embed(models := WordVectors())

    def said(query, *speakers):
        hits = harness.search(query, models, mode=mode, speakers=speakers, with_text=True).hits
        return [hit.excerpt for hit in hits], "".join(hit.text for hit in hits)

    assert said("pump", "chair")[0] == ["The pump leaks again."]
    assert said("pump", "Ann", "Nobody")[0] == ["A new pump would cost 900 pounds."]
    assert "gate" not in said("pump rusty gate", "Ann Lee")[1]
    assert said("pump", "Nobody")[0] == said("pump", "--")[0] == []


def test_late_items_and_rows_are_found_by_what_opens_them(harness):
    items = "".join(f"- Box {n} holds plain things of no note\n" for n in range(80))
    rows = "".join(f"| Depot {n} | {n} |\n" for n in range(200))
    harness.write(
        {
            "a.md": f"Stored in the attic:\n\n{items}- A telescope\n",
            "b.md": f"Tonnes of barley:\n\n| Site | Stock |\n|---|---|\n{rows}| Quayside | 7 |\n",
        }
    )
    (hit,) = harness.search("telescope", phrases=["attic"], top_k=1).hits
    assert (hit.context.lead_in, "telescope" in hit.excerpt) == ("Stored in the attic:", True)
    (hit,) = harness.search("quayside", phrases=["barley"], top_k=1).hits
    assert (hit.context.lead_in, hit.excerpt) == ("Tonnes of barley:", "Site: Quayside; Stock: 7")


def test_a_follow_up_keeps_its_subject_and_a_new_subject_wins(harness):
    harness.write(
        {
            "boiler.md": "The boiler has a warranty of five years.",
            "fridge.md": "The fridge has a warranty of two years.",
            "bins.md": "The bins are emptied on Monday.",
        }
    )
    for thing in ("boiler", "fridge"):
        earlier = ["When are the bins emptied?", f"Who made the {thing}?"]
        assert harness.paths("And its warranty?", earlier=earlier)[0] == f"raw/{thing}.md"
    assert harness.paths("When are bins emptied?", earlier=["boiler warranty"])[0] == "raw/bins.md"


def test_a_selection_is_exact_and_paths_only_narrow_it(harness):
    harness.write(dict.fromkeys(("[draft] a.md", "d a.md", "x/b.md", "x/c.md"), "A wombat."))
    assert harness.paths("wombat", sources=["raw/[draft] a.md"]) == ["raw/[draft] a.md"]
    assert harness.paths("wombat", sources=["raw/x"], paths=["*b.md", "d a.md"]) == ["raw/x/b.md"]


def test_an_article_obeys_filters_by_its_sources(harness):
    article = (
        "# Weir\n\n> Updated: 2026-01-01\n\nThe weir was rebuilt in stone.[^1]\n\n"
        '[^1]: [a](../../raw/2018-05-01.md#L1): "Masons came."\n'
    )
    harness.write({"2018-05-01.md": "Masons came. A draft.", "wiki/t/Weir.md": article})
    assert harness.paths("weir", until="2018-12-31") == ["wiki/t/Weir.md"]
    assert harness.paths("weir", since="2019-01-01") == []
    assert harness.paths("weir", exclude=["draft"]) == []
