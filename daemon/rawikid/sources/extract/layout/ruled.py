"""Tables in which rules box each cell in."""

from bisect import bisect, bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import pairwise

from msgspec.structs import replace

from rawikid.sources.extract.layout.cells import cells_of, continued, is_figure, rows_of
from rawikid.sources.extract.layout.lines import Line, Page, PageTable, PageWord, Rule

# In points: rules this near each other touch, or are one.
_TOUCH = 3.0
# A drawing or a map has more.
_MOST_RULES = 400
_MOST_HEADER_ROWS = 4

_Slot = tuple[int, int]  # a row and a column


def joined_rules(rules: Iterable[Rule]) -> list[Rule]:
    """Many programs draw a rule in pieces, one for each cell."""
    pieces: defaultdict[tuple[bool, int], list[Rule]] = defaultdict(list)
    for rule in rules:
        pieces[rule.is_level, round(rule.top if rule.is_level else rule.left)].append(rule)
    found: list[Rule] = []
    for (is_level, _), group in pieces.items():
        first, *rest = sorted(group, key=lambda rule: rule.left if is_level else rule.top)
        found.append(first)
        for rule in rest:
            last = found[-1]
            if is_level and rule.left < last.right + _TOUCH / 2:
                found[-1] = replace(last, right=max(last.right, rule.right))
            elif not is_level and rule.top < last.bottom + _TOUCH / 2:
                found[-1] = replace(last, bottom=max(last.bottom, rule.bottom))
            else:
                found.append(rule)
    return found


def ruled_tables(page: Page, rules: list[Rule]) -> Iterator[tuple[PageTable, list[int]]]:
    """Each table, with the places of its lines."""
    for frame in _frames(rules) if len(rules) <= _MOST_RULES else ():
        grid = _RuledGrid(frame)
        places = [place for place, line in enumerate(page) if grid.holds(line)]
        if table := grid.table([page[place] for place in places]):
            yield table, places


def _frames(rules: list[Rule]) -> list[list[Rule]]:
    """The sets of rules that touch each other."""
    frames = [[rule] for rule in rules if rule.is_level]
    for upright in (rule for rule in rules if not rule.is_level):
        met, apart = [upright], []
        for frame in frames:
            if any(_touch(upright, rule) for rule in frame):
                met += frame
            else:
                apart.append(frame)
        frames = [*apart, met]
    return [frame for frame in frames if len(frame) > 3]


def _touch(one: Rule, other: Rule) -> bool:
    across = min(one.right, other.right) - max(one.left, other.left)
    return min(across, min(one.bottom, other.bottom) - max(one.top, other.top)) > -_TOUCH


def _distinct(values: Iterable[float]) -> list[float]:
    found: list[float] = []
    for value in sorted(values):
        if not found or value - found[-1] > _TOUCH:
            found.append(value)
    return found


