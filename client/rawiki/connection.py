"""Sockets to one daemon: a pool of DEALERs for requests, and SUBs for events."""

import os
import threading
import time

import msgspec
import zmq

from rawiki.errors import DaemonDown, Timeout
from rawiki.paths import Paths
from rawiki.protocol.events import EVENT_TOPIC, GREETING_TOPIC, Event

Socket = zmq.Socket[bytes]

# How often a silent call looks whether the daemon is still there.
POLL_MS = 200
# A daemon that runs accepts a connection at once, even while it is busy.
_CONNECT_MS = 100
_RECONNECT_MS = 2000
_IDLE_SOCKETS = 8


class Connection:
    """Each call borrows a socket of its own, so that calls can overlap."""

    def __init__(self, paths: Paths, autostart: bool) -> None:
        self.paths = paths
        self._autostart = autostart
        self._idle: list[Socket] = []
        self._lock = threading.Lock()
        self._pid = os.getpid()

    def borrow_idle(self) -> Socket | None:
        with self._lock:
            if self._pid != os.getpid():  # sockets do not survive a fork
                self._idle, self._pid = [], os.getpid()
            while self._idle:
                socket = self._idle.pop()
                if socket.poll(0, zmq.POLLOUT):
                    return socket
                socket.close()
        return None

    def borrow(self) -> Socket:
        if socket := self.borrow_idle() or self._connect(_CONNECT_MS):
            return socket
        from rawiki import daemon_process, launcher

        if not self._autostart and daemon_process.running_pid(self.paths) is None:
            raise DaemonDown("No daemon is running. Start it with `rawiki daemon start`.")
        launcher.await_socket(self.paths, spawn=self._autostart)
        if socket := self._connect(_RECONNECT_MS):
            return socket
        raise Timeout("The daemon accepts no connection. Run `rawiki daemon stop` and try again.")

    def give_back(self, socket: Socket) -> None:
        with self._lock:
            if len(self._idle) < _IDLE_SOCKETS:
                self._idle.append(socket)
                return
        socket.close()

    def close(self) -> None:
        while socket := self.borrow_idle():
            socket.close()

    def _connect(self, wait_ms: int) -> Socket | None:
        socket: Socket = zmq.Context.instance().socket(zmq.DEALER)
        # Never queue for an absent daemon, and never reconnect: a request reaches the daemon
        # that was there when it was sent, or fails.
        socket.linger = 0
        socket.immediate = 1
        socket.reconnect_ivl = -1
        socket.connect(self.paths.endpoint())
        if socket.poll(wait_ms, zmq.POLLOUT):
            return socket
        socket.close()
        return None


class Listener:
    """A subscription that outlives restarts of the daemon."""

    def __init__(self, endpoint: str, kb_id: str | None) -> None:
        self._kb_id = kb_id
        self._connected = False
        self._events: Socket = zmq.Context.instance().socket(zmq.SUB)
        self._events.setsockopt(zmq.LINGER, 0)
        self._events.setsockopt(zmq.RECONNECT_IVL, 250)
        self._events.subscribe(EVENT_TOPIC)
        self._events.subscribe(GREETING_TOPIC + os.urandom(6).hex().encode())
        self._losses: Socket = self._events.get_monitor_socket(zmq.EVENT_DISCONNECTED)
        self._events.connect(endpoint)
        self.sockets: tuple[Socket, Socket] = (self._events, self._losses)

    def take(self) -> Event | None:
        """The next event that has arrived, if any."""
        while self._events.poll(0):
            event = msgspec.json.decode(self._events.recv_multipart()[-1], type=Event)
            self._connected |= event.kind == "connected"
            if self._connected and (self._kb_id is None or event.kb_id in (None, self._kb_id)):
                return event
        if self._losses.poll(0):
            self._losses.recv_multipart()
            if self._connected:
                self._connected = False
                return Event("disconnected", time.strftime("%Y-%m-%dT%H:%M:%S%z"))
        return None

    def close(self) -> None:
        self._events.disable_monitor()
        for socket in self.sockets:
            socket.close(0)
