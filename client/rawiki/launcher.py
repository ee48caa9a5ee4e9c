"""Starting the daemon, by its service if it has one, and waiting until it listens."""

import os
import socket
import subprocess
import threading
import time

from rawiki.daemon_process import (
    EXIT_ALREADY_RUNNING,
    EXIT_WRONG_SETTINGS,
    STEP_SECONDS,
    daemon_command,
    running_pid,
)
from rawiki.errors import DaemonDown, InvalidSettings
from rawiki.paths import Paths

_START_SECONDS = 60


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
        time.sleep(STEP_SECONDS)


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
