"""A source's text, as every later step sees it."""

from bisect import bisect_right
from collections.abc import Callable

import msgspec

from rawiki.protocol.sources import Encoding, Origin
from rawikid.text.dates import date_in_name
from rawikid.text.markdown.struck import without_struck

# These can pass without the file changing, so they never count against it.
PASSING_CODES = frozenset({"unreadable", "dependency_missing", "changing"})


class SourceError(Exception):
    """Why one file has no text. docs/formats.md lists the codes."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


class Document(msgspec.Struct, frozen=True):
    """What an extractor gives. It depends on a file's bytes and extension, never on its name.

    A plain-text file keeps its lines, ended by `\\n`. Web pages and Office files become Markdown.
    """

    text: str
    title: str = ""
    pages: tuple[int, ...] = ()  # the offset at which each page begins; empty without pages
    markdown: bool = False
    tabular: bool = False  # rows or data, in which no prose is to be looked for
    own_lines: bool = True  # whether a line of `text` is the same line of the file
    tags: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()  # other names that it states for what its title names
    date: str | None = None  # YYYY-MM-DD, where it states one or, in a `Source`, its name does
    origin: Origin | None = None
    encoding: Encoding | None = None  # of a text that was not UTF-8
    unread_pages: int = 0  # that are only pictures, with no OCR installed

    def standing(self) -> str:
        """`text`, with spaces in place of what is struck through."""
        return without_struck(self.text) if self.markdown else self.text

    def line_at(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    def page_at(self, offset: int) -> int | None:
        return max(1, bisect_right(self.pages, offset)) if self.pages else None


def date_of(path: str, document: Document) -> str | None:
    """The day in a name counts first: a daily note is often created on another one."""
    return date_in_name(path) or document.date


class Source(msgspec.Struct, frozen=True):
    """One version of a file."""

    path: str
    sha256: str
    document: Document

    def __post_init__(self) -> None:
        if (date := date_of(self.path, self.document)) != self.document.date:
            dated = msgspec.structs.replace(self.document, date=date)
            msgspec.structs.force_setattr(self, "document", dated)

    @property
    def title(self) -> str:
        return self.document.title or self.path.rpartition("/")[2].rsplit(".", 1)[0]


class FileStat(msgspec.Struct, frozen=True, gc=False):
    """A file as a scan saw it."""

    path: str
    size: int
    mtime_ns: int


# Reads a path of one base as it is now. Raises `SourceError`, with the code "missing" if gone.
ReadSource = Callable[[str], Source]
