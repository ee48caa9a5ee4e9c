"""The asyncio client."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from contextlib import closing
from typing import Self

from rawiki.connection import POLL_MS, Listener, Socket
from rawiki.knowledge import AsyncKnowledgeTools
from rawiki.operations import Operations
from rawiki.protocol.envelope import SAFE_REQUEST_BYTES, R, Request
from rawiki.protocol.events import Event


async def _readable(sockets: Sequence[Socket], seconds: float | None) -> bool:
    """Wait for a message. The loop lets go of the sockets before this returns or is cancelled."""
    loop, stirred = asyncio.get_running_loop(), asyncio.Event()
    for socket in sockets:
        loop.add_reader(socket.fileno(), stirred.set)
    try:
        async with asyncio.timeout(seconds):
            while not any(socket.poll(0) for socket in sockets):
                await stirred.wait()
                stirred.clear()
    except TimeoutError:
        return False
    finally:
        for socket in sockets:
            loop.remove_reader(socket.fileno())
    return True


class AsyncClient(Operations, AsyncKnowledgeTools):
    """The twin of `Client`, with each method awaitable. Tasks may share one."""

    async def call(self, request: Request[R]) -> R:
        """Send any request of `rawiki.protocol`, and return its result."""
        exchange = self._exchange(request)
        if len(exchange.frame) > SAFE_REQUEST_BYTES:
            exchange.check_size((await self.hello()).request_bytes)
        connection = self._connection
        socket = connection.borrow_idle() or await asyncio.to_thread(connection.borrow)
        try:
            exchange.send(socket)
            while True:
                if not await _readable([socket], POLL_MS / 1000):
                    exchange.check_silence(socket)
                elif (result := exchange.receive(socket.recv())) is not None:
                    break
        except BaseException:
            socket.close()
            raise
        connection.give_back(socket)
        return result

    async def events(
        self, kb: str | None = None, timeout: float | None = None
    ) -> AsyncGenerator[Event, None]:
        """Yield events, also across restarts, until none has come for `timeout` seconds."""
        kb_id = None if kb is None else (await self.status(kb)).bases[0].base.id
        with closing(Listener((await self.subscribe()).endpoint, kb_id)) as listener:
            while True:
                while event := listener.take():
                    yield event
                if not await _readable(listener.sockets, timeout):
                    return

    async def prompt_block(self) -> str:
        """The `<knowledge_bases>` block for a system prompt, fresh at each call."""
        return (await self.prompt()).text

    async def close(self) -> None:
        self._connection.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
