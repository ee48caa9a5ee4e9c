"""The MCP server. It asks the daemon at each request, so a change to a bot holds at once."""

import asyncio
import json
from importlib.resources import files
from itertools import count
from string import Template
from typing import Any

import msgspec
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from rawiki import AsyncClient
from rawiki.errors import InvalidRequest, NotFound, RawikiError
from rawiki.knowledge.calls import AnyCall, describe, object_schema, parse_call
from rawiki.mcp.calls import CALLS, Taken
from rawiki.protocol.compile import CompilerGuide, Tool, ToolResult, UseTool
from rawiki.version import __version__

BASES_URI = "rawiki://knowledge_bases"
COMPILE_PROMPT = "compile"
_READ_ONLY = frozenset(
    {
        "knowledge_base_list",
        "knowledge_base_query",
        "read_document",
        "list_decisions",
        "wiki_changes",
    }
)
_DESTRUCTIVE = frozenset(
    {"forget", "decide_claim", "decide_subject", "decide_article", "exclude_sources"}
)
_LEASE = {"type": "string", "description": "From next_source. By default, the one it gave last."}

_BASE = {"type": "string", "description": "To work on this base's wiki while you hold no source."}
# A host gives up on a call that stays silent for a minute or so.
_PROGRESS_SECONDS = 2

Context = ServerRequestContext[Any]


def _text_of(name: str) -> str:
    return files("rawiki.mcp").joinpath(name).read_text("utf-8")


def _own_tool(call: type[AnyCall]) -> types.Tool:
    tool = describe(call)
    return types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=tool.parameters,
        output_schema=object_schema(call.reply_type()),
        annotations=types.ToolAnnotations(
            read_only_hint=tool.name in _READ_ONLY,
            destructive_hint=tool.name in _DESTRUCTIVE,
            open_world_hint=tool.name == "ingest",
        ),
    )


def _compiler_tool(guide: CompilerGuide, tool: Tool) -> types.Tool:
    properties = tool.parameters.get("properties", {}) | {"lease": _LEASE, "knowledgeBaseId": _BASE}
    return types.Tool(
        name=tool.name,
        description=f"For writing the wiki. {tool.description}",
        input_schema=tool.parameters | {"properties": properties},
        output_schema=object_schema(ToolResult),
        annotations=types.ToolAnnotations(
            read_only_hint=tool.name in guide.read_only,
            destructive_hint=tool.name in guide.destructive,
            open_world_hint=False,
        ),
    )


def _result(text: str, value: object = None, *, failed: bool = False) -> types.CallToolResult:
    return types.CallToolResult(
        content=[types.TextContent(type="text", text=text)],
        structured_content=msgspec.to_builtins(value),
        is_error=failed,
    )


async def _report_progress(context: Context, tool: str) -> None:
    for seconds in count(_PROGRESS_SECONDS, _PROGRESS_SECONDS):
        await asyncio.sleep(_PROGRESS_SECONDS)
        await context.session.report_progress(seconds, message=f"{tool} has run for {seconds} s.")


