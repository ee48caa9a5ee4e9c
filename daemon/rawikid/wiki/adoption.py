"""Taking over the sources that another tool has already compiled."""

from collections.abc import Collection, Mapping

from rawikid.wiki import log
from rawikid.wiki.links import Resolver, without_wikilinks
from rawikid.wiki.logbook import Logbook
from rawikid.wiki.shelf import Shelf


def adoptable(shelf: Shelf, logbook: Logbook, sources: Mapping[str, str]) -> list[str]:
    """The sources that the log does not know, and that another writer has cited or logged."""
    ledger = logbook.ledger
    unknown = {path for path, sha256 in sources.items() if sha256 and path not in ledger.states}
    if not unknown or not logbook.is_foreign:
        return []
    resolver = Resolver(shelf.layout(), shelf.catalog, sources)
    cited: set[str | None] = {*ledger.mentioned}
    for entry in shelf.catalog.entries.values():
        for name in (*map(without_wikilinks, entry.borrowed), *entry.names):
            cited.add(name if name in sources else resolver.source_named(entry.path, name))
    return sorted(path for path in unknown if path in cited and path not in ledger.unfinished)


def adoption_entry(
    shelf: Shelf, logbook: Logbook, sources: Mapping[str, str], begun: Collection[str]
) -> log.Entry | None:
    """The entry that notes their hashes, so that a later revision is seen as one."""
    paths = [path for path in adoptable(shelf, logbook, sources) if path not in begun]
    fields = tuple(("Adopted", log.version(path, sources[path])) for path in paths)
    return log.Entry("edit", "Sources that the wiki already cites", fields) if paths else None
