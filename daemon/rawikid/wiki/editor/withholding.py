"""Taking a source out of the articles, without a word of it going into the log."""

from collections.abc import Collection
from functools import partial

from msgspec.structs import replace

from rawikid.bases.layout import Layout
from rawikid.text.markdown.blocks import Blocks
from rawikid.wiki.editor import edits, removal
from rawikid.wiki.editor.outdated import suffice
from rawikid.wiki.editor.session import EditSession
from rawikid.wiki.errors import Refusal
from rawikid.wiki.format import forms, outline
from rawikid.wiki.format.article import Article, citations_of, read_article
from rawikid.wiki.log.journal import Step


def withhold(session: EditSession, sources: Collection[str], footnotes: bool = False) -> list[str]:
    """A person's claims stay, and so do the footnotes that they use, unless `footnotes` go too.

    Gives the problems met.
    """
    with session.store.lock:
        paths = sorted({path for one in sources for path in session.store.catalog.citing(one)})
    edit = partial(_without, session.store.layout(), sources, footnotes)
    removed, problems = [], []
    for path in paths:
        session.check_stop()
        try:
            session.change(path, edit, Step("", quiet=True))
            removed += [path] * removal.remove_if_empty(session, path)
        except Refusal as refusal:
            problems += [] if refusal.code == "missing" else [refusal.message]
    return [*problems, *removal.unlink(session, removed).values()]


def _without(layout: Layout, sources: Collection[str], footnotes: bool, article: Article) -> Blocks:
    for id in [claim.id for claim in reversed(article.claims)]:
        if (claim := article.find(id)) is None:
            continue
        blocks = article.blocks
        others = [one for one in claim.citations if one.path not in sources]
        if len(others) < len(claim.citations) and not claim.by_person:
            if claim.mark is None and suffice(claim, others):
                blocks = edits.reworded(
                    layout, article, claim, edits.markdown_of(article, claim), others
                )
            elif not claim.against and any(c.by_person for c in edits.group_of(article, claim)[1:]):
                blocks = outline.without(
                    blocks, [at for at in edits.places_of(claim) if blocks[at].own]
                )
            else:
                theirs = claim.mark is not None and not blocks[claim.mark].own
                blocks = removal.without_claims(
                    article, [replace(claim, mark=None) if theirs else claim]
                )
        elif claim.mark is not None and blocks[claim.mark].own:
            reasons = citations_of(blocks[claim.mark], article)
            blocks = outline.without(
                blocks, [claim.mark] * any(one.path in sources for one in reasons)
            )
        if blocks is not article.blocks:
            article = read_article(layout, article.path, blocks)
    quoting = [
        index
        for index, block in enumerate(article.blocks)
        if footnotes and block.own and forms.footnote_label(block)
        if (one := forms.read_footnote(layout, article.path, block, 0)) and one.path in sources
    ]
    return outline.without(article.blocks, quoting)
