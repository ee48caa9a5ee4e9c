"""Keeping the catalog and the postings in step, through crashes and damage.

The catalog leads. Each version of a file is in the postings under one term, so a comparison of the
two lists of versions finds what a crash left half done, and a lost index is only its largest case.
"""

import errno
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import structlog

from rawikid.memory import release_freed
from rawikid.projection.catalog import Catalog
from rawikid.projection.damage import Damaged, ProjectionBroken, RebuildBudget, is_disk_full
from rawikid.projection.idle import IdleTimer
from rawikid.projection.keywords.lookup import PostingsLookup
from rawikid.projection.keywords.postings import Batch, Postings, prepare
from rawikid.projection.keywords.substrings import SubstringLookup
from rawikid.projection.reading import ReadBatch, in_parts
from rawikid.projection.records import FileRecord, Totals
from rawikid.projection.view import View, tally

T = TypeVar("T")

# A query waits for a repair of this many chunks. A larger one runs beside the substring scan.
_QUICK_REPAIR = 300
_REPAIR_STEP = 10_000
_REPAIR_RETRY_SECONDS = 10
# The catalog is rewritten when it has dropped as many chunks as it holds, and this many more.
_TOLERATED_WASTE = 50
# Compaction posts all chunks anew once this share of the postings is of deleted ones.
_DELETED_SHARE = 0.05
_WRITER_IDLE_SECONDS = 10
READER_IDLE_SECONDS = 60

log = structlog.get_logger()


