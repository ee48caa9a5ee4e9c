"""`rawiki mcp`, used by the official client."""

import asyncio
import os
import signal
import sys
from pathlib import Path

import mcp
import pytest

from tests.sources.site import serving
from tests.wiki.harness import FOURTEEN, RETURNS, STORING

QUOTE = "供应商逾期交货的，每日按合同金额的0.5%支付违约金。"
SAMPLE = "签订合同之前，供应商应当提供样品。"
CONTRACT = f"{SAMPLE}\n\n{QUOTE}"


def host(daemon, owner, conversation, **options):
    async def connect():
        arguments = ["-m", "rawiki", "mcp", *owner.split()]
        server = mcp.StdioServerParameters(command=sys.executable, args=arguments, env=daemon.env)
        async with mcp.Client(server, **options) as client:

            async def call(tool, fails=False, **arguments):
                result = await client.call_tool(tool, arguments)
                assert result.is_error == fails, result.content
                return result.content[0].text if fails else result.structured_content

            await conversation(client, call)

    asyncio.run(connect())


@pytest.mark.model
def test_a_bot_saves_finds_and_cites_a_chinese_document(asking_daemon):
    asking_daemon.client.add_bot("ann")
    asking_daemon.make_base({"private.md": "违约金是私事。"}, "private", compile="manual")

    async def conversation(client, call):
        offered = {tool.name for tool in (await client.list_tools()).tools}
        assert {"knowledge_base_query", "ask", "ingest", "lint", "next_source", "finish"} < offered
        saved = await call("knowledge_base_add_document", title="采购合同", content=CONTRACT)
        [cited] = (await call("knowledge_base_query", query="违约金"))["citations"]
        assert (cited["path"], QUOTE in cited["snippet"]) == (saved["path"], True)
        passage = await call("read_document", path=cited["path"], line=cited["line"])
        assert passage["text"] == QUOTE
        answer = await call("ask", question="供应商逾期交货的违约金是多少？")
        assert QUOTE in answer["citations"][0]["quote"]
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
        assert (taken["path"], QUOTE in taken["text"]) == ("raw/合同.md", False)
        assert QUOTE in (await call("read_source"))["text"]
        assert "5" in await call("create_article", True, **article("违约金为每日5%。"))
        await call("create_article", **article("逾期交货的违约金为每日0.5%。"))
        assert (await call("finish", verdicts=["new"]))["finished"]
        assert (await call("next_source", knowledgeBaseId="law"))["lease"] is None
        assert "违约责任" in (await call("list_articles", knowledgeBaseId="law"))["text"]
        more = {"text": SAMPLE, "quotes": [{"text": SAMPLE, "source": "raw/合同.md"}]}
        await call("add_claims", path="违约责任", claims=[more], knowledgeBaseId="law")
        hints = {tool.name: tool.annotations for tool in (await client.list_tools()).tools}
        assert hints["read_article"].read_only_hint and hints["remove_claim"].destructive_hint
        assert not hints["add_table"].read_only_hint and not hints["add_table"].destructive_hint
        findings = (await call("lint", knowledgeBaseId="law"))["findings"]
        assert {finding["rule"] for finding in findings} - {"orphan"} == {
            "unverified"
        }  # no checker

        with serving() as site:
            targets = [site.page("/a", "Tea"), f"{base.root}/raw/合同.md"]
            items = (await call("ingest", urls=targets, knowledgeBaseId="law"))["items"]
            assert ([item["code"] for item in items], site.requests) == (["not_public"] * 2, [])

    host(module_daemon, "--user", conversation, mode="legacy")
    [written] = Path(base.wiki).rglob("违约责任.md")
    assert "逾期交货的违约金为每日0.5%。[^" in written.read_text()
    assert f'#L3): "{QUOTE}"' in written.read_text()


def test_a_long_call_sends_progress(module_daemon):
    beats = []

    async def conversation(client, call):
        async def hear(progress, total, message):
            beats.append(message)
            os.kill(module_daemon.pid, signal.SIGCONT)

        await client.list_tools()
        os.kill(module_daemon.pid, signal.SIGSTOP)
        try:
            await client.call_tool("knowledge_base_list", {}, progress_callback=hear)
        finally:
            os.kill(module_daemon.pid, signal.SIGCONT)

    host(module_daemon, "--user", conversation)
    assert beats[0] == "knowledge_base_list has run for 2 s."


def test_an_unknown_bot_is_told_so_at_the_start(module_daemon):
    done = module_daemon.cli("mcp", "--bot", "nobody", input="")
    assert (done.returncode, done.stdout) == (1, "")
    assert "rawiki bot add" in done.stderr


def test_an_assistant_passes_on_decisions(module_daemon):
    files = {"terms.md": RETURNS, "faq.md": f"# Returns\n\n{FOURTEEN}", "tea.md": STORING}
    kb = {"knowledgeBaseId": module_daemon.make_base(files, "decided").id}

    async def conversation(client, call):
        await call("decide_claim", decision="settle", article="Returns", claim="14 days", **kb)
        await call("decide_subject", decision="alias", name="Returns", other="Refunds", **kb)
        renamed = await call("decide_article", decision="rename", article="Refunds", to="Aa", **kb)
        text = (await call("read_document", path=renamed["path"], **kb))["text"]
        assert "14 days" in text and "30 days" not in text
        (excluded,) = (await call("exclude_sources", pattern="tea.md", **kb))["decisions"]
        assert "the article was removed" in (await call("wiki_changes", **kb))["text"]
        await call("undo_decision", id=excluded["id"], **kb)
        kinds = [one["kind"] for one in (await call("list_decisions", **kb))["decisions"]]
        assert kinds == ["reject", "alias", "alias"]

    host(module_daemon, "--user", conversation)
