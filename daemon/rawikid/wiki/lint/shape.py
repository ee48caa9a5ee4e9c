"""Faults of the wiki as a whole: its index, its orphans and duplicates, and what it lacks."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from rawiki.protocol.wiki import Finding
from rawikid.sources.document import SourceError
from rawikid.wiki import index_page
from rawikid.wiki.adoption import adoptable
from rawikid.wiki.article import Article, read_article
from rawikid.wiki.compilers.builtin.profiles import Profiles, profile_of
from rawikid.wiki.compilers.builtin.terms import overlap
from rawikid.wiki.desk import Desk
from rawikid.wiki.entries import Entry
from rawikid.wiki.links import Resolver, placed_links
from rawikid.wiki.lint.faults import finding_of
from rawikid.wiki.lint.linking import Links
from rawikid.wiki.logbook import own_file

# Two articles are near-duplicates when they share this much of their words, rare and common.
_DUPLICATE = 0.85
# Under one title, much less suffices.
_DUPLICATE_NAMESAKE = 0.3


def index_findings(desk: Desk, resolver: Resolver, links: Links) -> Iterator[Finding]:
    shelf = desk.shelf
    path = own_file(shelf, index_page.PATH)
    try:
        page = read_article(shelf.layout(), path, shelf.load(path).blocks)
    except SourceError as error:
        yield Finding("unreadable", path, 1, error.message)
        return
    rows = index_page.rows_of(page.blocks, resolver)
    listed = index_page.listed_in(page.blocks, rows, resolver)
    for missing in sorted(shelf.catalog.entries.keys() - listed):
        yield Finding(
            "index_missing", missing, 1, "The index lacks this article.", fix="Add its row."
        )
    dead = {(row.block, row.link) for row in rows if row.path is None}
    for placed in placed_links(page.blocks):
        if (placed.block, placed.link) in dead:
            finding = finding_of(page, links.broken(page, placed))
            fix = "Remove the row." if page.blocks[placed.block].own else ""
            yield replace(finding, rule="index_dead", fix=fix)


def orphans(entries: Sequence[Entry], resolver: Resolver) -> Iterator[Finding]:
    """A compiler's article that stands quite alone has nothing related to it, which is no fault."""
    linked = {path for entry in entries for path in resolver.targets(entry)}
    for entry in entries if len(entries) > 1 else ():
        if entry.path not in linked and (entry.links or entry.names or not entry.own):
            yield Finding("orphan", entry.path, 1, "No other article links to this one.")


def uncompiled(desk: Desk, hashes: Mapping[str, str]) -> Iterator[Finding]:
    ledger = desk.logbook.ledger
    adopted = set(adoptable(desk.shelf, desk.logbook, hashes))
    for path, sha256 in sorted(hashes.items()):
        if sha256 and path not in ledger.present and path not in adopted:
            begun = ledger.unfinished.get(path)
            reason = begun.reason if begun and begun.reason else "`rawiki compile` compiles it."
            yield Finding("uncompiled", path, 1, f"This source was never compiled. {reason}")


class Duplicates:
    """Compares each article with those that it was given before."""

    def __init__(self) -> None:
        self._profiles = Profiles()

    def findings(self, article: Article) -> Iterator[Finding]:
        profile = profile_of("", (claim.text for claim in article.claims))
        namesakes = self._profiles.titled(article.title)
        cosines = self._profiles.nearest(profile, namesakes)
        for path in sorted(cosines, key=lambda path: (-cosines[path], path)):
            shared = overlap(profile, self._profiles.terms_of(path))
            if min(shared, cosines[path]) >= (
                _DUPLICATE_NAMESAKE if path in namesakes else _DUPLICATE
            ):
                message = f"This says much the same as {path}. Merge the two, or tell them apart."
                yield Finding("duplicate", article.path, 1, message)
                break
        self._profiles.put(article.path, [article.title], profile)
