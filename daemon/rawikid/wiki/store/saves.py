"""What a person meant by a save, read against the revision that their editor had opened."""

from collections.abc import Collection, Iterator, Sequence

import msgspec
from msgspec.structs import replace

from rawikid.bases.layout import Layout
from rawikid.text.markdown.blocks import Blocks, Kind, parse
from rawikid.text.plain import squeezed
from rawikid.wiki.article import forms, outline
from rawikid.wiki.article.article import Article, ClaimBlock, claim_id, read_article
from rawikid.wiki.article.merging import merged
from rawikid.wiki.store.decisions import StoredDecision, about, reconciling
from rawikid.wiki.store.records import Record
from rawikid.wiki.store.revisions import StoredRevision


class Past(msgspec.Struct, frozen=True):
    """The revision that a save started from, and the `last` that the editor left, where known.

    A save `is_start` if some revision begins with all of its text.
    """

    opened: StoredRevision | None = None
    last: StoredRevision | None = None
    is_start: bool = False


class Save(msgspec.Struct, frozen=True):
    """A person's save, and the decisions that it implies.

    `blocks` are the file's, with what the editor wrote while it was open.

    One that `waits` is only an older or a half-written version, and is no reason to write.
    """

    blocks: Blocks
    decisions: tuple[StoredDecision, ...] = ()
    waits: bool = False


def past_of(text: str, record: Record, revisions: Sequence[StoredRevision]) -> Past:
    """The revision that was opened has most of the save's blocks, and of those the fewest more."""
    last = next((one for one in reversed(revisions) if one.stamp in record.written), None)
    if last and last.by_hand:  # A file that was moved is kept before its record is found.
        signed = replace(last, origins=last.origins | record.origins)
        revisions, last = [signed if one is last else one for one in revisions], signed
    names = {block.fingerprint for block in parse(text)}

    def likeness(revision: StoredRevision) -> tuple[int, int]:
        theirs = {block.fingerprint for block in parse(revision.text)}
        return len(names & theirs), -len(theirs - names)

    written = [one for one in reversed(revisions) if one is last or (one.text and not one.by_hand)]
    is_start = any(one.text.startswith(text) and one.text != text for one in revisions)
    return Past(max(written, key=likeness, default=None), last, is_start)


def read_save(layout: Layout, now: Article, past: Past, left_out: Collection[str]) -> Save:
    """`left_out` are the ids of claims that were deleted by hand before, and may be put back."""

    def article(blocks: Blocks) -> Article:
        return read_article(layout, now.path, blocks)

    opened, last = (one and article(one.blocks) for one in (past.opened, past.last))
    if last and opened and _is_cut_short(now, opened, last, past.is_start):
        blocks = last.blocks if past.is_start else merged(now, last, now, overrule=False)
        return Save(blocks, waits=True)
    # To put another text in the place of a whole article judges no claim.
    if not any(block.own for block in now.blocks):
        return Save(now.blocks)
    if not (last and opened):
        # Revisions that lack the editor's last show that another clone has had a hand in it.
        return Save(now.blocks, tuple(_left_out(now, () if opened else _unmarked(now), ())))
    standing = {one.id for one in last.claims if one.status != "outdated"}
    known = [one for one in opened.claims if one.id in standing]
    deleted = [one for one in known if not now.find(one.id) and _had_seen(now, opened, one)]
    decisions = (*_left_out(now, deleted, known), *_marks_deleted(now, known))
    if past.opened is past.last:
        return Save(now.blocks, decisions)
    back = {c.against or c.id for c in now.claims if c.id in left_out and not last.find(c.id)}
    kept = {one.id for one in now.claims if (one.against or one.id) in back}
    blocks = _with_footnotes(merged(opened, last, now, overrule=False, kept=kept), opened)
    return Save(blocks, decisions, waits=not back and _names(now.blocks) == _names(opened.blocks))


def _names(blocks: Blocks) -> list[str]:
    return [block.fingerprint for block in blocks]


def _with_footnotes(blocks: Blocks, opened: Article) -> Blocks:
    """A claim that is pasted back comes without its footnote."""
    lacking = forms.labels_in(blocks) - set(map(forms.footnote_label, blocks))
    found = [one for one in opened.blocks if forms.footnote_label(one) in lacking]
    return outline.with_footnotes(blocks, found) if found else blocks


def _is_cut_short(now: Article, opened: Article, last: Article, is_start: bool) -> bool:
    """Footnotes come last, so a file that ends early has marks that lack theirs."""
    lacking = (opened.citations.keys() & last.citations.keys()) - now.citations.keys()
    if is_start:
        return bool(lacking)
    marks = forms.labels_in([block for block in now.blocks if block.own])
    return not marks.isdisjoint(lacking) and opened.blocks[-1].fingerprint not in _names(now.blocks)


def _had_seen(now: Article, opened: Article, claim: ClaimBlock) -> bool:
    """A save may stem from a version that is older than any revision. Its header shows that."""
    if any(one.label in now.citations for one in claim.citations):
        return True
    headers = {one.fingerprint for one in opened.blocks if one.own and forms.is_header(one)}
    return headers <= set(_names(now.blocks))


def _unmarked(now: Article) -> list[ClaimBlock]:
    """With no revision to compare, only a footnote that has lost its mark tells of a deletion."""
    marked = forms.labels_in([one for one in now.blocks if one.kind is not Kind.FOOTNOTE])
    own = {forms.footnote_label(block) for block in now.blocks if block.own} - marked
    cited = (one for label, one in now.citations.items() if label in own)
    return [
        ClaimBlock(claim_id(one.quote), now.path, one.quote, "", (one,), "current", False, 0, 0)
        for one in cited
    ]


def _left_out(
    now: Article, deleted: Sequence[ClaimBlock], known: Sequence[ClaimBlock]
) -> Iterator[StoredDecision]:
    """A claim whose quotations are in use in other words was reworded, and not deleted."""
    ids = {one.id for one in known}
    new = [one for one in now.claims if one.id not in ids and (one.by_person or known)]
    anew = {squeezed(citation.quote) for one in new for citation in one.citations}
    typed = squeezed(" ".join(one.text for one in new))
    for claim in deleted:
        words = [squeezed(one.quote) for one in claim.citations]
        if anew.isdisjoint(words) and not all(one in typed for one in words):
            first = claim.against or claim.id
            sides = (one for one in known if (one.against or one.id) == first and now.find(one.id))
            yield about("leave_out", claim, now.claims, next(sides, None), by_hand=True)


def _marks_deleted(now: Article, known: Sequence[ClaimBlock]) -> Iterator[StoredDecision]:
    for old in known:
        claim, first = now.find(old.id), now.find(old.against or "")
        if claim and old.unverified and not claim.unverified:
            yield StoredDecision(
                "confirm", article=now.path, claim=old.id, text=old.text, by_hand=True
            )
        if claim and first and claim.by_person and "current" == claim.status == first.status:
            yield reconciling([first, claim], claim, by_hand=True)