class Stores:
    """Calls that raise `Damaged` are made through `healing`."""

    def __init__(self, folder: Path) -> None:
        self.catalog = Catalog(folder / "catalog.duckdb")
        self.needs_scan = False
        self.refilling = False
        self.behind = False
        self.totals = Totals()
        # Counts the times that the catalog was emptied, which voids what was read against it.
        self.epoch = 0
        self._postings = Postings(folder / "postings")
        self._files: Mapping[str, FileRecord] | None = None
        self._view: View | None = None
        # The view before a write that failed. On a full disk the stores may not open again.
        self.last_view: View | None = None
        self._lock = threading.RLock()
        self._budgets = {"catalog": RebuildBudget(), "postings": RebuildBudget()}
        self._heals = 0
        self._waste = 0
        self._next_repair = 0.0
        self._closed = False
        self._writing = IdleTimer(_WRITER_IDLE_SECONDS, self._rest_writers)
        self._reading = IdleTimer(READER_IDLE_SECONDS, self._rest_readers)

    def healing(self, action: Callable[[], T]) -> T:
        retried = False
        while True:
            heals = self._heals
            try:
                return action()
            except Damaged as damage:
                # The disk may have been full a moment ago, so a new writer gets one try.
                if damage.unexplained and not retried and not is_disk_full(self.catalog.file):
                    retried = True
                    continue
                with self._lock:
                    if heals == self._heals:
                        self._heal(damage)

    def files(self) -> Mapping[str, FileRecord]:
        if (files := self._files) is not None:
            return files
        with self._lock:
            return self._load() if self._files is None else self._files

    def check(self) -> None:
        if self._files is not None:
            self.catalog.check()
            self._postings.check()

    def view(self) -> View:
        self.check()
        self._reading.touch()
        if self.behind:
            self._repair_in_background()
        self._remap()
        if view := self._view:
            return view
        with self._lock:
            files = self.files()
            return self._view or self._publish(files)

    def use_catalog(self) -> Catalog:
        self.files()
        self._writing.touch()
        return self.catalog

    def commit(self, reading: ReadBatch, epoch: int) -> bool:
        """False, with nothing written, if the catalog was emptied since `epoch`."""
        batch = prepare(reading.parts)
        with self._lock:
            files = dict(self.view().files)
            if epoch != self.epoch:
                return False
            self._repair()
            old = {path: files.pop(path, None) for path in reading.records}
            files |= {sys.intern(path): new for path, new in reading.records.items() if new}
            stale = [
                record
                for path, record in old.items()
                if record and record.version and record.version != _version(files.get(path))
            ]
            try:
                self._write(reading, batch, [record.version for record in stale])
                self.totals = tally(tally(self.totals, old, -1), reading.records)
                self._publish(files)
            except BaseException:
                # Either store may have taken the batch. Loading again brings them in step.
                self.last_view = self.last_view or self._view
                self._files = self._view = None
                raise
            self.last_view = None
            self.refilling = self.needs_scan
            self._waste += sum(record.chunks for record in stale)
            if self._waste > self.totals.chunks + self.totals.articles + _TOLERATED_WASTE:
                self._waste = 0
                self.catalog.rewrite()
            return True

    def compact(self, *, thoroughly: bool = False) -> None:
        """`thoroughly`, the postings are made anew however few of them are of deleted chunks."""
        with self._lock:
            self.view()
            self._repair()
            self._waste = 0
            self.catalog.rewrite()
            lookup = PostingsLookup(self._postings.searcher())
            if thoroughly or lookup.size < (1 - _DELETED_SHARE) * lookup.size_with_deleted:
                self._postings.rest()  # a merge that is under way would write deleted chunks again
                # The view keeps the old files mapped, and answers from them meanwhile.
                self._postings.erase()
                try:
                    self._catch_up()
                except BaseException:
                    self._files = self._view = None
                    raise

    def empty(self) -> None:
        with self._lock:
            self._files = self._view = self.last_view = None
            self.epoch += 1
            self.totals = Totals()
            self.behind = False
            self.catalog.erase()
            self._postings.erase()

    def close(self) -> None:
        self._closed = True
        self._writing.cancel()
        self._reading.cancel()
        with self._lock:
            self._files = self._view = None
            self._postings.close()
            self.catalog.close()

    def _heal(self, damage: Damaged) -> None:
        if is_disk_full(self.catalog.file):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        self._budgets[damage.store].spend(damage)
        self._heals += 1
        log.warning("rebuilding", store=damage.store, reason=damage.reason)
        if damage.store == "catalog":
            self.empty()
            self.needs_scan = self.refilling = True
        else:
            self._files = self._view = None
            self._postings.erase()

    def _load(self) -> dict[str, FileRecord]:
        if self._closed:
            raise ProjectionBroken("The base's search index is closed.")
        if self._postings.exists() and not self.catalog.file.exists():
            raise Damaged("catalog", "its file is missing")
        self._postings.close()
        files = self.catalog.load()
        self.totals = tally(Totals(), files)
        self._reading.touch()
        stale, missing = self._differences(files)
        self._files = files
        self.behind = bool(stale or missing)
        if self.behind:
            size = sum(_rows(record) for record in files.values())
            self._view = View(files, self.totals, SubstringLookup(self.catalog, size))
            if sum(missing.values()) <= _QUICK_REPAIR:
                # On a full disk the scan answers, and a later call tries again.
                with suppress(OSError):
                    self._repair()
            else:
                self._next_repair = 0
                self._repair_in_background()
        return files

    def _publish(self, files: Mapping[str, FileRecord]) -> View:
        self._view = View(files, self.totals, PostingsLookup(self._postings.searcher()))
        self._files = files
        return self._view

    def _remap(self) -> None:
        """No query waits for a commit to do this."""
        view = self._view
        is_due = view and isinstance(view.lookup, PostingsLookup) and view.lookup.has_read_much
        if view and is_due and self._lock.acquire(blocking=False):
            try:
                if view is self._view:
                    self._postings.unmap()
                    self._view = view.through(PostingsLookup(self._postings.searcher()))
            finally:
                self._lock.release()

    def _write(self, reading: ReadBatch, batch: Batch, stale: list[int]) -> None:
        self._writing.touch()
        with ThreadPoolExecutor(1) as beside:
            cataloged = beside.submit(self.catalog.write, reading.records, stale, reading.parts)
            if stale or reading.parts:
                self._postings.write(stale, batch)
            cataloged.result()

    def _differences(self, files: Mapping[str, FileRecord]) -> tuple[list[int], dict[int, int]]:
        """The versions to drop from the postings, and those to add, with their numbers of rows."""
        posted = PostingsLookup(self._postings.searcher()).versions()
        wanted = {record.version: _rows(record) for record in files.values() if record.version}
        stale = [version for version, rows in posted.items() if wanted.get(version) != rows]
        return stale, {v: rows for v, rows in wanted.items() if posted.get(v) != rows}

    def _repair(self) -> None:
        with self._lock:
            if self._files is not None and self.behind:
                self._catch_up()

    def _catch_up(self) -> None:
        files = self.files()
        stale, missing = self._differences(files)
        self._writing.touch()
        self._postings.write(stale, Batch())
        for step in _steps(missing):
            if self._closed:
                raise ProjectionBroken("The base's search index is closed.")
            rows = self.catalog.rows(step)
            if len(rows) != sum(missing[version] for version in step):
                raise Damaged("catalog", "it lacks chunks")
            self._postings.write([], prepare(in_parts(rows)))
        self._publish(files)
        self.behind = False

    def _repair_in_background(self) -> None:
        def repair() -> None:
            try:
                self.healing(self._repair)
            except (OSError, ProjectionBroken) as error:
                log.warning("postings not rebuilt", reason=str(error))
            self._next_repair = time.monotonic() + _REPAIR_RETRY_SECONDS

        if time.monotonic() >= self._next_repair:
            self._next_repair = float("inf")
            threading.Thread(target=repair, name="repair", daemon=True).start()

    def _rest_writers(self) -> None:
        with self._lock:
            # What spoils a merge shows at the next write, where it is healed.
            with suppress(OSError, Damaged):
                self._postings.rest()
            self.catalog.close()

    def _rest_readers(self) -> None:
        with self._lock:
            self._rest_writers()
            self._postings.close()
            if not self.behind:
                self._view = None
        release_freed()


def _version(record: FileRecord | None) -> int:
    return record.version if record else 0


def _rows(record: FileRecord) -> int:
    """A file without text has no chunk, and one row for its name."""
    return max(1, record.chunks) if record.version else 0


def _steps(rows: dict[int, int]) -> Iterator[list[int]]:
    step: list[int] = []
    size = 0
    for version, count in rows.items():
        step.append(version)
        if (size := size + count) >= _REPAIR_STEP:
            yield step
            step, size = [], 0
    if step:
        yield step
