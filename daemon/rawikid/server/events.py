"""The sockets that publish events. Only the request loop's thread touches them."""

import hashlib
from collections.abc import Container

import msgspec
import zmq

from rawiki.paths import Paths
from rawiki.protocol.envelope import USER
from rawiki.protocol.events import EVENT_TOPIC, GREETING_TOPIC, Event
from rawikid.jobs.services import timestamp

Socket = zmq.Socket[bytes]

# Kept for a listener that does not read.
_UNREAD_EVENTS = 2000


def events_endpoint(paths: Paths, owner: str) -> str:
    """Each owner has a socket of its own, since a subscriber chooses its own topics."""
    name = "" if owner == USER else f"-{hashlib.sha256(owner.encode()).hexdigest()[:12]}"
    return paths.endpoint(f"events{name}")


class Publishers:
    def __init__(self, paths: Paths, context: zmq.Context[Socket], poller: zmq.Poller) -> None:
        self._paths = paths
        self._context = context
        self._poller = poller
        self._sockets: dict[str, Socket] = {}

    def serve(self, owners: set[str]) -> None:
        for owner in self._sockets.keys() - owners:
            self._poller.unregister(gone := self._sockets.pop(owner))
            gone.close()
        for owner in owners - self._sockets.keys():
            # XPUB is a PUB that hears of subscriptions, and so can tell a listener that it is on.
            socket = self._context.socket(zmq.XPUB)
            socket.sndhwm = _UNREAD_EVENTS
            socket.maxmsgsize = 1024
            try:
                socket.bind(events_endpoint(self._paths, owner))
            except zmq.ZMQError:  # a full disk; the next `subscribe` tries again
                socket.close()
                continue
            self._sockets[owner] = socket
            self._poller.register(socket, zmq.POLLIN)

    def send(self, owners: set[str], event: Event) -> None:
        frame = msgspec.json.encode(event)
        for owner in owners & self._sockets.keys():
            self._sockets[owner].send_multipart([EVENT_TOPIC, frame])

    def greet(self, ready: Container[object]) -> None:
        for socket in self._sockets.values():
            if socket in ready and (heard := socket.recv()).startswith(b"\1" + GREETING_TOPIC):
                greeting = msgspec.json.encode(Event("connected", timestamp()))
                socket.send_multipart([heard[1:], greeting])

    def say_goodbye(self) -> None:
        self.send(set(self._sockets), Event("stopping", timestamp()))
