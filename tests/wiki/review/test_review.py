"""Lint with a scripted language model."""

import pytest

from rawikid.wiki.article.article import claim_id
from rawikid.wiki.review import review, rounds
from tests.models.chat.scripted import Fail, Say, ScriptedServer, call
from tests.wiki.compilers.agent.base import broken_search
from tests.wiki.harness import ARTICLE, STORING, THIRTY

TEA = "wiki/tea/Storing tea.md"
STALE = "Tea goes stale through air, light and moisture."
NEWS = "From 2027, the limit for returns is 45 days."
QUOTES = [{"source": "raw/news.md", "text": NEWS}]
READ, FINISH = call("read_article", path=ARTICLE), call("finish")


@pytest.fixture
def server():
    with ScriptedServer() as server:
        server.always = lambda request: Say(calls=[("read_article", {"path": TEA}), ("finish", {})])
        yield server


@pytest.fixture
def run(shop, server, tmp_path):
    shop.add("raw/tea/storing.md", STORING)
    shop.write("raw/news.md", NEWS)

    def run(*steps, fix=True):
        server.play(*steps)
        return review(shop.wiki, server.chat(tmp_path), broken_search, fix, lambda: False)

    return run


CONTRADICTION = call(
    "report_contradiction", id=claim_id(THIRTY), other_path=TEA, other_id=claim_id(STALE)
)


@pytest.mark.parametrize(
    ("report", "rule", "claims"),
    [
        (CONTRADICTION, "contradiction", {THIRTY: "disputed", STALE: "disputed"}),
        (
            call("report_stale", id=claim_id(THIRTY), text=NEWS, quotes=QUOTES),
            "stale",
            {THIRTY: "outdated", NEWS: "current"},
        ),
        (
            call("report_gap", heading="Time limit", text=NEWS, quotes=QUOTES),
            "thin",
            {NEWS: "current"},
        ),
    ],
)
def test_a_finding_is_mended_through_the_editor_only_with_fix(shop, run, report, rule, claims):
    before = shop.text()
    (finding,) = run(READ, report, FINISH, fix=False).findings
    assert (finding.rule, finding.path, finding.fixed) == (rule, ARTICLE, False)
    assert shop.text() == before and finding.absolute_path == str(shop.root / ARTICLE)
    (finding,) = run(READ, report, FINISH).findings
    assert finding.fixed and claims.items() <= shop.claims().items()
    assert "Review by the model: 1 found, 1 fixed" in shop.text("wiki/log.md")


def test_a_persons_claim_gets_its_quotation_beside_it(shop, run):
    mine = "I hear that the limit becomes 45 days."
    shop.replace(ARTICLE, "## Refunds\n", f"{mine}\n\n## Refunds\n")
    (finding,) = run(
        READ, call("report_citation", id=claim_id(mine), quotes=QUOTES), FINISH
    ).findings
    assert (finding.rule, finding.fixed) == ("citable", True)
    assert f"\n{mine}\n\n{NEWS}[^" in shop.text()


def test_a_report_without_evidence_is_no_finding(shop, run):
    before = shop.text()
    invented = [{"source": "raw/news.md", "text": "Returns have been abolished."}]
    done = run(
        CONTRADICTION,
        READ,
        call("report_stale", id=claim_id(THIRTY), text="No returns.", quotes=invented),
        call("report_gap", heading="", text="The limit is 90 days.", quotes=QUOTES),
        FINISH,
    )
    assert (done.findings, done.problems, shop.text()) == ([], [], before)


def test_a_run_that_ends_early_keeps_its_findings_and_the_next_goes_on(run, monkeypatch):
    done = run(READ, CONTRADICTION, FINISH, Fail(401), fix=False)
    assert len(done.findings) == 1 and done.reviewed == [ARTICLE] and "401" in done.problems[0]
    monkeypatch.setattr(rounds, "MOST_ARTICLES", 1)
    done = run()
    assert done.reviewed == [TEA] and "1 of 2 articles" in done.problems[0]
