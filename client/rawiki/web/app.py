"""The routes, and what lives as long as the server does."""

import contextlib
from collections.abc import AsyncIterator
from pathlib import Path

from starlette.applications import Starlette
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp
from starlette.websockets import WebSocket

from rawiki.async_client import AsyncClient
from rawiki.web import actions
from rawiki.web.api import running_api
from rawiki.web.guard import Guard
from rawiki.web.live import Live
from rawiki.web.page import View, endpoint
from rawiki.web.views import article, bases, browse, originals, search, tidy, wiki

_VIEWS: dict[str, View] = {
    "/": bases.home,
    "/frame": bases.frame,
    "/search": search.search,
    "/b/{kb}/frame": bases.frame,
    "/b/{kb}/manage": bases.manage,
    "/b/{kb}/search": search.search,
    "/b/{kb}/pick/{path:path}": search.pick,
    "/b/{kb}/tree": browse.tree,
    "/b/{kb}/browse": browse.browse,
    "/b/{kb}/browse/{path:path}": browse.browse,
    "/b/{kb}/file/{path:path}": originals.original,
    "/b/{kb}/wiki": wiki.index,
    "/b/{kb}/read/{path:path}": article.article,
    "/b/{kb}/mentions/{path:path}": article.mentions,
    "/b/{kb}/history/{path:path}": article.history,
    "/b/{kb}/tidy": tidy.tidy,
    "/b/{kb}/titles": article.titles,
    "/b/{kb}/decide": article.decide,
    "/b/{kb}/links": wiki.links,
    "/b/{kb}/log": wiki.log,
    "/b/{kb}/lint": wiki.lint,
}


def build_app(port: int, token: str) -> ASGIApp:
    routes = [
        *(Route(path, endpoint(view)) for path, view in _VIEWS.items()),
        Route("/ask", actions.action(search.ask), methods=["POST"]),
        Route("/start", actions.action(actions.start_daemon), methods=["POST"]),
        Route("/do/{operation}", actions.action(actions.perform), methods=["POST"]),
        Route("/cancel", actions.action(actions.cancel), methods=["POST"]),
        Route("/b/{kb}/tidy", actions.action(tidy.apply), methods=["POST"]),
        Route("/b/{kb}/upload-files", actions.action(actions.upload_files), methods=["POST"]),
        Route("/b/{kb}/replace/{path:path}", actions.action(actions.replace), methods=["POST"]),
        WebSocketRoute("/live", _live),
        Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
        Route("/{path:path}", endpoint(bases.nowhere)),
    ]
    return Guard(Starlette(routes=routes, lifespan=_lifespan), port, token)


@contextlib.asynccontextmanager
async def _lifespan(app: Starlette) -> AsyncIterator[dict[str, object]]:
    # An open tab must not bring back a daemon that the person has stopped.
    async with AsyncClient(autostart=False) as client, running_api() as api:
        live = Live(client)
        live.start()
        yield {"client": client, "live": live, "contents": {}, "api": api}
        await live.stop()


async def _live(socket: WebSocket) -> None:
    await socket.state.live.serve(socket)
