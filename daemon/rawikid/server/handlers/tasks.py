"""The two tasks, plan and write, for an assistant, and what they would cost with a model."""

from collections.abc import Callable

from rawiki.protocol.compile import Cost, Costs, Estimate, GetPassages, PlanSubjects, Rewrite, Task
from rawikid.jobs import requested
from rawikid.jobs.open_base import OpenBase
from rawikid.jobs.queue.job import Job
from rawikid.server.caller import Caller
from rawikid.server.routes import handles


def _task(caller: Caller, base: OpenBase, work: Callable[[], str], replans: bool = False) -> Task:
    """Returns when the articles, the index and search all show the work."""
    with caller.changing(base) as written:
        with base.compile_lock:
            text = work()
        if replans and base.has_subjects:
            base.services.queue.put([Job("subjects", base.id, urgent=True, compiler="builtin")])
            caller.until(base)(lambda: not base.services.queue.has_urgent(["subjects"], base.id))
        if base.record.compile != "manual":
            base.schedule("subjects", [""] * base.has_subjects)
    waiting = f"\n\nSources not compiled yet, and so not counted here: {len(base.changes)}."
    return Task(base.name, text + waiting * bool(base.changes), written)


@handles(PlanSubjects, long=True)
def plan_subjects(caller: Caller, request: PlanSubjects) -> Task:
    base, reply = caller.write(request.kb), request.reply
    return _task(
        caller, base, lambda: base.assistant.plan(caller.owner, reply, caller.stop), bool(reply)
    )


@handles(GetPassages, long=True)
def get_passages(caller: Caller, request: GetPassages) -> Task:
    base = caller.write(request.kb)
    asked = caller.owner, request.subjects, base.record.language, caller.stop
    return _task(caller, base, lambda: base.assistant.gather(*asked))


@handles(Rewrite, long=True)
def rewrite(caller: Caller, request: Rewrite) -> Task:
    base = caller.write(request.kb)
    return _task(
        caller, base, lambda: base.assistant.rewrite(caller.owner, request.text, caller.stop)
    )


@handles(Estimate, long=True)
def estimate(caller: Caller, request: Estimate) -> Costs:
    costs = []
    for base in map(caller.open, caller.reach.write_all(request.kb)):
        requested.look(base, caller.until(base))
        hashes = {path: one for path, one in base.hashes().items() if one}
        with base.compile_lock:
            costs.append(Cost(base.name, *base.writer.estimate(base.wiki, hashes, caller.stop)))
    return Costs(costs)
