"""Keeps open tabs current: one subscription to the daemon, fanned out over WebSockets.

A browser allows six HTTP connections to a host, so six tabs with an event stream each would lock
the page. WebSockets are counted apart.
"""

import asyncio
import contextlib
from collections.abc import Callable, Coroutine
from typing import TypeVar

from starlette.websockets import WebSocket, WebSocketDisconnect

from rawiki.async_client import AsyncClient
from rawiki.errors import RawikiError

# A subscription outlives the daemon, but making one needs it to run.
RETRY_SECONDS = 1
# Events that come within this time reach a tab as one message.
GATHER_SECONDS = 0.1
# A tab that has stopped reading is told to refresh everything instead.
MOST_WAITING = 500

# The kind of an event and its base's id; or "done" or "error" and a message for the person.
News = tuple[str, str | None]
UP: News = ("up", None)
DOWN: News = ("down", None)
CURRENT: News = ("current", None)
T = TypeVar("T")
_LINK = {"connected": UP, "disconnected": DOWN}


class _Tab:
    def __init__(self) -> None:
        self.waiting: dict[News, None] = {}
        self.woken = asyncio.Event()

    def tell(self, news: News) -> None:
        if len(self.waiting) >= MOST_WAITING:
            self.waiting = {UP: None}
        self.waiting.pop(news, None)
        self.waiting[news] = None
        self.woken.set()


class Live:
    """Relays the daemon's events to open tabs.

    `told` counts the news, so that a tab can learn whether it missed any while loading.
    """

    def __init__(self, client: AsyncClient) -> None:
        self.told = 0
        self._client = client
        self._tabs: set[_Tab] = set()
        self._tasks: set[asyncio.Task[object]] = set()
        self._down = False

    def start(self) -> None:
        self.run(self._relay())

    async def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def run(self, work: Coroutine[None, None, T], name: str | None = None) -> asyncio.Task[T]:
        """Carry on with work whose HTTP request has been answered."""
        task = asyncio.create_task(work, name=name)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def cancel(self, name: str | None) -> None:
        for task in self._tasks:
            if task.get_name() == name:
                task.cancel()

    def tell(self, news: News) -> None:
        self.told += 1
        for tab in self._tabs:
            tab.tell(news)

    async def serve(self, socket: WebSocket) -> None:
        await socket.accept()
        tab = _Tab()
        self._tabs.add(tab)
        missed = socket.query_params.get("told") != str(self.told)
        tab.tell(DOWN if self._down else UP if missed else CURRENT)
        sender = asyncio.create_task(_send(tab, socket.send_json))
        try:
            while (await socket.receive())["type"] != "websocket.disconnect":
                pass
        finally:
            self._tabs.discard(tab)
            sender.cancel()

    async def _relay(self) -> None:
        while True:
            with contextlib.suppress(RawikiError):
                async for event in self._client.events():
                    self._down = event.kind == "disconnected"
                    self.tell(_LINK.get(event.kind, (event.kind, event.kb_id)))
            self._down = True
            self.tell(DOWN)
            await asyncio.sleep(RETRY_SECONDS)


async def _send(tab: _Tab, send: Callable[[list[News]], Coroutine[None, None, None]]) -> None:
    with contextlib.suppress(WebSocketDisconnect, RuntimeError):
        while await tab.woken.wait():
            tab.woken.clear()
            news, tab.waiting = list(tab.waiting), {}
            await send(news)
            await asyncio.sleep(GATHER_SECONDS)
