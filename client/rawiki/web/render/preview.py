"""A stretch of a source's text, in the form that suits it: prose, a table, a page or lines."""

import csv
import io
import re
from collections.abc import Sequence
from itertools import islice, takewhile

import msgspec
from markupsafe import Markup

from rawiki.web.addresses import Range
from rawiki.web.render.marks import Highlighter, marked

# What a browser lays out without a noticeable pause.
MOST_LINES = 6000
MOST_COLUMNS = 100
# How much of what comes before a target is shown with it.
LEAD_LINES = 40
_SECTION = re.compile(r"\n\n(?=#{1,6} [^\n]{1,200}\n\n)")


class TextWindow(msgspec.Struct, frozen=True):
    """Text that starts at character `offset` of the whole, on line `line`."""

    text: str
    offset: int
    line: int

    @property
    def end(self) -> int:
        return self.offset + len(self.text)

    def cut(self, start: int, end: int | None = None) -> "TextWindow":
        line = self.line + self.text.count("\n", 0, start)
        return TextWindow(self.text[start:end], self.offset + start, line)

    def after(self, head: str) -> "TextWindow":
        """With whole lines put before it. Its own text keeps its offsets and lines."""
        return TextWindow(head + self.text, self.offset - len(head), self.line - head.count("\n"))

    def local(self, marks: Sequence[Range]) -> list[Range]:
        return [(start - self.offset, end - self.offset) for start, end in marks]


class PreviewRow(msgspec.Struct, frozen=True):
    line: int
    end_line: int
    cells: list[Markup]


def fitted(stretch: TextWindow, target: int | None, total: int, markdown: bool) -> TextWindow:
    """Trim a stretch to whole lines, or to whole sections of Markdown, keeping `target` in it.

    Markdown that began inside a code block would be rendered inside out.
    """
    at = 0 if target is None else min(max(target - stretch.offset, 0), len(stretch.text))
    if at and (stretch.offset or stretch.text.count("\n", 0, at) > MOST_LINES - LEAD_LINES):
        lead = stretch.text[:at].split("\n")[1:][-LEAD_LINES:]
        start = at - len("\n".join(lead)) if lead else 0
        sections = [m.end() for m in _SECTION.finditer(stretch.text) if m.end() <= at]
        if markdown and sections and stretch.text.count("\n", sections[-1], at) < MOST_LINES // 2:
            start = sections[-1]
        stretch, at = stretch.cut(start), at - start
    *lines, rest = stretch.text.split("\n", MOST_LINES)
    if stretch.end >= total and len(lines) < MOST_LINES:
        return stretch
    end = len(stretch.text) - len(rest)
    if markdown:
        end = max((m.end() for m in _SECTION.finditer(stretch.text, at, end)), default=end)
    return stretch.cut(0, end) if end > at else stretch


def pipe_head(before: str, whole: bool) -> str | None:
    """The header and rule of the Markdown table that `before` ends in, or "" if it ends in none.

    None if the table begins earlier still, which it cannot if the text is `whole`.
    """
    lines = before.removesuffix("\n").split("\n")[0 if whole else 1 :]
    rows = list(takewhile(lambda line: line.startswith("|"), reversed(lines)))
    if len(rows) == len(lines) and not whole:
        return None
    return "".join(f"{row}\n" for row in rows[:-3:-1])


def numbered_lines(stretch: TextWindow, marks: Sequence[Range]) -> list[PreviewRow]:
    rows, offset = [], stretch.offset
    for number, line in enumerate(stretch.text.removesuffix("\n").split("\n"), stretch.line):
        rows.append(PreviewRow(number, number, [marked(line, marks, offset)]))
        offset += len(line) + 1
    return rows


def table_rows(stretch: TextWindow, marks: Sequence[Range]) -> list[PreviewRow] | None:
    """None where the text is no table that is worth drawing."""
    head = stretch.text.partition("\n")[0]
    reader = csv.reader(io.StringIO(stretch.text), delimiter=max(",\t;|", key=head.count))
    marker = Highlighter(stretch.text, stretch.local(marks))
    rows, done = [], 0
    try:
        for cells in islice(reader, MOST_LINES):
            if len(cells) > MOST_COLUMNS:
                return None
            marker.enter(done, reader.line_num)
            first, last = stretch.line + done, stretch.line + reader.line_num - 1
            rows.append(PreviewRow(first, last, [marker.html(cell) for cell in cells]))
            done = reader.line_num
    except csv.Error:
        return None
    return rows
