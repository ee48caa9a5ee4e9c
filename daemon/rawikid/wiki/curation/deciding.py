"""Making a decision, and taking one back."""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from rawikid.text.markdown.blocks import Blocks
from rawikid.text.plain import folded, shortened, squeezed
from rawikid.wiki.article import disputes, outline, places
from rawikid.wiki.article.article import DIGEST, Article, ClaimBlock
from rawikid.wiki.check.quotations import Proposal, Quote
from rawikid.wiki.curation import reshaping, restoring
from rawikid.wiki.editor import edits, removal
from rawikid.wiki.editor.editor import Editor
from rawikid.wiki.errors import Refusal
from rawikid.wiki.log.journal import Step
from rawikid.wiki.store.decisions import StoredDecision, about, reconciling

_MOST_OFFERED = 5


def claim_meant(article: Article, typed: str) -> ClaimBlock:
    """By its id, by one of its lines, or by words that no other claim has."""
    typed = typed.strip()
    if claim := article.find(typed):
        return claim
    line = int(typed) if typed.isdecimal() and len(typed) < 8 else 0
    found = [one for one in article.claims if one.line <= line <= one.end_line]
    words = folded(squeezed(typed))
    if words and not line:
        found = [one for one in article.claims if words in folded(squeezed(one.text))]
        found = [one for one in found if words == folded(squeezed(one.text))][:1] or found
    if len(found) == 1:
        return found[0]
    if not found:
        what = f"on line {line}" if line else f"with “{shortened(typed)}”"
        raise Refusal("missing", f"{article.path} has no claim {what}.")
    offered = "; ".join(
        f"line {one.line}, “{shortened(one.text, 60)}”" for one in found[:_MOST_OFFERED]
    )
    raise Refusal(
        "invalid", f"{len(found)} claims have those words. Name one by its line: {offered}."
    )


def reject(editor: Editor, path: str, typed: str) -> list[StoredDecision]:
    article = editor.read(path)
    claim = claim_meant(article, typed)
    others = [one for one in edits.group_of(article, claim) if one.id != claim.id]
    return _reject(editor, article, [claim], others[0] if len(others) == 1 else None)


def settle(editor: Editor, path: str, typed: str) -> list[StoredDecision]:
    article = editor.read(path)
    claim, *others = _sides(article, typed)
    return _reject(editor, article, others, claim)


def reconcile(editor: Editor, path: str, typed: str) -> list[StoredDecision]:
    sides = sorted(_sides(editor.read(path), typed), key=lambda one: one.block)
    made = editor.session.decide(reconciling(sides, one) for one in sides[1:])
    # The upkeep that follows sees to the editor's sides, but never touches a person's.
    for side in (one for one in sides[1:] if one.by_person):
        editor.session.change(path, partial(_unmarked, side.id), Step(""), overrule=True)
    return made


def _unmarked(id: str, article: Article) -> Blocks:
    at = article.claim(id).block
    plain = replace(disputes.plain(article.blocks[at]), gap=article.blocks[at].gap)
    return (*article.blocks[:at], plain, *article.blocks[at + 1 :])


def _sides(article: Article, typed: str) -> list[ClaimBlock]:
    """Of an open dispute, the one that is meant first."""
    claim = claim_meant(article, typed)
    if claim.status != "disputed":
        raise Refusal("invalid", f"“{shortened(claim.text)}” is no side of an open dispute.")
    sides = (one for one in edits.group_of(article, claim) if one.status == "disputed")
    return [claim, *(one for one in sides if one.id != claim.id)]


def _reject(
    editor: Editor, article: Article, claims: Sequence[ClaimBlock], kept: ClaimBlock | None
) -> list[StoredDecision]:
    editor.session.require_free(editor.session.open(article.path)[0])
    ids = {claim.id for claim in claims}
    staying = [one for one in article.claims if one.id not in ids]
    decisions = editor.session.decide(about("reject", claim, staying, kept) for claim in claims)

    def edit(now: Article) -> Blocks:
        return edits.without_claims(now, [one for one in now.claims if one.id in ids], True)

    editor.session.change(article.path, edit, Step("", quiet=True), overrule=True)
    return decisions


