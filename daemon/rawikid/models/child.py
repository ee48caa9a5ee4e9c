"""The daemon's end of a model process."""

import contextlib
import itertools
import os
import queue
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from multiprocessing.connection import Connection

import msgspec

from rawikid.models.messages import Failure, ModelError, Ready, Reply, Request, Rows, Step

QUIET_ENVIRONMENT = {
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "ORT_DISABLE_TELEMETRY": "1",
    "TRANSFORMERS_VERBOSITY": "error",
    "PYTHONWARNINGS": "ignore",
    # Their own thread pools would run background work at normal priority, and spin when idle.
    "TOKENIZERS_PARALLELISM": "false",
    "OPENBLAS_NUM_THREADS": "1",
}
_REPLIES = msgspec.msgpack.Decoder(tuple[int, Reply])


class ChildDied(ModelError):
    pass


class Child:
    """A fresh interpreter that answers requests in any order, and exits when its socket closes."""

    def __init__(
        self,
        module: str,
        environment: Mapping[str, str],
        on_step: Callable[[Step], None] = lambda step: None,
    ) -> None:
        ours, theirs = socket.socketpair()
        with ours, theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", module, str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                env={**os.environ, **QUIET_ENVIRONMENT, **environment},
            )
            self._connection = Connection(ours.detach())
        self._on_step = on_step
        self._numbers = itertools.count()
        self._waiting: dict[int, Future[Ready | Rows]] = {}
        self._outbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._lock = threading.Lock()
        self.alive = True
        self._listener = threading.Thread(target=self._listen, name=module, daemon=True)
        self._listener.start()

    def ask(self, request: Request) -> Future[Ready | Rows]:
        future: Future[Ready | Rows] = Future()
        with self._lock:
            if not self.alive:
                raise ChildDied("its process has ended")
            number = next(self._numbers)
            data = msgspec.msgpack.encode((number, request))
            self._waiting[number] = future
        self._outbox.put(data)
        return future

    def stop(self) -> None:
        self._process.kill()
        self._listener.join()

    def _send(self) -> None:
        """On a thread of its own, so that a process that hangs blocks no caller."""
        with contextlib.suppress(OSError):
            while data := self._outbox.get():
                self._connection.send_bytes(data)

    def _listen(self) -> None:
        sender = threading.Thread(target=self._send, daemon=True)
        sender.start()
        with contextlib.suppress(EOFError, OSError):
            while True:
                self._deliver(*_REPLIES.decode(self._connection.recv_bytes()))
        self._process.kill()
        status = self._process.wait()
        with self._lock:
            self.alive = False
        self._outbox.put(b"")
        sender.join()
        self._connection.close()
        for future in self._waiting.values():
            future.set_exception(ChildDied(f"its process ended with status {status}"))

    def _deliver(self, number: int, reply: Reply) -> None:
        match reply:
            case Step():
                self._on_step(reply)
            case Failure():
                self._waiting.pop(number).set_exception(ModelError(reply.reason))
            case _:
                self._waiting.pop(number).set_result(reply)
