"""The blocking client."""

from collections.abc import Generator
from contextlib import closing
from typing import Self

import zmq

from rawiki.connection import POLL_MS, Listener
from rawiki.knowledge import KnowledgeTools
from rawiki.operations import Operations
from rawiki.protocol.envelope import SAFE_REQUEST_BYTES, R, Request
from rawiki.protocol.events import Event


class Client(Operations, KnowledgeTools):
    """Talks to the daemon, and starts it if none runs. Threads may share one."""

    def call(self, request: Request[R]) -> R:
        """Send any request of `rawiki.protocol`, and return its result."""
        exchange = self._exchange(request)
        if len(exchange.frame) > SAFE_REQUEST_BYTES:
            exchange.check_size(self.hello().request_bytes)
        socket = self._connection.borrow()
        try:
            exchange.send(socket)
            while True:
                if not socket.poll(POLL_MS):
                    exchange.check_silence(socket)
                elif (result := exchange.receive(socket.recv())) is not None:
                    break
        except BaseException:
            socket.close()
            raise
        self._connection.give_back(socket)
        return result

    def events(
        self, kb: str | None = None, timeout: float | None = None
    ) -> Generator[Event, None, None]:
        """Yield events, also across restarts, until none has come for `timeout` seconds."""
        kb_id = None if kb is None else self.status(kb).bases[0].base.id
        with closing(Listener(self.subscribe().endpoint, kb_id)) as listener:
            while True:
                while event := listener.take():
                    yield event
                if not zmq.select(list(listener.sockets), [], [], timeout)[0]:
                    return

    def prompt_block(self) -> str:
        """The `<knowledge_bases>` block for a system prompt, fresh at each call."""
        return self.prompt().text

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
