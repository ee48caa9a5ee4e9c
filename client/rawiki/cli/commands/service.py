"""Have systemd or launchd keep the daemon running."""

from collections.abc import Iterator
from typing import Annotated, Literal

import typer

from rawiki import launcher, service
from rawiki.cli.invocation import Invocation
from rawiki.cli.layout import paragraph
from rawiki.cli.terminal import Line, bold, cyan, dim, green, yellow
from rawiki.errors import DaemonDown, Unavailable
from rawiki.paths import HTTP_PORT, Paths


def install(
    ctx: Invocation,
    http: Annotated[bool, typer.Option("--http", help="Also keep `rawiki serve` running.")] = False,
    port: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=65535, help="Its port.")
    ] = None,
) -> None:
    """Start the daemon as a service, now and at each login."""
    ctx.require_person()
    target = service.service_for(Paths.resolve())
    try:
        service.install(target)
        launcher.await_socket(target.paths, spawn=False)
        beside = service.http_beside(target)
        if http or port or beside:
            port = port or (beside.port if beside else HTTP_PORT)
            service.install(service.service_for(target.paths, port=port))
    except (Unavailable, DaemonDown) as error:
        if not target.file.exists():
            raise
        raise Unavailable(f"{error} `rawiki doctor` may find the cause.") from None
    status(ctx)


def uninstall(ctx: Invocation) -> None:
    """Stop the service and remove it. Bases and settings stay."""
    ctx.require_person()
    target = service.service_for(Paths.resolve())
    removed = service.uninstall(target)
    line = f"Removed {target.file}" if removed else "No service is installed."
    ctx.report({"removed": removed, "file": str(target.file)}, [line])


def status(ctx: Invocation) -> None:
    """Say whether the service is installed and running."""
    found = service.inspect(service.service_for(Paths.resolve()))
    ctx.report(found, _status_lines(found))


def _status_lines(found: service.ServiceStatus) -> Iterator[Line]:
    if not found.installed:
        yield "No service is installed. `rawiki service install` installs one."
        return
    state = green(f"{found.state}, pid {found.pid}") if found.pid else yellow(found.state)
    yield [bold(found.name), " ", state]
    yield ["  ", cyan(found.file)]
    stale = ["It is not the file that `rawiki service install` would write from here."]
    for note in ([] if found.current else stale) + found.notes:
        yield from paragraph(note, ["  ", dim("→ ")])
    if found.http:
        yield from _status_lines(found.http)


def print_file(
    ctx: Invocation,
    supervisor: Annotated[
        Literal["systemd", "launchd"] | None,
        typer.Option("--for", help="This system's supervisor, if left out."),
    ] = None,
) -> None:
    """Print the file that `install` would write."""
    target = service.service_for(Paths.resolve(), supervisor)
    text = target.text()
    ctx.report({"file": str(target.file), "text": text}, text.removesuffix("\n").split("\n"))


COMMANDS = {"install": install, "uninstall": uninstall, "status": status, "print": print_file}
