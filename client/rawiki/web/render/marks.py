"""Highlights, given as ranges of a text, carried over into the HTML made from that text."""

import re
from collections.abc import Iterable
from itertools import accumulate

from markupsafe import Markup, escape

from rawiki.web.addresses import TARGET, Range

# How much syntax may lie between two visible pieces. It keeps a failed look-up short.
LOOKAHEAD = 2000
_REWRITTEN = re.compile(r'([\s|"])')
_DESTINATION = re.compile(r"[*_~`]{0,9}\]\((?:[^()\n]|\([^()\n]*\))*+\)")


def merged(ranges: Iterable[Range]) -> list[Range]:
    """The ranges in order, with those that touch or overlap joined."""
    joined: list[Range] = []
    for start, end in sorted(ranges):
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        elif start < end:
            joined.append((start, end))
    return joined


def marked(text: str, ranges: Iterable[Range], offset: int = 0) -> Markup:
    """`text`, which starts at `offset`, escaped and with the ranges in it marked."""
    parts, done = [], 0
    for start, end in merged(ranges):
        start, end = max(start - offset, 0), min(end - offset, len(text))
        if start < end:
            parts += [escape(text[done:start]), Markup("<mark>{}</mark>").format(text[start:end])]
            done = end
    return Markup().join([*parts, text[done:]])


def aimed(html: str) -> Markup:
    """Make the first mark the place that the page scrolls to."""
    return Markup(str(html).replace("<mark>", f'<mark id="{TARGET}">', 1))


class Highlighter:
    """Marks the visible pieces of a parsed text.

    A parser tells only the lines of a block. Its pieces come in the order of the text, so each is
    looked up from where the last one ended.
    """

    def __init__(self, text: str, ranges: Iterable[Range]) -> None:
        self._text = text
        self._ranges = merged(ranges)
        self._starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        self._cursor = self._end = 0

    def enter(self, first: int, end: int) -> None:
        """Go to the block that fills these lines, counted from 0."""
        last = len(self._starts) - 1
        start, stop = self._starts[min(first, last)], self._starts[min(end, last)]
        self._cursor = max(self._cursor, start)
        self._end = stop if any(a < stop and start < b for a, b in self._ranges) else 0

    def html(self, piece: str, written: str | None = None) -> Markup:
        """`written` is how an escape or an entity stands in the text."""
        if not self._end:
            return escape(piece)
        at = self._find(written or piece)
        if at is not None:
            return marked(piece, self._ranges, at)
        # Indentation, a table's `\|` and CSV's `""` are rewritten, and the words between are not.
        parts = [part for part in _REWRITTEN.split(piece) if part]
        return Markup().join(map(self.html, parts)) if len(parts) > 1 else escape(piece)

    def skip(self, syntax: str) -> None:
        self._find(syntax)

    def skip_destination(self) -> None:
        if found := _DESTINATION.match(self._text, self._cursor, self._end):
            self._cursor = found.end()

    def _find(self, piece: str) -> int | None:
        reach = min(self._end, self._cursor + len(piece) + LOOKAHEAD)
        at = self._text.find(piece, self._cursor, reach)
        if at < 0:
            return None
        self._cursor = at + len(piece)
        return at
