"""Columns of prose in reading order, where a page draws them row by row or the right one first."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise

from msgspec.structs import replace

from rawikid.sources.extract.layout.lines import Line, Page, body_size
from rawikid.sources.extract.layout.paragraphs import ends_sentence
from rawikid.text.wrapping import is_wide

# Distances in ems.
_NARROWEST_GUTTER = 0.9
_NARROWEST_COLUMN = 10
_FEWEST_LINES = 3
_MOST_COLUMNS = 6
# Of a column's lines, this share fill its width and go on in the next. A table's cells do not.
_RUNNING_ON = 0.4
_FULL_WIDTH = 0.75


def in_reading_order(page: Page) -> Page:
    flow = [line for line in page if not line.aside]
    size = body_size(flow)
    start = min((line.left for line in flow), default=0.0)
    for edge in _edges(flow, size):
        if edge - start < size * _NARROWEST_COLUMN:
            continue
        ordered = _parted_at(flow, start - size, edge - size / 2)
        if ordered != flow:
            flow, start = ordered, edge
    return flow + [line for line in page if line.aside]


def _edges(lines: list[Line], size: float) -> list[float]:
    """Where many lines start, or go on after a gap."""
    starts = Counter(round(line.left) for line in lines)
    for line in lines:
        for before, word in pairwise(line.words):
            if word.left - before.right > size * _NARROWEST_GUTTER:
                starts[round(word.left)] += 1
    common = starts.most_common(_MOST_COLUMNS)
    return sorted(edge for edge, lines in common if lines >= _FEWEST_LINES)


def _halves(line: Line, gutter: float) -> list[Line] | None:
    """The line's parts on either side. None if it runs across."""
    left = tuple(word for word in line.words if word.left < gutter)
    right = tuple(word for word in line.words if word.left >= gutter)
    if not left or not right:
        return None if left and line.right > gutter else [line]
    if right[0].left - left[-1].right < line.size * _NARROWEST_GUTTER:
        return None
    return [replace(line, words=left), replace(line, words=right)]


def _bands(lines: list[Line], gutter: float) -> Iterator[list[int]]:
    """The places of the lines between two that run across the gutter, as they are drawn."""
    downwards = sorted(range(len(lines)), key=lambda place: lines[place].baseline)
    for crosses, band in groupby(downwards, key=lambda n: _halves(lines[n], gutter) is None):
        if not crosses:
            yield sorted(band)


def _parted_at(lines: list[Line], start: float, gutter: float) -> list[Line]:
    slots = [[line] for line in lines]
    for band in _bands(lines, gutter):
        parts = [part for place in band for part in _halves(lines[place], gutter) or []]
        left = [part for part in parts if part.left < gutter]
        right = [part for part in parts if part.left >= gutter]
        # A short line under both columns, drawn after them, is in its place.
        bottom = max((part.baseline for part in right), default=0.0)
        sides = [
            part.left >= gutter
            for part in parts
            if part.left >= start and part.baseline < bottom + part.size
        ]
        beside = [part for part in left if part.left >= start]
        if _is_out_of_order(sides) and is_prose(beside) and is_prose(_first_column(right)):
            for place in band:
                slots[place] = []
            slots[band[0]] = left + right
    return [line for slot in slots for line in slot]


def _is_out_of_order(sides: list[bool]) -> bool:
    """A table that is drawn cell by cell changes sides too, but not at every line."""
    turns = [side for side, _ in groupby(sides)]
    fewer = min(sides.count(True), sides.count(False))
    return turns in ([True, False], [False, True, False]) or len(turns) > max(fewer, 2) * 1.2


def _first_column(lines: list[Line]) -> list[Line]:
    margin = min(line.left for line in lines)
    near = (line for line in lines if line.left - margin < line.size * _NARROWEST_COLUMN)
    return [line.first_cell for line in near]


def is_prose(lines: list[Line]) -> bool:
    if len(lines) < _FEWEST_LINES or sum(line.has_column_gap for line in lines) * 2 > len(lines):
        return False
    widths = sorted(line.right - line.left for line in lines)
    full = widths[len(widths) * 3 // 4] * _FULL_WIDTH
    running_on = sum(
        above.right - above.left >= max(full, above.size * _NARROWEST_COLUMN * _FULL_WIDTH)
        and not ends_sentence(above)
        and (below.text[0].islower() or is_wide(below.text[0]))
        for above, below in pairwise(lines)
    )
    has_sentences = any(mark in line.text for line in lines for mark in ".!?。！？")
    return has_sentences and running_on >= (len(lines) - 1) * _RUNNING_ON
