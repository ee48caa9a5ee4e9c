"""A chunk in the stretches that a snippet stays within: a section's prose, a turn, or a row."""

import re
from collections.abc import Iterator
from itertools import groupby

import msgspec

from rawikid.projection.chunking import HIDDEN, Part
from rawikid.projection.records import ChunkRow
from rawikid.text import tables

# A footnote's mark is shorter, and does not part a paragraph.
_HIDDEN_BLOCK = re.compile(rf"{HIDDEN}{{12,}}|^{HIDDEN}+$", re.MULTILINE)


class SnippetRange(msgspec.Struct, frozen=True):
    """`label` has its nearest heading, its speaker and its columns' names.

    An aside is what stands between passages, such as front matter.
    """

    start: int
    end: int
    label: str = ""
    row: tables.Row | None = None
    is_aside: bool = False


def stretches(row: ChunkRow, parts: list[Part]) -> list[SnippetRange]:
    """At least one. A heading is one only where the chunk holds nothing else."""
    found: list[SnippetRange] = []
    said = [part for part in parts if not part.is_heading] or parts[-1:]
    for _, group in groupby(said, lambda p: (p.headings, p.speaker, p.time, p.date, p.names)):
        run = list(group)
        nearest = (words for words in run[0].headings[-1:] if words != row.title)
        label = ";".join((*nearest, run[0].speaker, *run[0].names))
        found += [
            SnippetRange(start, end, label, tables.Row(start, end, part.names, cells))
            for part in run
            for start, end, cells in part.rows
        ] or (SnippetRange(*span, label) for span in _visible(row.text, run[0].start, run[-1].end))
    edges = [0, *(edge for part in parts for edge in (part.start, part.end)), len(row.text)]
    for gap in zip(edges[::2], edges[1::2], strict=True):
        found += (SnippetRange(*span, is_aside=True) for span in _visible(row.text, *gap))
    return found or [SnippetRange(0, len(row.text))]


def _visible(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    gaps = [gap.span() for gap in _HIDDEN_BLOCK.finditer(text, start, end)]
    for stop, following in [*gaps, (end, end)]:
        if (piece := text[start:stop]).strip():
            yield stop - len(piece.lstrip()), start + len(piece.rstrip())
        start = following
