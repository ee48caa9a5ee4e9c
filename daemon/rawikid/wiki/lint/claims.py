"""Claims that lack support, and disputes that are still open."""

from collections.abc import Iterator

from rawikid.bases.layout import Layout
from rawikid.text.markdown import inline
from rawikid.text.markdown.blocks import Kind, first_lines
from rawikid.text.words import length
from rawikid.wiki.article import forms, places, repeats
from rawikid.wiki.article.article import Article, ClaimBlock, links_in
from rawikid.wiki.article.labels import repeated, untangled
from rawikid.wiki.lint.faults import Fault, Patch, shown, whole
from rawikid.wiki.store.links import alike_names

# With fewer words, a line is a label or a note to self.
_FEWEST_WORDS = 4


def claim_faults(layout: Layout, article: Article, has_sources: bool) -> Iterator[Fault]:
    """An article with no quotations at all cites in another manner, and is judged as a whole."""
    first = next((claim for claim in article.claims if _states(claim)), None)
    if first and not article.citations and not has_sources:
        yield Fault("uncited", first.line, "The article cites no source.")
    labels = set(map(forms.footnote_label, article.blocks))
    for claim in article.claims:
        if claim.status == "outdated" and claim.citations:
            continue
        block, *body = article.blocks[claim.block : claim.block + 1 + claim.body]
        rows = (one for one in body if one.kind is Kind.ROW)
        marks = [mark[1] for one in (block, *rows) for mark in inline.marks(one.text)]
        if undefined := [label for label in marks if label not in labels]:
            message = f"{shown(claim.text)} has the mark [^{undefined[0]}], but no such footnote."
            yield Fault("uncited", claim.line, message, *_near_mark(article, claim, undefined[0]))
        elif damaged := [
            one for one in marks if one not in article.citations and forms.is_made_label(one)
        ]:
            message = f"The footnote [^{damaged[0]}] of {shown(claim.text)} has lost its quotation."
            yield Fault("uncited", claim.line, message)
        elif article.citations and not marks and _states(claim) and claim.status != "outdated":
            linked = (places.source_at(layout, article.path, one.name) for one in links_in(block))
            if not any(linked):
                yield Fault("uncited", claim.line, f"{shown(claim.text)} has no citation.")
    yield from _disputes(article)
    yield from _namesakes(article)
    yield from _repeats(article)


def _near_mark(article: Article, claim: ClaimBlock, typed: str) -> tuple[str, tuple[Patch, ...]]:
    block = article.blocks[claim.block]
    at, meant = block.text.find(f"[^{typed}]"), alike_names(typed, article.citations)
    if block.own or at < 0 or not meant:
        return "", ()
    return f"Use [^{meant[0]}].", (Patch(claim.block, at + 2, at + 2 + len(typed), meant[0]),)


def _states(claim: ClaimBlock) -> bool:
    return length(claim.text) >= _FEWEST_WORDS and not claim.text.endswith((":", "：", "?", "？"))


def _repeats(article: Article) -> Iterator[Fault]:
    claims = repeats.repeated_claims(article)
    copies = repeats.needless(article) if claims else []
    patches = tuple(whole(article, at, "") for at in copies)
    for claim in claims:
        twins = (one for one in article.claims if one.id == claim.id)
        mend = ("Remove the copy.", patches) if any(c.block in copies for c in twins) else ("", ())
        yield Fault("repeated", claim.line, f"{shown(claim.text)} stands here again.", *mend)
    if headers := repeats.repeated_headers(article):
        spare = [at for at in repeats.needless(article) if at in headers]
        mend = ("Remove the copy.", tuple(whole(article, at, "") for at in spare))
        line = first_lines(article.blocks)[headers[-1]]
        yield Fault("repeated", line, "The header stands here again.", *(mend if spare else ()))


def _namesakes(article: Article) -> Iterator[Fault]:
    if not article.namesakes:
        return
    lines, blocks = first_lines(article.blocks), untangled(article.blocks, article.namesakes)
    changed = (at for at, block in enumerate(blocks) if block.text != article.blocks[at].text)
    patches = tuple(whole(article, at, blocks[at].text) for at in changed)
    left = repeated(blocks)
    for label, footnotes in article.namesakes.items():
        message = (
            f"[^{label}] is defined {len(footnotes)} times, so a claim may show another's source."
        )
        mend = ("Rename one.", ()) if label in left else ("Give each its own label.", patches)
        yield Fault("label", lines[max(footnotes)], message, *mend)


def _disputes(article: Article) -> Iterator[Fault]:
    sides: dict[str, list[ClaimBlock]] = {}
    for claim in article.claims:
        if claim.status == "disputed":
            sides.setdefault(claim.against or claim.id, []).append(claim)
    for group in sides.values():
        said = " against ".join(shown(claim.text) for claim in group)
        yield Fault("dispute", group[0].line, f"Still open: {said}")
