"""Search and ask."""

from collections.abc import Collection

from msgspec.structs import replace

from rawiki.errors import InvalidRequest, LimitExceeded
from rawiki.protocol.compile import Answer, Ask
from rawiki.protocol.search import Search, SearchResult
from rawikid.answer import Documents, Library, answer, save_answer
from rawikid.answer.points import Point
from rawikid.jobs import requested
from rawikid.jobs.open_base import OpenBase
from rawikid.jobs.runners.planning import write_index
from rawikid.search import engine
from rawikid.search.filters import Filters, passing
from rawikid.server.caller import Caller
from rawikid.server.routes import handles

_FILTERS = ("only", "paths", "tags", "since", "until", "phrases", "exclude", "sources", "speakers")


def _check_length(caller: Caller, *texts: str) -> None:
    limit = caller.services.settings.limits.query_chars
    if sum(map(len, texts)) > limit:
        raise LimitExceeded(
            f"The query is over {limit} characters (the setting limits.query_chars)."
        )


def _search(caller: Caller, bases: list[OpenBase], request: Search) -> SearchResult:
    result = engine.search(request, [base.target for base in bases], caller.services.models)
    for base in bases:
        base.refill_if_emptied()
    notes = [f"{base.name}: {note}" for base in bases if (note := _lag(base))]
    return replace(result, degraded=result.degraded + notes) if notes else result


def _lag(base: OpenBase) -> str | None:
    if not base.online:
        return "the base is offline, so its hits are as last learned."
    if (learning := base.progress.get("learn")) and learning.total - learning.done > 1:
        return f"{learning.total - learning.done} files are still being learned."
    return None


@handles(Search)
def search(caller: Caller, request: Search) -> SearchResult:
    _check_length(caller, request.query, *request.phrases, *request.exclude, *request.speakers)
    _check_length(caller, *request.earlier[-1:])
    narrowed = request.paths or request.tags or request.since or request.until or request.only
    worded = request.query.strip() or request.phrases or request.exclude or request.speakers
    if not (worded or narrowed or request.sources or request.related):
        raise InvalidRequest("The query is empty. Say what to look for, or give a filter.")
    bases = [caller.open(record) for record in caller.reach.read_all(request.kb)]
    return _search(caller, bases, request)


@handles(Ask, long=True)
def ask(caller: Caller, request: Ask) -> Answer:
    _check_length(caller, request.question, *request.phrases, *request.exclude)
    for before in request.earlier:
        _check_length(caller, before)
    bases = [caller.open(record) for record in caller.reach.read_all(request.kb)]
    if request.save and request.kb is not None:
        caller.reach.write(request.kb)
    filters = Search("", **{name: getattr(request, name) for name in _FILTERS})

    def selection(kb_id: str) -> Collection[str]:
        base = next(one for one in bases if one.id == kb_id)
        chosen = Filters.of(filters)
        return base.projection.read(lambda view: passing(view, kb_id, base.layout, chosen))

    library = Library(
        lambda query: _search(caller, bases, query),
        filters,
        {base.id: Documents(base.wiki, base.name, base.id) for base in bases},
        selection,
        caller.services.models,
    )
    chat = caller.services.chat
    found, points = answer(request.question, request.earlier, library, chat, caller.stop)
    return _saved(caller, request, found, points) if request.save and found.sufficient else found


def _saved(caller: Caller, request: Ask, found: Answer, points: list[Point]) -> Answer:
    cited = {citation.kb_id: citation.kb for citation in found.citations}
    if len(cited) != 1:
        raise InvalidRequest(
            f"The answer draws on {', '.join(cited.values())}, and an article cites one base. "
            "Ask again with --kb."
        )
    base = caller.write(next(iter(cited)))
    base.require_online()
    path = save_answer(base.wiki, request.question, points)
    write_index(base, now=True)
    requested.learn_paths(base, [path], caller.until(base))
    return replace(found, saved=path)
