"""Rewriting the wikilinks to an article that did not exist when they were written."""

from rawikid.text.markdown.blocks import Blocks
from rawikid.text.markdown.inline import InlineLink
from rawikid.text.plain import folded
from rawikid.wiki.article.article import Article
from rawikid.wiki.editor import edits
from rawikid.wiki.editor.editor import Editor


def link_waiting(editor: Editor, path: str) -> None:
    """Give the wikilinks that named an article before it was written the wiki's own style."""
    entry = editor.entry(path)
    names = set(map(folded, (entry.title, *entry.aliases))) if entry else set()

    def relinked(article: Article) -> Blocks:
        def relink(link: InlineLink) -> str | None:
            waited = link.wikilink and not link.anchor and folded(link.name) in names
            return editor.linker.written(article.path, path, link.label) if waited else None

        return edits.relinked(article.blocks, relink)

    for other in editor.entries():
        if not names.isdisjoint(map(folded, other.names)) and not editor.kept_off(other.path):
            editor.session.change(other.path, relinked)
