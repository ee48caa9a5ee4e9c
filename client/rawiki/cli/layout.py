"""Wrapping and aligning styled text. A CJK character takes two cells."""

import sys
from collections.abc import Iterator, Sequence
from itertools import groupby
from unicodedata import category, east_asian_width

from rawiki.cli.terminal import Line, Part, Styled, columns, parts_of

_WIDEST_TEXT = 110  # longer lines are hard to follow
_NARROWEST_TEXT = 20
_NEVER_FIRST = "，。、；：！？）》」』”’"


def cells(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(
        0 if category(c) in ("Mn", "Me", "Cf") else 2 if east_asian_width(c) in "WF" else 1
        for c in text
    )


def width_of(line: Line) -> int:
    return sum(cells(part.text) for part in parts_of(line))


def cut(text: str, width: int) -> str:
    """The start of `text` that fits, ending in … if there was more."""
    if cells(text) <= width:
        return text
    used = 0
    for index, character in enumerate(text):
        used += cells(character)
        if used >= width:
            return text[:index] + "…" if width > 0 else ""
    return text


def paragraph(text: Line, first: Line = "") -> Iterator[list[Styled]]:
    """`text` after `first`, with a hanging indent. It is wrapped only for a terminal."""
    indent = width_of(first)
    width = columns(sys.stdout)
    room = max(min(width, _WIDEST_TEXT) - indent, _NARROWEST_TEXT) if width else sys.maxsize
    for number, line in enumerate(wrap(text, room)):
        yield [*parts_of(" " * indent if number else first), *line]


def wrap(text: Line, width: int) -> Iterator[list[Styled]]:
    """Lines of at most `width` cells. Each run of white space becomes one space or a break."""
    line: list[Styled] = []
    used = breakable = 0
    for character, style in ((c, part.style) for part in parts_of(text) for c in part.text):
        if character.isspace():
            if line and line[-1].text != " ":
                line.append(Styled(" ", style))
                used += 1
                breakable = len(line)
            continue
        size = cells(character)
        if size == 2 and character not in _NEVER_FIRST:
            breakable = len(line)
        while line and used + size > width:
            yield _joined(line[: breakable or None])
            line, breakable = line[breakable or len(line) :], 0
            used = width_of(line)
        line.append(Styled(character, style))
        used += size
    yield _joined(line)


def _joined(characters: list[Styled]) -> list[Styled]:
    if characters and characters[-1].text == " ":
        characters = characters[:-1]
    runs = groupby(characters, lambda part: part.style)
    return [Styled("".join(part.text for part in run), style) for style, run in runs]


def table(rows: Sequence[Sequence[Part]]) -> Iterator[list[Part]]:
    """Rows in columns. The last column is not padded, so it may be long."""
    widths = [max(map(width_of, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        line: list[Part] = []
        for cell, width in zip(row[:-1], widths, strict=False):
            line += [cell, " " * (width - width_of(cell) + 2)]
        yield [*line, row[-1]] if width_of(row[-1]) else line[:-1]
