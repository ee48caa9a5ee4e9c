"""The four knowledge tools, as methods of both clients. Their names and arguments are public."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from rawiki.protocol.bases import BotList, ListBots
from rawiki.protocol.compile import Tool
from rawiki.protocol.envelope import R, Request

if TYPE_CHECKING:
    from rawiki.knowledge.calls import AnyCall
    from rawiki.knowledge.replies import Bases, LearnReply, QueryReply, SavedDocument

# Every command imports the client, so `calls` is imported only when a tool is used.


def _parse(name: str, arguments: Mapping[str, Any]) -> "AnyCall":
    from rawiki.knowledge.calls import KNOWLEDGE_CALLS, parse_call

    return parse_call(KNOWLEDGE_CALLS, name, arguments)


def _offered(bots: BotList | None) -> list[Tool]:
    from rawiki.knowledge.calls import KNOWLEDGE_CALLS, describe

    has_memory = bots is None or all(bot.memory for bot in bots.bots)
    return list(map(describe, KNOWLEDGE_CALLS.values())) if has_memory else []


def _arguments(variables: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in variables.items() if name != "self"}


class KnowledgeTools:
    """Part of `Client`."""

    bot: str | None

    def call(self, request: Request[R]) -> R:
        raise NotImplementedError

    def knowledge_tools(self) -> list[Tool]:
        """The tools' definitions, to offer to a model. There are none with memory off."""
        return _offered(self.call(ListBots()) if self.bot else None)

    def call_knowledge_tool(self, name: str, arguments: Mapping[str, Any]) -> Any:
        """Run a call as a model made it. The reply is that of the method of this name."""
        call = _parse(name, arguments)
        return call.reply(self.call(call.request()))

    def knowledge_base_list(self) -> "Bases":
        """List the bases, empty ones too."""
        reply: Bases = self.call_knowledge_tool("knowledge_base_list", {})
        return reply

    def knowledge_base_query(
        self,
        query: str,
        knowledgeBaseId: str | None = None,
        topK: int | None = None,
        minScore: float | None = None,
    ) -> "QueryReply":
        """Get numbered citations, from all of the caller's bases unless one is named."""
        reply: QueryReply = self.call_knowledge_tool("knowledge_base_query", _arguments(locals()))
        return reply

    def knowledge_base_add_document(
        self,
        title: str,
        content: str,
        knowledgeBaseId: str | None = None,
        sourceType: str | None = None,
        url: str | None = None,
        pinId: str | None = None,
        tags: list[str] | None = None,
    ) -> "SavedDocument":
        """Save a document. It is searchable when the call returns."""
        reply: SavedDocument = self.call_knowledge_tool(
            "knowledge_base_add_document", _arguments(locals())
        )
        return reply

    def knowledge_base_learn(
        self, knowledgeBaseId: str | None = None, full: bool = False
    ) -> "LearnReply":
        """Bring search in line with the files."""
        reply: LearnReply = self.call_knowledge_tool("knowledge_base_learn", _arguments(locals()))
        return reply


class AsyncKnowledgeTools:
    """Part of `AsyncClient`."""

    bot: str | None

    async def call(self, request: Request[R]) -> R:
        raise NotImplementedError

    async def knowledge_tools(self) -> list[Tool]:
        """The tools' definitions, to offer to a model. There are none with memory off."""
        return _offered(await self.call(ListBots()) if self.bot else None)

    async def call_knowledge_tool(self, name: str, arguments: Mapping[str, Any]) -> Any:
        """Run a call as a model made it. The reply is that of the method of this name."""
        call = _parse(name, arguments)
        return call.reply(await self.call(call.request()))

    async def knowledge_base_list(self) -> "Bases":
        """List the bases, empty ones too."""
        reply: Bases = await self.call_knowledge_tool("knowledge_base_list", {})
        return reply

    async def knowledge_base_query(
        self,
        query: str,
        knowledgeBaseId: str | None = None,
        topK: int | None = None,
        minScore: float | None = None,
    ) -> "QueryReply":
        """Get numbered citations, from all of the caller's bases unless one is named."""
        reply: QueryReply = await self.call_knowledge_tool(
            "knowledge_base_query", _arguments(locals())
        )
        return reply

    async def knowledge_base_add_document(
        self,
        title: str,
        content: str,
        knowledgeBaseId: str | None = None,
        sourceType: str | None = None,
        url: str | None = None,
        pinId: str | None = None,
        tags: list[str] | None = None,
    ) -> "SavedDocument":
        """Save a document. It is searchable when the call returns."""
        reply: SavedDocument = await self.call_knowledge_tool(
            "knowledge_base_add_document", _arguments(locals())
        )
        return reply

    async def knowledge_base_learn(
        self, knowledgeBaseId: str | None = None, full: bool = False
    ) -> "LearnReply":
        """Bring search in line with the files."""
        reply: LearnReply = await self.call_knowledge_tool(
            "knowledge_base_learn", _arguments(locals())
        )
        return reply
