"""Bringing an article's citations and outdated marks in line with a source that changed."""

import re
from collections.abc import Callable
from functools import partial

import msgspec
from msgspec.structs import replace

from rawikid.bases.layout import Layout
from rawikid.sources.document import SourceError
from rawikid.text.markdown.blocks import Blocks, Kind, rewritten
from rawikid.text.numbers import unsupported_numbers
from rawikid.wiki.article import disputes, forms, outline
from rawikid.wiki.article.article import Article, ClaimBlock, citations_of, read_article
from rawikid.wiki.article.forms import Footnote
from rawikid.wiki.check.claims import Sources
from rawikid.wiki.check.quotations import Span
from rawikid.wiki.editor import edits

# Of the claim's words that its quotations held, those that remain must hold this share.
_STILL_SUPPORTED = 0.9
_WORD = re.compile(r"[a-zA-Z]+|\d+|[^\W\d_]")


class SourceState(msgspec.Struct, frozen=True):
    """What became of a source. Only `changed` bytes can make a claim outdated.

    One that is `reread` has the same bytes, of which our reading has changed.
    """

    path: str
    previous: str | None = None
    gone: bool = False
    changed: bool = True
    reread: bool = False


def stands(sources: Sources, citation: Footnote) -> bool:
    """Whether a quotation is in its source. A source that cannot be read now proves nothing."""
    try:
        return sources.locate(citation) is not None
    except SourceError as error:
        return error.code != "missing"


def with_current_citations(
    layout: Layout, article: Article, state: SourceState, sources: Sources, today: str
) -> Blocks:
    def holds(citation: Footnote) -> bool:
        return not (state.gone and citation.path == state.path) and stands(sources, citation)

    if not state.gone:
        article = read_article(layout, article.path, _followed(layout, article, state, sources))
    # From the end, so that each edit leaves the places of the claims before it as they are.
    blocks = article.blocks
    for claim in reversed(article.claims):
        blocks = _reassessed(layout, replace(article, blocks=blocks), claim, state, holds, today)
    if blocks is article.blocks:
        return blocks
    reread = partial(read_article, layout, article.path)
    return _without_ended_disputes(layout, disputes.resumed(reread(blocks), reread))


def _without_ended_disputes(layout: Layout, article: Article) -> Blocks:
    """A dispute with one side left is none."""
    for id in [claim.id for claim in reversed(article.claims) if claim.against]:
        side = article.claim(id)
        is_open = any(one.status == "disputed" for one in edits.group_of(article, side))
        if not is_open and edits.is_changeable(article, side):
            article = read_article(layout, article.path, edits.resolved(article, side, True))
    return article.blocks


def _followed(layout: Layout, article: Article, state: SourceState, sources: Sources) -> Blocks:
    """The editor's footnotes with the source's present path, lines and pages."""
    blocks = article.blocks
    for index, block in enumerate(blocks):
        is_own = block.own and block.kind is Kind.FOOTNOTE
        citation = forms.read_footnote(layout, article.path, block, 0) if is_own else None
        if citation and citation.path in (state.path, state.previous):
            if citation.path != state.path and _stays(citation, state, sources):
                continue
            citation = replace(citation, path=state.path)
            if span := sources.locate(citation) or _found_again(article, citation, state, sources):
                citation = sources.citation(state.path, span, citation.label)
            blocks = rewritten(blocks, index, forms.footnote(layout, article.path, citation).text)
    return blocks


def _found_again(
    article: Article, citation: Footnote, state: SourceState, sources: Sources
) -> Span | None:
    claims = [c for c in article.claims if citation.label in (one.label for one in c.citations)]
    if not state.reread or not claims or any(claim.mark is not None for claim in claims):
        return None
    span = sources.finder(state.path).nearest(citation.quote, citation.page)
    return span if span and not unsupported_numbers(citation.quote, [span.text]) else None


def _stays(citation: Footnote, state: SourceState, sources: Sources) -> bool:
    """Where another file has taken the old path, a quotation goes with the file that holds it."""
    try:
        still_there = sources.locate(citation) is not None
    except SourceError:
        return False
    return still_there or not stands(sources, replace(citation, path=state.path))


def _reassessed(
    layout: Layout,
    article: Article,
    claim: ClaimBlock,
    state: SourceState,
    holds: Callable[[Footnote], bool],
    today: str,
) -> Blocks:
    if claim.mark is not None and article.blocks[claim.mark].own:
        reasons = citations_of(article.blocks[claim.mark], article)
        if state.changed and any(one.path == state.path and not holds(one) for one in reasons):
            # What superseded the claim is gone, so the claim depends on its own quotations again.
            if all(map(holds, claim.citations)):
                return outline.without(article.blocks, [claim.mark])
            return rewritten(article.blocks, claim.mark, forms.outdated(today).text)
    clears = edits.has_plain_mark(article, claim)
    if state.path not in claim.sources or (claim.mark is not None and not clears):
        return article.blocks
    standing = [citation for citation in claim.citations if holds(citation)]
    lost_here = any(one.path == state.path and one not in standing for one in claim.citations)
    if len(standing) == len(claim.citations):
        return outline.without(article.blocks, [] if claim.mark is None else [claim.mark])
    if not clears and not (lost_here and state.changed):
        return article.blocks
    if claim.body or not suffice(claim, standing):
        return edits.marked(layout, article, claim, today)
    if claim.by_person:
        return article.blocks
    return edits.reworded(layout, article, claim, edits.markdown_of(article, claim), standing)


def suffice(claim: ClaimBlock, standing: list[Footnote]) -> bool:
    """Whether the lost quotations only said again what the standing ones say."""
    quotes = [citation.quote for citation in standing]
    if not quotes or unsupported_numbers(claim.text, quotes):
        return False
    words = _words(claim.text)
    before = words & _words(" ".join(citation.quote for citation in claim.citations))
    after = words & _words(" ".join(quotes))
    return bool(after) and len(after) >= _STILL_SUPPORTED * len(before)


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))
