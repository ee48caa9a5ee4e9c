"""Letting go of something once it has not been used for a while."""

import threading
import time
from collections.abc import Callable

import structlog

log = structlog.get_logger()

# All timers share one thread, which lives while any of them runs.
_changed = threading.Condition()
_due: dict["IdleTimer", float] = {}
_is_ringing = False


class IdleTimer:
    """Calls `release` once, `seconds` after the last `touch`."""

    def __init__(self, seconds: float, release: Callable[[], None]) -> None:
        self._seconds = seconds
        self.release = release

    def touch(self) -> None:
        global _is_ringing
        with _changed:
            if self not in _due:
                _changed.notify()
            _due[self] = time.monotonic() + self._seconds
            if not _is_ringing:
                threading.Thread(target=_ring, name="idle", daemon=True).start()
                _is_ringing = True

    def cancel(self) -> None:
        with _changed:
            _due.pop(self, None)
            _changed.notify()


def _ring() -> None:
    while timer := _await_next():
        try:
            timer.release()
        except Exception:
            log.exception("release failed")


def _await_next() -> IdleTimer | None:
    global _is_ringing
    with _changed:
        while _due:
            timer = min(_due, key=_due.__getitem__)
            if (left := _due[timer] - time.monotonic()) <= 0:
                del _due[timer]
                return timer
            _changed.wait(left)
        _is_ringing = False
        return None
