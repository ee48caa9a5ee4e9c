"""Joining a source's passages into chunks, which are what search ranks."""

import hashlib
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from rawikid.passages import Passage, PassageContext, cut
from rawikid.passages.labels import may_have_speakers
from rawikid.sources.document import Document, Source
from rawikid.text.breaks import last_break

CHUNK_CHARS = 1200
# A heading ends a chunk from this length on. Shorter sections are too thin to rank alone.
SHORTEST_SECTION = 300
# Any other break comes in the second half.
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

    `lead_in` has the rest of its opening's context that `text` does not say: the speaker, a list's
    lead-in, a table's caption and columns. `days` and `speakers` have a line for each that its
    passages have. `parts` is read by `parts_of`.
    """

    start: int
    line: int
    page: int | None
    heading: str = ""
    text: str = ""
    lead_in: str = ""
    days: str = ""
    speakers: str = ""
    parts: str = "[]"


class Part(msgspec.Struct, frozen=True, gc=False, array_like=True):
    """The range in its chunk of passages that share a context. Rows come with their cells."""

    start: int
    end: int
    is_heading: bool
    headings: tuple[str, ...]
    date: str | None
    speaker: str
    time: str
    lead_in: str
    names: tuple[str, ...] = ()
    rows: list[tuple[int, int, tuple[str, ...]]] = []


C = TypeVar("C", bound=Chunk)
_decode_parts = msgspec.json.Decoder(list[Part]).decode


def split(source: Source) -> list[Chunk]:
    """The chunks of a source. None overlaps another, crosses a page or is blank."""
    document, text = source.document, source.document.text
    is_note = document.markdown and not document.pages and len(text) <= CHUNK_CHARS
    if is_note and text[:1].strip() and not may_have_speakers(text):
        # Cutting is most of the work of learning, and such a chunk needs it only to be shown.
        return [Chunk(0, 1, None, text=text.rstrip(), days=document.date or "", parts="")]
    passages = list(cut(source, whole=SHORTEST_SECTION))
    starts, ends = [one.start for one in passages], [one.end for one in passages]
    seams = _seams(text, passages)
    chunks: list[Chunk] = []
    line, counted = 1, 0
    for page, (first, last) in enumerate(pairwise((0, *document.pages[1:], len(text))), 1):
        for start, end in _spans(text, first, last, seams):
            line += text.count("\n", counted, start)
            counted, body = start, text[start:end].rstrip()
            within = passages[bisect_right(ends, start) : bisect_left(starts, start + len(body))]
            chunks.append(_chunk(start, line, page if document.pages else None, body, within))
    return chunks


def parts_of(chunk: Chunk, title: str = "", path: str = "") -> list[Part]:
    """A chunk that is a whole note has none stored, and is cut now."""
    if chunk.parts:
        return _decode_parts(chunk.parts)
    note = Source(path, "", Document(chunk.text, title, markdown=True, date=chunk.days or None))
    return list(_parts(list(cut(note, whole=SHORTEST_SECTION)), 0, len(chunk.text)))


def spoken_by(chunk: C, speakers: Sequence[str]) -> C:
    """The chunk with `HIDDEN` in place of all but these speakers' words."""
    parts = [part for part in parts_of(chunk) if part.speaker in speakers]
    text = re.sub(".", HIDDEN, chunk.text)
    for part in parts:
        text = text[: part.start] + chunk.text[part.start : part.end] + text[part.end :]
    names = "; ".join(dict.fromkeys(part.speaker for part in parts))
    return replace(chunk, text=text, lead_in=names, parts=msgspec.json.encode(parts).decode())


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
    lines = TRAIL_SEPARATOR.join(unsaid), chunk.lead_in, chunk.text.replace(HIDDEN, " ")
    return "\n".join(filter(None, lines))


def digest(text: str) -> int:
    """A hash of 63 bits, which each of the stores can hold as a plain integer."""
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8]) >> 1


def _chunk(start: int, line: int, page: int | None, text: str, within: list[Passage]) -> Chunk:
    if not within:
        return Chunk(start, line, page, text=text)
    parts = list(_parts(within, start, len(text)))
    first = parts[0]
    # Past the first chunk of a table or a turn, its header or speaker has been left behind.
    columns = within[0].row.names if within[0].row else ()
    above = (first.speaker, first.lead_in, *columns) if start else ()
    unsaid = (words for words in above if words not in text[: first.start])
    return Chunk(
        start,
        line,
        page,
        TRAIL_SEPARATOR.join(first.headings),
        text,
        "; ".join(unsaid)[:_COLUMNS_CHARS],
        "\n".join(dict.fromkeys(part.date for part in parts if part.date)),
        "\n".join(dict.fromkeys(part.speaker for part in parts if part.speaker)),
        msgspec.json.encode(parts).decode(),
    )


def _parts(passages: Sequence[Passage], offset: int, size: int) -> Iterator[Part]:
    def shared(one: Passage) -> tuple[bool, PassageContext, tuple[str, ...]]:
        return one.kind == "heading", one.context, one.row.names if one.row else ()

    for (is_heading, of, names), group in groupby(passages, shared):
        run = [(one.start - offset, one.end - offset, one.row) for one in group]
        # A piece of a row that is longer than a chunk reads as plain text.
        rows = [(a, b, row.cells) for a, b, row in run if row and a >= 0 and b <= size]
        start, end = max(run[0][0], 0), min(run[-1][1], size)
        context = of.headings, of.date, of.speaker, of.time, of.lead_in
        columns = tuple(name[:LABEL_CHARS] for name in names) if rows else ()
        yield Part(start, end, is_heading, *context, columns, rows)


def _seams(text: str, passages: Sequence[Passage]) -> tuple[list[int], list[int], list[int]]:
    """Where a chunk may begin: before a heading, before a block, and before any passage.

    An item's mark, a speaker's name and a table's header go with what follows them.
    """
    headings, blocks, any_ = [], [], []
    for before, passage in pairwise(passages):
        blank = text.rfind("\n\n", before.end, passage.start)
        at = blank if blank >= 0 else text.find("\n", before.end, passage.start)
        at = passage.start if passage.kind == "heading" else max(at, before.end)
        any_.append(at)
        if before.kind != "heading":
            if passage.kind == "heading":
                headings.append(at)
            if passage.block != before.block:
                blocks.append(at)
    return headings, blocks, any_


def _spans(
    text: str, start: int, last: int, seams: Sequence[list[int]]
) -> Iterator[tuple[int, int]]:
    last = start + len(text[start:last].rstrip())
    while visible := _VISIBLE.search(text, start, last):
        start = visible.start()
        end = limit = min(start + CHUNK_CHARS, last)
        if limit < last:
            latest = (
                places[at - 1]
                for places, least in zip(seams, (SHORTEST_SECTION, SHORTEST_CUT, 1), strict=True)
                if (at := bisect_right(places, limit)) and places[at - 1] >= start + least
            )
            end = next(latest, 0) or last_break(text, start + SHORTEST_CUT, limit)
        yield start, end
        start = end
