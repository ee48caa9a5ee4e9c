"""`rawiki mcp`, used by the official client."""

import asyncio
import json
import os
import signal
from pathlib import Path

import mcp
import pytest

from rawiki import AsyncClient
from rawiki.mcp import server
from tests.daemons import Daemon
from tests.sources.site import serving
from tests.wiki.compilers.writer.tea import FILES, LATER, SENCHA, cite
from tests.wiki.harness import FOURTEEN, RETURNS, STORING

QUOTE = "供应商逾期交货的，每日按合同金额的0.5%支付违约金。"
SAMPLE = "签订合同之前，供应商应当提供样品。"
CONTRACT = f"{SAMPLE}\n\n{QUOTE}"


def talk(server, conversation, **options):
    """`call` gives a tool's values if it has any, and else its text."""

    async def connect():
        async with mcp.Client(server, **options) as client:

            async def call(tool, fails=False, **arguments):
                result = await client.call_tool(tool, arguments)
                assert result.is_error == fails, result.content
                return result.structured_content or result.content[0].text

            await conversation(client, call)

    asyncio.run(connect())


def host(daemon, owner, conversation, **options):
    printed = daemon.cli("mcp", "--print-config", "cursor", *owner.split()).stdout
    settings = json.loads(printed)["mcpServers"]["rawiki"]
    assert settings["env"]["RAWIKI_HOME"] == str(daemon.home)
    talk(mcp.StdioServerParameters(**settings | {"env": daemon.env}), conversation, **options)


@pytest.mark.model
def test_a_bot_saves_finds_and_cites_a_chinese_document(asking_daemon):
    asking_daemon.client.add_bot("ann")
    asking_daemon.make_base({"private.md": "违约金是私事。"}, "private", compile="manual")

    async def conversation(client, call):
        offered = {tool.name for tool in (await client.list_tools()).tools}
        assert {"knowledge_base_query", "ask", "ingest", "lint", "list_articles"} < offered
        assert len(offered) <= 18 and not offered & {"next_source", "finish"}
        saved = await call("knowledge_base_add_document", title="采购合同", content=CONTRACT)
        [cited] = (await call("knowledge_base_query", query="违约金"))["citations"]
        assert (cited["path"], QUOTE in cited["snippet"]) == (saved["path"], True)
        passage = await call("read_document", path=cited["path"], line=cited["line"])
        assert passage == QUOTE
        answer = await call("ask", question="供应商逾期交货的违约金是多少？")
        assert QUOTE in answer and saved["path"] in answer
        block = (await client.read_resource("rawiki://knowledge_bases")).contents[0].text
        assert 'documents="1"' in block
        assert (await call("knowledge_base_learn"))["bases"][0]["docs"] == 1
        await call("forget", path=saved["path"])
        assert (await call("knowledge_base_list"))["bases"][0]["documents"] == 0

        assert "topK" in await call("knowledge_base_query", True, query="x", topK=99)
        asking_daemon.client.set_bot("ann", memory=False)
        assert (await client.list_tools()).tools == []
        assert "memory_off" in await call("knowledge_base_query", True, query="x")

    host(asking_daemon, "--bot ann", conversation)


def test_an_assistant_compiles_a_source_into_an_article(module_daemon):
    base = module_daemon.make_base({"合同.md": CONTRACT}, "law", compiler="external")

    def article(text):
        return {"title": "违约责任", "claims": [{"text": text, "quotes": [{"text": QUOTE}]}]}

    async def conversation(client, call):
        prompt = await client.get_prompt("compile", {"knowledgeBaseId": "law"})
        assert "next_source" in prompt.messages[0].content.text
        assert "next_source" in await call("read_source", True, knowledgeBaseId="law")
        taken = await call("next_source", knowledgeBaseId="law")
        assert "raw/合同.md" in taken and QUOTE not in taken
        assert QUOTE in await call("read_source")
        assert "5" in await call("create_article", True, **article("违约金为每日5%。"))
        await call("create_article", **article("逾期交货的违约金为每日0.5%。"))
        assert "Logged" in await call("finish", verdicts=["new"])
        assert "No source" in await call("next_source", knowledgeBaseId="law")
        assert "违约责任" in await call("list_articles", knowledgeBaseId="law")
        more = {"text": SAMPLE, "quotes": [{"text": SAMPLE, "source": "raw/合同.md"}]}
        await call("add_claims", path="违约责任", claims=[more], knowledgeBaseId="law")
        hints = {tool.name: tool.annotations for tool in (await client.list_tools()).tools}
        assert hints["read_article"].read_only_hint and hints["remove_claim"].destructive_hint
        assert not hints["add_claims"].read_only_hint and not hints["add_claims"].destructive_hint
        assert "- unverified in" in await call("lint", knowledgeBaseId="law")  # no checker

        with serving() as site:
            targets = [site.page("/a", "Tea"), f"{base.root}/raw/合同.md"]
            told = await call("ingest", urls=targets, knowledgeBaseId="law")
            assert (told.count(": failed."), site.requests) == (2, [])

    host(module_daemon, "--user", conversation, mode="legacy")
    [written] = Path(base.wiki).rglob("违约责任.md")
    assert "逾期交货的违约金为每日0.5%。[^" in written.read_text()
    assert f'#L3): "{QUOTE}"' in written.read_text()


