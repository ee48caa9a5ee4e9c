"""Sources that are a vault: notes that link to each other by name, as `[[Note]]`."""

import json
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from rawikid.bases.layout import Layout
from rawikid.sources.document import Source
from rawikid.text.plain import folded

# The notes are not read again for this many times as long as it took.
_REST = 20
_NOTE_BYTES = 200_000
_SETTINGS = ".obsidian"
_WIKILINK = re.compile(r"\[\[(?:[^\[\]|#\n]{0,200}/)?([^\[\]|#/\n]{1,200})[^\[\]\n]{0,200}\]\]")
# Where Obsidian and its Templater plug-in keep the path of a template, or of a folder of them.
_TEMPLATES = {
    "templates.json": "folder",
    "daily-notes.json": "template",
    "zk-prefixer.json": "template",
    "plugins/templater-obsidian/data.json": "templates_folder",
}


class Vault:
    def __init__(self) -> None:
        self._found = False
        self._next_search = 0.0
        self._names: set[str] = set()

    def is_in(self, layout: Layout) -> bool:
        self._found = self._found or any(_roots(layout))
        if not self._found:
            self._search(layout)
        return self._found

    def uses(self, layout: Layout, stem: str, current: Source | None) -> bool:
        """Whether a note has this name, or links to it ahead of being written."""
        if not (self._found or any(_roots(layout))):
            return False
        self._search(layout)
        self._names.update(_linked(current.document.text) if current else ())
        return folded(stem) in self._names

    def _search(self, layout: Layout) -> None:
        if (started := time.monotonic()) < self._next_search:
            return
        found = (note for folder in layout.source_folders.values() for note in folder.rglob("*.md"))
        notes = [note for note in found if note.is_file() and not note.is_relative_to(layout.wiki)]
        stems, linked = {folded(note.stem) for note in notes}, set[str]()
        for note in notes:
            with suppress(OSError), note.open(encoding="utf-8", errors="replace") as file:
                linked.update(_linked(file.read(_NOTE_BYTES)))
        self._found = self._found or any(_roots(layout)) or not stems.isdisjoint(linked)
        self._names = stems | linked if self._found else set()
        self._next_search = started + _REST * (time.monotonic() - started)


def is_template(layout: Layout, path: str) -> bool:
    for root in _roots(layout) if path.endswith(".md") else ():
        for name, key in _TEMPLATES.items():
            with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
                place = json.loads((root / _SETTINGS / name).read_bytes())[key].strip("/")
                file = layout.absolute(path)
                if place and (file.is_relative_to(root / place) or file == root / f"{place}.md"):
                    return True
    return False


def _roots(layout: Layout) -> Iterator[Path]:
    folders = (layout.root, *layout.source_folders.values())
    return (folder for folder in folders if (folder / _SETTINGS).is_dir())


def _linked(text: str) -> Iterator[str]:
    return (folded(name.strip(" \\").removesuffix(".md")) for name in _WIKILINK.findall(text))
