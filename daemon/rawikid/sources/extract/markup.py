"""What the readers of AsciiDoc, org and reST share. Each gives Markdown, line for line."""

import re
from collections.abc import Mapping, Sequence

from rawiki.protocol.sources import Encoding
from rawikid.sources.document import Document
from rawikid.sources.extract import blocks
from rawikid.sources.extract.markdown import first_heading
from rawikid.sources.extract.metadata import date_from, tags_from, title_from

_ITEM = re.compile(r"(?:[-*+]|\d{1,9}[.)]) ")
# A value that is longer is not put in place of its name, so a file cannot grow without bound.
LONGEST_VALUE = 200


class Lines:
    """Markdown that has as many lines as its source."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._items: list[tuple[int, int]] = []  # each open item's indent, before and after

    def text(self, line: str) -> None:
        """Only lists keep an indent, which would otherwise make code."""
        words = line.strip()
        indent = len(line) - len(line.lstrip())
        while words and self._items and self._items[-1][0] >= indent:
            self._items.pop()
        margin = self._items[-1][1] if self._items and words else 0
        if item := _ITEM.match(words):
            self._items.append((indent, min(margin + item.end(), 40)))
        self.lines.append(" " * margin + words)

    def block(self, markdown: str, count: int) -> None:
        """In place of `count` lines."""
        lines = markdown.split("\n")
        self.lines += lines + [""] * (count - len(lines))
        self._items.clear()

    def skip(self, count: int = 1) -> None:
        self.lines += [""] * count

    def code(self, lines: Sequence[str]) -> None:
        """In place of these lines, and of one above and one below them."""
        fence = blocks.code("\n".join(lines)).partition("\n")[0]
        self.block("\n".join([fence, *lines, fence]), 0)

    def document(self, stated: Mapping[str, str], encoding: Encoding | None) -> Document:
        text = "\n".join(self.lines)
        return Document(
            text,
            title_from(stated.get("title"))
            or ("title" not in stated and first_heading(text))
            or "",
            markdown=True,
            tags=tags_from(stated.get("tags"), stated.get("keywords")),
            aliases=tags_from(stated.get("alias")),
            date=date_from(stated.get("date", "").lstrip("<[")),
            encoding=encoding,
        )
