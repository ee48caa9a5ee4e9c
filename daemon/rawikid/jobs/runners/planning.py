"""Plan jobs: queue what the wiki has yet to hear of, or hold it when sources vanish."""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial

from rawiki.protocol.curation import Decided
from rawiki.protocol.daemon import Problem
from rawikid.files import as_on_disk
from rawikid.jobs.open_base import OpenBase
from rawikid.jobs.queue.job import Job, Kind
from rawikid.jobs.runners.scanning import settled_at
from rawikid.sources.extract import EXTRACTOR_VERSION
from rawikid.sources.scan import scan
from rawikid.wiki.curation.curator import Curator
from rawikid.wiki.errors import Interrupted, PutOff, Refusal
from rawikid.wiki.log.changes import Change

# Fewer than this can go at once without any share being large.
_FEWEST_VANISHED = 3
CHANGE_KINDS: tuple[Kind, ...] = ("follow", "compile")
_CONFLICT = Problem(
    "merge_conflict",
    "wiki/log.md has a merge conflict, so the wiki is held as it is.",
    "Delete the conflict's markers, and keep both sides.",
)


def plan_turn(base: OpenBase, jobs: list[Job]) -> None:
    plan(base)
    if (pattern := base.mark("purging")) and base.inventory.complete and not base.held:
        with suppress(Refusal):
            purge(base, pattern)
    if base.record.compile != "manual" and not base.held and not base.paused:
        _find_quotations_again(base)
        write_index(base)
        base.schedule("subjects", [""] * base.has_subjects)
    base.services.queue.finish(jobs)


def purge(base: OpenBase, pattern: str) -> Decided:
    """One that a kill cuts short is finished at the next start."""
    with base.compile_lock:
        base.set_mark("purging", pattern)
        try:
            return Curator(base.wiki, base.name, base.hashes).exclude(pattern, purge=True)
        finally:
            base.erase_stores()
            base.set_mark("purging", None)


def _find_quotations_again(base: OpenBase) -> None:
    if base.mark("reading") != str(EXTRACTOR_VERSION) and base.inventory.complete:
        with suppress(PutOff, Interrupted), base.compile_lock:
            base.wiki.find_quotations_again(base.hashes(), lambda: base.services.queue.closed)
            base.set_mark("reading", str(EXTRACTOR_VERSION))


def _damaged(place: str) -> Problem:
    return Problem(
        "damaged_decisions",
        f"{place} cannot be read, so the wiki is held as it is.",
        "Mend that line, or delete it and decide again.",
    )


def plan(base: OpenBase, to_compile: bool = False) -> None:
    """The daemon writes to a manual base's log only when it is asked `to_compile`."""
    if not base.inventory.complete or not base.online:
        return
    with base.compile_lock:
        base.report("conflict", _CONFLICT if base.wiki.has_conflict() else None)
        base.report("decisions", _damaged(base.wiki.damage) if base.wiki.damage else None)
        if "conflict" in base.problems or "decisions" in base.problems:
            return
        if not base.wiki.compiled_count():  # so no quotation is of an earlier reading
            base.set_mark("reading", str(EXTRACTOR_VERSION))
        base.plan_stale, began = False, time.thread_time()
        try:
            hashes = base.hashes()
            adopt = to_compile or base.record.compile != "manual"
            changes = base.wiki.changes(hashes, adopt, partial(_is_ignored, base))
        except BaseException:
            base.plan_stale = True
            raise
        if base.inventory.unreadable:
            changes = [c for c in changes if not base.inventory.out_of_sight(c.previous or c.path)]
        # An unchanged entry keeps its old object, which leaves the heap less fragmented.
        old = base.changes
        base.changes = {c.path: known if (known := old.get(c.path)) == c else c for c in changes}
        added = {(one.path, one.sha256) for one in changes if one.kind == "added"}
        base.ahead = dict(base.ahead.items() & added)
        _hold_if_vanished(base, changes)
        _queue_changes(base, hashes)
        base.plan_seconds = time.thread_time() - began


def _is_ignored(base: OpenBase, path: str) -> bool:
    """Whether a source that has left the base is still on disk, where a scan passes it over."""
    file = base.layout.absolute(path)
    if not file.is_file() or file.is_symlink() or as_on_disk(file) != file:
        return False
    found = scan(base.layout, base.services.settings.limits.nesting, [path])
    return path not in found.files and not found.unreadable


def plan_unless_compiling(base: OpenBase) -> None:
    """A compile may take hours, and plans anew between two sources."""
    if base.compile_lock.acquire(blocking=False):
        try:
            plan(base)
        finally:
            base.compile_lock.release()


def _queue_changes(base: OpenBase, hashes: Mapping[str, str]) -> None:
    queue, now = base.services.queue, time.time()
    queued = {job.path: job for kind in CHANGE_KINDS for job in queue.jobs(kind, base.id)}
    kinds = {path: _kind(base, change) for path, change in base.changes.items()}
    queue.finish(
        job
        for kind in CHANGE_KINDS
        for job in queue.jobs(kind, base.id)
        if kinds.get(job.path) != kind and not (job.redo and hashes.get(job.path))
    )
    queue.put(
        [
            _job(base, change, now)
            for path, change in base.changes.items()
            if not (job := queued.get(path))
            or (job.kind, job.version) != (kinds[path], change.sha256)
        ]
    )


def _kind(base: OpenBase, change: Change) -> Kind:
    return "compile" if change.needs_compiler and change.path in base.inventory.files else "follow"


def _job(base: OpenBase, change: Change, now: float) -> Job:
    quiet = base.services.settings.wiki.quiet_seconds
    stat = base.inventory.files.get(change.path)
    if change.needs_compiler and stat:
        return Job("compile", base.id, change.path, settled_at(stat, quiet, now), change.sha256)
    return Job("follow", base.id, change.path, now + quiet, f"{change.kind} {change.sha256}")


def _hold_if_vanished(base: OpenBase, changes: Sequence[Change]) -> None:
    removed = sum(change.kind == "removed" for change in changes)
    compiled = max(base.wiki.compiled_count(), removed)  # Articles may be ahead of the log.
    if not removed:
        base.set_mark("confirmed", None)
    large = removed >= max(_FEWEST_VANISHED, compiled * base.services.settings.wiki.vanish_share)
    problem = Problem(
        "sources_vanished",
        f"{removed} of {compiled} compiled sources have vanished, so the wiki is held as it is.",
        "Bring them back, or run `rawiki compile --confirm` to mark their claims outdated.",
    )
    base.report("vanished", problem if large and not base.mark("confirmed") else None)


# index.md is written whole. So in a long run it lags by this many seconds or, in a large wiki, by
# this many times as long as it takes to write.
_INDEX_SECONDS = 5
_INDEX_RESTS = 40


def write_index(base: OpenBase, now: bool = False) -> None:
    started = time.monotonic()
    if now or not base.progress.get("compile") or started > base.index_due:
        # Processor time, so that a wait for a person's save does not lengthen the rest.
        used = time.thread_time()
        if (again := base.wiki.flush(background=not now)) is not None:
            base.schedule("plan", delay=again)
        rest = max(_INDEX_SECONDS, _INDEX_RESTS * (time.thread_time() - used))
        base.index_due = time.monotonic() + rest
