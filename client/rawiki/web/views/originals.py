"""A file's own bytes, served so that nothing in them can run."""

import posixpath
from collections.abc import AsyncIterator
from urllib.parse import quote

from starlette.responses import Response, StreamingResponse

from rawiki.protocol.sources import FilePart, ReadFile
from rawiki.web.addresses import PDF, media_type
from rawiki.web.page import Page

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'"


async def original(page: Page) -> Response:
    first = await page.call(ReadFile(page.path, page.kb))
    media = None if "download" in page.request.query_params else media_type(page.path)
    name = quote(posixpath.basename(page.path), safe="")
    headers = {
        "Content-Disposition": f"{'inline' if media else 'attachment'}; filename*=UTF-8''{name}",
        # Browsers switch their PDF viewer off in a sandbox.
        "Content-Security-Policy": _POLICY if media == PDF else f"{_POLICY}; sandbox",
    }
    return StreamingResponse(_parts(page, first), 200, headers, media or "application/octet-stream")


async def _parts(page: Page, part: FilePart) -> AsyncIterator[bytes]:
    offset = 0
    while part.data:
        yield part.data
        offset += len(part.data)
        if offset >= part.size:
            return
        part = await page.call(ReadFile(page.path, page.kb, offset))
