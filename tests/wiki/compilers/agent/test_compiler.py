"""The agent compiler against a scripted model, well behaved and not."""

import json
import re

import pytest

from rawikid.wiki.article.article import claim_id
from rawikid.wiki.compilers.agent import AgentCompiler
from rawikid.wiki.errors import Interrupted, PutOff
from tests.models.chat.scripted import Fail, Hang, Say, ScriptedServer, call
from tests.wiki.compilers.agent.base import (
    ARTICLE,
    FAQ,
    READ,
    RETURNS,
    TERMS,
    THIRTY,
    Base,
    broken_search,
    claim,
    create,
    finish,
    id_of,
)

BROKEN_JSON = Say(calls=[("create_article", '{"title": "R')])
CUT_OFF = Say(calls=create(RETURNS).calls, cut_off=True)
both_apis = pytest.mark.parametrize("api", ["openai", "anthropic"])


@pytest.fixture
def server():
    with ScriptedServer() as server:
        yield server


@pytest.fixture
def base(tmp_path):
    base = Base(tmp_path / "base")
    base.write("raw/terms.md", TERMS)
    return base


@pytest.fixture
def run(server, base, tmp_path):
    def run(path="raw/terms.md", stop=lambda: False, **settings):
        compiler = AgentCompiler(server.chat(tmp_path, **settings), broken_search)
        return base.compile(path, compiler, stop)

    return run


@pytest.fixture
def put_off(run, base):
    """Runs a compile that must leave the source pending and the wiki without an article."""

    def put_off(**settings):
        with pytest.raises(PutOff) as caught:
            run(**settings)
        assert base.articles() == []
        assert [change.path for change in base.pending()] == ["raw/terms.md"]
        return caught.value

    return put_off


@both_apis
def test_each_verdict_is_reached_through_the_tools(server, base, run, api):
    server.play(READ, create(RETURNS), finish("new"))
    assert run(api=api).verdicts == ["new"]

    base.write("raw/faq.md", FAQ)
    server.play(
        READ,
        call("read_article", path=ARTICLE),
        lambda request: call(
            "dispute_claim",
            path=ARTICLE,
            id=id_of("30 days", request.last),
            text="The FAQ gives 14 days.",
            quotes=["send an order back within 14 days"],
        ),
        finish("disputed"),
    )
    assert run("raw/faq.md", api=api).verdicts == ["disputed"]

    base.write("raw/post.md", "Returns travel by registered post.")
    added = claim("Returns go by registered post.", "by registered post", heading="Postage")
    server.play(READ, call("add_claims", path=ARTICLE, claims=[added]), finish("update"))
    assert run("raw/post.md", api=api).verdicts == ["update"]

    base.write("raw/gone.md", "404 Not Found")
    server.play(READ, finish("no material"))
    assert run("raw/gone.md", api=api).verdicts == ["no material"]

    article = base.text(ARTICLE)
    assert THIRTY in article and "**Status: Disputed**\n> The FAQ gives 14 days." in article
    assert "## Postage" in article and base.pending() == []
    assert len(re.findall(r"scripted used \d+ input", base.text("wiki/log.md"))) == 4


def test_each_source_gets_a_fresh_conversation_that_holds_none_of_its_text(server, base, run):
    base.write("raw/faq.md", FAQ)
    server.play(*[READ, finish("no material")] * 2)
    run()
    run("raw/faq.md")
    assert server.requests[0].texts == ['A source was added: "raw/terms.md"']
    assert server.requests[2].texts == ['A source was added: "raw/faq.md"']
    assert "delivery" not in json.dumps(server.requests[0].body)


def test_the_json_form_compiles_on_a_server_without_tool_calling(server, base, run):
    def written(step):
        name, arguments = step.calls[0]
        return Say("<think>So.</think>" + json.dumps({"tool": name, "arguments": arguments}))

    server.play(Fail(400, "no support for tools"))
    server.play(*map(written, [READ, create(RETURNS), finish("new")]))
    assert run().verdicts == ["new"] and THIRTY in base.text(ARTICLE)


def test_an_edit_is_on_disk_before_the_model_goes_on(server, base, run):
    seen = []
    server.play(READ, create(RETURNS), lambda _: seen.append(base.text(ARTICLE)) or finish("new"))
    run()
    assert THIRTY in seen[0]


