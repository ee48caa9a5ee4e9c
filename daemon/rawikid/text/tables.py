"""Rows with the names of their columns: in Markdown, in CSV, and set in plain text with spaces."""

import csv
import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import accumulate

import msgspec

from rawikid.text.markdown.paragraphs import TABLE_RULE
from rawikid.text.markdown.reading import as_read

_CELL_BREAK = re.compile(r"(?<!\\)\|")
_RULE_LINE = re.compile(r"^[ \t>]*+(?=[-:| \t]*\|)[ \t|]*+:?-[-:| \t]*+$", re.MULTILINE)
_ROWS = re.compile(r"(?:\n[^\n|]*+\|[^\n]*+)*+")
_DELIMITERS = ",\t;|"
_LONGEST_RECORD = 100_000
# A single space, also after a currency's sign, stays within a cell. Dots may lead to the next.
_SPACED_CELL = re.compile(r"(?:[$€£¥]\s++)?[^\s.](?:(?!\.{3}| \. )\S| (?=[^\s.]))*+|\.\d+\S*")
_FIGURE = re.compile(r"[-−+(]?[$€£¥]?\s*[-−(]?\.?\d[\d,.:/ -]*\)?\s?[^\d\s]{0,4}(?:\(\w\))?")
_SPACED_FIGURE = re.compile(r"(?:\t|  |\.\.\. ?)[-−+(]?[$€£¥\d]")
_YEAR = re.compile(r"(?:19|20)\d\d年?")
_UNDERLINING = re.compile(r"[-=_─━+|\s]*")
_MOST_HEADER_LINES = 4


class Table(msgspec.Struct, frozen=True):
    """The range of a table's rows, and its header as it is written."""

    start: int
    end: int
    header: str


class Row(msgspec.Struct, frozen=True):
    """A row's range in its text. There are as many `names` as `cells`; a name may be empty."""

    start: int
    end: int
    names: tuple[str, ...]
    cells: tuple[str, ...]

    @property
    def text(self) -> str:
        pairs = zip(self.names, self.cells, strict=True)
        return "; ".join(
            f"{name.rstrip(':：')}: {cell}" if name else cell for name, cell in pairs if cell
        )


def pipe_tables(text: str, start: int = 0) -> Iterator[Table]:
    if "|" in text:
        for rule in _RULE_LINE.finditer(text, start):
            header = text[
                max(text.rfind("\n", 0, max(rule.start() - 1, 0)) + 1, start) : rule.start()
            ]
            if "|" in header and (rows := _ROWS.match(text, rule.end())):
                yield Table(rule.end() + 1, rows.end(), header.strip())


def delimited_table(text: str) -> Table:
    header = text[:_LONGEST_RECORD].partition("\n")[0]
    return Table(len(header) + 1, len(text), header)


def pipe_cells(line: str) -> list[str]:
    inner = line.strip(" \t>").removeprefix("|").removesuffix("|")
    return [as_read(cell.replace("<br", " <br"), True) for cell in _CELL_BREAK.split(inner)]


def pipe_rows(text: str, table: Table) -> Iterator[Row]:
    names = pipe_cells(table.header)
    for start, line in _lines(text, table.start, table.end):
        if "|" in line and not TABLE_RULE.match(line):
            cells = pipe_cells(line)
            named = (*names, *[""] * len(cells))[: len(cells)]
            yield Row(start, start + len(line), named, tuple(cells))


def delimited_rows(text: str, table: Table) -> Iterator[Row]:
    """A quoted cell may hold line breaks. A record of the wrong width has no names."""
    delimiter = max(_DELIMITERS, key=table.header.count)
    names = _record(table.header, delimiter)
    first, quotes = table.start, 0
    for start, line in _lines(text, table.start, table.end):
        first = first if quotes % 2 else start
        quotes += line.count('"')
        end = start + len(line)
        if quotes % 2 == 0 or end >= table.end - 1 or end - first > _LONGEST_RECORD:
            cells, quotes = _record(text[first:end], delimiter), 0
            if any(cells):
                yield Row(
                    first, end, names if len(names) == len(cells) else ("",) * len(cells), cells
                )


def spaced_rows(text: str, first: int, last: int, above: str = "") -> Iterator[Row]:
    """The rows of figures in columns. A cell is named by the words that stand above it.

    Where the text begins within a table, `above` has the names of its columns, parted by tabs.
    """
    if not _SPACED_FIGURE.search(text, first, last):
        return
    header = [[_Cell(name, 0, 0) for name in above.split("\t")]] if above else []
    waiting: list[Row] = []
    rows = int(bool(above))
    for start, line in _lines(text, first, last):
        if _UNDERLINING.fullmatch(line):
            continue
        cells = _spaced_cells(line)
        figures = [cell for cell in cells[1:] if _FIGURE.fullmatch(cell.text)]
        years = [cell for cell in cells if _YEAR.fullmatch(cell.text)]
        only_years = len(years) > 1 and all(cell in years for cell in figures)
        widest = max(map(len, header), default=0)
        is_wordy_row = len(cells) == widest > 1 and cells[0].left <= header[-1][0].right
        if header and not only_years and (figures or (is_wordy_row and (rows or widest > 2))):
            names = _names_above(cells, header)
            begins = start + len(line) - len(line.lstrip())
            waiting.append(Row(begins, start + len(line), names, tuple(c.text for c in cells)))
            rows += 1
            if rows > 1:
                yield from waiting
                waiting = []
        elif len(cells) > 1 and (only_years or not figures):
            header = [*([] if rows else header), cells][-_MOST_HEADER_LINES:]
            waiting, rows = [], 0
        elif cells and header and cells[0].right > header[-1][-1].left:
            # Running text ends a table. A short line is a label within it.
            is_below_name = not rows and cells[0].left > header[-1][0].right
            header, waiting, rows = [*header, cells] if is_below_name else [], [], 0


class _Cell(msgspec.Struct, frozen=True):
    """`left` and `right` count columns on the screen, where a Chinese character takes two."""

    text: str
    left: int
    right: int


def _spaced_cells(line: str) -> list[_Cell]:
    line = line.expandtabs()
    widths = (1 + (unicodedata.east_asian_width(letter) in "WF") for letter in line)
    columns: Sequence[int] = (
        range(len(line) + 1) if line.isascii() else list(accumulate(widths, initial=0))
    )
    return [
        _Cell(" ".join(cell[0].split()), columns[cell.start()], columns[cell.end()])
        for cell in _SPACED_CELL.finditer(line)
    ]


def _names_above(cells: list[_Cell], header: list[list[_Cell]]) -> tuple[str, ...]:
    names: list[list[str]] = [[] for _ in cells]
    for line in header:
        if len(line) == len(cells):  # the order holds even where a font has shifted the columns
            for name, above in zip(names, line, strict=True):
                name.append(above.text)
            continue
        for above in line:
            gaps = [max(above.left - cell.right, cell.left - above.right) for cell in cells]
            under = [at for at, gap in enumerate(gaps) if gap < 0]
            for at in under or [at for at, gap in enumerate(gaps) if gap == min(gaps) <= 2][:1]:
                names[at].append(above.text)
    return tuple(" ".join(name) for name in names)


def _record(text: str, delimiter: str) -> tuple[str, ...]:
    line = " ".join(text[:_LONGEST_RECORD].splitlines())
    return tuple(
        " ".join(cell.split()) for cell in next(csv.reader([line], delimiter=delimiter), [])
    )


def _lines(text: str, first: int, last: int) -> Iterator[tuple[int, str]]:
    for line in text[first:last].split("\n"):
        yield first, line.rstrip()
        first += len(line) + 1
