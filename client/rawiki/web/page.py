"""What every view has at hand: the daemon, the chosen base, the language and the templates."""

import functools
from collections.abc import Awaitable, Callable

import msgspec
from anyio import from_thread
from starlette.requests import Request as HttpRequest
from starlette.responses import HTMLResponse, Response

from rawiki.async_client import AsyncClient
from rawiki.errors import InvalidRequest, NotFound, RawikiError
from rawiki.protocol.daemon import BaseStatus, DaemonStatus, Status
from rawiki.protocol.envelope import R, Request
from rawiki.protocol.wiki import Resolve
from rawiki.web.language import language_of
from rawiki.web.templating import render_template

HTTP_STATUS = {
    "invalid_request": 400,
    "forbidden": 403,
    "not_found": 404,
    "unknown_bot": 404,
    "conflict": 409,
    "limit_exceeded": 413,
    "internal": 500,
}
# Every other code says that the daemon, a folder or a model is away for now.
UNAVAILABLE = 503


class Page:
    """One request for a page, or for a part of one."""

    def __init__(self, request: HttpRequest) -> None:
        self.request = request
        self.client: AsyncClient = request.state.client
        self.language = language_of(request)
        self._told: int = request.state.live.told
        self.kb: str = request.path_params.get("kb", "")
        self.path: str = request.path_params.get("path", "").rstrip("/")

    async def call(self, request: Request[R]) -> R:
        return await self.client.call(request)

    def resolve(self, targets: list[str]) -> list[str | None]:
        """The files that links of this page's file open. For the thread that renders it."""
        return from_thread.run(self.call, Resolve(self.path, targets, self.kb)).paths

    def query(self, shape: type[R]) -> R:
        """The query string as a struct. An empty value counts as none."""
        given = {name: value for name, value in self.request.query_params.items() if value}
        try:
            return msgspec.convert(given, shape, strict=False)
        except msgspec.ValidationError as error:
            raise InvalidRequest(f"The address is wrong: {error}.") from None

    def part(self, template: str, http_status: int = 200, /, **values: object) -> Response:
        own = {"request": self.request, "kb": self.kb, "path": self.path, "told": self._told}
        return HTMLResponse(render_template(template, self.language, **own, **values), http_status)

    async def whole(self, template: str, http_status: int = 200, /, **values: object) -> Response:
        """A page in its frame, which shows every base and what the daemon is doing."""
        status = await self.call(Status())
        return self.part(template, http_status, status=status, here=self._here(status), **values)

    def _here(self, status: DaemonStatus) -> BaseStatus | None:
        here = next((each for each in status.bases if each.base.id == self.kb), None)
        if self.kb and not here:
            raise NotFound(self.language.text("This base is no longer registered."))
        return here

    async def failure(self, error: RawikiError) -> Response:
        code = HTTP_STATUS.get(error.code, UNAVAILABLE)
        if error.code not in ("daemon_down", "timeout"):
            try:
                return await self.whole("error.html", code, error=error)
            except RawikiError:
                pass
        return self.part("error.html", code, error=error, status=None, here=None)


View = Callable[[Page], Awaitable[Response]]


def endpoint(view: View) -> Callable[[HttpRequest], Awaitable[Response]]:
    @functools.wraps(view)
    async def respond(request: HttpRequest) -> Response:
        page = Page(request)
        try:
            return await view(page)
        except RawikiError as error:
            return await page.failure(error)

    return respond
