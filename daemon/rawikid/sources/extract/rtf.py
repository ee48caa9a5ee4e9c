"""Rich Text Format."""

import re
from collections.abc import Iterator

import anydoc

from rawikid.settings import Limits
from rawikid.sources.document import Document, SourceError
from rawikid.sources.extract import blocks
from rawikid.sources.extract.grid import MergedCell, table_blocks
from rawikid.sources.extract.refusals import check_nesting, cut_off, damaged, misnamed
from rawikid.sources.extract.runs import PLAIN, Look, Run, written

# anydoc reports bold and italic, which mean nothing here, but not what is raised, lowered or
# hidden. So those three are handed to it as bold, as italic and as both.
_CONTROL = re.compile(rb"\\(?:([a-z]++)(-?\d++)? ?|.)|[{}]", re.DOTALL)
_LEVEL, _RAISED, _LOWERED, _HIDDEN = rb"\b0\i0 ", rb"\b\i0 ", rb"\b0\i ", rb"\b\i "
_IN_PLACE_OF = {
    b"super": _RAISED, b"up": _RAISED, b"sub": _LOWERED, b"dn": _LOWERED, b"nosupersub": _LEVEL,
    b"v": _HIDDEN, b"deleted": _HIDDEN,
    # It gives nothing for these, which would join the words on their two sides.
    b"softline": rb"\line ", b"softpage": rb"\line ", b"softcol": rb"\line ",
}  # fmt: skip
_IGNORED = rb"\ulnone "
_STEPS = {b"{": 1, b"}": -1}


def extract(data: bytes, limits: Limits) -> Document:
    if not data.lstrip().startswith(b"{\\rtf"):
        raise misnamed()
    relabelled, steps = _relabelled(data)
    check_nesting(steps, limits)
    if sum(steps) > 0:
        raise cut_off()
    try:
        document = anydoc.to_document(relabelled, "rtf")
    except anydoc.ResourceLimitError as error:
        raise SourceError("too_large", f"The file is past a limit of its parser: {error}") from None
    except anydoc.ConvertError:
        raise damaged() from None
    notes = (block for note in document.notes for block in note.blocks)
    return blocks.as_document(_blocks([*document.blocks, *notes]))


def _relabelled(data: bytes) -> tuple[bytes, list[int]]:
    """The file for anydoc, and 1 for each group that opens, -1 for each that closes."""
    pieces, steps, done, place = [], [], 0, 0
    while found := _CONTROL.search(data, place):
        word, place = found[1], found.end()
        if found[0] in _STEPS:
            steps.append(_STEPS[found[0]])
        elif word == b"bin":
            place += abs(int((found[2] or b"0")[:12]))
        elif word in _IN_PLACE_OF or word in (b"b", b"i"):
            new = _LEVEL if found[2] == b"0" else _IN_PLACE_OF.get(word, b"")
            pieces += [data[done : found.start()], new if word in _IN_PLACE_OF else _IGNORED]
            done = place
    return b"".join(pieces) + data[done:], steps


def _blocks(found: list[anydoc.Block]) -> Iterator[str]:
    for block in found:
        text = written(_runs(block.content or []))
        if block.table:
            yield from _table(block.table)
        elif block.list:
            yield "\n".join(filter(None, _items(block.list)))
        elif block.kind == "heading":
            yield blocks.heading(text, block.level or 1)
        elif block.kind == "block_quote":
            yield blocks.quotation(blocks.joined(_blocks(block.blocks or [])))
        else:
            yield blocks.paragraph(text or block.text or "")


def _items(found: anydoc.List) -> Iterator[str]:
    for number, item in enumerate(found.items, found.start):
        text = blocks.joined(_blocks(item.blocks))
        if item.marker_label:
            yield blocks.item(f"{item.marker_label} {text}")
        else:
            yield blocks.item(text, "-" if found.marker == "bullet" else f"{number}.")


def _table(table: anydoc.Table) -> list[str]:
    cells = [[slot.cell for slot in row] for row in table.grid]
    merges = [
        MergedCell(row, column, cell.row_span, cell.col_span)
        for row, line in enumerate(cells)
        for column, cell in enumerate(line)
        if cell
    ]
    rows = [[" ".join(_flat(cell.blocks)) if cell else "" for cell in line] for line in cells]
    return table_blocks(rows, merges)


def _flat(found: list[anydoc.Block]) -> Iterator[str]:
    """A cell's text, that of an inner table included."""
    for block in found:
        slots = (slot for row in block.table.grid for slot in row) if block.table else None
        inner = (one for slot in slots or () if slot.cell for one in slot.cell.blocks)
        yield from _flat(list(inner)) if slots else _blocks([block])


def _runs(inlines: list[anydoc.Inline]) -> Iterator[Run]:
    for inline in inlines:
        if inline.kind == "link":
            yield from _runs(inline.content or [])
        elif inline.kind == "line_break":
            yield "\n", PLAIN
        elif inline.kind == "math":
            yield f" ${inline.text}$ ", PLAIN
        elif style := inline.style:
            hidden = style.bold and style.italic
            look = Look(style.strike, hidden, "raised" if style.bold else "")
            yield inline.text or "", Look(style.strike, hidden, "lowered") if style.italic else look
