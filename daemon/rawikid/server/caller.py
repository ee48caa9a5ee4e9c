"""What a handler is given: who calls, and the daemon's parts."""

from collections.abc import Callable
from functools import cached_property

import msgspec

from rawiki.errors import Unavailable
from rawiki.protocol.daemon import Problem
from rawikid.bases.reach import Reach
from rawikid.bases.records import Base
from rawikid.jobs.leases import Leases
from rawikid.jobs.nightly import Nightly
from rawikid.jobs.open_base import OpenBase
from rawikid.jobs.open_bases import OpenBases
from rawikid.jobs.requested import Await, await_work
from rawikid.jobs.workers import Workers


class Parts(msgspec.Struct):
    open_bases: OpenBases
    workers: Workers
    nightly: Nightly
    leases: Leases
    started: str
    request_bytes: int
    reload: Callable[[], None]
    stop: Callable[[], None]
    serve_owners: Callable[[], None]
    owners_changed: Callable[[], None]
    settings_problem: Problem | None = None


class Caller:
    def __init__(self, parts: Parts, owner: str) -> None:
        self.parts = parts
        self.owner = owner
        self.registry = parts.open_bases.registry
        self.services = parts.open_bases.services
        self.gone = False
        self.watching: OpenBase | None = None  # the base whose progress the caller is sent

    @cached_property
    def reach(self) -> Reach:
        return Reach(self.registry, self.owner)

    def open(self, record: Base) -> OpenBase:
        return self.parts.open_bases.of(record)

    def read(self, kb: str | None) -> OpenBase:
        return self.open(self.reach.read(kb))

    def write(self, kb: str | None) -> OpenBase:
        return self.open(self.reach.write(kb))

    def stop(self) -> bool:
        """Whether there is no point in going on."""
        return self.gone or self.services.queue.closed

    def until(self, base: OpenBase) -> Await:
        def give_up_if_gone() -> None:
            if self.gone:
                raise Unavailable("The client has gone.")

        self.watching = base
        return lambda done: await_work(base, done, give_up_if_gone)
