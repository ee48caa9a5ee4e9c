"""The durable queue: duplicates merge, requests go first, and bases take turns."""

import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice

from msgspec.structs import replace

from rawikid.jobs.queue.job import Failure, Job, Kind, after_failure, merged
from rawikid.jobs.queue.store import QueueStore
from rawikid.settings import JobSettings

# Whether a base's background jobs of a kind may run now. It is asked under the queue's lock.
Gate = Callable[[Kind, str], bool]
Lane = tuple[Kind, ...]

# Times are the wall clock's, which sleep and the user can move, so no wait is longer than this.
_LONGEST_WAIT_SECONDS = 60
# A job further off than this was queued by a clock that has since been set back.
_LONGEST_DELAY_SECONDS = 2 * 86400


def _is_due(job: Job, now: float) -> bool:
    return not job.parked and not now < job.due < now + _LONGEST_DELAY_SECONDS


def _work(job: Job) -> tuple[object, ...]:
    return job.version, job.code, job.redo, job.compiler


class Queue:
    def __init__(self, store: QueueStore, clock: Callable[[], float] = time.time) -> None:
        self._store = store
        self._clock = clock
        self._stirred = threading.Condition()
        self._jobs: defaultdict[tuple[Kind, str], dict[str, Job]] = defaultdict(dict)
        self._urgent: Counter[tuple[Kind, str]] = Counter()
        self._fresh: Counter[tuple[Kind, str]] = Counter()
        self._running: set[tuple[Lane, str]] = set()
        self._last_turn: dict[tuple[Lane, str], float] = {}
        self.closed = False
        for job in store.load():
            self._set(job)

    def put(self, jobs: Iterable[Job]) -> None:
        with self._stirred:
            now, changed = self._clock(), []
            for new in jobs:
                old = self.get(new.kind, new.base, new.path)
                if (job := merged(old, new, now)) is not old:
                    self._set(job)
                    # That someone waits for a stored job is not worth a write.
                    if not (old and job.version and _work(old) == _work(job)):
                        changed.append(job)
            self._changed(changed)
            self._stirred.notify_all()

    def get(self, kind: Kind, base: str, path: str = "") -> Job | None:
        return self._jobs.get((kind, base), {}).get(path)

    def jobs(self, kind: Kind, base: str) -> list[Job]:
        with self._stirred:
            return list(self._jobs.get((kind, base), {}).values())

    def count_fresh(self, kind: Kind, base: str) -> int:
        """How many jobs have not failed yet."""
        return self._fresh[kind, base]

    def count_urgent(self, kind: Kind, base: str) -> int:
        return self._urgent[kind, base]

    def bases(self) -> set[str]:
        with self._stirred:
            return {base for _, base in self._jobs}

    def due(self, kind: Kind, base: str, limit: int) -> list[Job]:
        """The jobs to run next: the urgent ones if there are any, and fresh ones before retries."""
        with self._stirred:
            now, jobs = self._clock(), self._jobs.get((kind, base), {}).values()
            if self._urgent[kind, base]:
                return list(islice((job for job in jobs if job.urgent), limit))
            fresh = list(islice((job for job in jobs if not job.code and _is_due(job, now)), limit))
            return fresh or list(islice((job for job in jobs if _is_due(job, now)), limit))

    def finish(self, jobs: Iterable[Job]) -> None:
        """Take jobs off the queue, but for those that were queued anew meanwhile."""
        with self._stirred:
            done = self._current(jobs)
            for job in done:
                self._count(job, -1)
                del (table := self._jobs[job.kind, job.base])[job.path]
                if not table:
                    del self._jobs[job.kind, job.base]
            self._changed(gone=done)

    def fail(self, failed: Iterable[tuple[Job, Failure]], settings: JobSettings) -> None:
        with self._stirred:
            now = self._clock()
            self._changed(
                [
                    self._set(after_failure(job, failure, settings, now))
                    for job, failure in failed
                    if self._current([job])
                ]
            )

    def amend(self, jobs: Iterable[Job], **values: object) -> None:
        with self._stirred:
            self._changed([self._set(replace(job, **values)) for job in self._current(jobs)])

    @contextmanager
    def turn(self, lane: Lane, gate: Gate) -> Iterator[tuple[Kind, str] | None]:
        """Wait for a base's turn at one of the lane's kinds. None once the queue is closed."""
        chosen = self._await_turn(lane, gate)
        if chosen is None:
            yield None
            return
        key = (lane, chosen[1])
        try:
            yield chosen
        finally:
            with self._stirred:
                self._running.discard(key)
                self._last_turn[key] = time.monotonic()
                self._stirred.notify_all()

    def has_urgent(self, kinds: Collection[Kind], base: str) -> bool:
        return any(self._urgent[kind, base] for kind in kinds)

    def is_running(self, base: str) -> bool:
        with self._stirred:
            return any(running == base for _, running in self._running)

    def has_due(self, kinds: Collection[Kind], base: str, gate: Gate, within: float = 0) -> bool:
        """Whether a job is urgent, or may run and is due: a first try `within` some seconds."""
        with self._stirred:
            now = self._clock()
            return self.has_urgent(kinds, base) or any(
                _is_due(job, now) or (not job.code and job.due <= now + within)
                for kind in kinds
                if (kind, base) in self._jobs and gate(kind, base)
                for job in self._jobs[kind, base].values()
            )

    def wait_for(self, done: Callable[[], bool], timeout: float) -> bool:
        with self._stirred:
            return self._stirred.wait_for(done, timeout)

    def stir(self) -> None:
        """Have the workers look again, since a gate may have opened."""
        with self._stirred:
            self._stirred.notify_all()

    def close(self) -> None:
        self.closed = True
        self.stir()

    def _await_turn(self, lane: Lane, gate: Gate) -> tuple[Kind, str] | None:
        with self._stirred:
            while not self.closed:
                looked = self._clock()
                if chosen := self._choose(lane, gate):
                    self._running.add((lane, chosen[1]))
                    return chosen
                self._stirred.wait(self._next_due(lane, looked) - self._clock())
            return None

    def _choose(self, lane: Lane, gate: Gate) -> tuple[Kind, str] | None:
        ready = [
            (kind, base)
            for kind, base in self._jobs
            if kind in lane and (lane, base) not in self._running
            if self.has_due([kind], base, gate)
        ]
        return min(
            ready,
            key=lambda turn: (
                not self._urgent[turn],
                self._last_turn.get((lane, turn[1]), 0),
                lane.index(turn[0]),
            ),
            default=None,
        )

    def _next_due(self, lane: Lane, after: float) -> float:
        tables = (jobs for (kind, _), jobs in self._jobs.items() if kind in lane)
        later = [job.due for jobs in tables for job in jobs.values() if job.due > after]
        return min([*later, after + _LONGEST_WAIT_SECONDS])

    def _current(self, jobs: Iterable[Job]) -> list[Job]:
        return [job for job in jobs if self.get(job.kind, job.base, job.path) is job]

    def _set(self, job: Job) -> Job:
        if old := self.get(job.kind, job.base, job.path):
            self._count(old, -1)
        self._count(job, 1)
        self._jobs[job.kind, job.base][job.path] = job
        return job

    def _count(self, job: Job, step: int) -> None:
        self._urgent[job.kind, job.base] += step * job.urgent
        self._fresh[job.kind, job.base] += step * (not job.code)

    def _changed(self, jobs: Sequence[Job] = (), gone: Sequence[Job] = ()) -> None:
        if jobs or gone:
            self._store.save(jobs, gone)
            self._stirred.notify_all()
