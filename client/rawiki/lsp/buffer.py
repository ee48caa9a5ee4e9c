"""An open file of a base, and the mapping between the daemon's places and the editor's."""

import re

import msgspec
from lsprotocol import types
from pygls.workspace import PositionCodec

from rawiki.protocol.wiki import ArticleView, Citation, Link

# Not `splitlines`, which also breaks at form feeds and separators, as no editor does.
_LINE_END = re.compile(r"\r\n|\r|\n")
_FOOTNOTE = re.compile(r"(?<!\\)\[\^([^\[\]\s]+)\]")


def lines_of(text: str) -> list[str]:
    return _LINE_END.split(text)


class Buffer(msgspec.Struct, frozen=True):
    """Lines count from 1 and columns in code points, as the daemon has them."""

    uri: str
    kb: str
    path: str
    lines: list[str]
    codec: PositionCodec

    @property
    def text(self) -> str:
        return "\n".join(self.lines)

    @property
    def is_article(self) -> bool:
        return self.path.startswith("wiki/") and self.path.lower().endswith(".md")

    def line(self, number: int) -> str:
        return self.lines[number - 1] if 1 <= number <= len(self.lines) else ""

    def place(self, position: types.Position) -> tuple[int, int]:
        line = self.line(position.line + 1) + "\n"
        within = types.Position(0, position.character)
        return position.line + 1, self.codec.position_from_client_units([line], within).character

    def range(self, number: int, start: int = 0, end: int | None = None) -> types.Range:
        """A part of one line, or all of it."""
        return span(self.codec, self.line(number), number, start, end)


def span(
    codec: PositionCodec, line: str, number: int, start: int = 0, end: int | None = None
) -> types.Range:
    first, last = (codec.client_num_units(line[:column]) for column in (start, end))
    return types.Range(types.Position(number - 1, first), types.Position(number - 1, last))


def pointed_at(
    buffer: Buffer, view: ArticleView, position: types.Position
) -> tuple[Citation | Link, types.Range] | None:
    """The footnote or link under the cursor. Anywhere else in a claim, its next footnote."""
    number, column = buffer.place(position)
    for citation in view.citations:
        if citation.article_line == number:
            return citation, buffer.range(number)
    for link in view.links:
        if link.line == number and link.start <= column < link.end:
            return link, buffer.range(number, link.start, link.end)
    by_label = {citation.label: citation for citation in view.citations}
    marks = [mark for mark in _FOOTNOTE.finditer(buffer.line(number)) if mark[1] in by_label]
    if not marks:
        return None
    mark = next((mark for mark in marks if column < mark.end()), marks[-1])
    return by_label[mark[1]], buffer.range(number, *mark.span())
