"""Subjects jobs: the articles of subjects catch up with the sources that are compiled."""

from rawikid.jobs.open_base import OpenBase
from rawikid.jobs.queue.job import Failure, Job
from rawikid.jobs.runners.planning import write_index
from rawikid.wiki.errors import Interrupted, PutOff

# After this long, new sources and other bases get their turn. Each turn is an entry in the log.
_TURN_SECONDS = 10.0


def subjects_turn(base: OpenBase, jobs: list[Job]) -> None:
    queue, job = base.services.queue, jobs[0]

    def stop() -> bool:
        return queue.closed or base.closed or (base.paused and not job.urgent)

    if base.held or not (job.urgent or base.has_subjects):
        queue.finish(jobs)
        return
    base.require_online()
    try:
        with base.compile_lock:
            compiler = base.subjects_compiler(job.compiler)
            done = compiler.update_subjects(base.wiki, not job.urgent, stop, _TURN_SECONDS)
    except Interrupted:
        return
    except PutOff as put_off:
        failure = Failure(put_off.code, put_off.reason, retry_after=put_off.retry_after)
        queue.fail([(job, failure)], base.services.settings.jobs)
    else:
        queue.finish(jobs if done else [])
    write_index(base)
