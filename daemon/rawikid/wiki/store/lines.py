"""A file in wiki/.rawiki/ with one JSON value on each line, which git merges by keeping all."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from rawikid.bases.layout import Layout
from rawikid.files import replace_file
from rawikid.wiki.article import conflicts
from rawikid.wiki.store import disk
from rawikid.wiki.store.records import OWN_FOLDER, require_known

FORMAT_VERSION = 1
T = TypeVar("T")


class _Version(msgspec.Struct):
    version: int


class LineFile(Generic[T]):
    """A sync tool's copy from a conflict counts too. Callers hold the store's lock."""

    def __init__(self, layout: Callable[[], Layout], name: str, kind: type[T]) -> None:
        self._layout, self._name, self._kind = layout, name, kind
        self._signatures: list[disk.Signature | None] = []
        self._lines: tuple[T, ...] = ()
        self._damage = ""

    @property
    def lines(self) -> tuple[T, ...]:
        """The same object for as long as the file is the same."""
        self._catch_up()
        return self._lines

    @property
    def damage(self) -> str:
        """The place of a line that cannot be read, if there is one."""
        self._catch_up()
        return self._damage

    def add(self, values: Iterable[T]) -> None:
        file = self._layout().resolve(f"{OWN_FOLDER}/{self._name}.jsonl")
        if new := list(map(msgspec.json.encode, values)):
            old = file.read_bytes().rstrip() if file.exists() else b""
            first = old or msgspec.json.encode(_Version(FORMAT_VERSION))
            replace_file(file, b"\n".join([first, *new, b""]))

    def erase(self, unwanted: Callable[[T], bool]) -> None:
        for file in self._files():
            lines = self._read(file)
            kept = [line for line, one in lines if one is None or not unwanted(one)]
            if len(kept) < len(lines):
                replace_file(file, b"\n".join([*kept, b""]))

    def _catch_up(self) -> None:
        files = self._files()
        if (signatures := list(map(disk.signature, files))) == self._signatures:
            return
        values, self._damage = [], ""
        for file in files:
            for number, (line, value) in enumerate(self._read(file), 1):
                values += [] if value is None else [value]
                if value is None and not self._is_passed_over(file, line):
                    self._damage = f"Line {number} of {OWN_FOLDER}/{file.name}"
        self._lines, self._signatures = tuple(values), signatures

    def _read(self, file: Path) -> list[tuple[bytes, T | None]]:
        lines = file.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines()
        return [(line, _decoded(line, self._kind)) for line in lines]

    @staticmethod
    def _is_passed_over(file: Path, line: bytes) -> bool:
        if head := _decoded(line, _Version):
            require_known(str(file), head.version, FORMAT_VERSION)
        return bool(head) or not conflicts.without_markers(line.decode("latin_1")).strip()

    def _files(self) -> list[Path]:
        folder = f"{self._layout().root}/{OWN_FOLDER}"
        names = os.listdir(folder) if os.path.isdir(folder) else ()
        own = (name for name in names if name.startswith(self._name) and name.endswith(".jsonl"))
        return [Path(folder, name) for name in sorted(own)]


def _decoded(line: bytes, kind: type[T]) -> T | None:
    try:
        return msgspec.json.decode(line, type=kind)
    except (msgspec.MsgspecError, UnicodeError):
        return None
