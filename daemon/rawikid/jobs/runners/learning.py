"""Learn and embed jobs: bring the projection in line with the files."""

import time

import psutil
import structlog

from rawikid.bases.layout import RAW
from rawikid.jobs.open_base import OpenBase
from rawikid.jobs.queue.job import Failure, Job
from rawikid.jobs.services import timestamp
from rawikid.models.values import ModelUnavailable
from rawikid.sources.document import PASSING_CODES, FileStat

log = structlog.get_logger()

# Past this many files, a batch is one event.
_NAMED_IN_EVENTS = 50
# About a second of work, after which another base gets its turn.
_EMBED_CHUNKS = 32
# More chunks than this are bulk work, which waits for mains power.
_BULK_CHUNKS = 200
_BATTERY_SECONDS = 60
_LOADING_SECONDS = 0.5


def learn_turn(base: OpenBase, jobs: list[Job]) -> None:
    services, queue = base.services, base.services.queue
    base.advance("learn", 0, _left(base), jobs[0].path if jobs[0].kind == "parse" else "")
    files, removed, changing = _sort_out(base, jobs)
    learned = base.projection.learn(files, removed) if files or removed else []
    if any(one and one.purge for one in map(base.wiki.rulings.excluding, removed)):
        base.projection.erase()

    errors = {item.path: item.error for item in learned if item.error}
    changed = [item for item in learned if item.outcome in ("added", "updated", "removed")]
    for tally in list(base.learn_tallies.values()):
        for item in changed:
            if item.path.startswith(RAW) and tally.get(item.path) != "added":
                tally[item.path] = item.outcome
    if changed:
        base.set_mark("last learn", timestamp())
        base.schedule("embed")
        log.info("learned", kb=base.name, files=len(changed))
    if len(changed) > _NAMED_IN_EVENTS:
        base.emit("learned", message=f"{len(changed)} files")
    else:
        for item in changed:
            base.emit("learned", item.path, item.outcome)
    if any(bool(job.code) != (job.path in errors) for job in jobs):
        base.plan_stale = True  # the wiki leaves a source alone while it cannot be read
        base.schedule("plan")

    failed = [(job, _failure(e.code, e.message)) for job in jobs if (e := errors.get(job.path))]
    for job, failure in failed[:_NAMED_IN_EVENTS]:
        if job.code != failure.code:
            base.emit("failed", job.path, failure.message)
    base.schedule("scan", changing, services.settings.watch.settle_seconds)
    base.advance("learn", len(jobs), max(_left(base) - sum(not job.code for job in jobs), 0))
    queue.fail(failed, services.settings.jobs)
    queue.finish(jobs)


def _left(base: OpenBase) -> int:
    queue = base.services.queue
    return queue.count_fresh("learn", base.id) + queue.count_fresh("parse", base.id)


def _sort_out(base: OpenBase, jobs: list[Job]) -> tuple[list[FileStat], list[str], list[str]]:
    """The files to read, those that are gone, and those that a scan has to look at again."""
    files, removed, changing = [], [], []
    inventory, records = base.inventory, base.projection.files()
    for job in jobs:
        stat = inventory.files.get(job.path)
        if inventory.out_of_sight(job.path):
            continue
        if not inventory.complete and stat is None:
            changing.append(job.path)  # left by an earlier run
        elif stat is None:
            removed += [job.path] if job.path in records else []
        elif job.urgent or _is_settled(base, stat, job):
            files.append(stat)
        else:
            changing.append(job.path)
    return files, removed, changing


def _is_settled(base: OpenBase, stat: FileStat, job: Job) -> bool:
    if job.due < job.since:  # it had been left alone for long enough when the scan came
        return True
    try:
        now = base.layout.absolute(stat.path).stat()
    except OSError:
        return False
    return (now.st_size, now.st_mtime_ns) == (stat.size, stat.mtime_ns)


def _failure(code: str, message: str) -> Failure:
    if code.startswith("parser_"):  # the machine may only have been busy
        return Failure(code, message, own=True)
    return Failure(code, message, final=code == "dependency_missing" or code not in PASSING_CODES)


def embed_turn(base: OpenBase, jobs: list[Job]) -> None:
    services, queue = base.services, base.services.queue
    settings = services.settings
    if not settings.embedder.model or not base.projection.waiting(base.embedder_key):
        base.advance("embed", 0, 0)
        queue.finish(jobs)
        return
    try:
        if (key := services.models.embedder(_LOADING_SECONDS).key) != base.embedder_key:
            base.set_mark(f"key of {settings.embedder.model}", key)
        base.embedder_key = key
        waiting = base.projection.waiting(base.embedder_key)
        if waiting > _BULK_CHUNKS and not settings.embedder.on_battery and on_battery():
            message = "Vectors wait for mains power (the setting embedder.on_battery)."
            failure = Failure("on_battery", message, retry_after=_BATTERY_SECONDS)
        else:
            base.advance("embed", 0, waiting)
            left = base.projection.embed(services.models, _EMBED_CHUNKS) if waiting else 0
            base.advance("embed", max(waiting - left, 0), left)
            queue.amend(jobs, code="", message="", failures=0)
            if not left:
                queue.finish(jobs)
            return
    except ModelUnavailable as error:
        if error.loading:
            queue.amend(jobs, due=time.time() + _LOADING_SECONDS, code="", message="")
            return
        failure = Failure("no_embedder", f"Vectors wait for the embedder: {error}")
    base.advance("embed", 0, 0)
    queue.fail([(job, failure) for job in jobs], settings.jobs)


def on_battery() -> bool:
    try:
        battery = psutil.sensors_battery()
    except OSError:  # a machine without power supplies to read
        return False
    return battery is not None and battery.power_plugged is False
