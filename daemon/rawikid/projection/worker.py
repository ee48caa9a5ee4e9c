"""The low-priority process for bulk work, which would hold the interpreter lock against queries."""

import errno
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import ParamSpec, TypeVar, cast

from rawikid.projection.idle import IdleTimer

P = ParamSpec("P")
T = TypeVar("T")

# Long enough to bridge two batches; a new start costs about a quarter of a second.
_IDLE_SECONDS = 5
_NICENESS = 10


class Worker:
    """Runs module-level functions one at a time. It starts on demand and ends when idle."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._running: tuple[subprocess.Popen[bytes], Connection] | None = None
        self._idle = IdleTimer(_IDLE_SECONDS, self._rest)

    def call(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Raises what the function raises, and `OSError` if the process dies."""
        with self._lock:
            if self._running and self._running[0].poll() is not None:
                self._stop()
            self._running = self._running or _start()
            connection = self._running[1]
            try:
                connection.send((function, args, kwargs))
                result, error = connection.recv()
            except (EOFError, OSError):
                self._stop()
                raise OSError(errno.ECHILD, "The process that learns files died") from None
            self._idle.touch()
        if error:
            raise error
        return cast(T, result)

    def _rest(self) -> None:
        if self._lock.acquire(blocking=False):
            try:
                self._stop()
            finally:
                self._lock.release()

    def _stop(self) -> None:
        if self._running:
            process, connection = self._running
            self._running = None
            connection.close()
            process.kill()
            process.communicate()


# One for all bases, so that dozens of them learning at once cost one process.
WORKER = Worker()


def _start() -> tuple[subprocess.Popen[bytes], Connection]:
    ours, theirs = Pipe()
    with theirs:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "rawikid.projection.worker", str(theirs.fileno())],
            stdin=subprocess.PIPE,
            pass_fds=[theirs.fileno()],
            start_new_session=True,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        )
    return process, ours


def _serve(connection: Connection) -> None:
    while True:
        function, args, kwargs = connection.recv()
        try:
            connection.send((function(*args, **kwargs), None))
        except Exception as error:
            connection.send((None, error))


def _follow_daemon() -> None:
    # Nothing is ever written to this pipe, so the read returns when the daemon is gone.
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    os.nice(_NICENESS)
    threading.Thread(target=_follow_daemon, daemon=True).start()
    try:
        _serve(Connection(int(sys.argv[1])))
    except (EOFError, ConnectionError):
        os._exit(0)
