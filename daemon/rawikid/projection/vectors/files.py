"""The vectors of one embedder, keyed by the digest of the embedded text."""

import threading
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import structlog
from numpy.typing import NDArray

from rawikid.models.values import Floats, Windows
from rawikid.projection.damage import Stamp, stamp
from rawikid.projection.vectors.segments import (
    Digests,
    Segment,
    as_columns,
    covered_writes,
    is_whole,
    write_segment,
)

# A merge holds its rows in memory three times over: 25 MB each, at 384 dimensions.
_LARGEST_MERGE = 32_768
# A file is written anew once this share of its rows can go.
_WASTE_SHARE = 0.2

log = structlog.get_logger()


def among(digests: Digests, ordered: Digests) -> NDArray[np.bool_]:
    """Which of `digests` are in the sorted array `ordered`."""
    if not ordered.size:
        return np.zeros(len(digests), np.bool_)
    found: NDArray[np.bool_] = ordered.take(ordered.searchsorted(digests), mode="clip") == digests
    return found


class VectorStore:
    """A few files, of which each digest is in one. A damaged file is dropped: its texts wait again.

    Readers take `segments()`. One writer at a time calls `add` and `prune`.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.losses = 0
        self._lock = threading.Lock()
        self._segments: tuple[Segment, ...] | None = None
        self._sound: dict[Path, Stamp | None] = {}

    def segments(self) -> tuple[Segment, ...]:
        with self._lock:
            if self._segments is None or self._disturbed():
                self._segments = self._load()
            return self._segments

    def check(self) -> None:
        """Counts a loss if a file was changed behind our back. It opens nothing otherwise."""
        with self._lock:
            if self._disturbed():
                self._segments = self._load()

    def holds(self, digests: Digests) -> NDArray[np.bool_]:
        return among(digests, self.digests())

    def digests(self) -> Digests:
        """Sorted, each as often as its text has windows."""
        stored = [segment.digests for segment in self.segments()]
        return np.sort(np.concatenate([np.empty(0, np.int64), *stored]))

    def add(self, embedded: Mapping[int, Windows], centre: Floats) -> None:
        segments = self.segments()
        parts = [as_columns(embedded, centre)]
        rows = len(parts[0]["digest"])
        first = last = covered_writes(segments[-1].file)[1] + 1 if segments else 0
        # Files of about equal size merge, so a row is written a logarithmic number of times.
        merged: list[Segment] = []
        for segment in reversed(segments):
            if segment.size > 2 * rows or segment.size + rows > _LARGEST_MERGE:
                break
            merged.append(segment)
            parts.append(segment.columns())
            rows += segment.size
            first = covered_writes(segment.file)[0]
        self._swap(merged, write_segment(self.folder, first, last, parts))

    def prune(self, dead: Digests, *, thoroughly: bool = False) -> None:
        """Drop the rows of the sorted digests `dead`, from files where that is worth a write."""
        for segment in self.segments():
            waste = int(segment.rows_of(dead)[1].sum())
            if waste == segment.size:
                self._swap([segment], None)
            elif waste > (0 if thoroughly else _WASTE_SHARE * segment.size):
                kept = ~among(segment.digests, dead)
                columns = {name: values[kept] for name, values in segment.columns().items()}
                first, last, _ = covered_writes(segment.file)
                self._swap([segment], write_segment(self.folder, first, last, [columns]))

    def rest(self) -> None:
        """Close the files, and forget what was read of them."""
        with self._lock:
            self._segments = None

    def _swap(self, old: list[Segment], file: Path | None) -> None:
        with self._lock:
            gone = {segment.file for segment in old}
            for each in gone:
                each.unlink(missing_ok=True)
                self._sound.pop(each, None)
            if file:
                self._sound[file] = stamp(file)
            self._segments = self._load()

    def _disturbed(self) -> bool:
        return any(stamp(file) != sound for file, sound in self._sound.items())

    def _load(self) -> tuple[Segment, ...]:
        self.losses += self._disturbed()
        whole: dict[Path, Stamp | None] = {}
        for file in self.folder.glob("*.parquet"):
            found = stamp(file)
            if found == self._sound.get(file) or is_whole(file):
                whole[file] = found
            else:
                log.warning("damaged vectors dropped", file=str(file))
                file.unlink()
        # A crash between a merge and its clean-up leaves files whose rows are in a newer one.
        covers = {file: covered_writes(file) for file in whole}
        reached = -1
        files = []
        for file in sorted(whole, key=lambda f: (covers[f][0], -covers[f][1], covers[f][2])):
            if covers[file][1] > reached:
                reached = covers[file][1]
                files.append(file)
            else:
                file.unlink()
        opened = {
            s.file: s for s in self._segments or () if whole.get(s.file) == self._sound.get(s.file)
        }
        self._sound = {file: whole[file] for file in files}
        return tuple(opened.get(file) or Segment(file) for file in files)
