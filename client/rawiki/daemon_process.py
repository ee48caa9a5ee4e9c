"""Finding and stopping the daemon's process, and the command that runs it."""

import fcntl
import importlib.util
import os
import signal
import sys
import time
from contextlib import suppress

from rawiki.errors import DaemonDown, Timeout
from rawiki.paths import Paths

# The daemon's exit statuses, as in sysexits.h.
EXIT_ALREADY_RUNNING = 75
EXIT_WRONG_SETTINGS = 78

STEP_SECONDS = 0.02
_STOP_SECONDS = 15


def daemon_command() -> list[str]:
    """The command that runs the daemon in the foreground."""
    if importlib.util.find_spec("rawikid") is None:
        raise DaemonDown(
            "No daemon is running, and only the rawiki client is installed here. "
            "Run `rawiki daemon start` from the full install, with the same RAWIKI_HOME."
        )
    # -P keeps a module in the current folder from standing in for one of ours.
    return [sys.executable, "-P", "-m", "rawikid"]


def running_pid(paths: Paths) -> int | None:
    """The pid of the daemon that holds the lock."""
    for _ in range(50):
        try:
            with paths.lock_file.open() as lock:
                try:
                    fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
                    return None
                except BlockingIOError:
                    written = lock.read().strip()
        except (FileNotFoundError, NotADirectoryError):
            return None
        if written.isdecimal():
            return int(written)
        time.sleep(STEP_SECONDS)  # it has the lock, and is about to write its pid
    return None


def stop_daemon(paths: Paths) -> bool:
    """Stop the daemon and wait until it is gone. False if none ran."""
    pid = running_pid(paths)
    if pid is None:
        return False
    # Its files are safe against a kill at any point, so a daemon that hangs gets one.
    for stop in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError):
            os.kill(pid, stop)
        deadline = time.monotonic() + _STOP_SECONDS
        while time.monotonic() < deadline:
            if running_pid(paths) != pid:
                return True
            time.sleep(STEP_SECONDS)
    raise Timeout(f"The daemon (pid {pid}) does not stop. A folder that it reads may be stuck.")
