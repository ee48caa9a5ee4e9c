"""Finding, starting and stopping the daemon's process."""

import fcntl
import importlib.util
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress

from rawiki.client import Client
from rawiki.errors import DaemonDown, InvalidSettings, Timeout
from rawiki.paths import Paths
from rawiki.protocol.daemon import DaemonInfo

# The daemon's exit statuses, as in sysexits.h.
EXIT_ALREADY_RUNNING = 75
EXIT_WRONG_SETTINGS = 78

_START_SECONDS = 60
_STOP_SECONDS = 15
_STEP_SECONDS = 0.02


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
        time.sleep(_STEP_SECONDS)  # it has the lock, and is about to write its pid
    return None


def start_daemon(paths: Paths) -> DaemonInfo:
    """Make sure that a daemon runs."""
    await_socket(paths, spawn=True)
    with Client(home=paths.home, autostart=False) as client:
        return client.hello()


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
            time.sleep(_STEP_SECONDS)
    raise Timeout(f"The daemon (pid {pid}) does not stop. A folder that it reads may be stuck.")


def await_socket(paths: Paths, *, spawn: bool) -> None:
    """Return once a daemon accepts connections, after starting one if `spawn` allows it."""
    child: subprocess.Popen[bytes] | None = None
    deadline = time.monotonic() + _START_SECONDS
    while not _accepts(paths):
        if child and child.poll() not in (None, EXIT_ALREADY_RUNNING):
            said = (paths.logs / "startup.log").read_text(errors="replace").strip()[-2000:]
            if child.returncode == EXIT_WRONG_SETTINGS:
                raise InvalidSettings(said)
            raise DaemonDown(f"The daemon could not start. {said}")
        if spawn and running_pid(paths) is None:
            spawn, child = False, _start(paths)
        if time.monotonic() > deadline:
            raise DaemonDown(f"No daemon came up in {_START_SECONDS} s. See {paths.log_file}.")
        time.sleep(_STEP_SECONDS)


def _accepts(paths: Paths) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        probe.settimeout(1)
        return probe.connect_ex(paths.endpoint().removeprefix("ipc://")) == 0


def _start(paths: Paths) -> subprocess.Popen[bytes] | None:
    """Start the installed service, or else a child process, which is returned."""
    from rawiki.service import start_managed

    if start_managed(paths):
        return None
    command = daemon_command()
    env = {**os.environ, "RAWIKI_HOME": str(paths.home or "")}
    env.pop("NOTIFY_SOCKET", None)  # that of a service that this client runs in
    try:
        paths.logs.mkdir(mode=0o700, parents=True, exist_ok=True)
        with (paths.logs / "startup.log").open("wb") as output:
            child = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                cwd="/",
                env=env,
                start_new_session=True,
            )
    except OSError as error:
        raise DaemonDown(f"The daemon could not start: {error}") from None
    threading.Thread(target=child.wait, daemon=True).start()  # leaves no zombie
    return child
