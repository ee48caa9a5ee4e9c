"""Reading a source: text in this process, and all else in a parser."""

import hashlib
import threading
from collections.abc import Callable
from contextlib import suppress

import msgspec
from cachetools import LRUCache

from rawiki.errors import Forbidden
from rawikid.bases.layout import Layout
from rawikid.settings import Limits
from rawikid.sources.document import Document, Source, SourceError
from rawikid.sources.extract import extract, needs_worker, ocr, read_bytes, suffix_of, unsupported
from rawikid.sources.origin import read_origin
from rawikid.sources.parsers import Parsers

# Learn, compile and a preview ask for the same file in turn. These bound what is kept for that.
_REMEMBERED_FILES = 256
_REMEMBERED_CHARACTERS = 4_000_000
# These depend on the machine's state as well as on the file.
_WORTH_ANOTHER_TRY = frozenset({"unreadable", "parser_timeout", "parser_memory", "parser_crashed"})

_Key = tuple[bytes, str, Limits, bool]
# A document, or the code and the message of why there is none.
_Outcome = Document | tuple[str, str]
# Gives the text that is kept for a hash and a path, if any.
Kept = Callable[[str, str], Document | None]


class Reader:
    """Safe to share between threads. `limits` may be replaced at any time."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._parsers = Parsers()
        self._lock = threading.Lock()
        self._recent: LRUCache[_Key, _Outcome] = LRUCache(_REMEMBERED_CHARACTERS, _size)

    def parse(self, data: bytes, path: str) -> Document:
        """Raises `SourceError`. Of the path, only the extension counts."""
        if not needs_worker(data, path):
            return extract(data, suffix_of(path), self.limits)
        if reason := unsupported(path):
            raise SourceError("unsupported", reason)
        outcome = self._parse_in_child(data, suffix_of(path), self.limits)
        if isinstance(outcome, Document):
            return outcome
        raise SourceError(*outcome)

    def read(self, layout: Layout, path: str, kept: Kept = lambda *_: None) -> Source:
        """A source as it is now. Raises `SourceError`, and `RawikiError` for a malformed path."""
        try:
            file = layout.resolve(path)
        except Forbidden as error:
            raise SourceError("outside_base", error.message) from None
        data = read_bytes(file, self.limits)
        sha256 = hashlib.sha256(data).hexdigest()
        document = kept(sha256, path) or self.parse(data, path)
        if document.origin is None and (origin := read_origin(file)):
            document = msgspec.structs.replace(document, origin=origin)
        return Source(path, sha256, document)

    def close(self) -> None:
        self._parsers.close()

    def _parse_in_child(self, data: bytes, suffix: str, limits: Limits) -> _Outcome:
        key = (hashlib.sha256(data).digest(), suffix, limits, ocr.is_installed())
        with self._lock:
            if outcome := self._recent.get(key):
                return outcome
        try:
            outcome = self._parsers.parse(data, suffix, limits)
        except SourceError as error:
            if error.code in _WORTH_ANOTHER_TRY:
                raise
            outcome = error.code, error.message
        with self._lock, suppress(ValueError):  # larger than the whole cache
            self._recent[key] = outcome
        return outcome


def _size(outcome: _Outcome) -> int:
    characters = len(outcome.text) if isinstance(outcome, Document) else 0
    return max(characters, _REMEMBERED_CHARACTERS // _REMEMBERED_FILES)
