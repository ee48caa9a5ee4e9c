"""Claims whose meaning their sources do not bear out, and marks that can go."""

from collections.abc import Collection, Iterator

from rawikid.wiki.article import forms
from rawikid.wiki.article.article import Article, ClaimBlock
from rawikid.wiki.check.meaning import Support
from rawikid.wiki.check.tables import table_support
from rawikid.wiki.editor import edits
from rawikid.wiki.editor.editor import Editor
from rawikid.wiki.errors import Refusal
from rawikid.wiki.lint.faults import Fault, Patch, shown, whole


def meaning_faults(editor: Editor, article: Article, doubted: Collection[str]) -> Iterator[Fault]:
    """A claim that was once `doubted`, and has no mark now, has a person's word for it."""
    for claim in article.claims:
        vouched = claim.id in doubted or editor.rulings.confirms(claim.id)
        if claim.status == "outdated" or (vouched and not claim.unverified):
            continue
        try:
            support = _support(editor, article, claim)
        except Refusal as refusal:
            yield from _failing(article, claim, refusal.code, refusal.message)
            continue
        if claim.unverified:
            yield _marked(article, claim, support)
        elif support and not support.stands and (support.kind == "doubted" or editor.judge.asks):
            yield from _failing(article, claim, "doubted", support.reason)


def _support(editor: Editor, article: Article, claim: ClaimBlock) -> Support | None:
    """None if a quotation is lost, which another rule reports."""
    if claim.body:
        return table_support(article, claim, editor.sources, editor.judge)
    grounds = editor.sources.grounds(claim.citations)
    return editor.judge.support(claim.text, grounds) if grounds else None


def _failing(article: Article, claim: ClaimBlock, code: str, reason: str) -> Iterator[Fault]:
    message = f"{shown(claim.text)} is not borne out. {reason}"
    if claim.unverified:
        yield Fault("unverified", claim.line, message)
    elif not claim.by_person:
        end = len(article.blocks[claim.end].text)
        mark = Patch(claim.end, end, end, "", forms.unverified())
        yield Fault("meaning", claim.line, message, "Mark it as unverified.", (mark,))
    elif code in ("number", "contradicted"):
        yield Fault("number" if code == "number" else "meaning", claim.line, message)


def _marked(article: Article, claim: ClaimBlock, support: Support | None) -> Fault:
    message = f"{shown(claim.text)} is marked as unverified."
    if support and support.stands and edits.is_changeable(article, claim):
        fix = "Its sources bear it out, so clear the mark."
        return Fault("unverified", claim.line, message, fix, (whole(article, claim.end, ""),))
    return Fault("unverified", claim.line, f"{message} {support.reason if support else ''}".strip())
