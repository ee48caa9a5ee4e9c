"""Removing the editor's own outdated claims, and the articles that they leave empty."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import partial

from rawiki.protocol.wiki import Finding
from rawikid.bases.layout import Layout
from rawikid.text.markdown.blocks import Blocks
from rawikid.text.plain import folded
from rawikid.wiki.editor import edits
from rawikid.wiki.editor.editor import Editor
from rawikid.wiki.errors import PutOff, Refusal
from rawikid.wiki.format import places
from rawikid.wiki.format.article import Article, read_article
from rawikid.wiki.lint.faults import Fault, mended, shown
from rawikid.wiki.lint.linking import unlinked
from rawikid.wiki.log.journal import Step
from rawikid.wiki.store.links import placed_links


def prune(editor: Editor) -> Iterator[Finding]:
    """What was removed. An article that is in use is left for the next run."""
    layout, removed = editor.session.store.layout(), set()
    for entry in editor.entries():
        editor.session.check_stop()
        with suppress(Refusal, PutOff):
            if entry.outdated:
                before = editor.read(entry.path)
                editor.session.change(entry.path, partial(_pruned, layout))
                after = editor.read(entry.path)
                for claim in before.claims:
                    if claim.status == "outdated" and not after.find(claim.id):
                        message = f"{shown(claim.text)} was outdated, and is removed."
                        yield Finding("outdated", entry.path, claim.line, message, fixed=True)
            step = Step("", fields=(("Removed article", entry.path),))
            if entry.claims == entry.outdated and editor.session.change(
                entry.path, _unless_empty, step
            ):
                removed.add(entry.path)
                yield Finding("empty", entry.path, 1, "It had no claim left, and is removed.", True)
    for entry in editor.entries() if removed else ():
        if entry.names or not removed.isdisjoint(entry.links):
            with suppress(Refusal, PutOff):
                editor.session.change(entry.path, partial(_without_links, editor, removed))


def is_empty(article: Article) -> bool:
    """Whether an article has no claim, and nothing of a person's."""
    return bool(article.blocks) and not article.claims and all(one.own for one in article.blocks)


def _unless_empty(article: Article) -> Blocks:
    return () if is_empty(article) else article.blocks


def _pruned(layout: Layout, article: Article) -> Blocks:
    for id in [claim.id for claim in reversed(article.claims) if claim.status == "outdated"]:
        with suppress(Refusal):
            if (claim := article.claim(id)).status == "outdated":
                article = read_article(layout, article.path, edits.withdrawn(article, claim))
    return article.blocks


def _without_links(editor: Editor, removed: Collection[str], article: Article) -> Blocks:
    layout = editor.session.store.layout()
    names = {folded(places.stem_of(path)) for path in removed}
    patches = [
        unlinked(article, placed)
        for placed in placed_links(article.blocks)
        if places.path_at(layout, article.path, name := placed.link.name) in removed
        or (placed.link.wikilink and folded(name) in names and not editor.titled(name))
    ]
    return mended(article, (Fault("broken_link", 0, "", "", (patch,)) for patch in patches))
