"""Work that someone asks for and waits for. It goes through the queue, ahead of all else."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable

from rawiki.errors import InvalidRequest, NotFound, Unavailable
from rawiki.protocol.compile import Compiled, CompileReport, Written
from rawiki.protocol.sources import FileProblem, LearnReport
from rawikid.bases.layout import RAW, within
from rawikid.bases.records import WITH_MODEL
from rawikid.jobs.open_base import OpenBase
from rawikid.jobs.queue.job import COMPILING, LEARNING, Job
from rawikid.jobs.runners.planning import CHANGE_KINDS, plan, write_index
from rawikid.jobs.runners.scanning import LOOK_ONLY, learn_kind
from rawikid.jobs.services import timestamp
from rawikid.sources.extract import ocr
from rawikid.wiki.errors import PutOff, Refusal
from rawikid.wiki.wiki import Stop

# Returns once its argument gives true. It raises if the caller, or the daemon, goes first.
Await = Callable[[Callable[[], bool]], None]

_GLANCE_SECONDS = 0.25


def await_work(
    base: OpenBase, done: Callable[[], bool], meanwhile: Callable[[], None] = lambda: None
) -> None:
    queue = base.services.queue
    while not queue.wait_for(done, _GLANCE_SECONDS):
        if queue.closed or base.closed:
            raise Unavailable(
                "The daemon is stopping." if queue.closed else "The base was removed."
            )
        meanwhile()


def look(base: OpenBase, until: Await) -> None:
    """Bring the inventory up to date, since the watcher may not have told all yet."""
    queue = base.services.queue
    waiting = queue.get("scan", base.id)
    version = waiting.version if waiting and waiting.urgent else LOOK_ONLY
    queue.put([Job("scan", base.id, version=version, urgent=True)])
    until(lambda: not queue.has_urgent(["scan"], base.id))


def learn_paths(base: OpenBase, paths: Iterable[str], until: Await) -> None:
    """Learn some files, or their absence, without waiting for the rest."""
    queue, paths = base.services.queue, list(paths)
    queue.put(Job("scan", base.id, path, urgent=True) for path in paths)

    def learned(path: str) -> bool:
        jobs = (queue.get("scan", base.id, path), queue.get(learn_kind(path), base.id, path))
        return not any(job and job.urgent for job in jobs)

    until(lambda: all(map(learned, paths)))


def why_unlearned(base: OpenBase, path: str) -> str | None:
    job = base.services.queue.get(learn_kind(path), base.id, path)
    record = base.records().get(path)
    if job and job.code:
        return job.message
    if record:
        return record.error.message if record.error else None
    skipped = base.inventory.skipped.get(path) or base.problems.get("scan")
    return skipped.message if skipped else "An ignore rule leaves it out."


def learn(base: OpenBase, full: bool, until: Await) -> LearnReport:
    queue, ticket = base.services.queue, object()
    tally = base.learn_tallies[ticket] = dict[str, str]()
    try:
        base.rebuild_asked |= full
        queue.put([Job("scan", base.id, urgent=True)])
        until(lambda: not queue.has_urgent(LEARNING, base.id))
    finally:
        del base.learn_tallies[ticket]
    faults = (base.problems.get(topic) for topic in ("offline", *LEARNING))
    fault = next(filter(None, faults), None)
    if not fault:
        base.set_mark("last learn", timestamp())
    counts, totals = Counter(tally.values()), base.projection.totals()
    return LearnReport(
        kb=base.name,
        kb_id=base.id,
        added=counts["added"],
        updated=counts["updated"],
        removed=counts["removed"],
        unchanged=max(totals.docs - counts["added"] - counts["updated"], 0),
        docs=totals.docs,
        chunks=totals.chunks,
        failed=failed_files(base),
        skipped=[problem for _, problem in sorted(base.inventory.skipped.items())],
        error=f"{fault.message} {fault.remedy}".strip() if fault else None,
    )


def failed_files(base: OpenBase) -> list[FileProblem]:
    queue = base.services.queue
    jobs = queue.jobs("learn", base.id) + queue.jobs("parse", base.id)
    failed = {path: record.error for path, record in base.records().items() if record.error}
    failed |= {job.path: job.problem for job in jobs if job.code} | base.inventory.unreadable
    return [problem for _, problem in sorted(failed.items())]


def guessed_files(base: OpenBase) -> list[FileProblem]:
    records = base.records().items()
    guesses = {path: record.encoding for path, record in records if record.encoding}
    unread = [
        FileProblem(path, "pages_unread", ocr.notice(record.unread_pages))
        for path, record in records
        if record.unread_pages
    ]
    return unread + [
        FileProblem(path, "encoding_guessed" if guess.sure else "encoding_unsure", guess.notice)
        for path, guess in sorted(guesses.items(), key=lambda pair: (pair[1].sure, pair[0]))
    ]


def unlearned_count(base: OpenBase) -> int:
    """The sources that wait for `learn`, which nothing queues while `auto_learn` is off."""
    if base.record.auto_learn or not base.inventory.complete:
        return 0
    seen, learned = (
        {path: (one.size, one.mtime_ns) for path, one in known.items() if within(path, RAW)}
        for known in (base.inventory.files, base.records())
    )
    differing = {path for path, _ in seen.items() ^ learned.items()}
    return sum(not base.inventory.out_of_sight(path) for path in differing)


def compile(
    base: OpenBase, until: Await, *, path: str, redo: bool, compiler: str, confirm: bool
) -> CompileReport:
    queue, ticket = base.services.queue, object()
    tally = base.compile_tallies[ticket] = list[Compiled]()
    try:
        look(base, until)
        if confirm:
            base.set_mark("confirmed", timestamp())
        if jobs := _compile_jobs(base, path, redo, compiler):
            queue.put(jobs)
            until(lambda: not queue.has_urgent(CHANGE_KINDS, base.id))
        revision, _ = base.wiki.changed_since(sys.maxsize)
        if (compiler or base.record.compiler) not in ("agent", "external"):
            queue.put([Job("subjects", base.id, urgent=True, compiler=compiler)])
            until(lambda: not queue.has_urgent(["subjects"], base.id))
    finally:
        del base.compile_tallies[ticket]
        if not queue.closed and not base.compile_tallies:  # nobody waits for them any more
            left = (job for kind in CHANGE_KINDS for job in queue.jobs(kind, base.id))
            queue.amend([job for job in left if job.urgent], urgent=False)
    fault = base.held or next(filter(None, map(base.problems.get, COMPILING)), None)
    if not fault:
        write_index(base, now=True)
    written = {article for item in tally for article in item.articles}
    learn_paths(base, written.union(base.wiki.changed_since(revision)[1]), until)
    return CompileReport(
        base.name,
        base.id,
        [item for item in tally if within(item.path, path)],
        [problem for problem in pending_files(base) if within(problem.path, path)],
        f"{fault.message} {fault.remedy}".strip() if fault else None,
    )


def write(base: OpenBase, until: Await, subject: str, compiler: str, stop: Stop) -> Written:
    look(base, until)
    plan(base)
    if base.held:
        raise Unavailable(f"{base.held.message} {base.held.remedy}".strip())
    try:
        with base.compile_lock:
            path = base.subjects_compiler(compiler).write_subject(base.wiki, subject, stop)
    except Refusal as refusal:
        raise InvalidRequest(refusal.message) from refusal
    except PutOff as put_off:
        raise Unavailable(put_off.reason) from put_off
    if path is None:
        return Written(base.name, None)
    write_index(base, now=True)
    learn_paths(base, [path], until)
    article = base.wiki.article(path)
    cited = {source for claim in article.claims for source in claim.sources}
    return Written(base.name, path, str(base.layout.absolute(path)), article.title, len(cited))


def holds(base: OpenBase, path: str) -> bool:
    return any(within(known, path) for known in (*base.inventory.files, *base.changes))


def _compile_jobs(base: OpenBase, path: str, redo: bool, compiler: str) -> list[Job]:
    if (compiler or base.record.compiler) in WITH_MODEL and not base.services.chat.configured:
        raise Unavailable("No language model is set. Set chat.model in the settings, and reload.")
    plan(base, to_compile=True)
    if base.held:
        return []
    if path and not holds(base, path):
        raise NotFound(f"There is no source {path!r}. A source's path starts with {RAW}/.")
    queue = base.services.queue
    versions = {(kind, job.path): job for kind in CHANGE_KINDS for job in queue.jobs(kind, base.id)}
    if redo:
        for source, sha256 in base.hashes().items():
            if sha256:
                versions["compile", source] = Job("compile", base.id, source, 0, sha256, redo=True)
    return [
        Job(job.kind, base.id, job.path, 0, job.version, True, redo=job.redo, compiler=compiler)
        for job in versions.values()
        if within(job.path, path)
    ]


def pending_files(base: OpenBase) -> list[FileProblem]:
    queue = base.services.queue
    jobs = (job for kind in CHANGE_KINDS for job in queue.jobs(kind, base.id))
    return sorted((job.problem for job in jobs if job.code), key=lambda problem: problem.path)
