"""The command tree, loaded on demand, and the exit status of each way a command can end."""

import io
import os
import sys
import warnings
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from rawiki.cli.coercion import coerce_with_msgspec
from rawiki.cli.invocation import Invocation, Shared, shared_options
from rawiki.cli.terminal import dim, red, say, say_json, warn, yellow
from rawiki.errors import InvalidRequest, RawikiError
from rawiki.version import __version__

FAILED = 1
WRONG_USAGE = 2
INTERRUPTED = 130

# Each command's module, under its heading in the help. A module has a function `<name>_command`,
# or is a group: its `COMMANDS` are the subcommands, and its docstring is the help.
PANELS = {
    "Find": {"search": "search", "ask": "ask", "show": "browse", "tree": "browse"},
    "Bases": {"init": "bases", "list": "bases", "set": "bases", "remove": "bases", "bot": "bot"},
    "Sources": dict.fromkeys(("add", "ingest", "forget", "trash", "learn", "export"), "sources"),
    "Wiki": dict.fromkeys(("compile", "write", "lint", "log"), "wiki"),
    "Decide": {
        **dict.fromkeys(("settle", "reject", "confirm", "dismiss", "alias"), "curation"),
        **dict.fromkeys(("merge", "rename", "delete", "tidy", "exclude", "purge"), "curation"),
        **dict.fromkeys(("decisions", "undo", "history", "restore"), "curation"),
    },
    "Daemon": {
        "status": "status",
        **dict.fromkeys(("wait", "pause", "resume", "events"), "work"),
        **{name: name for name in ("daemon", "service", "model", "token", "doctor")},
    },
    "More": {**dict.fromkeys(("ui", "serve", "mcp", "lsp"), "front_ends"), "eval": "evaluate"},
}
PLACES = {name: (panel, module) for panel in PANELS for name, module in PANELS[panel].items()}


class _Parameters:
    def get_params(self, ctx: Any) -> Any:
        params = super().get_params(ctx)  # type: ignore[misc]
        coerce_with_msgspec(params)
        return params

    def format_help(self, ctx: Any, formatter: Any) -> None:
        """Leaves out typer's `<bool>` and `<str>`, which make a flag seem to take a value."""
        for param in self.get_params(ctx):
            if getattr(param, "is_flag", True):
                param.display_type_rich = lambda ctx: None
        super().format_help(ctx, formatter)  # type: ignore[misc]


class Group(_Parameters, TyperGroup):
    pass


class Command(_Parameters, TyperCommand):
    context_class = Invocation

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            raise RawikiError.from_code("interrupted", "Interrupted.") from None


class Root(Group):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(PLACES)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        # A mistyped name loads them all, for typer to suggest the nearest.
        for name in [cmd_name] if cmd_name in PLACES else PLACES:
            if name not in self.commands:
                self.add_command(_load(name), name)
        return super().get_command(ctx, cmd_name)


def _load(name: str) -> Any:
    panel, module_name = PLACES[name]
    module = import_module(f"rawiki.cli.commands.{module_name}")
    app = typer.Typer(name=name, cls=Group, add_completion=False, no_args_is_help=True)
    if subcommands := getattr(module, "COMMANDS", None):
        app.info.help = module.__doc__
        for subcommand, function in subcommands.items():
            app.command(subcommand, cls=Command)(function)
    else:
        app.command(name, cls=Command)(getattr(module, f"{name}_command"))
    command = _build(app)
    command.rich_help_panel = panel
    return command


def _build(app: typer.Typer) -> Any:
    top: Any = typer.main.get_command(app)
    for command in (top, *getattr(top, "commands", {}).values()):
        command.params += shared_options()
    return top


def _print_version(ctx: typer.Context, wanted: bool) -> None:
    if wanted:
        if ctx.obj.json:
            say_json({"version": __version__})
        else:
            say(f"rawiki {__version__}")
        raise typer.Exit


def _rawiki(
    version: Annotated[
        bool,
        typer.Option("--version", help="Print the version.", callback=_print_version),
    ] = False,
) -> None:
    """Drop files in raw/, get cited search and a living wiki.

    Start with `rawiki init DIR`. A command that needs the daemon starts it.
    """


def root_command() -> Any:
    app = typer.Typer(
        cls=Root, no_args_is_help=True, context_settings={"help_option_names": ["--help", "-h"]}
    )
    app.callback()(_rawiki)
    return _build(app)


def run(arguments: list[str]) -> int:
    """Run a command line, and give its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    warnings.showwarning = _show_warning
    # A usage error can come before the parser has reached `--json`.
    options = arguments[: arguments.index("--")] if "--" in arguments else arguments
    shared = Shared(json="--json" in options)
    try:
        return _outcome(arguments, shared)
    except typer.Exit as ending:
        return ending.exit_code


def _outcome(arguments: list[str], shared: Shared) -> int:
    try:
        status = root_command().main(arguments, "rawiki", standalone_mode=False, obj=shared)
    except typer.TyperException as error:
        # A bare group has printed its help already, and has no message.
        if message := error.format_message():
            _report(shared, "usage", message)
            if context := getattr(error, "ctx", None):
                warn(dim(f"See `{context.command_path} --help`."))
        return WRONG_USAGE
    except RawikiError as error:
        _report(shared, error.code, error.message)
        return {InvalidRequest.code: WRONG_USAGE, "interrupted": INTERRUPTED}.get(
            error.code, FAILED
        )
    except OSError as error:
        place = f"{os.fsdecode(error.filename)}: " if error.filename else ""
        _report(shared, "unavailable", f"{place}{error.strerror or error}.")
        return FAILED
    return int(status or 0)


def _report(shared: Shared, code: str, message: str) -> None:
    warn(red("error: "), message)
    if shared.json:
        say_json({"error": {"code": code, "message": message}})


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    warn(yellow("warning: "), str(message))
