"""Removing the editor's own outdated claims, and the articles that they leave empty."""

from collections.abc import Callable, Iterator
from functools import partial

from rawiki.protocol.wiki import Finding
from rawikid.bases.layout import Layout
from rawikid.text.markdown.blocks import Blocks
from rawikid.wiki.article.article import Article, read_article
from rawikid.wiki.editor import edits, removal
from rawikid.wiki.editor.editor import Editor
from rawikid.wiki.errors import PutOff, Refusal
from rawikid.wiki.lint.faults import shown

# Gives the lines of an article's outdated claims that can stand again.
Recoverable = Callable[[Article], set[int]]


def prune(editor: Editor, recoverable: Recoverable) -> Iterator[Finding]:
    """What was removed, and why anything was not. That is left for the next run."""
    removed: set[str] = set()
    for entry in editor.entries():
        editor.session.check_stop()
        try:
            yield from _prune_claims(editor, entry.path, recoverable) if entry.outdated else ()
            spent = entry.claims == entry.outdated and not entry.problem
            if spent and removal.remove_if_empty(editor.session, entry.path):
                removed.add(entry.path)
                yield Finding("empty", entry.path, 1, "It had no claim left, and is removed.", True)
        except (Refusal, PutOff) as reason:
            yield Finding("outdated", entry.path, 1, f"It was not pruned: {reason}")
    for path, why in removal.unlink(editor.session, removed).items():
        message = f"Its links to pruned articles were not removed: {why}"
        yield Finding("broken_link", path, 1, message)


def _prune_claims(editor: Editor, path: str, recoverable: Recoverable) -> Iterator[Finding]:
    before = editor.read(path)
    editor.session.change(path, partial(_pruned, editor.session.store.layout(), recoverable))
    after = editor.read(path)
    for claim in before.claims:
        if claim.status == "outdated" and not after.find(claim.id):
            message = f"{shown(claim.text)} was outdated, and is removed."
            yield Finding("outdated", path, claim.line, message, fixed=True)


def _pruned(layout: Layout, recoverable: Recoverable, article: Article) -> Blocks:
    spared = recoverable(article)
    outdated = [one for one in article.claims if one.status == "outdated"]
    for id in [claim.id for claim in reversed(outdated) if claim.line not in spared]:
        claim = article.find(id)
        if claim and claim.status == "outdated" and edits.is_removable(article, claim):
            article = read_article(layout, article.path, edits.withdrawn(article, claim))
    return article.blocks
