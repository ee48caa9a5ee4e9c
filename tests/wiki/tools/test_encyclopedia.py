"""An assistant writes tables, lists, leads and names, with no source pending."""

import re

import pytest

from rawikid.wiki.tools.sourceless import use_without_source
from tests.wiki.compilers.agent.base import broken_search

GREEN, BLACK = "raw/green.md", "raw/black.md"
SENCHA = "Sencha, or steamed tea, is a green tea from Japan."
SENCHA_HEAT = "Sencha is brewed at 70 °C."
ASSAM_HEAT = "Assam is brewed at 95 °C."
STEPS = ["Warm the pot with hot water.", "Add the leaves to the pot."]
ARTICLE = "wiki/tea/Sencha.md"


def quote(text):
    return {"text": text, "source": BLACK if "Assam" in text else GREEN}


def extract(text, **more):
    return {"text": text, "quotes": [quote(text)], **more}


def row(*cells, cited):
    return {"cells": cells, "quotes": [quote(cited)]}


ROWS = [row("Sencha", "70 °C", cited=SENCHA_HEAT), row("[[Assam]]", "95 °C", cited=ASSAM_HEAT)]
TABLE = {"path": "Sencha", "caption": "Brewing", "columns": ["Tea", "Water | heat"]}


@pytest.fixture
def use(harness):
    def use(tool, ok=True, **arguments):
        result = use_without_source(harness.wiki, broken_search, tool, arguments)
        assert result.ok == ok, result.text
        return result.text

    harness.write(GREEN, "\n\n".join([SENCHA, SENCHA_HEAT, *STEPS]))
    harness.write(BLACK, ASSAM_HEAT)
    use("create_article", title="Sencha", topic="tea", claims=[extract(SENCHA)])
    return use


def body(harness, path=ARTICLE):
    return re.sub(r"\[\^\w+\]", "^", harness.text(path).split("\n\n[^")[0].split("\n\n", 2)[2])


def ids(harness):
    return [claim.id for claim in harness.wiki.article(ARTICLE).claims]


def test_a_table_is_cited_by_row_and_moves_whole(harness, use):
    assert "unverified" in use("add_table", **TABLE, rows=ROWS)
    use("create_article", title="Assam", topic="tea", claims=[extract(ASSAM_HEAT)])
    table = (
        "Brewing:\n\n| Tea | Water \\| heat |\n| --- | --- |\n| Sencha | 70 °C^ |\n"
        "| [Assam](Assam.md) | 95 °C^ |\n\n> **Status: Unverified**"
    )
    assert body(harness) == f"{SENCHA}^\n\n{table}"
    use("split_article", path=ARTICLE, ids=ids(harness)[1:], title="Water")
    assert body(harness, "wiki/tea/Water.md").startswith(table)
    (moved,) = harness.wiki.article("wiki/tea/Water.md").claims
    assert moved.sources == {GREEN, BLACK} and not moved.by_person


def test_lint_reads_the_marks_in_the_rows_of_a_table(harness, use):
    def uncited():
        return [one.message for one in harness.lint() if one.rule == "uncited"]

    use("add_table", **TABLE, rows=ROWS)
    assert uncited() == []
    harness.write(ARTICLE, re.sub(r"95 °C\[\^\w+\]", "95 °C[^lost]", harness.text(ARTICLE)))
    (message,) = uncited()
    assert message.endswith("has the mark [^lost], but no such footnote.")


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        ([ROWS[0], row("Assam", "70 °C", cited=ASSAM_HEAT)], "Row 2: The claim has 70"),
        ([row("Sencha", cited=SENCHA_HEAT)], "Row 1 needs 2 cells"),
        ([{"cells": ["Sencha", "hot"], "quotes": []}], "Row 1: A claim needs a quotation"),
        ([], "1 to 50 rows"),
    ],
)
def test_a_bad_row_is_named(use, rows, reason):
    assert reason in use("add_table", ok=False, **TABLE, rows=rows)


def test_a_list_is_one_claim_for_each_item_and_is_never_flattened(harness, use):
    flat = {"text": "\n".join(f"- {step}" for step in STEPS), "quotes": list(map(quote, STEPS))}
    assert "one paragraph" in use("add_claims", ok=False, path=ARTICLE, claims=[flat])
    steps = [extract(step, form="step", heading="Use") for step in STEPS]
    use("add_claims", path=ARTICLE, claims=steps)
    use("revise_claim", path=ARTICLE, id=ids(harness)[2], **extract(SENCHA_HEAT))
    assert body(harness) == f"{SENCHA}^\n\n## Use\n\n1. {STEPS[0]}^\n1. {SENCHA_HEAT}^"


def test_claims_and_sections_take_the_order_given_and_a_persons_text_stays(harness, use):
    more = [extract(STEPS[0], heading="Use"), extract(SENCHA_HEAT, heading="Details")]
    use("add_claims", path=ARTICLE, claims=more)
    lead, step, heat = ids(harness)
    sections = [{"ids": [heat]}, {"heading": "History", "ids": [lead]}]
    use("arrange_article", path=ARTICLE, sections=[*sections, {"heading": "Use", "ids": [step]}])
    expected = f"{SENCHA_HEAT}^\n\n## History\n\n{SENCHA}^\n\n## Use\n\n{STEPS[0]}^"
    assert body(harness) == expected
    false = [{"heading": "Banned since 1999", "ids": [lead]}]
    assert "heading" in use("arrange_article", ok=False, path=ARTICLE, sections=false)
    harness.replace(ARTICLE, "Warm the", "Do warm the")
    theirs = [{"ids": ids(harness)[::-1]}]
    assert "A person" in use("arrange_article", ok=False, path=ARTICLE, sections=theirs)


def test_a_lead_drops_another_sources_figure_only_when_told_to(harness, use):
    use("add_claims", path=ARTICLE, claims=[extract(ASSAM_HEAT)])
    revision = {"path": ARTICLE, "id": ids(harness)[1], **extract(SENCHA_HEAT)}
    assert "gives 95" in use("revise_claim", ok=False, **revision)
    use("revise_claim", replace=True, **revision)
    assert "Assam" not in harness.text(ARTICLE) and ASSAM_HEAT in harness.text("wiki/log.md")


def test_an_alias_must_stand_in_a_source(harness, use):
    assert "No source" in use("set_aliases", ok=False, path=ARTICLE, aliases=["Matcha"])
    use("set_aliases", path=ARTICLE, aliases=["Steamed tea"])
    assert "Also called: Steamed tea" in use("read_article", path="steamed tea")


def test_the_tools_of_a_source_say_how_to_take_one(use):
    assert "next_source" in use("finish", ok=False, verdicts=["new"])
    unnamed = {"text": SENCHA_HEAT, "quotes": [SENCHA_HEAT]}
    assert "raw/" in use("add_claims", ok=False, path=ARTICLE, claims=[unnamed])
