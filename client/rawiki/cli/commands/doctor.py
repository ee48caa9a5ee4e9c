"""`rawiki doctor`. The daemon checks itself; this adds what it cannot see, and why it is down."""

import os
from collections.abc import Iterator

from rawiki import daemon_process, service
from rawiki.cli.invocation import Invocation
from rawiki.cli.layout import cells, cut
from rawiki.cli.phrases import count
from rawiki.cli.problems import fault_lines
from rawiki.cli.terminal import Line, bold, green, red
from rawiki.errors import DaemonDown, InvalidSettings, Timeout, Unavailable, VersionMismatch
from rawiki.paths import Paths
from rawiki.protocol.daemon import Check, Diagnosis

_WIDEST_NAME = 24  # a longer base name would squeeze every message


def doctor_command(ctx: Invocation) -> None:
    """Check everything, with a remedy for each fault. Exits with 1 if there is one."""
    paths = Paths.resolve()
    checks = [*_folder_checks(paths), *_daemon_checks(ctx, paths), _service_check(paths)]
    ctx.report(Diagnosis(checks), _lines(checks), failed=not all(check.ok for check in checks))


def _folder_checks(paths: Paths) -> Iterator[Check]:
    folders = (paths.config, paths.state, paths.sockets, paths.index, paths.logs)
    nearest = {next(f for f in (each, *each.parents) if os.path.lexists(f)) for each in folders}
    for folder in sorted(nearest):
        if not (folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)):
            remedy = "Make it one, or set RAWIKI_HOME to another place."
            yield Check("folders", False, f"{folder} is no folder that you can write to.", remedy)


def _daemon_checks(ctx: Invocation, paths: Paths) -> list[Check]:
    try:
        return ctx.client.diagnose().checks
    except InvalidSettings as error:
        return [
            Check("daemon", False, "It cannot start with these settings.", "Correct them first."),
            Check("settings", False, error.message, f"Edit {paths.settings_file}."),
        ]
    except (Timeout, VersionMismatch) as error:
        return [Check("daemon", False, error.message, "Run `rawiki daemon restart`.")]
    except (DaemonDown, Unavailable, OSError) as error:
        remedy = f"`rawiki daemon run` shows it starting. Its log is {paths.log_file}."
        return [Check("daemon", False, str(error), remedy)]


def _service_check(paths: Paths) -> Check:
    found = service.inspect(service.service_for(paths))
    if not found.installed:
        return Check("service", True, "None is installed, so nothing starts the daemon at login.")
    if found.state == "unknown":
        return Check("service", True, " ".join([f"{found.file} is installed.", *found.notes]))
    if found.pid is not None and found.pid == daemon_process.running_pid(paths):
        return Check("service", True, " ".join([f"{found.name} runs the daemon.", *found.notes]))
    message = f"{found.name} is installed, but does not run the daemon: it is {found.state}."
    return Check("service", False, message, "Run `rawiki service install` again.")


def _lines(checks: list[Check]) -> Iterator[Line]:
    names = [cut(check.name, _WIDEST_NAME) for check in checks]
    width = max(map(cells, names)) + 2
    for name, check in zip(names, checks, strict=True):
        label = [green("✓ ") if check.ok else red("✗ "), bold(name + " " * (width - cells(name)))]
        yield from fault_lines(label, check.message, check.remedy)
    faults = sum(not check.ok for check in checks)
    yield red(f"{count(faults, 'fault')} found.") if faults else green("All is well.")
