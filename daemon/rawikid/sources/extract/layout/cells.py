"""The stretches of a line that gaps set apart, and the rows that they form across a page."""

import re
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from rawikid.sources.extract.layout.lines import Line, PageWord
from rawikid.text.wrapping import is_wide

# Distances in ems.
_CELL_GAP = 0.65
_MONOSPACE_GAP = 1.0
_FIGURE_GAP = 0.4
_SAME_ROW = 0.45

_CURRENCY = re.compile(r"\(?[A-Z]{0,3}[$€£¥₹₩]")
_CLOSING = re.compile(r"\)?%\)?|\)|\[[\d,]+\]|\*+")
_FIGURE = re.compile(
    r"[(<>~≈]?(?:[A-Z]{0,3}[$€£¥₹₩])? ?"
    r"(?:[-−–+(]? ?[$€£¥]?\.?\d[\d,.'’ ]*\)? ?[^\d\s]{0,3}|[-–—]+ ?%?)"
    r"(?: ?(?:\[[\d,]+\]|\(\w\)|\^\(\w\)))*"
)
_YEAR = re.compile(r"(?:19|20)\d\d(?![\d,.%])")
_LEADER = re.compile(r"(?: ?\.){4,}|…{2,}")


class Cell(msgspec.Struct, frozen=True):
    text: str
    left: float
    right: float

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    def overlap(self, other: "Cell") -> float:
        """The width that both cover. Less than 0 by the gap between them."""
        return min(self.right, other.right) - max(self.left, other.left)

    def joined(self, other: "Cell") -> "Cell":
        text = continued(self.text, other.text)
        return Cell(text, min(self.left, other.left), max(self.right, other.right))


class Baseline(msgspec.Struct, frozen=True):
    """All that stands on one baseline. `places` are those of its lines on the page."""

    line: Line
    cells: list[Cell]
    places: list[int]


def continued(before: str, after: str) -> str:
    """A cell's text with its next line."""
    if not before or not after:
        return before or after
    is_tight = is_wide(before[-1]) or is_wide(after[0]) or re.search(r"\w-$", before[-2:])
    return before + after if is_tight else f"{before} {after}"


def is_figure(text: str) -> bool:
    """An amount, or the dash that stands for none. A year is more often a column's name."""
    return bool(_FIGURE.fullmatch(text)) and not _YEAR.match(text)


def rows_of(lines: Sequence[tuple[int, Line]]) -> list[Baseline]:
    """From the top down, given each line with its place."""
    groups: list[list[tuple[int, Line]]] = []
    for place, line in sorted(lines, key=lambda one: one[1].baseline):
        if not groups or line.baseline - groups[-1][0][1].baseline > line.size * _SAME_ROW:
            groups.append([])
        groups[-1].append((place, line))
    rows = []
    for group in groups:
        words = sorted((word for _, line in group for word in line.words), key=lambda w: w.left)
        main = max((line for _, line in group), key=lambda line: line.size)
        line = replace(main, words=tuple(words), bold=all(line.bold for _, line in group))
        rows.append(Baseline(line, cells_of(line), [place for place, _ in group]))
    return [row for row in rows if row.cells]


def cells_of(line: Line) -> list[Cell]:
    """A currency's sign goes with the figure after it, however far off that stands."""
    groups: list[list[PageWord]] = []
    words = [word for word in line.words if not _LEADER.fullmatch(word.text)]
    for word, after in zip(words, [*words[1:], None], strict=False):
        if groups and not _is_apart(groups[-1], word, after, line):
            groups[-1].append(word)
        else:
            groups.append([word])
    texts = (_LEADER.sub("", replace(line, words=tuple(group)).text) for group in groups)
    return [
        Cell(_closed_up(text), group[0].left, group[-1].right)
        for text, group in zip(texts, groups, strict=True)
        if text
    ]


def _is_apart(cell: list[PageWord], word: PageWord, after: PageWord | None, line: Line) -> bool:
    before = cell[-1]
    gap = (word.left - before.right) / line.size
    if len(cell) == 1 and _CURRENCY.fullmatch(before.text) and _FIGURE.fullmatch(word.text):
        return False
    follows_figure = bool(_FIGURE.fullmatch(before.text))
    if follows_figure and _CLOSING.fullmatch(word.text) and gap < 2 * _MONOSPACE_GAP:
        return False
    if line.monospace:
        return gap > _MONOSPACE_GAP
    if _CURRENCY.fullmatch(word.text) and follows_figure:
        # "12 €" ends a cell, and the sign in "12 $ 30" begins one.
        return gap > _CELL_GAP or bool(
            after and _FIGURE.fullmatch(after.text) and _CURRENCY.match(cell[0].text)
        )
    return gap > (_FIGURE_GAP if follows_figure and _FIGURE.fullmatch(word.text) else _CELL_GAP)


def _closed_up(text: str) -> str:
    return re.sub(r"(?<=[$€£¥₹₩]) (?=[-–—(.\d])|(?<=[\d)]) (?=[%)]+$)", "", text)
