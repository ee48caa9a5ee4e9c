"""An assistant writes lists and leads, with no source pending."""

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


def test_a_list_is_one_claim_for_each_item_and_is_never_flattened(harness, use):
    flat = {"text": "\n".join(f"- {step}" for step in STEPS), "quotes": list(map(quote, STEPS))}
    assert "one paragraph" in use("add_claims", ok=False, path=ARTICLE, claims=[flat])
    steps = [extract(step, form="step", heading="Use") for step in STEPS]
    use("add_claims", path=ARTICLE, claims=steps)
    use("revise_claim", path=ARTICLE, id=ids(harness)[2], **extract(SENCHA_HEAT))
    assert body(harness) == f"{SENCHA}^\n\n## Use\n\n1. {STEPS[0]}^\n1. {SENCHA_HEAT}^"


def test_a_lead_drops_another_sources_figure_only_when_told_to(harness, use):
    use("add_claims", path=ARTICLE, claims=[extract(ASSAM_HEAT)])
    revision = {"path": ARTICLE, "id": ids(harness)[1], **extract(SENCHA_HEAT)}
    assert "gives 95" in use("revise_claim", ok=False, **revision)
    use("revise_claim", replace=True, **revision)
    assert "Assam" not in harness.text(ARTICLE) and ASSAM_HEAT in harness.text("wiki/log.md")


def test_the_tools_of_a_source_say_how_to_take_one(use):
    assert "next_source" in use("finish", ok=False, verdicts=["new"])
    unnamed = {"text": SENCHA_HEAT, "quotes": [SENCHA_HEAT]}
    assert "raw/" in use("add_claims", ok=False, path=ARTICLE, claims=[unnamed])
