"""A file's own bytes, served so that nothing in them can run."""

import posixpath
from collections.abc import AsyncIterator
from urllib.parse import quote

from starlette.responses import RedirectResponse, Response, StreamingResponse

from rawiki.errors import NotFound
from rawiki.protocol.sources import FilePart, ReadFile
from rawiki.protocol.wiki import Resolve
from rawiki.web.addresses import PDF, anchored_url, media_type, url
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


async def follow(page: Page) -> Response:
    """Follow a link such as `/guide.md`, whose site's root may be any folder above the source."""
    query = page.request.query_params
    link = query.get("to", "")
    (path,) = (await page.call(Resolve(page.path, [quote(link)], page.kb))).paths
    if path is None:
        raise NotFound(page.language.text("This base holds no {path}.", path=link))
    if query.get("view") == "file":
        return RedirectResponse(url(page.kb, "file", path))
    return RedirectResponse(anchored_url(page.kb, path, query.get("anchor", "")))
