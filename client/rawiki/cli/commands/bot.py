"""Manage bots: owners that reach only their own bases."""

from typing import Annotated

import typer

from rawiki.cli.commands.bases import key_values
from rawiki.cli.completion import complete_base, complete_bot
from rawiki.cli.invocation import Invocation
from rawiki.cli.layout import table
from rawiki.cli.places import named_base
from rawiki.cli.terminal import Line, Part, bold, dim, green, yellow
from rawiki.client import Client
from rawiki.protocol.bases import BotInfo

BotName = Annotated[str, typer.Argument(metavar="NAME", autocompletion=complete_bot)]
_SWITCH = dict.fromkeys(("on", "true", "yes", "1"), True) | dict.fromkeys(
    ("off", "false", "no", "0"), False
)


def add(
    ctx: Invocation,
    name: Annotated[str, typer.Argument(metavar="NAME")],
    description: Annotated[str, typer.Option(metavar="TEXT", help="What it is for.")] = "",
    memory: Annotated[bool, typer.Option(help="Whether it may use bases.")] = True,
) -> None:
    """Register a bot. Its default base is made at its first save."""
    bot = ctx.client.add_bot(name, description=description, memory=memory)
    hint = dim(f"  An MCP host reaches its bases with: rawiki mcp --bot {bot.name}")
    ctx.report(bot, [[green("✓ "), bold(bot.name), " is now a bot"], hint])


def list_bots(ctx: Invocation) -> None:
    """List the bots."""
    result = ctx.client.list_bots()
    empty = "There are no bots yet. `rawiki bot add NAME` makes one."
    ctx.report(result, _table(ctx, result.bots) if result.bots else [empty])


def set_bot(
    ctx: Invocation,
    name: BotName,
    settings: Annotated[
        list[str] | None,
        typer.Argument(metavar="KEY=VALUE", help="description, memory (on, off)."),
    ] = None,
    grant: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KB", help="Let it read this base of yours.", autocompletion=complete_base
        ),
    ] = None,
    revoke: Annotated[
        list[str] | None,
        typer.Option(metavar="KB", help="Take that back.", autocompletion=complete_base),
    ] = None,
) -> None:
    """Change a bot, or what it may read."""
    values = {key: str(value) for key, value in key_values(ctx, settings).items()}
    description, memory = values.pop("description", None), values.pop("memory", None)
    if values:
        ctx.fail(f"Unknown key {min(values)!r}. A bot has description and memory.")
    if memory is not None and memory.lower() not in _SWITCH:
        ctx.fail(f"memory is on or off, not {memory!r}.")
    bot = ctx.client.set_bot(
        name,
        description=description,
        memory=None if memory is None else _SWITCH[memory.lower()],
        grant=[named_base(ctx, kb) for kb in grant or ()],
        revoke=[named_base(ctx, kb) for kb in revoke or ()],
    )
    ctx.report(bot, _table(ctx, [bot]))


def remove(
    ctx: Invocation,
    name: BotName,
    delete: Annotated[
        bool, typer.Option("--delete", help="Also trash its bases that rawiki manages.")
    ] = False,
) -> None:
    """Unregister a bot and its bases."""
    ctx.report_done(ctx.client.remove_bot(name, delete=delete))


def prompt(
    ctx: Invocation,
    name: Annotated[str | None, typer.Argument(metavar="NAME", autocompletion=complete_bot)] = None,
) -> None:
    """Print the <knowledge_bases> block for a bot's system prompt."""
    if not (bot := ctx.obj.bot or name):
        ctx.fail("Name the bot: rawiki bot prompt NAME")
    if name not in (None, bot):
        ctx.fail(f"This command acts as {bot!r}, so it cannot give the prompt of {name!r}.")
    with Client(bot) as client:
        block = client.prompt_block()
    ctx.report({"prompt": block}, block.splitlines())


def _table(ctx: Invocation, bots: list[BotInfo]) -> list[Line]:
    granted = any(bot.reads and (bot.memory or ctx.obj.bot is None) for bot in bots)
    names = {base.id: base.name for base in ctx.client.list_bases().bases} if granted else {}
    rows: list[list[Part]] = [[*map(dim, ("NAME", "MEMORY", "BASES", "READS", "DESCRIPTION"))]]
    for bot in bots:
        reads = ", ".join(names.get(id, id) for id in bot.reads) or "-"
        memory = "on" if bot.memory else yellow("off")
        rows.append([bold(bot.name), memory, str(bot.bases), reads, bot.description])
    return list(table(rows))


COMMANDS = {"add": add, "list": list_bots, "set": set_bot, "remove": remove, "prompt": prompt}
