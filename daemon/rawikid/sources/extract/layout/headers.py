"""The names of a table's columns, from the words that stand above them."""

import msgspec

from rawikid.sources.extract.layout.cells import Baseline, Cell
from rawikid.sources.extract.layout.lines import Rule

# Distances in ems.
_NEXT_LINE = 1.45
_ALIGNED = 0.8
_UNDERLINE = 1.0
# How far a name over several columns may be off their middle, as a share of one column.
_OFF_MIDDLE = 0.3


class _Name(msgspec.Struct):
    """A header's cell with all its lines. `baseline` is that of the last."""

    cell: Cell
    baseline: float
    size: float


def column_names(header: list[Baseline], columns: list[Cell], rules: list[Rule]) -> list[Cell]:
    """The columns with their names, and one more for each name with nothing under it.

    A name over several columns is given to those that its rule or its place shows it to span.
    """
    columns = list(columns)
    spanning: list[_Name] = []
    names = sorted(_names(header, columns, rules), key=lambda name: -name.baseline)
    owners = {id(name): _owner(name, names, columns) for name in names}
    extra: list[Cell] = []
    for name in names:
        place = owners[id(name)]
        if place is None or columns[place].text:
            beside = [one for one in names if abs(one.baseline - name.baseline) < name.size / 2]
            is_lowest = name.baseline > names[0].baseline - name.size / 2
            if is_lowest and len(beside) > 1 and not _under(name.cell, columns):
                extra.append(name.cell)
            else:
                spanning.append(name)
        else:
            columns[place] = columns[place].joined(name.cell)
    columns = sorted(columns + extra, key=lambda column: column.middle)
    texts = [column.text for column in columns]
    for name in names:  # A figure and its share may have one name, with a rule under both.
        ruled = _ruled(name, [one.cell for one in names if one is not name], columns, rules)
        if name not in spanning and not any(texts[n] for n in ruled if texts[n] != name.cell.text):
            for place in ruled:
                texts[place] = name.cell.text
    for name in spanning:
        beside = [
            one
            for one in names
            if one is not name and abs(one.baseline - name.baseline) < name.size / 2
        ]
        for place in _spanned(name, [one.cell for one in beside], columns, rules):
            texts[place] = " / ".join(filter(None, (name.cell.text, texts[place])))
    return [Cell(text, one.left, one.right) for text, one in zip(texts, columns, strict=True)]


def _under(cell: Cell, columns: list[Cell]) -> list[int]:
    return [place for place, column in enumerate(columns) if cell.overlap(column) > 0]


def _names(header: list[Baseline], columns: list[Cell], rules: list[Rule]) -> list[_Name]:
    names: list[_Name] = []
    for row in header:
        baseline, size = row.line.baseline, row.line.size
        for cell in row.cells:
            above = next((name for name in names[::-1] if name.cell.overlap(cell) > 0), None)
            if above and _goes_on(above, cell, row, columns, rules):
                above.cell, above.baseline = above.cell.joined(cell), baseline
            else:
                names.append(_Name(cell, baseline, size))
    return names


def _goes_on(
    name: _Name, cell: Cell, row: Baseline, columns: list[Cell], rules: list[Rule]
) -> bool:
    """Whether a cell is the next line of a name."""
    above = name.cell
    off = (above.left - cell.left, above.middle - cell.middle, above.right - cell.right)
    rule = _underline(name, rules)
    return (
        0 < row.line.baseline - name.baseline < name.size * _NEXT_LINE
        and min(map(abs, off)) < name.size * _ALIGNED
        and len(_under(above, row.cells)) == 1
        and len(_under(above, columns)) <= max(1, len(_under(cell, columns)))
        and not (rule and rule.top < row.line.baseline - name.size / 2)
    )


def _owner(name: _Name, names: list[_Name], columns: list[Cell]) -> int | None:
    """The one column that a name stands over, or beside where no other name is nearer to it."""
    under = _under(name.cell, columns)
    if under:
        return under[0] if len(under) == 1 else None
    for place in sorted(range(len(columns)), key=lambda n: -columns[n].overlap(name.cell))[:2]:
        rivals = (one for one in names if one.baseline > name.baseline - name.size / 2)
        if place and max(rivals, key=lambda one: one.cell.overlap(columns[place])) is name:
            return place
    return None


def _underline(name: _Name, rules: list[Rule]) -> Rule | None:
    below = (
        rule
        for rule in rules
        if 0 < rule.top - name.baseline < name.size * _UNDERLINE
        and rule.left < name.cell.middle < rule.right
    )
    return min(below, key=lambda rule: rule.top, default=None)


def _ruled(name: _Name, others: list[Cell], columns: list[Cell], rules: list[Rule]) -> list[int]:
    """The columns under the rule that underlines this name and no other."""
    rule = _underline(name, rules)
    if not rule or any(rule.left < one.middle < rule.right for one in (*others, columns[0])):
        return []
    return [n for n, one in enumerate(columns) if rule.left < one.middle < rule.right]


def _spanned(name: _Name, beside: list[Cell], columns: list[Cell], rules: list[Rule]) -> range:
    cell = name.cell
    under = _under(cell, columns)
    if under[:1] == [0] and (len(under) == 1 or cell.left < columns[0].middle):
        return range(1)
    if (ruled := _ruled(name, beside, columns, rules)) and set(under) <= set(ruled):
        return range(ruled[0], ruled[-1] + 1)
    own = [
        place
        for place, column in enumerate(columns[1:], 1)
        if all(
            abs(column.middle - cell.middle) < abs(column.middle - other.middle) + name.size
            for other in beside
        )
    ]
    pitch = (columns[-1].right - columns[1].left) / (len(columns) - 1)
    centred = (
        range(first, last + 1)
        for first in own
        for last in own
        if abs((columns[first].left + columns[last].right) / 2 - cell.middle) < pitch * _OFF_MIDDLE
    )
    nearest = max(range(len(columns)), key=lambda place: columns[place].overlap(cell))
    least = range(under[0], under[-1] + 1) if under else range(nearest, nearest + 1)
    return max([least, *centred], key=len)
