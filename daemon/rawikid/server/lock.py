"""One daemon for each home. A second bind to an ipc path would silently take it over."""

import fcntl
import os
import time

from rawiki.paths import Paths

# A client that looks whether a daemon runs holds the lock for an instant.
_TRIES = 25
_PAUSE_SECONDS = 0.02
# The pid is written over the last one, so that a full disk needs no new block for it.
_PID_WIDTH = 10


def take_lock(paths: Paths) -> bool:
    """Make the sockets' private folder, and hold its lock until the process ends."""
    paths.sockets.mkdir(mode=0o700, parents=True, exist_ok=True)
    paths.sockets.chmod(0o700)
    descriptor = os.open(paths.lock_file, os.O_RDWR | os.O_CREAT, 0o600)
    for _ in range(_TRIES):
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            time.sleep(_PAUSE_SECONDS)
        else:
            os.write(descriptor, f"{os.getpid():<{_PID_WIDTH}}\n".encode())
            return True
    os.close(descriptor)
    return False
