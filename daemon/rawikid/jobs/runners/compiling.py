"""Compile and follow jobs: one source at a time goes into the wiki."""

import sys
import time
from collections.abc import Callable

import structlog

from rawiki.protocol.compile import Compiled
from rawikid.jobs.open_base import OpenBase
from rawikid.jobs.queue.faults import INTERNAL, problem_of
from rawikid.jobs.queue.job import Failure, Job
from rawikid.jobs.runners.planning import CHANGE_KINDS, plan, write_index
from rawikid.sources.document import PASSING_CODES, SourceError
from rawikid.wiki.compilers.agent import AgentCompiler
from rawikid.wiki.compilers.builtin.compiler import FEW_WAITING
from rawikid.wiki.editor.compilation import Compiler
from rawikid.wiki.errors import Interrupted, PutOff
from rawikid.wiki.log.changes import Change

log = structlog.get_logger()

# After this long, another base gets its turn.
_TURN_SECONDS = 1.0
# Faults of the model server or its settings, which the next source would meet too.
_HITS_ALL = frozenset(
    {"no_model", "daily_budget", "model_key", "model_unreachable", "model_timeout"}
    | {"model_busy", "model_error", "model_refused", "model_context", "model_quota"}
)


def compile_turn(base: OpenBase, jobs: list[Job]) -> None:
    queue, started = base.services.queue, time.monotonic()
    for job in jobs:
        if base.plan_stale:
            plan(base)
        if base.held or base.plan_stale:
            queue.amend(queue.jobs(job.kind, base.id), urgent=False)
            break
        if queue.get(job.kind, base.id, job.path) is not job:
            continue
        base.require_online()
        if job is jobs[0] and not _write_ahead(base, job):
            break
        base.advance("compile", 0, _left(base, job.urgent) + bool(job.code), job.path)
        _compile(base, job)
        if time.monotonic() - started > _TURN_SECONDS or _stopper(base, job)():
            break
    if base.held or (base.paused and not queue.has_urgent(CHANGE_KINDS, base.id)):
        base.advance("compile", 0, 0)
    if not base.held:
        write_index(base)
        base.schedule("subjects", [""] * (base.has_subjects and base.record.compile != "manual"))


def _write_ahead(base: OpenBase, job: Job) -> bool:
    """From many new sources, write each article once, the main ones first. True when done."""
    name = job.compiler or base.record.compiler
    if job.kind != "compile" or name not in ("builtin", "writer"):
        return True
    with base.compile_lock:
        due = base.services.queue.due("compile", base.id, sys.maxsize)
        changes = filter(None, (base.changes.get(one.path) for one in due if not one.code))
        new = {one.path: one.sha256 for one in changes if one.kind == "added" and not one.after}
        if len(new) <= FEW_WAITING and not base.ahead:
            return True
        base.ahead = base.builtin.fit_to_go_ahead(base.wiki, new)
        compiler, stop = base.builtin, _stopper(base, job)
        try:
            return compiler.update_subjects(base.wiki, not job.urgent, stop, 5 * _TURN_SECONDS)
        except Interrupted:
            return False
        except PutOff:
            return True  # what is left stays due


def _left(base: OpenBase, urgent: bool) -> int:
    queue = base.services.queue
    if urgent:
        return sum(queue.count_urgent(kind, base.id) for kind in CHANGE_KINDS)
    return sum(queue.count_fresh(kind, base.id) for kind in CHANGE_KINDS)


def _stopper(base: OpenBase, job: Job) -> Callable[[], bool]:
    queue = base.services.queue

    def stop() -> bool:
        current = queue.get(job.kind, base.id, job.path)
        return queue.closed or base.closed or (base.paused and not (current and current.urgent))

    return stop


def change_of(base: OpenBase, job: Job) -> Change | None:
    if job.redo and job.path not in base.changes:
        return Change("redo", job.path, job.version)
    return base.changes.get(job.path)


def _compile(base: OpenBase, job: Job) -> None:
    name = job.compiler or base.record.compiler
    with base.compile_lock:
        change = change_of(base, job)
        if change is None:
            base.services.queue.finish([job])
            return
        try:
            compiled = base.wiki.compile(
                change,
                _compiler(base, name) if change.needs_compiler else None,
                background=not job.urgent,
                stop=_stopper(base, job),
                name=name,
                ahead=base.ahead.get(job.path, ""),
            )
        except Interrupted:
            return
        except Exception as error:
            record_failure(base, job, error)
        else:
            record_success(base, job, compiled)
    base.advance("compile", 1, _left(base, job.urgent))


def _compiler(base: OpenBase, name: str) -> Compiler:
    if name == "external":
        raise PutOff("It waits for an assistant to take it, over MCP.", "external")
    if name == "agent":
        return AgentCompiler(base.services.chat, base.search)
    return base.subjects_compiler(name)


def record_success(base: OpenBase, job: Job, compiled: Compiled) -> None:
    base.changes.pop(job.path, None)
    for tally in list(base.compile_tallies.values()):
        tally.append(compiled)
    base.services.queue.finish([job])
    base.emit("compiled", job.path, ", ".join(compiled.verdicts) or compiled.change)


def record_failure(base: OpenBase, job: Job, error: Exception) -> None:
    """Leave a source pending. What is not its own fault, and would hit all, holds them all."""
    queue, failed = base.services.queue, [job]
    match error:
        case PutOff():
            final = error.code == "model_content"  # the server would decline it again
            failure = Failure(error.code, error.reason, error.own_fault, final, error.retry_after)
            if not error.own_fault and error.code in _HITS_ALL:
                failed += (other for other in queue.jobs(job.kind, base.id) if not other.parked)
        case SourceError():
            passing = error.code in PASSING_CODES or error.code == "missing"
            failure = Failure(error.code, error.message, own=not passing)
            base.schedule("scan", [job.path])
        case _ if (problem := problem_of(error)).code == INTERNAL:
            log.error("compile failed", kb=base.name, path=job.path, exc_info=error)
            failure = Failure(problem.code, problem.message, own=True)
        case _:
            raise error
    queue.fail([(each, failure) for each in failed], base.services.settings.jobs)
    if job.code != failure.code:
        base.emit("failed", job.path, failure.message)
