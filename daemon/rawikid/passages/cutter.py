"""Cutting a source into passages."""

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from rawikid.passages.contexts import Placed, in_context
from rawikid.passages.furniture import furniture_in
from rawikid.passages.layout import blocks_in
from rawikid.passages.passage import Kind, Passage
from rawikid.passages.rows import rows_of
from rawikid.sources.document import Source
from rawikid.text.breaks import last_break
from rawikid.text.sentences import sentence_spans

# No passage but a row or a heading is longer.
LONGEST = 700

# A line with the indented lines under it, and a stretch of code between blank lines.
_RECORD = re.compile(r"\S.*+(?:\n[ \t]++\S.*+)*+")
_CODE = re.compile(r"\S.*+(?:\n[ \t]*+\S.*+)*+")


def cut(
    source: Source, start: int = 0, end: int | None = None, *, whole: int = 0
) -> Iterator[Passage]:
    """The passages in order, none overlapping. With a range, those that lie partly in it.

    Between them lie only marks, front matter, comments, tables' headers and speakers' names.
    Prose of up to `whole` characters is left in one piece, and no furniture is marked, for speed.
    """
    document = source.document
    end = len(document.text) if end is None else end
    blocks = blocks_in(source)
    furniture = () if whole else furniture_in(blocks, document)
    for placed in in_context(blocks, source):
        block = placed.block
        if block.start >= end:
            return
        if not start or block.end > start:
            for passage in _passages(placed, document.markdown, block.start in furniture, whole):
                if passage.start >= end:
                    return
                if passage.end > start:
                    yield passage


def _passages(placed: Placed, markdown: bool, furniture: bool, whole: int) -> Iterator[Passage]:
    block, context, group = placed.block, placed.context, placed.group
    if block.form == "heading":
        yield Passage(block.start, block.end, "heading", context, group, block.words)
    elif block.form in ("table", "delimited", "spaced"):
        for row, under in rows_of(block):
            if any(row.cells):
                own = replace(context, headings=(*context.headings, under)) if under else context
                written = block.text[row.start - block.start : row.end - block.start]
                yield Passage(row.start, row.end, "row", own, group, written, markdown, row=row)
    else:
        kind, spans = _spans(placed, whole)
        mark = block.mark
        for first, last in _bounded(block.text, spans):
            start, end, written = block.start + first, block.start + last, block.text[first:last]
            yield Passage(
                start,
                end,
                kind,
                context,
                group,
                written,
                markdown,
                block.depth,
                mark,
                None,
                furniture,
            )
            kind, mark = "sentence" if kind == "field" else kind, ""


def _spans(placed: Placed, whole: int) -> tuple[Kind, Iterable[tuple[int, int]]]:
    block, skip = placed.block, placed.skip
    if block.form == "code":
        return "code", (found.span() for found in _CODE.finditer(block.text))
    if block.form == "records":
        return "record", (found.span() for found in _RECORD.finditer(block.text))
    kind: Kind = "item" if block.depth else "field" if placed.is_field else "sentence"
    if len(block.text) - skip <= whole:
        return kind, [(skip, len(block.text))]
    return kind, [(skip + first, skip + last) for first, last in sentence_spans(block.text[skip:])]


def _bounded(text: str, spans: Iterable[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    for start, end in spans:
        while start < end:
            is_long = end - start > LONGEST
            stop = last_break(text, start + LONGEST // 2, start + LONGEST) if is_long else end
            if bare := (piece := text[start:stop]).strip():
                first = stop - len(piece.lstrip())
                yield first, first + len(bare)
            start = stop
