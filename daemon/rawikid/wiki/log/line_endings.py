"""A source that git has checked out with other line endings is the same source."""

import hashlib
from collections.abc import Callable

from rawikid.bases.layout import Layout
from rawikid.wiki.article.log_entry import HASH_CHARS

# Both forms are held in memory at once.
_LARGEST_BYTES = 64 * 2**20


class OtherEndings:
    def __init__(self, layout: Callable[[], Layout]) -> None:
        self._layout = layout
        self._known: dict[str, tuple[str, tuple[str, ...]]] = {}

    def __call__(self, path: str, sha256: str) -> tuple[str, ...]:
        """The starts of the hashes that this version has with LF, and with CRLF."""
        if self._known.get(path, ("",))[0] != sha256:
            self._known[path] = sha256, self._hashes(path, sha256)
        return self._known[path][1]

    def _hashes(self, path: str, sha256: str) -> tuple[str, ...]:
        try:
            with self._layout().absolute(path).open("rb") as file:
                data = file.read(_LARGEST_BYTES)
        except OSError:
            return ()
        # Git converts no file with a NUL in it.
        if b"\0" in data or hashlib.sha256(data).hexdigest() != sha256:
            return ()
        unix = data.replace(b"\r\n", b"\n")
        forms = (unix, unix.replace(b"\n", b"\r\n"))
        return tuple(hashlib.sha256(one).hexdigest()[:HASH_CHARS] for one in forms if one != data)
