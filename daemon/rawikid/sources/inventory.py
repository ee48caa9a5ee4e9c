"""The files of one base as the scans last saw them. It stands apart from the projection."""

import hashlib
import threading
from collections.abc import Callable, Collection, Iterable, Mapping
from itertools import accumulate
from posixpath import dirname, join
from typing import TypeVar

from rawiki.protocol.sources import FileProblem
from rawikid.bases.layout import RAW, Layout
from rawikid.sources.document import FileStat
from rawikid.sources.scan import Scan

V = TypeVar("V")


def in_scopes(known: Mapping[str, object], scopes: Collection[str]) -> list[str]:
    """The paths of `known` that are one of `scopes` or lie beneath one."""
    if "" in scopes:
        return list(known)
    folders = tuple(f"{scope}/" for scope in scopes if scope not in known)
    beneath = [path for path in list(known) if path.startswith(folders)] if folders else []
    return [scope for scope in scopes if scope in known] + beneath


def _merged(old: dict[str, V], new: dict[str, V], replaced: Iterable[str]) -> dict[str, V]:
    merged = old.copy()
    for path in replaced:
        merged.pop(path, None)
    return merged | new


class Inventory:
    """Each update makes new dicts, so a reader can go through the ones that it holds."""

    def __init__(self) -> None:
        self.files: dict[str, FileStat] = {}
        self.skipped: dict[str, FileProblem] = {}
        self.unreadable: dict[str, FileProblem] = {}
        self.complete = False
        self._hashes: dict[str, tuple[FileStat, str]] = {}
        self._once_folders: set[str] = set()
        self._lock = threading.Lock()

    def update(self, found: Scan, scopes: Collection[str]) -> set[str]:
        """Take in a scan of `scopes`, and return the paths that came, went or changed."""
        with self._lock:
            unreadable = in_scopes(self.unreadable, scopes)
            self.unreadable = _merged(self.unreadable, found.unreadable, unreadable)
            self.skipped = _merged(self.skipped, found.skipped, in_scopes(self.skipped, scopes))
            old = self.files
            gone = self.gone(old, found, scopes)
            changed = {path: stat for path, stat in found.files.items() if old.get(path) != stat}
            if gone or changed:
                self.files = _merged(old, changed, gone)
            for folder in {dirname(path) for path in changed}:
                self._once_folders.update(accumulate(folder.split("/"), join))
            for path in gone:
                self._hashes.pop(path, None)
            self.complete |= "" in scopes
            return {*gone, *changed}

    def gone(self, known: Mapping[str, object], found: Scan, scopes: Collection[str]) -> list[str]:
        """The paths of `known` that a scan has shown to be there no more."""
        # Looking beneath a scope goes through all of `known`, which a new file has no need of.
        scopes = [s for s in scopes if s not in found.files or s in self._once_folders]
        missing = (path for path in in_scopes(known, scopes) if path not in found.files)
        return [path for path in missing if not self.out_of_sight(path)]

    def out_of_sight(self, path: str) -> bool:
        return any(path.startswith(f"{folder}/") for folder in self.unreadable)

    def hashes(self, layout: Layout, known: Callable[[FileStat], str | None]) -> dict[str, str]:
        """Each source's sha256, read only where `known` lacks it; "" if it cannot be read."""
        return {
            path: self._hash(layout, stat) if (sha256 := known(stat)) is None else sha256
            for path, stat in self.files.items()
            if path.startswith(RAW)
        }

    def _hash(self, layout: Layout, stat: FileStat) -> str:
        seen, sha256 = self._hashes.get(stat.path, (None, ""))
        if seen != stat:
            try:
                with layout.absolute(stat.path).open("rb") as file:
                    sha256 = hashlib.file_digest(file, "sha256").hexdigest()
            except OSError:
                return ""
            self._hashes[stat.path] = (stat, sha256)
        return sha256
