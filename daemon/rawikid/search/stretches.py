"""A passage in the parts that a snippet stays within: each section's prose, and each row."""

import re
from collections.abc import Iterator

import msgspec

from rawikid.projection.chunking import HIDDEN, TRAIL_SEPARATOR, Section, sections_of
from rawikid.projection.records import Form, Row
from rawikid.text import tables
from rawikid.text.markdown.front_matter import body_start

# A footnote's mark is shorter, and does not part a paragraph.
_HIDDEN_BLOCK = re.compile(rf"{HIDDEN}{{12,}}|^{HIDDEN}+$", re.MULTILINE)


class Stretch(msgspec.Struct, frozen=True):
    """`heading` has all headings above it. `label` has the nearest, and its columns' names."""

    start: int
    end: int
    heading: str = ""
    label: str = ""
    row: tables.Row | None = None
    is_preamble: bool = False


def stretches(row: Row, form: Form) -> list[Stretch]:
    """At least one, in order. A heading is one only where the passage holds nothing else."""
    text, sections = row.text, sections_of(row)
    body = body_start(text) if form == "markdown" and not row.start else 0
    found = [Stretch(0, len(text[:body].rstrip()), is_preamble=True)] if body else []
    above = [Section(0, body, row.heading), *sections]
    for section, end in zip(above, [*(one.start for one in sections), len(text)], strict=True):
        label = section.trail.rpartition(TRAIL_SEPARATOR)[2]
        label = "" if label == row.title else label
        columns = "" if section.end else row.columns
        for start, stop, cells in _parts(text, section.end, end, form, columns):
            names = f"{label};{';'.join(cells.names)}" if cells else label
            found.append(Stretch(start, stop, section.trail, names, cells))
    if sections and all(one.is_preamble for one in found):
        start, end, trail = msgspec.structs.astuple(sections[-1])
        found.append(Stretch(end - len(text[start:end].lstrip("# ")), min(end, len(text)), trail))
    return found or [Stretch(0, len(text), row.heading)]


def _parts(
    text: str, start: int, end: int, form: Form, columns: str
) -> Iterator[tuple[int, int, tables.Row | None]]:
    for first, last, rows in _tables(text[:end], start, form, columns):
        if rows:
            yield from _prose(text, start, first)
            yield from ((row.start, row.end, row) for row in rows)
            start = last
    yield from _prose(text, start, end)


def _tables(
    text: str, start: int, form: Form, columns: str
) -> Iterator[tuple[int, int, list[tables.Row]]]:
    """The range of each table, its header included, and its rows."""
    if form == "delimited":
        table = tables.Table(start, len(text), columns) if columns else tables.delimited_table(text)
        yield start, len(text), list(tables.delimited_rows(text, table))
        return
    if "|" in columns:
        table = tables.continued_table(text, columns)
        yield start, (start := table.end), list(tables.pipe_rows(text, table))
    for table in tables.pipe_tables(text, start):
        first = text.rfind(table.header, start, table.start)
        yield first, (start := table.end), list(tables.pipe_rows(text, table))
    if form == "plain":
        yield from (
            (row.start, row.end, [row])
            for row in tables.spaced_rows(text, start, len(text), columns * ("|" not in columns))
        )


def _prose(text: str, start: int, end: int) -> Iterator[tuple[int, int, None]]:
    gaps = [gap.span() for gap in _HIDDEN_BLOCK.finditer(text, start, end)]
    for stop, following in [*gaps, (end, end)]:
        piece = text[start:stop]
        if any(map(str.isalnum, piece)) or len(piece.strip()) in (1, 2):
            yield stop - len(piece.lstrip()), start + len(piece.rstrip()), None
        start = following
