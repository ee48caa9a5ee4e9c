"""The filters that `search` and `ask` share."""

from typing import Annotated, Any

import typer

from rawiki.cli.invocation import Invocation
from rawiki.cli.places import any_base, find
from rawiki.protocol.search import Area


def _option(metavar: str | None, text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=text, rich_help_panel="Filters")


Only = Annotated[Area | None, _option(None, "Only sources, or only articles.", "--in")]
Paths = Annotated[list[str] | None, _option("P", "A folder or glob. May repeat.")]
Tags = Annotated[list[str] | None, _option("T", "A tag, with those nested in it. May repeat.")]
Since = Annotated[str | None, _option("YYYY-MM-DD", "From this date on.")]
Until = Annotated[str | None, _option("YYYY-MM-DD", "Up to this date.")]
Phrases = Annotated[list[str] | None, _option("WORDS", "Only passages with these. May repeat.")]
Speakers = Annotated[list[str] | None, _option("NAME", "Only what they say. May repeat.")]
Excluded = Annotated[list[str] | None, _option("WORDS", "No file with these. May repeat.")]


def scope(ctx: Invocation, kb: str | None, typed: list[str]) -> tuple[str | None, list[str]]:
    """Filters that are folders on disk also say which base is meant."""
    places = [find(ctx, path, kb) or (None, path) for path in typed]
    bases = {base for base, _ in places}
    paths = [path for _, path in places]
    if kb is None and len(bases) == 1:
        return bases.pop(), paths if all(paths) else []
    return any_base(ctx, kb), paths if all(paths) else []
