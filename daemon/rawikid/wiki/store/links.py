"""What a link or a wikilink points at."""

import os
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator
from difflib import get_close_matches
from functools import cached_property
from itertools import filterfalse
from pathlib import PurePosixPath
from unicodedata import normalize

import msgspec

from rawikid.bases.layout import WIKI, Layout, is_article
from rawikid.sources.names import slug
from rawikid.text.markdown import escapes
from rawikid.text.markdown.blocks import Blocks, first_lines
from rawikid.text.markdown.inline import InlineLink
from rawikid.text.plain import folded
from rawikid.wiki.article import places
from rawikid.wiki.article.article import Article, links_in
from rawikid.wiki.store.catalog import ArticleCatalog
from rawikid.wiki.store.listing import ArticleListing

_WIKILINK = re.compile(r"\[\[(?:[^\[\]|]*\|)?([^\[\]|]*)\]\]")


class PlacedLink(msgspec.Struct, frozen=True, gc=False):
    """A link with its block, and its line and columns in the file."""

    link: InlineLink
    block: int
    line: int
    start: int
    end: int


def placed_links(blocks: Blocks) -> Iterator[PlacedLink]:
    for index, (block, line) in enumerate(zip(blocks, first_lines(blocks), strict=True)):
        line_start = counted = 0
        for link in links_in(block):
            if breaks := block.text.count("\n", counted, link.start):
                line, line_start = line + breaks, block.text.rfind("\n", counted, link.start) + 1
            counted = link.start
            length = len(block.text[link.start : link.end].partition("\n")[0])
            start = link.start - line_start
            yield PlacedLink(link, index, line, start, start + length)


class Resolver:
    """Resolves links against the catalog and these `sources`, as they are when it is made."""

    def __init__(
        self, layout: Layout, catalog: ArticleCatalog, sources: Collection[str] = ()
    ) -> None:
        self._layout = layout
        self._catalog = catalog
        self._sources = sources

    def resolve(self, article: str, link: InlineLink) -> str | None:
        """The path of the file that a link opens, if there is one in the base."""
        if link.external:
            return None
        if not link.name:
            return article
        if link.wikilink:
            return self.named(article, link.name)
        origins = [article]
        if link.name.startswith("/"):
            # The root of a site may be any folder above one of its pages.
            above = PurePosixPath(article).parents if places.is_source(article) else ()
            origins = [*(f"{folder}/" for folder in above), ""]
        paths = (places.path_at(self._layout, one, link.name.lstrip("/")) for one in origins)
        found = next(filter(None, map(self._existing, paths)), None)
        from_root = link.name.startswith("/") and not places.is_source(article)
        return found or (self._without_prefix(link.name.rstrip("/")) if from_root else None)

    def named(self, article: str, name: str) -> str | None:
        """A wikilink's file: by path, then by file name, then by title or alias."""
        bare = name.removesuffix(".md")
        if "/" in name:
            for start in (article, "wiki/", "", "raw/"):
                if path := self._existing(places.path_at(self._layout, start, name)):
                    return path
        ending = folded(f"/{bare}.md")
        entries = self._catalog.named(places.name_of(bare))
        by_file = [entry.path for entry in entries if folded(entry.path).endswith(ending)]
        found = by_file or [entry.path for entry in self._catalog.named(name)]
        # A note's wikilink means another note, also where an article has taken its name.
        if not found or places.is_source(article):
            files = self._files_by_name.get(folded(places.name_of(bare)), ())
            endings = ending, folded(f"/{name}")
            found = [path for path in files if folded(path).endswith(endings)] or found
        folder = places.folder_of(article)
        nearest = min(
            found, key=lambda path: (places.folder_of(path) != folder, path), default=None
        )
        return nearest or self._without_prefix(bare)

    def _without_prefix(self, name: str) -> str | None:
        """The one article whose whole path ends a link, as in `en/concepts/money` on a site."""
        link = folded(f"/{name.removesuffix('.md')}.md")
        entries = self._catalog.named(places.name_of(link).removesuffix(".md"))
        found = [one.path for one in entries if link.endswith(folded(one.path.removeprefix(WIKI)))]
        return found[0] if len(found) == 1 else None

    def source_named(self, article: str, name: str) -> str | None:
        """The one source that a bare name in front matter or a wikilink can mean."""
        path = self.named(article, name)
        if path and not places.is_source(path):
            return None
        files = self._files_by_name.get(folded(name.removesuffix(".md")), ())
        return path if "/" in name or len(files) == 1 else None

    def targets(self, entry: ArticleListing) -> list[str]:
        """The other articles and the sources that an article points at."""
        named = (self.named(entry.path, name) for name in entry.names)
        linked = (self._existing(path) for path in entry.links)
        paths = dict.fromkeys((*entry.sources, *linked, *named))
        return [path for path in paths if path and path != entry.path]

    def candidates(self, article: str, link: InlineLink) -> list[str]:
        """What a broken link may have meant."""
        spelled = places.path_at(self._layout, article, link.name)
        if spelled and (moved := self._catalog.followed(spelled)):
            return [moved]
        source = places.source_at(self._layout, article, without_wikilinks(link.name))
        if source and self._existing(source):
            return [source]
        name = places.name_of(link.name.rstrip("/")).removesuffix(".md")
        files = self._files_by_name.get(folded(name), [])
        if source:
            return [path for path in files if places.is_source(path)]
        return self._articles_by_slug.get(slug(name), []) or files

    def near(self, link: InlineLink) -> list[str]:
        """The articles, or else the files, whose names are most like that of a broken link."""
        name = places.name_of(link.name.rstrip("/")).removesuffix(".md")
        named = (slug(name), self._articles_by_slug), (folded(name), self._files_by_name)
        alike = (one for key, paths in named for one in map(paths.get, alike_names(key, paths)))
        return next(alike, None) or []

    def _existing(self, path: str | None) -> str | None:
        if path is None:
            return None
        for one in (path, f"{path}.md"):
            if one in (self._catalog.entries if is_article(one) else self._sources):
                return one
        # A Mac may have decomposed the accents of a name, or of the link.
        forms = (path, normalize("NFC", path), normalize("NFD", path))
        spellings = dict.fromkeys(one + ending for one in forms for ending in ("", ".md"))
        on_disk = (p for p in spellings if os.path.exists(self._layout.absolute(p)))
        return next(on_disk, None)

    @cached_property
    def _files_by_name(self) -> dict[str, list[str]]:
        files: dict[str, list[str]] = {}
        for path in (*self._catalog.attachments, *filterfalse(is_article, self._sources)):
            files.setdefault(folded(places.name_of(path).removesuffix(".md")), []).append(path)
        return files

    @cached_property
    def _articles_by_slug(self) -> dict[str, list[str]]:
        articles: dict[str, list[str]] = {}
        for path, entry in self._catalog.entries.items():
            for name in {slug(one) for one in (places.stem_of(path), entry.title, *entry.aliases)}:
                articles.setdefault(name, []).append(path)
        return articles


