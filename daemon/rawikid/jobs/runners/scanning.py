"""Scan jobs: look at the files, and queue what has changed."""

import os
import time
import zlib
from collections.abc import Collection

from rawiki.protocol.daemon import Problem
from rawiki.protocol.sources import FileProblem
from rawikid.bases.layout import RAW, WIKI, is_article, within
from rawikid.jobs.open_base import OpenBase
from rawikid.jobs.queue.faults import problem_of
from rawikid.jobs.queue.job import Job, Kind
from rawikid.projection.reading import is_current
from rawikid.sources.document import FileStat
from rawikid.sources.extract import is_light, ocr
from rawikid.sources.scan import Scan, scan

# Past this many places, one scan of everything is cheaper.
_MANY_SCOPES = 500
_UNREADABLE_RETRY_SECONDS = 20
# A plan goes through all sources, so after a saved file it waits this many times its own length.
_PLAN_RESTS = 30
# A scan with this version only looks: it queues no learning where `auto_learn` is off.
LOOK_ONLY = "look"


def scan_turn(base: OpenBase, jobs: list[Job]) -> None:
    services = base.services
    scopes = {job.path for job in jobs}
    if "" in scopes or len(scopes) > _MANY_SCOPES:
        scopes = {""}
    if base.rebuild_asked and scopes == {""}:
        base.rebuild_asked = False
        base.projection.reset()
    found = scan(base.layout, services.settings.limits.nesting, scopes)
    _note_empty_mounts(base, found)
    changed = base.inventory.update(found, scopes)
    was_online = base.online
    _report_reach(base)
    if any(path.startswith(RAW) for path in changed) or was_online != base.online:
        base.plan_stale = True

    asked = any(job.urgent and job.version != LOOK_ONLY for job in jobs)
    try:
        if asked or base.record.auto_learn:
            services.queue.put(_learn_jobs(base, found, scopes, asked))
    finally:  # the wiki goes on without the projection
        _tell_wiki(base, scopes, changed)
    services.queue.finish(jobs)
    due = time.time() + _UNREADABLE_RETRY_SECONDS
    services.queue.put(
        Job("scan", base.id, folder, due, code="unreadable")
        for folder in found.unreadable
        if not services.queue.get("scan", base.id, folder)
    )


def learn_kind(path: str) -> Kind:
    return "learn" if is_light(path) else "parse"


def _learn_jobs(base: OpenBase, found: Scan, scopes: Collection[str], asked: bool) -> list[Job]:
    settings, now = base.services.settings, time.time()
    records, queue = base.projection.files(), base.services.queue
    # A file that failed gets another try when it changes, or the means to read it do.
    means = zlib.crc32(repr((settings.limits, ocr.is_installed())).encode())

    gone = base.inventory.gone(records, found, scopes)
    jobs = [Job(learn_kind(path), base.id, path, urgent=asked) for path in gone]
    for path, stat in found.files.items():
        record = records.get(path)
        if record and not record.error and is_current(record, stat, settings.limits):
            continue
        kind, version = learn_kind(path), f"{stat.size}:{stat.mtime_ns}:{means:x}"
        old = queue.get(kind, base.id, path)
        if old and old.parked and old.version == version:
            if record:
                continue
            queue.finish([old])  # the projection was emptied, and has to hear of the failure again
        due = settled_at(stat, settings.watch.settle_seconds, now)
        jobs.append(Job(kind, base.id, path, due, version, asked))
    return jobs


def settled_at(stat: FileStat, seconds: float, now: float) -> float:
    """When a file will have been left alone for `seconds`. A future mtime counts as now."""
    return min(stat.mtime_ns / 1e9, now) + seconds


def _tell_wiki(base: OpenBase, scopes: Collection[str], changed: set[str]) -> None:
    touched = {scope for scope in scopes if within(scope, WIKI)}
    articles = {path for path in changed if is_article(path)}
    try:
        if "" in scopes or touched:
            base.wiki.refresh(None if "" in scopes or WIKI in touched else touched | articles)
            base.report("wiki", None)
        # Where an event has changed no file's text, it may have changed who can read one.
        if others := set(scopes) - touched - changed:
            base.wiki.follow_permissions(others)
    except Exception as error:  # search goes on without the wiki
        base.report("wiki", problem_of(error))
    if len(articles) <= _MANY_SCOPES:
        for path in articles:
            base.emit("article", path)
    if changed or touched or base.plan_stale:
        base.schedule("plan", delay=0 if "" in scopes else _PLAN_RESTS * base.plan_seconds)


def _note_empty_mounts(base: OpenBase, found: Scan) -> None:
    """An unplugged drive may leave its mount point behind: empty, and on another device."""
    for prefix, folder in base.layout.source_folders.items():
        if prefix in found.unreadable:
            continue
        try:
            device = str(folder.stat().st_dev)
            with os.scandir(folder) as entries:
                empty = next(entries, None) is None
        except OSError as error:  # seen while another place was scanned
            message = f"The folder cannot be read: {error.strerror}."
            found.unreadable[prefix] = FileProblem(prefix, "unreadable", message)
            continue
        if not empty:
            base.set_mark(f"device {prefix}", device)
        elif base.mark(f"device {prefix}") not in (None, device):
            message = "The folder is empty, and its drive is gone."
            found.unreadable[prefix] = FileProblem(prefix, "unreadable", message)


def _report_reach(base: OpenBase) -> None:
    unreadable = base.inventory.unreadable
    offline = [
        f"{folder}: {unreadable[prefix].message}"
        for prefix, folder in base.layout.source_folders.items()
        if prefix in unreadable
    ]
    remedy = "Plug in its drive, or restore the folder or your access to it. Nothing is purged."
    problem = Problem("offline", f"The base is offline. {' '.join(offline)}", remedy)
    base.report("offline", problem if offline else None)
    inner = sorted(unreadable.keys() - base.layout.source_folders.keys())
    if inner and not offline:
        more = f" So do {len(inner) - 1} more." if len(inner) > 1 else ""
        message = f"{inner[0]} stays as last learned. {unreadable[inner[0]].message}{more}"
        base.report("unreadable", Problem("unreadable", message, "Mend it, or ignore the folder."))
    else:
        base.report("unreadable", None)
