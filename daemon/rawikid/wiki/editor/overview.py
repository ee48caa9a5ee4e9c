"""The top of the index: the subjects that most sources speak of, and what each is."""

import heapq

from rawikid.bases.layout import Layout
from rawikid.text.markdown import escapes
from rawikid.text.markdown.blocks import Block, Blocks, Kind, spliced
from rawikid.text.words import is_unspaced
from rawikid.wiki.article import forms, outline
from rawikid.wiki.article.article import SERIES, SUBJECT
from rawikid.wiki.store.catalog import ArticleCatalog
from rawikid.wiki.store.links import written_link
from rawikid.wiki.store.listing import ArticleListing

MAIN_SUBJECTS = 20
# What is left of a subject that opens with some news of it, since no source says what it is.
_UNEXPLAINED = 0.25
HEADINGS = ("Main subjects", "主要主题")


def sources_of(entry: ArticleListing) -> int:
    return len(entry.standing_sources) + entry.more_sources


def main_subjects(entries: list[ArticleListing], most: int = MAIN_SUBJECTS) -> list[ArticleListing]:
    subjects = (one for one in entries if one.kind == SUBJECT or one.more_sources)
    standing = (one for one in subjects if one.standing_sources and one.kind != SERIES)
    return heapq.nsmallest(most, standing, key=lambda one: (-_weight(one), one.path))


def _weight(entry: ArticleListing) -> float:
    return sources_of(entry) * (_UNEXPLAINED if entry.opens_with_news else 1)


def without_overview(blocks: Blocks) -> Blocks:
    headings = [forms.heading(2, one).text for one in HEADINGS]
    start = next((at for at, one in enumerate(blocks) if one.own and one.text in headings), None)
    if start is None:
        return blocks
    later = (at for at in range(start + 1, len(blocks)) if blocks[at].kind is Kind.HEADING)
    section = range(start, next(later, len(blocks)))
    return outline.without(blocks, [at for at in section if blocks[at].own])


def with_overview(layout: Layout, catalog: ArticleCatalog, path: str, blocks: Blocks) -> Blocks:
    """In paragraphs, since rows and items are the index's list of all articles."""
    if not (main := main_subjects(list(catalog.entries.values()))):
        return blocks
    chinese = is_unspaced(" ".join(one.summary for one in main))
    new = [forms.heading(2, HEADINGS[chinese])]
    for entry in main:
        link = written_link(layout, catalog, path, entry.path, entry.title, wikilink=False)
        sources = sources_of(entry)
        count = f"（{sources} 个来源）" if chinese else f" ({sources} sources)"
        said = ("：" if chinese else ": ") + escapes.inline(entry.summary)
        new.append(Block(Kind.PARAGRAPH, link + count + said * (not entry.opens_with_news)))
    at = next((at for at, one in enumerate(blocks) if one.text.startswith("## ")), len(blocks))
    return spliced(blocks, at, at, new)
