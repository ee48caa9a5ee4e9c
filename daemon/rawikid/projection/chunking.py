"""Cutting a document into chunks, at the places where a reader would."""

import hashlib
import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise

import msgspec

from rawikid.sources.document import Document
from rawikid.text.breaks import first_break, last_break
from rawikid.text.markdown.front_matter import body_start
from rawikid.text.markdown.landmarks import landmarks

CHUNK_CHARS = 1200
OVERLAP_CHARS = 180
# A heading ends a chunk from this length on. Shorter sections are too thin to rank alone.
SHORTEST_SECTION = 300
# Any other break comes in the second half, so that the overlap stays a small share.
SHORTEST_CUT = 600
# Each chunk repeats its title and headings, so a line of any length must not count as one.
LABEL_CHARS = 200
TRAIL_SEPARATOR = " > "
# Stands for each character of an article that search leaves out. It counts as white space.
HIDDEN = "\x1f"

_VISIBLE = re.compile(r"\S")


class Chunk(msgspec.Struct, frozen=True, gc=False):
    """`text` is the document's from `start` on, and `heading` the headings in force there."""

    start: int
    line: int
    page: int | None
    heading: str
    text: str


def split(document: Document) -> list[Chunk]:
    """The chunks of a document. None crosses a page, and none is blank."""
    text = document.text
    headings = dict(_headings(text)) if document.markdown else {}
    offsets = list(headings)
    chunks: list[Chunk] = []
    line, counted = 1, 0
    for page, (first, last) in enumerate(pairwise((0, *document.pages[1:], len(text))), 1):
        for start, end in _spans(text, first, last, offsets):
            line += text.count("\n", counted, start)
            counted = start
            above = bisect_right(offsets, start)
            heading = headings[offsets[above - 1]] if above else ""
            body = text[start:end].rstrip()
            chunks.append(Chunk(start, line, page if document.pages else None, heading, body))
    return chunks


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
    return f"{TRAIL_SEPARATOR.join(unsaid)}\n{body}" if unsaid else body


def digest(text: str) -> int:
    """A hash of 63 bits, which each of the stores can hold as a plain integer."""
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8]) >> 1


def _headings(text: str) -> Iterator[tuple[int, str]]:
    trail: dict[int, str] = {}
    for found in landmarks(text, body_start(text)):
        if found.level:
            trail = {level: name for level, name in trail.items() if level < found.level}
            trail[found.level] = found.words[:LABEL_CHARS]
            yield found.start, TRAIL_SEPARATOR.join(filter(None, trail.values()))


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
