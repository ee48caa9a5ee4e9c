"""Requests that list and read a base's files. What a scan leaves out, they leave out too."""

import os
import re
from collections.abc import Mapping

from rawiki.errors import NotFound, Unavailable
from rawiki.protocol.sources import (
    Entry,
    FilePart,
    Listing,
    Locate,
    Located,
    ReadFile,
    Show,
    Shown,
    Tree,
)
from rawikid.bases.layout import RAW, WIKI, is_article, within
from rawikid.jobs.open_base import OpenBase
from rawikid.jobs.runners.scanning import learn_kind
from rawikid.jobs.services import timestamp
from rawikid.passages.cutter import cut
from rawikid.projection.records import FileRecord
from rawikid.server.caller import Caller
from rawikid.server.routes import handles
from rawikid.sources.document import Document
from rawikid.sources.scan import Scan, scan, scan_folder
from rawikid.text.plain import folded
from rawikid.text.secrets import masked
from rawikid.wiki.store.exclusions import opts_out

# A longer text is no transcript, and would keep its preview waiting.
_LONGEST_TRANSCRIPT = 1_000_000


def _look(base: OpenBase, path: str) -> Scan:
    if path:
        base.layout.absolute(path)  # refuses a malformed path
    return scan_folder(base.layout, base.services.settings.limits.nesting, path)


def _file_entry(base: OpenBase, found: Scan, records: Mapping[str, FileRecord], path: str) -> Entry:
    stat = found.files.get(path) or found.others.get(path)
    state, reason, verdicts = None, "", []
    if problem := found.skipped.get(path):
        state, reason = "skipped", problem.message
    elif stat and path in found.files:
        queue, record = base.services.queue, records.get(path)
        job = queue.get(learn_kind(path), base.id, path)
        if record is None or (record.size, record.mtime_ns) != (stat.size, stat.mtime_ns):
            state, reason = ("failed", job.message) if job and job.code else ("pending", "")
        elif record.error:
            state, reason = "failed", record.error.message
        else:
            compiling = queue.get("compile", base.id, path)
            state, reason = "learned", compiling.message if compiling else ""
            verdicts = [] if is_article(path) else base.wiki.verdicts(path, record.sha256)
    size, modified = (stat.size, timestamp(stat.mtime_ns / 1e9)) if stat else (0, None)
    return Entry(path.rpartition("/")[2], path, False, size, modified, state, reason, verdicts)


@handles(Tree)
def tree(caller: Caller, request: Tree) -> Listing:
    base, path = caller.read(request.kb), request.path.rstrip("/")
    found = _look(base, path) if path else Scan(folders=[RAW, WIKI])
    if problem := found.unreadable.get(path):
        raise Unavailable(f"{path}: {problem.message}")
    files = found.files.keys() | found.others.keys() | found.skipped.keys()
    if not files and not found.folders and path != WIKI and not _is_folder(base, path):
        raise NotFound(f"There is no {path} in {base.name!r}.")
    if (words := folded(request.name).split()) and path:
        found = scan(base.layout, base.services.settings.limits.nesting, [path])
        files = found.files.keys() | found.others.keys() | found.skipped.keys()

    def wanted(each: str) -> bool:
        return each == path or all(word in folded(each.rpartition("/")[2]) for word in words)

    folders = sorted(filter(wanted, set(found.folders) - {path}), key=_by_number)
    paths = folders + sorted(filter(wanted, files), key=_by_number)
    records = base.records()
    entries = [
        Entry(each.rpartition("/")[2], each, True)
        if number < len(folders)
        else _file_entry(base, found, records, each)
        for number, each in enumerate(paths[request.offset :][: request.limit], request.offset)
    ]
    return Listing(base.name, path, entries, len(paths))


def _by_number(path: str) -> tuple[str, str]:
    """note-2 comes before note-10."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), path.casefold()), path


def _is_folder(base: OpenBase, path: str) -> bool:
    return base.layout.resolve(path).is_dir()


def holder(caller: Caller, kb: str | None, path: str) -> OpenBase:
    """The named base or, with none named, the only one that has this file."""
    if kb is None:
        bases = map(caller.open, caller.reach.readable)
        holders = [base for base in bases if os.path.lexists(base.layout.absolute(path))]
        if len(holders) == 1:
            return holders[0]
    return caller.read(kb)


def _file(caller: Caller, kb: str | None, path: str) -> tuple[OpenBase, Scan]:
    base = holder(caller, kb, path)
    found = _look(base, path)
    if path not in found.files and path not in found.others:
        if _is_folder(base, path):
            raise NotFound(f"{path} is a folder. Name a file in it.")
        why = f" {found.skipped[path].message}" if path in found.skipped else ""
        raise NotFound(f"There is no file {path} to read in {base.name!r}.{why}")
    return base, found


@handles(Show, long=True)
def show(caller: Caller, request: Show) -> Shown:
    base, found = _file(caller, request.kb, request.path)
    source = base.read(request.path)
    document = source.document
    start = min(_start(document, request), len(document.text))
    text = masked(document.text) if request.published else document.text
    decision = base.wiki.rulings.excluding(source.path, source.sha256)
    is_cut = request.speakers and len(text) <= _LONGEST_TRANSCRIPT
    speakers = (one.context.speaker for one in cut(source, whole=len(text))) if is_cut else ()
    return Shown(
        kb=base.name,
        kb_id=base.id,
        path=source.path,
        absolute_path=str(base.layout.absolute(source.path)),
        title=source.title,
        entry=_file_entry(base, found, base.records(), source.path),
        text=text[start : start + request.limit],
        offset=start,
        line=document.line_at(start),
        total_chars=len(document.text),
        pages=list(document.pages),
        markdown=document.markdown,
        tags=list(document.tags),
        origin=document.origin,
        own_lines=document.own_lines,
        encoding=document.encoding,
        kept_out=bool(decision) or opts_out(document),
        excluded_by=decision.id if decision else None,
        speakers=list(filter(None, dict.fromkeys(speakers))),
    )


def _start(document: Document, request: Show) -> int:
    if request.page is not None:
        if request.page > len(document.pages):
            raise NotFound(f"{request.path} has {len(document.pages) or 'no'} pages.")
        return document.pages[request.page - 1]
    if request.line is not None:
        lines = document.text.count("\n") + 1
        if request.line > lines:
            raise NotFound(f"{request.path} has {lines} lines.")
        return len(document.text) - len(document.text.split("\n", request.line - 1)[-1])
    return request.offset


@handles(ReadFile)
def read_file(caller: Caller, request: ReadFile) -> FilePart:
    base, _ = _file(caller, request.kb, request.path)
    with base.layout.resolve(request.path).open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        file.seek(min(request.offset, size))
        return FilePart(file.read(request.limit), size)


@handles(Locate)
def locate(caller: Caller, request: Locate) -> Located:
    if "\0" not in request.absolute_path and os.path.isabs(request.absolute_path):
        names = (os.path.normpath(request.absolute_path), os.path.realpath(request.absolute_path))
        places = [
            Located(base.name, base.id, path)
            for base in map(caller.open, caller.reach.visible)
            for name in names
            if (path := base.layout.relative(name))
        ]
        if places:  # an article of one base may lie under a source folder of another
            return min(places, key=lambda place: (not within(place.path, WIKI), len(place.path)))
    raise NotFound(f"{request.absolute_path!r} is in no base.")
