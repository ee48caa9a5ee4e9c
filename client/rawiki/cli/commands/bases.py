"""`rawiki init`, `list`, `set` and `remove`."""

import os
from collections.abc import Iterator
from typing import Annotated

import typer

from rawiki.cli.completion import complete_bot
from rawiki.cli.invocation import BaseArgument, Invocation
from rawiki.cli.layout import paragraph, table
from rawiki.cli.phrases import NO_BASES, moment
from rawiki.cli.places import named_base
from rawiki.cli.terminal import Line, Part, bold, cyan, dim, green
from rawiki.protocol.bases import BaseInfo, InitResult, SettingValues
from rawiki.protocol.envelope import USER

_KEYS = "name, description, language, auto_learn (on, off), compile (watch, nightly, manual), "
_KEYS += "compiler"


def key_values(ctx: Invocation, pairs: list[str] | None) -> SettingValues:
    values: SettingValues = {}
    for pair in pairs or ():
        key, equals, value = pair.partition("=")
        if not equals:
            ctx.fail(f"{pair!r} is not KEY=VALUE.")
        values[key.strip().replace("-", "_")] = value
    return values


def init_command(
    ctx: Invocation,
    folder: Annotated[
        str | None,
        typer.Argument(metavar="DIR", help="Where raw/ and wiki/ lie. A bot's base needs none."),
    ] = None,
    name: Annotated[
        str | None, typer.Option(metavar="N", help="Its name. The folder's, if left out.")
    ] = None,
    raw: Annotated[
        list[str] | None,
        typer.Option(metavar="FOLDER", help="Take sources from this folder too. May repeat."),
    ] = None,
    semibot: Annotated[
        bool, typer.Option("--semibot", help="Keep the base in DIR/.semibot/knowledge/.")
    ] = False,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="As in `rawiki set`. May repeat."),
    ] = None,
    owner: Annotated[
        str | None,
        typer.Option(metavar="BOT", help="Give it to this bot.", autocompletion=complete_bot),
    ] = None,
) -> None:
    """Make a folder a base, or adopt the raw/ and wiki/ in it."""
    if not folder and owner is None and ctx.obj.bot is None:
        ctx.fail("Name the base's folder. For the current one: rawiki init .")
    if folder and ctx.obj.bot is not None:
        ctx.fail(f"A bot cannot choose a folder. To give it one, use --owner {ctx.obj.bot}.")
    result = ctx.client.init(
        folder and os.path.expanduser(folder),
        name=name,
        raw=[os.path.expanduser(each) for each in raw or ()],
        semibot=semibot,
        settings=key_values(ctx, settings),
        bot=owner,
    )
    ctx.report(result, _init_lines(result))


def _init_lines(result: InitResult) -> Iterator[Line]:
    state = " is now a base" if result.created else " is a base already"
    yield [green("✓ "), bold(result.base.name), state, ", in ", cyan(result.base.root)]
    for note in result.notes:
        yield from paragraph(note, "  ")
    for suggestion in result.suggestions:
        yield from paragraph(suggestion, ["  ", dim("→ ")])


def list_command(ctx: Invocation) -> None:
    """List the bases: yours and the bots'."""
    result = ctx.client.list_bases(everyone=ctx.obj.bot is None)
    heads = ("NAME", "ID", "SOURCES", "ARTICLES", "COMPILE", "LEARNED", "FOLDER")
    rows: list[list[Part]] = [[dim(head) for head in heads]]
    rows += [_row(base, ctx.obj.bot) for base in result.bases]
    empty = NO_BASES if ctx.obj.bot is None else "There are no bases yet. The first save makes one."
    ctx.report(result, table(rows) if result.bases else [empty])


def full_name(base: BaseInfo, caller: str | None = None) -> str:
    """A base's name as `--kb` takes it."""
    return base.name if base.owner in (USER, caller) else f"{base.owner}/{base.name}"


def _row(base: BaseInfo, caller: str | None) -> list[Part]:
    mark = " (default)" if base.default else "" if base.writable else " (read-only)"
    counts = (f"{base.docs:,}", f"{base.articles:,}")
    name = bold(full_name(base, caller) + mark)
    return [name, dim(base.id), *counts, base.compile, moment(base.last_learn), cyan(base.root)]


def set_command(
    ctx: Invocation,
    kb: BaseArgument,
    settings: Annotated[
        list[str] | None,
        typer.Argument(metavar="KEY=VALUE", help=f"{_KEYS} (builtin, writer, agent, external)."),
    ] = None,
) -> None:
    """Change a base's settings, or show them."""
    if "=" in kb and not settings:
        ctx.fail("Name the base first: rawiki set KB KEY=VALUE")
    base = ctx.client.set_base(named_base(ctx, kb), key_values(ctx, settings))
    values = {
        "name": base.name,
        "description": base.description,
        "auto_learn": "on" if base.auto_learn else "off",
        "compile": base.compile,
        "compiler": base.compiler,
        "language": base.language,
    }
    ctx.report(base, table([(dim(key), value) for key, value in values.items()]))


def remove_command(
    ctx: Invocation,
    kb: BaseArgument,
    delete: Annotated[
        bool,
        typer.Option("--delete", help="Also trash its folder, if it is one that rawiki manages."),
    ] = False,
) -> None:
    """Unregister a base. A folder that you chose always stays."""
    ctx.report_done(ctx.client.remove_base(named_base(ctx, kb), delete=delete))
