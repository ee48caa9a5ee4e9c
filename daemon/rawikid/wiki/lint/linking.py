"""Links that lead nowhere."""

from collections.abc import Callable, Iterator
from urllib.parse import quote

from rawikid.bases.layout import Layout, is_article
from rawikid.text.markdown.blocks import Kind
from rawikid.wiki.article import forms, places
from rawikid.wiki.article.article import Article
from rawikid.wiki.lint.faults import Fault, Patch, whole
from rawikid.wiki.store.catalog import ArticleCatalog
from rawikid.wiki.store.links import PlacedLink, Resolver, anchor_line, placed_links, wikilink_name

_MOST_NAMED = 3


class LinkCheck:
    """`read` gives another article, or None if that cannot be read."""

    def __init__(
        self,
        layout: Layout,
        catalog: ArticleCatalog,
        resolver: Resolver,
        read: Callable[[str], Article | None],
    ) -> None:
        self._layout, self._catalog, self._resolver, self._read = layout, catalog, resolver, read

    def faults(self, article: Article) -> Iterator[Fault]:
        for placed in placed_links(article.blocks):
            block, link = article.blocks[placed.block], placed.link
            # The sources of footnotes are checked with their quotations.
            cites = forms.footnote_label(block) in article.citations
            if link.external or cites or (block.own and forms.is_header(block)):
                continue
            path = self._resolver.resolve(article.path, link)
            if path is None and not self._is_outside(article, placed):
                yield self.broken(article, placed)
            elif path and is_article(path) and link.anchor and not any(forms.place_in(link.anchor)):
                target = article if path == article.path else self._read(path)
                if target and not _has_anchor(target, link.anchor):
                    message = f"{path} has no heading “{link.anchor}”."
                    yield Fault("broken_link", placed.line, message)

    def broken(self, article: Article, placed: PlacedLink) -> Fault:
        link = placed.link
        written = f"[[{link.target}]]" if link.wikilink else link.target
        message = f"The link {written} leads nowhere."
        meant = self._resolver.candidates(article.path, link)
        # A guess is only offered, so the editor's own links, which lint mends unasked, get none.
        if not meant and not article.blocks[placed.block].own:
            meant = self._resolver.near(link)
        if len(meant) == 1:
            patch = self._retargeted(article, placed, meant[0])
            return Fault("broken_link", placed.line, message, f"Link to {meant[0]}.", (patch,))
        if meant:
            named = " or ".join(meant[:_MOST_NAMED])
            return Fault("broken_link", placed.line, f"{message} It may mean {named}.")
        if not link.wikilink and (
            source := places.source_at(self._layout, article.path, link.name)
        ):
            return Fault("missing_source", placed.line, f"There is no source {source}.")
        if not article.blocks[placed.block].own:
            return Fault("broken_link", placed.line, message)
        return Fault(
            "broken_link", placed.line, message, "Remove it.", (unlinked(article, placed),)
        )

    def _is_outside(self, article: Article, placed: PlacedLink) -> bool:
        """Whether a link opens a file beside the base's raw/ and wiki/, such as its README."""
        folder = self._layout.root / places.folder_of(article.path)
        try:
            return not placed.link.wikilink and (folder / placed.link.name).exists()
        except (OSError, ValueError):
            return False

    def _retargeted(self, article: Article, placed: PlacedLink, path: str) -> Patch:
        link = placed.link
        if link.wikilink:
            target = wikilink_name(self._catalog, path) + (link.anchor and f"#{link.anchor}")
        else:
            anchor = link.anchor and f"#{quote(link.anchor, safe='=')}"
            target = places.target_for(self._layout, article.path, path) + anchor
        return Patch(placed.block, link.target_start, link.target_start + len(link.target), target)


def unlinked(article: Article, placed: PlacedLink) -> Patch:
    """An item that is only a link goes. In prose, the link's words stay."""
    block, link = article.blocks[placed.block], placed.link
    if block.kind is Kind.ITEM and forms.prose_of(block) == block.text[link.start : link.end]:
        return whole(article, placed.block, "")
    return Patch(placed.block, link.start, link.end, link.label)


def _has_anchor(article: Article, anchor: str) -> bool:
    # GitHub numbers the second heading of one name, and HTML may give any element an id.
    names = (anchor, anchor.rpartition("-")[0] if anchor[-1].isdigit() else anchor)
    return any(anchor_line(article, name) for name in names) or f'="{anchor}"' in article.text
