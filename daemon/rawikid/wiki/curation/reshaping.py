"""Merging, renaming and deleting articles. No word of a person's is lost by the first two."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from rawikid.text.markdown import inline
from rawikid.text.markdown.blocks import Block, Blocks, Kind, fingerprint
from rawikid.text.markdown.front_matter import strings_in
from rawikid.text.plain import folded
from rawikid.wiki.article import outline, places
from rawikid.wiki.article.article import Article, is_only_link, links_in, read_article
from rawikid.wiki.check.claims import checked_name
from rawikid.wiki.curation.joining import joined_articles
from rawikid.wiki.editor import index_page, removal
from rawikid.wiki.editor.editor import Editor
from rawikid.wiki.errors import Refusal
from rawikid.wiki.log.file import own_file
from rawikid.wiki.log.journal import Step
from rawikid.wiki.store.decisions import StoredDecision
from rawikid.wiki.store.links import Resolver, wikilink_name

# Gives a link's new text, or None to leave it.
Relink = Callable[[Block, inline.InlineLink], str | None]


def merge(editor: Editor, path: str, into: str) -> list[StoredDecision]:
    """Move all of an article into another, where all claims of both are held."""
    session, layout = editor.session, editor.layout
    origin, target = _free(editor, path), _free(editor, into)
    if origin.path == target.path:
        raise Refusal("invalid", "An article cannot be merged into itself. Name another.")
    moved = read_article(layout, target.path, relocated(editor, origin, target.path))
    names = [origin.title, *strings_in(origin.front_matter.get("aliases"))]
    names = [name for name in names if folded(name) != folded(target.title)]
    blocks = outline.held(outline.with_aliases(joined_articles(layout, target, moved), names))
    # What was deleted from one of them, perhaps since the other has it, is put back.
    both = read_article(layout, target.path, blocks)
    left_out = (one for one in editor.rulings.decisions if one.kind == "leave_out")
    theirs = [one for one in left_out if editor.followed(one.article) in (origin.path, target.path)]
    session.decide(one.undone() for one in theirs if both.find(one.claim))
    session.write(target, blocks, Step("", fields=(("Merged", origin.path),), quiet=True), True)
    _hand_over(editor, origin, target.path, overrule=True)
    text = f"{origin.path} is now part of {target.path}."
    one = StoredDecision(
        "alias", article=target.path, text=text, names=(target.title, origin.title)
    )
    return session.decide([replace(one, merged=origin.path)])


def rename(editor: Editor, path: str, title: str, topic: str) -> list[StoredDecision]:
    """Give an article another title, another folder or both. The old title becomes an alias."""
    old = editor.read(path)
    title = checked_name(title, "title") or old.title
    others = [one.path for one in editor.titled(title) if one.path != old.path]
    if others and folded(title) != folded(old.title):
        offer = f"Merge {old.path} into it, or choose another title."
        raise Refusal("exists", f"{others[0]} has the name “{title}”. {offer}", others[0])
    new = move(editor, old.path, title, topic, aliases=[old.title])
    text = f"{old.path} is now “{title}”, in {new}."
    text = f"{old.path} has moved to {new}." if title == old.title and new != old.path else text
    one = StoredDecision(
        "alias", article=new, text=text, names=(title, old.title), renamed=old.path
    )
    return editor.session.decide([one])


def move(
    editor: Editor,
    path: str,
    title: str,
    topic: str = "",
    overrule: bool = True,
    aliases: Sequence[str] = (),
) -> str:
    """Gives its new path. Without `overrule`, nobody asked, and a person's text is not touched."""
    session = editor.session
    with session.together():
        origin = _free(editor, path)
        if not overrule and not all(block.own for block in origin.blocks):
            raise Refusal("by_person", f"A person has written in {path}, so it stays as it is.")
        blank = editor.blank(title, topic or places.topic_of(origin.path), instead_of=origin.path)
        # On a Mac the two would be one file.
        new = origin.path if folded(blank.path) == folded(origin.path) else blank.path
        blocks = outline.with_title(relocated(editor, origin, new), title)
        blocks = outline.with_aliases(blocks, aliases, but=title)
        blocks = outline.with_origin(blocks, [0] * bool(aliases), held=True)
        step = Step("", fields=(("Renamed", f"{origin.title} ({origin.path})"),), quiet=True)
        if new == origin.path:
            session.write(origin, blocks, step, overrule)
        else:
            session.start(blank, blocks, step)
            with session.store.lock:
                session.store.revisions.move(origin.path, new)
            _hand_over(editor, origin, new, overrule)
    return new


def delete(editor: Editor, path: str, force: bool) -> list[StoredDecision]:
    """It is not written again. One in which a person has written goes to the trash, by `force`."""
    article, session = _free(editor, path), editor.session
    theirs = not all(block.own for block in article.blocks)
    if theirs and not force:
        raise Refusal(
            "by_person", f"A person has written in {article.path}. Force moves it to the trash."
        )
    decisions = session.decide(
        [StoredDecision("delete", article=article.path, names=(article.title,))]
    )
    step = Step(article.path, fields=(("Deleted article", article.path),), quiet=True)
    if theirs:
        with session.store.lock:
            session.store.trash(article.path)
        session.note(step)
    else:
        session.write(article, (), step)
    removal.unlink(session, [article.path])
    return decisions


