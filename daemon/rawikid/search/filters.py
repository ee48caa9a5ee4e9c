"""A request's filters, as the part of a base that may be searched."""

import datetime
import re
import unicodedata
from collections.abc import Callable
from fnmatch import translate
from itertools import accumulate

import msgspec

from rawiki.errors import InvalidRequest
from rawiki.protocol.search import Search
from rawikid.bases.layout import RAW, WIKI, Layout, within
from rawikid.projection.keywords.lookup import Phrase, Scope
from rawikid.projection.records import FileRecord
from rawikid.projection.vectors.segments import Digests
from rawikid.projection.view import View, sorted_digests
from rawikid.text.folding import folded_words
from rawikid.text.tokens import tokenize

_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_NANOSECONDS = 1e9


class Filters(msgspec.Struct, frozen=True):
    """A file lies in one of `paths` and of `sources`, has all of `tags`, and is dated in bounds.

    It holds none of `exclude`, and is not `but`, a base's id and a path. A passage of it must
    hold all of `phrases`, and be the words of one of `speakers`, each a name or a part of one.
    An article's dates are those of its sources, none of which may be excluded.
    """

    area: str | None = None
    paths: tuple[str, ...] = ()
    tags: frozenset[str] = frozenset()
    since: str | None = None
    until: str | None = None
    phrases: tuple[Phrase, ...] = ()
    exclude: tuple[Phrase, ...] = ()
    sources: frozenset[str] = frozenset()
    speakers: tuple[frozenset[str], ...] = ()
    but: tuple[str, str] | None = None

    @classmethod
    def of(cls, request: Search) -> "Filters":
        since, until = _date("since", request.since), _date("until", request.until)
        if since and until and since > until:
            raise InvalidRequest(f"`since` ({since}) is later than `until` ({until}).")
        tags = frozenset(map(_tag, request.tags))
        phrases, exclude = (
            tuple(map(_phrase, texts)) for texts in (request.phrases, request.exclude)
        )
        paths, sources = tuple(request.paths), frozenset(request.sources)
        speakers = tuple(map(_name_words, request.speakers))
        return cls(request.only, paths, tags, since, until, phrases, exclude, sources, speakers)


class SearchScope(msgspec.Struct, frozen=True):
    """The same passages twice: as the postings and as the vectors select them."""

    scope: Scope
    digests: Callable[[], Digests]


def reach(view: View, kb_id: str, layout: Layout, filters: Filters) -> SearchScope:
    if filters == Filters(area := filters.area):
        if area == WIKI:
            return SearchScope(Scope(area), lambda: view.article_digests)
        if area == RAW and view.totals.articles:
            return SearchScope(Scope(area), lambda: view.source_digests)
        return SearchScope(Scope(), lambda: view.digests)
    records = passing(view, kb_id, layout, filters).values()
    versions = tuple(record.version for record in records)
    speakers = tuple({name for record in records for name in _speaking(record, filters)})
    return SearchScope(
        Scope(None, versions, filters.phrases, speakers), lambda: sorted_digests(records)
    )


def passing(view: View, kb_id: str, layout: Layout, filters: Filters) -> dict[str, FileRecord]:
    in_paths = _path_test(filters.paths, layout)
    is_selected = _source_test(filters.sources, layout)
    holding = view.lookup.holding(filters.phrases) if filters.phrases else None
    excluded = set[int]().union(*(view.lookup.holding([one]) for one in filters.exclude))

    def sources(record: FileRecord) -> list[FileRecord]:
        return [view.files[path] for path in record.cites if path in view.files] or [record]

    return {
        path: record
        for path, record in view.files.items()
        if (holding is None or record.version in holding)
        and record.version not in excluded
        and path.startswith(filters.area or "")
        and in_paths(path)
        and is_selected(path)
        and all(any(within(_tag(tag), wanted) for tag in record.tags) for wanted in filters.tags)
        and (not filters.speakers or _speaking(record, filters))
        and all(one.version not in excluded and _in_time(one, filters) for one in sources(record))
        and (kb_id, path) != filters.but
    }


def day_of(record: FileRecord) -> str:
    return record.date or datetime.date.fromtimestamp(record.mtime_ns / _NANOSECONDS).isoformat()


def _phrase(text: str) -> Phrase:
    if not (terms := tokenize(text).terms).size:
        raise InvalidRequest(f"{text!r} holds no word, so it can be neither required nor excluded.")
    return Phrase(terms, text.strip())


def _path_test(patterns: tuple[str, ...], layout: Layout) -> Callable[[str], object]:
    if not patterns:
        return bool
    options = []
    for pattern in patterns:
        spelled = _nfc(layout.relative(pattern) or pattern).removeprefix("./").strip("/")
        if spelled in ("", "."):
            return bool
        # A name may hold brackets, so the pattern also counts as it is spelled.
        options += [rf"{re.escape(spelled)}(?:/|\Z)", translate(spelled), translate(f"{spelled}/*")]
    matches = re.compile(f"(?:{RAW}/|{WIKI}/)?(?:{'|'.join(options)})").match
    return lambda path: matches(_nfc(path))


def _source_test(sources: frozenset[str], layout: Layout) -> Callable[[str], object]:
    if not sources:
        return bool
    names = {_nfc(layout.relative(one) or one).rstrip("/") for one in sources}
    return lambda path: not names.isdisjoint(accumulate(_nfc(path).split("/"), "{}/{}".format))


def _speaking(record: FileRecord, filters: Filters) -> list[str]:
    return [
        name
        for name in record.speakers
        if any(wanted and wanted <= _name_words(name) for wanted in filters.speakers)
    ]


def _name_words(name: str) -> frozenset[str]:
    return frozenset(re.findall(r"[^\W_]+", folded_words(name)))


def _in_time(record: FileRecord, filters: Filters) -> bool:
    if not (filters.since or filters.until):
        return True
    date = day_of(record)
    return (filters.since or date) <= date <= (filters.until or date)


def _date(name: str, text: str | None) -> str | None:
    if text is None:
        return None
    try:
        if _DATE.fullmatch(text):
            return datetime.date.fromisoformat(text).isoformat()
    except ValueError:
        pass
    raise InvalidRequest(f"`{name}` is {text!r}, which is no date. Write it as YYYY-MM-DD.")


def _tag(tag: str) -> str:
    return unicodedata.normalize("NFKC", tag).strip().removeprefix("#").rstrip("/").casefold()


def _nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)
