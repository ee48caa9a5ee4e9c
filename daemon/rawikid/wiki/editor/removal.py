"""Taking claims and whole articles out of the wiki, and the links that led to them."""

from collections.abc import Collection, Sequence
from functools import partial

from msgspec.structs import replace

from rawikid.bases.layout import Layout
from rawikid.text.markdown import inline
from rawikid.text.markdown.blocks import Blocks, Kind, rewritten
from rawikid.text.plain import folded
from rawikid.wiki.editor import edits
from rawikid.wiki.editor.session import EditSession
from rawikid.wiki.errors import PutOff, Refusal
from rawikid.wiki.format import forms, outline, places
from rawikid.wiki.format.article import Article, Claim, links_in
from rawikid.wiki.log.journal import Step


def without_claims(article: Article, claims: Sequence[Claim]) -> Blocks:
    """Whoever wrote them. The first side that is left of a dispute takes the first one's place."""
    ids, blocks = {claim.id for claim in claims}, article.blocks
    for claim in claims:
        heirs = (one for one in article.claims if one.against == claim.id and one.id not in ids)
        if heir := next(heirs, None):
            blocks = undisputed(blocks, heir)
    return outline.without(blocks, [place for claim in claims for place in edits.places_of(claim)])


def undisputed(blocks: Blocks, claim: Claim) -> Blocks:
    old = blocks[claim.block]
    blocks = outline.with_block(blocks, claim.block, forms.claim(forms.prose_of(old)))
    return tuple(replace(b, own=old.own) if at == claim.block else b for at, b in enumerate(blocks))


def is_empty(article: Article) -> bool:
    """Whether an article has no claim, and nothing of a person's."""
    return bool(article.blocks) and not article.claims and all(one.own for one in article.blocks)


def remove_if_empty(session: EditSession, path: str) -> bool:
    step = Step("", fields=(("Removed article", path),))
    return bool(session.change(path, lambda now: () if is_empty(now) else now.blocks, step))


def unlink(session: EditSession, removed: Collection[str]) -> dict[str, str]:
    """Take out the editor's links to removed articles. Gives those it could not write, and why."""
    with session.store.lock:
        entries = list(session.store.catalog.entries.values()) if removed else []
        stems = map(places.stem_of, removed)
        names = {folded(stem) for stem in stems if not session.store.catalog.named(stem)}
    problems = {}
    for entry in entries:
        if entry.names or any(link in removed for link in entry.links):
            try:
                edit = partial(_without_links, session.store.layout(), removed, names)
                session.change(entry.path, edit)
            except (Refusal, PutOff) as reason:
                problems[entry.path] = str(reason)
    return problems


def _without_links(
    layout: Layout, removed: Collection[str], names: Collection[str], article: Article
) -> Blocks:
    def is_dead(link: inline.InlineLink) -> bool:
        if link.wikilink:
            return folded(places.name_of(link.name)) in names
        return places.path_at(layout, article.path, link.name) in removed

    blocks, emptied = article.blocks, []
    for index, block in enumerate(blocks):
        if block.own and (dead := list(filter(is_dead, links_in(block)))):
            words = [(link.start, link.end, link.label) for link in dead]
            blocks = rewritten(blocks, index, inline.replaced(block.text, words))
            emptied += [index] * (block.kind is Kind.ITEM and is_only(block.text, dead[0]))
    return outline.without(blocks, emptied)


def is_only(item: str, link: inline.InlineLink) -> bool:
    """Whether a list's item is this link and no more."""
    return len(item[: link.start].split()) <= 1 and not item[link.end :].strip()
