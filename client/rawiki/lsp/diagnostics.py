"""Lint's findings in the open articles, kept current, and their fixes."""

import asyncio
from collections.abc import Awaitable, Callable

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from rawiki import AsyncClient
from rawiki.errors import RawikiError
from rawiki.lsp.buffer import Buffer
from rawiki.protocol.wiki import Finding

FIX_COMMAND = "rawiki.lintFix"
# A pause in typing, or in a burst of events.
_QUIET_SECONDS = 0.3
_RECONNECT_SECONDS = 5
_CHANGES = frozenset({"connected", "learned", "compiled", "article", "bases"})


def _diagnostic(buffer: Buffer, finding: Finding) -> types.Diagnostic:
    return types.Diagnostic(
        range=buffer.range(finding.line or 1),
        message=finding.message,
        severity=types.DiagnosticSeverity.Warning,
        code=finding.rule,
        source="rawiki",
    )


async def _findings(client: AsyncClient, buffer: Buffer) -> list[Finding]:
    result = await client.check_wiki(buffer.kb, buffer.path, buffer.text)
    return [finding for finding in result.findings if finding.path == buffer.path]


async def fixes(client: AsyncClient, buffer: Buffer, chosen: types.Range) -> list[types.CodeAction]:
    """Lint runs again on the text as it is now, so that no fix lands on a line that has moved."""
    actions = []
    for finding in await _findings(client, buffer):
        is_chosen = chosen.start.line < (finding.line or 1) <= chosen.end.line + 1
        if not is_chosen or not (finding.fix or finding.replacement):
            continue
        action = types.CodeAction(
            title=finding.fix or "Mend this line",
            kind=types.CodeActionKind.QuickFix,
            diagnostics=[_diagnostic(buffer, finding)],
        )
        if new := finding.replacement:
            edit = types.TextEdit(buffer.range(new.line), new.text)
            action.edit = types.WorkspaceEdit(changes={buffer.uri: [edit]})
        else:
            action.title += " (runs lint --fix on the base)"
            action.command = types.Command(
                title=action.title, command=FIX_COMMAND, arguments=[buffer.kb]
            )
        actions.append(action)
    return actions


class Diagnostics:
    def __init__(
        self,
        server: LanguageServer,
        client: AsyncClient,
        buffer_of: Callable[[str], Awaitable[Buffer | None]],
        report: Callable[[RawikiError], None],
    ) -> None:
        self._server = server
        self._client = client
        self._buffer_of = buffer_of
        self._report = report
        self._checks: dict[str, asyncio.Task[None]] = {}
        self._stale: set[str] = set()
        self._listener: asyncio.Task[None] | None = None

    def refresh(self, uri: str) -> None:
        """Check soon. However often this is asked for, one check of a file runs at a time."""
        self._stale.add(uri)
        if uri not in self._checks or self._checks[uri].done():
            self._checks[uri] = asyncio.create_task(self._check(uri))

    def clear(self, uri: str) -> None:
        self._stale.discard(uri)
        if check := self._checks.pop(uri, None):
            check.cancel()
        self._publish(uri, [])

    async def _check(self, uri: str) -> None:
        while uri in self._stale:
            await asyncio.sleep(_QUIET_SECONDS)
            self._stale.discard(uri)
            try:
                buffer = await self._buffer_of(uri)
                self._listener = self._listener or asyncio.create_task(self._listen())
                if buffer and buffer.is_article:
                    findings = await _findings(self._client, buffer)
                    self._publish(uri, [_diagnostic(buffer, finding) for finding in findings])
            except RawikiError as error:
                self._report(error)

    def _publish(self, uri: str, diagnostics: list[types.Diagnostic]) -> None:
        params = types.PublishDiagnosticsParams(uri=uri, diagnostics=diagnostics)
        self._server.text_document_publish_diagnostics(params)

    async def _listen(self) -> None:
        """A change to a source can break a citation in an article that nobody touches."""
        while True:
            try:
                async for event in self._client.events():
                    if event.kind in _CHANGES:
                        for uri in list(self._checks):
                            self.refresh(uri)
            except RawikiError as error:
                self._report(error)
                await asyncio.sleep(_RECONNECT_SECONDS)