class _RuledGrid:
    def __init__(self, frame: list[Rule]) -> None:
        level = [rule for rule in frame if rule.is_level]
        upright = [rule for rule in frame if not rule.is_level]
        sides = min(rule.left for rule in frame), max(rule.right for rule in frame)
        ends = min(rule.top for rule in frame), max(rule.bottom for rule in frame)
        self._xs = _distinct([*sides, *(rule.left for rule in upright)])
        self._ys = _distinct([*ends, *(rule.top for rule in level)])
        walls = {
            (row, bisect(self._xs, rule.left) - 1)
            for rule in upright
            for row in _covered(self._ys, rule.top, rule.bottom)
        }
        roofs = {
            (bisect(self._ys, rule.top) - 1, column)
            for rule in level
            for column in _covered(self._xs, rule.left, rule.right)
        }
        # The first slot of the cell that each slot is part of.
        self._owners: dict[_Slot, _Slot] = {}
        for row in range(len(self._ys) - 1):
            for column in range(len(self._xs) - 1):
                slot = owner = row, column
                if column and slot not in walls:
                    owner = self._owners[row, column - 1]
                elif row and slot not in roofs:
                    owner = self._owners[row - 1, column]
                self._owners[slot] = owner

    def holds(self, line: Line) -> bool:
        is_within = self._xs[0] - _TOUCH < line.left and line.right < self._xs[-1] + line.size
        return is_within and not (line.aside or line.alone) and self._row(line) is not None

    def _row(self, line: Line) -> int | None:
        row = bisect(self._ys, line.baseline - line.size / 3) - 1
        return row if 0 <= row < len(self._ys) - 1 else None

    def table(self, lines: list[Line]) -> PageTable | None:
        width = len(self._xs) - 1
        cells = self._cells(lines) if width > 1 else {}
        texts = {slot: [cell.text for cell in cell_lines] for slot, cell_lines in cells.items()}
        if len(cells) < 4 or self._lacks_rules(cells):
            return None
        slots = [[self._owners[row, n] for n in range(width)] for row in range(len(self._ys) - 1)]
        slots = [row for n, row in enumerate(slots) if any(s[0] == n and s in cells for s in row)]
        rows = [[reduce(continued, texts.get(slot, ()), "") for slot in row] for row in slots]
        if len(rows) < 2:
            return None
        is_bold = [all(one.bold for slot in row for one in cells.get(slot, ())) for row in slots]
        depth, is_sure = _header_depth(slots, rows, is_bold)
        names = (
            " / ".join(dict.fromkeys(filter(None, c))) for c in zip(*rows[:depth], strict=True)
        )
        # A cell across the whole table heads the rows below, and is no value of each column.
        body = (
            row if len(set(owners)) > 1 else [row[0], *[""] * (width - 1)]
            for row, owners in zip(rows[depth:], slots[depth:], strict=True)
        )
        return PageTable(tuple(names), tuple(map(tuple, body)), tuple(pairwise(self._xs)), is_sure)

    def _cells(self, lines: list[Line]) -> dict[_Slot, list[Line]]:
        parts: defaultdict[_Slot, list[Line]] = defaultdict(list)
        for line in lines:
            words: defaultdict[_Slot, list[PageWord]] = defaultdict(list)
            for word in line.words:
                column = bisect(self._xs, (word.left + word.right) / 2, 1, len(self._xs) - 1) - 1
                words[self._owners[self._row(line) or 0, column]].append(word)
            for slot, inside in words.items():
                parts[slot].append(replace(line, words=tuple(inside)))
        return {
            slot: [row.line for row in rows_of(list(enumerate(inside)))]
            for slot, inside in parts.items()
        }

    def _lacks_rules(self, cells: dict[_Slot, list[Line]]) -> bool:
        """Whether boxes hold several rows, several figures, or several cells side by side."""
        parted, width = 0, len(self._xs) - 1
        for number in range(1, len(self._ys) - 1) if width > 2 else ():
            row = [cells.get((number, column), []) for column in range(width)]
            if all(len(c) == len(row[0]) > 1 and _start_anew(c) for c in row):
                return True
        for lines in cells.values():
            inner = [cells_of(line) for line in lines]
            if sum(is_figure(cell.text) for row in inner for cell in row) > 1:
                return True
            parted += any(line.has_column_gap for line in lines)
        return parted * 4 > len(cells)


def _start_anew(lines: list[Line]) -> bool:
    return all(line.text[0].isupper() or line.text[0].isdigit() for line in lines)


def _covered(edges: list[float], start: float, end: float) -> range:
    return range(bisect_left(edges, start - _TOUCH), bisect(edges, end + _TOUCH) - 1)


def _header_depth(
    slots: list[list[_Slot]], rows: list[list[str]], is_bold: list[bool]
) -> tuple[int, bool]:
    """How many rows name the columns, and whether they are told from the rest by their kind."""
    is_marked = is_bold[0] and not all(is_bold)
    if any(map(is_figure, rows[0][1:])) and not (
        is_marked and all(map(str.isdecimal, rows[0][1:]))
    ):
        return 0, True
    if len(rows[0]) == 2 and not is_marked and not all(is_figure(row[1]) for row in rows[1:]):
        return 0, False  # labels and their values
    depth = 1
    while depth < min(_MOST_HEADER_ROWS, len(rows) - 1):
        above, below = slots[depth - 1], slots[depth]
        is_divided = len(set(above)) < len(set(below))
        has_figures = any(map(is_figure, rows[depth]))
        if not is_divided or (has_figures and not set(above) & set(below)):
            break
        depth += 1
    return depth, is_marked or any(is_figure(text) for text in rows[depth])
