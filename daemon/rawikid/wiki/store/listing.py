"""What is kept in memory of each article."""

import sys
from collections.abc import Iterator

import msgspec

from rawikid.bases.layout import Layout
from rawikid.sources.names import file_name
from rawikid.text.markdown import inline
from rawikid.text.markdown.blocks import Kind, fingerprint
from rawikid.text.markdown.front_matter import strings_in
from rawikid.text.plain import shortened
from rawikid.text.tables import pipe_cells
from rawikid.wiki.article import forms, places, repeats
from rawikid.wiki.article.article import DATE_KEYS, Article, ClaimBlock, links_in, updated_in

SOURCE_KEYS = ("sources", "source", "raw")


class ArticleListing(msgspec.Struct, frozen=True, gc=False):
    """The catalog's summary of one article.

    `sources` are all that the article cites or links to, and `links` the articles.

    `standing` are the ids of its claims that are not outdated, and `standing_sources` theirs.
    `foreign_sources` are those that a person or another tool cited, as paths or as bare names.
    `names` are its wikilinks. `own` says that the editor started it, and `traits` how
    another writer laid it out. One that is `intact` is all as the editor checked it: each claim
    stands once, with its footnotes and no mark, and each link is to a whole file.
    """

    path: str
    title: str
    topic: str
    summary: str = ""
    updated: str | None = None
    sources: tuple[str, ...] = ()
    links: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    claims: int = 0
    disputed: int = 0
    outdated: int = 0
    stamp: str = ""
    standing_sources: tuple[str, ...] = ()
    foreign_sources: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    own: bool = False
    traits: tuple[tuple[str, str], ...] = ()
    problem: str = ""
    kind: str = ""
    more_sources: int = 0
    conflict: int = 0
    unverified: int = 0
    opens_with_news: bool = False
    standing: frozenset[str] = frozenset()
    has_secret: bool = False
    intact: bool = False


def listing_of(layout: Layout, article: Article) -> ArticleListing:
    sources = dict.fromkeys(citation.path for citation in article.citations.values())
    foreign_sources = dict.fromkeys(_named_sources(layout, article))
    sources |= dict.fromkeys(filter(places.is_source, foreign_sources))
    sources |= {one.path: None for claim in article.claims for one in claim.citations}
    links: dict[str, None] = {}
    names: dict[str, None] = {}
    links_are_plain = True
    for block in article.blocks:
        if block.own and (block.kind is Kind.FOOTNOTE or forms.is_header(block)):
            continue
        for link in links_in(block):
            links_are_plain &= link.external or not (link.anchor or link.wikilink)
            if link.external or not link.name:
                continue
            if source := places.source_at(layout, article.path, link.name):
                sources[source] = None
                foreign_sources |= {} if block.own else {source: None}
            elif link.wikilink:
                names[link.name] = None
            elif path := places.linked_at(layout, article.path, link.name):
                links[path] = None
            else:
                links_are_plain = False
    standing = [claim for claim in article.claims if claim.status != "outdated"]
    own = any(article.blocks[one.block].own for one in article.sections if one.role == "title")
    described = (strings_in(article.front_matter.get(key)) for key in ("summary", "description"))
    summaries = [text for texts in described for text in texts]
    summaries += (_opening(article, claim) for claim in standing[:1])
    return ArticleListing(
        sys.intern(article.path),
        article.title,
        sys.intern(places.topic_of(article.path)),
        shortened(summaries[0]) if summaries else "",
        updated_in(article.blocks, article.front_matter),
        tuple(map(sys.intern, sources)),
        tuple(map(sys.intern, links)),
        tuple(strings_in(article.front_matter.get("aliases"))),
        len(article.claims),
        len({claim.against or claim.id for claim in standing if claim.status == "disputed"}),
        len(article.claims) - len(standing),
        fingerprint(article.text),
        tuple({sys.intern(path) for claim in standing for path in claim.sources}),
        tuple(foreign_sources),
        tuple(names),
        own,
        () if own else tuple(_traits(article, wikilinks=len(names) > len(links))),
        kind=article.kind,
        unverified=sum(claim.unverified for claim in standing),
        more_sources=max(map(forms.tally_in, article.blocks), default=0),
        opens_with_news=any(claim.label or claim.heading for claim in standing[:1]),
        standing=frozenset(claim.id for claim in standing),
        has_secret=any(claim.has_secret for claim in article.claims if not claim.by_person),
        intact=links_are_plain and _is_intact(article),
    )


def _opening(article: Article, claim: ClaimBlock) -> str:
    """Of a table, its caption and the names of its columns."""
    if claim.body and (header := article.blocks[claim.block + 1]).kind is Kind.ROW:
        names = filter(None, map(inline.plain, pipe_cells(header.text)))
        return f"{claim.text.partition(' |')[0]} {', '.join(names)}"
    return claim.text


def _is_intact(article: Article) -> bool:
    blocks, claims = article.blocks, article.claims
    marks = (mark[1] for block in blocks for mark in inline.marks(block.text))
    return (
        all(block.own and not block.origin.held for block in blocks)
        and all(one.citations and one.status == "current" for one in claims)
        and 0 < len(claims) == len({one.id for one in claims})
        and not (article.namesakes or repeats.repeated_headers(article))
        and all(label in article.citations for label in marks)
    )


def _named_sources(layout: Layout, article: Article) -> Iterator[str]:
    if article.front_matter and not article.blocks[0].own:
        for key in SOURCE_KEYS:
            for value in strings_in(article.front_matter.get(key)):
                name = next((link.name for link in inline.links(value)), value)
                yield places.source_at(layout, article.path, name) or name


def _traits(article: Article, wikilinks: bool) -> Iterator[tuple[str, str]]:
    stem, keys = places.stem_of(article.path), article.front_matter
    if " " in stem:
        yield "names", "spaced"
    elif "-" in stem and stem.islower() and stem != file_name(article.title):
        yield "names", "slug"
    if wikilinks:
        yield "links", "wikilinks"
    if keys:
        yield "front matter", ""
        yield from [("source key", key) for key in SOURCE_KEYS if key in keys][:1]
        yield from [("date key", key) for key in DATE_KEYS if key in keys][:1]
    if any(map(forms.is_header, article.blocks[:4])):
        yield "header", ""
    yield from {(one.role, one.heading) for one in article.sections if one.role in _LISTS}


_LISTS = ("related", "sources")