def tidy(editor: Editor) -> list[StoredDecision]:
    """Remove the articles that an earlier release wrote, nobody touched, and the plan lacks."""
    removed = []
    for path in filter(editor.entry, editor.session.store.advice().unplanned):
        with suppress(Refusal):
            editor.remove(path, decided=True)
            removed.append(path)
    if not removed:
        raise Refusal("missing", "No article is left over from an earlier release.")
    removal.unlink(editor.session, removed)
    text = f"Removed {len(removed)} of an earlier release's articles."
    return editor.session.decide(
        [StoredDecision("delete", text=text, claim=fingerprint(str(removed)))]
    )


def _free(editor: Editor, path: str) -> Article:
    loaded, article = editor.session.meant(path)
    editor.session.require_free(loaded)
    return article


def _hand_over(editor: Editor, origin: Article, new: str, overrule: bool) -> None:
    """Lead the links to an article to its successor, and then remove it."""
    session, store = editor.session, editor.session.store
    with store.lock:
        resolver = Resolver(store.layout(), store.catalog)
        linking = [one.path for one in editor.entries() if origin.path in resolver.targets(one)]
    for path in (one for one in linking if one != origin.path):
        edit = partial(_led_on, editor, origin.path, new, overrule)
        session.change(path, edit, overrule=overrule)
    with store.lock:
        record = store.record(origin.path)
        index = store.load(own_file(store, index_page.PATH))
        page = read_article(store.layout(), index.path, index.blocks)
        blocks = _led_on(editor, origin.path, new, overrule, page)
        if blocks != index.blocks and not index.conflict:
            store.write(index, blocks)
    step = Step("", fields=(("Removed article", origin.path),), quiet=True)
    session.write(origin, (), step, overrule)
    with store.lock:
        store.forward(record, origin.path, new)


def _relinked(blocks: Blocks, relink: Relink) -> Blocks:
    """An item that was only a link goes with that."""
    result, emptied = [], []
    for index, block in enumerate(blocks):
        new = [
            (link, text) for link in links_in(block) if (text := relink(block, link)) is not None
        ]
        ranges = [(link.start, link.end, text or link.label) for link, text in new]
        result.append(replace(block, text=inline.replaced(block.text, ranges)))
        if block.own and new and not new[0][1]:
            emptied += [index] * is_only_link(block, new[0][0])
    return outline.without(tuple(result), emptied)


def relocated(editor: Editor, origin: Article, new: str) -> Blocks:
    """An article's blocks, with links that open the same files from another path."""
    store = editor.session.store
    layout = store.layout()

    def relink(block: Block, link: inline.InlineLink) -> str | None:
        if link.external or not link.name:
            return None
        with store.lock:
            path = Resolver(layout, store.catalog).resolve(origin.path, link)
        if path == new != origin.path and block.own:
            return ""
        if path == origin.path:
            return _pointed(editor, block, link, new, new)
        if link.wikilink or link.name.startswith("/"):
            return None
        start = layout.root / places.folder_of(origin.path)
        query = link.target[len(link.target.partition("#")[0].removesuffix("?plain=1")) :]
        return _with_target(block, link, places.target_from(layout, new, start / link.name) + query)

    return origin.blocks if new == origin.path else _relinked(origin.blocks, relink)


def _led_on(editor: Editor, old: str, new: str, overrule: bool, article: Article) -> Blocks:
    store = editor.session.store
    with store.lock:
        resolver = Resolver(store.layout(), store.catalog)
        items = (block for block in article.blocks if block.kind is Kind.ITEM)
        listed = {resolver.resolve(article.path, one) for b in items for one in links_in(b)}

        def relink(block: Block, link: inline.InlineLink) -> str | None:
            if not (block.own or overrule) or resolver.resolve(article.path, link) != old:
                return None
            is_entry = is_only_link(block, link)
            if block.own and (article.path == new or (is_entry and new in listed)):
                return ""
            if block.own and is_entry:
                return editor.linker.written(article.path, new, editor.read(new).title)
            return _pointed(editor, block, link, article.path, new)

        return _relinked(article.blocks, relink)


def _pointed(editor: Editor, block: Block, link: inline.InlineLink, origin: str, path: str) -> str:
    """A link with the same words and anchor, to another article."""
    store = editor.session.store
    anchor = "".join(link.target.partition("#")[1:])
    if not link.wikilink:
        return _with_target(block, link, places.target_for(store.layout(), origin, path) + anchor)
    with store.lock:
        name = wikilink_name(store.catalog, path)
    bar = "\\|" if block.kind is Kind.ROW else "|"
    has_label = "|" in block.text[link.start : link.end] or link.embed
    return _with_target(block, link, name + anchor + ("" if has_label else bar + link.name))


def _with_target(block: Block, link: inline.InlineLink, target: str) -> str:
    end = link.target_start + len(link.target)
    return block.text[link.start : link.target_start] + target + block.text[end : link.end]
