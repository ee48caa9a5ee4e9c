"""Reading a source: text in this process, and all else in a worker."""

import hashlib
import threading
from collections import OrderedDict

import msgspec

from rawiki.errors import Forbidden
from rawikid.bases.layout import Layout
from rawikid.settings import Limits
from rawikid.sources.document import Document, Source, SourceError
from rawikid.sources.extract import extract, needs_worker, ocr, read_bytes, suffix_of, unsupported
from rawikid.sources.origin import read_origin
from rawikid.sources.parsers import Parsers
from rawikid.sources.worker import Failed, Job, Parsed

# Learn, compile and a preview ask for the same file in turn. These bound what is kept for that.
_REMEMBERED_FILES = 256
_REMEMBERED_CHARACTERS = 4_000_000
# These depend on the machine's state as well as on the file.
_WORTH_ANOTHER_TRY = frozenset({"unreadable", "parser_timeout", "parser_memory", "parser_crashed"})

_Key = tuple[bytes, str, Limits, bool]


class Reader:
    """Safe to share between threads. `limits` may be replaced at any time."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._parsers = Parsers()
        self._lock = threading.Lock()
        self._recent: OrderedDict[_Key, Parsed | Failed] = OrderedDict()

    def parse(self, data: bytes, path: str) -> Document:
        """Raises `SourceError`. Of the path, only the extension counts."""
        if not needs_worker(data, path):
            return extract(data, suffix_of(path), self.limits)
        if reason := unsupported(path):
            raise SourceError("unsupported", reason)
        match self._parse_in_worker(data, Job(suffix_of(path), self.limits)):
            case Parsed(document):
                return document
            case Failed(code, message):
                raise SourceError(code, message)

    def read(self, layout: Layout, path: str) -> Source:
        """A source as it is now. Raises `SourceError`, and `RawikiError` for a malformed path."""
        try:
            file = layout.resolve(path)
        except Forbidden as error:
            raise SourceError("outside_base", error.message) from None
        data = read_bytes(file, self.limits)
        document = self.parse(data, path)
        if document.origin is None and (origin := read_origin(file)):
            document = msgspec.structs.replace(document, origin=origin)
        return Source(path, hashlib.sha256(data).hexdigest(), document)

    def close(self) -> None:
        self._parsers.close()

    def _parse_in_worker(self, data: bytes, job: Job) -> Parsed | Failed:
        key = (hashlib.sha256(data).digest(), job.suffix, job.limits, ocr.is_installed())
        with self._lock:
            if key in self._recent:
                self._recent.move_to_end(key)
                return self._recent[key]
        try:
            outcome = self._parsers.parse(data, job)
        except OSError as error:
            return Failed("unreadable", f"No parser could be started: {error.strerror}.")
        if isinstance(outcome, Parsed) or outcome.code not in _WORTH_ANOTHER_TRY:
            self._remember(key, outcome)
        return outcome

    def _remember(self, key: _Key, outcome: Parsed | Failed) -> None:
        with self._lock:
            self._recent[key] = outcome
            held = sum(map(_characters, self._recent.values()))
            while len(self._recent) > _REMEMBERED_FILES or held > _REMEMBERED_CHARACTERS:
                held -= _characters(self._recent.popitem(last=False)[1])


def _characters(outcome: Parsed | Failed) -> int:
    return len(outcome.document.text) if isinstance(outcome, Parsed) else 0
