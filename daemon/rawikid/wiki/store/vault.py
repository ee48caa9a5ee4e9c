"""Whether the sources are a vault: notes that link to each other by name, as `[[Note]]`."""

import re
import time
from contextlib import suppress
from pathlib import Path

from rawikid.bases.layout import Layout
from rawikid.text.plain import folded

# A search that finds no such link is not made again for this many times as long as it took.
_REST = 20
_NOTE_BYTES = 200_000
_WIKILINK = re.compile(r"\[\[(?:[^\[\]|#\n]{0,200}/)?([^\[\]|#/\n]{1,200})[^\[\]\n]{0,200}\]\]")


class Vault:
    def __init__(self) -> None:
        self._found = False
        self._next_search = 0.0

    def is_in(self, layout: Layout) -> bool:
        if not self._found and (started := time.monotonic()) >= self._next_search:
            folders = list(layout.source_folders.values())
            self._found = any((one / ".obsidian").is_dir() for one in (layout.root, *folders))
            self._found = self._found or _link_by_name(folders)
            self._next_search = started + _REST * (time.monotonic() - started)
        return self._found


def _link_by_name(folders: list[Path]) -> bool:
    notes = [note for folder in folders for note in folder.rglob("*.md") if note.is_file()]
    names = {folded(note.stem) for note in notes}
    for note in notes:
        with suppress(OSError), note.open(encoding="utf-8", errors="replace") as file:
            if not names.isdisjoint(map(folded, _WIKILINK.findall(file.read(_NOTE_BYTES)))):
                return True
    return False
