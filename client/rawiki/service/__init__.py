"""Running the daemon as a user service of systemd or launchd. Not a public Python API."""

import re
import sys

import msgspec

from rawiki import daemon_process
from rawiki.errors import Unavailable
from rawiki.paths import HTTP_PORT, Paths
from rawiki.service.launchd import Launchd
from rawiki.service.systemd import Systemd

Service = Systemd | Launchd


class ServiceStatus(msgspec.Struct, frozen=True):
    """Whether the service is installed and running.

    `state` is the supervisor's own word. Unless `current`, `install` would change the file.
    """

    supervisor: str
    name: str
    file: str
    installed: bool
    current: bool
    state: str
    pid: int | None
    notes: list[str]
    http: "ServiceStatus | None" = None


def service_for(paths: Paths, supervisor: str | None = None, port: int | None = None) -> Service:
    """The daemon's service, or with a port the HTTP server's, by default under this system."""
    launchd = supervisor == "launchd" if supervisor else sys.platform == "darwin"
    return Launchd(paths, port) if launchd else Systemd(paths, port)


def http_beside(service: Service) -> Service | None:
    """The HTTP server's service, if it is installed."""
    file = service_for(service.paths, service.supervisor, HTTP_PORT).file
    if service.port or not file.exists():
        return None
    ports = re.findall(r"--port=(\d+)", file.read_text("utf-8"))
    return service_for(service.paths, service.supervisor, int(ports[0]) if ports else HTTP_PORT)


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
    if not service.port:
        daemon_process.stop_daemon(service.paths)
    service.enable()


def uninstall(service: Service) -> bool:
    """Stop the service and remove its file. False if there was none."""
    if http := http_beside(service):
        http.remove()
    if not service.file.exists():
        return bool(http)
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
    names = service.supervisor, service.name, str(service.file)
    beside = http_beside(service)
    http = inspect(beside) if beside else None
    return ServiceStatus(*names, installed, current, state, pid, notes, http)
