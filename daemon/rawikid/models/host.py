"""The worker process's life: started on demand, stopped when idle, replaced when it dies."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import structlog

from rawikid.models.child import Child
from rawikid.models.messages import ModelError

log = structlog.get_logger()


class Host:
    def __init__(self, idle_seconds: float) -> None:
        self._idle_seconds = idle_seconds
        self._changed = threading.Condition()
        self._worker: Child | None = None
        self._users = 0
        self._last_use = 0.0
        self._closed = False

    @contextmanager
    def in_use(self) -> Iterator[None]:
        with self._changed:
            self._users += 1
        try:
            yield
        finally:
            with self._changed:
                self._users -= 1
                self._last_use = time.monotonic()

    def worker(self) -> Child:
        with self._changed:
            if self._closed:
                raise ModelError("the models are closed")
            if self._worker is None or not self._worker.alive:
                self._worker = Child("rawikid.models.worker", {"HF_HUB_OFFLINE": "1"})
                self._last_use = time.monotonic()
                self._changed.notify_all()
                threading.Thread(target=self._expire, args=[self._worker], daemon=True).start()
            return self._worker

    def close(self) -> None:
        with self._changed:
            self._closed = True
            if self._worker:
                self._worker.stop()
            self._changed.notify_all()

    def _expire(self, worker: Child) -> None:
        with self._changed:
            while worker.alive:
                idle = 0 if self._users else time.monotonic() - self._last_use
                if idle >= self._idle_seconds:
                    log.info("models unloaded")
                    worker.stop()
                else:
                    self._changed.wait(self._idle_seconds - idle)
