"""Disputes as blocks: each side records which claim it is against, wherever that may go."""

from collections.abc import Callable

from msgspec.structs import replace

from rawikid.text.markdown.blocks import Block, Blocks, spliced
from rawikid.wiki.article import forms, outline
from rawikid.wiki.article.article import Article, ClaimBlock

Reread = Callable[[Blocks], Article]


def anchors_of(claim: ClaimBlock) -> tuple[str, ...]:
    """Its id, and a footnote's label, which outlasts a change of wording."""
    return claim.id, *(one.label for one in claim.citations[:1] if forms.is_made_label(one.label))


def opponent(article: Article, side: ClaimBlock) -> ClaimBlock | None:
    anchors = set(article.blocks[side.block].origin.against)
    others = (one for one in article.claims if anchors and one.block != side.block)
    return next((c for c in others if anchors & {c.id, *(f.label for f in c.citations)}), None)


def plain(side: Block, remembering: bool = False) -> Block:
    """A side as a claim like any other, by the same author."""
    origin = side.origin if remembering else replace(side.origin, against=())
    return replace(forms.claim(forms.prose_of(side)), origin=origin)


def left_alone(article: Article) -> list[ClaimBlock]:
    """Of each dispute whose first side was deleted from the file, the next side."""
    heirs: dict[tuple[str, ...], ClaimBlock] = {}
    for side in article.claims:
        block = article.blocks[side.block]
        if block.origin.against and forms.status_of(block) and not opponent(article, side):
            heirs.setdefault(block.origin.against, side)
    return list(heirs.values())


def without_lone_sides(article: Article) -> Blocks:
    blocks = article.blocks
    for side in left_alone(article):
        blocks = spliced(blocks, side.block, side.block + 1, [plain(blocks[side.block])])
    return blocks


def resumed(article: Article, reread: Reread) -> Article:
    """A dispute that rested while a side was outdated goes on once both stand again."""
    for side in article.claims:
        block = article.blocks[side.block]
        first = None if forms.status_of(block) else opponent(article, side)
        if first and first.mark is None and side.mark is None and not first.against:
            moved = replace(forms.dispute(forms.prose_of(block)), origin=block.origin)
            new = [moved, *article.blocks[side.block + 1 : side.end + 1]]
            at = first.end + 1
            blocks = spliced(article.blocks, at, at, new)
            start = side.block + len(new) * (side.block >= at)
            return resumed(reread(outline.without(blocks, range(start, start + len(new)))), reread)
    return article


def recorded(article: Article) -> Blocks:
    """The blocks, with each side of the editor's naming the claim that it is against."""
    blocks = list(article.blocks)
    for side in article.claims:
        block = blocks[side.block]
        if block.own and (side.against or block.origin.against):
            first = article.find(side.against) if side.against else opponent(article, side)
            against = anchors_of(first) if first else ()
            blocks[side.block] = replace(block, origin=replace(block.origin, against=against))
    return tuple(blocks)
