"""Applying people's saves and decisions to the articles, wherever those were made."""

from collections.abc import Iterable
from functools import partial

from rawikid.text.markdown.blocks import Blocks
from rawikid.text.plain import folded
from rawikid.text.secrets import has_secret, masked
from rawikid.wiki.article import outline
from rawikid.wiki.article.article import DIGEST, Article, read_article
from rawikid.wiki.editor import edits, removal
from rawikid.wiki.editor.editor import Editor
from rawikid.wiki.errors import PutOff, Refusal
from rawikid.wiki.log.journal import Step
from rawikid.wiki.store.decisions import StoredDecision


class Enforcer:
    """One for each wiki. It looks only at what has changed since it last finished."""

    def __init__(self) -> None:
        self._revision = 0
        self._decisions: tuple[StoredDecision, ...] = ()

    def run(self, editor: Editor) -> None:
        """Raises `PutOff`, after doing the rest, if a person is at work on an article."""
        session, store, put_off = editor.session, editor.session.store, None
        with session.turn(), store.lock:
            saved = [path for path, save in store.saves.items() if not save.waits]
        for path in filter(session.find, saved):
            # What is cut may be pasted a moment later.
            session.require_free(session.open(path)[0])
        session.keep_hand_edits()
        revision, changed = editor.changed_since(self._revision)
        decisions = tuple(editor.rulings.decisions)
        new = [one for one in decisions if one not in self._decisions]
        paths = self._concerned(editor, new) | (self._concerned(editor, decisions) & {*changed})
        leaking = {one.path for one in map(editor.entry, changed) if one and one.has_secret}
        for path in sorted({*paths, *leaking, *filter(session.find, saved)}):
            try:
                session.change(path, partial(_enforced, editor), Step("", quiet=path in leaking))
                if (path in paths or path in leaking) and removal.remove_if_empty(session, path):
                    removal.unlink(session, [path])
            except PutOff as error:
                put_off = error
            except Refusal as refusal:
                session.remark(refusal.message, path)
        if leaking:
            with store.lock:
                session.log_file.rewrite(masked)
                store.revisions.erase(lambda one: one.path in leaking and has_secret(one.text))
        if put_off:
            raise put_off
        self._revision, self._decisions = revision, decisions

    @staticmethod
    def _concerned(editor: Editor, decisions: Iterable[StoredDecision]) -> set[str]:
        paths = set()
        for one in decisions:
            if one.kind in ("reject", "leave_out", "reconcile", "confirm"):
                paths.add(editor.followed(one.article))
                quotes = () if one.kind == "leave_out" else one.quotes
                paths.update(entry.path for path, _ in quotes for entry in editor.citing(path))
            elif one.kind == "alias":
                paths.update(entry.path for name in one.names for entry in editor.titled(name))
        return {path for path in paths if path and editor.session.find(path)}


def _enforced(editor: Editor, article: Article) -> Blocks:
    layout, rulings = editor.layout, editor.rulings
    rejected = [
        claim
        for claim in article.claims
        if edits.is_removable(article, claim)
        if claim.has_secret or editor.rejection(article.path, claim.id, claim.citations)
    ]
    article = read_article(layout, article.path, edits.without_claims(article, rejected))
    for id in [one.id for one in article.claims if one.against]:
        first, side = edits.group_of(article, article.claim(id))[0], article.claim(id)
        is_ended = rulings.reconciles(first.citations, side.citations)
        if is_ended and edits.is_changeable(article, side):
            article = read_article(layout, article.path, edits.resolved(article, side))
    confirmed = (one for one in article.claims if one.unverified and rulings.confirms(one.id))
    marks = [one.end for one in confirmed if article.blocks[one.end].own]
    blocks = outline.without(article.blocks, marks)
    others = rulings.other_names(article.title)
    names = [one for one in others if folded(one) != folded(article.title)]
    names = [one for one in names if not editor.titled(one)]
    if names and article.kind != DIGEST and blocks[0].own:
        blocks = outline.with_aliases(blocks, names)
    return blocks
