"""What a handler is given: who calls, and the daemon's parts."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property

import msgspec

from rawiki.errors import Unavailable
from rawiki.protocol.daemon import Problem
from rawikid.bases.reach import Reach
from rawikid.bases.records import Base
from rawikid.jobs import requested
from rawikid.jobs.leases import Leases
from rawikid.jobs.nightly import Nightly
from rawikid.jobs.open_base import OpenBase
from rawikid.jobs.open_bases import OpenBases
from rawikid.jobs.requested import Await, await_work
from rawikid.jobs.runners.planning import plan_unless_compiling, write_index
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

    @contextmanager
    def changing(self, base: OpenBase) -> Iterator[list[str]]:
        """For a request that writes articles: it ends when the index and search show them.

        The list then has their paths.
        """
        requested.look(base, until := self.until(base))
        plan_unless_compiling(base)
        require_unheld(base)
        revision, written = base.wiki.changed_since(sys.maxsize)
        yield written
        write_index(base, now=True)
        written += base.wiki.changed_since(revision)[1]
        requested.learn_paths(base, written, until)


def require_unheld(base: OpenBase) -> None:
    if base.held:
        raise Unavailable(f"{base.held.message} {base.held.remedy}")
