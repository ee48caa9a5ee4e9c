"""What the projection knows of files and chunks."""

from typing import Literal

import msgspec

from rawiki.protocol.sources import Encoding, FileProblem, Origin
from rawikid.projection.chunking import Chunk

# Raise it when chunks, terms or the layout of a store change: the stores are then rebuilt.
FORMAT_VERSION = 4
TERM_BITS = 48

Outcome = Literal["added", "updated", "removed", "unchanged", "failed"]


class FileRecord(msgspec.Struct, frozen=True, gc=False, omit_defaults=True):
    """A file as it was last learned. `sha256` is "" if it could not be read."""

    size: int
    mtime_ns: int
    sha256: str = ""
    error: FileProblem | None = None
    extractor: int = 0
    limits: int = 0  # a checksum of the limits under which it failed
    recheck: bool = False  # read within the tick of its mtime, so an edit could pass unseen
    version: int = 0  # names its chunks in the stores; 0 where it has none
    digests: bytes = b""  # of each chunk's embedded text, as int64
    tags: tuple[str, ...] = ()
    date: str | None = None
    origin: Origin | None = None
    cites: tuple[str, ...] = ()  # the sources that an article links to
    encoding: Encoding | None = None
    names: tuple[int, ...] = ()  # an article's title and aliases, each as `name_key` gives it
    markdown: bool = True
    speakers: tuple[str, ...] = ()
    unread_pages: int = 0

    @property
    def chunks(self) -> int:
        return len(self.digests) // 8


class Learned(msgspec.Struct, frozen=True, gc=False):
    path: str
    outcome: Outcome
    error: FileProblem | None = None


class Totals(msgspec.Struct, frozen=True):
    """`docs` and `chunks` count sources only."""

    docs: int = 0
    chunks: int = 0
    articles: int = 0


class ChunkRow(Chunk, frozen=True, gc=False):
    """A chunk in its file. `title` is the document's own, which may be empty."""

    path: str = ""
    title: str = ""
    version: int = 0
    digest: int = 0


class IndexedChunk(msgspec.Struct, frozen=True, gc=False, array_like=True):
    """A chunk with its tokens (int64): those of its path, then of its label, then of its text.

    `length` counts its terms, pairs included. `key` orders passages that score the same.
    `aliases` (uint64) are terms, each with the place of its token in the bits above `TERM_BITS`.
    """

    row: ChunkRow
    key: int
    tokens: bytes
    label_start: int
    text_start: int
    length: int
    aliases: bytes
