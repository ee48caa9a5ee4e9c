"""Requests that start, hold or await background work."""

from collections.abc import Iterator
from functools import partial

from rawiki.errors import InvalidRequest
from rawiki.protocol.compile import (
    Assignment,
    Compile,
    CompileResult,
    CompilerGuide,
    DescribeCompiler,
    NextSource,
    ToolResult,
    UseTool,
    Write,
    Written,
)
from rawiki.protocol.daemon import Pause, Resume, Wait
from rawiki.protocol.envelope import Done
from rawiki.protocol.sources import Export, Exported, Learn, LearnResult
from rawikid.bases.records import with_settings
from rawikid.bases.setup import real_folder
from rawikid.jobs import requested
from rawikid.jobs.open_base import ALL_BASES, OpenBase
from rawikid.jobs.runners.planning import CHANGE_KINDS, write_index
from rawikid.server.caller import Caller, require_unheld
from rawikid.server.routes import handles
from rawikid.wiki.tools.sourceless import use_without_source
from rawikid.wiki.tools.toolbox import guide

_LONGEST_SUBJECT = 200


@handles(Learn, long=True)
def learn(caller: Caller, request: Learn) -> LearnResult:
    bases = map(caller.open, caller.reach.write_all(request.kb))
    return LearnResult([requested.learn(base, request.full, caller.until(base)) for base in bases])


@handles(Compile, long=True)
def compile(caller: Caller, request: Compile) -> CompileResult:
    bases = [caller.open(record) for record in caller.reach.write_all(request.kb)]
    path = (request.path or "").rstrip("/")
    if path and len(bases) > 1:
        for base in bases:
            requested.look(base, caller.until(base))
        bases = [base for base in bases if requested.holds(base, path)] or bases
    return CompileResult(
        [
            requested.compile(
                base,
                caller.until(base),
                path=path,
                redo=request.redo,
                compiler=_compiler(base, request.compiler),
                confirm=request.confirm,
            )
            for base in bases
        ]
    )


@handles(Write, long=True)
def write(caller: Caller, request: Write) -> Written:
    subject = " ".join(request.subject.split())
    if not 0 < len(subject) <= _LONGEST_SUBJECT:
        raise InvalidRequest(f"Name a subject in at most {_LONGEST_SUBJECT} characters.")
    base = caller.write(request.kb)
    compiler = _compiler(base, request.compiler)
    return requested.write(base, caller.until(base), subject, compiler, caller.stop)


def _compiler(base: OpenBase, typed: str | None) -> str:
    return with_settings(base.record, {"compiler": typed}).compiler if typed else ""


@handles(Wait, long=True)
def wait(caller: Caller, request: Wait) -> Done:
    workers = caller.parts.workers
    bases = [caller.open(record) for record in caller.reach.manage_all(request.kb)]
    for base in bases:
        requested.look(base, caller.until(base))
    while busy := next((base for base in bases if not workers.is_idle(base)), None):
        caller.until(busy)(partial(workers.is_idle, busy))
    notes = [f"{base.name}: {note}" for base in bases for note in _held_back(base)]
    return Done(" ".join(["Nothing more is due.", *notes]))


def _held_back(base: OpenBase) -> Iterator[str]:
    if base.paused:
        yield "It is paused."
    if base.held:
        yield base.held.message
    if (embedding := base.services.queue.get("embed", base.id)) and embedding.message:
        yield embedding.message


@handles(Pause)
def pause(caller: Caller, request: Pause) -> Done:
    queue = caller.services.queue
    bases = [caller.open(record) for record in caller.reach.manage_all(request.kb)]
    if request.kb is None and not caller.reach.bot:
        caller.services.store.set_mark(ALL_BASES, "paused", "yes")
    else:
        for base in bases:
            base.set_mark("paused", "yes")
    for base in bases:
        # A compile that was asked for can run for hours, and this is the way to end it.
        jobs = (job for kind in CHANGE_KINDS for job in queue.jobs(kind, base.id))
        queue.amend([job for job in jobs if job.urgent], urgent=False)
        base.progress.clear()
        base.emit("bases", message="paused")
    return Done("Background work is paused.")


@handles(Resume)
def resume(caller: Caller, request: Resume) -> Done:
    store = caller.services.store
    bases = [caller.open(record) for record in caller.reach.manage_all(request.kb)]
    if store.mark(ALL_BASES, "paused"):
        caller.reach.require_person("end a pause of all bases")
        for other in caller.parts.open_bases.all():
            other.set_mark("paused", "yes")
        store.set_mark(ALL_BASES, "paused", None)
    for base in bases:
        base.set_mark("paused", None)
        base.emit("bases", message="resumed")
    caller.services.queue.stir()
    return Done("Background work goes on.")


@handles(Export, long=True)
def export(caller: Caller, request: Export) -> Exported:
    caller.reach.require_person("write to a folder outside a base")
    base = caller.read(request.kb)
    return base.projection.export(real_folder(request.folder), caller.services.models)


@handles(DescribeCompiler)
def describe_compiler(caller: Caller, request: DescribeCompiler) -> CompilerGuide:
    return guide(assistant=True)


@handles(NextSource, long=True)
def next_source(caller: Caller, request: NextSource) -> Assignment:
    bases = [caller.open(record) for record in caller.reach.write_all(request.kb)]
    open_to_it = [base for base in bases if _takes_assistants(base)]
    if not open_to_it:
        raise _not_for_assistants(bases)
    for base in open_to_it:
        requested.look(base, caller.until(base))
    return caller.parts.leases.take(caller.owner, open_to_it)


def _not_for_assistants(bases: list[OpenBase]) -> InvalidRequest:
    which = f"The base {bases[0].name!r} is not" if len(bases) == 1 else "No base is"
    return InvalidRequest(
        f"{which} compiled by an assistant. "
        "The person can allow it with `rawiki set KB compiler=external`."
    )


def _takes_assistants(base: OpenBase) -> bool:
    jobs = base.services.queue.jobs("compile", base.id)
    return base.record.compiler == "external" or any(job.compiler == "external" for job in jobs)


@handles(UseTool, long=True)
def use_tool(caller: Caller, request: UseTool) -> ToolResult:
    tool, arguments = request.tool, request.arguments
    if request.lease:
        return caller.parts.leases.use(caller.owner, request.lease, tool, arguments)
    if tool in guide().read_only:
        base = caller.read(request.kb)
        return use_without_source(base.wiki, base.search, tool, arguments)
    base = caller.write(request.kb)
    with base.compile_lock:
        require_unheld(base)
        result = use_without_source(base.wiki, base.search, tool, arguments)
        write_index(base, now=True)
    return result
