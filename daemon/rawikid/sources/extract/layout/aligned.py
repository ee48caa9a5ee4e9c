"""Tables whose columns show only in how their cells line up."""

from collections.abc import Iterator
from itertools import pairwise

from msgspec.structs import replace

from rawikid.sources.extract.layout.cells import (
    Baseline,
    Cell,
    cells_of,
    continued,
    is_figure,
    rows_of,
)
from rawikid.sources.extract.layout.columns import is_prose
from rawikid.sources.extract.layout.cover import CAPTION
from rawikid.sources.extract.layout.headers import column_names
from rawikid.sources.extract.layout.lines import BULLET, ENUMERATOR, Line, Page, PageTable, Rule
from rawikid.sources.extract.layout.paragraphs import LEADER

# Distances in ems. After a longer jump upwards, the page goes on in its next column.
_TALLEST_CELL = 9.0
_WIDEST_STEP = 4.2
_HEADER_STEP = 2.6
_NEXT_LINE = 1.35
_HALF_LINE = 0.9
_MOST_LONE_ROWS = 4  # twice as many above figures
_MOST_HEADER_ROWS = 9
_MOST_COLUMNS = 40


def aligned_tables(page: Page, rules: list[Rule]) -> Iterator[tuple[PageTable, list[int]]]:
    """Each table, with the places of its lines."""
    for stream in _streams(page):
        rows = rows_of(stream)
        done = 0
        for start, end in _stretches(rows):
            start = _header_start(rows, start, end, done)
            if _is_cut_short(rows[start:end], rows[end : end + 1]):
                continue
            if table := _table(rows[start:end], rules):
                yield table, [place for row in rows[start:end] for place in row.places]
                done = end


def _is_cut_short(rows: list[Baseline], after: list[Baseline]) -> bool:
    """Whether a cell of prose goes on below the last row. Its sentences are better left whole."""
    return not any(map(_has_figures, rows)) and any(
        _step(rows[-1], row) < _NEXT_LINE and row.line.left > rows[0].cells[0].right
        for row in after
    )


def _streams(page: Page) -> list[list[tuple[int, Line]]]:
    streams: list[list[tuple[int, Line]]] = []
    for place, line in enumerate(page):
        if line.aside or line.alone:
            continue
        if not streams or streams[-1][-1][1].baseline - line.baseline > line.size * _TALLEST_CELL:
            streams.append([])
        streams[-1].append((place, line))
    return streams


def _step(above: Baseline, below: Baseline) -> float:
    return (below.line.baseline - above.line.baseline) / max(above.line.size, below.line.size)


def _has_figures(row: Baseline) -> bool:
    """A bold row of words with a few numbers among them is part of a header."""
    values = [is_figure(cell.text) for cell in row.cells[len(row.cells) > 1 :]]
    return sum(values) * 2 >= len(values) if row.line.bold else any(values)


def _has_columns(row: Baseline) -> bool:
    if len(row.cells) < 2 or (LEADER.search(row.line.text) and len(row.cells) == 2):
        return False
    first = row.cells[0].text + " "
    if len(row.cells) == 2 and (BULLET.fullmatch(first) or ENUMERATOR.fullmatch(first)):
        return is_figure(row.cells[1].text)
    return len(row.line.cells) > 1 or sum(is_figure(cell.text) for cell in row.cells) > 1


def _stretches(rows: list[Baseline]) -> Iterator[tuple[int, int]]:
    """The ranges from the first row with columns to the last that belongs with it."""
    wide = [place for place, row in enumerate(rows) if _has_columns(row)]
    first, figures = 0, None
    for number, place in enumerate(wide):
        figures = rows[place] if _has_figures(rows[place]) else figures
        following = wide[number + 1] if number + 1 < len(wide) else None
        if following is None or _ends(rows[place : following + 1], figures):
            if number > first:
                yield wide[first], _with_last_lines(rows, place)
            first, figures = number + 1, None


