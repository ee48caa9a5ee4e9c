"""A table as its reader takes it: titles above it, one header, and merged values in each row."""

from collections.abc import Iterable
from itertools import islice

import msgspec

from rawikid.sources.extract import blocks

# A longer text is a remark that stands once, and no value of each cell that it covers.
_LONGEST_REPEATED = 120
_MOST_HEADER_ROWS = 4
_MOST_TITLES = 10
MOST_COLUMNS = 100


class MergedCell(msgspec.Struct, frozen=True):
    """The cell at `row` and `column`, from 0, covers this many of each."""

    row: int
    column: int
    rows: int
    columns: int


def table_blocks(rows: list[list[str]], merges: Iterable[MergedCell] = ()) -> list[str]:
    """`rows` has an empty cell wherever another covers it."""
    grid = _Grid(rows, merges)
    titles: list[str] = []
    while len(titles) < _MOST_TITLES and (title := grid.take_title()):
        titles.append(blocks.paragraph(title))
    return [*titles, blocks.table(grid.table())]


class _Grid:
    def __init__(self, rows: list[list[str]], merges: Iterable[MergedCell]) -> None:
        cells = ({n: text.strip() for n, text in enumerate(row) if text.strip()} for row in rows)
        self._rows = {number: row for number, row in enumerate(cells) if row}
        self._merges = {
            (one.row, one.column): one
            for one in merges
            if one.column in self._rows.get(one.row, ()) and one.rows * one.columns > 1
        }

    def _is_wide(self, row: int, column: int) -> bool:
        merge = self._merges.get((row, column))
        return merge is not None and merge.columns > 1

    def take_title(self) -> str:
        """The first row, if it is one cell above a wider table."""
        rows = list(islice(self._rows.values(), _MOST_TITLES + 1))
        header = next((row for row in rows if len(row) > 1), None)
        if header is None or len(rows[0]) > 1 or header is rows[-1]:
            return ""
        number, [(column, text)] = next(iter(self._rows)), rows[0].items()
        # Above two columns, one cell may as well be a header that names only the first.
        is_named = len(header) > 2 or not any(map(str.isdigit, "".join(header.values())))
        if not self._is_wide(number, column) and not (column <= min(header) and is_named):
            return ""
        del self._rows[number]
        self._merges.pop((number, column), None)
        return text

    def table(self) -> list[list[str]]:
        columns = sorted({column for row in self._rows.values() for column in row})
        depth = self._header_depth()
        rows = list(self._filled(columns, depth).values())
        header = [
            " / ".join(dict.fromkeys(row[column] for row in rows[:depth] if column in row))
            for column in columns
        ]
        places = {column: place for place, column in enumerate(columns)}
        body = [
            [row.get(column, "") for column in columns[: places[max(row)] + 1]]
            for row in rows[depth:]
        ]
        return [header, *body]

    def _header_depth(self) -> int:
        """A row belongs to the header if it only divides the wide cells of the row above."""
        numbers = list(self._rows)
        depth = 1
        while depth < min(_MOST_HEADER_ROWS, len(numbers) - 1):
            number = numbers[depth - 1]
            above, below = self._rows[number], self._rows[numbers[depth]]
            narrow = [column for column in above if not self._is_wide(number, column)]
            if len(narrow) == len(above) or len(below) < 2 or any(map(below.get, narrow)):
                break
            has_figures = any(map(str.isdigit, "".join(below.values())))
            if has_figures and not narrow and min(below) <= min(above):
                break
            depth += 1
        return depth

    def _filled(self, columns: list[int], depth: int) -> dict[int, dict[int, str]]:
        rows = {number: dict(row) for number, row in self._rows.items()}
        header_end = max(list(rows)[:depth], default=0)
        last, used = max(rows, default=0), set(columns)
        for merge in self._merges.values():
            row = self._rows[merge.row]
            text = row[merge.column]
            if len(text) > _LONGEST_REPEATED:
                continue
            # A wide cell that is alone in its row heads the rows below.
            width = 1 if len(row) == 1 else min(merge.columns, MOST_COLUMNS)
            covered = used.intersection(range(merge.column, merge.column + width))
            bottom = header_end if merge.row <= header_end else last
            for number in range(merge.row, min(merge.row + merge.rows, bottom + 1)):
                if number > merge.row and merge.column in rows.get(number, ()):
                    break  # Merges that overlap are damage.
                if number in rows:
                    rows[number] = dict.fromkeys(covered, text) | rows[number]
        return rows