def alike_names(typed: str, names: Iterable[str]) -> list[str]:
    """The one name, if any, from which `typed` differs least, and by one letter in four at most."""
    return get_close_matches(typed, names, 1, 0.75)


def without_wikilinks(target: str) -> str:
    """A link's target as it was before some tool turned a word inside it into a wikilink."""
    return _WIKILINK.sub(r"\1", target)


def wikilink_name(catalog: ArticleCatalog, path: str) -> str:
    """The shortest name that tells a file from all others."""
    stem = places.stem_of(path)
    same = [one for one in catalog.named(stem) if folded(places.stem_of(one.path)) == folded(stem)]
    alone = path in catalog.entries and len(same) == 1
    return stem if alone else path.removeprefix("wiki/").removesuffix(".md")


def written_link(
    layout: Layout, catalog: ArticleCatalog, article: str, path: str, label: str, wikilink: bool
) -> str:
    """A link to an article. A name that a wikilink cannot hold gets an ordinary link."""
    name, label = wikilink_name(catalog, path), escapes.one_line(label)
    written = wikilink and _wikilink(name, label)
    return written or escapes.link(label, places.target_for(layout, article, path))


def waiting_link(link: InlineLink) -> str:
    """A wikilink to an article that is not written yet, or its words if it cannot hold them."""
    name = link.name if link.wikilink else places.stem_of(link.name)
    label = name if link.label == link.name else escapes.unescape(link.label)
    written = name and "/" not in name + label and _wikilink(name, label)
    return written or escapes.literal(label)


def _wikilink(name: str, label: str) -> str:
    """Empty if a wikilink cannot hold these words."""
    if escapes.literal(both := name + label) != both or {"|", "#", "^"} & set(both):
        return ""
    return f"[[{name}]]" if name == label else f"[[{name}|{label}]]"


def anchor_line(article: Article, anchor: str) -> int | None:
    """The line of the heading, or of Obsidian's `^block`, that an anchor names."""
    if anchor.startswith("^"):
        lines = enumerate(article.text.split("\n"), 1)
        return next((number for number, line in lines if line.rstrip().endswith(anchor)), None)
    wanted = slug(posixpath.basename(anchor.replace("#", "/"))).replace("-", "")
    headings = ((slug(one.heading).replace("-", ""), one.line) for one in article.sections)
    return next((line for name, line in headings if name == wanted), None)
