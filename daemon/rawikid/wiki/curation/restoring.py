"""An article's earlier revisions, and bringing one back."""

import datetime
from collections.abc import Iterable, Iterator
from functools import partial

from rawiki.protocol import curation as wire
from rawikid.sources.document import SourceError
from rawikid.text.markdown.blocks import Blocks, fingerprint
from rawikid.text.plain import folded
from rawikid.wiki.article import outline, places
from rawikid.wiki.article.article import Article, read_article
from rawikid.wiki.article.forms import Footnote
from rawikid.wiki.curation import reshaping
from rawikid.wiki.editor import removal
from rawikid.wiki.editor.editor import Editor
from rawikid.wiki.editor.outdated import SourceState, with_current_citations
from rawikid.wiki.errors import Refusal
from rawikid.wiki.log.journal import Step
from rawikid.wiki.store.revisions import StoredRevision


def former_articles(editor: Editor, title: str) -> list[str]:
    """The paths of deleted articles with this title or file name."""
    store = editor.session.store
    with store.lock:
        gone = [one for one in store.revisions.latest() if not editor.entry(one.path)]
    names = ((one.path, (places.stem_of(one.path), _read(editor, one).title)) for one in gone)
    return [path for path, both in names if folded(title) in map(folded, both)]


def history(editor: Editor, path: str) -> list[wire.Revision]:
    """The latest first."""
    told, before = [], None
    for one in _revisions(editor, path):
        article = _read(editor, one)
        time = datetime.datetime.fromtimestamp(one.time_ns // 10**9).astimezone().isoformat()
        changes = [wire.ArticleChange(time[:10], *each) for each in _changes(before, article)]
        told.append(wire.Revision(_id(one), time, one.why, one.by_hand, bool(one.text), changes))
        before = article
    return told[::-1]


def restore(editor: Editor, path: str, id: str) -> None:
    """With no `id`, the revision before the present one. Its claims are held from then on."""
    session, revisions = editor.session, _revisions(editor, path)
    now = session.open(path)[1] if editor.entry(path) else None
    others = (one for one in revisions if one.text and not (now and now.text == one.text))
    found = [one for one in revisions if _id(one) == id and one.text] if id else list(others)
    if not found:
        lack = f"{path} has no earlier revision."
        lack = f"{path} has no revision {id!r} with text." if id else lack
        raise Refusal("missing", f"{lack} `rawiki history` lists them.")
    old = _read(editor, found[-1])
    blocks = outline.held(reshaping.relocated(editor, old, path))
    blocks = outline.with_title(blocks, now.title) if now and old.path != path else blocks
    step = Step("", fields=(("Restored revision", _id(found[-1])),))
    if now:
        session.change(path, lambda article: blocks, step, overrule=True)
    else:
        while forbidding := editor.rulings.forbidding(old.title, path):
            session.decide([forbidding.undone()])
        session.start(read_article(session.store.layout(), path, ()), blocks, step)
    follow_sources(editor, [path])


def follow_sources(editor: Editor, paths: Iterable[str]) -> None:
    """Claims that are written back meet their sources as those are now."""
    session, layout = editor.session, editor.layout

    def followed(article: Article) -> Blocks:
        for path in sorted({one.path for one in article.citations.values()}):
            try:
                is_out, gone = editor.is_kept_out(editor.sources.source(path)), False
            except SourceError as error:
                is_out, gone = bool(editor.rulings.excluding(path)), error.code == "missing"
            state = SourceState(path, gone=gone)
            if is_out:
                blocks = removal.without_citations(layout, partial(_is_of, path), article)
            else:
                blocks = with_current_citations(
                    layout, article, state, editor.sources, session.today
                )
            article = read_article(layout, article.path, blocks)
        return article.blocks

    for path in filter(editor.entry, paths):
        session.change(path, followed, Step("", quiet=True))


def _is_of(source: str, citation: Footnote) -> bool:
    return citation.path == source


def _revisions(editor: Editor, path: str) -> list[StoredRevision]:
    with editor.session.store.lock:
        return editor.session.store.revisions.of(path)


def _read(editor: Editor, revision: StoredRevision) -> Article:
    return read_article(editor.layout, revision.path, revision.blocks)


def _id(revision: StoredRevision) -> str:
    return fingerprint(str(revision.time_ns))[:6]


def _changes(old: Article | None, new: Article) -> Iterator[tuple[str, str]]:
    if not new.blocks:
        yield "deleted", ""
        return
    before = {claim.id: claim for claim in old.claims} if old else {}
    if old and old.blocks and old.title != new.title:
        yield "renamed", new.title
    for claim in new.claims:
        if (was := before.pop(claim.id, None)) is None:
            yield "added", claim.text
        elif was.status != claim.status:
            yield claim.status, claim.text
    yield from (("removed", claim.text) for claim in before.values())
