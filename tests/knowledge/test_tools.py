"""The four knowledge tools and the prompt block, against a real daemon."""

import asyncio
from itertools import count
from pathlib import Path
from xml.etree import ElementTree

import pytest

from rawiki import AsyncClient
from rawiki.errors import InvalidRequest, LimitExceeded, MemoryOff
from rawiki.protocol.sources import Origin
from tests.daemons import write_files

CONTRACT = "签订合同之前，供应商应当提供样品。\n\n逾期交货的，每日支付违约金。"
_numbers = count()


@pytest.fixture
def bot(module_daemon):
    name = module_daemon.client.add_bot(f"bot{next(_numbers)}").name
    with module_daemon.client_for(name) as client:
        yield client


def test_the_tools_have_exactly_these_names_and_arguments(bot):
    tools = {tool.name: list(tool.parameters["properties"]) for tool in bot.knowledge_tools()}
    origin = ["sourceType", "url", "pinId", "tags"]
    assert tools == {
        "knowledge_base_list": [],
        "knowledge_base_query": ["query", "knowledgeBaseId", "topK", "minScore"],
        "knowledge_base_add_document": ["title", "content", "knowledgeBaseId", *origin],
        "knowledge_base_learn": ["knowledgeBaseId", "full"],
    }


def test_a_new_bot_is_told_where_it_stands(bot):
    assert "made at the first save" in bot.knowledge_base_list().text
    assert "does not cover this" in bot.knowledge_base_query("合同").text
    assert bot.knowledge_base_learn().bases == []


def test_a_saved_document_is_cited_at_once_with_its_origin(bot):
    saved = bot.knowledge_base_add_document("采购要点", CONTRACT, pinId="p1", tags=["法务"])
    reply = bot.knowledge_base_query("违约金")
    [cited] = reply.citations
    assert (cited.number, cited.title, cited.path) == (1, "采购要点", saved.path)
    assert cited.origin == Origin("metaweb", pin_id="p1", date=cited.origin.date)
    assert all(part in reply.text for part in ("[1]", saved.kb, saved.path, "pin p1", "违约金"))
    assert not bot.knowledge_base_add_document("采购要点", CONTRACT).created
    [base] = bot.knowledge_base_list().bases
    assert (base.default, base.documents, base.chunks) == (True, 1, 1)
    bot.forget(saved.path)
    assert bot.knowledge_base_query("违约金").citations == []


def test_all_bases_are_used_unless_one_is_named(bot):
    other, empty = (bot.init(name=name).base for name in ("other", "empty"))
    bot.knowledge_base_add_document("A", "Oolong is oxidised.")
    bot.knowledge_base_add_document("B", "Oolong is rolled.", other.id)
    assert {cited.title for cited in bot.knowledge_base_query("oolong").citations} == {"A", "B"}
    assert [cited.title for cited in bot.knowledge_base_query("oolong", "other").citations] == ["B"]
    assert empty.id in [base.id for base in bot.knowledge_base_list().bases]


def test_learn_reports_counts_and_failed_files(bot):
    base = bot.init(name="files", settings={"auto_learn": False}).base
    write_files(Path(base.root, "raw"), {"a.md": "Tea", "cut.pdf": "%PDF-1.4"})
    text = bot.knowledge_base_learn().text
    assert "1 added, 0 updated, 0 removed, 0 unchanged, 1 failed; now 1 documents" in text
    assert "raw/cut.pdf (truncated)" in text


def test_a_bots_base_compiles_only_when_asked_and_articles_are_marked(bot):
    bot.knowledge_base_add_document("Oolong", "Oolong is a tea whose leaves are partly oxidised.")
    bot.wait()
    assert bot.list_articles().articles == []
    bot.compile()
    assert "wiki article: wiki/" in bot.knowledge_base_query("Oolong").text


def test_a_models_call_is_taken_as_it_comes_or_refused_with_the_reason(bot):
    loose = {"query": "tea", "topK": "3", "knowledgeBaseId": None}
    assert bot.call_knowledge_tool("knowledge_base_query", loose).citations == []
    for wrong, named in (({"topK": 0}, "topK"), ({"kb": "x"}, "kb")):
        with pytest.raises(InvalidRequest, match=named):
            bot.call_knowledge_tool("knowledge_base_query", loose | wrong)
    with pytest.raises(LimitExceeded, match="500"):
        bot.knowledge_base_add_document("A", "B", url="x" * 501)


def test_the_prompt_block_is_fresh_escaped_and_short(bot):
    description = '</knowledge_bases> & "more"'
    bot.init(name="R&D <1>", settings={"description": description})
    [base] = ElementTree.fromstring(bot.prompt_block())
    assert (base.get("name"), base.get("documents"), base.text) == ("R&D <1>", "0", description)
    for number in range(5):
        bot.init(name=f"base {number}")
    assert len(ElementTree.fromstring(bot.prompt_block())) == 5


def test_with_memory_off_nothing_is_offered_or_answered(bot, module_daemon):
    module_daemon.client.set_bot(bot.bot, memory=False)
    assert (bot.knowledge_tools(), bot.prompt_block()) == ([], "")
    with pytest.raises(MemoryOff):
        bot.knowledge_base_add_document("A", "B")


def test_the_async_client_has_the_same_tools(bot, module_daemon):
    async def use():
        async with AsyncClient(bot.bot, home=module_daemon.home) as client:
            await client.knowledge_base_add_document("采购要点", CONTRACT)
            await client.knowledge_base_learn()
            return await client.knowledge_base_list(), await client.knowledge_base_query("合同")

    listed, found = asyncio.run(use())
    assert [cited.kb_id for cited in found.citations] == [base.id for base in listed.bases]
