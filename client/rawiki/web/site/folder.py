"""The folder of a site. An export replaces only what an earlier one wrote."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import msgspec

from rawiki.errors import Conflict, VersionMismatch

FORMAT_VERSION = 1
MANIFEST = ".rawiki-site.json"


class _Manifest(msgspec.Struct):
    version: int
    files: list[str]


class SiteFolder:
    """Hidden files, such as a `.git`, may be there before the first export.

    The folder and its pages lack the permissions that are `closed` on one of the articles.
    """

    def __init__(self, root: Path, closed: int = 0) -> None:
        self.root = root
        self._closed = closed
        self._written: set[str] = set()
        self._former = self._read_manifest()
        root.mkdir(parents=True, exist_ok=True)
        self._narrow(root)

    def write(self, path: str, parts: Iterable[bytes]) -> None:
        file = self.root / path
        if not self._is_inside(file) or (os.path.lexists(file) and not self._is_ours(path)):
            raise Conflict(f"{file} is in the way, and no export wrote it. Move it.")
        file.parent.mkdir(parents=True, exist_ok=True)
        self._written.add(path)
        with file.open("wb") as opened:
            self._narrow(file)
            opened.writelines(parts)

    def _narrow(self, file: Path) -> None:
        if (mode := file.stat().st_mode & 0o7777) & self._closed:
            file.chmod(mode & ~self._closed)

    def close(self, complete: bool) -> None:
        """Pages of articles that are gone go too, since they may have been purged."""
        for path in self._former - self._written if complete else ():
            if self._is_inside(file := self.root / path):
                file.unlink(missing_ok=True)
                with suppress(OSError):
                    os.removedirs(file.parent)
        files = sorted(self._written if complete else self._written | self._former)
        (self.root / MANIFEST).write_bytes(msgspec.json.encode(_Manifest(FORMAT_VERSION, files)))

    def _is_ours(self, path: str) -> bool:
        # On a Mac, a page whose title has changed its case is still the same file.
        known = self._former
        return path in known or path.casefold() in {one.casefold() for one in known}

    def _is_inside(self, file: Path) -> bool:
        return file.resolve().is_relative_to(self.root)

    def _read_manifest(self) -> set[str]:
        try:
            manifest = msgspec.json.decode((self.root / MANIFEST).read_bytes(), type=_Manifest)
        except (FileNotFoundError, msgspec.MsgspecError):
            if self.root.exists() and any(name[0] != "." for name in os.listdir(self.root)):
                raise Conflict(f"{self.root} holds other files. Name an empty folder.") from None
            return set()
        if manifest.version > FORMAT_VERSION:
            raise VersionMismatch(f"A newer rawiki wrote the site in {self.root}. Upgrade rawiki.")
        return set(manifest.files)
