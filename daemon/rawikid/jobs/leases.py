"""Sources that an outside assistant has taken to compile."""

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
from rawikid.wiki.compilers.agent import Toolbox
from rawikid.wiki.editor.compilation import Compilation
from rawikid.wiki.errors import PutOff

# The code of a job that `compile` found waiting for an assistant.
_WAITS = "external"


class _Lease(msgspec.Struct):
    owner: str
    base: OpenBase
    job: Job
    compilation: Compilation
    toolbox: Toolbox
    used: float


class Leases:
    """A taken source stays in the queue, so one that is abandoned needs no putting back."""

    def __init__(self) -> None:
        self._leases: dict[str, _Lease] = {}
        self._lock = threading.RLock()

    def take(self, owner: str, bases: list[OpenBase]) -> Assignment:
        with self._lock:
            self.expire()
            free = [(base, job) for base in bases for job in self._free_jobs(base)]
            for number, (base, job) in enumerate(free, 1):
                if (change := change_of(base, job)) is None:
                    continue
                try:
                    compilation = base.wiki.begin(change, "external", False, lambda: False)
                except (PutOff, SourceError) as error:
                    record_failure(base, job, error)
                    continue
                if done := compilation.already_done():
                    record_success(base, job, done)
                    continue
                key, toolbox = secrets.token_hex(8), Toolbox(compilation, base.search)
                self._leases[key] = _Lease(owner, base, job, compilation, toolbox, time.time())
                opening, left = toolbox.opening(), len(free) - number
                return Assignment(key, base.name, job.path, change.kind, opening, left)
            return Assignment(None)

    def use(self, owner: str, key: str, tool: str, arguments: dict[str, Any]) -> ToolResult:
        self.expire()
        lease = self._leases.get(key)
        if lease is None or lease.owner != owner:
            raise NotFound("That lease has ended. Take the next pending source.")
        base, lease.used = lease.base, time.time()
        with base.compile_lock:
            if base.held:
                raise Unavailable(f"{base.held.message} {base.held.remedy}")
            try:
                result = lease.toolbox.call(tool, arguments)
            except PutOff as error:
                self._leases.pop(key, None)
                record_failure(base, self._job_now(lease), error)
                return ToolResult(f"The source stays pending: {error.reason}", True, True)
            if compiled := lease.toolbox.compiled:
                self._leases.pop(key, None)
                record_success(base, self._job_now(lease), compiled)
                write_index(base, now=True)
            return result

    def expire(self) -> None:
        with self._lock:
            for key, lease in list(self._leases.items()):
                patience = lease.base.services.settings.wiki.lease_seconds
                if lease.base.closed:
                    del self._leases[key]
                elif time.time() - lease.used > patience:
                    del self._leases[key]
                    with suppress(OSError):
                        lease.compilation.abandon("The assistant did not finish it.")

    def _free_jobs(self, base: OpenBase) -> list[Job]:
        plan(base)
        if base.held:
            return []
        taken = {lease.job.path for lease in self._leases.values() if lease.base is base}
        now = time.time()
        return [
            job
            for job in base.services.queue.jobs("compile", base.id)
            if (job.compiler or base.record.compiler) == "external" and job.path not in taken
            if job.code in ("", _WAITS) or (not job.parked and job.due <= now)
        ]

    @staticmethod
    def _job_now(lease: _Lease) -> Job:
        """The leased job as it stands in the queue, where a request may have touched it."""
        job = lease.base.services.queue.get("compile", lease.base.id, lease.job.path)
        return job if job and job.version == lease.job.version else lease.job
