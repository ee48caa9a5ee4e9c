"""The edits of an article's claims, each from an article to its new blocks."""

from collections.abc import Callable, Collection, Sequence

from msgspec.structs import replace

from rawikid.bases.layout import Layout
from rawikid.text.markdown import inline
from rawikid.text.markdown.blocks import Block, Blocks, Kind, rewritten, spliced
from rawikid.text.plain import folded, squeezed
from rawikid.wiki.article import disputes, forms, outline
from rawikid.wiki.article.article import Article, ClaimBlock, citations_of, links_in, read_article
from rawikid.wiki.article.forms import Footnote
from rawikid.wiki.check.claims import MOST_QUOTATIONS, Checked
from rawikid.wiki.errors import Refusal

# Gives a link's new text, or None to leave it.
Relink = Callable[[inline.InlineLink], str | None]


class Footnotes:
    """Labels for the citations of one edit. A quotation that is there already keeps its own."""

    def __init__(self, layout: Layout, article: Article) -> None:
        self._layout = layout
        self._path = article.path
        self._taken = forms.labels_in(article.blocks)
        self._labels = {
            _key(one): label
            for label, one in article.citations.items()
            if label not in article.namesakes
        }
        self._new: list[Block] = []

    def label(self, citation: Footnote) -> str:
        if (key := _key(citation)) not in self._labels:
            self._labels[key] = label = forms.label_for(citation, self._taken)
            self._taken.add(label)
            self._new.append(
                forms.footnote(self._layout, self._path, replace(citation, label=label))
            )
        return self._labels[key]

    def cited(self, markdown: str, citations: Sequence[Footnote]) -> str:
        return forms.cited(markdown, list(dict.fromkeys(map(self.label, citations))))

    def written(self, new: Checked) -> list[Block]:
        if not new.rows:
            text = forms.labelled(new.label, self.cited(new.markdown, new.citations))
            return [forms.claim(text, new.bullet), *new.below]
        rows = (
            forms.cited_row(row, list(dict.fromkeys(map(self.label, citations))))
            for row, citations in zip(new.body, new.rows, strict=True)
        )
        return [forms.claim(forms.cited(new.markdown, ())), *rows, *new.below[len(new.body) :]]

    def added_to(self, blocks: Blocks) -> Blocks:
        return outline.with_footnotes(blocks, self._new)


def _key(citation: Footnote) -> tuple[str, str]:
    return citation.path, squeezed(citation.quote)


def markdown_of(article: Article, claim: ClaimBlock) -> str:
    """Without its label and its marks."""
    markdown = inline.without_marks(forms.prose_of(article.blocks[claim.block])).rstrip()
    return forms.split_label(markdown)[1] if claim.label else markdown


def bullet_of(article: Article, claim: ClaimBlock) -> str:
    return forms.bullet_of(article.blocks[claim.block])


def is_changeable(article: Article, claim: ClaimBlock) -> bool:
    """Whether the editor wrote a claim, and any mark under it."""
    return not claim.by_person and (claim.mark is None or article.blocks[claim.mark].own)


def is_removable(article: Article, claim: ClaimBlock) -> bool:
    """A claim that a person disputes stays, or their side would hang in the air."""
    heir = next((one for one in article.claims if one.against == claim.id), None)
    return is_changeable(article, claim) and not (heir and heir.by_person)


def require_changeable(article: Article, claim: ClaimBlock) -> None:
    if not is_changeable(article, claim):
        raise Refusal(
            "by_person",
            f"A person wrote or marked claim {claim.id}, so it stays. Add a claim or a dispute.",
        )


def has_plain_mark(article: Article, claim: ClaimBlock) -> bool:
    """Whether a claim is marked only because its quotation went, so that the mark may clear."""
    mark = None if claim.mark is None else article.blocks[claim.mark]
    return mark is not None and mark.own and not forms.prose_of(mark)


def group_of(article: Article, claim: ClaimBlock) -> list[ClaimBlock]:
    """A claim with all sides of its dispute."""
    first = claim.against or claim.id
    return [one for one in article.claims if first in (one.id, one.against)]


def places_of(claim: ClaimBlock) -> list[int]:
    return [*range(claim.block, claim.end + 1), *_marks(claim)]


def _marks(claim: ClaimBlock) -> list[int]:
    return [] if claim.mark is None else [claim.mark]


