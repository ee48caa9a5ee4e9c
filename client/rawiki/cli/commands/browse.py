"""`rawiki tree` and `rawiki show`."""

import os
import re
import sys
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import Annotated

import typer
from msgspec.structs import replace

from rawiki.cli.invocation import Invocation, OneBase
from rawiki.cli.phrases import count
from rawiki.cli.places import base_and_path
from rawiki.cli.terminal import Line, Part, bold, cyan, dim, is_terminal, red, warn, yellow
from rawiki.protocol.sources import Entry, Listing, Shown


def tree_command(
    ctx: Invocation,
    path: Annotated[str, typer.Argument(metavar="PATH", help="A folder of a base.")] = "",
    kb: OneBase = None,
    depth: Annotated[
        int | None, typer.Option("--depth", "-L", metavar="N", min=1, help="How many levels.")
    ] = None,
) -> None:
    """List a base's files, each with its state."""
    kb, path = base_and_path(ctx, path, kb)
    top = _listing(ctx, kb, path)
    rows = list(_walk(ctx, kb, top, depth or sys.maxsize, ""))
    entries = [entry for _, entry in rows]
    ctx.report(replace(top, entries=entries, total=len(entries)), _tree_lines(top, rows))


def _listing(ctx: Invocation, kb: str | None, path: str) -> Listing:
    listing = page = ctx.client.tree(path, kb)
    while page.entries and len(listing.entries) < page.total:
        page = ctx.client.tree(path, kb, offset=len(listing.entries), limit=5000)
        listing.entries.extend(page.entries)
    return listing


def _walk(
    ctx: Invocation, kb: str | None, listing: Listing, depth: int, stem: str
) -> Iterator[tuple[str, Entry]]:
    for entry in listing.entries:
        last = entry is listing.entries[-1]
        yield stem + ("└── " if last else "├── "), entry
        if entry.folder and depth > 1 and entry.state is None:
            inner = _listing(ctx, kb, entry.path)
            yield from _walk(ctx, kb, inner, depth - 1, stem + ("    " if last else "│   "))


def _tree_lines(top: Listing, rows: list[tuple[str, Entry]]) -> Iterator[Line]:
    yield [bold(top.kb), f" {top.path}" if top.path else ""]
    for branch, entry in rows:
        name = cyan(entry.name + "/") if entry.folder else entry.name
        yield [dim(branch), name, _state(entry)]
    folders = sum(entry.folder for _, entry in rows)
    yield dim(f"{count(folders, 'folder')}, {count(len(rows) - folders, 'file')}")


def _state(entry: Entry) -> Part:
    if entry.state in (None, "learned"):
        return dim("  " + ", ".join(entry.verdicts) if entry.verdicts else "")
    text = f"  {entry.state}" + (f": {entry.reason}" if entry.reason else "")
    return red(text) if entry.state == "failed" else yellow(text)


def show_command(
    ctx: Invocation,
    path: Annotated[
        str, typer.Argument(metavar="PATH", help="A source or an article. PATH:LINE works too.")
    ],
    kb: OneBase = None,
    line: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Start at this line.")
    ] = None,
    page: Annotated[int | None, typer.Option(metavar="N", min=1, help="Only this page.")] = None,
    lines: Annotated[
        int | None, typer.Option("--lines", "-n", metavar="N", min=1, help="How many lines.")
    ] = None,
) -> None:
    """Print an article, or the text of a source as search sees it."""
    if not os.path.lexists(path) and (hit := re.fullmatch(r"(.+):([1-9]\d{0,8})", path)):
        path, line = hit[1], line or int(hit[2])
    if line and page:
        ctx.fail("Give a line or a page, not both.")
    kb, path = base_and_path(ctx, path, kb)
    first = ctx.client.show(path, kb, line=line, page=page)
    end = first.pages[page] if page and page < len(first.pages) else first.total_chars
    shown = replace(first, text=_read_on(ctx, first, end, lines))
    ctx.report(shown, _text_lines(shown))
    if shown.encoding:
        warn((dim if shown.encoding.sure else yellow)(f"{shown.path}: {shown.encoding.notice}"))


def _read_on(ctx: Invocation, first: Shown, end: int, lines: int | None) -> str:
    pieces, reached = [first.text], first.offset + len(first.text)
    while pieces[-1] and reached < end and (not lines or pieces[-1].count("\n") < lines):
        pieces.append(ctx.client.show(first.path, first.kb_id, offset=reached).text)
        reached += len(pieces[-1])
    text = "".join(pieces)[: end - first.offset]
    last = next(islice(re.finditer("\n", text), lines - 1, None), None) if lines else None
    return text[: last.end()] if last else text


def _text_lines(shown: Shown) -> Iterator[Line]:
    pages = shown.pages if is_terminal(sys.stdout) else []
    starts = [max(start - shown.offset, 0) for start in pages or [0]]
    for number, (start, end) in enumerate(pairwise([*starts, len(shown.text)]), 1):
        if not (text := shown.text[start:end]):
            continue
        if pages:
            yield dim(f"── page {number} ──")
        for line in text.removesuffix("\n").split("\n"):
            yield _markdown_line(line) if shown.markdown else line


def _markdown_line(line: str) -> Part:
    if re.match(r"#{1,6} ", line):
        return bold(line)
    if line.startswith("> **Status: "):
        return yellow(line)
    return dim(line) if line.startswith(("[^", "> Raw: ", "> Updated: ")) else line
