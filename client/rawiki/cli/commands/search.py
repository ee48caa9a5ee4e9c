"""`rawiki search`."""

from collections.abc import Iterator
from typing import Annotated, Literal

import typer

from rawiki.cli.filters import Excluded, Only, Paths, Phrases, Since, Speakers, Tags, Until, scope
from rawiki.cli.invocation import AnyBase, Invocation
from rawiki.cli.layout import paragraph
from rawiki.cli.phrases import NO_BASES, nearby, place
from rawiki.cli.places import base_and_path
from rawiki.cli.terminal import Line, Part, bold, cyan, dim, green, marked, warn, yellow
from rawiki.protocol.search import (
    DEFAULT_MIN_SCORE,
    DEFAULT_TOP_K,
    MAX_TOP_K,
    Hit,
    Mode,
    SearchResult,
)


def search_command(
    ctx: Invocation,
    query: Annotated[
        list[str] | None, typer.Argument(metavar="QUERY", help="Words or a question.")
    ] = None,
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
    only: Only = None,
    path: Paths = None,
    tag: Tags = None,
    since: Since = None,
    until: Until = None,
    phrase: Phrases = None,
    exclude: Excluded = None,
    speaker: Speakers = None,
    earlier: Annotated[
        list[str] | None,
        typer.Option(metavar="QUESTION", help="A question that this one follows. May repeat."),
    ] = None,
    related: Annotated[
        str | None, typer.Option(metavar="FILE", help="Find what is like this file.")
    ] = None,
) -> None:
    """Find passages in sources and articles."""
    if not any((query, only, path, tag, since, until, phrase, exclude, speaker, related)):
        ctx.fail("Missing argument 'QUERY'. Say what to look for, or give a filter.")
    if related:
        kb, related = base_and_path(ctx, related, kb)
    kb, paths = scope(ctx, kb, path or [])
    result = ctx.client.search(
        " ".join(query or []),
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
        phrases=phrase or [],
        exclude=exclude or [],
        related=related,
        speakers=speaker or [],
        earlier=earlier or [],
    )
    ctx.note_degraded(result.degraded)
    for note in result.respellings:
        warn(note)
    if not result.hits and ctx.obj.bot is None and not ctx.client.list_bases().bases:
        warn(NO_BASES)
    if output == "vimgrep" and not result.hits:
        warn(result.message)
    ctx.report(result, map(vimgrep_line, result.hits) if output == "vimgrep" else _lines(result))


def vimgrep_line(hit: Hit) -> str:
    page = "" if hit.page is None else f"[page {hit.page}] "
    return f"{nearby(hit.absolute_path)}:{hit.line or 1}:1:{page}{' '.join(hit.excerpt.split())}"


def _lines(result: SearchResult) -> Iterator[Line]:
    if not result.hits:
        yield from paragraph(result.message)
    indent = " " * (len(str(len(result.hits))) + 2)
    for rank, hit in enumerate(result.hits, 1):
        if rank > 1:
            yield ""
        kind = green(" [wiki]" if hit.kind == "article" else "")
        stale = yellow(" [changed since]") if hit.stale else ""
        facts = filter(None, [hit.kb, f"{hit.score:.2f}" if hit.score else ""])
        title: Line = [bold(hit.label), kind, stale, dim(f" · {' · '.join(facts)}")]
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
    reached, text = 0, hit.excerpt
    for start, end in sorted(hit.excerpt_highlights):
        start = max(start, reached)
        parts += [text[reached:start], marked(text[start:end])]
        reached = max(start, end)
    return [*parts, text[reached:]]