def reworded(
    layout: Layout,
    article: Article,
    claim: ClaimBlock,
    markdown: str,
    citations: Sequence[Footnote],
) -> Blocks:
    """New words or citations for a claim, which then stands without a mark."""
    footnotes = Footnotes(layout, article)
    old = article.blocks[claim.block]
    text = forms.labelled(claim.label, footnotes.cited(markdown, citations))
    new = forms.dispute(text) if forms.status_of(old) else forms.claim(text, forms.bullet_of(old))
    blocks = outline.with_block(article.blocks, claim.block, new)
    return footnotes.added_to(outline.without(blocks, _marks(claim)))


def corroborated(layout: Layout, article: Article, claim: ClaimBlock, new: Checked) -> Blocks:
    """The same claim again: it gains the new citations, and stands again if it had lost its own."""
    if not is_changeable(article, claim):
        return article.blocks
    if has_plain_mark(article, claim) or (claim.unverified and claim.mark is None):
        if new.rows:
            footnotes, end = Footnotes(layout, article), places_of(claim)[-1] + 1
            return footnotes.added_to(
                spliced(article.blocks, claim.block, end, footnotes.written(new))
            )
        blocks = reworded(layout, article, claim, markdown_of(article, claim), new.citations)
        return _with_below(blocks, article, claim, new)
    more = [citation for citation in new.citations if citation.path not in claim.sources]
    if not new.support.stands:
        return article.blocks
    if claim.mark is not None or not more or len(claim.citations) >= MOST_QUOTATIONS:
        return article.blocks
    return reworded(layout, article, claim, markdown_of(article, claim), [*claim.citations, *more])


def _with_below(blocks: Blocks, article: Article, claim: ClaimBlock, new: Checked) -> Blocks:
    old = article.blocks[claim.block + 1 : claim.end + 1]
    if [block.text for block in old] == [block.text for block in new.below]:
        return blocks
    return spliced(blocks, claim.block + 1, claim.end + 1, new.below)


def added(layout: Layout, article: Article, claims: Sequence[Checked]) -> Blocks:
    fresh: dict[str, Checked] = {}
    for new in claims:
        if same := article.find(new.id):
            blocks = corroborated(layout, article, same, new)
            if blocks is not article.blocks:
                article = read_article(layout, article.path, blocks)
        elif earlier := fresh.get(new.id):
            more = (one for one in new.citations if one.path != earlier.citations[0].path)
            fresh[new.id] = replace(earlier, citations=(*earlier.citations, *more))
        else:
            fresh[new.id] = new
    footnotes = Footnotes(layout, article)
    sections: dict[str, list[Block]] = {}
    for new in fresh.values():
        sections.setdefault(new.heading, []).extend(footnotes.written(new))
    return footnotes.added_to(_placed(article, sections))


def _placed(article: Article, sections: dict[str, list[Block]]) -> Blocks:
    blocks = article.blocks
    for heading, new in sections.items():
        opening = folded(heading) == folded(article.title)
        blocks = outline.with_content(blocks, "" if opening else heading, new)
    return blocks


def revised(layout: Layout, article: Article, claim: ClaimBlock, new: Checked) -> Blocks:
    require_changeable(article, claim)
    same = article.find(new.id)
    if same is None or same.id == claim.id:
        is_same_source = claim.sources == {one.path for one in new.citations}
        relabelled = replace(claim, label=new.label or claim.label * is_same_source)
        blocks = reworded(layout, article, relabelled, new.markdown, new.citations)
        if new.bullet and (old := bullet_of(article, claim)):
            blocks = rewritten(
                blocks, claim.block, new.bullet + blocks[claim.block].text[len(old) :]
            )
        blocks = outline.with_origin(blocks, [claim.block] * (same is None), author="")
        return _with_below(blocks, article, claim, new)
    # The article says this already, so the two become one. That ends a dispute between them.
    article = read_article(layout, article.path, withdrawn(article, claim))
    return added(layout, article, [new])


def withdrawn(article: Article, claim: ClaimBlock) -> Blocks:
    require_changeable(article, claim)
    if not is_removable(article, claim):
        raise Refusal("by_person", f"A person disputes claim {claim.id}, so it stays.")
    return without_claims(article, [claim])


def without_claims(
    article: Article, claims: Sequence[ClaimBlock], overrule: bool = False
) -> Blocks:
    """The first side that is left of a dispute takes the first one's place.

    Only with `overrule` does a person's text go or change.
    """
    ids, blocks = {claim.id for claim in claims}, article.blocks
    for claim in claims:
        heirs = (one for one in article.claims if one.against == claim.id and one.id not in ids)
        if (heir := next(heirs, None)) and (overrule or blocks[heir.block].own):
            blocks = spliced(
                blocks, heir.block, heir.block + 1, [disputes.plain(blocks[heir.block])]
            )
    places = (place for claim in claims for place in places_of(claim))
    return outline.without(blocks, [at for at in places if overrule or blocks[at].own])


