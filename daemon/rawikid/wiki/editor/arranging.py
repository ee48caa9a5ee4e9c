"""The order of an article's claims, its other names, and the links that waited for it."""

from collections.abc import Mapping, Sequence
from functools import partial

from rawikid.text.markdown.blocks import Block, Blocks
from rawikid.text.markdown.inline import InlineLink
from rawikid.text.plain import folded
from rawikid.wiki.check.claims import checked_heading, checked_name
from rawikid.wiki.check.quotations import Finder
from rawikid.wiki.editor import edits
from rawikid.wiki.editor.editor import Editor
from rawikid.wiki.errors import Refusal
from rawikid.wiki.format import outline
from rawikid.wiki.format.article import Article

MOST_ALIASES = 12


def arrange(editor: Editor, path: str, sections: Mapping[str, Sequence[str]]) -> None:
    """Put claims in this order at the end of these sections. A dispute moves whole."""
    article = editor.read(path)
    known = {folded(name) for name in article.headings}
    named: dict[str, list[str]] = {}
    for heading, ids in sections.items():
        cited = (article.claim(id).citations for id in ids)
        grounds = [ground for each in cited for ground in editor.sources.grounds(each)]
        if ids and folded(heading) != folded(article.title):
            heading = checked_heading(heading, grounds, editor.judge, lambda h: folded(h) in known)
        named.setdefault("" if folded(heading) == folded(article.title) else heading, []).extend(
            ids
        )
    editor.session.change(path, partial(_arranged, named))


def _arranged(sections: Mapping[str, Sequence[str]], article: Article) -> Blocks:
    new: dict[str, list[Block]] = {}
    placed: set[int] = set()
    for heading, ids in sections.items():
        for claim in (one for id in ids for one in edits.group_of(article, article.claim(id))):
            edits.require_changeable(article, claim)
            for place in (one for one in edits.places_of(claim) if one not in placed):
                new.setdefault(heading, []).append(article.blocks[place])
                placed.add(place)
    new = {heading: list(outline.held(tuple(each))) for heading, each in new.items()}
    blocks = outline.without_empty_sections(outline.without(article.blocks, list(placed)))
    for heading, content in new.items():
        blocks = outline.with_content(blocks, heading, content)
    return blocks


def set_aliases(editor: Editor, path: str, aliases: Sequence[str]) -> None:
    """Each must stand in a source that the article cites, and belong to no other article."""
    article = editor.read(path)
    names = list({folded(one): one for one in (checked_name(a, "name") for a in aliases)}.values())
    if len(names) > MOST_ALIASES or not all(names):
        raise Refusal("invalid", f"Give at most {MOST_ALIASES} names, none of them empty.")
    if not article.blocks[0].own:
        raise Refusal("by_person", f"A person wrote the top of {article.path}, so it stays.")
    for name in names:
        if others := [one.path for one in editor.titled(name) if one.path != article.path]:
            raise Refusal("exists", f"{others[0]} has the name “{name}”. Merge the two instead.")
        cited = dict.fromkeys(citation.path for citation in article.citations.values())
        finders = (Finder(editor.source(source).document) for source in cited)
        if not any(finder.find(finder.respelled(name)) for finder in finders):
            raise Refusal("name", f"No source of this article uses the name “{name}”.")

    def named(now: Article) -> Blocks:
        return outline.with_origin(
            outline.with_properties(now.blocks, names, now.kind), [0], held=True
        )

    editor.session.change(path, named)
    link_waiting(editor, article.path)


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
