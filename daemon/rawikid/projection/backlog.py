"""Which chunks still wait for vectors, and which vectors no chunk needs any more."""

import shutil
import threading
import time
from collections import deque
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Protocol

import msgspec
import numpy as np

from rawikid.models.values import Embedder, Floats, Windows
from rawikid.projection.chunking import digest
from rawikid.projection.records import FileRecord
from rawikid.projection.vectors.files import VectorStore, among
from rawikid.projection.vectors.segments import Digests
from rawikid.projection.view import listed_digests, sorted_digests

# Apart from the catalog's, since vectors take hours to compute and the rest seconds.
VECTORS_VERSION = 1
# A removed file may be a renamed one, whose new name is learned in a later batch.
_RENAME_SECONDS = 300
# Without an embedder nothing is ever pruned, so the list of what could be is bounded.
_RETIRED_BATCHES = 5000

Files = Mapping[str, FileRecord]


class VectorSource(Protocol):
    """The part of the models that the projection uses."""

    def embed_query(self, text: str, wait: float) -> Floats: ...

    def embedder(self, wait: float | None = None) -> Embedder: ...

    def embed_passages(self, texts: list[str], *, urgent: bool = False) -> list[Windows]: ...


class _Queue(msgspec.Struct, frozen=True):
    """The waiting digests, the newest last, as of these files and this state of the store."""

    files: Files
    store: VectorStore
    losses: int
    digests: Digests


class Backlog:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._store: VectorStore | None = None
        self._queue: _Queue | None = None
        self._retired: deque[tuple[float, Digests]] = deque(maxlen=_RETIRED_BATCHES)
        self._dead: Digests = np.empty(0, np.int64)
        self._writing = threading.Lock()
        self._opening = threading.Lock()

    def store(self, key: str) -> VectorStore:
        folder = self._folder_of(key)
        with self._opening:
            if self._store is None or self._store.folder != folder:
                self._store = VectorStore(folder)
            return self._store

    def waiting(self, files: Files, key: str) -> Digests:
        store, queue = self.store(key), self._queue
        store.check()
        if queue and queue.files is files and (queue.store, queue.losses) == (store, store.losses):
            return queue.digests
        with self._writing:
            wanted = sorted_digests(files.values())
            missing = wanted[~store.holds(wanted)]
            listed = listed_digests(files.values())
            listed = listed[among(listed, missing)]
            digests = listed[np.sort(np.unique(listed, return_index=True)[1])]
            self._queue = _Queue(files, store, store.losses, digests)
        return digests

    def add(self, embedder: Embedder, embedded: Mapping[int, Windows]) -> None:
        store = self.store(embedder.key)
        with self._writing:
            store.add(embedded, centre(embedder))
            if (queue := self._queue) and queue.store is store:
                left = queue.digests[~among(queue.digests, np.sort(list(embedded)))]
                self._queue = msgspec.structs.replace(queue, digests=left)

    def retire(self, edited: Iterable[FileRecord], removed: Iterable[FileRecord]) -> None:
        """Only vectors of versions that were seen to go are pruned before the next compaction."""
        for records, delay in ((edited, 0), (removed, _RENAME_SECONDS)):
            if (digests := listed_digests(records)).size:
                self._retired.append((time.monotonic() + delay, digests))

    def prune(self, key: str, live: Digests) -> None:
        store, now = self.store(key), time.monotonic()
        with self._writing:
            retired = [self._retired.popleft() for _ in range(len(self._retired))]
            self._retired.extend(each for each in retired if each[0] > now)
            if due := [digests for at, digests in retired if at <= now]:
                dead = np.unique(np.concatenate([self._dead, *due]))
                dead = dead[~among(dead, live) & ~among(dead, self._spared())]
                store.prune(dead)
                self._dead = dead[store.holds(dead)]
                self._queue = None

    def compact(self, live: Digests) -> None:
        """Drop all vectors that no chunk needs, and those of other embedders."""
        if (store := self._store) is None:
            return
        with self._writing:
            stored = np.unique(store.digests())
            store.prune(
                stored[~among(stored, live) & ~among(stored, self._spared())], thoroughly=True
            )
            self._queue = None
            for folder in self._folder.glob("*"):
                if folder != store.folder and folder.is_dir():
                    shutil.rmtree(folder)

    def erase(self, live: Digests) -> None:
        """Drop each vector that no chunk needs, of any embedder, and spare none for a rename."""
        with self._writing, self._opening:
            self._retired.clear()
            self._queue = None
            for folder in filter(Path.is_dir, self._folder.glob("*")):
                is_open = self._store and self._store.folder == folder
                store = self._store if self._store and is_open else VectorStore(folder)
                stored = np.unique(store.digests())
                store.prune(stored[~among(stored, live)], thoroughly=True)
                for leftover in set(folder.iterdir()) - {one.file for one in store.segments()}:
                    leftover.unlink()

    def rest(self) -> None:
        if self._store:
            self._store.rest()

    def _folder_of(self, key: str) -> Path:
        return self._folder / f"{digest(f'{VECTORS_VERSION} {key}'):016x}"

    def _spared(self) -> Digests:
        now = time.monotonic()
        recent = [digests for at, digests in list(self._retired) if at > now]
        return np.sort(np.concatenate([np.empty(0, np.int64), *recent]))


def centre(embedder: Embedder) -> Floats:
    return np.array(embedder.centre, np.float32)
