"""Earlier versions of the articles, kept outside the base. Without them the wiki goes on."""

import os
import shutil
import time
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from pathlib import Path

import msgspec
import structlog

from rawikid.files import replace_file
from rawikid.text.markdown.blocks import Blocks, fingerprint, render
from rawikid.wiki.store.ownership import parse_owned
from rawikid.wiki.store.records import Origins, key_of, origins_of

FORMAT_VERSION = 1
# Of the editor's revisions and of a person's saves each, so that autosave pushes out none of ours.
MOST_REVISIONS = 30
MOST_BYTES = 4 * 2**20
DELETED_DAYS = 365
# The steps of one piece of work are one revision, unless someone had the time to open a step.
_STEP_SECONDS = 1
# Of saves that follow each other this closely, and each add to the text, the last is kept.
_TYPING_SECONDS = 300


class StoredRevision(msgspec.Struct, frozen=True):
    """An article as it was from `time_ns` on. A deleted one has no text."""

    path: str
    text: str
    origins: Origins
    why: str = ""
    by_hand: bool = False
    time_ns: int = 0

    @classmethod
    def of(
        cls, path: str, blocks: Blocks, why: str = "", by_hand: bool = False
    ) -> "StoredRevision":
        return cls(path, render(blocks), origins_of(blocks), why, by_hand, time.time_ns())

    @property
    def blocks(self) -> Blocks:
        return parse_owned(self.text, self.origins)

    @property
    def stamp(self) -> str:
        return fingerprint(self.text)


class RevisionStore:
    """One compressed file for each revision. Callers hold the store's lock."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder and folder / f"articles-{FORMAT_VERSION}"

    def of(self, path: str) -> list[StoredRevision]:
        """The oldest first."""
        return list(filter(None, map(_read, self._files(path))))

    def latest(self) -> Iterator[StoredRevision]:
        """Of each article that has or had one, the last revision with text."""
        for folder in self._folders():
            yield from [one for one in map(_read, _listed(folder)) if one and one.text][-1:]

    def ends_with(self, path: str, stamp: str) -> bool:
        return any(stamp in file.name for file in self._files(path)[-1:])

    def recurs(self, path: str, stamp: str) -> bool:
        """Whether an article has gone back to a text that it had before."""
        return sum(stamp in file.name for file in self._files(path)) > 1

    def add(self, new: StoredRevision, same_work: bool = False) -> None:
        """`same_work` says that the last revision is an earlier step of what made this one."""
        if self.folder is None:
            return
        files = self._files(new.path)
        name = f"{new.time_ns}-{new.stamp}.{'save' if new.by_hand else 'edit'}"
        try:
            data = zlib.compress(msgspec.msgpack.encode(new), 1)
            file = self.folder / key_of(new.path) / name
            replace_file(file, data, sync=False, private=True)
            if files and (same_work or new.by_hand) and _is_passing(_read(files[-1]), new):
                files.pop().unlink()
            _bound([one for one in files if one.suffix == file.suffix])
        except OSError as error:
            structlog.get_logger().warning("revision not kept", path=new.path, why=error.strerror)

    def move(self, old: str, new: str) -> None:
        for file in self._files(old):
            os.renames(file, file.parent.with_name(key_of(new)) / file.name)

    def erase(self, unwanted: Callable[[StoredRevision], bool]) -> None:
        for folder in self._folders():
            for file in list(folder.iterdir()):
                if (one := _read(file)) is None or unwanted(one):
                    file.unlink()

    def drop_old(self, present: Collection[str]) -> None:
        """Let go of the articles that were deleted long ago."""
        keys, oldest = set(map(key_of, present)), time.time() - DELETED_DAYS * 86400
        for folder in self._folders():
            if folder.name not in keys and folder.stat().st_mtime < oldest:
                shutil.rmtree(folder, ignore_errors=True)

    def _folders(self) -> list[Path]:
        return _listed(self.folder) if self.folder else []

    def _files(self, path: str) -> list[Path]:
        return _listed(self.folder / key_of(path)) if self.folder else []


def _listed(folder: Path) -> list[Path]:
    with suppress(OSError):
        return [folder / name for name in sorted(os.listdir(folder)) if name[0] != "."]
    return []


def _read(file: Path) -> StoredRevision | None:
    with suppress(OSError, zlib.error, msgspec.MsgspecError):
        return msgspec.msgpack.decode(zlib.decompress(file.read_bytes()), type=StoredRevision)
    return None


def _is_passing(last: StoredRevision | None, new: StoredRevision) -> bool:
    if last is None or (last.by_hand, last.why) != (new.by_hand, new.why):
        return False
    seconds = (new.time_ns - last.time_ns) / 1e9
    if new.by_hand:
        return seconds < _TYPING_SECONDS and len(new.text) >= len(last.text)
    return seconds < _STEP_SECONDS and bool(new.text)


def _bound(earlier: list[Path]) -> None:
    room = MOST_BYTES
    for count, file in enumerate(reversed(earlier), 2):
        if count > MOST_REVISIONS or room < 0:
            file.unlink()
        else:
            room -= file.stat().st_size
