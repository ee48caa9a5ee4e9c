"""Requests that add a file to raw/, or trash one. Each returns once search has caught up."""

from collections.abc import Callable
from functools import cache
from itertools import islice

from msgspec.structs import replace

from rawiki.errors import InvalidRequest, LimitExceeded, Unavailable
from rawiki.protocol.envelope import Done
from rawiki.protocol.sources import (
    Add,
    Forget,
    Ingest,
    Ingested,
    IngestResult,
    Saved,
    Trash,
    Upload,
    UploadFiles,
)
from rawikid.bases.layout import Layout
from rawikid.jobs import requested
from rawikid.jobs.open_base import OpenBase
from rawikid.server.caller import Caller
from rawikid.server.handlers.creation import base_to_save_in
from rawikid.server.routes import handles
from rawikid.sources import inbox
from rawikid.sources import ingest as ingesting
from rawikid.sources.trash import trash_source
from rawikid.wiki.errors import Interrupted

_MOST_TARGETS = 10_000


def _base(caller: Caller, kb: str | None) -> OpenBase:
    base = caller.open(base_to_save_in(caller, kb))
    base.require_online()
    return base


@handles(Add, long=True)
def add(caller: Caller, request: Add) -> Saved:
    base = _base(caller, request.kb)
    with base.saving_lock:
        path, created = inbox.save_note(base.layout, request, caller.services.settings.limits)
    requested.learn_paths(base, [path], caller.until(base))
    if trouble := requested.why_unlearned(base, path):
        raise Unavailable(f"The note is saved as {path}, but search lacks it for now. {trouble}")
    return Saved(base.name, base.id, path, str(base.layout.absolute(path)), created)


@handles(Forget, long=True)
def forget(caller: Caller, request: Forget) -> Done:
    return _remove(caller, request, inbox.forget_note)


@handles(Trash, long=True)
def trash(caller: Caller, request: Trash) -> Done:
    caller.reach.require_person("trash a source")
    return _remove(caller, request, trash_source)


def _remove(caller: Caller, request: Forget | Trash, remove: Callable[[Layout, str], None]) -> Done:
    bases = [caller.open(record) for record in caller.reach.write_all(request.kb)]
    holders = [base for base in bases if base.layout.absolute(request.path).is_file()]
    base = holders[0] if len(holders) == 1 else caller.write(request.kb)
    remove(base.layout, request.path)
    requested.learn_paths(base, [request.path], caller.until(base))
    return Done(f"Moved {request.path} of {base.name!r} to the trash.")


@handles(Ingest, long=True)
def ingest(caller: Caller, request: Ingest) -> IngestResult:
    if not request.targets:
        raise InvalidRequest("Name a URL or a file to ingest.")
    public_only = request.public_only or caller.reach.bot is not None
    targets = [(target, request.topic) for target in request.targets]
    if not public_only:
        opened = ingesting.with_folders_opened(request.targets, request.topic)
        targets = list(islice(opened, _MOST_TARGETS + 1))
    if len(targets) > _MOST_TARGETS:
        raise LimitExceeded(f"One request ingests at most {_MOST_TARGETS} URLs and files.")
    base, items = _base(caller, request.kb), list[Ingested]()
    stored = _stored(caller, base)
    for target, topic in targets:
        if caller.stop():
            break
        items.append(
            ingesting.ingest(
                base.layout,
                target,
                topic=topic,
                public_only=public_only,
                limits=caller.services.settings.limits,
                stored=stored,
            )
        )
    return _learned(caller, base, items)


@handles(Upload, long=True)
def upload(caller: Caller, request: Upload) -> IngestResult:
    base, limits = _base(caller, request.kb), caller.services.settings.limits
    name, data, stored = request.name, request.data, _stored(caller, base)
    if old := request.replaces:
        caller.reach.require_person("trash a source")
        item = ingesting.replace_source(base.layout, old, name, data, limits=limits, stored=stored)
        requested.learn_paths(base, [old], caller.until(base))
    else:
        topic = request.topic
        item = ingesting.upload(base.layout, name, data, topic=topic, limits=limits, stored=stored)
    return _learned(caller, base, [item])


@handles(UploadFiles, long=True)
def upload_files(caller: Caller, request: UploadFiles) -> IngestResult:
    if len(request.files) > _MOST_TARGETS:
        raise LimitExceeded(f"One request uploads at most {_MOST_TARGETS} files.")
    base, limits = _base(caller, request.kb), caller.services.settings.limits
    stored = _stored(caller, base)
    items = [
        ingesting.upload_in_folders(
            base.layout, file.path, file.data, topic=request.topic, limits=limits, stored=stored
        )
        for file in request.files
    ]
    return _learned(caller, base, items)


def _stored(caller: Caller, base: OpenBase) -> ingesting.Stored:
    """The base is scanned once for a request, and only if there is something to save."""

    @cache
    def paths() -> dict[str, str]:
        if caller.stop():  # as after a slow download that nobody waits for any more
            raise Interrupted
        requested.look(base, caller.until(base))
        hashes = base.hashes(failed_too=True)
        return {hashes[path]: path for path in sorted(hashes, reverse=True)}

    return paths


def _learned(caller: Caller, base: OpenBase, items: list[Ingested]) -> IngestResult:
    requested.learn_paths(base, {item.path for item in items if item.path}, caller.until(base))
    for number, item in enumerate(items):
        record = base.records().get(item.path or "")
        if item.path and (trouble := requested.why_unlearned(base, item.path)):
            code = record.error.code if record and record.error else "unlearned"
        elif record and not record.chunks:
            code, trouble = "empty", "It has no text."
        else:
            continue
        message = f"{item.message} Search lacks it. {trouble}".strip()
        items[number] = replace(item, code=code, message=message)
    return IngestResult(base.name, base.id, items)
