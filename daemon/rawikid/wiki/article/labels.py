"""Footnote labels that are defined twice, as after a merge or a paste."""

from collections.abc import Mapping

from rawikid.text.markdown import inline
from rawikid.text.markdown.blocks import Block, Blocks, Kind, rewritten
from rawikid.text.terms import share, terms
from rawikid.wiki.article import forms
from rawikid.wiki.article.forms import Footnote

# For each label with footnotes that differ: the place of each, and its citation if it is one.
Namesakes = Mapping[str, Mapping[int, Footnote | None]]


def repeated(blocks: Blocks) -> dict[str, list[int]]:
    places: dict[str, list[int]] = {}
    for index, block in enumerate(blocks):
        if label := forms.footnote_label(block):
            places.setdefault(label, []).append(index)
    return {
        label: found
        for label, found in places.items()
        if len(found) > 1 and len({blocks[index].fingerprint for index in found}) > 1
    }


def meant_by(block: Block, blocks: Blocks, footnotes: Mapping[int, Footnote | None]) -> list[int]:
    """The footnote that holds most of a claim's words, or else the one by the same writer.

    With it come those that quote the same from another path: either may be the source's now.
    """
    words = terms(inline.plain(block.text))

    def fit(index: int) -> tuple[float, bool]:
        return share(words, terms(blocks[index].text)), blocks[index].own == block.own

    best = max(footnotes, key=fit)
    if not (first := footnotes[best]):
        return [best]
    same = (at for at, one in footnotes.items() if one and one.quote == first.quote)
    return [best, *(at for at in same if (one := footnotes[at]) and one.path != first.path)]


def untangled(blocks: Blocks, namesakes: Namesakes) -> Blocks:
    """The blocks with a label of its own for each of the editor's footnotes that only it uses."""
    taken, result = forms.labels_in(blocks), blocks
    for label, footnotes in namesakes.items():
        meant = {index: [index] for index in footnotes}
        for index, block in enumerate(blocks):
            if block.kind is not Kind.FOOTNOTE and label in forms.labels_in([block]):
                meant[index] = meant_by(block, blocks, footnotes)
        new = dict.fromkeys(footnotes, label)
        for index, citation in footnotes.items():
            if citation and all(blocks[user].own for user in meant if index in meant[user]):
                new[index] = forms.label_for(citation, taken)
                taken.add(new[index])
        for user, places in meant.items():
            marks = "][^".join(dict.fromkeys(new[index] for index in places))
            result = rewritten(result, user, relabelled(result[user].text, {label: marks}))
    return result


def relabelled(markdown: str, labels: Mapping[str, str]) -> str:
    marks = (mark for mark in inline.marks(markdown) if mark[1] in labels)
    return inline.replaced(markdown, [(*mark.span(1), labels[mark[1]]) for mark in marks])
