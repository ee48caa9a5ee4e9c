"""Rows with the names of their columns: in Markdown, in CSV, and set in plain text with spaces."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice

import msgspec
from msgspec.structs import replace

from rawikid.text.markdown.paragraphs import TABLE_RULE
from rawikid.text.markdown.reading import as_read

_CELL_BREAK = re.compile(r"(?<!\\)\|")
_RULE_LINE = re.compile(r"^[ \t>]*+(?=[-:| \t]*\|)[ \t|]*+:?-[-:| \t]*+$", re.MULTILINE)
_ROWS = re.compile(r"(?:\n[^\n|]*+\|[^\n]*+)*+")
_DELIMITERS = ",\t;|"
_STATED_DELIMITER = re.compile(r'"?sep=([,;|\t])[",;\t ]*\n', re.IGNORECASE)
_LONGEST_RECORD = 100_000
_SAMPLED_RECORDS = 60
_MOST_LABELLED = 8
# A short row ends in empty cells. This many tell a group's label from the only value of a row.
_MOST_FILLED = 3
# A single space, also after a currency's sign, stays within a cell. Dots may lead to the next.
_SPACED_CELL = re.compile(r"(?:[$€£¥]\s++)?[^\s.](?:(?!\.{3}| \. )\S| (?=[^\s.]))*+|\.\d+\S*")
_FIGURE = re.compile(r"[-−+(]?[$€£¥]?\s*[-−(]?\.?\d[\d,.:/ -]*\)?\s?[^\d\s]{0,4}(?:\(\w\))?")
SPACED_FIGURE = re.compile(r"(?:\t|  |\.\.\. ?)[-−+(]?[$€£¥\d]")
_YEAR = re.compile(r"(?:19|20)\d\d年?")
_UNDERLINING = re.compile(r"[-=_─━+|\s]*")
_MOST_HEADER_LINES = 4


class Table(msgspec.Struct, frozen=True):
    """The range of a table's rows, and its header. A CSV file's header begins at `top`."""

    start: int
    end: int
    header: str
    top: int = 0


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


def pipe_tables(text: str) -> Iterator[Table]:
    if "|" in text:
        for rule in _RULE_LINE.finditer(text):
            header = text[text.rfind("\n", 0, max(rule.start() - 1, 0)) + 1 : rule.start()]
            if "|" in header and (rows := _ROWS.match(text, rule.end())):
                yield Table(rule.end() + 1, rows.end(), header.strip())


def delimited_table(text: str) -> Table:
    """The rows of a CSV file, below any titles, `sep=` line and labelled values."""
    sample = text[:_LONGEST_RECORD]
    stated = _STATED_DELIMITER.match(sample)
    first = stated.end() if stated else 0
    readings = {
        one: list(islice(_records(sample, first, len(sample), one), _SAMPLED_RECORDS))
        for one in (stated[1] if stated else _DELIMITERS)
    }
    delimiter = max(readings, key=lambda one: _usual_width(readings[one]))
    records = readings[delimiter] or [Row(first, len(sample), (), ())]
    at = _header_among(records)
    top = bottom = records[at]
    for upper in range(max(at - 1, 0), min(at + 1, len(records) - 2)):
        if _divides(*(one.cells for one in records[upper : upper + 3])):
            top, bottom = records[upper : upper + 2]
            break
    header = text[top.start : top.end]
    if top is not bottom or "\n" in header or _delimiter(header) != delimiter:
        names = _joined_names(top.cells, bottom.cells)
        header = delimiter.join('"' + name.replace('"', '""') + '"' for name in names)
    return Table(sample.find("\n", bottom.end) + 1 or len(sample) + 1, len(text), header, top.start)


def _usual_width(records: list[Row]) -> tuple[int, int]:
    """How many records have the width that holds the most cells, and that width."""
    widths = Counter(len(one.cells) for one in records if len(one.cells) > 1)
    width = max(widths, key=lambda one: widths[one] * one, default=1)
    return widths[width], width


def _header_among(records: list[Row]) -> int:
    """The first record that reaches as far as the rows do, and is no label with its value."""
    count, width = _usual_width(records)
    filled = [at for at, one in enumerate(records) if any(one.cells)]
    # A file of one column may have a comma here and there.
    if count < 2 or not filled or count * 4 < len(filled):
        return filled[0] if filled else 0
    reaches = [max((at + 1 for at, c in enumerate(one.cells) if c), default=0) for one in records]
    widest = max(n for n, one in zip(reaches, records, strict=True) if len(one.cells) == width)
    wide = [at for at, reach in enumerate(reaches) if reach >= widest]
    if widest == 2:
        for at in wide[:_MOST_LABELLED]:
            cells, below = records[at].cells, reaches[at + 1 : at + 4]
            is_apart = below[:1] == [0] and below[1:] == [2, 2]
            is_apart = is_apart and not _has_figures(records[at + 2].cells)
            if not (cells[0].endswith((":", "：")) or _has_figures(cells) or is_apart):
                return at if at - wide[0] < _MOST_LABELLED else wide[0]
    at = wide[0]
    # The last columns may have no names, and then a row reaches further than its header.
    above = [n for n in range(at) if reaches[n] > 1 and not _has_figures(records[n].cells)]
    is_row = _has_figures(records[at].cells) or bool(above and reaches[above[-1]] > 2)
    return above[-1] if is_row and above and all(reaches[above[-1] : at]) else at


def _has_figures(cells: Sequence[str]) -> bool:
    return any(_FIGURE.fullmatch(cell) and not _YEAR.fullmatch(cell) for cell in cells)


def _divides(upper: Sequence[str], lower: Sequence[str], row: Sequence[str]) -> bool:
    """Whether `lower` divides the wide names of `upper`, or gives their units."""
    if len(upper) != len(lower) or _has_figures([*upper, *lower]) or not _has_figures(row):
        return False
    names = [name for name in upper[1:] if name]
    spans = len(set(names)) < len(upper) - 1 and (any(upper[2:]) or not upper[0])
    return bool(names) and any(lower[1:]) and (spans or not lower[0])


def _joined_names(upper: Sequence[str], lower: Sequence[str]) -> Iterator[str]:
    wide = ""
    for above, below in zip(upper, lower, strict=True):
        wide = above or (wide if below else "")
        yield " / ".join(dict.fromkeys(filter(None, (wide, below))))


def _delimiter(header: str) -> str:
    return max(_DELIMITERS, key="".join(header.split('"')[::2]).count)


def pipe_cells(line: str) -> list[str]:
    inner = line.strip(" \t>").removeprefix("|").removesuffix("|")
    return [as_read(cell.replace("<br", " <br"), True) for cell in _CELL_BREAK.split(inner)]


def pipe_rows(text: str, table: Table) -> Iterator[Row]:
    names = pipe_cells(table.header)
    for start, line in _lines(text, table.start, table.end):
        if "|" in line and not TABLE_RULE.match(line):
            cells = pipe_cells(line)
            cells += [""] * (len(names[:_MOST_FILLED]) - len(cells))
            named = (*names, *[""] * len(cells))[: len(cells)]
            yield Row(start, start + len(line), named, tuple(cells))


def delimited_rows(text: str, table: Table) -> Iterator[Row]:
    """A quoted cell may hold line breaks. A record of the wrong width has no names."""
    delimiter = _delimiter(table.header)
    names = _record(table.header, delimiter)
    for row in _records(text, table.start, table.end, delimiter):
        if any(row.cells):
            yield replace(row, names=names) if len(names) == len(row.cells) else row


def _records(text: str, first: int, last: int, delimiter: str) -> Iterator[Row]:
    quotes = 0
    for start, line in _lines(text, first, last, " \r"):
        first = first if quotes % 2 else start
        quotes += line.count('"')
        end = start + len(line)
        if quotes % 2 == 0 or end >= last - 1 or end - first > _LONGEST_RECORD:
            cells, quotes = _record(text[first:end], delimiter), 0
            yield Row(first, end, ("",) * len(cells), cells)


def spaced_rows(text: str) -> Iterator[Row]:
    """The rows of figures in columns. A cell is named by the words that stand above it."""
    if not SPACED_FIGURE.search(text):
        return
    header: list[list[_Cell]] = []
    waiting: list[Row] = []
    rows = 0
    for start, line in _lines(text, 0, len(text)):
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
    """A cell of a plain-text table.

    `left` and `right` count columns on the screen, where a Chinese character takes two.
    """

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


def _lines(
    text: str, first: int, last: int, blanks: str | None = None
) -> Iterator[tuple[int, str]]:
    for line in text[first:last].split("\n"):
        yield first, line.rstrip(blanks)
        first += len(line) + 1
