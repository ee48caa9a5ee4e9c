"""`ask`, through a real daemon: with the reranker alone, and with a scripted language model."""

from pathlib import Path

import pytest

from rawiki.errors import InvalidRequest
from tests.daemons import RERANKER, write_files
from tests.models.chat.scripted import Fail, Say, ScriptedServer
from tests.waiting import until
from tests.wiki.harness import FOURTEEN, RETURNS, STORING, THIRTY

pytestmark = pytest.mark.model
QUESTION = "Within how many days may customers return an order?"
SAID = f"(Returns · Time limit) {THIRTY} [1]"
FILES = {
    "shop/terms.md": RETURNS,
    "tea/storing.md": STORING + "\nA cup of stale tea tastes flat.\n",
    "shop/prices.csv": "tea,price\nLongjing,120 yuan\nSencha,80 yuan\n",
}


@pytest.fixture
def base(asking_daemon, request):
    return asking_daemon.make_base(FILES, name=request.node.name[:50])


def files_of(base):
    return {file: file.read_bytes() for file in Path(base.root).rglob("*") if file.is_file()}


def test_the_best_sentence_is_cited_from_its_source_and_nothing_is_written(asking_daemon, base):
    before = files_of(base)
    answer = asking_daemon.client.ask(QUESTION, kb=base.id)
    assert answer.sufficient and answer.answer == SAID
    assert [(c.path, c.line, c.quote) for c in answer.citations] == [
        ("raw/shop/terms.md", 7, THIRTY)
    ]
    assert files_of(base) == before
    row = asking_daemon.client.ask("price of Sencha", kb=base.id)
    assert row.answer == "(prices) tea: Sencha; price: 80 yuan [1]"


def test_a_shared_word_is_insufficient_evidence(asking_daemon, base):
    for question in ("Who won the world cup?", "How do I feed a sourdough starter?"):
        answer = asking_daemon.client.ask(question, kb=base.id, save=True)
        assert (answer.sufficient, answer.citations, answer.saved) == (False, [], None)
        assert "insufficient evidence" in answer.answer.lower()
    with pytest.raises(InvalidRequest):
        asking_daemon.client.ask("  ", kb=base.id)


def test_both_sides_of_a_dispute_are_shown_and_saved(asking_daemon, base):
    client = asking_daemon.client
    write_files(base.root, {"raw/shop/faq.md": f"# Returns\n\n{FOURTEEN}\n"})
    client.compile(base.id)
    answer = client.ask(QUESTION, kb=base.id, save=True)
    assert {(c.quote, c.disputed) for c in answer.citations} == {(THIRTY, True), (FOURTEEN, True)}
    claims = client.read_article(answer.saved, kb=base.id).claims
    assert {(c.text, c.status) for c in claims} == {(THIRTY, "disputed"), (FOURTEEN, "disputed")}
    assert client.log(base.id).entries[0].operation == "query"


def test_a_selection_is_kept_to_and_a_dispute_outside_it_is_not_quoted(asking_daemon, base):
    client = asking_daemon.client
    write_files(base.root, {"raw/shop/[draft] faq.md": f"# Returns\n\n{FOURTEEN}\n"})
    client.learn(base.id)
    client.compile(base.id)
    for filters in ({"sources": ["raw/shop/[draft] faq.md"]}, {"paths": ["*faq*"]}):
        answer = client.ask(QUESTION, kb=base.id, **filters)
        assert [(c.quote, c.disputed) for c in answer.citations] == [(FOURTEEN, True)]
        assert "outside the selection disagrees" in answer.answer and "30" not in answer.answer
    narrowed = client.ask(QUESTION, kb=base.id, sources=["raw/tea"], paths=["shop"])
    assert (narrowed.sufficient, narrowed.closest) == (False, [])


def test_an_article_is_cited_through_to_its_source(asking_daemon, base):
    answer = asking_daemon.client.ask(QUESTION, kb=base.id, only="wiki")
    assert [(c.path, c.quote) for c in answer.citations] == [("raw/shop/terms.md", THIRTY)]


def test_without_the_reranker_there_are_passages_and_no_answer(module_daemon):
    answer = module_daemon.client.ask(QUESTION, kb=module_daemon.make_base(FILES).id)
    assert (answer.sufficient, answer.closest[0].snippet) == (False, THIRTY)
    assert "The reranker is off. Without it, no answer is sure." in answer.degraded


def test_an_outdated_claim_is_no_evidence(asking_daemon, base):
    client = asking_daemon.client
    Path(base.root, "raw/shop/terms.md").unlink()
    client.compile(base.id)
    assert THIRTY in Path(base.root, "wiki/shop/Returns.md").read_text()
    assert not client.ask(QUESTION, kb=base.id).sufficient


@pytest.fixture(scope="module")
def scripted(start_module_daemon):
    with ScriptedServer() as server:
        daemon = start_module_daemon(RERANKER).await_reranker()
        daemon.configure(RERANKER + server.settings_toml())
        daemon.client.reload()
        daemon.make_base(FILES)
        yield server, daemon.client


def test_a_models_words_are_not_shown_unchecked(scripted):
    server, client = scripted
    server.play(Say('{"sentences": ["An order may be returned within 30 days."]}'))
    answer = client.ask(QUESTION)
    assert THIRTY in server.requests[-1].last and "tools" not in server.requests[-1].body
    assert answer.answer == SAID
    assert any("checker is off" in reason for reason in answer.degraded)


def test_a_model_may_find_the_evidence_insufficient(scripted):
    server, client = scripted
    server.play(Say("The notes do not say."))
    assert not client.ask(QUESTION).sufficient


def test_a_reply_that_cannot_be_read_costs_only_the_wording(scripted):
    server, client = scripted
    server.play(Say('{"sentences": ["You have'))
    assert client.ask(QUESTION).answer == SAID


def test_with_the_model_down_the_best_sentences_answer(scripted):
    server, client = scripted
    server.play(Fail(401))
    answer = client.ask(QUESTION)
    assert answer.answer == SAID
    assert any("best supporting sentences" in reason for reason in answer.degraded)


def test_init_goes_for_the_reranker_before_any_question(start_daemon, tmp_path):
    daemon = start_daemon(f'[reranker]\nmodel = "{tmp_path / "missing"}"\n')

    def state():
        return {one.role: one.state for one in daemon.client.status().models}["reranker"]

    assert state() == "unloaded"
    daemon.make_base()
    until(lambda: state() == "failed")
