"""Letting go of something once it has not been used for a while."""

import threading
import time
from collections.abc import Callable


class IdleTimer:
    """Calls `release` once, `seconds` after the last `touch`. It has no thread in between."""

    def __init__(self, seconds: float, release: Callable[[], None]) -> None:
        self._seconds = seconds
        self._release = release
        self._lock = threading.Lock()
        self._touched = 0.0
        self._timer: threading.Timer | None = None

    def touch(self) -> None:
        with self._lock:
            self._touched = time.monotonic()
            if self._timer is None:
                self._wait(self._seconds)

    def cancel(self) -> None:
        with self._lock:
            if self._timer:
                self._timer.cancel()
            self._timer = None

    def _wait(self, seconds: float) -> None:
        self._timer = threading.Timer(seconds, self._ring)
        self._timer.daemon = True
        self._timer.start()

    def _ring(self) -> None:
        with self._lock:
            if (left := self._touched + self._seconds - time.monotonic()) > 0:
                self._wait(left)
                return
            self._timer = None
        self._release()