@both_apis
@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (claim("Returns are never taken.", "no returns are accepted"), "is not in raw/terms.md"),
        (claim("Customers have 60 days.", "returned within 30 days"), "60"),
        (claim("Customers have 60 days.", "returned within 60 days"), "returned within 30 days"),
        (claim("Returns are never taken."), "quotation"),
    ],
    ids=["invented quotation", "changed number", "changed in both", "no quotation"],
)
def test_an_unsound_claim_is_refused_with_a_reason(server, base, run, api, bad, reason):
    server.play(READ, create(bad), create(RETURNS), finish("new"))
    run(api=api)
    assert reason in server.requests[2].last
    assert bad["text"] not in base.text(ARTICLE) + base.text("wiki/log.md")


@pytest.mark.parametrize(
    ("steps", "code"),
    [
        ([finish("no material")], "model_stuck"),
        ([READ, finish("new")], "model_stuck"),
        ([READ, finish("update")], "model_stuck"),
        ([READ, call("search", query="returns")], "model_stuck"),
        ([READ, create(claim("Invented.", "not there")), finish("no material")], "model_stuck"),
        ([READ, BROKEN_JSON, finish("no material")], "model_stuck"),
        ([READ, CUT_OFF, finish("no material")], "model_stuck"),
        ([READ, Say(calls=finish("no material").calls, cut_off=True)], "model_cut_off"),
        ([READ, Say()], "model_no_call"),
        ([READ, Say("No material.")], "model_no_call"),
        ([READ, Say('<think>{"tool": "finish", "verdicts": ["no material"]}')], "model_no_call"),
        ([call("write_file", path="/etc/x")], "model_stuck"),
        ([READ, call("put_off", reason="It is a draft.")], "put_off"),
    ],
    ids=[
        "skips reading", "new without an edit", "update without an edit", "loops",
        "gives up after a refusal", "gives up after broken JSON", "gives up after a cut",
        "is cut off", "is silent", "only talks", "only thinks", "invents a tool", "puts it off",
    ],
)  # fmt: skip
def test_a_failing_model_leaves_the_source_pending(server, put_off, steps, code):
    *opening, server.always = steps
    server.play(*opening)
    reason = put_off()
    assert (reason.code, reason.own_fault) == (code, True)
    assert len(server.requests) < 10


def test_a_verdict_sent_along_with_the_reading_does_not_count(server, base, run):
    server.play(Say(calls=READ.calls + finish("no material").calls), create(RETURNS), finish("new"))
    assert run().verdicts == ["new"]
    assert "Not carried out" in server.requests[1].last


def test_a_model_may_mend_broken_json_and_a_cut_off_reply(server, base, run):
    server.play(READ, Say(calls=[("create_article", "{")]), Say("Well", cut_off=True))
    server.play(create(RETURNS), finish("new"))
    assert run().verdicts == ["new"]
    assert "not valid JSON" in server.requests[2].last and "cut off" in server.requests[3].last


@pytest.mark.parametrize(
    ("settings", "code"),
    [({"steps_per_source": 5}, "step_budget"), ({"tokens_per_source": 12_000}, "token_budget")],
)
def test_a_model_that_wanders_is_stopped_by_the_budgets(server, put_off, settings, code):
    server.always = lambda _: call("search", query=f"try {len(server.requests)}")
    assert put_off(**settings).code == code
    assert 1 < len(server.requests) <= 5


@both_apis
@pytest.mark.parametrize(
    ("step", "settings", "code"),
    [
        (Fail(429, headers={"retry-after": 0}), {}, "model_busy"),
        (Hang(), {"timeout_seconds": 0.3}, "model_timeout"),
        (READ, {"tokens_per_day": 100}, "daily_budget"),
        (READ, {"context_tokens": 2048}, "model_context"),
    ],
)
def test_a_fault_of_the_server_is_not_held_against_the_source(
    server, put_off, api, step, settings, code
):
    server.always = step
    reason = put_off(api=api, **settings)
    assert (reason.code, reason.own_fault) == (code, False)


