"""Requests that decide about claims, subjects, articles and sources."""

from collections.abc import Callable
from typing import TypeVar

from rawiki.errors import Conflict, InvalidRequest, NotFound
from rawiki.protocol import curation as wire
from rawikid.bases.layout import is_article
from rawikid.jobs.open_base import OpenBase
from rawikid.jobs.queue.job import Job
from rawikid.jobs.runners import planning
from rawikid.server.caller import Caller
from rawikid.server.handlers.browsing import holder
from rawikid.server.routes import handles
from rawikid.text.markdown.escapes import one_line
from rawikid.text.plain import well_formed
from rawikid.wiki.curation.curator import Curator
from rawikid.wiki.errors import Refusal

T = TypeVar("T")

_LONGEST_NAME = 300
_ERRORS = {"missing": NotFound, "exists": Conflict, "by_person": Conflict}


def _decide(caller: Caller, base: OpenBase, act: Callable[[Curator], wire.Decided]) -> wire.Decided:
    """Returns when the articles, the index and search all show the decision."""
    with caller.changing(base):
        decided = _curate(base, act)
        base.plan_stale = True
        base.schedule("plan")
        if base.has_subjects and (base.record.compile != "manual" or not base.changes):
            base.services.queue.put([Job("subjects", base.id, urgent=True)])
            if not base.progress.get("compile"):
                until = caller.until(base)
                until(lambda: not base.services.queue.has_urgent(["subjects"], base.id))
    return decided


def _curate(base: OpenBase, act: Callable[[Curator], T]) -> T:
    try:
        return act(Curator(base.wiki, base.name, base.hashes))
    except Refusal as refusal:
        raise _ERRORS.get(refusal.code, InvalidRequest)(refusal.message) from None


def _of_article(caller: Caller, kb: str | None, path: str) -> OpenBase:
    return caller.write(holder(caller, kb, path).id if path.startswith("wiki/") else kb)


def _name(typed: str) -> str:
    if not 0 < len(name := one_line(well_formed(typed))) <= _LONGEST_NAME:
        raise InvalidRequest(f"A name has 1 to {_LONGEST_NAME} characters.")
    return name


@handles(wire.Settle, long=True)
def settle(caller: Caller, request: wire.Settle) -> wire.Decided:
    base = _of_article(caller, request.kb, request.path)
    return _decide(caller, base, lambda k: k.settle(request.path, request.claim, request.both))


@handles(wire.Reject, long=True)
def reject(caller: Caller, request: wire.Reject) -> wire.Decided:
    base = _of_article(caller, request.kb, request.path)
    return _decide(caller, base, lambda curator: curator.reject(request.path, request.claim))


@handles(wire.Confirm, long=True)
def confirm(caller: Caller, request: wire.Confirm) -> wire.Decided:
    base = _of_article(caller, request.kb, request.path)
    return _decide(caller, base, lambda curator: curator.confirm(request.path, request.claim))


@handles(wire.Dismiss, long=True)
def dismiss(caller: Caller, request: wire.Dismiss) -> wire.Decided:
    name = _name(request.name)
    return _decide(caller, caller.write(request.kb), lambda curator: curator.dismiss(name))


@handles(wire.Alias, long=True)
def alias(caller: Caller, request: wire.Alias) -> wire.Decided:
    names = _name(request.name), _name(request.other)
    return _decide(caller, caller.write(request.kb), lambda curator: curator.alias(*names))


@handles(wire.Merge, long=True)
def merge(caller: Caller, request: wire.Merge) -> wire.Decided:
    base = _of_article(caller, request.kb, request.path)
    return _decide(caller, base, lambda curator: curator.merge(request.path, request.into))


@handles(wire.Rename, long=True)
def rename(caller: Caller, request: wire.Rename) -> wire.Decided:
    if not (request.title.strip() or request.topic.strip()):
        raise InvalidRequest("Give a new title, a new topic or both.")
    base = _of_article(caller, request.kb, request.path)
    return _decide(caller, base, lambda k: k.rename(request.path, request.title, request.topic))


@handles(wire.Delete, long=True)
def delete(caller: Caller, request: wire.Delete) -> wire.Decided:
    if request.force:
        caller.reach.require_person("delete what a person wrote")
    base = _of_article(caller, request.kb, request.path)
    return _decide(caller, base, lambda curator: curator.delete(request.path, request.force))


@handles(wire.Tidy, long=True)
def tidy(caller: Caller, request: wire.Tidy) -> wire.Decided:
    return _decide(caller, caller.write(request.kb), Curator.tidy)


@handles(wire.Exclude, long=True)
def exclude(caller: Caller, request: wire.Exclude) -> wire.Decided:
    pattern = well_formed(request.pattern)
    return _decide(
        caller, caller.write(request.kb), lambda curator: curator.exclude(pattern, False)
    )


@handles(wire.Purge, long=True)
def purge(caller: Caller, request: wire.Purge) -> wire.Decided:
    pattern = well_formed(request.pattern)
    base = caller.write(request.kb)
    decided = _decide(caller, base, lambda curator: planning.purge(base, pattern))
    base.projection.erase()  # by now search has let go of the articles' earlier text
    return decided


@handles(wire.Restore, long=True)
def restore(caller: Caller, request: wire.Restore) -> wire.Decided:
    base = _of_article(caller, request.kb, request.path)
    return _decide(caller, base, lambda curator: curator.restore(request.path, request.revision))


@handles(wire.ListRevisions, long=True)
def list_revisions(caller: Caller, request: wire.ListRevisions) -> wire.Revisions:
    kb, path = request.kb, request.path
    base = holder(caller, kb, path) if is_article(path) else caller.read(kb)
    base.wiki.refresh()
    return _curate(base, lambda curator: curator.history(path))


@handles(wire.Undo, long=True)
def undo(caller: Caller, request: wire.Undo) -> wire.Decided:
    return _decide(caller, caller.write(request.kb), lambda curator: curator.undo(request.id))


@handles(wire.ListDecisions, long=True)
def list_decisions(caller: Caller, request: wire.ListDecisions) -> wire.DecisionList:
    base = caller.read(request.kb)
    base.wiki.refresh()
    return wire.DecisionList(base.name, _curate(base, Curator.decisions))


@handles(wire.Changes, long=True)
def changes(caller: Caller, request: wire.Changes) -> wire.History:
    base = caller.read(request.kb)
    return wire.History(base.name, *base.wiki.views.history(request.since, request.path))
