"""How the daemon and its bases stand."""

import os

from msgspec.structs import astuple

from rawiki.protocol.daemon import BaseStatus, DaemonStatus, Problem, QueueCounts, Status
from rawiki.version import __version__
from rawikid.jobs import requested
from rawikid.jobs.open_base import ALL_BASES, OpenBase
from rawikid.jobs.runners.planning import CHANGE_KINDS
from rawikid.projection.projection import ProjectionBroken
from rawikid.server.caller import Caller
from rawikid.server.handlers.bases import describe
from rawikid.server.routes import handles

_LISTED_FILES = 200


@handles(Status)
def status(caller: Caller, request: Status) -> DaemonStatus:
    services, person = caller.services, caller.reach.bot is None
    bases = [_base_status(caller, caller.open(b)) for b in caller.reach.manage_all(request.kb)]
    queues = [astuple(base.queue) for base in bases]
    return DaemonStatus(
        pid=os.getpid(),
        version=__version__,
        started=caller.parts.started,
        paused=bool(services.store.mark(ALL_BASES, "paused")),
        queue=QueueCounts(*map(sum, zip(*queues, strict=True))),
        bases=bases,
        models=services.models.states(),
        progress=services.model_progress,
        problems=daemon_problems(caller) if person else [],
        usage=services.chat.usage() if person else None,
    )


def daemon_problems(caller: Caller) -> list[Problem]:
    store = caller.services.store
    problems = [
        Problem(
            "state_damaged",
            f"A damaged state file was set aside as {file}, and its content recovered.",
            "Check `rawiki list`, `init` any base that is missing, and delete that file.",
        )
        for file in (*caller.registry.damaged, *store.damaged)
        if file.exists()
    ]
    store.save()  # clears the fault if the disk takes writes again
    if store.fault:
        code = "disk_full" if "full" in store.fault or "space" in store.fault else "io_error"
        message = f"The queue cannot be saved, and is kept in memory: {store.fault}."
        problems.append(Problem(code, message, f"Check the disk of {caller.services.paths.state}."))
    return problems + list(filter(None, [caller.parts.settings_problem]))


def base_problems(base: OpenBase) -> list[Problem]:
    problems = list(dict.fromkeys(base.problems.copy().values()))
    problems += [
        Problem("projection_degraded", note, "It heals by itself; else run `rawiki learn --full`.")
        for note in base.projection.degraded()
    ]
    embedding = base.services.queue.get("embed", base.id)
    if embedding and embedding.code in ("on_battery", "no_embedder"):
        problems.append(Problem(embedding.code, embedding.message, "Keyword search goes on."))
    return problems


def _without_vectors(base: OpenBase) -> int:
    try:
        # Until the embedder has loaded, which a pause puts off, it is taken to be as last time.
        last = base.mark(f"key of {base.services.settings.embedder.model}")
        return base.projection.waiting(base.embedder_key or last)
    except (ProjectionBroken, OSError):  # shown among the problems
        return 0


def _base_status(caller: Caller, base: OpenBase) -> BaseStatus:
    queue = caller.services.queue
    learning = queue.jobs("learn", base.id) + queue.jobs("parse", base.id)
    compiling = [job for kind in CHANGE_KINDS for job in queue.jobs(kind, base.id)]
    embeds = caller.services.settings.embedder.model and queue.get("embed", base.id)
    failed, pending = requested.failed_files(base), requested.pending_files(base)
    skipped, guessed = base.inventory.skipped, requested.guessed_files(base)
    return BaseStatus(
        kb=base.name,
        base=describe(caller, base.record),
        online=base.online,
        paused=base.paused,
        queue=QueueCounts(
            learn=sum(not job.parked for job in learning),
            compile=sum(not job.parked for job in compiling),
            embed=_without_vectors(base) if embeds else 0,
            parked=sum(job.parked for job in (*learning, *compiling)),
        ),
        progress=list(base.progress.values()),
        failed=failed[:_LISTED_FILES],
        failed_total=len(failed),
        skipped=[skipped[path] for path in sorted(skipped)[:_LISTED_FILES]],
        skipped_total=len(skipped),
        pending=pending[:_LISTED_FILES],
        pending_total=len(pending),
        problems=base_problems(base),
        nightly=caller.parts.nightly.state(base),
        guessed=guessed[:_LISTED_FILES],
        guessed_total=len(guessed),
        unlearned=requested.unlearned_count(base),
    )