def _ends(rows: list[Baseline], figures: Baseline | None) -> bool:
    """Whether a table ends with the first of these rows, rather than go on to the last."""
    above, *between, below = rows
    if len(between) > _MOST_LONE_ROWS * (1 + _has_figures(below)):
        return True
    if any(_step(*pair) > _WIDEST_STEP for pair in pairwise(rows)):
        return True
    margin, values = min(above.line.left, below.line.left), (figures or below).cells[1].left
    for row in between:
        in_margin = row.line.left < margin + row.line.size * 3
        runs_across = in_margin and row.line.right > values
        if runs_across and (row.line.text.endswith((".", "。", ":")) or not _has_figures(below)):
            return True
    if figures is None or _has_figures(below):
        return False
    # After figures, a row without any is the header of another table, if it is set like one.
    is_unlabelled = below.line.left > figures.cells[0].right
    names_years = all(cell.text.isdecimal() for cell in below.cells[1:]) and len(below.cells) > 2
    is_set_off = bool(between) or _step(above, below) > _HEADER_STEP
    is_wrapped = not between and _step(above, below) < _NEXT_LINE and not below.line.bold
    return names_years or (not is_wrapped and (below.line.bold or is_unlabelled or is_set_off))


def _with_last_lines(rows: list[Baseline], last: int) -> int:
    """The end of a table, with the further lines of its last row."""
    end = last + 1
    while end < len(rows) and not _has_columns(rows[end]):
        row, step = rows[end], _step(rows[end - 1], rows[end])
        is_within = sum(row.cells[0].overlap(cell) > 0 for cell in rows[last].cells) <= 1
        if not (is_within and (step < _HALF_LINE or (step < _NEXT_LINE and _is_rest(row)))):
            break
        end += 1
    return end


def _is_rest(row: Baseline) -> bool:
    return row.cells[0].text[0].islower()


def _header_start(rows: list[Baseline], start: int, end: int, least: int) -> int:
    """The first of the lines above a table that stand over its values alone."""
    widest = max(rows[start:end], key=lambda row: (_has_figures(row), len(row.cells)))
    labels = max(
        (row.cells[0].right for row in rows[start:end] if len(row.cells) == len(widest.cells)),
    )
    right = max(row.line.right for row in rows[start:end])
    while start > least and _step(rows[start - 1], rows[start]) < _HEADER_STEP:
        line = rows[start - 1].line
        is_centred = abs(line.left + line.right - widest.line.left - right) < line.size * 3
        is_over_values = line.left > labels and line.right > widest.cells[1].left - line.size * 2
        is_cell_line = _step(rows[start - 1], rows[start]) < _HALF_LINE
        if not is_cell_line and (not is_over_values or (is_centred and len(line.cells) == 1)):
            break
        if line.size > rows[start].line.size * 1.2 or line.left > right:
            break
        start -= 1
    return start


def _table(rows: list[Baseline], rules: list[Rule]) -> PageTable | None:
    wide = [row for row in rows if _has_columns(row)]
    if sum(row.line.has_column_gap or len(row.cells) > 2 for row in wide) < 2:
        return None
    if any(
        len(row.cells) == 2 and all(CAPTION.fullmatch(c.text) for c in row.cells) for row in wide
    ):
        return None  # the entries of a form, each with its caption below
    depth, is_sure = _header_depth(rows)
    body = rows[depth:]
    columns = _columns([row for row in body if _has_columns(row)])
    if not 1 < len(columns) <= _MOST_COLUMNS or _is_text(body, columns, depth > 0):
        return None
    columns = column_names(rows[:depth], columns, rules)
    edges = tuple((column.left, column.right) for column in columns)
    names = tuple(column.text for column in columns) if depth else ()
    return PageTable(names, _body(body, columns), edges, is_sure)


def _header_depth(rows: list[Baseline]) -> tuple[int, bool]:
    """How many rows name the columns, and whether they are told from the rest by their kind."""
    wide = [place for place, row in enumerate(rows) if _has_columns(row)]
    first = next((place for place in wide if _has_figures(rows[place])), None)
    top = rows[wide[0]]
    is_marked = top.line.bold and not rows[wide[1]].line.bold
    if first == wide[0] and not (is_marked and all(one.text.isdecimal() for one in top.cells[1:])):
        return (first if first and not _is_label(rows[first - 1], rows[first]) else 0), True
    if first is None or first == wide[0] or first > _MOST_HEADER_ROWS:
        plain = next((place for place in wide if not rows[place].line.bold), 0)
        if 0 < plain <= _MOST_HEADER_ROWS and top.line.bold:
            return max(place for place in range(plain) if rows[place].line.bold) + 1, True
        is_named = len(top.cells) > 2 and not any(map(str.isdigit, top.line.text))
        return (wide[0] + 1 if is_named else 0), False
    depth, is_labelled = 0, False
    for place, row in enumerate(rows[:first]):
        if _is_label(row, rows[first]):
            continue
        has_label = row.line.left < rows[first].cells[0].right
        is_next_line = place > 0 and _step(rows[place - 1], row) < _NEXT_LINE
        if has_label and is_labelled and not row.line.bold and not (is_next_line and _is_rest(row)):
            break
        depth, is_labelled = place + 1, is_labelled or has_label
    return depth, True