def confirm(editor: Editor, path: str, typed: str) -> list[StoredDecision]:
    article = editor.read(path)
    claim = claim_meant(article, typed)
    if not claim.unverified:
        raise Refusal("invalid", f"“{shortened(claim.text)}” is not marked as unverified.")
    return editor.session.decide(
        [StoredDecision("confirm", article=article.path, claim=claim.id, text=claim.text)]
    )


def dismiss(editor: Editor, name: str) -> list[StoredDecision]:
    """Its article goes, unless a person has written in that."""
    entries = [entry for entry in editor.titled(name) if entry.kind != DIGEST]
    names = dict.fromkeys([name, *(entry.title for entry in entries)])
    decisions = editor.session.decide([StoredDecision("dismiss", names=tuple(names))])
    for entry in entries:
        try:
            editor.remove(entry.path, decided=True)
        except Refusal as refusal:
            editor.session.remark(refusal.message, entry.path)
    removal.unlink(editor.session, [one.path for one in entries if not editor.entry(one.path)])
    return decisions


def alias(editor: Editor, name: str, other: str) -> list[StoredDecision]:
    """If both have an article, that of `other` is merged into that of `name`."""
    if folded(name) == folded(other):
        raise Refusal("invalid", "Give two different names.")
    first, second = (
        [entry.path for entry in editor.titled(one) if entry.kind != DIGEST]
        for one in (name, other)
    )
    if len(first) > 1 or len(second) > 1:
        paths = " and ".join(first if len(first) > 1 else second)
        raise Refusal("invalid", f"{paths} have one name. Merge the articles by their paths.")
    if first and second and first != second:
        made = reshaping.merge(editor, second[0], first[0])
        if [*map(folded, made[0].names)] == [folded(name), folded(other)]:
            return made
    return editor.session.decide([StoredDecision("alias", names=(name, other))])


def undo(editor: Editor, id: str) -> StoredDecision:
    """Every article that the decision changed gets its earlier value back."""
    session = editor.session
    decision = next((one for one in editor.rulings.decisions if one.id == id), None)
    if decision is None:
        raise Refusal("missing", f"There is no decision {id!r}. `rawiki decisions` lists them.")
    steps = session.store.undo_log.of(id)
    ids = {id, *(one for done in steps for one in done.decided)}
    session.decide([one.undone() for one in editor.rulings.decisions if one.id in ids])
    if decision.renamed:
        _rename_back(editor, decision)
    elif steps:
        restoring.follow_sources(editor, session.take_back(steps))
    else:
        try:
            _undo_unrecorded(editor, decision)
        except Refusal as refusal:
            note = f"It was not written again. {refusal.message}"
            session.remark(note)
    if decision.kind in ("alias", "plan") and len(decision.names) > 1:
        for name, other in (decision.names[:2], decision.names[1::-1]):
            for entry in (one for one in editor.titled(name) if folded(one.title) == folded(name)):
                session.change(entry.path, partial(_without_alias, other), overrule=True)
    return decision


def _rename_back(editor: Editor, decision: StoredDecision) -> None:
    now = editor.session.find(decision.article)
    if now and now.title == decision.names[0]:
        reshaping.move(editor, now.path, decision.names[1], places.topic_of(decision.renamed))


def _without_alias(name: str, article: Article) -> Blocks:
    return outline.with_aliases(article.blocks, [], but=name)


def _undo_unrecorded(editor: Editor, decision: StoredDecision) -> None:
    """A decision that was made by hand, or on another machine, has only its own line."""
    if decision.kind in ("reject", "leave_out") and decision.quotes:
        _restore(editor, decision)
    elif decision.kind == "reconcile":
        side = editor.read(decision.article).claim(decision.claim)
        _restore(editor, replace(decision, quotes=tuple((c.path, c.quote) for c in side.citations)))
    elif (path := decision.merged or decision.article) and (
        decision.merged or decision.kind == "delete"
    ):
        restoring.restore(editor, path, "")


def _restore(editor: Editor, decision: StoredDecision) -> None:
    article = editor.read(decision.article)
    quotes = tuple(Quote(words, path) for path, words in decision.quotes)
    statement = Proposal(decision.text, quotes, decision.heading)
    if kept := next((one for one in article.claims if one.text == decision.kept), None):
        editor.dispute(article.path, kept.id, statement)
    else:
        editor.add(article.path, [statement])
