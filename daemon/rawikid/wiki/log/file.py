"""The file wiki/log.md: read once, then only appended to, unless someone asks for a purge."""

import datetime
import os
from collections.abc import Callable
from contextlib import suppress

from rawiki.errors import Unavailable
from rawikid.files import replace_file
from rawikid.sources.document import SourceError
from rawikid.text.secrets import masked
from rawikid.wiki.article import conflicts, log_entry
from rawikid.wiki.log.state import LogState
from rawikid.wiki.store import disk, permissions
from rawikid.wiki.store.articles import ArticleStore
from rawikid.wiki.store.records import require_known

PATH = "wiki/log.md"
_TITLE = "# Log"
_GIT_ATTRIBUTES = b"""# rawiki reads these files right with the lines of both sides of a merge.
/log.md merge=union
/index.md merge=union
/.rawiki/** merge=union
"""


class LogFile:
    """Callers hold the store's lock."""

    def __init__(
        self,
        store: ArticleStore,
        on_write: Callable[[str], None],
        now: Callable[[], datetime.datetime],
    ) -> None:
        self.now = now
        self._store = store
        self._on_write = on_write
        self._log_state: LogState | None = None
        self._path = PATH
        self._signature: disk.Signature | None = None
        self._codec, self._newline, self._ending = "utf_8", "\n", ""
        self._heading_format = log_entry.date_format(None)
        self._version = 0
        self._adopted = self._unsynced = False

    @property
    def log_state(self) -> LogState:
        """Read again only if somebody else has changed the file."""
        file = self._store.layout().root / self._path
        if self._log_state is None or disk.signature(file) != self._signature:
            self._log_state = self._load()
        return self._log_state

    @property
    def signature(self) -> disk.Signature | None:
        return disk.signature(self._store.layout().root / own_file(self._store, PATH))

    @property
    def is_foreign(self) -> bool:
        """Whether another writer began this wiki."""
        if self.log_state.entries or self._version:
            return self._adopted or not self._version
        catalog = self._store.catalog
        return catalog.by_others * 2 > len(catalog.entries)

    def text(self) -> str:
        stored = self._stored()
        return stored.text if stored else ""

    def append(self, entry: log_entry.LogRecord) -> None:
        log_state = self.log_state
        require_known(self._path, self._version, log_entry.FORMAT_VERSION)
        if log_state.conflicted:
            raise Unavailable(f"{self._path} has a merge conflict. Keep both of its sides.")
        adopted = self.is_foreign
        parts = [] if self._ending else [_TITLE]
        parts += [] if self._version else [log_entry.marker(adopted)]
        parts.append(masked(log_entry.written(entry, self.now(), self._heading_format)))
        blank = "\n" * (2 - self._ending[-2:].count("\n") if self._ending[-1:] == "\n" else 2)
        text = (blank if self._ending else "") + "\n\n".join(parts)
        self._write(text.replace("\n", self._newline).encode(self._codec, "xmlcharrefreplace"))
        self._ending, self._version, self._adopted = text[-2:], log_entry.FORMAT_VERSION, adopted
        log_state.apply(entry)
        attributes = self._store.layout().wiki / ".gitattributes"
        if entry.values("Article") and not adopted and not os.path.lexists(attributes):
            with suppress(OSError):  # the next entry tries again
                replace_file(attributes, _GIT_ATTRIBUTES, sync=False)
        self._on_write(self._path)

    def rewrite(self, change: Callable[[str], str]) -> None:
        """Only to erase what must not be there."""
        require_known(self._path, self._version, log_entry.FORMAT_VERSION)
        if (stored := self._stored()) and (text := change(stored.text)) != stored.text:
            file = self._store.layout().resolve(self._path)
            if not disk.replace_unchanged(
                file, stored.data, (stored.bom + text).encode(stored.codec)
            ):
                raise Unavailable(f"{self._path} is being edited. Close it, and purge again.")
            self._on_write(self._path)

    def sync(self) -> None:
        """One flush to the disk for a whole batch of entries."""
        if self._unsynced and self._signature:
            with self._store.layout().resolve(self._path).open("rb") as stream:
                os.fsync(stream.fileno())
        self._unsynced = False

    def _write(self, data: bytes) -> None:
        file = self._store.layout().resolve(self._path)
        file.parent.mkdir(exist_ok=True)
        with file.open("ab", buffering=0) as stream:
            permissions.narrow(file, permissions.closed_for_all(self._store.layout()))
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
        self._path = own_file(self._store, PATH)
        file = self._store.layout().resolve(self._path)
        try:
            return disk.read_stored(file)
        except SourceError as error:
            raise Unavailable(f"{file} cannot be read. {error.message}") from None

    def _load(self) -> LogState:
        stored, log_state = self._stored(), LogState()
        text = stored.text if stored else ""
        markers = log_entry.MARKER.findall(text)
        self._version = max((int(version) for version, _ in markers), default=0)
        self._adopted = any(adopted for _, adopted in markers)
        self._heading_format = log_entry.date_format(log_entry.HEADING.search(text))
        self._newline = "\r\n" if text[: text.find("\n") + 1].endswith("\r\n") else "\n"
        self._ending = text[-4:].replace("\r", "")
        self._codec = stored.codec if stored else "utf_8"
        for mixed in log_entry.entries_in(text):
            for entry in log_entry.unmixed(mixed):
                log_state.apply(entry)
        log_state.conflicted = conflicts.has_markers(text)
        self._signature = stored.signature if stored else None
        return log_state


def own_file(store: ArticleStore, path: str) -> str:
    """The index, log or schema, in whatever case this wiki spells it."""
    folder, _, name = path.partition("/")
    for spelled in (name, name.capitalize(), name.upper().replace(".MD", ".md")):
        if os.path.lexists(store.layout().wiki / spelled):
            return f"{folder}/{spelled}"
    return path