def test_an_interrupted_compile_keeps_its_edit_and_does_not_repeat_it(server, base, run):
    server.play(READ, create(RETURNS), Fail(401))
    with pytest.raises(PutOff):
        run()
    server.play(READ, call("add_claims", path=ARTICLE, claims=[RETURNS]), finish("new"))
    assert run().verdicts == ["new"]
    assert ARTICLE in server.requests[4].last and base.text(ARTICLE).count(THIRTY) == 1


def test_a_stop_interrupts_the_compile(server, base, run):
    server.always = READ
    with pytest.raises(Interrupted):
        run(stop=lambda: bool(server.requests))
    assert len(base.pending()) == 1


def test_a_corrected_number_is_revised_and_the_log_keeps_the_old_wording(server, base, run):
    base.with_returns().write("raw/terms.md", TERMS.replace("30", "60"))
    revised = {"text": THIRTY.replace("30", "60"), "quotes": ["within 60 days"]}
    server.play(READ, call("list_claims"))
    server.play(
        call("revise_claim", path=ARTICLE, id=claim_id(THIRTY), **revised), finish("update")
    )
    run()
    assert "revised" in server.requests[0].last and "outdated" in server.requests[2].last
    assert "30 days" not in base.text(ARTICLE) and THIRTY in base.text("wiki/log.md")


def test_redo_lets_the_model_rework_what_stands(server, base, run):
    base.with_returns()
    better = claim("An order can go back for 30 days, and is refunded in 5.", "30 days", "5 days")
    server.play(READ, call("add_claims", path=ARTICLE, claims=[better]))
    server.play(call("remove_claim", path=ARTICLE, id=claim_id(THIRTY)), finish("update"))
    assert run().change == "redo" and "afresh" in server.requests[0].last
    assert better["text"] in base.text(ARTICLE) and THIRTY not in base.text(ARTICLE)


def test_the_schema_guides_the_model_and_cannot_crowd_out_the_source(server, base, run):
    base.write("SCHEMA.md", "Titles are plural, and $path costs $5.\n" + "More rules. " * 50_000)
    server.play(READ, finish("no material"))
    run()
    assert "Titles are plural, and $path costs $5." in server.requests[0].system
    assert server.requests[0].size < 25_000


def reading_model(request):
    """Reads on, and closes each part as the tools tell it to."""
    if "call next_part" in request.last:
        return call("next_part", note="Nothing yet.")
    return finish("no material") if "call finish" in request.last else READ


def pages_seen(server):
    return [int(n) for each in server.requests for n in re.findall(r"Sheet (\d+)\.", each.last)]


def long_source(pages):
    return "".join(
        f"Sheet {n}. " + "茶叶 keeps well in a tin. " * 80 + "\n\n" for n in range(pages)
    )


def test_500_pages_are_read_whole_in_bounded_prompts_beside_1000_articles(server, base, run):
    for number in range(1000):
        file = base.root / f"wiki/topic {number % 400}/Tea {number}.md"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"# Tea {number}\n\nTea number {number} is {'very ' * 40}good.\n")
    base.write("raw/long.md", long_source(500))
    server.play(
        call("list_articles"), call("search", query="Tea 731"), call("list_articles", page=2)
    )
    server.always = reading_model
    assert run("raw/long.md", tokens_per_source=10**7).verdicts == ["no material"]
    assert pages_seen(server) == list(range(500))
    assert "Tea 731.md" in server.requests[2].last
    assert server.requests[0].size < 12_000
    assert max(request.size for request in server.requests) < 3 * 32_000


def test_a_long_source_goes_on_from_its_checkpoint(server, base, run):
    base.write("raw/long.md", long_source(40))
    server.always = reading_model
    with pytest.raises(PutOff) as caught:
        run("raw/long.md", tokens_per_source=40_000)
    assert (caught.value.code, caught.value.own_fault) == ("token_budget", False)
    assert "Nothing yet." in base.text("wiki/log.md")
    first = pages_seen(server)
    server.requests.clear()
    run("raw/long.md")
    second = pages_seen(server)
    assert 0 < second[0] <= first[-1] + 1 and second == list(range(second[0], 40))
    assert "Nothing yet." in server.requests[1].last
