"""An article for export: only what a present, unexcluded source says, or a person wrote."""

from collections.abc import Container

from msgspec.structs import replace

from rawikid.sources.document import SourceError
from rawikid.text.markdown import inline
from rawikid.text.markdown.blocks import Block
from rawikid.text.plain import squeezed
from rawikid.text.secrets import masked
from rawikid.wiki.article import forms, outline
from rawikid.wiki.article.article import Article, ClaimBlock, read_article, updated_in
from rawikid.wiki.article.forms import Footnote
from rawikid.wiki.editor import edits
from rawikid.wiki.editor.editor import Editor
from rawikid.wiki.editor.removal import without_citations


def published(editor: Editor, article: Article, present: Container[str]) -> Article | None:
    """None if nothing is left of it."""
    layout, path = editor.layout, article.path

    def is_lost(one: Footnote) -> bool:
        try:
            is_out = one.path not in present or editor.is_kept_out(editor.sources.source(one.path))
            return is_out or not editor.sources.locate(one)
        except SourceError:
            return True

    def is_copy(claim: ClaimBlock) -> bool:
        """With its record lost, an extract looks like a person's own words."""
        quotes = squeezed(" ".join(one.quote for one in claim.citations if one.label in lost))
        return claim.by_person and squeezed(claim.text) in quotes

    def unmarked(block: Block) -> Block:
        marks = [(*mark.span(), "") for mark in inline.marks(block.text) if mark[1] in lost]
        return replace(block, text=masked(inline.replaced(block.text, marks)))

    lost = {label for label, one in article.citations.items() if is_lost(one)}
    now = read_article(layout, path, without_citations(layout, lambda c: c.label in lost, article))
    blocks = edits.without_claims(now, list(filter(is_copy, now.claims)), overrule=True)
    footnotes = [at for at, block in enumerate(blocks) if forms.footnote_label(block) in lost]
    blocks = tuple(map(unmarked, outline.without(blocks, footnotes)))
    if lost:
        day = updated_in(article.blocks, article.front_matter) or editor.session.today
        blocks = outline.tidied(layout, path, article.title, blocks, editor.session.style, day)
    now = read_article(layout, path, blocks)
    return None if article.claims and not now.claims else now
