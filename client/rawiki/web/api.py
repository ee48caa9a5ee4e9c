"""For programs: every request as JSON under /api, and MCP at /mcp. A token says who calls."""

import contextlib
import re
from collections.abc import AsyncIterator
from functools import cache
from typing import Any, cast

import msgspec
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request as HttpRequest
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from rawiki import tokens
from rawiki.async_client import AsyncClient
from rawiki.errors import Forbidden, InvalidRequest, LimitExceeded, NotFound, RawikiError
from rawiki.mcp.server import Host, build_server
from rawiki.operations import Operation, Operations
from rawiki.paths import Paths
from rawiki.protocol.envelope import USER, ErrorBody
from rawiki.version import __version__
from rawiki.web.page import HTTP_STATUS, UNAVAILABLE

REQUESTS: dict[str, Any] = {
    name: one.request for name, one in vars(Operations).items() if isinstance(one, Operation)
}
# Browser extensions, editors and pages of this machine, but no site of the web.
_ORIGINS = r"(?!https?:)[a-z-]+://.*|https?://(localhost|127\.0\.0\.1)(:\d+)?"
_MOST_MEGABYTES = 64


class ErrorResponse(msgspec.Struct):
    error: ErrorBody


def is_for_programs(path: str) -> bool:
    return path.split("/")[1:2] in (["api"], ["mcp"])


def _json(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")


def _failure(error: RawikiError, status: int | None = None) -> Response:
    failure = ErrorResponse(ErrorBody(error.code, error.message))
    return _json(failure, status or HTTP_STATUS.get(error.code, UNAVAILABLE))


class _Bearer:
    """Lets in a request that holds a token, and gives it its owner's `Host`. No cookie counts."""

    def __init__(self, app: ASGIApp) -> None:
        self._app, self._paths = app, Paths.resolve()
        self._hosts: dict[str, Host] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = HttpRequest(scope).headers
        scheme, _, token = headers.get("authorization", "").partition(" ")
        owner = tokens.owner_of(self._paths, token := token.strip())
        if "origin" in headers and not re.fullmatch(_ORIGINS, headers["origin"]):
            refusal = _failure(Forbidden("This request comes from a site of the web."))
        elif scheme.lower() != "bearer" or owner is None:
            advice = "Send `Authorization: Bearer TOKEN`, with one from `rawiki token new`."
            refusal = _failure(Forbidden(advice), 401)
            refusal.headers["WWW-Authenticate"] = "Bearer"
        else:
            # By the token, since another bot may take the name of one that was removed.
            if token not in self._hosts:
                self._hosts[token] = Host(AsyncClient(None if owner == USER else owner))
            return await self._app({**scope, "host": self._hosts[token]}, receive, send)
        return await refusal(scope, receive, send)


async def _call(request: HttpRequest) -> Response:
    name, body = request.path_params["operation"], bytearray()
    try:
        if name not in REQUESTS:
            raise NotFound(f"There is no request {name[:80]!r}. /api/openapi.json lists them.")
        async for part in request.stream():
            body += part
            if len(body) > _MOST_MEGABYTES << 20:
                raise LimitExceeded(f"The request is over {_MOST_MEGABYTES} MB.")
        try:
            asked = msgspec.json.decode(body or b"{}", type=REQUESTS[name])
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise InvalidRequest(f"{name}: {str(error).replace('`$.', '`')}.") from None
        return _json(await request.scope["host"].client.call(asked))
    except RawikiError as error:
        return _failure(error)


@cache
def _document() -> dict[str, Any]:
    kinds = [kind for request in REQUESTS.values() for kind in (request, request.result_type())]
    (failure, *schemas), components = msgspec.json.schema_components(
        [ErrorResponse, *kinds], ref_template="#/components/schemas/{name}"
    )

    def body(schema: object, description: str) -> dict[str, object]:
        return {"description": description, "content": {"application/json": {"schema": schema}}}

    paths = {
        f"/api/{name}": {
            "post": {
                "operationId": name,
                "description": " ".join(request.__doc__.split()),
                "requestBody": body(given, "The arguments"),
                "responses": {"200": body(got, "The result"), "default": body(failure, "An error")},
            }
        }
        for (name, request), given, got in zip(
            REQUESTS.items(), schemas[::2], schemas[1::2], strict=True
        )
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "rawiki", "version": __version__},
        "paths": paths,
        "security": [{"token": []}],
        "components": {
            "schemas": components,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


@contextlib.asynccontextmanager
async def running_api() -> AsyncIterator[ASGIApp]:
    server = build_server(lambda context: cast(HttpRequest, context.request)["host"])
    mcp = StreamableHTTPSessionManager(
        server, stateless=True, max_request_body_size=_MOST_MEGABYTES << 20
    )
    routes = [
        Route("/api/openapi.json", lambda _: _json(_document())),
        Route("/api/{operation}", _call, methods=["POST"]),
        Route("/mcp", mcp.asgi_app),
    ]
    cors = Middleware(
        CORSMiddleware, allow_origin_regex=_ORIGINS, allow_methods=["*"], allow_headers=["*"]
    )
    async with mcp.run():
        yield Starlette(routes=routes, middleware=[cors, Middleware(_Bearer)])
