"""A request's filters, as the part of a base that may be searched."""

import datetime
import re
import unicodedata
from collections.abc import Callable
from fnmatch import translate

import msgspec

from rawiki.errors import InvalidRequest
from rawiki.protocol.search import Search
from rawikid.bases.layout import RAW, WIKI, Layout
from rawikid.projection.keywords.lookup import Scope
from rawikid.projection.keywords.segments import Digests
from rawikid.projection.records import FileRecord
from rawikid.projection.view import View, sorted_digests

_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_NANOSECONDS = 1e9


class Filters(msgspec.Struct, frozen=True):
    """A file must lie in one of `paths`, have all of `tags`, and be dated within the bounds."""

    paths: tuple[str, ...]
    tags: frozenset[str]
    since: str | None
    until: str | None

    @classmethod
    def of(cls, request: Search) -> "Filters | None":
        since, until = _date("since", request.since), _date("until", request.until)
        if since and until and since > until:
            raise InvalidRequest(f"`since` ({since}) is later than `until` ({until}).")
        if not (request.paths or request.tags or since or until):
            return None
        return cls(tuple(request.paths), frozenset(map(_tag, request.tags)), since, until)


class Reach(msgspec.Struct, frozen=True):
    """The same passages twice: as the postings and as the vectors select them."""

    scope: Scope
    digests: Callable[[], Digests]


def reach(view: View, layout: Layout, filters: Filters | None, area: str | None) -> Reach:
    if filters is None:
        if area == WIKI:
            return Reach(Scope(area), lambda: view.article_digests)
        if area == RAW and view.totals.articles:
            return Reach(Scope(area), lambda: view.source_digests)
        return Reach(Scope(), lambda: view.digests)
    in_paths = _path_test(filters.paths, layout)
    records = [
        record
        for path, record in view.files.items()
        if path.startswith(area or "") and in_paths(path) and _passes(record, filters)
    ]
    versions = tuple(record.version for record in records)
    return Reach(Scope(versions=versions), lambda: sorted_digests(records))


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


def _passes(record: FileRecord, filters: Filters) -> bool:
    if filters.tags and not filters.tags <= set(map(_tag, record.tags)):
        return False
    if not (filters.since or filters.until):
        return True
    date = record.date or datetime.date.fromtimestamp(record.mtime_ns / _NANOSECONDS).isoformat()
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
    return unicodedata.normalize("NFKC", tag).strip().removeprefix("#").casefold()


def _nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)
