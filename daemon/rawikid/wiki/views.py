"""The wiki as the web page and the language server show it."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress

from cachetools import LRUCache

from rawiki.errors import InvalidRequest, NotFound
from rawiki.protocol import wiki as wire
from rawiki.protocol.curation import ArticleChange, ArticleHistory
from rawikid.bases.layout import Layout, is_article
from rawikid.sources.document import ReadSource, SourceError
from rawikid.text.markdown import inline
from rawikid.text.markdown.blocks import Kind
from rawikid.text.plain import shortened, unix_lines
from rawikid.wiki.article import forms, log_entry, places
from rawikid.wiki.article.article import Article, read_article
from rawikid.wiki.check.claims import Sources
from rawikid.wiki.editor.session import EditSession
from rawikid.wiki.errors import Refusal
from rawikid.wiki.log import history
from rawikid.wiki.log.state import verdicts_in
from rawikid.wiki.store.links import Resolver, anchor_line, placed_links
from rawikid.wiki.store.listing import listing_of
from rawikid.wiki.store.ownership import parse_owned

# About a paragraph on each side of a quotation.
_CONTEXT_CHARS = 300
_MENTION_CHARS = 400
_REMEMBERED_MENTIONS = 4000

# Gives what a reader may see of an article.
Shown = Callable[[Article], Article | None]


def article_at(session: EditSession, path: str, text: str | None) -> Article:
    """Any Markdown file of the wiki, or unsaved text that stands in for it."""
    store = session.store
    if not path.startswith("wiki/") or not path.lower().endswith(".md") or "/." in path:
        raise InvalidRequest(f"{path!r} is no article. Give a path such as wiki/topic/name.md.")
    store.layout().resolve(path)
    with store.lock:
        if text is not None:
            blocks = parse_owned(text.removeprefix("\ufeff"), store.record(path).origins)
            return read_article(store.layout(), path, blocks)
        try:
            if is_article(path):
                return session.open(path)[1]
            if (loaded := store.load(path)).stored:
                return read_article(store.layout(), path, loaded.blocks)
        except (Refusal, SourceError) as error:
            if error.code != "missing":
                raise InvalidRequest(error.message) from None
    raise NotFound(f"There is no article {path}. `rawiki tree wiki` lists them.")


class Views:
    def __init__(self, session: EditSession, read: ReadSource) -> None:
        self._session = session
        self._store = session.store
        self._read = read
        self._mentioned: LRUCache[object, list[wire.Mention]] = LRUCache(_REMEMBERED_MENTIONS)
        self._last_page: tuple[object, wire.LogPage] | None = None

    def list_articles(self, shown: Shown | None = None) -> list[wire.ArticleSummary]:
        with self._store.lock:
            entries = sorted(self._store.catalog.entries.values(), key=lambda entry: entry.path)
        if shown:
            articles = map(shown, filter(None, (self._session.find(e.path) for e in entries)))
            unread = [entry for entry in entries if entry.problem]
            entries = [listing_of(self._layout, one) for one in articles if one] + unread
        return [
            wire.ArticleSummary(
                e.path,
                e.title,
                e.topic,
                e.summary,
                e.updated,
                len(e.sources),
                e.disputed,
                e.outdated,
                e.unverified,
                e.kind,
                list(e.aliases),
                e.more_sources,
                e.claims,
            )
            for e in entries
        ]

    def read_article(
        self, path: str, text: str | None, shown: Shown | None = None
    ) -> wire.ArticleView:
        whole = article_at(self._session, path, text)
        if not (article := shown(whole) if shown else whole):
            raise NotFound(f"No source says any more what {path} says.")
        entry = listing_of(self._layout, article)
        sources = Sources(self._read)
        by_source = sorted(article.citations.values(), key=lambda citation: citation.path)
        citations = [self._citation(sources, citation) for citation in by_source]
        claims = [
            wire.Claim(
                c.line,
                c.end_line,
                c.text,
                c.status,
                [one.label for one in c.citations],
                c.by_person,
                c.id,
                c.against,
                c.date,
                c.unverified,
            )
            for c in article.claims
            if c.citations or c.status != "current"
        ]
        with self._store.lock:
            links = list(self._links(article))
        return wire.ArticleView(
            "",
            article.path,
            self._absolute(article.path),
            article.title,
            unix_lines(article.text),
            entry.updated,
            list(entry.sources),
            claims,
            sorted(citations, key=lambda citation: citation.article_line),
            links,
            self.citing(article.path),
        )

    def citing(self, path: str) -> list[wire.Mention]:
        """The claims that cite a source, and the lines that link to a source or an article."""
        self._layout.absolute(path)
        mentions: list[wire.Mention] = []
        with self._store.lock:
            resolver = self._resolver()
            for entry in self._store.catalog.mentioning(path):
                # Where a wikilink leads depends on other articles too.
                revision = self._store.catalog.revision if entry.names else 0
                key = path, entry.path, entry.stamp, revision
                if (found := self._mentioned.get(key)) is None:
                    article = self._session.find(entry.path)
                    found = self._mentions(article, path, resolver) if article else []
                    self._mentioned[key] = found
                mentions += found
        return mentions

    def resolve(self, path: str, targets: list[str], sources: Collection[str]) -> list[str | None]:
        written = (one if one.startswith("[[") else f"[](<{one}>)" for one in targets)
        links = [inline.links(one) for one in written]
        with self._store.lock:
            resolver = Resolver(self._layout, self._store.catalog, sources)
            return [resolver.resolve(path, found[0]) if found else None for found in links]

    def graph(self) -> wire.LinkGraph:
        with self._store.lock:
            resolver = self._resolver()
            entries = sorted(self._store.catalog.entries.values(), key=lambda entry: entry.path)
            targets = [resolver.targets(entry) for entry in entries]
        nodes = [wire.Node(entry.path, entry.title, "article", entry.topic) for entry in entries]
        numbers = {node.path: number for number, node in enumerate(nodes)}
        edges = []
        for number, paths in enumerate(targets):
            for path in paths:
                if path not in numbers and places.is_source(path):
                    numbers[path] = len(nodes)
                    nodes.append(wire.Node(path, places.name_of(path), "source"))
                edges += [(number, numbers[path])] if path in numbers else []
        return wire.LinkGraph(nodes, edges)

    def history(self, since: str, path: str | None) -> tuple[str, list[ArticleHistory]]:
        """The day that `since` means, and the changes from it on, under today's paths."""
        day = history.day_meant(since, self._session.log_file.now().date())
        with self._store.lock:
            text, catalog = self._session.log_file.text(), self._store.catalog
        articles: dict[str, list[ArticleChange]] = {}
        for old, change in history.changes_since(text, day):
            now = catalog.followed(old) or old
            if now == old or change.kind != "deleted":
                articles[now] = articles.pop(now, [])
                articles[now].append(change)
        found = []
        for now, changes in reversed(articles.items()):
            entry = catalog.entries.get(now)
            title = entry.title if entry else places.stem_of(now)
            if path is None or path in (now, title):
                found.append(ArticleHistory(now, title, entry is not None, changes))
        return day, found

    def log_page(self, limit: int, offset: int) -> wire.LogPage:
        key, last = (self._session.log_file.signature, limit, offset), self._last_page
        if last is None or last[0] != key:
            last = self._last_page = key, self._read_log_page(limit, offset)
        return last[1]

    def _read_log_page(self, limit: int, offset: int) -> wire.LogPage:
        with self._store.lock:
            text = self._session.log_file.text()
        headings = list(log_entry.HEADING.finditer(text))
        end = max(0, len(headings) - offset)
        entries, line, counted = [], 1, 0
        for heading in headings[max(0, end - limit) : end]:
            line, counted = line + text.count("\n", counted, heading.start()), heading.start()
            body = log_entry.body_of(heading)
            entry = log_entry.read_entry(heading)
            details = [one.rstrip() for one in body.split("\n") if not log_entry.MARKER.match(one)]
            entries.append(
                wire.LogEntry(
                    heading["date"],
                    entry.operation,
                    entry.title,
                    line,
                    list(verdicts_in(entry.value("Disposition"))),
                    log_entry.read_version(entry.value("Raw"))[0] or None,
                    entry.values("Article"),
                    list(filter(None, details)),
                    entry.operation,
                )
            )
        return wire.LogPage("", entries[::-1], len(headings))

    @property
    def _layout(self) -> Layout:
        return self._store.layout()

    def _absolute(self, path: str) -> str:
        return str(self._layout.absolute(path))

    def _resolver(self) -> Resolver:
        return Resolver(self._layout, self._store.catalog, self._session.log_file.log_state.present)

    def _citation(self, sources: Sources, cited: forms.Footnote) -> wire.Citation:
        known = (
            cited.label,
            cited.article_line,
            cited.path,
            self._absolute(cited.path),
            cited.quote,
        )
        with suppress(SourceError):
            if span := sources.locate(cited):
                text = sources.source(cited.path).document.text
                before = text[max(0, span.start - _CONTEXT_CHARS) : span.start]
                after = text[span.end : span.end + _CONTEXT_CHARS]
                line = None if span.page else span.line
                return wire.Citation(
                    *known, True, line, span.page, span.start, span.end, before, after
                )
        return wire.Citation(*known, False, cited.line, cited.page)

    def _links(self, article: Article) -> Iterator[wire.Link]:
        resolver = self._resolver()
        for placed in placed_links(article.blocks):
            link, target_line = placed.link, forms.place_in(placed.link.anchor)[0]
            path = resolver.resolve(article.path, link)
            if path and link.anchor and is_article(path) and not target_line:
                target = article if path == article.path else self._session.find(path)
                target_line = anchor_line(target, link.anchor) if target else None
            absolute = path and self._absolute(path)
            yield wire.Link(
                placed.line,
                placed.start,
                placed.end,
                link.target,
                path,
                absolute,
                link.anchor,
                target_line,
            )

    def _mentions(self, article: Article, path: str, resolver: Resolver) -> list[wire.Mention]:
        where = (article.path, self._absolute(article.path), article.title)
        mentions = [
            wire.Mention(*where, claim.line, claim.text, citation.quote, citation.line)
            for claim in article.claims
            for citation in claim.citations
            if citation.path == path
        ]
        lines: dict[int, wire.Mention] = {}
        for placed in placed_links(article.blocks):
            block = article.blocks[placed.block]
            repeats = block.own or block.kind is Kind.FOOTNOTE or forms.is_header(block)
            if not (mentions and repeats) and resolver.resolve(article.path, placed.link) == path:
                text = shortened(inline.plain(forms.prose_of(block)), _MENTION_CHARS)
                lines[placed.line] = wire.Mention(*where, placed.line, text)
        return [*mentions, *lines.values()]
