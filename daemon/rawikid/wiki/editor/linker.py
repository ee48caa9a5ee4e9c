"""The links that one piece of work writes, in the wiki's style and to articles that exist."""

from rawikid.bases.layout import is_article
from rawikid.text.markdown.blocks import Blocks
from rawikid.text.markdown.escapes import unescape
from rawikid.text.markdown.inline import InlineLink
from rawikid.text.plain import folded
from rawikid.wiki.article import outline, places
from rawikid.wiki.article.article import Article
from rawikid.wiki.editor.linking import ArticleLinks, Linking, linked
from rawikid.wiki.editor.session import EditSession
from rawikid.wiki.errors import Refusal
from rawikid.wiki.log.journal import Step
from rawikid.wiki.store.links import Resolver, waiting_link, written_link


class Linker:
    def __init__(self, session: EditSession) -> None:
        self._session = session
        self._store = session.store

    def written(self, article: str, path: str, label: str) -> str:
        store, wikilink = self._store, self._session.style.wikilinks
        with store.lock:
            return written_link(store.layout(), store.catalog, article, path, label, wikilink)

    def asked(self, article: str, link: InlineLink) -> str:
        """A link in a proposed claim, as it is to be written. Raises `Refusal`."""
        with self._store.lock:
            usable = link.name and not link.external and not link.embed
            path = self._resolver().named(article, link.name) if usable else None
            if usable and not path and not link.name.lstrip("./").startswith("raw/"):
                return waiting_link(link)
            entry = self._store.catalog.entries.get(path) if path and is_article(path) else None
            if not entry:
                raise Refusal(
                    "link",
                    f"The link to {link.target!r} leads to no article. Link only to articles that "
                    "exist, by their path, or write the words without a link.",
                )
            names = map(folded, (entry.title, *entry.aliases))
            is_path = link.label == link.name and folded(link.name) not in names
            label = entry.title if is_path else unescape(link.label)
            return self.written(article, entry.path, label)

    def moved(self, origin: str, target: str, link: InlineLink) -> str | None:
        """A link of one article as another must write it, or None if it needs no change."""
        path = None if link.wikilink else places.path_at(self._store.layout(), origin, link.name)
        return path and self.written(target, path, unescape(link.label))

    def relate(self, path: str, other: str, step: Step | None = None) -> None:
        """List an article under another's "See also", unless that one links to it already."""

        def edit(article: Article) -> Blocks:
            catalog = self._store.catalog
            entry = catalog.entries.get(article.path)
            target = catalog.entries.get(catalog.followed(other) or "")
            with self._store.lock:
                if not entry or not target or target.path in self._resolver().targets(entry):
                    return article.blocks
            link = self.written(article.path, target.path, target.title)
            return outline.with_related(article.blocks, link, self._session.style)

        self._session.change(path, edit, step)

    def link_mentions(self, path: str, linking: Linking) -> None:
        def edit(article: Article) -> Blocks:
            resolver = self._resolver()
            gone = {folded(places.stem_of(one)): one for one in linking.gone}

            def target(link: InlineLink) -> str | None:
                if not link.wikilink:
                    return places.path_at(self._store.layout(), article.path, link.name)
                return gone.get(folded(places.name_of(link.name))) or resolver.resolve(path, link)

            def write(other: str, label: str) -> str:
                entry = self._store.catalog.entries.get(other)
                return self.written(path, other, label or (entry.title if entry else other))

            return linked(article, linking, ArticleLinks(target, write, self._session.style))

        self._session.check_stop()
        self._session.change(path, edit)

    def _resolver(self) -> Resolver:
        return Resolver(self._store.layout(), self._store.catalog)
