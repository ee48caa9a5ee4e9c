"""Cutting a document into chunks, at the places where a reader would."""

import hashlib
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise

import msgspec

from rawikid.sources.document import Document
from rawikid.text.breaks import first_break, last_break
from rawikid.text.markdown.front_matter import body_start
from rawikid.text.markdown.landmarks import landmarks
from rawikid.text.tables import delimited_table, pipe_tables, spaced_tables

CHUNK_CHARS = 1200
OVERLAP_CHARS = 180
# A heading ends a chunk from this length on. Shorter sections are too thin to rank alone.
SHORTEST_SECTION = 300
# Any other break comes in the second half, so that the overlap stays a small share.
SHORTEST_CUT = 600
# Each chunk repeats its title and headings, so a line of any length must not count as one.
LABEL_CHARS = 200
_COLUMNS_CHARS = 600
TRAIL_SEPARATOR = " > "
# Stands for each character of a file that search leaves out. It counts as white space.
HIDDEN = "\x1f"

_VISIBLE = re.compile(r"\S")


class Chunk(msgspec.Struct, frozen=True, gc=False):
    """`text` is the document's from `start` on, and `heading` the headings in force there.

    `columns` is the header of the table within which it starts. `sections` has a line for each
    heading in `text`, which `sections_of` reads.
    """

    start: int
    line: int
    page: int | None
    heading: str
    text: str
    columns: str
    sections: str


class Section(msgspec.Struct, frozen=True, gc=False):
    """The range of a heading in its chunk, and all headings in force beneath it."""

    start: int
    end: int
    trail: str


def split(document: Document, *, delimited: bool = False) -> list[Chunk]:
    """The chunks of a document. None crosses a page, and none is blank."""
    text = document.text
    headings = list(_headings(text)) if document.markdown else []
    offsets = [heading.start for heading in headings]
    tables = [delimited_table(text)] if delimited else list(pipe_tables(text))
    if not (tables or document.markdown or document.tabular):
        tables = list(spaced_tables(text))
    table_starts = [table.start for table in tables]
    chunks: list[Chunk] = []
    line, counted = 1, 0
    for page, (first, last) in enumerate(pairwise((0, *document.pages[1:], len(text))), 1):
        for start, end in _spans(text, first, last, offsets):
            line += text.count("\n", counted, start)
            counted = start
            above = bisect_right(offsets, start)
            heading = headings[above - 1].trail if above else ""
            body = text[start:end].rstrip()
            sections = "\n".join(
                f"{one.start - start} {one.end - start} {one.trail}"
                for one in headings[bisect_left(offsets, start) : bisect_left(offsets, end)]
            )
            opened = bisect_right(table_starts, start)
            table = tables[opened - 1] if opened and start < tables[opened - 1].end else None
            columns = table.header[:_COLUMNS_CHARS] if table else ""
            on_page = page if document.pages else None
            chunks.append(Chunk(start, line, on_page, heading, body, columns, sections))
    return chunks


def sections_of(chunk: Chunk) -> list[Section]:
    lines = (line.split(" ", 2) for line in chunk.sections.split("\n") if line)
    return [Section(int(start), int(end), trail) for start, end, trail in lines]


def label(title: str, chunk: Chunk) -> str:
    """The title and the headings above a chunk, each once."""
    title = title[:LABEL_CHARS]
    if chunk.heading.startswith(title):
        return chunk.heading
    return TRAIL_SEPARATOR.join(filter(None, (title, chunk.heading)))


def embedded_text(title: str, chunk: Chunk) -> str:
    """What a chunk's vectors stand for. It holds no file name, so they outlive a rename."""
    opening = chunk.text[: 2 * LABEL_CHARS]
    unsaid = [part for part in label(title, chunk).split(TRAIL_SEPARATOR) if part not in opening]
    body = chunk.text.replace(HIDDEN, " ")
    body = f"{chunk.columns}\n{body}" if chunk.columns else body
    return f"{TRAIL_SEPARATOR.join(unsaid)}\n{body}" if unsaid else body


def digest(text: str) -> int:
    """A hash of 63 bits, which each of the stores can hold as a plain integer."""
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8]) >> 1


def _headings(text: str) -> Iterator[Section]:
    trail: dict[int, str] = {}
    for found in landmarks(text, body_start(text)):
        if found.level:
            trail = {level: name for level, name in trail.items() if level < found.level}
            trail[found.level] = found.words[:LABEL_CHARS]
            yield Section(
                found.start, found.end, TRAIL_SEPARATOR.join(filter(None, trail.values()))
            )


def _spans(text: str, start: int, last: int, headings: list[int]) -> Iterator[tuple[int, int]]:
    covered = start
    while unseen := _VISIBLE.search(text, covered, last):
        if unseen.start() - start >= SHORTEST_SECTION or start == covered:
            start = unseen.start()
        limit = start + CHUNK_CHARS
        if limit >= last:
            yield start, last
            return
        within = bisect_right(headings, limit)
        if within and headings[within - 1] >= start + SHORTEST_SECTION:
            covered = headings[within - 1]
            yield start, covered
            start = covered
        else:
            covered = last_break(text, start + SHORTEST_CUT, limit)
            yield start, covered
            # In the first half, so that a phrase which the cut divides is whole in one chunk.
            start = first_break(text, covered - OVERLAP_CHARS, covered - OVERLAP_CHARS // 2)
            start = (
                visible.start() if (visible := _VISIBLE.search(text, start, covered)) else covered
            )
