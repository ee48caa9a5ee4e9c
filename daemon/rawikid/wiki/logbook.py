"""The file wiki/log.md: read once, then only appended to."""

import datetime
import os
from collections.abc import Callable

from rawiki.errors import Unavailable
from rawikid.sources.document import SourceError
from rawikid.wiki import disk, log
from rawikid.wiki.ledger import Ledger
from rawikid.wiki.records import require_known
from rawikid.wiki.shelf import Shelf

PATH = "wiki/log.md"
_TITLE = "# Log"


class Logbook:
    """Callers hold the shelf's lock."""

    def __init__(
        self, shelf: Shelf, on_write: Callable[[str], None], now: Callable[[], datetime.datetime]
    ) -> None:
        self.now = now
        self._shelf = shelf
        self._on_write = on_write
        self._ledger: Ledger | None = None
        self._path = PATH
        self._signature: disk.Signature | None = None
        self._codec, self._newline, self._ending = "utf_8", "\n", ""
        self._heading_format = log.date_format(None)
        self._version = 0
        self._adopted = self._unsynced = False

    @property
    def ledger(self) -> Ledger:
        """Read again only if somebody else has changed the file."""
        file = self._shelf.layout().root / self._path
        if self._ledger is None or disk.signature(file) != self._signature:
            self._ledger = self._load()
        return self._ledger

    @property
    def is_foreign(self) -> bool:
        """Whether another writer began this wiki."""
        if self.ledger.entries or self._version:
            return self._adopted or not self._version
        catalog = self._shelf.catalog
        return catalog.by_others * 2 > len(catalog.entries)

    def text(self) -> str:
        stored = self._stored()
        return stored.text if stored else ""

    def append(self, entry: log.Entry) -> None:
        ledger = self.ledger
        require_known(self._path, self._version, log.FORMAT_VERSION)
        adopted = self.is_foreign
        parts = [] if self._ending else [_TITLE]
        parts += [] if self._version else [log.marker(adopted)]
        parts.append(log.written(entry, self.now(), self._heading_format))
        blank = "\n" * (2 - self._ending[-2:].count("\n") if self._ending[-1:] == "\n" else 2)
        text = (blank if self._ending else "") + "\n\n".join(parts)
        self._write(text.replace("\n", self._newline).encode(self._codec, "xmlcharrefreplace"))
        self._ending, self._version, self._adopted = text[-2:], log.FORMAT_VERSION, adopted
        ledger.apply(entry)
        self._on_write(self._path)

    def sync(self) -> None:
        """One flush to the disk for a whole batch of entries."""
        if self._unsynced and self._signature:
            with self._shelf.layout().resolve(self._path).open("rb") as stream:
                os.fsync(stream.fileno())
        self._unsynced = False

    def _write(self, data: bytes) -> None:
        file = self._shelf.layout().resolve(self._path)
        file.parent.mkdir(exist_ok=True)
        with file.open("ab", buffering=0) as stream:
            size, done = stream.tell(), 0
            try:
                while done < len(data):
                    done += stream.write(data[done:])
            except OSError:
                stream.truncate(size)
                raise
            signature = disk.signature_of(os.fstat(stream.fileno()))
        if signature[0] == (self._signature or (0,))[0] + len(data):
            self._signature = signature
        self._unsynced = True

    def _stored(self) -> disk.Stored | None:
        self._path = own_file(self._shelf, PATH)
        file = self._shelf.layout().resolve(self._path)
        try:
            return disk.read_stored(file)
        except SourceError as error:
            raise Unavailable(f"{file} cannot be read. {error.message}") from None

    def _load(self) -> Ledger:
        stored, ledger = self._stored(), Ledger()
        text = stored.text if stored else ""
        markers = log.MARKER.findall(text)
        self._version = max((int(version) for version, _ in markers), default=0)
        self._adopted = any(adopted for _, adopted in markers)
        self._heading_format = log.date_format(log.HEADING.search(text))
        self._newline = "\r\n" if text[: text.find("\n") + 1].endswith("\r\n") else "\n"
        self._ending = text[-4:].replace("\r", "")
        self._codec = stored.codec if stored else "utf_8"
        for heading in log.HEADING.finditer(text):
            ledger.apply(log.read_entry(heading, log.body_of(heading)))
        self._signature = stored.signature if stored else None
        return ledger


def own_file(shelf: Shelf, path: str) -> str:
    """The index, log or schema, in whatever case this wiki spells it."""
    folder, _, name = path.partition("/")
    for spelled in (name, name.capitalize(), name.upper().replace(".MD", ".md")):
        if os.path.lexists(shelf.layout().wiki / spelled):
            return f"{folder}/{spelled}"
    return path
