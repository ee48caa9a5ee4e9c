"""Running the daemon as a user service of systemd or launchd. Not a public Python API."""

import sys

import msgspec

from rawiki import daemon_process
from rawiki.errors import Unavailable
from rawiki.paths import Paths
from rawiki.service.launchd import Launchd
from rawiki.service.systemd import Systemd

Service = Systemd | Launchd


class ServiceStatus(msgspec.Struct, frozen=True):
    """`state` is the supervisor's own word. Unless `current`, `install` would change the file."""

    supervisor: str
    name: str
    file: str
    installed: bool
    current: bool
    state: str
    pid: int | None
    notes: list[str]


def service_for(paths: Paths, supervisor: str | None = None) -> Service:
    """The service of one daemon, under the given supervisor or this system's."""
    launchd = supervisor == "launchd" if supervisor else sys.platform == "darwin"
    return Launchd(paths) if launchd else Systemd(paths)


def start_managed(paths: Paths) -> bool:
    """Ask the supervisor to start the daemon. False if there is no service, or it did not start."""
    service = service_for(paths)
    if not service.file.exists():
        return False
    try:
        service.start()
    except Unavailable:
        return False
    return True


def install(service: Service) -> None:
    """Write the service's file, and have the service take over from any daemon that runs."""
    text = service.text()
    service.check_supervisor()
    service.paths.logs.mkdir(mode=0o700, parents=True, exist_ok=True)
    service.file.parent.mkdir(parents=True, exist_ok=True)
    service.file.write_text(text, "utf-8")
    daemon_process.stop_daemon(service.paths)
    service.enable()


def uninstall(service: Service) -> bool:
    """Stop the service and remove its file. False if there was none."""
    if not service.file.exists():
        return False
    service.remove()
    return True


def inspect(service: Service) -> ServiceStatus:
    installed = service.file.exists()
    current, state, pid, notes = False, "not installed", None, []
    if installed:
        try:
            current = service.file.read_bytes() == service.text().encode()
            state, pid = service.state()
            notes = service.notes()
        except Unavailable as error:
            state, notes = "unknown", [error.message]
    return ServiceStatus(
        service.supervisor, service.name, str(service.file), installed, current, state, pid, notes
    )