def _group_end(article: Article, claim: ClaimBlock) -> int:
    return 1 + max(place for one in group_of(article, claim) for place in places_of(one))


def disputed(layout: Layout, article: Article, claim: ClaimBlock, new: Checked) -> Blocks:
    if new.id == claim.id:
        raise Refusal("invalid", "A claim cannot dispute itself. Say what the other source says.")
    if same := article.find(new.id):
        if same in group_of(article, claim):
            return corroborated(layout, article, same, new)
        kept = () if same.mark is not None else same.citations
        new = replace(new, citations=(*kept, *new.citations))
        article = read_article(layout, article.path, withdrawn(article, same))
        claim = article.claim(claim.id)
    footnotes = Footnotes(layout, article)
    block = forms.dispute(forms.labelled(new.label, footnotes.cited(new.markdown, new.citations)))
    at = _group_end(article, claim)
    return footnotes.added_to(spliced(article.blocks, at, at, [block, *new.below]))


def resolved(article: Article, claim: ClaimBlock, resting: bool = False) -> Blocks:
    """A disputing claim made a plain one, after the sides that remain.

    A `resting` dispute goes on if the other side stands again.
    """
    if not forms.status_of(article.blocks[claim.block]):
        return article.blocks
    require_changeable(article, claim)
    at = _group_end(article, claim)
    marks = [article.blocks[place] for place in places_of(claim)[1:]]
    blocks = spliced(
        article.blocks, at, at, [disputes.plain(article.blocks[claim.block], resting), *marks]
    )
    return outline.without(blocks, places_of(claim))


def marked(
    layout: Layout, article: Article, claim: ClaimBlock, today: str, reason: Checked | None = None
) -> Blocks:
    if claim.mark is not None and not (reason and has_plain_mark(article, claim)):
        return article.blocks
    footnotes = Footnotes(layout, article)
    blocks = article.blocks
    if reason and not article.find(reason.id):
        # What holds now is a claim like any other, which search finds and pruning leaves.
        at = _group_end(article, claim)
        heir = forms.claim(footnotes.cited(reason.markdown, reason.citations))
        blocks = spliced(blocks, at, at, [heir, *reason.below])
    mark = forms.outdated(
        today, footnotes.cited(forms.SUPERSEDED, reason.citations) if reason else ""
    )
    at = claim.end + 1
    return footnotes.added_to(spliced(blocks, at, at + (claim.mark is not None), [mark]))


def movable(article: Article, ids: Collection[str], target: Article) -> list[ClaimBlock]:
    """These claims with their disputes, but for any that a person had a hand in."""
    firsts = {one.against or one.id for one in map(article.claim, ids)}
    for one in article.claims:
        if not is_changeable(article, one) or target.find(one.id):
            firsts.discard(one.against or one.id)
    return [one for one in article.claims if (one.against or one.id) in firsts]


def with_copies(
    layout: Layout, target: Article, origin: Article, claims: Sequence[ClaimBlock], relink: Relink
) -> Blocks:
    footnotes = Footnotes(layout, target)
    sections: dict[str, list[Block]] = {}
    for claim in claims:
        for block in (origin.blocks[place] for place in places_of(claim)):
            labels = map(footnotes.label, citations_of(block, origin))
            text = _relinked(replace(block, text=inline.without_marks(block.text)), relink)
            if block.kind is Kind.ROW:
                text = forms.cited_row(replace(block, text=text), list(labels)).text
            else:
                text = forms.marked(text.rstrip(" "), list(labels))
            text = block.text if block.kind is Kind.VERBATIM else text
            sections.setdefault(claim.heading, []).append(replace(block, text=text))
    return footnotes.added_to(_placed(target, sections))


def without_copied(article: Article, ids: Collection[str], target: Article) -> Blocks:
    copied = (one for one in article.claims if one.id in ids and target.find(one.id))
    places = [place for one in copied if is_changeable(article, one) for place in places_of(one)]
    return outline.without(article.blocks, places)


def relinked(blocks: Blocks, relink: Relink) -> Blocks:
    """The blocks with new links in the editor's own."""
    for index, block in enumerate(blocks):
        if block.own and (text := _relinked(block, relink)) != block.text:
            blocks = rewritten(blocks, index, text)
    return blocks


def _relinked(block: Block, relink: Relink) -> str:
    new = [(link.start, link.end, relink(link)) for link in links_in(block)]
    if block.kind is Kind.ROW:
        new = [(start, end, text and text.replace("|", "\\|")) for start, end, text in new]
    return inline.replaced(block.text, [(a, b, text) for a, b, text in new if text is not None])
