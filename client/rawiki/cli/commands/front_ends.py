"""`rawiki ui`, `mcp` and `lsp`."""

from typing import Annotated

import typer

from rawiki.cli.installation import needs_full_install
from rawiki.cli.invocation import Invocation
from rawiki.cli.terminal import dim, warn


def ui_command(
    ctx: Invocation,
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="0 is any free one.")
    ] = 0,
    open_browser: Annotated[
        bool, typer.Option("--open/--no-open", help="Open it, or only print its URL.")
    ] = True,
) -> None:
    """Serve the web page on this machine, until Ctrl-C."""

    def announce(url: str) -> None:
        ctx.report({"url": url}, [url])
        warn(dim("The page is served until you press Ctrl-C."))

    ctx.require_person()
    with needs_full_install(ctx.command_path):
        from rawiki.web import serve

        serve(port, open_browser, announce)


def mcp_command(
    ctx: Invocation,
    user: Annotated[bool, typer.Option("--user", help="Serve your own bases.")] = False,
) -> None:
    """Serve MCP on stdio, for --bot NAME or --user."""
    if user == (ctx.obj.bot is not None):
        ctx.fail("Say whose bases to serve: either --bot NAME or --user.")
    with needs_full_install(ctx.command_path):
        from rawiki.mcp import serve

        serve(ctx.obj.bot)


def lsp_command(
    ctx: Invocation,
    # Many editors pass this to every language server.
    stdio: Annotated[bool, typer.Option("--stdio", hidden=True)] = False,
) -> None:
    """Serve an editor as a language server, on stdio."""
    ctx.require_person()
    with needs_full_install(ctx.command_path):
        from rawiki.lsp import serve

        serve()
