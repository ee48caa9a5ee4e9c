"""The request loop. It only moves frames: every handler runs in another thread."""

import os
import threading
import time
from collections import Counter, deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import structlog
import zmq

from rawiki.errors import Busy, RawikiError
from rawiki.paths import Paths
from rawiki.protocol.envelope import USER
from rawiki.protocol.events import Event
from rawikid.server import frames
from rawikid.server.calls import Answering
from rawikid.server.events import Publishers, Socket

log = structlog.get_logger()

# One connection can hold this many handlers, and so never all of them.
_RUNNING_EACH = 4
_WAITING_EACH = 64
_WAITING_BYTES = 16 * 2**20
_QUICK_THREADS = 24
_LONG_THREADS = 200
# Replies kept for a client that does not read.
_UNREAD_REPLIES = 128
_BEAT_SECONDS = 0.5


class Loop:
    def __init__(self, paths: Paths, request_bytes: int) -> None:
        self._paths = paths
        self._context = zmq.Context()
        self._context.linger = 200
        self._router: Socket = self._context.socket(zmq.ROUTER)
        self._router.router_mandatory = 1  # tells us that a client has gone
        self._router.sndhwm = _UNREAD_REPLIES
        self._router.rcvhwm = _RUNNING_EACH
        # Past this, ZeroMQ drops the connection unread. Below it, a request gets its refusal.
        self._router.maxmsgsize = 2 * request_bytes
        self._router.backlog = 1024
        self._poller = zmq.Poller()
        self._publishers = Publishers(paths, self._context, self._poller)
        self._errands: deque[Callable[[], None]] = deque()
        self._woken, self.wake_descriptor = os.pipe()
        os.set_blocking(self.wake_descriptor, False)
        self._pool = ThreadPoolExecutor(_QUICK_THREADS, "request")
        self._running: dict[Answering, bytes] = {}
        self._load: Counter[bytes] = Counter()
        self._waiting: dict[bytes, deque[Answering]] = {}
        self._stopping = False

    def serve_owners(self, owners: set[str]) -> None:
        self._soon(lambda: self._publishers.serve(owners))

    def publish(self, owner: str, event: Event) -> None:
        """Safe from any thread. The person hears the bots' events too."""
        self._soon(lambda: self._publishers.send({owner, USER}, event))

    def stop(self) -> None:
        self._stopping = True
        self._soon(lambda: None)

    def run(
        self, accept: Callable[[bytes], Answering], on_tick: Callable[[], float | None]
    ) -> None:
        """Serve until `stop`. `on_tick` gives the seconds after which it wants its next call."""
        self._router.bind(self._paths.endpoint())
        self._poller.register(self._router, zmq.POLLIN)
        self._poller.register(self._woken, zmq.POLLIN)
        beaten = 0.0
        while not self._stopping:
            wait = on_tick()
            if self._running:
                wait = min(wait or _BEAT_SECONDS, _BEAT_SECONDS)
            ready = dict(self._poller.poll(None if wait is None else int(wait * 1000)))
            if self._woken in ready:
                os.read(self._woken, 4096)
            self._run_errands()
            if self._router in ready:
                _guarded(self._receive, accept)
            _guarded(self._publishers.greet, ready)
            if time.monotonic() - beaten >= _BEAT_SECONDS:
                beaten = time.monotonic()
                _guarded(self._beat)

    def close(self, patience: float) -> None:
        """Send the last replies, and take the sockets away."""
        self._waiting.clear()
        deadline = time.monotonic() + patience
        while self._running and time.monotonic() < deadline:
            time.sleep(0.01)
            self._run_errands()
        self._publishers.say_goodbye()
        self._context.destroy()
        for socket in self._paths.sockets.glob("*.sock"):
            socket.unlink()

    def _soon(self, errand: Callable[[], None]) -> None:
        self._errands.append(errand)
        with suppress(BlockingIOError):  # a full pipe wakes the loop as well
            os.write(self.wake_descriptor, b"\0")

    def _run_errands(self) -> None:
        for _ in range(len(self._errands)):
            _guarded(self._errands.popleft())

    def _receive(self, accept: Callable[[bytes], Answering]) -> None:
        peer, *parts = self._router.recv_multipart()
        try:
            call = accept(parts[-1])
        except frames.BadFrame as refused:
            self._send(peer, refused.frame)
            return
        waiting = self._waiting.get(peer, deque())
        if self._load[peer] < _RUNNING_EACH:
            self._start(peer, call)
        elif len(waiting) < _WAITING_EACH and sum(c.size for c in waiting) < _WAITING_BYTES:
            waiting.append(call)
            self._waiting[peer] = waiting
        else:
            self._send(peer, frames.error(call.id, _too_many()))

    def _start(self, peer: bytes, call: Answering) -> None:
        def answer() -> None:
            frame = call.answer()
            self._soon(lambda: self._finish(call, frame))

        self._running[call] = peer
        self._load[peer] += 1
        if not call.long:
            self._pool.submit(answer)
            return
        with suppress(RuntimeError):  # the system has no thread left
            if len(self._running) <= _LONG_THREADS:
                threading.Thread(target=answer, name="request", daemon=True).start()
                return
        self._soon(lambda: self._finish(call, frames.error(call.id, _too_many())))

    def _finish(self, call: Answering, frame: bytes) -> None:
        peer = self._running.pop(call)
        self._load[peer] -= 1
        if not self._load[peer]:
            del self._load[peer]
        present = self._send(peer, frame)
        if waiting := self._waiting.pop(peer, None):
            if present:
                self._start(peer, waiting.popleft())
            if present and waiting:
                self._waiting[peer] = waiting

    def _beat(self) -> None:
        for call, peer in self._running.items():
            if call.long and not all(self._send(peer, frame) for frame in call.signs_of_life()):
                call.abandon()

    def _send(self, peer: bytes, frame: bytes) -> bool:
        """False if the client has gone. One that does not read loses the reply."""
        try:
            self._router.send_multipart([peer, frame], zmq.NOBLOCK)
        except zmq.ZMQError as error:
            return error.errno != zmq.EHOSTUNREACH
        return True


def _guarded(step: Callable[..., object], *arguments: object) -> None:
    """A fault with one frame or one event must not end the daemon for everyone."""
    try:
        step(*arguments)
    except Exception as error:
        log.error("request loop step failed", exc_info=error)


def _too_many() -> RawikiError:
    return Busy("Too many requests are in flight. Wait for some replies before you send more.")
