"""Replacing an author's claims in an article with a new list of claims."""

from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from rawikid.bases.layout import Layout
from rawikid.text.markdown.blocks import Author, Authorship, Block, Blocks, Kind, spliced
from rawikid.text.plain import folded, squeezed
from rawikid.wiki.article import forms, outline
from rawikid.wiki.article.article import Article, ClaimBlock, claim_id
from rawikid.wiki.check.claims import Checked
from rawikid.wiki.check.quotations import Proposal
from rawikid.wiki.editor import edits


class Composition(msgspec.Struct, frozen=True):
    """The claims that an author wants an article to have.

    The `statements` in their order, which take the place of the claims `replacing`.

    `mentioning` are all the sources that speak of the subject. What `overrules` also takes the
    place of claims that are held, or another author's, but never of a person's.
    """

    statements: Sequence[Proposal]
    replacing: frozenset[str] = frozenset()
    aliases: Sequence[str] = ()
    kind: str = ""
    mentioning: frozenset[str] = frozenset()
    chinese: bool = False
    overrules: bool = False


def is_worded(article: Article, claim: ClaimBlock) -> bool:
    """Whether a model or an assistant wrote it as its own article's, and did not only add it."""
    origin = article.blocks[claim.block].origin
    return origin.author in ("model", "assistant") and not origin.held and not claim.by_person


def author_of(article: Article) -> Author:
    """The model or the assistant whose words an article is in, if it is in either's."""
    standing = (one for one in article.claims if one.status != "outdated")
    authors = (
        article.blocks[one.block].origin.author for one in standing if is_worded(article, one)
    )
    return min(authors, default="")


def already_there(article: Article, statement: Proposal) -> Checked | None:
    """The claim that an earlier composition made of a statement, and that upkeep has kept true."""
    claim = article.find(claim_id(statement.text))
    if not claim or claim.status != "current" or claim.by_person or claim.body:
        return None
    quoted = {(one.path, squeezed(one.text)) for one in statement.quotes}
    if quoted != {(one.path, squeezed(one.quote)) for one in claim.citations}:
        return None
    markdown, bullet = edits.markdown_of(article, claim), edits.bullet_of(article, claim)
    same = Checked(claim.id, markdown, claim.citations, claim.heading, bullet=bullet)
    return replace(same, label=statement.label) if claim.heading == statement.heading else None


def is_replaceable(
    article: Article, claim: ClaimBlock, author: Author, overrules: bool = False
) -> bool:
    """Whether a claim yields to an author, and has no mark and no person's remark below it."""
    below = article.blocks[claim.end + 1 : claim.end + 2]
    remarked = any(not one.own and one.kind not in (Kind.HEADING, Kind.FOOTNOTE) for one in below)
    origin = article.blocks[claim.block].origin
    yields = (
        origin.yields_to(author) or (overrules and not origin.against)
    ) and not claim.by_person
    return yields and claim.status != "outdated" and not remarked


def composed(
    layout: Layout,
    article: Article,
    wanted: Sequence[Checked],
    composition: Composition,
    author: Author,
) -> Blocks:
    """A claim that is there already keeps its place, unless that is out of order."""
    leaving = _leaving(article, composition, author) if wanted else {}
    own = {
        one.id
        for one in article.claims
        if one.id in composition.replacing
        and is_replaceable(article, one, author, composition.overrules)
    }
    footnotes = edits.Footnotes(layout, article)
    sections: dict[str, list[Checked]] = {}
    for one in {one.id: one for one in wanted}.values():
        sections.setdefault(one.heading, []).append(one)
    before: dict[int, list[Block]] = {}
    changed: dict[int, list[Block]] = {}
    appended: dict[str, list[Block]] = {}
    for heading, entries in sections.items():
        staying = _staying(article, heading, entries, leaving)
        for claim in staying.values():
            leaving.pop(claim.id, None)
        for place, one in enumerate(entries):
            if there := staying.get(one.id):
                if there.id in own:
                    if author != "compiler":  # an extract that it keeps is its choice now
                        changed[there.block] = [
                            replace(article.blocks[there.block], origin=Authorship(author))
                        ]
                    changed |= _refreshed(article, there, one, footnotes)
                elif edits.has_plain_mark(article, there) and not there.by_person:
                    changed |= _revived(article, there, one, footnotes)
                continue
            new = footnotes.written(one)
            later = (staying.get(other.id) for other in entries[place:])
            at = _place_before(article, heading, one.label[:10], [*filter(None, later)], leaving)
            if at is None and not (heading or staying) and author != "compiler":
                # An author's lead opens the article, unless a person's does.
                at = next(
                    (c.block for c in article.claims[:1] if not (c.heading or c.by_person)), None
                )
            (appended.setdefault(heading, []) if at is None else before.setdefault(at, [])).extend(
                new
            )
    _order_new_sections(article, list(sections), appended, before)
    changed |= {place: [] for claim in leaving.values() for place in edits.places_of(claim)}
    blocks = article.blocks
    for place in sorted({*before, *changed}, reverse=True):
        if place in changed:
            blocks = spliced(blocks, place, place + 1, changed[place])
        blocks = spliced(blocks, place, place, before.get(place, ()))
    for heading, new in appended.items():
        blocks = outline.with_content(blocks, heading, new)
    kept = (claim.sources for claim in article.claims if claim.id not in leaving)
    cited = {each.path for one in wanted for each in one.citations}.union(*kept)
    more = len(composition.mentioning - cited)
    blocks = outline.with_tally(blocks, forms.tally(more, composition.chinese) if more else None)
    if article.front_matter and not article.blocks[0].origin.yields_to(author):
        blocks = outline.with_aliases(blocks, composition.aliases) if blocks[0].own else blocks
    else:
        blocks = outline.with_properties(blocks, composition.aliases, composition.kind)
    return footnotes.added_to(blocks)


