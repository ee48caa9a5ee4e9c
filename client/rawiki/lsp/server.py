"""The language server. All that it knows comes from the daemon."""

import functools
import tempfile
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from rawiki import AsyncClient
from rawiki.errors import NotFound, RawikiError
from rawiki.lsp import hover
from rawiki.lsp.buffer import Buffer, lines_of, pointed_at
from rawiki.lsp.completion import TRIGGERS, complete
from rawiki.lsp.diagnostics import FIX_COMMAND, Diagnostics, fixes
from rawiki.lsp.places import Places, at_line
from rawiki.protocol.search import Hit
from rawiki.protocol.wiki import Citation, Link
from rawiki.version import __version__

_MOST_SYMBOLS = 20

AtCursor = types.HoverParams | types.DefinitionParams | types.ReferenceParams


class _Features:
    def __init__(self, server: LanguageServer, scratch: Path) -> None:
        self._server = server
        self._client = AsyncClient()
        self._places = Places(self._client, scratch)
        self._diagnostics = Diagnostics(server, self._client, self._buffer, self.report)
        self._reported = ""

    def report(self, error: RawikiError) -> None:
        """A half-typed path is no fault, and a lasting fault is told once, not at each key."""
        if not isinstance(error, NotFound) and error.message != self._reported:
            self._reported = error.message
            message = f"rawiki: {error.message}"
            self._server.window_show_message(
                types.ShowMessageParams(types.MessageType.Warning, message)
            )

    async def _buffer(self, uri: str) -> Buffer | None:
        """None for a file that is in no base."""
        if (file := to_fs_path(uri)) is None:
            return None
        # Editors differ in what they percent-encode, so files are compared, and not URIs.
        if (known := self._places.originals.get(file)) is None:
            try:
                located = await self._client.locate(file)
            except NotFound:
                return None
            known = located.kb_id, located.path
        workspace = self._server.workspace
        lines = lines_of(workspace.get_text_document(uri).source)
        return Buffer(uri, *known, lines, workspace.position_codec)

    async def _pointed_at(
        self, params: AtCursor
    ) -> tuple[Buffer | None, Citation | Link | None, types.Range | None]:
        buffer = await self._buffer(params.text_document.uri)
        if buffer is None or not buffer.is_article:
            return buffer, None, None
        view = await self._client.read_article(buffer.path, buffer.kb, buffer.text)
        target, where = pointed_at(buffer, view, params.position) or (None, None)
        return buffer, target, where

    async def changed(self, params: types.DidChangeTextDocumentParams) -> None:
        self._diagnostics.refresh(params.text_document.uri)

    async def closed(self, params: types.DidCloseTextDocumentParams) -> None:
        self._diagnostics.clear(params.text_document.uri)

    async def hover(self, params: types.HoverParams) -> types.Hover | None:
        buffer, target, where = await self._pointed_at(params)
        if buffer is None or target is None or not target.path:
            return None
        if isinstance(target, Citation):
            card = hover.citation_card(target)
        else:
            shown = await self._client.show(
                target.path, buffer.kb, target.target_line, limit=hover.PREVIEW_CHARACTERS
            )
            card = hover.link_card(shown)
        return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, card), where)

    async def definition(self, params: types.DefinitionParams) -> types.Location | None:
        buffer, target, _ = await self._pointed_at(params)
        if buffer is None or target is None or not target.path:
            return None
        find = functools.partial(self._places.find, buffer.codec, buffer.kb, target.path)
        if isinstance(target, Link):
            page = target.anchor.removeprefix("page=")
            is_page = page != target.anchor and page.isdecimal() and len(page) < 10
            return await find(line=target.target_line, page=int(page) if is_page else None)
        length = (target.end or 0) - (target.offset or 0)
        return await find(offset=target.offset, length=length, line=target.line, page=target.page)

    async def references(self, params: types.ReferenceParams) -> list[types.Location]:
        """In a source, the claims that cite the cursor's line, or else all that cite the file."""
        buffer, target, _ = await self._pointed_at(params)
        if buffer is None:
            return []
        path = (target and target.path) or buffer.path
        mentions = (await self._client.citing(path, buffer.kb)).mentions
        line = None if buffer.is_article else params.position.line + 1
        of_line = [mention for mention in mentions if line and mention.source_line == line]
        places = dict.fromkeys((one.absolute_path, one.line) for one in of_line or mentions)
        return [at_line(*place) for place in places]

    async def completion(self, params: types.CompletionParams) -> types.CompletionList | None:
        buffer = await self._buffer(params.text_document.uri)
        if buffer is None or not buffer.is_article:
            return None
        return await complete(self._client, buffer, params.position)

    async def code_actions(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        buffer = await self._buffer(params.text_document.uri)
        if buffer is None or not buffer.is_article:
            return []
        return await fixes(self._client, buffer, params.range)

    async def fix_base(self, kb: str) -> None:
        await self._client.lint(kb, fix=True)

    async def symbols(self, params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
        if not params.query.strip():
            return []
        hits = (await self._client.search(params.query, top_k=_MOST_SYMBOLS)).hits
        return [await self._symbol(hit) for hit in hits]

    async def _symbol(self, hit: Hit) -> types.SymbolInformation:
        start, end = hit.highlights[0] if hit.highlights else (0, 0)
        codec = self._server.workspace.position_codec
        try:
            location = await self._places.find(
                codec, hit.kb_id, hit.path, offset=hit.offset + start, length=end - start
            )
        except RawikiError:
            location = at_line(hit.absolute_path, hit.line)
        return types.SymbolInformation(
            # Editors filter symbols by the query again, so the name holds the matching words.
            name=" ".join(f"{hit.title}: {hit.excerpt or hit.snippet}".split()),
            kind=types.SymbolKind.Module if hit.kind == "article" else types.SymbolKind.File,
            location=location,
            container_name=hit.kb,
        )


def _register(server: LanguageServer, features: _Features) -> None:
    def reporting(handler: Callable[[Any], Awaitable[Any]]) -> Callable[[Any], Awaitable[Any]]:
        async def handle(params: Any) -> Any:
            try:
                return await handler(params)
            except RawikiError as error:
                features.report(error)
                return None

        return handle

    completion = types.CompletionOptions(trigger_characters=TRIGGERS)
    quick_fixes = types.CodeActionOptions(code_action_kinds=[types.CodeActionKind.QuickFix])
    handlers: list[tuple[str, object, Callable[[Any], Awaitable[Any]]]] = [
        (types.TEXT_DOCUMENT_DID_OPEN, None, features.changed),
        (types.TEXT_DOCUMENT_DID_CHANGE, None, features.changed),
        (types.TEXT_DOCUMENT_DID_CLOSE, None, features.closed),
        (types.TEXT_DOCUMENT_HOVER, None, features.hover),
        (types.TEXT_DOCUMENT_DEFINITION, None, features.definition),
        (types.TEXT_DOCUMENT_REFERENCES, None, features.references),
        (types.TEXT_DOCUMENT_COMPLETION, completion, features.completion),
        (types.TEXT_DOCUMENT_CODE_ACTION, quick_fixes, features.code_actions),
        (types.WORKSPACE_SYMBOL, None, features.symbols),
    ]
    for method, options, handler in handlers:
        server.feature(method, options)(reporting(handler))
    server.command(FIX_COMMAND)(reporting(features.fix_base))


def serve() -> None:
    """Serve one editor over stdio, as the person."""
    # With whole texts, lines are counted in one place only.
    server = LanguageServer("rawiki", __version__, types.TextDocumentSyncKind.Full)
    with tempfile.TemporaryDirectory(prefix="rawiki-text-") as scratch:
        _register(server, _Features(server, Path(scratch).resolve()))
        server.start_io()
