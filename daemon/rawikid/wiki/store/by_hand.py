"""The decisions that a person makes by deleting, moving or restoring a claim in an editor."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import msgspec
from msgspec.structs import replace

from rawikid.text.markdown.blocks import Kind
from rawikid.text.plain import squeezed
from rawikid.wiki.format import forms
from rawikid.wiki.format.article import Article, Claim, claim_id
from rawikid.wiki.store.decisions import Decision
from rawikid.wiki.store.fingerprints import Held, Record


class HandEdit(msgspec.Struct, frozen=True):
    """How an article differs from what the editor last left in it.

    `came` has the ids of the claims that are new, and `typed` those of them that are a person's.
    Those that are `alone` disputed a claim that is gone.
    """

    decided: tuple[Decision, ...]
    came: frozenset[str]
    typed: frozenset[str]
    alone: frozenset[str]


def held_in(article: Article) -> tuple[Held, ...]:
    """The standing claims that are the editor's, or rest on its footnotes."""
    own = {forms.footnote_label(block) for block in article.blocks if block.own}
    held = []
    for claim in (one for one in article.claims if one.status != "outdated"):
        cited = (one for one in claim.citations if one.label in own or not claim.by_person)
        if quotes := tuple((one.path, one.quote) for one in cited):
            held.append(Held(claim.id, quotes, claim.against or "", claim.unverified))
    return tuple(held)


def hand_edit(article: Article, record: Record) -> HandEdit | None:
    """Without a record of what it `held`, a footnote that has lost its mark tells."""
    held = record.held
    known = {one.id for one in held or ()} | record.merged
    standing = (one for one in article.claims if one.status != "outdated")
    new = [one for one in standing if one.id not in known and (held or one.by_person)]
    came = [one for one in new if one.citations or "[^" in article.blocks[one.block].text]
    # To put another text in the place of a whole article is to delete it, and judges no claim.
    is_ours = any(block.own for block in article.blocks)
    before = _unmarked(article) if held is None else held
    decided = tuple(_decided(article, before)) if is_ours else ()
    typed = frozenset(one.id for one in came if one.by_person)
    return (
        HandEdit(decided, frozenset(one.id for one in came), typed, _alone(before, decided))
        if decided or came or record.merged
        else None
    )


def _alone(held: Sequence[Held], decided: Sequence[Decision]) -> frozenset[str]:
    gone = {one.claim for one in decided if one.kind == "reject"}
    heirs = {one.against: one.id for one in reversed(held) if one.id not in gone}
    return frozenset(id for first, id in heirs.items() if first in gone)


def _unmarked(article: Article) -> list[Held]:
    marked = forms.labels_in([one for one in article.blocks if one.kind is not Kind.FOOTNOTE])
    own = {forms.footnote_label(block) for block in article.blocks if block.own} - marked
    cited = (one for label, one in article.citations.items() if label in own)
    return [Held(claim_id(one.quote), ((one.path, one.quote),)) for one in cited]


def reconciling(first: Claim, side: Claim) -> Decision:
    quotes = tuple((one.path, one.quote) for one in (*first.citations, *side.citations))
    return Decision(
        "reconcile", "", "", side.article, side.id, side.text, quotes=quotes, kept=first.text
    )


def _decided(article: Article, held: Sequence[Held]) -> Iterator[Decision]:
    now, known = {claim.id: claim for claim in article.claims}, {one.id for one in held}
    for one in held:
        if one.unverified and (claim := now.get(one.id)) and not claim.unverified:
            yield Decision("confirm", article=article.path, claim=one.id, text=claim.text)
        side, first = now.get(one.id), now.get(one.against)
        if side and first and side.by_person and "current" == side.status == first.status:
            yield reconciling(first, side)
    if not (gone := [one for one in held if one.id not in now]):
        return
    cited = {squeezed(c.quote): claim.id for claim in article.claims for c in claim.citations}
    new = [one for one in article.claims if one.id not in known and one.status != "outdated"]
    anew = {squeezed(citation.quote) for one in new for citation in one.citations}
    typed = squeezed(" ".join(one.text for one in new))
    for one in gone:
        words = [squeezed(quote) for _, quote in one.quotes]
        if anew.isdisjoint(words) and not all(each in typed for each in words):
            sides = (side for side in held if (side.against or side.id) == (one.against or one.id))
            yield Decision(
                "reject",
                article=article.path,
                claim=one.id,
                text=" ".join(quote for path, quote in one.quotes if path == one.quotes[0][0]),
                quotes=tuple(each for each in one.quotes if squeezed(each[1]) not in cited),
                kept=next((now[side.id].text for side in sides if side.id in now), ""),
            )


def implied(edits: Mapping[str, HandEdit], revocable: Iterable[Decision]) -> list[Decision]:
    """A claim that is back was not meant to go, and one that is elsewhere was moved."""
    typed = {id for edit in edits.values() for id in edit.typed}
    found = []
    for one in (one for edit in edits.values() for one in edit.decided):
        moved = one.kind == "reject" and one.claim in typed
        found.append(replace(one, kind="leave_out" if moved else one.kind, by_hand=True))
    for one in revocable:
        if one.kind in ("reject", "leave_out"):
            is_back = one.article in edits and one.claim in edits[one.article].came
            if is_back or (one.kind == "reject" and one.claim in typed):
                found.append(Decision("undo", text=one.text, by_hand=True, undoes=one.id))
                found += [] if is_back else [replace(one, kind="leave_out")]
    return found
