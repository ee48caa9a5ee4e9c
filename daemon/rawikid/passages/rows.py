"""A table's rows, each with the names of its columns and of the group that it stands in."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from msgspec.structs import replace

from rawikid.passages.layout import SourceBlock
from rawikid.text import tables
from rawikid.text.tables import Row

_MOST_HEADER_ROWS = 3
_AMOUNT = re.compile(r"[-−+(]?\s*[$€£¥]?\s*[-−(]?\.?\d[\d,. ]*\)?\s?%?\)?")
_YEAR = re.compile(r"(?:19|20)\d\d(?: ?\(\w\))?")


def rows_of(block: SourceBlock) -> Iterator[tuple[Row, str]]:
    """Each row with its group, such as "Revenue:"."""
    if block.form == "spaced":
        return ((row, "") for row in block.rows)
    if block.form == "delimited":
        rows = tables.delimited_rows(block.text, tables.delimited_table(block.text))
        return ((row, "") for row in rows)
    table = next(tables.pipe_tables(block.text), None)
    return _grouped(_named(tables.pipe_rows(block.text, table)), block.start) if table else iter(())


def _named(rows: Iterator[Row]) -> Iterator[Row]:
    """A header may go on in the first rows: they have no name and no amounts, and later ones do."""
    first = list(islice(rows, 2 * _MOST_HEADER_ROWS))
    more = next((at for at, row in enumerate(first) if not _is_header(row)), 0)
    if not 0 < more <= _MOST_HEADER_ROWS or not any(map(_has_amounts, first[more:])):
        return chain(first, rows)
    lines = [first[0].names, *(row.cells for row in first[:more])]
    width = max(map(len, lines))
    filled = [_spread(line, width) for line in lines[:-1]] + [(*lines[-1], *[""] * width)]
    names = [" ".join(dict.fromkeys(filter(None, column))) for column in zip(*filled, strict=False)]
    return (
        replace(row, names=(*names, *[""] * len(row.cells))[: len(row.cells)])
        for row in chain(first[more:], rows)
    )


def _is_header(row: Row) -> bool:
    has_gaps = any(row.names) and not all(row.names[1:])
    has_years = not row.names[0] and any(map(_YEAR.fullmatch, row.cells[1:]))
    is_unnamed = not row.cells[0] or row.cells[0].startswith("(")
    return (is_unnamed or has_gaps or has_years) and any(row.cells[1:]) and not _has_amounts(row)


def _has_amounts(row: Row) -> bool:
    return any(_AMOUNT.fullmatch(cell) and not _YEAR.fullmatch(cell) for cell in row.cells[1:])


def _spread(line: tuple[str, ...], width: int) -> tuple[str, ...]:
    """A lone name in an upper line stands over all columns. Of several, none is moved."""
    names = list(filter(None, line[1:]))
    return (line[0], *names * (width - 1)) if len(names) == 1 else (*line, *[""] * width)[:width]


def _grouped(rows: Iterator[Row], offset: int) -> Iterator[tuple[Row, str]]:
    group = ""
    for row in rows:
        placed = replace(row, start=row.start + offset, end=row.end + offset)
        if len(row.cells) > 2 and not any(row.cells[1:]):
            group = row.cells[0]
            placed = replace(placed, names=("",) * len(row.cells))
            yield placed, ""
        else:
            yield placed, group
            # A total closes its group, and is often named after it.
            if group and group.rstrip(":：").casefold() in row.cells[0].casefold():
                group = ""