def _is_label(row: Baseline, figures: Baseline) -> bool:
    is_far_left = row.line.right < figures.cells[1].left - row.line.size * _WIDEST_STEP
    return len(row.cells) == 1 and (is_far_left or row.line.left < figures.cells[0].right)


def _columns(rows: list[Baseline]) -> list[Cell]:
    """The fullest rows lay the columns out, and a cell that spans several does not join them."""
    columns: list[Cell] = []
    for row in sorted(rows, key=lambda row: -len(row.cells)):
        for cell in row.cells:
            met = [place for place, column in enumerate(columns) if column.overlap(cell) > 0]
            if not met:
                columns.append(replace(cell, text=""))
            elif len(met) == 1:
                columns[met[0]] = replace(columns[met[0]].joined(cell), text="")
        if len(columns) > _MOST_COLUMNS:
            break
    return sorted(columns, key=lambda column: column.left)


def _is_text(rows: list[Baseline], columns: list[Cell], is_named: bool) -> bool:
    """Whether these are columns of prose, or cells that do not line up."""
    wide = [row for row in rows if _has_columns(row)]
    if sum(_places(row, columns) is None for row in wide) * 3 > len(wide):
        return True
    if sum(map(_has_figures, wide)) * 2 >= len(wide):
        return False
    if not is_named and any(_is_rest(row) for row in rows):
        return True
    is_scattered = len(columns) > max(len(row.cells) for row in wide) + 1
    return is_scattered or is_prose([row.line.first_cell for row in rows])


def _places(row: Baseline, columns: list[Cell]) -> list[int] | None:
    """Each cell's column. None where a figure could stand in either of two, or shares one."""
    places: list[int] = []
    for cell in row.cells:
        met = [place for place, column in enumerate(columns) if column.overlap(cell) > 0]
        nearest = max(range(len(columns)), key=lambda place: columns[place].overlap(cell))
        is_label = len(row.cells) == 1 and not met and cell.right < columns[1].left
        place = 0 if 0 in met or (is_label and not is_figure(cell.text)) else nearest
        if place and (len(met) > 1 and 0 not in met) and not _is_mostly(cell, columns[place]):
            return None
        if place and place in places and is_figure(cell.text):
            return None
        places.append(place)
    return places


def _is_mostly(cell: Cell, column: Cell) -> bool:
    return cell.overlap(column) > (cell.right - cell.left) * 0.9


def _body(rows: list[Baseline], columns: list[Cell]) -> tuple[tuple[str, ...], ...]:
    """One list of texts for each row as a reader sees it, with the lines of its cells joined."""
    found: list[list[str]] = []
    for number, row in enumerate(rows):
        texts = [""] * len(columns)
        if (places := _places(row, columns)) is None:
            texts[0] = " ".join(cell.text for cell in cells_of(row.line))
        for place, cell in zip(places or (), row.cells, strict=False):
            texts[place] = continued(texts[place], cell.text)
        if found and places and _is_same_row(found[-1], texts, rows[number - 1], row, columns):
            found[-1] = list(map(continued, found[-1], texts))
        else:
            found.append(texts)
    return tuple(map(tuple, found))


def _is_same_row(
    before: list[str], texts: list[str], above: Baseline, row: Baseline, columns: list[Cell]
) -> bool:
    pairs = list(zip(before[1:], texts[1:], strict=True))
    if any(old and new and (is_figure(old) or is_figure(new)) for old, new in pairs):
        return False
    step = _step(above, row)
    if step < _HALF_LINE:
        return True
    if step > _NEXT_LINE + 0.15 or above.line.bold != row.line.bold:
        return False
    if not texts[0]:
        return not any(before[1:]) or not any(map(is_figure, texts))
    if any(before[1:]):
        return texts[0][0].islower() and all(not new or new[0].islower() for _, new in pairs)
    word = row.line.words[0]
    is_full = above.line.right + word.right - word.left + row.line.size > columns[0].right
    is_wide = above.line.right > columns[1].left - (columns[1].left - columns[0].left) / 3
    return not before[0].endswith(":") and (_is_rest(row) or (is_full and is_wide))
