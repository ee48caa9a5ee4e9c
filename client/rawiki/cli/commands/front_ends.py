"""`rawiki ui`, `serve`, `mcp` and `lsp`."""

from importlib.resources import files
from typing import Annotated, Literal

import typer

from rawiki.cli.installation import needs_full_install
from rawiki.cli.invocation import Invocation
from rawiki.cli.terminal import dim, warn
from rawiki.paths import HTTP_PORT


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


def serve_command(
    ctx: Invocation,
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535)] = HTTP_PORT,
) -> None:
    """Serve programs on this machine, with JSON at /api and MCP at /mcp."""

    def announce(page: str) -> None:
        url = page.partition("/?")[0]  # a service's output is logged, so the page's key stays out
        ctx.report({"url": url}, [url])
        warn(dim("A program needs a token: `rawiki token new`."))

    ctx.require_person()
    with needs_full_install(ctx.command_path):
        from rawiki.web import serve

        serve(port, False, announce)


def mcp_command(
    ctx: Invocation,
    user: Annotated[bool, typer.Option("--user", help="Serve your own bases.")] = False,
    host: Annotated[
        Literal["claude-desktop", "claude-code", "cursor", "vscode", "codex", "gemini"] | None,
        typer.Option("--print-config", help="Only print the settings for this host."),
    ] = None,
    skill: Annotated[
        bool, typer.Option("--print-skill", help="Only print the Agent Skill, SKILL.md.")
    ] = False,
) -> None:
    """Serve MCP on stdio, for --bot NAME or --user."""
    if skill:
        text = files("rawiki.mcp").joinpath("SKILL.md").read_text("utf-8")
        return ctx.report({"text": text}, text.splitlines())
    if user == (ctx.obj.bot is not None) and (user or not host):
        ctx.fail("Say whose bases to serve: either --bot NAME or --user.")
    with needs_full_install(ctx.command_path):
        if host:
            from rawiki.mcp.hosts import settings_for

            file, text = settings_for(host, ctx.obj.bot)
            warn(dim(f"Add this to {file}."))
            return ctx.report({"file": file, "text": text}, text.splitlines())
        from rawiki.mcp.server import serve

        return serve(ctx.obj.bot)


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
