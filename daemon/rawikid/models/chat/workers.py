"""The daemon's side of the chat workers: start one when needed, and end it when idle."""

import os
import selectors
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import msgspec

from rawikid.models.chat.conversation import Stopped
from rawikid.models.chat.exchange import Delivery, Failure, Order

# A compile, a review and two questions. More callers wait their turn.
_MOST_WORKERS = 4
# Longer than the pause between two sources, so that a run of compiles starts one worker.
_IDLE_SECONDS = 30
# The SDK times each read alone, so a server that trickles needs a limit on the whole. This much
# is added for the worker's start on a busy machine.
_START_SECONDS = 45
POLL_SECONDS = 0.1
# The SDKs would send what these name to whichever server is set.
_AMBIENT = ("OPENAI_", "ANTHROPIC_")


class _Worker:
    def __init__(self, api: str) -> None:
        self.api = api
        self.timer: threading.Timer | None = None
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.worker", api],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # a traceback could hold the key
            env={name: text for name, text in os.environ.items() if not name.startswith(_AMBIENT)},
        )

    def deliver(self, order: Order, stop: Callable[[], bool]) -> Delivery:
        """Raises TimeoutError, EOFError or Stopped, after which the worker is of no use."""
        assert self.process.stdin and self.process.stdout
        deadline = time.monotonic() + order.timeout + _START_SECONDS
        self.process.stdin.write(msgspec.json.encode(order) + b"\n")
        self.process.stdin.flush()
        with selectors.DefaultSelector() as selector:
            selector.register(self.process.stdout, selectors.EVENT_READ)
            while not selector.select(POLL_SECONDS):
                if stop():
                    raise Stopped
                if time.monotonic() > deadline:
                    raise TimeoutError
        line = self.process.stdout.readline()
        if not line.endswith(b"\n"):
            raise EOFError
        delivery: Delivery = msgspec.json.decode(line, type=Delivery)
        return delivery

    def end(self) -> None:
        self.process.kill()
        with suppress(BrokenPipeError), self.process:
            pass


class Workers:
    """Each worker serves one call at a time, and knows nothing of the call before."""

    def __init__(self, idle_seconds: float = _IDLE_SECONDS) -> None:
        self._idle_seconds = idle_seconds
        self._idle: list[_Worker] = []
        self._lock = threading.Lock()
        self._places = threading.Semaphore(_MOST_WORKERS)

    def deliver(self, order: Order, stop: Callable[[], bool]) -> Delivery:
        while not self._places.acquire(timeout=POLL_SECONDS):
            if stop():
                raise Stopped
        try:
            return self._through(self._take(order.api), order, stop)
        finally:
            self._places.release()

    def _through(self, worker: _Worker, order: Order, stop: Callable[[], bool]) -> Delivery:
        try:
            delivery = worker.deliver(order, stop)
        except BaseException as error:
            worker.end()
            if isinstance(error, TimeoutError):
                return Failure("timeout")
            if isinstance(error, EOFError | BrokenPipeError):
                return Failure("connection", f"the process that runs the {order.api} SDK ended")
            raise
        worker.timer = threading.Timer(self._idle_seconds, self._retire, [worker])
        worker.timer.daemon = True
        with self._lock:
            self._idle.append(worker)
            worker.timer.start()
        return delivery

    def _take(self, api: str) -> _Worker:
        with self._lock:
            for worker in reversed(self._idle):
                if worker.api == api and worker.timer and worker.process.poll() is None:
                    worker.timer.cancel()
                    self._idle.remove(worker)
                    return worker
        return _Worker(api)

    def _retire(self, worker: _Worker) -> None:
        with self._lock:
            if worker not in self._idle:
                return
            self._idle.remove(worker)
        worker.end()
