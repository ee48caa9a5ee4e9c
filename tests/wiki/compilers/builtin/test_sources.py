"""What kinds of sources give: an article of their own, or only evidence."""

import re
from datetime import date, timedelta

import pytest

from rawikid.wiki.compilers.builtin.compiler import BuiltinCompiler
from tests.wiki.harness import Harness

LANGUAGE = "# {0}\n\n{0} is used for the {1}. The {0} code is built with {2}. "
LANGUAGE += "The {0} team has {3} members.\n"
DRAWING = "---\ntags: [excalidraw]\n---\n{}\n\n%%\n# Excalidraw Data\n\n## Text Elements\nBox\n%%\n"


def titles(harness):
    return sorted(one.title for one in harness.wiki.list_articles())


def test_names_that_differ_in_a_sign_are_three_things(harness):
    harness.add("raw/one.md", LANGUAGE.format("C++", "rendering engine", "CMake", 12))
    harness.add("raw/two.md", LANGUAGE.format("C#", "billing service", "MSBuild", 5))
    harness.add("raw/three.md", LANGUAGE.format("C", "sensor firmware", "Make", 3))
    harness.add("raw/four.md", "# Fruit\n\nOranges are rich in vitamin C.\n")
    listed = {one.title: (one.sources, one.disputed) for one in harness.wiki.list_articles()}
    assert listed == dict.fromkeys(["C", "C#", "C++", "Fruit"], (1, 0))
    assert "wiki/general/C sharp.md" in harness.articles()
    assert "vitamin C." in harness.text("wiki/general/Fruit.md")


def test_a_hidden_comment_gives_no_title(harness):
    harness.add("raw/Shed.md", DRAWING.format("The shed roof is covered with cedar shingles."))
    harness.add("raw/Network.md", DRAWING.format("The home router sits in the hallway cupboard."))
    assert titles(harness) == ["Network", "Shed"]


@pytest.mark.parametrize(
    "sentence", ["The restaurant has 14 tables.", "The library has four sections."]
)
def test_a_word_for_a_part_of_a_page_can_mean_a_thing(harness, sentence):
    harness.add("raw/house.md", f"# House\n\n{sentence}\n")
    assert list(harness.claims("wiki/general/House.md")) == [sentence]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("普洱茶饼重357克，七片捆为一筒。", "普洱茶餅重357克，七片捆為一筒。"),
        ("The colour of the leaf fades in 3 years.", "The color of the leaf fades in 3 years."),
    ],
)
def test_the_same_text_in_another_script_or_spelling_adds_a_citation(harness, first, second):
    harness.add("raw/a.md", f"# Pu'er\n\n{first}\n")
    harness.add("raw/b.md", f"# Pu'er\n\n{second}\n")
    (claim,) = harness.wiki.article(harness.articles()[0]).claims
    assert (claim.text, claim.status) == (first, "current")
    assert claim.sources == {"raw/a.md", "raw/b.md"}


def test_reports_of_one_title_have_no_article_and_no_dispute(harness):
    for number in range(6):
        text = (
            f"# Daily report\n\nThe Brayford plant produced {100 + 7 * number} tonnes of steel.\n"
        )
        harness.add(f"raw/{date(2026, 3, 1) + timedelta(number)}.md", text)
    assert "Daily report" not in titles(harness) and harness.lint() == []


def test_the_notes_of_a_vault_keep_their_subjects_and_their_names(harness):
    diary = "Met [[Marta Kowalski]] about the kitchen. She chose oak, see [[Worktop options#Oak]]."
    harness.write("raw/Diary/2026-03-02.md", diary)
    harness.write("raw/People/Marta Kowalski.md", "Marta is a carpenter who works in solid wood.")
    harness.write("raw/Worktop options.md", "## Oak\n\nOak needs oil twice a year.\n")
    harness.compile()
    assert titles(harness) == ["Marta Kowalski", "Worktop options"]
    person = harness.claims("wiki/People/Marta Kowalski (wiki).md")
    assert next(iter(person)) == "Marta is a carpenter who works in solid wood."
    assert not any("#Oak" in text for one in harness.articles() for text in harness.claims(one))


def test_outside_a_vault_an_article_may_have_the_name_of_its_source(tmp_path):
    harness = Harness(tmp_path)
    harness.add("raw/Oak.md", "Oak needs oil twice a year.\n\n```toml\n[[servers]]\n```\n")
    assert harness.articles() == ["wiki/general/Oak.md"]


def test_a_heading_in_plain_text_is_no_part_of_a_sentence(harness):
    text = "Garden care\n\nWatering\nThe roses need water every second day.\n\n"
    harness.add("raw/plain.txt", text + "Pruning\nThe hedge is cut in early June.\n")
    claims = harness.wiki.article("wiki/general/Garden care.md").claims
    assert [claim.text for claim in claims] == [
        "The roses need water every second day.",
        "The hedge is cut in early June.",
    ]


@pytest.mark.parametrize(
    "body",
    [
        "| Tea | Water |\n| --- | --- |\n| Green | 80 °C |\n| Black | 95 °C |",
        "1. Warm the pot with hot water.\n2. Add the leaves.\n3. Pour and wait a minute.",
        "```\nbrew --water 80 --minutes 2\n```",
    ],
)
def test_a_table_steps_or_code_are_kept_where_they_are_the_substance(harness, body):
    harness.add("raw/how.md", f"# Brewing\n\nEach tea is brewed in this way:\n\n{body}\n")
    assert body in re.sub(r"\[\^\w+\]", "", harness.text("wiki/general/Brewing.md"))
    assert harness.lint() == []


def test_a_source_that_changes_after_its_article_was_written_ahead_leaves_no_false_claim(harness):
    ahead = {}
    compiler = BuiltinCompiler(harness.models, harness.root.parent / "ahead", lambda: ahead)
    for said in ("The kiln is fired on Fridays.", "Glazes are kept in the cellar."):
        harness.write("raw/kiln.md", f"# Kiln\n\n{said}\n")
        fit = compiler.fit_to_go_ahead(harness.wiki, harness.hashes())
        ahead.clear()
        ahead.update(fit)
        compiler.update_subjects(harness.wiki, False, lambda: False, 60)
    (change,) = harness.pending()
    harness.wiki.compile(change, compiler, ahead=ahead.get(change.path, ""))
    claims = harness.claims("wiki/general/Kiln.md")
    assert [text for text, status in claims.items() if status == "current"] == [said]
