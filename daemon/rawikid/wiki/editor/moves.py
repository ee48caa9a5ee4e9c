"""Following an article that a person moved or renamed."""

from functools import partial

from rawikid.text.markdown.blocks import Blocks
from rawikid.text.markdown.inline import InlineLink
from rawikid.text.plain import folded
from rawikid.wiki.article import places
from rawikid.wiki.article.article import Article
from rawikid.wiki.editor import edits
from rawikid.wiki.editor.editor import Editor
from rawikid.wiki.errors import Refusal


def follow_moves(editor: Editor) -> tuple[dict[str, str], list[str]]:
    """Mend the editor's links to and from moved articles.

    Gives their old and new paths, and the problems met.
    """
    store = editor.session.store
    with store.lock:
        moves = dict(store.catalog.moves)
        names = {folded(places.stem_of(old)): new for old, new in moves.items()}
        linking = [
            entry.path
            for entry in store.catalog.entries.values()
            if not moves.keys().isdisjoint(entry.links)
            or not names.keys().isdisjoint(map(folded, entry.names))
        ]
    origins = {new: old for old, new in moves.items()}
    problems = []
    for path in sorted({*linking, *origins}):
        try:
            editor.session.change(path, partial(_relinked, editor, origins.get(path, path), names))
        except Refusal as refusal:
            problems.append(f"The links in {path} were not mended. {refusal.message}")
    with store.lock:
        for old, new in moves.items():
            store.finish_move(old, new)
    return moves, problems


def _relinked(editor: Editor, origin: str, names: dict[str, str], article: Article) -> Blocks:
    layout, catalog = editor.layout, editor.session.store.catalog

    def relink(link: InlineLink) -> str | None:
        if link.wikilink:
            path = None if catalog.named(link.name) else names.get(folded(link.name))
            return path and editor.linker.written(article.path, path, link.label)
        path = places.source_at(layout, article.path, link.name)
        for start in (article.path, origin):
            path = path or catalog.followed(places.path_at(layout, start, link.name) or "")
        if path is None:
            return None
        anchor = link.anchor and f"#{link.anchor}"
        return f"[{link.label}]({places.target_for(layout, article.path, path)}{anchor})"

    with editor.session.store.lock:
        return edits.relinked(article.blocks, relink)
