"""`rawiki search`."""

from collections.abc import Iterator
from typing import Annotated, Literal

import typer

from rawiki.cli.invocation import AnyBase, Invocation
from rawiki.cli.layout import paragraph
from rawiki.cli.phrases import NO_BASES, nearby, place
from rawiki.cli.places import any_base, find
from rawiki.cli.terminal import Line, Part, bold, cyan, dim, green, marked, warn
from rawiki.protocol.search import (
    DEFAULT_MIN_SCORE,
    DEFAULT_TOP_K,
    MAX_TOP_K,
    Area,
    Hit,
    Mode,
    SearchResult,
)

FILTERS = "Filters"


def search_command(
    ctx: Invocation,
    query: Annotated[list[str], typer.Argument(metavar="QUERY", help="Words or a question.")],
    kb: AnyBase = None,
    top_k: Annotated[
        int, typer.Option("-k", "--top-k", metavar="N", min=1, max=MAX_TOP_K, help="How many hits.")
    ] = DEFAULT_TOP_K,
    min_score: Annotated[
        float, typer.Option(metavar="S", min=0, max=1, help="Leave out hits that score less.")
    ] = DEFAULT_MIN_SCORE,
    mode: Annotated[Mode, typer.Option(help="Match by words, by meaning, or by both.")] = "hybrid",
    deep: Annotated[
        bool, typer.Option("--deep", help="Rerank with the cross-encoder: slower and better.")
    ] = False,
    explain: Annotated[bool, typer.Option("--explain", help="Show each score's parts.")] = False,
    passages: Annotated[
        bool, typer.Option("--passages", help="Give whole passages, not snippets.")
    ] = False,
    output: Annotated[
        Literal["text", "vimgrep"],
        typer.Option("--format", help="vimgrep gives file:line:column:text, for quickfix lists."),
    ] = "text",
    only: Annotated[
        Area | None,
        typer.Option("--in", help="Only sources, or only articles.", rich_help_panel=FILTERS),
    ] = None,
    path: Annotated[
        list[str] | None,
        typer.Option(metavar="P", help="A folder or glob. May repeat.", rich_help_panel=FILTERS),
    ] = None,
    tag: Annotated[
        list[str] | None,
        typer.Option(metavar="T", help="A tag. May repeat.", rich_help_panel=FILTERS),
    ] = None,
    since: Annotated[
        str | None,
        typer.Option(metavar="YYYY-MM-DD", help="From this date on.", rich_help_panel=FILTERS),
    ] = None,
    until: Annotated[
        str | None,
        typer.Option(metavar="YYYY-MM-DD", help="Up to this date.", rich_help_panel=FILTERS),
    ] = None,
) -> None:
    """Find passages in sources and articles."""
    kb, paths = _scope(ctx, kb, path or [])
    result = ctx.client.search(
        " ".join(query),
        kb=kb,
        top_k=top_k,
        min_score=min_score,
        mode=mode,
        deep=deep,
        only=only,
        paths=paths,
        tags=tag or [],
        since=since,
        until=until,
        explain=explain,
        with_text=passages,
    )
    ctx.note_degraded(result.degraded)
    if not result.hits and ctx.obj.bot is None and not ctx.client.list_bases().bases:
        warn(NO_BASES)
    if output == "vimgrep" and not result.hits:
        warn(result.message)
    ctx.report(result, map(vimgrep_line, result.hits) if output == "vimgrep" else _lines(result))


def _scope(ctx: Invocation, kb: str | None, typed: list[str]) -> tuple[str | None, list[str]]:
    """Filters that are folders on disk also say which base is meant."""
    places = [find(ctx, path, kb) or (None, path) for path in typed]
    bases = {base for base, _ in places}
    paths = [path for _, path in places]
    if kb is None and len(bases) == 1:
        return bases.pop(), paths if all(paths) else []
    return any_base(ctx, kb), paths if all(paths) else []


def vimgrep_line(hit: Hit) -> str:
    page = "" if hit.page is None else f"[page {hit.page}] "
    return f"{nearby(hit.absolute_path)}:{hit.line or 1}:1:{page}{' '.join(hit.snippet.split())}"


def _lines(result: SearchResult) -> Iterator[Line]:
    if not result.hits:
        yield from paragraph(result.message)
    indent = " " * (len(str(len(result.hits))) + 2)
    for rank, hit in enumerate(result.hits, 1):
        if rank > 1:
            yield ""
        trail = (part for part in hit.heading.split(" > ") if part not in ("", hit.title))
        heading = "".join(f" › {part}" for part in trail)
        kind = green(" [wiki]" if hit.kind == "article" else "")
        title: Line = [bold(hit.title), heading, kind, dim(f" · {hit.kb} · {hit.score:.2f}")]
        yield from paragraph(title, dim(f"{rank}. ".rjust(len(indent))))
        yield [indent, cyan(place(hit.absolute_path, hit.line, hit.page))]
        if hit.origin and (origin := hit.origin.url or hit.origin.pin_id):
            yield [indent, dim(f"from {origin}")]
        if hit.text is None:
            yield from paragraph(highlighted(hit), indent)
        for line in (hit.text or "").splitlines():
            yield from paragraph(line, indent) if line.strip() else ()
        if hit.explain:
            parts = ", ".join(f"{name}={value:.3g}" for name, value in hit.explain.items())
            yield from paragraph(dim(parts), indent)


def highlighted(hit: Hit) -> list[Part]:
    parts: list[Part] = []
    reached = 0
    for start, end in sorted(hit.highlights):
        start = max(start, reached)
        parts += [hit.snippet[reached:start], marked(hit.snippet[start:end])]
        reached = max(start, end)
    return [*parts, hit.snippet[reached:]]
