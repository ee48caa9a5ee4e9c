"""`rawiki model`."""

import sys
from typing import Annotated, Literal

import typer

from rawiki.cli.invocation import Invocation
from rawiki.cli.terminal import Line, bold, dim, say_lines
from rawiki.errors import NotFound


def model_command(
    ctx: Invocation,
    url: Annotated[
        str, typer.Argument(metavar="URL", help="If left out, a server on this machine.")
    ] = "",
    use: Annotated[str, typer.Option(metavar="MODEL", help="The model to try and set.")] = "",
    key: Annotated[bool, typer.Option("--key", help="Ask for a key, or read stdin.")] = False,
    api: Annotated[Literal["openai", "anthropic"] | None, typer.Option()] = None,
    window: Annotated[
        int | None, typer.Option(metavar="TOKENS", min=1, help="If the server does not tell it.")
    ] = None,
) -> None:
    """List the language models of Ollama, LM Studio, llama.cpp or a URL, and set one."""
    if key and not url:
        ctx.fail("Give the URL of the server that the key is for.")
    asks = sys.stdin.isatty() and not ctx.obj.json
    secret = ""
    if key:
        secret = (typer.prompt("Key", hide_input=True) if asks else sys.stdin.readline()).strip()
    found = ctx.client.find_models(url, secret)
    offered = [(server, model) for server in found.servers for model in server.models]
    if use:
        # A server need not list all that it serves.
        offered = [one for one in offered if one[1] == use] or [(one, use) for one in found.servers]
    if not offered:
        raise NotFound("No model was found. Start a server and load a model, or give a URL.")
    lines: list[Line] = [
        [f"{number:>3}  ", bold(model), dim(f"  {server.name}, {server.url}")]
        for number, (server, model) in enumerate(offered, 1)
    ]
    if len(offered) > 1 and not use:
        if not asks:
            return ctx.report(found, [*lines, dim("Choose one with --use MODEL.")])
        say_lines(lines)
        if not 1 <= (number := typer.prompt("Which one", type=int)) <= len(offered):
            ctx.fail(f"Choose a number from 1 to {len(offered)}.")
        offered = [offered[number - 1]]
    server, model = offered[0]
    done = ctx.client.set_model(server.url, model, secret, api, window)
    hint = dim("`rawiki set KB compiler=writer` lets it write a base's wiki.")
    return ctx.report(done, [done.message, hint])
