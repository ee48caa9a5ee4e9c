"""Faults of the wiki as a whole: its index, its orphans and duplicates, and what it lacks."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from functools import cache

from msgspec.structs import replace

from rawiki.protocol.wiki import Finding
from rawikid.bases.layout import is_conflict_copy
from rawikid.sources.document import SourceError
from rawikid.text.terms import overlap
from rawikid.wiki.article.article import read_article
from rawikid.wiki.editor import index_page
from rawikid.wiki.editor.session import EditSession
from rawikid.wiki.lint.faults import finding_of
from rawikid.wiki.lint.linking import LinkCheck
from rawikid.wiki.lint.profiles import Profiles, cosine, profile_of
from rawikid.wiki.log.adoption import adoptable
from rawikid.wiki.log.file import PATH as LOG
from rawikid.wiki.log.file import own_file
from rawikid.wiki.plan import key_of
from rawikid.wiki.store.links import Resolver, placed_links
from rawikid.wiki.store.listing import ArticleListing

# Two articles are near-duplicates when they share this much of their words, rare and common.
_DUPLICATE = 0.85
# Under one title, much less suffices.
_DUPLICATE_NAMESAKE = 0.3


def advised(session: EditSession) -> Iterator[Finding]:
    advice, entries = session.store.advice(), session.store.catalog.entries
    message = (
        "An earlier release wrote it, and it is no subject now. `rawiki tidy` removes all such."
    )
    yield from (
        Finding("unplanned", path, 1, message) for path in advice.unplanned if path in entries
    )
    due, message = set(advice.due), "New evidence has come since a model or an assistant wrote it."
    for entry in (one for one in entries.values() if due and key_of(one.title) in due):
        yield Finding("due", entry.path, 1, f"{message} Ask its author to write it again.")
    for path, other in advice.maybe_same:
        if path in entries and other in entries:
            message = f"It may be the same thing as {other}. If so, `rawiki merge` joins them."
            yield Finding("maybe_same", path, 1, message, other=other)


def index_findings(session: EditSession, resolver: Resolver, links: LinkCheck) -> Iterator[Finding]:
    store = session.store
    path = own_file(store, index_page.PATH)
    try:
        loaded = store.load(path)
    except SourceError as error:
        yield Finding("unreadable", path, 1, error.message)
        return
    if loaded.conflict:
        yield conflict(path, loaded.conflict)
        return
    page = read_article(store.layout(), path, loaded.blocks)
    rows = index_page.rows_of(page.blocks, resolver)
    listed = index_page.listed_in(page.blocks, rows, resolver)
    for missing in sorted(store.catalog.entries.keys() - listed):
        yield Finding(
            "index_missing", missing, 1, "The index lacks this article.", fix="Add its row."
        )
    dead = {(row.block, row.link) for row in rows if row.path is None}
    for placed in placed_links(page.blocks):
        if (placed.block, placed.link) in dead:
            finding = finding_of(page, links.broken(page, placed))
            fix = "Remove the row." if page.blocks[placed.block].own else ""
            yield replace(finding, rule="index_dead", fix=fix)


def conflict(path: str, line: int) -> Finding:
    message = (
        "Git could not merge this file, so rawiki leaves it alone. Keeping both sides is safe."
    )
    return Finding("conflict", path, line, message)


def conflict_copies(session: EditSession) -> Iterator[Finding]:
    catalog = session.store.catalog
    message = "A sync tool made this copy in a conflict. Take from it what you need, and delete it."
    for path in sorted(filter(is_conflict_copy, catalog.attachments)):
        yield Finding("conflict", path, 1, message)
    if session.log_file.log_state.conflicted:
        yield conflict(own_file(session.store, LOG), 1)


def orphans(entries: Sequence[ArticleListing], resolver: Resolver) -> Iterator[Finding]:
    """That nothing mentions a compiler's article is no fault: the index lists it."""
    linked = {path for entry in entries for path in resolver.targets(entry)}
    for entry in entries if len(entries) > 1 else ():
        if entry.path not in linked and not entry.own:
            yield Finding("orphan", entry.path, 1, "No other article links to this one.")


def uncompiled(session: EditSession, hashes: Mapping[str, str]) -> Iterator[Finding]:
    log_state = session.log_file.log_state
    rulings = session.store.rulings
    adopted = set(adoptable(session.store, session.log_file, hashes))
    for path, sha256 in sorted(hashes.items()):
        if (
            sha256
            and path not in log_state.present
            and path not in adopted
            and not rulings.excluding(path, sha256)
        ):
            begun = log_state.unfinished.get(path)
            reason = begun.reason if begun and begun.reason else "`rawiki compile` compiles it."
            yield Finding("uncompiled", path, 1, f"This source was never compiled. {reason}")


class Duplicates:
    """Compares each article with the others that it was given. The later path is reported."""

    def __init__(self) -> None:
        self._profiles = Profiles()
        self._alike: dict[str, dict[str, float]] = {}

    def put(self, article: ArticleListing, claims: Iterable[str]) -> None:
        self._drop(article.path)
        profile = profile_of("\n".join(claims))
        namesakes = self._profiles.titled(article.title)
        alike = self._alike[article.path] = {}
        for path in (*self._profiles.nearest(profile), *namesakes):
            least = _DUPLICATE_NAMESAKE if path in namesakes else _DUPLICATE
            if overlap(profile, self._profiles.terms_of(path)) >= least:
                alike[path] = self._alike[path][article.path] = least
        self._profiles.put(article.path, [article.title], profile)

    def keep_only(self, paths: Set[str]) -> None:
        for path in self._alike.keys() - paths:
            self._drop(path)

    def findings(self) -> Iterator[Finding]:
        """Words are weighed last, since how rare they are changes with every article."""
        weights = cache(self._profiles.weights_of)
        for path, alike in self._alike.items():
            scored = ((-cosine(weights(path), weights(one)), one) for one in alike if one < path)
            if earlier := [(score, one) for score, one in scored if -score >= alike[one]]:
                other = min(earlier)[1]
                message = f"This says much the same as {other}. Merge the two, or tell them apart."
                yield Finding("duplicate", path, 1, message, other=other)

    def _drop(self, path: str) -> None:
        self._profiles.drop(path)
        for other in self._alike.pop(path, ()):
            del self._alike[other][path]
