"""Taking over the sources that another tool has already compiled."""

from collections.abc import Collection, Mapping

from rawikid.wiki.article import log_entry
from rawikid.wiki.log.file import LogFile
from rawikid.wiki.store.articles import ArticleStore
from rawikid.wiki.store.links import Resolver, without_wikilinks


def adoptable(store: ArticleStore, log_file: LogFile, sources: Mapping[str, str]) -> list[str]:
    """The sources that the log does not know, and that another writer has cited or logged."""
    log_state = log_file.log_state
    unknown = {path for path, sha256 in sources.items() if sha256 and path not in log_state.states}
    if not unknown or not log_file.is_foreign:
        return []
    resolver = Resolver(store.layout(), store.catalog, sources)
    cited: set[str | None] = {*log_state.mentioned}
    for entry in store.catalog.entries.values():
        for name in (*map(without_wikilinks, entry.foreign_sources), *entry.names):
            cited.add(name if name in sources else resolver.source_named(entry.path, name))
    return sorted(path for path in unknown if path in cited and path not in log_state.unfinished)


def adoption_entry(
    store: ArticleStore, log_file: LogFile, sources: Mapping[str, str], begun: Collection[str]
) -> log_entry.LogRecord | None:
    """The entry that notes their hashes, so that a later revision is seen as one."""
    paths = [path for path in adoptable(store, log_file, sources) if path not in begun]
    fields = tuple(("Adopted", log_entry.version(path, sources[path])) for path in paths)
    return (
        log_entry.LogRecord("edit", "Sources that the wiki already cites", fields)
        if paths
        else None
    )
