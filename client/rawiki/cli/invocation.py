"""What every command gets: the shared options, a client, and a way to report its result."""

from collections.abc import Iterable
from functools import cache, cached_property
from typing import Annotated, Any

import msgspec
import typer

from rawiki.cli.completion import complete_base, complete_bot
from rawiki.cli.progress import ProgressDisplay
from rawiki.cli.terminal import Line, say_json, say_lines, warn, yellow
from rawiki.client import Client
from rawiki.protocol.envelope import Done

AnyBase = Annotated[
    str | None,
    typer.Option(
        "--kb",
        metavar="KB",
        help="A base's name or id, or . for the one you are in. All bases if left out.",
        autocompletion=complete_base,
    ),
]
OneBase = Annotated[
    str | None,
    typer.Option(
        "--kb",
        metavar="KB",
        help="A base's name or id. If left out, the one you are in, or else the default.",
        autocompletion=complete_base,
    ),
]
BaseArgument = Annotated[
    str,
    typer.Argument(
        metavar="KB",
        help="A base's name or id, or . for the one you are in.",
        autocompletion=complete_base,
    ),
]


class Shared(msgspec.Struct):
    """The options that may stand before or after any subcommand."""

    json: bool
    bot: str | None = None


class Invocation(typer.Context):
    obj: Shared

    @cached_property
    def progress(self) -> ProgressDisplay:
        display = ProgressDisplay()
        self.call_on_close(display.end)
        return display

    @cached_property
    def client(self) -> Client:
        client: Client = self.with_resource(Client(self.obj.bot, on_progress=self.progress.show))
        return client

    def report(self, result: object, lines: Iterable[Line], *, failed: bool = False) -> None:
        """Print `result` as JSON, or `lines` for a person."""
        self.progress.end()
        if self.obj.json:
            say_json(result)
        else:
            say_lines(lines)
        if failed:
            raise typer.Exit(1)

    def report_done(self, done: Done) -> None:
        self.report(done, [done.message])

    def note_degraded(self, degraded: Iterable[str]) -> None:
        self.progress.end()
        for reason in () if self.obj.json else degraded:
            warn(yellow("note: "), reason)

    def require_person(self) -> None:
        """Refuse `--bot` on a command that has no way to act as one."""
        if self.obj.bot is not None:
            self.fail(f"`{self.command_path}` is the person's: leave out --bot.")


def _act_as(ctx: typer.Context, name: str | None) -> None:
    if name is None or ctx.resilient_parsing:
        return
    # An unset variable in a bot's script must not turn it into the person.
    if not name.strip():
        raise typer.BadParameter("the name is empty.")
    if ctx.obj.bot not in (None, name):
        raise typer.BadParameter(f"this command already acts as {ctx.obj.bot!r}.")
    ctx.obj.bot = name


def _shared(
    json: Annotated[
        bool, typer.Option("--json", help="Print one JSON value.", expose_value=False)
    ] = False,
    bot: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Act as this bot.",
            callback=_act_as,
            expose_value=False,
            autocompletion=complete_bot,
        ),
    ] = None,
) -> None:
    """Only its signature is used."""


@cache
def shared_options() -> list[Any]:
    app = typer.Typer(add_completion=False)
    app.command()(_shared)
    return typer.main.get_command(app).params