def _leaving(article: Article, composition: Composition, author: Author) -> dict[str, ClaimBlock]:
    """The sides of a dispute go together or not at all."""
    stay = (
        one
        for one in article.claims
        if one.id not in composition.replacing
        or not is_replaceable(article, one, author, composition.overrules)
    )
    held = {one.against or one.id for one in stay}
    return {one.id: one for one in article.claims if (one.against or one.id) not in held}


def _staying(
    article: Article, heading: str, entries: Sequence[Checked], leaving: dict[str, ClaimBlock]
) -> dict[str, ClaimBlock]:
    staying, last = {}, -1
    for claim in filter(None, (article.find(one.id) for one in entries)):
        in_order = _is_under(claim, heading) and claim.block > last
        if claim.id not in leaving or (in_order and claim.status == "current"):
            staying[claim.id] = claim
            last = claim.block if in_order else last
    return staying


def _is_under(claim: ClaimBlock, heading: str) -> bool:
    return folded(claim.heading) == folded(heading)


def _place_before(
    article: Article,
    heading: str,
    date: str,
    later: list[ClaimBlock],
    leaving: dict[str, ClaimBlock],
) -> int | None:
    """The block before which a new claim goes, or None for the end of its section."""
    is_day = date[:4].isdecimal()
    older = (
        one for one in article.claims if is_day and "" < one.date < date and one.id not in leaving
    )
    following = (one for one in (*later, *older) if _is_under(one, heading) and not one.against)
    return min((claim.block for claim in following), default=None)


def _order_new_sections(
    article: Article,
    headings: list[str],
    new: dict[str, list[Block]],
    before: dict[int, list[Block]],
) -> None:
    """Move each new section from the end to before the next one that the article has."""
    starts = {folded(one.heading): one.block for one in article.sections if one.role == "content"}
    for place, heading in enumerate(headings):
        at = next(filter(None, (starts.get(folded(one)) for one in headings[place:])), 0)
        if at and heading and heading in new and folded(heading) not in starts:
            before.setdefault(at, []).extend([forms.heading(2, heading), *new.pop(heading)])


def _refreshed(
    article: Article, claim: ClaimBlock, one: Checked, footnotes: edits.Footnotes
) -> dict[int, list[Block]]:
    """A claim with its label as it is now, its further sources, and the links that it had."""
    more = [cited for cited in one.citations if cited.path not in claim.sources]
    if claim.label == one.label and not more:
        return {}
    markdown, citations = edits.markdown_of(article, claim), (*claim.citations, *more)
    return {
        claim.block: footnotes.written(replace(one, markdown=markdown, citations=citations))[:1]
    }


def _revived(
    article: Article, claim: ClaimBlock, one: Checked, footnotes: edits.Footnotes
) -> dict[int, list[Block]]:
    """A claim that had lost its quotation, and that another source says too."""
    origin, (first, *below) = article.blocks[claim.block].origin, footnotes.written(one)
    gone: dict[int, list[Block]] = {place: [] for place in edits.places_of(claim)}
    return gone | {claim.block: [replace(first, origin=origin), *below]}
