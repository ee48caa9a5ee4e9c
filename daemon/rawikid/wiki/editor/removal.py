"""Taking sources and whole articles out of the wiki, and the links that led to them."""

from collections.abc import Callable, Collection
from functools import partial

from rawikid.bases.layout import Layout
from rawikid.text.markdown import inline
from rawikid.text.markdown.blocks import Blocks, rewritten
from rawikid.text.plain import folded
from rawikid.wiki.article import outline, places
from rawikid.wiki.article.article import (
    Article,
    citations_of,
    is_empty,
    is_only_link,
    links_in,
    read_article,
)
from rawikid.wiki.article.forms import Footnote
from rawikid.wiki.editor import edits
from rawikid.wiki.editor.outdated import suffice
from rawikid.wiki.editor.session import EditSession
from rawikid.wiki.errors import PutOff, Refusal
from rawikid.wiki.log.journal import Step


def remove_sources(session: EditSession, sources: Collection[str]) -> list[str]:
    """No word of them goes into the log. A person's claims stay. Gives the problems met."""
    with session.store.lock:
        paths = sorted({path for one in sources for path in session.store.catalog.citing(one)})
    edit = partial(without_citations, session.store.layout(), lambda one: one.path in sources)
    removed, problems = [], []
    for path in paths:
        session.check_stop()
        try:
            session.change(path, edit, Step("", quiet=True))
            removed += [path] * remove_if_empty(session, path)
        except Refusal as refusal:
            problems += [] if refusal.code == "missing" else [refusal.message]
    return [*problems, *unlink(session, removed).values()]


def without_citations(layout: Layout, goes: Callable[[Footnote], bool], article: Article) -> Blocks:
    """Without the editor's claims that rest on them, too."""
    for id in [claim.id for claim in reversed(article.claims)]:
        if (claim := article.find(id)) is None:
            continue
        blocks = article.blocks
        others = [one for one in claim.citations if not goes(one)]
        if len(others) < len(claim.citations) and not claim.by_person:
            if claim.mark is None and suffice(claim, others):
                markdown = edits.markdown_of(article, claim)
                blocks = edits.reworded(layout, article, claim, markdown, others)
            else:
                blocks = edits.without_claims(article, [claim])
        elif claim.mark is not None and blocks[claim.mark].own:
            is_baseless = any(map(goes, citations_of(blocks[claim.mark], article)))
            blocks = outline.without(blocks, [claim.mark] * is_baseless)
        if blocks is not article.blocks:
            article = read_article(layout, article.path, blocks)
    return article.blocks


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
            emptied += [index] * is_only_link(block, dead[0])
    return outline.without(blocks, emptied)
