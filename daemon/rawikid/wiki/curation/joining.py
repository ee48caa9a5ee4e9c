"""Joining the blocks of two articles, for a merge."""

from itertools import count

from msgspec.structs import replace

from rawikid.bases.layout import Layout
from rawikid.text.markdown.blocks import TYPED, Block, Blocks, Kind
from rawikid.text.plain import folded
from rawikid.wiki.article import forms, labels, outline
from rawikid.wiki.article.article import Article, read_article
from rawikid.wiki.article.style import Style
from rawikid.wiki.editor import edits

# A merged article takes these from the one that stays.
_TAKEN_OVER = {"aliases", "title", "type"}


def joined_articles(layout: Layout, target: Article, origin: Article) -> Blocks:
    """`origin` is read as if it lay where `target` does. What that has already is not repeated."""
    origin = read_article(layout, origin.path, _relabelled(origin, target))
    skipped: set[int] = set()
    for claim in origin.claims:
        same = target.find(claim.id)
        group = edits.group_of(origin, claim)
        if same and all(target.find(one.id) and edits.is_changeable(origin, one) for one in group):
            skipped.update(edits.places_of(claim))
            more = [one for one in claim.citations if one.path not in same.sources]
            if more and same.mark is claim.mark is None and edits.is_changeable(target, same):
                markdown, cited = edits.markdown_of(target, same), [*same.citations, *more]
                blocks = edits.reworded(layout, target, same, markdown, cited)
                target = read_article(layout, target.path, blocks)
    blocks, there = target.blocks, {block.fingerprint for block in target.blocks}
    for (heading, role), new in _sections(origin, skipped).items():
        if all(block.fingerprint in there for block in new):
            continue
        if role == "footnotes":
            blocks = outline.with_footnotes(blocks, [b for b in new if b.fingerprint not in there])
        elif role == "related" and all(block.kind is Kind.ITEM for block in new):
            for block in (one for one in new if one.fingerprint not in there):
                blocks = outline.with_related(blocks, forms.prose_of(block), Style())
        else:
            opening = folded(heading) == folded(target.title)
            blocks = outline.with_content(blocks, "" if opening else heading, new)
    return _with_owners(blocks, origin, target)


def _relabelled(origin: Article, target: Article) -> Blocks:
    theirs = {forms.footnote_label(block): block.fingerprint for block in target.blocks}
    taken, new = forms.labels_in(target.blocks), {}
    every = taken | forms.labels_in(origin.blocks)
    for block in origin.blocks:
        if (label := forms.footnote_label(block)) in taken and theirs.get(
            label
        ) != block.fingerprint:
            new[label] = next(one for n in count(2) if (one := f"{label}-{n}") not in every)
    return tuple(
        block
        if block.kind is Kind.VERBATIM
        else replace(block, text=labels.relabelled(block.text, new))
        for block in origin.blocks
    )


def _sections(origin: Article, skipped: set[int]) -> dict[tuple[str, str], list[Block]]:
    """The blocks that move, by their heading and its role."""
    starts = {section.block: section for section in origin.sections}
    sections: dict[tuple[str, str], list[Block]] = {}
    place = ("", "content")
    for index, block in enumerate(origin.blocks):
        if section := starts.get(index):
            place = ("", "content") if section.role == "title" else (section.heading, section.role)
            sections.setdefault(place, [])
        elif block.kind is Kind.FOOTNOTE:
            sections.setdefault(("", "footnotes"), []).append(block)
            place = place if place[1] == "content" else ("", "content")
        elif block.kind is Kind.FRONT_MATTER:
            if not block.own and origin.front_matter.keys() - _TAKEN_OVER:
                properties = "\n".join(["```yaml", *block.text.splitlines()[1:-1], "```"])
                sections.setdefault(place, []).append(Block(Kind.VERBATIM, properties))
        elif index not in skipped and block.text.strip() and not _is_derived(block, place[1]):
            sections.setdefault(place, []).append(block)
    return sections


def _is_derived(block: Block, role: str) -> bool:
    return block.own and (forms.is_header(block) or forms.tally_in(block) > 0 or role == "sources")


def _with_owners(blocks: Blocks, origin: Article, target: Article) -> Blocks:
    """Whatever is put into an article counts as the editor's. Give a person theirs back."""
    ours = {one.fingerprint for one in (*origin.blocks, *target.blocks) if one.own}
    theirs = {one.fingerprint for one in origin.blocks if not one.own} - ours
    return tuple(
        replace(block, origin=TYPED)
        if block.fingerprint in theirs
        or (block.kind is Kind.VERBATIM and block.fingerprint not in ours)
        else block
        for block in blocks
    )