def test_a_long_call_sends_progress_and_then_a_way_to_ask_again(module_daemon, monkeypatch):
    monkeypatch.setattr(server, "LONGEST_CALL_SECONDS", 3)
    served, beats = server.Host(AsyncClient(home=module_daemon.home)), []

    async def conversation(client, call):
        async def hear(progress, total, message):
            beats.append(message)

        await client.list_tools()
        os.kill(module_daemon.pid, signal.SIGSTOP)
        try:
            reply = await client.call_tool("knowledge_base_list", {}, progress_callback=hear)
        finally:
            os.kill(module_daemon.pid, signal.SIGCONT)
        job = reply.content[0].text.split('"')[1]
        assert "bases" in await call("wait", job=job)
        assert "no such job" in await call("wait", True, job=job)

    talk(server.build_server(lambda _: served), conversation)
    assert beats == ["It has run for 3 s."]


def test_the_greeting_needs_no_daemon_and_an_unknown_bot_is_told_so_afterwards(tmp_path):
    daemon = Daemon(tmp_path)

    async def conversation(client, call):
        assert daemon.pid is None
        with pytest.raises(mcp.MCPError, match="rawiki bot add"):
            await client.list_tools()

    try:
        host(daemon, "--bot nobody", conversation, mode="legacy")
    finally:
        daemon.stop()


def test_an_assistant_passes_on_decisions(module_daemon):
    files = {"terms.md": RETURNS, "faq.md": f"# Returns\n\n{FOURTEEN}", "tea.md": STORING}
    kb = {"knowledgeBaseId": module_daemon.make_base(files, "decided").id}

    async def conversation(client, call):
        decisions = [
            {"decision": "settle", "target": "Returns", "claim": "14 days", "to": None},
            {"decision": "merge", "target": "Nothing", "to": "Returns"},
            {"decision": "alias", "target": "Returns", "to": "Refunds"},
            {"decision": "rename", "target": "Refunds", "to": "wiki/rules/Aa.md"},
            {"decision": "move", "target": "Aa", "to": "terms"},
            {"decision": "exclude", "target": "tea.md"},
        ]
        told = await call("decide", decisions=decisions, **kb)
        assert "Done: 5 of 6" in told and "NOT DONE, merge Nothing" in told
        assert "in wiki/rules/Aa.md" in told
        text = await call("read_document", path="wiki/terms/Aa.md", **kb)
        assert "14 days" in text and "30 days" not in text
        assert "the article was removed" in await call("wiki_changes", **kb)
        undo = {"decision": "undo", "target": told.rpartition("(id ")[2].rstrip(")")}
        await call("decide", decisions=[undo], **kb)
        assert "Decisions: 4" in await call("list_decisions", **kb)
        assert "one call of `decide`" in (await client.get_prompt("tidy")).messages[0].content.text

    host(module_daemon, "--user", conversation)


def test_an_assistant_plans_and_rewrites_on_a_default_base(module_daemon):
    kb = {"knowledgeBaseId": (base := module_daemon.make_base(FILES, "teas")).id}
    lead = "Sencha is a green tea from Japan."

    async def conversation(client, call):
        assert "Assam (" in await call("plan_subjects", **kb)
        await call("plan_subjects", reply="Assam | drop\nSencha | Sencha | teas", **kb)
        task = await call("get_passages", subjects=["Sencha"], **kb)
        text = f"# Sencha\n\n{lead} {cite(task, 'green')}"
        assert f"{SENCHA} is written: 1 of 1" in await call("write_article", text=text, **kb)
        await call("knowledge_base_add_document", title="Sencha", content=LATER, **kb)
        module_daemon.client.compile(base.id)
        listed = await call("list_articles", **kb)
        assert "1 claims, due" in listed and "Assam" not in listed

    host(module_daemon, "--user", conversation)
    assert "0 articles" in module_daemon.cli("compile", "--estimate", "--kb", "teas").stdout
