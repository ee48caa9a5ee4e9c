"""Start, stop or reload the daemon."""

import os

from msgspec.structs import asdict

from rawiki import daemon_process, launcher
from rawiki.cli.invocation import Invocation
from rawiki.client import Client
from rawiki.errors import Conflict
from rawiki.paths import Paths


def run(ctx: Invocation) -> None:
    """Run the daemon in the foreground."""
    ctx.require_person()
    if pid := daemon_process.running_pid(Paths.resolve()):
        raise Conflict(f"A daemon runs already (pid {pid}). `rawiki daemon stop` stops it.")
    command = daemon_process.daemon_command()
    os.execv(command[0], command)


def start(ctx: Invocation) -> None:
    """Start the daemon in the background, unless it runs."""
    paths = Paths.resolve()
    started = daemon_process.running_pid(paths) is None
    launcher.await_socket(paths, spawn=True)
    with Client(home=paths.home, autostart=False) as client:
        daemon = client.hello()
    state = "has started" if started else "runs already"
    ctx.report(asdict(daemon) | {"started": started}, [f"The daemon {state} (pid {daemon.pid})."])


def stop(ctx: Invocation) -> None:
    """Stop the daemon, and return once it has stopped."""
    ctx.require_person()
    stopped = daemon_process.stop_daemon(Paths.resolve())
    ctx.report({"stopped": stopped}, ["The daemon has stopped." if stopped else "No daemon runs."])


def restart(ctx: Invocation) -> None:
    """Stop the daemon and start it again, as after an upgrade."""
    ctx.require_person()
    daemon_process.daemon_command()  # the light client must not stop what it cannot start
    daemon_process.stop_daemon(Paths.resolve())
    start(ctx)


def reload(ctx: Invocation) -> None:
    """Read the settings again. If they are wrong, the old ones stay."""
    ctx.report_done(ctx.client.reload())


def status(ctx: Invocation) -> None:
    """Say whether the daemon runs, without starting it. Exits with 1 if not."""
    pid = daemon_process.running_pid(Paths.resolve())
    line = f"The daemon runs (pid {pid})." if pid else "No daemon runs."
    ctx.report({"running": pid is not None, "pid": pid}, [line], failed=pid is None)


COMMANDS = {command.__name__: command for command in (run, start, stop, restart, reload, status)}