class _Handlers:
    def __init__(self, client: AsyncClient) -> None:
        self._client = client
        self._lease: str | None = None
        self._instructed = False

    async def list_tools(self, context: Context, _: object) -> types.ListToolsResult:
        if not await self._client.knowledge_tools():
            return types.ListToolsResult(tools=[])
        guide = await self._client.describe_compiler()
        tools = [
            *map(_own_tool, CALLS.values()),
            *(_compiler_tool(guide, one) for one in guide.tools),
        ]
        return types.ListToolsResult(tools=tools)

    async def call_tool(
        self, context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        beating = asyncio.create_task(_report_progress(context, params.name))
        try:
            return await self._carry_out(params)
        finally:
            beating.cancel()

    async def _carry_out(self, params: types.CallToolRequestParams) -> types.CallToolResult:
        arguments = dict(params.arguments or {})
        try:
            if params.name not in CALLS:
                return await self._use_compiler_tool(params.name, arguments)
            call = parse_call(CALLS, params.name, arguments)
            reply = call.reply(await self._client.call(call.request()))
            if isinstance(reply, Taken):
                reply = await self._hold(reply)
            return _result(reply.text, reply)
        except RawikiError as error:
            return _result(f"{error.code}: {error.message}", failed=True)

    async def _hold(self, taken: Taken) -> Taken:
        """Not every host has prompts, so the first reply brings the instructions with it."""
        self._lease = taken.lease or self._lease
        if self._instructed:
            return taken
        self._instructed = True
        guide = await self._client.describe_compiler()
        return msgspec.structs.replace(taken, text=f"{guide.instructions}\n\n{taken.text}")

    async def _use_compiler_tool(
        self, name: str, arguments: dict[str, Any]
    ) -> types.CallToolResult:
        if name not in (tool.name for tool in (await self._client.describe_compiler()).tools):
            raise InvalidRequest(f"There is no tool {name!r}.")
        kb = arguments.pop("knowledgeBaseId", None)
        lease = str(arguments.pop("lease", None) or self._lease or "")
        try:
            result = await self._client.call(UseTool(lease, name, arguments, kb and str(kb)))
        except NotFound:
            self._lease = None if lease == self._lease else self._lease
            raise
        if result.finished and lease == self._lease:
            self._lease = None
        return _result(result.text, result, failed=not result.ok)

    async def list_resources(self, context: Context, _: object) -> types.ListResourcesResult:
        resource = types.Resource(
            uri=BASES_URI,
            name="knowledge_bases",
            description="The <knowledge_bases> block for a system prompt.",
            mime_type="text/xml",
        )
        return types.ListResourcesResult(resources=[resource])

    async def read_resource(
        self, context: Context, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        if str(params.uri) != BASES_URI:
            raise MCPError(types.INVALID_PARAMS, f"The only resource is {BASES_URI}.")
        text = await self._client.prompt_block()
        contents = types.TextResourceContents(uri=BASES_URI, mime_type="text/xml", text=text)
        return types.ReadResourceResult(contents=[contents])

    async def list_prompts(self, context: Context, _: object) -> types.ListPromptsResult:
        base = types.PromptArgument(name="knowledgeBaseId", description="A base's id or name.")
        prompt = types.Prompt(
            name=COMPILE_PROMPT,
            description="Compile the pending sources into the wiki.",
            arguments=[base],
        )
        offered = await self._client.knowledge_tools()
        return types.ListPromptsResult(prompts=[prompt] if offered else [])

    async def get_prompt(
        self, context: Context, params: types.GetPromptRequestParams
    ) -> types.GetPromptResult:
        if params.name != COMPILE_PROMPT:
            raise MCPError(types.INVALID_PARAMS, f"The only prompt is {COMPILE_PROMPT}.")
        kb = (params.arguments or {}).get("knowledgeBaseId")
        named = json.dumps(kb, ensure_ascii=False)
        text = Template(_text_of("compile.md")).substitute(
            bases=f"the base {named}" if kb else "my knowledge bases",
            take=f"next_source with knowledgeBaseId {named}" if kb else "next_source",
            instructions=(await self._client.describe_compiler()).instructions,
        )
        content = types.TextContent(type="text", text=text)
        return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=content)])


def _reporting(handler: Any) -> Any:
    """The SDK hides the message of any error but its own."""

    async def handle(context: Context, params: object) -> Any:
        try:
            return await handler(context, params)
        except RawikiError as error:
            raise MCPError(types.INTERNAL_ERROR, f"{error.code}: {error.message}") from None

    return handle


async def _serve(bot: str | None) -> None:
    async with AsyncClient(bot) as client:
        # An unknown bot ends the server here, where the host shows the reason.
        has_memory = bool(await client.knowledge_tools())
        handlers = _Handlers(client)
        server: Server[Any] = Server(
            "rawiki",
            version=__version__,
            instructions=_text_of("instructions.md") if has_memory else None,
            on_list_tools=_reporting(handlers.list_tools),
            on_call_tool=handlers.call_tool,
            on_list_resources=handlers.list_resources,
            on_read_resource=_reporting(handlers.read_resource),
            on_list_prompts=_reporting(handlers.list_prompts),
            on_get_prompt=_reporting(handlers.get_prompt),
        )
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())


def serve(bot: str | None) -> None:
    """Serve as `bot`, or as the person, until the host closes the connection."""
    asyncio.run(_serve(bot))
