"""What a new version of a source changes in the articles that are there."""

from collections.abc import Sequence

from msgspec.structs import replace

from rawikid.text.plain import folded, squeezed
from rawikid.text.terms import overlap, terms
from rawikid.wiki.article import places
from rawikid.wiki.article.article import ClaimBlock
from rawikid.wiki.compilers.builtin.comparing import SAME_WORDS, differences
from rawikid.wiki.compilers.builtin.extracts import Extract
from rawikid.wiki.curation import reshaping
from rawikid.wiki.editor import edits
from rawikid.wiki.editor.compilation import Compilation
from rawikid.wiki.editor.composition import is_worded
from rawikid.wiki.errors import Refusal

_ALIKE = 0.5


def revise(compilation: Compilation, extracts: Sequence[Extract]) -> None:
    """Put the source's new words in the place of the most like that it has dropped."""
    for claim in (one for one in compilation.stale() if not one.by_person):
        try:
            _revise(compilation, claim, extracts)
        except Refusal as refusal:
            compilation.note(f"Left out: {refusal.message}")


def _revise(compilation: Compilation, claim: ClaimBlock, extracts: Sequence[Extract]) -> None:
    editor = compilation.editor
    article = editor.read(claim.article)
    if (there := article.find(claim.id)) and is_worded(article, there):
        return
    standing = (one for one in article.claims if one.status != "outdated" and one.id != claim.id)
    cited = (citation for one in standing for citation in one.citations)
    taken = {squeezed(one.quote) for one in cited if one.path == compilation.source.path}
    lost = terms(
        " ".join(one.quote for one in claim.citations if one.path == compilation.source.path)
    )
    heirs = [
        (overlap(lost, terms(" ".join(quote.text for quote in one.quotes))), -number)
        for number, one in enumerate(extracts)
        if bool(one.form) == bool(claim.body) and squeezed(one.quotes[0].text) not in taken
    ]
    likeness, number = max(heirs, default=(0, 0))
    # While another source says it, the claim has lost only a citation.
    if likeness < _ALIKE or not article.find(claim.id):
        return
    heir = extracts[-number].statement(label=claim.label)
    is_item = bool(edits.bullet_of(article, claim))
    id = editor.revise(article.path, claim.id, heir if is_item else replace(heir, mark=""))
    article = editor.read(article.path)
    first, *sides = edits.group_of(article, article.claim(id))
    for side in (one for one in sides if id in (first.id, one.id)):
        is_alike = overlap(terms(first.text), terms(side.text)) >= SAME_WORDS
        was_exact = differences(claim.text, (side if id == first.id else first).text)
        if (is_alike or was_exact) and not differences(first.text, side.text):
            editor.resolve(article.path, side.id)


def make_way(compilation: Compilation) -> None:
    """A new note of a vault gets the `[[links]]` to its name, which an article may have had."""
    editor, path = compilation.editor, compilation.source.path
    stem = places.stem_of(path)
    for entry in editor.titled(stem) if path.endswith(".md") else ():
        if (
            entry.own
            and folded(places.stem_of(entry.path)) == folded(stem)
            and editor.is_note(stem)
        ):
            try:
                reshaping.move(editor, entry.path, entry.title, overrule=False)
            except Refusal as refusal:
                compilation.note(f"An article has this note's name. {refusal.message}")
