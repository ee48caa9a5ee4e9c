"""The MCP server. It asks the daemon at each request, so a change to a bot holds at once."""

import asyncio
import json
import secrets
from collections.abc import Callable
from importlib.resources import files
from string import Template
from typing import Any

import msgspec
from cachetools import LRUCache
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from rawiki import AsyncClient
from rawiki.errors import InvalidRequest, NotFound, RawikiError
from rawiki.knowledge.calls import KNOWLEDGE_CALLS, describe, parse_call
from rawiki.mcp.calls import CALLS, McpCall, NextCall, SearchCall, WaitCall
from rawiki.protocol.compile import Tool
from rawiki.version import __version__

BASES_URI = "rawiki://knowledge_bases"
_PROMPTS = {
    "tidy": "Tidy a wiki: merge, rename, file and rewrite its articles.",
    "compile": "Compile the pending sources into the wiki.",
}
_CALLS: dict[str, Any] = KNOWLEDGE_CALLS | {one.tool: one for one in (SearchCall, *CALLS)}
_READING = ("knowledge_base_list", "knowledge_base_query")
# The one tool of the compiler that every base has a use for.
_LISTING = "list_articles"
_LEASE = {"lease": {"type": "string", "description": "By default, next_source's last."}}
_BASE = {"knowledgeBaseId": {"type": "string"}}
# Hosts end a call at about a minute, whatever its progress.
LONGEST_CALL_SECONDS = 45
_PROGRESS_SECONDS = 3
_KEPT_JOBS = 100

Context = ServerRequestContext[Any, Any]
Result = types.CallToolResult


def _text_of(name: str) -> str:
    return files("rawiki.mcp").joinpath(name).read_text("utf-8")


def _tool(tool: Tool, effect: str, more: dict[str, Any]) -> types.Tool:
    properties = tool.parameters.get("properties", {}) | more
    return types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=tool.parameters | {"properties": properties},
        annotations=types.ToolAnnotations(
            read_only_hint=effect == "reads",
            destructive_hint=effect == "destroys",
            open_world_hint=tool.name == "ingest",
        ),
    )


def _result(text: str, value: object = None, *, failed: bool = False) -> Result:
    content = types.TextContent(type="text", text=text)
    return Result(content=[content], structured_content=value, is_error=failed)


