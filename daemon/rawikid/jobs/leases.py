"""Sources that an outside assistant has taken to compile."""

import math
import secrets
import threading
import time
from contextlib import suppress
from typing import Any

import msgspec

from rawiki.errors import NotFound, Unavailable
from rawiki.protocol.compile import Assignment, ToolResult
from rawikid.jobs.open_base import OpenBase
from rawikid.jobs.queue.job import Job
from rawikid.jobs.runners.compiling import change_of, record_failure, record_success
from rawikid.jobs.runners.planning import plan, write_index
from rawikid.sources.document import SourceError
from rawikid.wiki.editor.compilation import Compilation
from rawikid.wiki.errors import PutOff
from rawikid.wiki.tools.toolbox import Toolbox

# The code of a job that `compile` found waiting for an assistant.
_WAITS = "external"


class _Lease(msgspec.Struct):
    owner: str
    base: OpenBase
    job: Job
    compilation: Compilation
    toolbox: Toolbox
    used: float

    @property
    def over(self) -> bool:
        patience = self.base.services.settings.wiki.lease_seconds
        return self.base.closed or time.time() - self.used > patience


class Leases:
    """A taken source stays in the queue, so one that is abandoned needs no putting back.

    The lock guards the dictionary alone. A base's leases begin and end in its turn to compile.
    """

    def __init__(self) -> None:
        self._leases: dict[str, _Lease] = {}
        self._lock = threading.Lock()

    def take(self, owner: str, bases: list[OpenBase]) -> Assignment:
        self.expire()
        free = [(base, job) for base in bases for job in self._free_jobs(base)]
        for number, (base, job) in enumerate(free, 1):
            with base.compile_lock:
                if job.path in self._taken(base) or not (lease := self._begin(owner, base, job)):
                    continue
                with self._lock:
                    self._leases[key := secrets.token_hex(8)] = lease
            kind, opening = lease.compilation.change.kind, lease.toolbox.opening()
            return Assignment(key, base.name, job.path, kind, opening, len(free) - number)
        return Assignment(None)

    def use(self, owner: str, key: str, tool: str, arguments: dict[str, Any]) -> ToolResult:
        self.expire()
        base = self._held(owner, key).base
        with base.compile_lock:
            lease = self._held(owner, key)  # the call before this one may have ended it
            if base.held:
                raise Unavailable(f"{base.held.message} {base.held.remedy}")
            lease.used = math.inf  # however long a call takes, its assistant is there
            try:
                result = lease.toolbox.call(tool, arguments)
            except PutOff as error:
                self._end(key)
                record_failure(base, self._job_now(lease), error)
                return ToolResult(f"The source stays pending: {error.reason}", True, True)
            finally:
                lease.used = time.time()
            if compiled := lease.toolbox.compiled:
                self._end(key)
                record_success(base, self._job_now(lease), compiled)
                write_index(base, now=True)
            return result

    def expire(self) -> None:
        with self._lock:
            ended = [self._leases.pop(key) for key, one in list(self._leases.items()) if one.over]
        for lease in ended:
            if not lease.base.closed:
                with suppress(OSError):
                    lease.compilation.abandon("The assistant did not finish it.")

    def _held(self, owner: str, key: str) -> _Lease:
        with self._lock:
            lease = self._leases.get(key)
        if lease is None or lease.owner != owner:
            raise NotFound("That lease has ended. Take the next pending source.")
        return lease

    def _end(self, key: str) -> None:
        with self._lock:
            self._leases.pop(key, None)

    def _taken(self, base: OpenBase) -> set[str]:
        with self._lock:
            return {lease.job.path for lease in self._leases.values() if lease.base is base}

    def _free_jobs(self, base: OpenBase) -> list[Job]:
        plan(base, to_compile=True)
        if base.held:
            return []
        taken, now = self._taken(base), time.time()
        return [
            job
            for job in base.services.queue.jobs("compile", base.id)
            if (job.compiler or base.record.compiler) == "external" and job.path not in taken
            if job.code in ("", _WAITS) or (not job.parked and job.due <= now)
        ]

    @staticmethod
    def _begin(owner: str, base: OpenBase, job: Job) -> _Lease | None:
        if (change := change_of(base, job)) is None:
            return None
        try:
            compilation = base.wiki.begin(change, "external", False, lambda: False)
        except (PutOff, SourceError) as error:
            record_failure(base, job, error)
            return None
        if done := compilation.already_done():
            record_success(base, job, done)
            return None
        return _Lease(owner, base, job, compilation, Toolbox(compilation, base.search), time.time())

    @staticmethod
    def _job_now(lease: _Lease) -> Job:
        """The leased job as it stands in the queue, where a request may have touched it."""
        job = lease.base.services.queue.get("compile", lease.base.id, lease.job.path)
        return job if job and job.version == lease.job.version else lease.job
