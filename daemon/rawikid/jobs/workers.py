"""The threads that run jobs, and the rules for when each kind may run."""

import threading
import time
from collections.abc import Callable
from typing import get_args

import structlog

from rawikid.jobs.open_base import OpenBase
from rawikid.jobs.open_bases import OpenBases
from rawikid.jobs.queue.faults import INTERNAL, problem_of
from rawikid.jobs.queue.job import Failure, Job, Kind
from rawikid.jobs.queue.queue import Lane
from rawikid.jobs.runners.compiling import compile_turn
from rawikid.jobs.runners.learning import embed_turn, learn_turn
from rawikid.jobs.runners.planning import plan_turn
from rawikid.jobs.runners.scanning import scan_turn
from rawikid.jobs.runners.subjects import subjects_turn
from rawikid.jobs.runners.upkeep import upkeep_turn
from rawikid.projection.projection import BATCH_FILES

log = structlog.get_logger()

# What runs each kind, how many jobs make a batch, and the task that it shows as.
_TURNS: dict[Kind, tuple[Callable[[OpenBase, list[Job]], None], int, str]] = {
    "scan": (scan_turn, 100_000, "scan"),
    "learn": (learn_turn, BATCH_FILES, "learn"),
    "parse": (learn_turn, 8, "learn"),
    "embed": (embed_turn, 1, "embed"),
    "plan": (plan_turn, 1, "plan"),
    "follow": (compile_turn, 200, "compile"),
    "compile": (compile_turn, 200, "compile"),
    "subjects": (subjects_turn, 1, "subjects"),
    "upkeep": (upkeep_turn, 1, "upkeep"),
}
_WIKI_LANE: Lane = ("plan", "follow", "compile", "subjects", "upkeep")
# A base has one thread of a lane at a time. The second keeps a slow parser or a slow language
# model in one base from holding up the others.
_LANES: tuple[Lane, ...] = (
    ("scan", "learn"), ("parse",), ("parse",), ("embed",), _WIKI_LANE, _WIKI_LANE,
)  # fmt: skip
# With more text files than this to learn, keyword search gets the machine to itself.
_BACKLOG_FILES = 50
# A fault of the machine is tried again this often at least, so that it clears soon after its cause.
_FAULT_RETRY_SECONDS = 30
# `wait` counts a job as due that only waits this long for its file to be left alone.
_SOON_SECONDS = 15


class Workers:
    def __init__(self, open_bases: OpenBases) -> None:
        self._open_bases = open_bases
        self._queue = open_bases.services.queue
        self._threads = [
            threading.Thread(target=self._run, args=[lane], name=lane[0], daemon=True)
            for lane in _LANES
        ]

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def join(self, seconds: float) -> bool:
        """Whether all have ended in time, after the queue was closed."""
        deadline = time.monotonic() + seconds
        for thread in self._threads:
            thread.join(max(deadline - time.monotonic(), 0))
        return not any(thread.is_alive() for thread in self._threads)

    def is_idle(self, base: OpenBase) -> bool:
        queue = self._queue
        due = queue.has_due(get_args(Kind), base.id, self.may_run, _SOON_SECONDS)
        return not due and not queue.is_running(base.id)

    def may_run(self, kind: Kind, base_id: str) -> bool:
        base = self._open_bases.get(base_id)
        if base is None:
            return True  # its jobs are dropped in the turn
        if kind == "scan":  # it writes nothing, and keeps `status` true
            return True
        if base.paused or not base.inventory.complete:
            return False
        if kind in ("learn", "parse"):
            return base.record.auto_learn
        if base.record.auto_learn and self._queue.count_fresh("learn", base_id) > _BACKLOG_FILES:
            return False
        match kind:
            case "follow":
                return not base.held and base.record.compile != "manual"
            case "compile":
                return not base.held and _compiles_now(base)
            case "subjects":
                earlier = self._queue.has_due(["plan", "follow", "compile"], base_id, self.may_run)
                by_model = base.record.compiler == "writer"
                allowed = _compiles_now(base) if by_model else base.record.compile != "manual"
                return not base.held and allowed and not earlier
            case "upkeep":
                earlier_kinds: list[Kind] = ["plan", "compile", "subjects"]
                return not self._queue.has_due(earlier_kinds, base_id, self.may_run)
            case _:
                return True

    def _run(self, lane: Lane) -> None:
        while not self._queue.closed:
            with self._queue.turn(lane, self.may_run) as turn:
                base = turn and self._take_turn(*turn)
            if base and self.is_idle(base):
                base.advance("compile", 0, 0)
                base.emit("idle")

    def _take_turn(self, kind: Kind, base_id: str) -> OpenBase | None:
        run, batch, task = _TURNS[kind]
        base, jobs = self._open_bases.get(base_id), self._queue.due(kind, base_id, batch)
        if base is None:
            self._queue.finish(self._queue.jobs(kind, base_id))
            return None
        if jobs and jobs[0].code == INTERNAL:  # singly, to find the file that caused it
            jobs = jobs[:1]
        try:
            if jobs:
                run(base, jobs)
        except Exception as error:
            if self._queue.closed or base.closed:
                return None
            self._failed(base, jobs, error)
            base.advance(task, 0, 0)
        else:
            base.report(kind, None)
        base.refill_if_emptied()
        return base

    def _failed(self, base: OpenBase, jobs: list[Job], error: Exception) -> None:
        kind, problem, settings = jobs[0].kind, problem_of(error), base.services.settings.jobs
        if problem.code == INTERNAL:
            log.error("job failed", kb=base.name, kind=kind, exc_info=error)
            failure = Failure(INTERNAL, problem.message, own=kind in ("learn", "parse"))
        else:
            wait = min(settings.back_off(jobs[0].failures), _FAULT_RETRY_SECONDS)
            failure = Failure(problem.code, problem.message, retry_after=wait)
            jobs = [job for job in self._queue.jobs(kind, base.id) if not job.parked]
        base.report(kind, problem)
        self._queue.fail([(job, failure) for job in jobs], settings)


def _compiles_now(base: OpenBase) -> bool:
    if base.record.compiler == "external":
        return False
    mode = base.record.compile
    return mode == "watch" or (mode == "nightly" and time.time() < base.compile_until)
