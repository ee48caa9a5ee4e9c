"""`rawiki add`, `ingest`, `forget`, `trash`, `learn` and `export`."""

import sys
from collections.abc import Iterator
from typing import Annotated

import typer

from rawiki.cli.installation import needs_full_install
from rawiki.cli.invocation import AnyBase, Invocation, OneBase
from rawiki.cli.phrases import NO_BASES, count, nearby
from rawiki.cli.places import any_base, base_and_path, one_base
from rawiki.cli.problems import file_lines
from rawiki.cli.terminal import Line, bold, cyan, dim, green, red, warn, yellow
from rawiki.errors import InvalidRequest
from rawiki.protocol.sources import Ingested, LearnResult

_EXPORT_FOLDER = "rawiki-export"


def add_command(
    ctx: Invocation,
    title: Annotated[str, typer.Argument(metavar="TITLE")],
    content: Annotated[
        str,
        typer.Argument(metavar="TEXT", help="Standard input, if left out.", show_default=False),
    ] = "-",
    kb: OneBase = None,
    tag: Annotated[list[str] | None, typer.Option(metavar="T", help="A tag. May repeat.")] = None,
    url: Annotated[str | None, typer.Option("--url", metavar="URL", help="Its origin.")] = None,
    pin_id: Annotated[str | None, typer.Option(metavar="ID", help="Its MetaWeb pin.")] = None,
    source_type: Annotated[
        str | None,
        typer.Option(metavar="TYPE", help="metaweb with a pin, web with a URL, else manual."),
    ] = None,
) -> None:
    """Save a text as a note, searchable at once."""
    text = _standard_input() if content == "-" else content
    saved = ctx.client.add(
        title,
        text,
        kb=one_base(ctx, kb),
        source_type=source_type,
        url=url,
        pin_id=pin_id,
        tags=tag or [],
    )
    verb = green("Saved ") if saved.created else "Already saved as "
    ctx.report(saved, [[verb, cyan(nearby(saved.absolute_path)), dim(f" in {saved.kb}")]])


def _standard_input() -> str:
    if sys.stdin.isatty():
        warn(dim("Type the text, and end it with Ctrl-D."))
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InvalidRequest(
            "The text is not UTF-8. `rawiki ingest FILE` takes a file in any encoding."
        ) from None


def ingest_command(
    ctx: Invocation,
    targets: Annotated[list[str], typer.Argument(metavar="URL|FILE|DIR")],
    kb: OneBase = None,
    topic: Annotated[str | None, typer.Option(metavar="T", help="The folder under raw/.")] = None,
) -> None:
    """Save web pages and copies of files and folders as sources."""
    result = ctx.client.ingest(targets, kb=one_base(ctx, kb), topic=topic)
    outcomes = {item.outcome for item in result.items}
    failed = "failed" in outcomes or outcomes == {"skipped"}
    ctx.report(result, (_ingested_line(item, result.kb) for item in result.items), failed=failed)


def _ingested_line(item: Ingested, kb: str) -> Line:
    colour = {"saved": green, "failed": red, "skipped": yellow}.get(item.outcome, dim)
    colour = yellow if item.path and item.code else colour
    label = colour(f"{item.outcome:<10}")
    if item.path is None:
        return [label, nearby(item.target), dim(f": {item.message}")]
    link = " → " if item.outcome == "saved" else " = "
    trouble = f". {item.message}" if item.outcome == "saved" and item.message else ""
    return [label, nearby(item.target), dim(link), cyan(item.path), dim(f" in {kb}{trouble}")]


def forget_command(
    ctx: Invocation,
    path: Annotated[str, typer.Argument(metavar="PATH", help="A note that `add` saved.")],
    kb: OneBase = None,
) -> None:
    """Move a saved note to the trash."""
    kb, path = base_and_path(ctx, path, kb)
    ctx.report_done(ctx.client.forget(path, kb))


def trash_command(
    ctx: Invocation,
    path: Annotated[str, typer.Argument(metavar="PATH", help="A file under raw/.")],
    kb: OneBase = None,
) -> None:
    """Move a source to the trash."""
    kb, path = base_and_path(ctx, path, kb)
    ctx.report_done(ctx.client.trash(path, kb))


def learn_command(
    ctx: Invocation,
    kb: AnyBase = None,
    full: Annotated[
        bool, typer.Option("--full", help="Read every file again. Vectors are kept.")
    ] = False,
) -> None:
    """Bring search in line with the files, now."""
    result = ctx.client.learn(any_base(ctx, kb), full=full)
    ctx.report(result, _learn_lines(result), failed=any(base.error for base in result.bases))


def _learn_lines(result: LearnResult) -> Iterator[Line]:
    if not result.bases:
        yield NO_BASES
    for base in result.bases:
        if base.error:
            yield [bold(base.kb), ": ", red(base.error)]
            continue
        changes = ", ".join(
            f"{getattr(base, name):,} {name}"
            for name in ("added", "updated", "removed", "unchanged")
        )
        totals = f"  ({count(base.docs, 'source')}, {count(base.chunks, 'chunk')})"
        yield [bold(base.kb), ": ", changes, dim(totals)]
        yield from file_lines(red("failed"), base.failed)
        yield from file_lines(yellow("skipped"), base.skipped)


def export_command(
    ctx: Invocation,
    folder: Annotated[str, typer.Argument(metavar="DIR", help="Where to.")] = _EXPORT_FOLDER,
    kb: OneBase = None,
    site: Annotated[
        str | None, typer.Option(metavar="DIR", help="Write the wiki there, as static pages.")
    ] = None,
    sources: Annotated[
        bool, typer.Option("--sources", help="With --site, add the cited sources.")
    ] = False,
) -> None:
    """Write a base's chunks and vectors as Parquet, or its wiki as a site."""
    if site is not None and site.strip() and folder == _EXPORT_FOLDER:
        _export_site(ctx, site, one_base(ctx, kb), sources)
        return
    if site is not None or sources:
        raise InvalidRequest("For a site, write: rawiki export --site DIR [--sources]")
    result = ctx.client.export(folder, one_base(ctx, kb))
    summary = f"Exported {count(result.chunks, 'chunk')} and {count(result.vectors, 'vector')}:"
    ctx.report(result, [summary, *(cyan(f"  {nearby(file)}") for file in result.files)])


def _export_site(ctx: Invocation, folder: str, kb: str | None, sources: bool) -> None:
    with needs_full_install(f"{ctx.command_path} --site"):
        from rawiki.web.site import export_site

    site = export_site(ctx.client, folder, kb, sources)
    along = f"and {count(site.sources, 'source')}" if sources else "with their quotations"
    lines: list[Line] = [
        [f"Exported {count(site.articles, 'article')} {along}: ", cyan(nearby(site.index))]
    ]
    for path, why in site.left_out.items():
        lines.append([yellow("left out "), path, dim(f": {why}")])
    ctx.report(site, lines)
