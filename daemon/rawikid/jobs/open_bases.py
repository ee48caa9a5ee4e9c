"""The open bases, kept in line with the registry."""

import shutil
import threading
from typing import get_args

from rawiki.errors import NotFound
from rawikid.bases.records import Base
from rawikid.bases.registry import Registry
from rawikid.bases.setup import layout_of
from rawikid.jobs.open_base import OpenBase
from rawikid.jobs.queue.job import Kind
from rawikid.jobs.services import Services
from rawikid.settings import Settings
from rawikid.sources.watch import Watched, Watcher

# How long a base that is being removed gets to end the turn that it is in.
_LAST_TURN_SECONDS = 10


class OpenBases:
    def __init__(self, registry: Registry, services: Services) -> None:
        self.registry = registry
        self.services = services
        self._open: dict[str, OpenBase] = {}
        self._watcher = Watcher(lambda: services.settings.watch)
        self._lock = threading.RLock()

    def all(self) -> list[OpenBase]:
        return list(self._open.values())

    def get(self, base_id: str) -> OpenBase | None:
        return self._open.get(base_id)

    def of(self, record: Base) -> OpenBase:
        if record.id not in self._open:
            self.sync()  # another request may be about to open it
        if base := self.get(record.id):
            return base
        raise NotFound(f"The base {record.name!r} has just been removed.")

    def sync(self) -> None:
        """Call this after each change to the registry."""
        with self._lock:
            records = self.registry.bases
            for record in records:
                self._follow(record, records)
            listed = {record.id for record in records}
            for base_id in (self._open.keys() | self.services.queue.bases()) - listed:
                self._drop(base_id)
        self.services.queue.stir()

    def apply(self, settings: Settings) -> None:
        """Take new settings, and try again what may have failed for the old ones."""
        with self._lock:
            self.services.apply(settings)
            queue = self.services.queue
            for base in self.all():
                base.apply_settings()
                for kind in get_args(Kind):
                    failed = [job for job in queue.jobs(kind, base.id) if job.code]
                    queue.amend(failed, due=0)
                base.schedule("scan")
                base.schedule("embed")

    def close(self) -> None:
        self._watcher.close()
        for base in self.all():
            base.close()

    def _follow(self, record: Base, records: tuple[Base, ...]) -> None:
        layout = layout_of(record, records, self.services.paths)
        base = self.get(record.id)
        if base is None:
            base = self._open[record.id] = OpenBase(record, layout, self.services)
            self._watch(base)
            base.schedule("embed")
        elif (base.record, base.layout) == (record, layout):
            return
        base.record, base.layout = record, layout
        base.schedule("scan")
        base.emit("bases")

    def _watch(self, base: OpenBase) -> None:
        services = self.services
        self._watcher.bases[base.id] = Watched(
            lambda: base.layout,
            lambda scopes: base.schedule("scan", scopes, services.settings.watch.settle_seconds),
            lambda problem: base.report("watch", problem),
        )

    def _drop(self, base_id: str) -> None:
        queue = self.services.queue
        if base := self._open.pop(base_id, None):
            del self._watcher.bases[base_id]
            base.closed = True
            queue.wait_for(lambda: not queue.is_running(base_id), _LAST_TURN_SECONDS)
            base.close()
            shutil.rmtree(base.index, ignore_errors=True)
            shutil.rmtree(base.past, ignore_errors=True)
            base.emit("bases")
        for kind in get_args(Kind):
            queue.finish(queue.jobs(kind, base_id))
        self.services.store.drop_marks(base_id)
