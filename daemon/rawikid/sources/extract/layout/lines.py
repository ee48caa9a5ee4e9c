"""A line of text and its place. Lengths are in the page's units, and `baseline` grows downwards."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

import msgspec

from rawikid.text.wrapping import is_wide

# Distances in ems. Justified text seldom stretches a space past the first, and never the second.
_WIDE_GAP = 1.2
_COLUMN_GAP = 3.0
_LETTER_SPACING = 0.35
_SAME_SIZE = 0.06

_SEAM = re.compile(r"(?<=[^\s~])~~( ?)~~(?=[^\s~])")
BULLET = re.compile(r"[☐☑☒•◦▪▫■□●○◆◇►▶➢✓·‣⁃\ue000-\uf8ff] ?|[-–*] ")
ENUMERATOR = re.compile(
    r"(?:\d{1,3}(?:\.\d{1,3})*[.)]|\(\w{1,4}\)|[a-zA-Z][.)]|\[\d{1,3}\]|\d{1,2}(?:\.\d{1,2})+)"
    r"(?: |$)"
    r"|第 ?[\d.一二三四五六七八九十百千零]{1,9} ?[条條章节節]|[一二三四五六七八九十\d]{1,3}[、．]"
    r"|[（(][一二三四五六七八九十\d]{1,3}[）)]"
)


class PageWord(msgspec.Struct, frozen=True):
    text: str
    left: float
    right: float


class Rule(msgspec.Struct, frozen=True):
    """A straight line that is drawn level or upright."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def is_level(self) -> bool:
        return self.top == self.bottom


class PageTable(msgspec.Struct, frozen=True):
    """A table on a page.

    `names` is empty where no header shows. `columns` has the two sides of each.
    """

    names: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    columns: tuple[tuple[float, float], ...]
    is_header_sure: bool


class Line(msgspec.Struct, frozen=True):
    """A line of words on a page.

    `aside` is for what stands apart from the flow: running headers, footnotes, comments.

    One that is `alone` is a paragraph: a form's field, or a whole `table` as one word.
    """

    words: tuple[PageWord, ...]
    baseline: float
    size: float
    bold: bool = False
    monospace: bool = False
    aside: bool = False
    alone: bool = False
    table: PageTable | None = None

    @property
    def left(self) -> float:
        return self.words[0].left

    @property
    def right(self) -> float:
        return self.words[-1].right

    @property
    def text(self) -> str:
        return self._joined(self.words)

    def _joined(self, words: tuple[PageWord, ...]) -> str:
        pieces = [words[0].text]
        for before, word in pairwise(words):
            close = word.left - before.right < self.size * _LETTER_SPACING
            spaced_out = len(before.text) == len(word.text) == 1
            unspaced = is_wide(before.text[-1]) and is_wide(word.text[0])
            tight = unspaced and (close or spaced_out) and not ENUMERATOR.fullmatch(before.text)
            pieces.append(word.text if tight else f" {word.text}")
        return mended("".join(pieces))

    def _gaps(self, ems: float) -> list[int]:
        """The places of the words that follow a gap. One after a bullet or number is none."""
        first = self.words[0].text + " "
        start = 2 if BULLET.fullmatch(first) or ENUMERATOR.fullmatch(first) else 1
        return [
            place
            for place in range(start, len(self.words))
            if self.words[place].left - self.words[place - 1].right > self.size * ems
        ]

    @property
    def has_column_gap(self) -> bool:
        return bool(self._gaps(_COLUMN_GAP))

    @property
    def first_cell(self) -> "Line":
        end = next(iter(self._gaps(_WIDE_GAP)), len(self.words))
        return msgspec.structs.replace(self, words=self.words[:end])

    @property
    def cells(self) -> list[str]:
        edges = [0, *self._gaps(_WIDE_GAP), len(self.words)]
        return [self._joined(self.words[start:end]) for start, end in pairwise(edges)]


Page = list[Line]


def mended(text: str) -> str:
    """Words that are struck one by one, struck as one stretch."""
    return _SEAM.sub(r"\1", text) if "~~" in text else text


def same_size(one: float, other: float) -> bool:
    return abs(one - other) <= _SAME_SIZE * max(one, other)


def weight(line: Line) -> int:
    return sum(len(word.text) for word in line.words)


def body_size(lines: Iterable[Line]) -> float:
    """The font size in which most of the text is set."""
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += weight(line)
    return sizes.most_common(1)[0][0] if sizes else 0.0
