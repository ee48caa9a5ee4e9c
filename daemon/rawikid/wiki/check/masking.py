"""Reading sources with their secrets masked, as all of the wiki does."""

import threading

from cachetools import LRUCache
from msgspec.structs import replace

from rawikid.sources.document import ReadSource, Source
from rawikid.text.secrets import masked

_REMEMBERED_CLEAN = 4000


class MaskedSources:
    def __init__(self, read: ReadSource) -> None:
        self._read = read
        self._clean: LRUCache[str, bool] = LRUCache(_REMEMBERED_CLEAN)
        self._lock = threading.Lock()

    def __call__(self, path: str) -> Source:
        source = self._read(path)
        with self._lock:
            if self._clean.get(source.sha256):
                return source
        document = source.document
        text, title = masked(document.text), masked(document.title or "")
        with self._lock:
            self._clean[source.sha256] = (text, title) == (document.text, document.title or "")
        return replace(source, document=replace(document, text=text, title=title or document.title))
