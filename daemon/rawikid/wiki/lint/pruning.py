"""Removing the editor's own outdated claims, and the articles that they leave empty."""

from collections.abc import Callable, Collection, Iterator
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

# Gives the lines of an article's outdated claims that can stand again.
Recoverable = Callable[[Article], set[int]]


def prune(editor: Editor, recoverable: Recoverable) -> Iterator[Finding]:
    """What was removed, and why anything was not. That is left for the next run."""
    removed: set[str] = set()
    for entry in editor.entries():
        editor.session.check_stop()
        try:
            yield from _prune_claims(editor, entry.path, recoverable) if entry.outdated else ()
            step = Step("", fields=(("Removed article", entry.path),))
            spent = entry.claims == entry.outdated and not entry.problem
            if spent and editor.session.change(entry.path, _unless_empty, step):
                removed.add(entry.path)
                yield Finding("empty", entry.path, 1, "It had no claim left, and is removed.", True)
        except (Refusal, PutOff) as reason:
            yield Finding("outdated", entry.path, 1, f"It was not pruned: {reason}")
    for entry in editor.entries() if removed else ():
        try:
            if entry.names or not removed.isdisjoint(entry.links):
                editor.session.change(entry.path, partial(_without_links, editor, removed))
        except (Refusal, PutOff) as reason:
            message = f"Its links to pruned articles were not removed: {reason}"
            yield Finding("broken_link", entry.path, 1, message)


def _prune_claims(editor: Editor, path: str, recoverable: Recoverable) -> Iterator[Finding]:
    before = editor.read(path)
    editor.session.change(path, partial(_pruned, editor.session.store.layout(), recoverable))
    after = editor.read(path)
    for claim in before.claims:
        if claim.status == "outdated" and not after.find(claim.id):
            message = f"{shown(claim.text)} was outdated, and is removed."
            yield Finding("outdated", path, claim.line, message, fixed=True)


def is_empty(article: Article) -> bool:
    """Whether an article has no claim, and nothing of a person's."""
    return bool(article.blocks) and not article.claims and all(one.own for one in article.blocks)


def _unless_empty(article: Article) -> Blocks:
    return () if is_empty(article) else article.blocks


def _pruned(layout: Layout, recoverable: Recoverable, article: Article) -> Blocks:
    spared = recoverable(article)
    outdated = [one for one in article.claims if one.status == "outdated"]
    for id in [claim.id for claim in reversed(outdated) if claim.line not in spared]:
        claim = article.find(id)
        if claim and claim.status == "outdated" and edits.is_removable(article, claim):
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
