"""Telling a damaged store, which a rebuild heals, from a disk that refuses, which it does not."""

import errno
import os
import shutil
import time
import zlib
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from rawiki.errors import Unavailable

Store = Literal["catalog", "postings"]
Stamp = tuple[int, int, int]

# More rebuilds than this mean that rebuilding is not the cure.
_MOST_REBUILDS = 3
_REBUILD_WINDOW_SECONDS = 300
_LEAST_FREE_BYTES = 1 << 20
_READ_BYTES = 1 << 20
_DISK_ERRORS = (
    errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EACCES, errno.EPERM,
    errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EAGAIN,
)  # fmt: skip


class ProjectionBroken(Unavailable):
    """A store keeps failing although it was rebuilt."""


class Damaged(Exception):
    def __init__(self, store: Store, reason: str) -> None:
        super().__init__(store, reason)
        self.store = store
        self.reason = reason

    @property
    def unexplained(self) -> bool:
        """A tantivy thread that meets a full disk dies without saying why, as it does at damage."""
        return "error occurred in a thread" in self.reason


class RebuildBudget:
    """Lets one store be rebuilt a few times, and then not for a while."""

    def __init__(self) -> None:
        self._times: deque[float] = deque(maxlen=_MOST_REBUILDS)

    def spend(self, damage: Damaged) -> None:
        now = time.monotonic()
        if len(self._times) == _MOST_REBUILDS and now - self._times[0] < _REBUILD_WINDOW_SECONDS:
            raise ProjectionBroken(
                f"The search index keeps failing ({damage.store}: {damage.reason}). "
                "It is rebuilt in a few minutes. Check the disk, or run `rawiki learn --full`."
            )
        self._times.append(now)


@contextmanager
def blaming(store: Store, *failures: type[Exception]) -> Iterator[None]:
    """Turn a store's own `failures` into `OSError` or `Damaged`."""
    try:
        yield
    except BaseException as error:
        # A panic in Rust arrives as a class that cannot be imported.
        if not isinstance(error, failures) and type(error).__name__ != "PanicException":
            raise
        # Neither library passes on the error number.
        for number in _DISK_ERRORS:
            if os.strerror(number) in str(error):
                raise OSError(number, os.strerror(number)) from error
        raise Damaged(store, str(error).partition("\n")[0]) from error


def is_disk_full(file: Path) -> bool:
    return shutil.disk_usage(next(filter(Path.exists, file.parents))).free < _LEAST_FREE_BYTES


def stamp(file: Path | str) -> Stamp | None:
    """Changes when someone else writes, replaces or deletes the file."""
    try:
        found = os.stat(file)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return found.st_ino, found.st_size, found.st_mtime_ns


def checksum(file: Path, size: int) -> int:
    """The CRC-32 of a file's first `size` bytes."""
    crc = 0
    with file.open("rb") as stream:
        while size > 0 and (block := stream.read(min(size, _READ_BYTES))):
            crc = zlib.crc32(block, crc)
            size -= len(block)
    return crc