class Host:
    """One owner's side of the server."""

    def __init__(self, client: AsyncClient) -> None:
        self.client = client
        self._lease = ""
        self._jobs: LRUCache[str, asyncio.Task[Result]] = LRUCache(_KEPT_JOBS)

    async def _holds_sources(self) -> bool:
        bases = (await self.client.list_bases()).bases
        return any(base.writable and base.compiler == "external" for base in bases)

    async def list_tools(self, context: Context, _: object) -> types.ListToolsResult:
        if not await self.client.knowledge_tools():
            return types.ListToolsResult(tools=[])
        guide, external = await self.client.describe_compiler(), await self._holds_sources()
        tools = [
            _tool(describe(call), "reads" if name in _READING else getattr(call, "effect", ""), {})
            for name, call in _CALLS.items()
            if external or call is not NextCall
        ]
        effects = dict.fromkeys(guide.read_only, "reads")
        effects |= dict.fromkeys(guide.destructive, "destroys")
        tools += (
            _tool(one, effects.get(one.name, ""), _BASE | (_LEASE if external else {}))
            for one in guide.tools
            if external or one.name == _LISTING
        )
        return types.ListToolsResult(tools=tools)

    async def call_tool(self, context: Context, params: types.CallToolRequestParams) -> Result:
        """Work that outlasts the call goes on, and `wait` fetches its result."""
        arguments = dict(params.arguments or {})
        if params.name != WaitCall.tool:
            job = secrets.token_hex(4)
            task = asyncio.create_task(self._answer(params.name, arguments))
        elif (job := str(arguments.get("job"))) in self._jobs:
            task = self._jobs[job]
        else:
            return _result("There is no such job. Make the first call again.", failed=True)
        self._jobs[job] = task
        for seconds in range(_PROGRESS_SECONDS, LONGEST_CALL_SECONDS + 1, _PROGRESS_SECONDS):
            if (await asyncio.wait([task], timeout=_PROGRESS_SECONDS))[0]:
                self._jobs.pop(job, None)
                return task.result()
            await context.session.report_progress(seconds, message=f"It has run for {seconds} s.")
        return _result(f'It is still running. Call wait with job "{job}" for its result.')

    async def _answer(self, name: str, arguments: dict[str, Any]) -> Result:
        try:
            if name not in _CALLS:
                return await self._use_compiler_tool(name, arguments)
            call = parse_call(_CALLS, name, arguments)
            if isinstance(call, NextCall):
                return _result(await self._take_source(call))
            if isinstance(call, McpCall):
                return _result(await call.run(self.client))
            values = msgspec.to_builtins(call.reply(await self.client.call(call.request())))
            return _result(values.pop("text"), values)
        except RawikiError as error:
            return _result(f"{error.code}: {error.message}", failed=True)

    async def _take_source(self, call: NextCall) -> str:
        """Not every host has prompts, so the reply brings the instructions with it."""
        taken = await self.client.next_source(call.kb)
        if not taken.lease:
            return "No source is pending."
        self._lease = taken.lease
        guide = "" if call.instructed else (await self.client.describe_compiler()).instructions
        lease = f"Your lease is {taken.lease}. Other pending sources: {taken.remaining}."
        return f"{guide}\n\n{taken.prompt}\n\n{lease}".lstrip()

    async def _use_compiler_tool(self, name: str, arguments: dict[str, Any]) -> Result:
        if name not in (tool.name for tool in (await self.client.describe_compiler()).tools):
            raise InvalidRequest(f"There is no tool {name!r}.")
        kb = arguments.pop("knowledgeBaseId", None)
        lease = str(arguments.pop("lease", None) or self._lease)
        try:
            result = await self.client.use_tool(lease, name, arguments, str(kb) if kb else None)
        except NotFound:
            self._lease = "" if lease == self._lease else self._lease
            raise
        if result.finished and lease == self._lease:
            self._lease = ""
        return _result(result.text, failed=not result.ok)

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
        text = await self.client.prompt_block()
        contents = types.TextResourceContents(uri=BASES_URI, mime_type="text/xml", text=text)
        return types.ReadResourceResult(contents=[contents])

    async def list_prompts(self, context: Context, _: object) -> types.ListPromptsResult:
        if not await self.client.knowledge_tools():
            return types.ListPromptsResult(prompts=[])
        base = types.PromptArgument(name="knowledgeBaseId", description="A base's id or name.")
        prompts = [
            types.Prompt(name=name, description=description, arguments=[base])
            for name, description in _PROMPTS.items()
            if name != "compile" or await self._holds_sources()
        ]
        return types.ListPromptsResult(prompts=prompts)

    async def get_prompt(
        self, context: Context, params: types.GetPromptRequestParams
    ) -> types.GetPromptResult:
        if params.name not in _PROMPTS:
            raise MCPError(types.INVALID_PARAMS, f"The prompts are: {', '.join(_PROMPTS)}.")
        kb = (params.arguments or {}).get("knowledgeBaseId")
        named = json.dumps(kb, ensure_ascii=False)
        text = Template(_text_of(f"{params.name}.md")).substitute(
            base=f"the base whose knowledgeBaseId is {named}" if kb else "my knowledge base",
            tidying=_text_of("SKILL.md").partition("## Tidy\n")[2].strip(),
        )
        content = types.TextContent(type="text", text=text)
        return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=content)])


def build_server(host_of: Callable[[Context], Host]) -> Server[Any]:
    """It answers `initialize` by itself: the daemon is started by the first request after that."""

    def handler(method: Any) -> Any:
        async def handle(context: Context, params: object) -> Any:
            try:
                return await method(host_of(context), context, params)
            except RawikiError as error:  # the SDK hides the message of any error but its own
                raise MCPError(types.INTERNAL_ERROR, f"{error.code}: {error.message}") from None

        return handle

    return Server(
        "rawiki",
        version=__version__,
        instructions=_text_of("instructions.md"),
        on_list_tools=handler(Host.list_tools),
        on_call_tool=handler(Host.call_tool),
        on_list_resources=handler(Host.list_resources),
        on_read_resource=handler(Host.read_resource),
        on_list_prompts=handler(Host.list_prompts),
        on_get_prompt=handler(Host.get_prompt),
    )


async def _serve(bot: str | None) -> None:
    async with AsyncClient(bot) as client, stdio_server() as (reading, writing):
        host = Host(client)
        server = build_server(lambda _: host)
        await server.run(reading, writing, server.create_initialization_options())


def serve(bot: str | None) -> None:
    """Serve on stdio as `bot`, or as the person, until the host closes the connection."""
    asyncio.run(_serve(bot))
